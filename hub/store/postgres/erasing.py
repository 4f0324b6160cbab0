"""Rids PostgreSQL's table files of deleted text. A plain VACUUM would leave it in their free space."""

import time
from typing import Any

import psycopg

from hub.errors import Unavailable
from hub.store.postgres.server import Server, raw
from hub.store.tables import Local, Shared

OUT_OF_REACH = (
    "PostgreSQL keeps copies that no erasure reaches: its WAL until that is recycled, WAL archives, "
    "replicas that lag, backups and dumps, and the disk blocks that it has freed."
)
# Every table, so that a new one cannot be overlooked. The last two exist only as SQL.
_TABLES = (*Shared.metadata.tables, *Local.metadata.tables, "keywords", "past_sketches")
_PATIENCE = 2
# A rewrite keeps each deleted row that an older snapshot, here or on a replica, could still see.
_IS_PINNED = """
    SELECT pg_snapshot_xmin(pg_current_snapshot()) <= %(mark)s::xid8 OR EXISTS (
        SELECT FROM (
            SELECT backend_xmin FROM pg_stat_activity WHERE datname IS NULL OR datname = current_database()
            UNION ALL SELECT xmin FROM pg_replication_slots
        ) AS oldest (id) WHERE age(id) >= age(%(mark)s::xid8::xid)
    )
"""
_FILE = "SELECT pg_relation_filenode(%s)"


def rewrite(server: Server) -> bool:
    """False if a long transaction is in the way. Calls that need a table wait while it is rewritten."""
    session = server.session()
    try:
        with server.explained():
            link = raw(session)
            link.patience = float("inf")
            link.execute(f"SET statement_timeout = 0; SET lock_timeout = '{_PATIENCE}s'")
            return _outlast_readers(link) and all(_rewrite(link, table) for table in _TABLES)
    finally:
        server.discard(session)


def _outlast_readers(link: Any) -> bool:
    mark = link.execute("SELECT pg_current_xact_id()::text").fetchone()[0]
    deadline = time.monotonic() + _PATIENCE
    while link.execute(_IS_PINNED, {"mark": mark}).fetchone()[0]:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def _rewrite(link: Any, table: str) -> bool:
    before = link.execute(_FILE, [table]).fetchone()
    try:
        link.execute(f"VACUUM (FULL, ANALYZE) {table}")
    except psycopg.errors.LockNotAvailable:
        return False
    # PostgreSQL passes over another role's table with only a warning.
    if link.execute(_FILE, [table]).fetchone() == before:
        raise Unavailable(
            f"The erased text is still in PostgreSQL's files, since this role may not rewrite `{table}`.",
            "Make the hub's role the owner of its tables. The hub retries by itself.",
        )
    return True
