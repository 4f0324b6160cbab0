"""Turns a distilled candidate into a memory, into evidence for one that exists, or into a proposal."""

import os
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from hub import projects, replies, times
from hub.errors import InvalidInput, Refused
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.hub import Hub
from hub.gate.running import WRITE, operation
from hub.model import Content, Evidence, Link, Memory, Screened, digest, new_id
from hub.operations.common import evidence, likeness
from hub.operations.common.provenance import Provenance, Said
from hub.operations.memories import upload
from hub.operations.memories.editing import supersede_entry
from hub.operations.memories.writing import NewMemory, compose
from hub.operations.sessions import consent
from hub.projects import GLOBAL_SCOPE, Project
from hub.sessions.distil import matching
from hub.vocabulary import DEFAULT_DOMAIN, DEFAULT_TYPE, MANAGED_TYPES, OWNER

_NEIGHBOURS = 10
# A hook hears of an event a little after the transcript does.
_CLOCK_SLACK = 60
_SAVES_FOLDED = 20
_TRANSCRIBED_AGENT = "claude-code"


class Piece(fields.Request):
    event: fields.Label
    kind: fields.Label
    excerpt: fields.Note = ""
    session: fields.Label = ""
    at: Annotated[float, Field(ge=0, le=1e11)]


class Candidate(fields.Request):
    content: fields.Text
    evidence: Annotated[tuple[Piece, ...], Field(min_length=1, max_length=20)]
    # Tells apart the candidates that one event completed.
    number: int = 0
    type: fields.Type = DEFAULT_TYPE
    source: fields.Source = "observed"
    detail: fields.Detail = ""
    data: fields.Data = {}
    when: fields.When = ""
    files: fields.Files = ()
    commands: fields.Commands = ()
    doubt: fields.Note = ""
    session: fields.Label = ""
    branch: fields.Label = ""
    commit: fields.Label = ""

    @property
    def at(self) -> float:
        return self.evidence[-1].at


class Captured(Candidate):
    # The key that its events were captured under.
    project: fields.Location = ""
    by_llm: bool = False


class Transcribed(Candidate):
    folder: fields.Location = ""


class Saves(fields.Request):
    # The key of a project.
    project: fields.Location = ""
    since: float = 0


class Transcript(upload.Upload):
    origin: fields.Location = ""


class _Plan(NamedTuple):
    status: str
    id: str | None = None
    entries: tuple[Screened, ...] = ()
    needs_review: bool = False


@operation("distil.promote", WRITE, internal=True)
def promote(call: Call, request: Captured) -> replies.Promoted:
    project = _project_of(call, request.project)
    origin = evidence.BY_LLM if request.by_llm else evidence.BY_RULES
    plan = _settle(call, request, project, origin, call.caller.agent)
    return {"id": plan.id, "status": plan.status}


@operation("distil.fold", WRITE, internal=True)
def fold(call: Call, request: Saves) -> replies.Folded:
    """What the agent saved after the same had been distilled takes its place, and gets its evidence."""
    project = _project_of(call, request.project)
    call.permit(project, DEFAULT_DOMAIN)
    own = call.visible(
        projects=project.keys, agent=call.caller.agent, since=request.since, without_types=MANAGED_TYPES
    )
    folded = 0
    with call.store.database.lock("promote"):
        for saved in call.store.memories.page(own, limit=_SAVES_FOLDED):
            is_fresh = not (evidence.is_distilled(saved) or call.store.sessions.settled("folded", saved.id))
            if not is_fresh or len(readers := _readers(saved, project)) != 1 or None in readers:
                continue
            same = [
                one
                for one in _neighbours(call, saved.body, project)
                if _is_untouched(one)
                and _readers(one, project) == readers
                and _standing(saved.body, one.body) == "repeats"
            ]
            if same and call.rights.decide(project.keys, saved.body.domain).allows("read-write"):
                call.commit(_absorb(call, saved, same), "merged")
                # Once, so that what the owner then takes apart stays apart.
                call.store.sessions.settle("folded", saved.id)
                folded += len(same)
    return {"folded": folded}


@operation("import.transcript", OWNER, verbatim=("items",), internal=True)
def transcript(call: Call, request: Transcript) -> replies.Transcribed:
    results: list[replies.Candidate] = []
    names: dict[str, None] = {}
    for given in request.items:
        # Each is committed or queued by itself.
        own = Call(call.hub, call.caller, call.operation)
        try:
            item = own.parse(Transcribed, given)
            project = (
                own.projects.to_write(request.project) if request.project else project_in(own, item.folder)
            )
            names[project.name] = None
            if consent.is_excluded(call.hub, project, item.folder):
                call.notes.append("Transcripts of projects that [capture] excludes were left out.")
                plan = _Plan("unchanged")
            elif was_captured(call.hub, _TRANSCRIBED_AGENT, item.session, item.at):
                plan = _Plan("unchanged")
            else:
                origin = evidence.FROM_TRANSCRIPT
                plan = _settle(own, item, project, origin, _TRANSCRIBED_AGENT, dry_run=request.dry_run)
        except (InvalidInput, Refused) as error:
            results.append({"status": "failed", "error": call.hub.scrubber.scrub(error.message).text})
            continue
        if plan.status == "proposed":
            call.notes.append("What is doubtful in a transcript goes to `hub review`.")
        call.events += own.events
        status = plan.status if plan.status in ("created", "proposed") else "unchanged"
        results.append({"id": plan.id, "status": status, "content": item.content, "type": item.type})
    return call.mask(replies.Transcribed(results=results, scope=", ".join(names) or "no project"))


def was_captured(hub: Hub, agent: str, session: str, at: float) -> bool:
    """The rules have read that part of a transcript already, as hooks reported it."""
    since = hub.store.sessions.captured_since(agent, session)
    return since is not None and at >= since - _CLOCK_SLACK


def candidate_key(agent: str, event: str, number: int, *, by_llm: bool) -> str:
    return digest(agent, event, str(number), str(by_llm))


def _project_of(call: Call, key: str) -> Project:
    """The caller's folder knows more of it than its key says, if it has no memories yet."""
    here = call.projects.here
    return here if here and key in here.keys else call.projects.known.get(key)


def project_in(call: Call, folder: str) -> Project:
    if os.path.isabs(folder) and os.path.isdir(folder):
        return call.projects.to_write(folder)
    name = folder.replace("\\", "/").rstrip("/").rpartition("/")[2]
    return call.projects.known.at(folder) or (projects.named(name) if name else GLOBAL_SCOPE)


def _settle(
    call: Call, item: Candidate, project: Project, origin: str, agent: str, *, dry_run: bool = False
) -> _Plan:
    call.permit(project, DEFAULT_DOMAIN)
    key = candidate_key(agent, item.evidence[-1].event, item.number, by_llm=origin == evidence.BY_LLM)
    sources = [Said(one.event, agent, one.session, one.at, one.excerpt) for one in item.evidence]
    # Two promotions of one statement must not both find that it is new, and a revert must see them all.
    with call.store.database.lock("promote"):
        provenance = Provenance(call.hub)
        is_reverted = origin != evidence.FROM_TRANSCRIPT and any(map(provenance.is_reverted, sources))
        if is_reverted or call.store.sessions.settled("promoted", key):
            return _Plan("unchanged")
        body = _body(call, item, project, origin, agent)
        # An agent that sends a candidate itself could test guesses at a hidden note by what becomes of them.
        # Its candidate waits for the owner instead, and is narrowed once it is accepted.
        is_claimed = not (call.by_hub or call.caller.is_owner)
        if not is_claimed:
            body = provenance.audience(project.key, sources, evidence.texts_of(body)).narrowed(body)
        if not call.rights.decide(project.keys, body.domain).allows("propose"):
            return _Plan("unchanged")
        plan = _plan(call, item, body, project)
        levels = [call.rights.decide(project.keys, one) for one in (DEFAULT_DOMAIN, body.domain)]
        if is_claimed or plan.needs_review or not all(one.allows("read-write") for one in levels):
            is_news = plan.entries and not _is_waiting(call, body)
            plan = plan._replace(status="proposed") if is_news else _Plan("unchanged")
            call.ask_for_review()
        if not dry_run:
            if plan.entries:
                call.commit(plan.entries, plan.status)
            # After the commit: a crash between the two only makes the candidate meet itself.
            call.store.sessions.settle("promoted", key)
    return plan


def _body(call: Call, item: Candidate, project: Project, origin: str, agent: str) -> Content:
    own = {
        name: getattr(item, name)
        for name in ("content", "type", "source", "detail", "data", "when", "files", "commands", "session")
    }
    body = compose(call, NewMemory.model_construct(**own, created_at=min(item.at, call.now)), project)
    changes: dict[str, Any] = {"origin": origin}
    if item.branch or item.commit or origin == evidence.FROM_TRANSCRIPT:
        changes |= {"branch": item.branch, "commit": item.commit}
    if item.evidence[-1].kind == "commit":
        changes["ref"] = item.commit
    if origin == evidence.FROM_TRANSCRIPT:
        changes["origin_agent"] = agent
    if origin == evidence.FROM_TRANSCRIPT or item.at < call.now - times.DAY:
        # The files are no longer as they were then.
        changes["anchors"] = {}
    return body.model_copy(update=changes)


def _plan(call: Call, item: Candidate, body: Content, project: Project) -> _Plan:
    kin: dict[matching.Standing | None, list[Memory]] = {}
    for memory in _neighbours(call, body, project):
        # What a private turn gave must not stand in for the same, said openly.
        if body.private or not (memory.body.private and evidence.is_distilled(memory)):
            kin.setdefault(_standing(memory.body, body), []).append(memory)
    if same := kin.get("repeats"):
        # An excerpt must not reach readers that the session's own project does not have.
        shared = [memory for memory in same if _is_open(body) and _has_same_readers(memory, project)]
        return _merge(call, item, body, shared) if shared else _Plan("unchanged", same[0].id)
    replaced, disputed = kin.get("replaces", []), kin.get("disputes", [])
    if any(item.at < max(one.updated_at, one.touched_at) - 1 for one in replaced):
        return _Plan("outdated")
    disputed += [one for one in replaced if not _may_replace(one, body, project)]
    if not _is_open(body):
        # Their readers would be left with neither.
        replaced, disputed = [], []
    if body.type == "error_pattern":
        # Two fixes for one error can both be right.
        replaced, disputed = [one for one in replaced if one not in disputed], []
    id = new_id()
    entries = [call.entry(id, "content", body), *_evidence(call, id, item, body, set())]
    entries += [call.entry(id, "link", Link(to=one.id, relation="contradicts")) for one in disputed]
    entries += [supersede_entry(call, one, id, item.at) for one in replaced if one not in disputed]
    if item.doubt:
        entries[1] = call.entry(id, "evidence", {**(entries[1].body or {}), "doubt": item.doubt})
    return _Plan("created", id, tuple(entries), needs_review=bool(item.doubt or disputed))


def _neighbours(call: Call, body: Content, project: Project) -> list[Memory]:
    around = likeness.around(call, project.key)
    words = body.data.get("error") or body.content
    near = [one.memory for one in likeness.nearest(call, "", str(words), around, _NEIGHBOURS)]
    exact = call.store.memories.alike(around, [digest(body.text)])
    return list({memory.id: memory for memory in (*exact, *near)}.values())


def _standing(old: Content, new: Content) -> matching.Standing | None:
    if "error_pattern" not in (old.type, new.type):
        return matching.standing(old.content, new.content)
    if not new.data.get("signature") or old.data.get("signature") != new.data["signature"]:
        return None
    if old.data.get("fix") == new.data.get("fix"):
        return "repeats"
    return "replaces" if old.data.get("command") == new.data.get("command") else None


def _is_open(body: Content) -> bool:
    return body.domain == DEFAULT_DOMAIN and not body.private


def _readers(memory: Memory, project: Project) -> set[tuple[str, str] | None]:
    """Of each revision: its domain and its only reader, or None if it is not the project's."""
    return {
        (one.body.domain, memory.creator if one.body.private else "")
        if one.body.project in project.keys
        else None
        for one in memory.revisions
    }


def _has_same_readers(memory: Memory, project: Project) -> bool:
    return _readers(memory, project) == {(DEFAULT_DOMAIN, "")}


def _is_untouched(memory: Memory) -> bool:
    """It was distilled, and nobody has reworded, pinned or confirmed it."""
    is_vouched_for = memory.permanence == "canonical" or memory.touched_at > memory.created_at
    return evidence.is_distilled(memory) and memory.updated_at == memory.created_at and not is_vouched_for


def _may_replace(old: Memory, new: Content, project: Project) -> bool:
    """The user's word replaces whatever is not pinned. An agent's replaces only an agent's, distilled."""
    if old.permanence == "canonical" or not _has_same_readers(old, project):
        return False
    is_agents = _is_untouched(old) and old.body.source != "stated"
    return new.source == "stated" or (new.source == "observed" and is_agents)


def _merge(call: Call, item: Candidate, body: Content, same: list[Memory]) -> _Plan:
    """An explicit save may have come between two reports of one thing. It is then the one that stays."""
    keeper, *others = sorted(same, key=lambda one: (_is_untouched(one), one.created_at))
    known = {piece.event for _, piece in evidence.recorded(call.entries_of(keeper))}
    entries = _absorb(call, keeper, list(filter(_is_untouched, others)))
    entries += _evidence(call, keeper.id, item, body, known)
    return _Plan("merged" if entries else "unchanged", keeper.id, tuple(entries))


def _absorb(call: Call, keeper: Memory, others: list[Memory]) -> list[Screened]:
    """They are superseded, so their text is kept."""
    entries = []
    for other in others:
        for entry, piece in evidence.recorded(call.entries_of(other)):
            copy = piece.model_copy(update={"agent": piece.agent or entry.by.agent})
            entries.append(call.entry(keeper.id, "evidence", copy))
        entries.append(supersede_entry(call, other, keeper.id, call.now))
    return entries


def _evidence(call: Call, id: str, item: Candidate, body: Content, known: set[str]) -> list[Screened]:
    author = {"agent": body.origin_agent} if body.origin_agent else {}
    return [
        call.entry(
            id, "evidence", Evidence.model_validate({**dict(piece), **author, "at": times.iso(piece.at)})
        )
        for piece in item.evidence
        if piece.event not in known
    ]


def _is_waiting(call: Call, body: Content) -> bool:
    waiting = call.store.proposals.waiting(call.caller.agent)
    proposed = (entry.body or {} for one in waiting for entry in one.entries if entry.slot == "content")
    return any(
        (one.get("content"), one.get("project", "")) == (body.content, body.project) for one in proposed
    )
