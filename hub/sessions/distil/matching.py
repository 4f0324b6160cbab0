"""How a candidate stands to a memory that exists. Nobody watches, so it is sure only where the words are."""

import re
from typing import Literal

from hub.text import statements
from hub.text.terms import content_terms

Standing = Literal["repeats", "replaces", "disputes"]

_SPEAKER = re.compile(r"(?i)^the user says: ")
_REASON = re.compile(r"(?i),? \b(?:because|since|so that|to avoid|to prevent)\b|\. (?=[A-Z])")
_REJECTED = re.compile(
    r"(?i)(?:\binstead of|\brather than|, not|\bover|\b(?:switched|moved|migrated) from) (\S+)"
)
_NEGATION = re.compile(r"(?i)(?<!, )\b(?:not|no|never|stop|avoid|against|dont|\w+n['’]t)\b")
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
# The many ways to say that something was chosen or is the custom.
_FRAME = frozenset(
    content_terms(
        "use chose chosen choose went go going decided opted picked settled switched moved migrated prefer "
        "always never stop longer instead rather now please repo repository project codebase"
    )
)


def standing(old: str, new: str) -> Standing | None:
    old, new = _SPEAKER.sub("", old), _SPEAKER.sub("", new)
    if statements.canonical(old) == statements.canonical(new):
        return "repeats"
    before, after = _claim(old), _claim(new)
    if _replaces(before, after):
        return "replaces"
    if _repeats(before, after, old):
        return "repeats"
    return "disputes" if statements.contradict(before, after) else None


def _claim(text: str) -> str:
    return _REASON.split(text, maxsplit=1)[0]


def _terms(text: str) -> list[str]:
    return [term for term in content_terms(text) if term not in _FRAME]


def _rejected(claim: str) -> set[str]:
    return set(_terms(" ".join(_REJECTED.findall(claim))))


def _chosen(claim: str) -> list[str]:
    return _terms(_REJECTED.sub("", claim))


def _is_negated(claim: str) -> bool:
    return bool(_NEGATION.search(claim))


def _repeats(before: str, after: str, old: str) -> bool:
    """It chooses the same, and adds at most a word."""
    one, other = _chosen(before), _chosen(after)
    shared = [term for term in one if term in other]
    added, dropped = set(other) - set(_terms(old)), set(one) - set(other)
    is_ordered = re.search(r"(?i)\b(?:before|after|than|from|into)\b", f"{before} {after}")
    return (
        _is_negated(before) == _is_negated(after)
        and len(shared) >= 0.6 * len({*one, *other}) > 0
        and (not added or (len(added) == 1 and not dropped and len(shared) >= 3))
        and set(_NUMBER.findall(_REJECTED.sub("", after))) <= set(_NUMBER.findall(old))
        and _rejected(before).isdisjoint(other)
        and _rejected(after).isdisjoint(one)
        and (not is_ordered or _skeleton(before) == _skeleton(after))
    )


def _skeleton(claim: str) -> list[str]:
    """Where the order of words carries the meaning."""
    parts = re.split(r"(?i)\b(before|after|than|from|into)\b", _REJECTED.sub("", claim))
    return [" ".join(sorted(_terms(part))) or part.strip().lower() for part in parts]


def _replaces(before: str, after: str) -> bool:
    one, other = _chosen(before), _chosen(after)
    if _is_negated(before) != _is_negated(after):
        return bool(one) and one == other
    if _is_negated(before):
        # Two things can both be forbidden.
        return False
    # It names what the old one chose as what it rejects, and the rest is the same.
    if (given_up := _rejected(after).intersection(one)) and given_up.isdisjoint(other):
        return set(one) - given_up <= set(other) and len(set(other) - set(one)) == 1
    # Only one quantity differs. `contradict` tells a quantity from a name, such as "invoice 12".
    was, now = (_REJECTED.sub("", claim) for claim in (before, after))
    numbers = [_NUMBER.findall(claim) for claim in (was, now)]
    return (
        _terms(_NUMBER.sub("", was)) == _terms(_NUMBER.sub("", now))
        and len(numbers[0]) == len(numbers[1])
        and sum(a != b for a, b in zip(*numbers, strict=True)) == 1
        and statements.contradict(was, now)
    )
