"""The owner reads past sessions, with what hooks delivered to them, and keeps what is worth keeping."""

from dataclasses import replace
from itertools import groupby
from math import inf
from typing import Annotated

from pydantic import Field

from hub import history, replies, times
from hub.errors import NotFound
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.running import operation
from hub.model import Content, Entry
from hub.operations.common import triggers
from hub.operations.common.provenance import Said
from hub.operations.memories import writing
from hub.operations.past import searching
from hub.operations.past.reading import Reader, provenance
from hub.store.events import Delivery
from hub.store.past import Passage
from hub.vocabulary import GLOBAL, OWNER

_TITLE = 200
# The channel of a kept passage. It is not one where a person types, so the words never pass for the owner's.
_KEPT = "past"


class Listing(fields.Request):
    project: fields.Location | None = None
    agent: fields.Label | None = None
    limit: Annotated[int, Field(ge=1, le=100)] = 25
    offset: fields.Offset = 0


class Stretch(fields.Request):
    agent: fields.Label
    session: Annotated[str, fields.text(1000, blank=True)] = ""
    # In passages. `around` names one, and takes the place of `offset`.
    limit: Annotated[int, Field(ge=1, le=500)] = 150
    offset: fields.Offset = 0
    around: fields.Id | None = None


class Keeping(fields.Request):
    id: fields.Id
    # As the owner was shown it.
    content: fields.Text


@operation("past.sessions", OWNER)
def sessions(call: Call, request: Listing) -> replies.PastSessions:
    scope = call.projects.to_read(request.project)
    reader = searching.fresh_reader(call, scope, ["sessions"])
    keys = scope.project.keys if scope.project else None
    shelves = reader.shelves("session", keys, request.agent)
    found = call.store.usage.sessions(shelves, request.limit + 1, request.offset)
    rows: list[replies.PastSession] = []
    for one in found[: request.limit]:
        # One that was reverted shows neither end.
        if opening := reader.at(one.first, one.first) or reader.at(one.last, one.last):
            step = reader.step([opening])
            rows.append(
                {
                    "agent": one.agent,
                    "session": step["session"],
                    "project": step["project"],
                    "title": step["content"][:_TITLE],
                    "began": times.iso(one.began),
                    "latest": times.iso(one.latest),
                    "turns": one.turns,
                    "deliveries": len(call.store.usage.deliveries(one.agent, one.name)),
                }
            )
    return {"sessions": rows, "more": len(found) > request.limit}


@operation("past.timeline", OWNER)
def timeline(call: Call, request: Stretch) -> replies.Timeline:
    reader = searching.fresh_reader(call, call.projects.to_read(None), ["sessions"])
    places = call.store.usage.places(reader.shelves("session", None, request.agent), request.session)
    given = call.store.usage.deliveries(request.agent, request.session)
    if not (places or given):
        raise NotFound("Nothing is kept of this session.", "It may have expired, or been cleared or erased.")
    wanted = reader.find(request.around) if request.around else None
    at = next((at for at, one in enumerate(places) if wanted and one.seq == wanted.seq), request.offset)
    last = max(len(places) - 1, 0)
    start = min(at, last) // request.limit * request.limit
    end = start + request.limit
    seen = filter(None, (reader.at(one.turn, one.seq) for one in places[start:end]))
    runs = [list(run) for _, run in groupby(seen, lambda one: one.seq - one.part)]
    # Each delivery is on the page of the step before it.
    since, until = places[start].at if start else -inf, places[end].at if end < len(places) else inf
    return {
        "steps": [reader.step(run) for run in runs],
        "deliveries": _handed(call, [one for one in given if since <= one.at < until]),
        "offset": start,
        "limit": request.limit,
        "total": len(places),
        "found": next((run[0].id for run in runs if wanted in run), None),
        "days": call.hub.settings.capture.days,
    }


@operation("past.keep", OWNER)
def keep(call: Call, request: Keeping) -> replies.Written:
    """In its project. What is tied to a private note, or a closed domain's, is no more open than that."""
    reader = Reader(call)
    passage = reader.find(request.id)
    if passage is None:
        raise NotFound("That passage is no longer kept.", "Nothing was saved. Search again.")
    audience = provenance(call.hub).audience(
        passage.shelf.project, _said(call, reader, passage), [request.content]
    )
    body = audience.narrowed(Content(content=request.content))
    if not audience.is_open:
        limit = "private" if body.private else f"in the domain {body.domain}"
        call.notes.append(f"It is {limit}, since its turn is tied to a note that not every agent may read.")
    statement = {
        **body.model_dump(include={"content", "private", "domain"}),
        "project": passage.shelf.project or GLOBAL,
        "source": "observed",
        "ref": f"{passage.shelf.kind} {passage.session}"[:1000],
    }
    call.caller = replace(call.caller, channel=_KEPT)
    call.offer_undo()
    reply = writing.remember(call, fields.parse(writing.Statement, statement))
    return {**reply, "undo": call.batch} if reply["status"] == "created" else reply


def _said(call: Call, reader: Reader, passage: Passage) -> list[Said]:
    """A hit also shows what was said next to its passage."""
    shown = {one.event for one in reader.stretch(passage)}
    return [Said.of(one.event) for one in call.store.past.turn(passage.turn) if one.first.event in shown]


def _handed(call: Call, given: list[Delivery]) -> list[replies.Handed]:
    memories = call.store.memories.by_id(call.visible("any"), {one.id for one in given})
    views = {view["id"]: view for view in call.show(memories.values())}
    rated = {id: _rated_noise_at(own) for id, own in call.store.entries.of(memories).items()}
    found = []
    for one in given:
        kind, _, mark = one.trigger.partition(" ")
        matched = triggers.marked(memories[one.id], mark) if mark and one.id in memories else ""
        handed: replies.Handed = {
            "at": times.iso(one.at),
            "id": one.id,
            "trigger": kind,
            "matched": call.hub.scrubber.scrub(matched).text,
            "unhelpful": rated.get(one.id, 0) >= one.at,
        }
        if one.id in views:
            handed["memory"] = views[one.id]
        found.append(handed)
    return found


def _rated_noise_at(entries: list[Entry]) -> float:
    owners = (one for one in history.heads(entries, "feedback") if one.by.agent == OWNER)
    return max((one.order[0] for one in owners if (one.body or {}).get("kind") == "noise"), default=0)
