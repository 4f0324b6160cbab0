"""Whether a note quotes an error. Errors of one kind read alike, so likeness will not do."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from hub.sessions.signatures import differ, is_telling, numbers, words
from hub.text.terms import is_stop_word

_SPAN = re.compile(r"`([^`\n]{2,300})`|\"([^\"\n]{2,300})\"|“([^”\n]{2,300})”|(?<!\w)'([^\n]{2,300}?)'(?!\w)")
# A name that is the error's own: a long code, or the test that failed.
_NAME = re.compile(
    r"\b[A-Z]{2,}(?:_[A-Z\d]+){2,}\b|\btest_[a-z\d]+_\w+\b(?!\.)|\bTest(?:[A-Z][a-z\d]+){2,}\b(?!\.)"
)
# Its kind: ECONNREFUSED, TS2304, KeyError.
_KIND = re.compile(r"\b(?:E(?!RROR|XCEPTION|XPECT)[A-Z]{4,}|[A-Z]{1,4}\d{3,5}|[A-Z]\w+(?:Error|Exception))\b")
_LONGEST_NOTE = 4000


def quotes(note: str, lines: Sequence[str], command: str) -> bool:
    """`lines` are those of the command's output that say what went wrong."""
    note = note[:_LONGEST_NOTE]
    said, typed = words(note), set(words(command[:_LONGEST_NOTE]))
    spans = [words("".join(found)) for found in _SPAN.findall(note)]
    return any(_quotes(note, said, spans, line, typed) for line in lines if not differ(note, line))


def _quotes(note: str, said: list[str], spans: list[list[str]], line: str, typed: set[str]) -> bool:
    error, held = words(line), set(said)

    def telling(some: Sequence[str]) -> set[str]:
        # A note on the command that was run is not thereby one on its error.
        return set() if typed.issuperset(some) else set(filter(is_telling, some))

    if any(name.casefold() in held for name in _NAME.findall(line)):
        return True
    kinds = {kind.casefold() for kind in _KIND.findall(line)} & held
    for span in spans:
        if len(span) >= (2 if kinds.intersection(span) else 3) and telling(span) and _holds(error, span):
            return True
    # What an error puts in quotes is its subject: the module that is missing, the option that is unknown.
    if (subject := _SPAN.search(line)) and not held.issuperset(words(subject[0])):
        return False
    own = telling(error)
    if kinds and own and (own <= held or numbers(line).intersection(re.findall(r"\d+", note))):
        return True
    _, start, size = SequenceMatcher(None, said, error, autojunk=False).find_longest_match()
    run = error[start : start + size]
    shared = telling(run)
    complains = not all(is_telling(word) or is_stop_word(word) for word in run)
    return bool(shared) and size >= 4 and (shared == own or len(shared) >= (2 if complains else 4))


def _holds(whole: list[str], part: list[str]) -> bool:
    return f" {' '.join(part)} " in f" {' '.join(whole)} "
