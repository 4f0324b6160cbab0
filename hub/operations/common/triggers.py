"""Which memories a file or a command brings, and how a writer's paths and globs are placed in a project."""

import os
import posixpath
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from hub import triggers
from hub.errors import InvalidInput
from hub.gate.call import Call
from hub.model import Memory
from hub.operations.common import workspace
from hub.projects import Project
from hub.store.selection import Selection
from hub.store.triggers import Found, Source


class Action(NamedTuple):
    """What an agent does. Paths are from the project's top, if they lie in it."""

    read: tuple[str, ...]
    edited: tuple[str, ...]
    commands: tuple[tuple[str, ...], ...]


class Brought(NamedTuple):
    memory: Memory
    # `file` or `command`, and the trigger as the memory has it.
    kind: str
    trigger: str
    is_derived: bool


def action(
    call: Call,
    project: Project | None,
    *,
    read: Iterable[str] = (),
    edited: Iterable[str] = (),
    command: str = "",
    folder: str = "",
) -> Action:
    """A command's own reads and edits are added. It starts in `folder`, or else where the caller is."""
    checkout = call.projects.checkout_of(project) if project else None
    top = (checkout.worktree or checkout.folder) if checkout else call.caller.directory
    start = os.path.join(call.caller.directory, folder) if folder else call.caller.directory
    is_local = call.caller.auth != "token"

    def names(file: str) -> list[str]:
        # A global memory may name a file by its whole path, or from the home folder.
        whole = os.path.expanduser(file) if is_local else file
        inside = _within(top, call.projects.relative(project, whole))
        whole = posixpath.join(_slashed(top), inside) if not os.path.isabs(inside) else inside
        at_home = _within(os.path.expanduser("~"), whole) if is_local else whole
        return [inside, whole, *([f"~/{at_home}"] if at_home != whole else [])]

    def distinct(files: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for file in files for name in names(file)))

    did = triggers.read(command, start)
    return Action(
        distinct([*read, *(one.path for one in did.files if not one.is_edit)]),
        distinct([*edited, *(one.path for one in did.files if one.is_edit)]),
        did.commands,
    )


def _slashed(path: str) -> str:
    return path.replace("\\", "/")


def _within(folder: str, path: str) -> str:
    """By their words alone, since either may be another machine's."""
    return path.removeprefix(f"{_slashed(folder).rstrip('/')}/") if folder else path


def matching(
    call: Call, selection: Selection, done: Action, sources: Collection[Source] = ("written", "derived")
) -> list[Found]:
    """Each memory once, the best first. No text is loaded."""
    found = call.store.triggers.matching(selection, sources, done.edited + done.read, done.commands)
    best: dict[str, Found] = {}
    for one in sorted(found, key=_rank):
        best.setdefault(one.id, one)
    return list(best.values())


def _rank(one: Found) -> tuple[bool, float, bool, int]:
    """A rule about the command comes before those about its files. Of equals, the newer comes first."""
    match = one.match
    return match.trigger.kind != "command", -match.narrowness, one.source == "derived", -match.key


def brought(
    call: Call,
    selection: Selection,
    project: Project | None,
    *,
    files: Sequence[str] = (),
    command: str = "",
    limit: int | None = None,
) -> list[Brought]:
    """The memories about these files or this command line, in the order in which a hook gives them."""
    done = action(call, project, read=files, command=command)
    return loaded(call, selection, matching(call, selection, done)[:limit])


def loaded(call: Call, selection: Selection, found: Sequence[Found]) -> list[Brought]:
    memories = call.store.memories.by_key(selection, [one.match.key for one in found])
    return [
        Brought(memory, one.match.trigger.kind, one.match.trigger.text, one.source == "derived")
        for one in found
        if (memory := memories.get(one.match.key)) and memory.id == one.id
    ]


def placed(call: Call, project: Project, files: Iterable[str]) -> tuple[str, ...]:
    """Paths, folders and globs as a memory keeps them: from the top of its project."""
    return tuple(dict.fromkeys(_placed(call, project, file) for file in files))


def _placed(call: Call, project: Project, text: str) -> str:
    folder, rest = triggers.split_glob(text)
    if not rest:
        text = call.projects.relative(project, text)
    elif folder:
        is_here = call.caller.auth != "token" and call.projects.checkout_of(project)
        if is_here and folder.split("/")[0] in (".", ".."):
            folder = os.path.join(call.caller.directory, folder)
        folder = call.projects.relative(project, f"{folder}/.")
        # Without a slash, a glob would match at any depth.
        is_anchored = folder == "." and "/" in rest.rstrip("/")
        text = rest if is_anchored else posixpath.join("/" if folder == "." else folder, rest)
    else:
        text = rest
    try:
        triggers.check_file(text)
    except ValueError as error:
        # A file's name may hold any sign.
        space = workspace.of(call, project)
        if not (space and (found := space.locate(text)) and space.status(found)):
            raise InvalidInput(f"`files` {error}.", "Nothing was changed.") from None
    return text
