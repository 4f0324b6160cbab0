"""What the store hands to the ranker, and what it gets back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from hub.embedding import Passage


@dataclass
class Candidate:
    key: int
    terms: str  # the memory's index terms, joined by spaces
    passages: list[Passage] = field(default_factory=list)  # empty while its vectors are pending
    session: str | None = None
    previous: int | None = None  # neighbours in the session, which need not be candidates
    next: int | None = None
    created_at: float = 0.0
    prior: float = 0.5  # 0..1, from confidence and use
    text: str = ""  # the content, or its first 1,000 characters


def prior(confidence: float, usefulness: int) -> float:
    """Half from confidence, and half from ratings, of which the first few count most."""
    return (max(confidence, 0) + 0.5 + 0.5 * usefulness / (abs(usefulness) + 2)) / 2


class Corpus(Protocol):
    @property
    def size(self) -> int: ...

    @property
    def mean_length(self) -> float:
        """Index terms for each memory."""

    def frequencies(self, terms: Sequence[str]) -> Mapping[str, int]:
        """How many memories hold each term. One that none holds may be left out."""


@dataclass
class Ranked:
    key: int
    score: float  # orders the hits of one search
    signals: Mapping[str, float]  # the parts that add up to the score
    relevance: float  # 0..1, comparable between searches
    weak: bool = False  # it may be on the query's subject, and yet not answer it
