"""The wire between two hubs: sealed messages over HTTP. docs/formats.md describes the exchange.

Only the sync key is trusted. TLS is used because the port speaks it, and its certificate is not checked.
"""

import hmac
import json
import os
import re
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
        # Imported late, since most hubs have no peer.
        import httpx2

        self.url = url
        self._key = key
        self._was_open = False
        timeout = httpx2.Timeout(REPLY_TIMEOUT, connect=CONNECT_TIMEOUT)
        # A proxy never sees what was meant for the LAN.
        self._client = httpx2.Client(verify=False, trust_env=False, timeout=timeout)

    def ask(self, fields: Json, entries: bytes = b"") -> tuple[Json, bytes]:
        import httpx2

        # The other hub drops a connection that idles while this one merges. Asking twice does no harm.
        was_open, self._was_open = self._was_open, False
        nonce = os.urandom(16).hex()
        try:
            status, reply = self._post(nonce, pack(self._key, "request", nonce, fields, entries))
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            if was_open and not isinstance(error, httpx2.TimeoutException):
                return self.ask(fields, entries)
            raise self._unreachable(error) from None
        self._was_open = True
        if status != 200:
            raise self._refusal(status, reply)
        return unpack(self._key, "reply", nonce, reply)

    def close(self) -> None:
        self._client.close()

    def _post(self, nonce: str, body: bytes) -> tuple[int, bytes]:
        _check_size(body)
        headers = {"Authorization": proof(self._key, nonce, len(body)), "Accept-Encoding": "identity"}
        reply = bytearray()
        with self._client.stream("POST", self.url + PATH, content=body, headers=headers) as response:
            # Raw, so that nothing unsealed is ever inflated.
            for chunk in response.iter_raw():
                reply += chunk
                _check_size(reply)
        return response.status_code, bytes(reply)

    def _unreachable(self, error: Exception) -> Unavailable:
        # The message of a protocol error may quote what the other side sent.
        system = re.match(r"\[\w+ -?\d+\] (.*)", str(error))
        cause = system[1] if system else type(error).__name__
        hint = "Check that `hub serve --lan` runs there, and that no firewall blocks the port."
        if re.search("WRONG_VERSION_NUMBER|RECORD_LAYER_FAILURE", str(error)):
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


def _check_size(message: bytes | bytearray) -> None:
    if len(message) > MAX_MESSAGE_BYTES:
        raise InvalidInput(
            "One memory's history is larger than 64 MiB, which is too much for the LAN.",
            "Erase that memory, or move it with `hub export`.",
        )


def _derive(key: bytes, label: str) -> bytes:
    return hmac.digest(key, f"memory-hub peer {label}".encode(), "sha256")
