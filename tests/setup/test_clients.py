"""What is particular to some clients' files: their spelling, YAML, plugins, and a file that two share."""

import itertools
import json
import os
import sys
from pathlib import Path

import psutil
import pytest
import yaml

from hub.home import environment
from hub.setup.install import clients
from tests.support.doctor import examine, said
from tests.support.installing import EVERY, carry_out, load, save, snapshot

ROOT = Path(__file__).parents[2]
TOKEN = "mhub_" + "0" * 48


@pytest.fixture
def home(scratch):
    return scratch / "home"


def files(home):
    return {
        path: json.loads(text) for path, text in snapshot(home).items() if text and ".memory" not in str(path)
    }


def test_each_client_gets_its_own_spelling(home):
    for name in ("opencode", "kilo", "zed", "kiro", "antigravity"):
        carry_out(home, name, program="/old/hub")
        carry_out(home, name)
        assert not carry_out(home, name).changes
    assert load(home / ".config/kilo/kilo.jsonc")["mcp"] == {
        "hub": {"command": ["/opt/bin/hub", "mcp", "--agent", "kilo"], "type": "local"}
    }
    assert load(home / ".config/zed/settings.json")["context_servers"]["hub"]["command"] == "/opt/bin/hub"
    kiro = load(home / ".kiro/hooks/memory-hub.json")
    action = {"type": "command", "command": "/opt/bin/hub hook kiro"}
    assert (kiro["version"], len(kiro["hooks"])) == ("v1", 5)
    assert kiro["hooks"][0] == {
        "name": "hub briefing",
        "timeout": 10,
        "trigger": "SessionStart",
        "action": action,
    }
    events = load(home / ".gemini/config/hooks.json")["memory-hub"]
    assert {name: list(group) for name, [group] in events.items()} == {
        "PreInvocation": ["type", "command", "timeout"],
        "PostToolUse": ["matcher", "hooks"],
        "Stop": ["type", "command", "timeout"],
    }


def test_a_plugins_script_comes_and_goes_with_the_hooks(home):
    script = home / ".config/opencode/plugins/memory-hub.js"
    carry_out(home, "opencode")
    assert script.read_text() == (ROOT / "clients/opencode.js").read_text()
    script.write_text("// An older one")
    assert [change.path for change in carry_out(home, "opencode").changes] == [str(script)]
    carry_out(home, "opencode", hooks=False)
    assert os.listdir(home / ".config/opencode") == ["opencode.json"]
    save(script, b"// The user's own")
    carry_out(home, "opencode", "uninstall")
    assert script.read_text() == "// The user's own"


@pytest.mark.parametrize(
    "original",
    [
        "",
        "# Only a comment",
        "{}\n",
        "extensions:\nGOOSE_MODE: auto\n",
        "extensions: {}  # None yet\nGOOSE_MODE: auto",
        "\ufeff# Me\r\nextensions:\r\n    dev:\r\n      args:\r\n      - a # b\r\n\r\n# Next\r\nx: 1\r\n",
        "---\nextensions:\n  hub:\n    cmd: other\n    note: |\n      long\n\nx: [1,\n  2]\n",
    ],
)
def test_yaml_keeps_all_else(home, original):
    path = save(home / ".config/goose/config.yaml", original.encode())
    before = yaml.safe_load(original) or {}
    for program in ("/old/hub", "/opt/my: bin/hub"):
        assert not carry_out(home, "goose", program=program).problems
    after = yaml.safe_load(path.read_bytes())
    name = "memory-hub" if "hub:" in original else "hub"
    entry = after["extensions"].pop(name)
    assert (entry["name"], entry["cmd"], entry["args"]) == (name, program, ["mcp", "--agent", "goose"])
    assert after == {**before, "extensions": before.get("extensions") or {}}
    assert path.read_text("utf-8").count("#") == original.count("#")
    edited = path.read_bytes()
    carry_out(home, "goose", "uninstall")
    assert path.read_bytes() == original.encode()
    # With no receipt, the entry is edited out.
    path.write_bytes(edited)
    assert not carry_out(home, "goose", "uninstall").problems
    assert name not in ((yaml.safe_load(path.read_bytes()) or {}).get("extensions") or {})


@pytest.mark.parametrize("text", ["key: [sk-secret", "- a list", "a: !!python/name:os.system", "[" * 5000])
def test_yaml_that_cannot_be_read_is_left_alone(home, text):
    path = save(home / ".config/goose/config.yaml", text.encode())
    [(_, error)] = carry_out(home, "goose").problems
    assert "left as it is" in error.message
    assert "secret" not in error.message
    assert path.read_text() == text


@pytest.mark.parametrize("order", list(itertools.permutations(["vscode", "copilot"])))
@pytest.mark.parametrize(("gone", "kept"), list(itertools.permutations(["vscode", "copilot"])))
def test_copilot_and_vs_code_share_their_files(home, order, gone, kept):
    def named():
        [entry] = load(home / ".copilot/mcp-config.json")["mcpServers"].values()
        [hook] = load(home / ".copilot/hooks/memory-hub.json")["hooks"]["Stop"]
        return entry["args"][2], hook["command"].split()[2], (home / ".config/Code/User/mcp.json").exists()

    for name in order:
        carry_out(home, name)
    assert named() == ("copilot", "copilot", True)
    assert load(home / ".config/Code/User/mcp.json")["servers"]["hub"]["cwd"] == "${userHome}"
    assert not any(carry_out(home, name).changes for name in order)
    carry_out(home, gone, "uninstall")
    assert named() == (kept, kept, kept == "vscode")
    assert not carry_out(home, gone, "uninstall").changes
    carry_out(home, kept, "uninstall")
    assert files(home) == {}


def test_neither_takes_the_others_hooks_or_token_away(home):
    carry_out(home, "vscode")
    carry_out(home, "copilot")
    carry_out(home, "copilot", hooks=False, url="https://desk.test/mcp", token=TOKEN)
    assert "hook vscode" in (home / ".copilot/hooks/memory-hub.json").read_text()
    assert not carry_out(home, "vscode").changes
    carry_out(home, "vscode", "uninstall")
    assert list(files(home)) == [home / ".copilot/mcp-config.json"]
    carry_out(home, "copilot", "uninstall")
    assert files(home) == {}


def test_the_doctor_runs_entries_of_every_spelling(machine):
    machine.run("install", "opencode", "goose", "kiro", "copilot", "vscode", "--yes")
    (machine.home / ".config/opencode/plugins/memory-hub.js").unlink()
    findings = examine(machine)
    for name in ("opencode", "goose", "kiro", "copilot"):
        assert "answers a search" in said(findings, name, "ok")
        assert "The hook runs" in said(findings, name, "ok")
    assert "memory-hub.js: It is missing" in said(findings, "opencode", "warn")
    assert ".copilot" not in str([one for one in findings if one["check"] == "vscode"])


def test_a_hub_has_the_users_mirror_and_keyring_whichever_client_starts_it(machine):
    own = {"HF_ENDPOINT": "https://mirror.test", "DBUS_SESSION_BUS_ADDRESS": "unix:abstract=none"}
    machine.run("install", "cline", "--yes", **own)
    machine.run("stop")
    assert own.items() <= psutil.Process(machine.json("start")["pid"]).environ().items()
    machine.run("install", "cline", "--yes")
    assert "HF_ENDPOINT" not in environment.missing(str(machine.data), {})


@pytest.mark.skipif(sys.platform != "linux", reason="D-Bus")
def test_a_bus_of_an_earlier_login_gives_way_to_the_usual_one(scratch, monkeypatch):
    bus, folder = "DBUS_SESSION_BUS_ADDRESS", str(scratch / "data")
    monkeypatch.setenv(bus, f"unix:path={scratch}/gone,guid=1")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(scratch))
    environment.note(folder)
    assert bus not in environment.missing(folder, {})
    (scratch / "bus").touch()
    assert environment.missing(folder, {})[bus] == f"unix:path={scratch}/bus"
    assert bus not in environment.missing(folder, {bus: "given"})


def test_the_plugin_has_the_hooks_that_an_install_has(home):
    carry_out(home, "claude-code", program="memory-hub")
    installed = (home / ".claude/settings.json").read_text().replace("claude-code", "claude-code --plugin")
    assert load(ROOT / "deploy/claude-code/hooks/hooks.json")["hooks"] == json.loads(installed)["hooks"]


def test_the_docs_table_says_what_each_clients_file_does():
    section = (ROOT / "docs/clients.md").read_text("utf-8").partition("## What each client gets")[2]
    rows = [
        line.split(" | ") for line in section.partition("\n## ")[0].splitlines() if line.startswith("| `")
    ]
    first = {}
    for name, _, _, triggers, guards, capture, _ in rows:
        first.setdefault(
            name.split("`")[1], [not cell.startswith("no") for cell in (triggers, guards, capture)]
        )
    assert sorted(first) == EVERY
    for client in map(clients.load, EVERY):
        events = {event.lower() for spec in client.specs if "hooks" in spec for event in spec["events"]}
        assert first[client.name] == [
            client.delivers,
            bool(events & {"pretooluse", "beforetool"}),
            bool(events),
        ]
