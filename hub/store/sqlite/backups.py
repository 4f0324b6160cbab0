"""Copies of the entries, in `backups/`. Each is a whole `memory.db` whose derived tables are empty.

Leaving out what can be derived keeps a copy small, and leaves an erasure one table to clear.
"""

import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import quote

from hub.errors import Unavailable
from hub.home import endpoint, paths
from hub.store.sqlite import connections
from hub.store.sqlite.connections import driver

SHARED, LOCAL = "memory.db", "local.db"
DAMAGED = "damaged-"
JOURNALS = ("-wal", "-journal")
# What `entries` has had since its first revision, so that rows can move between any two.
COLUMNS = "id, subject, slot, agent, at, batch, envelope, body, held"
Row = tuple[Any, ...]

# The tables of `local.db` that may quote a memory.
_LOCAL_TEXT = re.compile(r"proposals|events|past(_shelves|_vectors|_marks|_sketches_(?!info).*)?")
_STAMP = "%Y%m%dT%H%M%SZ"
_NUMBERED = re.compile(r"(\d+)-(\d{8}T\d{6}Z)-memory\.db")
_SCHEMA = """
    SELECT sql FROM source.sqlite_master AS own WHERE sql IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM source.sqlite_master
        WHERE sql LIKE 'CREATE VIRTUAL%' AND own.name GLOB name || '_*' AND own.type = 'table'
    ) AND name NOT GLOB 'sqlite_*' ORDER BY rowid
"""
_ERASED = "SELECT subject FROM entries WHERE slot = 'erase'"
# A scrubbed copy goes with the erasure of its original, or the backup would lose that memory.
_ERASURES = f"""
    SELECT {COLUMNS} FROM entries WHERE slot = 'erase'
    OR subject IN (SELECT subject FROM entries WHERE instr(envelope, '"replaces":"')) ORDER BY seq
"""


class Backup(NamedTuple):
    name: str
    path: str
    # Counts up, so that no clock decides which is the oldest. Zero for one that is not rotated.
    number: int
    made_at: float


class Backups:
    def __init__(self, data_folder: str) -> None:
        self.live = os.path.join(data_folder, SHARED)
        self.folder = os.path.join(data_folder, "backups")
        # A copy that began before an erasure must be in place by the time of its purge.
        self._lock = threading.Lock()

    def all(self) -> list[Backup]:
        """Oldest first."""
        found = []
        for name in self._names():
            path = os.path.join(self.folder, name)
            with suppress(FileNotFoundError, ValueError):
                if numbered := _NUMBERED.fullmatch(name):
                    made = datetime.strptime(numbered[2], _STAMP).replace(tzinfo=UTC)
                    found.append(Backup(name, path, int(numbered[1]), made.timestamp()))
                elif name.endswith(".db") and not name.endswith(LOCAL) and not name.startswith(DAMAGED):
                    found.append(Backup(name, path, 0, os.path.getmtime(path)))
        return sorted(found, key=lambda backup: (backup.number, backup.name))

    def damaged(self) -> list[str]:
        """The paths of what is kept although it cannot be read as a backup, and so cannot be purged."""
        return [
            os.path.join(self.folder, name)
            for name in self._names()
            if name.startswith(DAMAGED) or not (name.endswith((".db", ".tmp")) or name.startswith("."))
        ]

    def make(self, now: float, source: str | None = None, more: Sequence[Row] = ()) -> Backup:
        """It reads a snapshot, so writers go on meanwhile."""
        with self._working():
            return self._make(now, source or self.live, more)

    def of_open_file(self, file: connections.SqliteFile, now: float) -> str:
        """Saves a file that its path no longer leads to, and returns the copy's path."""
        name = f"displaced-{datetime.fromtimestamp(now, UTC):{_STAMP}}-{os.path.basename(file.path)}"
        path = os.path.join(self.folder, name)
        with self._working():
            paths.make_private_folder(self.folder)
            if file.path != self.live:
                file.copy_to(path)
                return path
            file.copy_to(whole := f"{path}.whole.tmp")
            try:
                return self._make(now, whole).path
            finally:
                paths.remove(whole)

    def before_migration(self, file: connections.SqliteFile, revision: str) -> None:
        path = os.path.join(self.folder, f"before-migration-{revision}-{os.path.basename(file.path)}")
        with self._working():
            if file.path == self.live:
                copy(file.path, path)
            else:
                paths.make_private_folder(self.folder)
                file.copy_to(path)

    def rotate(self, newest: Backup, keep: int) -> None:
        """Entries only grow. So an old copy with one that the newest lacks is the last trace of a loss."""
        with self._working():
            for old in [backup for backup in self.all() if backup.number][:-keep]:
                if not is_intact(old.path) or count(old.path) is None:
                    self._set_aside(old.path)
                elif not lacking(newest.path, old.path):
                    paths.remove(old.path)

    def follow_erasures(self) -> None:
        """Brings each copy up to date with the erasures, so that restoring it revives nothing."""
        with self._working():
            found = self.all()
            rows = erasures(self.live) if found else []
            for backup in found if rows else ():
                with self._unless_damaged(backup.path):
                    if _is_behind(backup.path, rows):
                        copy(backup.path, backup.path, rows)

    def purge(self) -> None:
        self.follow_erasures()
        with self._working():
            for name in self._names():
                if name.endswith(LOCAL) and not name.startswith(DAMAGED):
                    with self._unless_damaged(path := os.path.join(self.folder, name)):
                        _drop_text(path)

    def place_for_damaged(self, name: str) -> str:
        taken = {one.split("-")[1] for one in self._names() if one.startswith(DAMAGED)}
        number = next(number for number in range(1, len(taken) + 2) if str(number) not in taken)
        return os.path.join(self.folder, f"{DAMAGED}{number}-{name}")

    def _make(self, now: float, source: str, more: Sequence[Row] = ()) -> Backup:
        number = max((backup.number for backup in self.all()), default=0) + 1
        name = f"{number:04}-{datetime.fromtimestamp(now, UTC):{_STAMP}}-{SHARED}"
        path = os.path.join(self.folder, name)
        copy(source, path, more)
        return Backup(name, path, number, now)

    def _names(self) -> list[str]:
        return sorted(os.listdir(self.folder)) if os.path.isdir(self.folder) else []

    def _set_aside(self, path: str) -> None:
        paths.replace(path, self.place_for_damaged(os.path.basename(path)))

    @contextmanager
    def _unless_damaged(self, path: str) -> Iterator[None]:
        try:
            yield
        except (driver.Error, UnicodeDecodeError):
            if is_intact(path) and (path.endswith(LOCAL) or count(path) is not None):
                raise
            self._set_aside(path)

    @contextmanager
    def _working(self) -> Iterator[None]:
        with self._lock, explained(f"Cannot write a backup in {self.folder}"):
            # What a crash left half written may hold text that has since been erased.
            for name in self._names():
                if name.endswith(".tmp"):
                    paths.remove(os.path.join(self.folder, name))
            yield


@contextmanager
def explained(failure: str) -> Iterator[None]:
    try:
        yield
    except (OSError, driver.Error) as error:
        raise Unavailable(
            f"{failure}: {getattr(error, 'strerror', None) or error}.",
            "No backup was lost. Check the disk's space, and run `hub doctor`.",
        ) from error


@contextmanager
def reading(path: str, *, alone: bool = False) -> Iterator[Any]:
    """With `alone`, as if it had no journal."""
    address = _read_only(path) + ("&immutable=1" if alone else "")
    with closing(driver.connect(address, uri=True, isolation_level=None)) as connection:
        yield connection


def had_local(folder: str) -> bool:
    """A folder in which no hub has come up, such as one that `memory.db` was copied to, has none to lose."""
    return os.path.exists(endpoint.file(folder, endpoint.LEVELS))


def local_is_lost(folder: str) -> bool:
    return had_local(folder) and not os.path.exists(os.path.join(folder, LOCAL))


def count(path: str) -> int | None:
    """Its entries, or None if it cannot be read."""
    try:
        with reading(path) as connection:
            return int(connection.execute("SELECT count(*) FROM entries").fetchone()[0])
    except (driver.Error, UnicodeDecodeError):
        return None


def is_intact(path: str, *, alone: bool = False) -> bool:
    """Reads every page."""
    try:
        with reading(path, alone=alone) as connection:
            has_tables = connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
            return bool(has_tables) and connection.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",)
    except (driver.Error, UnicodeDecodeError):
        return False


def erasures(path: str) -> list[Row]:
    with reading(path) as connection:
        return list(connection.execute(_ERASURES))


def lacking(path: str, other: str) -> int:
    """How many of the other file's entries this one does not have."""
    with explained(f"Cannot compare {path} with {other}"), reading(path) as connection:
        connection.execute("ATTACH ? AS other", (_read_only(other),))
        query = "SELECT count(*) FROM other.entries WHERE id NOT IN (SELECT id FROM main.entries)"
        return int(connection.execute(query).fetchone()[0])


def copy(source: str, target: str, more: Sequence[Row] = ()) -> None:
    """The source's entries and `more`, less erased text. It takes the target's place once it is verified."""
    paths.make_private_folder(os.path.dirname(target))
    partial = f"{target}.tmp"
    os.close(os.open(partial, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600))
    try:
        with closing(driver.connect(f"file:{quote(partial)}", uri=True, isolation_level=None)) as connection:
            expected = _fill(connection, source, more)
        with open(partial, "rb+") as file:
            os.fsync(file.fileno())
        if not is_intact(partial) or count(partial) != expected:
            raise driver.DatabaseError("the copy failed its check")
        paths.replace(partial, target)
        # A database that was copied in by hand may have brought these.
        for suffix in (*JOURNALS, "-shm"):
            with suppress(FileNotFoundError):
                paths.remove(target + suffix)
        sync_folder(os.path.dirname(target))
    finally:
        with suppress(FileNotFoundError):
            paths.remove(partial)


def sync_folder(folder: str) -> None:
    """Makes a rename last. Windows and some network mounts cannot."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _fill(connection: Any, source: str, more: Sequence[Row]) -> int:
    """Returns how many entries the copy should have."""
    for setting in ("journal_mode=OFF", "synchronous=OFF", "secure_delete=ON", "temp_store=MEMORY"):
        connection.execute(f"PRAGMA {setting}")
    connection.execute("ATTACH ? AS source", (_read_only(source),))
    connection.execute("BEGIN")
    for (statement,) in connection.execute(_SCHEMA).fetchall():
        connection.execute(statement)
    connection.execute("INSERT INTO main.shared_version SELECT * FROM source.shared_version")
    connection.execute("INSERT INTO main.entries SELECT * FROM source.entries")
    # Counted from an index, and copied from the table.
    expected: int = connection.execute("SELECT count(*) FROM source.entries").fetchone()[0]
    add = f"INSERT OR IGNORE INTO main.entries ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
    expected += connection.executemany(add, more).rowcount if more else 0
    blank = f"UPDATE entries SET body = NULL WHERE body IS NOT NULL AND subject IN ({_ERASED})"
    blanked = connection.execute(blank).rowcount
    connection.execute("COMMIT")
    if blanked:
        connection.execute("VACUUM")
    return expected


def _is_behind(path: str, rows: Sequence[Row]) -> bool:
    with reading(path) as connection:
        has = "SELECT 1 FROM entries WHERE id = ?"
        # Only a copy of the whole file has flags, and it may have been made before a purge.
        whole = connection.execute("SELECT 1 FROM flags").fetchone()
        return bool(whole) or not all(connection.execute(has, row[:1]).fetchone() for row in rows)


def _drop_text(path: str) -> None:
    with closing(driver.connect(path, isolation_level=None)) as connection:
        connection.execute("PRAGMA secure_delete=ON")
        connection.execute("PRAGMA temp_store=MEMORY")
        for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            if _LOCAL_TEXT.fullmatch(table):
                connection.execute(f"DELETE FROM {table}")
            elif table == "past_keywords":
                connection.execute("DELETE FROM past")
                connection.execute("INSERT INTO past_keywords(past_keywords) VALUES ('rebuild')")
        connection.execute("VACUUM")


def _read_only(path: str) -> str:
    return f"file:{quote(path)}?mode=ro"
