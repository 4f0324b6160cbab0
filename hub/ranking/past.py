"""Orders passages of the past. Most of a session is narration, and it repeats itself."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hub.ranking import relevance
from hub.ranking.candidates import Candidate, Ranked
from hub.text.terms import content_terms

# A passage is longer than a memory, so each word finds some match in it. These signals count for more.
_AGAIN = {"keywords": 1, "meaning": 2}
_KINDS = {"prompt": 1.1, "tool": 0.7}
# A passage of fewer bytes than this says little, however well it matches.
_FULL, _BREVITY = 300, 0.15
# The best few of a turn speak for one another, and each passage makes the next of its session worth less.
_BACKERS, _BACKING, _REPEAT = 3, 0.15, 0.97
_HIRAGANA = re.compile("[\u3041-\u309f]+")


class Place(NamedTuple):
    session: str
    turn: int
    kind: str


def wording(query: str) -> str:
    """In Japanese, the grammar is in hiragana. Like stop words, it matches every long text."""
    bare = _HIRAGANA.sub(" ", query)
    return bare if content_terms(bare) else query


def ordered(
    ranked: Sequence[Ranked], candidates: Sequence[Candidate], places: Mapping[int, Place]
) -> list[Ranked]:
    """Only those worth showing."""
    texts = {one.key: one.text for one in candidates}
    hits = relevance.relevant(ranked)
    scores = {}
    turns: dict[int, dict[str, float]] = defaultdict(dict)
    for hit in hits:
        text, place = texts[hit.key], places[hit.key]
        score = max(hit.score + sum(more * hit.signals.get(name, 0) for name, more in _AGAIN.items()), 0)
        score *= _KINDS.get(place.kind, 1) * min(len(text.encode()) / _FULL, 1) ** _BREVITY
        scores[hit.key] = turns[place.turn][text] = score
    for key in scores:
        scores[key] += _BACKING * sum(sorted(turns[places[key].turn].values())[-_BACKERS:]) / _BACKERS
    earlier: Counter[str] = Counter()
    for key in sorted(scores, key=lambda key: -scores[key]):
        scores[key] *= _REPEAT ** earlier[places[key].session]
        earlier[places[key].session] += 1
    return sorted(hits, key=lambda hit: -scores[hit.key])
