"""Reading and changing config.toml. It needs no hub, so that it can mend a setting that stops one."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from hub import render
from hub.cli import process, terminal
from hub.cli.commands import Args, command, option
from hub.cli.options import given
from hub.client import remote
from hub.errors import HubError, InvalidInput, Refused
from hub.home import endpoint, paths, shells
from hub.render import Json

if TYPE_CHECKING:
    from hub.home.config import Settings
    from hub.scrub import Scrubber

_NAME = option("name", "a setting, as `hub config list` names it", metavar="NAME")
# These decide what agents may do, what is kept from them, who can connect, and what the hub runs or sends.
_NEVER_AN_AGENTS = ("permissions", "scrub", "http", "distil")
_ACTIONS, _HIDDEN = "scrub.actions", "(hidden)"
_PATHS = ("http.cert", "http.key", "distil.key_file", "search.reranker")
_NOT_THE_KEY = ("http.key", "distil.key_env", "distil.key_file")


@command("config list", examples=["hub config list"])
def list_(args: Args) -> None:
    """List every setting with its value, and mark those that config.toml sets."""
    from hub.home import config

    folder = paths.data_folder()
    settings = config.load(folder)
    values, own = _shown(config.flat(settings)), config.flat(settings, only_set=True)
    path = os.path.join(folder, config.FILE)
    lines = [f"{'*' if name in own else ' '} {name} = {_spelt(value)}" for name, value in values.items()]
    terminal.show(
        args,
        {"file": path, "settings": values, "set": list(own), **_noted(values, *_if_shared())},
        render.safe("\n".join([*lines, "", f"* is set in {path}. The rest are defaults."])),
    )


@command("config get", _NAME, examples=["hub config get capture.days"])
def get(args: Args) -> None:
    """Print a setting's value."""
    from hub.home import config

    name = _known(args.name)
    values = _shown(config.flat(config.load(paths.data_folder())))
    value = values[name] if name in values else values[_ACTIONS].get(name.removeprefix(f"{_ACTIONS}."))
    result = {"name": name, "value": value, **_noted([name], *_if_shared())}
    if args.json:
        return terminal.show(args, result, "")
    # Only the value, so that a script can use it.
    print(render.safe(value if isinstance(value, str) else "" if value is None else _spelt(value)))
    for note in render.notes(result):
        terminal.say(note)
    return None


@command(
    "config set",
    _NAME,
    option("value", "its value; for a list, each item, or [] for none", nargs="+", metavar="VALUE"),
    examples=[
        "hub config set capture.days 30",
        "hub config set capture.exclude payroll ~/work/legal",
        "hub config set scrub.actions.email allow",
    ],
)
def set_(args: Args) -> None:
    """Change a setting in config.toml, once the value is checked. The file keeps its comments.

    An agent's shell cannot change those under permissions, scrub, http and distil.
    """
    from hub.home import config

    folder, name = paths.data_folder(), _known(args.name)
    section, _, key = name.rpartition(".")
    agents = shells.agents()
    if agents and name.startswith(_NEVER_AN_AGENTS) and shells.settings(folder).get("shell") != "owner":
        raise Refused(
            f"Only the owner may change `{name}`. This is the shell of {' and '.join(agents)}.",
            "Ask the user to run it in their own terminal.",
        )
    paths.make_private_folder(folder)
    settings = config.trial(folder, section, {key: _read(name, given(args, "value")["value"])})
    values = config.flat(settings)
    value = values[name] if name in values else values[_ACTIONS][key]
    notes = _check(folder, name, value, settings)
    if name == "search.model" and value != "none":
        value = process.choose_model(value)
    else:
        config.change(folder, section, {key: value})
    if config.needs_restart(name) and not remote.is_connected(folder):
        notes.append("It applies when the hub next starts. `hub stop` ends one that is running.")
    shown = _shown({name: value})[name]
    result = {"status": "set", "name": name, "value": shown, **_noted([name], *notes)}
    terminal.show(args, result, render.safe(f"{name} = {_spelt(shown)}"))


def _known(name: str) -> str:
    """What is not a setting's name may be a pasted secret, so no error repeats it."""
    import difflib

    from hub.home import config

    names = list(config.flat(config.Settings()))
    if re.fullmatch(rf"{_ACTIONS}\.[\w-]+", name) and _masked(name) == name:
        return name
    if (name := name.lower().replace("-", "_")) in names:
        return name
    close = [one for one in names if name in one.split(".")] or difflib.get_close_matches(name, names, 1)
    hint = f"Did you mean {' or '.join(f'`{one}`' for one in close)}?" if close else "See `hub config list`."
    raise InvalidInput("There is no such setting.", hint)


def _read(name: str, words: list[str]) -> object:
    """The settings' own types read numbers and switches from text."""
    from hub.home import config
    from hub.text import textfile

    default, text = config.flat(config.Settings()).get(name), words[0]
    if len(words) > 1:
        if not isinstance(default, list):
            raise InvalidInput(f"`{name}` takes one value.", "Put quotes around one that has spaces.")
        return words
    if isinstance(default, list | dict) and text.lstrip().startswith(("[", "{")):
        for parse in (json.loads, lambda text: textfile.parse_toml(f"value = {text}")["value"]):
            try:
                return parse(text)
            except (ValueError, RecursionError):
                continue
        raise InvalidInput("The value is neither JSON nor TOML.", "Give a list's items one after another.")
    if isinstance(default, list):
        return [item.strip() for item in text.split(",") if item.strip()]
    # The hub runs in another folder.
    return os.path.abspath(text) if name in _PATHS and text != "none" and os.path.exists(text) else text


def _check(folder: str, name: str, value: Any, settings: Settings) -> list[str]:
    """Refuses what the hub would refuse only once it used the setting. Returns what is still missing."""
    if name in _NOT_THE_KEY and not os.path.exists(os.path.expanduser(value)) and _masked(value) != value:
        raise InvalidInput(
            f"`{name}` says where a key is, and this looks like the key itself.", "Nothing was changed."
        )
    if name.startswith("scrub."):
        from hub.scrub import Scrubber

        Scrubber.load(os.path.join(folder, "scrub"), **dict(settings.scrub))
    if name == "http.address":
        import ipaddress

        try:
            ipaddress.ip_address(value)
        except ValueError:
            raise InvalidInput(f"`{name}` is not an IP address.", "Nothing was changed.") from None
    if name in ("http.public_url", "http.proxies"):
        from hub.server import proxy

        # They are set one at a time, so each is tried beside a sound value of the other.
        sound = {"public_url": "https://example.com", "proxies": ("127.0.0.1",)}
        own = {key: getattr(settings.http, key) for key in sound if getattr(settings.http, key)}
        proxy.of(settings.http.model_copy(update=sound | own))
        if len(own) == 1:
            return ["A proxy needs both `http.public_url` and `http.proxies`."]
    return []


def _shown(values: Json) -> Json:
    """`scrub.allow` holds just what looks like a secret, and any other text may hold one by mistake."""
    return {
        name: [_HIDDEN] * len(value) if name == "scrub.allow" else _masked(value)
        for name, value in values.items()
    }


def _masked(value: Any) -> Any:
    if isinstance(value, list):
        return [_masked(item) for item in value]
    if not isinstance(value, str):
        return value
    return _scrubber().scrub(re.sub(r"^(https?://[^?]*\?).+", rf"\1{_HIDDEN}", value)).text


@cache
def _scrubber() -> Scrubber:
    """The shipped rules alone, since the settings may switch some off."""
    from hub.scrub import Scrubber

    return Scrubber.load()


def _spelt(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _if_shared() -> list[str]:
    if not endpoint.read(paths.data_folder(), endpoint.DATABASE).get("location"):
        return []
    return ["This is what this data folder says. Hubs on one PostgreSQL database share some settings."]


def _noted(names: Collection[str], *more: str) -> Json:
    """With why the file's value may not be the one in force."""
    notes = list(more)
    if "http.port" in names and (port := os.environ.get("HUB_PORT", "").strip()):
        notes.append(f"HUB_PORT={port} overrides `http.port` for a hub that is started from this shell.")
    if remote.is_connected(paths.data_folder()):
        notes.append("This machine's agents use another machine's hub, which has its own settings.")
    else:
        with suppress(HubError):
            said = process.running().get("notes", ())
            notes += [note for note in said if any(f"`{name}`" in note for name in names)]
    return {"notes": notes} if notes else {}
