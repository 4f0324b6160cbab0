"""How thin clients and the hub find each other, through files in the data folder's `run`.

They speak JSON lines over a Unix socket. Where there is none, or its path would be too long, they use
loopback TCP, and each side proves that it can read a key file before anything else is sent.
"""

# Importing `socket`, which only wraps this, would add a sixth to the time of every hook.
import _socket as socket
import json
import os

from hub.errors import Unavailable
from hub.home import database_url, paths

# Says where the running hub's PostgreSQL is, or nothing for SQLite.
DATABASE = "database.json"
LEVELS = "levels.json"
# What limits each local agent, in words. It is empty for one that nothing limits.
LIMITS = "limits.json"
LOCK = "hub.lock"
# The number of the process that holds it.
PROCESS = "process.json"
# Left by a hub whose database was deleted, moved or replaced under it.
DISPLACED = "displaced.json"
# Ends the error with which that hub refuses calls.
STOPPING = "so the hub is stopping."
_LONGEST_SOCKET_PATH = 100
# The system itself accepts for a listener, however busy. Windows takes 2 s to refuse a killed hub's port.
_DIAL_TIMEOUT = 0.25


def file(folder: str, name: str) -> str:
    return os.path.join(folder, "run", name)


def socket_path(folder: str) -> str | None:
    path = file(os.path.realpath(folder), "hub.sock")
    usable = os.name == "posix" and len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH
    return path if usable else None


def proof(key: str, side: str, challenge: bytes) -> bytes:
    import hmac

    return hmac.new(key.encode(), side.encode() + challenge, "sha256").digest()


def authenticate(connection: socket.socket, key: str, side: str, other: str) -> None:
    import hmac

    ours = os.urandom(32)
    connection.sendall(ours)
    connection.sendall(proof(key, side, _receive(connection)))
    if not hmac.compare_digest(_receive(connection), proof(key, other, ours)):
        raise ConnectionRefusedError("the other side does not know the key")


def _receive(connection: socket.socket) -> bytes:
    data = b""
    while len(data) < 32:
        if not (more := connection.recv(32 - len(data))):
            raise ConnectionResetError
        data += more
    return data


def connect(folder: str, timeout: float = 5) -> socket.socket:
    """Raises OSError if no hub is listening."""
    path = socket_path(folder)
    connection = socket.socket(socket.AF_UNIX if path else socket.AF_INET)
    try:
        connection.settimeout(timeout)
        if path:
            connection.connect(path)
        else:
            address = read(folder, "tcp.json")
            if not address:
                raise ConnectionRefusedError
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection.settimeout(_DIAL_TIMEOUT)
            connection.connect(("127.0.0.1", int(address["port"])))
            connection.settimeout(timeout)
            authenticate(connection, address["key"], "client", "hub")
        _require_same_database(folder)
    except BaseException:
        connection.close()
        raise
    return connection


def _require_same_database(folder: str) -> None:
    """A hub keeps the environment that it started in. A client that names no database takes the hub's."""
    if url := database_url.given():
        wanted, used = database_url.location(url), read(folder, DATABASE).get("location")
        if wanted != used:
            raise Unavailable(
                f"{database_url.VARIABLE} names {wanted}, but the hub on {folder} uses {used or 'SQLite'}.",
                "Unset it to use that hub, or to run `hub stop`. Or set HUB_HOME to another folder.",
            )


def read(folder: str, name: str) -> dict[str, str]:
    try:
        with open(file(folder, name), "rb") as source:
            values = json.load(source)
    except (OSError, ValueError):
        return {}
    return values if isinstance(values, dict) else {}


def write(folder: str, name: str, values: dict[str, str]) -> None:
    if read(folder, name) != values:
        paths.make_private_folder(file(folder, ""))
        paths.write_atomically(file(folder, name), json.dumps(values).encode())


def remove(folder: str, name: str) -> None:
    if os.path.lexists(file(folder, name)):
        paths.remove(file(folder, name))


def is_newer(version: str, other: str) -> bool:
    def numbers(text: str) -> list[int]:
        return [int(part) for part in text.split(".") if part.isdecimal()]

    return numbers(version) > numbers(other)
