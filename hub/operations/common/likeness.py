"""Memories that resemble or contradict one another: the hints after a write, and the marks in a recall."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from hub import ranking, replies
from hub.errors import Unavailable
from hub.gate import views
from hub.gate.call import Call
from hub.model import NO_PROJECT, Entry, Link, Memory
from hub.store.selection import Selection
from hub.text import statements
from hub.text.terms import content_terms
from hub.vocabulary import MANAGED_TYPES, SHORT_ID

log = logging.getLogger(__name__)

# A larger write has no vectors yet, and its writer should not wait for a search for each.
MOST_CHECKED = 50
_CONSIDERED = 5
# Below this cosine two memories have no subject in common, and are not worth reading.
_AKIN = 0.45
# With this many, they are a series of like notes, not one fact that changed.
_SERIES = 3
_HINTS, _HINT_LENGTH = 3, 300
# Seconds within which memories of one source arrived together, so that neither is news about the other.
_TOGETHER = 60

# The newer first.
Pair = tuple[Memory, Memory]


class Neighbour(NamedTuple):
    memory: Memory
    similarity: float | None


def around(call: Call, project: str) -> Selection:
    """Where a memory's kin are looked for: what a search from its project would show."""
    return call.visible(
        projects=call.projects.known.get(project).keys | {NO_PROJECT}, without_types=MANAGED_TYPES
    )


def nearest(
    call: Call, id: str, text: str, selection: Selection, count: int = _CONSIDERED, least: float = _AKIN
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
    found = {key: score for key, score in found.items() if score is None or score >= least}
    memories = call.store.memories.by_key(selection, list(found))
    return [
        Neighbour(memories[key], score)
        for key, score in found.items()
        if key in memories and memories[key].id != id
    ]


def is_close(memory: Memory, near: Neighbour) -> bool:
    """Close enough to be worth proposing as a link."""
    return _shares_subject(memory.body.text, near)


def _shares_subject(text: str, near: Neighbour) -> bool:
    if near.similarity is not None:
        return True
    ours, theirs = (set(content_terms(one[:1000])) for one in (text, near.memory.body.text))
    return len(ours & theirs) >= max(2, 0.3 * min(len(ours), len(theirs)))


@contextmanager
def after_saving(call: Call) -> Iterator[None]:
    """The writer must hear that it is saved, whatever becomes of the check."""
    try:
        yield
        return
    except Unavailable as error:
        cause = error.message
    except Exception:
        log.exception("Looking for related memories failed")
        cause = "See hub.log."
    call.notes.append(f"It is saved, but the check for related memories failed. {cause}")


def hints(call: Call, id: str, text: str, project: str) -> list[replies.Hint]:
    """What a writer should know about a memory just saved. Likely contradictions are also linked."""
    kin = _kin(call, id, text, project)
    _oppose(call, [(id, memory.id) for relation, memory in kin if relation == "contradiction"])
    return _as_hints(call, kin)


def check(call: Call, entries: Sequence[Entry]) -> None:
    """Links what these stored entries wrote, or brought back, to the memories that it seems to contradict."""
    ids = {one.subject for one in entries if one.slot in ("content", "state", "validity", "pin")}
    if not 0 < len(ids) <= MOST_CHECKED:
        return
    with after_saving(call):
        pairs = [
            (memory.id, other.id)
            for memory in call.store.memories.by_id(call.visible(without_types=MANAGED_TYPES), ids).values()
            for relation, other in _kin(call, memory.id, memory.body.text, memory.body.project)
            # What is said together, or by one source, is not news about itself.
            if other.id not in ids and not (memory.body.origin and memory.body.origin == other.body.origin)
            if relation == "contradiction" and _is_unjudged(call, memory, other)
        ]
        _oppose(call, pairs)
        if pairs:
            told = ", ".join(f"{one[:SHORT_ID]} and {other[:SHORT_ID]}" for one, other in pairs[:_HINTS])
            call.notes.append(f"These may contradict each other, and both are kept: {told}.")


def _is_unjudged(call: Call, one: Memory, other: Memory) -> bool:
    """Their present texts were never linked so. If they were, the link stands, or someone kept both."""
    since, ids = max(one.updated_at, other.updated_at), (one.id, other.id)
    bodies = (
        entry.body or {}
        for own in call.store.entries.of(ids).values()
        for entry in own
        if entry.slot == "link" and entry.order[0] >= since
    )
    return not any(body.get("relation") == "contradicts" and body.get("to") in ids for body in bodies)


def _oppose(call: Call, pairs: Sequence[tuple[str, str]]) -> None:
    if pairs:
        links = [(id, Link(to=other, relation="contradicts", automatic=True)) for id, other in pairs]
        call.commit([call.entry(id, "link", link) for id, link in links], "")


def _kin(call: Call, id: str, text: str, project: str) -> list[tuple[str, Memory]]:
    kin: list[tuple[str, Memory]] = []
    # Words cannot tell what a change replaces, but its writer can: so even faint likeness is shown.
    for near in nearest(call, id, text, around(call, project), least=ranking.faintest(text)):
        is_akin = near.similarity is None or near.similarity >= _AKIN
        relation = statements.compare(near.memory.body.content, text, near.similarity) if is_akin else None
        if relation or _shares_subject(text, near):
            kin.append((relation or "related", near.memory))
    is_series = sum(relation == "contradiction" for relation, _ in kin) >= _SERIES
    return [("related", memory) for _, memory in kin] if is_series else kin


def _as_hints(call: Call, kin: list[tuple[str, Memory]]) -> list[replies.Hint]:
    kin = sorted(kin, key=lambda pair: ("contradiction", "duplicate", "related").index(pair[0]))[:_HINTS]
    shown = call.show(memory for _, memory in kin)
    return [
        {
            "relation": relation,
            **views.excerpt(view, _HINT_LENGTH),
            "type": view["type"],
            "project": view["project"],
            "tags": view["tags"],
            "confidence": view["confidence"],
            "created_at": view["created_at"],
            "ref": view["ref"],
        }
        for (relation, _), view in zip(kin, shown, strict=True)
    ]


def updates(call: Call, memories: Sequence[Memory], selection: Selection) -> list[Pair]:
    """The newer memories in the selection that may have changed these. None without a model."""
    embedder = call.hub.indexer.embedder
    if not (embedder and memories):
        return []
    selection = replace(selection, without_types=MANAGED_TYPES)
    guesses = call.store.index.updates(selection, [memory.id for memory in memories], embedder.label)
    found = call.store.memories.by_key(selection, {key for pair in guesses for key in pair})
    return plausible(call, guesses, found)


def plausible(call: Call, guesses: Iterable[tuple[int, int]], found: Mapping[int, Memory]) -> list[Pair]:
    """Of the pairs of keys that likeness suggests, those in which the newer can be news about the older."""

    def is_news(newer: Memory, older: Memory) -> bool:
        new, old, known = newer.body, older.body, call.projects.known
        together = new.origin and new.origin == old.origin and newer.created_at < older.created_at + _TOGETHER
        # Errors of one kind read alike, so likeness alone does not tie two fixes.
        are_fixes = new.type == old.type == "error_pattern"
        return (
            not together
            and (not are_fixes or statements.announces_change(new.text))
            and newer.created_at > older.updated_at
            and {new.type, old.type}.isdisjoint(MANAGED_TYPES)
            and (NO_PROJECT in (new.project, old.project) or old.project in known.get(new.project).keys)
        )

    pairs = [(found[newer], found[older]) for newer, older in guesses if newer in found and older in found]
    return [pair for pair in pairs if is_news(*pair)]


def followed(memories: Sequence[Memory], pairs: Sequence[Pair]) -> list[Memory]:
    """Each newer one goes right behind its older one, unless it is ahead: a guess displaces no leader."""
    ordered: dict[str, Memory] = {}
    for memory in memories:
        for one in (memory, *(newer for newer, older in pairs if older.id == memory.id)):
            ordered.setdefault(one.id, one)
    return list(ordered.values())


def contradictions(call: Call, selection: Selection, ids: Collection[str] | None) -> list[Pair]:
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


def newer_first(memories: Sequence[Memory], pairs: Sequence[Pair], allowed: Collection[str]) -> list[Memory]:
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
