"""MCP over streamable HTTP. It is stateless, so a restart or another hub is invisible to clients."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import uvicorn
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import BaseModel
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from hub import __version__, catalog, service
from hub.errors import HubError, NotFound
from hub.model import Caller
from hub.server import mcp
from hub.service import tokens
from hub.vocabulary import MAX_REQUEST_BYTES

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


def server(hub: service.Hub) -> uvicorn.Server:
    settings = uvicorn.Config(
        application(hub), log_config=None, access_log=False, timeout_graceful_shutdown=5
    )
    return uvicorn.Server(settings)


def application(hub: service.Hub) -> Starlette:
    manager = StreamableHTTPSessionManager(
        _mcp_server(hub),
        stateless=True,
        json_response=True,
        max_request_body_size=MAX_REQUEST_BYTES,
        security_settings=TransportSecuritySettings(
            allowed_hosts=[f"{host}:*" for host in _LOOPBACK],
            allowed_origins=[f"http://{host}:*" for host in _LOOPBACK],
        ),
    )

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with manager.run():
            yield

    return Starlette(
        routes=[Route("/mcp", _Authenticated(hub, StreamableHTTPASGIApp(manager)))], lifespan=lifespan
    )


class _Authenticated:
    """Lets a request through only with a valid token, which alone says who the caller is."""

    def __init__(self, hub: service.Hub, app: ASGIApp) -> None:
        self._hub = hub
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        agent = (
            await run_in_threadpool(tokens.holder, self._hub, token.strip())
            if scheme.lower() == "bearer"
            else None
        )
        if agent is None:
            message = "A valid token is required. The owner makes one with `hub token create AGENT`."
            return await JSONResponse({"error": message}, 401, {"WWW-Authenticate": "Bearer"})(
                scope, receive, send
            )
        project = request.query_params.get("project", "")[:1000]
        request.state.caller = Caller(agent=agent, channel="http", auth="token", project=project)
        return await self._app(scope, receive, send)


def _mcp_server(hub: service.Hub) -> Server[Any]:
    def handler(method: str, result: type[BaseModel]) -> Callable[[Any, Any], Awaitable[Any]]:
        async def handle(context: Any, params: BaseModel | None) -> BaseModel:
            request = context.request
            profile = "full" if request.query_params.get("tools") == "full" else "core"
            given = params.model_dump(by_alias=True, exclude_none=True) if params else {}
            try:
                reply = await run_in_threadpool(mcp.handle, hub, request.state.caller, profile, method, given)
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
    )
