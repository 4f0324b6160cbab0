"""Someone else's configuration file, edited in memory and given back in its own encoding and line ends."""

import copy
import json
import os
from collections.abc import Callable
from typing import Any

from hub.errors import InvalidInput
from hub.setup.install import jsonc
from hub.setup.install.jsonc import Keys
from hub.text import textfile

MAX_JSON_BYTES = 64 << 20


def read(path: str) -> bytes | None:
    """None if there is no such file."""
    if not os.path.exists(path):
        return None
    if not os.path.isfile(path):
        raise InvalidInput(f"{path} is not a file.", "Move it aside and try again.")
    return textfile.read_bytes(path, MAX_JSON_BYTES if _kind(path) == "JSON" else textfile.MAX_TOML_BYTES)


def _kind(path: str) -> str:
    return {".toml": "TOML", ".yaml": "YAML", ".js": "script"}.get(os.path.splitext(path)[1].lower(), "JSON")


class Document:
    def __init__(self, path: str, original: bytes | None) -> None:
        self.path = path
        self.original = original
        self._syntax: Any = jsonc
        kind = _kind(path)
        if kind == "TOML":
            from hub.setup.install import toml

            self._syntax = toml
        elif kind == "YAML":
            from hub.setup.install import yaml

            self._syntax = yaml
        # Bytes of a code page pass through unread, since only our own entry is edited.
        self._encoding = json.detect_encoding(original or b"")
        try:
            whole = (original or b"").decode(self._encoding, "surrogateescape")
        except UnicodeDecodeError:
            raise InvalidInput(f"{path} is not readable text.", "Save it as UTF-8 and try again.") from None
        text = whole.lstrip("\ufeff")
        self._mark = whole[: len(whole) - len(text)]
        text, self._tail = text.rstrip("\0\x1a"), text[len(text.rstrip("\0\x1a")) :]
        # Mixed line ends are left as they are, and our lines get plain ones.
        self._newline = "\r" if "\r" in text and "\n" not in text else "\n"
        if text.count("\r\n") == text.count("\n") > 0:
            self._newline = "\r\n"
        self.text = self.original_text = text.replace(self._newline, "\n")
        try:
            self.data: Any = {} if kind == "script" else self._syntax.loads(self.text)
        except ValueError as error:
            raise InvalidInput(
                f"{path} is not valid {kind}: {error}. It was left as it is.", "Correct it and try again."
            ) from None
        self.get([], dict)

    def get(self, keys: Keys, kind: type | None = None) -> Any:
        """None if it is missing. With a `kind`, a value of another shape on the way is an error."""
        value = self.data
        for depth in range(len(keys) + 1):
            wanted = kind if depth == len(keys) else list if isinstance(keys[depth], int) else dict
            if value is None and depth:
                return None
            if wanted and not isinstance(value, wanted):
                if kind is None:
                    return None
                name = f"`{'.'.join(map(str, keys[:depth]))}`" if depth else "the top level"
                raise InvalidInput(
                    f"In {self.path}, {name} is not {'a list' if wanted is list else 'an object'}. "
                    "The file was left as it is.",
                    "Correct it and try again.",
                )
            if depth < len(keys):
                key = keys[depth]
                value = value.get(key) if isinstance(key, str) else next(iter(value[key : key + 1]), None)
        return value

    def put(self, keys: Keys, value: Any) -> None:
        """Makes the containers on the way, too."""
        if self.get(keys) == value:
            return None
        if self.get(keys[:-1], list if isinstance(keys[-1], int) else dict) is None:
            return self.put(keys[:-1], [value] if isinstance(keys[-1], int) else {keys[-1]: value})
        parent, key = self.get(keys[:-1]), keys[-1]
        parent[slice(key, key + 1) if isinstance(key, int) else key] = copy.deepcopy(
            [value] if isinstance(key, int) else value
        )
        return self._edit(lambda: self._syntax.put(self.text, keys, value))

    def append(self, keys: Keys, value: Any) -> None:
        self.put([*keys, len(self.get(keys, list) or ())], value)

    def remove(self, keys: Keys) -> None:
        del self.get(keys[:-1])[keys[-1]]
        self._edit(lambda: self._syntax.remove(self.text, keys), keys[0])

    def encoded(self) -> bytes:
        whole = self._mark + self.text.replace("\n", self._newline) + self._tail
        return whole.encode(self._encoding, "surrogateescape")

    def _edit(self, edit: Callable[[], str], emptied: str | int | None = None) -> None:
        """The new text must read back as exactly the intended data."""
        try:
            text = edit()
            found = self._syntax.loads(text)
        except (ValueError, LookupError):
            text, found = "", None
        # In TOML, a table with no header of its own goes with its last member.
        if found is not None and emptied not in found and self.data.get(emptied) == {}:
            del self.data[emptied]
        if not _is_same(found, self.data):
            raise InvalidInput(
                f"{self.path} is laid out in a way that cannot be edited safely. It was left as it is.",
                "Edit it by hand: `hub install CLIENT --print` shows the hub's part.",
            )
        self.text = text


def _is_same(one: Any, other: Any) -> bool:
    """A NaN equals nothing, so the texts are compared too."""
    canonical = json.JSONEncoder(sort_keys=True, default=str).encode
    try:
        return bool(one == other or canonical(one) == canonical(other))
    except (TypeError, ValueError, RecursionError):
        return False  # YAML has keys of any type, and values that hold themselves.
