"""Edits TOML. Whole tables come and go as lines, since tomlkit takes the next table's comments with them."""

import re
from typing import Any

import tomlkit

from hub.setup.install.jsonc import Keys
from hub.text.textfile import parse_toml as loads


def put(text: str, keys: Keys, value: Any) -> str:
    if isinstance(value, dict):
        # A table that only holds tables needs no header of its own.
        if len(keys) == 1 and all(isinstance(member, dict) for member in value.values()):
            [(name, value)] = value.items()
            keys = [*keys, name]
        header = ".".join(tomlkit.key(str(key)).as_string() for key in keys)
        rows = [
            f"{tomlkit.key(key).as_string()} = {_inline(one).as_string()}\n" for key, one in value.items()
        ]
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        appended = f"{text}{gap}[{header}]\n{''.join(rows)}"
        if len(keys) <= 2 and _is_valid(appended):
            return appended
    document = tomlkit.parse(text)
    _table(document, keys[:-1])[keys[-1]] = _inline(value)
    return tomlkit.dumps(document)


def remove(text: str, keys: Keys) -> str:
    kept: list[str] = []
    # Comments and blank lines after a table's last value lead up to the next table.
    pending: list[str] = []
    inside = found = False
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        header = _header(line)
        if header and not _is_valid("".join(kept)):
            header = None  # It is a line of a long string or array.
        if header:
            was_inside, inside = inside, header[: len(keys)] == list(keys)
            found |= inside
            kept += [line for line in pending if line.strip() or not inside]
            pending = []
            if inside and not was_inside and kept and not kept[-1].strip():
                kept.pop()
        if not inside:
            kept.append(line)
        elif not line.strip() or line.lstrip().startswith("#"):
            pending.append(line)
        else:
            pending = []
    if found:
        return "".join(kept + pending)
    document = tomlkit.parse(text)
    del _table(document, keys[:-1])[keys[-1]]
    return tomlkit.dumps(document)


def _header(line: str) -> list[str] | None:
    if not line.lstrip().startswith("[") or not _is_valid(line):
        return None
    keys, table = [], loads(line)
    while isinstance(table, dict) and table:
        [(key, table)] = table.items()
        keys.append(key)
    return keys


def _is_valid(text: str) -> bool:
    try:
        loads(text)
    except ValueError:
        return False
    return True


def _table(document: Any, keys: Keys) -> Any:
    for key in keys:
        document = document[key]
    return document


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update({key: _inline(member) for key, member in value.items()})
    return table
