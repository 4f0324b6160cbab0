"""Saving a memory."""

from hub import times
from hub.model import Content, Feedback, Json, Memory, digest, new_id
from hub.projects import Project
from hub.service import fields, views
from hub.service.call import Call
from hub.service.gate import WRITE, operation
from hub.vocabulary import DEFAULT_DOMAIN, DEFAULT_TYPE

DEFAULT_LIFETIMES = {"error_pattern": 90 * times.DAY, "research": 60 * times.DAY, "outcome": 30 * times.DAY}
# A repeat that brings another value for one of these says something new.
_NOT_MERGED = ("entity", "data", "ref", "created_at", "valid_from", "valid_to")


class NewMemory(fields.Request):
    content: fields.Text
    detail: fields.Detail = ""
    type: fields.Type = DEFAULT_TYPE
    project: fields.Location | None = None
    domain: fields.Domain = DEFAULT_DOMAIN
    private: bool = False
    tags: fields.Tags = ()
    entity: fields.Label = ""
    data: fields.Data = {}
    files: fields.Files = ()
    source: fields.Source | None = None
    confidence: fields.Confidence | None = None
    permanence: fields.Permanence = "active"
    ttl: fields.Span | None = None
    created_at: fields.Time | None = None
    valid_from: fields.Time | None = None
    valid_to: fields.Time | None = None
    session: fields.Label = ""
    ref: fields.Location = ""


@operation("remember", WRITE)
def remember(call: Call, request: NewMemory) -> Json:
    project = call.place.to_write(request.project)
    call.permit(project, request.domain)
    body = compose(call, request, project)
    if same := _exact_repeat(call, body, project):
        id, status = same.id, _reinforce(call, same, body)
    else:
        id = new_id()
        status = call.commit([call.entry(id, "content", body)], "created")
    call.notes += call.hub.indexer.notes()
    return {
        "id": id,
        "status": status,
        "project": project.name if project.key else None,
        "scope": views.scope_name(project),
    }


def compose(call: Call, request: NewMemory, project: Project) -> Content:
    """The body for a request, with what the connection says about where it was written."""
    checkout = call.place.checkout_of(project)
    lifetime = request.ttl or DEFAULT_LIFETIMES.get(request.type)
    moments = {
        "created_at": request.created_at,
        "valid_from": request.valid_from,
        "valid_to": request.valid_to,
        "expires_at": lifetime and call.now + lifetime,
    }
    values = {
        **request.model_dump(include=Content.model_fields.keys() - moments.keys()),
        **{name: times.iso(moment) for name, moment in moments.items() if moment is not None},
        "project": project.key,
        "files": tuple(dict.fromkeys(call.place.relative(project, file) for file in request.files)),
        "source": request.source or ("stated" if call.caller.is_owner else "observed"),
        "session": request.session or call.caller.session,
        "branch": checkout and checkout.branch,
        "commit": checkout and checkout.commit,
    }
    return Content.model_validate(
        {name: value for name, value in values.items() if value or isinstance(value, float)}
    )


def _exact_repeat(call: Call, body: Content, project: Project) -> Memory | None:
    """Only one that the writer can see, with the same readers: any other would leak or hide the text."""
    nearby = call.visible(projects=project.keys, domain=body.domain)
    for memory in call.store.memories.alike(nearby, [digest(body.text)]):
        old = memory.body
        own = not body.private or memory.creator == call.caller.agent
        kept = all(not value or value == getattr(old, name) for name, value in body if name in _NOT_MERGED)
        if (
            own
            and kept
            and old.private == body.private
            and (old.expires_at is None) == (body.expires_at is None)
        ):
            return memory
    return None


def _reinforce(call: Call, memory: Memory, repeat: Content) -> str:
    old = memory.body
    merged = {
        "tags": tuple(dict.fromkeys(old.tags + repeat.tags)),
        "files": tuple(dict.fromkeys(old.files + repeat.files)),
        "type": old.type if repeat.type == DEFAULT_TYPE else repeat.type,
        "permanence": old.permanence if repeat.permanence == "active" else repeat.permanence,
        "expires_at": repeat.expires_at,
    }
    changes = {name: value for name, value in merged.items() if value != getattr(old, name)}
    entries = [call.entry(memory.id, "feedback", Feedback(kind="repeat"))]
    if changes:
        entries.append(call.revise(memory, "content", old.model_copy(update=changes)))
    return call.commit(entries, "reinforced")
