"""Reads a project's commits into the past. Once the owner has asked, each search of them catches up."""

from collections.abc import Iterator, Sequence

from hub.gate.call import Call
from hub.gate.hub import Hub
from hub.model import digest
from hub.operations.common import workspace
from hub.operations.common.workspace import Workspace
from hub.operations.past import keeping
from hub.projects import Project
from hub.sessions import events
from hub.sessions.events import Event
from hub.store.past import Shelf, id_of
from hub.store.values import Value

# For each project's key, how many commits the owner asked for.
_FOLLOWED = Value("past.commits", dict[str, int])
_AT_ONCE, _MOST_FILES = 200, 200


def start(hub: Hub, project: Project, space: Workspace, count: int) -> int:
    """Returns the number of commits that are new to the index."""
    hub.store.values.change(_FOLLOWED, lambda old: {**_without(old, project), project.key: count})
    return _read(hub, project, space, count)


def stop(hub: Hub, project: Project | None) -> None:
    hub.store.values.change(_FOLLOWED, lambda old: _without(old, project) if project else {})


def catch_up(call: Call, project: Project | None, patience: float) -> bool:
    """False if another was changing the past for all of that time."""
    followed = call.store.values.get(_FOLLOWED)
    count = max((followed.get(key, 0) for key in project.keys), default=0) if project else 0
    if project and count and (space := workspace.of(call, project)) and space.head:
        is_new = call.store.past.marks.get(_mark(project, space)) != space.head
        if is_new and not is_excluded(call.hub, project, space):
            with call.store.database.lock("past", patience) as is_ours:
                if is_ours:
                    _read(call.hub, project, space, count)
                return is_ours
    return True


def is_excluded(hub: Hub, project: Project, space: Workspace) -> bool:
    names = [project.name, *project.keys]
    folders = [space.top, *hub.projects().folders(project)]
    return any(events.is_excluded(hub.settings.capture.exclude, one, None, names) for one in folders)


def unread(hub: Hub, project: Project, space: Workspace, count: int) -> list[str]:
    """Oldest first."""
    hashes = space.git("rev-list", "--no-merges", f"--max-count={count}", space.head, "--").split()
    had = _held(hub, project, hashes)
    return [one for one in reversed(hashes) if one not in had]


def _read(hub: Hub, project: Project, space: Workspace, count: int) -> int:
    shelf, mark = Shelf("commit", project.key, "", ""), _mark(project, space)
    if before := hub.store.past.marks.get(mark):
        # What an amendment or a rebase replaced.
        gone = _held(hub, project, space.git("rev-list", before, "--not", "--all", "--").split())
        keeping.remove(
            hub, [one for hash in gone for one in hub.store.past.session("", hash)], for_good=False
        )
    hashes, is_whole = unread(hub, project, space, count), True
    for first in range(0, len(hashes), _AT_ONCE):
        found = list(_described(project, space, hashes[first : first + _AT_ONCE]))
        keeping.add(hub, shelf, found)
        is_whole &= bool(found)
    if is_whole:
        hub.store.past.marks.set(mark, space.head)
    return len(_held(hub, project, hashes))


def _held(hub: Hub, project: Project, hashes: Sequence[str]) -> set[str]:
    """Under any of the project's keys, since two projects may have been joined."""
    ids = {id_of(_event(key, hash)): hash for key in project.keys for hash in hashes}
    held = hub.store.past.known(ids)
    return {ids[id] for id in held}


def _described(project: Project, space: Workspace, hashes: Sequence[str]) -> Iterator[Event]:
    options = ("--no-walk=unsorted", "--name-only", "--no-renames", "--no-notes", "--encoding=UTF-8", "-z")
    # No field is empty, so two marks in a row start a commit.
    shown = space.git("log", *options, "--format=%x00%H %ct %B", *hashes, "--")
    for record in filter(None, shown.split("\0\0")):
        head, *names = record.lstrip("\0").split("\0")
        hash, at, message = [*head.split(" ", 2), ""][:3]
        files = [file for name in names if (file := name.strip("\n"))][:_MOST_FILES]
        yield _event(project.key, hash, min(float(at or 0), 4e9), message, files)


def _event(key: str, hash: str, at: float = 0, message: str = "", files: Sequence[str] = ()) -> Event:
    return Event("", at, "", "", key, "commit", message, files=tuple(files), commit=hash)


def _mark(project: Project, space: Workspace) -> str:
    return digest(project.key, space.top)


def _without(followed: dict[str, int], project: Project) -> dict[str, int]:
    return {key: count for key, count in followed.items() if key not in project.keys}
