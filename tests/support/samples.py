"""What earlier releases stored."""

from pathlib import Path

from sqlalchemy import insert

from hub import times
from hub.model import new_id, to_json
from hub.store import migrations, tables
from hub.store.sqlite import connections

SAMPLES = Path(__file__).parents[1] / "samples"


def check(hub):
    assert sorted(hub.owner.listed()) == ["Größe zählt 日本語", "Invoices go out each January"]
    (memory,) = hub.owner("search", query="invoices", project="shop")["memories"]
    shown = [memory[name] for name in ("agent", "project", "tags", "permanence")]
    assert shown == ["cursor", "shop", ["billing"], "canonical"]
    assert sorted(hub.export().splitlines()) == sorted((SAMPLES / "plain.jsonl").read_bytes().splitlines())


def old_store(folder, count):
    """A database of the first revision, which has entries and no index."""
    file = connections.SqliteFile(str(folder / "memory.db"))
    with file.write() as connection:
        migrations.SHARED.upgrade(connection, "0001")
        for number in range(count):
            envelope = {"id": new_id(), "subject": new_id(), "slot": "content"}
            stored = to_json({**envelope, "by": {"agent": "cursor"}, "at": times.iso()})
            body = to_json({"content": f"Old note {number}"})
            row = {**envelope, "agent": "cursor", "at": 0, "envelope": stored, "body": body, "held": False}
            connection.execute(insert(tables.entries), row)
    file.close()
