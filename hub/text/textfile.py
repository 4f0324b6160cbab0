"""Reads files as people really save them."""

import json
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from hub.errors import InvalidInput
from hub.vocabulary import MAX_FILE_BYTES, MAX_NESTING, is_deeper

MAX_TOML_BYTES = 1 << 20

# Reading a key of many parts takes memory by the square of their number.
_LONG_KEY = r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.|(?!))*+"|'[^'\n]*+')[ \t]*+){100}"""


def read_bytes(path: str, limit: int = MAX_FILE_BYTES) -> bytes:
    with _opened(path) as (file, status):
        if status.st_size > limit:
            raise _too_large(path, limit)
        data = read_stream(file, path, limit)
    if not data and stat.S_ISFIFO(status.st_mode):
        raise InvalidInput(f"{path} is a pipe that nothing was written to.", "Give a file.")
    return data


def read_stream(file: BinaryIO, name: str, limit: int = MAX_FILE_BYTES) -> bytes:
    data = file.read(limit + 1)
    if len(data) > limit:
        raise _too_large(name, limit)
    return data


def read_start(path: str, length: int) -> bytes:
    with _opened(path) as (file, _):
        return file.read(length)


@contextmanager
def _opened(path: str) -> Iterator[tuple[BinaryIO, os.stat_result]]:
    """Waits neither for a pipe's first writer nor on a device."""
    at_once = getattr(os, "O_NONBLOCK", 0)
    try:
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | at_once)) as file:
            status = os.fstat(file.fileno())
            if stat.S_ISCHR(status.st_mode) or stat.S_ISBLK(status.st_mode):
                raise InvalidInput(f"{path} is a device, not a file.", "Check the path.")
            if at_once:
                os.set_blocking(file.fileno(), True)
            yield file, status
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.", "Check the path.") from error


def _too_large(name: str, limit: int) -> InvalidInput:
    size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit:,} bytes"
    return InvalidInput(f"{name} is larger than {size}.", "Check that it is the file you meant, or split it.")


def decode(data: bytes, name: str) -> str:
    """Unicode text, with plain line ends. A code page is refused: no guess tells them apart in short text."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise InvalidInput(
            f"{name} is not UTF-8, UTF-16 or UTF-32 text (at byte {error.start}).",
            "Save it as UTF-8 (in a spreadsheet, as CSV UTF-8) and try again.",
        ) from error
    if "\0" in text.rstrip("\0"):
        raise InvalidInput(f"{name} is not a text file.", "Check that it is the file you meant.")
    return text.lstrip("\ufeff").rstrip("\0\x1a").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str, limit: int = MAX_FILE_BYTES) -> str:
    return decode(read_bytes(path, limit), path)


def lines(text: str) -> Iterator[tuple[int, str]]:
    """Those that are not blank, with their numbers and without indentation. They are never all in memory."""
    number, counted = 1, 0
    for line in re.finditer(r"\S.*", text):
        number, counted = number + text.count("\n", counted, line.start()), line.end()
        yield number, line[0]


def read_toml(path: str) -> dict[str, Any]:
    try:
        return parse_toml(read_text(path, MAX_TOML_BYTES))
    except ValueError as error:
        raise InvalidInput(f"{path} is not valid TOML: {error}.", "Correct it and try again.") from None


def parse_toml(text: str) -> dict[str, Any]:
    """Raises only `ValueError`."""
    import tomllib

    try:
        if not re.search(_LONG_KEY, text) and not is_deeper(table := tomllib.loads(text)):
            return table
    except RecursionError:
        pass
    raise ValueError(f"it is nested more than {MAX_NESTING} deep")
