"""An acknowledged write lasts, whatever is done to the files of a running hub."""

import os
import shutil
import sys

import pytest

from hub.errors import Unavailable
from hub.home import endpoint
from hub.operations.oversight import backups
from hub.store.sqlite import connections
from hub.store.sqlite.watch import Displaced
from tests.support.doctor import examine, said
from tests.support.machine import files_holding, until

pytestmark = [
    pytest.mark.sqlite,
    pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be moved or deleted there"),
]


@pytest.fixture
def running(hubs, scratch):
    """A hub with a memory and a rule that `old`, a copy of its folder, lacks."""
    first = hubs()
    first.owner.write("Early")
    first.close()
    shutil.copytree(first.folder, scratch / "old")
    hub = hubs(folder=first.folder)
    hub.owner.write("Late")
    hub.grant("cursor", "none")
    return hub


def displace(how, path, old):
    if how == "moved":
        path.rename(old.parent / "moved.db")
    elif how == "renamed over":
        os.replace(old / path.name, path)
    else:
        for one in path.parent.glob(f"{path.name}*") if "journals" in how else [path]:
            one.unlink()
        if how.startswith("replaced"):
            shutil.copy(old / path.name, path)


def record(hub):
    return endpoint.read(str(hub.folder), endpoint.DISPLACED)


WAYS = ["deleted", "deleted with journals", "moved", "renamed over", "replaced", "replaced with journals"]


@pytest.mark.parametrize("how", WAYS)
def test_memories_outlast_their_file(running, hubs, scratch, how):
    displace(how, running.folder / "memory.db", scratch / "old")
    event = "deleted or moved" if how.startswith(("deleted", "moved")) else "replaced"
    assert f"memory.db was {event}" in running.owner.error("remember", content="Refused")
    assert f"memory.db was {event}" in running.owner.error("list")
    running.close()
    assert f"memory.db was {event}" in record(running)["message"]
    if event == "replaced":
        after = hubs(folder=running.folder)
        assert (after.owner.listed(), after.owner("integrity")["damage"]) == (["Early"], [])
        after.close()
    else:
        with pytest.raises(Unavailable, match="missing"):
            hubs(folder=running.folder)
    assert backups.restore(str(running.folder))["backup"] in record(running)["hint"]
    assert sorted(hubs(folder=running.folder).owner.listed()) == ["Early", "Late"]


@pytest.mark.parametrize("how", WAYS)
def test_rules_outlast_their_file(running, hubs, scratch, how):
    displace(how, running.folder / "local.db", scratch / "old")
    assert "local.db was" in running.owner.error("permissions.set", agent="codex", level="none")
    assert "local.db was" in running.agent("codex").error("list")
    running.close()
    [saved] = (running.folder / "backups").iterdir()
    assert str(saved) in record(running)["hint"]
    shutil.copy(saved, running.folder / "local.db")
    after = hubs(folder=running.folder)
    assert [after.agent(name)("rights")["level"] for name in ("cursor", "codex")] == ["none", "read-write"]


def test_a_moved_file_is_whole_even_if_no_call_came(running, hubs, scratch):
    (scratch / "elsewhere").mkdir()
    (running.folder / "memory.db").rename(scratch / "elsewhere" / "memory.db")
    running.close()
    assert sorted(hubs(folder=scratch / "elsewhere").owner.listed()) == ["Early", "Late"]


@pytest.mark.parametrize("suffix", ["-wal", "-shm"])
def test_a_deleted_journal_costs_nothing(running, hubs, suffix):
    (running.folder / f"memory.db{suffix}").unlink()
    assert f"memory.db{suffix} was deleted" in running.owner.error("remember", content="Refused")
    running.close()
    assert sorted(hubs(folder=running.folder).owner.listed()) == ["Early", "Late"]


def test_a_file_overwritten_in_place_is_not_ruined_by_the_old_journal(running, hubs):
    other = hubs()
    others = [f"Note {number} on {'other things ' * 200}".strip() for number in range(5)]
    for content in others:
        other.owner.write(content)
    other.close()
    shutil.copyfile(other.folder / "memory.db", running.folder / "memory.db")
    assert "overwritten by another program" in running.owner.error("remember", content="Refused")
    running.close()
    after = hubs(folder=running.folder)
    assert (sorted(after.owner.listed()), after.owner("integrity")["damage"]) == (others, [])
    assert files_holding(running.folder / "backups", "Late")


def test_a_file_that_was_only_touched_keeps_its_journal(running, hubs):
    os.utime(running.folder / "memory.db", (0, 0))
    running.owner.error("remember", content="Refused")
    running.close()
    assert sorted(hubs(folder=running.folder).owner.listed()) == ["Early", "Late"]


def test_a_file_that_goes_during_a_write_fails_that_write(hub):
    with pytest.raises(Displaced), hub.hub.store.database.shared.write():
        (hub.folder / "memory.db").unlink()


def test_the_hubs_own_checkpoints_are_no_overwrite(hub):
    shared = hub.hub.store.database.shared
    for name in "ab":
        with shared.write() as connection:
            connection.exec_driver_sql(f"CREATE TABLE {name} AS SELECT zeroblob(5000000)")
    assert shared.compact()
    hub.owner.write("Saved")
    hub.close()
    assert record(hub) == {}


def test_a_deleted_file_is_noticed_on_a_network_mount(hubs, monkeypatch):
    monkeypatch.setattr(connections, "on_network_mount", lambda path: True)
    hub = hubs()
    hub.owner.write("On a share")
    (hub.folder / "memory.db").unlink()
    assert "deleted or moved" in hub.owner.error("remember", content="Refused")
    hub.close()
    assert files_holding(hub.folder / "backups", "On a share")


@pytest.mark.parametrize("name", ["memory.db", "local.db"])
def test_an_erasure_reaches_the_saved_copy(hubs, scratch, name):
    hub = hubs()
    hub.grant("intern", "propose")
    id = (hub.owner if name == "memory.db" else hub.agent("intern")).write("The door code is zqxjvkwpfh")
    (hub.folder / name).rename(scratch / name)
    hub.close()
    assert files_holding(hub.folder / "backups", "zqxjvkwpfh")
    (scratch / name).rename(hub.folder / name)
    hubs(folder=hub.folder).owner("erase", ids=[id])
    assert files_holding(hub.folder, "zqxjvkwpfh") == []


def test_a_deleted_folder_is_not_made_again(running):
    shutil.rmtree(running.folder)
    assert f"{running.folder} was deleted or moved" in running.owner.error("remember", content="Refused")
    running.close()
    assert not running.folder.exists()


def test_a_replaced_database_is_explained_and_the_next_write_lasts(machine):
    machine.run("remember", "Early")
    machine.run("stop")
    shutil.copytree(machine.data, machine.home / "old")
    machine.run("remember", "Late")
    displace("replaced with journals", machine.data / "memory.db", machine.home / "old")
    assert "memory.db was replaced" in said(examine(machine), "database", "warn")
    machine.run("remember", "Afterwards")
    machine.run("backup", "restore")
    assert sorted(machine.contents("list")) == ["Afterwards", "Early", "Late"]


def test_an_open_session_follows_a_swapped_folder(machine):
    agent = machine.wire("cursor")
    agent.call("memory_write", content="Early")
    [old] = machine.hubs()
    machine.data.rename(machine.home / "moved")
    machine.configure('[search]\nmodel = "none"')
    first = agent.call("memory_write", content="Late")
    until(lambda: old not in machine.hubs())
    # The hub may have noticed by itself, and left before the call.
    if first.get("isError"):
        assert f"The data folder {machine.data} was replaced" in first["content"][0]["text"]
        agent.call("memory_write", content="Late")
    assert "The data folder" in said(examine(machine), "database", "warn")
    machine.run("stop")
    assert machine.contents("list") == ["Late"]
    assert files_holding(machine.data, "Early") == []
    assert (machine.home / "moved" / "memory.db-wal").stat().st_size == 0
    assert "memory.db" in files_holding(machine.home / "moved", "Early")


def test_a_served_hub_fails_so_that_its_manager_restarts_it(machine):
    server = machine.start("serve", "--json")
    server.stdout.readline()
    (machine.data / "memory.db").unlink()
    assert server.wait(60) != 0
