"""What hooks capture, and what they have injected."""

import sqlalchemy as sa
from alembic import op

from hub.store.migrations import keep_out_of_statistics

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "events",
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("mark", sa.String(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("auth", sa.String(), nullable=False),
        sa.Column("session", sa.String(), nullable=False),
        sa.Column("project", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("failed", sa.Boolean(), nullable=True),
        sa.Column("files", sa.String(), nullable=False),
        sa.Column("branch", sa.String(), nullable=False),
        sa.Column("commit", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("command", sa.String(), nullable=False),
        sa.Column("output", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("seq"),
    )
    op.create_index("ix_events_id", "events", ["id"], unique=True)
    op.create_index("ix_events_mark", "events", ["mark"])
    op.create_index("ix_events_session_at", "events", ["session", "at"])
    op.create_index("ix_events_project_at", "events", ["project", "at"])
    op.create_table(
        "injections",
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("session", sa.String(), nullable=False),
        sa.Column("item", sa.String(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("agent", "session", "item"),
    )
    keep_out_of_statistics("events", "mark", "files", "branch", "text", "command", "output")
    if op.get_bind().dialect.name == "postgresql":
        # A hash index takes a key of any length.
        op.execute("DROP INDEX ix_events_session_at, ix_events_project_at")
        op.execute("ALTER TABLE injections DROP CONSTRAINT injections_pkey, REPLICA IDENTITY FULL")
        for table, column in (("events", "session"), ("events", "project"), ("injections", "session")):
            op.create_index(f"ix_{table}_{column}", table, [column], postgresql_using="hash")
