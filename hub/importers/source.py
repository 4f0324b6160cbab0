"""What a format is given, and what it gives back."""

import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from hub.errors import InvalidInput
from hub.text import textfile
from hub.vocabulary import MAX_FILE_BYTES

Json = dict[str, Any]

MAX_PROSE = 4 << 20
MAX_PROSE_LINES = 100_000
MAX_RECORDS = 500_000
# Parsed, a value takes some twenty times the bytes of its shortest spelling.
MAX_VALUES = 20_000_000
JSON_LINES = (".jsonl", ".ndjson")
MARKDOWN = (".md", ".mdc", ".mdx", ".markdown")
_FIRST_ROWS = 5
_STRING = r'"(?:[^"\\]|\\.|(?!))*+"?'
_COMMENT = re.compile(rf"({_STRING})|(?://|#)[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])", re.DOTALL)
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_OPENED, _CLOSED = re.compile(r"(?i)(?<!`)<private\b"), re.compile(r"(?i)</private>")
_FENCED = re.compile(r"\s*```\w*\n(.*)\n```\s*", re.DOTALL)


class TooMuch(Exception):
    """Names the limit that a file has passed. Readers stop there, before they run out of memory."""


class _NotJson(InvalidInput):
    pass


# Readers take a record's shape on trust, and a wrong one raises one of these.
MISSHAPEN = (KeyError, TypeError, AttributeError, ValueError, OverflowError)


def fault(error: Exception) -> str:
    return f"has no {error}" if isinstance(error, KeyError) else "has another shape"


def check_count(records: int) -> None:
    if records > MAX_RECORDS:
        raise TooMuch(f"{MAX_RECORDS:,} records")


class Source:
    """A file, or pasted text. Pasted text has no `path`, so no format can reach the disk through it."""

    def __init__(
        self,
        name: str,
        *,
        path: str | None = None,
        data: bytes | None = None,
        scrub: Callable[[str], str] = str,
    ) -> None:
        self.name, self.path, self._data, self.scrub = name, path, data, scrub
        self.parts = re.split(r"[/\\]", (path or name).lower())
        # The lines of JSON Lines that are not JSON. `values` leaves them out.
        self.broken: list[int] = []
        # The line from which an unclosed tag hides the rest of `prose`.
        self.hidden_from = 0
        self.base = self.parts[-1]
        self.suffix = os.path.splitext(self.base)[1]

    @cached_property
    def data(self) -> bytes:
        return self._data if self._data is not None else textfile.read_bytes(self.path or "")

    @cached_property
    def head(self) -> bytes:
        """Enough to tell a database or an archive, which may be too large to read whole."""
        return self.data[:300] if self._data is not None else textfile.read_start(self.path or "", 300)

    @cached_property
    def text(self) -> str:
        return textfile.decode(self.data, self.name)

    @cached_property
    def short_text(self) -> str:
        """For the formats that people write by hand."""
        if len(self.text) > MAX_PROSE:
            raise InvalidInput(
                f"{self.name} is larger than 4 MiB.", "Split it, or use `hub index` for a document."
            )
        if self.text.count("\n") > MAX_PROSE_LINES:
            raise TooMuch(f"{MAX_PROSE_LINES:,} lines")
        return self.text

    @cached_property
    def prose(self) -> str:
        """The text for a reader that cuts it up. A key that spans lines can only be recognised whole."""
        # Copying from a page or a terminal brings no-break spaces and colour codes along.
        text = _COLOURS.sub("", self.short_text).replace("\xa0", " ").replace("\ufeff", "")
        text = "\n".join(map(str.rstrip, text.split("\n")))
        clean = self.scrub(unicodedata.normalize("NFC", text))
        if clean.endswith("[REDACTED:private]"):
            after = len(text) - len(_CLOSED.split(text)[-1])
            tag = _OPENED.search(text, after)
            if tag and "\n" in text[tag.end() :].strip():
                self.hidden_from = text.count("\n", 0, tag.start()) + 1
        return clean

    @cached_property
    def unfenced(self) -> str:
        """Without the code fence in which a chat shows data."""
        return fenced[1] if (fenced := _FENCED.fullmatch(self.text)) else self.text

    @cached_property
    def values(self) -> list[tuple[int, Any]]:
        """Each JSON value with its line: one for JSON, many for JSON Lines, none for other text."""
        text = self.unfenced
        declared = self.suffix in (*JSON_LINES, ".json", ".jsonc")
        if not declared and not re.match(r'\s*(\{\s*"|\[\s*["{])', text):
            return []
        self.check_values()
        try:
            return self._lenient(text)
        except _NotJson:
            if found := self._by_line(text):
                return found
            raise

    def _lenient(self, text: str) -> list[tuple[int, Any]]:
        try:
            return self._decoded(text)
        except _NotJson:
            # Comments and last commas are a sign of writing by hand, and slow to take out.
            if len(text) > MAX_PROSE:
                raise
            text = _COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
            return self._decoded(_LAST_COMMA.sub(lambda match: match[1] or "", text))

    def _by_line(self, text: str) -> list[tuple[int, Any]]:
        """The whole lines of damaged JSON Lines. Nothing if the text is one document."""
        found: list[tuple[int, Any]] = []
        broken: list[int] = []
        if re.match(r"\s*[\[{]\s*\n|\s*\[|[^\n]*\[\s*\n", text):
            return []
        for number, line in textfile.lines(text):
            check_count(len(found) + len(broken))
            try:
                values = self._lenient(line)
            except _NotJson:
                values = [(1, None)]
            if all(isinstance(value, dict) for _, value in values):
                found += [(number, value) for _, value in values]
            else:
                broken.append(number)
        if self.suffix not in JSON_LINES and len(broken) > len(found):
            return []
        self.broken = broken
        return found

    @property
    def document(self) -> Json:
        """The JSON object that is the whole file, or an empty one."""
        return self.values[0][1] if len(self.values) == 1 and isinstance(self.values[0][1], dict) else {}

    @cached_property
    def rows(self) -> list[tuple[str, Any]]:
        """The items of a JSON list or of JSON Lines, each with its place."""
        if len(self.values) == 1 and isinstance(self.values[0][1], list):
            return numbered(self.values[0][1])
        return [(f"line {number}", value) for number, value in self.values]

    def check_values(self, marks: str = ",[{") -> None:
        """By the marks that start or part them, since a parser would make them all first."""
        if sum(map(self.text.count, marks)) > MAX_VALUES:
            raise TooMuch(f"{MAX_VALUES:,} values")

    def starts_with(self, *keys: str) -> bool:
        """Whether one of the first rows has these, since the very first may be the bad one."""
        return any(isinstance(row, dict) and row.keys() >= set(keys) for _, row in self.rows[:_FIRST_ROWS])

    def _decoded(self, text: str) -> list[tuple[int, Any]]:
        # NaN is how data frames write a missing value. As text, an infinity fails only its own record.
        decoder = json.JSONDecoder(strict=False, parse_constant=lambda word: None if word == "NaN" else word)
        found: list[tuple[int, Any]] = []
        line, counted, end = 1, 0, 0
        while (gap := _BETWEEN.match(text, end)) and gap.end() < len(text):
            line, counted = line + text.count("\n", counted, gap.end()), gap.end()
            try:
                value, end = decoder.raw_decode(text, counted)
            except RecursionError:
                raise too_deep(self.name) from None
            except ValueError as error:
                line = line if found or self.suffix in JSON_LINES else getattr(error, "lineno", line)
                raise _NotJson(
                    f"Line {line} of {self.name} is not JSON, and the file is not a whole hub export.",
                    'Nothing was imported from it. A memory looks like {"content": "..."}.',
                ) from None
            found.append((line, value))
            check_count(len(found))
        return found


class Record(NamedTuple):
    # Such as "line 3".
    place: str
    # The fields of `hub.operations.memories.importing.Imported`.
    item: Json


@dataclass
class Reading:
    records: list[Record] = field(default_factory=list)
    # How many were left out for each reason. A reason never quotes the text, which is not scrubbed yet.
    skipped: Counter[str] = field(default_factory=Counter)
    # For some of those reasons, the lines.
    lines: dict[str, list[int]] = field(default_factory=dict)
    # The place of each record that could not be read, and a cause that does not quote it.
    failed: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Other files that this one names. The caller decides whether to read them.
    includes: list[str] = field(default_factory=list)
    # The paths and globs that the whole file is for. Empty means everywhere.
    files: list[str] = field(default_factory=list)
    # The operation that takes the records.
    operation: str = "import.records"

    # Of all the contents so far. A heading or a name is repeated in each, so they can outgrow the file.
    length: int = 0

    @contextmanager
    def record(self, place: str) -> Iterator[None]:
        """A record of the wrong shape fails alone."""
        try:
            yield
        except MISSHAPEN as error:
            self.failed.append((place, f"It {fault(error)}."))

    def skip(self, reason: str, line: int) -> None:
        self.skipped[reason] += 1
        self.lines.setdefault(reason, []).append(line)

    def add(self, place: str, /, **item: Any) -> None:
        self.take(place, {name: value for name, value in item.items() if value not in (None, "", [], {})})

    def take(self, place: str, item: Json) -> None:
        self.records.append(Record(place, item))
        check_count(len(self.records))
        self.length += len(item["content"]) if isinstance(item.get("content"), str) else 0
        if self.length > MAX_FILE_BYTES:
            raise TooMuch(f"{MAX_FILE_BYTES >> 20} MiB of memories")


class Format(NamedTuple):
    title: str
    matches: Callable[[Source], bool]
    read: Callable[[Source], Reading]


def numbered(items: Any) -> list[tuple[str, Any]]:
    check_count(len(items))
    return [(f"record {number}", item) for number, item in enumerate(items, 1)]


def embedded(value: Any) -> Json:
    """An object, which a database holds as JSON text."""
    if isinstance(value, str) and value.strip():
        try:
            value = json.loads(value)
        except ValueError:
            return {"text": value}
    return value if isinstance(value, dict) else {}


def too_deep(name: str) -> InvalidInput:
    return InvalidInput(f"{name} is nested too deeply.", "Nothing was imported from it. Flatten it.")
