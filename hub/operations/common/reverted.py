"""The times for which an agent was reverted. They cover its events, also those that arrive later."""

import json
from typing import NamedTuple

from hub.gate.hub import Hub
from hub.model import to_json

_FLAG = "reverted"


class Span(NamedTuple):
    # The revert's.
    id: str
    agent: str = ""
    since: float = 0
    until: float = 0
    # In place of the others: the id of the revert that this one takes back.
    undoes: str = ""

    def covers(self, agent: str, at: float) -> bool:
        return agent == self.agent and self.since <= at <= self.until


class Reverted:
    def __init__(self, hub: Hub) -> None:
        self._flags = hub.store.local_flags
        self._all = [Span(**one) for one in json.loads(self._flags.get(_FLAG) or "[]")]
        undone = set()
        self._in_force = []
        for span in reversed(self._all):
            if span.id not in undone:
                undone.add(span.undoes)
                self._in_force.append(span)

    def covers(self, agent: str, at: float) -> bool:
        return any(span.covers(agent, at) for span in self._in_force)

    def starting_with(self, prefix: str) -> list[Span]:
        return [span for span in self._all if span.id.startswith(prefix)]

    def first(self, span: Span) -> Span:
        """The revert of an agent that a line of undoing goes back to."""
        return self.first(self.starting_with(span.undoes)[0]) if span.undoes else span

    def is_undone(self, span: Span) -> bool:
        return span not in self._in_force

    def add(self, span: Span) -> None:
        self._flags.change(_FLAG, lambda old: to_json([*json.loads(old or "[]"), span._asdict()]))
