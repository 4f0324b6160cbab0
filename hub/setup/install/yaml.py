"""Edits YAML by lines, so that comments and the layout of everything else stay."""

import textwrap
from typing import Any

import yaml

from hub.setup.install.jsonc import Keys


def loads(text: str) -> Any:
    try:
        found = yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError) as error:
        # Its own message quotes the line, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"see line {mark.line + 1}" if mark else "it cannot be read") from None
    return {} if found is None else found


def put(text: str, keys: Keys, value: Any) -> str:
    table = _node(text, keys[:-1])
    if table is None and len(keys) == 1:
        return _ended(text) + _written(keys[0], value, 0)
    if not _is_block(table):
        return _replace(text, keys[:-1], {**_value(text, keys[:-1]), keys[-1]: value})
    text, column = _ended(text), table.value[0][0].start_mark.column
    pair = _pair(table, keys[-1])
    start, end = _lines(text, pair or table.value[-1])
    written = _written(keys[-1], value, column)
    if pair and "#" in (comment := text[pair[1].end_mark.index : end - 1]):
        written = written.replace("\n", f"{comment}\n", 1)
    return text[: start if pair else end] + written + text[end:]


def remove(text: str, keys: Keys) -> str:
    table = _node(text, keys[:-1])
    if not _is_block(table) or (len(table.value) == 1 and len(keys) > 1):
        kept = {key: one for key, one in _value(text, keys[:-1]).items() if key != keys[-1]}
        return _replace(text, keys[:-1], kept)
    start, end = _lines(_ended(text), _pair(table, keys[-1]))
    return text[:start] + text[end:]


def _replace(text: str, keys: Keys, value: Any) -> str:
    """For a table in braces, which has no lines of its own."""
    if keys:
        return put(text, keys, value)
    top = _node(text, keys)
    rest = "".join(_written(key, one, 0) for key, one in value.items())
    return text[: top.start_mark.index] + rest + text[top.end_mark.index :].removeprefix("\n")


def _node(text: str, keys: Keys) -> Any:
    node = yaml.compose(text, yaml.SafeLoader)
    for key in keys:
        node = _pair(node, key)[1]
    return node


def _value(text: str, keys: Keys) -> Any:
    value = loads(text)
    for key in keys:
        value = value[key]
    return value


def _pair(table: Any, key: str | int) -> Any:
    return next((pair for pair in table.value if pair[0].value == key), ())


def _is_block(node: Any) -> bool:
    return isinstance(node, yaml.MappingNode) and not node.flow_style


def _lines(text: str, pair: Any) -> tuple[int, int]:
    """A block's own end lies past the comments that lead up to the next key, so its last value's counts."""
    key, last = pair[0], pair[1]
    while isinstance(last, yaml.CollectionNode) and not last.flow_style:
        last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
    end = max(last.end_mark.index, key.end_mark.index)
    return text.rfind("\n", 0, key.start_mark.index) + 1, text.index("\n", end - 1) + 1


def _ended(text: str) -> str:
    return text if text.endswith("\n") or not text else f"{text}\n"


def _written(key: str | int, value: Any, column: int) -> str:
    lines: str = yaml.safe_dump({key: value}, sort_keys=False, allow_unicode=True, width=10_000)
    return textwrap.indent(lines, " " * column)
