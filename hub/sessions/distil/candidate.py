"""A memory that may be promoted, with the events that bear it out."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hub.sessions.events import Event

LONGEST_EXCERPT = 400


class Quote(NamedTuple):
    event: Event
    excerpt: str


@dataclass(frozen=True)
class Candidate:
    content: str
    type: str
    # The last is the event that completed it.
    quotes: tuple[Quote, ...]
    # `stated` is for the user's own words.
    source: str = "observed"
    detail: str = ""
    data: dict[str, str] = field(default_factory=dict)
    when: str = ""
    files: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    # Why the owner should look at it first, if they should.
    doubt: str = ""

    @property
    def event(self) -> Event:
        return self.quotes[-1].event

    def dump(self) -> dict[str, Any]:
        """As the operations that promote it take it."""
        own = ("content", "type", "source", "detail", "data", "when", "files", "commands", "doubt")
        evidence = [
            {
                "event": event.id,
                "kind": event.kind,
                "excerpt": clip(excerpt, LONGEST_EXCERPT),
                "session": event.session,
                "at": event.at,
            }
            for event, excerpt in self.quotes
        ]
        where = {name: getattr(self.event, name) for name in ("session", "branch", "commit")}
        return {**{name: getattr(self, name) for name in own}, **where, "evidence": evidence}


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def numbered(candidates: Iterable[Candidate]) -> Iterator[tuple[int, Candidate]]:
    """Each with its place among those that its event completed. The two identify it without its text."""
    counts: Counter[str] = Counter()
    for candidate in candidates:
        yield counts[candidate.event.id], candidate
        counts[candidate.event.id] += 1
