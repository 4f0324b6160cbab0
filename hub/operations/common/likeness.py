"""Memories that resemble or contradict one another: the hints after a write, and the marks in a recall."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from hub import ranking, replies
from hub.gate import views
from hub.gate.call import Call
from hub.model import NO_PROJECT, Link, Memory
from hub.store.selection import Selection
from hub.text import statements
from hub.text.terms import content_terms
from hub.vocabulary import MANAGED_TYPES

_CONSIDERED = 5
# Below this cosine two memories have no subject in common, and are not worth reading.
_AKIN = 0.45
# With this many, they are a series of like notes, not one fact that changed.
_SERIES = 3


class Neighbour(NamedTuple):
    memory: Memory
    similarity: float | None


def around(call: Call, project: str) -> Selection:
    """Where a memory's kin are looked for: what a search from its project would show."""
    return call.visible(
        projects=call.projects.known.get(project).keys | {NO_PROJECT}, without_types=MANAGED_TYPES
    )


def nearest(
    call: Call, id: str, text: str, selection: Selection, count: int = _CONSIDERED
) -> list[Neighbour]:
    embedder = call.hub.indexer.embedder
    found: dict[int, float | None] = {}
    if embedder:
        found.update(call.store.index.similar(selection, id, embedder.label, count))
    if not found or call.hub.indexer.notes():
        words = text[:300]
        with call.store.index.scan(selection, "") as scan:
            candidates = scan.candidates(content_terms(words), None, (), 2 * count)
            ranked = ranking.rank(words, None, candidates, scan, call.now)
        found = {**dict.fromkeys(one.key for one in ranked[: count + 1]), **found}
    found = {key: score for key, score in found.items() if score is None or score >= _AKIN}
    memories = call.store.memories.by_key(selection, list(found))
    return [
        Neighbour(memories[key], score)
        for key, score in found.items()
        if key in memories and memories[key].id != id
    ]


def is_close(memory: Memory, near: Neighbour) -> bool:
    """Close enough to be worth proposing as a link."""
    if near.similarity is not None:
        return True
    ours, theirs = (set(content_terms(one.body.text[:1000])) for one in (memory, near.memory))
    return len(ours & theirs) >= max(2, 0.3 * min(len(ours), len(theirs)))


def hints(call: Call, id: str, text: str, project: str) -> list[replies.Hint]:
    """What a writer should know about a memory just saved. Likely contradictions are also linked."""
    kin = [
        (relation, near.memory)
        for near in nearest(call, id, text, around(call, project))
        if (relation := statements.compare(near.memory.body.content, text, near.similarity))
    ]
    opposed = [memory for relation, memory in kin if relation == "contradiction"]
    if len(opposed) >= _SERIES:
        kin, opposed = [("related", memory) for _, memory in kin], []
    if opposed:
        links = [Link(to=memory.id, relation="contradicts", automatic=True) for memory in opposed]
        call.commit([call.entry(id, "link", link) for link in links], "")
    kin = sorted(kin, key=lambda pair: ("contradiction", "duplicate", "related").index(pair[0]))[:3]
    shown = call.show(memory for _, memory in kin)
    return [
        {"relation": relation, **views.excerpt(view, 300), "created_at": view["created_at"]}
        for (relation, _), view in zip(kin, shown, strict=True)
    ]


def contradictions(
    call: Call, selection: Selection, ids: Collection[str] | None
) -> list[tuple[Memory, Memory]]:
    """Unresolved pairs, the newer first. Superseding, forgetting, correcting or unlinking one resolves it."""
    if not call.store.graph.has_any("contradicts"):
        return []
    edges = call.store.graph.edges(selection, ids, "contradicts")
    memories = (
        call.store.memories.by_id(selection, {id for edge in edges for id in edge[:2]}) if edges else {}
    )
    pairs = {}
    for edge in edges:
        source, target = memories.get(edge.source), memories.get(edge.target)
        if source and target:
            guessed = all(link.automatic for link in source.links if (link.to, link.relation) == edge[1:])
            if not guessed or statements.contradict(target.body.content, source.body.content):
                newer, older = sorted(
                    (source, target), key=lambda one: (one.updated_at, one.id), reverse=True
                )
                pairs[newer.id, older.id] = newer, older
    return list(pairs.values())


def newer_first(
    memories: Sequence[Memory], pairs: Sequence[tuple[Memory, Memory]], allowed: Collection[str]
) -> list[Memory]:
    """Moves or adds the newer side of each contradiction, if it is in `allowed`, above the older."""
    ordered: dict[str, Memory] = {}

    def place(memory: Memory) -> None:
        for newer, older in pairs:
            if older.id == memory.id and newer.id not in ordered and newer.id in allowed:
                place(newer)
        ordered.setdefault(memory.id, memory)

    for memory in memories:
        place(memory)
    return list(ordered.values())
