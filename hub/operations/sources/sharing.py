"""Putting a memory in its repository as a file, and taking it out. Committing is left to the owner."""

import os
from contextlib import suppress
from typing import NamedTuple

from hub import git, history, importers, replies
from hub.errors import InvalidInput, Refused, Unavailable
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.running import operation
from hub.home import paths
from hub.importers import shared
from hub.importers.source import Source
from hub.model import Content, Memory, Share, digest
from hub.operations.common import guarded, records, workspace
from hub.operations.common.workspace import Workspace
from hub.operations.sources import reading
from hub.operations.sources.ledger import Ledger, Root, Site
from hub.operations.sources.trees import Disk
from hub.vocabulary import MANAGED_TYPES, OWNER, SHORT_ID

_ALL = Root(shared.FOLDER, shared.FOLDER, "", is_folder=True)


class Chosen(fields.Request):
    ids: fields.Ids = fields.IDS


class _File(NamedTuple):
    path: str
    text: str


@operation("share", OWNER)
def share(call: Call, request: Chosen) -> replies.Shared:
    """One refusal stops them all. Sharing again rewrites the file."""
    _require_the_owner(call)
    planned, renamed = [], []
    for memory in {one.id: one for one in map(call.editable, request.ids)}.values():
        _require_shareable(call, memory)
        space = _repository(call, memory)
        said = {name: value for name, value in memory.body.dump().items() if name in shared.FIELDS}
        body = Content.model_validate(call.scrub_body(said))
        if memory.permanence == "canonical":
            body = body.model_copy(update={"expires_at": None})
        if outside := [
            one for one in body.files if os.path.isabs(one) and os.path.lexists(one) and one != "/"
        ]:
            raise InvalidInput(
                f"{memory.id[:SHORT_ID]} names a path of this machine, {outside[0]}.",
                f"Nothing was shared. Set its files with `hub correct {memory.id[:SHORT_ID]} --file PATH`.",
            )
        old = next(iter(_files_of(call, space, memory)), None)
        new = _File(f"{shared.FOLDER}/{shared.file_name(memory.id, body)}", shared.write(memory.id, body))
        # A name from before a scrub may quote what that removed.
        before = call.store.entries.lineage().line(memory.id)[1:]
        if old and shared.without_words(old.path, before) == old.path:
            new = new._replace(path=old.path)
        elif old:
            renamed.append((space, old))
        if old and old.text != new.text:
            _check_overwriting(call, space, memory, old)
        planned.append((memory, space, new))
    # First, since a file that the history does not know would count as a stranger's.
    entries = [
        call.revise(memory, "share", record)
        for memory, _, new in planned
        if _recorded(call, memory) != (record := Share(file=new.path, digest=digest(new.text)))
    ]
    if entries:
        call.commit(entries, "shared")
    for memory, space, new in planned:
        _write(space, new)
        if memory.guard:
            call.notes.append("A guard is not shared: each person sets their own.")
        if git.run(space.top, "check-ignore", "--", new.path):
            call.notes.append(f"Git ignores {shared.FOLDER}/ here, so change .gitignore before you commit.")
    for space, old in renamed:
        _delete(space, old)
    call.wrote = True
    ids = [memory.id for memory, _, _ in planned]
    return {"status": "shared", "id": ids[0], "ids": ids, "files": [new.path for _, _, new in planned]}


@operation("unshare", OWNER)
def unshare(call: Call, request: Chosen) -> replies.Shared:
    """The owner keeps the memory, whoever wrote it."""
    _require_the_owner(call)
    planned, entries = [], []
    for memory in {one.id: one for one in map(call.editable, request.ids)}.values():
        space, record = _repository(call, memory), _recorded(call, memory)
        files = _files_of(call, space, memory)
        if not (files or record):
            raise InvalidInput(
                f"{memory.id[:SHORT_ID]} is not shared.", f"No file in {shared.FOLDER}/ holds it."
            )
        if record != Share():
            entries.append(call.revise(memory, "share", Share()))
        planned.append((memory.id, space, files))
    if entries:
        call.commit(entries, "unshared")
    for _, space, files in planned:
        for file in files:
            _delete(space, file)
        for folder in (shared.FOLDER, shared.PARENT):
            with suppress(OSError):
                os.rmdir(os.path.join(space.top, folder))
    ids, removed = [id for id, _, _ in planned], [one.path for _, _, files in planned for one in files]
    return {"status": "unshared", "id": ids[0], "ids": ids, "files": removed}


def count_waiting(call: Call, site: Site, ledger: Ledger) -> int:
    """The files that are not as the owner shared them. Nothing in them is parsed."""
    if not os.path.isdir(os.path.join(site.top, shared.FOLDER)):
        return 0
    disk = Disk(site.top, call.hub.folder)
    ours = {
        one.file: one.digest for one in (Share.model_validate(e.body) for e in records.current(call, "share"))
    }
    try:
        found = [path for path in disk.below(shared.FOLDER) if shared.is_memory(path)]
    except InvalidInput:
        return 0
    return sum(
        not ledger.accepts(path) and (path not in ours or digest(disk.text(path)) != ours[path])
        for path in found
    )


def _require_the_owner(call: Call) -> None:
    if call.caller.agent != OWNER:
        raise Refused("Only the owner may do this.", "Ask the user to run it in a terminal of their own.")


def _require_shareable(call: Call, memory: Memory) -> None:
    short, body = memory.id[:SHORT_ID], memory.body
    if any(one.body.private for one in memory.revisions):
        raise Refused(
            f"{short} is private, so nothing was shared.", "Save what the team may read as a new memory."
        )
    if guarded.mark(call.hub).closed.has(body.domain):
        raise Refused(
            f"{short} is in the domain {body.domain}, which is closed to an agent. A file is not.",
            f"Nothing was shared. Move it with `hub correct {short} --domain general`.",
        )
    if body.type in MANAGED_TYPES:
        raise InvalidInput(
            f"{short} is a {body.type}, which cannot be shared.", "Save what lasts of it as a memory."
        )
    if len(memory.revisions) > 1:
        raise InvalidInput(f"{short} has conflicting versions.", "Settle them with `hub conflicts` first.")
    if not call.store.memories.by_id(call.visible(), [memory.id]):
        raise InvalidInput(
            f"{short} is forgotten, ended, archived or expired.", f"Run `hub restore {short}` first."
        )


def _repository(call: Call, memory: Memory) -> Workspace:
    short, project = memory.id[:SHORT_ID], call.projects.within(call.projects.known.get(memory.body.project))
    if not project.key:
        raise InvalidInput(
            f"{short} is global, and belongs to no repository.",
            f"Move it with `hub correct {short} --project .`, or save it again there.",
        )
    # Not one of the project's other folders, which may be on any branch.
    space = workspace.of(call, project) if project == call.projects.here else None
    if space is None or not os.path.lexists(os.path.join(space.top, ".git")):
        raise InvalidInput(
            f"{short} belongs to project {project.name}, and this folder is no git repository of it.",
            "Run the command in that repository.",
        )
    if space.locate(shared.FOLDER) != shared.FOLDER:
        raise InvalidInput(f"{shared.FOLDER} is a link, or another repository.", "Make it a plain folder.")
    return space


def _recorded(call: Call, memory: Memory) -> Share | None:
    heads = history.heads(call.entries_of(memory), "share")
    return Share.model_validate(heads[-1].body) if heads else None


def _files_of(call: Call, space: Workspace, memory: Memory) -> list[_File]:
    """Those that give its id, however they were renamed, or else the hand-written one that it came from."""
    disk = Disk(space.top, call.hub.folder)
    files = [
        _File(path, disk.text(path)) for path in reading.candidates(disk, _ALL) if shared.is_memory(path)
    ]
    ids = call.store.entries.lineage().line(memory.id)
    # One that cannot be parsed, as in a merge, counts if the id is in it at all.
    naming = ((one, _item(one)) for one in files if any(id in one.text.lower() for id in ids))
    giving = [one for one, item in naming if not item or item.get("key") in ids]
    named = [one for one in giving if any(one.path.endswith(f"-{id[:SHORT_ID]}.md") for id in ids)]
    return named or giving[:1] or [one for one in files if one.path == memory.body.origin]


def _item(file: _File) -> dict[str, object]:
    try:
        found = importers.read(Source(file.path, data=file.text.encode()), shared.FORMAT)[1].records
    except InvalidInput:
        return {}
    return found[0].item if found else {}


def _check_overwriting(call: Call, space: Workspace, memory: Memory, old: _File) -> None:
    record = _recorded(call, memory)
    had = {(one.body or {}).get("content") for one in history.wordings(call.entries_of(memory))}
    if (record and record.digest == digest(old.text)) or _item(old).get("content") in had:
        return
    if space.git("status", "--porcelain", "--ignored", "--", old.path):
        raise InvalidInput(
            f"{old.path} has an edit that is neither committed nor imported.",
            "Nothing was shared. Run `hub import`, or delete the file.",
        )
    call.notes.append(f"{old.path} had words that this memory never had. `git diff` shows what was replaced.")


def _delete(space: Workspace, file: _File) -> None:
    try:
        os.remove(os.path.join(space.top, file.path))
    except OSError as error:
        raise Unavailable(f"Cannot delete {file.path}: {error.strerror}.", "Delete it yourself.") from None


def _write(space: Workspace, file: _File) -> None:
    whole = os.path.join(space.top, file.path)
    try:
        os.makedirs(os.path.dirname(whole), exist_ok=True)
        paths.remove_unfinished(whole)
        paths.write_atomically(whole, file.text.encode(), 0o666)
    except OSError as error:
        raise Unavailable(
            f"Cannot write {file.path}: {error.strerror}.", "Mend that and try again."
        ) from None
