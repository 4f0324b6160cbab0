"""Finds the memories behind a file: those that name it, under any of its names, or its commits."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from hub import replies
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import READ, operation
from hub.model import Memory
from hub.operations.common import anchors, evidence, sections, workspace
from hub.operations.common.workspace import Workspace

MAX_COMMITS = 400
# A commit of more files than this, such as a reformatting, ties none of them together.
SWEEPING = 20
# How long after a commit a note is still taken to be about it.
SOON = 3600
# Closest first.
RELATIONS = ("file", "earlier_name", "commit", "same_commit", "after_commit")
_ABOUT_WORK = ("fact", "decision", "warning", "attempt", "lesson", "error_pattern", "outcome", "file_context")
_HASH = re.compile(r"\b[0-9a-f]{7,64}\b")


class Why(fields.Request):
    file: fields.Location = arg(..., "a file, by its present name or an earlier one", cli="FILE", tool=True)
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
    readable = scope.project and call.rights.best(scope.project.keys).allows("read-only")
    space = workspace.of(call, scope.project) if readable else None
    if space and space.head and space.locate(file):
        past = _Past(space, file)
    else:
        past = _Past(None, file)
        call.notes.append("The file's git history is out of reach, so only memories that name it are listed.")
    if len(past.commits) == MAX_COMMITS:
        call.notes.append(f"Only the file's last {MAX_COMMITS} commits were looked at.")
    selection = call.visible(
        projects=scope.keys, without_types=(sections.TYPE, "checkpoint"), file=None if past.commits else file
    )
    found = [(one, tie) for one in call.store.memories.page(selection) if (tie := past.relation(one))]
    found.sort(key=lambda pair: RELATIONS.index(pair[1].how))
    memories = [memory for memory, _ in found[: request.limit]]
    shown = call.show(memories)
    anchors.mark(call, memories, shown)
    evidence.add_to_hits(call, memories, shown)
    for view, (_, (how, name, commit)) in zip(shown, found, strict=False):
        about: replies.Relation = {"how": how}
        about |= {"commit": commit.id, "subject": commit.subject} if commit else {"file": name}
        view["relation"] = call.mask(about)
    reply = replies.Why(file=file, names=list(past.names), scope=scope.label, total=len(found), memories=[])
    return {**call.mask(reply), "memories": shown}


class _Past:
    """A file's names and commits."""

    def __init__(self, space: Workspace | None, file: str) -> None:
        # Each name, with the time from which it meant another file.
        self.names = {file: float("inf")}
        self.commits = self._follow(space, file) if space else []
        self._by_prefix = {commit.id[:7]: commit for commit in self.commits}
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

    def relation(self, memory: Memory) -> _Relation | None:
        body = memory.body
        asked = next(iter(self.names))
        for name in sorted(body.files, key=lambda name: name != asked):
            if name == asked or name.startswith(posixpath.join(asked, "")):
                return _Relation("file", name)
            if memory.created_at < self.names.get(name, float("-inf")):
                return _Relation("earlier_name", name)
        for cited in _HASH.findall(f"{body.ref} {body.text}"):
            if (commit := self._by_prefix.get(cited[:7])) and commit.id.startswith(cited):
                return _Relation("commit", commit=commit)
        # The work that it describes was uncommitted then, and went into a commit with this file.
        for commit in self._children.get(body.commit, ()):
            shared = commit.files.keys() & body.files
            blobs = ((commit.files[name][0], anchors.recorded(body, name)) for name in shared)
            if len(commit.files) <= SWEEPING and any(then and blob.startswith(then) for blob, then in blobs):
                return _Relation("same_commit", commit=commit)
        # `commit` is only what was checked out, so it takes more than that to be about it.
        commit = self._by_prefix.get(body.commit[:7])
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
