"""`/call`: one operation for a relay or a hook on another machine. See `hub.client.remote`."""

import json
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, field_validator
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp

from hub import operations
from hub.errors import HubError, InvalidInput
from hub.git import Checkout
from hub.mcp import dispatch
from hub.model import Caller, Json
from hub.server.routes import route


def _printable(value: object) -> object:
    if not isinstance(value, str):
        return value
    return "".join(one if one.isprintable() else "\ufffd" for one in value[:5000])


Name = Annotated[str, Field(max_length=300), BeforeValidator(_printable)]
Path = Annotated[str, Field(max_length=4096), BeforeValidator(_printable)]
Hash = Annotated[str, Field(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})?$")]


class Facts(BaseModel):
    """A `Checkout` as another machine claims it. It places a call, and grants nothing."""

    folder: Path
    name: Annotated[Name, Field(min_length=1)]
    explicit: Name = ""
    remote: Name = ""
    root: Hash = ""
    branch: Name = ""
    commit: Hash = ""
    mark: Name = ""
    problem: Name = ""
    upstream: Name = ""

    @field_validator("remote")
    @classmethod
    def _is_a_remote(cls, remote: str) -> str:
        """It becomes a project's key, so it must not pass for another kind of key."""
        if remote and ("/" not in remote or remote.lower().startswith(("name:", "commit:", "folder:"))):
            raise ValueError
        return remote

    def checkout(self) -> Checkout:
        return Checkout(**self.model_dump())


class Envelope(BaseModel):
    operation: Name
    arguments: Json = {}
    channel: Literal["http", "hook"] = "http"
    project: Path = ""
    session: Name = ""
    checkout: Facts | None = None


class Relayed(BaseModel):
    method: Name
    params: Json
    profile: Literal["core", "full"]


@route("/call", "POST")
async def call(request: Request) -> ASGIApp:
    reply = await run_in_threadpool(
        _answer, request.app.state.hub, request.state.caller, await request.body()
    )
    return Response(json.dumps(reply), media_type="application/json")


def _answer(hub: operations.Hub, caller: Caller, body: bytes) -> Json:
    """The level rides along, so that a relay lists the right tools."""
    try:
        return {
            "result": _run(hub, caller, body),
            "level": hub.rights(caller.agent, caller.auth).best().level,
        }
    except HubError as error:
        return {"error": error.dump()}


def _run(hub: operations.Hub, caller: Caller, body: bytes) -> Json:
    hint = "Install the same version of hub on both machines."
    try:
        sent = Envelope.model_validate(json.loads(body))
        relayed = Relayed.model_validate(sent.arguments) if sent.operation == "mcp" else None
    except ValidationError as error:
        name = ".".join(map(str, error.errors()[0]["loc"])) or "body"
        raise InvalidInput(f"The request's `{name}` is malformed or too long.", hint) from None
    except (ValueError, RecursionError):
        raise InvalidInput("The request is not valid JSON, or is nested too deeply.", hint) from None
    caller = replace(
        caller,
        channel=sent.channel,
        # The token's default is for a call from nowhere.
        project=sent.project or ("" if sent.checkout else caller.project),
        session=sent.session,
        checkout=sent.checkout.checkout() if sent.checkout else None,
    )
    if relayed:
        return dispatch.handle(hub, caller, relayed.profile, relayed.method, relayed.params)
    return operations.run(hub, caller, sent.operation, sent.arguments)
