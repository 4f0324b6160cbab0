"""Handoffs between sessions. A saved one is a memory. A draft is made from events when it is read."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Annotated, Final

from pydantic import Field

from hub import replies, times
from hub.errors import InvalidInput
from hub.gate import fields, views
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import READ, operation
from hub.model import Content, Json, Memory
from hub.operations.common.provenance import Provenance
from hub.projects import GLOBAL_SCOPE, Project
from hub.sessions import signatures
from hub.sessions.distil import steps
from hub.sessions.events import Event

TYPE = "checkpoint"
# In the order in which they give way. What is still to do goes last.
_LISTS: Final = ("files", "done", "notes", "blockers", "next")
_SESSIONS_TRIED = 5
# Of edits, and commands that do more than look: so many make a session worth handing over.
_STEPS, _STEPS_WITH_EDITS = 10, 3
_PAGE = 10
_RETRY = 60
_CLOCK_SKEW = 3600
_LONGEST_LINE = 400
_STILL_TO_DO = re.compile(
    r"(?im)(?:^|(?<=[.!] ))\W{0,6}(?:next(?: steps?)?|to ?do|remaining|still to do)\W{0,2}[:,]"
)

Steps = Annotated[tuple[Annotated[str, fields.text(2000)], ...], Field(max_length=50), fields.JSON_LIST]


class Handoff(fields.Request):
    goal: Annotated[str, fields.text(2000)] = arg(..., cli="GOAL", tool="What the work is for")
    done: Steps = arg((), "something that is finished", cli="--done TEXT", tool=True)
    next: Steps = arg(
        (),
        "a step that is still to do",
        cli="--next TEXT",
        tool="Steps that someone without this conversation can take",
    )
    blockers: Steps = arg((), "something in the way", cli="--blocker TEXT", tool=True)
    files: fields.Files = arg((), "a file that is involved", cli="--file PATH", tool=True)


class Wanted(fields.Request):
    project: fields.Location | None = fields.WRITE_PROJECT


def checked(content: str, data: Json, files: Sequence[str]) -> Json:
    """The `data` and `files` of a memory that is written as a checkpoint."""
    if data.keys() - Handoff.model_fields.keys():
        raise InvalidInput("A checkpoint's `data` takes only goal, done, next, blockers and files.")
    handoff = fields.parse(Handoff, {**data, "goal": data.get("goal") or content})
    return {"data": handoff.model_dump(mode="json", exclude={"files"}), "files": (*files, *handoff.files)}


@operation("checkpoint", READ)
def checkpoint(call: Call, request: Wanted) -> replies.Checkpoints:
    project = call.projects.to_read(request.project).project or GLOBAL_SCOPE
    return {"checkpoints": latest(call, project), "scope": views.scope_name(project)}


def _branches(call: Call, project: Project) -> tuple[str, ...] | None:
    """Those whose handoffs are the caller's: its own, and none. Outside a checkout, all are."""
    revision = call.projects.revision_of(project)
    if not any(revision.values()):
        return None
    return "", call.hub.scrubber.scrub(revision["branch"]).text


def last_saved(call: Call, project: Project) -> Memory | None:
    """One that a fast clock dated ahead must not hide all those that are saved after it."""
    branches = _branches(call, project)
    for until in (call.now + _CLOCK_SKEW, None):
        saved = call.visible(projects=project.keys, types=(TYPE,), until=until)
        offset = 0
        while page := call.store.memories.page(saved, limit=_PAGE, offset=offset):
            if own := [one for one in page if branches is None or one.body.branch in branches]:
                return own[0]
            offset += _PAGE
    return None


def retried(call: Call, body: Content, project: Project) -> Memory | None:
    last = last_saved(call, project)
    is_fresh = last and last.creator == call.caller.agent and call.now - last.created_at < _RETRY
    same = ("content", "detail", "data", "files", "domain", "private")
    return (
        last
        if last and is_fresh and all(getattr(last.body, one) == getattr(body, one) for one in same)
        else None
    )


def latest(call: Call, project: Project) -> list[replies.Checkpoint]:
    """The branch's last saved checkpoint, and then a draft of any later work there that left none."""
    saved = last_saved(call, project)
    found = [_view(call.show([saved])[0])] if saved else []
    slight: Sequence[Event] = ()
    for session in _sessions(call, project):
        if saved and _covers(saved, session):
            if max(one.at for one in session) <= saved.created_at:
                break
        elif _is_substantial(session):
            return [*found, call.mask(_draft(session))]
        elif not slight and (not saved or any(one.files for one in session)):
            slight = session
    return [*found, call.mask(_draft(slight))] if slight else found


def _sessions(call: Call, project: Project) -> Iterator[list[Event]]:
    """The latest few that worked on the branch, and then the latest that changed files there."""
    branches, provenance = _branches(call, project), Provenance(call.hub)
    tried = set()
    for edited in (False, True) if project.key else ():
        for worker in call.store.events.workers(project.keys, _SESSIONS_TRIED, branches, edited=edited):
            if worker not in tried:
                tried.add(worker)
                session: list[Event] = []
                for events in provenance.readable(call, project, worker):
                    if _is_substantial(session := _on(branches, events)):
                        break
                if any(map(_is_work, session)) and any(map(_is_told, session)):
                    yield session


def _on(branches: Collection[str] | None, session: list[Event]) -> list[Event]:
    """A turn belongs to the branch of its last change, since many begin by making one."""
    if branches is None:
        return session
    turns: list[list[Event]] = [[]]
    for event in session:
        turns += [[]] if event.kind == "prompt" else []
        turns[-1].append(event)
    kept: list[Event] = []
    for turn in filter(None, turns):
        last = ([one for one in turn if one.files] or turn)[-1]
        if last.branch in branches:
            kept += [one for one in turn if one.branch in branches or one.kind in ("prompt", "reply")]
        else:
            kept += [one for one in turn if one.files and one.branch in branches]
    return kept


def _is_substantial(session: Sequence[Event]) -> bool:
    """A look around, one small edit or a lone commit hands nothing over."""
    needed = _STEPS_WITH_EDITS if any(map(steps.edited, session)) else _STEPS
    done = (one for one in reversed(session) if steps.effect(one) != "look")
    return len(list(islice(done, needed))) == needed


def _is_work(event: Event) -> bool:
    return event.kind == "shell" or bool(event.files)


def _is_told(event: Event) -> bool:
    """A draft of commands that went well, and of nothing else, would be empty."""
    return event.kind in ("prompt", "reply", "commit") or bool(event.files or event.failed)


def _covers(saved: Memory, session: Sequence[Event]) -> bool:
    """It was saved after the session's work, or by its agent in the turn that did the last of it."""
    worked = max((one.at for one in session if _is_work(one)), default=0)
    asked = max((one.at for one in session if one.kind == "prompt" and one.at <= worked), default=worked)
    return saved.created_at >= (asked if saved.creator == session[0].agent else worked)


def _view(memory: replies.Memory) -> replies.Checkpoint:
    # A correction or an import may have left any shape in `data`.
    data = memory.get("data", {})
    goal = str(data.get("goal") or memory["content"])

    def listed(name: str) -> list[str]:
        given = data.get(name) or []
        return list(map(str, given if isinstance(given, list) else [given]))

    return {
        "id": memory["id"],
        "drafted": False,
        "at": memory["created_at"],
        "agent": memory["agent"],
        "session": memory.get("session", ""),
        "branch": memory.get("branch", ""),
        "goal": goal,
        "notes": [text for text in (memory["content"], memory.get("detail")) if text and text != goal],
        "done": listed("done"),
        "next": listed("next"),
        "blockers": listed("blockers"),
        "files": memory.get("files", []),
    }


def _draft(session: Sequence[Event]) -> replies.Checkpoint:
    prompts = [one for one in session if one.kind == "prompt"]
    answers = [one for one in session if one.kind == "reply"]
    # "Hi" and "go on" are no goals.
    requests = [one for one in prompts if len(one.text) >= 15] or prompts
    said, *to_do = _STILL_TO_DO.split(answers[-1].text, 1) if answers else [""]
    is_cut_off = bool(prompts) and not (answers and answers[-1].at >= prompts[-1].at)
    last_runs = {one.command: one for one in session if one.kind == "shell"}
    # An error that an earlier turn left behind has usually been worked around.
    since = prompts[-1].at if prompts else 0
    failing = [one for one in last_runs.values() if one.failed and one.at >= since]
    last = session[-1]
    draft: replies.Checkpoint = {
        "id": last.id,
        "drafted": True,
        "at": times.iso(last.at),
        "agent": last.agent,
        "session": last.session,
        "branch": next(one.branch for one in reversed(session) if _is_work(one)),
        "goal": _line(requests[0].text) if requests else "Not recorded",
        "notes": [f"Last request: {one.text}" for one in requests[1:][-1:]],
        "done": [
            f"Committed {one.commit[:7]}: {one.text.splitlines()[0]}"
            for one in session
            if one.kind == "commit"
        ][-5:]
        + ([f"Last reply: {said}"] if said.strip() else []),
        "next": [*to_do, *(["The last request was not answered."] if is_cut_off else [])],
        "blockers": [
            f"`{one.command[:150]}` failed: {signatures.error_line(one.output)}" for one in failing[-3:]
        ],
        "files": list(dict.fromkeys(file for one in reversed(session) for file in one.files))[:20],
    }
    for name in _LISTS:
        draft[name] = [_line(item) for item in draft[name] if item.strip()]
    return draft


def _line(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_LINE else text[:_LONGEST_LINE].rpartition(" ")[0] + " …"


def shortened(view: replies.Checkpoint) -> replies.Checkpoint | None:
    """With one item fewer, or None if only the goal is left."""
    short: replies.Checkpoint = {**view, "left_out": view.get("left_out", 0) + 1}
    for name in _LISTS:
        if view[name]:
            short[name] = view[name][:-1]
            return short
    return None
