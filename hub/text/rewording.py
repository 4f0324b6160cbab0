"""Which of an edited file's new statements took the place of which old one. Words alone decide."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from hub.text import statements
from hub.text.terms import content_terms

# The share of the shorter statement's terms that the other must have.
_LEAST_OVERLAP = 0.33
# Of the statements with most terms in common, so many are compared. A commoner term says nothing.
_COMPARED, _COMMON = 10, 200
_SCOPE = re.compile(r"\s*\(Applies to [^\n]*\)$")
# Any two rules may have these in common.
_ORDERING = re.compile(
    r"(?i)\b(?:never|always|must|should|only|avoid|prefer|keep|use|run|make|sure|don't|not)\b"
)
_FORBIDS = re.compile(r"(?i)\b(?:forbidden|prohibited|banned|bad|wrong|incorrect|invalid)\b")
_SIGNS = str.maketrans(dict.fromkeys(string.punctuation, " "))
_LEAD = re.compile(r"(?<=:)\s+")


def pairs(
    old: Sequence[str], new: Sequence[str], may_pair: Callable[[int, int, bool], bool]
) -> dict[int, int]:
    """From a position in `old` to one in `new`, each used once, the closest first.

    `may_pair` is given both positions, and whether the two say the same.
    """
    having: dict[str, list[int]] = defaultdict(list)
    for at, text in enumerate(new):
        for term in content_terms(_SCOPE.sub("", text)):
            having[term].append(at)
    scored = []
    for at, text in enumerate(old):
        near = (having.get(term, ()) for term in content_terms(_SCOPE.sub("", text)))
        common = Counter(other for some in near if len(some) <= _COMMON for other in some)
        scored += [(_closeness(text, new[other]), at, other) for other, _ in common.most_common(_COMPARED)]
    found: dict[int, int] = {}
    taken = set()
    for closeness, at, other in sorted(scored, key=lambda one: -one[0]):
        if closeness and at not in found and other not in taken and may_pair(at, other, closeness > 1):
            found[at] = other
            taken.add(other)
    return found


def says_the_same(old: str, new: str) -> bool:
    """As after a typo was mended, a heading renamed or a scope added."""
    old, new = _SCOPE.sub("", old), _SCOPE.sub("", new)
    first, second = _LEAD.split(old), _LEAD.split(new)
    # A heading such as "Never" turns what is below it around.
    old, new = (_FORBIDS.sub("never", text) for text in (old, new))
    is_turned = statements.is_negated(old) != statements.is_negated(new)
    tails = [(first[-1], second[-1]), _own_parts(old, new)]
    return not is_turned and any(a == b or statements.compare(a, b) == "duplicate" for a, b in tails)


def bare(text: str) -> str:
    """Its words, without punctuation or markup."""
    return f" {' '.join(text.translate(_SIGNS).split())} "


def seems_to_stand(statement: str, words: str) -> bool:
    """A glance, for when there is no time to parse a file. `words` is the file, `bare`."""
    return bare(_LEAD.split(_SCOPE.sub("", statement))[-1]) in words


def _closeness(old: str, new: str) -> float:
    if says_the_same(old, new):
        return 2 if _own_parts(old, new) == ("", "") else 1.5
    one, other = (set(content_terms(_ORDERING.sub(" ", text))) for text in _own_parts(old, new))
    shared = len(one & other)
    is_close = shared and shared / min(len(one), len(other)) >= _LEAST_OVERLAP
    return shared / len(one | other) if is_close else 0


def _own_parts(old: str, new: str) -> tuple[str, str]:
    """Without the headings, lead-ins and scope that they have in common with all their neighbours."""
    first, second = (_LEAD.split(_SCOPE.sub("", text)) for text in (old, new))
    while first and second and first[0] == second[0]:
        del first[0], second[0]
    return " ".join(first), " ".join(second)
