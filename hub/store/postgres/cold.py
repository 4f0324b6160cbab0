"""The indexes of the past on PostgreSQL: GIN, and pgvector's HNSW."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Connection, Text, cast, column, func, literal_column, select, table
from sqlalchemy.dialects.postgresql import ARRAY, BIT

from hub.store.database import Sketch
from hub.store.tables import past

_sketches = table("past_sketches", *map(column, ("seq", "shelf", "at", "sketch")))
_TERMS = func.string_to_array(past.c.terms, literal_column("' '"))
# Up to this many, all are compared: that is exact, and the index could miss a small shelf among large ones.
_FEW = 20_000
_SETTINGS = "SET LOCAL enable_sort = off; SET LOCAL hnsw.iterative_scan = relaxed_order"


class PostgresCold:
    sketches = _sketches
    holder = past.c.seq

    def holders(
        self, connection: Connection, term: str, marks: Sequence[str], where: ColumnElement[bool], most: int
    ) -> str | None:
        # The planner has no statistics of the terms, and does not know what splitting them costs.
        connection.exec_driver_sql("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
        found = select(past.c.seq).where(_TERMS.op("@>")(cast([term], ARRAY(Text))), where)
        found = found.where(_TERMS.op("&&")(cast(list(marks), ARRAY(Text)))) if marks else found
        seq = cast(found.limit(most).subquery().c.seq, Text)
        joined: str | None = connection.scalar(select(func.string_agg(seq, ",")))
        return joined

    def nearest(
        self, connection: Connection, sketch: bytes, where: ColumnElement[bool], count: int, among: int
    ) -> list[int]:
        bits, row = cast(cast(_digits(sketch), Text), BIT(384)), _sketches.c
        distance: ColumnElement[int] = func.bit_count(row.sketch.op("#")(bits))
        if among > _FEW and connection.scalar(select(func.to_regclass("ix_past_sketches"))):
            connection.exec_driver_sql(_SETTINGS)
            distance = row.sketch.op("<~>")(bits)
        return list(connection.scalars(select(row.seq).where(where).order_by(distance).limit(count)))

    def add(self, connection: Connection, rows: Sequence[Sketch]) -> None:
        add = "INSERT INTO past_sketches VALUES (%s, %s, %s, %s::text::bit(384))"
        connection.exec_driver_sql(add, [(*row[:3], _digits(row[3])) for row in rows])

    def remove(self, connection: Connection, seqs: Collection[int]) -> None:
        connection.exec_driver_sql("DELETE FROM past_sketches WHERE seq = ANY(%s)", (list(seqs),))


def _digits(sketch: bytes) -> str:
    return f"x{sketch.hex()}"
