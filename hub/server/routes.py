"""Every HTTP route. One is served only by being listed here, so none can miss the guard."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple

from starlette.requests import Request
from starlette.types import ASGIApp

from hub import operations
from hub.model import Caller
from hub.operations.access import tokens
from hub.vocabulary import MAX_REQUEST_BYTES


class Identity(NamedTuple):
    caller: Caller
    # What the rate limit counts by.
    credential: str
    # False for the owner's own browser, whose typing a limit meant for agents must not stop.
    metered: bool = True


# A handler finds `request.app.state.hub` and `request.state.caller`, and returns a response.
Handler = Callable[[Request], Awaitable[ASGIApp]]
Identify = Callable[[operations.Hub, Request], Identity | None]


@dataclass(frozen=True)
class Route:
    path: str
    methods: tuple[str, ...]
    handler: Handler
    # None opens the route to anyone.
    identify: Identify | None
    # False keeps it to the loopback port.
    lan: bool
    # True lets it be called without passing the proxy, as checks on one hub must.
    direct: bool
    max_body: int
    # What a stranger is told.
    refusal: str


ROUTES: list[Route] = []
_NEEDS_TOKEN = "A valid token is required. The owner makes one with `hub token create AGENT`."


def bearer(hub: operations.Hub, request: Request) -> Identity | None:
    """The token alone says who the caller is."""
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    token = tokens.find(hub, secret.strip()) if scheme.lower() == "bearer" else None
    if token is None:
        return None
    project = request.query_params.get("project", "")[:1000] or token.project
    return Identity(Caller(agent=token.agent, channel="http", auth="token", project=project), token.id)


def route(
    path: str,
    *methods: str,
    identify: Identify | None = bearer,
    lan: bool = True,
    direct: bool = False,
    max_body: int = MAX_REQUEST_BYTES,
    refusal: str = _NEEDS_TOKEN,
) -> Callable[[Handler], Handler]:
    """`hub.server.http` must import the module that uses this."""

    def register(handler: Handler) -> Handler:
        ROUTES.append(
            Route(path, methods, handler, identify, lan, direct, max_body if identify else 0, refusal)
        )
        return handler

    return register
