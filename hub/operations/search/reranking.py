"""An optional cross-encoder reads the best hits beside the query, and adds its opinion to their scores."""

import dataclasses
import functools
import logging
import threading
from collections.abc import Sequence

from hub import embedding
from hub.backoff import Backoff
from hub.errors import HubError
from hub.gate.call import Call
from hub.gate.indexer import NO_MODEL
from hub.ranking import Ranked
from hub.store.selection import Selection
from hub.text.terms import index_terms, query_terms

log = logging.getLogger(__name__)

DEPTH = 20
WEIGHT = 0.5  # more lets a small cross-encoder overrule a ranker that is better than it
_SURE = 10.0  # log-odds beyond this say no more
_WINDOW = 1000  # characters of a long memory that the cross-encoder reads
_LONGEST_QUERY = 500
_RETRY = 30.0


class _Loader:
    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = threading.Lock()
        self._backoff = Backoff(_RETRY)
        self._is_wanted = True
        self._model: embedding.CrossEncoder | None = None
        self.state = "is still loading"

    def get(self) -> embedding.CrossEncoder | None:
        """Never waits."""
        with self._lock:
            if self._is_wanted and not self._backoff.is_pausing:
                self._is_wanted = False
                threading.Thread(target=self._load, name="reranker", daemon=True).start()
        return self._model

    def _load(self) -> None:
        try:
            self._model = embedding.load_reranker(self._name)
        except HubError as error:
            log.warning("The reranker did not load", exc_info=error)
            self._backoff.failed()
            self.state, self._is_wanted = f"is unavailable ({error})", True


_loader = functools.lru_cache(maxsize=1)(_Loader)


def rerank(call: Call, query: str, selection: Selection, ranked: Sequence[Ranked]) -> list[Ranked]:
    """The same hits, best first. Scores only rise, so the reranked ones stay ahead of the rest."""
    name = call.hub.settings.search.reranker
    if name in (NO_MODEL, ""):
        return list(ranked)
    loader = _loader(name)
    if (model := loader.get()) is None:
        call.notes.append(f"The hits are not reranked: the reranker {loader.state}.")
        return list(ranked)
    memories = call.store.memories.by_key(selection, [hit.key for hit in ranked[:DEPTH]])
    best = [hit for hit in ranked[:DEPTH] if hit.key in memories]
    wanted = set(query_terms(query))
    texts = [_excerpt(memories[hit.key].body.searched, wanted) for hit in best]
    try:
        odds = model.score(query[:_LONGEST_QUERY], texts) if best else []
    except Exception as error:  # PyTorch's errors have no narrower base, and the hits are still good
        log.exception("Reranking failed")
        call.notes.append(f"The hits are not reranked: {type(error).__name__}; see hub.log.")
        return list(ranked)
    return [*sorted(map(_raised, best, odds), key=lambda hit: -hit.score), *ranked[DEPTH:]]


def _raised(hit: Ranked, odds: float) -> Ranked:
    gain = WEIGHT * (max(-_SURE, min(odds, _SURE)) + _SURE) / (2 * _SURE)
    return dataclasses.replace(hit, score=hit.score + gain, signals={**hit.signals, "reranker": gain})


def _excerpt(text: str, wanted: set[str]) -> str:
    """The first stretch that holds the most query terms."""
    if len(text) <= _WINDOW:
        return text
    step = _WINDOW // 2
    windows = (text[start : start + _WINDOW] for start in range(0, len(text) - step, step))
    return max(windows, key=lambda window: len(wanted.intersection(index_terms(window))))
