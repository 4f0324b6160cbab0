"""One request inside the gate. Operations read and write only through it."""

import json
import os
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar, cast

from hub import history, replies, times
from hub.errors import InvalidInput, NotFound, Refused
from hub.gate import fields, views
from hub.gate.hub import Hub
from hub.gate.indexer import Early
from hub.gate.scopes import CallerProjects
from hub.model import (
    NO_PROJECT,
    Author,
    Caller,
    Content,
    Entry,
    Guard,
    Json,
    Memory,
    Screened,
    Stored,
    new_id,
)
from hub.policy import Rights, Verdict
from hub.projects import Project
from hub.scrub import Finding, records
from hub.scrub.scrubber import MAX_SECONDS
from hub.store.entries import batches
from hub.store.proposals import Proposal
from hub.store.selection import Selection, Standing
from hub.vocabulary import DEFAULT_DOMAIN, MAX_NESTING

MAX_PROPOSALS = 1000
# A larger write leaves its vectors to the background.
_EMBEDDED_AT_ONCE = 50
# Gemini CLI adds the first to every call, and the MCP layer reads the second.
_NOT_OURS = {"wait_for_previous", "format"}
# Arguments that take only the hub's words, or an id.
_CHOICES = {"action", "auth", "by", "clear", "format", "in", "level", "operation", "sort", "undo", "via"}
_CHOICES |= {"if_version", "previewed"}

V = TypeVar("V", bound=Mapping[str, Any])


class Call:
    def __init__(self, hub: Hub, caller: Caller, operation: str, *, by_hub: bool = False) -> None:
        self.hub = hub
        self.store = hub.store
        self.caller = replace(
            caller, session=_plain(caller.session, "session"), project=_plain(caller.project, "project")
        )
        self.operation = operation
        self.by_hub = by_hub
        agents = caller.shell or [caller.agent]
        self.rights = Rights.weakest(caller.agent, [hub.rights(agent, caller.auth) for agent in agents])
        self.now = time.time()
        self.notes: list[str] = []
        self.shown: dict[str, None] = {}
        self.events: list[tuple[str, str]] = []
        self.wrote = False
        self.batch: str | None = None
        self._removed: Counter[str] = Counter()
        # Shared by all that is parsed, since a request may hold thousands of items.
        self._seconds_to_scrub: float = MAX_SECONDS
        self._needs_review = False
        self._early: Early | None = None
        self._permitted: dict[str, Project] = {}

    @cached_property
    def projects(self) -> CallerProjects:
        return CallerProjects(self.hub, self.caller, self.rights)

    @property
    def has_owners_reach(self) -> bool:
        """A command's options keep working for an agent that nothing limits, though its tools lack them."""
        return self.caller.is_owner or bool(self.caller.shell and not self.rights.limit)

    # Input

    def parse(self, kind: type[fields.R], arguments: object, verbatim: Sequence[str] = ()) -> fields.R:
        """Scrubs first: splitting a list or folding its case could hide a secret from the rules."""
        if not isinstance(arguments, dict):
            raise InvalidInput("`arguments` must be an object.", "Send names with their values.")
        known = {name: value for name, value in arguments.items() if name in kind.model_fields}
        if unknown := sorted(map(str, arguments.keys() - known.keys() - _NOT_OURS)):
            names = self.hub.scrubber.scrub(", ".join(unknown)[:200]).text
            self.notes.append(f"Ignored unknown arguments: {_plain(names, 'arguments')}.")
        known = {name: _plain(fields.unpack(kind, name, value), name) for name, value in known.items()}
        request = fields.parse(kind, known)  # Refuses oversized input before any time is spent on it.
        given = {name: value for name, value in known.items() if name not in verbatim}

        def is_key(name: str, value: Any) -> bool:
            return _is_no_text(name, getattr(request, name, value)) or self.hub.is_ruled(name, value)

        began = time.thread_time()
        try:
            clean, findings = records.scrub(self.hub.scrubber.within(self._seconds_to_scrub), given, is_key)
        finally:
            self._seconds_to_scrub -= time.thread_time() - began
        self._account(findings)
        request = fields.parse(kind, {**known, **clean})
        self.notes += request.notes()
        return request

    def renew_scrubbing(self) -> None:
        """For a call that reads many files, each of which may take as long as a request."""
        self._seconds_to_scrub = MAX_SECONDS

    def scrub(self, value: Any) -> Any:
        """A text, or a record whose field names are the hub's."""
        scrubber = self.hub.scrubber.within()
        clean, findings = (
            records.scrub(scrubber, value) if isinstance(value, dict) else scrubber.scrub_json(value)
        )
        self._account(findings)
        return clean

    def scrub_body(self, body: Json | None) -> Json:
        clean, findings = self.hub.scrub_body(body)
        self._account(findings)
        return clean

    def _account(self, findings: Sequence[Finding]) -> None:
        if refused := sorted({finding.kind for finding in findings if finding.action == "refuse"}):
            raise Refused(
                f"The text holds something that the owner does not allow to be stored: {', '.join(refused)}.",
                "Nothing was changed. Leave it out and try again.",
            )
        self._removed.update(finding.kind for finding in findings)

    # Reading

    def visible(self, standing: Standing = "current", **filters: Any) -> Selection:
        return Selection(self.rights, standing, **filters)

    def find(self, id: str, standing: Standing = "any") -> Memory:
        found = self.store.memories.starting_with(self.visible(standing), id)
        if not found:
            self._tell_if_waiting(id)
            raise NotFound(f"No memory has the `id` {id}.", "Take the id from a search or a list.")
        if len(found) > 1:
            raise InvalidInput(f"More than one memory's `id` starts with {id}.", "Give more of it.")
        return found[0]

    def _tell_if_waiting(self, id: str) -> None:
        """A write that was only proposed gave its writer an id all the same."""
        is_owner = self.caller.is_owner
        for proposal in self.store.proposals.waiting(None if is_owner else self.caller.agent):
            new = (one.subject for one in proposal.entries if one.slot == "content" and not one.parents)
            if any(subject.startswith(id) for subject in new):
                raise NotFound(
                    f"{id} is not a memory yet: it waits for the owner's review.",
                    "See `hub review`."
                    if is_owner
                    else "To change it, propose the new text, and ask the user to reject the first.",
                )

    def entries_of(self, memory: Memory) -> list[Entry]:
        return self.store.entries.of([memory.id])[memory.id]

    def can_read(self, body: Content, creator: str) -> bool:
        """For text that is not a current memory, such as an earlier revision."""
        is_own = creator == self.caller.agent and not self.rights.is_joint
        mine = self.caller.is_owner or not body.private or is_own
        return mine and self.rights.decide([body.project], body.domain).allows("read-only")

    def show(self, memories: Iterable[Memory]) -> list[replies.Memory]:
        """Memories as a reply gives them, masked under today's rules."""
        memories = list(memories)
        self.shown.update(dict.fromkeys(memory.id for memory in memories))
        successors = {memory.superseded_by for memory in memories if memory.superseded_by}
        readable = self.store.memories.by_id(self.visible("any"), successors) if successors else {}
        return [
            self.mask(views.memory(memory, self.projects.known, self.now, readable)) for memory in memories
        ]

    def covered(self, guard: Guard) -> replies.Guard:
        """For the owner alone: a guard may name what an earlier revision did."""
        if not self.has_owners_reach:
            self.require_owner()
        return self.mask(replies.Guard(files=list(guard.files), commands=list(guard.commands)))

    def mask(self, view: V) -> V:
        return cast(V, self.hub.mask(cast(Json, view)))

    # Writing

    def require_owner(self) -> None:
        if not self.caller.is_owner:
            raise Refused("Only the owner may do this.", "Ask the user, who can use the `hub` command.")

    def require(self, verdict: Verdict, needed: str, where: str = "") -> None:
        if not verdict.allows(needed):
            action = "read" if needed == "read-only" else "write"
            raise Refused(
                f"Permission denied: {self.caller.agent} may not {action}{where}. "
                f"Its level is {verdict.level}, by {verdict.reason}.",
                "Ask the user. Only the owner can change that, with `hub permissions set`.",
            )

    def permit(self, project: Project, domain: str) -> None:
        """Refuses before any work is done, and has `commit` record the project."""
        self._require_writing(project, domain)
        self._permitted[project.key] = project

    def _require_writing(self, project: Project, domain: str) -> None:
        verdict = self.rights.decide(project.keys, domain)
        self.require(verdict, "propose", f" in {views.scope_name(project)}, domain {domain}")
        self.projects.require_sure(project)
        self._needs_review |= not verdict.allows("read-write")

    def offer_undo(self) -> None:
        """Makes the owner's entries one batch. An agent could not undo it, and is spared the line."""
        if self.caller.is_owner:
            self.batch = new_id()

    def ask_for_review(self) -> None:
        """Makes `commit` queue the entries, whatever the caller's level."""
        self._needs_review = True

    def editable(self, id: str) -> Memory:
        return self.permit_editing(self.find(id))

    def permit_editing(self, memory: Memory) -> Memory:
        for revision in memory.revisions:
            self.permit(self.projects.known.get(revision.body.project), revision.body.domain)
        return memory

    def entry(self, subject: str, slot: str, body: Stored | Json, parents: Iterable[Entry] = ()) -> Screened:
        """Scrubs the body and stamps the author."""
        caller = self.caller
        entry = Entry(
            id=new_id(),
            subject=subject,
            slot=slot,
            parents=tuple(parent.id for parent in parents),
            by=Author(
                agent=caller.agent, device=self.hub.settings.device, channel=caller.channel, auth=caller.auth
            ),
            at=times.iso(),
            body=body.dump() if isinstance(body, Stored) else body,
        )
        return self.screen(entry.model_copy(update={"batch": self.batch}) if self.batch else entry)

    def screen(self, entry: Entry, *, as_it_is: bool = False) -> Screened:
        """The only maker of what the store takes. What replicas must agree on is passed `as_it_is`."""
        if as_it_is:
            self.require_owner()
        else:
            entry = entry.model_copy(update={"body": self.scrub_body(entry.body)})
        return Screened(entry)

    def revise(self, memory: Memory, slot: str, body: Stored | Json) -> Screened:
        """An entry that replaces all the slot's present heads."""
        return self.entry(memory.id, slot, body, history.heads(self.entries_of(memory), slot))

    def expect(self, body: Content) -> None:
        """It is about to be saved, so the model can work while the checks and the disk do."""
        if not (self._needs_review or (self._early and self._early.text == body.searched)):
            self._early = self.hub.indexer.begin(body.searched)

    def commit(
        self, entries: Sequence[Screened], status: str, check: Callable[[], None] | None = None
    ) -> str:
        """Stores the entries durably, or queues them for review. Returns `status`, or `proposed`."""
        if not self.caller.is_owner:
            for key, domain in self._scopes(entries):
                self._require_writing(self._permitted.get(key) or self.projects.known.get(key), domain)
        self.wrote = True
        if self._needs_review:
            return self._propose(entries)
        projects = self._project_records()
        contents = [entry for entry in entries if entry.slot == "content"]
        reworded = {entry.subject for entry in contents}
        if len(contents) == 1:
            self.expect(Content.model_validate(contents[0].body))
        self.store.entries.merge([*projects, *entries], check=check)
        self.projects.remember_folders(self._permitted.values())
        self.projects.known = self.hub.projects() if projects else self.projects.known
        if 0 < len(reworded) <= _EMBEDDED_AT_ONCE:
            self.hub.indexer.embed_now(reworded, self._early)
        if len(reworded) > _EMBEDDED_AT_ONCE or self.hub.indexer.embedder is None:
            self.hub.indexer.wake()
        return status

    def replicate(
        self, entries: Sequence[Screened], held: Collection[str] = (), check: Callable[[], None] | None = None
    ) -> None:
        """Stores what arrived from another hub, or follows from what is stored. No agent's call may."""
        self.require_owner()
        self.store.entries.merge(entries, held, check)

    def _scopes(self, entries: Sequence[Entry]) -> set[tuple[str, str]]:
        """Each project and domain that they write to, or change a memory in. A new memory costs no query."""
        scopes: set[tuple[str, str]] = set()
        changed: set[str] = set()
        created: set[str] = set()
        for entry in entries:
            body = entry.body or {}
            if entry.slot in ("project", "erase", "guard"):
                self.require_owner()
            elif entry.slot == "domain":
                scopes.add((NO_PROJECT, body["name"]))
            elif entry.slot == "briefing":
                changed.update(body["sources"])
            else:
                (created if entry.slot == "content" and not entry.parents else changed).add(entry.subject)
            if entry.slot == "content":
                scopes.add((body.get("project", NO_PROJECT), body.get("domain", DEFAULT_DOMAIN)))
        for some in batches(list(changed - created)):
            found = self.store.memories.by_id(self.visible("any"), some).values()
            if len(found) < len(some):
                raise NotFound("A memory that this would change is gone.", "Nothing was changed. Try again.")
            scopes.update((one.body.project, one.body.domain) for memory in found for one in memory.revisions)
        return scopes

    def _project_records(self) -> list[Screened]:
        known = self.projects.known
        unrecorded = [one for one in self._permitted.values() if one.key and not known.is_recorded(one)]
        return [self.entry(new_id(), "project", project.record()) for project in unrecorded]

    def _propose(self, entries: Sequence[Screened]) -> str:
        waiting = self.store.proposals.waiting(self.caller.agent)
        if len(waiting) >= MAX_PROPOSALS:
            raise Refused(
                f"{self.caller.agent} already has {MAX_PROPOSALS:,} proposals waiting.",
                "Ask the owner to run `hub review`.",
            )
        queued = (*self._project_records(), *entries)
        proposal = Proposal(entries[0].id, self.now, self.caller.agent, self.operation, queued)
        self.store.proposals.put(proposal)
        # A call that was sent again takes the place of the first.
        if repeated := [one.id for one in waiting if _gist(one.entries) == _gist(queued)]:
            self.store.proposals.remove(repeated)
        self.projects.remember_folders(self._permitted.values())
        self.events.append(("proposed", f"proposal {proposal.id}"))
        self.notes.append(
            "It waits for the owner, who accepts it with `hub review`. No other agent sees it yet."
        )
        return "proposed"

    def remarks(self) -> Json:
        remarks: Json = {}
        # A call that never asked where it is has no doubts, and is spared the look-up.
        notes = [*self.notes, *(self.projects.notes() if "projects" in vars(self) else ())]
        if self._removed and self.wrote:
            remarks["redacted"] = dict(self._removed)
            kinds = ", ".join(
                kind if count == 1 else f"{kind} ({count})" for kind, count in self._removed.items()
            )
            notes.append(f"Redacted before saving: {kinds}.")
        if notes:
            remarks["notes"] = list(dict.fromkeys(notes))
        return remarks


def _is_no_text(name: str, parsed: Any) -> bool:
    """Whether an argument, as its type reads it, is a time, an id, a choice or a place."""
    if name in ("path", "file", "files"):
        # What is left once the project's folder is taken off is scrubbed when it is stored or shown.
        paths = parsed if isinstance(parsed, tuple | list) else [parsed or ""]
        return all(isinstance(path, str) and os.path.isabs(path) for path in paths)
    if name == "goal":
        return records.is_own("id", parsed)
    # `CallerProjects` looks a project up, and scrubs the name of a new one.
    return name == "project" or name in _CHOICES or records.is_own(name, parsed)


def _gist(entries: Sequence[Entry]) -> list[object]:
    """What entries would do, without the ids that they give to new memories."""
    created = {entry.subject for entry in entries if entry.slot == "content" and not entry.parents}
    return [
        (one.subject in created or one.subject, one.slot, one.body)
        for one in entries
        if one.slot != "project"
    ]


def _plain(value: Any, field: str, depth: int = 0) -> Any:
    """JSON that every database and terminal can hold: no lone surrogate, NUL, NaN or endless nesting."""
    if depth > MAX_NESTING:
        raise InvalidInput(f"`{field}` is nested more than {MAX_NESTING} deep.", "Flatten it.")
    if isinstance(value, str):
        whole = (
            value if value.isascii() else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        )
        return whole.replace("\0", "\ufffd")
    if isinstance(value, dict):
        return {_plain(key, field): _plain(item, field, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, field, depth + 1) for item in value]
    if isinstance(value, float) and value - value != 0:
        raise InvalidInput(
            f"`{field}` holds {json.dumps(value)}, which is not a number.", "Send a finite one."
        )
    return value
