"""Edits JSON that may have comments and trailing commas, touching only the text that has to change."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from hub.vocabulary import is_deeper

Keys = Sequence[str | int]

_GAP = re.compile(r"(?:[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/|(?!))*+", re.DOTALL)
_SAME_LINE = re.compile(r"(?:[ \t]*(?://[^\r\n]*|/\*.*?\*/)|(?!))*+(?:[ \t]+(?=[\r\n]))?", re.DOTALL)
_SCALAR = json.JSONDecoder().raw_decode
MAX_DEPTH = 100


@dataclass(slots=True)
class _Node:
    start: int
    end: int = 0
    value: Any = None
    # As a member: where its key starts, and where its comma is.
    head: int = 0
    comma: int | None = None
    key: str | int = 0
    members: list["_Node"] = field(default_factory=list)


def loads(text: str) -> Any:
    """A file with nothing but space and comments counts as an empty object."""
    with suppress(ValueError, RecursionError):
        if not is_deeper(value := json.loads(text), MAX_DEPTH):
            return value
    return _parse(_started(text)).value


def put(text: str, keys: Keys, value: Any) -> str:
    """Replaces a value, or adds it at the end of its container, which must exist."""
    text = _started(text)
    root = _parse(text)
    parent = _find(root, keys[:-1])
    indent = _indent(text, root.members[0].head) if root.members else None
    unit = indent or "  "
    if old := [member for member in parent.members if member.key == keys[-1]]:
        written = _written(value, unit, _indent(text, old[-1].head))
        return text[: old[-1].start] + written + text[old[-1].end :]
    label = f"{json.dumps(keys[-1], ensure_ascii=False)}: " if isinstance(parent.value, dict) else ""
    if not parent.members:
        outer = _indent(text, parent.head) or ""
        at = _end_of(_SAME_LINE, text, parent.start + 1)
        closing = "" if "\n" in text[at : parent.end] else f"\n{outer}"
        return f"{text[:at]}\n{outer}{unit}{label}{_written(value, unit, outer + unit)}{closing}{text[at:]}"
    last = parent.members[-1]
    indent = _indent(text, last.head)
    after = last.end if last.comma is None else last.comma + 1
    member = label + _written(value, unit, indent)
    # A comment on the last member's line stays with it.
    at, lead = (after, " ") if indent is None else (_end_of(_SAME_LINE, text, after), f"\n{indent}")
    if last.comma is None:
        return f"{text[:after]},{text[after:at]}{lead}{member}{text[at:]}"
    return f"{text[:at]}{lead}{member},{text[at:]}"


def remove(text: str, keys: Keys) -> str:
    parent = _find(_parse(text), keys[:-1])
    index = max(index for index, member in enumerate(parent.members) if member.key == keys[-1])
    gone = parent.members[index]
    before = parent.members[index - 1].comma if index else None
    start, end = gone.head, gone.end
    between = ""
    if gone.comma is not None:
        between, end = text[end : gone.comma], gone.comma + 1
    indent = _indent(text, start)
    if indent is not None and not between and re.match(r"[ \t]*[\r\n\]}]", text[end : end + 200]):
        start -= len(indent) + 1
        # The line above may end in a comment, which would swallow the bracket.
        if text[end:].lstrip(" \t")[:1] in "]}" and "//" in text[text.rfind("\n", 0, start) + 1 : start]:
            start += 1
    elif indent is None and text[start - 1] == " ":
        start -= 1
    if len(parent.members) == 1:
        inside = text[parent.start + 1 : start] + between + text[end : parent.end - 1]
        if not inside.strip():
            start, end, between = parent.start + 1, parent.end - 1, ""
    if gone.comma is None and before is not None:
        return text[:before] + text[before + 1 : start] + text[end:]
    return text[:start] + between + text[end:]


def _started(text: str) -> str:
    if _end_of(_GAP, text, 0) < len(text):
        return text
    return text + ("{}\n" if not text or text.endswith("\n") else "\n{}\n")


def _written(value: Any, unit: str, indent: str | None) -> str:
    if indent is None:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=unit).replace("\n", f"\n{indent}")


def _indent(text: str, at: int) -> str | None:
    """None unless `at` is the first thing on a line after the first."""
    start = text.rfind("\n", 0, at) + 1
    return text[start:at] if start and not text[start:at].strip(" \t") else None


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at


def _find(node: _Node, keys: Keys) -> _Node:
    for key in keys:
        # Of two equal keys, clients use the last.
        node = [member for member in node.members if member.key == key][-1]
    return node


def _parse(text: str) -> _Node:
    root = _value(text, _end_of(_GAP, text, 0), 0)
    if (end := _end_of(_GAP, text, root.end)) < len(text):
        raise json.JSONDecodeError("Extra text", text, end)
    return root


def _value(text: str, at: int, depth: int) -> _Node:
    node = _Node(at, head=at)
    closer = {"{": "}", "[": "]"}.get(text[at : at + 1])
    if closer is None:
        node.value, node.end = _SCALAR(text, at)
        return node
    if depth == MAX_DEPTH:
        raise json.JSONDecodeError("Nested too deeply", text, at)
    at = _end_of(_GAP, text, at + 1)
    while not text.startswith(closer, at):
        if at == len(text):
            raise json.JSONDecodeError("The file ends early", text, at)
        if node.members and node.members[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
        head = at
        key: str | int = len(node.members)
        if closer == "}":
            if text[at] != '"':
                raise json.JSONDecodeError("Expecting a name in double quotes", text, at)
            key, at = _SCALAR(text, at)
            at = _end_of(_GAP, text, at)
            if not text.startswith(":", at):
                raise json.JSONDecodeError("Expecting ':'", text, at)
            at = _end_of(_GAP, text, at + 1)
        member = _value(text, at, depth + 1)
        member.head, member.key = head, key
        node.members.append(member)
        at = _end_of(_GAP, text, member.end)
        if text.startswith(",", at):
            member.comma, at = at, _end_of(_GAP, text, at + 1)
    node.end = at + 1
    members = node.members
    node.value = {one.key: one.value for one in members} if closer == "}" else [one.value for one in members]
    return node
