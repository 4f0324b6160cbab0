"""What differs between databases, behind one small interface."""

import json
import os
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from sqlalchemy import Connection, Select, column, literal_column, select, table

from hub.errors import Unavailable
from hub.model import Json
from hub.store import migrations, sqlite
from hub.store.backups import LOCAL, SHARED, Backups, count


class Transactions(Protocol):
    def read(self) -> AbstractContextManager[Connection]: ...

    def write(self, *, durable: bool = True) -> AbstractContextManager[Connection]: ...


class Database(Protocol):
    @property
    def shared(self) -> Transactions: ...

    @property
    def local(self) -> Transactions: ...

    @property
    def backups(self) -> Backups: ...

    def matching(self, terms: Sequence[str]) -> Select[Any, Any]:
        """The `key` and `cost` (lower is better) of each document that holds any of the terms."""

    def postings(self, connection: Connection, terms: Collection[str]) -> dict[str, str | None]:
        """For each term, the keys of the documents that hold it, joined by commas."""

    def cosines(
        self, connection: Connection, vector: bytes, keys: Collection[int], model: str
    ) -> dict[int, float]:
        """For each of the memories that has this model's vectors, the cosine of its closest passage."""

    def purge(self) -> bool:
        """Removes every remnant of deleted data. False if it must be tried again."""

    def ping(self) -> None:
        """Raises `Unavailable`, within a few seconds, unless the database answers."""

    def describe(self) -> Json: ...

    def close(self) -> None: ...


_keywords = table("keywords", column("rowid"), column("rank"))
# Each term is quoted, so that none is read as an operator.
_POSTINGS = """
    SELECT value, (
        SELECT group_concat(rowid) FROM keywords WHERE keywords MATCH '"' || replace(value, '"', '""') || '"'
    ) FROM json_each(?)
"""
_COSINES = """
    SELECT memories.key, 1 - coalesce(min(vec_distance_cosine(vector, ?)), 1)
    FROM memories CROSS JOIN passages ON passages.key = memories.key
    WHERE memories.key IN (SELECT value FROM json_each(?)) AND +model = ? GROUP BY memories.key
"""


class SqliteDatabase:
    def __init__(self, folder: str) -> None:
        self.backups = Backups(folder)
        _refuse_if_emptied(folder, self.backups)
        self.shared = _open(folder, SHARED, migrations.SHARED, self.backups)
        try:
            self.local = _open(folder, LOCAL, migrations.LOCAL, self.backups)
        except BaseException:
            self.shared.close()
            raise

    def matching(self, terms: Sequence[str]) -> Select[Any, Any]:
        query = " OR ".join('"' + term.replace('"', '""') + '"' for term in terms)
        found = select(_keywords.c.rowid.label("key"), _keywords.c.rank.label("cost"))
        return found.where(literal_column("keywords").op("MATCH")(query))

    def postings(self, connection: Connection, terms: Collection[str]) -> dict[str, str | None]:
        return dict(connection.exec_driver_sql(_POSTINGS, (json.dumps(list(terms)),)).all())

    def cosines(
        self, connection: Connection, vector: bytes, keys: Collection[int], model: str
    ) -> dict[int, float]:
        return dict(connection.exec_driver_sql(_COSINES, (vector, json.dumps(list(keys)), model)).all())

    def purge(self) -> bool:
        # A deleted row's terms stay in the keyword index until it is rebuilt.
        with self.shared.write() as connection:
            connection.exec_driver_sql("INSERT INTO keywords(keywords) VALUES ('rebuild')")
        try:
            # First, since a backup under way is a reader, which would keep text in the journal.
            self.backups.purge()
        finally:
            compacted = all([self.shared.compact(), self.local.compact()])
        return compacted

    def ping(self) -> None:
        for file in (self.shared, self.local):
            with file.read() as connection:
                connection.exec_driver_sql("SELECT count(*) FROM sqlite_master").scalar()

    def describe(self) -> Json:
        notes = []
        if self.shared.journal != "wal":
            notes.append("The data folder is on a network mount, so a slower, safe journal is in use.")
        if not self.shared.has_extension:
            notes.append("This Python's SQLite cannot load sqlite-vec, so vectors are compared with NumPy.")
        return {
            "engine": f"SQLite {sqlite.VERSION}",
            "location": self.shared.path,
            "bytes": os.path.getsize(self.shared.path),
            "journal": self.shared.journal,
            "vectors": "sqlite-vec" if self.shared.has_extension else "numpy",
            "notes": notes,
        }

    def close(self) -> None:
        self.shared.close()
        self.local.close()


def _refuse_if_emptied(folder: str, backups: Backups) -> None:
    """SQLite takes an empty file for a new database, which would drop memories or deny rules unseen."""
    shared, local = (os.path.join(folder, name) for name in (SHARED, LOCAL))
    if not (os.path.exists(shared) and os.path.getsize(shared)):
        if backups.all():
            raise Unavailable(
                f"The database {shared} is missing or empty, though it has backups.",
                f"Run `hub backup restore`. To start afresh instead, move {backups.folder} away.",
            )
    elif os.path.exists(local) and not os.path.getsize(local) and count(shared):
        raise Unavailable(f"Cannot use the database {local}: it is empty.", sqlite.cure_for_damage(local))


def _open(folder: str, name: str, branch: migrations.Branch, backups: Backups) -> sqlite.SqliteFile:
    file = sqlite.SqliteFile(os.path.join(folder, name))
    try:
        with file.read() as connection:
            found = branch.current(connection)
        if found != branch.head:
            if found is not None:
                backups.before_migration(file, found)
            with file.write() as connection:
                branch.upgrade(connection)
    except BaseException:
        file.close()
        raise
    return file
