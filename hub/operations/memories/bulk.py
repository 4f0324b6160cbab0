"""One action on many memories, as one batch that `revert` can undo."""

from typing import Annotated

from pydantic import Field

from hub import replies
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.running import operation
from hub.model import new_id
from hub.operations.memories import editing, trust
from hub.vocabulary import OWNER

MAX_CHOSEN = 1000
_ACTIONS = {
    "confirm": trust.confirm,
    "flag": trust.flag,
    "noise": trust.noise,
    "pin": trust.pin,
    "unpin": trust.unpin,
    "archive": trust.archive,
    "forget": editing.forget,
    "restore": editing.restore,
}


class Bulk(fields.Request):
    action: Annotated[str, fields.choice(tuple(_ACTIONS))]
    ids: Annotated[
        tuple[fields.Id, ...], Field(min_length=1, max_length=MAX_CHOSEN), fields.LIST, fields.DISTINCT
    ]
    reason: fields.Note = ""


@operation("bulk", OWNER)
def bulk(call: Call, request: Bulk) -> replies.Written:
    """All of them change, or none. `undo` is empty if they were in that state already."""
    call.batch = new_id()
    chosen = editing.Chosen.model_construct(ids=request.ids, reason=request.reason)
    reply = _ACTIONS[request.action](call, chosen)
    changed = {entry.subject for entry in call.store.entries.in_batch(call.batch) if entry.slot != "project"}
    return {**reply, "undo": call.batch if call.wrote else None, "count": len(changed)}
