"""Finds what needs tidying: an agent's to-do list, the owner's consolidation, and the store's health."""

import random
from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from hub import replies, times, triggers
from hub.gate import fields, views
from hub.gate.call import Call
from hub.gate.fields import MAX_IDS
from hub.gate.running import READ, operation
from hub.model import SINGLE_LABELS, Memory, Pin, new_id, to_json
from hub.operations.common import anchors, likeness, previews
from hub.operations.common.filters import Filters
from hub.operations.knowledge import graph
from hub.operations.memories import curation
from hub.operations.search import recall
from hub.store.selection import Selection
from hub.text import statements
from hub.text.terms import content_terms
from hub.vocabulary import MANAGED_TYPES, OWNER

# The to-do list and the health report look at this many of the newest.
SCANNED = 2000
_DATED_AFTER = 14 * times.DAY
_LOW_CONFIDENCE = 0.5
_SAMPLE = 25

Item = tuple[str, list[Memory]]


class Chores(Filters):
    limit: Annotated[int, Field(ge=1, le=200)] = fields.limit(5, "of each kind")


class Consolidation(Filters, previews.Previewed):
    dry_run: bool = True


@operation("todo", READ)
def todo(call: Call, request: Chores) -> replies.Todo:
    selection, scope = request.resolve(call)
    chores = _chores(call, selection, _scan(call, selection, SCANNED))
    lists: dict[str, list[replies.Chore]] = {
        name: [
            {"why": why, "memories": [views.excerpt(view) for view in call.show(memories)]}
            for why, memories in items[: request.limit]
        ]
        for name, items in chores.items()
    }
    return {
        "todo": lists,
        "counts": {name: len(items) for name, items in chores.items()},
        "scope": scope.label,
    }


@operation("consolidate", OWNER)
def consolidate(call: Call, request: Consolidation) -> replies.Consolidated:
    """Only wording that is the same, for the same readers, is merged. Similarity alone discards nothing."""
    selection, scope = request.resolve(call)
    memories = _scan(call, selection, None)
    junk, groups = _junk(memories), _duplicates(call, memories)
    parts = [" ".join(one.id + one.version for one in group) for group in [*groups, junk]]
    reply: replies.Consolidated = {
        "preview": previews.mark(request, *parts) if groups or junk else "",
        "id": None,
        "status": "preview" if groups or junk else "unchanged",
        "scope": scope.label,
        "merged": [
            {**views.excerpt(call.show(group[:1])[0]), "duplicates": [one.id for one in group[1:]]}
            for group in groups
        ],
        "archived": [views.excerpt(view) for view in call.show(junk)],
    }
    if request.dry_run or not (groups or junk):
        return reply
    call.batch = new_id()
    entries = [entry for keeper, *others in groups for entry in curation.merge_entries(call, keeper, others)]
    entries += [call.revise(memory, "pin", Pin(permanence="archived")) for memory in junk]
    return {**reply, "id": call.batch, "status": call.commit(entries, "consolidated"), "undo": call.batch}


@operation("eval", OWNER)
def evaluate(call: Call, request: Filters) -> replies.Evaluation:
    selection, scope = request.resolve(call)
    memories = _scan(call, selection, SCANNED)
    count = call.store.memories.count
    current, kept = count(selection), count(replace(selection, standing="kept"))
    sample = random.Random(0).sample(memories, min(_SAMPLE, len(memories)))
    return {
        "scope": scope.label,
        "current": current,
        "inactive": kept - current,
        "forgotten": count(replace(selection, standing="forgotten")),
        "types": call.store.memories.count_by(selection, "type"),
        "agents": call.store.memories.count_by(selection, "agent"),
        "examined": len(memories),
        "confidence": round(sum(one.confidence_at(call.now) for one in memories) / max(1, len(memories)), 2),
        "problems": {
            "duplicates": sum(len(group) - 1 for group in _duplicates(call, memories)),
            "junk": len(_junk(memories)),
            **{name: len(items) for name, items in _chores(call, selection, memories).items()},
        },
        "findable": {
            "found": sum(_is_findable(call, one, selection) for one in sample),
            "sampled": len(sample),
        },
        "pending_vectors": call.hub.indexer.describe()["pending"],
    }


def suggestions(call: Call) -> list[tuple[str, str, list[Memory]]]:
    """What the owner can settle at a stroke: `duplicates`, `junk` or `stale`, why, and the memories."""
    memories = _scan(call, call.visible(), SCANNED)
    changed = anchors.changed(call, memories)
    found = [("duplicates", "they say the same", group[:MAX_IDS]) for group in _duplicates(call, memories)]
    for memory in memories:
        if _is_junk(memory):
            found.append(("junk", "it says nothing lasting", [memory]))
        elif doubt := _doubt(call, memory, changed):
            found.append(("stale", doubt, [memory]))
    return found


def _scan(call: Call, selection: Selection, limit: int | None) -> list[Memory]:
    found = call.store.memories.page(replace(selection, without_types=MANAGED_TYPES), limit=limit)
    if len(found) == limit:
        call.notes.append(f"The newest {limit:,} were examined. `until` reaches older ones.")
    return found


def _chores(call: Call, selection: Selection, memories: list[Memory]) -> dict[str, list[Item]]:
    rivals = call.store.memories.page(replace(selection, conflicted=True), limit=SCANNED)
    opposed = likeness.contradictions(call, selection, None)
    changed = anchors.changed(call, memories)
    doubts = [(_doubt(call, memory, changed), [memory]) for memory in memories]
    return {
        "contradictory": [("the first is newer", list(pair)) for pair in opposed]
        + [("edited in two places at once", [one]) for one in rivals],
        "stale": [item for item in doubts if item[0]],
        "compound": [
            ("several statements in one", [one])
            for one in memories
            if statements.is_compound(one.body.content)
        ],
        "untyped": [
            ("no type was given", [one]) for one in memories if "type" not in one.body.model_fields_set
        ],
        "untriggered": [
            ("nothing says when it matters", [one])
            for one in memories
            if one.body.type in triggers.RULE_TYPES and not (one.body.when or triggers.of(one.body))
        ],
        "unlinked": [("no link and no entity", [one]) for one in graph.unlinked(call, memories)],
    }


def _doubt(call: Call, memory: Memory, changed: Container[str]) -> str:
    if memory.flagged:
        return "flagged as a mistake"
    if memory.id in changed:
        return "its files have changed"
    if call.now - memory.touched_at > _DATED_AFTER and statements.is_dated(memory.body.content):
        return "it speaks of a time that has passed"
    return "its confidence is low" if memory.confidence_at(call.now) < _LOW_CONFIDENCE else ""


def _junk(memories: list[Memory]) -> list[Memory]:
    return [one for one in memories if _is_junk(one)]


def _is_junk(memory: Memory) -> bool:
    vouched = memory.permanence == "canonical" or memory.confidence >= 0.95 or memory.usefulness > 0
    return not (vouched or memory.guard or memory.body.data) and statements.is_junk(memory.body.text)


def _duplicates(call: Call, memories: list[Memory]) -> list[list[Memory]]:
    """In each group the one to keep is first: pinned, lasting, then most trusted, then oldest."""
    groups = defaultdict(list)
    for memory in memories:
        body = memory.body
        if len(memory.revisions) == 1 and not (memory.guard or _is_junk(memory)):
            labels = {name: getattr(body, name) for name in SINGLE_LABELS} | {
                "entity": body.entity.casefold()
            }
            facts = statements.canonical(body.text), to_json(labels), body.valid_from
            groups[curation.audience(call, memory), facts].append(memory)

    def worth(one: Memory) -> tuple[bool, bool, float, float]:
        return one.permanence != "canonical", one.body.expires_at is not None, -one.confidence, one.created_at

    return [sorted(group, key=worth) for group in groups.values() if len(group) > 1]


def _is_findable(call: Call, memory: Memory, selection: Selection) -> bool:
    """Every other word of its start, as a searcher who half remembers it would type."""
    words = [word for word in memory.body.content.split()[:24] if content_terms(word)]
    hits = recall.find(call, " ".join(words[::2]) or memory.body.content[:200], selection, 5)
    return any(hit.memory.id == memory.id for hit in hits)
