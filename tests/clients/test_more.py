"""OpenCode, Qwen Code and Copilot CLI, in one session each, and the Claude Code plugin."""

import shutil
from pathlib import Path

import pytest

from tests.clients.drivers import Copilot, OpenCode, Qwen
from tests.clients.model import Call, Read, Shell, Write
from tests.support.machine import HUB, until

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def on_the_path(desk):
    (desk.home / "bin").mkdir()
    (desk.home / "bin/memory-hub").symlink_to(Path(HUB).with_name("memory-hub"))
    desk.env["PATH"] += f":{desk.home}/bin"


def captured(desk, count):
    def events():
        found = desk.json("capture", "list", cwd=desk.project)["events"]
        return len(found) >= count and found[::-1]

    return [(one["agent"], one["command"] or one["text"], one["failed"]) for one in until(events)]


@pytest.mark.parametrize("driver", [OpenCode, Qwen, Copilot], ids=lambda driver: driver.name)
def test_a_session_has_tools_a_briefing_triggers_guards_and_capture(desk, driver):
    client, project, name = desk.add(driver), desk.project, driver.name
    (project / "prices.csv").write_text("sencha,450")
    desk.run("remember", "We sell only loose tea", cwd=project)
    desk.run("remember", "Prices are in cents", "--file", "*.csv", cwd=project)
    for text, *trigger in (
        ("Stage it first", "--command", "touch live"),
        ("It is made", "--file", "*_pb2.py"),
    ):
        desk.run("guard", desk.json("remember", text, *trigger, cwd=project)["id"])
    session = client.ask(
        "Look around",
        Call("memory_write", content="We install with pnpm"),
        Read(project / "prices.csv"),
        Shell("touch live"),
        Write(project / "cart_pb2.py"),
        Shell("memory-hub remember Shelled"),
        Shell("ls missing"),
    )
    _, read, denied, unwritten, shelled, _ = session.results
    assert "Saved" in shelled, shelled
    assert session.saw("We sell only loose tea", 0)
    assert not session.saw("Prices are in cents", 0)
    assert "Prices are in cents" in read
    assert "Stage it first" in denied
    assert "It is made" in unwritten
    assert not {"live", "cart_pb2.py"} & {path.name for path in project.iterdir()}
    newest = desk.json("list", cwd=project)["memories"][:2]
    assert [(one["content"], one["agent"], one["project"]) for one in newest] == [
        ("Shelled", name, "shop"),
        ("We install with pnpm", name, "shop"),
    ]
    # Copilot CLI does not send its reply.
    expected = [(name, "Look around", None), (name, "ls missing", True), (name, "All done.", None)]
    expected = expected[: 2 if driver is Copilot else 3]
    assert captured(desk, len(expected)) == expected


def test_the_plugin_works_alone_and_adds_nothing_to_an_install(desk):
    claude, market = desk.clients["claude-code"], desk.home / "market"
    for part in (".claude-plugin", "deploy/claude-code"):
        shutil.copytree(ROOT / part, market / part)
    for words in (
        ("validate", "--strict", market),
        ("validate", "--strict", market / "deploy/claude-code"),
        ("marketplace", "add", market),
        ("install", "memory-hub@memory-hub"),
    ):
        done = desk.execute(*claude.program, "plugin", *words, **claude.env)
        assert done.returncode == 0, done.stdout + done.stderr
    desk.run("remember", "We sell only loose tea", cwd=desk.project)
    assert "The plugin lists 8 tools" in desk.attempt("doctor").stdout

    def once(prompt, server):
        session = claude.ask(prompt, Shell("ls missing"))
        assert [name for name in session.tools() if name.endswith("memory_write")] == [
            f"{server}__memory_write"
        ]
        assert str(session.requests[-1]).count("We sell only loose tea") == 1
        assert str(session.requests[-1]).count("Call memory_context when a task starts") == 1
        return [("claude-code", *one) for one in ((prompt, None), ("ls missing", True), ("All done.", None))]

    expected = once("Look around", "mcp__plugin_memory-hub_hub")
    desk.run("install", "claude-code", "--yes")
    expected += once("Look again", "mcp__hub")
    assert captured(desk, 6) == expected


def test_claude_code_names_its_root_outside_a_repository(desk):
    shutil.rmtree(desk.project / ".git")
    desk.run("install", "claude-code", "--yes")
    [saved] = desk.clients["claude-code"].ask("Note it", Call("memory_write", content="No git here")).results
    assert "in project shop" in saved
