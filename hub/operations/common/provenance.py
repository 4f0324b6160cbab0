"""Who may see what was derived from captured events. Drafts, distilling and evidence all ask here.

An event has no readers of its own. It takes those of each guarded note that it is tied to, and has none once
its agent was reverted. Nothing is kept on the event, so the order in which things happened does not matter.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from hub import times
from hub.gate.call import Call
from hub.gate.hub import Hub
from hub.model import Content, Evidence
from hub.operations.common import guarded
from hub.operations.common.reverted import Reverted
from hub.projects import Project, Projects
from hub.sessions import signatures
from hub.sessions.distil.echoes import sentences
from hub.sessions.events import Event
from hub.store.events import Worker
from hub.vocabulary import DEFAULT_DOMAIN

# How long after its last sign of life a turn may still lead to a save.
_OPEN_TURN = 2 * 3600
_LATEST = 300

# Gives the prompts and final replies of an agent's session, oldest first.
Talk = Callable[[str, str], Sequence[Event]]


class Said(NamedTuple):
    """An event, or an excerpt that has outlived it."""

    event: str
    agent: str
    session: str
    at: float
    text: str

    @classmethod
    def of(cls, event: Event) -> "Said":
        """Of an output, only the line that is ever quoted."""
        is_failure = event.failed or (
            event.command and signatures.looks_failed(event.output, event.command, event.failed)
        )
        error = signatures.error_line(event.output) if is_failure else ""
        text = "\n".join(filter(None, [event.text, event.command, error, *event.files]))
        return cls(event.id, event.agent, event.session, event.at, text)

    @classmethod
    def quoted(cls, piece: Evidence, author: str) -> "Said":
        at = times.epoch(piece.at) if piece.at else 0
        return cls(piece.event, piece.agent or author, piece.session, at, piece.excerpt)


class Audience(NamedTuple):
    """What narrows the readers of a project."""

    # Only the agent that worked, and the owner.
    private: bool = False
    # A reader needs them all.
    domains: frozenset[str] = frozenset()
    # When the last of the notes behind it changed.
    since: float = 0

    @property
    def is_open(self) -> bool:
        return not (self.private or self.domains)

    def is_within(self, other: "Audience") -> bool:
        return self.private >= other.private and self.domains >= other.domains

    def narrowed(self, body: Content) -> Content:
        """A memory has one domain, so one that needs two is private too."""
        domains = sorted(self.domains) if body.domain not in self.domains else []
        is_mixed = len({body.domain, *self.domains} - {DEFAULT_DOMAIN}) > 1
        changes: dict[str, object] = {"private": True} if self.private or (self.domains and is_mixed) else {}
        if domains and body.domain == DEFAULT_DOMAIN:
            changes["domain"] = domains[0]
        return body.model_copy(update=changes)


class _Turns(NamedTuple):
    starts: list[float]
    # The notes that each is tied to.
    notes: list[set[str]]


class Provenance:
    """The answers as of one moment. Make one for each request."""

    def __init__(self, hub: Hub, notes: guarded.Notes | None = None, talk: Talk | None = None) -> None:
        self._hub = hub
        self._talk = talk or partial(_talk, hub)
        self._given = notes
        self._turns: dict[tuple[str, str], _Turns] = {}

    @cached_property
    def _notes(self) -> guarded.Notes:
        return self._given or guarded.current(self._hub)

    @cached_property
    def _known(self) -> Projects:
        return self._hub.projects()

    @cached_property
    def _reverted(self) -> Reverted:
        return Reverted(self._hub)

    def is_reverted(self, said: Said | Event) -> bool:
        return self._reverted.covers(said.agent, said.at)

    def audience(
        self, project: str, sources: Iterable[Said], texts: Iterable[str] = (), besides: str = ""
    ) -> Audience:
        """For what was made of `sources` and reads as `texts`. `besides` is its own id, if it is a note."""
        notes = self._notes
        if not notes.by_id:
            return Audience()
        worded = {id for text in texts for id in notes.echoes.of(text)}
        ids: set[str] = set()
        for said in sources:
            found = worded | notes.echoes.of(said.text) | notes.citing.get(said.event, set())
            for id in found | self._of_turn(said):
                if notes.by_id[id].binds(said.agent, self._known.get(project).keys):
                    ids.add(id)
        tied = [notes.by_id[id] for id in ids - {besides}]
        return Audience(
            any(note.private for note in tied),
            frozenset(domain for note in tied for domain in note.domains),
            max((note.changed_at for note in tied), default=0),
        )

    def of_event(self, event: Event) -> Audience:
        return self.audience(event.project, [Said.of(event)]) if self._notes.by_id else Audience()

    def open_events(self, session: Iterable[Event]) -> list[Event]:
        """Those that nothing narrows."""
        return [one for one in session if not self.is_reverted(one) and self.of_event(one).is_open]

    def readable(self, call: Call, project: Project, worker: Worker) -> Iterator[list[Event]]:
        """What the caller may learn of one session's work in the project, oldest first.

        A long session comes as its two ends, and then with more of its middle each time.
        """
        most, is_whole = _LATEST, not may_follow(call, project, worker.agent, worker.auth)
        while not is_whole:
            found, is_whole = self._hub.store.events.ends(worker.agent, worker.session, most)
            yield [one for one in found if one.project in project.keys and self.shows(call, one, worker.auth)]
            most *= 8

    def shows(self, call: Call, event: Event, auth: str) -> bool:
        """Whether a caller who `may_follow` its agent sees this event."""
        if self.is_reverted(event):
            return False
        if call.caller.is_owner:
            return True
        audience = self.of_event(event)
        return (is_own(call, event.agent, auth) or not audience.private) and _may_read(
            call, self._known.get(event.project), audience.domains
        )

    def _of_turn(self, said: Said) -> set[str]:
        who = said.agent, said.session
        if who not in self._turns:
            self._turns[who] = self._tie(self._talk(*who))
        starts, notes = self._turns[who]
        # An excerpt's time is rounded.
        number = bisect_right(starts, said.at + 1e-5)
        return notes[number - 1] if number else set()

    def _tie(self, talk: Sequence[Event]) -> _Turns:
        """A turn is tied to the notes that its prompt repeats, and to those that its agent then saved."""
        turns: list[list[Event]] = []
        for event in talk:
            if event.kind == "prompt":
                turns.append([event])
            elif turns:
                turns[-1].append(event)
        starts = [turn[0].at for turn in turns]
        tied = [self._notes.echoes.of(turn[0].text) for turn in turns]
        repeated = set().union(*tied)
        ends = [
            turn[-1].at if turn[1:] else min([turn[0].at + _OPEN_TURN, *starts[number + 1 : number + 2]])
            for number, turn in enumerate(turns)
        ]
        for number, (prompt, *_) in enumerate(turns):
            # Its words may show that a note came from another turn.
            tied[number] |= self._saved(prompt, ends[number]) - repeated
            # "Keep that to yourself" may come a turn later.
            latest = min([ends[number] + _OPEN_TURN, *ends[number + 1 : number + 2]])
            for id in self._saved(prompt, latest):
                if _terms([prompt.text]) & _terms(self._notes.by_id[id].texts):
                    tied[number].add(id)
        return _Turns(starts, tied)

    def _saved(self, prompt: Event, end: float) -> set[str]:
        """A save does not name its session, so any in this project or in global memory counts."""
        saves = self._notes.saves
        first, last = (bisect_left(saves, (prompt.agent, at)) for at in (prompt.at, end))
        ids = {id for _, _, id in saves[first:last]}
        near = {"", *self._known.get(prompt.project).keys} if ids else set()
        return {id for id in ids if self._notes.by_id[id].project in near}


def is_own(call: Call, agent: str, auth: str) -> bool:
    """In a shell that several agents share, nothing is."""
    return (agent, auth) == (call.caller.agent, call.caller.auth) and not call.rights.is_joint


def indexed_talk(hub: Hub, agent: str, session: str) -> list[Event]:
    own = hub.store.past.session(agent, session)
    # What is said on the way to a tool does not end the turn.
    last = {one.first.turn: one for one in own if one.first.kind != "commit"}
    return [
        one.event
        for one in own
        if one.first.kind == "prompt" or (one.first.kind == "reply" and last[one.first.turn] is one)
    ]


def _talk(hub: Hub, agent: str, session: str) -> Sequence[Event]:
    """A memory may have been distilled from a session that no hook saw."""
    captured = hub.store.events.of_session(agent, session, kinds=("prompt", "reply"))
    return captured or indexed_talk(hub, agent, session)


def may_follow(call: Call, project: Project, agent: str, auth: str) -> bool:
    """Whether the caller may learn of that agent's work in the project at all."""
    if not _may_read(call, project, [DEFAULT_DOMAIN]):
        return False
    if call.caller.is_owner or is_own(call, agent, auth):
        return True
    # It must have been free to save its events for this reader without review, whatever their domain.
    theirs = call.hub.rights(agent, auth).decide(project.keys, DEFAULT_DOMAIN)
    return theirs.allows("read-write") and _may_read(
        call, project, (rule.domain for rule in call.rights.rules if rule.domain)
    )


def _may_read(call: Call, project: Project, domains: Iterable[str]) -> bool:
    return all(call.rights.decide(project.keys, domain).allows("read-only") for domain in domains)


def _terms(texts: Iterable[str]) -> set[str]:
    return {term for text in texts for sentence in sentences(text) for term in sentence}
