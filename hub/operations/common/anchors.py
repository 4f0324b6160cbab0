"""Tells whether the files that a memory names are still as they were when it was written."""

import functools
import hashlib
import os
import re
import stat
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from hub import replies, triggers
from hub.gate.call import Call
from hub.model import Content, Memory, digest
from hub.operations.common import removals, sections, workspace
from hub.operations.common.workspace import Workspace
from hub.projects import Project

# Larger files are told apart by their size alone.
MAX_HASHED_BYTES = 8 * 1024 * 1024
HASH_LENGTH = 12
ABSENT, FOLDER = "absent", "folder"
# Stored in brackets, or the scrubber would take the hash of a file called `api_key` for a key.
_STORED = re.compile(rf"<([0-9a-f]{{{HASH_LENGTH}}}|\d+ bytes|{ABSENT}|{FOLDER})>")
_MOST_RENAMES = 20
_MOST_NEW_FILES = 200
_NEW_FILES_SECONDS = 30


def fingerprints(call: Call, project: Project | None, files: Iterable[str]) -> dict[str, str]:
    """What to keep in `Content.anchors`. Files that the hub may not look at are left out."""
    files = list(files)
    space = workspace.of(call, project) if files else None
    if space is None:
        return {}
    found = {file: now[0] for file in files if (now := _present(space, file))}
    # A glob is no anchor, unless a file has that very name.
    return {file: f"<{now}>" for file, now in found.items() if now != ABSENT or not triggers.is_glob(file)}


def recorded(body: Content, file: str) -> str:
    """The file's fingerprint when the memory was written, if one was taken."""
    found = _STORED.fullmatch(body.anchors.get(file, ""))
    return found[1] if found else ""


def mark(call: Call, memories: Sequence[Memory], views: Sequence[replies.Memory]) -> None:
    changes = changed(call, memories)
    for memory, view in zip(memories, views, strict=True):
        if memory.id in changes:
            view["changed_files"] = call.mask({"changed_files": changes[memory.id]})["changed_files"]


def changed(call: Call, memories: Sequence[Memory]) -> dict[str, list[replies.ChangedFile]]:
    """By id, for each memory whose files have moved on."""
    spaces: dict[str, Workspace | None] = {}
    found: dict[str, list[replies.ChangedFile]] = defaultdict(list)
    gone: dict[Workspace, list[tuple[replies.ChangedFile, str]]] = defaultdict(list)
    for memory in memories:
        body = memory.body
        if not body.files:
            continue
        key = sections.source_of(body) if sections.is_section(body) else body.project
        if key not in spaces:
            spaces[key] = workspace.of(call, call.projects.known.get(key))
        for file in body.files:
            if (space := spaces[key]) and (differs := _change(call, space, body, file)):
                found[memory.id].append(differs[0])
                gone[space] += [differs] if differs[0]["state"] == "gone" else []
    for space, changes in gone.items():
        _follow(space, changes)
    return dict(found)


def _follow(space: Workspace, gone: Sequence[tuple[replies.ChangedFile, str]]) -> None:
    """Marks those that were renamed. Their removals are looked up together."""
    if space.head:
        files = {change["file"] for change, _ in gone}
        removals.last(space, [file for file in files if _committed(space, space.head, file) == ABSENT])
    for change, then in gone:
        if to := moved_to(space, change["file"], then):
            change["state"], change["to"] = "renamed", to


def _change(call: Call, space: Workspace, body: Content, file: str) -> tuple[replies.ChangedFile, str] | None:
    """With the fingerprint that the file had."""
    now = _present(space, file)
    if not now:
        return None
    then = recorded(body, file)
    if sections.is_section(body):
        # An edit elsewhere in the file leaves this section true.
        if digest(body.content) in (sections.digests(call.hub.scrubber, space, file) or ()):
            return None
        then = ""
    elif not then:
        then = ABSENT if triggers.is_glob(file) else _committed(space, body.commit, file)
    if then == ABSENT or then in now:
        return None
    return {"file": file, "state": "gone" if ABSENT in now else "changed"}, then


def _present(space: Workspace, file: str) -> tuple[str, ...]:
    """The file's fingerprint, then others that mean the same. Nothing if the hub may not look."""
    found = None if "://" in file else space.locate(file)
    # Even a hash of a file of secrets would let someone test guesses.
    if found is None or workspace.holds_secrets(found):
        return ()
    status = space.status(found)
    if status is None:
        return (ABSENT,)
    if stat.S_ISDIR(status.st_mode):
        return (FOLDER,)
    if status.st_size > MAX_HASHED_BYTES:
        return (f"{status.st_size} bytes",)
    try:
        return _hashes(space, found, workspace.stamp(status))
    except OSError:
        return ()


@functools.lru_cache(maxsize=4096)
def _hashes(space: Workspace, file: str, _stamp: object) -> tuple[str, ...]:
    """Git's blob ids, so that they compare with history. The first is alike for LF and CRLF clones."""
    data = space.read(file, MAX_HASHED_BYTES)
    return tuple(
        hashlib.sha1(b"blob %d\0%b" % (len(form), form), usedforsecurity=False).hexdigest()[:HASH_LENGTH]
        for form in dict.fromkeys([data.replace(b"\r\n", b"\n"), data])
    )


@functools.lru_cache(maxsize=4096)
def _committed(space: Workspace, commit: str, file: str) -> str:
    """The file's fingerprint in a commit. Absent too if this clone cannot tell."""
    # A commit may come from an import, so it is no more trusted than any text.
    if not (space.head and re.fullmatch(r"[0-9a-f]{7,40}", commit)):
        return ABSENT
    match space.git("ls-tree", "--long", "-z", commit, "--", file).partition("\t")[0].split():
        case [_, "tree", *_]:
            return FOLDER
        case ["100644" | "100755", _, blob, size] if len(blob) == 40 and size.isdigit():
            return f"{size} bytes" if int(size) > MAX_HASHED_BYTES else blob[:HASH_LENGTH]
    return ABSENT


def moved_to(space: Workspace, file: str, fingerprint: str = "") -> str | None:
    """Where a missing file is now, by committed renames and then by uncommitted ones."""
    if not space.head:
        return None
    for _ in range(_MOST_RENAMES):
        if (last := _committed(space, space.head, file)) != ABSENT:
            folder = space.status(os.path.dirname(file))
            moment = folder and folder.st_mtime_ns, time.monotonic() // _NEW_FILES_SECONDS
            return _uncommitted_move(space, file, frozenset({last, fingerprint}), moment)
        if (file := _renamed(space, file)) == "" or not (now := _present(space, file)):
            return None
        if ABSENT not in now:
            return file
    return None


def moved_from(space: Workspace, file: str) -> str | None:
    """The name that a file has in the last commit, if it has been moved since."""
    if _committed(space, space.head, file) != ABSENT:
        return None
    options = ("--no-renames", "--diff-filter=D", "--name-only", "-z")
    missing = space.git("diff-index", *options, space.head, "--").split("\0")[:_MOST_RENAMES]
    return next((one for one in missing if one and moved_to(space, one) == file), None)


def _renamed(space: Workspace, file: str) -> str:
    removal = removals.last(space, [file])[file]
    return _renamed_by(replace(space, head=""), removal).get(file, "") if removal else ""


@functools.lru_cache(maxsize=256)
def _renamed_by(space: Workspace, commit: str) -> dict[str, str]:
    return _renames(space, "diff-tree", "-r", "--no-commit-id", commit)


@functools.lru_cache(maxsize=1024)
def _uncommitted_move(space: Workspace, file: str, known: frozenset[str], _moment: object) -> str | None:
    staged = _renames(space, "diff-index", "--cached", space.head).get(file)
    if staged and _present(space, staged) not in ((), (ABSENT,)):
        return staged
    new = space.git("ls-files", "--others", "--exclude-standard", "-z").split("\0")[:_MOST_NEW_FILES]
    same = known - {FOLDER, ABSENT}
    return next((one for one in new if one and same.intersection(_present(space, one))), None)


def _renames(space: Workspace, command: str, *arguments: str) -> dict[str, str]:
    parts = space.git(command, "-M", "--diff-filter=R", "--name-status", "-z", *arguments, "--").split("\0")
    return dict(zip(parts[1::3], parts[2::3], strict=False))
