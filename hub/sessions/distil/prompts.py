"""What the user says to remember, and their standing instructions, corrections and decisions."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hub.sessions.distil import prose
from hub.sessions.distil.candidate import Candidate, Quote
from hub.sessions.distil.prose import Sentence
from hub.sessions.events import Event

# Past this much prose, some of it is likely pasted with nothing to show so.
_TYPED = 1500
_FOR_ONE_TASK = "It may be about one task only."


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("'", "['’]"), re.IGNORECASE)


_LEAD = _cue(
    r"(?:(?:and|also|but|so|btw|by the way|oh|ok(?:ay)?|ugh|hey|please|pls|actually|again|just|thanks|great"
    r"|one more thing|heads up|fyi|important|no(?=[,.!:]| -)|nope|wait"
    r"|(?:can|could) you(?= (?:please )?remember))\b[\s,:.!—–-]*)+"
)
_REMEMBER = _cue(
    r"(?:(?:always )?remember|(?:keep|bear) in mind|don't forget|make a note|take note|memori[sz]e)"
    r"(?: this)?(?: for (?:next time|later|the future))?"
    r"(?: that |\s*[:,—–-]\s+| (?=(?:we|our|i|my|to always|to never)\b))(?:to (?=always|never))?"
    r"|(?:note that|for future reference|for the record|for next time)[\s,:]+(?:that )?"
)
# A sentence that asks for the one before it to be remembered.
_REMEMBER_THAT = _cue(
    r"(?:please )?(?:remember (?:that|this)|keep (?:that|this) in mind)(?: for [\w ]+)?[.!]?$"
)
_REMEMBER_AFTER = _cue(r"[,;—–-]\s*(?:so |please )*remember (?:that|this)[.!]?$")
_STANDING = _cue(
    r"(?:from (?:now|here) on(?: out)?|going forward|as a (?:general )?rule)[\s,:]+(?:please )?"
    # These two also open a forecast or an impression.
    r"|in (?:(?:the )?future|general)[\s,:]+(?:please |(?!(?:the|an?|it|we|i|there|things|users)\b))"
)
_STANDING_AFTER = _cue(r",? (?:from (?:now|here) on|going forward)(?=[.!,]|$)")
_HERE = _cue(
    r"\b(?:in|for|across|throughout|on) (?:this|our|the whole) (?:repo(?:sitory)?|code ?base|project|team"
    r"|monorepo)\b"
)
# What one says of a symptom or a mood with the same words as of a rule.
_NO_RULE = (
    r"(?!(?:mind|seen|heard|been|had|got|get|end|ended|knew|know|thought|forget|remember|see|seem|have(?! to)"
    r"|need|want|care|understand|think|happy|nice|good|the same|\w+[^sui\W]s|\w+[^e\W]ed)\b)"
)
_ALWAYS = _cue(
    r"(?:(?:make sure (?:to|you)|be sure to|you (?:should|must)|i want you to) )?"
    rf"(?:always|never) {_NO_RULE}\S"
    r"|(?:don't|do not) ever "
    r"|(?:whenever|every time|each time|any ?time) you [^,]+, (?!(?:it|the|i|they|you|we|there)\b)"
    r"|(?:when|whenever|before|after) (?:you |we |\w+ing )[^,]+, (?:please )?(?:always|never) "
    r"|stop (?:using|adding|writing|putting|creating|committing|pushing|mocking|asking|suggesting) "
    r"|use \S+ (?:for (?:all|everything)|everywhere)\b"
)
_WE = _cue(
    rf"we (?:always|never|only ever) {_NO_RULE}\S|we (?:prefer|no longer) |our (?:convention|policy|rule) is "
    r"|we (?:don't|do not) (?:use|allow|commit|deploy|mock|push|merge|put|write|edit) "
    r"|we (?:only )?use .*(?:, not |\b(?:here|instead of|rather than|for all|for every|everywhere)\b)"
    r"|(?:don't|do not) use \S+(?: here)?[,;] we use |i (?:always|never|only) use "
)
_OBLIGATION = _cue(r"\b(?:must|should|shall) (?:always|never)\b|\b(?:is|are) (?:never|not) allowed\b")
_GENERAL = _cue(r"\b(?:always|never|must|ha(?:s|ve) to|we (?:use|keep|put|write|follow|run))\b")
# With one of these, an obligation is about a kind of thing, and not about the code at hand.
_OF_A_KIND = _cue(r"(?:all|every|any|no) |(?!the |this |its |his )(?:\S+ ){0,2}?\w+[^s\W]s\b")
_PREFERENCE = _cue(
    r"i(?: (?:really|generally|usually|always|strongly|much))? (?:prefer|hate|dislike|can't stand) "
    r"(?!to (?:wait|leave|skip)|how |when |the (?:first|second|other|last|old|new)|option )"
)
_DECISION = _cue(
    r"(?:we|i)(?:'ve| have)? (?:decided|agreed|settled on|chose|chosen|standardi[sz]ed on"
    r"|(?:switched|moved|migrated) (?:from .* to|to .* (?:because|since)|off|away))\b"
    r"|(?:let's (?:go with|stick with|use)|we(?:'ll| will) (?:go with|use)"
    r"|we're going with) .* (?:because|since) "
)
_CORRECTION = _cue(r"(?:use|prefer) .*(?:, not | instead of | rather than )|(?:don't|do not) use .*[,;] use ")
_ONE_OFF = _cue(
    r"\b(?:for now|today|tonight|this time|this once|right now|at the moment|temporarily|yet|until (?:i|we)"
    r"|(?:for|in|during|on) this (?:one|pr|pull request|task|session|change|commit|ticket|branch|run|demo"
    r"|test|refactor\w*|function|case|chat|conversation))\b"
)
_HEDGE = _cue(r"\b(?:maybe|perhaps|might|i (?:think|guess|wonder)|not sure|what if)\b")
_BUILDS = _cue(r"(?:can you |could you )?(?:add|build|implement|create|write|make|design|generate) ")
_NEXT_TASK = _cue(r"(?:[,;] (?:and )?| and )(?:then|now|can you|could you|please) ")
_EXPLAINS = _cue(
    r"(?:otherwise|because|(?:it|they|that) (?:\w+s|will|can|get|break|are)|we (?:got|had|lost))\b"
)
_IMPERATIVE = _cue(
    r"(?:always|never|don't|do not|use|run|keep|avoid|stop|prefer)\b|.*\b(?:must|should|never)\b"
)
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me)\b|^i\b")


class _Finding(NamedTuple):
    text: str
    type: str
    doubt: str = ""


def read(events: Sequence[Event]) -> Iterator[Candidate]:
    for event in events:
        if event.kind != "prompt":
            continue
        sentences = prose.of_user(event.text)
        is_long = sum(len(one.text) for one in sentences) > _TYPED
        specifying = objecting = False
        for sentence, following in zip(sentences, [*sentences[1:], None], strict=False):
            if following and _REMEMBER_THAT.match(following.bare):
                sentence = sentence._replace(announced=True)
            lead = _LEAD.match(sentence.bare)
            objecting |= bool(lead and re.search(r"(?i)\b(?:no|nope|again)\b", lead[0]))
            own = _from(sentence, lead.end() if lead else 0)
            found = _find(own, specifying=specifying, objecting=objecting)
            specifying |= bool(_BUILDS.match(own.bare))
            # Only a request to remember may be put as a question.
            if not found or (sentence.bare.endswith("?") and not (lead and "you" in lead[0].lower())):
                continue
            content = prose.statement(found.text.rstrip("?"))
            reason = following.text if following and _explains(following) else ""
            yield Candidate(
                # Its reader would take "I" for the agent.
                f"The user says: {content}" if _FIRST_PERSON.search(prose.blanked(content)) else content,
                found.type,
                (Quote(event, f"{sentence.text} {reason}".strip()),),
                source="stated",
                detail=reason,
                doubt=found.doubt or ("It is from a long prompt, and may have been pasted." * is_long),
            )


def _from(sentence: Sentence, start: int, end: int | None = None) -> Sentence:
    return Sentence(sentence.text[start:end], sentence.bare[start:end], sentence.announced)


def _explains(sentence: Sentence) -> bool:
    return bool(_EXPLAINS.match(sentence.bare)) and not sentence.bare.endswith("?")


def _find(sentence: Sentence, *, specifying: bool, objecting: bool) -> _Finding | None:
    text, bare, announced = sentence
    if _ONE_OFF.search(bare) or _HEDGE.search(bare):
        return None
    if cue := _REMEMBER.match(bare):
        found = _remembered(_from(sentence, cue.end()))
        # "Note that" mostly points out something about the task at hand.
        is_aside = cue[0].lower().startswith("note") and (specifying or found.type == "fact")
        return None if is_aside else found
    if cue := _REMEMBER_AFTER.search(bare):
        return _remembered(_from(sentence, 0, cue.start()))
    if cue := _STANDING.match(bare):
        return _rule(text[cue.end() :])
    if cue := _STANDING_AFTER.search(bare):
        return _rule(text[: cue.start()] + text[cue.end() :])
    if _DECISION.match(bare):
        return _Finding(text, "decision")
    if announced or _WE.match(bare) or _PREFERENCE.match(bare):
        return _rule(text)
    if _HERE.search(bare) and _GENERAL.search(bare):
        return _rule(text)
    if _ALWAYS.match(bare) or (_OBLIGATION.search(bare) and _OF_A_KIND.match(bare)):
        # "Add an export. Always quote the fields." specifies a feature.
        return _Finding(text, "guideline", _FOR_ONE_TASK * specifying)
    if objecting and _CORRECTION.match(bare):
        return _Finding(text, "guideline", "" if _HERE.search(bare) else _FOR_ONE_TASK)
    return None


def _rule(text: str) -> _Finding:
    return _Finding(text, "preference" if re.match(r"(?i)i\b", text) else "guideline")


def _remembered(sentence: Sentence) -> _Finding:
    text, bare, _ = sentence
    if _IMPERATIVE.match(bare) or _WE.match(bare) or _PREFERENCE.match(bare):
        # In "always build, then test", the second step is part of the rule.
        return _rule(text)
    if task := _NEXT_TASK.search(bare):
        text = text[: task.start()]
    return _Finding(text, "decision" if _DECISION.match(bare) else "fact")
