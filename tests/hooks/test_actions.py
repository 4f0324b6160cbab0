"""What each tool reads, edits and runs, and how a denial or a memory gets back to it."""

import json

import pytest

from hub import client, errors
from hub.hooks import answers
from hub.hooks.sending import Sender
from hub.sessions import spool
from tests.support.hooks import before, cursor, fire, read, shell, tool
from tests.support.lan import served
from tests.support.machine import files_holding, repository, until

PUSH = {"command": "git push"}
PATCH = "*** Begin Patch\n*** Update File: a.py\n-x\n+y\n*** End Patch"
D = {"permissionDecision": "deny", "permissionDecisionReason": "No"}
NESTED = {"hookSpecificOutput": {"hookEventName": "PreToolUse", **D}}
CURSORS = {"permission": "deny", "agent_message": "No", "user_message": "No"}


def cascade(event, **info):
    return {"agent_action_name": event, "trajectory_id": "t", "tool_info": info}


@pytest.mark.parametrize(
    ("name", "given", "field", "value"),
    [
        ("Read", {"file_path": "/shop/a.py"}, "read", ["/shop/a.py"]),
        ("read_file", {"filePath": "a.py"}, "read", ["/shop/a.py"]),
        ("Edit", {"command": "view", "path": "/shop/a.py"}, "read", ["/shop/a.py"]),
        ("NotebookEdit", {"notebook_path": "/shop/a.ipynb"}, "files", ["/shop/a.ipynb"]),
        ("replace", {"file_path": "a.py"}, "files", ["/shop/a.py"]),
        ("apply_patch", {"command": PATCH}, "files", ["/shop/a.py"]),
        ("Edit", PATCH, "files", ["/shop/a.py"]),
        ("editFiles", {"files": ["a.py", "b.py"]}, "files", ["/shop/a.py", "/shop/b.py"]),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "a.py"}]}, "files", ["/shop/a.py"]),
        ("run_in_terminal", PUSH, "command", "git push"),
        ("run_shell_command", PUSH | {"dir_path": "api"}, "folder", "/shop/api"),
        ("Shell", PUSH | {"working_directory": "/shop/api"}, "folder", "/shop/api"),
    ],
)
def test_a_call_is_reported_after_it_and_unless_it_reads_before(name, given, field, value):
    done, asked = read("codex", tool("/shop", name, given, "")), read("codex", before("/shop", name, given))
    assert (done.arguments[field], done.wants_answer) == (value, True)
    assert asked is None if field == "read" else asked.arguments[field] == value


def test_other_calls_wait_for_nothing_and_the_hubs_own_command_hides_none():
    for name, given in (("TodoWrite", {"todos": []}), ("mcp__drive__write", {"path": "a"}), ("Grep", {})):
        assert read("codex", before("/shop", name, given)) is None
        assert not read("codex", tool("/shop", name, given, "")).wants_answer
    assert read("codex", before("/shop", "Bash", {"command": "hub recall x && git push"}))


def test_a_subagents_reading_does_not_use_up_the_sessions_memories():
    reads = (tool("/shop", "Read", {"file_path": "a.py"}, "", **more) for more in ({}, {"agent_id": "x"}))
    assert [read("claude-code", one).session for one in reads] == ["s1", "s1 x"]


@pytest.mark.parametrize(
    ("name", "payload", "denial"),
    [
        ("claude-code", before("/", "Bash", PUSH), NESTED),
        ("codex", before("/", "Bash", PUSH), NESTED),
        ("vscode", before("/", "run_in_terminal", PUSH), D | NESTED),
        ("windsurf", before("/", "exec", PUSH), {"decision": "block", "reason": "No"}),
        (
            "gemini",
            before("/", "run_shell_command", PUSH, "BeforeTool"),
            {"decision": "deny", "reason": "No"},
        ),
        ("cursor", cursor("preToolUse", "/", tool_name="Shell", tool_input=PUSH), CURSORS),
        ("claude-code", cursor("preToolUse", "/", tool_name="Shell", tool_input=PUSH), CURSORS),
    ],
)
def test_each_tool_gets_its_own_denial_and_else_no_opinion(name, payload, denial):
    report = read(name, payload)
    assert answers.shape(report, "", "No") == denial
    assert answers.shape(report, "A memory", "") == {}


def test_nothing_is_denied_after_the_call():
    assert answers.shape(read("codex", shell("/", "git push")), "", "No") == {}


def test_a_hook_before_a_call_starts_no_hub_and_leaves_nothing(machine):
    shop = repository(machine.home / "shop")
    assert fire(machine, before(shop, "Bash", PUSH)) == {}
    assert fire(machine, cascade("pre_run_command", command_line="git push"), "windsurf") == {}
    assert [path.name for path in machine.data.iterdir()] == ["config.toml"]
    assert not machine.hubs()


def test_neither_a_read_nor_a_folder_is_spooled(machine):
    shop = repository(machine.home / "shop")
    machine.configure("[search]\nmodle = 1")  # No hub starts.
    assert fire(machine, tool(shop, "Read", {"file_path": "zanzibar.md"}, "")) == {}
    assert fire(machine, tool(shop, "Bash", PUSH | {"workdir": "zanzibar"}, "")) == {}
    until(lambda: not machine.hubs())
    assert len(spool.waiting(str(machine.data))) == 1
    assert files_holding(machine.home, "zanzibar") == []


def test_a_hub_from_before_guards_still_answers(scratch, monkeypatch):
    def call(self, operation, **arguments):
        if arguments["kind"] == "before":
            raise errors.InvalidInput("`kind` should be 'prompt'.")
        return {"stored": True, "context": "A fix"}

    monkeypatch.setattr(client.Client, "call", call)
    payloads = before("/shop", "Bash", PUSH), shell("/shop", "git push")
    replies = [Sender(str(scratch / "data"), read("codex", one)).make() for one in payloads]
    assert replies == [("", ""), ("A fix", "")]
    assert not (scratch / "data").exists()


def test_cascade_is_denied_by_the_exit_code_once(machine):
    shop = repository(machine.home / "shop")
    machine.run("guard", machine.json("remember", "Ask Jo first", "--command", "git push", cwd=shop)["id"])
    payload = json.dumps(cascade("pre_run_command", command_line="git push", cwd=str(shop)))
    first, second = (machine.attempt("hook", "windsurf", input=payload) for _ in range(2))
    assert (first.returncode, first.stdout, second.returncode, second.stderr) == (2, "", 0, "")
    assert "Ask Jo first" in first.stderr


def test_a_remote_hub_hears_paths_from_the_top_of_the_checkout(machines):
    desk, laptop = served(machines()), machines()
    shop = repository(desk.home / "shop", "git@example.org:acme/shop.git")
    clone = repository(laptop.home / "elsewhere", "https://example.org/acme/shop")
    (api := clone / "api").mkdir()
    desk.run("remember", "Prices are in cents", "--file", "api/prices.csv", cwd=shop)
    desk.run("guard", desk.json("remember", "It is generated", "--file", "api/*_pb2.py", cwd=shop)["id"])
    laptop.run("connect", input=desk.run("token", "create", "laptop", "--invite"))
    desk.run("permissions", "set", "laptop", "read-write")
    for payload in (
        tool(api, "Read", {"file_path": "prices.csv"}, "", "a"),
        shell(api, "cat prices.csv", session="b"),
        tool(clone, "Bash", {"command": "cat prices.csv", "workdir": "api"}, "", "c"),
        shell(clone, "cat api/prices.csv", session="d"),
    ):
        assert "Prices are in cents" in str(fire(laptop, payload)), payload
    write = before(api, "Write", {"file_path": str(api / "cart_pb2.py")})
    assert "It is generated" in fire(laptop, write)["hookSpecificOutput"]["permissionDecisionReason"]
    assert fire(laptop, write) == {}
