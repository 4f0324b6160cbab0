"""The people and things that memories are about, and agents' summaries of them."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Annotated

from hub import replies
from hub.errors import NotFound
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import READ, WRITE, operation
from hub.model import Content, EntityBriefing, Entry, Memory, new_id
from hub.operations.common import records
from hub.operations.common.filters import Filters
from hub.operations.common.presenting import present

MAX_SOURCES = 1000
_EVIDENCE = 50
# A type that says what an entity is, where the others say what a memory about it is.
_KINDS = ("person", "organization", "place", "project", "event", "goal", "skill", "resource")


class Listing(Filters):
    limit: fields.Count = fields.limit(200)


class About(fields.Request):
    entity: fields.Label = arg(..., "a name from `hub entities`", cli="ENTITY", tool=True)
    project: fields.Location | None = fields.READ_PROJECT


class Summary(About):
    summary: Annotated[str, fields.text(10_000)] = arg(..., tool=True)


@operation("entities", READ)
def listing(call: Call, request: Listing) -> replies.Entities:
    selection, scope = request.model_copy(update={"type": ()}).resolve(call)
    types: dict[str, Counter[str]] = defaultdict(Counter)
    newest: dict[str, int] = {}
    for name, type, count, key in call.store.graph.entities(selection, 20_000):
        types[name][type] = count
        newest[name] = max(key, newest.get(name, 0))
    kinds = {
        name: max((type in _KINDS, count, type) for type, count in own.items())[2]
        for name, own in types.items()
    }
    names = [name for name in types if not request.type or kinds[name] in request.type]
    names = sorted(names, key=lambda name: (-types[name].total(), name))[: min(request.limit, 5000)]
    spelt = call.store.memories.by_key(selection, [newest[name] for name in names])
    found = [
        call.mask(
            replies.Entity(
                name=spelt[newest[name]].body.entity, type=kinds[name], memories=types[name].total()
            )
        )
        for name in sorted(names, key=lambda name: kinds[name])
        if newest[name] in spelt
    ]
    return {"entities": found, "scope": scope.label}


@operation("briefing", READ)
def briefing(call: Call, request: About) -> replies.Briefing:
    """The newest summary that this reader may see. If it is missing or stale, also the evidence for one."""
    sources = _sources(call, request)
    present_ids = _revisions(sources)
    reply: replies.Briefing = {"entity": request.entity, "briefing": None, "memories": []}
    for entry, saved in reversed(_saved(call, request.entity)):
        if not present_ids.keys().isdisjoint(saved.sources) and _may_read(call, saved):
            stale = saved.sources != present_ids
            summary = replies.Summary(summary=saved.summary, agent=entry.by.agent, at=entry.at, stale=stale)
            reply["briefing"] = call.mask(summary)
            call.shown.update(dict.fromkeys(saved.sources))
            break
    if reply["briefing"] is None or reply["briefing"]["stale"]:
        reply["memories"] = present(call, sources[:_EVIDENCE])
    return reply


@operation("briefing.save", WRITE)
def save(call: Call, request: Summary) -> replies.Written:
    """It counts as drawn from all that its writer can see about the entity."""
    sources = [call.permit_editing(memory) for memory in _sources(call, request)]
    id = new_id()
    body = EntityBriefing(entity=request.entity, summary=request.summary, sources=_revisions(sources))
    return {"id": id, "status": call.commit([call.entry(id, "briefing", body)], "saved")}


def drawn_from(call: Call, ids: Collection[str]) -> set[str]:
    """The briefings that may repeat what these memories said. An erasure must take them too."""
    saved = call.store.entries.in_slot("briefing")
    return {
        one.subject
        for one in saved
        if not EntityBriefing.model_validate(one.body).sources.keys().isdisjoint(ids)
    }


def _sources(call: Call, request: About) -> list[Memory]:
    selection, _ = Filters(entity=request.entity, project=request.project).resolve(call)
    found = call.store.memories.page(selection, limit=MAX_SOURCES)
    if not found:
        raise NotFound("No memory is about that `entity`.", "Use a name from the list of entities.")
    return found


def _revisions(memories: list[Memory]) -> dict[str, str]:
    return {memory.id: memory.revisions[0].id for memory in memories}


def _saved(call: Call, entity: str) -> list[tuple[Entry, EntityBriefing]]:
    saved = [
        (entry, EntityBriefing.model_validate(entry.body)) for entry in records.current(call, "briefing")
    ]
    return [pair for pair in saved if pair[1].entity.casefold() == entity.casefold()]


def _may_read(call: Call, saved: EntityBriefing) -> bool:
    """Every source must be open to the reader, both now and as it was when the summary was written."""
    sources = call.store.memories.by_id(call.visible("kept"), saved.sources)
    if len(sources) < len(saved.sources):
        return False
    changed = [id for id, memory in sources.items() if memory.revisions[0].id != saved.sources[id]]
    then = [
        one
        for own in call.store.entries.of(changed).values()
        for one in own
        if one.body and one.id == saved.sources[one.subject]
    ]
    readable = (call.can_read(Content.model_validate(one.body), sources[one.subject].creator) for one in then)
    return len(then) == len(changed) and all(readable)
