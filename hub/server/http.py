"""The HTTP application. MCP here is stateless, so a restart or another hub is invisible to clients."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import uvicorn
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import BaseModel
from starlette import routing
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from hub import __version__, operations
from hub.errors import HubError, NotFound
from hub.mcp import (
    catalog,
    dispatch,
)
from hub.server import calls, dashboard, peering  # noqa: F401
from hub.server.guard import Guard, Limits, Site
from hub.server.monitoring import Monitor
from hub.server.routes import ROUTES, route
from hub.vocabulary import MAX_REQUEST_BYTES

FIRST_REQUEST_TIMEOUT = 20
_PROXY_KEEP_ALIVE = 620


@route("/health", "GET", identify=None, direct=True)
async def health(request: Request) -> ASGIApp:
    return JSONResponse({"status": "ok"})


@route("/mcp", "POST")
async def streamable(request: Request) -> ASGIApp:
    return StreamableHTTPASGIApp(request.app.state.sessions)


class _Connection(H11Protocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        # Uvicorn would keep a connection that never asks for anything for ever.
        self.loop.call_later(FIRST_REQUEST_TIMEOUT, self._drop_if_silent)

    def shutdown(self) -> None:
        if self.scheme == "https" and (self.cycle is None or self.cycle.response_complete):
            # A polite close waits for the peer's TLS goodbye, which an idle client never sends.
            self.transport.abort()
        else:
            super().shutdown()

    def _drop_if_silent(self) -> None:
        if self.cycle is None and not self.transport.is_closing():
            self.transport.abort()


def server(
    hub: operations.Hub, site: Site, limits: Limits, monitor: Monitor, tls: ssl.SSLContext | None
) -> uvicorn.Server:
    settings = uvicorn.Config(
        application(hub, site, limits, monitor),
        log_config=None,
        access_log=False,
        server_header=False,
        # The guard reads them, and only from a proxy that the owner has named.
        proxy_headers=False,
        http=_Connection,
        ws="none",
        # Windows' default loop would accept connections without asking the `CappedSocket`.
        loop="asyncio:SelectorEventLoop",
        # A proxy must be the one to close an idle connection, or it may send a call down a closing one.
        timeout_keep_alive=_PROXY_KEEP_ALIVE if site.proxy else 5,
        timeout_graceful_shutdown=30 if site.proxy else 5,
        ssl_context_factory=(lambda *_: tls) if tls else None,
    )
    return uvicorn.Server(settings)


def application(hub: operations.Hub, site: Site, limits: Limits, monitor: Monitor | None = None) -> ASGIApp:
    sessions = StreamableHTTPSessionManager(
        _mcp_server(hub),
        stateless=True,
        json_response=True,
        max_request_body_size=MAX_REQUEST_BYTES,
        # The guard checks Host and Origin, for this route as for every other.
        security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with sessions.run():
            yield

    guard = Guard(hub, site, limits)
    served = [routing.Route(one.path, guard.before(one)) for one in ROUTES if one.lan or not site.lan]
    app = Starlette(routes=served, lifespan=lifespan)
    app.state.hub, app.state.sessions = hub, sessions
    monitor = app.state.monitor = monitor or Monitor(hub)
    guarded = guard.around(app)
    return _counted(guarded, monitor.metrics.count_response) if monitor.metrics else guarded


def _counted(app: ASGIApp, count: Callable[[str, int], None]) -> ASGIApp:
    """What the guard refuses never becomes a call, and shows only here."""
    known = {one.path for one in ROUTES if one.lan}

    async def counting(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                count(scope["path"] if scope["path"] in known else "other", message["status"])
            await send(message)

        await app(scope, receive, send_counted)

    return counting


def _mcp_server(hub: operations.Hub) -> Server[Any]:
    def handler(method: str, result: type[BaseModel]) -> Callable[[Any, Any], Awaitable[Any]]:
        async def handle(context: Any, params: BaseModel | None) -> BaseModel:
            request = context.request
            profile = "full" if request.query_params.get("tools") == "full" else "core"
            given = params.model_dump(by_alias=True, exclude_none=True) if params else {}
            try:
                reply = await run_in_threadpool(
                    dispatch.handle, hub, request.state.caller, profile, method, given
                )
            except HubError as error:
                code = types.INVALID_PARAMS if isinstance(error, NotFound) else types.INTERNAL_ERROR
                raise MCPError(code, str(error)) from None
            return result.model_validate(reply)

        return handle

    return Server(
        catalog.SERVER["name"],
        version=__version__,
        instructions=catalog.INSTRUCTIONS,
        on_list_tools=handler("tools/list", types.ListToolsResult),
        on_call_tool=handler("tools/call", types.CallToolResult),
        on_list_resources=handler("resources/list", types.ListResourcesResult),
        on_list_resource_templates=handler("resources/templates/list", types.ListResourceTemplatesResult),
        on_read_resource=handler("resources/read", types.ReadResourceResult),
        on_list_prompts=handler("prompts/list", types.ListPromptsResult),
        on_get_prompt=handler("prompts/get", types.GetPromptResult),
    )
