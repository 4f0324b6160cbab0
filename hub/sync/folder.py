"""The files of a shared folder. Each is written once, and only `create` ever makes the folder."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from hub.errors import InvalidInput, Unavailable
from hub.home import paths
from hub.sync import bundle
from hub.vocabulary import MAX_FILE_BYTES

SUFFIX = ".hubsync"
MOUNT_IT = "Mount it, or wait for it to arrive. If it has moved or was emptied, run `hub sync init FOLDER`."

# A sync service's conflict copy keeps the random name, the suffix or both.
_OURS = re.compile(r"[0-9a-f]{32}|\.hubsync")
_MARKER = re.compile(r"key-([0-9a-f]{16})\.hubmark")
_UNFINISHED = re.compile(r".+\.hub(sync|mark)\.[0-9a-f]{8}\.tmp")
_PLACEHOLDER = re.compile(r"\.(.+)\.icloud")
_ABANDONED_AFTER = 3600


class Stamp(NamedTuple):
    size: int
    modified: int


class Listing(NamedTuple):
    # None for a file that iCloud keeps but has taken off this disk.
    files: dict[str, Stamp | None]
    # The ids of the keys whose markers are there. An empty mount point has none.
    markers: frozenset[str]
    abandoned: tuple[str, ...]


class Folder:
    def __init__(self, path: str) -> None:
        self.path = path

    def create(self) -> None:
        """Not its parents: a missing one is a typing mistake or a drive that is not mounted."""
        with self._explained("make", "Check that the folder above it exists and can be written to."):
            if not os.path.isdir(self.path):
                os.mkdir(self.path)

    def list(self) -> Listing:
        files: dict[str, Stamp | None] = {}
        markers, abandoned = set(), []
        with self._explained("read", MOUNT_IT), os.scandir(self.path) as found:
            for one in found:
                evicted = _PLACEHOLDER.fullmatch(one.name)
                name = evicted[1] if evicted else one.name
                # Another machine may delete a file at any moment.
                with suppress(FileNotFoundError):
                    if marker := _MARKER.fullmatch(name):
                        markers.add(marker[1])
                    elif _UNFINISHED.fullmatch(name):
                        abandoned += [name] * (time.time() - one.stat().st_mtime > _ABANDONED_AFTER)
                    elif _OURS.search(name) and name[0] not in ".~" and one.is_file():
                        files[name] = files.get(name) if evicted else _stamp(one.stat())
        return Listing(files, frozenset(markers), tuple(abandoned))

    def read(self, name: str) -> bytes | None:
        """None if it has gone, or is someone else's file."""
        with self._explained(f"read {name} in", "Check its permissions."):
            try:
                with open(os.path.join(self.path, name), "rb") as file:
                    if not name.endswith(SUFFIX) and not bundle.is_sealed(file.read(16)):
                        return None
                    if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                        raise InvalidInput(f"It is larger than {MAX_FILE_BYTES >> 20} MiB.")
                    file.seek(0)
                    return file.read(MAX_FILE_BYTES)
            except FileNotFoundError:
                return None

    def add(self, data: bytes) -> tuple[str, Stamp]:
        name = os.urandom(16).hex() + SUFFIX
        return name, self._write(name, data)

    def remove(self, name: str) -> None:
        with self._explained(f"delete {name} from", "Check its permissions."):
            for spelling in (name, f".{name}.icloud"):
                with suppress(FileNotFoundError):
                    os.unlink(os.path.join(self.path, spelling))

    def mark(self, key: bytes) -> None:
        """The marker is an empty bundle, so that a joiner has something to open even when no memory is."""
        self._write(marker(bundle.key_id(key)), bundle.seal_with_key(bundle.encode([]), key))

    def _write(self, name: str, data: bytes) -> Stamp:
        path = os.path.join(self.path, name)
        with self._explained("write to", "Check that it is mounted, can be written to, and has space."):
            paths.write_atomically(path, data, 0o666)
            self._flush()
            return _stamp(os.stat(path))

    def _flush(self) -> None:
        """A new name must be on disk before the files that it replaces are deleted."""
        # Windows and some network file systems cannot flush a folder.
        with suppress(OSError):
            handle = os.open(self.path, os.O_RDONLY)
            try:
                os.fsync(handle)
            finally:
                os.close(handle)

    @contextmanager
    def _explained(self, action: str, cure: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            message = f"Cannot {action} the sync folder {self.path}: {error.strerror}."
            raise Unavailable(message, cure) from error


def marker(key_id: str) -> str:
    return f"key-{key_id}.hubmark"


def _stamp(status: os.stat_result) -> Stamp:
    return Stamp(status.st_size, status.st_mtime_ns)
