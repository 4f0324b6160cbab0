"""Reads files as people really save them."""

import codecs
from typing import BinaryIO

from hub.errors import InvalidInput
from hub.vocabulary import MAX_FILE_BYTES

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def read_bytes(path: str, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with open(path, "rb") as file:
            return read_stream(file, path, limit)
    except OSError as error:
        raise _unreadable(path, error) from error


def read_stream(file: BinaryIO, name: str, limit: int = MAX_FILE_BYTES) -> bytes:
    data = file.read(limit + 1)
    if len(data) > limit:
        raise InvalidInput(f"{name} is larger than {limit >> 20} MiB.", "Split it into smaller files.")
    return data


def read_start(path: str, length: int) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(length)
    except OSError as error:
        raise _unreadable(path, error) from error


def _unreadable(path: str, error: OSError) -> InvalidInput:
    return InvalidInput(f"Cannot read {path}: {error.strerror}.", "Check the path.")


def encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:2000]
    if start.count(0) > len(start) // 4:
        return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    try:
        data.decode()
    except UnicodeDecodeError:
        # Windows' older default, unless the file is UTF-8 with some damage.
        return "cp1252" if data.decode(errors="ignore").isascii() else "utf-8"
    return "utf-8"


def decode(data: bytes, name: str) -> str:
    """Text with no byte order mark and with plain line ends."""
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        raise InvalidInput(
            f"{name} is not readable text (at byte {error.start}).", "Save it as UTF-8 and try again."
        ) from error
    if "\0" in text.rstrip("\0"):
        raise InvalidInput(f"{name} is not a text file.", "Check that it is the file you meant.")
    return text.lstrip("\ufeff").rstrip("\0\x1a").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str, limit: int = MAX_FILE_BYTES) -> str:
    return decode(read_bytes(path, limit), path)
