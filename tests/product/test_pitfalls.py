"""Faults that users of comparable products report, where no test of one feature covers them."""

import ast
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from mcp.types import CallToolResult

from hub import times
from hub.mcp import catalog, dispatch
from hub.sessions import spool
from hub.store.sqlite import connections
from hub.vocabulary import TYPES
from tests.hooks.test_process import fire
from tests.operations.sync.test_folder import first, folder, joiner, second, sync  # noqa: F401
from tests.support import hooks
from tests.support.machine import files_holding, git, repository, until
from tests.support.secrets import aws_key


def tool(hub, name, **arguments):
    caller = hub.agent("cursor").caller
    return dispatch.handle(hub.hub, caller, "full", "tools/call", {"name": name, "arguments": arguments})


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


@pytest.mark.skipif(sys.platform == "win32", reason="a held lock cannot be deleted there")
def test_a_hub_whose_lock_file_was_deleted_is_still_found_and_stopped(machine):
    pid = machine.json("start")["pid"]
    (machine.data / "run" / "hub.lock").unlink()
    assert machine.json("start")["pid"] == pid
    assert machine.json("stop") == {"status": "stopped"}
    until(lambda: not machine.hubs())


@pytest.mark.parametrize("empty", [True, False])
def test_every_tools_result_is_valid_and_its_times_carry_an_offset(hub, empty):
    id = "0" * 32 if empty else hub.owner.write("We use pnpm", entity="pnpm", ttl="30d")
    listed = catalog.tools("full", "read-write")
    # With none declared, there is no schema that an empty result could break.
    assert not any("outputSchema" in one for one in listed)
    given = {
        "query": "pnpm",
        "ids": [id],
        "id": id,
        "content": "We use npm",
        "goal": "Move",
        "format": "json",
    }
    moments = []
    for one in sorted(listed, key=lambda one: "readOnlyHint" not in one["annotations"]):
        fields = one["inputSchema"]["properties"]
        for action in fields.get("action", {}).get("enum", [None]):
            arguments = {name: value for name, value in {**given, "action": action}.items() if name in fields}
            result = CallToolResult.model_validate(tool(hub, one["name"], **arguments))
            text = result.content[0].text
            assert "unexpectedly" not in text
            assert result.is_error or isinstance(json.loads(text), dict)
            moments += re.findall(r'"(\d{4}-\d\d-\d\dT[^"]*)"', text)
    assert moments or empty
    assert all(datetime.fromisoformat(moment).tzinfo for moment in moments)


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        ({}, "content"),
        ({"content": " \n"}, "content"),
        ({"content": "x" * 100_001}, "content"),
        ({"content": "We use pnpm", "type": "zeppelin"}, "type"),
    ],
)
def test_a_bad_save_is_flagged_as_an_error_to_the_client(hub, arguments, field):
    result = tool(hub, "memory_write", **arguments)
    assert result["isError"]
    assert f"`{field}`" in result["content"][0]["text"]
    assert hub.owner.listed() == []


def test_a_session_in_thirty_folders_leaves_the_repository_as_it_was(hub, scratch):
    shop = repository(scratch / "shop")
    parts = [shop / f"part{number}" for number in range(30)]
    for part in parts:
        part.mkdir()
        (part / "main.py").write_text("pass\n")
    git(shop, "add", ".")
    git(shop, "commit", "-qm", "Add the parts")

    def files():
        return {path: path.is_file() and path.read_bytes() for path in shop.rglob("*")}

    before = files()
    hooks.send(hub, "claude-code", hooks.start(shop), hooks.prompt(shop, "From now on, always use tabs."))
    for part in parts:
        hooks.send(hub, "claude-code", hooks.edit(part, "main.py"))
    hub.agent("claude-code", parts[0]).write("The entry point", files=["main.py"])
    hooks.send(hub, "claude-code", hooks.stop(shop, "Done"))
    hub.owner("distil")
    assert len(hooks.captured(hub)) > 30
    assert files() == before


def test_a_secret_in_any_field_of_a_spooled_event_reaches_no_file(hub, scratch):
    texts = ("text", "command", "output", "branch", "commit", "delivery")
    secrets = {name: aws_key() for name in (*texts, "file", "session", "directory")}
    (directory := scratch / secrets["directory"]).mkdir()
    caller = {"agent": "codex", "directory": str(directory), "session": secrets["session"]}
    report = {"kind": "shell", "at": time.time(), "files": [secrets["file"]]}
    spool.put(str(hub.folder), caller, [report | {name: secrets[name] for name in texts}])
    assert len(spool.waiting(str(hub.folder))) == 1
    assert [name for name, secret in secrets.items() if files_holding(hub.folder, secret)] == []


def test_a_payload_that_is_dropped_is_logged(machine):
    assert machine.attempt("hook", "codex", input='{"hook_event_name": "Sto').returncode == 0
    assert len(spool.losses(str(machine.data), 0)) == 1


def test_each_process_that_a_gui_client_can_cause_asks_windows_for_no_window():
    """Read from the source, so that it holds on any system. `autostart` runs only in a terminal."""
    flagged = {}
    for path in Path(spool.__file__).parents[1].rglob("*.py"):
        if "import subprocess" in (source := path.read_text(encoding="utf-8")) and path.stem != "autostart":
            for node in ast.walk(ast.parse(source)):
                called = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
                if re.match(r"subprocess\.(run|Popen|call|check_)", called):
                    has_flags = any(one.arg == "creationflags" for one in node.keywords)
                    flagged[path.name, node.lineno] = has_flags and "CREATE_NO_WINDOW" in source
    assert flagged
    assert all(flagged.values()), flagged


def test_the_import_tool_opens_no_file(hub, scratch):
    (outside := scratch / "notes.md").write_text("- The zeppelin lands at noon")
    (link := scratch / "home" / "CLAUDE.md").symlink_to(outside)
    for path in (outside, link):
        text = f"- We deploy on Tuesdays\n\n@{path}"
        hub.agent("cursor", link.parent)("import.text", text=text, source=str(path))
    assert any("Tuesdays" in text for text in hub.owner.listed())
    assert files_holding(hub.folder, "zeppelin") == []


@pytest.mark.parametrize("delete", ["forget", "erase"])
def test_a_deleted_record_of_each_type_stays_deleted_everywhere(first, second, joiner, delete):  # noqa: F811
    ids = [first.owner.write(f"A zeppelin, as {kind}", type=kind) for kind in (*TYPES, "checkpoint")]
    ids.append(first.owner("progress.add", kind="blocked", content="No zeppelin yet")["id"])
    older = first.export()
    sync(first, second)
    assert len(second.owner("get", ids=ids)["memories"]) == len(ids)
    first.owner(delete, ids=ids)
    sync(first, second)
    for hub in (first, second, joiner()):
        hub.merge(older)
        sync(hub)
        assert "No memory" in hub.agent("cursor").error("get", ids=ids)


def test_an_edit_that_returns_after_a_year_revives_nothing_and_is_reported(first, second, monkeypatch):  # noqa: F811
    id = first.owner.write("We use npm")
    sync(first, second)
    first.owner("forget", ids=[id])
    sync(first)
    true = time.time
    monkeypatch.setattr(time, "time", lambda: true() + 366 * times.DAY)
    second.owner("correct", id=id, content="We use pnpm")
    sync(first, second, first)
    for hub in (first, second):
        assert hub.owner.listed() == []
        [conflict] = hub.owner("conflicts")["conflicts"]
        assert conflict["versions"][0]["content"] == "We use pnpm"


@pytest.mark.slow
def test_every_hook_lets_the_user_proceed_while_the_hub_is_suspended(machine):
    shop = repository(machine.home / "shop")
    hub = psutil.Process(machine.json("start")["pid"])
    events = [
        hooks.start(shop),
        hooks.prompt(shop, "Seed it"),
        hooks.edit(shop, "main.py"),
        hooks.failure(shop, "make", "No rule to make target"),
        hooks.claude("PreCompact", shop, trigger="auto"),
        hooks.stop(shop, "Done"),
        hooks.claude("SessionEnd", shop),
    ]
    hub.suspend()
    try:
        assert [fire(machine, event) for event in events] == [{}] * len(events)
    finally:
        hub.resume()
    until(lambda: not spool.waiting(str(machine.data)))
    kept = machine.json("capture", "list", "--all-projects")["events"]
    assert sorted(one["kind"] for one in kept) == ["prompt", "reply", "shell", "tool"]


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.sqlite
def test_memories_outlive_a_reinstall_of_the_wheel(machine, scratch):
    def pip(*arguments):
        # The real home may hold pip's settings.
        env = {**os.environ, "HOME": os.path.expanduser(f"~{psutil.Process().username()}")}
        subprocess.run([sys.executable, "-m", "pip", *arguments, "-q", "--no-deps"], env=env, check=True)

    def installed():
        return {path for path in target.rglob("*") if "__pycache__" not in path.parts}

    pip("wheel", Path(__file__).parents[2], "-w", scratch / "dist")
    [wheel], target = (scratch / "dist").iterdir(), scratch / "site"
    machine.env["PYTHONPATH"] = str(target)
    pip("install", wheel, "--target", target, "--no-compile")
    before = installed()
    machine.run("remember", "Saved before the reinstall")
    assert list(target.glob("hub/gate/__pycache__/call.*"))
    assert installed() == before
    machine.run("stop")
    pip("install", wheel, "--target", target, "--upgrade")
    assert machine.contents("list") == ["Saved before the reinstall"]
    assert "memory.db" in files_holding(machine.data, "before the reinstall")
