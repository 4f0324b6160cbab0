"""The command line as a person uses it."""

import json
import os
import re
import shlex
import subprocess
import sys
import time

import pytest

from hub import render, times
from hub.cli import MODULES, commands
from tests.support.machine import HUB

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


def test_hub_alone_shows_ten_commands_and_help_shows_all(capsys):
    assert commands.dispatch([], MODULES) == 0
    shown = re.findall(r"^  hub (\S+)", capsys.readouterr().out, re.MULTILINE)
    assert len(shown) == 10 and commands.COMMANDS.keys() >= set(shown)
    commands.dispatch(["--help"], MODULES)
    everything = capsys.readouterr().out
    assert [name for name in commands.COMMANDS if f"\n  {name} " not in everything] == []


def test_what_hands_reach_for(hub, said, typed):
    id = said("remember '-n makes grep number the lines' --json")["id"]
    said("remember 'We use pnpm'")
    assert said(f"get {id}") == said(f"show {id}")
    assert [len(said(f"list {limit} --json")["memories"]) for limit in ("", "-n 1", "-n1")] == [2, 1, 1]
    for command in commands.COMMANDS.values():
        assert all("-n" in names for names, _ in command.options if "--limit" in names)
    status, text = typed("briefing")
    assert (status, "`hub context`" in text) == (2, True)


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("list --limt 3", "unknown option --limt (did you mean --limit?)"),
        ("list -5", "did you mean --limit?"),
        ("list --all", "did you mean --all-projects?"),
        ("remember x -g", "unknown option -g (did you mean --global?)"),
        ("list hunter2", "takes only options"),
        ("remember x --hunter2", "too many arguments"),
    ],
)
def test_a_slip_is_named_and_a_stray_word_is_not_repeated(line, told, capsys):
    with pytest.raises(SystemExit, match="2"):
        commands.dispatch(line.split(), MODULES)
    error = capsys.readouterr().err
    assert told in error and "hunter2" not in error


def test_an_unknown_type_is_named_and_selects_nothing(hub, said, typed):
    hub.owner.write("We use pnpm", type="decision")
    hub.owner.write("pnpm is fast")
    agent = hub.agent("cursor", auth="token")
    for reply in (
        said("recall pnpm --type -decision"),
        said("forget --type=-decision --yes"),
        said("entities --type -decision"),
        agent.tool("memory_search", query="pnpm", type="-decision"),
        str(agent("context", type=["-Decision"])),
    ):
        assert "Unknown `type`, which matches nothing: `-decision`" in reply and "fact, decision" in reply
        assert "We use" not in reply
    assert (len(hub.owner.listed()), hub.owner.listed(type="fact, -decision")) == (2, ["pnpm is fast"])
    assert "`rumour` is unknown. It must be one of: fact, decision" in typed("list --type rumour")[1]
    assert "hunter2" not in agent.error("list", type="hunter2")


def test_a_write_shows_the_times_that_it_understood(hub, said):
    text = said("remember 'The freeze is on' --valid-from 2026-01-05 --valid-to 6m")
    [memory] = hub.owner("list")["memories"]
    assert 300 < times.epoch(memory["valid_to"]) - time.time() <= 360
    assert f"true from 2026-01-05 00:00 UTC until {render.moment(memory['valid_to'])}." in text
    assert "It expires at" in said(f"correct {memory['id']} --ttl 6m")


def test_a_dash_is_never_taken_for_a_file_or_a_text(hub, said, typed, scratch):
    said("remember 'Ada leads billing' --entity Ada")
    for write, read in {
        "checkpoint -": "checkpoint",
        "progress add shipped -": "progress",
        "briefing Ada --save -": "briefing Ada",
    }.items():
        said(write, stdin=b"Refunds are live")
        assert "Refunds are live" in said(read)
    assert "Ada leads billing" in said("export - --markdown")
    assert [typed(line)[0] for line in ("sync init -", "index -")] == [1, 1]
    assert not (scratch / "shop" / "-").exists()


def test_an_export_goes_through_a_pipe(hub, said):
    id = hub.owner.write("We use pnpm")
    passphrase = {"HUB_PASSPHRASE": "several long words"}
    done = subprocess.run(
        [HUB, "export", "-", "--json"], env=os.environ | passphrase, capture_output=True, check=True
    )
    assert json.loads(done.stderr)["file"] == "-"
    assert said("import - --json", stdin=done.stdout, **passphrase)["files"][0]["format"] == "hub export"
    assert hub.owner("list")["memories"][0]["id"] == id
