"""What two machines did without seeing each other is listed, and can be settled on either."""

import pytest

from tests.support.doctor import examine, said
from tests.support.machine import repository
from tests.support.secrets import own_rule, word
from tests.support.syncing import corrected_twice, meet, shared


@pytest.fixture
def pair(hubs):
    desk, laptop = hubs(), hubs()
    desk.configure('device = "desk"')
    laptop.configure('device = "laptop"')
    return desk, laptop


def conflicts(desk, laptop):
    meet(desk, laptop)
    listed = desk.owner("conflicts")["conflicts"]
    assert laptop.owner("conflicts")["conflicts"] == listed
    return listed


@pytest.mark.parametrize(
    ("operation", "choice", "text", "agent"),
    [
        ("conflicts.resolve", {"keep": 1}, "We use pnpm", "codex"),
        ("conflicts.resolve", {"keep": 2}, "We use yarn", "cursor"),
        ("conflicts.resolve", {"content": "We use bun"}, "We use bun", "owner"),
        ("correct", {"content": "We use pnpm"}, "We use pnpm", "codex"),
    ],
)
def test_concurrent_corrections(pair, operation, choice, text, agent):
    id = corrected_twice(pair)
    [conflict] = conflicts(*pair)
    assert (conflict["id"], conflict["kind"]) == (id, "correction")
    assert [(one["number"], one["content"], one["agent"], one["device"]) for one in conflict["versions"]] == [
        (1, "We use pnpm", "codex", "laptop"),
        (2, "We use yarn", "cursor", "desk"),
    ]
    pair[0].owner(operation, id=id[:8], **choice)
    assert pair[0].owner(operation, id=id, **choice)["status"] == "unchanged"
    assert conflicts(*pair) == []
    memory = pair[1].owner.get(id, history=True)
    assert (memory["content"], memory["agent"], len(memory["history"])) == (text, agent, 4)


def test_the_same_choice_on_both_machines_is_no_new_conflict(pair):
    id = corrected_twice(pair)
    meet(*pair)
    for hub in pair:
        hub.owner("conflicts.resolve", id=id, keep=2)
    assert conflicts(*pair) == []


def test_new_words_stay_private_if_a_version_was(pair):
    id = shared(pair)
    pair[0].owner("correct", id=id, content="Ada wants yarn", private=True)
    pair[1].owner("correct", id=id, content="We use pnpm")
    meet(*pair)
    pair[0].owner("conflicts.resolve", id=id, content="Ada wants yarn, but we use pnpm")
    assert pair[0].agent("cursor").listed() == []


@pytest.mark.parametrize(
    ("choice", "left"), [({"keep": 1}, ["We use pnpm"]), ({"keep": 2}, []), ({"content": "Bun"}, ["Bun"])]
)
def test_an_edit_that_lost_to_a_forget(pair, choice, left):
    desk, laptop = pair
    id = shared(pair)
    desk.owner("forget", ids=[id], reason="No JavaScript left")
    laptop.agent("codex")("correct", id=id, content="We use pnpm")
    [conflict] = conflicts(*pair)
    edit, forget = conflict["versions"]
    assert (conflict["kind"], edit["content"], edit["device"]) == ("forgotten", "We use pnpm", "laptop")
    assert (forget["forgotten"], forget["reason"], forget["device"]) == (True, "No JavaScript left", "desk")
    assert laptop.owner.listed() == []
    laptop.owner("conflicts.resolve", id=id, **choice)
    assert (conflicts(*pair), desk.owner.listed()) == ([], left)


def test_forgetting_a_conflict_settles_it(pair):
    id = corrected_twice(pair)
    meet(*pair)
    pair[0].owner("forget", ids=[id])
    assert conflicts(*pair) == []


def test_two_scrubbed_copies_of_one_memory(pair):
    shared(pair, f"Open the door with {word()}")
    for hub in pair:
        own_rule(hub, "zq[a-z]{15}", word())
        hub.owner("scrub")
    [conflict] = conflicts(*pair)
    first, second = (one["id"] for one in conflict["versions"])
    assert conflict["kind"] == "copies"
    assert pair[0].owner("conflicts.resolve", id=first, keep=2)["id"] == second
    assert conflicts(*pair) == []
    assert [one["id"] for one in pair[1].owner("list")["memories"]] == [second]


@pytest.mark.hosted
def test_the_commands(pair, machine):
    id = corrected_twice(pair, tags=["tooling\x1b[2J"])
    meet(*pair)
    (machine.home / "both.jsonl").write_bytes(pair[0].export())
    machine.run("import", "both.jsonl")
    assert "wait for your choice: 1." in said(examine(machine), "sync", "warn")
    shown = machine.run("conflicts")
    for words in ("1. By codex on laptop", "2. By cursor on desk", "> We use yarn", "tags: ['tooling"):
        assert words in shown
    assert "\x1b" not in shown
    assert "from 1 to 2" in machine.error("conflicts", "resolve", id, "--keep", 3)
    assert "either" in machine.error("conflicts", "resolve", id)
    machine.run("conflicts", "resolve", id[:8], "-", input="We use bun\n")
    assert (machine.json("conflicts"), machine.contents("list")) == ({"conflicts": []}, ["We use bun"])


@pytest.mark.parametrize(
    "remotes", [None, ("git@example.org:acme/thesis.git", "git@example.org:ada/thesis.git")]
)
def test_a_link_makes_two_projects_one_on_both_machines(pair, scratch, remotes):
    folders = [scratch / side / "thesis" for side in ("desk", "laptop")]
    for folder, remote in zip(folders, remotes or (None, None), strict=True):
        repository(folder, remote) if remote else folder.mkdir(parents=True)
    desk, laptop = (hub.as_owner(folder) for hub, folder in zip(pair, folders, strict=True))
    desk.write("Chapter one")
    laptop.write("Chapter two")
    meet(*pair)
    assert laptop.listed() == ["Chapter two"]
    assert sorted(one["here"] for one in laptop("projects")["projects"]) == [False, True]
    assert "No project" in laptop.error("projects.link", project="theses")

    assert laptop("projects.link", project="thesis")["status"] == "linked"

    assert laptop("projects.link", project="thesis")["status"] == "unchanged"
    meet(*pair)
    assert desk.listed() == laptop.listed() == ["Chapter two", "Chapter one"]
    [project] = desk("projects")["projects"]
    assert (project["memories"], project["folders"]) == (2, [str(folders[0])])


@pytest.mark.hosted
def test_a_link_shows_how_rules_will_spread_before_it_is_made(machine):
    vault, shop = repository(machine.home / "vault"), repository(machine.home / "shop")
    machine.run("remember", "The combination", cwd=vault)
    machine.run("permissions", "set", "*", "none", "--project", "vault")
    machine.run("permissions", "set", "cursor", "read-write", "--project", str(shop))
    refusal = machine.error("project", "link", "vault", cwd=shop)
    assert "cursor would go from none to read-write" in refusal
    assert "* would go from read-write to none" in refusal
    assert len(machine.json("project", "list")["projects"]) == 2
    machine.run("project", "link", "vault", "--yes", cwd=shop)
    assert "vault (here)" in machine.run("project", "list", cwd=shop)
    assert machine.json("permissions", "explain", "codex", cwd=shop)["level"] == "none"
    assert "not a project" in machine.error("project", "link", "vault")
