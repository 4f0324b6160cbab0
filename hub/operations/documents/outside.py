"""Documents that live elsewhere, known by a location and a summary, and how fresh all documents are."""

from collections import defaultdict
from typing import Annotated, Any

from pydantic import Field

from hub import replies, times
from hub.errors import InvalidInput, Refused
from hub.gate import fields, views
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import READ, WRITE, operation
from hub.model import Content, Feedback, Memory, Screened, digest, new_id
from hub.operations.common import sections, workspace
from hub.operations.common.workspace import Workspace
from hub.operations.documents import indexing
from hub.operations.memories.editing import state_entry
from hub.projects import Project
from hub.vocabulary import DEFAULT_DOMAIN

MAX_DOCUMENTS = 100
_OTHER_NAMES = {"source_last_modified": "modified_at", "url": "location"}


class Outside(fields.Request):
    title: fields.Label
    location: fields.Location
    summary: fields.Text
    source_system: fields.Label | None = None
    modified_at: fields.Time | None = None
    tags: fields.Tags | None = None


class Register(fields.Request):
    documents: Annotated[
        list[Any], Field(min_length=1, max_length=MAX_DOCUMENTS), fields.LIST, fields.OBJECT
    ] = arg(..., tool=True, each=(Outside, "title location summary modified_at"))
    project: fields.Location | None = fields.WRITE_PROJECT
    domain: fields.Domain | None = arg(
        None, "an area such as work or health (default: general)", cli="--domain D", tool=True
    )


class Status(fields.Request):
    project: fields.Location | None = fields.READ_PROJECT
    stale_after: fields.Span | None = arg(
        None, "when a registered document is old (default: 7d)", cli="--stale-after SPAN"
    )
    source_system: fields.Label | None = arg(
        None, "only those registered from this system", cli="--system NAME"
    )
    limit: fields.Count = fields.limit(50)


@operation("documents.register", WRITE, verbatim=("documents",))
def register(call: Call, request: Register) -> replies.Uploaded:
    """Each item is scrubbed as it is parsed, so that one refusal does not stop the rest."""
    project = call.projects.to_write(request.project)
    call.permit(project, request.domain or DEFAULT_DOMAIN)
    known = defaultdict(list)
    for memory in _registered(call, project.keys):
        known[memory.body.ref].append(memory)
    results: list[replies.Item] = []
    entries: list[Screened] = []
    seen: set[str] = set()
    for item in request.documents:
        try:
            document = call.parse(Outside, _renamed(item))
            if document.location in seen:
                raise InvalidInput("An earlier item has the same `location`.")
            status, made = _upsert(call, document, known[document.location], project, request.domain)
        except (InvalidInput, Refused) as error:
            results.append({"status": "failed", "error": call.hub.scrubber.scrub(error.message).text})
            continue
        seen.add(document.location)
        entries += made
        results.append({"id": made[0].subject, "location": document.location, "status": status})
    status = call.commit(entries, "registered") if entries else "unchanged"
    if status == "proposed":
        results = [{**result, "status": status} if "id" in result else result for result in results]
    return {"status": status, "results": results, "scope": views.scope_name(project)}


def _renamed(item: object) -> object:
    if not isinstance(item, dict):
        raise InvalidInput("Each of `documents` must be an object with `title`, `location` and `summary`.")
    wanted = {other: name for other, name in _OTHER_NAMES.items() if name not in item}
    return {wanted.get(name, name): value for name, value in item.items()}


def _registered(call: Call, projects: frozenset[str] | None) -> list[Memory]:
    found = call.store.memories.page(call.visible("kept", projects=projects, types=(sections.TYPE,)))
    return [memory for memory in found if not sections.is_section(memory.body)]


def _upsert(
    call: Call, document: Outside, copies: list[Memory], project: Project, domain: str | None
) -> tuple[str, list[Screened]]:
    """Two machines may each have registered the location. The copy that both would choose stays."""
    copies = sorted(map(call.permit_editing, copies), key=lambda memory: memory.id)
    old = copies[0].body if copies else Content(content="", type=sections.TYPE, project=project.key)
    data = {
        "location": document.location,
        "source_system": document.source_system,
        "modified_at": document.modified_at and times.iso(document.modified_at),
    }
    changes = {
        "content": f"{document.title}\n\n{document.summary}",
        "ref": document.location,
        "domain": domain or old.domain,
        "tags": old.tags if document.tags is None else document.tags,
        "data": {**old.data, **{name: value for name, value in data.items() if value}},
    }
    body = old.model_copy(update=changes)
    if not copies:
        return "created", [call.entry(new_id(), "content", body)]
    memory, *extra = copies
    entries = [call.entry(memory.id, "feedback", Feedback(kind="repeat"))]
    entries += [state_entry(call, one, forgotten=True, reason="Registered twice.") for one in extra]
    if body == old and len(memory.revisions) == 1:
        return "unchanged", entries
    return "updated", [*entries, call.revise(memory, "content", body)]


@operation("documents.status", READ)
def status(call: Call, request: Status) -> replies.Documents:
    scope = call.projects.to_read(request.project)
    oldest = call.now - (request.stale_after or 7 * times.DAY)
    rows = [_outside(call, one, oldest) for one in _registered(call, scope.keys)]
    if request.source_system:
        wanted = request.source_system.casefold()
        rows = [row for row in rows if str(row["source_system"]).casefold() == wanted]
    else:
        files = indexing.stored(call, call.visible("any", projects=scope.keys, types=(sections.TYPE,)))
        spaces = {key: workspace.of(call, call.projects.known.get(key)) for key in {key for key, _ in files}}
        rows += filter(None, (_local(call, spaces[key], file, held) for (key, file), held in files.items()))
    rows.sort(key=lambda row: (not row["stale"], row["kind"], row["location"]))
    call.shown.update(dict.fromkeys(row["id"] for row in rows[: request.limit]))
    return {
        "scope": scope.label,
        "total": len(rows),
        "stale": sum(row["stale"] for row in rows),
        "documents": [call.mask(row) for row in rows[: request.limit]],
    }


def _outside(call: Call, memory: Memory, oldest: float) -> replies.Document:
    """The hub cannot look at it, so it is stale when nobody has vouched for it lately."""
    checked = max(
        entry.order[0]
        for entry in call.entries_of(memory)
        if entry.slot == "content" or views.action(entry) in ("repeated", "confirmed")
    )
    body = memory.body
    return {
        "id": memory.id,
        "kind": "outside",
        "location": body.ref,
        "title": body.content.partition("\n")[0][:200],
        "project": views.project_name(call.projects.known, body.project),
        "source_system": body.data.get("source_system"),
        "modified_at": body.data.get("modified_at"),
        "indexed_at": times.iso(checked),
        "state": "old" if checked < oldest else "current",
        "stale": checked < oldest,
    }


def _local(call: Call, space: Workspace | None, file: str, held: list[Memory]) -> replies.Document | None:
    live = [memory for memory in held if not memory.forgotten]
    if not live:
        return None
    if space is None:
        state = "unchecked"
    elif (now := sections.digests(call.hub.scrubber, space, file)) is None:
        state = "gone"
    else:
        unwanted = indexing.dismissed(call, held)
        declined = {digest(memory.body.content) for memory in held if memory.id in unwanted}
        kept = {digest(memory.body.content) for memory in live}
        state = "current" if now - declined <= kept <= now else "changed"
    return {
        "id": live[-1].id,
        "kind": "file",
        "location": file,
        "project": views.project_name(call.projects.known, live[0].body.project),
        "sections": len(live),
        "indexed_at": times.iso(max(memory.updated_at for memory in live)),
        "state": state,
        "stale": state in ("changed", "gone"),
    }
