"""Where things are on disk. Thin clients import this, so it stays with `os.path`, which is already loaded."""

import os
import time

from hub.errors import Unavailable

# Windows neither renames nor deletes an open file, and a reader or a virus scanner opens any for a moment.
_OPEN_FILE_PATIENCE = 2 if os.name == "nt" else 0


def data_folder() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("HUB_HOME") or "~/.memory-hub"))


def shipped(name: str) -> str:
    """A data folder of the project: inside the package in a wheel, beside it in a checkout."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    inside = os.path.join(package, name)
    return inside if os.path.isdir(inside) else os.path.join(os.path.dirname(package), name)


def make_private_folder(path: str) -> None:
    try:
        os.makedirs(path, mode=0o700, exist_ok=True)
        status = os.stat(path)
        if os.name == "posix" and status.st_mode & 0o077:
            os.chmod(path, 0o700)
    except OSError as error:
        raise Unavailable(
            f"Cannot use the folder {path}: {error.strerror}.", "Set HUB_HOME to a folder of your own."
        ) from error
    if not os.access(path, os.W_OK):
        raise Unavailable(f"The folder {path} is read-only.", "Make it writable. Nothing was changed.")


def write_atomically(path: str, data: bytes, mode: int = 0o600) -> None:
    """Readers see the old file or the whole new one, even after a crash."""
    partial = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        replace(partial, path)
    finally:
        if os.path.exists(partial):
            os.unlink(partial)


def unfinished(folder: str, name: str = "") -> list[str]:
    """What `write_atomically` has under way in the folder, or left there when it was killed."""
    import re

    partial = re.compile(rf"{re.escape(name) or '.+'}(\.[0-9a-f]{{8}}\.tmp)+")
    try:
        return [os.path.join(folder, one) for one in os.listdir(folder) if partial.fullmatch(one)]
    except OSError:
        return []


def remove_unfinished(path: str) -> None:
    """For a file with one writer, in a folder of the user's."""
    for partial in unfinished(*os.path.split(path)):
        remove(partial)


def is_in_repository(folder: str) -> bool:
    """A quick look, for processes that cannot wait for git. Dotfiles kept at home do not count."""
    home = os.path.expanduser("~")
    while folder and folder not in (home, os.path.dirname(folder)):
        if os.path.exists(os.path.join(folder, ".git")):
            return True
        folder = os.path.dirname(folder)
    return False


def replace(source: str, target: str) -> None:
    _once_closed(source, target)


def remove(path: str) -> None:
    _once_closed(path, None)


def _once_closed(path: str, target: str | None) -> None:
    deadline = time.monotonic() + _OPEN_FILE_PATIENCE
    while True:
        try:
            return os.unlink(path) if target is None else os.replace(path, target)
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.02)
