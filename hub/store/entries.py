"""The truth: a set of entries that only grows. Local writes and imports both enter through `merge`."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from sqlalchemy import Connection, bindparam, func, select, update

from hub import history, times
from hub.model import Entry, Json, Screened, new_id, to_json
from hub.store import derived, quick
from hub.store.database import Database
from hub.store.flags import Flags
from hub.store.histories import COLUMNS, Histories, parsed
from hub.store.lineage import Lineage, Lineages
from hub.store.lists import among
from hub.store.maximum import Maximum
from hub.store.tables import entries, flags

# Subjects in one transaction: few enough that other writers wait only a moment.
BATCH = 250

Key = TypeVar("Key", str, int)

_LATEST = select(Maximum(entries.c.seq)).where(entries.c.slot == bindparam("slot"))
_TAKEN = select(entries.c.id).where(among(entries.c.id, "ids"))


@dataclass
class Merged:
    added: list[Entry] = field(default_factory=list)
    # Ids that we already hold with another payload. Ours is kept.
    clashes: list[str] = field(default_factory=list)


class Entries:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._shared = database.shared
        self._flags = Flags(database.shared, flags)
        self._lineages = Lineages(database)
        self._histories = Histories(database)

    def merge(
        self,
        incoming: Sequence[Screened],
        held: Collection[str] = (),
        check: Callable[[], None] | None = None,
    ) -> Merged:
        """Adds what is new, all or nothing. `held` names entries whose text agents must not see.

        `check` runs once no other writer can come between, and may raise to add nothing.
        """
        with self._shared.write() as connection:
            if check:
                check()
            subjects, was_held = self._load(connection, {entry.subject for entry in incoming})
            merged = _compare(connection, incoming, subjects)
            if not merged.added:
                return merged
            for entry in merged.added:
                subjects[entry.subject].append(entry)
            touched = {entry.subject: subjects[entry.subject] for entry in merged.added}
            erased = {subject for subject, own in touched.items() if history.is_erased(own)}
            rows = [_row(entry, entry.subject in erased, entry.id in held) for entry in merged.added]
            quick.add(connection, entries, rows)
            if any(entry.slot == "erase" for entry in merged.added):
                for some in batches(list(erased)):
                    connection.execute(update(entries).where(entries.c.subject.in_(some)).values(body=None))
                self._histories.forget(erased)
                self._flags.put(connection, "purge", new_id())
            derived.refresh(connection, touched, _held_subjects(touched, was_held.union(held)), merged.added)
        return merged

    def preview(self, incoming: Sequence[Entry]) -> Merged:
        """What `merge` would add."""
        with self._shared.read() as connection:
            return _compare(
                connection, incoming, self._load(connection, {entry.subject for entry in incoming})[0]
            )

    def of(self, subjects: Collection[str]) -> dict[str, list[Entry]]:
        with self._shared.read() as connection:
            return dict(self._load(connection, subjects)[0])

    def all(self) -> list[Entry]:
        return self._select()

    def in_slot(self, slot: str) -> list[Entry]:
        return self._select(entries.c.slot == slot, entries.c.body.is_not(None))

    def in_batch(self, prefix: str) -> list[Entry]:
        return self._select(entries.c.batch.between(prefix, prefix + "g"))

    def written(
        self,
        agent: str | None = None,
        since: float = 0,
        until: float | None = None,
        limit: int | None = None,
        subject: str | None = None,
    ) -> list[Entry]:
        """Newest first."""
        query = select(*COLUMNS).where(entries.c.at >= since).limit(limit)
        query = query.order_by(entries.c.at.desc(), entries.c.seq.desc())
        if agent is not None:
            query = query.where(entries.c.agent == agent)
        if subject is not None:
            query = query.where(entries.c.subject.between(subject, subject + "g"))
        if until is not None:
            query = query.where(entries.c.at <= until)
        with self._shared.read() as connection:
            return [parsed(row) for row in connection.execute(query)]

    def subjects(self, prefix: str = "") -> list[str]:
        """In order of arrival. It includes erased subjects, and those that are not memories."""
        query = select(entries.c.subject).where(entries.c.subject.between(prefix, prefix + "g"))
        with self._shared.read() as connection:
            return list(
                connection.scalars(query.group_by(entries.c.subject).order_by(func.min(entries.c.seq)))
            )

    def erased(self) -> set[str]:
        with self._shared.read() as connection:
            return set(connection.scalars(select(entries.c.subject).where(entries.c.slot == "erase")))

    def lineage(self) -> Lineage:
        # Where nothing was ever erased, this spares the first reading of every envelope.
        return self._lineages.current() if self.latest("erase") else Lineage()

    def count_held(self) -> int:
        # DISTINCT would make the database read the whole table in the order of an index.
        query = select(entries.c.subject).where(entries.c.held, entries.c.body.is_not(None))
        with self._shared.read() as connection:
            return len(set(connection.scalars(query)))

    def latest(self, slot: str) -> int:
        """Changes whenever the slot gains an entry, so that what is read from it can be cached."""
        return self._shared.rows(_LATEST, slot=slot)[0][0] or 0

    def release(self, keep: Collection[str]) -> None:
        """Shows held subjects to agents again, except those in `keep`."""
        with self._shared.write() as connection:
            held = set(connection.scalars(select(entries.c.subject).where(entries.c.held))).difference(keep)
            for some in batches(list(held)):
                connection.execute(update(entries).where(entries.c.subject.in_(some)).values(held=False))
                derived.refresh(connection, self._load(connection, some)[0], ())

    def rederive(self, *, always: bool = False) -> None:
        """Brings derived rows up to this version. If it is interrupted, the next start does it again."""
        with self._database.lock("derive"):
            if not always and self._flags.get("derived") == derived.VERSION:
                return
            for some in batches(self.subjects()):
                with self._shared.write(durable=False) as connection:
                    subjects, held = self._load(connection, some)
                    derived.refresh(connection, subjects, _held_subjects(subjects, held))
            self._flags.set("derived", derived.VERSION)

    def _load(
        self, connection: Connection, subjects: Collection[str]
    ) -> tuple[dict[str, list[Entry]], set[str]]:
        found: dict[str, list[Entry]] = defaultdict(list)
        held: set[str] = set()
        for some in batches(list(subjects)):
            own, ids = self._histories.load(connection, some)
            found |= own
            held |= ids
        return found, held

    def _select(self, *conditions: Any) -> list[Entry]:
        with self._shared.read() as connection:
            return [
                parsed(row) for row in connection.execute(select(*COLUMNS).where(*conditions).order_by("seq"))
            ]


def batches(subjects: Sequence[Key]) -> Iterator[Sequence[Key]]:
    for start in range(0, len(subjects), BATCH):
        yield subjects[start : start + BATCH]


def _compare(connection: Connection, incoming: Iterable[Entry], subjects: dict[str, list[Entry]]) -> Merged:
    ours = {entry.id: entry for own in subjects.values() for entry in own}
    incoming = list(incoming)
    unknown = [entry.id for entry in incoming if entry.id not in ours]
    taken = {id for some in batches(unknown) for (id,) in quick.rows(connection, _TAKEN, ids=some)}
    merged = Merged()
    for entry in incoming:
        known = ours.setdefault(entry.id, entry)
        if entry.id in taken or (known is not entry and not _same(known, entry)):
            merged.clashes.append(entry.id)
        elif known is entry:
            merged.added.append(entry)
    return merged


def _same(ours: Entry, theirs: Entry) -> bool:
    """Erasure is the one lawful change to an entry."""
    blanked = ours.body is None or theirs.body is None
    return _envelope(ours) == _envelope(theirs) and (blanked or ours.body == theirs.body)


def _held_subjects(subjects: dict[str, list[Entry]], held: Collection[str]) -> set[str]:
    if not held:
        return set()
    return {
        name
        for name, own in subjects.items()
        if any(head.id in held for head in history.heads(own, "content"))
    }


def _envelope(entry: Entry) -> Json:
    return entry.model_dump(mode="json", exclude_unset=True, exclude={"body"})


def _row(entry: Entry, erased: bool, held: bool) -> Json:
    return {
        "id": entry.id,
        "subject": entry.subject,
        "slot": entry.slot,
        "agent": entry.by.agent,
        "at": times.epoch(entry.at),
        "batch": entry.batch,
        "envelope": to_json(_envelope(entry)),
        "body": None if erased or entry.body is None else to_json(entry.body),
        "held": held,
    }
