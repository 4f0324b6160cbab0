"""Named secrets of a data folder, in the OS keyring or, failing that, in a file that only the user reads.

A record in `keys/` says where each secret is. Only a missing record means that there is no secret: a keyring
that hangs, fails or has forgotten is an error, so that nobody makes a new key over an old one.
"""

import json
import os
import sys
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from hub.errors import InvalidInput, Unavailable
from hub.home import environment, paths

_SERVICE = "memory-hub"


class Kept(NamedTuple):
    value: str
    # For the user, when the secret went to a file.
    notice: str = ""


class _NoKeyring(Exception):
    pass


def get(folder: str, name: str) -> str | None:
    """None only if the secret was never stored, or was removed."""
    record = _record(folder, name)
    if record is None:
        return None
    if "value" in record:
        return record["value"]
    try:
        value = _ask(lambda keyring: keyring.get_password(_SERVICE, record["account"]))
        if value:
            return str(value)
        problem = "does not hand it over"
    except _NoKeyring as error:
        problem = str(error)
    raise Unavailable(
        f"The secret `{name}` is in the OS keyring, which {problem}.",
        "Unlock the keyring and try again. Nothing was changed.",
    )


def put(folder: str, name: str, value: str, *, keyring: bool = True) -> Kept:
    """Replaces any secret of that name."""
    old = _account(folder, name)
    # A fresh account each time: a write that a hung keyring finishes late cannot land on a live secret.
    account = f"{name}-{os.urandom(8).hex()}"
    problem = _offer(account, value) if keyring else "was not to be used"
    path = _path(folder, name)
    paths.make_private_folder(os.path.dirname(path))
    try:
        paths.write_atomically(
            path, json.dumps({"value": value} if problem else {"account": account}).encode()
        )
    except OSError as error:
        raise Unavailable(f"Cannot write {path}: {error.strerror}.", "Check its folder and disk.") from error
    _discard(old)
    return Kept(value, problem and f"The OS keyring {problem}, so the secret is in {path}, for you alone.")


def remove(folder: str, name: str) -> str:
    """Returns a notice if a copy may be left in the keyring."""
    account = _account(folder, name)
    if os.path.lexists(_path(folder, name)):
        paths.remove(_path(folder, name))
    return _discard(account)


def where(folder: str, name: str) -> str | None:
    """`keyring`, `file` or None, without asking the keyring."""
    record = _record(folder, name)
    return None if record is None else "file" if "value" in record else "keyring"


def names(folder: str) -> list[str]:
    keys = os.path.join(folder, "keys")
    files = os.listdir(keys) if os.path.isdir(keys) else []
    return sorted(file.removesuffix(".json") for file in files if file.endswith(".json"))


def _path(folder: str, name: str) -> str:
    if not name.replace("-", "").replace("_", "").replace(".", "").isalnum():
        raise ValueError("a secret's name must be fit for a file")
    return os.path.join(folder, "keys", f"{name}.json")


def _record(folder: str, name: str) -> dict[str, str] | None:
    path = _path(folder, name)
    try:
        with open(path, "rb") as file:
            record = json.load(file)
    except FileNotFoundError:
        return None
    except (OSError, ValueError):
        record = None
    if not isinstance(record, dict) or not isinstance(record.get("value", record.get("account")), str):
        raise Unavailable(f"{path} is damaged or unreadable.", "Restore it from a backup.")
    return record


def _account(folder: str, name: str) -> str | None:
    try:
        return (_record(folder, name) or {}).get("account")
    except Unavailable:
        return None


def _offer(account: str, value: str) -> str:
    """What went wrong, if anything. Some keyrings accept a secret and keep nothing."""

    def store(keyring: Any) -> object:
        keyring.set_password(_SERVICE, account, value)
        return keyring.get_password(_SERVICE, account)

    try:
        return "" if _ask(store) == value else "keeps nothing"
    except _NoKeyring as error:
        return str(error)


def _discard(account: str | None) -> str:
    try:
        if account:
            _ask(lambda keyring: keyring.delete_password(_SERVICE, account))
    except _NoKeyring as error:
        return f"The OS keyring {error}. Delete its entry {account} of {_SERVICE} yourself."
    return ""


def _ask(question: Callable[[Any], object]) -> object:
    # The Keychain asks for a password whenever another Python than the one that stored a secret reads it.
    usual = 60 if sys.platform == "darwin" else 5
    try:
        seconds = float(os.environ.get("HUB_KEYRING_TIMEOUT") or usual)
    except ValueError:
        seconds = 0
    if not 0 < seconds <= 3600:
        raise InvalidInput("HUB_KEYRING_TIMEOUT is not valid.", "Set it to a number of seconds, up to 3600.")
    # A relay reads its token with no more of an environment than its client gave it.
    os.environ.update(environment.missing(paths.data_folder(), os.environ))
    import keyring

    outcome: list[object] = []

    def run() -> None:
        try:
            outcome.append(question(keyring))
        except Exception as error:  # noqa: BLE001  Backends raise anything, and may quote the secret.
            outcome.append(_NoKeyring(f"is missing or locked ({type(error).__name__})"))

    thread = threading.Thread(target=run, name="keyring", daemon=True)
    thread.start()
    thread.join(seconds)
    answer = outcome[0] if outcome else _NoKeyring(f"did not answer in {seconds:g} s")
    if isinstance(answer, _NoKeyring):
        raise answer
    return answer
