"""A hub that has stopped answering is reported, and one that is busy is waited for."""

import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from hub import client, operations
from hub.client import invite, pulse, remote
from hub.errors import NoAnswer
from hub.home import endpoint
from tests.support import hooks
from tests.support.inside import answering


@pytest.fixture
def hasty(hub, monkeypatch):
    monkeypatch.setenv("HUB_HOME", str(hub.folder))
    monkeypatch.setattr(client, "_LOOK", 0.05)
    monkeypatch.setattr(remote, "_LOOK", 0.01)
    with closing(client.Client({"channel": "cli"}, start=False)) as made:
        yield made


def hold_calls_until(monkeypatch, released):
    run = operations.run
    monkeypatch.setattr(operations, "run", lambda *given: released.wait(60) and run(*given))


def test_every_door_reports_a_suspended_hub_and_works_again_once_it_is_resumed(machine):
    hub, relay = psutil.Process(machine.json("start")["pid"]), machine.wire("cursor")
    assert not relay.call("memory_list")["isError"]
    prompt = json.dumps(hooks.prompt(machine.home, "Seed it"))
    doors = [
        lambda: machine.error("list"),
        lambda: machine.error("status"),
        # More than the socket holds, so that the sending waits too.
        lambda: relay.call("memory_search", query="tea " * 500_000)["content"][0]["text"],
    ]
    hub.suspend()
    try:
        with ThreadPoolExecutor(4) as pool:
            hooked = pool.submit(machine.attempt, "hook", "claude-code", input=prompt)
            for said in pool.map(lambda door: door(), doors):
                assert f"its process, {hub.pid}, is suspended" in said
        assert "did not answer" in hooked.result().stderr
    finally:
        hub.resume()
    assert not relay.call("memory_list")["isError"]


def test_a_silent_hub_is_reported_also_where_its_process_cannot_be_seen(hub, hasty, monkeypatch):
    # A killed hub's number, which now belongs to a program that is at work.
    endpoint.write(str(hub.folder), endpoint.PROCESS, {"pid": str(psutil.Process().pid)})
    monkeypatch.setattr("hub.server.local.LocalServer.start", lambda _: None)
    with answering(hub), pytest.raises(NoAnswer, match="does not answer"):
        hasty.call("list")


def test_a_long_call_is_waited_for(hub, hasty, monkeypatch):
    released, answers = threading.Event(), []

    def ask(self, ask=pulse.Pulse._ask):
        self._patience = 60
        answers.append(ask(self))
        if len(answers) > 2 * pulse._MISSES:
            released.set()
        return answers[-1]

    hold_calls_until(monkeypatch, released)
    monkeypatch.setattr(pulse.Pulse, "_ask", ask)
    with answering(hub):
        assert hasty.call("remember", content="We sell tea")["status"] == "created"
    assert set(answers) == {True}


def test_a_hub_too_busy_to_show_that_it_is_alive_is_waited_for_but_not_for_ever(hub, monkeypatch):
    monkeypatch.setattr(pulse, "_process", lambda _: psutil.Process())
    monkeypatch.setattr(pulse, "_AT_WORK", ())
    monkeypatch.setattr(pulse, "_MISSES_AT_WORK", 6)

    def work(_):
        until = time.process_time() + 0.04
        while time.process_time() < until:
            pass
        return False

    monkeypatch.setattr(pulse.Pulse, "_ask", work)
    watch = pulse.Pulse(str(hub.folder), 0)
    for _ in range(5):
        watch.check()
    with pytest.raises(NoAnswer, match=f"End process {psutil.Process().pid}"):
        watch.check()


def test_another_machines_hub_is_waited_for_only_while_it_is_alive(hub, hasty, listen, monkeypatch):
    token, released, looks = hub.owner("token.create", agent="laptop")["token"], threading.Event(), []

    def look(self, is_silent=remote.Line._is_silent):
        looks.append(is_silent(self))
        if len(looks) > remote._MISSES:
            released.set()
        return looks[-1]

    hold_calls_until(monkeypatch, released)
    monkeypatch.setattr(remote.Line, "_is_silent", look)
    busy = invite.Invite(token, [listen(hub, plain_http=True)], "")
    with closing(remote.Line(busy, timeout=3600)) as line:
        assert line.send({"operation": "rights"})["level"] == "read-only"

    monkeypatch.setattr(remote, "_CONNECT_TIMEOUT", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as frozen:
        silent = busy._replace(urls=[f"http://127.0.0.1:{frozen.getsockname()[1]}"])
        with pytest.raises(NoAnswer, match="A write may still land"):
            remote.Line(silent, timeout=3600, patience=3600).send({"operation": "rights"})
