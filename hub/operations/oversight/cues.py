"""One memory's triggers and its file in the repository, for a caller that stands in no folder."""

import os
from dataclasses import replace

from hub import history, replies, triggers
from hub.errors import InvalidInput
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.running import operation
from hub.model import Memory, Share
from hub.operations.sources import sharing
from hub.vocabulary import GLOBAL, OWNER, SHORT_ID


class One(fields.Request):
    id: fields.Id


class Placed(One):
    # One of the `folders` that `cues` gives.
    folder: fields.Location
    shared: bool = True


@operation("cues", OWNER)
def cues(call: Call, request: One) -> replies.Cues:
    memory = call.find(request.id)
    own, entries = triggers.of(memory.body), call.entries_of(memory)
    share = next(reversed(history.heads(entries, "share")), None)
    file = Share.model_validate(share.body).file if share and share.body else ""
    is_newer = share and any(one.order > share.order for one in history.heads(entries, "content"))
    shown = call.mask({"files": list(own.files), "commands": list(own.commands), "shared": file})
    scrub = call.hub.scrubber.scrub
    return {
        "project": call.projects.known.get(memory.body.project).key or GLOBAL,
        "files": list(shown["files"]),
        "commands": list(shown["commands"]),
        "derived": own.is_derived,
        "shared": str(shown["shared"]) or None,
        "outdated": bool(file and is_newer),
        "folders": [one for one in _folders(call, memory) if not scrub(one).findings],
    }


@operation("cues.share", OWNER, verbatim=("folder",))
def share(call: Call, request: Placed) -> replies.Shared:
    """`share` or `unshare`, as if run in a working copy that the hub already knows for the project."""
    memory = call.find(request.id)
    if request.folder not in _folders(call, memory):
        raise InvalidInput(
            "The hub does not know that `folder` as a working copy of this memory's project.",
            f"Run `hub {'share' if request.shared else 'unshare'} {memory.id[:SHORT_ID]}` in the repository.",
        )
    there = Call(call.hub, replace(call.caller, directory=request.folder, project=""), call.operation)
    chosen = sharing.Chosen(ids=(memory.id,))
    reply = sharing.share(there, chosen) if request.shared else sharing.unshare(there, chosen)
    call.wrote = there.wrote
    call.notes += there.remarks().get("notes", [])
    return reply


def _folders(call: Call, memory: Memory) -> list[str]:
    known = call.projects.known
    folders = known.folders(known.get(memory.body.project)) if memory.body.project else ()
    return sorted(one for one in folders if os.path.lexists(os.path.join(one, ".git")))
