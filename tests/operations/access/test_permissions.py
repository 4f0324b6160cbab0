"""Levels, rules, proposals, the log and revert."""

import itertools
import random

import pytest

from hub.mcp import catalog
from hub.vocabulary import LEVELS
from tests.support.machine import git, repository


def test_the_most_specific_rule_wins_and_the_weaker_wins_a_tie(hub):
    hub.grant("cursor", "read-write")
    hub.grant("*", "none", domain="health")
    hub.grant("cursor", "read-only", project="shop")
    hub.grant("cursor", "propose", project="shop", domain="health")

    def explain(**where):
        result = hub.owner("permissions.explain", agent="cursor", **where)
        return result["level"], result["reason"]

    assert explain() == ("read-write", "the rule `cursor read-write`")
    assert explain(domain="Health") == ("none", "the rule `* none --domain health`")
    assert explain(project="shop")[0] == "read-only"
    assert explain(project="shop", domain="health")[0] == "propose"
    hub.owner("permissions.unset", agent="cursor")
    assert explain() == ("read-write", "the default for local agents")
    assert "no such rule" in hub.owner.error("permissions.unset", agent="cursor")


def test_reading_and_writing_agree_with_explain_under_random_rules(hub):
    places = list(itertools.product(("global", "shop", "blog"), ("general", "health")))
    for project, domain in places:
        hub.owner.write(f"{project} {domain}", project=project, domain=domain)
    agent, chance = hub.agent("cursor"), random.Random(3)
    hub.grant("cursor", "read-only", domain="unused")
    for _ in range(25):
        where = {
            "project": chance.choice([None, "global", "shop"]),
            "domain": chance.choice([None, "health"]),
        }
        hub.grant(chance.choice(["*", "cursor", "codex"]), chance.choice(LEVELS), **where)
        hub.grant("cursor", "read-only", project="elsewhere", domain="unused")
        readable = agent.listed(project="all")
        for project, domain in places:
            level = hub.owner("permissions.explain", agent="cursor", project=project, domain=domain)["level"]
            assert (f"{project} {domain}" in readable) == (level != "none")
            reply = agent.tool("memory_write", content=f"{project} {domain}", project=project, domain=domain)
            assert reply.startswith(
                {"read-write": "Already known", "propose": "Proposed"}.get(level, "Permission")
            )


def test_a_rule_follows_a_project_from_its_name_to_a_new_remote(hub, scratch):
    assert "No project is called vault yet" in hub.grant("cursor", "none", project="vault")["notes"][1]
    folder = repository(scratch / "vault")
    cursor = hub.agent("cursor", folder)
    assert "cursor none --project vault" in cursor.error("remember", content="Before anyone else")
    hub.agent("codex", folder).write("The combination")
    git(folder, "remote", "add", "origin", "https://example.org/acme/renamed")
    assert "Permission denied" in cursor.error("remember", content="After the new remote")
    hub.agent("codex", folder).write("The new combination")
    assert cursor.listed(project="all") == []
    assert "may not read" in cursor("list")["notes"][0]


def test_a_misspelt_agent_gets_a_suggestion(hub):
    hub.agent("cursor").listed()
    assert "Did you mean cursor?" in hub.grant("curser", "none")["notes"][0]
    assert "notes" not in hub.grant("Cursor", "none")


def test_both_defaults_are_settings(hub):
    local, remote = hub.agent("cursor"), hub.agent("ci", auth="token")
    assert (local("rights")["level"], remote("rights")["level"]) == ("read-write", "read-only")
    hub.configure('[permissions]\nlocal = "propose"\ntoken = "none"')
    assert (local("rights")["level"], remote("rights")["level"]) == ("propose", "none")


def test_a_private_memory_is_its_authors_and_the_owners(hub):
    author, other = hub.agent("claude-code"), hub.agent("cursor")
    id = author.write("A private thought", private=True)
    assert author.listed() == hub.owner.listed() == ["A private thought"]
    assert other.listed() == []
    assert other("remember", content="A private thought", private=True)["status"] == "created"
    hub.owner("correct", id=id, content="A corrected thought")
    assert author.get(id)["content"] == "A corrected thought"
    shared = author.write("Known to all")
    assert "Only its author" in other.error("correct", id=shared, private=True)


def test_history_hides_what_a_memory_said_where_the_reader_may_not_look(hub):
    hub.grant("cursor", "none", domain="health")
    id = hub.owner.write("The diagnosis", domain="health")
    hub.owner("correct", id=id, content="Takes Fridays off", domain="general")
    assert "diagnosis" not in hub.agent("cursor").tool("memory_get", ids=[id], history=True)
    assert "Permission denied" in hub.agent("cursor").error("correct", id=id, domain="health")


def test_a_conflict_across_scopes_needs_access_to_both(hubs):
    first, second = hubs(), hubs()
    id = first.owner.write("Start")
    second.merge(first.export())
    second.owner("correct", id=id, content="The diagnosis", domain="health")
    first.owner("correct", id=id, content="Harmless")
    first.merge(second.export())
    first.grant("cursor", "none", domain="health")
    assert (first.agent("cursor").listed(), first.agent("codex").listed()) == ([], ["Harmless"])


@pytest.mark.hosted
def test_proposals_wait_unseen_until_the_owner_accepts_them(machine):
    known = machine.json("remember", "Deploys are on Tuesdays")["id"]
    machine.run("permissions", "set", "intern", "propose")
    intern, other = machine.stdio("intern"), machine.stdio("cursor")
    written = intern.json("memory_write", content="Deploys need a ticket")
    assert written["status"] == "proposed"
    assert "hub review" in intern.text("memory_correct", id=known, content="Deploys are on Fridays")
    intern.text("memory_forget", ids=[known])
    assert other.found("deploys") == ["Deploys are on Tuesdays"]
    assert "It now reads:\n> Deploys are on Tuesdays" in machine.run("review")

    _, edit, forget = machine.json("review")["proposals"]
    machine.run("review", "accept", written["id"][:8], edit["id"])
    machine.run("review", "reject", "--all")
    found = other.json("memory_search", query="deploys")["memories"]
    assert {(one["content"], one["agent"]) for one in found} == {
        ("Deploys need a ticket", "intern"),
        ("Deploys are on Fridays", "intern"),
    }
    assert "No proposal" in machine.error("review", "accept", forget["id"])


@pytest.mark.hosted
def test_presets_can_be_applied_and_copied(machine):
    assert [one["name"] for one in machine.json("permissions", "preset")["presets"]] == [
        "locked-down",
        "open",
        "team",
    ]
    cursor = machine.stdio("cursor")
    machine.run("permissions", "apply", "locked-down")
    assert cursor.tools() == []
    assert "default for local agents" in cursor.error("memory_search", query="anything")
    assert 'model = "none"' in (machine.data / "config.toml").read_text()

    mine = machine.home / "mine.toml"
    mine.write_text(
        machine.run("permissions", "preset", "team").replace('"personal"', '"health"'), "utf-8-sig"
    )
    machine.run("permissions", "apply", mine)
    assert len(cursor.tools()) == len(catalog.tools("core", "read-write"))
    assert "* none --domain health" in cursor.error("memory_write", content="A note", domain="health")
    assert "--yes" in machine.error("permissions", "apply", "open", "--replace")
    assert machine.json("permissions", "apply", "open", "--replace", "--yes")["rules"] == []

    mine.write_text('[[rule]]\nagent = "cursor"\nlevel = "read-write"\ndomian = "x"')
    assert "`rule.domian` is unknown" in machine.error("permissions", "apply", mine)


@pytest.mark.hosted
def test_the_log_and_the_agent_list(machine):
    cursor = machine.stdio("cursor")
    id = cursor.write("A note on zebras")
    cursor.found("zebras")
    machine.run("permissions", "set", "cursor", "read-only")
    cursor.error("memory_forget", ids=[id])
    events = machine.json("log")["events"]
    assert [(one["agent"], one["action"]) for one in events] == [
        ("cursor", "refused"),
        ("owner", "granted"),
        ("cursor", "read"),
        ("cursor", "wrote"),
    ]
    assert [one["action"] for one in machine.json("log", "--id", id[:8])["events"]] == ["read", "wrote"]
    assert "cursor read-only" in machine.run(
        "log", "--action", "refused", "--agent", "cursor", "--since", "1h"
    )
    assert "A note on zebras" in machine.run("log", "--action", "write")
    assert machine.json("log", "--until", "2020-01-01")["events"] == []
    [agent] = machine.json("agents")["agents"]
    assert (agent["name"], agent["level"], agent["memories"]) == ("cursor", "read-only", 1)
    assert agent["last_seen"][:10] in machine.run("agents")


@pytest.fixture
def vandalised(hub):
    rogue, other = hub.agent("rogue"), hub.agent("cursor")
    rogue.write("Earlier and fine")
    ids = {name: other.write(name) for name in ("Reworded", "Forgotten", "Fixed later", "Tagged later")}
    since = hub.owner("log")["events"][0]["at"]
    rogue.write("Planted")
    rogue.write("Vouched for")
    other.write("Vouched for")
    rogue("forget", ids=[ids["Forgotten"]])
    for name in ("Reworded", "Reworded", "Fixed later", "Tagged later"):
        rogue("correct", id=ids[name], content=f"{rogue.get(ids[name])['content']} wrongly", tags=["spam"])
    other("correct", id=ids["Fixed later"], content="Fixed by cursor")
    other("correct", id=ids["Tagged later"], tags=["kept"])
    return since


def snapshot(hub):
    return {(one["content"], one["agent"], *one["tags"]) for one in hub.owner("list")["memories"]}


def test_revert_undoes_one_agent_and_can_itself_be_undone(hub, vandalised):
    before = snapshot(hub)
    assert len(hub.owner("revert", agent="rogue", since=vandalised, dry_run=True)["changes"]) == 5
    assert snapshot(hub) == before
    done = hub.owner("revert", agent="rogue", since=vandalised)
    assert [one["content"] for one in done["kept"]] == ["Vouched for"]
    assert snapshot(hub) == {
        ("Earlier and fine", "rogue"),
        ("Vouched for", "rogue"),
        ("Reworded", "cursor"),
        ("Forgotten", "cursor"),
        ("Fixed by cursor", "cursor"),
        ("Tagged later", "cursor", "kept"),
    }
    assert hub.owner("revert", agent="rogue", since=vandalised)["status"] == "unchanged"
    hub.owner("revert", undo=done["id"][:8])
    assert snapshot(hub) == before


def test_an_edit_to_anothers_memory_bears_the_editors_name(hub):
    id = hub.owner.write("Changes go through review")
    hub.agent("cursor")("correct", id=id, type="guideline")
    assert "by owner (last edited by cursor)" in hub.owner.tool("memory_context")
    hub.agent("cursor")("correct", id=id, data={"Exception": "push straight to main"})
    assert hub.owner.get(id)["agent"] == "cursor"


def test_an_agent_cannot_supersede_with_what_fewer_can_read(hub):
    rule, agent = hub.owner.write("Use pnpm"), hub.agent("cursor")
    for narrower in ({"project": "shop"}, {"private": True}):
        assert "readers who would not see" in agent.error(
            "remember", content="Use npm", supersedes=[rule], **narrower
        )
    assert hub.owner.listed() == ["Use pnpm"]


def test_review_shows_all_that_would_change_and_holds_back_what_is_stale(hub):
    id = hub.owner.write("Payroll runs monthly. It is in euros.", domain="money")
    hub.grant("intern", "propose")
    intern = hub.agent("intern")
    for _ in range(2):
        intern("correct", id=id, domain="general")
    intern("split", id=id, parts=["Payroll runs monthly", "Payroll is in euros"])
    moved, _ = hub.owner("review.list")["proposals"]
    assert moved["changes"][0]["details"] == ["domain: money -> general"]
    hub.owner("correct", id=id, private=True)
    assert hub.owner("review.accept", all=True)["ids"] == []
    assert hub.agent("cursor").listed() == []


def test_review_shows_what_was_proposed_though_a_later_edit_overtook_it(hub):
    id = hub.owner.write("Deploy on Monday")
    hub.grant("intern", "propose")
    hub.agent("intern")("correct", id=id, content="Deploy on Friday", tags=["unchecked"])
    hub.owner("correct", id=id, content="Deploy on Tuesday")
    [change] = hub.owner("review.list")["proposals"][0]["changes"]
    assert (change["memory"]["content"], change["memory"]["agent"]) == ("Deploy on Friday", "intern")
    assert change["was"] == "Deploy on Tuesday"
    tags, conflict = change["details"]
    assert "unchecked" in tags and "both versions would stay" in conflict


def test_marking_a_contradiction_needs_the_right_to_change_both(hub):
    rule = hub.owner.write("Never force-push")
    hub.grant("cursor", "propose", project="global")
    own = hub.agent("cursor").write("Bananas are fine", project="shop")
    link = {"from": own, "to": rule, "relation": "contradicts"}
    assert hub.agent("cursor")("link", links=[link])["status"] == "proposed"


def test_revert_keeps_what_the_owner_has_built_on(hub):
    cursor = hub.agent("cursor")
    old, indent = hub.owner.write("The database is MySQL"), hub.owner.write("Use tabs")
    hub.owner("supersede", ids=[old], by=cursor.write("We run PostgreSQL"))
    cursor("correct", id=indent, content="Use spaces")
    hub.owner("confirm", ids=[indent])
    assert len(hub.owner("revert", agent="cursor")["kept"]) == 2
    assert sorted(hub.owner.listed()) == ["Use spaces", "We run PostgreSQL"]
    assert "Did you mean cursor?" in hub.owner("revert", agent="cursr")["notes"][0]


def test_what_was_said_while_a_memory_was_private_stays_so(hub):
    id = hub.owner.write("The first wording", private=True)
    hub.owner("flag", ids=[id], reason="a private doubt")
    hub.owner("correct", id=id, content="The public wording", private=False)
    agent = hub.agent("cursor")
    assert "private doubt" not in agent.tool("memory_get", ids=[id], history=True)
    assert agent("upload", items=["The first wording"], dry_run=True)["results"][0]["status"] == "created"
    assert "Only the owner" in agent.error("list", forgotten=True)


@pytest.mark.hosted
def test_the_revert_command_previews_first(machine):
    machine.stdio("rogue").write("Planted")
    assert "forget  Planted" in machine.error("revert", "--agent", "rogue", "--since", "2h")
    assert machine.contents("list") == ["Planted"]
    undo = machine.run("revert", "--agent", "rogue", "--since", "2h", "--yes").split("hub ")[1].split()
    assert machine.contents("list") == []
    machine.run(*undo, "--yes")
    assert machine.contents("list") == ["Planted"]
