"""One search's look at the past. It reads a bounded part of the indexes on disk, however large they are."""

import struct
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, and_, exists, func, or_, select, true

from hub.embedding import Passage
from hub.embedding.vectors import Floats, unit
from hub.ranking import Candidate
from hub.ranking.past import Place
from hub.store.database import Cold
from hub.store.lists import among
from hub.store.search.mirror import Keys, parse_keys
from hub.store.tables import past, past_shelves, past_vectors

# Of a term's holders, only this many are read. One that has more is too common to find much.
_MOST_HOLDERS = 4000
_MOST_TERMS = 48
_SKETCH_BITS = 384
_row = past.c
_FACTS = (
    select(_row.seq, _row.terms, _row.text, _row.at, _row.session, _row.turn, _row.kind)
    .add_columns(past_vectors.c.model, past_vectors.c.vector)
    .outerjoin(past_vectors, past_vectors.c.seq == _row.seq)
    .where(among(_row.seq, "seqs"))
)


class Within(NamedTuple):
    shelves: Sequence[int]
    since: float | None = None
    until: float | None = None
    # Only the turns that touched this file or folder.
    file: str | None = None


class ColdScan:
    """It is also the ranker's `Corpus`."""

    def __init__(self, cold: Cold, connection: Connection, within: Within, model: str) -> None:
        self._cold, self._connection, self._within, self._model = cold, connection, within, model
        self.size, length = sizes(connection, within.shelves)
        self.mean_length = length / max(self.size, 1)
        others = select(past_shelves.c.id).where(past_shelves.c.id.not_in(within.shelves)).limit(1)
        self._is_all = connection.scalar(others.where(past_shelves.c.passages > 0)) is None
        self._holders: dict[str, Keys] = {}
        self._loaded: dict[int, Candidate] = {}
        self.places: dict[int, Place] = {}

    def frequencies(self, terms: Sequence[str]) -> Mapping[str, int]:
        """That of a common term is judged by how closely its holders follow one another."""
        found = {term: self._holding(term) for term in terms[:_MOST_TERMS]}
        return {
            term: len(keys)
            if len(keys) < _MOST_HOLDERS
            else max(len(keys), self.size * len(keys) // int(np.ptp(keys) + 1))
            for term, keys in found.items()
        }

    def by_keyword(self, terms: Sequence[str], depth: int) -> list[Candidate]:
        """The newest wins a tie."""
        counts = self.frequencies(terms)
        if not any(counts.values()):
            return []
        holders = [self._holding(term) for term in counts]
        rarity = np.log((self.size + 1) / (np.array([*counts.values()]) + 0.5))
        keys, which = np.unique(np.concatenate(holders), return_inverse=True)
        scores = np.bincount(which, np.repeat(rarity, [len(one) for one in holders]))
        return self.load(keys[np.argsort(scores, kind="stable")[-depth:]].tolist())

    def by_vector(self, vector: Floats, depth: int) -> list[Candidate]:
        row, within = self._cold.sketches.c, self._within
        where = self._in_time(row) + ([] if self._is_all else [row.shelf.in_(within.shelves)])
        if within.file:
            where.append(row.seq.in_(select(_row.seq).where(self._on_file(_row))))
        size = 0 if within.file else self.size
        return self.load(
            self._cold.nearest(self._connection, _sketch(vector), and_(true(), *where), depth, size)
        )

    def load(self, seqs: Collection[int]) -> list[Candidate]:
        unread = [seq for seq in seqs if seq not in self._loaded]
        for seq, terms, text, at, *place, model, vector in self._connection.execute(_FACTS, {"seqs": unread}):
            vectors = [_unpacked(vector)] if vector and model == self._model else []
            self._loaded[seq] = Candidate(seq, terms.rpartition(" ")[0], vectors, created_at=at, text=text)
            self.places[seq] = Place(*place)
        return [self._loaded[seq] for seq in seqs if seq in self._loaded]

    def _holding(self, term: str) -> Keys:
        if term not in self._holders:
            own = past.alias()
            narrower = self._in_time(own.c) + ([self._on_file(own.c)] if self._within.file else [])
            where = exists().where(own.c.seq == self._cold.holder, *narrower) if narrower else true()
            marks = [] if self._is_all else [mark(shelf) for shelf in self._within.shelves]
            found = self._cold.holders(self._connection, term, marks, where, _MOST_HOLDERS) if term else None
            self._holders[term] = parse_keys(found)
        return self._holders[term]

    def _in_time(self, row: Any) -> list[ColumnElement[bool]]:
        since, until = self._within.since, self._within.until
        return [
            *([] if since is None else [row.at >= float(since)]),
            *([] if until is None else [row.at <= float(until)]),
        ]

    def _on_file(self, row: Any) -> ColumnElement[bool]:
        turns = select(_row.turn).where(
            _row.shelf.in_(self._within.shelves), naming([self._within.file or ""])
        )
        found: ColumnElement[bool] = row.turn.in_(turns.correlate(None))
        return found


def mark(shelf: int) -> str:
    """The term that all of a shelf's passages have. No text has it."""
    return f"§{shelf}"


def sizes(connection: Connection, shelves: Collection[int]) -> tuple[int, int]:
    """Their passages, and those passages' terms."""
    own = past_shelves.c
    query = select(func.sum(own.passages), func.sum(own.length)).where(own.id.in_(sorted(shelves)))
    passages, length = connection.execute(query).one()
    return int(passages or 0), int(length or 0)


def naming(files: Iterable[str]) -> ColumnElement[bool]:
    names = [f"\n{file.rstrip('/')}{end}" for file in files for end in "\n/"]
    return or_(*(_row.files.contains(name, autoescape=True) for name in names))


def packed(parts: Sequence[Passage]) -> tuple[bytes, bytes]:
    """A passage's vectors as they are stored, at a byte for each dimension, and its sketch for the index."""
    vector = unit(np.sum([one.vector for one in parts], axis=0))
    small = np.round(vector * 127 / max(float(np.abs(vector).max()), 1e-9)).astype(np.int8)
    tokens = b"".join(one.tokens for one in parts)
    return struct.pack("<H", len(small)) + small.tobytes() + tokens, _sketch(vector)


def _unpacked(data: bytes) -> Passage:
    [length] = struct.unpack_from("<H", data)
    return Passage(unit(np.frombuffer(data, np.int8, length, 2).astype(np.float32)), data[2 + length :])


def _sketch(vector: Floats) -> bytes:
    """The signs of the first dimensions, so that one index serves any model."""
    return np.packbits(vector[:_SKETCH_BITS] > 0).tobytes().ljust(_SKETCH_BITS // 8, b"\0")
