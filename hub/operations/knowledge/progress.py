"""Progress events, such as what was shipped or is blocked. They stay out of normal recall."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Annotated

from hub import replies, times
from hub.errors import InvalidInput
from hub.gate import fields, views
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import READ, WRITE, operation
from hub.model import Link, Memory, digest, new_id
from hub.operations.common import domains
from hub.operations.common.filters import Filters
from hub.operations.memories.writing import NewMemory, compose
from hub.vocabulary import DEFAULT_DOMAIN, PROGRESS_KINDS

Kind = Annotated[str, fields.choice(PROGRESS_KINDS)]
MAX_EVENTS = 20_000
_PER_GOAL = 3

# Within this many seconds, the same event is one event.
_RETRY = 60


class NewEvent(fields.Request):
    kind: Kind = arg(..., "{choices}", cli="KIND", tool=True)
    content: fields.Text = arg(..., "what happened", cli="TEXT", tool=True)
    detail: fields.Detail = arg("", tool=True)
    project: fields.Location | None = fields.WRITE_PROJECT
    domain: fields.Domain = arg(DEFAULT_DOMAIN, "its domain", cli="--domain D", tool=True)
    tags: fields.Tags = ()
    at: fields.Time | None = arg(
        None, "when it happened (default: now)", cli="--at WHEN", tool="When it happened"
    )
    goal: fields.Id | None = arg(None, cli="--goal ID", tool="A goal's id")
    ids: Annotated[tuple[fields.Id, ...], fields.LIST] = arg(
        (), "another memory that it concerns", cli="--link ID", tool="Other memories that it concerns"
    )
    url: fields.Location = arg("", "where to read more", cli="--url URL", tool=True)
    ref: fields.Location = ""
    data: fields.Data = {}


class Events(Filters):
    kind: Kind | None = arg(None, "{choices}", cli="--kind K", tool=True)
    goal: fields.Id | None = arg(None, cli="--goal ID", tool="A goal's id")
    limit: fields.Count = fields.limit(50)


@operation("progress.add", WRITE)
def add(call: Call, request: NewEvent) -> replies.Written:
    project = call.projects.to_write(request.project)
    call.permit(project, request.domain)
    if request.domain in domains.archived(call):
        raise InvalidInput("That `domain` is archived.", "Register it again to bring it back.")
    if request.at is not None and request.at > call.now + times.DAY:
        raise InvalidInput("`at` is in the future.", "Give the time at which it happened.")
    links = [Link(to=call.find(id, "kept").id, relation="references") for id in request.ids[: fields.MAX_IDS]]
    links += [Link(to=call.find(request.goal, "kept").id, relation="part_of")] if request.goal else []
    plain = NewMemory.model_construct(
        **request.model_dump(include={"content", "detail", "domain", "tags", "ref"}),
        type="progress",
        created_at=request.at,
        data={**request.data, "kind": request.kind, **({"url": request.url} if request.url else {})},
    )
    body = compose(call, plain, project)
    scope = views.scope_name(project)
    # The same event reported twice, or a retry.
    for same in call.store.memories.alike(
        call.visible(projects=project.keys, domain=body.domain), [digest(body.text)]
    ):
        if (same.body.data, same.body.ref) == (body.data, body.ref) and abs(
            same.created_at - (request.at or call.now)
        ) < _RETRY:
            return {"scope": scope, "id": same.id, "status": "unchanged"}
    id = new_id()
    entries = [call.entry(id, "content", body), *(call.entry(id, "link", link) for link in links)]
    return {"scope": scope, "id": id, "status": call.commit(entries, "created")}


@operation("progress", READ)
def listing(call: Call, request: Events) -> replies.Page:
    events, goals, scope = _events(call, request)
    shown = call.show(events[: request.limit])
    for view, event in zip(shown, events, strict=False):
        view["goal"] = goal.id if (goal := goals.get(event.id)) else None
    return {"memories": shown, "total": len(events), "offset": 0, "scope": scope}


@operation("progress.summary", READ)
def summary(call: Call, request: Events) -> replies.Progress:
    """By week, by domain and by goal. Without `since`, it covers the last four weeks."""
    since = _monday(call.now).timestamp() - 21 * times.DAY if request.since is None else request.since
    events, goals, scope = _events(call, request.model_copy(update={"since": since}))
    weeks: dict[str, Counter[str]] = defaultdict(Counter)
    by_goal: dict[str, list[Memory]] = defaultdict(list)
    for event in events:
        weeks[_monday(event.created_at).date().isoformat()][_kind(event)] += 1
        if event.id in goals:
            by_goal[goals[event.id].id].append(event)
    # A goal is stuck if its latest event says so.
    latest = [own[0] for own in by_goal.values()] + [event for event in events if event.id not in goals]
    return {
        "scope": scope,
        "since": times.iso(since),
        "total": len(events),
        "kinds": dict(Counter(map(_kind, events))),
        "domains": dict(Counter(call.mask({"domain": event.body.domain})["domain"] for event in events)),
        "weeks": [
            {"week": week, **{kind: weeks[week][kind] for kind in PROGRESS_KINDS}} for week in sorted(weeks)
        ],
        "goals": [
            {
                "goal": call.show([goals[own[0].id]])[0],
                "events": len(own),
                "latest": call.show(own[:_PER_GOAL]),
            }
            for own in list(by_goal.values())[:20]
        ],
        "stuck": call.show([event for event in latest if _kind(event) in ("stalled", "blocked")][:20]),
    }


def _events(call: Call, request: Events) -> tuple[list[Memory], dict[str, Memory], str]:
    """The events, newest first, and the goal of each whose goal the reader may see."""
    selection, scope = request.resolve(call)
    found = call.store.memories.page(
        replace(selection, types=("progress",), without_types=()), limit=MAX_EVENTS
    )
    if len(found) == MAX_EVENTS:
        call.notes.append(f"Only the newest {MAX_EVENTS:,} events are counted. Narrow the dates.")
    aims = {
        event.id: link.to for event in found for link in event.links if link.relation == "part_of" and link.to
    }
    readable = call.store.memories.by_id(call.visible("kept"), set(aims.values()))
    goals = {id: readable[goal] for id, goal in aims.items() if goal in readable}
    if request.goal:
        wanted = call.find(request.goal, "kept").id
        found = [event for event in found if aims.get(event.id) == wanted]
    return [event for event in found if request.kind in (None, _kind(event))], goals, scope.label


def _kind(event: Memory) -> str:
    return str(event.body.data.get("kind"))


def _monday(moment: float) -> datetime:
    day = datetime.fromtimestamp(moment, UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    return day - timedelta(days=day.weekday())
