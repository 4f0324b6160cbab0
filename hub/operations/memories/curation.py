"""Changes that involve several memories: supersede, keep both, merge, split and bulk forget."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated

from pydantic import Field

from hub import history, replies, times
from hub.errors import InvalidInput
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import WRITE, operation
from hub.model import Entry, Link, Memory, Pin, Screened, joined_labels, new_id
from hub.operations.common import likeness, previews
from hub.operations.common.filters import Filters
from hub.operations.memories.editing import outcome, require_reach, state_entry, supersede_entry

MAX_BULK = 10_000
_PREVIEWED = 20


class Supersession(fields.Request):
    ids: fields.Ids = fields.IDS
    by: fields.Id = arg(..., "the memory that replaces them", cli="--by ID", tool="For supersede")
    at: fields.Time | None = arg(
        None, "when they stopped being true (default: when it became true)", cli="--at WHEN"
    )


class Several(fields.Request):
    ids: fields.Ids = fields.IDS


class Merger(Several):
    content: fields.Text | None = arg(
        None, "the merged text (default: that of the first)", cli="--text TEXT", tool="The merged text"
    )


class Split(fields.Request):
    id: fields.Id = arg(..., "the memory to split", cli="ID", tool=True)
    parts: Annotated[tuple[fields.Text, ...], Field(min_length=2, max_length=50), fields.JSON_LIST] = arg(
        ..., "two or more self-contained statements", cli="TEXT", tool="Self-contained statements"
    )


class Sweep(Filters, previews.Previewed):
    dry_run: bool = arg(True, tool=True)
    reason: fields.Note = fields.REASON


@operation("supersede", WRITE)
def supersede(call: Call, request: Supersession) -> replies.Written:
    old, new = [call.editable(id) for id in request.ids], call.find(request.by, "kept")
    line, successor = {new.id}, new.superseded_by
    while successor and successor not in line:
        line.add(successor)
        later = call.store.memories.by_id(call.visible("any"), [successor]).get(successor)
        successor = later.superseded_by if later else None
    if any(memory.id in line for memory in old):
        raise InvalidInput("`by` is one of `ids`, or is itself superseded by one.", "Restore it first.")
    for memory in old:
        require_reach(call, memory, new.body)
    call.offer_undo()
    at = request.at or (times.epoch(new.body.valid_from) if new.body.valid_from else new.created_at)
    entries = [supersede_entry(call, memory, new.id, at) for memory in old if memory.superseded_by != new.id]
    return outcome(call, old, entries, "superseded")


@operation("keep_both", WRITE)
def keep_both(call: Call, request: Several) -> replies.Written:
    """Says that these do not contradict each other, or whatever one of them was said to contradict."""
    chosen = [call.find(id) for id in request.ids]
    ids = {memory.id for memory in chosen}
    call.offer_undo()
    entries, unlinked = [], Unlinker(call)
    for edge in call.store.graph.edges(call.visible("any"), ids, "contradicts"):
        if len(ids) == 1 or ids.issuperset(edge[:2]):
            entries += unlinked(call.editable(edge.source), edge.target, edge.relation)
    return outcome(call, chosen, entries, "kept")


@operation("merge", WRITE)
def merge(call: Call, request: Merger) -> replies.Written:
    """The first stays and gains the others' labels. They are superseded by it, so their text is kept."""
    keeper, *others = {memory.id: memory for memory in map(call.editable, request.ids)}.values()
    if not others:
        raise InvalidInput("`ids` must name at least two memories.", "The first is the one that stays.")
    if not call.store.memories.by_id(call.visible(), [keeper.id]):
        raise InvalidInput("The first of `ids` is not a current memory.", "Put the one that stays first.")
    if any(audience(call, other) != audience(call, keeper) for other in others):
        raise InvalidInput(
            "These `ids` differ in project, domain or privacy, so merging would change who can read them.",
            "Move them together first, or supersede one.",
        )
    call.batch = new_id()
    entries = merge_entries(call, keeper, others, request.content)
    status = call.commit(entries, "merged")
    if status == "merged":
        likeness.check(call, entries)
    return {"id": keeper.id, "status": status, "merged": [other.id for other in others], "undo": call.batch}


@operation("split", WRITE)
def split(call: Call, request: Split) -> replies.Written:
    """The parts inherit its labels. It is superseded by the first, so its text is kept."""
    memory = call.editable(request.id)
    if memory.forgotten or memory.superseded_by:
        raise InvalidInput("That `id` is forgotten, superseded or already split.", "Restore it first.")
    call.batch = new_id()
    ids = [new_id() for _ in request.parts]
    inherited = {
        "ref": "",
        "created_at": times.iso(memory.created_at),
        "permanence": memory.permanence,
        "confidence": min(0.99, round(memory.confidence + 0.05, 2)),
    }
    entries = []
    for id, part in zip(ids, request.parts, strict=True):
        # The parts are the splitter's: a cut can turn another's words around.
        body = memory.body.model_copy(update={**inherited, "content": part, "origin_agent": ""})
        entries.append(call.entry(id, "content", body))
    entries += [
        call.entry(later, "link", Link(to=earlier, relation="related")) for earlier, later in pairwise(ids)
    ]
    entries.append(supersede_entry(call, memory, ids[0], call.now))
    status = call.commit(entries, "split")
    if status == "split":
        likeness.check(call, entries)
    return {"id": ids[0], "ids": ids, "status": status, "undo": call.batch}


@operation("forget_matching", WRITE)
def forget_matching(call: Call, request: Sweep) -> replies.Sweep:
    narrowing = request.model_dump(exclude={"dry_run", "reason", "include_inactive", "previewed"})
    if not any(narrowing.values()):
        raise InvalidInput(
            "No filter is given.", "Give a `domain`, `entity`, `type`, `tags`, `agent` or date."
        )
    selection, scope = request.resolve(call)
    found = [call.permit_editing(one) for one in call.store.memories.page(selection, limit=MAX_BULK + 1)]
    if len(found) > MAX_BULK:
        raise InvalidInput(
            f"More than {MAX_BULK:,} memories match.", "Narrow the filters, with `until` for example."
        )
    reply: replies.Sweep = {"status": "preview", "count": len(found), "scope": scope.label}
    if found:
        reply["preview"] = previews.mark(request, *(one.id + one.version for one in found))
    if scope.project and scope.project.key and (wider := sum(not one.body.project for one in found)):
        call.notes.append(f"That includes global memories, which every project sees: {wider:,}.")
    if request.dry_run or not found:
        return {**reply, "memories": call.show(found[:_PREVIEWED])}
    call.batch = new_id()
    entries = [state_entry(call, memory, forgotten=True, reason=request.reason) for memory in found]
    return {**reply, "id": call.batch, "status": call.commit(entries, "forgotten"), "undo": call.batch}


def audience(call: Call, memory: Memory) -> tuple[str, ...]:
    """Memories with the same audience have the same readers under any rules."""
    body = memory.body
    return call.projects.known.get(body.project).key, body.domain, memory.creator if body.private else ""


def merge_entries(
    call: Call, keeper: Memory, others: Sequence[Memory], content: str | None = None
) -> list[Screened]:
    others = [other for other in others if other.superseded_by != keeper.id]
    bodies = [memory.body for memory in (keeper, *others)]
    ends = [body.expires_at for body in bodies if body.expires_at]
    merged = {
        "content": content or keeper.body.content,
        **joined_labels(bodies),
        "expires_at": max(ends, key=times.epoch) if len(ends) == len(bodies) else None,
        "detail": "\n".join(dict.fromkeys(filter(None, (body.detail for body in bodies)))),
    }
    changes = {name: value for name, value in merged.items() if value != getattr(keeper.body, name)}
    if changes.keys() & {"content", "detail"}:
        changes["origin_agent"] = ""
    entries = [call.revise(keeper, "content", keeper.body.model_copy(update=changes))] if changes else []
    if keeper.permanence != "canonical" and any(other.permanence == "canonical" for other in others):
        entries.append(call.revise(keeper, "pin", Pin(permanence="canonical")))
    known = {keeper.id, *(other.id for other in others), *(link.to for link in keeper.links)}
    inherited = {link.to: link for other in others for link in other.links if link.to not in known}
    entries += [call.entry(keeper.id, "link", link) for link in inherited.values()]
    return entries + [supersede_entry(call, other, keeper.id, call.now) for other in others]


class Unlinker:
    """Makes the entries that end links. It reads each source's history once."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._heads: dict[str, dict[str | None, list[Entry]]] = {}

    def __call__(self, source: Memory, target: str, relation: str | None) -> list[Screened]:
        if source.id not in self._heads:
            by_target = self._heads[source.id] = {}
            for head in history.heads(self._call.entries_of(source), "link"):
                by_target.setdefault((head.body or {}).get("to"), []).append(head)
        return [
            self._call.entry(source.id, "link", Link(), [head])
            for head in self._heads[source.id].get(target, ())
            if relation in (None, Link.model_validate(head.body).relation)
        ]
