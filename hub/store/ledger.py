"""What the sync folder holds, as far as this database has seen.

It is kept beside the entries, so a restored or copied database never takes a file for merged that is not.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, exists, func, insert, select, update

from hub.model import Entry
from hub.store.database import Database
from hub.store.flags import Flags
from hub.store.lists import among
from hub.store.tables import entries, flags, holdings, sync_files

# `SCOPE:SEQ`. Each entry up to SEQ is in a file, or was passed over while SCOPE was kept out of sync.
_CURSOR = "published"
_FILES = select(sync_files).order_by(sync_files.c.id)
_LAST = select(func.coalesce(func.max(entries.c.seq), 0))
_PLACES = select(entries.c.id, entries.c.seq).where(among(entries.c.id, "ids"))
_IS_HELD = exists().where(holdings.c.entry == entries.c.seq)


class File(NamedTuple):
    id: int
    name: str
    size: int
    modified: int
    key_id: str
    entries: int
    # Other files have taken its place, and it waits to be deleted.
    retired: bool


class Ledger:
    def __init__(self, database: Database) -> None:
        self._shared = database.shared
        self._flags = Flags(database.shared, flags)

    def files(self) -> list[File]:
        with self._shared.read() as connection:
            return [File(**row._mapping) for row in connection.execute(_FILES)]

    def last(self) -> int:
        """Grows with each entry."""
        with self._shared.read() as connection:
            return int(connection.scalar(_LAST) or 0)

    def record(self, name: str, size: int, modified: int, key_id: str, held: Sequence[Entry]) -> None:
        """Only once its entries are stored. If a power cut takes this back, the file is merged again."""
        row = {"name": name, "size": size, "modified": modified, "key_id": key_id, "entries": len(held)}
        with_text = {entry.id for entry in held if entry.body}
        with self._shared.write(durable=False) as connection:
            file = connection.scalar(insert(sync_files).returning(sync_files.c.id), {**row, "retired": False})
            stored = connection.execute(_PLACES, {"ids": [entry.id for entry in held]})
            if rows := [{"entry": seq, "file": file, "has_text": id in with_text} for id, seq in stored]:
                connection.execute(insert(holdings), rows)

    def retire(self, files: Collection[File]) -> None:
        with self._shared.write() as connection:
            ids = self._release(connection, files)
            connection.execute(update(sync_files).where(sync_files.c.id.in_(ids)).values(retired=True))

    def forget(self, files: Collection[File]) -> None:
        """What only they held is lacking again."""
        if files:
            with self._shared.write(durable=False) as connection:
                ids = self._release(connection, files)
                connection.execute(delete(sync_files).where(sync_files.c.id.in_(ids)))

    def lacking(self, scope: str) -> tuple[list[str], int]:
        """Subjects with an entry that no file holds, and where to `advance` once they are published."""
        known, _, place = (self._flags.get(_CURSOR) or "").partition(":")
        query = select(entries.c.subject).where(
            entries.c.seq > (int(place) if known == scope else 0), ~_IS_HELD
        )
        with self._shared.read() as connection:
            subjects = list(dict.fromkeys(connection.scalars(query.order_by(entries.c.seq))))
            return subjects, int(connection.scalar(_LAST) or 0)

    def advance(self, scope: str, place: int) -> None:
        if self._flags.get(_CURSOR) != f"{scope}:{place}":
            with self._shared.write(durable=False) as connection:
                self._flags.put(connection, _CURSOR, f"{scope}:{place}")

    def with_erased_text(self) -> set[tuple[int, str]]:
        """Each file that holds the text of an erased subject, with that subject."""
        erased = select(entries.c.subject).where(entries.c.slot == "erase").correlate(None)
        query = select(holdings.c.file, entries.c.subject).where(
            holdings.c.entry == entries.c.seq, entries.c.subject.in_(erased), holdings.c.has_text
        )
        with self._shared.read() as connection:
            return {(file, subject) for file, subject in connection.execute(query)}

    def subjects_in(self, files: Collection[File]) -> list[str]:
        held = select(holdings.c.entry).where(holdings.c.file.in_([file.id for file in files]))
        query = select(entries.c.subject).where(entries.c.seq.in_(held)).order_by(entries.c.seq)
        with self._shared.read() as connection:
            return list(dict.fromkeys(connection.scalars(query)))

    def held_of(self, subjects: Collection[str]) -> set[str]:
        """The ids of their entries that some file holds."""
        query = select(entries.c.id).where(among(entries.c.subject, "subjects"), _IS_HELD)
        with self._shared.read() as connection:
            return set(connection.scalars(query, {"subjects": subjects}))

    def _release(self, connection: Connection, files: Collection[File]) -> list[int]:
        ids = [file.id for file in files]
        others = holdings.alias()
        elsewhere = exists().where(others.c.entry == holdings.c.entry, others.c.file.not_in(ids))
        first = connection.scalar(
            select(func.min(holdings.c.entry)).where(holdings.c.file.in_(ids), ~elsewhere)
        )
        connection.execute(delete(holdings).where(holdings.c.file.in_(ids)))
        cursor = connection.scalar(select(flags.c.value).where(flags.c.name == _CURSOR))
        if cursor and first is not None:
            scope, _, place = cursor.partition(":")
            self._flags.put(connection, _CURSOR, f"{scope}:{min(int(place), first - 1)}")
        return ids
