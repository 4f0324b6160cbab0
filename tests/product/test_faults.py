"""What `python -m bench.stress` has found, each kept as a quick test. docs/reliability.md has the rules."""

import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from hub import client, times
from hub.errors import Unavailable
from hub.home import endpoint
from hub.operations.access import tokens
from hub.operations.oversight import backups, erasure
from hub.setup.doctor import clock
from tests.server.test_process import with_fault
from tests.support.machine import files_holding, until

DECADE = 3650 * times.DAY


@pytest.fixture
def jump(monkeypatch):
    """Sets the clock that many seconds from the true time."""
    true = time.time
    return lambda seconds: monkeypatch.setattr(time, "time", lambda: true() + seconds)


@pytest.mark.parametrize(("early", "late"), [("confirm", "flag"), ("flag", "confirm")])
def test_a_verdict_from_a_fast_clock_can_be_overruled(hub, jump, early, late):
    id = hub.owner.write("Deploys happen on Tuesdays")
    jump(DECADE)
    hub.agent("cursor")(early, ids=[id])
    jump(0)
    hub.owner(late, ids=[id])
    assert bool(hub.owner.get(id).get("flagged")) == (late == "flag")


def test_a_checkpoint_from_a_fast_clock_hides_no_later_one(hub, jump):
    def goals():
        return [one["goal"] for one in hub.owner("checkpoint", project="shop")["checkpoints"]]

    jump(DECADE)
    hub.owner("checkpoint.save", goal="Earlier", project="shop")
    jump(0)
    assert goals() == ["Earlier"]
    hub.owner("checkpoint.save", goal="Later", project="shop")
    assert goals() == ["Later"]


def test_a_wrong_clock_does_not_lengthen_a_tokens_life(hub, jump):
    jump(DECADE)
    hourly, lasting = (hub.owner("token.create", agent="ci", expires=span) for span in ("1h", None))
    jump(DECADE - 7200)
    assert tokens.find(hub.hub, hourly["token"])
    jump(0)
    assert (tokens.find(hub.hub, hourly["token"]), tokens.find(hub.hub, lasting["token"]).agent) == (
        None,
        "ci",
    )
    assert {one["id"] for one in hub.owner("token.list")["tokens"] if one["expired"]} == {hourly["id"]}


@pytest.mark.parametrize("seconds", [DECADE, -DECADE])
def test_the_doctor_names_a_clock_that_has_jumped(hub, jump, seconds):
    patient = SimpleNamespace(status={"running": True}, hub=SimpleNamespace(call=hub.owner))
    hub.owner.write("Written today")
    assert list(clock.clock(patient)) == []
    jump(seconds)
    [finding] = clock.clock(patient)
    assert f"The clock says {times.iso()[:10]}" in finding.message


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


@pytest.mark.sqlite
def test_an_erasure_that_dies_after_removing_a_proposal_is_finished(hub, monkeypatch):
    hub.grant("intern", "propose")
    id = hub.agent("intern").write("The door code is zqxjvkwpfh")
    monkeypatch.setattr(erasure, "purge", None)
    hub.owner.error("erase", ids=[id])
    assert files_holding(hub.folder, "zqxjvkwpfh")
    assert hub.hub.store.purge()
    assert files_holding(hub.folder, "zqxjvkwpfh") == []


def test_an_older_client_leaves_the_start_to_the_newer_one_but_not_for_ever(machine, monkeypatch):
    monkeypatch.setenv("HUB_HOME", str(machine.data))
    machine.run("start")
    with monkeypatch.context() as newer:
        newer.setattr(client, "__version__", "99.0.0")
        with pytest.raises(client.NotRunning):
            client.Client({"channel": "cli"}, start=False).call("status")
    until(lambda: not machine.hubs())

    monkeypatch.setattr(client, "START_TIMEOUT", 0.1)
    older = client.Client({"channel": "cli"})
    with pytest.raises(Unavailable):
        older.call("status")
    assert not machine.hubs()

    monkeypatch.setattr(client, "START_TIMEOUT", 120)
    monkeypatch.setattr(client, "_HANDOVER_PATIENCE", 0)
    assert older.call("status")["running"]
    older.close()
    assert endpoint.read(str(machine.data), "successor.json") == {}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size")
@pytest.mark.sqlite
def test_a_hub_that_cannot_write_why_it_failed_is_still_explained(machine):
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    assert "cannot be written: File too large" in machine.error("list", **with_fault(machine, no_room))


@pytest.mark.sqlite
def test_a_restore_in_a_read_only_folder_is_refused_clearly(scratch, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    with pytest.raises(Unavailable, match="is read-only"):
        backups.restore(str(scratch / "data"))


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize("scenario", ["kills", "disk", "readonly", "damage", "download", "clock", "upgrade"])
@pytest.mark.sqlite
def test_a_small_stress_run(scenario):
    command = [sys.executable, "-m", "bench.stress", "--only", scenario, "--kills", "10"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
