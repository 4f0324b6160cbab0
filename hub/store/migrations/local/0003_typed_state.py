"""Gives all that `local_flags` held a typed home, and lets an injection name its trigger."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

from hub.store.migrations import keep_out_of_statistics

revision = "0003"
down_revision = "0002"

# The columns of each table, and how many of the first are its key.
_TABLES: dict[str, tuple[dict[str, type[Any]], int]] = {
    "local_values": ({"name": sa.String, "value": sa.String}, 1),
    "backlog": ({"seq": sa.Integer, **dict.fromkeys(("queue", "key", "stamp", "caller"), sa.String)}, 1),
    "settled": ({"step": sa.String, "key": sa.String}, 2),
    "captured_sessions": ({"key": sa.String, "since": sa.Float}, 1),
    "reverts": (
        {"seq": sa.Integer, "id": sa.String, "agent": sa.String}
        | {"since": sa.Float, "until": sa.Float, "undoes": sa.String},
        1,
    ),
}


def upgrade() -> None:
    rows = defaultdict(list)
    for name, text in op.get_bind().exec_driver_sql("SELECT name, value FROM local_flags").all():
        for table, row in _homes(name, text):
            rows[table].append(row)
    for table, (kinds, key_length) in _TABLES.items():
        columns = [sa.Column(name, kind(), nullable=False) for name, kind in kinds.items()]
        made = op.create_table(table, *columns, sa.PrimaryKeyConstraint(*list(kinds)[:key_length]))
        op.bulk_insert(made, rows[table])
    op.drop_table("local_flags")
    op.add_column("injections", sa.Column("trigger", sa.String(), nullable=False, server_default=""))
    keep_out_of_statistics("local_values", "value")
    keep_out_of_statistics("backlog", "caller")


def _homes(name: str, text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    kind, _, key = name.partition(":")
    if kind in ("promoted", "folded"):
        yield "settled", {"step": kind, "key": key}
    elif kind == "consulted":
        yield from (("settled", {"step": kind, "key": f"{key}:{event}"}) for event in set(text.split()))
    elif kind == "captured":
        yield "captured_sessions", {"key": key, "since": float(text)}
    elif name in ("distil.rules", "distil.llm"):
        for job in json.loads(text):
            yield (
                "backlog",
                job | {"queue": name.removeprefix("distil."), "caller": json.dumps(job["caller"])},
            )
    elif name == "reverted":
        yield from (("reverts", span) for span in json.loads(text))
    else:
        yield "local_values", {"name": name, "value": json.dumps(_value(name, text))}


def _value(name: str, text: str) -> object:
    if name == "dashboard.passes":
        return {hash: {"since": one.pop("from"), **one} for hash, one in json.loads(text).items()}
    if name == "distil.allowance":
        spent = json.loads(text)
        trouble = spent.pop("trouble")
        return {**spent, "failures": trouble.pop("count", 0), **trouble}
    # The others were plain text: the salt, a backup's problem, the database's id and its secrets.
    return json.loads(text) if name in ("sync.pairing", "sync.outcome", "database.settings") else text
