"""Changing a memory. Each change is a new entry, so the old state stays in its history."""

from typing import Annotated

from hub import history, replies, times
from hub.errors import InvalidInput, Outdated, Refused
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import WRITE, operation
from hub.model import Content, Json, Memory, Pin, Screened, State, Validity
from hub.operations.common import anchors, likeness, records, triggers
from hub.operations.memories.labels import EMPTY, Labelled
from hub.vocabulary import SHORT_ID

DEFAULT_LIFETIMES = {
    "checkpoint": 30 * times.DAY,
    "error_pattern": 90 * times.DAY,
    "research": 60 * times.DAY,
    "outcome": 30 * times.DAY,
}


class Correction(Labelled):
    id: fields.Id = arg(..., "an id, or its first characters", cli="ID", tool=True)
    content: fields.Text = arg(
        "", "the whole corrected text, or - for stdin", cli="TEXT", tool="The whole corrected text"
    )
    # Models send "" for what they mean to leave alone, so emptying a field is asked for by name.
    clear: Annotated[tuple[Annotated[str, fields.choice(tuple(EMPTY))], ...], fields.LIST] = arg(
        (), "empty one of: {choices}", cli="--clear F", tool=f"Fields to empty: {', '.join(EMPTY)}"
    )
    if_version: fields.Id | None = arg(
        None, "only if it still has this version, as `hub show` gave it", cli="--if-version V", tool=True
    )


class Chosen(fields.Request):
    ids: fields.Ids = fields.IDS
    reason: fields.Note = fields.REASON


@operation("correct", WRITE)
def correct(call: Call, request: Correction) -> replies.Written:
    memory = call.editable(request.id)
    if memory.forgotten:
        raise InvalidInput("That memory is forgotten.", "Restore it first, or save a new one.")
    changes = request.model_dump(exclude_unset=True, exclude={"id", "ttl", "clear", "if_version"})
    changes |= {"expires_at" if name == "ttl" else name: EMPTY[name] for name in request.clear}
    if not changes and request.ttl is None:
        raise InvalidInput("`content` is required.", "Give the corrected text, or another field to change.")
    old = memory.body
    is_theirs = call.has_owners_reach or memory.creator == call.caller.agent
    if changes.get("private", old.private) != old.private and not is_theirs:
        raise Refused("Only its author or the owner may change whether a memory is `private`.")
    project = (
        call.projects.to_write(request.project) if request.project else call.projects.known.get(old.project)
    )
    call.permit(project, request.domain or old.domain)
    changes["project"] = old.project if old.project in project.keys else project.key
    changes["folder"] = old.folder if old.project in project.keys and not request.files else ""
    if request.ttl:
        changes["expires_at"] = times.iso(call.now + request.ttl)
    elif old.type in DEFAULT_LIFETIMES and request.type and request.type not in DEFAULT_LIFETIMES:
        changes["expires_at"] = None
    here = call.projects.within(project)
    if "files" in request.model_fields_set:
        changes["files"] = triggers.placed(call, here, request.files)
    moved = _moved_guard(call, memory, request, changes)
    # Giving the default type settles a memory that had none.
    typed = "type" in changes and "type" not in old.model_fields_set
    changes = {
        name: value
        for name, value in changes.items()
        if value != getattr(old, name) or (name == "type" and typed)
    }
    if not changes and len(memory.revisions) == 1:
        return {"id": memory.id, "status": call.commit(moved, "corrected") if moved else "unchanged"}

    def is_as_read() -> None:
        if request.if_version and {memory.version, call.find(memory.id).version} != {request.if_version}:
            raise Outdated(
                "That memory has changed since it was read.", "Nothing was changed. Read it again first."
            )

    is_as_read()
    if changes.keys() & {"content", "detail"}:
        changes["origin_agent"] = ""
    if changes.keys() & {"content", "detail", "files"}:
        # It is now about the code as it is today.
        changes |= call.projects.revision_of(here)
        changes["anchors"] = anchors.fingerprints(call, here, changes.get("files", old.files))
    entry = call.revise(memory, "content", old.model_copy(update=changes))
    _note_if_shared(call, memory, "unshare" if changes.get("private") else "share")
    status = call.commit([entry, *moved], "corrected", is_as_read)
    if status == "corrected" and changes.keys() & {"content", "project"}:
        likeness.check(call, [entry])
    reply: replies.Written = {"id": memory.id, "status": status}
    return {**reply, "expires_at": changes["expires_at"]} if changes.get("expires_at") else reply


def _moved_guard(call: Call, memory: Memory, request: Correction, changes: Json) -> list[Screened]:
    """A guard follows what the owner sets in so many words, and nothing else."""
    if not (memory.guard and call.caller.is_owner):
        return []
    names = {"files", "commands", *["project"] * bool(request.project)} & changes.keys()
    guard = memory.guard.model_copy(update={name: changes[name] for name in names})
    if guard == memory.guard:
        return []
    call.notes.append("Its guard changed with it." if guard.files or guard.commands else "Its guard is off.")
    return [call.revise(memory, "guard", guard)]


def _note_if_shared(call: Call, memory: Memory, verb: str) -> None:
    shares = records.current(call, "share") if call.caller.is_owner else []
    if any(one.subject == memory.id and (one.body or {}).get("file") for one in shares):
        call.notes.append(
            f"Its file in the repository stays as it is until `hub {verb} {memory.id[:SHORT_ID]}`."
        )


@operation("forget", WRITE)
def forget(call: Call, request: Chosen) -> replies.Written:
    chosen = [call.editable(id) for id in request.ids]
    changing = {memory.id: memory for memory in chosen if not memory.forgotten or memory.edited_unseen}
    entries = [state_entry(call, one, forgotten=True, reason=request.reason) for one in changing.values()]
    for memory in changing.values():
        _note_if_shared(call, memory, "unshare")
    return outcome(call, chosen, entries, "forgotten")


@operation("restore", WRITE)
def restore(call: Call, request: Chosen) -> replies.Written:
    """Undoes whatever hides a memory: being forgotten, superseded, ended, archived or expired."""
    chosen = [call.editable(id) for id in request.ids]
    entries = []
    for memory in {memory.id: memory for memory in chosen}.values():
        if memory.forgotten:
            entries.append(state_entry(call, memory, forgotten=False, reason=request.reason))
        endings = history.heads(call.entries_of(memory), "validity")
        if any((one.body or {}).get("valid_to") for one in endings):
            entries.append(call.revise(memory, "validity", Validity()))
        if memory.permanence == "archived":
            entries.append(
                call.revise(memory, "pin", Pin(permanence=_unarchived(call, memory), restored=True))
            )
        ends = {name: getattr(memory.body, name) for name in ("expires_at", "valid_to")}
        if passed := [name for name, end in ends.items() if end and times.epoch(end) <= call.now]:
            entries.append(
                call.revise(memory, "content", memory.body.model_copy(update=dict.fromkeys(passed)))
            )
    reply = outcome(call, chosen, entries, "restored")
    if reply["status"] == "restored":
        likeness.check(call, entries)
    return reply


def _unarchived(call: Call, memory: Memory) -> str:
    """The permanence that it had before it was archived."""
    pins = [one.body or {} for one in history.in_order(call.entries_of(memory)) if one.slot == "pin"]
    had = [pin.get("permanence") or memory.body.permanence for pin in [{}, *pins]]
    return next((name for name in reversed(had) if name != "archived"), "active")


def is_wider(call: Call, old: Content, new: Content) -> bool:
    """Whether `old` has readers who do not see `new`."""
    elsewhere = new.project and old.project not in call.projects.known.get(new.project).keys
    return bool(elsewhere) or (new.private and not old.private)


def require_reach(call: Call, old: Memory, new: Content) -> None:
    """An agent must not take a statement from readers who will not see the one that replaces it."""
    if not is_wider(call, old.body, new):
        return
    short = old.id[:SHORT_ID]
    if not call.has_owners_reach:
        raise InvalidInput(
            f"{short} has readers who would not see what supersedes it.",
            "Nothing was changed. Keep both, or save the new one with the same project and privacy.",
        )
    call.notes.append(
        f"{short} also ends for other projects or agents, which do not see what supersedes it. "
        f"`hub restore {short}` gives it back to them."
    )


def supersede_entry(call: Call, memory: Memory, successor: str, at: float) -> Screened:
    if memory.guard:
        call.notes.append(
            f"The guard on {memory.id[:SHORT_ID]} ends with it. "
            f"The owner can set one with `hub guard {successor[:SHORT_ID]}`."
        )
    return call.revise(memory, "validity", Validity(superseded_by=successor, valid_to=times.iso(at)))


def state_entry(call: Call, memory: Memory, *, forgotten: bool, reason: str = "") -> Screened:
    entries = call.entries_of(memory)
    saw = tuple(head.id for head in history.heads(entries, "content"))
    state = State(forgotten=forgotten, saw=saw, reason=reason)
    return call.entry(memory.id, "state", state, history.heads(entries, "state"))


def outcome(call: Call, chosen: list[Memory], entries: list[Screened], status: str) -> replies.Written:
    """Commits a change to several memories. With nothing to store, they were in that state already."""
    reply: replies.Written = {
        "id": chosen[0].id,
        "ids": [memory.id for memory in chosen],
        "status": call.commit(entries, status) if entries else status,
    }
    return {**reply, "undo": call.batch} if call.batch and entries else reply
