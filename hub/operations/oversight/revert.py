"""Undoes what one agent did, or one bulk action, with new entries. So it can be undone in turn."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from hub import history, replies, times
from hub.errors import InvalidInput, NotFound
from hub.gate import fields, views
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import operation
from hub.model import Content, Entry, Evidence, Json, Memory, Screened, new_id
from hub.operations.access import permissions
from hub.operations.common import evidence, previews
from hub.operations.common.guarded import FOLLOWING
from hub.operations.common.provenance import Said
from hub.operations.common.reverted import Reverted
from hub.operations.memories.editing import state_entry
from hub.operations.sessions import capture
from hub.store.sessions import Span
from hub.vocabulary import OWNER, REVERTED

# They describe where a revision was written, and go with its text.
_WITH_THE_TEXT = ("branch", "commit", "anchors", "origin_agent")


class Revert(previews.Previewed):
    agent: fields.Label | None = arg(None, "whose work to undo", cli="--agent NAME")
    since: fields.Time = arg(0, "from this date, or a span back such as 2h", cli="--since WHEN")
    until: fields.EndTime | None = arg(None, "up to this date", cli="--until WHEN")
    undo: fields.Id | None = arg(
        None, "undo an earlier revert or bulk action, by the id that it printed", cli="--undo ID"
    )
    dry_run: bool = False


class _Found(NamedTuple):
    entries: list[Entry]
    # What it does to captured events, and to how many.
    span: Span | None
    events: int


@operation("revert", OWNER)
def revert(call: Call, request: Revert) -> replies.Reverted:
    if (request.agent is None) == (request.undo is None):
        raise InvalidInput(
            "Give either `agent` or `undo`.", "For example: hub revert --agent cursor --since 2h"
        )
    capture.ingest(call.hub)
    # Nothing is distilled meanwhile.
    with call.store.database.lock("promote"):
        call.batch = new_id()
        reverted = Reverted(call.hub)
        find = _of_batch if request.undo else _of_agent
        unwanted, span, events = find(call, request, reverted, call.batch)
        reverts = reverted.of(span.agent) if span and request.agent else {}
        entries, changes, kept = plan(call, unwanted, reverts, spare_successors=bool(request.agent))
        has_effect = entries or events
        mark = previews.mark(request, *previews.planned(entries)) if has_effect else ""
        if request.agent and (waiting := call.store.proposals.waiting(request.agent.lower())):
            call.notes.append(
                f"{len(waiting)} of its proposals still wait. `hub review reject --all --agent` drops them."
            )
        if events:
            what = "change back" if request.undo else "are left out of drafts, distilling and searches"
            call.notes.append(f"Captured events that {what}: {events:,}.")
        reply = replies.Reverted(
            id=None, status="unchanged", changes=changes, kept=kept, events=events, preview=mark
        )
        if request.dry_run or not has_effect:
            return {**reply, "status": "preview"} if has_effect else reply
        # First, so that a crash leaves the events hidden, and the revert can be run again.
        if span:
            call.store.sessions.add_revert(span)
        return {**reply, "id": call.batch, "status": call.commit(entries, "reverted")}


def plan(
    call: Call, unwanted: Sequence[Entry], reverts: Mapping[str, bool] = {}, *, spare_successors: bool = False
) -> tuple[list[Screened], list[replies.Touched], list[replies.Touched]]:
    """The entries to write, the memories that they change, and those that stay for others' sake.

    `reverts` has the batches that reverted this work before or undid that, and whether they cancel out.
    """
    # What made a memory follow its source is not the owner's work to undo.
    unwanted = [one for one in unwanted if one.slot != "project" and one.by.channel != FOLLOWING]
    ids = {entry.id for entry in unwanted}
    stored = call.store.entries.of({entry.subject for entry in unwanted})
    # What an undo put back is the agent's work again, though the owner wrote the entry.
    for own in stored.values() if any(reverts.values()) else ():
        for one in history.in_order(own):
            if reverts.get(one.batch or "") and one.slot != "content" and not ids.isdisjoint(one.parents):
                ids.add(one.id)
    # Hiding a memory that someone else made a successor would leave neither it nor its forerunner.
    endings = [one.body or {} for one in call.store.entries.in_slot("validity") if one.id not in ids]
    relied_on = {ending.get("superseded_by") for ending in endings} if spare_successors else set()
    entries: list[Screened] = []
    changes: list[replies.Touched] = []
    kept: list[replies.Touched] = []
    for subject, own in stored.items():
        memory = history.derive(own)
        undoing = (
            []
            if history.is_erased(own) or (subject in relied_on and _is_theirs_alone(own, ids))
            else _undo(call, memory, own, ids)
        )
        text = memory.body.content if memory else ""
        item: replies.Touched = {"id": subject, "content": call.hub.scrubber.scrub(text).text[:200]}
        if undoing:
            entries += undoing
            changes.append({**item, "actions": list(dict.fromkeys(map(views.action, undoing)))})
        elif memory and not memory.forgotten and (subject in relied_on or _has_later_work(own, ids, reverts)):
            kept.append(item)
    return entries, changes, kept


def _has_later_work(own: Sequence[Entry], unwanted: Collection[str], reverts: Collection[str]) -> bool:
    first = min((one.order for one in own if one.id in unwanted), default=own[0].order)
    return any(one.id not in unwanted and one.batch not in reverts and one.order > first for one in own)


def _of_agent(call: Call, request: Revert, reverted: Reverted, id: str) -> _Found:
    span = Span(id, str(request.agent).lower(), request.since, min(request.until or call.now, call.now))
    found = call.store.entries.written(span.agent, request.since, request.until)
    moments = _moments(call, span)
    if not (found or moments):
        permissions.warn_if_unknown(call, span.agent)
    # What its events gave may have been written later, or moved by another agent.
    pieces = [one for one in call.store.entries.in_slot("evidence") if _cites(one, span)]
    firsts = (
        history.wordings(own)[:1] for own in call.store.entries.of({p.subject for p in pieces}).values()
    )
    distilled = {one.subject: one for first in firsts for one in first if _is_distilled_in(one, span)}
    endings = call.store.entries.in_slot("validity") if distilled else []
    endings = [
        one
        for one in endings
        if one.by.agent == span.agent and (one.body or {}).get("superseded_by") in distilled
    ]
    events = sum(not reverted.covers(span.agent, at) for at in moments)
    return _Found([*found, *pieces, *distilled.values(), *endings], span, events)


def _of_batch(call: Call, request: Revert, reverted: Reverted, id: str) -> _Found:
    found, spans = call.store.entries.in_batch(str(request.undo)), reverted.starting_with(str(request.undo))
    if len({entry.batch for entry in found} | {span.id for span in spans}) != 1:
        raise NotFound("No one revert or bulk action has that id.", "Use the id that it printed.")
    if not spans or reverted.is_undone(spans[0]):
        return _Found(found, None, 0)
    first = reverted.first(spans[0])
    events = len(_moments(call, first))
    return _Found(found, Span(id, undoes=spans[0].id), events)


def _moments(call: Call, span: Span) -> list[float]:
    """Of the agent's captured events, and of those indexed from its transcripts."""
    when = span.agent, span.since, span.until
    return [*call.store.events.moments(*when), *call.store.past.moments(*when)]


def _cites(piece: Entry, span: Span) -> bool:
    """A transcript's evidence is left alone: the owner imported it."""
    said = Said.quoted(Evidence.model_validate(piece.body), piece.by.agent)
    return piece.by.agent != OWNER and bool(said.event) and span.covers(said.agent, said.at)


def _is_distilled_in(first: Entry, span: Span) -> bool:
    body = Content.model_validate(first.body)
    said_at = times.epoch(body.created_at or first.at)
    return evidence.has_distilled_origin(body) and span.covers(first.by.agent, said_at)


def _undo(
    call: Call, memory: Memory | None, own: Sequence[Entry], unwanted: Collection[str]
) -> list[Screened]:
    by_id = {entry.id: entry for entry in own}
    undoing = []
    for slot in sorted({entry.slot for entry in own} - {"content", "state"}):
        for head in history.heads(own, slot):
            if head.id in unwanted and (body := _before(head, by_id, unwanted)) != head.body:
                undoing.append(call.entry(head.subject, slot, body, [head]))
    if memory is None:
        return undoing
    if _is_theirs_alone(own, unwanted):
        forgotten = True
    else:
        undoing += _reword(call, own, by_id, unwanted)
        forgotten = any(
            _before(head, by_id, unwanted).get("forgotten") for head in history.heads(own, "state")
        )
    if forgotten != memory.forgotten:
        undoing.append(state_entry(call, memory, forgotten=forgotten, reason=REVERTED))
    return undoing


def _before(entry: Entry, by_id: dict[str, Entry], unwanted: Collection[str]) -> Json:
    """The body that the slot would have without the unwanted entries."""
    for _ in by_id:
        if entry.id not in unwanted:
            return entry.body or {}
        parents = [by_id[parent] for parent in entry.parents if parent in by_id]
        if not parents:
            break
        entry = max(parents, key=lambda parent: parent.order)
    return {}


def _is_theirs_alone(own: Sequence[Entry], unwanted: Collection[str]) -> bool:
    """They created it, and nobody else has since rewritten it or vouched for it."""
    written = history.wordings(own)
    if not all(entry.id in unwanted for entry in written if not entry.parents):
        return False
    theirs = {Content.model_validate(entry.body).text for entry in written if entry.id in unwanted}
    if any(Content.model_validate(head.body).text not in theirs for head in history.heads(own, "content")):
        return False
    opinions = [
        head
        for slot in ("feedback", "pin", "guard")
        for head in history.heads(own, slot)
        if head.id not in unwanted
    ]
    return not any(
        views.action(head) in ("confirmed", "repeated", "guarded")
        or (head.body or {}).get("permanence") == "canonical"
        for head in opinions
    )


def _reword(
    call: Call, own: Sequence[Entry], by_id: dict[str, Entry], unwanted: Collection[str]
) -> list[Screened]:
    """Field by field, so that what someone else changed later stays."""
    heads = history.heads(own, "content")
    base = next((head for head in reversed(heads) if head.id not in unwanted), heads[-1])
    confirmed = (one for one in history.heads(own, "feedback") if views.action(one) == "confirmed")
    if any(one.id not in unwanted and one.order > base.order for one in confirmed):
        return []
    present = Content.model_validate(base.body)
    body = present
    for entry in reversed(history.wordings(own)):
        if entry.id in unwanted and (earlier := _before(entry, by_id, {entry.id})):
            old, new = Content.model_validate(earlier), Content.model_validate(entry.body)
            back = {name for name in Content.model_fields if getattr(new, name) == getattr(body, name)}
            back -= set() if body.text == new.text else set(_WITH_THE_TEXT)
            changes = {name: getattr(old, name) for name in back if getattr(old, name) != getattr(new, name)}
            body = body.model_copy(update=changes)
    parents = [head for head in heads if head is base or head.id in unwanted]
    unchanged = body.model_dump() == present.model_dump() and len(parents) == 1
    return [] if unchanged else [call.entry(base.subject, "content", body, parents)]
