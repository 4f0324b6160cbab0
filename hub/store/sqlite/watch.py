"""Whether a SQLite file's path still leads to the file that is open.

SQLite goes on committing to a file that was deleted or moved, and to the journal of one that was overwritten.
"""

import os
from typing import NamedTuple

from hub.errors import Unavailable
from hub.home import endpoint


class Displaced(Unavailable):
    """The hub must stop: nothing that it wrote from here on would be found by the next."""


class Stamp(NamedTuple):
    # An open file's number is not given to another.
    identity: tuple[int, int]
    size: int
    changed_at: int


def stamp(path: str) -> Stamp | None:
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Unavailable(f"Cannot use {path}: {error.strerror}.", "Check its folder and disk.") from error
    return Stamp((status.st_dev, status.st_ino), status.st_size, status.st_mtime_ns)


def is_same(now: Stamp | None, before: Stamp | None) -> bool:
    return (now and now.identity) == (before and before.identity)


class Watch:
    """It never opens the files, since closing one would drop SQLite's locks on it."""

    def __init__(self, path: str, has_wal: bool) -> None:
        self._path = path
        self._folder = stamp(os.path.dirname(path))
        self.wal = f"{os.path.realpath(path)}-wal"
        # Without WAL, SQLite notices an overwritten file itself. Windows updates a file's time late.
        self._has_wal = has_wal and os.name == "posix"
        paths = (path, self.wal, f"{os.path.realpath(path)}-shm") if self._has_wal else (path,)
        self._known = {one: stamp(one) for one in paths}
        # What happened, as a clause. It stays, even if the file is put back.
        self.cause = ""

    def check_path(self) -> None:
        """For readers, who cannot tell the writer's changes from another program's."""
        if not is_same(now := stamp(self._path), self._known[self._path]):
            self._note(self._path, "replaced" if now else "deleted or moved")
        self._refuse_if_noted()

    def check(self, *, ours: bool = False) -> None:
        """For the writer. With `ours`, it has just changed the files itself."""
        found = {path: stamp(path) for path in self._known}
        for path, now in found.items():
            if not is_same(now, self._known[path]):
                self._note(path, "replaced" if now else "deleted or moved")
            elif not ours and self._is_overwritten(path, now):
                self._note(path, "overwritten by another program")
        if ours:
            self._known |= {path: now for path, now in found.items() if self._is_ours(path, now)}
        self._refuse_if_noted()

    def has_left(self) -> bool:
        return not is_same(stamp(self._path), self._known[self._path])

    def is_overwritten(self) -> bool:
        return not self.has_left() and self._is_overwritten(self._path, stamp(self._path))

    def wal_is_overwritten(self) -> bool:
        now, before = stamp(self.wal), self._known.get(self.wal)
        return is_same(now, before) and now != before

    def _is_overwritten(self, path: str, now: Stamp | None) -> bool:
        if not (self._has_wal and now and (before := self._known[path])):
            return False
        # Another program's SQLite may add to the journal, and that does no harm.
        return now != before if path == self._path else now.size < before.size

    def _is_ours(self, path: str, now: Stamp | None) -> bool:
        # Once there is a cause, only a commit under way can still have written, and only to the journal.
        return is_same(now, self._known[path]) and (not self.cause or path == self.wal)

    def _refuse_if_noted(self) -> None:
        if self.cause:
            raise Displaced(
                f"{self.cause} while the hub was running, {endpoint.STOPPING}",
                "Run `hub doctor` to see what was kept, then try again.",
            )

    def _note(self, path: str, event: str) -> None:
        folder = os.path.dirname(self._path)
        if not is_same(now := stamp(folder), self._folder):
            path, event = f"The data folder {folder}", "replaced" if now else "deleted or moved"
        self.cause = self.cause or f"{path} was {event}"
