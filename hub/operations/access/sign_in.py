"""The owner's way into the dashboard: one-time links, and the sign-ins that they become."""

import hashlib
import hmac
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from hub import replies, times
from hub.errors import Unavailable
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.hub import Hub
from hub.gate.running import operation
from hub.store.values import Value
from hub.vocabulary import OWNER

ENTRANCE = "/ui/enter"
LINK_SECONDS = 300
SIGN_IN_SECONDS = 7 * times.DAY
_MOST = 100


@dataclass
class _Pass:
    since: float
    until: float
    # The hash of a sign-in's key. A link has none.
    key: str = ""


# By the hash of the link's code or of the cookie.
_PASSES = Value("dashboard.passes", dict[str, _Pass])


class SignIn(NamedTuple):
    """A browser sends a loopback cookie to every port, so the key is needed too. Only its origin has that."""

    cookie: str
    key: str


@operation("ui.link", OWNER)
def link(call: Call, request: fields.Request) -> replies.SignInLink:
    server = call.hub.describe_server()
    if not server.get("url"):
        raise Unavailable("The dashboard needs the hub's HTTP port.", " ".join(server.get("notes", ())))
    code, ends = secrets.token_urlsafe(32), call.now + LINK_SECONDS
    with _changing(call.hub) as passes:
        passes[_hash("link", code)] = _Pass(call.now, ends)
    call.events.append(("granted", "a link to the dashboard"))
    return {"url": f"{server['url']}{ENTRANCE}?code={code}", "expires_at": times.iso(ends)}


@operation("ui.sign_out", OWNER)
def sign_out_everywhere(call: Call, request: fields.Request) -> replies.Counted:
    with _changing(call.hub) as passes:
        count = sum(bool(one.key) for one in passes.values())
        passes.clear()
    call.events.append(("revoked", "every sign-in to the dashboard"))
    return {"status": "signed out", "count": count}


def redeem(hub: Hub, code: str) -> SignIn | None:
    # A stranger's guess must not cost a write.
    if _hash("link", code) not in _valid(hub):
        return None
    made, now = SignIn(secrets.token_urlsafe(32), secrets.token_urlsafe(32)), time.time()
    with _changing(hub) as passes:
        if passes.pop(_hash("link", code), None) is None:
            return None
        passes[_hash("cookie", made.cookie)] = _Pass(now, now + SIGN_IN_SECONDS, _hash("key", made.key))
    return made


def knows(hub: Hub, cookie: str) -> bool:
    """Enough for the empty page, and for nothing that holds data."""
    return _hash("cookie", cookie) in _valid(hub)


def admits(hub: Hub, shown: SignIn) -> bool:
    found = _valid(hub).get(_hash("cookie", shown.cookie))
    return found is not None and hmac.compare_digest(found.key, _hash("key", shown.key))


def end(hub: Hub, cookie: str) -> None:
    with _changing(hub) as passes:
        passes.pop(_hash("cookie", cookie), None)


def _valid(hub: Hub) -> dict[str, _Pass]:
    """A clock that is set far back must not lengthen a pass."""
    now, kept = time.time(), hub.store.values.get(_PASSES)
    return {name: one for name, one in kept.items() if one.since - LINK_SECONDS <= now < one.until}


@contextmanager
def _changing(hub: Hub) -> Iterator[dict[str, _Pass]]:
    with hub.store.database.lock(_PASSES.name):
        passes = _valid(hub)
        yield passes
        newest = sorted(passes.items(), key=lambda item: item[1].since)[-_MOST:]
        hub.store.values.set(_PASSES, dict(newest))


def _hash(kind: str, secret: str) -> str:
    return hashlib.sha256(f"{kind} {secret}".encode(errors="replace")).hexdigest()
