"""Advisory locks, which the server frees when the hub that holds one is gone."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection

from hub.errors import Unavailable
from hub.store.database import ThreadLocks
from hub.store.postgres.server import Server, raw

_POLL_SECONDS = 0.05
_HEARTBEAT_SECONDS = 5
# The server ends the session of a hub that has been silent for this long, as a frozen one is.
_SILENCE = "SET idle_session_timeout = '20s'"


class Locks:
    """They share one session, so this hub's own threads are kept apart by locks of their own."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._threads = ThreadLocks()
        self._using = threading.Lock()
        self._session: Connection | None = None
        self._held: set[str] = set()
        self._closed = threading.Event()
        threading.Thread(target=self._beat, name="locks", daemon=True).start()

    @contextmanager
    def hold(self, name: str, patience: float | None) -> Iterator[bool]:
        deadline = time.monotonic() + (float("inf") if patience is None else patience)
        with self._threads.hold(name, patience) as is_ours:
            if not is_ours or name in self._held:
                yield is_ours
                return
            while not (is_ours := self._take(name)) and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
            try:
                yield is_ours
            finally:
                self._release(name)

    def keep(self, name: str) -> bool:
        """Takes the lock if it is free, for as long as this hub lives."""
        with self._using:
            self._ask("SELECT true")
        return name in self._held or self._take(name)

    def close(self) -> None:
        self._closed.set()
        with self._using:
            self._drop()

    def _take(self, name: str) -> bool:
        with self._using:
            if is_ours := self._ask(f"SELECT pg_try_advisory_lock({self._server.key(name)})"):
                self._held.add(name)
            return is_ours

    def _release(self, name: str) -> None:
        with self._using, suppress(Unavailable):
            if name in self._held:
                self._held.remove(name)
                self._ask(f"SELECT pg_advisory_unlock({self._server.key(name)})")

    def _ask(self, query: str) -> bool:
        """A session that was cut has lost its locks, and the question goes to a new one."""
        if self._session:
            with suppress(Unavailable), self._server.explained():
                return bool(raw(self._session).execute(query).fetchone()[0])
            self._drop()
        self._session = self._server.session()
        with self._server.explained():
            raw(self._session).execute(_SILENCE)
            return bool(raw(self._session).execute(query).fetchone()[0])

    def _drop(self) -> None:
        self._held.clear()
        if self._session:
            self._server.discard(self._session)
            self._session = None

    def _beat(self) -> None:
        while not self._closed.wait(_HEARTBEAT_SECONDS):
            with self._using, suppress(Unavailable):
                if self._session:
                    self._ask("SELECT true")
