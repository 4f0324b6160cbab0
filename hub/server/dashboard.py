"""The dashboard's routes. The pages are static files, and all data goes through `/ui/call` to the gate."""

import json
import mimetypes
from functools import cache
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp

from hub import operations
from hub.errors import HubError, InvalidInput, Refused
from hub.model import Caller, Json
from hub.operations.access import sign_in
from hub.server.routes import Identity, route
from hub.vocabulary import OWNER

KEY_HEADER = "x-hub-key"
# What the pages use. A browser has no business exporting the store, showing a sync key or renewing itself.
OPERATIONS = frozenset(
    {
        *("overview", "list", "search", "get", "view_as", "remember", "correct", "bulk", "erase"),
        *("forget_matching", "revert", "link", "unlink", "graph", "graph.recent", "entities", "briefing"),
        *(
            "inbox",
            "review.accept",
            "review.reject",
            "review.undo",
            "supersede",
            "keep_both",
            "merge",
            "scrub",
        ),
        *("conflicts.resolve", "agents", "permissions.grid", "permissions.set", "permissions.unset"),
        *("token.create", "token.list", "token.revoke", "progress", "progress.summary", "log"),
        *("cues", "cues.share", "guard", "unguard", "why", "usage", "first_steps"),
        *("past.sessions", "past.timeline", "past.keep"),
        *("pulse", "status", "sync.status", "sync.now", "backup", "backup.list"),
    }
)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}
# Windows takes these from the registry, where they are often wrong, and a module needs the right one.
_TYPES = mimetypes.MimeTypes().types_map[True] | {".js": "text/javascript"}
_SIGN_IN = "This browser is not signed in. Run `hub ui`."


def signed_in(hub: operations.Hub, request: Request) -> Identity | None:
    shown = sign_in.SignIn(_cookie(request), request.headers.get(KEY_HEADER, ""))
    if not (_is_direct(request) and sign_in.admits(hub, shown)):
        return None
    return Identity(Caller(OWNER, "dashboard", "owner"), "dashboard", metered=False)


@route("/", "GET", identify=None, lan=False)
async def root(request: Request) -> ASGIApp:
    return RedirectResponse("/ui")


@route("/ui", "GET", identify=None, lan=False)
async def page(request: Request) -> ASGIApp:
    known = await run_in_threadpool(sign_in.knows, request.app.state.hub, _cookie(request))
    return _file("index.html") if known and _is_direct(request) else _file("signed-out.html", 401)


@route(sign_in.ENTRANCE, "GET", identify=None, lan=False)
async def enter(request: Request) -> ASGIApp:
    hub, code = request.app.state.hub, request.query_params.get("code", "")
    made = await run_in_threadpool(sign_in.redeem, hub, code) if _is_direct(request) else None
    if made is None:
        return _file("expired.html", 403)
    # In the page and not in an address, which the browser's history would keep.
    body = _files()["index.html"].replace(
        b'name="key" content=""', b'name="key" content="%b"' % made.key.encode()
    )
    response = Response(body, headers=_HEADERS, media_type="text/html")
    seconds = int(sign_in.SIGN_IN_SECONDS)
    response.set_cookie(_name(request), made.cookie, seconds, path="/ui", httponly=True, samesite="strict")
    return response


@route("/ui/static/{name:path}", "GET", identify=None, lan=False)
async def static(request: Request) -> ASGIApp:
    name = request.path_params["name"]
    return _file(name) if name in _files() and not name.endswith(".html") else Response(status_code=404)


@route("/ui/call", "POST", identify=signed_in, lan=False, refusal=_SIGN_IN)
async def call(request: Request) -> ASGIApp:
    body = await request.body()
    reply = await run_in_threadpool(_answer, request.app.state.hub, request.state.caller, body)
    return Response(json.dumps(reply), headers=_HEADERS, media_type="application/json")


@route("/ui/leave", "POST", identify=signed_in, lan=False, refusal=_SIGN_IN)
async def leave(request: Request) -> ASGIApp:
    await run_in_threadpool(sign_in.end, request.app.state.hub, _cookie(request))
    response = Response('{"result": {}}', headers=_HEADERS, media_type="application/json")
    response.delete_cookie(_name(request), path="/ui", httponly=True, samesite="strict")
    return response


def _answer(hub: operations.Hub, caller: Caller, body: bytes) -> Json:
    try:
        return {"result": operations.run(hub, caller, *_asked(body))}
    except HubError as error:
        return {"error": error.dump()}


def _asked(body: bytes) -> tuple[str, object]:
    try:
        sent = json.loads(body)
        name, arguments = sent["operation"], sent.get("arguments", {})
    except (ValueError, RecursionError, LookupError, TypeError):
        raise InvalidInput("The request is not JSON with an `operation`.", "Reload the page.") from None
    if not isinstance(name, str) or name not in OPERATIONS:
        raise Refused("The dashboard cannot do this.", "Use the `hub` command.")
    return name, arguments


def _name(request: Request) -> str:
    """Cookies ignore ports, and each hub needs its own. Through a tunnel, the port is the browser's."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"hub_{port if port.isdigit() else 80}"


def _cookie(request: Request) -> str:
    return request.cookies.get(_name(request), "")


def _is_direct(request: Request) -> bool:
    """The guard stops a proxy that announces itself. One that does not still passes its own name on."""
    host = request.headers.get("host", "").lower()
    return host.startswith("[::1]") or host.partition(":")[0] in ("127.0.0.1", "localhost")


def _file(name: str, status: int = 200) -> Response:
    return Response(_files()[name], status, _HEADERS, _TYPES[Path(name).suffix])


@cache
def _files() -> dict[str, bytes]:
    """Read once, so that no request names a path, and an upgrade cannot mix two versions."""
    top = Path(__file__).with_name("static")
    found = (path for path in top.rglob("*") if path.suffix in (".html", ".css", ".js", ".svg"))
    return {path.relative_to(top).as_posix(): path.read_bytes() for path in found}
