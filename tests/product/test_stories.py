"""What the product is for, end to end, with real processes and the real model."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import psutil
import pytest

from tests.support import hooks
from tests.support.machine import ERAS, git, repository, until

DECISION = "We chose PostgreSQL advisory locks for the job queue because Redis lost work on failover"
PARAPHRASE = "how do background tasks get coordinated?"


def test_agents_share_a_projects_memory(machines):
    machine = machines(model=True)
    shop = repository(machine.home / "shop", "git@example.org:acme/shop.git")
    (shop / "src").mkdir()
    claude = machine.stdio("claude-code", shop)
    claude.write(DECISION, type="decision")
    claude.write("The checkout page uses Tailwind for its styles")
    claude.write("The user likes commit subjects in the imperative", project="global", type="preference")
    machine.run("start")

    cursor = machine.stdio("cursor", shop / "src", era="legacy")
    top = cursor.json("memory_search", query=PARAPHRASE)["memories"][0]
    assert (top["content"], top["agent"], top["project"]) == (DECISION, "claude-code", "shop")
    assert "decision by claude-code" in cursor.text("memory_search", query=PARAPHRASE)

    elsewhere = machine.stdio("codex", repository(machine.home / "blog"))
    assert DECISION not in elsewhere.found("PostgreSQL advisory locks")
    assert elsewhere.found("git message style") == ["The user likes commit subjects in the imperative"]


@pytest.mark.parametrize("era", ERAS)
def test_a_new_level_applies_to_an_open_connection(machines, era):
    machine = machines(model=True)
    cursor = machine.stdio("cursor", era=era)
    cursor.write(DECISION)

    machine.run("permissions", "set", "cursor", "read-only")

    assert "cursor read-only" in cursor.error("memory_write", content="Another note")
    assert cursor.found("job queue") == [DECISION]
    assert "memory_write" not in [tool.name for tool in cursor.tools()]


def test_an_export_carries_everything_to_another_machine(machines):
    first, second = machines(model=True), machines(model=True)
    remote = "https://example.org/acme/shop"
    shop, clone = repository(first.home / "shop", remote), repository(second.home / "work" / "store", remote)
    id = first.stdio("claude-code", shop).write("The job queue runs on Redis", tags=["queue"])
    first.stdio("cursor", shop).text("memory_correct", id=id, content=DECISION)
    first.run("forget", first.json("remember", "An idea we dropped", "--global")["id"])
    file = first.home / "memory.hub"
    assert "--plain" in first.error("export", file)
    first.run("export", file, HUB_PASSPHRASE="correct horse")
    assert b"PostgreSQL" not in file.read_bytes()

    damaged = first.home / "damaged.hub"
    for data in (file.read_bytes()[:-9], file.read_bytes()[:80] + b"\xff" * 8 + file.read_bytes()[88:]):
        damaged.write_bytes(data)
        assert "damaged" in second.error("import", damaged, HUB_PASSPHRASE="correct horse")
    assert "passphrase is wrong" in second.error("import", file, HUB_PASSPHRASE="wrong")
    assert "HUB_PASSPHRASE" in second.error("import", file)
    assert second.json("export", second.home / "empty", "--plain")["entries"] == 0

    assert second.json("import", file, HUB_PASSPHRASE="correct horse")["imported"] == 2
    assert second.json("show", id) == first.json("show", id)
    history = second.json("show", id)["memories"][0]["history"]
    assert [(event["agent"], event["action"]) for event in history] == [
        ("claude-code", "wrote"),
        ("cursor", "corrected"),
    ]
    assert second.contents("recall", PARAPHRASE, cwd=clone) == [DECISION]
    assert second.json("import", file, HUB_PASSPHRASE="correct horse")["status"] == "unchanged"
    for machine in (first, second):
        machine.run("export", machine.home / "plain", "--plain")
    assert sorted((first.home / "plain").read_bytes().splitlines()) == sorted(
        (second.home / "plain").read_bytes().splitlines()
    )


def test_a_token_holder_uses_the_same_memory_over_http(machines):
    machine = machines(model=True)
    machine.run("remember", DECISION, cwd=repository(machine.home / "shop"))
    token = machine.run("token", "create", "ci-bot").strip()
    url = machine.serve() + "/mcp"
    machine.run("start")

    for era in ERAS:
        assert machine.http(url, token, era).found(PARAPHRASE) == [DECISION]
    remote = machine.http(url, token)
    assert "default for token holders" in remote.error("memory_write", content="Builds run on Fridays")
    machine.run("permissions", "set", "ci-bot", "read-write")
    remote.write("Builds run on Fridays", project="shop")
    seen = machine.stdio("cursor", machine.home / "shop").json("memory_search", query="Fridays")["memories"][
        0
    ]
    assert (seen["agent"], seen["channel"]) == ("ci-bot", "http")

    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": token}):
        assert httpx2.post(url, json=request, headers=headers).status_code == 401


def test_twelve_writers_at_once_lose_nothing(machines):
    machine = machines(model=True)
    machine.configure('[permissions]\ntoken = "read-write"')
    tokens = [machine.run("token", "create", f"remote{number}").strip() for number in range(2)]
    status = machine.json("start")
    agents = [machine.stdio(f"local{number}", era=ERAS[number % 2]) for number in range(10)]
    agents += [
        machine.http(status["url"] + "/mcp", token, era) for token, era in zip(tokens, ERAS, strict=True)
    ]

    def work(writer):
        for number in range(100):
            agents[writer].write(note := f"Note {number} of writer {writer} has the mark w{writer}n{number}")
            if number % 20 == 0:
                assert agents[writer].found(f"w{writer}n{number}")[0] == note

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(work, range(12)))

    assert len(set(machine.contents("list", "--limit", 5000))) == 1200
    database = str(machine.data / "memory.db")
    holders = [
        one
        for one in psutil.process_iter(["open_files"])
        if database in [file.path for file in one.info["open_files"] or ()]
    ]
    assert [holder.pid for holder in holders] == [status["pid"]]


def test_the_installed_hub_serves_every_file_of_the_dashboard(machine):
    source = Path(__file__).parents[2] / "hub" / "server" / "static"
    with httpx2.Client(trust_env=False, timeout=60) as client:
        page = client.get(machine.json("ui", "--no-open")["url"])
        assert "/ui/static/app.js" in page.text
        for path in source.rglob("*.*"):
            if path.suffix != ".html":
                address = page.url.join(f"/ui/static/{path.relative_to(source).as_posix()}")
                assert client.get(address).content == path.read_bytes(), path.name


def test_a_rule_reaches_a_teammates_agent_through_git(machines, scratch):
    ann, bob, rule = machines(), machines(), "Never edit the generated client by hand."
    git(scratch, "clone", "-q", "--bare", repository(scratch / "seed"), "origin.git")
    for one in (ann, bob):
        git(one.home, "clone", "-q", scratch / "origin.git", "shop")
    hers, his = ann.home / "shop", bob.home / "shop"

    def told(event):
        return hooks.fire(bob, event).get("hookSpecificOutput", {}).get("additionalContext", "")

    def on_reading(session):
        return told(hooks.tool(his, "Read", {"file_path": str(his / "gen/client.ts")}, {}, session))

    def hand_over():
        git(hers, "add", "-A")
        git(hers, "commit", "-qm", "Change the team's rules", "--author", "Ann Lee <ann@localhost>")
        git(hers, "push", "-q")
        git(his, "pull", "-q")

    id = ann.json("remember", rule, "--type", "guideline", "--file", "gen/**", cwd=hers)["id"]
    ann.run("share", id, cwd=hers)
    hand_over()
    assert "1 shared memory" in bob.run("context", cwd=his)
    assert on_reading("before") == ""
    bob.run("import", "--yes", cwd=his)
    said = on_reading("after")
    assert (rule in said, "guideline by Ann Lee (git)" in said) == (True, True)

    ann.run("unshare", id, cwd=hers)
    hand_over()
    told(hooks.start(his, "last"))
    until(lambda: not bob.contents("list", cwd=his))
    assert (on_reading("last"), ann.contents("list", cwd=hers)) == ("", [rule])
