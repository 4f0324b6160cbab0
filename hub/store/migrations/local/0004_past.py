"""Past sessions and commits, with their keyword and vector indexes."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from hub.store.migrations import keep_out_of_statistics

revision = "0004"
down_revision = "0003"

# The first column of each is its key.
_TABLES: dict[str, dict[str, type[Any]]] = {
    "past_shelves": {"id": sa.Integer}
    | dict.fromkeys(("kind", "project", "agent", "auth"), sa.String)
    | {"passages": sa.Integer, "length": sa.Integer},
    "past": {"seq": sa.Integer, "id": sa.String, "shelf": sa.Integer, "turn": sa.Integer, "part": sa.Integer}
    | {"at": sa.Float, "captured": sa.Boolean}
    | dict.fromkeys(("session", "event", "kind", "files", "text", "terms"), sa.String),
    "past_vectors": {"seq": sa.Integer, "model": sa.String, "vector": sa.LargeBinary},
    "past_marks": {"name": sa.String, "value": sa.String},
}


def upgrade() -> None:
    for table, kinds in _TABLES.items():
        columns = [sa.Column(name, kind(), nullable=False) for name, kind in kinds.items()]
        op.create_table(table, *columns, sa.PrimaryKeyConstraint(next(iter(kinds))))
    op.create_index("ix_past_id", "past", ["id"], unique=True)
    op.create_index("ix_past_session_at", "past", ["session", "at"])
    for column in ("shelf", "turn", "captured"):
        op.create_index(f"ix_past_{column}", "past", [column])
    op.create_index("ix_past_vectors_model", "past_vectors", ["model"])
    op.add_column("events", sa.Column("copied", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_index("ix_events_copied", "events", ["copied"])
    if op.get_bind().dialect.name == "sqlite":
        _on_sqlite()
    else:
        _on_postgresql()


def _on_sqlite() -> None:
    add = "INSERT INTO past_keywords(rowid, terms) VALUES (new.seq, new.terms);"
    remove = "INSERT INTO past_keywords(past_keywords, rowid, terms) VALUES ('delete', old.seq, old.terms);"
    options = "content=past, content_rowid=seq, tokenize=ascii, detail=none, columnsize=0"
    op.execute(f"CREATE VIRTUAL TABLE past_keywords USING fts5(terms, {options})")
    op.execute(f"CREATE TRIGGER past_added AFTER INSERT ON past BEGIN {add} END")
    op.execute(f"CREATE TRIGGER past_removed AFTER DELETE ON past BEGIN {remove} END")
    if op.get_bind().exec_driver_sql("SELECT 1 FROM pragma_module_list WHERE name = 'vec0'").first():
        columns = "seq integer primary key, shelf integer, at float, sketch bit[384], chunk_size=512"
        op.execute(f"CREATE VIRTUAL TABLE past_sketches USING vec0({columns})")


def _on_postgresql() -> None:
    op.execute(
        "CREATE INDEX ix_past_terms ON past USING gin (string_to_array(terms, ' ')) WITH (fastupdate = off)"
    )
    op.execute("ALTER INDEX ix_past_terms ALTER 1 SET STATISTICS 0")
    op.execute("CREATE TABLE past_sketches (seq bigint PRIMARY KEY, shelf bigint, at float, sketch bit(384))")
    op.create_index("ix_past_sketches_shelf", "past_sketches", ["shelf"])
    version = op.get_bind().exec_driver_sql("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    # An older index cannot go on past the rows that a filter refuses.
    if tuple(map(int, version.scalar_one().split(".")[:2])) >= (0, 8):
        op.execute("CREATE INDEX ix_past_sketches ON past_sketches USING hnsw (sketch bit_hamming_ops)")
    keep_out_of_statistics("past", "session", "event", "files", "text", "terms")
    keep_out_of_statistics("past_vectors", "vector")
    keep_out_of_statistics("past_sketches", "sketch")
