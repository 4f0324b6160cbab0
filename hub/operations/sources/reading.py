"""From the files that the owner imported to what they say now."""

import copy
import hashlib
import os
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from hub import importers, replies
from hub.errors import InvalidInput, Refused
from hub.gate.call import Call
from hub.importers import places, rules, scope, shared
from hub.importers.source import MARKDOWN, Format, Reading, Record, Source
from hub.model import Content, digest, to_json
from hub.operations.memories import importing
from hub.operations.memories.writing import compose
from hub.operations.sources.ledger import Ledger, Root, file_key
from hub.operations.sources.trees import Tree
from hub.projects import Project
from hub.vocabulary import OWNER

_INCLUDE_DEPTH = 4
_PROSE = (*MARKDOWN, ".txt")


@dataclass(frozen=True)
class Statement:
    path: str
    place: str
    body: Content
    project: Project
    is_shared: bool
    # Who imported its file.
    agent: str
    # The id that its file gives.
    id: str = ""
    # The version of the files that says it.
    tree: Tree | None = None

    def mark(self, id: str) -> str:
        return file_key(self.path) + digest(id, saying(self.body))[:4]


def saying(body: Content) -> str:
    return to_json(body.model_dump(mode="json", include=set(shared.FIELDS)))


@dataclass
class Said:
    statements: list[Statement] = field(default_factory=list)
    # By `file_key`: files that cannot be read now, and so withdraw nothing.
    silent: set[str] = field(default_factory=set)
    # A whole folder could not be read.
    is_partial: bool = False
    problems: list[tuple[str, replies.Item]] = field(default_factory=list)

    def fail(self, path: str, name: str, error: str, place: str = "") -> None:
        item: replies.Item = {"status": "failed", "location": name, "error": error}
        self.problems.append((path, {**item, "place": place} if place else item))


def candidates(tree: Tree, root: Root) -> list[str]:
    """In a folder: what may be prose, outside its hidden folders."""
    if not root.is_folder:
        return [root.path]
    found = [
        path
        for path in tree.below(root.path)
        if path.lower().endswith((*_PROSE, "rules"))
        if not any(part.startswith(".") for part in path[len(root.path) :].split("/")[:-1])
    ]
    if len(found) > places.MAX_FILES:
        raise InvalidInput(f"{root.name} holds more than {places.MAX_FILES:,} files.", "Take some out.")
    return found


def paths(tree: Tree, ledger: Ledger) -> list[str]:
    """All that may be read, as far as that is known without reading."""
    found = set(ledger.names)
    for root in ledger.roots:
        try:
            found.update(candidates(tree, root))
        except InvalidInput:
            found.add(root.path)
    return sorted(found)


def fingerprint(tree: Tree, ledger: Ledger) -> str:
    """It differs whenever what the files say may, and takes no parsing."""
    found = hashlib.sha256(repr((ledger.roots, ledger.declined)).encode())
    for path in paths(tree, ledger):
        try:
            data = tree.read(path)
        except InvalidInput as error:
            data = repr(error.message).encode()
        # Git may give a working copy other line ends than the commit has.
        found.update(b"" if data is None else repr((path, data.replace(b"\r\n", b"\n"))).encode())
    return found.hexdigest()[:32]


class _File(NamedTuple):
    root: Root
    path: str
    name: str
    kind: Format
    reading: Reading
    # It is included, and has no scope of its own.
    is_heir: bool


class Reader:
    """For one look. What several versions have alike is parsed once."""

    def __init__(self, call: Call, ledger: Ledger, top: str, projects: dict[str, Project]) -> None:
        self._call, self._ledger, self._top, self._projects = call, ledger, top, projects
        self._parsed: dict[tuple[str, bytes], tuple[Format, Reading, bool]] = {}
        self._composed: dict[tuple[str, str, str], Statement] = {}

    def read(self, tree: Tree) -> Said:
        said = Said()
        files: dict[tuple[str, str], _File] = {}
        for root in sorted(self._ledger.roots, key=lambda root: root.is_folder):
            try:
                if root.agent != OWNER and self._call.hub.rights(root.agent, "launch").limit:
                    raise InvalidInput(
                        f"{root.name} was imported by {root.agent}, which has been limited since.",
                        "Import it yourself to have it followed again.",
                    )
                level: list[tuple[str, _File | None]] = [(path, None) for path in candidates(tree, root)]
            except InvalidInput as error:
                said.is_partial = True
                said.fail(root.path, root.name, str(error))
                continue
            for _ in range(1 + _INCLUDE_DEPTH):
                level = [more for one in level for more in self._open(tree, root, *one, said, files)]
        for file in files.values():
            self._compose(file, said)
        return said

    def _open(
        self,
        tree: Tree,
        root: Root,
        path: str,
        by: _File | None,
        said: Said,
        files: dict[tuple[str, str], _File],
    ) -> Iterator[tuple[str, _File]]:
        """Adds it to `files`, and gives those that it includes."""
        name = self._name(root, path)
        try:
            target = tree.target(path)
            if earlier := files.get((target, root.project)):
                if by and earlier.is_heir:
                    scope.inherit(earlier.reading, by.reading, again=True)
                return
            if path in self._ledger.declined or (
                by and (shared.is_memory(target) or not target.lower().endswith(_PROSE))
            ):
                return
            if (data := tree.read(path)) is None:
                said.silent.update([file_key(path)] * root.is_loose)
                return
            is_rules = by.kind == rules.RULES if by else root.is_rules
            kind, reading, is_loose = self._parse(
                path, name, data, rules.RULES if is_rules else by and rules.AUTO_MEMORY
            )
        except (InvalidInput, Refused) as error:
            said.silent.add(file_key(path))
            # `hub import` has told of an include that it would not read.
            if not by or path in self._ledger.names:
                said.fail(path, name, str(error) if isinstance(error, InvalidInput) else f"{name}: {error}")
            # What it includes is unknown now.
            said.silent.update(file_key(one) for one in self._ledger.included if path in self._ledger.names)
            return
        if root.is_folder and is_loose and not by:
            return
        # No other file or folder can bring the team's memories in.
        if kind == shared.FORMAT and shared.PARENT not in root.path.split("/"):
            return
        file = files[target, root.project] = _File(
            root, path, name, kind, reading, bool(by and not reading.files)
        )
        if by and file.is_heir:
            scope.inherit(reading, by.reading)
        if kind != shared.FORMAT:
            self._ledger.names[path] = name
        if by and path not in self._ledger.included:
            self._ledger.included.append(path)
        for include in dict.fromkeys(reading.includes):
            if inner := self._included(root, target, include):
                yield inner, file

    def _parse(self, path: str, name: str, data: bytes, known: Format | None) -> tuple[Format, Reading, bool]:
        if (path, data) not in self._parsed:
            source = Source(name, path=os.path.join(self._top, path), data=data, scrub=self._scrub)
            kind, reading = importers.read(source, known)
            if not importers.can_follow(source, kind, reading):
                raise InvalidInput(
                    f"{name} has grown too long to follow, or is no longer prose.", "Split it."
                )
            if kind != shared.FORMAT and all(f"\n{sign * 7} " in f"\n{source.text}" for sign in "<>"):
                shared.refuse_conflict(source.text, name)
            self._parsed[path, data] = kind, reading, importers.is_loose(source, kind)
        kind, reading, is_loose = self._parsed[path, data]
        return kind, copy.deepcopy(reading), is_loose

    def _compose(self, file: _File, said: Said) -> None:
        is_shared, before = file.kind == shared.FORMAT, len(said.statements)
        for record in file.reading.records:
            key = file.path, file.root.project, repr(record.item)
            self._call.renew_scrubbing()
            try:
                if key not in self._composed:
                    self._composed[key] = self._statement(file.root, file.path, file.name, record, is_shared)
                said.statements.append(replace(self._composed[key], place=record.place))
            except (InvalidInput, Refused) as error:
                if is_shared:
                    said.fail(
                        file.path, file.name, f"{file.name}: {error.message} Nothing was taken from it."
                    )
                else:
                    said.fail(file.path, file.name, error.message, record.place)
        # If all fail, the fault is not in one rule.
        if file.reading.records and len(said.statements) == before:
            said.silent.add(file_key(file.path))

    def _statement(self, root: Root, path: str, name: str, record: Record, is_shared: bool) -> Statement:
        call = self._call
        project = self._projects.get(root.project) or call.projects.within(
            call.projects.known.get(root.project)
        )
        item = call.parse(importing.Imported, record.item, ("key",) * is_shared)
        call.permit(project, item.domain)
        body = importing.amended(call, call.scrub(name), item, compose(call, item, project))
        body = body.model_copy(update={"session": item.session}) if body.session != item.session else body
        return Statement(
            path, record.place, body, project, is_shared, root.agent, item.key if is_shared else ""
        )

    def _scrub(self, text: str) -> str:
        return importing.screen(self._call, importing.Prose.model_construct(text=text))["text"]

    def _name(self, root: Root, path: str) -> str:
        if path in self._ledger.names or path == root.path:
            return self._ledger.names.get(path, root.name)
        # As `hub import` names it: from the project's top, from the home folder, or else bare.
        if root.name == root.path:
            return path
        whole = Path(self._top, path)
        return (
            f"~/{whole.relative_to(Path.home()).as_posix()}"
            if whole.is_relative_to(Path.home())
            else whole.name
        )

    def _included(self, root: Root, by: str, name: str) -> str | None:
        if not self._top:
            found = places.included(name, Path(by), places.boundary(Path(root.path), Path.home()))
            return found.as_posix() if isinstance(found, Path) else None
        name = Path(os.path.expanduser(name)).as_posix().removeprefix(f"{Path(self._top).as_posix()}/")
        path = posixpath.normpath(posixpath.join(posixpath.dirname(by), name))
        is_inside = not (os.path.isabs(path) or path.startswith(("/", "..")) or ":" in path)
        return path if is_inside and path.lower().endswith(_PROSE) else None
