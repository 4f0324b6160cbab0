"""What the writer marked as private. A tag that is closed always counts."""

import re
from collections.abc import Iterable

from hub.scrub.hit import Spans

_TAG = re.compile(r"(?i)<(/?)private(?:\s[^<>]{0,200})?>")
_OPENING = re.compile(r"(?i)<private(?:\s++[\w-]{1,30}+=[^<>]{0,150}+|\s*+)>")
_GOES_ON = re.compile(r" (?:and|or|in place of|instead of|so|when)\b|[.,)](?:\s|\Z)")
_NAMED = re.compile(r" (?:tags?|elements?|components?)\b| [^\n.]{0,80}<(?:public|protected)>")
_ITEM = re.compile(r"([ \t]*+)(?:[-*+]|\d{1,3}[.)]) ")


def marked(kind: str, text: str, places: Iterable[int]) -> Spans:
    opened: list[re.Match[str]] = []
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opened.append(tag)
        elif opened and _is_used(text, first := opened.pop()):
            yield first.start(), tag.end()
    done = 0
    for tag in opened:
        if _is_used(text, tag) and not _is_named(text, tag):
            item = _list_item(text, tag)
            if item is None:
                yield tag.start(), len(text)
                return
            if tag.start() >= done:
                # The item goes on for as long as its lines are not a heading or the next item.
                edge = rf"(?:\r?\n){{1,2}}(?:[ \t]{{0,{len(item[1])}}}(?:[-*+]|\d{{1,3}}[.)]) |#{{1,6}} )"
                found = re.compile(edge).search(text, tag.end())
                done = found.start() if found else len(text)
                yield tag.start(), done


def _is_used(text: str, tag: re.Match[str]) -> bool:
    quoted = text[tag.start() - 1 : tag.start()] == text[tag.end() : tag.end() + 1] == "`"
    return not quoted and _OPENING.fullmatch(tag[0]) is not None


def _is_named(text: str, tag: re.Match[str]) -> bool:
    """A type argument, a component, or talk about the tag."""
    before = text[max(0, tag.start() - 2) : tag.start()]
    if tag[0] == "<Private>" and before.isascii():
        if before[-1:].isalnum() and not text[tag.end() : tag.end() + 1].isalnum():
            return True
        if before[:1].isalpha() and _GOES_ON.match(text, tag.end()):
            return True
    return _NAMED.match(text, tag.end()) is not None


def _list_item(text: str, tag: re.Match[str]) -> re.Match[str] | None:
    """The item in whose sentence the tag stands as a word. It says nothing about the other items."""
    start = text.rfind("\n", max(0, tag.start() - 1000), tag.start()) + 1
    is_word = re.fullmatch(r"[^\W\d] ", text[max(0, tag.start() - 2) : tag.start()]) and re.match(
        r"[ .,)]", text[tag.end() : tag.end() + 1]
    )
    return _ITEM.match(text, start) if is_word and tag.start() - start < 1000 else None
