"""Alembic's entry point. `Branch.upgrade` supplies the connection."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
