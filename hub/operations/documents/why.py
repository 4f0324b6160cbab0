"""What a file or a command would bring, and the memories behind a file's names and commits."""

import posixpath
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hub import replies, times
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import READ, operation
from hub.model import NO_PROJECT, Memory
from hub.operations.common import anchors, evidence, mentions, sections, triggers, workspace
from hub.operations.common.workspace import Workspace
from hub.operations.past import searching
from hub.projects import Project
from hub.store.selection import Selection
from hub.vocabulary import MANAGED_TYPES, SHORT_HASH

MAX_COMMITS = 400
_MESSAGES = 5
# A commit of more files than this, such as a reformatting, ties none of them together.
SWEEPING = 20
# How long after a commit a note is still taken to be about it.
SOON = 3600
# Of the commits that are shown, and of the memories that are read for a mention.
_LATEST, _MENTIONS = 3, 50
# Closest first.
RELATIONS = ("file", "earlier_name", "commit", "same_commit", "after_commit")
_ABOUT_WORK = ("fact", "decision", "warning", "attempt", "lesson", "error_pattern", "outcome", "file_context")


class Why(fields.Request):
    file: fields.Location = arg(
        ...,
        "a file, by its present name or an earlier one, or a command in quotes",
        cli="FILE|COMMAND",
        tool="A file, by its present name or an earlier one, or a command",
    )
    project: fields.Location | None = arg(
        None, "a project's name or folder (default: the one you are in)", cli="--project P"
    )
    limit: fields.Count = fields.limit(20)


@dataclass
class _Commit:
    id: str
    parents: list[str]
    at: int
    subject: str
    # What it did to each file: the new blob, and the name before a rename.
    files: dict[str, tuple[str, str]] = field(default_factory=dict)
    added: set[str] = field(default_factory=set)


class _Relation(NamedTuple):
    how: str
    file: str = ""
    commit: _Commit | None = None


@operation("why", READ)
def why(call: Call, request: Why) -> replies.Why:
    scope = call.projects.to_read(request.project)
    file = call.projects.relative(scope.project, request.file)
    selection = call.visible(projects=scope.keys, without_types=(sections.TYPE, "checkpoint"))
    readable = scope.project and call.rights.best(scope.project.keys).allows("read-only")
    space = workspace.of(call, scope.project) if readable else None
    space = space if space and space.locate(file) else None
    past = _Past(space if space and space.head else None, file)
    found = past.related(call, selection)
    is_known = bool(found or past.commits or (space and space.status(file)))
    # One word may be either. Several are a command, unless a file has that name.
    is_file = is_known or len(request.file.split()) == 1
    command = "" if is_known and len(request.file.split()) > 1 else request.file
    brought = _brought(call, selection, scope.project, file if is_file else "", command)
    if not is_known and any(one.kind == "command" for one, _ in brought.values()):
        is_file = False
    if is_file:
        near = mentions.holding(call, selection, posixpath.basename(file), _MENTIONS)
        found += [
            (one, _Relation("mention", file)) for one in near if mentions.names_file(one.body.text, file)
        ]
        if not (space and space.head):
            call.notes.append(
                "The file's git history is out of reach, so only memories that name it are listed."
            )
    if len(past.commits) == MAX_COMMITS:
        call.notes.append(f"Only the file's last {MAX_COMMITS} commits were looked at.")
    ties = {memory.id: tie for memory, tie in reversed(found)}
    listed = [*(one.memory for one, _ in brought.values()), *(memory for memory, _ in found)]
    listed = list({memory.id: memory for memory in listed}.values())
    memories = listed[: request.limit]
    shown = call.show(memories)
    anchors.mark(call, memories, shown)
    evidence.add_to_hits(call, memories, shown)
    for view in shown:
        how, name, commit = ties.get(view["id"], _Relation("trigger"))
        about: replies.Relation = {"how": how}
        about |= {"commit": commit.id, "subject": commit.subject} if commit else {"file": name or file}
        view["relation"] = call.mask(about)
        if view["id"] in brought:
            view["delivery"] = call.mask(brought[view["id"]][1])
    if brought and not call.hub.settings.capture.inject:
        call.notes.append("Hooks deliver nothing now, since `[capture] inject` is off in config.toml.")
    reply = replies.Why(
        kind="file" if is_file else "command",
        file=file if is_file else request.file,
        names=list(past.names) if is_file else [],
        scope=scope.label,
        total=len(listed),
        commit_count=len(past.commits),
        commits=[
            {"commit": one.id, "at": times.iso(one.at), "subject": one.subject}
            for one in past.commits[:_LATEST]
        ],
        memories=[],
    )
    reply = {**call.mask(reply), "memories": shown}
    indexed = searching.of_files(call, scope, past.names, min(request.limit, _MESSAGES)) if is_file else []
    return {**reply, "past": indexed} if indexed else reply


def _brought(
    call: Call, selection: Selection, project: Project | None, file: str, command: str
) -> dict[str, tuple[triggers.Brought, replies.Delivery]]:
    """By id, as hooks would choose them: the guards, then what is given, then what there is no room for."""
    # Outside any project a hook gives only global memories.
    selection = replace(
        selection, projects=selection.projects or frozenset([NO_PROJECT]), without_types=MANAGED_TYPES
    )
    files = [file] if file else []
    guards = triggers.guarding(call, selection, triggers.action(call, project, edited=files, command=command))
    guarded = {one.memory.id for one in guards}
    found = {one.memory.id: one for one in guards}
    found |= {
        one.memory.id: one
        for one in triggers.brought(call, selection, project, files=files, command=command)
        if one.memory.id not in guarded
    }
    return {
        id: (
            one,
            replies.Delivery(
                trigger="guard" if id in guarded else one.kind,
                matched=one.trigger,
                derived=one.is_derived,
                given=one.is_given,
            ),
        )
        for id, one in found.items()
    }


class _Past:
    """A file's names and commits."""

    def __init__(self, space: Workspace | None, file: str) -> None:
        # Each name, with the time from which it meant another file.
        self.names = {file: float("inf")}
        self.commits = self._follow(space, file) if space else []
        self._by_prefix = {commit.id[:SHORT_HASH]: commit for commit in self.commits}
        self._children = defaultdict(list)
        for commit in self.commits:
            for parent in commit.parents:
                self._children[parent].append(commit)

    def _follow(self, space: Workspace, file: str) -> list[_Commit]:
        if space.status(file) is None:
            file = anchors.moved_to(space, file) or file
        self.names[file] = float("inf")
        file = anchors.moved_from(space, file) or file
        self.names[file] = float("inf")
        options = ("--follow", f"--max-count={MAX_COMMITS}", "--format=%H")
        ids = space.git("log", *options, space.head, "--", file).split()
        commits = []
        for commit in _described(space, ids) if ids else []:
            commits.append(commit)
            if before := commit.files.get(file, ("", ""))[1]:
                self.names.setdefault(before, commit.at + 1 if space.status(before) else float("inf"))
                file = before
            elif file in commit.added:
                # Git would go on into the file that this one was copied from, or an unrelated namesake.
                break
        return commits

    def related(self, call: Call, selection: Selection) -> list[tuple[Memory, _Relation]]:
        """Closest first."""
        parts = [replace(selection, file=name) for name in self.names]
        if hashes := frozenset([*self._by_prefix, *self._children]):
            parts.append(replace(selection, commits=hashes))
        near = {one.id: one for part in parts for one in call.store.memories.page(part)}
        newest = sorted(near.values(), key=lambda one: -one.created_at)
        found = [(one, tie) for one in newest if (tie := self._relation(one))]
        return sorted(found, key=lambda pair: RELATIONS.index(pair[1].how))

    def _relation(self, memory: Memory) -> _Relation | None:
        body = memory.body
        asked = next(iter(self.names))
        for name in sorted(body.files, key=lambda name: name != asked):
            if name == asked or name.startswith(posixpath.join(asked, "")):
                return _Relation("file", name)
            if memory.created_at < self.names.get(name, float("-inf")):
                return _Relation("earlier_name", name)
        for cited in body.cited:
            if (commit := self._by_prefix.get(cited[:SHORT_HASH])) and commit.id.startswith(cited):
                return _Relation("commit", commit=commit)
        # The work that it describes was uncommitted then, and went into a commit with this file.
        for commit in self._children.get(body.commit, ()):
            shared = commit.files.keys() & body.files
            blobs = ((commit.files[name][0], anchors.recorded(body, name)) for name in shared)
            if len(commit.files) <= SWEEPING and any(then and blob.startswith(then) for blob, then in blobs):
                return _Relation("same_commit", commit=commit)
        # `commit` is only what was checked out, so it takes more than that to be about it.
        commit = self._by_prefix.get(body.commit[:SHORT_HASH])
        if not commit or not commit.parents or len(commit.files) > SWEEPING:
            return None
        if not -1 <= memory.updated_at - commit.at <= SOON:
            return None
        if body.files:
            return (
                None if commit.files.keys().isdisjoint(body.files) else _Relation("same_commit", "", commit)
            )
        return _Relation("after_commit", commit=commit) if body.type in _ABOUT_WORK else None


def _described(space: Workspace, ids: list[str]) -> list[_Commit]:
    options = ("--no-walk=unsorted", "--raw", "--no-abbrev", "-M", "-z", "--format=%H%x09%P%x09%ct%x09%s")
    parts = iter(space.git("log", *options, *ids, "--").split("\0"))
    commits: list[_Commit] = []
    for part in parts:
        if part.lstrip().startswith(":"):
            *_, blob, action = part.split()
            before = next(parts) if action.startswith("R") else ""
            name = next(parts)
            commits[-1].files[name] = blob, before
            if action == "A":
                commits[-1].added.add(name)
        elif part:
            id, parents, at, subject = [*part.lstrip().split("\t", 3), ""][:4]
            commits.append(_Commit(id, parents.split(), int(at), subject[:200]))
    return commits
