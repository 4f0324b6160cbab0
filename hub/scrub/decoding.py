"""A second reading of a text, with escapes undone and invisible characters dropped."""

import re
from bisect import bisect_right
from functools import cache

_INVISIBLE = (
    "\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\U000e0000-\U000e007f"
)
_SPACES = "\u00a0\u2000-\u200a\u202f\u3000"
_DASHES = "\u2010-\u2013\u2212"
_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}
_NAMED = _LETTERS | {"quot": '"', "apos": "'", "amp": "&", "lt": "<", "gt": ">", "nbsp": " "}


@cache
def _escapes() -> re.Pattern[str]:
    # Escapes nest (JSON in JSON, a URL in a URL), hence the repeats.
    return re.compile(
        rf"""(?=[\\%&\x1b\x80-\U0010ffff])(?:
          (?P<drop>(?:\x1b|\\u001[bB]|\\x1[bB]|\\033)\[[0-9;]{{0,20}}[mK] | [{_INVISIBLE}]+ | \\\r?\n)
        | \\{{1,8}}+(?:(?P<letter>[nrt]) | (?P<same>["'/_*@.-]) | u(?P<unicode>[0-9a-fA-F]{{4}}))
        | %(?:25){{0,3}}(?P<percent>[0-7][0-9a-fA-F])
        | &(?:(?P<entity>quot|apos|amp|lt|gt|nbsp)
            | \#(?P<decimal>[0-9]{{2,5}}) | \#x(?P<hex>[0-9a-fA-F]{{2,4}}));
        | (?P<wide>[\uff01-\uff5e]) | (?P<space>[{_SPACES}]) | (?P<dash>[{_DASHES}])
        | (?P<single>[\u2018\u2019]) | (?P<double>[\u201c\u201d]))""",
        re.VERBOSE,
    )


def _plain(match: re.Match[str]) -> str:
    form = match.lastgroup or ""
    code = match[form]
    if form in ("letter", "entity"):
        return _NAMED[code]
    if form in ("unicode", "percent", "hex", "decimal"):
        character = chr(int(code, 10 if form == "decimal" else 16))
        again = _escapes().fullmatch(character)
        return _plain(again) if again else character
    if form == "wide":
        return chr(ord(code) - 0xFEE0)
    return {"drop": "", "same": code, "space": " ", "dash": "-", "single": "'", "double": '"'}[form]


def may_hide(text: str) -> bool:
    return not text.isascii() or "\\" in text or "%" in text or "&" in text or "\x1b" in text


class Decoded:
    def __init__(self, source: str) -> None:
        pieces: list[str] = []
        # Stretches that map one to one: where each starts here, and in the source.
        self._here = [0]
        self._there = [0]
        self._escape_ends: dict[int, int] = {}
        self._insides: set[int] = set()
        done = length = 0
        for match in _escapes().finditer(source):
            start, end = match.span()
            plain = _plain(match)
            pieces += source[done:start], plain
            length += start - done + len(plain)
            if plain:
                self._escape_ends[length] = end
            self._insides.update(range(start + 1, end))
            self._here.append(length)
            self._there.append(end)
            done = end
        self.text = "".join(pieces) + source[done:]

    def _offset(self, place: int) -> int:
        stretch = bisect_right(self._here, place) - 1
        return self._there[stretch] + place - self._here[stretch]

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        return self._offset(start), self._escape_ends.get(end) or self._offset(end - 1) + 1

    def splits_escape(self, source_offset: int) -> bool:
        return source_offset in self._insides
