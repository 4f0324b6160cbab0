"""Changes that keep most of an input's structure, which random bytes seldom do."""

import json
import re
from random import Random

LONGEST = 60_000
_TEXTS = [
    *("", " ", "\0", "\ud800", "\x1b[2J", "\u2028", "\ufeff", "İß٣²", "{}", "{0}", "%s", "*", "'", '"', "\\"),
    *("..", "/", "~", "a/b", "file://[", "hub", "owner", "global", "name:", "nan", "1e999", "9" * 5000),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "1969-12-31", "2025-02-30", "99999y"),
    *("content", "state", "pin", "feedback", "validity", "link", "evidence", "project", "domain", "briefing"),
    *("erase", "progress", "document", "checkpoint", "error_pattern", "goal", "canonical", "ephemeral"),
]
_VALUES = [
    *(None, True, False, 0, -1, 1.5, 1e308, -1e308, 10**30, 10**400, float("nan"), float("inf")),
    *([], {}, [[]], [None], [1], [{}], [""], {"": None}, {"kind": []}),
]
_TOKENS = [
    *(text.encode(errors="surrogatepass") for text in _TEXTS),
    *(bytes([mark]) for mark in b"\n\r\t[]{}(),:;=#|>-`.@<"),
    *(b"\r\n", b"//", b"/*", b"*/", b'"""', b"'''", b"```", b"- ", b"1. ", b"<!--", b"\\u", b"null", b"\xff"),
]
_PIECE = re.compile(rb"\w+|\s+|.", re.DOTALL)


def mutate(data: bytes, seeds: list[bytes], rng: Random) -> bytes:
    if rng.random() < 0.75 and (values := _parsed(data)):
        donors = _places([values, _parsed(rng.choice(seeds))])
        for _ in range(rng.choice([1, 1, 2, 3])):
            _change(values, donors, rng)
        return "\n".join(map(json.dumps, values)).encode()
    pieces = _PIECE.findall(data) or [b""]
    start = rng.randrange(len(pieces))
    end = start + rng.choice([0, 1, 1, 2, 3, 8])
    other = _PIECE.findall(rng.choice(seeds))
    at = rng.randrange(len(other))
    new = rng.choice(
        [b"", rng.choice(_TOKENS), rng.choice(_TOKENS), b"".join(other[at : at + rng.randrange(12)])]
    )
    if rng.random() < 0.04:
        # A long repeat shows what is quadratic, and what recurses.
        unit = b"".join(pieces[start:end]) + new or b" "
        new = unit * (max(0, LONGEST - len(data)) // len(unit))
    return b"".join([*pieces[:start], new, *pieces[end:]])


def _parsed(data: bytes) -> list:
    """The values of JSON or JSON Lines that is shallow enough to change."""
    for texts in ([data], data.splitlines()):
        try:
            return [json.loads(text) for text in texts] if data.count(b"[") < 400 else []
        except (ValueError, RecursionError):
            continue
    return []


def _places(value) -> list:
    found, waiting = [], [value]
    while waiting:
        holder = waiting.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            found.append((holder, key))
            if isinstance(holder[key], dict | list):
                waiting.append(holder[key])
    return found


def _change(values: list, donors: list, rng: Random) -> None:
    holder, key = rng.choice(_places(values) or [({0: 0}, 0)])
    source, name = rng.choice(donors)
    old, way = holder[key], rng.random()
    if way < 0.1 and isinstance(holder, dict):
        holder[f"{key}_"] = holder.pop(key)
        return
    if way < 0.4:
        new = rng.choice(_VALUES)
    elif way < 0.7:
        new = rng.choice(_TEXTS)
        new = rng.choice([new, new, old + new, (old[:9] + new) * 3000]) if isinstance(old, str) else new
    elif way < 0.73:
        new = json.loads("[" * (depth := rng.choice([31, 60, 150, 300])) + "]" * depth)
    else:
        new = source.get(name) if isinstance(source, dict) else source[name]
        key = name if isinstance(holder, dict) and isinstance(name, str) and rng.random() < 0.5 else key
    holder[key] = json.loads(json.dumps(new))
