"""The wire between two hubs: sealed messages over HTTP. docs/sync.md describes the exchange.

Only the sync key is trusted. TLS is used because the port speaks it, and its certificate is not checked.
"""

import hmac
import json
import os
import re
import ssl
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

from hub.errors import InvalidInput, Refused, Unavailable
from hub.home.config import HttpSettings
from hub.model import Json, to_json
from hub.sync import bundle

PATH = "/sync"
SCHEME = "HubSync"
VERSION = 1
DEFAULT_PORT = HttpSettings().lan_port
MAX_MESSAGE_BYTES = 64 * 1024 * 1024
# A hub that has just started takes the connection before it can shake hands.
CONNECT_TIMEOUT, REPLY_TIMEOUT = 10, 60

_PROOF = re.compile(rf"{SCHEME} ([0-9a-f]{{32}})\.[0-9a-f]{{64}}")


def url(address: str) -> str:
    """For what `sync.is_address` accepts."""
    try:
        parts = urlsplit(address if "://" in address else f"https://{address}")
        host = parts.netloc.lower() if parts.port is None else parts.netloc.lower().rpartition(":")[0]
        return f"{parts.scheme}://{host}:{DEFAULT_PORT if parts.port is None else parts.port}"
    except ValueError:
        raise InvalidInput("The peer's address is not valid.", "Write it as HOST:PORT.") from None


def proof(key: bytes, nonce: str, length: int | str) -> str:
    """The `Authorization` header. It lets the other hub refuse a stranger before reading the body."""
    return f"{SCHEME} {nonce}.{_derive(key, f'proof {nonce} {length}').hex()}"


def nonce_of(header: str) -> str | None:
    match = _PROOF.fullmatch(header)
    return match[1] if match else None


def pack(key: bytes, purpose: str, nonce: str, fields: Json, entries: bytes = b"") -> bytes:
    """Each message has a key of its own, so none can pass for another, or for a file in the folder."""
    plain = to_json({"version": VERSION, **fields}).encode() + b"\n" + entries
    return bundle.seal_with_key(plain, _derive(key, f"{purpose} {nonce}")[:16])


def unpack(key: bytes, purpose: str, nonce: str, sealed: bytes) -> tuple[Json, bytes]:
    try:
        line, _, entries = bundle.unseal_with_key(sealed, _derive(key, f"{purpose} {nonce}")[:16]).partition(
            b"\n"
        )
        fields = json.loads(line)
        version = fields["version"]
    except (InvalidInput, ValueError, TypeError, KeyError, RecursionError):
        raise InvalidInput(
            f"The {purpose} is damaged, or is not sealed with the sync key.",
            "Nothing of it was used. Check that the address leads to your own hub.",
        ) from None
    if version != VERSION:
        raise InvalidInput("The two hubs sync in different ways.", "Install the same version on both.")
    return fields, entries


class Line:
    """One connection, for one round."""

    def __init__(self, url: str, key: bytes) -> None:
        self.url = url
        self._key = key
        scheme, _, host = url.partition("://")
        if scheme == "https":
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            self._connection: HTTPConnection = HTTPSConnection(host, timeout=CONNECT_TIMEOUT, context=context)
        else:
            self._connection = HTTPConnection(host, timeout=CONNECT_TIMEOUT)

    def ask(self, fields: Json, entries: bytes = b"") -> tuple[Json, bytes]:
        # The other hub drops a connection that idles while this one merges. Asking twice does no harm.
        was_open = self._connection.sock is not None
        nonce = os.urandom(16).hex()
        try:
            status, reply = self._post(nonce, pack(self._key, "request", nonce, fields, entries))
        except (OSError, HTTPException, UnicodeError) as error:
            self.close()
            if was_open and not isinstance(error, TimeoutError):
                return self.ask(fields, entries)
            raise self._unreachable(error) from None
        if status != 200:
            raise self._refusal(status, reply)
        return unpack(self._key, "reply", nonce, reply)

    def close(self) -> None:
        self._connection.close()

    def _post(self, nonce: str, body: bytes) -> tuple[int, bytes]:
        too_large = InvalidInput(
            "One memory's history is larger than 64 MiB, which is too much for the LAN.",
            "Erase that memory, or move it with `hub export`.",
        )
        if len(body) > MAX_MESSAGE_BYTES:
            raise too_large
        connection = self._connection
        if connection.sock is None:
            connection.connect()
        connection.sock.settimeout(REPLY_TIMEOUT)
        connection.request("POST", PATH, body, {"Authorization": proof(self._key, nonce, len(body))})
        with connection.getresponse() as response:
            if (response.length or 0) > MAX_MESSAGE_BYTES:
                raise too_large
            reply = response.read(MAX_MESSAGE_BYTES)
            if response.length:
                raise ConnectionResetError
        return response.status, reply

    def _unreachable(self, error: Exception) -> Unavailable:
        cause = getattr(error, "strerror", "") or type(error).__name__
        hint = "Check that `hub serve --lan` runs there, and that no firewall blocks the port."
        if getattr(error, "reason", "") in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
            cause, hint = "it has no TLS", "If it serves plain HTTP, start its address with http://."
        return Unavailable(f"The hub at {self.url} does not answer ({cause}).", hint)

    def _refusal(self, status: int, reply: bytes) -> Refused | Unavailable:
        if status == 401:
            return Refused(
                f"The hub at {self.url} does not have this sync key.",
                "Run `hub sync invite` there, and `hub sync join` here with the code that it prints.",
            )
        try:
            # Not sealed, so it is only ever shown.
            said = " ".join(str(json.loads(reply)["error"])[:300].split())
        except (ValueError, KeyError, TypeError, RecursionError):
            said = "Check the address, and that both machines run the same version."
        return Unavailable(f"The hub at {self.url} refused to sync (HTTP {status}).", said)


def _derive(key: bytes, label: str) -> bytes:
    return hmac.digest(key, f"memory-hub peer {label}".encode(), "sha256")
