"""Where in a long text a query's words are thickest."""

import re
from collections import Counter
from collections.abc import Sequence

WINDOW = 240
_MOST_TERMS = 32
_LEAD = 80
_BREAK = re.compile(r"(?s).*(?:[.!?]\s+|[\n。！？])|.*?\s")


def excerpt_at(terms: Sequence[str], text: str) -> int:
    """The offset of the sentence or word from which to show the text. 0 if its opening does as well."""
    if len(text) <= WINDOW or not terms:
        return 0
    # A stem is the start of its word, but for the `i` that stands for a `y`.
    stems = {term.removesuffix("i") if len(term) > 3 else term for term in terms[:_MOST_TERMS]}
    pattern = "|".join(map(re.escape, sorted(stems, key=len, reverse=True)))
    found = [(match.start(), match[0].lower()) for match in re.finditer(pattern, text, re.IGNORECASE)]
    counts = Counter(stem for _, stem in found)

    def worth(first: int) -> float:
        near = {
            stem for at, stem in found[first : first + _MOST_TERMS] if at < found[first][0] + WINDOW - _LEAD
        }
        return sum(counts[stem] ** -0.5 for stem in sorted(near))

    start = found[max(range(len(found)), key=worth)][0] if found else 0
    if start < _LEAD:
        return 0
    lead = _BREAK.match(text, start - _LEAD, start)
    return lead.end() if lead else start


def excerpt(terms: Sequence[str], text: str, most: int) -> slice:
    """The stretch of at most `most` characters to show, ending between words where it can."""
    if len(text) <= most:
        return slice(0, len(text))
    start = excerpt_at(terms, text)
    if start + most >= len(text):
        return slice(start, len(text))
    end = _BREAK.match(text, start + most - _LEAD, start + most)
    return slice(start, end.end() if end else start + most)
