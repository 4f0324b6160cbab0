"""The indexes that searches read, and the vectors that the indexer adds to them."""

import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, String, bindparam, delete, func, not_, or_, select, update

from hub import ranking
from hub.embedding import Passage
from hub.model import Memory
from hub.store import derived, quick, revisions
from hub.store.database import Database
from hub.store.lists import among
from hub.store.search.mirror import Mirror
from hub.store.search.scan import Scan
from hub.store.selection import Selection
from hub.store.tables import documents, memories, passages

_row = memories.c
_MODEL = bindparam("label", type_=String)
# Two ranges, since an index cannot serve `!=`.
_LACKING = or_(_row.model < _MODEL, _row.model > _MODEL)
_TEXTS = select(_row.key, _row.digest, documents.c.memory).join(documents, _row.key == documents.c.key)
_PENDING = _TEXTS.where(_LACKING, not_(among(_row.key, "keys"))).limit(bindparam("most"))
_PENDING_AMONG = _TEXTS.where(among(_row.id, "ids"), _row.model != _MODEL)
_BACKLOG = select(func.count()).select_from(
    select(_row.key).where(_LACKING).limit(bindparam("most")).subquery()
)
_UNEMBEDDED = select(_row.key).where(_row.model == "").limit(1)
_DIGESTS = select(_row.key, _row.digest).where(among(_row.key, "keys"))
_DROP_VECTORS = delete(passages).where(among(passages.c.key, "keys"))
_LABEL = update(memories).where(among(_row.key, "keys")).values(model=_MODEL, revision=bindparam("number"))
_KEYS = select(_row.key).where(among(_row.id, "ids"))
_OWN_VECTOR = (
    select(_row.key, passages.c.vector)
    .join(passages, _row.key == passages.c.key)
    .where(_row.id == bindparam("id"), _row.model == _MODEL)
    .order_by(passages.c.id)
    .limit(1)
)


class Pending(NamedTuple):
    key: int
    digest: str
    text: str


class Index:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._shared = database.shared
        self._lock = threading.Lock()
        self._mirror: Mirror | None = None
        self._epoch = database.epoch

    @contextmanager
    def scan(self, selection: Selection, model: str) -> Iterator[Scan]:
        """One snapshot of what the selection allows. `model` is a label, or empty for keywords alone."""
        with self._snapshot(selection, model) as (_, scan):
            yield scan

    def count(self, selection: Selection) -> int:
        """For paging: a repeat reads only the rows that changed. The first may wait for the mirror."""
        with self.scan(selection, "") as scan:
            return scan.size

    def similar(self, selection: Selection, memory_id: str, model: str, k: int) -> list[tuple[int, float]]:
        """The keys and cosines of the other memories nearest to this one. Empty until it has vectors."""
        with self._snapshot(selection, model) as (connection, scan):
            if not (found := quick.rows(connection, _OWN_VECTOR, id=memory_id, label=model)):
                return []
            own, vector = found[0]
            near = scan.nearest(np.frombuffer(vector, np.float32), k + 1)
        return [(key, cosine) for key, cosine in near if key != own][:k]

    def updates(self, selection: Selection, ids: Collection[str], model: str) -> list[tuple[int, int]]:
        """The keys of newer memories that may have changed these, each with the older one's key."""
        with self._snapshot(selection, model) as (connection, scan):
            keys = list(connection.scalars(_KEYS, {"ids": list(ids)}))
            pairs = ranking.updates(keys, scan.kin(keys))
            # A newer one may have nearer kin of its own, which were not gathered yet.
            return ranking.updates(keys, scan.kin({newer for newer, _ in pairs})) if pairs else []

    def warm(self, model: str) -> None:
        """Catches the mirror up, so that the next search need not."""
        with self._lock, self._shared.read() as connection:
            self._followed(connection, model)

    def pending(
        self, model: str, limit: int, ids: Collection[str] | None = None, skip: Collection[int] = ()
    ) -> list[Pending]:
        """Memories that lack this model's vectors: those with the `ids`, or any but the keys in `skip`."""
        if ids is None:
            rows = self._shared.rows(_PENDING, label=model, most=limit, keys=skip)
        else:
            rows = self._shared.rows(_PENDING_AMONG, label=model, ids=ids)
        return [
            Pending(key, digest, derived.wording(Memory.model_validate_json(memory)))
            for key, digest, memory in rows
        ]

    def backlog(self, model: str, most: int | None = None) -> int:
        with self._shared.read() as connection:
            return connection.scalar(_BACKLOG, {"label": model, "most": most or 2**31 - 1}) or 0

    def has_unembedded(self) -> bool:
        """Whether any memory has no model's vectors."""
        with self._shared.read() as connection:
            return connection.scalar(_UNEMBEDDED) is not None

    def put_vectors(
        self, model: str, pending: Sequence[Pending], vectors: Sequence[Sequence[Passage]]
    ) -> None:
        with self._shared.write(durable=False) as connection:
            number = revisions.advance(connection)
            # The text may have been corrected or erased while it was being embedded.
            now = quick.rows(connection, _DIGESTS, keys=[one.key for one in pending])
            unchanged = {tuple(row) for row in now}
            fresh = {one.key: own for one, own in zip(pending, vectors, strict=True) if one[:2] in unchanged}
            quick.rows(connection, _DROP_VECTORS, keys=list(fresh))
            quick.rows(connection, _LABEL, keys=list(fresh), label=model, number=number)
            rows = [
                {"key": key, "vector": passage.vector.tobytes(), "tokens": passage.tokens}
                for key, own in fresh.items()
                for passage in own
            ]
            quick.add(connection, passages, rows)

    @contextmanager
    def _snapshot(self, selection: Selection, model: str) -> Iterator[tuple[Connection, Scan]]:
        with ExitStack() as stack:
            # The snapshot begins under the lock, so that it is never older than the mirror.
            with self._lock:
                connection = stack.enter_context(self._shared.read())
                view = self._followed(connection, model).view(connection, selection)
            yield connection, Scan(self._database, connection, view, model)

    def _followed(self, connection: Connection, model: str) -> Mirror:
        revision = revisions.current(connection)
        # Set aside meanwhile, so that a failure leaves no half-updated mirror.
        mirror, self._mirror = self._mirror, None
        epoch, self._epoch = self._epoch, self._database.epoch
        # Whoever needs no vectors leaves them in place, since sketching them again takes seconds.
        model = model or (mirror.model if mirror else "")
        if mirror is None or epoch != self._epoch or not mirror.can_follow(model, revision):
            mirror = Mirror(model, revision)
        mirror.follow(connection, revision)
        self._mirror = mirror
        return mirror
