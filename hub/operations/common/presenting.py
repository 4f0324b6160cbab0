"""Memories as a reader gets them, with what would make the reader doubt them."""

from collections.abc import Sequence

from hub import replies
from hub.gate.call import Call
from hub.model import Memory
from hub.operations.common import anchors, evidence, likeness
from hub.store.selection import Selection


def present(
    call: Call,
    memories: Sequence[Memory],
    ranked_within: Selection | None = None,
    updates: Sequence[likeness.Pair] = (),
) -> list[replies.Memory]:
    """With `ranked_within`, the newer side of a contradiction comes first, even if it was not among them."""
    pairs = (
        likeness.contradictions(call, call.visible(), [memory.id for memory in memories[:1000]])
        if memories
        else []
    )
    if pairs and ranked_within:
        allowed = call.store.memories.by_id(ranked_within, [newer.id for newer, _ in pairs])
        memories = likeness.newer_first(memories, pairs, allowed)
    views = call.show(memories)
    by_id = {view["id"]: view for view in views}
    for newer, older in pairs:
        if newer.id in by_id:
            by_id[newer.id].setdefault("contradicts", []).append(older.id)
        if older.id in by_id:
            by_id[older.id].setdefault("contradicted_by", []).append(newer.id)
    for newer, older in updates:
        if older.id in by_id and newer.id not in by_id[older.id].get("contradicted_by", ()):
            by_id[older.id].setdefault("newer", []).append(newer.id)
    anchors.mark(call, memories, views)
    if call.operation == "search":
        evidence.add_to_hits(call, memories, views)
    return views


def present_with_newer(call: Call, memories: Sequence[Memory], selection: Selection) -> list[replies.Memory]:
    """For a few memories that are given unasked: each is followed by what may have changed it.

    So the list may be longer than `memories`. Cut before, not after, or an outdated one is left alone.
    """
    updates = likeness.updates(call, memories, selection)
    return present(call, likeness.followed(memories, updates), selection, updates)
