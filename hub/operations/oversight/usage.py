"""Whether memory is being used, from what is on record. Nothing here is an estimate."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Annotated

from pydantic import Field

from hub import replies, times
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.running import operation
from hub.operations.access import permissions
from hub.operations.past.reading import Reader
from hub.store.usage import Delivered
from hub.vocabulary import MANAGED_TYPES, OWNER, RULE_TYPES

_LISTED, _MOST_DAYS = 8, 30
# Of the most delivered, so many are looked up. Some may have been erased or forgotten since.
_LOOKED_UP = 50


class Period(fields.Request):
    # Minutes ahead of UTC, so that a day is the reader's.
    zone: Annotated[int, Field(ge=-1440, le=1440)] = 0


@operation("usage", OWNER)
def usage(call: Call, request: Period) -> replies.Usage:
    """The period ends today, and is no longer than deliveries are kept."""
    store, settings = call.store.usage, call.hub.settings.capture
    length = min(settings.days, _MOST_DAYS)
    since = call.now - (call.now + request.zone * 60) % times.DAY - (length - 1) * times.DAY
    days: list[Counter[str]] = [Counter() for _ in range(length)]
    deliveries: Counter[str] = Counter()
    stops: Counter[str] = Counter()
    for one in store.tallies(since):
        # The clock may have been set back.
        days[min(one.day, length - 1)][one.trigger] += one.times
        deliveries[one.agent] += one.times
        stops[one.agent] += one.times * (one.trigger == "guard")
    served, asked, delivered = store.served(since), store.asked(since), store.delivered(since)
    ids = [one.id for one in delivered]
    rules, oldest = store.others(call.visible(types=tuple(RULE_TYPES)), ids, _LISTED)
    found = call.store.memories.by_id(call.visible(), oldest)
    guards = (one._replace(times=one.stops) for one in delivered if one.stops)
    agents = {*deliveries, *asked, *permissions.ways_in(call)}
    return {
        "days": [
            {"at": times.iso(since + at * times.DAY), "triggers": dict(one)} for at, one in enumerate(days)
        ],
        "tools": [
            {
                "agent": call.hub.scrubber.scrub(agent).text,
                "deliveries": deliveries[agent],
                "sessions": served.get(agent, 0),
                "stops": stops[agent],
                "asked": asked.get(agent, 0),
            }
            for agent in sorted(agents, key=lambda agent: (-deliveries[agent], agent))
        ],
        "often": _counted(call, delivered),
        "guards": _counted(call, sorted(guards, key=lambda one: -one.times)),
        "undelivered": store.others(call.visible(without_types=MANAGED_TYPES), ids, 0)[0],
        "undelivered_rules": rules,
        "oldest_rules": call.show(found[id] for id in oldest if id in found),
        "inject": settings.inject,
    }


@operation("first_steps", OWNER)
def first_steps(call: Call, request: fields.Request) -> replies.FirstSteps:
    shelves = Reader(call).shelves("session", None)
    return {
        "agents": sorted(permissions.ways_in(call)),
        "imported": call.store.usage.has_imports(),
        "memories": call.store.index.count(call.visible("any")),
        "indexed": call.store.usage.has_transcripts(shelves),
    }


def _counted(call: Call, delivered: Iterable[Delivered]) -> list[replies.MemoryCount]:
    top = list(islice(delivered, _LOOKED_UP))
    found = call.store.memories.by_id(call.visible("kept"), [one.id for one in top])
    top = [one for one in top if one.id in found][:_LISTED]
    return [
        {"memory": view, "times": one.times, "last": times.iso(one.last), "rating": found[one.id].usefulness}
        for one, view in zip(top, call.show(found[one.id] for one in top), strict=True)
    ]
