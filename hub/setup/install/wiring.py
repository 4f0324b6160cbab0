"""What is ours in a client's file: a server entry, hooks, and a permission for the tools."""

import re
from dataclasses import dataclass, replace
from typing import Any

from hub.errors import InvalidInput
from hub.setup.install import launch
from hub.setup.install.clients import File, Json
from hub.setup.install.document import Document
from hub.setup.install.jsonc import Keys
from hub.setup.install.launch import Launch

# The second is for a file in which another server is called `hub`.
NAMES = ("hub", "memory-hub")
TOKEN = re.compile(r"mhub_[0-9a-f]{48}")


@dataclass(frozen=True)
class Wish:
    launch: Launch
    hooks: bool = True
    tools: str | None = None
    url: str = ""
    token: str = ""


def servers(document: Document, file: File) -> dict[str, Json]:
    """Our entries, by name. One that the user made by hand counts too."""
    table = document.get(file.servers, dict) if file.servers is not None else None
    return {
        name: entry
        for name, entry in (table or {}).items()
        if isinstance(entry, dict) and (server_arguments(entry) is not None or address_of(entry))
    }


def command_of(entry: Json) -> list[Any]:
    """The program and its arguments, however the client spells them."""
    program, given = entry.get("command", entry.get("cmd")), entry.get("args")
    return program if isinstance(program, list) else [program, *(given if isinstance(given, list) else ())]


def _command(file: File, words: list[str]) -> Json:
    program, arguments = (file.spelling.get(key, key) for key in ("command", "args"))
    return {program: words} if program == arguments else {program: words[0], arguments: words[1:]}


def server_arguments(entry: Json) -> list[str] | None:
    found = launch.arguments(command_of(entry), "mcp")
    return found if found and launch.value_of(found, "--agent") else None


def address_of(entry: Json) -> tuple[str, str] | None:
    """The URL and the Authorization header of an entry that holds a hub's token."""
    urls = [value for value in entry.values() if str(value).startswith(("http://", "https://"))]
    for value in entry.values():
        header = str(value.get("Authorization")) if isinstance(value, dict) else ""
        if urls and TOKEN.fullmatch(header.removeprefix("Bearer ")):
            return urls[0], header
    return None


def hooks(document: Document, file: File) -> list[Keys]:
    """Where our handlers are, in the file's order."""
    if file.hooks is None:
        return []
    places: list[Keys] = []
    if file.listed_by:
        places = [[*file.hooks, n, "action"] for n in range(len(document.get(file.hooks, list) or ()))]
    for event, members in ({} if file.listed_by else document.get(file.hooks, dict) or {}).items():
        for index in range(len(members) if isinstance(members, list) else 0):
            keys: Keys = [*file.hooks, event, index]
            inner = document.get([*keys, "hooks"])
            places += [[*keys, "hooks", n] for n in range(len(inner))] if isinstance(inner, list) else [keys]

    def is_ours(place: Keys) -> bool:
        words = launch.words_of(document.get([*place, "command"]))
        return (launch.arguments(words, "hook") or [])[:1] == [file.client]

    return list(filter(is_ours, places))


def _event(document: Document, file: File, place: Keys) -> object:
    return document.get([*place[:-1], file.listed_by]) if file.listed_by else place[len(file.hooks or [])]


def choose_name(document: Document, file: File) -> str:
    table = document.get(file.servers or [], dict) or {}
    ours = servers(document, file)
    # A second entry under another agent's name is the user's own affair.
    own = [name for name in ours if name in NAMES or agent_of(ours[name]) == file.client]
    for name in (*own, *(name for name in NAMES if name not in table)):
        return name
    raise InvalidInput(
        f"In {document.path}, other servers are called `hub` and `memory-hub`.", "Rename one and try again."
    )


def agent_of(entry: Json) -> str | None:
    return launch.value_of(server_arguments(entry) or [], "--agent")


def add_server(document: Document, file: File, name: str, wish: Wish) -> None:
    """An entry that is there keeps the user's own settings, arguments and variables."""
    keys = [*(file.servers or []), name]
    old = document.get(keys) or {}
    given = server_arguments(old)
    env = file.spelling.get("env", "env")
    if wish.url:
        wanted = _filled(file.remote, {"{url}": wish.url, "{token}": wish.token, "{name}": name})
        defaults = {key: value for key, value in wanted.items() if value == (file.remote or {})[key]}
    else:
        words = given or ["--agent", file.client, *file.args]
        if wish.tools:
            words = _with_option(words, "--tools", wish.tools)
        defaults = _filled(file.entry, {"{name}": name})
        wanted = {**_command(file, [*wish.launch.program, "mcp", *words]), **defaults}
        kept = dict(document.get([*keys, env], dict) or {})
        if "HUB_HOME" not in wish.launch.environment:
            kept.pop("HUB_HOME", None)
        if kept or wish.launch.environment or old.get(env):
            wanted[env] = kept | wish.launch.environment
    if old and bool(wish.url) != (given is None):
        document.remove(keys)
        old = {}
    if not old:
        return document.put(keys, wanted)
    for key, value in wanted.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            for inner, member in value.items():
                document.put([*keys, key, inner], member)
            if key == env and "HUB_HOME" in old[key].keys() - value.keys():
                document.remove([*keys, key, "HUB_HOME"])
        elif key not in old or key not in defaults:
            document.put([*keys, key], value)
    return None


def add_hooks(document: Document, file: File, wish: Wish) -> None:
    if file.hooks is None:
        return
    command = _hook_command(file, wish.launch)
    for key, value in file.required.items():
        if document.get([key]) is None:
            document.put([key], value)
    places = hooks(document, file)
    events = [_event(document, file, place) for place in places]
    for number, place in reversed(list(enumerate(places))):
        if events[number] in events[:number]:
            _remove_handler(document, file, place)
        else:
            document.put([*place, "command"], command)
    for event in missing_events(document, file):
        action, own = {**file.handler, "command": command}, dict(file.events[event])
        if file.listed_by:
            document.append(file.hooks, {**own, file.listed_by: event, "action": action})
        elif own.pop("nested", file.nested):
            group = {"matcher": own.pop("matcher")} if "matcher" in own else {}
            document.append([*file.hooks, event], {**group, "hooks": [action | own]})
        else:
            document.append([*file.hooks, event], action | own)


def missing_events(document: Document, file: File) -> list[str]:
    if file.hooks is None:
        return []
    present = [_event(document, file, place) for place in hooks(document, file)]
    return [event for event in file.events if event not in present]


def _hook_command(file: File, to: Launch) -> str:
    return to.hook(file.client, file.powershell) + launch.HARMLESS * file.fails_closed


def add_permission(document: Document, file: File, name: str) -> None:
    if file.allow:
        item = file.allow["item"].replace("{name}", name)
        if item not in (document.get(file.allow["keys"], list) or ()):
            document.append(file.allow["keys"], item)


def repoint(document: Document, file: File, to: Launch) -> None:
    """Changes the program alone. The data folder, the agent and the set of hooks stay."""
    for name, entry in servers(document, file).items():
        if (given := server_arguments(entry)) is not None:
            for key, value in _command(file, [*to.program, "mcp", *given]).items():
                document.put([*(file.servers or []), name, key], value)
    for place in hooks(document, file):
        home = launch.value_of(launch.words_of(document.get([*place, "command"])), "--home")
        moved = replace(to, environment={"HUB_HOME": home} if home else {})
        document.put([*place, "command"], _hook_command(file, moved))


def holds(document: Document, file: File) -> bool:
    """Whether the file has an entry or a hook under this client's own name."""
    named = [agent_of(entry) for entry in servers(document, file).values()]
    return file.client in named or bool(hooks(document, file))


def rename(document: Document, file: File, to: str) -> None:
    """Hands what is this client's to another that reads the same file."""
    for name, entry in servers(document, file).items():
        if agent_of(entry) == file.client:
            for key, value in _command(file, _with_option(command_of(entry), "--agent", to)).items():
                document.put([*(file.servers or []), name, key], value)
    for place in hooks(document, file):
        command = document.get([*place, "command"])
        document.put([*place, "command"], re.sub(rf"(?<= hook ){file.client}\b", to, command, count=1))


# Each removal gets the file as it was before the first install, to tell what was there already.


def remove_servers(document: Document, file: File, before: Document) -> list[str]:
    found = servers(document, file)
    names = [name for name in found if name in NAMES or agent_of(found[name]) == file.client]
    for name in names:
        document.remove([*(file.servers or []), name])
        _prune(document, file.servers or [], before)
    return names


def remove_hooks(document: Document, file: File, before: Document) -> None:
    places = hooks(document, file)
    depth = len(file.hooks or [])
    for place in reversed(places):
        _remove_handler(document, file, place)
        _prune(document, place[: depth + (not file.listed_by)], before)
    if places and document.data.keys() <= file.required.keys():
        for key in document.data.keys() - before.data.keys():
            document.remove([key])


def remove_permission(document: Document, file: File, name: str, before: Document) -> None:
    if file.allow:
        keys, item = file.allow["keys"], file.allow["item"].replace("{name}", name)
        items = document.get(keys, list) or []
        if item in items and item not in (before.get(keys) or ()):
            document.remove([*keys, items.index(item)])
            _prune(document, keys, before)


def _remove_handler(document: Document, file: File, place: Keys) -> None:
    is_last_of_group = len(place) > len(file.hooks or []) + 2 and len(document.get(place[:-1])) == 1
    document.remove(place[:-1] if file.listed_by else place[:-2] if is_last_of_group else place)


def _prune(document: Document, keys: Keys, before: Document) -> None:
    while keys and document.get(keys) in ({}, []) and before.get(keys) is None:
        document.remove(keys)
        keys = keys[:-1]


def _with_option(words: list[str], option: str, value: str) -> list[str]:
    if option in words[:-1]:
        at = words.index(option) + 1
        return [*words[:at], value, *words[at + 1 :]]
    return [*(word for word in words if not word.startswith(f"{option}=")), option, value]


def _filled(template: Any, values: dict[str, str]) -> Any:
    if isinstance(template, dict):
        return {key: _filled(member, values) for key, member in template.items()}
    if isinstance(template, str):
        return re.sub(r"\{\w+\}", lambda match: values.get(match[0], match[0]), template)
    return template
