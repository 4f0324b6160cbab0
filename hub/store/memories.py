"""Reads current memories. Every method takes a `Selection`."""

import time
from collections.abc import Collection
from typing import Any, Literal

from sqlalchemy import func, or_, select

from hub.model import Memory
from hub.store.database import Database
from hub.store.selection import Selection, confidence
from hub.store.tables import documents, memories

Order = Literal["recency", "oldest", "confidence"]


class Memories:
    def __init__(self, database: Database) -> None:
        self._shared = database.shared

    def starting_with(self, selection: Selection, prefix: str) -> list[Memory]:
        """Two at most: enough to tell that a prefix is ambiguous."""
        return list(self._load(selection, memories.c.id.between(prefix, prefix + "g"), limit=2).values())

    def by_id(self, selection: Selection, ids: Collection[str]) -> dict[str, Memory]:
        return {memory.id: memory for memory in self._load(selection, memories.c.id.in_(ids)).values()}

    def by_key(self, selection: Selection, keys: Collection[int]) -> dict[int, Memory]:
        return self._load(selection, memories.c.key.in_(keys))

    def alike(
        self, selection: Selection, digests: Collection[str], identities: Collection[str] = ()
    ) -> list[Memory]:
        """Those whose text is one of `digests`, or that began as one of `identities`."""
        same = select(memories.c.key).where(
            or_(memories.c.digest.in_(digests), memories.c.identity.in_(identities))
        )
        with self._shared.read() as connection:
            keys = list(connection.scalars(same))
        return list(self.by_key(selection, keys).values()) if keys else []

    def page(
        self, selection: Selection, order: Order = "recency", limit: int | None = None, offset: int = 0
    ) -> list[Memory]:
        newest = (memories.c.created_at.desc(), memories.c.key.desc())
        keys = {
            "recency": newest,
            "oldest": (memories.c.created_at, memories.c.key),
            "confidence": (confidence(memories.c, time.time()).desc(), *newest),
        }[order]
        chosen = select(memories.c.key).where(selection.where()).order_by(*keys).limit(limit).offset(offset)
        query = select(documents.c.memory).join(memories, memories.c.key == documents.c.key)
        with self._shared.read() as connection:
            found = connection.scalars(
                query.where(memories.c.key.in_(chosen.correlate(None))).order_by(*keys)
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
            return {value: count for value, count in connection.execute(query)}

    def _load(self, selection: Selection, condition: Any, limit: int | None = None) -> dict[int, Memory]:
        query = select(memories.c.key, documents.c.memory).join(documents, memories.c.key == documents.c.key)
        with self._shared.read() as connection:
            found = connection.execute(query.where(condition, selection.where()).limit(limit))
            return {key: Memory.model_validate_json(memory) for key, memory in found}
