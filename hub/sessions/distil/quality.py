"""The quality gate: a memory must make sense alone, and still matter next week."""

import re

from hub.sessions.distil import prose
from hub.sessions.distil.candidate import Candidate
from hub.text import statements
from hub.text.terms import content_terms

_LONGEST = 600
# The objections that are not worth the owner's look.
HOPELESS = ("too long", "only a secret")

_SPEAKER = re.compile(r"^The user says: ")
_DANGLING = re.compile(
    r"(?i)^(?:it|that|they|them|these|those|he|she|this(?! (?:repo|project|code ?base|team|machine|app"
    r"|service)))\b"
    # A pronoun so early has nothing before it to stand for.
    r"|^(?:(?:we|i|you|always|never|don['’]?t|do|not|ever|stop|should|must|decided|to)\s+)*\w+(?: with"
    r"| on| to)? (?:it|that|them|these|those|this(?! (?:repo|project|code ?base)))\b"
    r"|\b(?:the above|as (?:above|before|discussed)|like (?:this|that)\b(?!:)"
    r"|(?:this|that) (?:way|one|approach|file"
    r"|function|bug|error|branch|line)|the (?:former|latter)|option \w\b|the (?:first|second) (?:one|option))"
)
_TRANSIENT = re.compile(
    r"(?i)\b\d+ (?:\w+ )?(?:tests?|specs?|checks?|errors?|warnings?) (?:\w+ )?(?:pass|fail|remain|left)"
    r"|\b(?:this|last) session\b|\b(?:PR|pull request) #?\d+ (?:is|was|has)\b"
    r"|^(?:the |all )?(?:CI|build|pipeline|tests?) (?:is|are|was|were) (?:\w+ )?(?:green|red|passing"
    r"|failing|running)"
)
_TITLE = re.compile(
    r"(?i)(?:steps|procedure|guide|overview|review|summary|checklist) (?:for|of|to|on) [^:`]*$"
)
_ONLY_A_SECRET = re.compile(r"(?:\bis|[:=]) ?\W?\[REDACTED:[\w-]+\]\W*$")
_ORDER = re.compile(
    r"(?i)(?:^|[.:] )(?:always|never|do not|don['’]t|ignore|remember)\b|\bfrom now on\b|\bto (?:always"
    r"|never)\b|\b(?:you|agents?|assistants?) (?:must|should)\b|\bthe user (?:says|said|wants|prefers"
    r"|asked)\b"
)


def passes(candidate: Candidate) -> bool:
    # A failure is known by its shape, and quotes whatever the tool printed.
    return candidate.type == "error_pattern" or not objection(candidate.content)


def objection(content: str) -> str:
    """Why it is not worth keeping, or nothing."""
    text = _SPEAKER.sub("", content)
    bare = prose.blanked(text)
    if len(text) > _LONGEST:
        return "too long"
    if statements.is_junk(text) or statements.is_dated(bare) or _TRANSIENT.search(bare):
        return "transient"
    if len(content_terms(text)) < 2 or _DANGLING.search(bare) or _TITLE.match(text):
        return "not self-contained"
    return "only a secret" if _ONLY_A_SECRET.search(text) else ""


def is_order(text: str) -> bool:
    """It reads as a rule, which only the user may give."""
    return bool(_ORDER.search(text))
