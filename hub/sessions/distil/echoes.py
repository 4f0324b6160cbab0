"""Whether a text says what a note says. It goes by shared words, in any order, since both get reworded."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

from hub.text.terms import content_terms

_BREAK = re.compile(r"(?<=[.!?])\s+|[\n。！？]+")
# They announce a note, and say nothing of its subject.
_FRAME = frozenset(content_terms("always never now please remember note user says use"))
_MOST_OF = 0.6


@lru_cache(maxsize=20_000)
def sentences(text: str) -> tuple[frozenset[str], ...]:
    found = (frozenset(content_terms(part)) - _FRAME for part in _BREAK.split(text))
    return tuple(dict.fromkeys(filter(None, found)))


class Echoes:
    def __init__(self, notes: Mapping[str, Iterable[str]]) -> None:
        """`notes` has the texts of each id."""
        # An id, a sentence's number of terms, and whether it is all that the note says.
        self._sentences: list[tuple[str, int, bool]] = []
        self._holding: dict[str, list[int]] = defaultdict(list)
        for id, texts in notes.items():
            for parts in map(sentences, texts):
                # A note of short sentences, such as a list, is also taken as one.
                whole = frozenset().union(*parts) if all(len(part) < 3 for part in parts) else None
                for terms in {*parts, whole or parts[0]} if parts else ():
                    for term in terms:
                        self._holding[term].append(len(self._sentences))
                    self._sentences.append((id, len(terms), len(parts) == 1))

    def of(self, text: str) -> set[str]:
        """The ids of the notes that the text repeats, in whole or in part."""
        found = set()
        for terms in sentences(text) if self._sentences else ():
            counts = Counter(number for term in terms for number in self._holding.get(term, ()))
            for number, shared in counts.items():
                id, size, is_all = self._sentences[number]
                # Two words in common are chance, unless there are few others.
                enough = _MOST_OF * min(size, len(terms)) if shared > 2 else max(size, len(terms), 4) / 2
                if shared >= enough or (is_all and shared == size):
                    found.add(id)
        return found
