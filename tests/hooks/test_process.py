"""The real `hub hook` command, in every state of the hub."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from hub.sessions import spool
from tests.support import hooks
from tests.support.hooks import claude, cursor, edit, fire, prompt, shell, start, stop
from tests.support.lan import served
from tests.support.machine import HUB, files_holding, git, repository, until
from tests.support.secrets import aws_key


@pytest.fixture
def shop(machine, scratch):
    (scratch / "tmp").mkdir()
    machine.env["TMPDIR"] = str(scratch / "tmp")
    return repository(machine.home / "shop")


def texts(machine):
    found = machine.json("capture", "list", "--all-projects")["events"]
    return [one["command"] or one["text"] for one in reversed(found)]


def doctors_note(machine):
    return machine.attempt("doctor").stdout


def test_a_cold_hub_is_started_for_the_briefing(machine, shop):
    machine.run("remember", "We sell tea", cwd=shop)
    machine.run("stop")
    answer = fire(machine, start(shop), "codex", "--home", machine.data, HUB_HOME="")["hookSpecificOutput"]
    assert answer["hookEventName"] == "SessionStart"
    assert "> We sell tea" in answer["additionalContext"]
    assert "> We sell tea" in fire(machine, cursor("sessionStart", shop))["additional_context"]


def test_any_input_and_any_arguments_end_with_0(machine, shop):
    event = json.dumps(prompt(shop, "Hi")).encode()
    cases = [(["codex"], data) for data in (b"", b"{}", b"[]", b"\xff\x00\x80", event[:30], b"[" * 100_000)]
    cases += [(words, event) for words in ([], ["--home"], ["owner"], ["no such/name", "--new"])]
    for words, data in cases:
        done = subprocess.run([HUB, "hook", *words], input=data, env=machine.env, capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"{}\n", b""), (words, data[:30])
    assert len(spool.losses(str(machine.data), 0)) == 8
    assert "not a JSON object" in doctors_note(machine)
    machine.run("capture", "dismiss")
    assert spool.losses(str(machine.data), 0) == []


def test_a_stopped_then_suspended_hub_gets_each_event_once(machine, shop):
    secret = aws_key()
    assert fire(machine, shell(shop, f"echo {secret}")) == {}
    assert files_holding(machine.home, secret) == []
    until(machine.hubs)
    until(lambda: texts(machine))
    hub = psutil.Process(machine.json("status")["pid"])
    hub.suspend()
    try:
        for payload in (prompt(shop, "Seed it"), shell(shop, "make"), stop(shop, "Done")):
            assert fire(machine, payload) == {}
        assert len(spool.waiting(str(machine.data))) == 3
    finally:
        hub.resume()
    # The socket and the spool each bring a copy.
    fire(machine, claude("SessionEnd", shop))
    until(lambda: not spool.waiting(str(machine.data)))
    assert texts(machine)[1:] == ["Seed it", "make", "Done"]


def test_a_data_folder_that_cannot_be_written_costs_only_the_event(machine, shop, scratch, monkeypatch):
    # Root ignores a folder's mode, but cannot write below a file either.
    (scratch / "file").touch()
    blocked = scratch / "file" / "data"
    for payload in (prompt(shop, "Seed it"), stop(shop, "Done")):
        assert fire(machine, payload, "codex", f"--home={blocked}") == {}
    assert (
        "Events lost by hooks in the last week: 2" in machine.attempt("doctor", HUB_HOME=str(blocked)).stdout
    )


def test_broken_settings_keep_unscrubbed_text_off_the_disk(machine, shop):
    machine.configure("[scrub\n")
    assert fire(machine, shell(shop, "echo zeppelin")) == {}
    assert files_holding(machine.data, "zeppelin") == []
    assert "config.toml" in spool.losses(str(machine.data), 0)[0]


def test_both_registrations_at_once_store_one_event(machine, shop):
    machine.run("start")
    data = json.dumps(cursor("afterAgentResponse", shop, text="Done")).encode()
    hooks = [machine.start("hook", client) for client in ("cursor", "claude-code")]
    for hook in hooks:
        hook.stdin.write(data)
        hook.stdin.close()
    assert [hook.wait(30) for hook in hooks] == [0, 0]
    until(lambda: not spool.waiting(str(machine.data)))
    assert [one["agent"] for one in machine.json("capture", "list")["events"]] == ["cursor"]


def test_a_nested_hook_does_nothing(machine, shop):
    assert fire(machine, prompt(shop, "Distil this"), HUB_NO_HOOKS="1") == {}
    assert os.listdir(machine.data) == ["config.toml"]


def test_compaction_and_stop_never_block(machine, shop):
    machine.run("start")
    for payload in [claude("PreCompact", shop, trigger="auto"), stop(shop, "Done")] * 5:
        assert fire(machine, payload) == {}
    assert until(lambda: texts(machine)) == ["Done"]


def test_commits_are_captured_and_the_switches_work(machine, shop):
    machine.run("start")
    (shop / "a b.py").touch()
    git(shop, "add", ".")
    printed = git(shop, "commit", "-m", "Add the cart\n\nSo that it exists.")
    for output in (printed, "", "nothing to commit"):
        fire(machine, shell(shop, "git commit -m x", output))
    until(lambda: not spool.waiting(str(machine.data)))
    [commit] = [one for one in machine.json("capture", "list")["events"] if one["kind"] == "commit"]
    assert (commit["text"], commit["files"]) == ("Add the cart\n\nSo that it exists.", ["a b.py"])
    assert commit["commit"] == git(shop, "rev-parse", "HEAD")

    assert "Removed 4 events" in machine.run("capture", "clear", "--yes", cwd=shop)
    for switch in ("off", "on"):
        assert f"Capture is {switch}" in machine.run("capture", switch, cwd=shop)
        fire(machine, prompt(shop, f"Capture is {switch}"))
    assert until(lambda: texts(machine)) == ["Capture is on"]


def test_a_connected_machine_uses_the_remote_hub_and_catches_up(machines):
    desk, laptop = served(machines()), machines()
    shop = repository(desk.home / "shop", "git@example.org:acme/shop.git")
    clone = repository(laptop.home / "elsewhere", "https://example.org/acme/shop")
    desk.run("remember", "We sell tea", cwd=shop)
    laptop.run("connect", input=desk.run("token", "create", "laptop", "--invite"))
    desk.run("permissions", "set", "laptop", "read-write")
    assert "We sell tea" in str(fire(laptop, start(clone)))
    desk.run("stop")
    fire(laptop, edit(clone, "src/cart.py"))
    assert len(spool.waiting(str(laptop.data))) == 1
    desk.run("start")
    until(lambda: fire(laptop, claude("SessionEnd", clone)) == {} and not spool.waiting(str(laptop.data)))
    [event] = desk.json("capture", "list", cwd=shop)["events"]
    assert (event["agent"], event["files"]) == ("laptop", ["src/cart.py"])
    assert not laptop.hubs()


def test_a_payload_that_is_dropped_is_logged(machine):
    assert machine.attempt("hook", "codex", input='{"hook_event_name": "Sto').returncode == 0
    assert len(spool.losses(str(machine.data), 0)) == 1


@pytest.mark.slow
def test_every_hook_lets_the_user_proceed_while_the_hub_is_suspended(machine):
    shop = repository(machine.home / "shop")
    hub = psutil.Process(machine.json("start")["pid"])
    events = [
        hooks.start(shop),
        hooks.prompt(shop, "Seed it"),
        hooks.before(shop, "Bash", {"command": "make"}),
        hooks.edit(shop, "main.py"),
        hooks.failure(shop, "make", "No rule to make target"),
        hooks.claude("PreCompact", shop, trigger="auto"),
        hooks.stop(shop, "Done"),
        hooks.claude("SessionEnd", shop),
    ]
    hub.suspend()
    try:
        with ThreadPoolExecutor(3) as pool:
            briefing, *others = pool.map(lambda event: fire(machine, event), events)
        assert "did not answer in time" in briefing["hookSpecificOutput"]["additionalContext"]
        assert others == [{}] * len(others)
    finally:
        hub.resume()
    until(lambda: not spool.waiting(str(machine.data)))
    kept = machine.json("capture", "list", "--all-projects")["events"]
    assert sorted(one["kind"] for one in kept) == ["prompt", "reply", "shell", "tool"]


def test_a_hook_imports_nothing_slow():
    code = "import sys; had = set(sys.modules); import hub.cli, hub.hooks; print(*set(sys.modules) - had)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "hub.hooks.sending" in loaded
    assert {"argparse", "typing", "dataclasses", "subprocess", "pathlib", "socket", "hub.scrub"}.isdisjoint(
        loaded
    )
