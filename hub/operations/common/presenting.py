"""Memories as a reader gets them, with what would make the reader doubt them."""

from collections.abc import Sequence

from hub import replies
from hub.gate.call import Call
from hub.model import Memory
from hub.operations.common import anchors, evidence, likeness
from hub.store.selection import Selection


def present(
    call: Call, memories: Sequence[Memory], ranked_within: Selection | None = None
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
    anchors.mark(call, memories, views)
    if call.operation == "search":
        evidence.add_to_hits(call, memories, views)
    return views
