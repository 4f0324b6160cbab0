"""Who did what: entries for the writes, claims for what hooks delivered, the activity log for the rest."""

from itertools import groupby, islice
from typing import Annotated, cast

from hub import history, replies, times
from hub.gate import fields, views
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import operation
from hub.model import Entry, Json
from hub.operations.common import triggers
from hub.store.activity import Event
from hub.vocabulary import OWNER

# `write` stands for every kind of change to a memory.
_LOGGED = (
    "read",
    "refused",
    "proposed",
    "accepted",
    "rejected",
    "granted",
    "revoked",
    "exported",
    "imported",
    "synced",
)
_DELIVERED = "delivered"
_BROWSING = ("dashboard", "read")
_EXCERPT = 80


class Log(fields.Request):
    agent: fields.Label | None = arg(None, "only this agent's", cli="--agent NAME")
    action: Annotated[str, fields.choice(("write", *views.ACTIONS, *_LOGGED, _DELIVERED))] | None = arg(
        None, "write, read, delivered, refused, or another word from the action column", cli="--action A"
    )
    id: fields.Id | None = arg(None, "only about this memory", cli="--id ID")
    session: fields.Location | None = arg(
        None, "only what was delivered to this session, by its first characters", cli="--session S"
    )
    since: fields.Time = arg(0, "from this date, or a span back such as 2h", cli="--since WHEN")
    until: fields.EndTime | None = arg(None, "up to this date", cli="--until WHEN")
    limit: fields.Count = fields.limit(50)
    # False leaves out what the owner read in the dashboard.
    browsing: bool = True


@operation("log", OWNER)
def log(call: Call, request: Log) -> replies.Log:
    agent = request.agent and request.agent.lower()
    events: list[Json] = []
    if request.action in (None, _DELIVERED):
        events += _delivered(call, request, agent)
    if not request.session and request.action not in (*_LOGGED, _DELIVERED):
        events += [{**views.event(entry), "ids": [entry.subject]} for entry in _written(call, request, agent)]
    if not request.session and request.action in (None, *_LOGGED):
        found = _logged(call, request, agent)
        events += [
            {**event._asdict(), "at": times.iso(event.at), "ids": event.ids.split()} for event in found
        ]
    events.sort(key=lambda event: times.epoch(event["at"]), reverse=True)
    events = events[: request.limit]
    single = [event for event in events if len(event["ids"]) == 1]
    stored = call.store.entries.of({event["ids"][0] for event in single[:1000]})
    wordings = {subject: history.wordings(own) for subject, own in stored.items()}
    for event in single:
        if own := wordings.get(event["ids"][0]):
            event["excerpt"] = call.hub.scrubber.scrub(_text_at(own, event["at"])).text[:_EXCERPT]
    return {"events": cast(list[replies.Logged], events)}


def _text_at(wordings: list[Entry], at: str) -> str:
    """A write's own text. For any other event, the one that was written last before it."""
    earlier = (one for one in wordings if one.order[0] <= times.epoch(at))
    return str((max(earlier, key=lambda one: one.order[0], default=wordings[0]).body or {})["content"])


def _delivered(call: Call, request: Log, agent: str | None) -> list[Json]:
    """An event for each answer of a hook. No prompt, path or command is kept, only which trigger it met."""
    found = call.store.events.deliveries(request.since, request.until, agent, request.session, request.id)
    answers = groupby(found, lambda one: (one.at, one.agent, one.session, one.trigger))
    events: list[Json] = []
    for (at, who, session, trigger), given in islice(answers, request.limit):
        ids = sorted(one.id for one in given)
        kind, _, mark = trigger.partition(" ")
        memories = call.store.memories.by_id(call.visible("any"), ids).values() if mark else ()
        matched = next((triggers.marked(memory, mark) for memory in memories), "")
        events.append(
            {
                "at": times.iso(at),
                "action": _DELIVERED,
                "agent": who,
                "channel": "hook",
                "operation": "hook",
                "reason": "",
                "ids": ids,
                "session": call.hub.scrubber.scrub(session).text,
                "trigger": kind,
                **({"matched": call.hub.scrubber.scrub(matched).text} if matched else {}),
            }
        )
    return events


def _logged(call: Call, request: Log, agent: str | None) -> list[Event]:
    depth = request.limit
    while True:
        found = call.store.activity.recent(
            depth, request.since, request.until, request.id, agent=agent, action=request.action
        )
        chosen = [one for one in found if request.browsing or (one.channel, one.action) != _BROWSING]
        if len(chosen) >= request.limit or len(found) < depth:
            return chosen[: request.limit]
        depth *= 8


def _written(call: Call, request: Log, agent: str | None) -> list[Entry]:
    def wanted(entry: Entry) -> bool:
        return entry.slot != "project" and request.action in (None, "write", views.action(entry))

    # Actions are read from bodies, so the search widens until it has enough.
    depth = request.limit
    while True:
        found = call.store.entries.written(agent, request.since, request.until, depth, request.id)
        chosen = [entry for entry in found if wanted(entry)]
        if len(chosen) >= request.limit or len(found) < depth:
            return chosen
        depth *= 8
