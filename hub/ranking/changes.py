"""Which newer memory may have changed an older one. It is a guess: it adds a memory, and never hides one.

"Issues now live in Linear" shares no word with "We track bugs in Jira", and is no closer to it than
neighbouring rules are to each other. What gives it away is that the older is among the newer's nearest.
"""

from collections.abc import Sequence

import numpy as np

from hub.ranking.candidates import Candidate
from hub.text import statements

# Below this cosine two memories have nothing in common. A terse change may name only the new thing.
_FAINT, _FAINT_IF_ANNOUNCED = 0.25, 0.2
# What a memory needs if its words do not announce a change.
_CLOSE = 0.5
_NEAREST, _MOST = 3, 2


def faintest(text: str) -> float:
    """The least cosine of a memory that this text may have changed."""
    return _FAINT_IF_ANNOUNCED if statements.announces_change(text) else _FAINT


def updates(keys: Sequence[int], candidates: Sequence[Candidate]) -> list[tuple[int, int]]:
    """Pairs of a newer candidate's key and one of `keys`, for each of them the closest first."""
    pool = [one for one in candidates if one.passages]
    rows = {one.key: row for row, one in enumerate(pool)}
    if not (olds := [rows[key] for key in keys if key in rows]):
        return []
    vectors = np.concatenate([one.passages[0].vector for one in pool]).reshape(len(pool), -1)
    made = np.array([one.created_at for one in pool])
    pairs = []
    for old in olds:
        near = vectors @ vectors[old]
        near[old] = 0
        later = near * (made > made[old])
        found = []
        for new in np.argsort(-later)[:_NEAREST].tolist():
            if later[new] < _FAINT_IF_ANNOUNCED:
                break
            if statements.announces_change(pool[new].text):
                most = _NEAREST
            elif near[new] >= _CLOSE and new == near.argmax():
                most = 1
            else:
                continue
            likeness = vectors @ vectors[new]
            if np.count_nonzero((likeness > likeness[old]) & (made < made[new])) < most:
                found.append((pool[new].key, pool[old].key))
        pairs += found[:_MOST]
    return pairs
