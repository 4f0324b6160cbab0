"""Writes clients' files, and keeps backups and receipts in the data folder, out of any repository."""

import hashlib
import os
import shutil
import stat
import time
from contextlib import suppress
from pathlib import Path

from hub.errors import Unavailable
from hub.home import endpoint, paths
from hub.setup.install import document
from hub.setup.install.clients import Json

BACKUPS = "client-backups"
_RECEIPTS = "installs.json"


def receipt(path: str) -> Json:
    """`first` names the backup from before the first install, or is None if we made the file.

    `untouched` is the file's digest for as long as nobody else has written to it since. `client` is the one
    that it was last written for.
    """
    found: Json = _receipts().get(os.path.realpath(path), {})
    return found


def projects() -> list[str]:
    return sorted({one["project"] for one in _receipts().values() if one.get("project")})


def first_bytes(path: str) -> bytes | None:
    name = receipt(path).get("first")
    return document.read(os.path.join(paths.data_folder(), BACKUPS, name)) if name else None


def digest(data: bytes | None) -> str:
    return hashlib.sha256(data or b"").hexdigest()


def check_writable(path: str) -> None:
    """A rename would get past a read-only file, whose owner has said not to change it."""
    real = os.path.realpath(path)
    if os.path.exists(real) and not (os.stat(real).st_mode & stat.S_IWUSR and os.access(real, os.W_OK)):
        raise Unavailable(
            f"{path} is read-only, and was left as it is.",
            "Make it writable, or edit its source: `hub install CLIENT --print` shows the hub's part.",
        )


def write(
    path: str,
    old: bytes | None,
    new: bytes | None,
    *,
    wired: bool,
    private: bool,
    project: str | None,
    client: str,
) -> str | None:
    """Replaces what a symlink points to, and returns the backup's path. None for `new` deletes the file."""
    real = os.path.realpath(path)
    folder = paths.data_folder()
    paths.make_private_folder(os.path.join(folder, BACKUPS))
    record = receipt(path)
    try:
        backup = None
        if old is not None:
            stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
            parent = os.path.basename(os.path.dirname(path)).lstrip(".")
            backup = os.path.join(folder, BACKUPS, f"{stamp}-{parent}-{os.path.basename(path)}")
            paths.write_atomically(backup, old)
        if not record or old is None:
            record = {"first": backup and os.path.basename(backup), "untouched": digest(old)}
            record |= {"folders": _our_folders(real), "project": project}
        if document.read(real) != old:
            raise Unavailable(f"{path} has just changed, and was left as it is.", "Try again.")
        if wired:
            # Killed after the next step, it would otherwise not know that it made the file.
            _keep_receipt(real, record)
        record["untouched"] = digest(new) if record.get("untouched") == digest(old) else None
        paths.remove_unfinished(real)
        if new is None:
            paths.remove(real)
            for made in record.get("folders", ()):
                with suppress(OSError):
                    os.rmdir(made)
        else:
            _replace(real, new, private)
        _keep_receipt(real, record | {"client": client} if wired else {})
    except OSError as error:
        raise Unavailable(f"Cannot write {path}: {error.strerror}.", "Check its folder and disk.") from error
    return backup


def _our_folders(path: str) -> list[str]:
    """Those above the path that we are about to make, or made for another file. The deepest comes first."""
    made = {folder for one in _receipts().values() for folder in one.get("folders", ())}
    return [str(folder) for folder in Path(path).parents if str(folder) in made or not folder.exists()]


def _receipts() -> Json:
    found: Json = endpoint.read(paths.data_folder(), _RECEIPTS)
    return {path: one for path, one in found.items() if isinstance(one, dict)}


def _keep_receipt(path: str, record: Json) -> None:
    """An empty record removes it."""
    receipts: Json = {name: one for name, one in (_receipts() | {path: record}).items() if one}
    endpoint.write(paths.data_folder(), _RECEIPTS, receipts)


def _replace(path: str, data: bytes, private: bool) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if not os.path.exists(path):
        return paths.write_atomically(path, data)
    partial = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        paths.write_atomically(partial, data)
        if os.name == "posix":
            status = os.stat(path)
            with suppress(PermissionError):
                os.chown(partial, status.st_uid, status.st_gid)
        if not private:
            shutil.copymode(path, partial)
        return paths.replace(partial, path)
    finally:
        if os.path.exists(partial):
            os.unlink(partial)
