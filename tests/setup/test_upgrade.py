"""What the first release installed, under today's `hub install`, `hub doctor` and `hub uninstall`."""

import json
import os
import subprocess
import tomllib

import pytest

from hub.home import environment
from tests.support.doctor import examine, said
from tests.support.installing import EVERY, carry_out, load, save, snapshot
from tests.support.machine import HUB
from tests.support.samples import SAMPLES

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the sample has POSIX paths")
RELEASED = ["claude-code", "claude-desktop", "cline", "codex", "cursor", "gemini", "vscode", "windsurf"]


def lay_out(home, data, only=("",), program="/opt/bin/hub", sample="installed-1.json"):
    for name, text in json.loads((SAMPLES / sample).read_text()).items():
        text = text.replace("@HOME@", str(home)).replace("/opt/bin/hub", program).encode()
        if name.startswith("data/"):
            save(data / name.removeprefix("data/"), text)
        elif name.startswith(only):
            save(home / name, text)


def files(home):
    return {path.relative_to(home): text for path, text in snapshot(home).items() if text}


def as_data(home):
    read = {".toml": tomllib.loads, ".json": json.loads}
    return {path: read[path.suffix](text.decode()) for path, text in files(home).items()}


def test_an_upgrade_ends_like_a_first_install_and_comes_out_whole(scratch, monkeypatch):
    old, new = scratch / "old", scratch / "new"
    monkeypatch.setenv("HUB_HOME", str(scratch / "data"))
    lay_out(old, scratch / "data")
    (new / ".codeium/windsurf").mkdir(parents=True)
    for name in RELEASED:
        carry_out(new, name)
        assert not carry_out(old, name).problems
        assert not carry_out(old, name).changes
    assert as_data(old) == as_data(new)
    [group] = load(old / ".codex/hooks.json")["hooks"]["PreToolUse"]
    assert (group["matcher"], list(group["hooks"][0])) == ("Bash|apply_patch", ["type", "command", "timeout"])
    assert load(old / ".cursor/hooks.json")["hooks"]["preToolUse"][0]["matcher"] == "Shell|Write|Delete"
    for name in RELEASED:
        carry_out(old, name, "uninstall")
    assert files(old) == {}


def test_the_doctor_says_what_an_install_would_add(machine):
    lay_out(machine.home, machine.data, (".codex", ".copilot"), HUB)
    findings = examine(machine)
    assert "would add hooks for PreToolUse." in said(findings, "codex", "warn")
    assert "The hook runs" in said(findings, "codex", "ok")
    assert "would add hooks" in said(findings, "vscode", "note")
    assert "User/mcp.json: The tool also reads" in said(findings, "vscode", "note")
    machine.run("install", "--yes", PATH="")
    assert "would add" not in str(examine(machine))


def test_a_hub_that_is_gone_is_no_denial_but_the_doctor_sees_it(machine):
    carry_out(machine.home, "gemini", program=str(machine.home / "gone/hub"))
    [group] = load(machine.home / ".gemini/settings.json")["hooks"]["BeforeTool"]
    assert subprocess.run(group["hooks"][0]["command"], shell=True, capture_output=True).returncode == 0
    assert "The hook exits with 127" in said(examine(machine), "gemini", "fail")


def test_vs_code_keeps_working_when_copilot_takes_the_only_file_it_had(scratch, monkeypatch):
    home = scratch / "old"
    monkeypatch.setenv("HUB_HOME", str(scratch / "data"))
    lay_out(home, scratch / "data", (".copilot",))
    assert "no longer cover it" in carry_out(home, "copilot").notes[0]
    assert "vscode" in load(home / ".config/Code/User/mcp.json")["servers"]["hub"]["args"]
    carry_out(home, "copilot", "uninstall")
    assert "vscode" in load(home / ".copilot/mcp-config.json")["mcpServers"]["hub"]["args"]


def test_what_was_installed_for_the_later_clients_comes_out_whole(scratch, monkeypatch):
    home = scratch / "old"
    monkeypatch.setenv("HUB_HOME", str(scratch / "data"))
    lay_out(home, scratch / "data", sample="installed-2.json")
    assert len(files(home)) > 15
    assert environment.missing(str(scratch / "data"), {})["HF_ENDPOINT"] == "https://mirror.example"
    for name in EVERY:
        assert not carry_out(home, name, "uninstall").problems
    assert files(home) == {}
