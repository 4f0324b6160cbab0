"""Connections to PostgreSQL: a small pool, no long wait for a server that is gone, and no password shown."""

import hashlib
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from hub.backoff import Backoff
from hub.errors import Unavailable
from hub.home import database_url
from hub.store.database import Outage
from hub.store.postgres import dialect

# Transactions under way at once. One that is opened inside another does not wait for a place.
_PLACES = 10
_PLACE_SECONDS = 30
# After this much silence, a second connection asks whether the server is still there.
_SILENT_SECONDS = 1.5
# After a failure that took a wait, calls fail at once for this long.
_PAUSE_SECONDS = 1.0
STATEMENT_SECONDS = 60
# The URL overrides these.
_DEFAULTS = {
    "application_name": "memory-hub",
    "connect_timeout": 2,
    "target_session_attrs": "read-write",
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}
# The keepalives free the locks of a hub whose machine is gone.
_SESSION = f"""
    SET statement_timeout = '{STATEMENT_SECONDS}s'; SET jit = off; SET random_page_cost = 1.1;
    SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = 10000; SET extra_float_digits = 3; SET client_min_messages = error;
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
"""
_CHECK_URL = f"Correct {database_url.VARIABLE}, then run `hub stop` if a hub is running."
_RIGHTS = "Make the hub's role the owner of the database and of its tables."
# By words, since a failure to connect has no SQLSTATE.
_CURES = {
    "authentication failed": _CHECK_URL,
    "no password supplied": _CHECK_URL,
    "does not exist": f"Create it, or correct {database_url.VARIABLE}.",
    "pg_hba.conf": "Admit this machine and role in the server's pg_hba.conf.",
    "invalid ": _CHECK_URL,
    "certificate": f"Check `sslmode` and `sslrootcert` in {database_url.VARIABLE}.",
}
_CURES_BY_STATE = {
    "42501": _RIGHTS,
    "3F000": _RIGHTS,
    "42P07": "Give the hub a database of its own.",
    "42P01": "Its tables are gone. Restore the database, then run `hub stop`.",
    "53100": "Free some space on the database's disk and try again. Nothing was lost.",
    "XX001": "The database is damaged. Restore it from the server's backups.",
    "XX002": "An index is damaged. Run REINDEX DATABASE.",
}
_WAIT = "Check the server, and try again: the hub reconnects by itself."


class _Link(psycopg.Connection[Any]):
    server: "Server | None" = None
    # The server's own limit on a statement comes first, unless its answer is lost.
    patience: float = STATEMENT_SECONDS + 5

    def wait(self, gen: Any, *arguments: Any, **options: Any) -> Any:
        return super().wait(self._watched(gen), *arguments, **options)

    def _watched(self, steps: Any) -> Any:
        """psycopg resumes this ten times a second, even when nothing has arrived."""
        heard = asked = time.monotonic()
        try:
            state = next(steps)
            while True:
                ready = yield state
                now = time.monotonic()
                if ready:
                    heard = asked = now
                elif self.server and now - asked > _SILENT_SECONDS:
                    if now - heard > self.patience or not self.server.answers():
                        self.pgconn.finish()
                        raise psycopg.OperationalError("it does not answer")
                    asked = time.monotonic()
                state = steps.send(ready)
        except StopIteration as end:
            return end.value


class Server:
    def __init__(self, url: str) -> None:
        self.location = database_url.location(url)
        try:
            self._options: dict[str, Any] = {**_DEFAULTS, **conninfo_to_dict(url), "client_encoding": "utf8"}
        except (psycopg.Error, UnicodeError):
            # Its message quotes the URL.
            raise database_url.malformed() from None
        # Counts the times that a connection broke.
        self.epoch = 0
        self.schema = ""
        self._engine = create_engine(
            "postgresql+psycopg://",
            creator=self._connect,
            poolclass=NullPool,
            hide_parameters=True,
            use_native_hstore=False,
        )
        self._idle: list[Connection] = []
        self._places = threading.Semaphore(_PLACES)
        self._inside = threading.local()
        self._asking = threading.Lock()
        self._answered_at = 0.0
        self._backoff = Backoff(_PAUSE_SECONDS)
        self._closed = False

    def key(self, name: str) -> int:
        """For an advisory lock. Those belong to the database, which another schema's hubs may share."""
        return int.from_bytes(hashlib.sha256(f"memory-hub {self.schema} {name}".encode()).digest()[:7])

    @contextmanager
    def transaction(self, begin: str) -> Iterator[Connection]:
        with self._place(), self.explained():
            connection = self._begun(begin)
            try:
                yield connection
                self._commit(connection, is_write="READ ONLY" not in begin)
                self._heard()
            except BaseException:
                self.discard(connection)
                raise
            if self._closed or len(self._idle) >= _PLACES:
                self.discard(connection)
            else:
                self._idle.append(connection)

    def session(self) -> Connection:
        """A connection outside the pool and outside any transaction. The caller must `discard` it."""
        if self._closed:
            raise Outage("The hub is stopping.", "Try again.")
        if self._backoff.is_pausing:
            raise self._outage("it does not answer")
        with self.explained():
            return self._engine.connect()

    def discard(self, connection: Connection) -> None:
        """Closing it ends its transaction and frees its locks, with no wait for the server."""
        self.epoch += connection.invalidated or raw(connection).closed
        connection.invalidate()
        connection.close()

    def answers(self) -> bool:
        """One thread asks for all that wait."""
        with self._asking:
            if self._backoff.is_pausing:
                return False
            if (began := time.monotonic()) - self._answered_at > _SILENT_SECONDS:
                try:
                    psycopg.connect(**self._options).close()
                except psycopg.Error as error:
                    # A refusal is an answer too, as when every connection is taken.
                    if "FATAL" not in str(error):
                        return not self._pause_if_gone(began)
                self._heard()
            return True

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, psycopg.Error) as error:
            cause: Any = getattr(error, "orig", error)
            words = self._words(cause)
            if cause.sqlstate:
                cure = _CURES_BY_STATE.get(cause.sqlstate)
            else:
                cure = next((cure for sign, cure in _CURES.items() if sign in words), None)
            if cure:
                raise Unavailable(f"Cannot use PostgreSQL at {self.location}: {words}.", cure) from None
            if isinstance(cause, psycopg.OperationalError) or (cause.sqlstate or "") in ("25006", "25P03"):
                raise self._outage(words) from None
            raise

    def close(self) -> None:
        self._closed = True
        self._empty()

    def _begun(self, begin: str) -> Connection:
        """A connection that waited in the pool may have been cut since, and then so have the others."""
        while True:
            try:
                connection, is_new = self._idle.pop(), False
            except IndexError:
                connection, is_new = self.session(), True
            try:
                raw(connection).execute(begin, prepare=False)
                return connection
            except psycopg.Error:
                was_cut = raw(connection).closed
                self.discard(connection)
                if is_new or not was_cut:
                    raise
                self._empty()

    def _commit(self, connection: Connection, *, is_write: bool) -> None:
        try:
            # Also after a read, since psycopg forgets its prepared statements at a rollback.
            raw(connection).commit()
        except psycopg.OperationalError as error:
            if not is_write:
                raise
            raise self._outage(self._words(error), "The write may have landed. ") from None

    def _heard(self) -> None:
        """Ends a pause, or a hub that has just said that it is ready would refuse the next call."""
        self._answered_at = time.monotonic()
        self._backoff.reset()

    def _pause_if_gone(self, asked_at: float) -> bool:
        """After a wait in vain. Calls pause, unless the server answered another meanwhile."""
        if is_gone := self._answered_at <= asked_at:
            self._backoff.failed()
        return is_gone

    def _connect(self) -> _Link:
        began = time.monotonic()
        try:
            link = _Link.connect(autocommit=True, **self._options)
        except psycopg.errors.ConnectionTimeout:
            self._pause_if_gone(began)
            raise
        try:
            link.server = self
            dialect.adapt(link)
            link.execute(_SESSION)
        except BaseException:
            link.close()
            raise
        return link

    def _empty(self) -> None:
        with suppress(IndexError):
            while True:
                self.discard(self._idle.pop())

    @contextmanager
    def _place(self) -> Iterator[None]:
        if getattr(self._inside, "has_place", False):
            yield
            return
        if not self._places.acquire(timeout=_PLACE_SECONDS):
            raise self._outage("it is too busy")
        self._inside.has_place = True
        try:
            yield
        finally:
            self._inside.has_place = False
            self._places.release()

    def _words(self, error: psycopg.Error) -> str:
        """The first line only: details may quote a row."""
        line = (error.diag.message_primary or str(error)).strip().partition("\n")[0]
        line = line.rpartition("FATAL:")[2] if "FATAL:" in line else line.rpartition(" failed: ")[2]
        for name in ("password", "sslpassword"):
            line = line.replace(self._options.get(name) or "\0", "***")
        return line.strip().rstrip(".")

    def _outage(self, words: str, caution: str = "") -> Outage:
        return Outage(f"Cannot reach PostgreSQL at {self.location}: {words}.", caution + _WAIT)


def raw(connection: Connection) -> Any:
    return connection.connection.driver_connection
