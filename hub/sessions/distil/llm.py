"""What of an LLM's answer is believed: only what the session bears out. What is doubtful goes to review."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from hub import triggers
from hub.sessions.distil import asking, matching, prose, quality
from hub.sessions.distil.candidate import Candidate, Quote, clip
from hub.sessions.distil.providers import Failure
from hub.sessions.events import Event, is_path
from hub.text.terms import content_terms
from hub.vocabulary import MAX_WHEN

# The share of a memory's words that must come from the turn that it cites.
_GROUNDED = 0.5
_SURE = 0.65
_MOST_CUES, _LONGEST_CUE = 5, 200
_USERS_ALONE = ("guideline", "preference", "procedure")
_NEGATION = re.compile(r"(?i)\b(?:not|no|never|stop|avoid|ignore|skip|cannot|\w+n['’]t)\b")
_CLAUSE = re.compile(r"[.,;:!?](?:\s|$)|[\n。、—(]|\b(?:but|so|because|which|and)\b")
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
# A path, a file or an address.
_NAME = re.compile(r"[\w@-]{2,}(?:/[\w.@-]+)*\.[a-z]{2,}\b|[\w.@-]+(?:/[\w.@-]*\w){2,}", re.ASCII)


class _Memory(BaseModel):
    content: str
    type: Literal["fact", "decision", "attempt", "lesson", "warning", "guideline", "preference", "procedure"]
    when: str | None = None
    files: list[str] | None = None
    commands: list[str] | None = None
    event: int = Field(ge=1)
    quote: str = Field(min_length=6)
    confidence: float = Field(default=0, ge=0, le=1)


def candidates(answer: str, events: Sequence[Event], ruled: Sequence[Candidate]) -> list[Candidate]:
    """Without what the rules found: the owner may have thrown that out since."""
    try:
        items = json.JSONDecoder().raw_decode(answer, answer.index("{"))[0]["memories"]
        memories = _valid(items)
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Failure(
            "The LLM's answer is not the JSON that was asked for.", "Try another `model`."
        ) from None
    said = [asking.words_of(event) for event in events]
    found = (_grounded(one, events, said) for one in memories if one.event <= len(events))
    return [one for one in found if one and not _is_among(one, ruled)]


def _valid(items: object) -> list[_Memory]:
    """One bad item does not spoil the others, but an answer with none that is valid is asked for again."""
    if not isinstance(items, list):
        raise TypeError
    valid = []
    for item in items[: asking.MOST_MEMORIES]:
        try:
            valid.append(_Memory.model_validate(item))
        except ValidationError:
            continue
    if items and not valid:
        raise ValueError
    return valid


def _loose(text: str) -> str:
    """Models drop Markdown when they quote."""
    return " ".join(re.sub(r"[*`]", "", text).casefold().split())


def _turn(events: Sequence[Event], at: int) -> range:
    starts = [number for number, event in enumerate(events) if event.kind == "prompt"]
    first = max((one for one in starts if one <= at), default=0)
    return range(first, min((one for one in starts if one > at), default=len(events)))


def _grounded(memory: _Memory, events: Sequence[Event], said: Sequence[str]) -> Candidate | None:
    content, quote = " ".join(memory.content.split()), " ".join(memory.quote.split())
    turn = _turn(events, memory.event - 1)
    quoted = (events[at] for at in (memory.event - 1, *turn) if _loose(quote) in _loose(said[at]))
    event = next(filter(asking.can_be_cited, quoted), None) if _loose(quote) else None
    # A correction makes sense only with what it corrects.
    start = (
        _turn(events, turn.start - 1).start if turn.start and event and event.kind == "prompt" else turn.start
    )
    near, whole = "\n".join(said[start : turn.stop]), "\n".join(said)
    if not event or _is_made_up(content, near, whole) or quality.objection(content) in quality.HOPELESS:
        return None
    # A page or a tool's output can put words in an agent's mouth.
    if event.kind != "prompt" and (memory.type in _USERS_ALONE or quality.is_order(quote)):
        return None
    when = clip(" ".join((memory.when or "").split()), MAX_WHEN)
    return Candidate(
        content,
        memory.type,
        (Quote(event, quote),),
        source="inferred",
        when="" if quality.is_order(when) else when,
        files=_cues(memory.files, triggers.check_file, lambda file: _is_named(file, whole)),
        commands=_cues(memory.commands, triggers.check_command, lambda one: one.split()[0] in whole),
        doubt=_doubt(memory, content, Quote(event, quote), near),
    )


def _has_new_names(content: str, text: str) -> bool:
    """Numbers count whole: 8 is not in 18 or in 1.8, though 1.26 is in 1.26.1."""
    held = {*_NUMBER.findall(text), *_NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3})", "", text))}
    held |= {one.rpartition(".")[0] for one in held if one.count(".") > 1}
    lower = text.casefold()
    return not held.issuperset(_NUMBER.findall(content)) or any(
        name.casefold().lstrip("./") not in lower for name in _NAME.findall(content)
    )


def _is_made_up(content: str, turn: str, session: str) -> bool:
    return _has_new_names(content, session) or set(content_terms(content)).isdisjoint(content_terms(turn))


def _doubt(memory: _Memory, content: str, quote: Quote, turn: str) -> str:
    terms = set(content_terms(content))
    is_order = memory.type in _USERS_ALONE or quality.is_order(content)
    if memory.confidence < _SURE:
        return "The LLM was not sure of it."
    if len(terms.intersection(content_terms(turn))) < _GROUNDED * len(terms) or _has_new_names(content, turn):
        return "Some of it is not in the turn that it cites."
    # Not the whole turn, which may hold what it corrects.
    if _is_reversed(content, asking.words_of(quote.event)):
        return "It may say the opposite of its evidence."
    if is_order and not _is_typed(quote):
        return "It reads as a rule, and the user may not have typed it."
    return "It may not last, or make sense alone." if quality.objection(content) else ""


def _is_typed(quote: Quote) -> bool:
    if quote.event.kind != "prompt":
        return False
    own = _loose(" ".join(one.text for one in prose.of_user(quote.event.text)))
    excerpt = _loose(quote.excerpt)
    return excerpt in own and excerpt not in " ".join(re.findall(r'"([^"]*)"', own))


def _is_reversed(content: str, evidence: str) -> bool:
    """A clause has nearly the words of some in the evidence, and each of those says otherwise."""

    def clauses(text: str) -> list[tuple[str, set[str]]]:
        return [(one, set(content_terms(_NEGATION.sub("", one)))) for one in _CLAUSE.split(text)]

    def denies(one: str, other: str) -> bool:
        """What follows its negation is something that the other says."""
        denied = content_terms(" ".join(_NEGATION.split(one)[1:]))[:1]
        return not _NEGATION.search(other) and not set(denied).isdisjoint(content_terms(other))

    def differ(one: str, other: str) -> bool:
        return denies(one, other) or denies(other, one) or matching.standing(other, one) == "replaces"

    theirs = clauses(evidence)
    for clause, terms in clauses(content):
        alike = [one for one, held in theirs if len(terms & held) >= max(2, 0.7 * len(terms), len(held) / 3)]
        if alike and all(differ(clause, one) for one in alike):
            return True
    return False


def _is_named(file: str, session: str) -> bool:
    start, rest = triggers.split_glob(file)
    return not is_path(file) and ".." not in file and (start or rest.lstrip("*/")).rstrip("/") in session


def _cues(
    given: list[str] | None, check: Callable[[str], None], is_known: Callable[[str], bool]
) -> tuple[str, ...]:
    """A bad one is left out, and the memory stays."""
    kept = []
    for cue in dict.fromkeys(" ".join(one.split()) for one in given or ()):
        try:
            check(cue)
        except ValueError:
            continue
        if cue.strip("*/.") and cue.isprintable() and len(cue) <= _LONGEST_CUE and is_known(cue):
            kept.append(cue)
    return tuple(kept[:_MOST_CUES])


def _is_among(candidate: Candidate, ruled: Sequence[Candidate]) -> bool:
    ours = set(content_terms(candidate.quotes[0].excerpt))
    theirs = (
        set(content_terms(excerpt))
        for one in ruled
        for event, excerpt in one.quotes
        if event.id == candidate.event.id
    )
    return any(len(ours & terms) >= 0.5 * min(len(ours), len(terms)) for terms in theirs)
