"""Whether a match is better than chance, and whether it is likely to answer. Set for MiniLM's cosines."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hub.embedding.vectors import Floats
from hub.ranking.candidates import Ranked
from hub.ranking.matching import Matches

SURE = 0.55  # evidence that no unrelated text reaches
_WORDS_OVER_COSINE = 0.15  # unrelated texts match that much better word by word than as a whole
_LIKELY, _NEARLY, _POSSIBLE = 0.5, 0.42, 0.25
_FEW = 500  # memories
_ANSWERS, _ANSWERS_BY_KEYWORD = 0.52, 0.45
_PER_SHARE_HELD, _PER_LABEL = 0.1, 0.08
MOST_WEAK = 3  # hits in a reply that has no better ones


def evidence(meaning: Floats, words: Floats, literal: Floats) -> Floats:
    """The best case for each memory, on the scale of a cosine. `literal` is 1 for a verbatim match."""
    best: Floats = np.max([meaning, words - _WORDS_OVER_COSINE, SURE * literal], axis=0)
    return best


def level(found: Floats, searched: int) -> Floats:
    """0..1, where 0.5 is about the best that an unrelated memory reaches. That rises with their number."""
    chance = min(0.11 + 0.029 * math.log(max(searched, 1)), 0.36)
    levels: Floats = 1 / (1 + np.exp(10 * (chance - found)))
    return levels


def doubtful(matches: Matches, words: Floats, labelled: Floats) -> NDArray[np.bool_]:
    """One good signal shows a shared subject. An answer matches both as a whole and word by word."""
    fit = (matches.meaning + words) / 2 + _PER_SHARE_HELD * matches.held + _PER_LABEL * labelled
    falls_short = matches.held < _ANSWERS_BY_KEYWORD if matches.topics is None else fit < _ANSWERS
    weak: NDArray[np.bool_] = falls_short & (matches.complete == 0)
    return weak


def relevant(ranked: Sequence[Ranked]) -> list[Ranked]:
    """The hits worth showing. Doubtful ones stay only beside a likely one, and if they score near it."""
    likely = [hit.score for hit in ranked if hit.relevance >= _LIKELY]
    if not likely:
        return []
    near = 0.6 * max(likely)
    return [hit for hit in ranked if hit.relevance >= (_POSSIBLE if hit.score >= near else _LIKELY)]


def long_shots(ranked: Sequence[Ranked], searched: int) -> list[Ranked]:
    """For one who asked and would get nothing: the near misses. In a large store, any query has some."""
    near = [hit for hit in ranked if hit.relevance >= _NEARLY] if searched <= _FEW else []
    return [replace(hit, weak=True) for hit in near[:MOST_WEAK]]
