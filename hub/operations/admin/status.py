"""How the hub is doing."""

from hub import __version__, replies
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.running import ANYONE, operation
from hub.operations.oversight import backups
from hub.operations.past.reading import Reader
from hub.operations.sync import rounds
from hub.vocabulary import DEFAULT_DOMAIN


@operation("status", ANYONE, internal=True)
def status(call: Call, request: fields.Request) -> replies.Status:
    database = call.store.database.describe()
    server = call.hub.describe_server()
    call.notes += [*database.pop("notes"), *server.pop("notes", []), *call.hub.indexer.notes()]
    call.notes += [*call.hub.settings_notes(), *backups.notes(call.hub)]
    if call.store.flags.get("purge"):
        call.notes.append("An erasure is pending: the hub retries until the old text has left its files.")
    call.notes += rounds.notes(call.hub)
    if not call.has_owners_reach:
        # The others may name projects and machines.
        call.notes[:] = call.hub.indexer.notes()
    here, caller = call.projects.here, call.caller
    waiting = call.store.proposals.waiting(None if call.has_owners_reach else caller.agent)
    embedder, kept = call.hub.indexer.embedder, call.visible("kept")
    foreign = call.store.memories.count_foreign(kept) if embedder and not embedder.is_multilingual else 0
    return {
        "running": True,
        "version": __version__,
        "folder": call.hub.folder,
        "project": here.name if here else None,
        "memories": call.store.memories.count(kept),
        "unread_by_model": foreign,
        "proposals": len(waiting),
        "you": {
            "agent": caller.agent,
            "shell": list(caller.shell),
            "level": call.rights.decide(here.keys if here else (), DEFAULT_DOMAIN).level,
            "limited": bool(call.rights.limit),
        },
        "search": "hybrid" if call.hub.indexer.embedder else "keyword",
        "model": call.hub.indexer.describe(),
        "past": Reader(call).size(),
        "database": database,
        **server,
    }


@operation("model", ANYONE, internal=True)
def model(call: Call, request: fields.Request) -> replies.Model:
    """Cheap enough to poll for a progress bar."""
    return call.hub.indexer.describe()
