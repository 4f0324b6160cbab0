"""What a memory gains from its session. It gains only from memories on the same topic."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hub.embedding.vectors import Floats
from hub.ranking.candidates import Candidate
from hub.ranking.matching import Matches

_UNRELATED, _RELATED = 0.2, 0.4  # cosines between two memories
_UNKNOWN_TIE = 0.5  # without vectors
_FARTHER = 0.7  # next to the previous memory, the share that the next one and the one before lend


def ties(candidates: Sequence[Candidate], matches: Matches) -> Floats:
    """For each pair of candidates, from 0 (other sessions or topics) to 1."""
    numbers: dict[str | int, int] = {}
    session = np.array([numbers.setdefault(one.session or one.key, len(numbers)) for one in candidates])
    same: Floats = (session[:, None] == session).astype(np.float32)
    if matches.topics is None or len(numbers) == len(candidates):
        return same * np.float32(_UNKNOWN_TIE)
    return same * np.clip((matches.topics @ matches.topics.T - _UNRELATED) / (_RELATED - _UNRELATED), 0, 1)


def borrowed(candidates: Sequence[Candidate], matches: Matches, tied: Floats) -> Floats:
    """The part of the query that a memory leaves unsaid because its neighbours said it."""
    row_of = {candidate.key: row for row, candidate in enumerate(candidates)}
    rows = np.arange(len(candidates))

    def follow(keys: list[int | None]) -> NDArray[np.intp]:
        # A missing neighbour points back at the memory itself, which lends nothing.
        return np.array([row if key is None else row_of.get(key, row) for row, key in enumerate(keys)])

    def loan(lenders: NDArray[np.intp], share: Floats) -> Floats:
        missing: Floats = np.maximum(matches.words[lenders] - matches.words, 0)
        return missing * share[:, None]

    before = follow([candidate.previous for candidate in candidates])
    after = follow([candidate.next for candidate in candidates])
    # An answer belongs to its question, however little they share.
    asks = np.array(["? " in f"{candidate.text} " or "？" in candidate.text for candidate in candidates])
    loans = [
        loan(before, np.maximum(tied[rows, before], asks[before])),
        loan(after, _FARTHER * tied[rows, after]),
        loan(before[before], _FARTHER * tied[rows, before[before]]),
    ]
    best: Floats = np.max(loans, axis=0)
    return best @ matches.weights


def gap_to_best(scores: Floats, tied: Floats) -> Floats:
    """How far a memory trails the best one that it is tied to."""
    gaps: Floats = ((scores - scores[:, None]) * tied).max(axis=1)
    return gaps


def openers(candidates: Sequence[Candidate]) -> Floats:
    return np.array([one.previous is None and one.next is not None for one in candidates], np.float32)
