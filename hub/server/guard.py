"""What every HTTP request passes before its route sees it: Host, Origin, credential, rate and size."""

import asyncio
import ipaddress
import math
import re
import threading
import time
from dataclasses import dataclass, field

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hub import operations
from hub.errors import HubError, Unavailable
from hub.model import Caller
from hub.operations.access import tokens
from hub.server.proxy import Proxy
from hub.server.routes import Identify, Route

FAILURES_PER_MINUTE = 30
_BODY_TIMEOUT = 60
_MOST_BUCKETS = 10_000
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "via")
# What a container calls its host. Nobody can register a name under .internal, so no page can rebind one.
_OWN_NAMES = ("localhost", "host.docker.internal", "host.containers.internal")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+?)\.?)(?::\d{1,5})?")


@dataclass(frozen=True)
class Site:
    """One listening port, and the names that it answers to."""

    lan: bool
    names: frozenset[str]
    proxy: Proxy | None = None

    def answers_to(self, host: str) -> bool:
        match = _HOST.fullmatch(host)
        if not match:
            return False
        name = match[1] or match[2]
        if name in _OWN_NAMES or not self.names.isdisjoint({name, "*." + name.partition(".")[2]}):
            return True
        try:
            # DNS rebinding needs a name. Any address will do, since NAT and containers hide ours.
            return ipaddress.ip_address(name).is_loopback or self.lan
        except ValueError:
            return False


class Buckets:
    """Each key may spend a minute's allowance at once, and earns it back evenly."""

    def __init__(self) -> None:
        self._left: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def spend(self, key: str, per_minute: int) -> int:
        """Zero, or the seconds to wait."""
        with self._lock:
            now = time.monotonic()
            left, then = self._left.pop(key, (per_minute, now))
            left = min(per_minute, left + (now - then) * per_minute / 60)
            self._left[key] = (left - 1 if left >= 1 else left), now
            if len(self._left) > _MOST_BUCKETS:
                del self._left[next(iter(self._left))]
        return 0 if left >= 1 else math.ceil((1 - left) * 60 / per_minute)


@dataclass(frozen=True)
class Limits:
    """Shared by the ports, so that a second port is no second allowance."""

    requests: Buckets = field(default_factory=Buckets)
    failures: Buckets = field(default_factory=Buckets)


class Rejection(Exception):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        self.response = JSONResponse({"error": message}, status, headers)


class _Outage(Rejection):
    """The caller is not known yet, so the cause stays in the log."""

    def __init__(self, path: str) -> None:
        message = "The hub cannot reach its database. Nothing was done. Try again soon."
        super().__init__(503, message, {"Retry-After": "1"})
        if path == "/mcp":
            # MCP clients show no other kind of error.
            body = {"jsonrpc": "2.0", "id": None, "error": {"code": -32603, "message": message}}
            self.response = JSONResponse(body, 503, {"Retry-After": "1"})


class Guard:
    def __init__(self, hub: operations.Hub, site: Site, limits: Limits) -> None:
        self._hub = hub
        self._site = site
        self._limits = limits

    def around(self, app: ASGIApp) -> ASGIApp:
        """The checks that hold even for a path that does not exist."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            async def send_private(message: Message) -> None:
                if message["type"] == "http.response.start":
                    headers = MutableHeaders(scope=message)
                    headers.setdefault("cache-control", "no-store")
                    headers["x-content-type-options"] = "nosniff"
                await send(message)

            try:
                if scope["type"] != "lifespan":
                    self._check_site(Headers(scope=scope))
            except Rejection as rejection:
                return await rejection.response(scope, receive, send_private)
            return await app(scope, receive, send_private)

        return guarded

    def before(self, route: Route) -> ASGIApp:
        return _Endpoint(self, route)

    async def admit(self, route: Route, request: Request) -> bytes:
        """Returns the body, of which nothing is read until the caller is known."""
        self._check_way(route, request)
        if route.identify:
            request.state.caller = await run_in_threadpool(
                self._identify, route.identify, request, route.refusal
            )
        if request.method not in route.methods:
            allowed = ", ".join(route.methods)
            raise Rejection(405, f"This route takes {allowed}.", {"Allow": allowed})
        too_large = Rejection(413, f"The request is larger than {route.max_body >> 20} MiB. Send less.")
        if int(request.headers.get("content-length", 0)) > route.max_body:
            raise too_large
        body = bytearray()
        try:
            async with asyncio.timeout(_BODY_TIMEOUT):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > route.max_body:
                        raise too_large
        except (TimeoutError, ClientDisconnect):
            raise Rejection(408, "The request did not arrive whole.", {"Connection": "close"}) from None
        return bytes(body)

    def _check_site(self, headers: Headers) -> None:
        host = headers.get("host", "").lower()
        if not self._site.answers_to(host):
            raise Rejection(
                421,
                "The hub does not answer to this host name. The owner can add it to `names` under [http].",
            )
        own = (self._site.proxy.url,) if self._site.proxy else (f"http://{host}", f"https://{host}")
        if any(one.lower() not in own for one in headers.getlist("origin")):
            raise Rejection(403, "Pages from another origin may not call the hub.")

    def _check_way(self, route: Route, request: Request) -> None:
        """Behind a proxy, it also makes `request.client` the proxy's client."""
        if not route.lan and any(name in request.headers for name in _PROXY_HEADERS):
            raise Rejection(
                403, "This route is for the hub's own machine, and is not served through a proxy."
            )
        if proxy := self._site.proxy:
            peer = request.client.host if request.client else ""
            if not (route.direct or proxy.is_at(peer)):
                hint = f"If {peer} is the proxy, the owner must add it to `proxies` under [http]."
                raise Rejection(403, f"This hub is served only through its proxy. {hint}")
            request.scope["client"] = proxy.client(peer, request.headers.getlist("x-forwarded-for")), 0

    def _identify(self, identify: Identify, request: Request, refusal: str) -> Caller:
        try:
            identity = identify(self._hub, request)
        except Unavailable:
            raise _Outage(request.url.path) from None
        if identity is None:
            # Only failures are held back, so a broken client cannot lock out the others at its address.
            address = request.client.host if request.client else ""
            if wait := self._limits.failures.spend(address, FAILURES_PER_MINUTE):
                raise Rejection(429, "Too many requests without a valid token.", {"Retry-After": str(wait)})
            tokens.record_failure(self._hub, address)
            raise Rejection(401, refusal, {"WWW-Authenticate": "Bearer"})
        allowance = self._hub.settings.http.requests_per_minute
        if identity.metered and (wait := self._limits.requests.spend(identity.credential, allowance)):
            message = f"This token is over its limit of {allowance:,} requests a minute. Wait {wait} s."
            raise Rejection(429, message, {"Retry-After": str(wait)})
        return identity.caller


@dataclass
class _Endpoint:
    guard: Guard
    route: Route

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        unread: list[Message] = []

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        response: ASGIApp
        try:
            body = await self.guard.admit(self.route, Request(scope, receive))
            unread.append({"type": "http.request", "body": body})
            response = await self.route.handler(Request(scope, replay))
        except Rejection as rejection:
            response = rejection.response
        except HubError:
            response = JSONResponse(
                {"error": "The hub cannot answer now. Its owner can run `hub status`."}, 503
            )
        await response(scope, replay, send)
