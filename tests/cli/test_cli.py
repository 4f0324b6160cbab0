"""The command line as a person uses it."""

import shlex
import subprocess
import sys

import pytest

from hub.cli import MODULES, commands

commands.load(MODULES)


def test_the_everyday_verbs(machine):
    id = machine.json("remember", "We use pnpm", "--type", "decision", "--tag", "tooling")["id"]
    assert "> We use pnpm" in machine.run("recall", "is", "pnpm", "used?")
    [memory] = machine.json("list")["memories"]
    assert memory.keys() >= {
        "id",
        "content",
        "type",
        "project",
        "agent",
        "tags",
        "confidence",
        "created_at",
        "ref",
    }
    assert machine.json("correct", id[:6], "-", input="We use yarn\n") == {"id": id, "status": "corrected"}
    assert "owner corrected" in machine.run("show", id)
    assert machine.json("forget", id)["status"] == "forgotten"
    assert machine.run("list") == "No memories in all projects.\n"
    assert machine.json("restore", id)["status"] == "restored"
    assert "> We use yarn" in machine.run("context")


@pytest.mark.skipif(sys.platform == "win32", reason="Arguments are not bytes there.")
def test_an_argument_in_a_code_page_is_refused(machine):
    text = "Всегда запускайте тесты".encode("cp1251").decode(errors="surrogateescape")
    assert "`content` is not UTF-8" in machine.error("remember", text)
    assert "`tags` is not UTF-8" in machine.error("remember", "Run the tests", "--tag", text)
    assert machine.contents("list") == []


@pytest.mark.hosted
def test_mistakes_get_a_next_step(machine):
    assert "Did you mean `hub recall`?" in machine.error("recal", "x")
    assert "put quotes" in machine.error("remember", "two", "words")
    assert "hub remember --help" in machine.error("remember")
    assert "permissions set" in machine.error("permissions", "grant")
    assert "stands for you" in machine.error("mcp", "--agent", "Owner")
    assert "recall" in machine.run("--help")


@pytest.mark.parametrize("command", commands.COMMANDS.values(), ids=lambda command: command.name)
def test_each_commands_help_has_an_example_that_parses(command):
    own = [example for example in command.examples if f"hub {command.name}" in example]
    assert command.summary
    assert own
    for example in own:
        words = shlex.split(example.rpartition(f"hub {command.name}")[2].split(" > ")[0].split(" < ")[0])
        commands.parser(command).parse_args(words)


def test_thin_clients_import_nothing_heavy():
    code = "import sys, hub.mcp.relay, hub.cli.commands as c; c.load(hub.cli.MODULES); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert {"pydantic", "numpy", "sqlalchemy", "mcp", "rich", "cryptography"}.isdisjoint(loaded)
