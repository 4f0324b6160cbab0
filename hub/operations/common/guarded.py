"""The memories that not every reader of their project may see: private ones, and those in a closed domain."""

import threading
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from hub import history
from hub.gate.hub import Hub
from hub.model import Content, Entry
from hub.operations.common import evidence
from hub.sessions.distil.echoes import Echoes
from hub.store.memories import Closed
from hub.store.revisions import Revision
from hub.vocabulary import DEFAULT_DOMAIN, OWNER

# The channel of the entries by which the hub makes a derived memory follow its source.
FOLLOWING = "derived"


class Note(NamedTuple):
    project: str
    private: bool
    # The closed ones. A memory in conflict may have several.
    domains: frozenset[str]
    # Of every revision.
    texts: frozenset[str]
    # Who saved or changed it, and when.
    saves: frozenset[tuple[str, float]]
    # The events that it has as evidence.
    events: frozenset[str]
    changed_at: float

    def binds(self, agent: str, keys: Collection[str]) -> bool:
        """An agent must not hide the work of another in a project where it did not write."""
        return self.project in keys or any(saver in (agent, OWNER) for saver, _ in self.saves)


class Notes:
    """It never changes, so threads can share it."""

    def __init__(self, by_id: Mapping[str, Note]) -> None:
        self.by_id = by_id

    @cached_property
    def echoes(self) -> Echoes:
        return Echoes({id: note.texts for id, note in self.by_id.items()})

    @cached_property
    def saves(self) -> list[tuple[str, float, str]]:
        """Agent, time and id, sorted."""
        return sorted((agent, at, id) for id, note in self.by_id.items() for agent, at in note.saves)

    @cached_property
    def citing(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for id, note in self.by_id.items():
            for event in note.events:
                found.setdefault(event, set()).add(id)
        return found


class Mark(NamedTuple):
    """While it stays the same, so do the notes."""

    closed: Closed
    revision: Revision

    def since(self, earlier: "Mark | None") -> int:
        """The revision after which rows must be read again. 0 for all of them."""
        if earlier is None or (earlier.closed, earlier.revision.removal) != (
            self.closed,
            self.revision.removal,
        ):
            return 0
        # A restored database may count from further back.
        return earlier.revision.latest if earlier.revision <= self.revision else 0


class _Read:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.last: tuple[Mark | None, Notes] = None, Notes({})


def mark(hub: Hub) -> Mark:
    grants = hub.store.access.grants()
    closed = Closed(
        frozenset(one.domain for one in grants if one.level == "none") - {DEFAULT_DOMAIN},
        # A rule that opens the default domain by name may leave any other shut.
        every=any(one.domain == DEFAULT_DOMAIN and one.level != "none" for one in grants),
    )
    return Mark(closed, hub.store.memories.revision())


def current(hub: Hub) -> Notes:
    """Reads only what has changed since the last time."""
    read = hub.state(_Read)
    with read.lock:
        now = mark(hub)
        then, notes = read.last
        if now != then:
            since = now.since(then)
            changed = hub.store.memories.guarded_since(since, now.closed)
            by_id = {id: note for id, note in notes.by_id.items() if since and id not in changed}
            for id, own in hub.store.entries.of([id for id in changed if changed[id]]).items():
                if note := _note(own, now.closed):
                    by_id[id] = note
            notes = notes if by_id == notes.by_id else Notes(by_id)
            read.last = now, notes
        return notes


def placings(own: Sequence[Entry]) -> list[Entry]:
    """The corrections by which somebody changed who reads the memory."""
    written = history.wordings(own)
    readers = {
        one.id: (body.private, body.domain) for one, body in zip(written, _bodies(written), strict=True)
    }
    return [
        one
        for one in written
        if one.by.channel != FOLLOWING
        and any(readers.get(parent, readers[one.id]) != readers[one.id] for parent in one.parents)
    ]


def _bodies(written: Iterable[Entry]) -> list[Content]:
    return [Content.model_validate(one.body) for one in written]


def _note(own: Sequence[Entry], closed: Closed) -> Note | None:
    written, heads = history.wordings(own), _bodies(history.heads(own, "content"))
    if not (written and heads):
        return None
    # One that only follows its source is no source itself, or each would hide the next.
    is_derived = evidence.has_distilled_origin(heads[0])
    if not (saves := [*(placings(own) if is_derived else written), *evidence.repeats(own)]):
        return None
    bodies = _bodies(written)
    return Note(
        project=heads[0].project,
        private=any(body.private for body in heads),
        domains=frozenset(body.domain for body in heads if closed.has(body.domain)),
        texts=frozenset(text for body in bodies for text in evidence.texts_of(body)),
        saves=frozenset((one.by.agent, one.order[0]) for one in saves),
        events=frozenset(piece.event for _, piece in evidence.recorded(own)),
        changed_at=max(one.order[0] for one in saves),
    )
