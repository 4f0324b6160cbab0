"""Loads the model and keeps vectors caught up, in the background. Nothing waits long for it."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from hub import embedding, replies
from hub.backoff import Backoff
from hub.embedding import Embedder, Passage, QueryVectors
from hub.errors import HubError
from hub.store.database import Database, Outage
from hub.store.search.index import Index, Pending

log = logging.getLogger(__name__)

NO_MODEL = "none"
_BATCH = 64
# Seconds from the start of loading for which a search waits for the model, and then for its first batch.
_LOAD_PATIENCE, _BACKLOG_PATIENCE = 5.0, 3.0
_FIRST_RETRY, _SLOWEST_RETRY = 1.0, 600.0
_TURN_PATIENCE = 0.5
# A longer text is embedded by its writer's own thread, so that no other write queues behind it.
_LONGEST_EARLY = 2000


class Early(NamedTuple):
    embedder: Embedder
    text: str
    vectors: Future[list[list[Passage]]]


class Indexer:
    def __init__(self, index: Index, database: Database) -> None:
        self._index = index
        self._database = database
        self._changed = threading.Condition()
        self._storing = threading.Lock()
        # Apart, so that no search queues behind a write. Their threads end when the indexer is collected.
        self._for_writes, self._for_queries = ThreadPoolExecutor(4, "embed"), ThreadPoolExecutor(4, "query")
        self._wanted = NO_MODEL
        self._embedder: Embedder | None = None
        self._state = "off"
        self._problem = ""
        self._download = (0, 0)
        self._began = 0.0
        self._thread: threading.Thread | None = None
        self._waiting: set[int] = set()
        self._due = self._busy = self._lagging = self._closed = False

    def use(self, model: str) -> None:
        """Switches models. Each has its own thread, so a stalled download holds up no other."""
        with self._changed:
            if model == self._wanted:
                return
            self._wanted, self._embedder, self._problem = model, None, ""
            self._state = "off" if model == NO_MODEL else "loading"
            self._began, self._due = time.monotonic(), True
            self._changed.notify_all()
        if model != NO_MODEL:
            threading.Thread(target=self._run, args=(model,), name="indexer", daemon=True).start()

    def wake(self) -> None:
        with self._changed:
            self._due = True
            self._changed.notify_all()

    def look(self) -> None:
        """Finds work that another hub left. Only the leader redoes vectors, or two hubs might take turns."""
        embedder, before = self._embedder, self._waiting
        self._waiting = {one.key for one in self._pending(embedder)} if embedder else set()
        # Every write lacks its vectors for a moment, so a few count only if they still do.
        self._lagging = len(self._waiting) == _BATCH or not self._waiting.isdisjoint(before)
        if self._lagging and (self._index.has_unembedded() or self._database.leads()):
            self.wake()

    def close(self) -> None:
        with self._storing, self._changed:
            self._closed = True
            self._changed.notify_all()

    @property
    def embedder(self) -> Embedder | None:
        return self._embedder

    def ready(self) -> Embedder | None:
        """The model for a search. Only just after a start does it wait, for the model or a few vectors."""
        deadline = self._began + _LOAD_PATIENCE
        with self._changed:
            self._changed.wait_for(
                lambda: self._state not in ("loading", "downloading"), deadline - time.monotonic()
            )
            embedder = self._embedder
        patience = deadline + _BACKLOG_PATIENCE - time.monotonic()
        if embedder and patience > 0 and self._behind() and 0 < self._backlog(_BATCH + 1) <= _BATCH:
            with self._changed:
                self._changed.wait_for(
                    lambda: self._problem or not self._behind(), min(patience, _BACKLOG_PATIENCE)
                )
        return embedder

    def _behind(self) -> bool:
        return self._due or self._busy

    def begin_query(self, embedder: Embedder, query: str) -> Future[QueryVectors]:
        return self._for_queries.submit(embedder.embed_query, query)

    def begin(self, text: str) -> Early | None:
        """Starts on a text that is about to be saved, for `embed_now` to finish."""
        embedder = self._embedder
        if embedder is None or len(text) > _LONGEST_EARLY:
            return None
        return Early(embedder, text, self._for_writes.submit(embedder.embed, [text]))

    def embed_now(self, ids: Collection[str], early: Early | None = None) -> None:
        """Embeds fresh writes ahead of any backlog. They are already safe, so a failure only delays them."""
        try:
            if embedder := self._embedder:
                pending = self._pending(embedder, ids)
                if early and early.embedder is embedder and [one.text for one in pending] == [early.text]:
                    self._store(embedder, pending, early.vectors.result())
                else:
                    self._embed(embedder, pending)
        except Exception as error:  # noqa: BLE001
            self._failed(error)
            self.wake()

    def notes(self) -> list[str]:
        """What a reply must say while search by meaning is not whole."""
        if self._embedder is None:
            why = {
                "off": "no embedding model is set",
                "loading": "the embedding model is still loading",
                "downloading": "the embedding model is still downloading",
            }.get(self._state, f"the embedding model is unavailable ({self._problem})")
            return [f"Keyword search only for now: {why}. Nothing is lost, and vectors catch up later."]
        if (self._behind() or self._problem or self._lagging) and self._backlog(1):
            cause = f" ({self._problem})" if self._problem else ""
            return [f"Some memories are found by keyword only, until their vectors catch up{cause}."]
        return []

    def describe(self) -> replies.Model:
        return {
            "name": self._wanted,
            "state": self._state,
            "problem": self._problem,
            "downloaded": self._download[0],
            "download_size": self._download[1],
            "pending": self._backlog(None),
        }

    def _backlog(self, most: int | None) -> int:
        embedder = self._embedder
        return self._index.backlog(embedder.label, most) if embedder else 0

    def _run(self, model: str) -> None:
        me = self._thread = threading.current_thread()

        def replaced() -> bool:
            return self._closed or self._wanted != model or self._thread is not me

        backoff = Backoff(_FIRST_RETRY, _SLOWEST_RETRY)
        while not replaced():
            try:
                self._due, self._busy = False, True
                embedder = self._embedder or self._load(model)
                self._take_turn(embedder, replaced)
            except Exception as error:  # noqa: BLE001
                if not replaced():
                    self._failed(error)
                with self._changed:
                    self._changed.wait_for(replaced, backoff.failed())
                if isinstance(error, Outage):
                    backoff.reset()
                continue
            backoff.reset()
            with self._changed:
                if not replaced():
                    self._busy, self._problem = False, ""
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._due or replaced())

    def _load(self, model: str) -> Embedder:
        def progress(done: int, total: int) -> None:
            if self._wanted == model:
                self._state, self._download = "downloading", (done, total)

        if not self._problem and not embedding.is_downloaded(model):
            progress(0, 0)
        embedder = embedding.load(model, progress)
        with self._changed:
            if self._wanted == model:
                self._embedder, self._state, self._problem = embedder, "ready", ""
                self._changed.notify_all()
        return embedder

    def _take_turn(self, embedder: Embedder, replaced: Callable[[], bool]) -> None:
        """One hub works on the backlog, and the others wait for it to finish or to die."""
        while not replaced() and self._pending(embedder):
            with self._database.lock("index", _TURN_PATIENCE) as is_ours:
                if is_ours:
                    self._catch_up(embedder, replaced)
        with self._storing:
            if not replaced():
                self._index.warm(embedder.label)

    def _catch_up(self, embedder: Embedder, replaced: Callable[[], bool]) -> None:
        """Two batches are under way at once, so that the model works on one while the other is stored."""
        with ThreadPoolExecutor(2, "indexer") as pool:
            running: deque[tuple[Future[None], list[Pending]]] = deque()
            while not replaced():
                taken = [one.key for _, batch in running for one in batch]
                if pending := self._pending(embedder, skip=taken):
                    running.append((pool.submit(self._embed, embedder, pending), pending))
                elif not running:
                    break
                if len(running) == 2 or not pending:
                    running.popleft()[0].result()

    def _pending(
        self, embedder: Embedder, ids: Collection[str] | None = None, skip: Collection[int] = ()
    ) -> list[Pending]:
        with self._storing:
            return [] if self._closed else self._index.pending(embedder.label, _BATCH, ids, skip)

    def _embed(self, embedder: Embedder, pending: list[Pending]) -> None:
        if pending:
            self._store(embedder, pending, embedder.embed([one.text for one in pending]))

    def _store(self, embedder: Embedder, pending: list[Pending], vectors: list[list[Passage]]) -> None:
        with self._storing:
            # A batch that outlived its model must not overwrite the vectors of the next.
            if not self._closed and embedder is self._embedder:
                self._index.put_vectors(embedder.label, pending, vectors)

    def _failed(self, error: Exception) -> None:
        if not isinstance(error, Outage):
            log.warning("Embedding failed", exc_info=error)
        with self._changed:
            self._problem = (
                str(error) if isinstance(error, HubError) else f"{type(error).__name__}; see hub.log"
            )
            if self._embedder is None:
                self._state = "failed"
            self._changed.notify_all()
