"""Feedback that moves a memory's confidence, and the choice of how long it should last."""

from hub import history, replies, times
from hub.gate.call import Call
from hub.gate.running import WRITE, operation
from hub.model import Feedback, Memory, Pin, Screened
from hub.operations.common import anchors
from hub.operations.memories.editing import Chosen, outcome


@operation("confirm", WRITE)
def confirm(call: Call, request: Chosen) -> replies.Written:
    chosen = [call.editable(id) for id in request.ids]
    entries = _feedback(call, chosen, "confirm", request.reason)
    for memory in chosen:
        # It holds for the code as it is now.
        here = call.projects.within(call.projects.known.get(memory.body.project))
        now = anchors.fingerprints(call, here, memory.body.files) if memory.body.anchors else {}
        if now and now != memory.body.anchors and len(memory.revisions) == 1:
            changes = {"anchors": now, **call.projects.revision_of(here)}
            entries.append(call.revise(memory, "content", memory.body.model_copy(update=changes)))
    return outcome(call, chosen, entries, "confirmed")


@operation("flag", WRITE)
def flag(call: Call, request: Chosen) -> replies.Written:
    return _give(call, request, "flag", "flagged")


@operation("useful", WRITE)
def useful(call: Call, request: Chosen) -> replies.Written:
    return _give(call, request, "useful", "rated")


@operation("noise", WRITE)
def noise(call: Call, request: Chosen) -> replies.Written:
    return _give(call, request, "noise", "rated")


@operation("pin", WRITE)
def pin(call: Call, request: Chosen) -> replies.Written:
    return _keep_as(call, request, "canonical", "pinned")


@operation("unpin", WRITE)
def unpin(call: Call, request: Chosen) -> replies.Written:
    chosen = [call.editable(id) for id in request.ids]
    if any(memory.permanence == "archived" for memory in chosen):
        call.notes.append("What is archived stays so. Restore it to bring it back.")
    pinned = {memory.id: memory for memory in chosen if memory.permanence == "canonical"}
    entries = [call.revise(one, "pin", Pin(permanence="active")) for one in pinned.values()]
    return outcome(call, chosen, entries, "unpinned")


@operation("archive", WRITE)
def archive(call: Call, request: Chosen) -> replies.Written:
    return _keep_as(call, request, "archived", "archived")


def _give(call: Call, request: Chosen, kind: str, status: str) -> replies.Written:
    chosen = [call.editable(id) for id in request.ids]
    return outcome(call, chosen, _feedback(call, chosen, kind, request.reason), status)


def _feedback(call: Call, chosen: list[Memory], kind: str, note: str) -> list[Screened]:
    """Saying the same thing again within a day counts once, so no agent can shout a memory up or down."""
    feedback = Feedback(kind=kind, note=note)
    entries = []
    for memory in {memory.id: memory for memory in chosen}.values():
        given = history.heads(call.entries_of(memory), "feedback")
        recent = [one for one in given if one.order[0] > max(call.now - times.DAY, memory.updated_at)]
        own = [one for one in recent if one.by.agent == call.caller.agent]
        overruled = kind in ("confirm", "flag") and memory.flagged != (kind == "flag")
        if overruled or not any(one.body == feedback.dump() for one in own):
            # A new note replaces the day's earlier one instead of counting again.
            same = [one for one in own if (one.body or {}).get("kind") == kind]
            # Feedback counts in order of time, so a verdict from a fast clock would outlast this one.
            opposite = {"confirm": "flag", "flag": "confirm"}.get(kind)
            ahead = [one for one in given if one.order[0] > call.now and (one.body or {})["kind"] == opposite]
            entries.append(call.entry(memory.id, "feedback", feedback, [*same, *ahead]))
    return entries


def _keep_as(call: Call, request: Chosen, permanence: str, status: str) -> replies.Written:
    chosen = [call.editable(id) for id in request.ids]
    changing = {memory.id: memory for memory in chosen if memory.permanence != permanence}
    return outcome(
        call,
        chosen,
        [call.revise(one, "pin", Pin(permanence=permanence)) for one in changing.values()],
        status,
    )
