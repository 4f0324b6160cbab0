"""Finds the candidates of a search, by keyword and by vector, among the memories that a selection allows."""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, delete, func, insert, or_, select, update

from hub.embedding import Passage, QueryVectors
from hub.model import Memory
from hub.ranking import Candidate
from hub.store import derived
from hub.store.database import Database
from hub.store.selection import Selection, confidence
from hub.store.tables import documents, memories, passages


class Pending(NamedTuple):
    key: int
    digest: str
    text: str


class Index:
    """It is also the ranker's `Corpus`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._shared = database.shared
        self._totals: tuple[int, float] | None = None

    def changed(self) -> None:
        self._totals = None

    @property
    def size(self) -> int:
        return self._measure()[0]

    @property
    def mean_length(self) -> float:
        return self._measure()[1]

    def frequencies(self, terms: Sequence[str]) -> Mapping[str, int]:
        with self._shared.read() as connection:
            return self._database.frequencies(connection, terms)

    def candidates(
        self, selection: Selection, terms: Sequence[str], query: QueryVectors | None, model: str, depth: int
    ) -> list[Candidate]:
        allowed = selection.where()
        keys: set[int] = set()
        with self._shared.read() as connection:
            if terms:
                found = self._database.matching(terms).subquery()
                matches = select(found.c.key).join(memories, memories.c.key == found.c.key).where(allowed)
                keys.update(connection.scalars(matches.order_by(found.c.cost).limit(depth)))
            if query is not None:
                distance = func.min(self._database.distance(query.vector.tobytes()))
                near = select(memories.c.key).join(passages, memories.c.key == passages.c.key)
                near = near.where(allowed, memories.c.model == model).group_by(memories.c.key)
                keys.update(connection.scalars(near.order_by(distance).limit(depth)))
            return _load(connection, keys, model)

    def similar(self, selection: Selection, memory_id: str, model: str, k: int) -> list[tuple[int, float]]:
        """The keys and cosines of the other memories nearest to this one. None while its vectors are pending."""
        row = memories.c
        own = select(passages.c.vector).join(memories, row.key == passages.c.key)
        own = own.where(row.id == memory_id, row.model == model).order_by(passages.c.id).limit(1)
        with self._shared.read() as connection:
            if (vector := connection.scalar(own)) is None:
                return []
            distance = func.min(self._database.distance(vector))
            near = select(row.key, distance).join(passages, row.key == passages.c.key)
            near = near.where(selection.where(), row.model == model, row.id != memory_id).group_by(row.key)
            return [(key, 1 - far) for key, far in connection.execute(near.order_by(distance).limit(k))]

    def pending(self, model: str, limit: int, ids: Collection[str] | None = None) -> list[Pending]:
        """Memories that lack this model's vectors."""
        query = select(memories.c.key, memories.c.digest, documents.c.memory)
        query = query.join(documents, memories.c.key == documents.c.key).limit(limit)
        query = (
            query.where(_lacks(model))
            if ids is None
            else query.where(memories.c.id.in_(ids), memories.c.model != model)
        )
        with self._shared.read() as connection:
            rows = connection.execute(query).all()
        return [
            Pending(key, digest, derived.wording(Memory.model_validate_json(memory)))
            for key, digest, memory in rows
        ]

    def backlog(self, model: str, most: int | None = None) -> int:
        lacking = select(memories.c.key).where(_lacks(model)).limit(most).subquery()
        with self._shared.read() as connection:
            return connection.scalar(select(func.count()).select_from(lacking)) or 0

    def put_vectors(
        self, model: str, pending: Sequence[Pending], vectors: Sequence[Sequence[Passage]]
    ) -> None:
        with self._shared.write(durable=False) as connection:
            # The text may have been corrected or erased while it was being embedded.
            now = select(memories.c.key, memories.c.digest).where(
                memories.c.key.in_([one.key for one in pending])
            )
            unchanged = {tuple(row) for row in connection.execute(now)}
            fresh = {one.key: own for one, own in zip(pending, vectors, strict=True) if one[:2] in unchanged}
            connection.execute(delete(passages).where(passages.c.key.in_(fresh)))
            connection.execute(update(memories).where(memories.c.key.in_(fresh)).values(model=model))
            rows = [
                {"key": key, "vector": passage.vector.tobytes(), "tokens": passage.tokens}
                for key, own in fresh.items()
                for passage in own
            ]
            if rows:
                connection.execute(insert(passages), rows)

    def _measure(self) -> tuple[int, float]:
        totals = self._totals
        if totals is None:
            with self._shared.read() as connection:
                count, length = connection.execute(select(func.count(), func.avg(memories.c.length))).one()
            totals = self._totals = count, float(length or 0)
        return totals


def _lacks(model: str) -> ColumnElement[bool]:
    """Two ranges, since an index cannot serve `!=`."""
    return or_(memories.c.model < model, memories.c.model > model)


def _load(connection: Connection, keys: Collection[int], model: str) -> list[Candidate]:
    vectors = defaultdict(list)
    stored = select(passages.c.key, passages.c.vector, passages.c.tokens).where(passages.c.key.in_(keys))
    for key, vector, tokens in connection.execute(stored.order_by(passages.c.id)):
        vectors[key].append(Passage(np.frombuffer(vector, np.float32), tokens))
    row = memories.c
    query = select(
        row.key, documents.c.terms, row.model, row.session, row.created_at, confidence(row, time.time())
    )
    rows = connection.execute(query.join(documents, row.key == documents.c.key).where(row.key.in_(keys)))
    return [
        Candidate(
            key, terms, vectors[key] if label == model else [], session or None, created_at=at, prior=prior
        )
        for key, terms, label, session, at, prior in rows
    ]
