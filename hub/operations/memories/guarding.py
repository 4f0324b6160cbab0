"""The owner's choice that a memory stops its command or edit once."""

from hub import replies, triggers
from hub.errors import InvalidInput
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.running import operation
from hub.model import Guard, Memory
from hub.operations.memories.editing import outcome
from hub.vocabulary import OWNER, SHORT_ID


class Guarded(fields.Request):
    ids: fields.Ids = fields.IDS


@operation("guard", OWNER)
def guard(call: Call, request: Guarded) -> replies.Guarded:
    """It covers the triggers as they are now, so that no later change by an agent widens it."""
    chosen = _chosen(call, request)
    guards = {memory.id: _guard(call, memory) for memory in chosen}
    entries = [call.revise(one, "guard", guards[one.id]) for one in chosen if one.guard != guards[one.id]]
    reply = outcome(call, chosen, entries, "guarded")
    return {
        "id": reply["id"],
        "ids": reply["ids"],
        "status": reply["status"],
        "guards": [{"id": id, **call.covered(one)} for id, one in guards.items()],
    }


@operation("unguard", OWNER)
def unguard(call: Call, request: Guarded) -> replies.Written:
    chosen = _chosen(call, request)
    entries = [call.revise(memory, "guard", Guard()) for memory in chosen if memory.guard]
    return outcome(call, chosen, entries, "unguarded")


def _chosen(call: Call, request: Guarded) -> list[Memory]:
    return list({memory.id: memory for memory in map(call.editable, request.ids)}.values())


def _guard(call: Call, memory: Memory) -> Guard:
    short, own = memory.id[:SHORT_ID], triggers.of(memory.body)
    if not call.store.memories.by_id(call.visible(), [memory.id]):
        raise InvalidInput(
            f"{short} is forgotten, superseded, archived or expired.", f"Run `hub restore {short}` first."
        )
    if not own:
        raise InvalidInput(
            f"{short} has no command or file to stop.",
            f"Give it one first: `hub correct {short} --command PREFIX`, or `--file PATH`.",
        )
    if own.is_derived:
        call.notes.append(f"{short} has no written trigger, so these come from its text.")
    return Guard(project=memory.body.project, files=own.files, commands=own.commands)
