"""Puts a working database in the place of a damaged one. The caller holds the hub's lock."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple

from hub import times
from hub.errors import InvalidInput, NotFound, Unavailable
from hub.home import paths
from hub.model import BODIES, Entry, new_id
from hub.store import migrations
from hub.store.access import ANY
from hub.store.sqlite import backups, connections
from hub.store.sqlite.backups import COLUMNS, JOURNALS, LOCAL, SHARED, Backup, Backups, Row
from hub.store.sqlite.connections import driver
from hub.vocabulary import EVERYONE

_SMALLEST_ROW = 100
_UNREADABLE = (driver.Error, UnicodeDecodeError, MemoryError)
_NEXT = f"SELECT seq, {COLUMNS} FROM entries WHERE seq >= ? ORDER BY seq LIMIT 1"
# The past is left behind, to be indexed again.
_CARRIED = """
    SELECT name FROM sqlite_master
    WHERE type = 'table' AND name NOT IN ('tokens', 'local_version') AND name NOT GLOB 'past*' ORDER BY 1
"""


class Restored(NamedTuple):
    # None if there was no backup to start from.
    backup: str | None
    entries: int
    # Entries that the backup lacked.
    salvaged: int
    # Whether every entry of the replaced file could be read.
    whole: bool
    # Where what was replaced is now.
    kept: str | None
    # Backups that failed their check.
    skipped: list[str]


class Mended(NamedTuple):
    kept: str
    # The tables that could not be read.
    lost: list[str]


def restore(folder: str, name: str | None, now: float, *, salvage: bool = True) -> Restored:
    """Nothing is taken away until its replacement is a verified backup, so after a crash, run it again."""
    copies = Backups(folder)
    with backups.explained(f"Cannot restore {copies.live}"), _workshop(folder) as workshop:
        chosen, skipped = _choose(copies, name)
        base = chosen.path if chosen else _fresh(workshop, "empty.db", migrations.SHARED)
        replaced = _working_copy(copies.live, workshop, base)
        rows, whole = _salvage(replaced) if replaced else ([], False)
        if chosen is None and not rows:
            raise NotFound(
                f"There is no usable backup in {copies.folder}, and no entry can be read from {SHARED}.",
                f"Nothing was changed. Move {SHARED} and `backups` aside, then import an export or sync.",
            )
        kept = None
        remains = replaced or any(os.path.exists(copies.live + suffix) for suffix in JOURNALS)
        if remains and not (whole and backups.is_intact(copies.live)):
            kept = keep(copies, copies.live)
        elif replaced and not salvage:
            kept = copies.make(now).path
        # Whichever file knows of an erasure, it holds.
        known = [*rows, *(row for backup in copies.all() for row in _erasures(backup.path))]
        more = [*(rows if salvage else ()), *(row for row in known if row[2] == "erase" or _is_copy(row))]
        made = copies.make(now, base, more)
        _install(shutil.copy(made.path, os.path.join(workshop, "new.db")), copies.live, purge=bool(more))
        entries = backups.count(made.path) or 0
        salvaged = entries - (backups.count(base) or 0)
    return Restored(chosen.name if chosen else None, entries, salvaged, whole, kept, skipped)


def mend_local(folder: str) -> Mended:
    """Keeps the tables that are whole. No token is kept, since its revocation may be what was lost."""
    path = os.path.join(folder, LOCAL)
    with backups.explained(f"Cannot mend {path}"), _workshop(folder) as workshop:
        if backups.local_is_lost(folder):
            paths.write_atomically(path, b"")
        elif not os.path.exists(path) or backups.is_intact(path):
            raise InvalidInput(f"{path} is not damaged.", "Nothing was changed.")
        old = _working_copy(path, workshop, _fresh(workshop, "sound.db", migrations.LOCAL))
        # The next start migrates it, as it would have the old one.
        fresh = _fresh(workshop, "new.db", migrations.LOCAL, _local_revision(old) if old else "head")
        with closing(driver.connect(fresh)) as connection, connection:
            names = [name for (name,) in connection.execute(_CARRIED).fetchall()]
            lost = [name for name in names if not (old and _carry(old, name, connection))]
            if "grants" in lost:
                # Any of the lost rules may have been a denial.
                closed = "INSERT INTO grants (agent, project, domain, level) VALUES (?, ?, ?, 'none')"
                connection.execute(closed, (EVERYONE, ANY, ANY))
        kept = keep(Backups(folder), path)
        _install(fresh, path)
    return Mended(kept, lost)


def _choose(copies: Backups, name: str | None) -> tuple[Backup | None, list[str]]:
    """By default the fullest, which is the newest unless entries were lost before that one was made."""
    found = copies.all()
    if name is not None:
        wanted = os.path.basename(name)
        number = int(wanted) if wanted.isascii() and wanted.isdecimal() and len(wanted) < 10 else None
        found = [one for one in found if one.name == wanted or (one.number and one.number == number)]
        if not found:
            raise NotFound("No backup has that name or number.", "See `hub backup list`.")
    skipped: list[str] = []
    for backup in sorted(found, key=lambda one: (backups.count(one.path) or 0, one.number), reverse=True):
        if backups.is_intact(backup.path) and backups.count(backup.path) is not None:
            return backup, skipped
        skipped.append(backup.name)
    if name is not None:
        raise Unavailable(f"The backup {skipped[0]} is damaged.", "Nothing was changed. Choose another.")
    return None, skipped


@contextmanager
def _workshop(folder: str) -> Iterator[str]:
    """Inside `backups`, so that what a crash leaves is listed, and on the same disk, for the rename."""
    copies = Backups(folder)
    paths.make_private_folder(copies.folder)
    prefix = f"{backups.DAMAGED}unfinished-"
    for stale in copies.damaged():
        if os.path.basename(stale).startswith(prefix):
            shutil.rmtree(stale)
    with tempfile.TemporaryDirectory(prefix=prefix, dir=copies.folder) as workshop:
        yield workshop


def _fresh(workshop: str, name: str, branch: migrations.Branch, revision: str = "head") -> str:
    with closing(connections.SqliteFile(os.path.join(workshop, name))) as file, file.write() as connection:
        branch.upgrade(connection, revision)
    return file.path


def _copy_with_journals(path: str, folder: str) -> str:
    target = os.path.join(folder, os.path.basename(path))
    for suffix in ("", *JOURNALS):
        if os.path.exists(path + suffix):
            with open(shutil.copy(path + suffix, target + suffix), "rb+") as file:
                os.fsync(file.fileno())
    return target


def keep(copies: Backups, path: str) -> str:
    place = copies.place_for_damaged(os.path.basename(path).removesuffix(".db"))
    paths.make_private_folder(place)
    _copy_with_journals(path, place)
    backups.sync_folder(place)
    return place


def _working_copy(path: str, workshop: str, sound: str) -> str | None:
    """Opening a database changes it, so a copy is read. A ruined header gives way to a sound file's."""
    if not os.path.exists(path) or not os.path.getsize(path):
        return None
    try:
        with _tolerant(_copy_with_journals(path, workshop)) as connection:
            connection.execute("SELECT count(*) FROM sqlite_master").fetchone()
    except _UNREADABLE:
        with open(sound, "rb") as file:
            header = bytearray(file.read(100))
        # The journal is WAL, and the file's size and free list are unknown.
        header[18:20], header[28:40] = b"\2\2", bytes(12)
        with open(_copy_with_journals(path, workshop), "rb+") as file:
            file.write(header)
    return os.path.join(workshop, os.path.basename(path))


@contextmanager
def _tolerant(path: str) -> Iterator[Any]:
    with closing(driver.connect(path, isolation_level=None)) as connection:
        # This makes SQLite read a file that is shorter than its header says.
        connection.execute("PRAGMA writable_schema=ON")
        yield connection


def _salvage(path: str) -> tuple[list[Row], bool]:
    """Row by row, so that a bad page costs only the entries on it."""
    rows: list[Row] = []
    whole, position, failures = True, 0, 0
    end = sum(os.path.getsize(path + one) for one in ("", *JOURNALS) if os.path.exists(path + one))
    with suppress(*_UNREADABLE), _tolerant(path) as connection:
        while position < end // _SMALLEST_ROW:
            try:
                row = connection.execute(_NEXT, (position,)).fetchone()
            except _UNREADABLE:
                whole, failures = False, failures + 1
                position += 1 + failures // 1000
                continue
            if row is None:
                return rows, whole
            if _is_valid(row[1:]):
                rows.append(row[1:])
                position, failures = max(position, row[0]) + 1, 0
            else:
                whole, position = False, position + 1
    return rows, False


def _is_valid(row: Row) -> bool:
    id, subject, slot, agent, at, batch, envelope, body, held = row
    try:
        entry = Entry.model_validate({**json.loads(envelope), "body": body and json.loads(body)})
        if entry.body is not None and entry.slot in BODIES:
            BODIES[entry.slot].model_validate(entry.body)
    except (ValueError, TypeError, RecursionError):
        return False
    told = entry.id, entry.subject, entry.slot, entry.by.agent, times.epoch(entry.at), entry.batch
    return told == (id, subject, slot, agent, at, batch) and held in (0, 1)


def _is_copy(row: Row) -> bool:
    return json.loads(row[6]).get("replaces") is not None


def _erasures(path: str) -> list[Row]:
    with suppress(*_UNREADABLE):
        return [row for row in backups.erasures(path) if _is_valid(row)]
    return []


def _local_revision(path: str) -> str:
    with suppress(*_UNREADABLE), _tolerant(path) as connection:
        for (found,) in connection.execute("SELECT version_num FROM local_version").fetchall():
            if found in migrations.LOCAL.revisions:
                return str(found)
    return "head"


def _carry(old: str, table: str, connection: Any) -> bool:
    try:
        with _tolerant(old) as source:
            if source.execute(f"PRAGMA integrity_check({table})").fetchone() != ("ok",):
                return False
            found = source.execute(f"SELECT * FROM {table}")
            names, rows = [f'"{column[0]}"' for column in found.description], found.fetchall()
    except _UNREADABLE:
        return False
    marks = ", ".join("?" * len(names))
    connection.executemany(f"INSERT INTO {table} ({', '.join(names)}) VALUES ({marks})", rows)
    return True


def _install(new: str, path: str, *, purge: bool = False) -> None:
    if purge:
        # The other backups may not have heard of an erasure yet.
        with closing(driver.connect(new)) as connection, connection:
            connection.execute("INSERT INTO flags (name, value) VALUES ('purge', ?)", (new_id(),))
    with open(new, "rb+") as file:
        os.fsync(file.fileno())
    # Emptied first. The hub refuses an empty file, but would take one without its journal for whole.
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600))
    for suffix in (*JOURNALS, "-shm"):
        with suppress(FileNotFoundError):
            paths.remove(path + suffix)
    paths.replace(new, path)
    backups.sync_folder(os.path.dirname(path))
