"""Getting memories by id, and browsing them."""

from typing import Annotated

from pydantic import BeforeValidator

from hub import history, replies
from hub.errors import NotFound
from hub.gate import fields, views
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import READ, operation
from hub.model import Content, Memory
from hub.operations.common import evidence
from hub.operations.common.filters import Filters
from hub.operations.common.presenting import present
from hub.operations.past.reading import Reader
from hub.store.memories import Order

_LINKS_SHOWN, _LINKS_COUNTED = 50, 100_000
_SORTS = dict.fromkeys(("newest", "recent", "latest"), "recency")


class Wanted(fields.Request):
    ids: fields.Ids = fields.IDS
    history: bool = arg(False, tool="Add who changed what")
    offset: fields.Offset = arg(0, tool="Characters to skip in a long one")


class Page(Filters):
    limit: fields.Count = fields.limit(20)
    offset: fields.Offset = arg(0, "skip this many", cli="--offset N", tool=True)
    sort: Annotated[Order, BeforeValidator(lambda word: _SORTS.get(str(word).lower(), str(word).lower()))] = (
        arg("recency", "{choices}", cli="--sort ORDER", tool=True)
    )
    forgotten: bool = arg(False, "the forgotten ones instead", cli="--forgotten")


@operation("get", READ)
def get(call: Call, request: Wanted) -> replies.Got:
    found: dict[str, Memory] = {}
    past: list[replies.Passage] = []
    missing = []
    for id in request.ids:
        try:
            # What is forgotten stays out of agents' context until it is restored.
            memory = call.find(id, "any" if call.has_owners_reach else "kept")
            found[memory.id] = memory
        except NotFound:
            reader = Reader(call)
            if passage := reader.find(id):
                past += [one for one in reader.around(passage) if one not in past]
            elif len(request.ids) == 1:
                raise
            else:
                missing.append(id)
    if not (found or past):
        raise NotFound("No memory has any of these `ids`.", "Take them from a search or a list.")
    shown = present(call, list(found.values()))
    edges = call.store.graph.edges(call.visible("kept"), list(found), limit=_LINKS_COUNTED)
    entries = call.store.entries.of(found)
    for view, memory in zip(shown, found.values(), strict=True):
        view["version"] = memory.version
        if links := [views.link(one) for one in edges if memory.id in one[:2]]:
            view["links"] = links[:_LINKS_SHOWN]
        if len(links) > _LINKS_SHOWN:
            view["links_total"] = len(links)
        evidence.add_to(call, view, memory, entries[memory.id])
        if memory.guard and call.has_owners_reach:
            view["guard"] = call.covered(memory.guard)
        if request.history:
            view["history"] = _history(call, memory)
        if request.offset:
            view["content"] = "\n".join(filter(None, [view["content"], view.pop("detail", "")]))[
                request.offset :
            ]
            view["offset"] = request.offset
    if missing:
        call.notes.append(f"No memory has these ids: {', '.join(missing)}.")
    reply = replies.Got(memories=shown, missing=missing)
    return {**reply, "past": past} if past else reply


@operation("list", READ)
def page(call: Call, request: Page) -> replies.Page:
    if request.forgotten and not call.has_owners_reach:
        call.require_owner()
    selection, scope = request.resolve(call, "forgotten" if request.forgotten else None)
    found = call.store.memories.page(selection, request.sort, request.limit, request.offset)
    total = call.store.index.count(selection)
    return {"memories": present(call, found), "total": total, "offset": request.offset, "scope": scope.label}


def _history(call: Call, memory: Memory) -> list[replies.Action]:
    events = []
    targets: dict[str, str] = {}
    readable = True
    seen: dict[str, Content] = {}
    for entry in history.in_order(call.entries_of(memory)):
        if entry.slot == "evidence" or entry.body is None:
            continue
        body = entry.body or {}
        event = views.event(entry)
        if entry.slot == "content":
            # A memory may have been moved here from where this reader may not look.
            revision = Content.model_validate(body)
            readable = call.can_read(revision, memory.creator)
            event["content"], event["detail"] = revision.content, revision.detail
            event |= {"type": revision.type, "tags": list(revision.tags), "domain": revision.domain}
            before = next((seen[id] for id in reversed(entry.parents) if id in seen), None)
            if before and (changes := views.relabelled(before, revision, call.projects.known)):
                event["changes"] = changes
            seen |= {entry.id: revision} if readable else {}
        elif entry.slot == "link":
            # An unlinking names its target only through the link that it ends.
            target = targets[entry.id] = body.get("to") or targets.get(next(iter(entry.parents), ""), "")
            if not call.store.memories.by_id(call.visible("any"), [target]):
                continue
        # A note speaks of the text as it then was.
        if not readable:
            continue
        if note := body.get("reason") or body.get("note"):
            event["note"] = note
        events.append(call.mask(event))
    return events
