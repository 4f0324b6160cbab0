"""The queue of changes that wait for the owner."""

import json
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import delete, insert, select

from hub.model import Entry, to_json
from hub.store.database import Database
from hub.store.tables import proposals


class Proposal(NamedTuple):
    id: str
    at: float
    agent: str
    operation: str
    entries: tuple[Entry, ...]


class Proposals:
    def __init__(self, database: Database) -> None:
        self._local = database.local

    def put(self, proposal: Proposal) -> None:
        row = {**proposal._asdict(), "entries": to_json([entry.dump() for entry in proposal.entries])}
        with self._local.write() as connection:
            connection.execute(delete(proposals).where(proposals.c.id == proposal.id))
            connection.execute(insert(proposals), row)

    def waiting(self, agent: str | None = None) -> list[Proposal]:
        query = select(proposals).order_by(proposals.c.at)
        with self._local.read() as connection:
            rows = connection.execute(query if agent is None else query.where(proposals.c.agent == agent))
            return [Proposal(row.id, row.at, row.agent, row.operation, _entries(row.entries)) for row in rows]

    def ids(self) -> list[str]:
        with self._local.read() as connection:
            return list(connection.scalars(select(proposals.c.id).order_by(proposals.c.id)))

    def remove(self, ids: Collection[str]) -> None:
        with self._local.write() as connection:
            connection.execute(delete(proposals).where(proposals.c.id.in_(ids)))


def _entries(stored: str) -> tuple[Entry, ...]:
    return tuple(Entry.model_validate(entry) for entry in json.loads(stored))
