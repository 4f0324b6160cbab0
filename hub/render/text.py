"""Stored text cannot break out of its quote, pass for the hub's words, hide, or drive a terminal."""

import json
import re
from collections.abc import Callable
from typing import Any

from hub.vocabulary import INJECTION_TAG, SHORT_ID

Json = dict[str, Any]
# By operation. Each takes that operation's reply.
Renderers = dict[str, Callable[[Any], str]]

# Controls, and what Unicode calls default-ignorable: a model reads these, and a person sees nothing.
# dashboard/dom.js has the same two patterns.
_UNSEEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    r"\u2028-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3"
    r"\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
# Where they are spelling: a joiner or mark in a script that needs one, an emoji, a keycap, three flags.
_SPELLING = re.compile(
    r"(?<=[\u0590-\u1cff\ufb1d-\ufefc])[\u061c\u180b-\u180f\u200b-\u200f]"
    r"|(?<=[\xa9\xae\u203c-\u3299\U0001f000-\U0001faff])(?:[\ufe0e\ufe0f]\u200d?|\u200d)"
    r"|(?<=[#*0-9])\ufe0f(?=\u20e3)"
    r"|(?<=\U0001f3f4)\U000e0067\U000e0062"
    r"(?:\U000e0065\U000e006e\U000e0067|\U000e0073\U000e0063\U000e0074|\U000e0077\U000e006c\U000e0073)\U000e007f"
)
# The start of a tag that holds injected text: the hub's own, or one that a client puts around it.
_FRAME = re.compile(rf"<(?=[\s/]*(?:{INJECTION_TAG}|hook_context|system-reminder))", re.IGNORECASE)
_LIKE_OURS = re.compile(rf"{_FRAME.pattern}|\[(?=\s*[0-9a-f]{{6,32}}\s*\])", re.IGNORECASE)
_BARE = re.compile(r"(?!.*\bby\s)[\w .,:/\\~@+#'()-]*", re.IGNORECASE)


def _revealed(text: str, escape: Callable[[str], str]) -> str:
    def show(run: re.Match[str]) -> str:
        spelling = _SPELLING.match(text, run.start())
        return run[0] if spelling and spelling.end() == run.end() else escape(run[0])

    return _UNSEEN.sub(show, text)


def _code(match: re.Match[str]) -> str:
    return f"\\x{ord(match[0]):02x}"


def safe(text: str) -> str:
    return _revealed(text, lambda run: ascii(run)[1:-1])


def safe_json(document: str) -> str:
    """The same value, with JSON's escapes for what cannot be seen."""
    return _revealed(document, lambda run: json.dumps(run)[1:-1].replace("\x7f", "\\u007f"))


def line(text: object) -> str:
    """One line of the hub's. A name in it can neither show as a memory's id nor close a block."""
    return _LIKE_OURS.sub(_code, safe(" ".join(str(text).split())))


def byline(id: str, text: str) -> str:
    """The only way to start a line with an id."""
    return f"[{short(id)}] {line(text)}"


def label(text: object, *, quoted: bool = False) -> str:
    """A name among the hub's words. It is in quotes if it could pass for some of them."""
    name = line(text)
    return name if _BARE.fullmatch(name) and not quoted else '"' + re.sub('["·]', _code, name) + '"'


def quote(text: str) -> str:
    return "\n".join(f"> {safe(part)}".rstrip() for part in text.splitlines() or [""])


def block(text: str) -> str:
    """For injection into an agent's context. Nothing in it can end it."""
    return f"<{INJECTION_TAG}>\n{_FRAME.sub(_code, text)}\n</{INJECTION_TAG}>"


def count(number: int, one: str = "memory", many: str = "") -> str:
    return (
        f"{number:,} {one if number == 1 else many or (one[:-1] + 'ies' if one.endswith('y') else one + 's')}"
    )


def moment(stored: str) -> str:
    return stored[:16].replace("T", " ") + " UTC"


def short(*ids: str) -> str:
    return ", ".join(id[:SHORT_ID] for id in ids)
