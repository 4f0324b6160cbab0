"""How the hub is doing."""

from hub import __version__, replies
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.running import operation
from hub.operations.oversight import backups
from hub.operations.sync import rounds
from hub.vocabulary import OWNER


@operation("status", OWNER)
def status(call: Call, request: fields.Request) -> replies.Status:
    database = call.store.database.describe()
    server = call.hub.describe_server()
    call.notes += [*database.pop("notes"), *server.pop("notes", []), *call.hub.indexer.notes()]
    call.notes += [*call.hub.settings_notes(), *backups.notes(call.hub)]
    if call.store.flags.get("purge"):
        call.notes.append("An erasure is pending: the hub retries until the old text has left its files.")
    call.notes += rounds.notes(call.hub)
    here = call.projects.here
    return {
        "running": True,
        "version": __version__,
        "folder": call.hub.folder,
        "project": here.name if here else None,
        "memories": call.store.memories.count(call.visible("kept")),
        "proposals": len(call.store.proposals.waiting()),
        "search": "hybrid" if call.hub.indexer.embedder else "keyword",
        "model": call.hub.indexer.describe(),
        "database": database,
        **server,
    }


@operation("model", OWNER)
def model(call: Call, request: fields.Request) -> replies.Model:
    """Cheap enough to poll for a progress bar."""
    return call.hub.indexer.describe()
