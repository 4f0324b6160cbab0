"""Saving many memories at once, with a status for each. Running it twice changes nothing."""

from typing import Annotated, Any

from pydantic import Field

from hub.errors import InvalidInput, Refused
from hub.model import Content, Json, digest, new_id
from hub.projects import Project
from hub.service import fields, views
from hub.service.call import Call
from hub.service.gate import WRITE, operation
from hub.service.writing import NewMemory, compose

MAX_ITEMS = 5000


class Upload(fields.Request):
    items: Annotated[list[Any], Field(min_length=1, max_length=MAX_ITEMS), fields.LIST]
    project: fields.Location | None = None
    dry_run: bool = False


@operation("upload", WRITE, verbatim=("items",))
def upload(call: Call, request: Upload) -> Json:
    """Each item is scrubbed as it is parsed, so that one refusal does not stop the rest."""
    default = call.place.to_write(request.project)
    results: list[Json] = []
    bodies: dict[int, Content] = {}
    for position, item in enumerate(request.items):
        try:
            bodies[position] = _read(call, item, default)
            results.append({})
        except (InvalidInput, Refused) as error:
            results.append({"status": "failed", "error": call.hub.scrubber.scrub(error.message).text})
    known = _known(call, list(bodies.values()))
    entries = []
    for position, body in bodies.items():
        key = _key(call, body, body.identity)
        if key in known:
            results[position] = {"id": known[key], "status": "unchanged"}
        else:
            known[key] = new_id()
            entries.append(call.entry(known[key], "content", body))
            results[position] = {"id": known[key], "status": "created"}
    status = "preview" if request.dry_run else call.commit(entries, "imported") if entries else "unchanged"
    for result in results:
        if result["status"] == "created" and status == "proposed":
            result["status"] = status
    return {"status": status, "results": results, "scope": views.scope_name(default)}


def _read(call: Call, item: object, default: Project) -> Content:
    request = call.parse(NewMemory, {"content": item} if isinstance(item, str) else item)
    project = call.place.to_write(request.project) if request.project else default
    call.permit(project, request.domain)
    return compose(call, request, project)


def _known(call: Call, bodies: list[Content]) -> dict[tuple[object, ...], str]:
    """What is here already, even if it has since been corrected or forgotten: that must not come back."""
    digests, identities = {digest(body.text) for body in bodies}, {body.identity for body in bodies}
    known = {}
    for memory in call.store.memories.alike(call.visible("any"), digests, identities):
        for identity in (memory.identity, digest(memory.body.text, "", "")):
            known[_key(call, memory.body, identity)] = memory.id
    return known


def _key(call: Call, body: Content, identity: str) -> tuple[object, ...]:
    return call.place.known.get(body.project).key, body.private, identity
