"""The entries: everything else can be rebuilt from them."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "entries",
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("slot", sa.String(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("batch", sa.String(), nullable=True),
        sa.Column("envelope", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=True),
        sa.Column("held", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("seq"),
    )
    op.create_index("ix_entries_agent_at", "entries", ["agent", "at"])
    op.create_index("ix_entries_at", "entries", ["at"])
    op.create_index("ix_entries_batch", "entries", ["batch"])
    op.create_index("ix_entries_id", "entries", ["id"], unique=True)
    op.create_index("ix_entries_slot", "entries", ["slot"])
    op.create_index("ix_entries_subject", "entries", ["subject"])
    op.create_table(
        "flags",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
