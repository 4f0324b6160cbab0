"""Whether a match is better than chance, so that a search can stay quiet. Set for MiniLM's cosines."""

import math
from collections.abc import Sequence

import numpy as np

from hub.embedding.vectors import Floats
from hub.ranking.candidates import Ranked

SURE = 0.55  # evidence that no unrelated text reaches
_WORDS_OVER_COSINE = 0.15  # unrelated texts match that much better word by word than as a whole
_LIKELY, _POSSIBLE = 0.5, 0.25


def evidence(meaning: Floats, words: Floats, literal: Floats) -> Floats:
    """The best case for each memory, on the scale of a cosine. `literal` is 1 for a verbatim match."""
    best: Floats = np.max([meaning, words - _WORDS_OVER_COSINE, SURE * literal], axis=0)
    return best


def level(found: Floats, searched: int) -> Floats:
    """0..1, where 0.5 is about the best that an unrelated memory reaches. That rises with their number."""
    chance = min(0.11 + 0.029 * math.log(max(searched, 1)), 0.36)
    levels: Floats = 1 / (1 + np.exp(10 * (chance - found)))
    return levels


def relevant(ranked: Sequence[Ranked]) -> list[Ranked]:
    """The hits worth showing. Doubtful ones stay only beside a likely one, and if they score near it."""
    likely = [hit.score for hit in ranked if hit.relevance >= _LIKELY]
    if not likely:
        return []
    near = 0.6 * max(likely)
    return [hit for hit in ranked if hit.relevance >= (_POSSIBLE if hit.score >= near else _LIKELY)]
