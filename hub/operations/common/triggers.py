"""Which memories a file or a command brings, and how a writer's paths and globs are placed in a project."""

import os
import posixpath
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from hub import triggers
from hub.errors import InvalidInput
from hub.gate.call import Call
from hub.gate.scopes import Relative
from hub.model import Memory, digest
from hub.operations.common import workspace
from hub.projects import Project
from hub.store.selection import Selection
from hub.store.triggers import Found, Source
from hub.text import terms

# So many matches all come. Of more, the best come: by what brings them, so many at most.
FEW = 3
_OF_COMMANDS, _OF_NARROW_FILES, _OF_WIDE_FILES = 3, 2, 1
# A folder two deep. Wider is a top folder, or a whole language. bench/delivery.py measures these.
NARROW = 2
# The most rules about one command that are read to break their tie.
_COMPARED = 20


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
    # A hook would give it, to a session that has not had it.
    is_given: bool = True

    @property
    def mark(self) -> str:
        return _mark(self.memory, self.trigger)


def _mark(memory: Memory, trigger: str) -> str:
    """Stands for the trigger in the log, which outlives an erasure. It is too short to confirm a guess."""
    return digest(memory.id, trigger)[:3]


def marked(memory: Memory, mark: str) -> str:
    """The trigger with this mark, if the memory or its guard still has it."""
    held = [one for one in (triggers.of(memory.body), memory.guard) if one]
    texts = (text for one in held for text in (*one.files, *one.commands))
    return next((text for text in texts if _mark(memory, text) == mark), "")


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
    paths, relatives = done.edited + done.read, _relatives(call, selection)
    own = selection
    if relatives and selection.projects:
        own = replace(own, projects=selection.projects.difference(*(one.project.keys for one in relatives)))
    found = call.store.triggers.matching(own, sources, paths, done.commands)
    for other in relatives:
        # Its triggers are from its own top. A submodule's commands are not those of the project around it.
        inside = [name for path in paths if (name := _within(other.top, path)) != path]
        theirs = replace(selection, projects=other.project.keys)
        found += call.store.triggers.matching(
            theirs, sources, inside, done.commands if other.is_parent else ()
        )
    best: dict[str, Found] = {}
    for one in sorted(found, key=_rank):
        best.setdefault(one.id, one)
    return list(best.values())


def _relatives(call: Call, selection: Selection) -> list[Relative]:
    here = call.projects.here
    return call.projects.relatives(here) if here and here.key in (selection.projects or ()) else []


def with_submodules(call: Call, selection: Selection) -> Selection:
    """All that `matching` may find."""
    keys = [one.project.keys for one in _relatives(call, selection)]
    return (
        replace(selection, projects=frozenset().union(selection.projects or (), *keys)) if keys else selection
    )


def _rank(one: Found) -> tuple[bool, float, bool, int]:
    """A rule about the command comes before those about its files. Of equals, the newer comes first."""
    match = one.match
    return match.trigger.kind != "command", -match.narrowness, one.source == "derived", -match.key


def chosen(call: Call, selection: Selection, found: Sequence[Found]) -> list[Found]:
    """Those of `matching` that a hook gives."""
    if len(found) <= FEW:
        return list(found)
    commands = [one for one in found if one.match.trigger.kind == "command"]
    files = found[len(commands) :]
    narrow = [one for one in files if one.match.narrowness >= NARROW]
    best = narrow[:_OF_NARROW_FILES] or files[:_OF_WIDE_FILES]
    return [*_by_words(call, selection, commands[:_COMPARED])[:_OF_COMMANDS], *best][:FEW]


def _by_words(call: Call, selection: Selection, found: list[Found]) -> list[Found]:
    """Of many rules on `git commit`, those that speak of this commit's flags or message come first."""
    if len(found) <= _OF_COMMANDS:
        return found
    memories = call.store.memories.by_key(selection, [one.match.key for one in found])

    def shared(one: Found) -> int:
        memory, said = memories.get(one.match.key), one.match.subject[:1000]
        own = set(terms.content_terms(said)).difference(terms.content_terms(one.match.trigger.text))
        return len(own.intersection(terms.index_terms(memory.body.searched[:2000]))) if memory else 0

    return sorted(found, key=lambda one: (-one.match.narrowness, -shared(one)))


def brought(
    call: Call,
    selection: Selection,
    project: Project | None,
    *,
    files: Sequence[str] = (),
    command: str = "",
    limit: int | None = None,
) -> list[Brought]:
    """All the memories about these files or this command line. Those that a hook would give come first."""
    found = matching(call, selection, action(call, project, read=files, command=command))
    given = chosen(call, selection, found)
    ordered = [*given, *(one for one in found if one not in given)][:limit]
    ids = {one.id for one in given}
    return [one._replace(is_given=one.memory.id in ids) for one in loaded(call, selection, ordered)]


def guarding(call: Call, selection: Selection, planned: Action) -> list[Brought]:
    """Those whose guards would stop it. None stops a read."""
    selection = with_submodules(call, selection)
    found = loaded(call, selection, matching(call, selection, planned._replace(read=()), ["guard"]))
    # An agent may have moved the memory since.
    return [
        one for one in found if one.memory.guard and one.memory.guard.project in (selection.projects or ())
    ]


def loaded(call: Call, selection: Selection, found: Sequence[Found]) -> list[Brought]:
    selection = with_submodules(call, selection)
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
