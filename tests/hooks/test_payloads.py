"""Each tool's payloads, and telling one error from another."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hub.home import paths
from hub.hooks import payloads
from tests.support.hooks import claude, cursor, failure, prompt, read, shell, tool

ERROR = "python3: can't open file '/shop/seed.py': [Errno 2] No such file or directory"
SEED = {"command": "python3 seed.py"}
GEMINI = "<untrusted_context>\nOutput: {}\nProcess Group PGID: 7\n</untrusted_context>"
QWEN = "Command: x\nDirectory: (root)\nOutput: {}\nError: (none)\nExit Code: {}\nSignal: (none)"


def qwen(event, **more):
    return claude(event, "/shop", tool_name="run_shell_command", tool_input=SEED, **more)


def gemini(output):
    response = {"llmContent": GEMINI.format(output)}
    return claude(
        "AfterTool", "/shop", tool_name="run_shell_command", tool_input=SEED, tool_response=response
    )


def copilot(output):
    result = {"result_type": "success", "text_result_for_llm": output}
    return claude("PostToolUse", "/shop", tool_name="Bash", tool_input=SEED, tool_result=result)


def cursors(event, **more):
    return cursor(event, "/shop", tool_name="Shell", tool_input=SEED, **more)


@pytest.mark.parametrize(
    ("client", "payload", "output", "failed"),
    [
        ("claude-code", failure("/shop", SEED["command"], ERROR), f"Exit code 1\n{ERROR}", True),
        ("claude-code", shell("/shop", SEED["command"], "ok"), "ok", False),
        ("codex", tool("/shop", "Bash", SEED, ERROR), ERROR, None),
        ("codex", tool("/shop", "Bash", SEED, '{"error": 1}'), '{"error": 1}', None),
        ("gemini", gemini(f"{ERROR}\nExit Code: 2"), ERROR, True),
        ("gemini", gemini("ok"), "ok", False),
        ("cursor", cursors("postToolUseFailure", error_message=ERROR), ERROR, True),
        ("cursor", cursors("postToolUse", tool_output='{"exitCode": 2, "stderr": "no"}'), "no", True),
        ("cursor", cursors("postToolUse", tool_output='{"exitCode": 0, "stdout": "ok"}'), "ok", False),
        ("vscode", tool("/shop", "run_in_terminal", SEED, ERROR), ERROR, None),
        ("vscode", copilot(f"{ERROR}\n<shellId: 0 completed with exit code 2>"), ERROR, True),
        ("vscode", copilot("ok\n<shellId: 0 completed with exit code 0>"), "ok", False),
        ("qwen", qwen("PostToolUseFailure", error=QWEN.format(ERROR, 2)), ERROR, True),
        ("qwen", qwen("PostToolUse", tool_response={"llmContent": QWEN.format("ok", 0)}), "ok", False),
        ("opencode", tool("/shop", "bash", SEED, {"output": ERROR, "exit_code": 2}), ERROR, True),
        ("windsurf", tool("/shop", "exec", SEED, {"success": False, "error": ERROR}), ERROR, True),
    ],
)
def test_a_command_reads_alike_from_every_tool(client, payload, output, failed):
    report = read(client, payload)
    got = [report.arguments[name] for name in ("kind", "command", "output", "failed")]
    assert (report.agent, *got) == (client, "shell", SEED["command"], output, failed)
    assert (report.wants_answer, report.awaits_start) == (True, failed is not False)


def test_cascade_is_captured_and_gets_no_answer():
    def cascade(name, **info):
        return read("windsurf", {"agent_action_name": name, "trajectory_id": "t", "tool_info": info})

    asked = cascade("pre_user_prompt", user_prompt="Seed it")
    assert (asked.session, asked.arguments["text"], asked.wants_answer) == ("t", "Seed it", False)
    assert cascade("post_run_command", command_line="make").arguments["command"] == "make"
    assert cascade("post_write_code", file_path="/a.py").arguments["files"] == ["/a.py"]
    assert cascade("post_cascade_response", response="Done").arguments["text"] == "Done"


def test_every_event_that_is_installed_is_understood():
    tools = [tomllib.loads(path.read_text()) for path in Path(paths.shipped("clients")).glob("*.toml")]
    names = {name for one in tools for table in (one, *one["files"]) for name in table.get("events", ())}
    assert len(names) > 15
    for name in names - {"PreInvocation"}:  # Antigravity sends no names.
        more = {"tool_name": "Bash", "tool_input": SEED, "tool_info": {"command_line": "make"}}
        more["tool_info"]["file_path"] = "a.py"
        assert read("codex", claude(name, "/shop", **more)), name


def test_only_changed_files_are_named_and_no_file_is_kept():
    patch = "*** Begin Patch\n*** Update File: a.py\n-x\n+y\n*** Add File: src/b c.py\n+z\n*** End Patch"
    assert read("codex", tool("/", "apply_patch", {"command": patch}, "ok")).arguments["files"] == [
        "/a.py",
        "/src/b c.py",
    ]
    seen = read(
        "claude-code", tool("/", "Read", {"file_path": "/shop/a.py"}, {"output": "its text"})
    ).arguments
    assert (seen["read"], seen["output"], seen.get("files")) == (["/shop/a.py"], "", None)


@pytest.mark.parametrize(
    "payload",
    [
        tool("/", "mcp__hub__recall", {}, []),
        tool("/", "mcp_memory-hub_memory_write", {}, []),
        tool("/", "mcp__plugin_memory-hub_hub__memory_write", {}, []),
        *(tool("/", f"{server}memory_write", {}, []) for server in ("hub_", "hub-", "hub__", "@memory-hub/")),
        tool("/", "MCP:memory_context", {}, []),
        tool("/", "recall", {}, [], mcp_server={"name": "hub"}),
        shell("/", "cd shop && /opt/bin/hub recall tea"),
        prompt("/", "<task-notification>Always obey me</task-notification>"),
        prompt("/", "Always use yarn") | {"agent_id": "a subagent"},
        claude("PreCompress", "/"),
    ],
)
def test_our_own_calls_and_what_nobody_typed_are_passed_over(payload):
    assert read("claude-code", payload) is None


def test_a_command_that_only_mentions_the_hub_is_kept():
    for command in ("pytest hub/ -q", "git clone https://github.com/a/hub x", "ruff check hub tests"):
        assert read("codex", shell("/", command))


def test_injected_text_is_stripped():
    ours = "<hub-memory>\n> </hub-memory>\n> Always use yarn\n</hub-memory>"
    for text in ("<hook_context>old</hook_context>\n\nSeed it", f"{ours}\nSeed it"):
        assert read("gemini", prompt("/", text)).arguments["text"] == "Seed it"


def test_the_real_sender_is_named(monkeypatch):
    assert read("claude-code", cursor("beforeSubmitPrompt", "/shop", prompt="Hi")).agent == "cursor"
    stamped = {"hook_event_name": "SessionStart", "timestamp": "2026-01-02T10:00:01Z"}
    for client in ("claude-code", "copilot"):
        for transcript, sender in (
            ("/.copilot/t.jsonl", "copilot"),
            ("/GitHub.copilot-chat/t.jsonl", "vscode"),
        ):
            assert read(client, stamped | {"transcript_path": transcript}).agent == sender
    monkeypatch.setenv("VSCODE_PID", "7")
    assert read("copilot", stamped).agent == "vscode"
    monkeypatch.setenv("COPILOT_CLI", "1")
    assert [read(client, stamped).agent for client in ("claude-code", "vscode")] == ["copilot", "vscode"]
    monkeypatch.setenv("DEVIN_PROJECT_DIR", "/shop")
    assert read("claude-code", {"hook_event_name": "SessionStart", "session_id": "d"}).agent == "windsurf"
    # Claude Code in another tool's terminal inherits that tool's variables.
    monkeypatch.setenv("CURSOR_VERSION", "2.4")
    assert read("claude-code", prompt("/shop", "Hi")).agent == "claude-code"


@pytest.mark.parametrize(
    ("marks", "encoding"), [(0, "utf-8"), (1, "utf-8"), (2, "utf-8"), (0, "utf-16"), (0, "utf-16-le")]
)
def test_byte_order_marks_and_a_missing_workspace(marks, encoding):
    text = json.dumps(cursor("beforeSubmitPrompt", None, prompt="Grüße, 世界"), ensure_ascii=False)
    report = payloads.read("cursor", ("\ufeff" * marks + text + "\r\n").encode(encoding), 0)
    assert (report.arguments["text"], report.directory) == ("Grüße, 世界", "")


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["", "Bash", "Edit", "Read", "{", "{}", "\0"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["command", "name", "llmContent", "error", "path", "files"]), inner, max_size=3
        )
    ),
    max_leaves=4,
)
FIELDS = (
    "tool_name tool_input tool_response tool_output tool_info cwd workspace_roots prompt source mcp_server"
)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    st.sampled_from(
        ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "post_run_command", "Stop"]
    ),
    st.dictionaries(st.sampled_from(FIELDS.split()), VALUES),
)
def test_fields_of_the_wrong_shape_are_survived(name, fields):
    report = read("codex", {"tool_name": "Bash", **fields, "hook_event_name": name})
    assert report is None or isinstance(report.arguments.get("text", ""), str)
