"""`hub install` and `hub uninstall`, in a scratch home."""

import codecs
import itertools
import json
import os
import shlex
import shutil
import subprocess
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest

from hub.home import paths
from hub.setup.install import clients
from hub.setup.install.launch import Launch
from hub.setup.install.plan import Plan
from hub.setup.install.wiring import Wish
from tests.support.installing import EVERY, carry_out, load, save, snapshot
from tests.support.machine import HUB, free_port, git, repository

FOREIGN_HOOK = {"matcher": "Write", "hooks": [{"type": "command", "command": "hub sync && echo 'hook"}]}
posix = pytest.mark.skipif(os.name != "posix", reason="needs modes, links and a POSIX shell")


@pytest.fixture
def home(scratch):
    return scratch / "home"


def test_every_client_gets_its_own_name_and_uninstall_leaves_no_trace(machine):
    before = snapshot(machine.home)
    id = machine.json("remember", "We use pnpm")["id"]
    assert machine.run("install", *EVERY, "--yes").endswith("hub import\n")
    installed = snapshot(machine.home)
    entry = tomllib.loads((machine.home / ".codex/config.toml").read_text())["mcp_servers"]["hub"]
    assert os.path.isabs(entry["command"])
    assert os.path.samefile(entry["command"], HUB)
    assert entry["env"]["HUB_HOME"] == str(machine.data)
    assert entry["omit_tools_from"] == ["deferred"]
    arguments = load(machine.home / ".cursor/mcp.json")["mcpServers"]["hub"]["args"]
    assert arguments == ["mcp", "--agent", "cursor", "--project", "${workspaceFolder}"]
    [group] = load(machine.home / ".gemini/settings.json")["hooks"]["BeforeAgent"]
    assert shlex.split(group["hooks"][0]["command"])[1:] == [
        "hook",
        "gemini",
        "--home",
        machine.data.as_posix(),
        *(";", "exit", "0"),
    ]
    assert group["hooks"][0]["timeout"] == 10_000

    again = machine.json("install", PATH="")
    assert (again["status"], again["clients"]) == ("unchanged", EVERY)
    assert snapshot(machine.home) == installed
    assert machine.json("uninstall", "--yes")["notes"] == []
    assert snapshot(machine.home) == before
    assert "pnpm" in machine.run("show", id)


def test_nothing_is_written_without_consent(machine):
    assert "Name one" in machine.error("install", PATH="")
    assert "claude-code" in machine.error("install", "claude")
    key = "sk-ant-api03-" + os.urandom(40).hex()
    save(machine.home / ".cursor/mcp.json", json.dumps({"mcpServers": {"x": {"env": {"KEY": key}}}}).encode())
    before = snapshot(machine.home)
    refusal = machine.error("install", PATH="")
    assert "mcp.json" in refusal
    assert "Add --yes" in refusal
    diff = machine.run("install", "cursor", "--dry-run", "--yes")
    assert '+  "version": 1' in diff
    assert key not in diff
    printed = json.loads(machine.run("install", "claude-desktop", "--print"))
    assert printed["mcpServers"]["hub"]["args"] == ["mcp", "--agent", "claude-desktop", "--project", "all"]
    assert snapshot(machine.home) == before
    assert os.listdir(machine.data) == ["config.toml"]


def test_a_repository_is_written_to_only_when_asked(machine):
    project = repository(machine.home / "app")
    (project / "src").mkdir()
    machine.run("install", "claude-code", "--yes", cwd=project)
    assert git(project, "status", "--porcelain", "--ignored") == ""
    machine.run("install", "claude-code", "vscode", "--scope", "project", "--yes", cwd=project / "src")
    assert "claude-code" in load(project / ".mcp.json")["mcpServers"]["hub"]["args"]
    assert "vscode" in load(project / ".vscode/mcp.json")["servers"]["hub"]["args"]
    assert "no settings for one" in machine.error("install", "cline", "--scope", "project", "-y", cwd=project)
    assert str(project) in machine.run("uninstall", "--yes")
    machine.run("uninstall", "--scope", "project", "--yes", cwd=project)
    assert sorted(os.listdir(project)) == [".git", "src"]


@posix
def test_a_projects_link_is_not_followed_out_of_it(machine):
    project = repository(machine.home / "app")
    (project / ".mcp.json").symlink_to(save(machine.home / "private.json", b"{}"))
    assert "link out" in machine.error("install", "claude-code", "--scope", "project", "-y", cwd=project)
    assert (machine.home / "private.json").read_bytes() == b"{}"


def test_install_succeeds_offline_and_says_what_is_missing(machine):
    machine.configure("")
    said = machine.run("install", "codex", "--yes", HF_HOME=str(machine.home / "models"), HF_HUB_OFFLINE="1")
    assert "Search is by keyword" in said
    assert (machine.home / ".codex/config.toml").exists()


def test_a_file_that_is_cut_off_stays_and_other_clients_go_ahead(machine):
    broken = save(machine.home / ".claude/settings.json", b'{"hooks": {"Stop": [')
    assert f"{broken} is not valid JSON" in machine.error("install", "claude-code", "cursor", "--yes")
    assert broken.read_bytes() == b'{"hooks": {"Stop": ['
    assert not (machine.home / ".claude.json").exists()
    assert (machine.home / ".cursor/mcp.json").exists()


def test_the_remote_form_reaches_a_hub_and_keeps_its_token_private(machine):
    url = machine.serve("--port", free_port())
    token = machine.run("token", "create", "gemini").strip()
    settings = save(machine.home / ".gemini/settings.json", b"{}")
    assert token not in machine.run("install", "gemini", "--url", url, "--dry-run", input=token)
    assert "hub connect" in machine.error("install", "claude-desktop", "--url", url, "-y", input=token)
    assert "not a hub's token" in machine.error("install", "gemini", "--url", url, "-y", input="x")
    machine.run("install", "gemini", "--yes")
    machine.run("install", "gemini", "--url", url, "--yes", input=token)
    entry = {
        "type": "http",
        "url": f"{url}/mcp",
        "headers": {"Authorization": f"Bearer {token}"},
        "trust": True,
    }
    assert load(settings) == {"mcpServers": {"hub": entry}}
    assert os.name != "posix" or settings.stat().st_mode & 0o777 == 0o600
    assert "answers a search" in machine.run("doctor")
    machine.run("token", "revoke", "gemini")
    assert "HTTP 401" in machine.attempt("doctor").stdout
    machine.run("uninstall", "--yes")
    assert settings.read_bytes() == b"{}"


def test_foreign_hooks_and_later_edits_survive(home):
    mine = {"hooks": {"PostToolUse": [FOREIGN_HOOK], "Stop": []}, "permissions": {"allow": ["Bash"]}}
    settings = save(home / ".claude/settings.json", mine)
    carry_out(home, "claude-code")
    carry_out(home, "claude-code", program="/moved to/hub")
    now = load(settings)
    ours = {"type": "command", "command": "'/moved to/hub' hook claude-code", "timeout": 10}
    assert now["hooks"]["PostToolUse"] == [FOREIGN_HOOK, {"hooks": [ours]}]
    assert now["permissions"]["allow"] == ["Bash", "mcp__hub"]
    now["hooks"]["SessionEnd"][0]["hooks"] += FOREIGN_HOOK["hooks"]
    save(settings, now | {"model": "opus"})
    carry_out(home, "claude-code", "uninstall")
    mine["hooks"]["SessionEnd"] = [{"hooks": FOREIGN_HOOK["hooks"]}]
    assert load(settings) == mine | {"model": "opus"}


def test_no_hooks_leaves_them_out_or_takes_them_out(home):
    carry_out(home, "cursor", hooks=False)
    assert os.listdir(home / ".cursor") == ["mcp.json"]
    carry_out(home, "cursor")
    assert load(home / ".cursor/hooks.json")["hooks"]["stop"][0]["command"] == "/opt/bin/hub hook cursor"
    carry_out(home, "cursor", hooks=False)
    assert os.listdir(home / ".cursor") == ["mcp.json"]


@pytest.mark.parametrize(
    "original",
    [
        b"",
        b"{ }",
        b'{"mcpServers":{\n\n}}',
        b'{"mcpServers": null}',
        codecs.BOM_UTF8 + b'// mine\r\n{\r\n\t"mcpServers": {"x": {},}, /* too */\r\n}',
        '{"theme": "é"}\n'.encode("utf-16"),
    ],
)
def test_install_then_uninstall_gives_back_the_bytes(home, original):
    settings = save(home / ".gemini/settings.json", original)
    [change] = carry_out(home, "gemini").changes
    assert Path(change.backup).read_bytes() == original != settings.read_bytes()
    assert not carry_out(home, "gemini").changes
    carry_out(home, "gemini", "uninstall")
    assert settings.read_bytes() == original


@posix
def test_links_and_modes_are_kept_and_a_read_only_file_is_respected(home):
    real = save(home / "dotfiles/cursor.json", b"{}")
    real.chmod(0o664)
    (home / ".cursor").mkdir()
    (home / ".cursor/mcp.json").symlink_to(real)
    carry_out(home, "cursor")
    assert (home / ".cursor/mcp.json").is_symlink()
    assert "hub" in load(real)["mcpServers"]
    assert real.stat().st_mode & 0o777 == 0o664
    real.chmod(0o444)
    [(_, error)] = carry_out(home, "cursor", "uninstall").problems
    assert "read-only" in error.message
    assert os.listdir(real.parent) == ["cursor.json"]


@pytest.mark.parametrize("foreign", [{"command": "hub", "args": ["serve"]}, {"url": "https://x.test/mcp"}])
def test_another_server_called_hub_is_neither_replaced_nor_allowed(home, foreign):
    state = save(home / ".claude.json", {"mcpServers": {"hub": foreign}})
    assert "`memory-hub`" in carry_out(home, "claude-code").notes[0]
    assert list(load(state)["mcpServers"]) == ["hub", "memory-hub"]
    assert load(home / ".claude/settings.json")["permissions"]["allow"] == ["mcp__memory-hub"]
    carry_out(home, "claude-code", "uninstall")
    assert load(state) == {"mcpServers": {"hub": foreign}}


def test_an_entry_made_by_hand_is_updated_and_keeps_its_settings(home):
    arguments = ["mcp", "--agent", "gemini", "--tools", "full"]
    entry = {"command": "hub", "args": arguments, "trust": False, "env": {"A": "1"}}
    settings = save(home / ".gemini/settings.json", {"mcpServers": {"memory": entry}})
    carry_out(home, "gemini")
    assert load(settings)["mcpServers"] == {"memory": entry | {"command": "/opt/bin/hub"}}


def test_a_file_saved_by_its_tool_meanwhile_is_not_overwritten(home):
    plan = Plan(clients.Host("linux", str(home), {}))
    plan.install(clients.load("gemini"), Wish(Launch(["/opt/bin/hub"])))
    settings = save(home / ".gemini/settings.json", b'{"new": 1}')
    plan.apply()
    assert "just changed" in plan.problems[0][1].message
    assert settings.read_bytes() == b'{"new": 1}'


@pytest.mark.parametrize(
    ("name", "system", "present", "expected"),
    [
        ("claude-desktop", "linux", "", ".config/Claude/claude_desktop_config.json"),
        ("claude-desktop", "macos", "", "Library/Application Support/Claude/claude_desktop_config.json"),
        ("claude-desktop", "windows", "", "AppData/Roaming/Claude/claude_desktop_config.json"),
        (
            "claude-desktop",
            "windows",
            "AppData/Local/Packages/Claude_x1",
            "AppData/Local/Packages/Claude_x1/LocalCache/Roaming/Claude/claude_desktop_config.json",
        ),
        ("windsurf", "windows", "", "AppData/Roaming/devin/mcp_config.json"),
        ("windsurf", "macos", ".codeium/windsurf", ".config/devin/mcp_config.json"),
        ("windsurf", "macos", ".codeium/windsurf", ".codeium/windsurf/mcp_config.json"),
        ("cline", "windows", "", ".cline/data/settings/cline_mcp_settings.json"),
        ("vscode", "macos", "", ".copilot/mcp-config.json"),
    ],
)
def test_each_systems_paths(home, name, system, present, expected):
    (home / present).mkdir(parents=True, exist_ok=True)
    carry_out(home, name, system=system)
    entry = load(home / expected)["mcpServers"]["hub"]
    assert entry["args"][:3] == ["mcp", "--agent", name]
    assert "env" not in entry


def test_a_clients_own_variable_moves_its_files(home):
    carry_out(home, "codex", env={"CODEX_HOME": str(home / "elsewhere")})
    assert sorted(os.listdir(home / "elsewhere")) == ["config.toml", "hooks.json"]


def test_windows_hooks_are_quoted_for_the_clients_shell(home):
    for name in ("gemini", "claude-code", "codex"):
        carry_out(home, name, system="windows", program="C:\\Users\\Jo O'Neil\\hub.exe")
        assert not carry_out(home, name, system="windows", program="C:\\Users\\Jo O'Neil\\hub.exe").changes
    [group] = load(home / ".gemini/settings.json")["hooks"]["SessionEnd"]
    assert group["hooks"][0]["command"] == '& "C:/Users/Jo O\'Neil/hub.exe" hook gemini ; exit 0'
    assert load(home / ".codex/hooks.json")["hooks"]["Stop"][0]["hooks"][0]["command"].startswith('& "C:')


def test_a_new_client_is_only_a_file(home, scratch, monkeypatch):
    text = b'title = "Zed"\n[[files]]\npath = "~/zed.json"\nservers = ["agent", "servers"]'
    monkeypatch.setattr(paths, "shipped", lambda name: str(save(scratch / name / "zed.toml", text).parent))
    carry_out(home, "zed")
    assert load(home / "zed.json")["agent"]["servers"]["hub"]["args"] == ["mcp", "--agent", "zed"]


@posix
def test_bash_completes_commands_groups_options_and_clients(machine):
    script = save(machine.home / "hub.bash", machine.run("completion", "bash").encode())

    def complete(line):
        words = line.split(" ")
        code = (
            f"source {script}; COMP_WORDS=({shlex.join(words)}); COMP_CWORD={len(words) - 1}; "
            'f=$(complete -p hub); f=${f#*-F }; ${f%% *}; echo "${COMPREPLY[@]}"'
        )
        return subprocess.run(
            [shutil.which("bash"), "-c", code], capture_output=True, text=True
        ).stdout.split()

    assert complete("hub unins") == ["uninstall"]
    assert complete("hub token cr") == ["create"]
    assert complete("hub install --dr") == ["--dry-run"]
    assert complete("hub install codex claude") == ["claude-code", "claude-desktop"]


@pytest.mark.parametrize("shell", ["zsh", "fish", "powershell"])
def test_other_shells_scripts_name_the_commands(machine, shell):
    script = machine.run("completion", shell)
    assert all(word in script for word in ("uninstall", "no-hooks", "claude-desktop"))


def test_an_install_that_dies_at_any_rename_is_finished_and_comes_out_whole(scratch, monkeypatch):
    own, rename = b'{"mcpServers": {"db": {"command": "db"}}}', os.replace
    for fatal in itertools.count():
        home, renames = scratch / str(fatal), itertools.count()
        monkeypatch.setenv("HUB_HOME", str(home / "data"))
        file = save(home / ".cursor/mcp.json", own)

        def dying(source, target, fatal=fatal, renames=renames):
            if next(renames) == fatal:
                raise SystemExit
            rename(source, target)

        with monkeypatch.context() as killed, suppress(SystemExit):
            killed.setattr(os, "replace", dying)
            killed.setattr(os, "unlink", lambda path: None)  # A killed process tidies nothing.
            carry_out(home, "cursor")
            break
        assert not carry_out(home, "cursor").problems
        carry_out(home, "cursor", "uninstall")
        assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], own)
    assert fatal > 5
