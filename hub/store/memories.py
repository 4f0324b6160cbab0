"""Reads current memories. Every method takes a `Selection`."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any, Literal

from sqlalchemy import Select, func, or_, select

from hub.model import Memory
from hub.store.database import Database
from hub.store.lists import among
from hub.store.selection import Selection, confidence
from hub.store.tables import documents, memories

Order = Literal["recency", "oldest", "confidence"]

# As a LIMIT, it keeps a subquery's order.
_ALL = 2**31 - 1
_DOCUMENTS = select(memories.c.key, documents.c.memory).join(documents, memories.c.key == documents.c.key)
_ORDERED_BY = [memories.c[name] for name in ("key", "created_at", "confidence", "decay", "touched_at")]
_ALIKE = select(memories.c.key).where(
    or_(
        among(memories.c.digest, "digests"),
        among(memories.c.identity, "identities"),
    )
)


class Memories:
    def __init__(self, database: Database) -> None:
        self._shared = database.shared

    def starting_with(self, selection: Selection, prefix: str) -> list[Memory]:
        """Two at most: enough to tell that a prefix is ambiguous."""
        return list(self._load(selection, memories.c.id.between(prefix, prefix + "g"), limit=2).values())

    def by_id(self, selection: Selection, ids: Collection[str]) -> dict[str, Memory]:
        return {memory.id: memory for memory in self._load(selection, memories.c.id.in_(ids)).values()}

    def by_key(self, selection: Selection, keys: Collection[int]) -> dict[int, Memory]:
        if not keys:
            return {}
        with self._shared.read() as connection:
            found = connection.execute(_by_key(selection), {"keys": list(keys)}).all()
        return {key: Memory.model_validate_json(memory) for key, memory in found}

    def alike(
        self, selection: Selection, digests: Collection[str], identities: Collection[str] = ()
    ) -> list[Memory]:
        """Those whose text is one of `digests`, or that began as one of `identities`."""
        with self._shared.read() as connection:
            keys = list(
                connection.scalars(_ALIKE, {"digests": list(digests), "identities": list(identities)})
            )
        return [memory for _, memory in sorted(self.by_key(selection, keys).items())]

    def page(
        self, selection: Selection, order: Order = "recency", limit: int | None = None, offset: int = 0
    ) -> list[Memory]:
        rows: Any = select(*_ORDERED_BY).where(selection.where())
        if order == "confidence":
            # No index serves it. Read newest first, few rows displace those in the sorter.
            rows = rows.order_by(memories.c.key.desc()).limit(_ALL)
        rows = rows.subquery()
        chosen = select(rows.c.key).order_by(*_ordering(rows.c, order)).limit(limit).offset(offset)
        query = select(documents.c.memory).join(memories, memories.c.key == documents.c.key)
        with self._shared.read() as connection:
            found = connection.scalars(
                query.where(memories.c.key.in_(chosen)).order_by(*_ordering(memories.c, order))
            )
            return [Memory.model_validate_json(memory) for memory in found]

    def count(self, selection: Selection) -> int:
        with self._shared.read() as connection:
            return connection.scalar(select(func.count()).select_from(memories).where(selection.where())) or 0

    def count_by(
        self, selection: Selection, name: Literal["type", "project", "domain", "agent"]
    ) -> dict[str, int]:
        query = select(memories.c[name], func.count()).where(selection.where()).group_by(memories.c[name])
        with self._shared.read() as connection:
            return {value: count for value, count in connection.execute(query.order_by(memories.c[name]))}

    def _load(self, selection: Selection, condition: Any, limit: int | None = None) -> dict[int, Memory]:
        with self._shared.read() as connection:
            found = connection.execute(_DOCUMENTS.where(condition, selection.where()).limit(limit))
            return {key: Memory.model_validate_json(memory) for key, memory in found}


def _ordering(row: Any, order: Order) -> tuple[Any, ...]:
    if order == "oldest":
        return row.created_at, row.key
    newest = row.created_at.desc(), row.key.desc()
    return (confidence(row).desc(), *newest) if order == "confidence" else newest


@lru_cache(64)
def _by_key(selection: Selection) -> Select[Any, Any]:
    return _DOCUMENTS.where(selection.among_keys())
