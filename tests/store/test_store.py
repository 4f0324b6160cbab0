"""The database: its schema, its migrations and the ways in which SQLite differs between machines."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import insert

from hub import embedding, times
from hub.errors import Unavailable
from hub.model import new_id, to_json
from hub.store import migrations, tables
from hub.store.sqlite import connections
from tests.server.test_process import with_fault
from tests.support.machine import until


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


@pytest.mark.sqlite  # It needs reflection; see hub/store/postgres/dialect.py.
def test_the_migrations_make_the_declared_tables(hub):
    database = hub.hub.store.database
    for part, declared in ((database.shared, tables.Shared), (database.local, tables.Local)):
        options = {
            "include_name": lambda name, kind, _, known=declared: (
                kind != "table" or name in known.metadata.tables
            )
        }
        with part.read() as connection:
            assert (
                compare_metadata(MigrationContext.configure(connection, opts=options), declared.metadata)
                == []
            )


@pytest.mark.sqlite
def test_an_interrupted_migration_rolls_back_and_ten_clients_then_migrate_once(machine):
    old_store(machine.data, 30)
    dies = """
        import os
        from alembic import op
        op.create_index = lambda *args, **more: os._exit(9)
    """
    assert "could not start" in machine.error("list", **with_fault(machine, dies))
    with ThreadPoolExecutor(10) as pool:
        totals = list(pool.map(lambda _: machine.json("list")["total"], range(10)))
    assert totals == [30] * 10
    assert [path.name for path in (machine.data / "backups").glob("before-*")] == [
        "before-migration-0001-memory.db"
    ]


def test_a_database_from_a_newer_hub_is_left_alone(hubs):
    hub = hubs()
    with hub.hub.store.database.shared.write() as connection:
        connection.exec_driver_sql("UPDATE shared_version SET version_num = '9999'")
    hub.close()
    with pytest.raises(Unavailable, match="newer hub"):
        hubs(folder=hub.folder)


@pytest.mark.sqlite
def test_only_one_connection_can_write(hub):
    shared = hub.hub.store.database.shared
    writers = set()

    def write(_):
        with shared.write() as connection:
            writers.add(id(connection.connection.driver_connection))
            assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(32)))
    assert len(writers) == 1
    with pytest.raises(Unavailable, match="readonly"), shared.read() as connection:
        connection.exec_driver_sql("DELETE FROM flags")


@pytest.mark.sqlite
def test_a_network_mount_gets_a_safe_journal_and_a_warning(hubs, monkeypatch):
    monkeypatch.setattr(connections, "on_network_mount", lambda path: True)
    hub = hubs()
    hub.owner.write("On a share")
    assert "network mount" in hub.owner("status")["notes"][0]
    assert not list(hub.folder.glob("*-wal"))


@pytest.mark.sqlite
def test_search_by_meaning_works_where_sqlite_cannot_load_extensions(hubs, monkeypatch):
    class Plain(connections.driver.Connection):
        @property
        def enable_load_extension(self):
            raise AttributeError

    connect = connections.driver.connect
    monkeypatch.setattr(
        connections.driver, "connect", lambda *args, **more: connect(*args, **more, factory=Plain)
    )
    hub = hubs(model=True)
    hub.owner.write("The cat sleeps on the sofa")
    hub.owner.write("Invoices are due monthly")
    assert hub.owner.found("feline napping")[0] == "The cat sleeps on the sofa"
    assert "NumPy" in hub.owner("status")["notes"][0]


@pytest.mark.sqlite
def test_the_default_install_has_sqlite_vec(hub):
    pytest.importorskip("pysqlite3")
    assert hub.owner("status")["database"]["vectors"] == "sqlite-vec"


def test_vectors_catch_up_after_a_slow_load_and_a_restart(hubs, model, monkeypatch):
    loaded = threading.Event()
    monkeypatch.setattr(embedding, "load", lambda *more: loaded.wait() and model(*more))
    monkeypatch.setattr("hub.gate.indexer._LOAD_PATIENCE", 0)
    hub = hubs()
    (hub.folder / "config.toml").write_text("")
    hub.owner(
        "upload", items=["The cat sleeps on the sofa", *(f"Invoice {number} is due" for number in range(300))]
    )
    result = hub.owner("search", query="sofa")
    assert (result["mode"], len(result["memories"])) == ("keyword", 1)
    assert "still loading" in result["notes"][0]
    loaded.set()
    until(lambda: 0 < hub.owner("model")["pending"] < 301 or hub.owner("model")["state"] == "ready")
    hub.close()
    assert (
        hubs(model=True, folder=hub.folder).owner.found("feline napping")[0] == "The cat sleeps on the sofa"
    )
