"""Learns what another machine's rules removed from a text, since the rules themselves do not travel."""

import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

from hub.scrub.rules import Rule
from hub.scrub.scrubber import Scrubber

_MARKER = re.compile(r"\[REDACTED:([a-z0-9_-]{1,40})\]")
# A shorter text is removed only where it stands as a word.
_DISTINCTIVE = 4


def imitate(pairs: Iterable[tuple[Any, Any]]) -> Scrubber:
    """Removes, wherever it occurs, what a marker in each second JSON value stands for in the first."""
    found = {one for before, after in pairs for one in _removed(before, after)}
    rules = [
        Rule(kind=kind, group="secret", patterns=[_pattern(text)])
        for kind, text in sorted(found)
        if any(map(str.isalnum, _MARKER.sub("", text)))
    ]
    return Scrubber(rules, {}, ())


def outline(text: str) -> str:
    """Its length and its markers' places: enough to tell two scrubs of one text apart."""
    return repr([len(text), *((marker.start(), marker[1]) for marker in _MARKER.finditer(text))])


def _pattern(text: str) -> str:
    literal = re.escape(text)
    return f"(?i){literal}" if len(text) >= _DISTINCTIVE else rf"(?<!\w){literal}(?!\w)"


def _removed(before: Any, after: Any) -> Iterator[tuple[str, str]]:
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for name in before.keys() & after.keys():
            yield from _removed(before[name], after[name])
        for old, new in product(before.keys() - after.keys(), after.keys() - before.keys()):
            if found := _gaps(old, new):
                yield from found
                yield from _removed(before[old], after[new])
    elif isinstance(before, list) and isinstance(after, list):
        for old, new in zip(before, after, strict=False):
            yield from _removed(old, new)
    elif isinstance(before, str | int) and isinstance(after, str):
        yield from _gaps(str(before), after)


def _gaps(before: str, after: str) -> list[tuple[str, str]]:
    """Each marker's kind, with the text in its place. Nothing, if the rest of the two texts differs."""
    first, *rest = _MARKER.split(after)
    if not (rest and before.startswith(first) and before.endswith(rest[-1])):
        return []
    found, start, last = [], len(first), len(before) - len(rest[-1])
    for at in range(0, len(rest), 2):
        kind, kept = rest[at : at + 2]
        end = last if at + 2 == len(rest) else before.find(kept, start + 1, last)
        if end <= start:
            return []
        found.append((kind, before[start:end]))
        start = end + len(kept)
    return found
