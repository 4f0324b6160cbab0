"""Undoes what one agent did, or one bulk action, with new entries. So it can be undone in turn."""

from collections.abc import Collection, Sequence

from hub import history
from hub.errors import InvalidInput, NotFound
from hub.model import Content, Entry, Json, Memory, Screened, new_id
from hub.service import fields, views
from hub.service.call import Call
from hub.service.gate import operation
from hub.service.memories.editing import state_entry
from hub.service.oversight import permissions
from hub.vocabulary import OWNER

# They describe where a revision was written, and go with its text.
_WITH_THE_TEXT = ("branch", "commit", "anchors", "origin_agent")


class Revert(fields.Request):
    agent: fields.Label | None = None
    since: fields.Time = 0
    until: fields.EndTime | None = None
    # The id that an earlier revert or bulk action gave.
    undo: fields.Id | None = None
    dry_run: bool = False


@operation("revert", OWNER)
def revert(call: Call, request: Revert) -> Json:
    unwanted = _unwanted(call, request)
    ids = {entry.id for entry in unwanted}
    # Hiding a memory that someone else made a successor would leave neither it nor its forerunner.
    endings = [one.body or {} for one in call.store.entries.in_slot("validity") if one.id not in ids]
    relied_on = {ending.get("superseded_by") for ending in endings} if request.agent else set()
    call.batch = new_id()
    entries: list[Screened] = []
    changes, kept = [], []
    for subject, own in call.store.entries.of({entry.subject for entry in unwanted}).items():
        memory = history.derive(own)
        undoing = (
            []
            if history.is_erased(own) or (subject in relied_on and _is_theirs_alone(own, ids))
            else _undo(call, memory, own, ids)
        )
        text = memory.body.content if memory else ""
        item = {"id": subject, "content": call.hub.scrubber.scrub(text).text[:200]}
        if undoing:
            entries += undoing
            changes.append({**item, "actions": list(dict.fromkeys(map(views.action, undoing)))})
        elif (
            memory
            and not memory.forgotten
            and (subject in relied_on or any(one.id not in ids and one.at > own[0].at for one in own))
        ):
            kept.append(item)
    if request.agent and (waiting := call.store.proposals.waiting(request.agent.lower())):
        call.notes.append(
            f"{len(waiting)} of its proposals still wait. `hub review reject --all --agent` drops them."
        )
    if request.dry_run or not entries:
        return {"id": None, "status": "preview" if entries else "unchanged", "changes": changes, "kept": kept}
    return {"id": call.batch, "status": call.commit(entries, "reverted"), "changes": changes, "kept": kept}


def _unwanted(call: Call, request: Revert) -> list[Entry]:
    if (request.agent is None) == (request.undo is None):
        raise InvalidInput(
            "Give either `agent` or `undo`.", "For example: hub revert --agent cursor --since 2h"
        )
    if request.undo:
        found = call.store.entries.in_batch(request.undo)
        if len({entry.batch for entry in found}) != 1:
            raise NotFound("No one revert or bulk action has that id.", "Use the id that it printed.")
    else:
        found = call.store.entries.written(str(request.agent).lower(), request.since, request.until)
        if not found:
            permissions.warn_if_unknown(call, str(request.agent).lower())
    return [entry for entry in found if entry.slot != "project"]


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
        undoing.append(state_entry(call, memory, forgotten=forgotten, reason="reverted"))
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
        head for slot in ("feedback", "pin") for head in history.heads(own, slot) if head.id not in unwanted
    ]
    return not any(views.action(head) in ("confirmed", "repeated", "pinned") for head in opinions)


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
