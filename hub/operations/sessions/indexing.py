"""The owner makes transcripts and commits searchable."""

import hashlib
import os
from typing import Annotated, Literal

from pydantic import Field

from hub import replies
from hub.errors import InvalidInput
from hub.gate import fields, views
from hub.gate.call import Call
from hub.gate.running import operation
from hub.model import digest
from hub.operations.common import workspace
from hub.operations.past import commits, keeping
from hub.operations.sessions import consent, promotion
from hub.projects import GLOBAL_SCOPE, Project
from hub.sessions import events
from hub.sessions.events import Event
from hub.store.past import Shelf
from hub.vocabulary import DEFAULT_COMMITS, DEFAULT_DOMAIN, MAX_CAPTURED, OWNER

MAX_COMMITS = 100_000


class Told(fields.Request):
    id: fields.Label
    at: Annotated[float, Field(ge=0)]
    kind: Literal["prompt", "reply", "shell", "tool", "commit"]
    text: Annotated[str, fields.text(MAX_CAPTURED, blank=True)] = ""
    files: fields.Files = ()


class Versions(fields.Request):
    # Each stands for a transcript as it was at one time.
    versions: Annotated[tuple[fields.Label, ...], Field(max_length=5000)] = ()


class Conversation(fields.Request):
    agent: Literal["claude-code", "codex", "gemini"]
    session: fields.Label
    events: Annotated[tuple[Told, ...], Field(max_length=5000)] = ()
    # Where it ran. Older Gemini CLI gives only the SHA-256 of that.
    folder: fields.Location = ""
    folder_hash: fields.Label = ""
    # In place of the folder's, or with `only`, the one project whose sessions are wanted.
    project: fields.Location | None = None
    only: bool = False
    # Sent with the last events of a file.
    version: fields.Label = ""
    dry_run: bool = False


class History(fields.Request):
    count: Annotated[int, Field(ge=1, le=MAX_COMMITS)] = DEFAULT_COMMITS
    project: fields.Location | None = None
    dry_run: bool = False


@operation("past.unread", OWNER, verbatim=("versions",), internal=True)
def unread(call: Call, request: Versions) -> replies.Unread:
    marks = call.store.past.marks
    return {"unread": [number for number, one in enumerate(request.versions) if not marks.get(digest(one))]}


# `keeping` scrubs the events one by one, so that a refusal costs only its own.
@operation(
    "past.session",
    OWNER,
    verbatim=("agent", "session", "events", "folder", "folder_hash", "version"),
    internal=True,
)
def session(call: Call, request: Conversation) -> replies.SessionIndexed:
    folder = request.folder or _hashed_to(call, request.folder_hash)
    own = promotion.project_in(call, folder) if folder else GLOBAL_SCOPE
    asked = call.projects.to_write(request.project) if request.project else own
    project = own if request.only else asked

    def reply(status: str, passages: int = 0) -> replies.SessionIndexed:
        return call.mask(replies.SessionIndexed(status=status, passages=passages, project=project.name))

    if project.keys.isdisjoint(asked.keys):
        return reply("elsewhere")
    if any(consent.is_excluded(call.hub, one, folder) for one in (own, project)):
        return reply("excluded")
    if not (folder or project.key) and call.hub.settings.capture.exclude:
        return reply("unplaced")
    if (doubt := call.projects.doubts.get(project.key)) and doubt.blocks:
        return reply("unplaced")
    if request.dry_run:
        return reply("preview")
    added: int | None = 0
    if request.events:
        _record(call, project)
        who = request.agent, _id(call, request.session), project.key
        told = [
            Event(
                _id(call, one.id),
                min(one.at, call.now),
                *who,
                one.kind,
                one.text,
                files=_files(call, own, folder, one),
            )
            for one in request.events
        ]
        added = keeping.add_transcript(call.hub, Shelf("session", project.key, request.agent, "launch"), told)
    if added is None:
        return reply("erased")
    if request.version:
        call.store.past.marks.set(digest(request.version), "read")
    return reply("indexed" if added else "unchanged", added)


@operation("past.commits", OWNER, internal=True)
def history(call: Call, request: History) -> replies.CommitsIndexed:
    project = call.projects.to_write(request.project)
    space = workspace.of(call, project)
    if not (space and space.head):
        raise InvalidInput(
            "There is no git history here.", "Run it in a repository that has commits, or give --project."
        )
    if commits.is_excluded(call.hub, project, space):
        raise InvalidInput(f"Capture is off for {project.name}.", "Run `hub capture on` there first.")
    if request.dry_run:
        status, count = "preview", len(commits.unread(call.hub, project, space, request.count))
    else:
        _record(call, project)
        count = commits.start(call.hub, project, space, request.count)
        status = "indexed" if count else "unchanged"
    return call.mask(replies.CommitsIndexed(status=status, commits=count, scope=views.scope_name(project)))


def _record(call: Call, project: Project) -> None:
    """So that a rule which names the project covers its past."""
    call.permit(project, DEFAULT_DOMAIN)
    if project.key and not call.projects.known.is_recorded(project):
        call.commit([], "")
    else:
        call.projects.remember_folders([project])


def _id(call: Call, id: str) -> str:
    """The client's own, which evidence cites. Redacted, two would become one."""
    return digest(id) if call.hub.scrubber.scrub(id).findings else id


def _files(call: Call, project: Project, folder: str, told: Told) -> tuple[str, ...]:
    top = folder.replace("\\", "/").rstrip("/") + "/"
    named = (file if os.path.isabs(file) or not os.path.isabs(folder) else top + file for file in told.files)
    return tuple(call.projects.relative(project, file).removeprefix(top if folder else "") for file in named)


def _hashed_to(call: Call, hash: str) -> str:
    if not hash:
        return ""
    here = call.projects.here
    checkout = call.projects.checkout_of(here) if here else None
    excluded = map(os.path.expanduser, filter(events.is_path, call.hub.settings.capture.exclude))
    known = [
        call.caller.directory,
        checkout.folder if checkout else "",
        *excluded,
        *call.store.access.folders(),
    ]
    return next((one for one in known if hashlib.sha256(os.fsencode(one)).hexdigest() == hash), "")
