"""What a search must scan, copied into RAM: a few numbers for each memory, and a sketch of each vector.

It holds no text and decides no access. SQL says which keys a selection allows, and the mirror keeps that
answer for as long as the rows and the clock leave it true.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Select, String, bindparam, cast, func, select

from hub.embedding.vectors import Floats, signs
from hub.store import derived, quick
from hub.store.revisions import Revision
from hub.store.search.recent import Recent
from hub.store.selection import Selection
from hub.store.tables import facets, memories, passages
from hub.vocabulary import DOCUMENT

Keys = NDArray[np.int64]
Mask = NDArray[np.bool_]

_REMEMBERED_SELECTIONS = 32
_CHUNK = 2000
_FINALISTS = 200
_FEW_REVISIONS = 30
_FACTS = {
    "length": np.float32,
    "created_at": np.float64,
    "ends_at": np.float64,
    "session": np.int32,
    "is_document": np.bool_,
    "embedded": np.bool_,
}

_row = memories.c
# Both ends, or the planner would rather read every row than use the index.
_RECENT = _row.revision.between(bindparam("first"), bindparam("last"))
_CHANGED = (
    select(_row.key, _row.length, _row.created_at, _row.valid_to, _row.expires_at, _row.session)
    .add_columns(_row.type)
    .where(_RECENT)
)
_VECTORS = select(passages.c.key, passages.c.id, passages.c.vector).where(
    # The cast keeps the planner off the index of models, under which nearly every row is the same.
    passages.c.key.in_(select(_row.key).where(_RECENT, cast(_row.model, String) == bindparam("model")))
)
_ANY_FORMS = select(facets.c.key).where(facets.c.kind == derived.HAS_FORMS).limit(1)


@dataclass(frozen=True)
class Sketches:
    """A row for each passage. Key 0, which no memory has, owns the replaced ones."""

    owners: Keys
    ids: Keys
    signs: NDArray[np.uint64]  # a column for each passage, so that each word is compared in one sweep
    levels: NDArray[np.int8]
    scales: Floats

    def nearest(self, vector: Floats, allowed: Mask, count: int) -> dict[int, float]:
        """At least the `count` closest allowed memories, best first, with cosines good to about 0.002."""
        rows = np.flatnonzero(allowed[self.owners])
        if not len(rows):
            return {}
        # Signs are compared first, and pick the finalists. A narrow scope skips that rough step.
        finalists = _FINALISTS + 5 * count + len(rows) // 50
        if len(rows) > finalists:
            unlike = np.zeros(len(self.owners), np.int32)
            for column, word in zip(self.signs, signs(vector[None])[0], strict=True):
                unlike += np.bitwise_count(column ^ word)
            distances = unlike[rows]
            while True:
                near = (
                    rows[np.argpartition(distances, finalists)[:finalists]] if finalists < len(rows) else rows
                )
                # One long memory may own them all.
                if near is rows or len(set(self.owners[near].tolist())) >= count:
                    break
                finalists *= 4
            rows = near
        cosines = self.levels[rows].astype(np.float32) @ vector * self.scales[rows]
        order = np.argsort(-cosines)
        keys = self.owners[rows[order]].tolist()
        # A memory's best passage gives it its place, and is written last.
        nearest: dict[int, float] = dict.fromkeys(keys, 0.0)
        nearest.update(zip(reversed(keys), cosines[order[::-1]].tolist(), strict=True))
        return nearest

    def passages(self, key: int, vector: Floats | None, count: int) -> list[int]:
        """The ids of a memory's first passage, and of the `count` that are closest to the vector."""
        rows = np.flatnonzero(self.owners == key)
        if not len(rows):
            return []
        ids = [int(self.ids[rows].min())]
        if vector is not None:
            cosines = self.levels[rows].astype(np.float32) @ vector * self.scales[rows]
            ids += self.ids[rows[np.argsort(-cosines)[:count]]].tolist()
        return ids


@dataclass(frozen=True)
class View:
    """The mirror at one revision, for one selection. Arrays are indexed by key."""

    allowed: Mask
    lengths: Floats
    created_at: NDArray[np.float64]
    sessions: NDArray[np.int32]  # 0 for none
    documents: Mask
    sketches: Sketches
    # Whether any memory has stems of other languages. If none has, a search need not look for them.
    has_forms: bool
    revision: int
    # The revision that last changed each key, which may be later than this view's.
    revised: Keys
    recent: Recent


@dataclass(frozen=True)
class _Answer:
    allowed: Mask
    revision: int
    at: float


class Mirror:
    """For one model, until a memory is deleted. Its owner lets one thread in at a time."""

    def __init__(self, model: str, revision: Revision) -> None:
        self.model = model
        self._revision = Revision(0, revision.removal)
        self._facts: dict[str, NDArray[Any]] = {name: np.zeros(1, kind) for name, kind in _FACTS.items()}
        self._revised = np.zeros(1, np.int64)
        self._sessions = {"": 0}
        self._room = Sketches(
            np.zeros(0, np.int64),
            np.zeros(0, np.int64),
            np.zeros((0, 0), np.uint64),
            np.zeros((0, 0), np.int8),
            np.zeros(0, np.float32),
        )
        self._used = self._replaced = 0
        self._has_forms = False
        self._recent = Recent()
        self._answers: dict[Selection, _Answer] = {}

    def can_follow(self, model: str, revision: Revision) -> bool:
        same = model == self.model and revision.removal == self._revision.removal
        return same and revision.latest >= self._revision.latest and self._replaced <= _CHUNK + self._used / 2

    def follow(self, connection: Connection, revision: Revision) -> None:
        if revision == self._revision:
            return
        span = {"first": self._revision.latest + 1, "last": revision.latest}

        def chunks(statement: Any, **values: Any) -> Iterator[Sequence[Any]]:
            # Streaming costs a few round trips, and saves holding every row at once.
            if revision.latest - self._revision.latest > _FEW_REVISIONS:
                how = {"stream_results": True}
                yield from connection.execute(statement, values, execution_options=how).partitions(_CHUNK)
            elif rows := quick.rows(connection, statement, **values):
                yield rows

        for rows in chunks(_CHANGED, **span):
            self._note(rows, revision.latest)
        for rows in chunks(_VECTORS, **span, model=self.model) if self.model else ():
            self._sketch(rows)
        self._has_forms = self._has_forms or quick.value(connection, _ANY_FORMS) is not None
        self._revision = revision

    def view(self, connection: Connection, selection: Selection) -> View:
        room, used, facts = self._room, self._used, self._facts
        sketches = Sketches(
            room.owners[:used], room.ids[:used], room.signs[:, :used], room.levels[:used], room.scales[:used]
        )
        allowed = self._allowed(connection, selection)
        return View(
            allowed,
            facts["length"],
            facts["created_at"],
            facts["session"],
            facts["is_document"],
            sketches,
            self._has_forms,
            self._revision.latest,
            self._revised,
            self._recent,
        )

    def _allowed(self, connection: Connection, selection: Selection) -> Mask:
        now, latest, ends = time.time(), self._revision.latest, self._facts["ends_at"]
        everything, recent = _statements(selection)
        old = self._answers.pop(selection, None)
        if old and (now < old.at or selection.min_confidence or ((old.at < ends) & (ends <= now)).any()):
            old = None  # time alone has changed the answer, or may have
        if old is None:
            allowed = np.zeros(len(ends), np.bool_)
            allowed[parse_keys(connection.scalar(everything))] = True
        elif old.revision == latest:
            allowed = old.allowed
        else:
            allowed = _grown(old.allowed, len(ends)) & (self._revised <= old.revision)
            changed = np.flatnonzero(self._revised > old.revision).tolist()
            query = recent if len(changed) <= _CHUNK else everything
            allowed[parse_keys(quick.value(connection, query, keys=changed))] = True
        self._answers[selection] = _Answer(allowed, latest, now)
        if len(self._answers) > _REMEMBERED_SELECTIONS:
            del self._answers[next(iter(self._answers))]
        return allowed

    def _note(self, rows: Sequence[Any], revision: int) -> None:
        keys, lengths, created_at, valid_to, expires_at, sessions, types = zip(*rows, strict=True)
        at = np.array(keys)
        if at.max() >= len(self._revised):
            size = int(at.max() * 1.25) + 64
            self._facts = {name: _grown(values, size) for name, values in self._facts.items()}
            self._revised = _grown(self._revised, size)
        facts = self._facts
        self._revised[at] = revision
        facts["length"][at] = lengths
        facts["created_at"][at] = created_at
        facts["ends_at"][at] = np.fmin(np.array(valid_to, np.float64), np.array(expires_at, np.float64))
        facts["session"][at] = [self._sessions.setdefault(name, len(self._sessions)) for name in sessions]
        facts["is_document"][at] = [type == DOCUMENT for type in types]
        if facts["embedded"][at].any():
            facts["embedded"][at] = False
            room = self._room
            stale = np.isin(room.owners, at)
            self._replaced += int(stale.sum())
            # A copy, since searches under way still read the old owners.
            self._room = replace(room, owners=np.where(stale, 0, room.owners))

    def _sketch(self, rows: Sequence[Any]) -> None:
        keys, ids, blobs = zip(*rows, strict=True)
        vectors = np.frombuffer(b"".join(blobs), np.float32).reshape(len(keys), -1)
        bits = signs(vectors).T
        old, start, end = self._room, self._used, self._used + len(keys)
        if end > len(old.owners):
            size = int(end * 1.5)
            self._room = Sketches(
                _grown(old.owners, size),
                _grown(old.ids, size),
                np.zeros((len(bits), size), np.uint64),
                np.zeros((size, vectors.shape[1]), np.int8),
                _grown(old.scales, size),
            )
            if start:
                self._room.signs[:, :start] = old.signs[:, :start]
                self._room.levels[:start] = old.levels[:start]
        room = self._room
        scales = np.maximum(np.abs(vectors).max(axis=1), 1e-12) / 127
        room.owners[start:end] = keys
        room.ids[start:end] = ids
        room.signs[:, start:end] = bits
        room.levels[start:end] = np.rint(vectors / scales[:, None])
        room.scales[start:end] = scales
        self._facts["embedded"][list(keys)] = True
        self._used = end


def parse_keys(joined: str | None) -> Keys:
    """Keys come from SQL as one string: a row for each would cost ten times as much."""
    return np.fromstring(joined or "", np.int64, sep=",")


@lru_cache(_REMEMBERED_SELECTIONS)
def _statements(selection: Selection) -> tuple[Select[Any], Select[Any]]:
    joined = select(func.aggregate_strings(cast(_row.key, String), ","))
    return joined.where(selection.where()), joined.where(selection.among_keys())


def _grown(values: NDArray[Any], size: int) -> NDArray[Any]:
    grown = np.zeros(size, values.dtype)
    grown[: len(values)] = values
    return grown
