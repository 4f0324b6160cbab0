"""Closes a SQLite file that was displaced under the hub. The open file may be the last trace of a write."""

import os
import shlex
import time
from contextlib import suppress

from hub.errors import Unavailable
from hub.home import endpoint
from hub.store.sqlite import backups, recovery
from hub.store.sqlite.backups import Backups
from hub.store.sqlite.connections import SqliteFile, driver


def close(file: SqliteFile, copies: Backups, *, in_our_folder: bool) -> str:
    """Returns what the owner can do. Nothing is copied to a folder that took the place of ours."""
    if not in_our_folder:
        file.close()
        return "A folder that was moved is whole: to use it, run `hub stop` and move it back."
    try:
        if file.watch.is_overwritten():
            return _close_overwritten(file, copies)
        if file.watch.has_left():
            return _close_departed(file, copies)
        file.close()
        return "The database itself stayed in place. If a memory is missing, run `hub backup restore`."
    except (Unavailable, OSError, driver.Error) as error:
        file.close()
        return f"No copy of it could be saved. {error} `hub backup restore` brings back the last backup."


def report(folder: str, causes: list[str], advice: list[str]) -> None:
    """For `hub doctor`. A folder that the owner deleted is not made again."""
    if os.path.isdir(folder):
        what = f"{', and '.join(dict.fromkeys(causes))} while the hub was running."
        record = {"at": f"{time.time():.0f}", "message": what, "hint": " ".join(dict.fromkeys(advice))}
        with suppress(OSError, Unavailable):
            endpoint.write(folder, endpoint.DISPLACED, record)


def _close_departed(file: SqliteFile, copies: Backups) -> str:
    saved = copies.of_open_file(file, time.time())
    file.close()
    if file.path == copies.live:
        return (
            f"All that it held is in a backup. `hub backup restore {os.path.basename(saved)}` adds it back."
        )
    command = shlex.join(["cp", saved, file.path])
    return f"All that it held is saved. To go back to it, run `hub stop`, then `{command}`."


def _close_overwritten(file: SqliteFile, copies: Backups) -> str:
    """The journal may be of the old contents, and would then ruin the new ones."""
    cure = "hub backup restore" if file.path == copies.live else "hub permissions"
    advice = f"What it held may be lost: see `{cure}`. Run `hub stop` before you change the file."
    if not os.path.getsize(file.path):
        file.close()
        return advice
    # The last connection to close writes the journal into the file, unless it is read-only.
    with backups.reading(file.path) as last:
        with suppress(driver.Error):
            last.execute("PRAGMA schema_version")
        file.close()
    if not backups.is_intact(file.path) and backups.is_intact(file.path, alone=True):
        kept = recovery.keep(copies, file.path)
        os.unlink(file.watch.wal)
        return f"{advice} Its old journal is in {kept}."
    return advice
