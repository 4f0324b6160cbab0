"""Signals from the form of a query: the identifiers, label or time that it names. Each is 0..1."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hub.embedding.vectors import Floats
from hub.ranking import dates
from hub.ranking.candidates import Candidate, Corpus
from hub.ranking.matching import rarity
from hub.text import terms
from hub.times import DAY

_LABEL = re.compile(r"(\w[\w .-]{0,30}):\s")


def exact(query: str, candidates: Sequence[Candidate], corpus: Corpus) -> Floats:
    """The memory holds the query's identifiers, whole. They count by how few memories hold them."""
    names = terms.identifiers(dates.without_periods(query))
    if not names:
        return np.zeros(len(candidates), np.float32)
    held = np.array([[f" {name} " in f" {one.terms} " for name in names] for one in candidates], np.float32)
    rarest = np.float32(np.log((max(corpus.size, 1) + 1) / 1.5))
    return held @ (rarity(names, corpus) / rarest) ** 2 / np.float32(len(names))


def label(query: str, candidates: Sequence[Candidate]) -> Floats:
    """The query names what the memory opens with, as in "Maria: ..." or "billing: ..."."""
    wanted = set(terms.query_terms(query))
    labels = [found[1] if (found := _LABEL.match(one.text)) else "" for one in candidates]
    named = {text: not wanted.isdisjoint(_first_term(text)) for text in set(labels)}
    return np.array([named[text] for text in labels], np.float32)


@lru_cache(1024)
def _first_term(label: str) -> tuple[str, ...]:
    return tuple(terms.content_terms(label)[:1])


def period(query: str, candidates: Sequence[Candidate], now: float) -> Floats:
    """The memory was made in a period that the query names, or soon after: events are told afterwards."""
    made = np.array([candidate.created_at for candidate in candidates])
    closeness = np.zeros(len(candidates))
    for named in dates.periods(query, now):
        days = np.maximum(named.start - made, (made - named.end) / 5).clip(0) / DAY
        closeness = np.maximum(closeness, np.exp(-days))
    return closeness.astype(np.float32)
