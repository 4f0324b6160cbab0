"""The one string that lets a machine in: a token, where the hub is, and the pin of its key."""

import base64
import json
import re
import zlib
from typing import NamedTuple

from hub.errors import InvalidInput

# In place of a pin, for a hub behind a proxy: its certificate is checked as a browser would.
AUTHORITY = "ca"
_SHAPE = re.compile(r"(mhub_[0-9a-f]{48})\.([A-Za-z0-9_-]{1,4000})\.([0-9a-f]{8})")
_URL = re.compile(r"https?://(?:[A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(?::(\d{1,5}))?")


class Invite(NamedTuple):
    token: str
    urls: list[str]
    # Empty for a hub without TLS.
    pin: str
    # The PEM certificates that `hub connect --ca` named. Without any, the system's authorities count.
    ca: str = ""


def pin(certificate: bytes) -> str:
    """Of a DER certificate's public key, so that a renewed certificate still matches."""
    import hashlib

    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    key = x509.load_der_x509_certificate(certificate).public_key()
    digest = hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).digest()
    return base64.b64encode(digest).decode()


def write(invite: Invite) -> str:
    """The token stays as it is, so that one scrub rule can find it alone and in an invite."""
    where = json.dumps([invite.urls, invite.pin], separators=(",", ":")).encode()
    text = f"{invite.token}.{base64.urlsafe_b64encode(where).decode().rstrip('=')}"
    return f"{text}.{zlib.crc32(text.encode()):08x}"


def read(text: str) -> Invite:
    """Mail and chat wrap lines and add quotes."""
    match = _SHAPE.search("".join(text.split()))
    damaged = InvalidInput(
        "That is not a whole invite.",
        "Copy all that `hub token create AGENT --invite` prints on the hub's machine.",
    )
    if not match or zlib.crc32(f"{match[1]}.{match[2]}".encode()) != int(match[3], 16):
        raise damaged
    try:
        urls, pinned = json.loads(base64.urlsafe_b64decode(match[2] + "=="))
        checked = [url(one, pinned) for one in urls]
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise damaged from None
    if not checked or not isinstance(pinned, str):
        raise damaged
    return Invite(match[1], checked, pinned)


def url(text: str, pinned: str) -> str:
    """A hub's address, which uses TLS exactly when there is a pin."""
    base = text.strip().rstrip("/").removesuffix("/mcp")
    scheme = "https://" if pinned else "http://"
    match = _URL.fullmatch(base)
    if not match or not base.startswith(scheme) or int(match[1] or 0) > 65535:
        raise InvalidInput("The hub's URL is not valid for this invite.", f"Write it as {scheme}HOST:PORT.")
    return base
