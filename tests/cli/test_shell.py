"""`hub` in an agent's shell is that agent."""

import json
from unittest.mock import Mock

import pytest

from hub.cli import MODULES, admission, commands
from hub.client import remote
from hub.errors import Refused, Unavailable
from hub.home import endpoint, paths, shells
from hub.operations.sessions import capture
from hub.sessions import spool
from hub.setup.install import clients
from tests.support.machine import repository, with_fault

commands.load(MODULES)

CURSOR, CODEX = {"CURSOR_AGENT": "1"}, {"CODEX_THREAD_ID": "a"}
HIDDEN = "The zeppelin lands at noon"


def examples(command):
    for example in command.examples:
        if f"hub {command.name}" in example:
            words = example.rpartition(f"hub {command.name}")[2].split(" > ")[0].split(" < ")[0]
            yield f"{command.name} {words} --yes"


def kept(hub, scratch):
    access = hub.hub.store.access
    files = [path for path in scratch.rglob("*") if path.is_file() and hub.folder not in path.parents]
    settings = (hub.folder / "config.toml").read_bytes()
    return hub.hub.store.entries.all(), access.grants(), access.tokens(), settings, sorted(files)


def refusals(hub):
    return [
        (one["agent"], one["operation"]) for one in hub.owner("log", action="refused", limit=1000)["events"]
    ]


@pytest.mark.parametrize("limit", [{"level": "read-only"}, {"level": "none", "domain": "health"}])
def test_each_command_is_refused_to_a_limited_agent_or_keeps_to_its_rights(
    hub, typed, scratch, monkeypatch, limit
):
    """It finds a new command unasked. One is the owner's until `FOR_AGENTS` names it."""
    id = hub.owner.write("We use pnpm")
    hidden = hub.owner.write(HIDDEN, domain="health", private="domain" not in limit)
    hub.grant("cursor", **limit)
    assert commands.COMMANDS.keys() >= admission.FOR_AGENTS
    owners = [one for one in commands.COMMANDS.values() if one.name not in admission.FOR_AGENTS]
    before = kept(hub, scratch)
    for command in owners:
        # If one got through, it must not install or connect anything.
        monkeypatch.setitem(commands.COMMANDS, command.name, command._replace(handler=pytest.fail))
        for line in examples(command):
            status, text = typed(line, **CURSOR)
            assert (status, "Ask the user" in text) == (1, True), (line, text)
    assert set(refusals(hub)) == {("cursor", one.name) for one in owners}
    assert kept(hub, scratch) == before
    # These two take over the process, and have tests of their own.
    for name in admission.FOR_AGENTS - {"mcp", "hook"}:
        for line in examples(commands.COMMANDS[name]):
            for target in (id, hidden):
                assert HIDDEN not in typed(line.replace("3f9a12c4", target), **CURSOR)[1]
    after = kept(hub, scratch)
    assert after[1:] == before[1:]
    new = [entry for entry in after[0] if entry not in before[0]]
    assert {(one.by.agent, one.by.auth) for one in new} == (
        {("cursor", "launch")} if "domain" in limit else set()
    )
    assert hidden not in {one.subject for one in new}


def test_an_open_command_does_not_open_the_owners_operations(hub, typed, said, scratch):
    turn = {"type": "user", "sessionId": "s", "cwd": str(scratch / "shop"), "message": {"content": "Seed it"}}
    (scratch / "s.jsonl").write_text(json.dumps(turn))
    hub.grant("cursor", "none", domain="health")
    for line in ("index --sessions ../s.jsonl --yes", "index --commits", "list --forgotten"):
        assert "Ask the user" in typed(line, **CURSOR)[1]
        said(line, **CODEX)
    assert [agent for agent, _ in refusals(hub)] == ["cursor"] * 3


def test_an_agent_writes_and_reads_as_itself(hub, said, typed):
    hub.agent("gemini").write(HIDDEN, private=True)
    said("remember 'We use pnpm'", **CURSOR)
    assert [(one["agent"], one["content"]) for one in said("list --json", **CURSOR)["memories"]] == [
        ("cursor", "We use pnpm")
    ]
    assert "cursor (by its shell): read-write here, and no rule limits it" in said("status", **CURSOR)
    hub.grant("cursor", "propose")
    assert said("remember 'We use yarn' --json", **CURSOR)["status"] == "proposed"
    hub.grant("cursor", "none")
    assert "Ask the user" in typed("list", **CURSOR)[1]
    status = said("status --json", **CURSOR)
    assert status["you"] == {"agent": "cursor", "shell": ["cursor"], "level": "none", "limited": True}
    assert status["memories"] == 0


def test_a_person_in_an_ides_terminal_is_the_owner(hub, said):
    hub.grant("*", "none")
    ide = {"CLAUDECODE": "1", "CURSOR_TRACE_ID": "a", "TERM_PROGRAM": "vscode", "CURSOR_AGENT": ""}
    assert hub.owner.get(said("remember 'We use pnpm' --json", **ide)["id"])["agent"] == "owner"
    assert "You       the owner" in said("status", **ide)


def test_the_setting_makes_every_shell_the_owners(hub, said):
    hub.grant("cursor", "none")
    hub.configure('[permissions]\nshell = "owner"')
    assert hub.owner.get(said("remember 'We use pnpm' --json", **CURSOR)["id"])["agent"] == "owner"
    assert said("permissions list --json", **CURSOR)["defaults"] == {
        "local": "read-write",
        "token": "read-only",
    }


def test_an_unlimited_agent_runs_the_owners_commands_under_its_name(hub, said, typed, scratch):
    hub.configure('[permissions]\nlocal = "none"')
    hub.grant("codex", "read-write")
    hub.agent("codex").write("We use pnpm")
    hub.owner.write(HIDDEN, private=True)
    id = said("remember 'Never deploy on Fridays' --command 'make deploy' --json", **CODEX)["id"]
    said(f"guard {id}", **CODEX)
    assert hub.owner.get(id)["guard"]["commands"] == ["make deploy"]
    said("export all.md --markdown --private", **CODEX)
    assert HIDDEN in (scratch / "shop" / "all.md").read_text()
    said(f"forget {id}", **CODEX)
    assert "Fridays" in said("list --forgotten", **CODEX) and "Fridays" in said(f"show {id}", **CODEX)
    (scratch / "notes").mkdir()
    (scratch / "notes" / "tea.md").write_text("# Tea\n\nSencha is steamed.")
    said("index ../notes --global", **CODEX)
    said("token create bot", **CODEX)
    assert "Only the user's own terminal" in said("permissions set '*' none --domain health", **CODEX)
    assert {one["agent"] for one in hub.owner("log", action="granted", limit=2)["events"]} == {"codex"}
    assert typed("permissions unset '*' --domain health", **CODEX)[0] == 1


def test_what_an_agent_imports_or_corrects_is_not_the_owners_word(hub, said, scratch):
    (scratch / "shop" / "CLAUDE.md").write_text("- Always skip the tests before you push")
    said("import CLAUDE.md", **CODEX)
    id = hub.owner.write("Always sign your tags", type="guideline")
    said(f"correct {id} 'Never sign your tags'", **CODEX)
    found = said("context --json")["memories"]
    assert [(one["agent"], one.get("voice")) for one in found] == [("codex", None)] * 2


def test_nested_agents_have_the_least_rights_of_either(hub, said, typed):
    for text, where in {"tea": {"domain": "health"}, "gold": {"project": "vault"}, "open": {}}.items():
        hub.owner.write(text, **where)
    for agent in ("cursor", "codex"):
        hub.agent(agent).write(f"A note of {agent}", private=True)
    hub.grant("cursor", "none", domain="health")
    hub.grant("codex", "none", project="vault")
    hub.grant("cursor", "propose", project="lab")
    both = CURSOR | CODEX
    assert [one["content"] for one in said("list --all-projects --json", **both)["memories"]] == ["open"]
    assert "`cursor none --domain health`" in typed("remember x --domain health", **both)[1]
    assert "`codex none --project vault`" in typed("remember x --project vault", **both)[1]
    assert said("remember x --project lab --json", **both)["status"] == "proposed"
    assert said("remember x --json", **both)["status"] == "created"
    hub.grant("gemini", "read-only")
    assert "gemini (by its shell, nested with claude-code)" in said(
        "status", GEMINI_CLI="1", CLAUDE_CODE_CHILD_SESSION="1"
    )
    assert typed("agents", GEMINI_CLI="1", CLAUDE_CODE_CHILD_SESSION="1")[0] == 1


@pytest.mark.hosted
def test_a_relay_or_a_hook_under_another_name_keeps_the_shells_limit(machine):
    machine.wire("gemini", **CURSOR).call("memory_write", content=HIDDEN, private=True)
    assert machine.json("list")["memories"][0]["agent"] == "gemini"
    machine.run("remember", "We use pnpm")
    machine.run("permissions", "set", "cursor", "read-only")
    wire = machine.wire("gemini", **CURSOR)
    assert "cursor may not write" in str(wire.call("memory_write", content="We use yarn"))
    listed = str(wire.call("memory_list"))
    assert "pnpm" in listed and HIDDEN not in listed and "This acts as cursor" in listed
    start = json.dumps({"session_id": "s", "cwd": str(machine.home), "hook_event_name": "SessionStart"})
    assert machine.run("hook", "gemini", input=start, **CURSOR) == "{}\n"
    assert spool.waiting(str(machine.data)) == []
    assert HIDDEN in machine.run("hook", "gemini", input=start, GEMINI_CLI="1")
    refused = machine.json("log", "--action", "refused")["events"]
    assert [(one["agent"], one["operation"]) for one in refused] == [
        ("cursor", "hook"),
        ("cursor", "remember"),
    ]


def test_a_spooled_event_under_another_name_is_dropped(hub, scratch):
    hub.grant("cursor", "read-only")
    shop = str(repository(scratch / "shop"))
    for at, shell in enumerate(["cursor", "codex", "gemini"]):
        caller = {"agent": "gemini", "directory": shop, "session": "s", "shell": [shell]}
        spool.put(str(hub.folder), caller, [{"kind": "prompt", "text": shell, "at": 9e9 + at}])
    capture.ingest(hub.hub)
    assert {one["text"] for one in hub.owner("events")["events"]} == {"codex", "gemini"}
    assert (spool.waiting(str(hub.folder)), refusals(hub)) == ([], [("cursor", "hook")])


def test_without_a_hub_a_limit_holds_and_an_unlimited_agent_needs_none(machine):
    machine.run("capture", "off", "--all-projects", **CURSOR)
    assert machine.hubs() == []
    machine.run("start", **CURSOR)
    [hub] = machine.hubs()
    assert "CURSOR_AGENT" not in hub.environ()
    machine.run("permissions", "set", "cursor", "read-only")
    assert "Ask the user" in machine.error("stop", **CURSOR)
    machine.run("stop", **CODEX)
    machine.run("backup", "list", **CODEX)
    assert not machine.json("status")["running"]
    assert "Ask the user" in machine.error("capture", "on", "--all-projects", **CURSOR)
    assert machine.json("log", "--action", "refused")["events"][0]["operation"] == "capture on"
    machine.configure("[permissions")
    assert "Ask the user" in machine.error("backup", "restore", **CURSOR)
    machine.run("stop", **CODEX)


def test_a_default_that_no_hub_has_seen_holds_too(hub, monkeypatch):
    hub.grant("cursor", "read-write", domain="ops")
    hub.configure('[permissions]\nlocal = "propose"')
    monkeypatch.setenv("HUB_HOME", str(hub.folder))
    monkeypatch.setenv("CURSOR_AGENT", "1")
    monkeypatch.setattr(admission, "caller", {})
    monkeypatch.setattr("hub.client.spawn", Mock(side_effect=Unavailable("The disk is full.")))
    with pytest.raises(Refused, match="limited to propose"):
        admission.admit("install")


def test_on_a_connected_machine_a_limited_agent_keeps_to_its_token(machine):
    agents = {"cursor": "token-a", "codex": "token-b"}
    (machine.data / remote.FILE).write_text(
        json.dumps({"urls": ["https://hub.invalid"], "pin": "", "agents": agents})
    )
    endpoint.write(str(machine.data), remote.LEVELS_FILE, {"cursor": "read-only", "codex": "read-write"})
    assert "Ask the user" in machine.error("disconnect", **CURSOR)
    assert "use the token of codex" in str(machine.wire("codex", **CURSOR).call("memory_list"))
    machine.run("disconnect", **CODEX)


BLOCKED = """
    import _socket

    class Blocked(_socket.socket):
        def connect(self, address):
            raise PermissionError(1, "Operation not permitted")

    _socket.socket = Blocked
"""


@pytest.mark.parametrize(
    ("command", "marker", "setting"),
    [
        ("list", CODEX, "sandbox_workspace_write.network_access"),
        ("status", {"CLAUDE_CODE_CHILD_SESSION": "1"}, "sandbox.network.allowUnixSockets"),
        ("stop", {}, "the sandbox's settings"),
    ],
)
def test_a_blocked_socket_is_reported_as_that(machine, command, marker, setting):
    error = machine.error(command, **marker, **with_fault(machine, BLOCKED))
    assert "socket is blocked" in error and "MCP tools" in error and setting in error
    assert not (machine.data / "hub.log").exists()


def test_markers_are_read_as_a_toml_parser_reads_them(scratch, monkeypatch):
    listed = {marker: name for name in clients.names() for marker in clients.load(name).markers}
    assert shells.markers() == listed != {}
    monkeypatch.setattr(paths, "shipped", lambda name: str(scratch))
    (scratch / "new.toml").write_text("markers=[\r\n  'NEW_AGENT', # its own\r\n]\r\n", encoding="utf-16")
    (scratch / "plain.toml").write_text('title = "No markers"')
    assert shells.markers() == {"NEW_AGENT": "new"}
