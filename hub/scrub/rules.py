"""A rule, and how it searches a text.

Shipped patterns run on `re`, and are written to take linear time. Users' patterns run on RE2, which cannot
backtrack.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from importlib import import_module
from typing import Any

from hub.scrub.hit import MASK, Check, Finder, Hit

# The module of each check and finder. They are imported on first use.
CHECKS = {
    **dict.fromkeys(("card", "email", "iban", "ip_address", "luhn", "phone", "ssn"), "personal"),
    **dict.fromkeys(("named_credential", "named_password", "password"), "names"),
    **dict.fromkeys(("braced_password", "unusual_password"), "names"),
    **dict.fromkeys(("basic_auth", "encoded_key", "encoded_login", "filled", "key_body", "random"), "values"),
    **dict.fromkeys(("below_label", "column", "html_column", "inserted", "labelled"), "layouts"),
    **dict.fromkeys(("in_row", "manifest", "printed", "sibling_credential", "sibling_password"), "layouts"),
    "marked": "private",
}
_CONTEXT_REACH = 200
_MANY_MATCHES = 1000
_WINDOW = 1024


class Rule:
    def __init__(
        self,
        *,
        kind: str,
        group: str,
        patterns: Sequence[str],
        keywords: Sequence[str] = (),
        context: Sequence[str] = (),
        check: str = "",
        finders: Sequence[str] = (),
        preset: str = "default",
        at_keyword: bool = False,
        generic: bool = False,
        match: Sequence[str] = (),
        no_match: Sequence[str] = (),
    ) -> None:
        self.kind = kind
        self.group = group
        self.patterns = patterns
        self.keywords = keywords
        self.context = [word.lower() for word in context]
        self.check = check
        self.finders = finders
        self.preset = preset
        self.at_keyword = at_keyword
        self.generic = generic
        self.match = match
        self.no_match = no_match

    @cached_property
    def compiled(self) -> list[re.Pattern[str]]:
        return [re.compile(pattern, re.ASCII) for pattern in self.patterns]

    @cached_property
    def _check(self) -> Check | None:
        return _imported(self.check) if self.check else None

    @cached_property
    def _finders(self) -> list[Finder]:
        return [_imported(name) for name in self.finders]

    def spans(self, text: str, places: Sequence[int], step: Callable[[], None]) -> Iterator[tuple[int, int]]:
        """`places` are the offsets of this rule's keywords. `step` is called for each candidate."""
        for finder in self._finders:
            for start, end in finder(self.kind, text, _stepped(places, step)):
                if self._accepts(hit := Hit(text, start, start, end, {})):
                    yield hit.start, hit.end
        for pattern in self.compiled:
            position = 0
            if self.at_keyword:
                for place in places:
                    step()
                    if place >= position and (match := pattern.match(text, place)):
                        hit = _hit(text, match)
                        if self._accepts(hit):
                            yield hit.start, hit.end
                            position = hit.end
                continue
            while match := pattern.search(text, position):
                step()
                hit = _hit(text, match)
                if self._accepts(hit):
                    yield hit.start, hit.end
                    position = hit.end
                elif "secret" in pattern.groupindex:  # A rejected value may hold the start of a real one.
                    position = max(match.start("secret"), match.start() + 1)
                else:
                    position = match.end()

    def _accepts(self, hit: Hit) -> bool:
        if self.context:
            near = f"{hit.before(_CONTEXT_REACH)} {hit.after(_CONTEXT_REACH)}".lower()
            if not any(word in near for word in self.context):
                return False
        if self._check and not self._check(hit):
            return False
        value = hit.value
        if MASK not in value:
            return bool(value)
        if not any(map(str.isalnum, value)):  # Only markers and punctuation: the work of an earlier scrub.
            return False
        # A marker is taken whole or not at all.
        while hit.text[hit.start] == hit.before(1) == MASK:
            hit.start -= 1
        while hit.text[hit.end - 1] == hit.after(1) == MASK:
            hit.end += 1
        return True


class UserRule(Rule):
    @cached_property
    def compiled(self) -> list[Any]:
        import re2  # type: ignore[import-untyped]

        options = re2.Options()
        options.log_errors = False
        try:
            return [re2.compile(pattern, options) for pattern in self.patterns]
        except re2.error as error:
            # The rest of RE2's message quotes the pattern, which may spell out a secret.
            cause = error.args[0].decode(errors="replace").split(":")[0]
            raise ValueError(f"has a pattern that RE2 cannot read ({cause})") from None

    def spans(self, text: str, places: Sequence[int], step: Callable[[], None]) -> Iterator[tuple[int, int]]:
        text = text.encode(errors="replace").decode()  # RE2 cannot take a lone surrogate.
        for pattern in self.compiled:
            for offset, match in _matches(pattern, text):
                step()
                hit = _hit(text, match, offset)
                if self._accepts(hit):
                    yield hit.start, hit.end


def _imported(name: str) -> Any:
    return getattr(import_module(f"hub.scrub.{CHECKS[name]}"), name)


def _stepped(places: Sequence[int], step: Callable[[], None]) -> Iterator[int]:
    for place in places:
        step()
        yield place


def _matches(pattern: Any, text: str) -> Iterator[tuple[int, Any]]:
    """Each RE2 search may read to the end of the text, so after very many the rest is read in windows."""
    for count, match in enumerate(pattern.finditer(text)):
        yield 0, match
        if count == _MANY_MATCHES:
            break
    else:
        return
    for offset in range(match.start(), len(text), _WINDOW):
        # A window has a character of margin, so that `\b` and `^` see no false edge.
        margin = max(0, offset - 1)
        for found in pattern.finditer(text[margin : offset + 2 * _WINDOW], offset - margin):
            if margin + found.start() >= offset + _WINDOW:
                break
            yield margin, found


def _hit(text: str, match: re.Match[str], offset: int = 0) -> Hit:
    groups = match.groupdict()
    start, end = match.span(match.re.groupindex["secret"] if groups.get("secret") is not None else 0)
    return Hit(text, offset + match.start(), offset + start, offset + end, groups)
