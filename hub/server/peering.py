"""`/sync`: another hub's half of a round. The sync key opens it, and no token does."""

import base64

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp

from hub import operations
from hub.errors import InvalidInput
from hub.operations.sync import peering
from hub.server.routes import Identity, route
from hub.sync import peer


def key_holder(hub: operations.Hub, request: Request) -> Identity | None:
    headers = request.headers
    # The proof covers the length, which a chunked body would escape.
    if "transfer-encoding" in headers:
        return None
    if not peering.admits(hub, headers.get("authorization", ""), headers.get("content-length", "")):
        return None
    return Identity(peering.KEY_HOLDER, f"peer {request.client.host if request.client else ''}")


@route(peer.PATH, "POST", identify=key_holder, max_body=peer.MAX_MESSAGE_BYTES)
async def sync(request: Request) -> ASGIApp:
    arguments = {
        "nonce": peer.nonce_of(request.headers["authorization"]),
        "message": base64.b64encode(await request.body()).decode(),
    }
    try:
        reply = await run_in_threadpool(
            operations.run, request.app.state.hub, request.state.caller, "sync.answer", arguments
        )
    except InvalidInput as error:
        return JSONResponse({"error": str(error)}, 400)
    return Response(base64.b64decode(reply["message"]), media_type="application/octet-stream")
