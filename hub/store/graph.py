"""Links and entities. An edge is read only when the selection allows both of its ends."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import and_, bindparam, func, or_, select

from hub.store.database import Database
from hub.store.selection import Selection
from hub.store.tables import links, memories

_targets = memories.alias("targets")
_ANY = select(links.c.key).where(links.c.relation == bindparam("relation")).limit(1)


class Edge(NamedTuple):
    source: str
    target: str
    relation: str


class Graph:
    def __init__(self, database: Database) -> None:
        self._shared = database.shared

    def has_any(self, relation: str) -> bool:
        """Whoever may see it. It only saves a slower query."""
        return bool(self._shared.rows(_ANY, relation=relation))

    def edges(
        self,
        selection: Selection,
        ids: Collection[str] | None,
        relation: str | None = None,
        limit: int = 1000,
        *,
        between: bool = False,
    ) -> list[Edge]:
        """Those that touch any of `ids`, in either direction, or all of them. `between` wants both ends."""
        query = (
            select(memories.c.id, links.c.target, links.c.relation)
            .select_from(links)
            .join(memories, memories.c.key == links.c.key)
            .join(_targets, _targets.c.id == links.c.target)
            .where(selection.where(), selection.where(_targets))
        )
        if ids is not None:
            own = memories.alias("own")
            ends = links.c.key.in_(select(own.c.key).where(own.c.id.in_(ids))), links.c.target.in_(ids)
            query = query.where(and_(*ends) if between else or_(*ends))
        if relation is not None:
            query = query.where(links.c.relation == relation)
        with self._shared.read() as connection:
            rows = connection.execute(
                query.order_by(links.c.key.desc(), links.c.target, links.c.relation).limit(limit)
            )
            return [Edge(*row) for row in rows]

    def entities(self, selection: Selection, limit: int) -> list[tuple[str, str, int, int]]:
        """For each entity and type: the folded name, the type, a count, and the key of the newest memory."""
        count = func.count()
        query = select(memories.c.entity, memories.c.type, count, func.max(memories.c.key))
        query = query.where(memories.c.entity > "", selection.where()).group_by(
            memories.c.entity, memories.c.type
        )
        with self._shared.read() as connection:
            rows = connection.execute(
                query.order_by(count.desc(), memories.c.entity, memories.c.type).limit(limit)
            )
            return [(name, type, number, key) for name, type, number, key in rows]
