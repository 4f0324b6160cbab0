"""One look at a clone's followed files. The default branch speaks for all, and another only for itself."""

import os
from collections.abc import Callable, Collection
from dataclasses import replace

from hub import replies
from hub.errors import InvalidInput
from hub.gate.call import Call
from hub.importers import shared
from hub.model import Share, digest
from hub.operations.common import records
from hub.operations.sources import reading
from hub.operations.sources.changes import Changes
from hub.operations.sources.ledger import (
    BRANCH,
    DETACHED,
    TRUNK,
    UNTRACKED,
    Aside,
    Ledger,
    Line,
    Site,
    file_key,
)
from hub.operations.sources.past import Past
from hub.operations.sources.reading import Said, Statement
from hub.operations.sources.trees import Commit, Disk, Repository, Tree
from hub.projects import Project
from hub.vocabulary import GIT

_ENDED_KEPT = 200


class Look:
    def __init__(
        self, call: Call, site: Site, ledger: Ledger, asked: dict[str, Project] | None = None
    ) -> None:
        """`asked` is for the owner's `hub import`, which reads every file again. It has its projects."""
        self._call, self._site, self.ledger, self._is_asked = call, site, ledger, asked is not None
        self._projects = asked or {}
        self._before = dict(ledger.lines)
        self._followed = set(ledger.names.values())
        self._reader = reading.Reader(call, ledger, site.top, self._projects)
        self._disk = Disk(site.top, call.hub.folder)
        self._repository = Repository(site.checkout, ledger.trunk) if site.checkout else None
        self._commits: dict[str, Commit] = {}
        self._marks = {id: mark for line in self._before.values() for id, mark in line.held.items()}
        # What stays, though its file no longer has it.
        self._released: set[str] = set()
        self.changes = Changes(call, self._author_of)
        self.problems: list[replies.Item] = []

    def plan(self) -> None:
        if repository := self._repository:
            self.ledger.trunk = repository.trunk
            tracked = self._tracked(repository, self._site.top)
            if self._trunk(repository) and repository.is_on_trunk:
                self.ledger.lines.pop(BRANCH + repository.trunk, None)
            else:
                self._branch(repository, tracked)
            self._drop_dead(repository)
            self._line(UNTRACKED + self._site.top, self._disk, "", lambda path: not tracked(path))
        else:
            self._line(UNTRACKED + self._site.top, self._disk, "", lambda path: True)
        self._withdraw()
        if not self._site.top:
            self._drop_spent()

    def save(self) -> None:
        """The ledger goes last. After a crash, the next look does what is left."""
        self.changes.commit()
        self._call.store.values.set(self._site.ledger, self.ledger)
        if self._repository:
            self._call.store.values.set(self._site.aside, self.aside())

    def aside(self) -> Aside:
        lines = self.ledger.lines
        branches = {key.removeprefix(BRANCH): line for key, line in lines.items() if key.startswith(BRANCH)}
        common = {id for key, line in lines.items() if not key.startswith(BRANCH) for id in line.held}
        own = {name: sorted(line.held.keys() - common) for name, line in branches.items()}
        lacks = {name: sorted(common.intersection(line.lacks)) for name, line in branches.items()}
        return Aside(*({name: ids for name, ids in one.items() if ids} for one in (own, lacks)))

    def _trunk(self, repository: Repository) -> bool:
        """False if this checkout is behind what the hub has seen of it."""
        commit, last = repository.trunk_commit, self._before.get(TRUNK)
        if last and repository.is_ahead(last.commit, commit):
            if self._is_asked:
                self._line(TRUNK, self._commit(last.commit), last.commit, lambda path: True)
            return False
        if top := repository.trunk_top():
            disk = self._disk if top == self._site.top else Disk(top, self._call.hub.folder)
            self._line(TRUNK, disk, commit, self._tracked(repository, top), self._left_out(repository, top))
            return True
        tree = self._commit(commit)
        # An edit that was made there and carried along to this branch is not taken back.
        is_due = self._is_asked or not last or last.commit != commit
        if is_due or reading.fingerprint(tree, self.ledger) == reading.fingerprint(self._disk, self.ledger):
            self._line(TRUNK, tree, commit, lambda path: True)
        return True

    def _branch(self, repository: Repository, tracked: Callable[[str], bool]) -> None:
        """It holds what it has added since it left the trunk."""
        key = BRANCH + self._site.branch
        # A bisection or a rebase passes through many commits, and none is a decision.
        if self._site.branch == DETACHED and not self._is_asked:
            return
        last, base = self._before.get(key, Line()), self._commit(repository.base)

        def state() -> str:
            trees = (reading.fingerprint(tree, self.ledger) for tree in (self._disk, base))
            return digest(*trees, repository.head)

        is_plain = reading.fingerprint(self._disk, self.ledger) == reading.fingerprint(base, self.ledger)
        if not self._is_asked and (last.digest == state() or (is_plain and not last.held)):
            if is_plain and not last.held:
                self.ledger.lines.pop(key, None)
            return
        said = self._read(self._disk, repository.head, tracked)
        said.silent |= self._left_out(repository, self._site.top)
        present = self.changes.identify(said.statements)
        forked = self.changes.identify(self._reader.read(base).statements)
        trunk = self.ledger.lines.get(TRUNK, Line()).held
        own = {
            id: one
            for id, one in present.items()
            if id not in trunk and (self._is_asked or id not in forked or id in last.held)
        }
        line = self._held(key, said, own, repository.head)
        lacks = (id for id, one in forked.items() if id not in present and not _is_silent(said, one.mark(id)))
        self.ledger.lines[key] = replace(
            line, digest=state(), lacks=sorted(filter(trunk.__contains__, lacks))
        )
        edited = [id for id, one in present.items() if id in trunk and forked.get(id, one).body != one.body]
        if waiting := len(self.ledger.lines[key].lacks) + len(edited):
            self._call.notes.append(
                f"This branch changes or removes {waiting:,} of the memories that {repository.trunk} has. "
                f"They stay as they are until {repository.trunk} changes too."
            )

    def _line(
        self, key: str, tree: Tree, commit: str, is_own: Callable[[str], bool], silent: Collection[str] = ()
    ) -> None:
        def state() -> str:
            # A file passes from one line to another when it is first committed.
            own = filter(is_own, reading.paths(tree, self.ledger))
            return digest(reading.fingerprint(tree, self.ledger), *map(file_key, own))

        last = self._before.get(key, Line())
        if self._is_asked or last.digest != state():
            said = self._read(tree, commit or (self._repository.head if self._repository else ""), is_own)
            said.silent.update(silent)
            last = replace(
                self._held(key, said, self.changes.identify(said.statements), commit), digest=state()
            )
        self.ledger.lines[key] = replace(last, commit=commit)

    def _read(self, tree: Tree, commit: str, is_own: Callable[[str], bool]) -> Said:
        said = self._reader.read(tree)
        said.problems = [(path, item) for path, item in said.problems if is_own(path)]
        self.problems += (item for _, item in said.problems if item not in self.problems)
        where = {"commit": commit} if commit else {}
        if self._repository and commit:
            is_trunks = tree is not self._disk
            where["branch"] = self._repository.trunk if is_trunks else self._site.branch.replace(DETACHED, "")
        said.statements = [
            replace(one, body=one.body.model_copy(update=where), tree=tree)
            for one in said.statements
            if is_own(one.path)
        ]
        return said

    def _held(self, key: str, said: Said, present: dict[str, Statement], commit: str) -> Line:
        last = self._before.get(key, Line())
        held = {id: mark for id, mark in last.held.items() if _is_silent(said, mark)}
        self.changes.load([*self._marks, *present])
        # The owner's own import brings back what was erased. The hub does not do that by itself.
        erased = [] if self._is_asked else list(filter(self.changes.is_erased, self._marks))
        repository = self._repository

        def may_return(ended_at: str) -> bool:
            return not (repository and repository.is_yet_to_come(ended_at, commit or repository.head))

        for id, one in present.items():
            if self.changes.past(id) is None:
                id = next((old for old in erased if one.mark(old) == self._marks[old]), id)
            held[id] = one.mark(id)
            self.changes.follow(id, one, last.held.get(id), may_return)
        if key.startswith(UNTRACKED):
            self._release_replaced(last.held, held)
        unread = {path for path, _ in said.problems if _is_silent(said, file_key(path))}
        return Line(commit=commit, held=held, problems=len(unread))

    def _release_replaced(self, before: dict[str, str], after: dict[str, str]) -> None:
        """Loose notes with nothing left of the last version are a new batch under an old name."""
        loose = {file_key(root.path) for root in self.ledger.roots if root.is_loose}
        replaced = loose - {mark[:4] for id, mark in before.items() if id in after}
        self._released.update(id for id, mark in before.items() if mark[:4] in replaced)

    def _drop_dead(self, repository: Repository) -> None:
        for key in self._before:
            branch, top = key.removeprefix(BRANCH), key.removeprefix(UNTRACKED)
            is_branch_gone = branch != key and branch not in (
                *repository.branches,
                DETACHED,
                self._site.branch,
            )
            if is_branch_gone or (top != key and not os.path.isdir(top)):
                self.ledger.lines.pop(key, None)

    def _drop_spent(self) -> None:
        """Notes that were imported from a download or a temporary file, and then deleted."""
        ledger, line = self.ledger, self.ledger.lines[UNTRACKED]
        for root in [one for one in ledger.roots if one.is_loose and not os.path.lexists(one.path)]:
            ledger.roots.remove(root)
            ledger.names.pop(root.path, None)
            line.held = {id: mark for id, mark in line.held.items() if mark[:4] != file_key(root.path)}

    def _withdraw(self) -> None:
        lines, changes = self.ledger.lines, self.changes
        common = {id for key, line in lines.items() if not key.startswith(BRANCH) for id in line.held}
        anywhere = {id for line in lines.values() for id in line.held}
        trunk = lines.get(TRUNK, Line())
        gone = {id: "" for line in self._before.values() for id in line.held if id not in anywhere}
        gone = {id: at for id, at in gone.items() if id not in self._released}
        gone |= {id: trunk.commit for id in self._adopted(anywhere) if id not in anywhere}
        # What the trunk drops ends, though a branch that was merged long ago still has it.
        gone |= {id: trunk.commit for id in self._before.get(TRUNK, Line()).held if id not in common}
        lineage = self._call.store.entries.lineage()
        gone = {
            new: at
            for id, at in gone.items()
            for new in lineage.latest(id)
            if new == id or new not in anywhere
        }
        changes.load(gone)
        gone = {
            id: at for id, at in gone.items() if (past := changes.past(id)) and self._rests_on_files(past)
        }
        lacking = lines.get(BRANCH + self._site.branch, Line()).lacks
        changes.withdraw(gone, lacking, {id: mark[:4] for id, mark in self._marks.items()})
        self._end_own_shared(anywhere)
        self._end_late_twins([id for id, at in gone.items() if at], anywhere)
        for old, new in changes.fold_twins(anywhere).items():
            for line in lines.values():
                line.held = {new if id == old else id: mark for id, mark in line.held.items()}

    def _end_late_twins(self, gone: list[str], held: Collection[str]) -> None:
        if not (repository := self._repository):
            return
        ended = [id for id in dict.fromkeys([*self.ledger.ended, *gone]) if id not in held]
        self.ledger.ended = ended[-_ENDED_KEPT:]
        self.changes.end_late_twins(
            set(self.ledger.ended), held, lambda commit, end: commit != end and repository.has(end, commit)
        )

    def _rests_on_files(self, past: Past) -> bool:
        """What was saved in another way stays, though a file had the same words."""
        if past.is_shared:
            return past.first.by.channel == GIT and not past.is_unshared
        return past.origin in self.ledger.names.values() or self._is_in_folder(past.origin)

    def _is_in_folder(self, origin: str) -> bool:
        return any(one.is_folder and origin.startswith(f"{one.name}/") for one in self.ledger.roots)

    def _adopted(self, held: Collection[str]) -> list[str]:
        """What was imported from these files before they were followed here."""
        said = {name for path, name in self.ledger.names.items() if name == path or "/" in name}
        names = said - self._followed - {one.get("location") for one in self.problems}
        if not (self._is_asked and names):
            return []
        call = self._call
        keys = frozenset(key for one in self._projects.values() for key in one.keys)
        found = []
        earlier = call.store.memories.with_origin(call.visible("any", projects=keys))
        loose = {root.name for root in self.ledger.roots if root.is_loose}
        names -= loose - {one.body.origin for one in earlier if one.id in held}
        for memory in earlier:
            origin = memory.body.origin
            is_deleted = origin not in said and self._is_in_folder(origin) and not shared.is_memory(origin)
            if origin in names or (
                is_deleted and not os.path.lexists(os.path.join(self._site.top, os.path.expanduser(origin)))
            ):
                past = self.changes.past(memory.id)
                found += [memory.id] if past and not past.was_restored and self._came_before(past) else []
        return found

    def _came_before(self, past: Past) -> bool:
        """Not if it is from a branch, a clone or a machine that may be further on."""
        first, repository = past.bodies[past.first.id], self._repository
        is_ours = past.first.by.device == self._call.hub.settings.device
        if not (repository and first.commit):
            return is_ours
        if first.branch not in ("", repository.trunk, self._site.branch):
            if first.branch not in repository.branches:
                return is_ours
            return first.commit != repository.trunk_commit and repository.has(
                repository.trunk_commit, first.commit
            )
        if first.commit == repository.head:
            return is_ours
        return not repository.is_yet_to_come(first.commit, repository.head)

    def _end_own_shared(self, held: Collection[str]) -> None:
        """The owner's own memory ends only when a commit on the trunk deletes its file."""
        repository = self._repository
        if not (repository and self.ledger.accepts(shared.FOLDER)):
            return
        keys = {key for root in self.ledger.roots for key in self._call.projects.known.get(root.project).keys}
        commit = self.ledger.lines.get(TRUNK, Line()).commit
        for entry in records.current(self._call, "share"):
            file = Share.model_validate(entry.body).file
            past = self.changes.past(entry.subject) if file and entry.subject not in held else None
            if not past or past.memory.body.project not in keys or past.first.by.channel == GIT:
                continue
            if (
                past.memory.forgotten
                or past.is_ended
                or past.was_restored
                or past.is_corrected
                or past.is_unshared
            ):
                continue
            change = repository.last_change(commit, file)
            if change.is_deletion and change.at >= int(past.shared_at):
                self.changes.end(past, commit)

    def _author_of(self, said: Statement) -> str:
        """Nobody, for what is not committed."""
        commit, repository = said.body.commit, self._repository
        if not (repository and commit and said.tree):
            return ""
        try:
            versions = {
                (one.read(said.path) or b"").replace(b"\r\n", b"\n")
                for one in (said.tree, self._commit(commit))
            }
        except InvalidInput:
            return ""
        return repository.last_change(commit, said.path).author if len(versions) == 1 else ""

    def _commit(self, commit: str) -> Commit:
        if commit not in self._commits:
            self._commits[commit] = Commit(self._site.top, commit, self._watched())
        return self._commits[commit]

    def _watched(self) -> set[str]:
        return {*(root.path for root in self.ledger.roots), *self.ledger.names}

    def _tracked(self, repository: Repository, top: str) -> Callable[[str], bool]:
        asked = self._watched()
        found = set(repository.tracked(top, asked))

        def is_tracked(path: str) -> bool:
            # An included file turns up only as its includer is read.
            if path in self.ledger.names and path not in asked:
                asked.add(path)
                found.update(repository.tracked(top, [path]))
            return path in found or any(path.startswith(f"{link}/") for link in asked & found)

        return is_tracked

    def _left_out(self, repository: Repository, top: str) -> set[str]:
        """By a sparse checkout, which deletes nothing."""
        return {file_key(path) for path, is_out in repository.tracked(top, self._watched()).items() if is_out}


def _is_silent(said: Said, mark: str) -> bool:
    return said.is_partial or mark[:4] in said.silent
