"""Backups: the daily one, one on request, and the repairs that work while the hub cannot start."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

import filelock

from hub import render, replies, times
from hub.errors import HubError, InvalidInput, Unavailable
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.hub import Hub
from hub.gate.running import operation
from hub.home import database_url, endpoint, paths
from hub.store import Store, binding
from hub.store.sqlite import backups, recovery
from hub.store.sqlite.backups import Backup, Backups
from hub.store.values import Value
from hub.vocabulary import OWNER

_PROBLEM = Value("backup.problem", str)
_LOSSES = {
    "grants": "The rules could not be read, so every agent is now shut out. Set them again, "
    "then run `hub permissions unset '*'`.",
    "proposals": "The proposals that waited for review could not be read.",
    "events": "The captured sessions that were not yet distilled could not be read.",
    "activity": "The log of reads could not be read.",
    "reverts": "Reverts no longer hide the events that they covered. Their memories stay reverted.",
    "local_values": "Sync is off until `hub sync init FOLDER` or `hub sync join`. A folder without git "
    "may now count as a new project: `hub project link` joins the two.",
}
# In a file that has not been migrated yet.
_LOSSES["local_flags"] = _LOSSES["local_values"]


class Busy(Unavailable):
    pass


@operation("backup", OWNER)
def back_up(call: Call, request: fields.Request) -> replies.BackedUp:
    if not (copies := call.store.backups):
        raise _not_ours()
    made = _make(call.hub, copies, call.now)
    call.notes += notes(call.hub)
    return {"status": "saved", **_view(made)}


def keep_up(hub: Hub) -> None:
    copies, now = hub.store.backups, time.time()
    if not copies:
        return
    try:
        # A database that was copied in may know of erasures that these backups never saw.
        copies.follow_erasures()
        if hub.settings.backup.automatic and _is_due(copies, now):
            _make(hub, copies, now)
    except HubError as error:
        hub.store.values.set(_PROBLEM, error.message)


def _is_due(copies: Backups, now: float) -> bool:
    """Once a day, if there is anything new. A clock that jumps either way costs one more backup at most."""
    newest = next((one for one in reversed(copies.all()) if one.number), None)
    if newest is None or backups.count(newest.path) is None:
        return backups.count(copies.live) != 0
    return abs(now - newest.made_at) >= times.DAY and backups.lacking(newest.path, copies.live) > 0


def notes(hub: Hub) -> list[str]:
    """What the owner should know of the backups. Cheap enough for `status`."""
    if not (copies := hub.store.backups):
        return []
    found = _damaged(copies)
    if problem := hub.store.values.get(_PROBLEM):
        found.append(f"The last automatic backup failed. {problem} `hub backup` tries again.")
    numbered = [one for one in copies.all() if one.number]
    if numbered and backups.count(numbered[-1].path) is None:
        found.append(f"The newest backup, {numbered[-1].name}, cannot be read. `hub backup` makes another.")
    # Rotation leaves more than it should only when they hold what the newest lacks.
    for old in numbered[: -hub.settings.backup.keep]:
        if backups.count(old.path) and (missing := backups.lacking(copies.live, old.path)):
            found.append(
                f"The backup {old.name} has {render.count(missing, 'entry')} that the database lacks, so it "
                f"is kept. `hub backup restore {old.number}` brings back what is missing."
            )
    return found


def out_of_reach(hub: Hub) -> list[str]:
    store = hub.store
    return [*(_damaged(store.backups) if store.backups else ()), *store.database.out_of_reach()]


def _damaged(copies: Backups) -> list[str]:
    return [
        f"{path} is damaged or not a backup, so no erasure can clear it. Delete it once it is not needed."
        for path in copies.damaged()
    ]


def listing(folder: str) -> replies.Backups:
    """Needs no hub."""
    require_own_files(folder)
    copies = Backups(folder)
    return {"backups": [_view(one) for one in reversed(copies.all())], "damaged": copies.damaged()}


def restore(folder: str, name: str | None = None, *, salvage: bool = True) -> replies.Repaired:
    require_own_files(folder)
    remarks = []
    with _alone(folder):
        done = recovery.restore(folder, name, time.time(), salvage=salvage)
        try:
            # Derives the index now. In a large store that takes longer than a client waits for a start.
            with closing(Store(folder)) as store:
                store.entries.rederive()
        except Unavailable as error:
            remarks.append(f"The hub still cannot start. {error}")
    remarks += [f"The backup {one} is damaged, and was passed over." for one in done.skipped]
    if salvage and not done.whole:
        remarks.append(
            "Not all of the replaced database could be read, so the latest changes may be missing. "
            "A sync or an import brings back those that had left this machine."
        )
    return {
        "status": "restored",
        "backup": done.backup,
        "entries": done.entries,
        "salvaged": done.salvaged,
        "kept": done.kept,
        "notes": remarks,
    }


def mend_local(folder: str) -> replies.Repaired:
    require_own_files(folder)
    with _alone(folder):
        done = recovery.mend_local(folder)
    remarks = [_LOSSES[table] for table in done.lost if table in _LOSSES]
    remarks.append("Every token has ended. Make new ones with `hub token create`.")
    return {"status": "mended", "kept": done.kept, "lost": done.lost, "notes": remarks}


def require_own_files(folder: str) -> None:
    """With no hub to ask, the environment and the folder say where the memories are."""
    if database_url.given() or binding.read(folder).location:
        raise _not_ours()


def _not_ours() -> InvalidInput:
    return InvalidInput(
        "The hub neither backs up nor restores a database on a server.",
        "Use the server's tools, such as pg_dump. `hub export` and `hub import` carry the memories alone.",
    )


def _make(hub: Hub, copies: Backups, now: float) -> Backup:
    made = copies.make(now)
    copies.rotate(made, hub.settings.backup.keep)
    hub.store.values.set(_PROBLEM, "")
    return made


@contextmanager
def _alone(folder: str) -> Iterator[None]:
    """Holds the hub's lock, so that no client starts one meanwhile."""
    paths.make_private_folder(endpoint.file(folder, ""))
    lock = filelock.FileLock(endpoint.file(folder, "hub.lock"), mode=0o600)
    try:
        lock.acquire(timeout=1)
    except filelock.Timeout:
        raise Busy(f"A hub is running on {folder}.", "Stop it with `hub stop`, and try again.") from None
    try:
        yield
        endpoint.remove(folder, "failure.json")
    finally:
        lock.release()


def _view(backup: Backup) -> replies.Backup:
    return {
        "name": backup.name,
        "file": backup.path,
        "made_at": times.iso(backup.made_at),
        "entries": backups.count(backup.path),
        "bytes": os.path.getsize(backup.path),
    }
