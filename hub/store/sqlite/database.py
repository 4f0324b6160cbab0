"""The `Database` of one hub: two SQLite files in its data folder."""

import json
import os
from collections.abc import Collection
from contextlib import AbstractContextManager

from sqlalchemy import Connection, inspect, text

from hub import replies
from hub.errors import Unavailable
from hub.home import endpoint
from hub.model import Json
from hub.store import migrations, quick
from hub.store.database import ThreadLocks
from hub.store.secrets import MachineSecrets
from hub.store.sqlite import connections, rescue, watch
from hub.store.sqlite.backups import LOCAL, SHARED, Backups, count, had_local, local_is_lost
from hub.store.sqlite.cold import SqliteCold

# For each connection. Most of the local file is logs, which are only added to.
_CACHE_KB = {SHARED: 8192, LOCAL: 1024}
# Each term is quoted, so that none is read as an operator.
_POSTINGS = text("""
    SELECT value, (
        SELECT group_concat(rowid) FROM keywords WHERE keywords MATCH '"' || replace(value, '"', '""') || '"'
    ) FROM json_each(:terms)
""")
_COSINES = text("""
    SELECT memories.key, 1 - coalesce(min(vec_distance_cosine(vector, :vector)), 1)
    FROM memories CROSS JOIN passages ON passages.key = memories.key
    WHERE memories.key IN (SELECT value FROM json_each(:keys)) AND +model = :model GROUP BY memories.key
""")


class SqliteDatabase:
    epoch = 0

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._hub_lock = watch.stamp(endpoint.file(folder, endpoint.LOCK))
        self._is_closed = False
        self.secrets = MachineSecrets(folder)
        self._locks = ThreadLocks()
        self.backups = Backups(folder)
        _refuse_if_emptied(folder, self.backups)
        self.shared = _open(folder, SHARED, migrations.SHARED, self.backups)
        try:
            self.local = _open(folder, LOCAL, migrations.LOCAL, self.backups)
        except BaseException:
            self.shared.close()
            raise
        with self.local.read() as connection:
            has_table = inspect(connection).has_table("past_sketches_info")
        self.cold = SqliteCold(self.local.has_extension and has_table)

    def postings(self, connection: Connection, terms: Collection[str]) -> dict[str, str | None]:
        return dict(quick.rows(connection, _POSTINGS, terms=json.dumps(list(terms))))

    def cosines(
        self, connection: Connection, vector: bytes, keys: Collection[int], model: str
    ) -> dict[int, float]:
        return dict(quick.rows(connection, _COSINES, vector=vector, keys=json.dumps(list(keys)), model=model))

    def lock(self, name: str, patience: float | None = None) -> AbstractContextManager[bool]:
        return self._locks.hold(name, patience)

    def leads(self) -> bool:
        return True

    def agreed(self, own: Json) -> Json:
        return own

    def propose(self, own: Json, insist: Collection[str] = ()) -> None:
        """There is no other hub to tell."""

    def purge(self) -> bool:
        # A deleted row's terms stay in the keyword index until it is rebuilt.
        with self.shared.write() as connection:
            connection.exec_driver_sql("INSERT INTO keywords(keywords) VALUES ('rebuild')")
        # Merging does as well, without reading all the past again.
        with self.local.write() as connection:
            connection.exec_driver_sql("INSERT INTO past_keywords(past_keywords) VALUES ('optimize')")
        try:
            # First, since a backup under way is a reader, which would keep text in the journal.
            self.backups.purge()
        finally:
            compacted = all([self.shared.compact(), self.local.compact()])
        return compacted

    def out_of_reach(self) -> list[str]:
        return []

    def damage(self) -> list[str] | None:
        return [*self.shared.damage(), *self.local.damage()]

    def ping(self) -> None:
        for file in (self.shared, self.local):
            with file.read() as connection:
                connection.exec_driver_sql("SELECT count(*) FROM sqlite_master").scalar()

    def displaced(self) -> Unavailable | None:
        return self.shared.displaced() or self.local.displaced()

    def describe(self) -> replies.Database:
        if error := self.displaced():
            raise error
        notes = []
        if self.shared.journal != "wal":
            notes.append("The data folder is on a network mount, so a slower, safe journal is in use.")
        if not self.shared.has_extension:
            notes.append("This Python's SQLite cannot load sqlite-vec, so vectors are compared with NumPy.")
        if not self.cold.has_sketches:
            notes.append("Without sqlite-vec, a search of the past finds only what shares a word with it.")
        return {
            "engine": f"SQLite {connections.VERSION}",
            "location": self.shared.path,
            "bytes": os.path.getsize(self.shared.path),
            "journal": self.shared.journal,
            "vectors": "sqlite-vec" if self.shared.has_extension else "numpy",
            "notes": notes,
        }

    def close(self) -> None:
        files = () if self._is_closed else (self.shared, self.local)
        self._is_closed = True
        causes, advice = [], []
        for file in files:
            if file.displaced():
                causes.append(file.watch.cause)
                advice.append(rescue.close(file, self.backups, in_our_folder=self._has_folder()))
            else:
                file.close()
        if causes:
            rescue.report(self._folder, causes, advice)

    def _has_folder(self) -> bool:
        """Without the lock, the folder was emptied or swapped, and may be another hub's by now."""
        lock = watch.stamp(endpoint.file(self._folder, endpoint.LOCK))
        return os.path.isdir(self._folder) and watch.is_same(lock, self._hub_lock)


def _refuse_if_emptied(folder: str, backups: Backups) -> None:
    """SQLite takes an empty file for a new database, which would drop memories or deny rules unseen."""
    shared, local = (os.path.join(folder, name) for name in (SHARED, LOCAL))
    if not (os.path.exists(shared) and os.path.getsize(shared)):
        if backups.all():
            raise Unavailable(
                f"The database {shared} is missing or empty, though it has backups.",
                f"Run `hub backup restore`. To start afresh instead, move {backups.folder} away.",
            )
    elif local_is_lost(folder) and count(shared):
        raise Unavailable(
            f"The database {local}, which holds the agents' rules, is missing.",
            "Put it back, or run `hub backup restore --local`.",
        )
    elif had_local(folder) and os.path.exists(local) and not os.path.getsize(local) and count(shared):
        raise Unavailable(
            f"Cannot use the database {local}: it is empty.", connections.cure_for_damage(local)
        )


def _open(folder: str, name: str, branch: migrations.Branch, backups: Backups) -> connections.SqliteFile:
    file = connections.SqliteFile(os.path.join(folder, name), _CACHE_KB[name])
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
