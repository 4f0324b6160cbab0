"""Lets a rule name only local or only token callers, and a token have a default project."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_KEY = ("agent", "project", "domain")


def upgrade() -> None:
    op.add_column("tokens", sa.Column("project", sa.String(), nullable=False, server_default=""))
    # A column, so that an older hub that mends this file fails, and does not misread a rule.
    via = sa.Column("via", sa.String(), nullable=False, server_default="")
    if op.get_bind().dialect.name == "postgresql":
        op.add_column("grants", via)  # It has no key there.
        return
    op.rename_table("grants", "old_grants")
    columns = [sa.Column(name, sa.String(), nullable=False) for name in (*_KEY, "level")]
    op.create_table("grants", *columns, via, sa.PrimaryKeyConstraint(*_KEY, "via"))
    op.execute("INSERT INTO grants SELECT agent, project, domain, level, '' FROM old_grants")
    op.drop_table("old_grants")
