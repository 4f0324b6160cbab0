"""The times for which an agent was reverted. They cover its events, also those that arrive later."""

from hub.gate.hub import Hub
from hub.store.sessions import Span


class Reverted:
    def __init__(self, hub: Hub) -> None:
        self._all = hub.store.sessions.reverts()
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

    def of(self, agent: str) -> dict[str, bool]:
        """The ids of the agent's reverts and of their undoings, and whether that revert is undone."""
        firsts = {span.id: self.first(span) for span in self._all}
        return {id: self.is_undone(first) for id, first in firsts.items() if first.agent == agent}
