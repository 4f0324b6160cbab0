"""Makes calls for everything that the hub registers, so that a new operation or tool is covered unasked."""

import re
from functools import cache, partial

from pydantic import ValidationError

from hub import operations
from hub.errors import HubError
from hub.mcp import catalog, dispatch
from hub.model import to_json


def _values(schema, definitions, text, id):
    """Candidates for one field, from its JSON schema. The field's own validation then picks among them."""
    if "$ref" in schema:
        fields = definitions[schema["$ref"].rpartition("/")[2]].get("properties", {})
        return _nested(fields, definitions, text, id)
    if "anyOf" in schema:
        return [value for one in schema["anyOf"] for value in _values(one, definitions, text, id)]
    if "enum" in schema:
        return schema["enum"]
    match schema.get("type"):
        case "array":
            items = _values(schema.get("items", {}), definitions, text, id)
            return [[value] * max(1, schema.get("minItems", 1)) for value in items]
        case "boolean":
            return [True, False]
        case "integer" | "number":
            return [1, 100, "2h"]
        case "object":
            return [{text: text, "inner": [text]}]
        case "string":
            return [text, id]
        case "null":
            return []
    return [
        text,
        {"content": text, "detail": text, "tags": [text], "from": id, "to": id, "relation": "related"},
    ]


def _nested(fields, definitions, text, id):
    return [
        {name: (_values(one, definitions, text, id) or [None])[pick] for name, one in fields.items()}
        for pick in (0, -1)
    ]


def _problems(request, arguments):
    try:
        request.model_validate(arguments)
    except ValidationError as error:
        return [
            problem for problem in error.errors() if problem["type"] != "missing" or len(problem["loc"]) > 1
        ]
    except HubError:
        return [{"loc": (), "msg": ""}]
    return []


def _mended(request, name, value, id):
    """The value if it is valid, or each word that the error allows in its place, at any depth."""
    for _ in range(20):
        problems = [one for one in _problems(request, {name: value}) if one["loc"][:1] in ((), (name,))]
        if not problems:
            return [value]
        allowed = re.search(r"must be one of: (.*)", problems[0]["msg"])
        options = allowed[1].split(", ") if allowed else [id] if "must be an id" in problems[0]["msg"] else []
        *path, last = problems[0]["loc"][1:] or [None]
        if last is None:
            return options if allowed else []
        holder = value
        for step in path:
            holder = holder[step]
        if options:
            holder[last] = options[0]
        elif isinstance(holder, dict) and last in holder:
            del holder[last]
        else:
            return []
    return []


@cache
def arguments_for(request, text, id, ids_as_text=True):
    """Valid arguments: the required ones, and those with each value of each other field in turn."""
    schema = request.model_json_schema()
    options = {}
    for name, field in schema.get("properties", {}).items():
        candidates = _values(field, schema.get("$defs", {}), text, id)
        mended = [value for candidate in candidates for value in _mended(request, name, candidate, id)]
        options[name] = list({to_json(value): value for value in mended}.values())[:2]
        if not ids_as_text and any(text in to_json(value) for value in options[name]):
            options[name] = options[name][:1]
    missing = [name for name in schema.get("required", ()) if not options[name]]
    assert not missing, f"teach tests/support/probes.py to make {missing} of {request.__name__}"
    base = {name: options[name][0] for name in schema.get("required", ())}
    varied = [{**base, name: value} for name, values in options.items() for value in values]
    return list({to_json(arguments): arguments for arguments in (base, *varied)}.values())


def calls(session, text, id, only_by_id=False, ids_as_text=True):
    """A name and a function for each call. The function gives the reply, or the error, as text."""

    def answer(function, *arguments):
        try:
            return to_json(function(session.hub, session.caller, *arguments))
        except HubError as error:
            assert "unexpectedly" not in str(error), f"{arguments}: {error.__cause__!r}"
            return str(error)

    for name, operation in operations.OPERATIONS.items():
        for arguments in arguments_for(operation.request, text, id, ids_as_text):
            if not only_by_id or id in to_json(arguments):
                yield name, partial(answer, operations.run, name, arguments)
    for tool in catalog.TOOLS:
        actions = {None: tool.operations} if isinstance(tool.operations, str) else tool.operations
        for action, name in actions.items():
            arguments = {**arguments_for(operations.OPERATIONS[name].request, text, id)[0], "action": action}
            yield (
                tool.name,
                partial(
                    answer, dispatch.handle, "full", "tools/call", {"name": tool.name, "arguments": arguments}
                ),
            )
    for method, params in _other_requests():
        yield method, partial(answer, dispatch.handle, "full", method, params)


def _other_requests():
    yield "tools/list", {}
    for resource in catalog.RESOURCES:
        yield "resources/read", {"uri": resource.uri}
