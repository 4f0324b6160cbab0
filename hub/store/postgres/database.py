"""The `Database` that several hubs share.

Writers take turns under an advisory lock, as they do under SQLite's. So whatever a transaction reads stays
true until it commits, and sequence numbers commit in their order and can serve as cursors.
"""

import logging
import os
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from sqlalchemy import Connection, insert
from sqlalchemy.exc import DBAPIError

from hub import replies
from hub.errors import Unavailable
from hub.home import database_url
from hub.model import Json, new_id
from hub.store import binding, migrations, quick, tables
from hub.store.columns import vector_text
from hub.store.database import Outage
from hub.store.postgres import erasing, settings
from hub.store.postgres.cold import PostgresCold
from hub.store.postgres.locks import Locks
from hub.store.postgres.server import Server, raw
from hub.store.sqlite import backups
from hub.store.values import Value, Values

log = logging.getLogger(__name__)

_OLDEST = 14
_IDENTITY, _SETTINGS = Value("database.id", str), Value("database.settings", dict[str, Any])
_BRANCHES = (migrations.SHARED, migrations.LOCAL)
_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# The limit ends the turn of a hub that froze in the middle of it.
_WRITE = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '20s'"
_POSTINGS = """
    SELECT term, (SELECT string_agg(key::text, ',') FROM keywords WHERE terms @> ARRAY[term])
    FROM unnest(%s::text[]) AS term
"""
_COSINES = """
    SELECT key, 1 - coalesce(min(nullif(vector <=> %s::vector, 'NaN')), 1)
    FROM memories JOIN passages USING (key) WHERE key = ANY(%s) AND model || '' = %s GROUP BY key
"""
_FACTS = """
    SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding'),
        current_schema(), to_regtype('vector') IS NOT NULL
"""
_ABOUT = """
    SELECT split_part(current_setting('server_version'), ' ', 1), pg_database_size(current_database()),
        (SELECT extversion FROM pg_extension WHERE extname = 'vector'), current_setting('fsync')
"""


class _Turns:
    def __init__(self, server: Server, name: str, prepare: Callable[[], None]) -> None:
        self._server = server
        self._name = name
        self._prepare = prepare
        # This hub's writers wait here, where they take up no connection.
        self._lock = threading.Lock()

    def read(self) -> AbstractContextManager[Connection]:
        self._prepare()
        return self._server.transaction(_READ)

    def rows(self, statement: Any, **values: Any) -> list[Any]:
        with self.read() as connection:
            return quick.rows(connection, statement, **values)

    @contextmanager
    def write(self, *, durable: bool = True, exclusive: bool = True) -> Iterator[Connection]:
        self._prepare()
        begin = _WRITE if durable else f"{_WRITE}; SET LOCAL synchronous_commit = off"
        if exclusive:
            turn = f"{begin}; SELECT pg_advisory_xact_lock({self._server.key(self._name)})"
            with self._lock, self._server.transaction(turn) as connection:
                yield connection
        else:
            with self._server.transaction(begin) as connection:
                yield connection

    def jot(self, work: Callable[[Connection], object], *, exclusive: bool = True) -> None:
        with self.write(durable=False, exclusive=exclusive) as connection:
            work(connection)


class _Secrets:
    """In the database, so that a key which one hub replaces is replaced on all."""

    def __init__(self, values: Values) -> None:
        self._values = values

    def get(self, name: str) -> str | None:
        return self._values.get(Value(f"secret.{name}", str)) or None

    def put(self, name: str, value: str | None) -> str:
        self._values.set(Value(f"secret.{name}", str), value or "")
        return "The key is kept in the database, where all its hubs can read it." if value else ""

    def where(self, name: str) -> str | None:
        return "database" if self.get(name) else None


class PostgresDatabase:
    def __init__(self, folder: str, url: str) -> None:
        self._folder = folder
        self._server = Server(url)
        self._binding = binding.read(folder)
        self._is_ready = False
        self._preparing = threading.Lock()
        self.shared = _Turns(self._server, "shared", self._prepare)
        self.local = _Turns(self._server, "local", self._prepare)
        self.cold = PostgresCold()
        self._values = Values(self.local)
        self.secrets = _Secrets(self._values)
        self._locks = Locks(self._server)
        try:
            self._prepare()
        except BaseException as error:
            # An address that has never answered is more likely wrong than down.
            if not (isinstance(error, Outage) and self._binding.location == self._server.location):
                self.close()
                raise
            log.warning("Starting without the database: %s", error)

    @property
    def epoch(self) -> int:
        return self._server.epoch

    def postings(self, connection: Connection, terms: Collection[str]) -> dict[str, str | None]:
        return dict(connection.exec_driver_sql(_POSTINGS, (list(terms),)).all())

    def cosines(
        self, connection: Connection, vector: bytes, keys: Collection[int], model: str
    ) -> dict[int, float]:
        return dict(connection.exec_driver_sql(_COSINES, (vector_text(vector), list(keys), model)).all())

    def lock(self, name: str, patience: float | None = None) -> AbstractContextManager[bool]:
        self._prepare()
        return self._locks.hold(name, patience)

    def leads(self) -> bool:
        self._prepare()
        return self._locks.keep("leader")

    def agreed(self, own: Json) -> Json:
        return {**own, **self._values.get(_SETTINGS)}

    def propose(self, own: Json, insist: Collection[str] = ()) -> None:
        self._values.change(_SETTINGS, lambda old: settings.edited(old, own, self._binding.settings, insist))
        self._bind(self._binding._replace(settings=settings.marks(own)))

    def purge(self) -> bool:
        self._prepare()
        return erasing.rewrite(self._server)

    def out_of_reach(self) -> list[str]:
        return [erasing.OUT_OF_REACH, *self._left_behind()]

    def damage(self) -> list[str] | None:
        return None

    def ping(self) -> None:
        with self.shared.read() as connection:
            try:
                for branch in _BRANCHES:
                    branch.current(connection)
            except Unavailable:
                # A newer hub has migrated the tables, so this one must keep off them.
                self._is_ready = False
                raise

    def displaced(self) -> Unavailable | None:
        return None

    def describe(self) -> replies.Database:
        with self.shared.read() as connection:
            version, size, vectors, fsync = connection.exec_driver_sql(_ABOUT).one()
        notes = self._left_behind()
        if fsync != "on":
            notes.append("The server runs with `fsync` off, so a power cut can lose or damage memories.")
        return {
            "engine": f"PostgreSQL {version}",
            "location": self._server.location,
            "bytes": size,
            "journal": "wal",
            "vectors": f"pgvector {vectors}",
            "notes": notes,
        }

    def close(self) -> None:
        self._server.close()
        self._locks.close()

    def _left_behind(self) -> list[str]:
        names = (backups.SHARED, backups.LOCAL, "backups")
        found = [name for name in names if os.path.exists(os.path.join(self._folder, name))]
        note = (
            f"SQLite's files in {self._folder} ({', '.join(found)}) are not in use, and no erasure reaches "
            "them. Delete them once their memories are exported and imported."
        )
        return [note] if found else []

    def _prepare(self) -> None:
        if self._is_ready:
            return
        with self._preparing:
            if self._is_ready:
                return
            with self._server.transaction(_READ) as connection:
                has_vectors = self._check_server(connection)
                is_current = self._check_tables(connection)
            if not is_current:
                self._migrate(has_vectors)
            with self._server.transaction(_READ) as connection:
                identity = _identity(connection)
            self._bind(self._binding._replace(location=self._server.location, identity=identity))
            self._is_ready = True

    def _check_server(self, connection: Connection) -> bool:
        version, encoding, self._server.schema, has_vectors = connection.exec_driver_sql(_FACTS).one()
        where = f"PostgreSQL at {self._server.location}"
        if version < _OLDEST:
            raise Unavailable(f"{where} is version {version}.", f"Use version {_OLDEST} or later.")
        if encoding != "UTF8":
            raise Unavailable(f"{where} stores text as {encoding}.", "Create a database with ENCODING UTF8.")
        return bool(has_vectors)

    def _check_tables(self, connection: Connection) -> bool:
        """False if they need a migration."""
        found = [branch.current(connection) for branch in _BRANCHES]
        known = self._binding.identity
        if known and known != (_identity(connection) if all(found) else ""):
            raise Unavailable(
                f"The database at {self._server.location} is empty, or is not the one that this data folder "
                f"has used at {self._binding.location}.",
                f"Correct {database_url.VARIABLE}, or restore the database. "
                f"To use it as it is, delete {binding.path(self._folder)}.",
            )
        return found == [branch.head for branch in _BRANCHES]

    def _migrate(self, has_vectors: bool) -> None:
        """In one transaction. A hub that had to wait for its turn finds nothing left to do."""
        turns = "".join(
            f"; SELECT pg_advisory_xact_lock({self._server.key(name)})" for name in ("shared", "local")
        )
        with self._server.transaction(f"{_WRITE}; SET LOCAL statement_timeout = 0{turns}") as connection:
            if not has_vectors:
                self._add_pgvector(connection)
            link = raw(connection)
            patience, link.patience = link.patience, float("inf")
            for branch in _BRANCHES:
                if branch.current(connection) != branch.head:
                    branch.upgrade(connection)
            link.patience = patience
            if not _identity(connection):
                connection.execute(
                    insert(tables.local_values), {"name": _IDENTITY.name, "value": _IDENTITY.encode(new_id())}
                )

    def _add_pgvector(self, connection: Connection) -> None:
        try:
            connection.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS vector")
            connection.exec_driver_sql("SELECT 'vector'::regtype")
        except DBAPIError as error:
            if error.connection_invalidated:
                raise
            raise Unavailable(
                f"The database at {self._server.location} lacks pgvector, and the hub cannot add it.",
                "Install pgvector on the server. Then, as a superuser, run `CREATE EXTENSION vector` in "
                "that database, in a schema on the role's search path.",
            ) from None

    def _bind(self, new: binding.Binding) -> None:
        if new != self._binding:
            binding.write(self._folder, new)
            self._binding = new


def _identity(connection: Connection) -> str:
    """It is checked before any migration, so it may still be where local revision 0002 kept it."""
    is_old = migrations.LOCAL.current(connection) in ("0001", "0002")
    query = f"SELECT value FROM {'local_flags' if is_old else 'local_values'} WHERE name = '{_IDENTITY.name}'"
    stored = connection.exec_driver_sql(query).scalar()
    return (stored or "") if is_old else _IDENTITY.decode(stored)
