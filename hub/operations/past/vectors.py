"""Gives the past its vectors, in the background. It takes one core, and stands back for calls."""

import logging
import threading
import time

from hub.gate.hub import Hub
from hub.store.database import Outage

log = logging.getLogger(__name__)

_BATCH = 32
# After a call, the next one is likely. The work waits this many seconds for it before each passage.
_COURTESY = 0.05


class _Worker:
    def __init__(self) -> None:
        self._starting = threading.Lock()
        self._thread: threading.Thread | None = None
        self._closed = threading.Event()
        self._last_call = 0.0

    def wake(self, hub: Hub) -> None:
        with self._starting:
            if self._thread is None:
                hub.watchers.append(self._saw)
            elif self._thread.is_alive():
                return
            if not self._closed.is_set():
                self._thread = threading.Thread(target=self._run, args=(hub,), name="past", daemon=True)
                self._thread.start()

    def close(self) -> None:
        with self._starting:
            self._closed.set()
        if self._thread:
            self._thread.join(5)

    def _saw(self, _: object) -> None:
        self._last_call = time.monotonic()

    def _run(self, hub: Hub) -> None:
        """A failure ends it, and upkeep starts it again."""
        try:
            with hub.store.database.lock("past vectors", 0) as is_ours:
                while is_ours and self._step(hub):
                    pass
        except Outage:
            pass
        except Exception as error:
            log.warning("Embedding the past failed", exc_info=error)

    def _step(self, hub: Hub) -> bool:
        if (embedder := hub.indexer.embedder) is None:
            return False
        # Memories come first.
        if hub.store.index.backlog(embedder.label, 1):
            return not self._closed.wait(0.2)
        done = []
        for one in hub.store.past.pending(embedder.label, _BATCH):
            if self._closed.wait(max(self._last_call + _COURTESY - time.monotonic(), 0)):
                return False
            done.append((one, embedder.embed([one.text])[0]))
        if done and not self._closed.is_set():
            hub.store.past.put_vectors(embedder.label, done)
        return bool(done) and not self._closed.is_set()


def wake(hub: Hub) -> None:
    if backlog(hub, 1):
        hub.state(_Worker).wake(hub)


def backlog(hub: Hub, most: int | None = None) -> int:
    embedder = hub.indexer.embedder
    return hub.store.past.backlog(embedder.label, most) if embedder else 0
