"""The one operation behind every hook: it keeps the event, and answers with what the agent should know."""

import os
import time
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import asdict, replace
from typing import Annotated, Literal, cast

from pydantic import Field

from hub import replies, times
from hub.errors import HubError, Refused
from hub.gate import fields, running, views
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.hub import Hub
from hub.gate.running import ANYONE, operation
from hub.model import Caller, Json, new_id
from hub.operations.common import triggers
from hub.operations.past import commits
from hub.operations.search import reader
from hub.operations.sessions import actions, briefing, consent, distilling, giving, injection, reminder
from hub.operations.sources import following
from hub.projects import GLOBAL_SCOPE
from hub.sessions import events, signatures, spool
from hub.sessions.events import Event
from hub.vocabulary import MAX_CAPTURED, OWNER, agent_name

Captured = Annotated[str, fields.text(MAX_CAPTURED, blank=True)]
_TEXTS = ("text", "command", "output", "files", "branch", "commit", "delivery")
_CATCH_UP = 0.5
_ABANDONED_AFTER = 60
_REMINDED_ON = ("prompt", "shell", "tool")
_replaying = ContextVar("replaying", default=False)


class Report(fields.Request):
    # `start`, `compact` and `stop` are moments of a session, and `before` is a call that has yet to run.
    # None of them is kept.
    kind: Literal["prompt", "start", "before", "shell", "tool", "reply", "commit", "compact", "stop"]
    at: float | None = None
    # The client's own id for the event.
    delivery: Captured = ""
    text: Captured = ""
    command: Captured = ""
    output: Captured = ""
    failed: bool | None = None
    # Those edited, or about to be.
    files: fields.Files = ()
    # Neither of these two is kept: the files that a tool read, and where a command runs.
    read: fields.Files = ()
    folder: fields.Location = ""
    branch: fields.Location = ""
    commit: fields.Location = ""
    # The model has lost its context, as after a compaction.
    afresh: bool = False
    # For how many seconds the hook waits for text to inject. 0 if it cannot use any.
    wait: Annotated[float, Field(ge=0)] = 60


class Listing(fields.Request):
    project: fields.Location | None = fields.READ_PROJECT
    agent: fields.Label | None = arg(None, "only from this agent", cli="--agent NAME")
    limit: Annotated[int, Field(ge=1, le=10_000)] = fields.limit(30)


class Clearing(fields.Request):
    project: fields.Location | None = fields.READ_PROJECT
    dry_run: bool = False


# `_keep` scrubs the texts, so that what must not be stored can still be answered.
@operation("hook", ANYONE, verbatim=(*_TEXTS, "read", "folder"), internal=True)
def hook(call: Call, request: Report) -> replies.Hooked:
    caller = replace(call.caller, session=call.hub.scrubber.scrub(call.caller.session).text)
    if request.kind == "before":
        # The owner set each guard, so neither `inject` nor an exclusion from capture turns one off.
        given = _given(call, caller, request)
        reason = actions.denial(call, given, _action(call, request)) if request.wait else ""
        return {"stored": False, "context": "", "deny": reason}
    if (
        request.kind == "shell"
        and request.failed is None
        and signatures.looks_failed(request.output, request.command)
    ):
        request = request.model_copy(update={"failed": True})
    if request.kind in ("start", "prompt", "reply", "stop"):
        # The briefing and the distiller need what is still in the spool.
        ingest(call.hub, _CATCH_UP)
    keeps = _keeps(call)
    stored = keeps and _keep(call, caller, request)
    if keeps and request.kind in ("reply", "stop", "commit"):
        distilling.schedule(call.hub, caller)
    given = _given(call, caller, request)
    context = _answer(call, given, request)
    if stored and request.wait and request.kind in _REMINDED_ON and call.hub.settings.capture.inject:
        context = "\n".join(filter(None, [context, reminder.due(call, given)]))
    return {"stored": stored, "context": context, "deny": ""}


def _keeps(call: Call) -> bool:
    caller = call.caller
    project = call.projects.here or GLOBAL_SCOPE
    checkout = call.projects.checkout_of(project)
    return call.projects.may_capture(project) and consent.captures(call.hub, caller, project, checkout)


def _keep(call: Call, caller: Caller, request: Report) -> bool:
    kind = request.kind
    if kind in ("start", "before", "compact", "stop") or not (request.text or request.command):
        return False
    if request.read and not (request.files or request.command):
        return False
    project = call.projects.here or GLOBAL_SCOPE
    values = {"branch": "", "commit": "", **call.projects.revision_of(project)}
    values |= request.model_dump(include=set(_TEXTS), exclude_defaults=True)
    files = tuple(dict.fromkeys(call.projects.relative(project, file) for file in request.files))
    try:
        clean = events.capped(call.scrub({"text": "", **values, "files": files}))
    except Refused as error:
        call.events.append(("refused", error.message))
        return False
    delivery = clean.pop("delivery", "")
    at = min(request.at or call.now, call.now)
    event = Event(
        new_id(), at, caller.agent, caller.session, project.key, kind, failed=request.failed, **clean
    )
    return call.store.events.add(event, delivery, caller.auth)


def _given(call: Call, caller: Caller, request: Report) -> giving.Given:
    # Another machine's clock says nothing about how long its hook has waited.
    began = call.now if caller.auth == "token" else request.at or call.now
    return giving.Given(call, caller.session, began + request.wait)


def _action(call: Call, request: Report) -> triggers.Action:
    return triggers.action(
        call,
        call.projects.here,
        read=request.read,
        edited=request.files,
        command=request.command,
        folder=request.folder,
    )


def _answer(call: Call, given: giving.Given, request: Report) -> str:
    if request.afresh or request.kind == "compact":
        given.reset()
    reader.follow(call, given.session, request.kind)
    if not call.hub.settings.capture.inject or not request.wait or time.time() > given.deadline:
        if request.kind == "start":
            following.notice(call, 0)
        return ""
    match request.kind:
        case "start":
            return briefing.at_start(call, given)
        case "prompt":
            return injection.on_prompt(call, given, request.text)
        case "shell":
            fixes = injection.on_failure(call, given, request.command, request.output, request.failed)
            return "\n".join(filter(None, [fixes, actions.after(call, given, _action(call, request))]))
        case "tool" if request.read or request.files:
            return actions.after(call, given, _action(call, request))
    return ""


@operation("events", OWNER)
def listing(call: Call, request: Listing) -> replies.Events:
    scope = call.projects.to_read(request.project)
    equal = {"agent": request.agent.lower()} if request.agent else {}
    found = call.store.events.recent(scope.project.keys if scope.project else None, request.limit, **equal)
    shown = [
        {
            **asdict(one),
            "at": times.iso(one.at),
            "project": views.project_name(call.projects.known, one.project),
        }
        for one in found
    ]
    return {"events": [call.mask(cast(replies.Event, view)) for view in shown]}


@operation("events.clear", OWNER)
def clear(call: Call, request: Clearing) -> replies.Cleared:
    ingest(call.hub)
    project = call.projects.to_read(request.project).project
    status = "preview" if request.dry_run else "cleared"
    with call.store.database.lock("past"):
        ids = [one.id for one in call.store.events.all() if project is None or one.project in project.keys]
        everywhere = call.store.past.shelves().items()
        shelves = [number for number, one in everywhere if project is None or one.project in project.keys]
        passages = call.store.past.count(shelves)
        if (ids or shelves) and not request.dry_run:
            call.store.flags.set("purge", new_id())
            commits.stop(call.hub, project)
            call.store.events.remove(ids)
            call.store.past.forget_marks()
            call.store.past.clear(shelves)
            call.store.flags.set("purge", new_id())
    if not request.dry_run:
        call.store.purge()
    scope = views.scope_name(project) if project else "all projects"
    return {"status": status, "count": len(ids), "passages": passages, "scope": scope}


def ingest(hub: Hub, seconds: float = 30) -> None:
    """Takes in what hooks spooled, through the gate, as the agent that sent it."""

    def replay(sent: Json, arguments: Json) -> None:
        caller = Caller(**{**sent, "agent": agent_name(sent["agent"])}, auth="launch")
        try:
            running.run(hub, caller, "hook", arguments)
        except Refused:
            # One that a limited agent sent under another's name is logged, and must not wait for ever.
            if set(caller.shell) <= {caller.agent}:
                raise

    if _replaying.get() or not spool.waiting(hub.folder):
        return
    outside = _replaying.set(True)
    try:
        # Broken settings must stop this here, or each event would be dropped as unreadable.
        hub.reload()
        spool.drain(hub.folder, replay, seconds)
    except HubError:
        pass  # The events go on waiting, and `hub doctor` names both them and the cause.
    finally:
        _replaying.reset(outside)


def expire(hub: Hub) -> None:
    settings = hub.settings.capture
    hub.store.events.trim(time.time() - settings.days * times.DAY, settings.max_events)
    hub.store.past.follow_events()
    for path in spool.unfinished(hub.folder):
        with suppress(OSError):
            if time.time() - os.path.getmtime(path) > _ABANDONED_AFTER:
                spool.discard(path)
