"""Backups are made, checked and rotated, and a restore loses and revives as little as can be."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from hub import times
from hub.errors import HubError, Unavailable
from hub.operations import upkeep
from hub.operations.oversight import backups
from hub.store.sqlite import backups as files
from hub.store.sqlite import recovery
from tests.support.machine import files_holding
from tests.support.samples import old_store
from tests.support.secrets import own_rule, word

PAGE = 4096


@pytest.fixture
def clock(monkeypatch):
    """Moves the time by a number of days."""
    real, offset = time.time, [0]
    monkeypatch.setattr(time, "time", lambda: real() + offset[0])

    def move(days):
        offset[0] += days * times.DAY

    return move


def saved(hub):
    """The entries in each backup, oldest first."""
    return [one["entries"] for one in backups.listing(str(hub.folder))["backups"]][::-1]


def overwrite(path, offset, data):
    with open(path, "rb+") as file:
        file.seek(offset)
        file.write(data)


def ruin(path):
    Path(path).write_bytes(os.urandom(3 * PAGE))


def restored(hubs, hub, *name, **options):
    hub.close()
    result = backups.restore(str(hub.folder), *name, **options)
    return hubs(folder=hub.folder), result


def test_one_is_made_each_day_that_something_changed_whatever_the_clock_does(hub, clock):
    upkeep.run_due(hub.hub)
    assert saved(hub) == []
    for days, writes, expected in [
        (0, True, [1]),
        (0.5, True, [1]),
        (0.6, False, [1, 2]),
        (30, False, [1, 2]),
        (3650, True, [1, 2, 3]),
        (-3650, True, [1, 2, 3, 4]),
        (0.1, True, [1, 2, 3, 4]),
    ]:
        clock(days)
        if writes:
            hub.owner.write(word())
        backups.keep_up(hub.hub)
        assert saved(hub) == expected
    hub.configure("[backup]\nkeep = 2")
    hub.owner("backup")
    assert saved(hub) == [4, 5]


def test_a_copy_that_fails_its_check_drops_no_older_one_and_is_reported(hub, clock, monkeypatch):
    hub.configure("[backup]\nkeep = 1")
    hub.owner.write("First")
    first = hub.owner("backup")["name"]
    hub.owner.write("Second")
    clock(2)
    fill = files._fill
    with monkeypatch.context() as faulty:
        faulty.setattr(files, "_fill", lambda *given: fill(*given) + 1)
        backups.keep_up(hub.hub)
    assert os.listdir(hub.folder / "backups") == [first]
    assert "backup failed" in " ".join(hub.owner("status")["notes"])
    backups.keep_up(hub.hub)
    assert saved(hub) == [2]
    assert "backup failed" not in " ".join(hub.owner("status")["notes"])


def test_a_backup_does_not_wait_for_a_writer(hub):
    hub.owner.write("Committed")
    with hub.hub.store.database.shared.write() as connection:
        connection.exec_driver_sql("DELETE FROM entries")
        made = hub.hub.store.backups.make(time.time())
    assert files.count(made.path) == 1


def test_the_last_copy_of_an_entry_is_never_rotated_away(hubs):
    hub = hubs()
    hub.owner.write("Old")
    old = hub.owner("backup")
    hub.owner.write("Lost when an old file was put back")
    hub.owner("backup")
    hub.close()
    shutil.copy(old["file"], hub.folder / "memory.db")
    hub = hubs(folder=hub.folder)
    hub.configure("[backup]\nkeep = 1")
    assert "`hub backup restore 2`" in hub.owner("backup")["notes"][0]
    assert saved(hub) == [2, 1]
    hub, _ = restored(hubs, hub)
    assert len(hub.owner.listed()) == 2


def test_restore_when_the_hub_cannot_start(machine):
    machine.run("remember", "In the backup")
    token = machine.json("token", "create", "bot")
    assert "Saved 1 entry" in machine.run("backup")
    machine.run("token", "revoke", token["id"])
    machine.run("stop")
    machine.run("remember", "Only in the journal")
    machine.kill_hub()
    database, journal = machine.data / "memory.db", machine.data / "memory.db-wal"
    log = journal.read_bytes()
    ruin(database)
    assert "`hub backup restore`" in machine.error("list")
    journal.write_bytes(log)
    damaged = database.read_bytes()
    assert machine.json("backup", "list")["backups"][0]["entries"] == 1
    assert "hub backup list" in machine.error("backup", "restore", "../memory.db")

    kept = Path(machine.json("backup", "restore")["kept"])

    assert ((kept / "memory.db").read_bytes(), (kept / "memory.db-wal").read_bytes()) == (damaged, log)
    assert "In the backup" in machine.contents("list")
    assert machine.json("token", "list")["tokens"] == []
    assert f"{kept} is damaged" in machine.run("status")


def test_exact_goes_back_in_a_running_hub_and_can_be_undone(machine):
    machine.run("remember", "Early")
    name = machine.json("backup")["name"]
    agent = machine.stdio("cursor")
    agent.write("Late")
    assert "--yes" in machine.error("backup", "restore", name, "--exact")
    machine.run("backup", "restore", name, "--exact", "--yes")
    assert agent.found("early late") == ["Early"]
    machine.run("backup", "restore")
    assert machine.contents("list") == ["Late", "Early"]


@pytest.mark.parametrize("harm", ["header", "page", "tail", "deleted", "emptied", "no backup"])
def test_what_is_newer_than_the_backup_is_salvaged(hubs, harm):
    hub = hubs()
    hub.owner.write("In the backup")
    if harm != "no backup":
        hub.owner("backup")
    hub.owner("upload", items=[f"Newer note {number} {word()}" for number in range(200)])
    hub.close()
    database = hub.folder / "memory.db"
    data = database.read_bytes()
    match harm:
        case "header" | "no backup":
            overwrite(database, 0, b"overwritten" * 9)
        case "page":
            overwrite(database, data.index(b'}{"content":"Newer note 100 ') // PAGE * PAGE, bytes(PAGE))
        case "tail":
            os.truncate(database, len(data) - 2 * PAGE)
        case "deleted":
            database.unlink()
        case "emptied":
            os.truncate(database, 0)
    if harm in ("deleted", "emptied"):
        with pytest.raises(Unavailable, match="hub backup restore"):
            hubs(folder=hub.folder)

    hub, result = restored(hubs, hub)

    least, most = {"page": (185, 199), "deleted": (0, 0), "emptied": (0, 0), "no backup": (201, 201)}.get(
        harm, (200, 200)
    )
    assert least <= result["salvaged"] <= most
    assert bool(result["notes"]) == (most < 200)
    assert len(hub.owner.listed()) == result["entries"]
    assert hub.owner.found("backup") == ["In the backup"]
    assert hub.owner("integrity")["damage"] == []


def test_a_damaged_backup_is_passed_over_and_with_nothing_to_go_on_nothing_changes(hubs):
    hub = hubs()
    hub.owner.write("First")
    first = hub.owner("backup")
    hub.owner.write("Second")
    second = hub.owner("backup")
    with pytest.raises(backups.Busy), backups._alone(str(hub.folder)):
        backups.restore(str(hub.folder))
    hub.close()
    ruin(hub.folder / "memory.db")
    ruin(second["file"])
    with pytest.raises(HubError, match="is damaged"):
        backups.restore(str(hub.folder), second["name"])
    hub, result = restored(hubs, hub)
    assert (result["backup"], hub.owner.listed()) == (first["name"], ["First"])
    hub.close()
    for path in [*hub.folder.glob("backups/*.db"), hub.folder / "memory.db"]:
        ruin(path)
    before = (hub.folder / "memory.db").read_bytes()
    with pytest.raises(HubError, match="no usable backup"):
        backups.restore(str(hub.folder))
    assert (hub.folder / "memory.db").read_bytes() == before


def test_a_restore_that_dies_is_run_again_and_loses_nothing(hubs, monkeypatch):
    hub = hubs()
    hub.owner.write("First")
    hub.owner("backup")
    hub.owner.write("Second")
    hub.close()
    replace = os.replace

    def dies(source, target):
        if target == str(hub.folder / "memory.db"):
            raise KeyboardInterrupt
        replace(source, target)

    with monkeypatch.context() as faulty, pytest.raises(KeyboardInterrupt):
        faulty.setattr(recovery.os, "replace", dies)
        backups.restore(str(hub.folder))
    with pytest.raises(Unavailable, match="hub backup restore"):
        hubs(folder=hub.folder)
    assert restored(hubs, hub)[0].owner.listed() == ["Second", "First"]


def test_an_erasure_purges_each_backup_and_outlives_the_database(hubs, scratch):
    (scratch / "old").mkdir()
    old_store(scratch / "old", 2)
    hub, other = hubs(folder=scratch / "old"), hubs()
    hub.owner("backup")
    secret = word()
    id = hub.owner.write(f"The {secret} plan")
    other.merge(hub.export())
    other.owner("correct", id=id, content=f"The {secret} plan, edited elsewhere")
    hub.owner("backup")
    (hub.folder / "backups" / "0009-cut-off.db.tmp").write_text(secret)

    hub.owner("erase", ids=[id])

    assert files_holding(hub.folder, secret) == []
    assert saved(hub) == [3, 3, 4]
    hub.close()
    ruin(hub.folder / "memory.db")
    hub, _ = restored(hubs, hub, "before-migration-0001-memory.db")
    hub.merge(other.export())
    assert sorted(hub.owner.listed()) == ["Old note 0", "Old note 1"]
    assert files_holding(hub.folder, secret) == []


def test_a_backup_from_outside_revives_nothing(hubs, scratch):
    hub = hubs()
    secret = word()
    id = hub.owner.write(f"The {secret} plan")
    shutil.copy(hub.owner("backup")["file"], scratch / "outside.db")
    hub.owner("erase", ids=[id])
    shutil.copy(scratch / "outside.db", hub.folder / "backups")
    hub, _ = restored(hubs, hub, "outside.db", salvage=False)
    upkeep.run_due(hub.hub)
    assert (hub.owner.listed(), files_holding(hub.folder, secret)) == ([], [])


def test_a_scrubbed_memory_stays_in_the_backups(hubs):
    hub = hubs()
    marker = word()
    hub.owner.write(f"Open the door with {marker}")
    hub.owner("backup")
    own_rule(hub, "zq[a-z]{15}", word())
    hub.owner("scrub")
    hub.close()
    ruin(hub.folder / "memory.db")
    assert restored(hubs, hub)[0].owner.listed() == ["Open the door with [REDACTED:badge]"]


def test_an_erasure_names_the_damaged_files_that_it_cannot_clear(hub):
    secret = word()
    id = hub.owner.write(f"The {secret} plan")
    made = hub.owner("backup")
    overwrite(made["file"], 0, b"overwritten")
    (hub.folder / "backups" / "memory.db.bak").write_text(secret)
    with closing(sqlite3.connect(hub.folder / "backups" / "other.db")) as other:
        other.execute(f"CREATE TABLE {secret} (x)")
    notes = " ".join(hub.owner("erase", ids=[id])["notes"])
    holders = files_holding(hub.folder, secret)
    assert len(holders) == 3
    assert all(f"{name} is damaged or not a backup, so no erasure" in notes for name in holders)


def test_a_backup_that_cannot_be_rewritten_keeps_the_erasure_pending(hub, monkeypatch):
    secret = word()
    id = hub.owner.write(f"The {secret} plan")
    name = hub.owner("backup")["name"]

    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as faulty:
        faulty.setattr(files, "_fill", full)
        assert "No space left" in hub.owner.error("erase", ids=[id])
    assert files_holding(hub.folder, secret) == [name]
    assert "erasure is pending" in " ".join(hub.owner("status")["notes"])
    upkeep.run_due(hub.hub)
    assert (files_holding(hub.folder, secret), saved(hub)) == ([], [2])


def test_a_restore_says_when_the_local_database_is_damaged_too(hubs):
    hub = hubs()
    hub.owner.write("A note")
    hub.close()
    ruin(hub.folder / "local.db")
    before = (hub.folder / "local.db").read_bytes()
    assert "restore --local" in backups.restore(str(hub.folder))["notes"][0]
    assert (hub.folder / "local.db").read_bytes() == before


@pytest.mark.sqlite
def test_a_restore_in_a_read_only_folder_is_refused_clearly(scratch, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    with pytest.raises(Unavailable, match="is read-only"):
        backups.restore(str(scratch / "data"))


@pytest.mark.parametrize("harm", ["header", "all", "emptied", "deleted"])
def test_a_damaged_local_database_never_opens_what_was_closed(hubs, harm):
    hub = hubs()
    hub.owner.write("A diagnosis", domain="health")
    hub.owner.write("A recipe")
    hub.grant("cursor", "none", domain="health")
    hub.owner("token.create", agent="bot")
    hub.close()
    with pytest.raises(HubError, match="not damaged"):
        backups.mend_local(str(hub.folder))
    local = hub.folder / "local.db"
    {
        "header": lambda: overwrite(local, 0, b"x" * 99),
        "all": lambda: ruin(local),
        "emptied": lambda: os.truncate(local, 0),
        "deleted": local.unlink,
    }[harm]()
    with pytest.raises(Unavailable, match="hub backup restore --local"):
        hubs(folder=hub.folder)

    notes = " ".join(backups.mend_local(str(hub.folder))["notes"])

    hub = hubs(folder=hub.folder)
    assert len(hub.owner.listed()) == 2
    assert hub.owner("token.list")["tokens"] == []
    if harm == "header":
        assert hub.agent("cursor").listed() == ["A recipe"]
    else:
        assert "every agent is now shut out" in notes
        assert "Permission denied" in hub.agent("cursor").error("list")


def test_status_says_when_the_newest_backup_cannot_be_read(hub):
    hub.owner.write("Oak is hard")
    Path(hub.owner("backup")["file"]).write_bytes(b"other bytes" * 100)
    assert any("cannot be read" in note for note in hub.owner("status")["notes"])
