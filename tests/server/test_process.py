"""One hub for each data folder, whatever happens to it."""

import socket
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import filelock
import httpx2
import psutil
import pytest

from hub import client
from hub.errors import Unavailable
from hub.home import endpoint
from tests.support.machine import ERAS, Machine, free_port, until, with_fault


def test_status_and_stop_start_nothing(machine):
    assert machine.json("status")["running"] is False
    assert machine.json("stop") == {"status": "not running"}
    pid = machine.json("start")["pid"]
    assert machine.json("status")["pid"] == pid
    assert machine.json("stop") == {"status": "stopped"}
    assert machine.json("status")["running"] is False
    until(lambda: not machine.hubs())


def test_an_acknowledged_write_survives_kill_9_and_one_new_hub_serves_everyone(machine):
    agents = [machine.stdio(f"agent{number}", era=era) for number, era in enumerate(ERAS)]
    agents[0].write("Written just before the crash")
    machine.kill_hub()
    with ThreadPoolExecutor() as pool:
        assert (
            list(pool.map(lambda agent: agent.found("crash"), agents))
            == [["Written just before the crash"]] * 2
        )
    until(lambda: len(machine.hubs()) == 1)


def test_fifty_sessions_leave_no_process_behind(machine):
    machine.run("start")
    wires = [machine.wire("cursor") for _ in range(50)]
    for number, wire in enumerate(wires):
        assert not wire.call("memory_list")["isError"]
        # To the relay, a killed client is both pipes closing.
        if number % 2:
            wire.process.stdout.close()
        wire.process.stdin.close()
    assert [wire.process.wait(30) for wire in wires] == [0] * 50
    assert len(machine.hubs()) == 1


def test_the_hub_is_found_without_a_process_id(machine):
    pid = machine.json("start")["pid"]
    bystander = machine.wire("cursor")
    bystander.call("memory_list")
    (machine.data / "run" / "hub.lock").write_text(str(bystander.process.pid))
    assert machine.json("status")["pid"] == pid
    machine.run("stop")
    until(lambda: not machine.hubs())
    assert bystander.process.poll() is None


def test_a_newer_version_takes_over_once(machine):
    newer = with_fault(machine, "import hub; hub.__version__ = '99.0.0'")
    old_client = machine.stdio("cursor")
    old_client.write("Before the upgrade")
    machine.run("remember", "During the upgrade", **newer)
    status = machine.json("status")
    old_client.write("After the upgrade")
    assert len(machine.contents("list", **newer)) == 3
    assert (status["version"], status["pid"]) == ("99.0.0", machine.json("status")["pid"])


def test_a_busy_port_does_not_take_stdio_down(machine):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = str(silent.getsockname()[1])
        machine.env["HUB_PORT"] = port
        machine.stdio("cursor").write("Works without HTTP")
        assert f"port {port}" in machine.run("status")
        assert f"port {port}" in machine.error("serve")
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent.accept()


def test_serve_takes_over_from_a_background_hub_but_not_from_another_serve(machine):
    agent = machine.stdio("cursor")
    agent.write("Before serve")
    port = free_port()
    assert machine.serve("--port", port) == f"http://127.0.0.1:{port}"
    assert agent.found("serve") == ["Before serve"]
    assert "already running" in machine.error("serve")


def test_an_http_client_carries_on_after_a_restart(machine):
    machine.env["HUB_PORT"] = str(free_port())
    machine.run("permissions", "set", "remote", "read-write")
    token = machine.run("token", "create", "remote").strip()
    url = machine.json("status")["url"] + "/mcp"
    agent = machine.http(url, token, "legacy", limits=httpx2.Limits(max_keepalive_connections=0))
    agent.write("First")
    machine.kill_hub()
    machine.run("start")
    agent.write("Second")
    assert [memory["agent"] for memory in machine.json("list")["memories"]] == ["remote", "remote"]


def test_the_handshake_waits_for_no_hub(machine):
    (machine.data / "run").mkdir()
    with filelock.FileLock(machine.data / "run" / "hub.lock"):
        agent = machine.stdio("codex")
        assert "memory_search" in [tool.name for tool in agent.tools()]
    agent.write("The hub came up later")


def test_saving_and_keyword_search_work_while_the_download_stalls(machines):
    machine = machines()
    machine.configure("")
    with socket.create_server(("127.0.0.1", 0)) as stalled:
        machine.env |= {
            "HF_HOME": str(machine.home / "empty"),
            "HF_ENDPOINT": f"http://127.0.0.1:{stalled.getsockname()[1]}",
        }
        agent = machine.stdio("cursor")
        assert "Keyword search only" in agent.text("memory_write", content="Deploys happen on Tuesdays")
        result = agent.json("memory_search", query="when are deploys?")
        assert (result["mode"], result["memories"][0]["content"]) == ("keyword", "Deploys happen on Tuesdays")
        assert "downloading" in result["notes"][0]
        machine.run("stop")


def test_noise_on_the_hubs_stdout_never_reaches_the_client(machines):
    machine = machines(model=True)
    noisy = """
        import os, sys
        if "hub.server" in sys.orig_argv:
            from hub import embedding
            load = embedding.load
            embedding.load = lambda *more: os.write(1, b"noise\\n") and load(*more)
    """
    wire = machine.wire("cursor", **with_fault(machine, noisy))
    assert not wire.call("memory_search", query="anything")["isError"]
    wire.process.stdin.close()
    assert wire.process.stdout.read() == b""
    assert "noise" in (machine.data / "hub.log").read_text()


def test_a_path_too_long_for_a_socket_uses_loopback_with_a_key(scratch, request):
    machine = Machine(scratch / ("long" * 30))
    request.addfinalizer(machine.close)
    machine.stdio("cursor").write("Over TCP")
    assert machine.contents("list") == ["Over TCP"]
    address = machine.data / "run" / "tcp.json"
    address.write_text(address.read_text().replace('"key": "', '"key": "0'))
    assert machine.json("status")["running"] is False


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_data_files_are_private(machine):
    machine.run("remember", "A note")
    machine.run("export", machine.data / "export", "--plain")
    paths = [path for path in (machine.data, *machine.data.rglob("*")) if path.name != "config.toml"]
    assert [path.name for path in paths if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)] == []


@pytest.mark.sqlite
def test_a_damaged_database_is_reported_and_kept(machine):
    machine.run("remember", "A note")
    machine.run("stop")
    database = machine.data / "memory.db"
    damaged = b"overwritten" * 9 + database.read_bytes()[99:]
    database.write_bytes(damaged)
    assert "not a database" in machine.error("list")
    assert "backup" in machine.error("status")
    assert "not a database" in machine.stdio("cursor").error("memory_list")
    assert database.read_bytes() == damaged


def test_a_projects_own_hub_py_is_never_run(machine):
    (machine.home / "hub.py").write_text("raise SystemExit('the wrong hub')")
    assert psutil.pid_exists(machine.json("start")["pid"])


@pytest.mark.skipif(sys.platform == "win32", reason="a held lock cannot be deleted there")
def test_a_hub_whose_lock_file_was_deleted_is_still_found_and_stopped(machine):
    pid = machine.json("start")["pid"]
    (machine.data / "run" / "hub.lock").unlink()
    assert machine.json("start")["pid"] == pid
    assert machine.json("stop") == {"status": "stopped"}
    until(lambda: not machine.hubs())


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


def test_a_broken_setting_is_named_and_stops_calls_until_it_is_mended(machine):
    machine.run("start")
    machine.configure('[permissions]\nlocl = "none"')
    assert "`permissions.locl` is not a setting" in machine.error("list")
    (machine.data / "config.toml").write_text('[search]\r\nmodel = "none" # off\r\n', encoding="utf-16")
    assert machine.contents("list") == []


def test_a_full_log_is_rotated_and_loses_no_later_line(machine):
    noisy = """
        import os, sys
        if "hub.server" in sys.orig_argv:
            from hub.operations import Hub
            close = Hub.close
            Hub.close = lambda hub: os.write(2, b"last words\\n") and close(hub)
    """
    machine.configure('[search]\nmodel = "none"\n[log]\ncalls = true')
    log = machine.data / "hub.log"
    log.write_bytes(b"an old line\n" * 90_000)
    machine.run("remember", "A note", **with_fault(machine, noisy))
    machine.run("stop")
    assert (machine.data / "hub.log.1").read_bytes() == b"an old line\n" * 90_000
    assert "operation=remember" in log.read_text()
    assert log.read_text().endswith("\nlast words\n")
    assert log.stat().st_size < 10_000


def test_a_dead_hubs_port_is_not_waited_for(scratch):
    """Windows is slow to refuse. Elsewhere, a listener whose queue is full stands in for that."""
    folder = str(scratch / ("long" * 30))
    with socket.create_server(("127.0.0.1", 0), backlog=0) as dead:
        endpoint.write(folder, "tcp.json", {"port": str(dead.getsockname()[1]), "key": "0"})
        with socket.create_connection(dead.getsockname()):
            if sys.platform != "linux":
                dead.close()
            with pytest.raises(OSError, match=r"timed out|refused"):
                endpoint.connect(folder, timeout=3600)
