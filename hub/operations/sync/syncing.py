"""Setting sync up, running it, and taking it down."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import Field

from hub import replies, sync
from hub.errors import HubError, InvalidInput, NotFound
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import operation
from hub.operations.sync import audience, folder_carrier, replication, rounds
from hub.operations.sync.carrier import Pairing
from hub.sync import bundle, code, peer
from hub.vocabulary import DEFAULT_DOMAIN, GLOBAL, OWNER

_WHERE = "a folder that the machines share, or another hub's HOST:PORT"


class Init(fields.Request):
    # It is not scrubbed: cloud folders have an email address in their names.
    folder: fields.Location | None = arg(None, _WHERE, cli="FOLDER")


class Join(fields.Request):
    folder: fields.Location = arg(..., _WHERE, cli="FOLDER")
    code: Annotated[str, Field(max_length=1000)]
    dry_run: bool = False


class Now(fields.Request):
    automatic: bool = False


class Peer(fields.Request):
    address: fields.Location = arg(..., "a peer, as `hub sync status` lists it", cli="HOST:PORT")


class Choice(fields.Request):
    project: fields.Location = arg(..., "a project's name or folder, or global", cli="PROJECT")


@operation("sync.init", OWNER, verbatim=("folder",))
def init(call: Call, request: Init) -> replies.Paired:
    """It keeps a key that is there, so it also moves sync to another folder."""
    given = _destination(call, request.folder) if request.folder else Pairing()
    with rounds.alone(call):
        pairing = _with(Pairing.load(call.store), given)
        key = replication.sync_key(call)
        if given.folder:
            folder_carrier.start(given.folder, key)
        if key is None:
            replication.set_key(call, key := code.new_key())
        if given.folder:
            folder_carrier.mark(given.folder, key)
        pairing.save(call.store)
        call.events.append(("synced", "set up"))
        # The peers cannot have joined yet.
        done = rounds.run(call, carriers=[folder_carrier.CARRIER] if given.folder else [])
    return {"status": "ready", "folder": pairing.folder or None, **done}


@operation("sync.invite", OWNER)
def invite(call: Call, request: fields.Request) -> replies.PairingCode:
    key = replication.required_key(call)
    call.events.append(("synced", "showed the pairing code"))
    return {"code": code.write(key)}


@operation("sync.join", OWNER, verbatim=("folder", "code"))
def join(call: Call, request: Join) -> replies.Joined:
    given, key = _destination(call, request.folder), code.read(request.code)
    for carrier in rounds.CARRIERS:
        if carrier.is_used(given):
            carrier.verify(call, given, key)
    reply: replies.Joined = {
        "status": "preview",
        "folder": given.folder or None,
        "readers": audience.of_sync(call),
    }
    if request.dry_run:
        return reply
    with rounds.alone(call):
        pairing, old = Pairing.load(call.store), _readable_key(call)
        if old != key and pairing.folder and not given.folder:
            pairing = _without_foreign_folder(call, pairing, key)
        _replace_key(call, pairing, old, key)
        _with(Pairing.load(call.store), given).save(call.store)
        call.events.append(("synced", "joined"))
        return {**reply, "status": "joined", **rounds.run(call)}


@operation("sync.now", OWNER)
def now(call: Call, request: Now) -> replies.Synced:
    if request.automatic and not call.hub.settings.sync.automatic:
        return {"status": "off"}
    done = rounds.run(call, asked=not request.automatic)
    if not any(carrier.is_used(Pairing.load(call.store)) for carrier in rounds.CARRIERS):
        call.notes.append(
            "This machine has no folder and calls no peer. It syncs only when another calls it."
        )
    return {"status": "done", **done}


@operation("sync.status", OWNER)
def status(call: Call, request: fields.Request) -> replies.SyncStatus:
    pairing, settings, last = Pairing.load(call.store), call.hub.settings.sync, rounds.outcome(call.hub)
    try:
        key = replication.sync_key(call)
        if pairing.folder:
            folder_carrier.inspect(call, pairing, key or replication.required_key(call))
    except HubError as error:
        last["errors"] = list(dict.fromkeys([str(error), *last["errors"]]))
    kept_out = []
    for name in settings.keep_out:
        found = call.projects.known.called(name)
        kept_out += [project.name for project in found] or [name]
        if not found and name.casefold() != GLOBAL:
            call.notes.append(f"`keep_out` names {name}, but no project is called that yet.")
    files = call.store.ledger.files() if pairing.folder else []
    return {
        "key": replication.key_place(call),
        "folder": pairing.folder or None,
        "peers": list(pairing.peers),
        "automatic": settings.automatic,
        "keep_out": kept_out,
        "unpublished": folder_carrier.unpublished(call) if pairing.folder else None,
        "files": len(files),
        "bytes": sum(file.size for file in files),
        "held": call.store.entries.count_held(),
        **last,
    }


@operation("sync.rekey", OWNER)
def rekey(call: Call, request: fields.Request) -> replies.Synced:
    """The next round rewrites the folder, so one that is interrupted is finished by itself."""
    only_folder = [folder_carrier.CARRIER]
    with rounds.alone(call):
        before = rounds.run(call, carriers=only_folder)
        _replace_key(call, Pairing.load(call.store), replication.required_key(call), code.new_key())
        call.events.append(("synced", "replaced the key"))
        after = rounds.run(call, carriers=only_folder)
    call.notes.append("The old key still opens earlier exports, and file history in git or a cloud folder.")
    for name in ("merged", "published"):
        after[name] += before[name]
    return {"status": "rekeyed", **after}


@operation("sync.leave", OWNER)
def leave(call: Call, request: fields.Request) -> replies.Left:
    """It deletes no memory, and nothing in the folder."""
    with rounds.alone(call):
        pairing = Pairing.load(call.store)
        had_key = replication.key_place(call) is not None
        unpublished = folder_carrier.unpublished(call) if pairing.folder else 0
        Pairing().save(call.store)
        call.store.ledger.forget(call.store.ledger.files())
        replication.set_key(call, None)
        rounds.clear(call.hub)
    call.events += [("synced", "left")] * had_key
    return {"status": "left" if had_key else "unchanged", "unpublished": unpublished}


@operation("sync.drop", OWNER)
def drop(call: Call, request: Peer) -> replies.Dropped:
    with rounds.alone(call):
        pairing = Pairing.load(call.store)
        url = sync.is_address(request.address) and peer.url(request.address)
        staying = tuple(address for address in pairing.peers if peer.url(address) != url)
        if staying == pairing.peers:
            raise NotFound("This machine has no peer at that address.", "`hub sync status` lists them.")
        pairing.model_copy(update={"peers": staying}).save(call.store)
        rounds.clear(call.hub)
    call.notes.append("It still has the key, and can call this machine. `hub sync rekey` shuts it out.")
    return {"status": "dropped", "peers": list(staying)}


@operation("sync.exclude", OWNER)
def exclude(call: Call, request: Choice) -> replies.ProjectChanged:
    project = call.projects.to_write(request.project)
    name = project.name if project.is_bare_name else project.key or GLOBAL
    if project.key and not call.projects.known.is_recorded(project):
        if project.is_bare_name:
            call.notes.append(f"No project is called {name} yet. It applies to the first of that name.")
        else:
            # Recorded now, so that the choice follows the project through new remotes and moves.
            call.permit(project, DEFAULT_DOMAIN)
    with rounds.alone(call):
        call.hub.reload()
        _keep_out(call, list(dict.fromkeys([*call.hub.settings.sync.keep_out, name])))
        call.commit([], "")
    if replication.key_place(call):
        call.notes.append("What was already published stays on the other machines. `hub erase` removes it.")
    return {"status": "excluded", "project": project.name}


@operation("sync.include", OWNER)
def include(call: Call, request: Choice) -> replies.ProjectChanged:
    project = call.projects.to_write(request.project)
    names = call.hub.settings.sync.keep_out
    staying = [name for name in names if project.keys.isdisjoint(replication.keys_called(call, name))]
    if len(staying) == len(names):
        raise NotFound(f"{project.name} is not kept out of sync.", "`hub sync status` lists those that are.")
    _keep_out(call, staying)
    return {"status": "included", "project": project.name}


def _keep_out(call: Call, names: list[str]) -> None:
    call.hub.change_settings("sync", {"keep_out": names})


def _destination(call: Call, given: str) -> Pairing:
    if sync.is_address(given):
        peer.url(given)  # Refuses a port that cannot be.
        return Pairing(peers=(given,))
    if not os.path.isabs(given):
        raise InvalidInput("`folder` is not a full path or an address.", "Give a path, or HOST:PORT.")
    folder, data = (Path(path).resolve() for path in (given, call.hub.folder))
    if folder.is_relative_to(data) or data.is_relative_to(folder):
        raise InvalidInput(
            "The sync folder and the hub's data folder must not be inside one another.",
            "A database that is copied while in use gets damaged. Give a folder of its own.",
        )
    return Pairing(folder=os.path.normpath(given))


def _with(pairing: Pairing, given: Pairing) -> Pairing:
    peers = tuple(dict.fromkeys([*pairing.peers, *given.peers]))
    return pairing.model_copy(update={"folder": given.folder or pairing.folder, "peers": peers})


def _readable_key(call: Call) -> bytes | None:
    """Joining is the way back in when the keyring has lost the key."""
    try:
        return replication.sync_key(call)
    except HubError:
        call.notes.append("The stored sync key could not be read. The code's key takes its place.")
        return None


def _without_foreign_folder(call: Call, pairing: Pairing, key: bytes) -> Pairing:
    """A peer's key must not be forced on the machines that share the folder."""
    try:
        folder_carrier.verify(call, pairing, key)
    except HubError:
        call.notes.append(f"The new key does not open {pairing.folder}, so this machine stops syncing there.")
        return pairing.model_copy(update={"folder": ""})
    return pairing


def _replace_key(call: Call, pairing: Pairing, old: bytes | None, new: bytes) -> None:
    """The old key is noted first, so that its files are known for ours whenever this is cut short."""
    former = {*pairing.former_keys, *([bundle.key_id(old)] if old else [])} - {bundle.key_id(new)}
    pairing.model_copy(update={"former_keys": tuple(sorted(former))}).save(call.store)
    if old != new:
        replication.set_key(call, new)
