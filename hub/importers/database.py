"""Reads another tool's SQLite file without touching it."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from hub.errors import InvalidInput
from hub.importers.source import Json, Source

_MAX_BYTES = 4 << 30
_ATTEMPTS = 5

# All rows of a table, or none if there is no such table.
Tables = Callable[[str], list[Json]]


def is_database(source: Source) -> bool:
    return source.path is not None and source.head.startswith(b"SQLite format 3\0")


@contextmanager
def opened(source: Source) -> Iterator[Tables]:
    """Works on a private copy: even a read-only connection would create or change `-shm` beside the file."""
    try:
        with tempfile.TemporaryDirectory(prefix="hub-import") as folder:
            copy = os.path.join(folder, "copy.db")
            _snapshot(source, copy)
            with closing(sqlite3.connect(copy)) as connection:
                connection.text_factory = lambda data: data.decode(errors="replace")
                yield lambda table: _rows(connection, table)
    except (OSError, sqlite3.Error) as error:
        raise InvalidInput(
            f"Cannot read the database {source.name}: {error}.", "Import that tool's export instead."
        ) from error


def _rows(connection: sqlite3.Connection, table: str) -> list[Json]:
    known = connection.execute("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?", [table])
    if not known.fetchall():
        return []
    # Stock SQLite takes a libSQL vector index for an ordinary one, and finds no rows through it.
    cursor = connection.execute(f'SELECT * FROM "{table}" NOT INDEXED')
    names = [column[0] for column in cursor.description]
    return [
        {name: value for name, value in zip(names, row, strict=True) if not isinstance(value, bytes)}
        for row in cursor
    ]


def _snapshot(source: Source, copy: str) -> None:
    path = os.path.realpath(source.path or "")
    for _ in range(_ATTEMPTS):
        before = _stamps(path)
        if sum(size for size, _ in before.values()) > _MAX_BYTES:
            raise InvalidInput(f"{source.name} is larger than 4 GiB.", "Import that tool's export instead.")
        for ending in before:
            shutil.copyfile(path + ending, copy + ending)
        if _stamps(path) == before:
            return
        for ending in before:
            os.remove(copy + ending)
    raise InvalidInput(f"{source.name} keeps changing.", "Stop the tool that writes it, and try again.")


def _stamps(path: str) -> dict[str, tuple[int, int]]:
    found = {end: os.stat(path + end) for end in ("", "-wal", "-journal") if os.path.exists(path + end)}
    return {ending: (status.st_size, status.st_mtime_ns) for ending, status in found.items()}
