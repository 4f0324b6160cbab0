"""Bearer tokens for agents that connect over HTTP. Only their hashes are stored."""

import hashlib
import secrets
import time
from contextlib import suppress

from hub import replies, times
from hub.errors import NotFound, Unavailable
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.hub import Hub
from hub.gate.running import operation
from hub.model import new_id
from hub.operations.access import permissions
from hub.projects import GLOBAL_SCOPE
from hub.store.access import Token
from hub.store.activity import Event
from hub.vocabulary import OWNER, SHORT_ID, agent_name

PREFIX = "mhub_"
# A clock may be set back by this many seconds, as by a wrong time zone, and end no token.
_CLOCK_SKEW = times.DAY


class NewToken(fields.Request):
    agent: fields.Label = arg(..., "the agent's name", cli="AGENT")
    expires: fields.Span | None = arg(
        None, "how long it lasts, such as 12h or 30d (default: until revoked)", cli="--expires SPAN"
    )
    project: fields.Location | None = arg(
        None, "the project of its calls that name none: a name or a folder", cli="--project P"
    )


class Revocation(fields.Request):
    target: fields.Label = arg(..., "a token's id, or an agent's name for all of its tokens", cli="ID|AGENT")


def find(hub: Hub, token: str) -> Token | None:
    """Looked up on every request, so that expiry and revocation hold at once."""
    found = hub.store.access.token(_hash(token))
    return None if found is None or _has_expired(found, time.time()) else found


def record_failure(hub: Hub, address: str) -> None:
    reason = f"No valid token, from {address}."
    with suppress(Unavailable):
        hub.store.activity.add(Event(time.time(), "(unknown)", "http", "refused", "connect", "", reason))


@operation("token.create", OWNER)
def create(call: Call, request: NewToken) -> replies.NewToken:
    secret = PREFIX + secrets.token_hex(24)
    agent = agent_name(request.agent)
    project = permissions.recorded(call, request.project) if request.project else GLOBAL_SCOPE
    call.commit([], "")
    ends = request.expires and call.now + request.expires
    token = Token(new_id()[:SHORT_ID], _hash(secret), agent, call.now, ends, project.key)
    call.store.access.add_token(token)
    call.events.append(("granted", f"token {token.id} for {agent}"))
    level = call.hub.rights(agent, "token").best().level
    permissions.warn_of_wide_token(call, agent)
    return {**_view(call, token), "status": "created", "token": secret, "level": level}


@operation("token.list", OWNER)
def listing(call: Call, request: fields.Request) -> replies.Tokens:
    views = [_view(call, token) for token in call.store.access.tokens()]
    return {
        "tokens": [{**one, "level": call.hub.rights(one["agent"], "token").best().level} for one in views]
    }


@operation("token.revoke", OWNER)
def revoke(call: Call, request: Revocation) -> replies.Revoked:
    target = "-".join(request.target.lower().split())
    doomed = [token for token in call.store.access.tokens() if target in (token.id, token.agent)]
    if not doomed:
        raise NotFound("No token has that id or agent.", "See `hub token list`.")
    call.store.access.remove_tokens([token.id for token in doomed])
    call.events += [("revoked", f"token {token.id} of {token.agent}") for token in doomed]
    return {"id": doomed[0].id, "status": "revoked", "tokens": [_view(call, token) for token in doomed]}


def _hash(token: str) -> str:
    """A token has 192 random bits, so a fast hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _has_expired(token: Token, now: float) -> bool:
    """Before its making, too: a clock that was wrong then, or is now, must not lengthen its life."""
    return token.expires_at is not None and not token.created_at - _CLOCK_SKEW <= now < token.expires_at


def _view(call: Call, token: Token) -> replies.Token:
    return {
        "id": token.id,
        "agent": token.agent,
        "created_at": times.iso(token.created_at),
        "expires_at": times.iso(token.expires_at) if token.expires_at else None,
        "expired": _has_expired(token, call.now),
        "project": call.projects.known.get(token.project).name if token.project else None,
    }
