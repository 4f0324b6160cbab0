"""Typed links between memories, and walks along them."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache
from typing import Annotated, Any

from pydantic import Field

from hub import replies
from hub.errors import HubError, InvalidInput
from hub.gate import fields, views
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import READ, WRITE, operation
from hub.model import Link, Memory, Screened
from hub.operations.common import likeness
from hub.operations.common.filters import Filters
from hub.operations.common.presenting import present
from hub.operations.memories.curation import Unlinker
from hub.store.graph import Edge
from hub.store.selection import Selection
from hub.vocabulary import MANAGED_TYPES, OWNER, RELATIONS

MAX_LINKS = 500
MAX_DEPTH = 3
MAX_NODES = 500
# Memories about one entity are linked without being told. It is derived, so it is never out of date.
SAME_ENTITY = "same_entity"
_ENTITY_NEIGHBOURS = 10
_SCANNED = 500


class Wanted(fields.Request):
    source: fields.Id = Field(alias="from")
    to: fields.Id
    relation: Annotated[str, fields.choice(RELATIONS)] | None = None


class Links(fields.Request):
    links: Annotated[list[Any], Field(min_length=1, max_length=MAX_LINKS), fields.JSON_LIST] = arg(
        ..., tool=f"Up to {MAX_LINKS}", each=(Wanted, "from to relation")
    )


class Walk(fields.Request):
    id: fields.Id = arg(..., "where to start", cli="ID", tool=True)
    depth: Annotated[int, Field(ge=1, le=MAX_DEPTH)] = arg(
        1, f"how many links to follow, from 1 to {MAX_DEPTH}", cli="--depth N", tool=f"1 to {MAX_DEPTH}"
    )
    limit: Annotated[int, Field(ge=1, le=MAX_NODES)] = fields.limit(
        30, "at most this many (default: 30, or 10 suggestions)"
    )


class Recent(Filters):
    limit: Annotated[int, Field(ge=1, le=MAX_NODES)] = 60


class Suggestions(Filters):
    limit: Annotated[int, Field(ge=1, le=50)] = fields.limit(10)


@operation("link", WRITE)
def link(call: Call, request: Links) -> replies.Linked:
    made: set[tuple[str, str, str]] = set()
    ending = Unlinker(call)

    def add(source: Memory, target: Memory, relation: str | None) -> list[Screened]:
        wanted = Link(to=target.id, relation=relation or "related")
        key = (source.id, target.id, wanted.relation)
        same = [one for one in source.links if one.to == target.id]
        if key in made or wanted.model_dump() in [one.model_dump() for one in same]:
            return []
        made.add(key)
        # What the hub only guessed, the caller now asserts.
        guessed = ending(source, target.id, wanted.relation) if same else []
        return [*guessed, call.entry(source.id, "link", wanted)]

    return _each(call, request, add, "linked")


@operation("unlink", WRITE)
def unlink(call: Call, request: Links) -> replies.Linked:
    ending = Unlinker(call)
    return _each(call, request, lambda source, target, kind: ending(source, target.id, kind), "unlinked")


@operation("graph", READ)
def walk(call: Call, request: Walk) -> replies.Graph:
    """Breadth first, so that a limit keeps the nearest. It never passes through a hidden memory."""
    start = call.find(request.id, "kept")
    nodes, depths = {start.id: start}, {start.id: 0}
    edges: dict[Edge, None] = {}
    frontier, more = [start], False
    for depth in range(1, request.depth + 1):
        found = call.store.graph.edges(call.visible("kept"), [one.id for one in frontier]) + _kin(
            call, frontier
        )
        fresh = list(dict.fromkeys(id for edge in found for id in edge[:2] if id not in nodes))
        room = request.limit - len(nodes)
        more = more or len(fresh) > room
        loaded = call.store.memories.by_id(call.visible("kept"), fresh[:room])
        frontier = [loaded[id] for id in fresh if id in loaded]
        nodes.update({memory.id: memory for memory in frontier})
        depths.update(dict.fromkeys(loaded, depth))
        edges.update(dict.fromkeys(edge for edge in found if edge.source in nodes and edge.target in nodes))
    # The walk does not look from its last step, so it misses the links among those.
    edges.update(dict.fromkeys(_between(call, call.visible("kept"), nodes)))
    if more:
        call.notes.append(f"More are linked than the `limit` of {request.limit}.")
    return {
        "memories": [{**view, "depth": depths[view["id"]]} for view in present(call, list(nodes.values()))],
        "links": [views.link(edge) for edge in edges],
    }


@operation("graph.recent", OWNER)
def recent(call: Call, request: Recent) -> replies.Graph:
    """Somewhere to start: the newest links, then the newest memories about the best-known entities."""
    selection, _ = request.resolve(call)
    found = call.store.graph.edges(selection, None, limit=MAX_NODES)
    ids: dict[str, None] = {}
    for edge in found:
        if len({*ids, *edge[:2]}) <= request.limit * 0.75:
            ids.update(dict.fromkeys(edge[:2]))
    nodes = call.store.memories.by_id(selection, ids)
    for name in dict.fromkeys(row[0] for row in call.store.graph.entities(selection, _ENTITY_NEIGHBOURS)):
        about = call.store.memories.page(replace(selection, entity=name), limit=3)
        nodes.update((one.id, one) for one in about[: request.limit - len(nodes)])
    edges = _between(call, selection, nodes)
    if len(found) == MAX_NODES or not set(edges).issuperset(found):
        call.notes.append("These are the newest links. Centre on a memory to see all of its own.")
    return {
        "memories": present(call, sorted(nodes.values(), key=lambda one: (one.created_at, one.id))),
        "links": [views.link(edge) for edge in edges],
    }


@operation("suggest_links", READ)
def suggest(call: Call, request: Suggestions) -> replies.Graph:
    """Pairs that look related and are not linked. Nothing is stored until the caller links them."""
    selection, _ = request.resolve(call)
    selection = replace(selection, without_types=MANAGED_TYPES)
    pairs: dict[frozenset[str], tuple[Memory, Memory]] = {}
    for memory in unlinked(call, call.store.memories.page(selection, limit=_SCANNED))[: 5 * request.limit]:
        for near in likeness.nearest(call, memory.id, memory.body.text, selection, 2):
            if len(pairs) < request.limit and likeness.is_close(memory, near):
                pairs.setdefault(frozenset((memory.id, near.memory.id)), (memory, near.memory))
    return {
        "memories": call.show({memory.id: memory for pair in pairs.values() for memory in pair}.values()),
        "links": [{"from": one.id, "to": other.id, "relation": "related"} for one, other in pairs.values()],
    }


def unlinked(call: Call, memories: list[Memory]) -> list[Memory]:
    edges = call.store.graph.edges(call.visible("kept"), [memory.id for memory in memories], limit=100_000)
    linked = {id for edge in edges for id in edge[:2]}
    return [memory for memory in memories if memory.id not in linked and not memory.body.entity]


def _between(call: Call, selection: Selection, ids: Collection[str]) -> list[Edge]:
    return call.store.graph.edges(selection, list(ids), limit=100_000, between=True)


def _kin(call: Call, memories: list[Memory]) -> list[Edge]:
    edges = []
    for memory in {one.body.entity.casefold(): one for one in reversed(memories) if one.body.entity}.values():
        # A global memory about someone reaches into the reader's own project, not into every project.
        home = (
            call.projects.to_read(None).keys
            if not memory.body.project
            else likeness.around(call, memory.body.project).projects
        )
        same = call.store.memories.page(
            call.visible(entity=memory.body.entity, projects=home), limit=_ENTITY_NEIGHBOURS + 1
        )
        edges += [
            Edge(min(memory.id, other.id), max(memory.id, other.id), SAME_ENTITY)
            for other in same
            if other.id != memory.id
        ]
    return edges


def _each(
    call: Call, request: Links, change: Callable[[Memory, Memory, str | None], list[Screened]], status: str
) -> replies.Linked:
    """One bad link does not stop the rest, unless it is the only one."""
    call.offer_undo()
    entries: list[Screened] = []
    results: list[replies.Item] = []
    # Many links often share an end.
    editable, find = cache(call.editable), cache(call.find)
    for item in request.links:
        try:
            wanted = fields.parse(Wanted, item)
            source, target = editable(wanted.source), find(wanted.to, "kept")
            if wanted.relation == "contradicts":
                # It marks the target, and is shown above it.
                call.permit_editing(target)
            if source.id == target.id:
                raise InvalidInput("`from` and `to` are the same memory.")
        except HubError as error:
            if len(request.links) == 1:
                raise
            results.append({"status": "failed", "error": error.message})
            continue
        made = change(source, target, wanted.relation)
        entries += made
        results.append({"id": source.id, "status": status if made else "unchanged"})
    done = call.commit(entries, status) if entries else "unchanged"
    results = [{**result, "status": done} if result["status"] == status else result for result in results]
    reply: replies.Linked = {"id": results[0].get("id"), "status": done, "results": results}
    return {**reply, "undo": call.batch} if call.batch and entries else reply
