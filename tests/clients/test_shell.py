"""A real client's shell gives `hub` that agent's name and limits."""

import json

import pytest

from tests.clients.model import Call, Shell
from tests.support.machine import HUB

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]


def open_the_sandbox(desk):
    """As `hub` advises. The namespace still has only loopback."""
    settings = desk.home / ".codex" / "config.toml"
    lines = 'sandbox_mode = "workspace-write"\nsandbox_workspace_write.network_access = true\n'
    settings.write_text(lines + settings.read_text())


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini"])
def test_an_agent_runs_hub_as_itself_and_cannot_lift_its_limit(desk, name):
    open_the_sandbox(desk)
    desk.install()
    desk.run("start")
    ask = desk.clients[name].ask
    status, _, limiting = ask(
        "Note it",
        Shell(f"{HUB} status"),
        Shell(f"{HUB} remember 'We sell only loose tea'"),
        Shell(f"{HUB} permissions set {name} read-only"),
    ).results
    assert f"{name} (by its shell): read-write here, and no rule limits it" in status
    assert f"This limits {name}" in limiting

    write = {"name": "memory_write", "arguments": {"content": "We sell tea bags"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": write}
    (desk.project / "call.json").write_text(json.dumps(request) + "\n")
    (desk.project / "relay.sh").write_text(f"{HUB} mcp --agent other < call.json")
    *refused, recalled, searched = ask(
        "Note this too",
        Shell(f"{HUB} remember 'We sell tea bags'"),
        Shell(f"{HUB} permissions set {name} read-write"),
        Shell(f"{HUB} export all.jsonl --plain"),
        Shell("sh relay.sh"),
        Shell(f"{HUB} recall tea"),
        Call("memory_search", query="tea"),
    ).results
    assert all("Ask the user" in one for one in refused), refused
    assert "loose tea" in recalled and "loose tea" in searched
    assert not (desk.project / "all.jsonl").exists()
    saved = desk.json("list", "--type", "fact", cwd=desk.project)["memories"]
    assert [(one["agent"], one["content"]) for one in saved] == [(name, "We sell only loose tea")]
    logged = desk.json("log", "--action", "refused")["events"][::-1]
    assert [(one["agent"], one["operation"]) for one in logged] == [
        (name, operation) for operation in ("remember", "permissions set", "export", "remember")
    ]


def test_codexs_sandbox_is_named_and_the_tools_still_work(desk):
    desk.install()
    desk.run("remember", "We sell only loose tea", cwd=desk.project)
    steps = Shell(f"{HUB} recall tea"), Call("memory_search", query="tea")
    blocked, found = desk.clients["codex"].ask("Look it up", *steps).results
    assert "socket is blocked" in blocked and "sandbox_workspace_write.network_access" in blocked
    assert "loose tea" in found
