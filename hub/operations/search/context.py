"""Packs the memories that matter most into a token budget."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from hub import render, replies
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import READ, operation
from hub.gate.scopes import Scope
from hub.model import NO_PROJECT, Memory, to_json
from hub.operations.common import checkpoints, folders, voices
from hub.operations.common.filters import Filters
from hub.operations.common.presenting import present
from hub.operations.search import naming, recall
from hub.operations.search.reader import Reader
from hub.operations.sources import following
from hub.projects import GLOBAL_SCOPE
from hub.store.selection import Selection
from hub.text import statements
from hub.vocabulary import MANAGED_TYPES

# Clients cut or divert longer replies.
MAX_BUDGET = 10_000
_CONSIDERED, _MOST_READ, _NAMED = 60, 600, 10
_GUIDELINE_TYPES = ("guideline", "preference")
_GUIDELINE_SLOTS = 3
# In seconds, for a changed file to be read. Unlike a hook, this call has no second chance.
_PATIENCE, _OWNERS_PATIENCE = 1, 20
_BRIEFING_TYPES = (
    ("guideline", "warning", "preference"),
    ("decision", "procedure", "lesson", "error_pattern"),
    (),
)
_PIECES = re.compile(r"[A-Za-z]{1,5}|\d{1,2}|\S|\n")

Reaches = Callable[[Memory], bool]


class Briefing(Filters):
    query: fields.Query | None = arg(
        None,
        "the task at hand; without one, the briefing for a new session",
        cli="QUERY...",
        tool="The task at hand",
    )
    token_budget: Annotated[int, Field(ge=50)] = arg(
        2000, "at most this many tokens", cli="--budget N", tool="Default 2000"
    )
    # The budget covers the reply as the caller will get it.
    format: Literal["text", "json"] = "text"

    def scope(self, call: Call) -> Scope:
        return call.projects.widened(super().scope(call), submodules=False)


def tokens(text: str) -> int:
    """An estimate that errs high for the tokenizers of today's models."""
    return max(len(_PIECES.findall(text)) + (len(text.encode()) - len(text)) // 2, math.ceil(len(text) / 3.5))


@operation("context", READ, verbatim=("query",))
def context(call: Call, request: Briefing) -> replies.Context:
    selection, scope = request.resolve(call)
    if call.caller.is_owner and (note := call.projects.fork_note(scope.project)):
        call.notes.append(note)
    noticed = following.notice(call, _OWNERS_PATIENCE if call.caller.is_owner else _PATIENCE)
    return brief(call, request, selection, scope, noticed)


def brief(
    call: Call, request: Briefing, selection: Selection, scope: Scope, noticed: following.Noticed
) -> replies.Context:
    is_filtered = not request.model_fields_set <= {"project", "query", "token_budget", "format"}
    reader = Reader(call)
    given = call.store.memories.by_id(selection, reader.given).keys() if reader.given else set()
    existing = call.store.memories.count(selection)
    # What a query or a filter asks for is wanted now.
    selection = reader.lacking(selection, may_wait=not (is_filtered or request.query))
    selection = replace(selection, without_ids=selection.without_ids | following.aside(call))
    reaches: Reaches = (lambda _: True) if request.file else folders.reaches(call)
    if request.query:
        ranked = _relevant(call, request.query, selection, scope, reaches)
    else:
        ranked = _standing(call, selection, reaches)
    ranked = list(filter(noticed.may_hold, ranked))
    reserved = list(filter(noticed.may_hold, _guidelines(call, selection, ranked)))
    budget = min(request.token_budget, MAX_BUDGET)
    reply: replies.Context = {
        "memories": [],
        "scope": scope.label,
        "omitted": existing - len(given),
    }
    if given:
        reply["given"] = len(given)
    if noticed.waiting and scope.project == call.projects.here:
        reply["waiting"] = noticed.waiting
    if noticed.unreadable:
        reply["unreadable"] = noticed.unreadable
    if not call.caller.is_owner:
        reply["level"] = call.rights.best(scope.project.keys if scope.project else None).level

    def cost(memories: list[replies.Memory]) -> int:
        whole = {**reply, "memories": memories, **call.remarks()}
        return tokens(to_json(whole) if request.format == "json" else render.reply("context", whole))

    if cost([]) > budget:
        call.notes.clear()
        reply.pop("waiting", None)
        reply.pop("unreadable", None)
    if not (is_filtered or request.query):
        latest = checkpoints.latest(call, scope.project or GLOBAL_SCOPE)
        handoffs = [one for one in latest if one["id"] not in reader.given]
        if fitting := _fitted(handoffs, (budget - cost([])) // 2, request.format):
            reply["checkpoints"] = fitting
    rules, others = (
        present(call, reserved),
        present(call, list({one.id: one for one in ranked}.values()), selection),
    )
    voices.mark(call, [*rules, *others])
    chosen = _pack(rules, others, budget - cost([]), request.format)
    while chosen and cost(chosen) > budget:
        chosen.pop()
    saved = [one["id"] for one in reply.get("checkpoints", ()) if not one["drafted"]]
    call.shown = dict.fromkeys([*saved, *(view["id"] for view in chosen)])
    chosen.sort(key=lambda view: view["project"] is None)
    return {**reply, "memories": chosen, "omitted": max(0, reply["omitted"] - len(chosen))}


def _fitted(handoffs: list[replies.Checkpoint], room: int, form: str) -> list[replies.Checkpoint]:
    """Items are left out, whole, until each fits. A saved checkpoint has the first claim on the room."""
    fitting = []
    for handoff in handoffs:
        view: replies.Checkpoint | None = handoff
        while view:
            size = tokens(to_json(view) if form == "json" else render.checkpoint(view)) + 8
            if size <= room:
                fitting.append(view)
                room -= size
                break
            view = checkpoints.shortened(view)
    return fitting


def _relevant(call: Call, query: str, selection: Selection, scope: Scope, reaches: Reaches) -> list[Memory]:
    """The rules about a file or a command that the task names come first, whatever folder they are for."""
    named = naming.named(call, selection, scope.project, query, _NAMED)
    hits = (hit.memory for hit in recall.find(call, query, selection, _CONSIDERED // 2))
    return named + sorted(filter(reaches, hits), key=lambda memory: memory.body.project == NO_PROJECT)


def _standing(call: Call, selection: Selection, reaches: Reaches) -> list[Memory]:
    """What a session should start with: the pinned, then rules, then the latest decisions and the rest."""

    def page(part: Selection) -> list[Memory]:
        found: list[Memory] = []
        for offset in range(0, _MOST_READ, _CONSIDERED):
            rows = call.store.memories.page(part, limit=_CONSIDERED, offset=offset)
            found += filter(reaches, rows)
            if len(rows) < _CONSIDERED or len(found) >= _CONSIDERED:
                break
        return found

    if not selection.types:
        selection = replace(selection, without_types=(*selection.without_types, *MANAGED_TYPES))
    found = page(replace(selection, permanence=selection.permanence or "canonical"))
    # In turns, so that a long list of rules does not crowd out every decision.
    groups = [page(replace(selection, types=selection.types or types)) for types in _BRIEFING_TYPES]
    turns = [
        (rank * (1 + weight), memory)
        for weight, group in enumerate(groups)
        for rank, memory in enumerate(group, 1)
    ]
    found += [memory for _, memory in sorted(turns, key=lambda turn: turn[0])]
    place = folders.place(call)

    def distance(memory: Memory) -> tuple[bool, bool]:
        is_aside = (
            place
            and memory.permanence != "canonical"
            and not folders.overlap(place.folder, memory.body.folder)
        )
        return memory.body.project == NO_PROJECT, bool(is_aside)

    return sorted(found, key=distance)


def _guidelines(call: Call, selection: Selection, ranked: list[Memory]) -> list[Memory]:
    if selection.types:
        return []
    rules = replace(selection, projects=frozenset({NO_PROJECT}), types=_GUIDELINE_TYPES)
    relevant = [one for one in ranked if one.body.project == NO_PROJECT and one.body.type in _GUIDELINE_TYPES]
    return relevant + call.store.memories.page(rules, "confidence", 4 * _GUIDELINE_SLOTS)


def _pack(
    reserved: list[replies.Memory], ranked: list[replies.Memory], room: int, form: str
) -> list[replies.Memory]:
    """Whole items only. Global guidelines go in first, into at most a third of the room."""
    chosen: list[replies.Memory] = []
    spent = 0
    for views, ceiling, most in (
        (reserved, room // 3, _GUIDELINE_SLOTS),
        (ranked, room, len(reserved + ranked)),
    ):
        for view in views:
            if len(chosen) >= most or len(view["content"]) > 4 * (ceiling - spent):
                continue
            size = tokens(to_json(view) if form == "json" else render.memory(view)) + 2
            if spent + size <= ceiling and not any(_restates(view, other) for other in chosen):
                chosen.append(view)
                spent += size
    return chosen


def _restates(view: replies.Memory, other: replies.Memory) -> bool:
    return view["id"] == other["id"] or statements.compare(other["content"], view["content"]) == "duplicate"
