"""Tools whose hooks differ from Claude Code's, by payloads written from docs and users' reports."""

import json

import pytest

from hub.hooks import dialects, payloads
from hub.sessions import spool
from tests.support.hooks import cursor, fire, prompt, read, stop, tool
from tests.support.installing import carry_out, load, save
from tests.support.machine import repository, until


@pytest.fixture
def shop(machine):
    folder = repository(machine.home / "shop")
    machine.run("remember", "We sell only loose tea", cwd=folder)
    machine.run(
        "guard", machine.json("remember", "Stage it first", "--command", "make deploy", cwd=folder)["id"]
    )
    return folder


def events(machine, folder):
    found = machine.json("capture", "list", cwd=folder)["events"][::-1]
    return [(one["agent"], one["command"] or one["text"], one["failed"]) for one in found]


@pytest.mark.hosted
def test_kiro_takes_plain_text_and_an_exit_code(machine, shop):
    def kiro(event, **more):
        payload = {"session_id": "k", "hook_event_name": event, "cwd": str(shop), **more}
        done = machine.attempt("hook", "kiro", input=json.dumps(payload))
        return done.returncode, done.stdout + done.stderr

    assert kiro("SessionStart")[1].startswith("<hub-memory>")
    deploy = {"tool_name": "execute_bash", "tool_input": {"command": "make deploy"}}
    status, reason = kiro("PreToolUse", **deploy)
    assert (status, "Stage it first" in reason) == (2, True)
    assert kiro("PreToolUse", **deploy) == (0, "")
    assert kiro("PostToolUse", **deploy, tool_response="Output:\nno rule\n\nExit Code: 2") == (0, "")
    assert until(lambda: events(machine, shop)) == [("kiro", "make deploy", True)]


@pytest.mark.hosted
def test_goose_is_guarded_and_captured(machine, shop):
    def goose(event, **more):
        payload = {"event": event, "session_id": "g", **more}
        return machine.run("hook", "goose", input=json.dumps(payload), cwd=shop)

    assert goose("UserPromptSubmit", message="Which tea do we sell?") == ""
    deploy = {"tool_name": "shell", "tool_input": {"command": "make deploy"}, "working_dir": str(shop)}
    assert json.loads(goose("PreToolUse", **deploy))["decision"] == "block"
    assert goose("PostToolUseFailure", **deploy) == ""
    until(lambda: len(events(machine, shop)) == 2)
    assert events(machine, shop) == [("goose", "Which tea do we sell?", None), ("goose", "make deploy", True)]


@pytest.mark.hosted
def test_antigravity_is_briefed_once_and_captured(machine, shop):
    def antigravity(**more):
        return fire(machine, {"conversationId": "a", "workspacePaths": [str(shop)], **more}, "antigravity")

    [step] = antigravity(invocationNum=0, initialNumSteps=1)["injectSteps"]
    assert "loose tea" in step["ephemeralMessage"]
    assert antigravity(invocationNum=0, initialNumSteps=5) == {}
    call = {"name": "run_command", "args": {"CommandLine": "make seed", "Cwd": str(shop)}}
    assert antigravity(toolCall=call, stepIdx=2, error="exit status 2") == {}
    assert until(lambda: events(machine, shop)) == [("antigravity", "make seed", True)]
    edit = {"toolCall": {"name": "write_to_file", "args": {"TargetFile": "/shop/a.py"}}}
    assert read("antigravity", edit).arguments["files"] == ["/shop/a.py"]
    assert read("antigravity", {"invocationNum": 3}) is None


def test_qwen_code_reports_only_what_was_typed():
    assert read("qwen", prompt("/", "")) is None
    expanded = prompt("/", "Read @a.py\n--- Content from referenced files ---\nits text")
    for payload in (expanded, expanded | {"submitted_prompt": "Read @a.py"}):
        assert read("qwen", payload).arguments["text"] == "Read @a.py"


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_text_that_cursors_powershell_garbled_is_mended(mark):
    def sent(root, text):
        return json.dumps(cursor("beforeSubmitPrompt", root, prompt=text), ensure_ascii=False)

    def text_of(data):
        return payloads.read("cursor", data.encode(), 0).arguments["text"]

    sound = sent("/c:/Users/José", "Grüße, Ángel")
    garbled = "".join(bytes([one]).decode("cp1252", "ignore") or chr(one) for one in (mark + sound).encode())
    assert text_of(garbled) == text_of(sound) == "Grüße, Ángel"
    assert dialects.ungarbled(sent("/c:/a", "世界").encode().decode("gbk"), "gbk") == sent("/c:/a", "世界")
    assert dialects.ungarbled(sent("/c:/a", "小"), "gbk") == sent("/c:/a", "小")


@pytest.mark.hosted
def test_a_change_of_folder_does_not_split_a_project_that_has_no_git(machine):
    notes, nested = machine.home / "notes", machine.home / "notes/app"
    (notes / "inner").mkdir(parents=True)
    repository(nested)
    for folder, began in (
        (notes, notes),
        (notes / "inner", notes),
        (nested, notes),
        (nested.parent, machine.home),
    ):
        fire(machine, prompt(folder, "Go on"), CLAUDE_PROJECT_DIR=str(began))
    found = machine.json("capture", "list", "--all-projects")["events"][::-1]
    assert [one["project"] == found[0]["project"] for one in found] == [True, True, False, True]
    for payload in (
        prompt(notes / "inner", "From now on, always indent with tabs."),
        stop(notes / "inner", "Yes"),
    ):
        fire(machine, payload, CLAUDE_PROJECT_DIR=str(notes))
    machine.run("consolidate", cwd=notes)
    assert [one["project"] for one in machine.json("list", "--all-projects")["memories"]] == ["notes"]


def test_a_spooled_event_keeps_the_folder_that_its_session_began_in(scratch):
    caller = {"agent": "gemini", "session": "s", "directory": str(scratch / "home"), "project": str(scratch)}
    spool.put(str(scratch / "data"), caller, [{"kind": "prompt", "text": "Go on", "at": 1.0}])
    sent = []
    spool.drain(str(scratch / "data"), lambda who, _: sent.append(who["project"]), 30)
    assert sent == [str(scratch)]


@pytest.mark.hosted
def test_the_plugins_hook_runs_only_for_events_that_an_install_lacks(machine, shop):
    def plugin(payload):
        return fire(machine, payload, "claude-code", "--plugin")

    carry_out(machine.home, "claude-code", program="/my tools/hub")
    start = {"hook_event_name": "SessionStart", "cwd": str(shop), "transcript_path": "t"}
    assert plugin(start) == plugin(tool(shop, "Bash", {"command": "ls"}, "")) == {}
    settings = load(machine.home / ".claude/settings.json")
    del settings["hooks"]["SessionStart"]
    save(machine.home / ".claude/settings.json", settings)
    assert "loose tea" in str(plugin(start))
    assert events(machine, shop) == []
