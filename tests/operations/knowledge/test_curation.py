"""The graph, entities, domains, progress and tidying."""

import os
from itertools import pairwise

from tests.support.machine import files_holding


def test_a_walk_is_bounded_and_does_not_pass_through_a_hidden_memory(hub):
    ids = [
        hub.owner.write(name, private=name == "delta")
        for name in ("alpha", "beta", "gamma", "delta", "epsilon")
    ]
    links = [{"from": one, "to": other, "relation": "informed-by"} for one, other in pairwise(ids)]
    bad = [{"from": ids[0], "to": ids[0]}, {"from": ids[0], "to": ids[1], "relation": "loves"}]
    results = hub.owner("link", links=[*links, links[0], *bad])["results"]
    assert [one["status"] for one in results] == ["linked"] * 4 + ["unchanged", "failed", "failed"]
    assert "`relation` must be one of" in results[-1]["error"]

    def reached(session, **more):
        return [one["content"] for one in session("graph", id=ids[1], **more)["memories"]]

    assert sorted(reached(hub.owner)) == ["alpha", "beta", "gamma"]
    assert len(reached(hub.owner, depth=3)) == 5
    assert len(reached(hub.owner, depth=3, limit=2)) == 2
    assert sorted(reached(hub.agent("cursor"), depth=3)) == ["alpha", "beta", "gamma"]
    hub.owner("unlink", links=links[:1])
    assert sorted(reached(hub.owner)) == ["beta", "gamma"]


def test_memories_about_one_entity_are_linked_unasked(hub):
    first = hub.owner.write("She leads payments", entity="Ada", type="person")
    hub.owner.write("She wants short reviews", entity="ada", type="preference")
    assert [link["relation"] for link in hub.owner("graph", id=first)["links"]] == ["same_entity"]
    assert hub.owner("entities", type="person")["entities"] == [
        {"name": "ada", "type": "person", "memories": 2}
    ]


def test_suggested_links_can_be_accepted_as_they_come(hybrid):
    owner = hybrid.owner
    pair = {
        owner.write("Stripe handles our card payments"),
        owner.write("Refunds of card charges go through Stripe"),
    }
    owner.write("The office plant needs water")
    links = owner("suggest_links")["links"]
    assert [{link["from"], link["to"]} for link in links] == [pair]
    owner("link", links=links)
    assert owner("suggest_links")["links"] == []


def test_a_briefing_goes_stale_and_never_shows_what_is_hidden(hub):
    writer, reader = hub.agent("claude-code"), hub.agent("cursor")
    hub.grant("cursor", "none", domain="health")
    writer.write("Ada leads payments", entity="Ada")
    assert len(reader("briefing", entity="Ada")["memories"]) == 1
    writer("briefing.save", entity="Ada", summary="Leads payments")
    assert reader("briefing", entity="ada")["memories"] == []

    mark = os.urandom(6).hex()
    secret = writer.write("Ada has migraines", entity="Ada", domain="health")
    assert writer("briefing", entity="Ada")["briefing"]["stale"]
    writer("briefing.save", entity="Ada", summary=f"Leads payments, has migraines {mark}")
    assert mark in writer.tool("memory_graph", action="briefing", entity="Ada")
    seen = reader("briefing", entity="Ada")["briefing"]
    assert (seen["summary"], seen["stale"]) == ("Leads payments", False)

    writer("correct", id=secret, content="Ada takes Fridays off", domain="general")
    assert mark not in reader.tool("memory_graph", action="briefing", entity="Ada")
    hub.owner("erase", ids=[secret])
    assert files_holding(hub.folder, mark) == []


def test_an_archived_domain_stays_out_of_recall(hub):
    hub.owner.write("The old badge opens gate four", domain="old-job")
    hub.owner("domains.archive", domain="Old Job")
    assert hub.owner.found("badge") == []
    assert len(hub.owner.found("badge", domain="old-job")) == 1
    assert "archived" in hub.owner.error("progress.add", kind="started", content="x", domain="old-job")
    hub.owner("domains.register", domain="old-job", description="Before 2025")
    assert len(hub.owner.found("badge")) == 1
    hub.grant("cursor", "none", domain="old-job")
    assert hub.agent("cursor")("domains")["domains"] == []
    hub.grant("codex", "read-only", project="shop")
    assert "Permission denied" in hub.agent("codex").error("domains.archive", domain="work")


def test_progress_is_summed_up_by_week_and_stays_out_of_recall(hub):
    agent = hub.agent("cursor")
    goal = agent.write("Launch the shop", type="goal")
    for kind, at in (("started", "2026-03-02"), ("blocked", "2026-03-08"), ("shipped", "2026-03-09")):
        agent("progress.add", kind=kind, content=f"Checkout {kind}", at=at, goal=goal)
    assert (
        agent("progress.add", kind="shipped", content="Checkout shipped", at="2026-03-09")["status"]
        == "unchanged"
    )
    agent("progress.add", kind="stalled", content="Hiring stalled", at="2026-03-10", domain="team")
    assert agent.found("checkout") == []
    assert agent.listed() == ["Launch the shop"]
    assert agent("progress", since="2026-03-03", until="2026-03-09", goal=goal)["total"] == 2
    summary = agent("progress.summary", since="2026-03-01")
    assert [(week["week"], week["blocked"], week["shipped"]) for week in summary["weeks"]] == [
        ("2026-03-02", 1, 0),
        ("2026-03-09", 0, 1),
    ]
    assert [event["content"] for event in summary["stuck"]] == ["Hiring stalled"]
    assert (summary["goals"][0]["events"], summary["domains"]) == (3, {"general": 3, "team": 1})


def test_split_and_merge_lose_no_text_and_can_be_undone(hub):
    whole = "We use pnpm. Node 22 is the minimum, always."
    id = hub.agent("claude-code").write(whole, tags=["tooling"])
    split = hub.agent("cursor")("split", id=id, parts=["We use pnpm", "Use Node 22, at least"])
    parts = hub.owner("get", ids=split["ids"])["memories"]
    assert [(one["agent"], one["tags"]) for one in parts] == [
        ("cursor", ["tooling"]),
        ("cursor", ["tooling"]),
    ]
    assert whole not in hub.owner.listed()
    merged = hub.owner("merge", ids=split["ids"], content="pnpm on Node 22")
    assert hub.owner.listed() == ["pnpm on Node 22"]
    for done in (merged, split):
        hub.owner("revert", undo=done["undo"])
    assert hub.owner.listed() == [whole]
    assert "who can read" in hub.owner.error("merge", ids=[id, hub.owner.write("Mine", private=True)])


def test_bulk_forget_is_a_dry_run_unless_told(hub):
    agent = hub.agent("cursor")
    agent(
        "upload",
        items=[{"content": f"Note {number}", "domain": "old" if number else "new"} for number in range(4)],
    )
    assert "No filter" in agent.error("forget_matching", dry_run=False)
    assert agent("forget_matching", domain="old")["count"] == 3
    assert len(agent.listed()) == 4
    done = agent("forget_matching", domain="old", dry_run="false")
    assert agent.listed() == ["Note 0"]
    hub.owner("revert", undo=done["undo"])
    assert len(agent.listed()) == 4


def test_the_to_do_list(hub):
    write = hub.owner.write
    write("The freeze ends next week", type="fact", created_at="2026-01-01", entity="Freeze")
    write("We use pnpm. Node is pinned. Lint runs first.", type="decision", entity="Tooling")
    untyped = write("Lunch is at noon")
    counts = hub.owner("todo")["counts"]
    assert {name for name, count in counts.items() if count == 1} == {
        "stale",
        "compound",
        "untyped",
        "unlinked",
    }
    assert counts["contradictory"] == counts["untriggered"] == 0
    hub.owner("correct", id=untyped, type="fact")
    assert hub.owner("todo")["counts"]["untyped"] == 0


def test_consolidate_merges_only_true_duplicates_for_the_same_readers(hub):
    texts = ["The queue uses Redis.", "queue uses redis", "The queue uses Redis 7", "All 42 tests pass"]
    hub.owner(
        "upload", items=[{"content": text, "tags": [f"t{number}"]} for number, text in enumerate(texts)]
    )
    for name in ("cursor", "codex"):
        assert "related" not in hub.agent(name)(
            "remember", content="A private word", private=True, project=name
        )
    before = sorted(hub.owner.listed())
    assert hub.owner("eval")["problems"]["duplicates"] == hub.owner("eval")["problems"]["junk"] == 1
    assert hub.owner("consolidate")["status"] == "preview"
    done = hub.owner("consolidate", dry_run=False)
    assert sorted(hub.owner.listed()) == [
        "A private word",
        "A private word",
        "The queue uses Redis 7",
        "The queue uses Redis.",
    ]
    assert hub.owner.get(done["merged"][0]["id"])["tags"] == ["t0", "t1"]
    hub.owner("revert", undo=done["id"])
    assert sorted(hub.owner.listed()) == before


def test_a_merge_keeps_the_pin_the_data_and_the_longer_life(hub):
    ids = [
        hub.owner.write("Brief", ttl="1d"),
        hub.owner.write("Lasting", permanence="canonical", data={"a": 1}),
    ]
    hub.owner("merge", ids=ids)
    memory = hub.owner.get(ids[0])
    assert (memory["permanence"], memory["data"], "expires_at" in memory) == ("canonical", {"a": 1}, False)


def test_forgetting_by_a_project_says_that_global_memories_go_too(hub):
    hub.owner.write("Shop uses Redis", project="shop")
    assert "notes" not in hub.owner("forget_matching", project="shop")
    hub.owner.write("I prefer tabs", project="global")
    assert (
        "global memories, which every project sees: 1."
        in hub.owner("forget_matching", project="shop")["notes"][0]
    )
