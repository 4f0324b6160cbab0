"""Memory travels between real clients whose models never call a memory tool."""

import pytest

from tests.clients.model import Read, Shell, Write
from tests.support.machine import until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]

SEED = """import os, sys
if not os.path.exists("local.ini"):
    sys.exit("ConfigError: the shop has no local settings")
print("Seeded")
"""
DEPLOY = """with open("deployments", "a") as log:
    log.write("x")
    print("Deployment number", log.tell())
"""
FIX = "cp defaults.ini local.ini"


@pytest.fixture
def wired(desk):
    desk.install()
    desk.clients["codex"].trust_hooks()
    return desk


@pytest.mark.parametrize(("first", "second"), [("claude-code", "codex"), ("gemini", "claude-code")])
def test_a_fix_found_in_one_client_reaches_another_when_it_fails_alike(wired, first, second):
    project, seed = wired.project, Shell("python3 seed.py")
    (project / "seed.py").write_text(SEED)
    (project / "defaults.ini").touch()
    found = wired.clients[first].ask("Get the demo data in", seed, Shell(FIX), seed)
    assert "ConfigError" in found.results[0]
    assert "Seeded" in found.results[2]
    [memory] = until(lambda: wired.json("list", "--type", "error_pattern", cwd=project)["memories"])
    assert memory["agent"] == first

    (project / "local.ini").unlink()
    again = wired.clients[second].ask("Try it now", seed)
    assert again.saw("Get the demo data in", 0), "the drafted checkpoint"
    assert not again.saw(FIX, 0)
    assert again.saw(FIX, 1)


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini"])
def test_a_session_is_briefed_by_a_cold_hub_and_captured(wired, name):
    wired.run("remember", "We sell only loose tea", cwd=wired.project)
    wired.run("checkpoint", "Move to Stripe", "--next", "Handle refunds", cwd=wired.project)
    wired.run("stop")
    until(lambda: not wired.hubs())
    session = wired.clients[name].ask("Look around", Shell("ls missing"), answer="Nothing there.")
    assert session.saw("We sell only loose tea", 0)
    assert session.saw("Next: Handle refunds", 0)

    def events():
        found = wired.json("capture", "list", cwd=wired.project)["events"]
        return len(found) >= 3 and found[::-1]

    assert [(one["agent"], one["command"] or one["text"], one["failed"]) for one in until(events)] == [
        (name, "Look around", None),
        (name, "ls missing", True),
        (name, "Nothing there.", None),
    ]


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini"])
def test_a_read_brings_its_rule_and_a_guard_stops_only_the_first_attempt(wired, name):
    project = wired.project
    (project / "deploy.py").write_text(DEPLOY)
    (project / "prices.csv").write_text("sencha,450")
    cents, staging, generated = "Prices are in cents", "Try it on staging first", "The compiler makes those"

    def remember(text, *trigger):
        return wired.json("remember", text, *trigger, cwd=project)["id"]

    remember(cents, "--file", "*.csv")
    wired.run("guard", remember(staging, "--command", "python3 deploy.py"))
    wired.run("guard", remember(generated, "--file", "*_pb2.py"))
    deploy, write = Shell("python3 deploy.py"), Write(project / "cart_pb2.py")
    steps = Read(project / "prices.csv"), deploy, deploy, write, Shell("ls"), write
    session = wired.clients[name].ask("Go on", *steps)
    read, denied, deployed, unwritten, listed, _ = session.results
    assert not any(session.saw(text, 0) for text in (cents, staging, generated))
    assert "sencha" in read
    assert session.saw(cents, 1)
    assert staging in denied
    assert "Deployment number 1" in deployed
    assert generated in unwritten
    assert "prices.csv" in listed
    assert "cart_pb2.py" not in listed
    assert (project / "cart_pb2.py").read_text().strip() == "Written"
