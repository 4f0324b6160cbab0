"""`hub mcp`: MCP on stdio, in both protocol eras.

The MCP SDK takes over a second to import, and some clients wait less than that. So the relay answers the
handshake and the lists itself, and sends each call to the hub as one stateless request. Nothing has to
be replayed when the hub restarts.
"""

import json
import os
import queue
import sys
import threading
import time
from typing import Any, BinaryIO, Protocol

from hub.client import Client
from hub.errors import HubError, NotFound
from hub.home import endpoint, paths, shells
from hub.mcp import catalog, placing
from hub.mcp.catalog import Json
from hub.vocabulary import EVERYONE, LEVELS, MAX_REQUEST_BYTES

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_VERSIONS = ("2026-07-28",)

_META = "io.modelcontextprotocol/"
_FORWARDED = ("tools/call", "resources/read")
_CAPABILITIES: Json = {"tools": {}, "resources": {}, "prompts": {}}
_ROOTS_REQUEST = "hub-roots"
_CALL_TIMEOUT = 120


class Upstream(Protocol):
    def level(self) -> str:
        """The agent's level as last known. It must not wait."""

    def greet(self) -> None: ...

    def request(self, method: str, params: Json, directory: str) -> Json: ...


class LocalHub:
    def __init__(self, agent: str, profile: str, project: str) -> None:
        self._agent = agent
        self._profile = profile
        session = os.environ.get("CLAUDE_CODE_SESSION_ID", "")
        caller = {"agent": agent, "channel": "stdio", "project": project, "session": session}
        self._client = Client({**caller, **shells.marked()}, timeout=_CALL_TIMEOUT)

    def level(self) -> str:
        levels = endpoint.read(self._client.folder, endpoint.LEVELS)
        level = levels.get(self._agent, levels.get(EVERYONE))
        return level if level in LEVELS else "read-write"

    def greet(self) -> None:
        self._client.call("rights")

    def request(self, method: str, params: Json, directory: str) -> Json:
        self._client.caller["directory"] = directory
        result: Json = self._client.call("mcp", method=method, params=params, profile=self._profile)
        return result


class ProtocolError(Exception):
    def __init__(self, code: int, message: str, data: Json | None = None) -> None:
        self.error = {"code": code, "message": message, **({"data": data} if data else {})}


class Relay:
    def __init__(
        self,
        upstream: Upstream,
        profile: str,
        directory: str,
        *,
        ask_for_roots: bool,
        ask_the_agent: bool = False,
        is_spare: bool = False,
    ) -> None:
        # A spare one runs beside another relay of the same client, and lists nothing.
        self._is_spare = is_spare
        self._about = {} if is_spare else {"instructions": catalog.INSTRUCTIONS}
        self._upstream = upstream
        self._profile = profile
        self._directory = directory
        self._wants_roots = ask_for_roots
        self._asks_the_agent = ask_the_agent
        self._has_roots = self._shook_hands = False
        self._roots_known = threading.Event()
        self._roots_known.set()
        self._listed: list[Json] | None = None
        self._listed_for = ""
        self._calls: queue.SimpleQueue[Json | None] = queue.SimpleQueue()
        self._pending: set[object] = set()
        self._writing = threading.Lock()
        # Anything else that prints must go to stderr: stdout carries protocol only.
        self._output = open(os.dup(1), "wb")  # noqa: SIM115
        os.dup2(2, 1)

    def run(self, source: BinaryIO) -> None:
        worker = threading.Thread(target=self._work, daemon=True)
        worker.start()
        while line := source.readline(MAX_REQUEST_BYTES):
            if len(line) == MAX_REQUEST_BYTES and not line.endswith(b"\n"):
                self._refuse_oversized(line, source)
            elif line.strip():
                self._receive(line)
        # Calls that were sent before the end of input still get their replies.
        self._calls.put(None)
        while self._pending and worker.is_alive():
            worker.join(0.05)

    def _receive(self, line: bytes) -> None:
        # Read leniently at first, so that a refusal can name the request.
        text = line.decode("utf-8-sig", "replace")
        try:
            message = json.loads(text)
        except (ValueError, RecursionError):
            return self._fail(None, ProtocolError(-32700, "The line is not valid JSON."))
        if (
            isinstance(message, dict)
            and "method" not in message
            and ("result" in message or "error" in message)
        ):
            return self._take_roots(message.get("result"))
        id = message.get("id") if isinstance(message, dict) else None
        # It is echoed, and Python reads numbers that are not JSON.
        if isinstance(id, dict | list) or (isinstance(id, float) and not id.is_integer()):
            return self._fail(None, ProtocolError(-32600, "`id` must be a string or an integer."))
        if not isinstance(message, dict) or not isinstance(message.get("method"), str):
            return self._fail(id, ProtocolError(-32600, "Send one JSON-RPC request on each line."))
        params = message["params"] = message.get("params") or {}
        if not isinstance(params, dict):
            return self._fail(id, ProtocolError(-32602, "`params` must be an object."))
        if id is None:
            return self._notice(message["method"], params)
        if text.count("\ufffd") > line.count("\ufffd".encode()):
            return self._fail(id, ProtocolError(-32700, "The line is not UTF-8. Send it again as UTF-8."))
        try:
            _check_version(params)
            if message["method"] == "tools/call":
                catalog.tool(params.get("name"))
            if message["method"] in _FORWARDED and self._needs_roots(params):
                asked = {_ROOTS_REQUEST: {"method": "roots/list"}}
                self._send({"id": id, "result": {"resultType": "input_required", "inputRequests": asked}})
            elif message["method"] in _FORWARDED:
                self._pending.add(id)
                self._calls.put(message)
            else:
                self._reply(message, self._answer(message["method"], params))
        except NotFound as error:
            self._fail(id, ProtocolError(-32602, str(error)))
        except ProtocolError as error:
            self._fail(id, error)
        return None

    def _needs_roots(self, params: Json) -> bool:
        """The stateless era has no notice of changed roots, so each call asks, unless it is well placed."""
        offered = _object(_object(params, "_meta"), f"{_META}clientCapabilities")
        is_open = self._wants_roots and "roots" in offered and "inputResponses" not in params
        return is_open and not paths.is_in_repository(self._directory)

    def _answer(self, method: str, params: Json) -> Json:
        match method:
            case "initialize":
                self._shook_hands = True
                self._has_roots = "roots" in _object(params, "capabilities")
                asked = params.get("protocolVersion")
                return {
                    "protocolVersion": asked if asked in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1],
                    "capabilities": {**_CAPABILITIES, "tools": {"listChanged": True}},
                    "serverInfo": catalog.SERVER,
                    **self._about,
                }
            case "server/discover":
                return {
                    "supportedVersions": list(STATELESS_VERSIONS),
                    "capabilities": _CAPABILITIES,
                    **self._about,
                }
            case "ping":
                return {}
            case "tools/list" | "prompts/list" | "resources/list" if self._is_spare:
                return {method.partition("/")[0]: []}
            case "tools/list":
                if self._listed is None and self._shook_hands:
                    threading.Thread(target=self._watch_rights, daemon=True).start()
                self._listed_for = self._upstream.level()
                self._listed = self._tools(self._listed_for)
                return {"tools": self._listed}
        if (answer := catalog.answer(method, params)) is None:
            raise ProtocolError(-32601, "Method not found")
        return answer

    def _notice(self, method: str, params: Json) -> None:
        if method in ("notifications/initialized", "notifications/roots/list_changed"):
            if self._wants_roots and self._has_roots:
                self._roots_known.clear()
                self._send({"id": _ROOTS_REQUEST, "method": "roots/list"})
        elif method == "notifications/cancelled" and isinstance(params.get("requestId"), str | int):
            self._pending.discard(params["requestId"])

    def _take_roots(self, result: Any) -> None:
        """Some clients start their servers in the home folder, and name the workspace only when asked."""
        self._directory = placing.first_root(result) or self._directory
        self._roots_known.set()

    def _work(self) -> None:
        try:
            self._upstream.greet()
        except HubError as error:
            print(f"hub: {error}", file=sys.stderr)
        while message := self._calls.get():
            if message["id"] in self._pending:
                self._roots_known.wait(2)
                self._roots_known.set()
                self._forward(message)
                self._announce_changes()
            self._pending.discard(message["id"])

    def _forward(self, message: Json) -> None:
        params = message["params"]
        root = self._wants_roots and _object(params, "inputResponses").get(_ROOTS_REQUEST)
        directory = placing.first_root(root) if root else ""
        outcome: Json | ProtocolError
        try:
            outcome = self._upstream.request(message["method"], params, directory or self._directory)
        except HubError as error:
            if message["method"] == "tools/call":
                outcome = catalog.failure(str(error))
            else:
                outcome = ProtocolError(-32602 if isinstance(error, NotFound) else -32603, str(error))
        if message["id"] not in self._pending:
            return  # It was cancelled meanwhile, and nothing more may be sent for it.
        if isinstance(outcome, ProtocolError):
            self._fail(message["id"], outcome)
        else:
            self._reply(message, outcome)

    def _tools(self, level: str) -> list[Json]:
        tools = catalog.tools(self._profile, level)
        return list(map(placing.asking_for_the_folder, tools)) if self._asks_the_agent else tools

    def _watch_rights(self) -> None:
        """An agent with too few tools makes no call that would bring it the news of more."""
        while True:
            time.sleep(2)
            if self._listed is not None and len(self._listed) < len(
                catalog.tools(self._profile, "read-write")
            ):
                self._announce_changes()

    def _announce_changes(self) -> None:
        if not self._shook_hands or self._listed is None:
            return
        before, self._listed_for = self._listed_for, self._upstream.level()
        if self._listed_for != before and (tools := self._tools(self._listed_for)) != self._listed:
            self._listed = tools
            self._send({"method": "notifications/tools/list_changed"})

    def _refuse_oversized(self, start: bytes, source: BinaryIO) -> None:
        import re

        end = start
        while not end.endswith(b"\n") and (more := source.readline(MAX_REQUEST_BYTES)):
            end = end[-200:] + more
        id = rb'"id"\s*:\s*(\d+|"[\w.:-]*")'
        found = re.search(id + rb"\s*}\s*$", end[-200:]) or re.search(id, start[:200])
        message = "The request is larger than 4 MiB. Send less `content` in each call."
        if found and b'"tools/call"' in start[:200] + end[-200:]:
            self._send(
                {"id": json.loads(found[1]), "result": {**catalog.failure(message), "resultType": "complete"}}
            )
        else:
            self._fail(found and json.loads(found[1]), ProtocolError(-32600, message))

    def _reply(self, request: Json, result: Json) -> None:
        if _version(request["params"]) or request["method"] == "server/discover":
            cacheable = request["method"] not in ("tools/call", "prompts/get")
            caching = {"ttlMs": 0, "cacheScope": "private"} if cacheable else {}
            result = {
                **result,
                **caching,
                "resultType": "complete",
                "_meta": {f"{_META}serverInfo": catalog.SERVER},
            }
        self._send({"id": request["id"], "result": result})

    def _fail(self, id: object, error: ProtocolError) -> None:
        self._send({"id": id, "error": error.error})

    def _send(self, message: Json) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":")).encode() + b"\n"
        try:
            with self._writing:
                self._output.write(line)
                self._output.flush()
        except OSError:
            os._exit(0)  # The client is gone.


def _object(holder: Json, name: str) -> Json:
    value = holder.get(name)
    return value if isinstance(value, dict) else {}


def _version(params: Json) -> object:
    """Only requests of the stateless era carry one."""
    return _object(params, "_meta").get(f"{_META}protocolVersion")


def _check_version(params: Json) -> None:
    version = _version(params)
    if version is not None and version not in STATELESS_VERSIONS:
        data = {"supported": list(STATELESS_VERSIONS), "requested": version}
        raise ProtocolError(-32022, "Unsupported protocol version", data)
