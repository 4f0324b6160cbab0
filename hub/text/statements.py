"""What the wording of short statements shows. These are guesses: they prompt a look, and never discard text.

A sentence model puts "we use X" and "we no longer use X" side by side, so it can say that two statements
share a subject, but only their words can say whether they agree. The rules are for English.
"""

import re
from functools import lru_cache
from itertools import takewhile
from typing import Literal, NamedTuple

from hub.text.terms import content_terms, is_stop_word

Relation = Literal["duplicate", "contradiction", "related"]

_WORD = re.compile(r"\w+(?:[-.:/'’]\w+)*[+#]*")
_NEGATION = re.compile(r"not?|never|cannot|avoid(s|ed)?|stop(s|ped)?|without|dont|\w+n['’]t")
_CHANGE = re.compile(r"now|instead|longer|anymore|(switch|mov|migrat|replac|chang|deprecat|dropp)(ed|ing)")
_NEWS_WORDS = """
now anymore switched moved migrated replaced changed deprecated dropped renamed removed retired reverted
upgraded bumped raised lowered postponed delayed slipped rescheduled cancelled canceled stopped abandoned gone
"""
_NEWS = frozenset(_NEWS_WORDS.split())
_NEWS_PHRASES = ("no longer", "going forward", "took over", "takes over", "taken over")
_UNPUNCTUATED = str.maketrans(dict.fromkeys(".,;:!?()*", " "))
_FILLER = frozenset({"always", "please", "currently", "also", "really", "just", "only"})
_DIRECTION = frozenset({"over", "than", "before", "after", "instead", "not", "from"})
_QUANTITY = re.compile(
    r"v?\d[\d.:/-]*[a-z%]{0,3}|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
)
_LABEL = re.compile(r"[a-z]+-\d{2,}|[a-z]+\d+[a-z]+\d\w*")
_KINDS = {"quantity": _QUANTITY, "label": _LABEL, "negation": _NEGATION, "change": _CHANGE}
# Verbs that take any number of objects, so that another object is an addition.
_ADDING = re.compile(
    r"(support|accept|include|contain|offer|provide|handle|allow|need|require|depend|integrate|expose|"
    r"speak|know|like|love|enjoy|own)s?|has|have|can"
)
# Before these, "for" names what was chosen, and not what it is for.
_CHOOSING = frozenset({"opt", "opted", "go", "going", "went", "scheduled", "planned", "set", "due"})
_STAGES = {
    **dict.fromkeys(("production", "prod"), "production"),
    **dict.fromkeys(("development", "dev", "local", "locally"), "development"),
    "staging": "staging",
}
_LONGEST_STATEMENT = 600
_SENTENCE_END = re.compile(r"[.!?](?:\s+(?=[A-Z])|\s*$)|\n\s*(?:[-*]|\d+\.)\s")
_TIME_WORDS = re.compile(
    r"\b(today|tonight|tomorrow|yesterday|currently|right now|for now|at the moment|"
    r"(this|next|last) (week|month|sprint|quarter))\b",
    re.IGNORECASE,
)
_TRANSIENT = re.compile(
    r"(all )?(\d+ |the )?(\w+ )?(tests?|checks?|specs?|builds?|ci|pipeline|lint)( (are|is|now|all|still))*"
    r" (pass(es|ed|ing)?|fail(s|ed|ing)?|green|red|succeeded|clean)( (now|again|locally|on \S+))?"
    r"|(found )?\d+ (tests?|errors?|warnings?|files?|commits?|passed|failed|skipped)( \w+){0,3}"
    r"|(opened |merged )?(pr|pull request) #?\d+( (was |is )?(merged|opened|closed))?( today)?"
    r"|(ok(ay)?|done|thanks?( you)?|test(ing)?( \d+)?|todo|tbd|n/a|none|null|hello|hi|asdf)",
    re.IGNORECASE,
)


class _Statement(NamedTuple):
    words: tuple[str, ...]
    # Stems, in order, without stop words, quantities and the words that negate or announce a change.
    topic: tuple[str, ...]
    quantities: frozenset[str]
    # Such as the 12 of "Invoice 12 is due": they say which thing is meant, not what is true of it.
    labels: frozenset[str]
    negated: bool
    changed: bool
    # What it holds for: the stems after "for".
    purpose: frozenset[str]


@lru_cache(maxsize=20_000)
def _kind(word: str) -> tuple[str, tuple[str, ...]]:
    """The part that a word plays, and its stems if it is part of the topic."""
    for kind, pattern in _KINDS.items():
        if pattern.fullmatch(word):
            return kind, ()
    if is_stop_word(word) or word in _FILLER:
        return "filler", ()
    terms = content_terms(word)
    return "topic", (max(terms, key=len, default=word),) if word.isascii() else tuple(terms)


@lru_cache(maxsize=512)
def _read(text: str) -> _Statement:
    words = tuple(_WORD.findall(text[: 4 * _LONGEST_STATEMENT].casefold()))
    topic: list[str] = []
    quantities: set[str] = set()
    labels: set[str] = set()
    kinds = [_kind(word) for word in words]
    for position, (word, (kind, stems)) in enumerate(zip(words, kinds, strict=True)):
        topic += stems
        if kind == "quantity":
            opens = len(topic) <= 1 and not (position and is_stop_word(words[position - 1]))
            (labels if opens or f"#{word}" in text else quantities).add(word)
        elif kind == "label":
            labels.add(word)
    negated = sum(kind == "negation" for kind, _ in kinds) % 2 == 1
    changed = any(kind == "change" for kind, _ in kinds)
    purpose = _purpose(words)
    return _Statement(
        words, tuple(topic), frozenset(quantities), frozenset(labels), negated, changed, purpose
    )


def _purpose(words: tuple[str, ...]) -> frozenset[str]:
    found: list[str] = []
    for at in (at for at, word in enumerate(words) if word == "for"):
        if not at or words[at - 1] not in _CHOOSING:
            after = [_kind(word) for word in words[at + 1 : at + 4] if word not in ("a", "an", "the", "our")]
            # Nothing marks where one that opens the sentence ends.
            phrase = takewhile(lambda one: one[0] == "topic", after[: 2 if at else 1])
            found += [stem for _, stems in phrase for stem in stems]
    return frozenset(found)


def compare(old: str, new: str, similarity: float | None = None) -> Relation | None:
    """`similarity` is the cosine of their vectors, where there is a model."""
    if contradict(old, new):
        return "contradiction"
    first, second = _read(old), _read(new)
    one, other = set(first.topic), set(second.topic)
    overlap = len(one & other) / max(1, len(one | other))
    same_facts = (first.labels, first.negated) == (second.labels, second.negated) and not _differ(
        first, second
    )
    if same_facts and (overlap >= 0.7 or (similarity or 0) >= 0.88):
        return "duplicate"
    return "related" if overlap >= 0.5 or (similarity or 0) >= 0.72 else None


def contradict(old: str, new: str) -> bool:
    """They are about the same thing, and one negates, replaces or reverses part of the other."""
    if max(len(old), len(new)) > _LONGEST_STATEMENT:
        return False
    first, second = _read(old), _read(new)
    one, other = set(first.topic), set(second.topic)
    shared, dropped, added = one & other, one - other, other - one
    if not shared or (first.labels and second.labels and first.labels != second.labels):
        return False
    if not second.changed and _are_apart(first, second):
        return False
    covered = len(shared) / min(len(one), len(other))
    if first.negated != second.negated:
        # "Use pnpm" and "do not use npm" agree. To contradict, one must deny what the other says.
        (lead, gap, rest), (other_lead, _, other_rest) = old.partition(": "), new.partition(": ")
        if gap and lead == other_lead and not _read(lead).negated:
            # Any two rules under one heading have that in common.
            return contradict(rest, other_rest)
        denial = one if first.negated else other
        return len(shared) >= 0.75 * len(denial) or (covered == 1 and second.changed)
    if _differ(first, second):
        is_other_subject = first.topic[0] in dropped and second.topic[0] in added
        is_other_subject &= first.topic[1:2] == second.topic[1:2] and not second.changed
        return covered >= 0.75 and min(len(dropped), len(added)) <= 1 and not is_other_subject
    if second.changed and not first.changed:
        return bool(added) and len(shared) >= 2 and covered >= 0.5
    if not dropped and not added:
        return first.topic != second.topic and bool(_DIRECTION & {*first.words} & {*second.words})
    # One value swapped for another. A swap at the very start is another subject: "Ann likes", "Bob likes".
    swapped = bool(dropped and added) and min(len(dropped), len(added)) == 1 and len(dropped | added) <= 3
    swapped = swapped and not (_adds(first, dropped) and _adds(second, added))
    return swapped and not first.negated and len(shared) >= 2 and first.topic[0] == second.topic[0]


def _are_apart(first: _Statement, second: _Statement) -> bool:
    """Each is for another purpose, or for another stage of deployment."""
    ours, theirs = ({_STAGES[word] for word in one.words if word in _STAGES} for one in (first, second))
    is_staged_apart = bool(ours and theirs) and ours.isdisjoint(theirs)
    return is_staged_apart or bool(first.purpose - second.purpose and second.purpose - first.purpose)


def _adds(statement: _Statement, own: set[str]) -> bool:
    """Its own words are the object of a verb such as "supports"."""
    before = takewhile(lambda word: own.isdisjoint(_kind(word)[1]), statement.words)
    said = [word for word in before if _ADDING.fullmatch(word) or _kind(word)[0] == "topic"]
    return bool(said and _ADDING.fullmatch(said[-1])) and "only" not in statement.words


def _differ(first: _Statement, second: _Statement) -> bool:
    return bool(first.quantities - second.quantities and second.quantities - first.quantities)


def is_negated(text: str) -> bool:
    return _read(text).negated


def announces_change(text: str) -> bool:
    """A short statement that something is no longer as it was."""
    # No regular expression: this runs in every search.
    plain = text.lower().translate(_UNPUNCTUATED) if len(text) <= _LONGEST_STATEMENT else ""
    return not _NEWS.isdisjoint(plain.split()) or any(phrase in plain for phrase in _NEWS_PHRASES)


def canonical(text: str) -> str:
    """The same for texts that differ only in case, spacing, articles and closing punctuation."""
    words = (
        word if word[1:] != word[1:].lower() or not word.isalpha() else word.lower()
        for word in text.rstrip(".! ").split()
    )
    return " ".join(word for word in words if word not in ("a", "an", "the"))


def is_junk(text: str) -> bool:
    """Nothing but a status of the moment, such as a test count. A rule that names a test tool is not."""
    if len(text) > 200:
        return False
    parts = [part for part in (part.strip(" .!*:") for part in re.split(r"[,;\n]|\. | and ", text)) if part]
    return not any(map(str.isalnum, text)) or all(_TRANSIENT.fullmatch(part) for part in parts)


def is_compound(text: str) -> bool:
    return len(_SENTENCE_END.findall(text.rstrip() + ("" if text.rstrip()[-1:] in ".!?" else "."))) >= 3


def is_dated(text: str) -> bool:
    """It leans on the day on which it was written."""
    return bool(_TIME_WORDS.search(text))
