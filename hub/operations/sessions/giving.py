"""How every hook hands memories to a session: each once, within a budget, and in its author's voice."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from hub import render, replies
from hub.gate.call import Call
from hub.model import Memory
from hub.operations.common import evidence, voices
from hub.operations.common.presenting import present_with_newer
from hub.operations.search import context
from hub.operations.sources import following
from hub.store.selection import Selection
from hub.vocabulary import GLOBAL, MANAGED_TYPES

# In tokens. Even together they stay under the 10,000 characters at which clients cut it.
_BRIEFING_BUDGET, _BUDGET = 1700, 900
_MOST = 3
_OPENING = 350
_OWED = "briefing owed"

# What made the hub speak, as `hub log` shows it.
Trigger = Literal["briefing", "prompt", "error", "file", "command", "guard", "reminder"]


class Given:
    """What one session's model has been given since it last lost its context."""

    def __init__(self, call: Call, session: str, deadline: float) -> None:
        self.session = session
        self.deadline = deadline
        self._events = call.store.events
        self._who = call.caller.agent, session

    def claim(
        self, items: Collection[str], trigger: Trigger, marks: Mapping[str, str] | None = None
    ) -> set[str]:
        """Those that are new to it. None once the hook has left, so that they can come another time."""
        now = time.time()
        is_heard = items and now <= self.deadline
        return self._events.claim(*self._who, items, now, trigger, marks) if is_heard else set()

    def lacks(self, items: Collection[str]) -> set[str]:
        """Those that a claim would now return. It writes nothing."""
        return set(items).difference(self._events.claimed(*self._who)) if items else set()

    def note(self, items: Collection[str]) -> None:
        """They came as part of another claim, which the log shows."""
        self._events.claim(*self._who, items, time.time())

    def reset(self) -> None:
        self._events.release(*self._who)
        self.owe_briefing()

    def owe_briefing(self) -> None:
        self._events.claim(*self._who, [_OWED], time.time())

    def settle_briefing(self) -> bool:
        """Whether a compaction has taken the briefing, and nothing has brought it back."""
        return self._events.release(*self._who, item=_OWED)


def request(call: Call) -> context.Briefing:
    """Outside any project only global memories are offered, although a search there covers them all."""
    return context.Briefing(project=None if call.projects.here else GLOBAL, token_budget=_BRIEFING_BUDGET)


def selection(call: Call) -> Selection:
    found = request(call).resolve(call)[0]
    return replace(found, without_types=MANAGED_TYPES, without_ids=following.aside(call))


def items(
    call: Call,
    given: Given,
    heading: str,
    found: Sequence[Memory],
    selection: Selection,
    trigger: Trigger,
    *,
    explained: bool = False,
    marks: Mapping[str, str] | None = None,
) -> str:
    """The best few are chosen before the known ones are dropped, so that a repeat brings no worse ones."""
    before = dict(call.shown)
    best = list({memory.id: memory for memory in found}.values())[:_MOST]
    fitting: dict[str, replies.Memory] = {}
    room = _BUDGET
    shown = present_with_newer(call, best, selection)
    voices.mark(call, shown)
    for view in shown:
        memory = next((one for one in best if one.id == view["id"]), None)
        if memory and explained:
            evidence.add_to(call, view, memory, call.entries_of(memory), _MOST)
        short = shortened(view)
        if (size := context.tokens(render.memory(short))) <= room:
            fitting[view["id"]], room = short, room - size
    fresh = given.claim(fitting, trigger, marks)
    new = {id: view for id, view in fitting.items() if id in fresh}
    call.shown = before | dict.fromkeys(new)
    return "\n\n".join([heading, *render.by_voice(list(new.values()))]) if new else ""


def shortened(view: replies.Memory) -> replies.Memory:
    """A long memory says where to read on. A signature means nothing to a model."""
    short = view.copy()
    if "data" in view:
        said = f"{view['content']} {view.get('detail', '')}"
        short["data"] = {
            name: value
            for name, value in view["data"].items()
            if name != "signature" and str(value) not in said
        }
    if context.tokens(render.memory(short)) > _BUDGET * 2 // 3:
        short.pop("detail", None)
        short.pop("data", None)
        short.pop("conflicts", None)
        short.pop("evidence", None)
        short["content"] = view["content"][:_OPENING]
        short["truncated"] = len(short["content"])
    return short


def wrapped(*parts: str) -> str:
    """The block that a hook prints. Memories in it come from `items`, which says whose words they are."""
    return render.block("\n\n".join(filter(None, parts))) if any(parts) else ""
