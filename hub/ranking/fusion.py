"""Adds the signals up. Each has a fixed scale, so a store of one note is ranked like one of 100,000."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from hub.embedding import QueryVectors
from hub.embedding.vectors import Floats
from hub.ranking import cues, relevance, sessions
from hub.ranking.candidates import Candidate, Corpus, Ranked
from hub.ranking.matching import match
from hub.times import DAY

WEIGHTS = {
    "words": 1.0,  # each query word's best match, in context
    "keywords": 0.25,
    "meaning": 0.25,
    "paraphrase": 20.0,  # meaning again, as far as the best match falls short of being sure
    "coincidence": -0.6,  # a shared word says less when the rest of the query is foreign to the store
    "exact": 0.5,
    "neighbours": 1.0,
    "session": 0.25,
    "opener": 0.1,  # a session's first memory tends to state its subject
    "theme": 0.25,
    "period": 0.5,
    "label": 0.1,
    "prior": 0.01,
    "recency": 0.01,
}
_LEADERS = 10
_SMALL_STORE = 100


class _Parts(Mapping[str, float]):
    """The signals that are not zero. Few candidates are asked for theirs, so no dictionary is built."""

    def __init__(self, columns: dict[str, int], row: list[float]) -> None:
        self._columns, self._row = columns, row

    def __getitem__(self, name: str) -> float:
        if part := self._row[self._columns[name]]:
            return part
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (name for name, part in zip(self._columns, self._row, strict=True) if part)

    def __len__(self) -> int:
        return sum(map(bool, self._row))


def rank(
    query: str,
    vectors: QueryVectors | None,
    candidates: Sequence[Candidate],
    corpus: Corpus,
    now: float,
    searched: int | None = None,
) -> list[Ranked]:
    """Best first. Without legible vectors, keywords alone decide.

    `searched` is the number of memories that passed the caller's filters, if fewer than the corpus.
    """
    if not candidates:
        return []
    if vectors and not vectors.legible:
        vectors = None
    matches = match(query, vectors, candidates, corpus)
    signals = {
        "words": matches.words @ matches.weights,
        "keywords": matches.keywords,
        "meaning": matches.meaning,
    }
    own = _total(signals)
    tied = sessions.ties(candidates, matches)
    ages = np.array([max(now - candidate.created_at, 0) for candidate in candidates], np.float32)
    exact = cues.exact(query, candidates, corpus)
    labelled = cues.label(query, candidates)
    borrowed = sessions.borrowed(candidates, matches, tied)
    if vectors:
        literal = np.maximum(exact, matches.complete)
        evidence = relevance.evidence(matches.meaning, signals["words"] + borrowed, literal)
    else:  # keywords cannot tell a weak match from a chance one, so any shared term counts
        evidence = np.where(matches.keywords > 0, np.float32(relevance.SURE), np.float32(-1))
    # In a small store every word looks rare, so rarity cannot discount a commonplace one.
    smallness = min(_SMALL_STORE / max(corpus.size, 1), 1)
    signals |= {
        "paraphrase": matches.gist * max(relevance.SURE - float(evidence.max()), 0),
        "coincidence": matches.coincidence * (1 - exact) * np.float32(smallness if vectors else 0),
        "exact": exact,
        "neighbours": borrowed,
        "session": sessions.gap_to_best(own, tied),
        "opener": own * sessions.openers(candidates),
        "theme": _theme(matches.topics, own),
        "period": own * cues.period(query, candidates, now),
        "label": own * labelled,
        "prior": np.array([candidate.prior for candidate in candidates], np.float32),
        "recency": 1 / (1 + ages / np.float32(90 * DAY)),
    }
    parts = np.array([WEIGHTS[name] * values for name, values in signals.items()], np.float64).T
    levels = relevance.level(evidence, corpus.size if searched is None else searched)
    doubts = relevance.doubtful(matches, signals["words"] + borrowed, labelled)
    columns = {name: column for column, name in enumerate(signals)}
    ranked = [
        Ranked(candidate.key, sum(row), _Parts(columns, row), level, weak)
        for candidate, row, level, weak in zip(
            candidates, parts.tolist(), levels.tolist(), doubts.tolist(), strict=True
        )
    ]
    return sorted(ranked, key=lambda hit: (-hit.score, -hit.key))


def _total(signals: dict[str, Floats]) -> Floats:
    total: Floats = np.sum([WEIGHTS[name] * values for name, values in signals.items()], axis=0)
    return total


def _theme(topics: Floats | None, own: Floats) -> Floats:
    """Pseudo-relevance feedback: likeness to what sets the leading candidates apart from the rest."""
    if topics is None or len(own) < 3 * _LEADERS:
        return np.zeros_like(own)
    direction: Floats = topics[np.argsort(-own)[:_LEADERS]].mean(axis=0) - topics.mean(axis=0)
    return topics @ direction
