"""The database: its schema, its migrations and the ways in which SQLite differs between machines."""

import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from hub import embedding
from hub.errors import Unavailable
from hub.store import tables
from hub.store.sqlite import connections
from tests.support import hooks
from tests.support.machine import until, with_fault
from tests.support.samples import old_store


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


@pytest.mark.sqlite
def test_hooks_commands_sync_and_tools_together_write_through_one_connection(hubs, scratch, monkeypatch):
    writers, connect = {}, connections.driver.connect

    def traced(path, *more, **options):
        connection, mark = connect(path, *more, **options), object()

        def note(statement):
            if re.match(r"(?i)\s*(insert|update|delete|vacuum|begin immediate|pragma wal_check)", statement):
                writers.setdefault(os.path.basename(path), set()).add(mark)

        connection.set_trace_callback(note)
        return connection

    monkeypatch.setattr(connections.driver, "connect", traced)
    hub = hubs()
    hub.owner("sync.init", folder=str(scratch / "shared"))
    jobs = [
        lambda number: hooks.send(hub, "codex", hooks.shell(scratch, f"make {number}")),
        lambda number: hub.owner("erase", ids=[hub.owner.write(f"Doomed {number}")]),
        lambda number: hub.owner("sync.now"),
        lambda number: hub.agent("cursor").tool("memory_write", content=f"Kept {number}"),
    ]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: jobs[number % 4](number), range(16)))
    assert len(hub.owner.listed()) == 4
    assert {name: len(marks) for name, marks in writers.items()} == {"memory.db": 1, "local.db": 1}
    assert connections.VERSION in hub.owner("status")["database"]["engine"]


@pytest.mark.parametrize(("kind", "remote"), [("nfs4", True), ("cifs", True), ("ext4", False)])
def test_the_innermost_mount_decides_whether_a_folder_is_on_the_network(scratch, monkeypatch, kind, remote):
    mounts = [(scratch.anchor, "ext4" if remote else "nfs"), (scratch, kind), (scratch / "da", "tmpfs")]
    found = [SimpleNamespace(mountpoint=str(path), fstype=type, opts="rw") for path, type in mounts]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: found)
    assert connections.on_network_mount(str(scratch / "data")) == remote


@pytest.mark.sqlite
def test_a_sound_store_is_not_called_damaged_after_a_search_and_more_writes(hub):
    database = hub.hub.store.database

    def write(statement):
        with database.shared.write() as connection:
            connection.exec_driver_sql(statement)

    write("CREATE VIRTUAL TABLE words USING fts5(text)")
    for _ in range(2):
        with database.shared.read() as connection:
            connection.exec_driver_sql("SELECT * FROM words('zeppelin')").all()
        for number in range(20):
            write(f"INSERT INTO words VALUES ('zeppelin {number}')")
    assert database.damage() == []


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


@pytest.mark.sqlite
def test_a_first_start_that_was_killed_as_it_made_local_db_can_be_repeated(hubs, scratch):
    (folder := scratch / "copied").mkdir()
    old_store(folder, 2)
    (folder / "local.db").touch()
    assert hubs(folder=folder).owner("list")["total"] == 2
