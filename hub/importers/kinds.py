"""Other tools' words for types and relations, in ours."""

import re
import unicodedata

from hub.vocabulary import RELATIONS, TYPES

_TYPES = {
    **{name: name for name in TYPES},
    **dict.fromkeys(("note", "observation", "factual", "memory", "general"), "fact"),
    **dict.fromkeys(("error", "bug", "fix", "bugfix"), "error_pattern"),
    **dict.fromkeys(("learning", "insight", "pattern", "conclusion", "discovery"), "lesson"),
    **dict.fromkeys(("rule", "convention", "instruction", "feedback"), "guideline"),
    **dict.fromkeys(("reference", "document", "link", "tool"), "resource"),
    **dict.fromkeys(("company", "organisation", "team"), "organization"),
    **dict.fromkeys(("task", "todo"), "goal"),
    "location": "place",
    "user": "preference",
}


def _word(theirs: object) -> str:
    plain = unicodedata.normalize("NFKC", str(theirs or "")).strip(" .").lower()
    return re.sub(r"[\s-]+", "_", plain)


def type_of(theirs: object) -> str | None:
    return _TYPES.get(_word(theirs))


def leftover(theirs: object) -> list[str]:
    """A type that has no match here survives as a tag."""
    return [str(theirs)] if theirs and type_of(theirs) is None else []


def relation_of(theirs: object) -> str:
    return _word(theirs) if _word(theirs) in RELATIONS else "related"
