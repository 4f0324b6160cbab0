"""What a session starts with."""

from dataclasses import replace

from hub import render
from hub.gate.call import Call
from hub.operations.search import context
from hub.operations.sessions import giving
from hub.operations.sessions.giving import Given
from hub.operations.sources import following


def at_start(call: Call, given: Given) -> str:
    return giving.wrapped(_briefing(call, given, is_compacted=given.settle_briefing()))


def owed(call: Call, given: Given) -> str:
    """Unwrapped. The hub was too slow at the start, or the tool takes no context at a compaction."""
    return _briefing(call, given, is_compacted=True) if given.settle_briefing() else ""


def _briefing(call: Call, given: Given, *, is_compacted: bool) -> str:
    request = giving.request(call)
    selection, scope = request.resolve(call)
    # A fix comes when its error does.
    selection = replace(selection, without_types=(*selection.without_types, "error_pattern"))
    noticed = following.notice(call, following.PATIENCE)
    if noticed.is_late:
        given.owe_briefing()
    reply = context.brief(call, request, selection, scope, noticed)
    # A session that is resumed still knows what it did itself.
    handoffs = [
        one
        for one in reply.get("checkpoints", ())
        if is_compacted or (one["agent"], one["session"]) != (call.caller.agent, given.session)
    ]
    fresh = given.claim(
        [view["id"] for view in reply["memories"]] + [one["id"] for one in handoffs], "briefing"
    )
    reply["memories"] = [view for view in reply["memories"] if view["id"] in fresh]
    reply["checkpoints"] = [one for one in handoffs if one["id"] in fresh]
    call.shown = {id: None for id in call.shown if id in fresh}
    return render.body("context", reply) if fresh else "\n".join(render.about_files(reply))
