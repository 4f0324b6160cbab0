"""When the hub looks at followed files: at the owner's `hub import`, and unasked when a session starts."""

import logging
import os
import posixpath
import threading
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import Field

from hub import git, replies
from hub.errors import HubError, InvalidInput
from hub.gate import fields, views
from hub.gate.call import Call
from hub.gate.hub import Hub
from hub.gate.running import operation
from hub.importers import places, shared
from hub.model import Caller, Memory, digest
from hub.operations.common import workspace
from hub.operations.sources import ledger as ledgers
from hub.operations.sources import reading, sharing
from hub.operations.sources.ledger import BRANCH, TRUNK, UNTRACKED, Ledger, Root, Seen, Site, file_key
from hub.operations.sources.looking import Look
from hub.operations.sources.past import FROM_FILES, IMPORT
from hub.operations.sources.trees import Disk
from hub.policy import OWNER_RIGHTS
from hub.projects import Project
from hub.store.entries import batches
from hub.store.selection import Selection
from hub.text import rewording
from hub.vocabulary import OWNER

log = logging.getLogger(__name__)

# Seconds that a session's start waits for a changed file to be read.
PATIENCE = 0.15
_SECONDS_A_MEMORY = 0.003
# A look that nobody waits for lets the briefing go first.
_DEFERRED = 0.5
# The most changed files that a briefing glances at, when it cannot wait.
_GLANCED = 50


class Taken(fields.Request):
    path: fields.Location
    name: fields.Location
    project: fields.Location | None = None
    is_folder: bool = False
    is_rules: bool = False
    is_loose: bool = False
    # Another file includes it, and it is followed only while that does.
    is_included: bool = False


class Files(fields.Request):
    files: Annotated[tuple[Taken, ...], Field(max_length=10_000)] = ()
    # The paths of those that the owner said no to.
    declined: Annotated[tuple[fields.Location, ...], Field(max_length=10_000)] = ()
    dry_run: bool = False


class Noticed(NamedTuple):
    # For each memory whose file has changed and is still being read, the words that the file has now.
    unsure: Mapping[str, str] = {}
    is_late: bool = False
    # Shared files that the owner has yet to accept, and followed ones that cannot be read.
    waiting: int = 0
    unreadable: int = 0

    def may_hold(self, memory: Memory) -> bool:
        words = self.unsure.get(memory.id)
        is_own = memory.writer.channel not in FROM_FILES
        return words is None or is_own or rewording.seems_to_stand(memory.body.content, words)


# Paths are kept only on this machine, and only if no scrub rule would change them.
@operation("import.files", OWNER, verbatim=("files", "declined"), internal=True)
def import_files(call: Call, request: Files) -> replies.Followed:
    """Starts to follow the files, and brings the memories of all followed ones up to date."""
    reply: replies.Followed = {
        "status": "preview" if request.dry_run else "unchanged",
        "results": [],
        "files": {},
        "untrusted": 0,
    }
    here = ledgers.here(call)
    wanted: dict[Site, list[tuple[Taken, str]]] = {
        site: [] for site in filter(None, [here, ledgers.elsewhere(call)])
    }
    for one in request.files:
        if found := _placed(call, here, one.path):
            wanted.setdefault(found[0], []).append((one, found[1]))
    declined = [found for path in request.declined if (found := _placed(call, here, path))]
    with call.store.database.lock("sources"):
        for site, taken in wanted.items():
            ledger = ledgers.read(call, site)
            projects = _accept(call, site, ledger, taken, reply)
            refused = {*ledger.declined, *(path for at, path in declined if at == site)}
            ledger.declined = sorted(
                refused - {path for _, path in taken} - {one.path for one in ledger.roots}
            )
            if ledger.roots and not (site.checkout and site.checkout.problem):
                look = _look(call, site, ledger, projects, dry_run=request.dry_run)
                reply["results"] += map(call.mask, [*look.changes.results, *look.problems])
            # An include that the hub does not reach, as in a submodule, is left for the command to copy.
            for one, path in taken:
                if one.is_included and path not in ledger.names:
                    reply["files"].pop(call.scrub(one.name), None)
    return {**reply, "status": "imported"} if call.wrote else reply


def _placed(call: Call, here: Site | None, path: str) -> tuple[Site, str] | None:
    """The site that follows a file, and its path there. None if none can."""
    if not os.path.isabs(path) or call.hub.scrubber.scrub(path).findings:
        return None
    whole = Path(path)
    checkout = None if places.is_home_level(whole) else git.inspect(str(whole.parent))
    site = ledgers.elsewhere(call)
    if (
        here
        and whole.is_relative_to(here.top)
        and (not checkout or checkout.is_plain or ledgers.of(call, checkout) == here)
    ):
        site = here
    elif checkout and not checkout.is_plain:
        site = ledgers.of(call, checkout)
        whole = Path(os.path.realpath(whole.parent), whole.name)
    if site.checkout and (site.checkout.problem or not whole.is_relative_to(site.top)):
        return None
    inside = (whole.relative_to(site.top) if site.top else whole).as_posix()
    try:
        Disk(site.top, call.hub.folder).target(inside)
    except InvalidInput:
        return None
    return (site, inside) if inside != "." else None


def _accept(
    call: Call, site: Site, ledger: Ledger, taken: list[tuple[Taken, str]], reply: replies.Followed
) -> dict[str, Project]:
    projects, before = {}, Ledger(list(ledger.roots))
    folders = [path for one, path in taken if one.is_folder]
    for one, path in taken:
        is_shared = f"/{shared.FOLDER}/" in f"/{path}/" or posixpath.basename(path) == shared.PARENT
        is_accepted = is_shared and before.accepts(path)
        if is_shared and not is_accepted and call.caller.agent != OWNER:
            continue
        # The team's memories are their repository's, whatever the command names.
        project = call.projects.to_write(site.top if is_shared and site.top else one.project)
        name = call.scrub(one.name)
        call.projects.require_sure(project)
        projects[project.key] = project
        reply["files"][name] = views.scope_name(project)
        reply["untrusted"] += shared.is_memory(path) and not is_accepted
        is_covered = is_shared and any(path.startswith(f"{folder}/") for folder in folders)
        if one.is_included or is_covered or is_accepted:
            continue
        root = Root(path, name, project.key, one.is_folder, one.is_rules, one.is_loose, call.caller.agent)
        old = next((old for old in ledger.roots if old.path == path and old.project in project.keys), None)
        if old is None:
            ledger.roots.append(root)
        elif root.agent == OWNER:
            ledger.roots[ledger.roots.index(old)] = root
    return projects


def _look(
    call: Call, site: Site, ledger: Ledger, asked: dict[str, Project] | None, *, dry_run: bool = False
) -> Look:
    # Before the files are read, so that an edit meanwhile is noticed next time.
    seen = _seen(call, site, ledger)
    look = Look(call, site, ledger, asked)
    look.plan()
    if not dry_run:
        look.save()
        seen.files = _seen(call, site, ledger).files | seen.files
        call.store.values.set(site.seen, seen)
    return look


def _seen(call: Call, site: Site, ledger: Ledger) -> Seen:
    """It opens no file and runs no program."""
    stamps = defaultdict(list)
    for path in reading.paths(Disk(site.top, call.hub.folder), ledger):
        stamps[file_key(path)].append(_stamp(os.path.join(site.top, path)))
    rest: list[object] = [call.store.entries.latest("content")]
    if site.checkout:
        branches = (
            os.path.join(site.checkout.folder, ".git", name) for name in ("refs/heads", "packed-refs")
        )
        rest += [site.checkout.commit, *map(_stamp, branches)]
    return Seen({key: digest(repr(own))[:8] for key, own in stamps.items()}, site.branch, digest(repr(rest)))


def _stamp(path: str) -> tuple[int, ...]:
    try:
        return workspace.stamp(os.stat(path))
    except (OSError, ValueError):
        return ()


class _Looks:
    """The threads that are at it, one for each working copy."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.running: dict[tuple[str, str], tuple[threading.Thread, threading.Event]] = {}
        self.again: set[tuple[str, str]] = set()
        self.failed: set[tuple[str, str]] = set()
        self.aside: tuple[object, frozenset[str]] = None, frozenset()

    def close(self) -> None:
        with self.lock:
            self.again.clear()
        self.finish(5)

    def finish(self, seconds: float) -> None:
        for thread, hurry in list(self.running.values()):
            hurry.set()
            thread.join(seconds)


def finish(hub: Hub, seconds: float = 60) -> None:
    hub.state(_Looks).finish(seconds)


def notice(call: Call, patience: float) -> Noticed:
    """Starts a look if anything has changed. Only a changed file is worth a wait, of `patience` at most."""
    if call.caller.auth == "token":
        return Noticed()
    here = ledgers.here(call)
    unsure: dict[str, str] = {}
    is_late, waiting, unreadable = False, 0, 0
    for site in filter(None, [here, ledgers.elsewhere(call)]):
        ledger = ledgers.read(call, site)
        if ledger.roots and not (site.checkout and site.checkout.problem):
            then, now = call.store.values.get(site.seen), _seen(call, site, ledger)
            changed = {key for key, _ in then.files.items() ^ now.files.items()}
            has_moved = then.branch != now.branch and any(key.startswith(BRANCH) for key in ledger.lines)
            is_due = bool(changed or has_moved)
            # A long look would only slow the briefing down, so it starts afterwards.
            is_urgent = is_due and _estimate(ledger) <= patience
            thread = _begin(call.hub, site, is_urgent=is_urgent) if then != now else None
            if thread and is_due:
                thread.join(patience if is_urgent else 0)
                if thread.is_alive():
                    is_late, patience = True, 0
                    unsure |= _unsure(call, site, ledger, changed)
                ledger = ledgers.read(call, site)
            own = (TRUNK, BRANCH + site.branch, UNTRACKED + site.top)
            unreadable += sum(ledger.lines[key].problems for key in own if key in ledger.lines)
            unreadable += (site.key, site.top) in call.hub.state(_Looks).failed
        if site == here and not ledger.accepts(shared.FOLDER):
            waiting = sharing.count_waiting(call, site, ledger)
    project = call.projects.here
    if not call.rights.best(project.keys if project else None).allows("read-only"):
        waiting = unreadable = 0
    return Noticed(unsure, is_late, waiting, unreadable)


def _estimate(ledger: Ledger) -> float:
    return _SECONDS_A_MEMORY * sum(len(line.held) for line in ledger.lines.values())


def _unsure(call: Call, site: Site, ledger: Ledger, changed: set[str]) -> dict[str, str]:
    disk = Disk(site.top, call.hub.folder)
    words = dict.fromkeys(changed, "")
    for path in [one for one in reading.paths(disk, ledger) if file_key(one) in changed][:_GLANCED]:
        words[file_key(path)] += rewording.bare(disk.text(path))
    # A branch may only be behind the trunk. A rule held back can follow, but one given cannot be withdrawn.
    held = (one for line in ledger.lines.values() for one in line.held.items())
    return {id: words[mark[:4]] for id, mark in held if mark[:4] in words}


def aside(call: Call) -> frozenset[str]:
    """What is not given unasked in this checkout: other branches' own rules, and those that it took out."""
    project = call.projects.here
    checkout = call.projects.checkout_of(project) if project and call.caller.auth != "token" else None
    if not checkout or checkout.is_plain:
        return frozenset()
    site = ledgers.of(call, checkout)
    known = call.store.values.get(site.aside)
    others = {id for ids in known.own.values() for id in ids}.difference(known.own.get(site.branch, ()))
    ids = sorted(others.union(known.lacks.get(site.branch, ())))
    if not ids:
        return frozenset()
    # Every hook asks.
    looks, state = call.hub.state(_Looks), (ids, call.store.memories.revision())
    if (last := looks.aside)[0] != state:
        # The owner's, since the answer is kept for other callers. It only ever leaves memories out.
        everything = Selection(OWNER_RIGHTS)
        found = (one for some in batches(ids) for one in call.store.memories.by_id(everything, some).values())
        hidden = frozenset(one.id for one in found if one.writer.channel in FROM_FILES and not one.guard)
        last = looks.aside = state, hidden
    return last[1]


def _begin(hub: Hub, site: Site, *, is_urgent: bool) -> threading.Thread:
    looks, key = hub.state(_Looks), (site.key, site.top)
    with looks.lock:
        looks.again.add(key)
        if key not in looks.running:
            hurry = threading.Event()
            thread = threading.Thread(
                target=_work, args=(hub, looks, site, hurry), name="sources", daemon=True
            )
            looks.running[key] = thread, hurry
            thread.start()
        thread, hurry = looks.running[key]
    if is_urgent:
        hurry.set()
    return thread


def _work(hub: Hub, looks: _Looks, site: Site, hurry: threading.Event) -> None:
    key = site.key, site.top
    hurry.wait(_DEFERRED)
    while True:
        with looks.lock:
            if key not in looks.again:
                del looks.running[key]
                return
            looks.again.remove(key)
        try:
            with hub.store.database.lock("sources"):
                call = Call(hub, Caller(OWNER, IMPORT, "owner", site.top), "import.files", by_hub=True)
                # The checkout may have moved on since the session started.
                now = ledgers.here(call) if site.top else site
                if now and now.key == site.key and not (now.checkout and now.checkout.problem):
                    _look(call, now, ledgers.read(call, now), None)
            looks.failed.discard(key)
        except HubError as error:
            looks.failed.add(key)
            log.warning("Imported files could not be followed (%s). `hub import` says why.", error.code)
        except Exception:
            looks.failed.add(key)
            log.exception("Following imported files failed")
