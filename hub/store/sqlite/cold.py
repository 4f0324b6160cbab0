"""The indexes of the past on SQLite: FTS5, and a table of sqlite-vec."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Connection, column, func, select, table

from hub.store.database import Sketch

_keywords = table("past_keywords", column("rowid"), column("past_keywords"))
_sketches = table("past_sketches", *map(column, ("seq", "shelf", "at", "sketch", "k")))


class SqliteCold:
    """Without sqlite-vec it keeps no sketches. Vectors then only reorder what keywords find."""

    sketches = _sketches
    holder = _keywords.c.rowid

    def __init__(self, has_sketches: bool) -> None:
        self.has_sketches = has_sketches

    def holders(
        self, connection: Connection, term: str, marks: Sequence[str], where: ColumnElement[bool], most: int
    ) -> str | None:
        wanted = _quoted(term) + (f" AND ({' OR '.join(map(_quoted, marks))})" if marks else "")
        found = select(self.holder).where(_keywords.c.past_keywords.op("MATCH")(wanted), where)
        newest = found.order_by(self.holder.desc()).limit(most).subquery()
        joined: str | None = connection.scalar(select(func.group_concat(newest.c.rowid)))
        return joined

    def nearest(
        self, connection: Connection, sketch: bytes, where: ColumnElement[bool], count: int, among: int
    ) -> list[int]:
        row = _sketches.c
        query = select(row.seq).where(row.sketch.op("MATCH")(func.vec_bit(sketch)), row.k == count, where)
        return list(connection.scalars(query)) if self.has_sketches else []

    def add(self, connection: Connection, rows: Sequence[Sketch]) -> None:
        if self.has_sketches:
            add = "INSERT INTO past_sketches (seq, shelf, at, sketch) VALUES (?, ?, ?, vec_bit(?))"
            connection.exec_driver_sql(add, list(rows))

    def remove(self, connection: Connection, seqs: Collection[int]) -> None:
        if self.has_sketches:
            connection.exec_driver_sql("DELETE FROM past_sketches WHERE seq = ?", [(seq,) for seq in seqs])


def _quoted(term: str) -> str:
    """So that no term is read as an operator."""
    return '"' + term.replace('"', '""') + '"'
