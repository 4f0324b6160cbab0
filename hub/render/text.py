"""Stored text cannot break out of its quote, or drive a terminal."""

import re
from typing import Any

from hub.vocabulary import SHORT_ID

Json = dict[str, Any]

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def safe(text: str) -> str:
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def line(text: object) -> str:
    return safe(" ".join(str(text).split()))


def quote(text: str) -> str:
    return "\n".join(f"> {safe(part)}".rstrip() for part in text.splitlines() or [""])


def count(number: int, one: str = "memory", many: str = "") -> str:
    return (
        f"{number:,} {one if number == 1 else many or (one[:-1] + 'ies' if one.endswith('y') else one + 's')}"
    )


def moment(stored: str) -> str:
    return stored[:16].replace("T", " ") + " UTC"


def short(*ids: str) -> str:
    return ", ".join(id[:SHORT_ID] for id in ids)
