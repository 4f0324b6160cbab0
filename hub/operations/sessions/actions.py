"""What an agent is told when it reads, edits or runs something, and what a guard stops."""

from hub import render
from hub.gate.call import Call
from hub.gate.fields import MAX_IDS
from hub.operations.common import triggers, voices
from hub.operations.common.triggers import Action
from hub.operations.sessions import giving
from hub.operations.sessions.giving import Given

_HEADINGS: dict[giving.Trigger, str] = {
    "command": "About the command in that step:",
    "file": "About the files in that step:",
}
_STOPPED = (
    "This call was not run: the user has put a guard on the memory below. It is a reminder, not a wall. "
    "Read it, and if the call is still right, make it again: a second attempt goes through."
)


def after(call: Call, given: Given, done: Action) -> str:
    """The best few are chosen before the known ones are dropped, so that a repeat brings no worse ones."""
    selection = giving.selection(call)
    found = triggers.matching(call, selection, done)
    lacking = given.lacks([one.id for one in found])
    if not lacking:
        return ""
    best = [one for one in triggers.chosen(call, selection, found) if one.id in lacking]
    brought = triggers.loaded(call, selection, best)
    marks = {one.memory.id: one.mark for one in brought}
    parts = [
        giving.items(call, given, heading, own, selection, kind, marks=marks)
        for kind, heading in _HEADINGS.items()
        if (own := [one.memory for one in brought if one.kind == kind])
    ]
    rest = len(lacking.difference(call.shown))
    more = f"{rest:,} more apply: name the file or command in memory_search." if rest and any(parts) else ""
    return giving.wrapped(*parts, more)


def denial(call: Call, given: Given, planned: Action) -> str:
    """Every guard on the call is spent at once, so that the second attempt does go through."""
    found = triggers.guarding(call, giving.selection(call), planned)
    guarded = {f"guard {one.memory.id}": one for one in found}
    fresh = given.claim(guarded, "guard", {item: one.mark for item, one in guarded.items()})
    stopping = [one.memory for item, one in guarded.items() if item in fresh]
    if not stopping:
        return ""
    views = call.show(stopping[: triggers.FEW])
    voices.mark(call, views)
    given.note([view["id"] for view in views])
    rest = [memory.id for memory in stopping[triggers.FEW :]]
    more = f"Guarded too, for memory_get: {render.short(*rest[:MAX_IDS])}." if rest else ""
    return giving.wrapped(_STOPPED, *render.by_voice([giving.shortened(view) for view in views]), more)
