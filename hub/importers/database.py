"""Reads another tool's SQLite file without touching it."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from hub.errors import InvalidInput
from hub.importers.source import Json, Source, TooMuch, check_count
from hub.vocabulary import MAX_FILE_BYTES

MAX_BYTES = 4 << 30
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
    except (OSError, sqlite3.Error, MemoryError) as error:
        # SQLite reports an impossible length in a damaged file as a lack of memory.
        cause = "it is damaged, or too large for memory" if isinstance(error, MemoryError) else error
        raise InvalidInput(
            f"Cannot read the database {source.name}: {cause}.", "Import that tool's export instead."
        ) from error


def _rows(connection: sqlite3.Connection, table: str) -> list[Json]:
    """Only what is stored. A view, a virtual table or a generated column would run the file's own SQL."""
    known = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND rootpage AND name = ?"
    if not connection.execute(known, [table]).fetchall():
        return []
    names = [name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", [table])]
    columns = ", ".join('"{}"'.format(name.replace('"', '""')) for name in names)
    rows, length = [], 0
    # Stock SQLite takes a libSQL vector index for an ordinary one, and finds no rows through it.
    for row in connection.execute(f'SELECT {columns} FROM "{table}" NOT INDEXED'):
        rows.append({name: one for name, one in zip(names, row, strict=True) if not isinstance(one, bytes)})
        check_count(len(rows))
        length += sum(len(one) if isinstance(one, str) else 1 for one in row)
        if length > MAX_FILE_BYTES:
            raise TooMuch(f"{MAX_FILE_BYTES >> 20} MiB of text")
    return rows


def _snapshot(source: Source, copy: str) -> None:
    path = os.path.realpath(source.path or "")
    for _ in range(_ATTEMPTS):
        before = _stamps(path)
        if sum(size for size, _ in before.values()) > MAX_BYTES:
            raise InvalidInput(f"{source.name} is larger than 4 GiB.", "Import that tool's export instead.")
        for ending in before:
            shutil.copyfile(path + ending, copy + ending)
        if _stamps(path) == before:
            return
        for ending in before:
            os.remove(copy + ending)
    raise InvalidInput(f"{source.name} keeps changing.", "Stop the tool that writes it, and try again.")


def _stamps(path: str) -> dict[str, tuple[int, int]]:
    found = {end: os.stat(path + end) for end in ("", "-wal", "-journal") if os.path.isfile(path + end)}
    return {ending: (status.st_size, status.st_mtime_ns) for ending, status in found.items()}
