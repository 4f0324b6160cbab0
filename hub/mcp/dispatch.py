"""Turns MCP requests into operations, the same for stdio and HTTP."""

from dataclasses import replace

from hub import operations, render
from hub.errors import HubError, InvalidInput, NotFound
from hub.gate import running
from hub.mcp import bounds, catalog
from hub.model import Caller, Json, to_json


def handle(hub: operations.Hub, caller: Caller, profile: str, method: str, params: Json) -> Json:
    """Raises only `HubError`."""
    if method == "tools/call":
        catalog.tool(params.get("name"))  # An unknown tool is an error of the protocol, and not of a tool.
    try:
        return _handle(hub, _with_hints(caller, params.get("_meta")), profile, method, params)
    except HubError as error:
        failure = error
    except Exception as error:  # noqa: BLE001  It is logged and reported.
        failure = running.unexpected("An MCP request", error)
    if method == "tools/call":
        return catalog.failure(render.line(failure))
    raise failure


def _handle(hub: operations.Hub, caller: Caller, profile: str, method: str, params: Json) -> Json:
    match method:
        case "tools/list":
            return {"tools": catalog.tools(profile, operations.run(hub, caller, "rights", {})["level"])}
        case "tools/call":
            text = _call_tool(hub, caller, params.get("name"), params.get("arguments") or {})
            return {"content": [{"type": "text", "text": text}], "isError": False}
        case "resources/read":
            return _read_resource(hub, caller, params.get("uri"))
    if (answer := catalog.answer(method, params)) is None:
        raise NotFound("Method not found")
    return answer


def _read_resource(hub: operations.Hub, caller: Caller, uri: object) -> Json:
    resource = next((one for one in catalog.RESOURCES if one.uri == uri), None)
    if resource is None:
        raise NotFound("There is no resource with that `uri`.", "Use one from the resource list.")
    result = operations.run(hub, caller, resource.operation, resource.arguments)
    text = bounds.fit(result, lambda part: render.reply(resource.operation, part), whole=False)
    return {"contents": [{"uri": resource.uri, "mimeType": "text/plain", "text": text}]}


def _call_tool(hub: operations.Hub, caller: Caller, name: object, arguments: object) -> str:
    tool = catalog.tool(name)
    if not isinstance(arguments, dict):
        raise InvalidInput("`arguments` must be an object.", "Send names with their values.")
    arguments = dict(arguments)
    form = arguments["format"] = str(arguments.get("format") or "text").lower()
    if form not in ("text", "json"):
        raise InvalidInput("`format` must be one of: text, json.")
    operation = _operation(tool, arguments)
    taken = operations.OPERATIONS[operation].request.model_fields
    if "id" in arguments and "id" not in taken and "ids" in taken:
        arguments.setdefault("ids", arguments.pop("id"))
    if "id" in taken and isinstance(ids := arguments.get("ids"), list) and len(ids) == 1:
        arguments.setdefault("id", arguments.pop("ids")[0])
    result = operations.run(hub, caller, operation, arguments)

    def write(result: Json) -> str:
        return render.safe_json(to_json(result)) if form == "json" else render.reply(operation, result)

    return bounds.fit(result, write, whole=operation in ("get", "context") or form == "json")


def _operation(tool: catalog.Tool, arguments: Json) -> str:
    if isinstance(tool.operations, str):
        return tool.operations
    action = str(arguments.pop("action", "")).strip().lower().replace("-", "_").replace(" ", "_")
    if action not in tool.operations:
        raise InvalidInput(f"`action` must be one of: {', '.join(tool.operations)}.")
    return tool.operations[action]


def _with_hints(caller: Caller, meta: object) -> Caller:
    """Codex names its session and workspace in each call. That places a call, and grants nothing."""
    turn = meta.get("x-codex-turn-metadata") if isinstance(meta, dict) else None
    if not isinstance(turn, dict):
        return caller
    workspaces = turn.get("workspaces")
    workspace = next(iter(workspaces), "") if isinstance(workspaces, dict) else ""
    session = str(turn.get("session_id") or "")[:200]
    return replace(caller, session=caller.session or session, directory=caller.directory or workspace)
