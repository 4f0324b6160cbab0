"""Distils captured sessions in the background, and promotes what it finds as the agent that worked there."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import inf
from pathlib import Path
from typing import NamedTuple, get_args

from hub import replies
from hub.errors import HubError, InvalidInput, Refused
from hub.gate import fields, running, views
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.hub import Hub
from hub.model import Caller
from hub.operations.common import likeness
from hub.operations.past import keeping
from hub.operations.sessions import material, promotion
from hub.operations.sessions.allowance import Allowance
from hub.sessions import distil
from hub.sessions.distil import asking, headless, llm, providers
from hub.sessions.distil.candidate import clip, numbered
from hub.sessions.events import Event
from hub.store.sessions import Job, Queue
from hub.vocabulary import DEFAULT_DOMAIN, MANAGED_TYPES, OWNER

log = logging.getLogger(__name__)

# How long `hub distil` waits for the work to end.
_PATIENCE = 20
_MOST_KNOWN, _LONGEST_KNOWN = 20, 300
_MOST_SESSIONS = 200


class Indexed(fields.Request):
    project: fields.Location | None = fields.READ_PROJECT
    since: fields.Time | None = arg(
        None, "only sessions from this date, or a span back such as 30d", cli="--since WHEN"
    )
    dry_run: bool = False


class _Read(NamedTuple):
    """How far the rules have read a session."""

    # The id of the event that had been stored last.
    last: str
    began: float
    terms: object


@dataclass
class _Worker:
    thread: threading.Thread | None = None
    wanted: bool = False
    # When the owner last ran `hub distil`, which does not wait for sessions to be quiet.
    asked_at: float = 0
    problem: str = ""
    outcomes: Counter[str] = field(default_factory=Counter)
    lock: threading.Lock = field(default_factory=threading.Lock)
    client: headless.Runner = field(default_factory=headless.Runner)
    is_closed: bool = False
    read: dict[str, _Read] = field(default_factory=dict)

    def close(self) -> None:
        self.is_closed = True
        self.client.close()


def schedule(hub: Hub, caller: Caller) -> None:
    """Returns once the session is noted on disk."""
    _enqueue(hub, "rules", caller)
    _wake(hub)


def resume(hub: Hub) -> None:
    """Takes up what a restart, a failure or the daily cap left."""
    if any(hub.store.sessions.waiting(queue, 1) for queue in get_args(Queue)):
        _wake(hub)


def wait(hub: Hub, seconds: float) -> bool:
    """False if work still goes on after that long."""
    if thread := hub.state(_Worker).thread:
        thread.join(seconds)
    return not (thread and thread.is_alive())


@running.operation("distil", OWNER)
def run(call: Call, request: fields.Request) -> replies.Distilled:
    before = call.hub.state(_Worker).outcomes.copy()
    call.hub.state(_Worker).asked_at = time.time()
    with call.store.database.lock("distil", 0) as is_idle:
        if is_idle:
            Allowance(call.hub).end_pause()
    resume(call.hub)
    if not wait(call.hub, _PATIENCE):
        call.notes.append("It goes on in the background.")
    return {**status(call, request), "promoted": dict(call.hub.state(_Worker).outcomes - before)}


@running.operation("distil.sessions", OWNER)
def indexed(call: Call, request: Indexed) -> replies.Counted:
    """Puts in line the indexed sessions that the LLM has not read, the latest first."""
    hub = call.hub
    if hub.settings.distil.llm == "none":
        raise InvalidInput(
            "Indexed sessions are distilled by an LLM, and none is turned on.",
            'Set `llm` under [distil] in config.toml, such as `llm = "claude"`.',
        )
    keeping.catch_up(hub)
    project = call.projects.to_read(request.project).project
    everywhere = hub.store.past.shelves().items()
    shelves = [number for number, one in everywhere if project is None or one.project in project.keys]
    callers = (
        Caller(agent, "hook", auth, project=project.key if project else "", session=session)
        for agent, auth, session in hub.store.past.sessions(shelves, request.since or 0)
    )
    unread = [one for one in callers if material.from_past(hub, one).unread]
    for caller in () if request.dry_run else unread:
        _enqueue(hub, "past", caller)
    scope = views.scope_name(project) if project else "all projects"
    return {"status": "preview" if request.dry_run else "queued", "count": len(unread), "scope": scope}


@running.operation("distil.status", OWNER)
def status(call: Call, request: fields.Request) -> replies.Distilling:
    hub, settings = call.hub, call.hub.settings.distil
    waiting = len(hub.store.sessions.waiting("rules"))
    reply: replies.Distilling = {
        "waiting": waiting,
        "problem": hub.state(_Worker).problem or None,
        "llm": None,
    }
    if settings.llm != "none":
        about: replies.Llm = {
            "provider": settings.llm,
            "model": settings.model or "its default model",
            "url": (settings.program or settings.llm) if _is_client(hub) else providers.address(settings),
            "waiting": len(hub.store.sessions.waiting("llm")) + len(hub.store.sessions.waiting("past")),
            **Allowance(hub).describe(),
        }
        reply["llm"] = call.mask(about)
    return reply


def _enqueue(hub: Hub, queue: Queue, caller: Caller) -> None:
    """What is not scrubbed says whose session it is, and in which project, so it stays as it is."""
    scrub, checkout = hub.scrubber.scrub, caller.checkout
    checkout = checkout and replace(checkout, branch=scrub(checkout.branch).text)
    hub.store.sessions.enqueue(queue, replace(caller, session=scrub(caller.session).text, checkout=checkout))


def _wake(hub: Hub) -> None:
    worker = hub.state(_Worker)
    with worker.lock:
        worker.wanted = True
        if worker.thread is None:
            # The hub need not wait for it when it stops, since the backlog keeps what is unfinished.
            worker.thread = threading.Thread(target=_work, args=(hub, worker), name="distil", daemon=True)
            worker.thread.start()


def _work(hub: Hub, worker: _Worker) -> None:
    more = False
    while True:
        with worker.lock:
            if worker.is_closed or not (worker.wanted or more):
                worker.thread = None
                return
            worker.wanted = False
        worker.problem, more = "", False
        try:
            with hub.store.database.lock("distil"):
                hub.reload()
                for job in hub.store.sessions.waiting("rules"):
                    _apply_rules(hub, job)
                # One call, and then the rules again, so that a slow LLM does not hold them up for long.
                more = _consult(hub)
        except Exception as error:  # noqa: BLE001
            _report(worker, error)


def _report(worker: _Worker, error: Exception) -> None:
    log.error("Distillation failed", exc_info=error)
    is_ours = isinstance(error, HubError)
    worker.problem = (
        str(error) if is_ours else f"It failed unexpectedly ({type(error).__name__}). See hub.log."
    )


def _apply_rules(hub: Hub, job: Job) -> None:
    """Takes up the session where it left off, so that a stop costs the same however long it has run."""
    caller, store, worker = job.caller, hub.store, hub.state(_Worker)
    try:
        last, terms = store.events.last_added(), _terms(hub, caller)
        read = worker.read.pop(who := repr(replace(caller, checkout=None)), None)
        read = read if read and read.terms == terms else None
        since = store.events.added_since(caller.agent, caller.session, read.last) if read else 0
        events = material.captured(hub, caller, since)
        began = min([one.at for one in events[:1]] + ([read.began] if read else []), default=inf)
        candidates = [one for one in distil.by_rules(events) if one.event.at >= since]
        if candidates:
            store.sessions.note_captured(caller.agent, caller.session, began)
        _promote(hub, caller, candidates, by_llm=False)
        _fold(hub, caller, events, began)
    except Exception as error:  # noqa: BLE001
        # It stays in the backlog, and must not hold up the other sessions.
        _report(worker, error)
        return
    worker.read[who] = _Read(last, began, terms)
    if len(worker.read) > _MOST_SESSIONS:
        del worker.read[next(iter(worker.read))]
    if events and hub.settings.distil.llm != "none":
        _enqueue(hub, "llm", caller)
    store.sessions.finish(job)


def _terms(hub: Hub, caller: Caller) -> object:
    """When any of this changes, what was left out or refused may no longer be."""
    return hub.settings, hub.scrubber, hub.rights(caller.agent, caller.auth), hub.store.sessions.reverts()


def _fold(hub: Hub, caller: Caller, events: Sequence[Event], began: float) -> None:
    rights, known = hub.rights(caller.agent, caller.auth), hub.projects()
    for key in {event.project for event in events}:
        # Tidying is not worth a place in the review queue.
        if rights.decide(known.get(key).keys, DEFAULT_DOMAIN).allows("read-write"):
            running.run(hub, caller, "distil.fold", {"project": key, "since": began}, by_hub=True)


def _promote(hub: Hub, caller: Caller, candidates: Sequence[distil.Candidate], *, by_llm: bool) -> None:
    for number, candidate in numbered(candidates):
        event = candidate.event
        key = promotion.candidate_key(caller.agent, event.id, number, by_llm=by_llm)
        if hub.store.sessions.settled("promoted", key):
            continue
        arguments = {**candidate.dump(), "number": number, "project": event.project, "by_llm": by_llm}
        try:
            outcome = running.run(hub, caller, "distil.promote", arguments, by_hub=True)["status"]
        except (InvalidInput, Refused) as error:
            # A broken settings file is no verdict on the candidate.
            hub.reload()
            log.warning("A distilled memory was refused: %s", error.message)
            outcome = "refused"
        hub.state(_Worker).outcomes[outcome] += 1


def _next_idle(hub: Hub) -> Job | None:
    """A session is read in one piece once it is quiet, since a later turn often undoes an earlier one."""
    settings = hub.settings.distil
    quiet = max(time.time() - settings.idle_minutes * 60, hub.state(_Worker).asked_at)
    for job in hub.store.sessions.waiting("llm"):
        last = hub.store.events.recent(None, 1, agent=job.caller.agent, session=job.caller.session)
        if settings.llm == "none" or not last or last[0].at <= quiet:
            return job
    return None


def _known(hub: Hub, caller: Caller, events: Sequence[Event]) -> list[str]:
    """The project's memories that are nearest to what was said, if every agent there may read them."""
    call = Call(hub, caller, "distil")
    found: dict[str, None] = {}
    for event in [one for one in events if one.kind in ("prompt", "reply")][-_MOST_KNOWN:]:
        keys = call.projects.known.get(event.project).keys
        selection = call.visible(projects=keys, domain=DEFAULT_DOMAIN, without_types=MANAGED_TYPES)
        near = [one.memory for one in likeness.nearest(call, "", event.text, selection)]
        found |= {one.body.content: None for one in near if not one.body.private and len(one.revisions) == 1}
    # Cut after the scrub, which could miss half a secret.
    return [clip(hub.scrubber.scrub(text).text, _LONGEST_KNOWN) for text in list(found)[:_MOST_KNOWN]]


def _is_client(hub: Hub) -> bool:
    return hub.settings.distil.llm in headless.CLIENTS


def _asker(hub: Hub) -> Callable[[str, str], str]:
    """A missing key or program fails here, before a call is spent."""
    settings = hub.settings.distil
    if _is_client(hub):
        headless.program(settings)
        return partial(hub.state(_Worker).client.complete, settings, Path(hub.folder, headless.FOLDER))
    return partial(providers.complete, settings, providers.key_of(settings))


def _consult(hub: Hub) -> bool:
    """Puts one batch of events to the LLM. True if there may be more to do now."""
    sessions, settings = hub.store.sessions, hub.settings.distil
    # Today's work goes before the past.
    queue: Queue = "llm" if (job := _next_idle(hub)) else "past"
    job = job or next(iter(sessions.waiting("past", 1)), None)
    if job is None:
        return False
    gather = partial(material.from_hooks if queue == "llm" else material.from_past, hub, job.caller)
    if settings.llm == "none" or not (given := gather()).unread:
        sessions.finish(job)
        return True
    allowance, batch = Allowance(hub), asking.next_batch(given.unread, providers.room(settings))
    if not allowance.is_open:
        return False
    caller, ruled = job.caller, distil.by_rules(given.events)
    if queue == "past":
        caller = replace(caller, project="")
        new = (
            one
            for one in ruled
            if not promotion.was_captured(hub, caller.agent, caller.session, one.event.at)
        )
        _promote(hub, caller, list(new), by_llm=False)
    try:
        ask = _asker(hub)
        question = asking.question(
            batch, _known(hub, caller, batch), lambda text: hub.scrubber.scrub(text).text
        )
        allowance.spend()
        found = llm.candidates(ask(asking.INSTRUCTIONS, question), batch, ruled)
    except providers.Failure as failure:
        if not hub.state(_Worker).is_closed:
            allowance.failed(failure)
            # To the end of the line, in case it is this session that the model cannot answer.
            _enqueue(hub, queue, job.caller)
        return False
    # The owner may have erased some while the LLM was at work.
    kept = {event.id for event in gather().events}
    _promote(hub, caller, [one for one in found if one.event.id in kept], by_llm=True)
    sessions.settle("consulted", *{mark for event in batch for mark in given.marks[event.id]})
    allowance.succeeded()
    return True
