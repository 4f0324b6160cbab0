"""What searches read of their candidates, kept for the next ones. Like the mirror, it decides no access."""

import threading
from collections import OrderedDict
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hub.embedding import Passage

_MOST_BYTES = 8 << 20
# What the objects around a memory's text and vectors take.
_OVERHEAD = 900


class Facts(NamedTuple):
    terms: str
    opening: str
    model: str
    session: str
    created_at: float
    confidence: float
    decay: float
    touched_at: int
    usefulness: int
    passages: list[Passage]

    @property
    def size(self) -> int:
        vectors = sum(one.vector.nbytes + len(one.tokens) for one in self.passages)
        return _OVERHEAD + len(self.terms) + len(self.opening) + vectors


class Recent:
    """It lives and dies with a mirror, so it outlasts neither an erasure nor a model."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        # By key, the least recently used first. Each has the revision at which it was read.
        self._kept: OrderedDict[int, tuple[int, Facts]] = OrderedDict()
        self._size = 0

    def get(self, keys: Collection[int], revised: NDArray[np.int64], revision: int) -> dict[int, Facts]:
        """Only what a search of that revision would read. `revised` says when each key last changed."""
        found = {}
        with self._lock:
            for key in keys:
                if (kept := self._kept.get(key)) and revised.item(key) <= kept[0] <= revision:
                    found[key] = kept[1]
                    self._kept.move_to_end(key)
        return found

    def put(self, read: Mapping[int, Facts], revision: int) -> None:
        with self._lock:
            for key, facts in read.items():
                if old := self._kept.pop(key, None):
                    self._size -= old[1].size
                self._kept[key] = revision, facts
                self._size += facts.size
            while self._size > _MOST_BYTES:
                self._size -= self._kept.popitem(last=False)[1][1].size
