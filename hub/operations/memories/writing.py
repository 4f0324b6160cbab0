"""Saving a memory."""

import math
import posixpath
import re
from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from hub import replies, times
from hub.errors import InvalidInput
from hub.gate import fields, views
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import WRITE, operation
from hub.model import SINGLE_LABELS, Content, Feedback, Memory, Screened, digest, joined_labels, new_id
from hub.operations.common import anchors, checkpoints, domains, folders, likeness, triggers
from hub.operations.memories.editing import DEFAULT_LIFETIMES, require_reach, supersede_entry
from hub.operations.memories.labels import Labelled
from hub.projects import Project
from hub.vocabulary import DEFAULT_DOMAIN, DEFAULT_TYPE, MANAGED_TYPES, MOST_CONFIDENCE, TYPES

# A repeat that brings another value for one of these says something new.
_NOT_MERGED = (*SINGLE_LABELS, "ref", "created_at", "valid_from", "valid_to")


class NewMemory(Labelled):
    type: fields.Type = arg(DEFAULT_TYPE, plain=True)
    domain: fields.Domain = arg(DEFAULT_DOMAIN, cli="--domain D", tool="Area, such as work or health")
    source: fields.Source | None = arg(
        None, "{choices} (default: stated)", cli="--source S", tool="stated: the user said so"
    )
    confidence: fields.Confidence | None = Field(
        None, description="0 to 1. An agent gets at most 0.99, as by confirming it"
    )
    permanence: fields.Permanence = arg(
        "active", "canonical (pinned), active, ephemeral or archived", cli="--permanence P"
    )
    created_at: fields.Time | None = Field(
        None, description="When it was learnt. History, the log and revert go by when it was saved"
    )
    valid_from: fields.Time | None = arg(None, cli="--valid-from WHEN", tool="When it became true")
    valid_to: fields.FutureTime | None = arg(
        None, "when it stops being true: a date, or a span such as 6mo", cli="--valid-to WHEN"
    )
    session: fields.Label = Field("", description="The conversation that it comes from")
    ref: fields.Location = Field("", description="Its id in the source")


class Statement(NewMemory):
    type: Annotated[str, fields.choice((*TYPES, checkpoints.TYPE))] = arg(
        DEFAULT_TYPE,
        "one of: {choices}",
        cli="--type T",
        tool="checkpoint: a handoff, when you stop mid-task",
    )
    supersedes: Annotated[
        tuple[fields.Id, ...], Field(max_length=fields.MAX_IDS), fields.LIST, fields.DISTINCT
    ] = arg(
        (),
        "a memory that was true until this one",
        cli="--supersedes ID",
        tool="Ids of memories that were true until now",
    )


class NewCheckpoint(checkpoints.Handoff):
    project: fields.Location | None = fields.WRITE_PROJECT


@operation("checkpoint.save", WRITE)
def save_checkpoint(call: Call, request: NewCheckpoint) -> replies.Written:
    data = request.model_dump(mode="json", exclude={"project"})
    given = {"content": request.goal, "type": checkpoints.TYPE, "data": data, "project": request.project}
    return remember(call, fields.parse(Statement, given))


@operation("remember", WRITE)
def remember(call: Call, request: Statement) -> replies.Written:
    """Never drops text: only an exact repeat is folded into the memory that exists."""
    project = call.projects.to_write(request.project)
    call.permit(project, request.domain)
    is_checkpoint = request.type == checkpoints.TYPE
    if is_checkpoint:
        request = request.model_copy(update=checkpoints.checked(request.content, request.data, request.files))
    body = compose(call, request, project)
    call.expect(body)
    # Its files say better what it is about.
    is_placed = project == call.projects.here and not (is_checkpoint or body.files)
    if is_placed and (place := folders.place(call)) and place.folder:
        body = body.model_copy(update={"folder": place.folder})
    # A checkpoint says how things stand now, so only a retry repeats one.
    repeated = checkpoints.retried if is_checkpoint else _exact_repeat

    def still_new() -> None:
        if first := repeated(call, body, project):
            raise _Overtaken(first)

    try:
        return _save(call, request, project, body, repeated(call, body, project), still_new)
    except _Overtaken as overtaken:
        return _save(call, request, project, body, overtaken.first, still_new)


def note_if_unplaced(call: Call) -> None:
    """A note on one project's code would otherwise reach every other project, and nobody would know."""
    if call.caller.channel in ("stdio", "http") and call.projects.here is None:
        call.notes.append(
            "Your tool names no project, so this goes to global memory. If it is about one project, forget "
            "it and save it again with `project` set to the full path of that project's folder."
        )


class _Overtaken(Exception):
    """The same text landed while this write waited for its turn, as when a retry meets its first try."""

    def __init__(self, first: Memory) -> None:
        self.first = first


def _save(
    call: Call,
    request: Statement,
    project: Project,
    body: Content,
    same: Memory | None,
    still_new: Callable[[], None],
) -> replies.Written:
    is_checkpoint = request.type == checkpoints.TYPE
    id = same.id if same else new_id()
    entries = _reinforcement(call, same, body) if same else [call.entry(id, "content", body)]
    outdated = [memory for memory in map(call.editable, request.supersedes) if memory.id != id]
    for memory in outdated:
        require_reach(call, memory, body)
    entries += [
        supersede_entry(call, memory, id, request.valid_from or request.created_at or call.now)
        for memory in outdated
    ]
    reply: replies.Written = {
        "id": id,
        "status": call.commit(entries, "reinforced" if same else "created", None if same else still_new),
        "project": project.name if project.key else None,
        "scope": views.scope_name(project),
    }
    if body.expires_at and not is_checkpoint:
        reply["expires_at"] = body.expires_at
    # `6m` is minutes, and its writer may have meant months.
    if body.valid_from:
        reply["valid_from"] = body.valid_from
    if body.valid_to:
        reply["valid_to"] = body.valid_to
    if request.domain != DEFAULT_DOMAIN and request.domain in domains.archived(call):
        call.notes.append("Its domain is archived, so it is found only when that domain is asked for.")
    if outdated:
        reply["superseded"] = [memory.id for memory in outdated]
    if reply["status"] == "created" and not is_checkpoint and (related := _related(call, id, body)):
        reply["related"] = related
    call.notes += call.hub.indexer.notes()
    if not same and request.project is None and request.type != "preference":
        note_if_unplaced(call)
    return reply


def _related(call: Call, id: str, body: Content) -> list[replies.Hint]:
    with likeness.after_saving(call):
        return likeness.hints(call, id, body.content, body.project)
    return []


def compose(call: Call, request: NewMemory, project: Project) -> Content:
    """The body for a request, with what the connection says about where it was written."""
    files = (
        tuple(dict.fromkeys(call.projects.relative(project, file) for file in request.files))
        if request.type in MANAGED_TYPES
        else triggers.placed(call, project, request.files)
    )
    lifetime = request.ttl or (
        DEFAULT_LIFETIMES.get(request.type) if request.permanence != "canonical" else None
    )
    if request.valid_to is not None and request.valid_to < (request.valid_from or 0):
        raise InvalidInput("`valid_to` is before `valid_from`.", "Swap them.")
    if request.created_at is not None and request.created_at > call.now + times.DAY:
        raise InvalidInput(
            "`created_at` is in the future.", "Use `valid_from` for what is yet to become true."
        )
    latest, most = (math.inf, 1.0) if call.caller.is_owner else (call.now, MOST_CONFIDENCE)
    if (request.confidence or 0) > most:
        call.notes.append(f"Its `confidence` is {most}, the most that confirming it would give.")
    moments = {
        # A date ahead would put it before all that others save until then.
        "created_at": request.created_at and min(request.created_at, latest),
        "valid_from": request.valid_from,
        "valid_to": request.valid_to,
        "expires_at": lifetime and call.now + lifetime,
    }
    values = {
        **request.model_dump(include=Content.model_fields.keys() - moments.keys()),
        **{name: times.iso(moment) for name, moment in moments.items() if moment is not None},
        "confidence": request.confidence and min(request.confidence, most),
        "project": project.key,
        "files": files,
        "anchors": anchors.fingerprints(call, project, files),
        # Left out unless it was given, so that the to-do list can ask for one.
        "type": request.type if "type" in request.model_fields_set else None,
        "source": request.source or ("stated" if call.caller.is_owner else "observed"),
        "session": request.session or call.caller.session,
        **call.projects.revision_of(project),
    }
    return Content.model_validate(
        {name: value for name, value in values.items() if value or isinstance(value, float)}
    )


def _exact_repeat(call: Call, body: Content, project: Project) -> Memory | None:
    """Only one that the writer can see, with the same readers: any other would leak or hide the text."""
    nearby = call.visible(projects=project.keys, domain=body.domain, without_types=MANAGED_TYPES)
    for memory in call.store.memories.alike(nearby, [digest(body.text)]):
        old = memory.body
        own = not body.private or memory.creator == call.caller.agent
        kept = all(not value or value == getattr(old, name) for name, value in body if name in _NOT_MERGED)
        if (
            own
            and kept
            and body.when in joined_labels([old, body])["when"]
            and _spaced(old.text) == _spaced(body.text)
            and (body.type in (old.type, DEFAULT_TYPE) or "type" not in old.model_fields_set)
            and old.private == body.private
            and (old.expires_at is None) == (body.expires_at is None)
        ):
            return memory
    return None


def _spaced(text: str) -> str:
    """Line breaks and indentation can carry meaning. A doubled space does not."""
    return re.sub(r"(?<=\S)[ \t]+", " ", text)


def _reinforcement(call: Call, memory: Memory, repeat: Content) -> list[Screened]:
    old = memory.body
    # Saying a thing again may pin it, as `pin` would. Only its author can make it fade that way.
    is_theirs = call.caller.is_owner or memory.creator == call.caller.agent
    is_taken = repeat.permanence == "canonical" or (is_theirs and repeat.permanence != "active")
    if not is_taken and repeat.permanence not in ("active", memory.permanence):
        call.notes.append("Another agent saved it first, so its `permanence` stays.")
    merged = {
        **joined_labels([old, repeat]),
        "type": old.type if repeat.type == DEFAULT_TYPE else repeat.type,
        "permanence": repeat.permanence if is_taken else old.permanence,
        "expires_at": max(filter(None, (old.expires_at, repeat.expires_at)), key=times.epoch, default=None),
        "anchors": {**old.anchors, **repeat.anchors},
        "folder": posixpath.commonpath([old.folder.lstrip("/"), repeat.folder]),
    }
    changes = {name: value for name, value in merged.items() if value != getattr(old, name)}
    entries = [call.entry(memory.id, "feedback", Feedback(kind="repeat"))]
    if changes:
        entries.append(call.revise(memory, "content", old.model_copy(update=changes)))
    return entries
