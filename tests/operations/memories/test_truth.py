"""Confidence, expiry, contradictions and supersession."""

import time

import pytest

from hub import times

OLD, NEW = "We use Redis for the job queue", "We use PostgreSQL for the job queue"


@pytest.fixture
def later(monkeypatch):
    real = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: real() + days * times.DAY)


def test_confidence_starts_from_the_source_and_moves_with_feedback(hub):
    agent = hub.agent("cursor")
    ids = [agent.write(f"A {source} thing", source=source) for source in ("stated", "observed", "inferred")]
    assert [agent.get(id)["confidence"] for id in ids] == [0.9, 0.75, 0.65]
    seen = []
    for operation in ("useful", "useful", "flag", "flag", "confirm", "flag"):
        agent(operation, ids=[ids[1]])
        seen.append(agent.get(ids[1])["confidence"])
    assert seen == [0.77, 0.77, 0.62, 0.62, 0.99, 0.84]
    agent("correct", id=ids[1], content="A corrected thing")
    assert (agent.get(ids[1])["confidence"], "flagged" in agent.get(ids[1])) == (0.9, False)


def test_decay_depends_on_time_alone(hubs, later):
    first, replica = hubs(), hubs()
    ids = [
        first.owner.write(f"Kept as {name}", permanence=name) for name in ("active", "ephemeral", "canonical")
    ]
    replica.merge(first.export())
    later(95)
    first.close()
    for hub in (hubs(folder=first.folder), replica):
        assert [hub.owner.get(id)["confidence"] for id in ids] == [0.84, 0.78, 0.95]
        assert hub.owner.listed(min_confidence=0.84, sort="confidence") == [
            "Kept as canonical",
            "Kept as active",
        ]


def test_expiry_hides_and_destroys_nothing(hub, later):
    ids = {
        type: hub.owner.write(type, type=type)
        for type in ("error_pattern", "research", "outcome", "decision")
    }
    hub.owner.write("ttl", ttl="10d")
    hub.owner("pin", ids=[hub.owner.write("pinned", ttl="1d")])
    for days, gone in ((9, 0), (11, 1), (31, 2), (61, 3), (91, 4)):
        later(days)
        assert len(hub.owner.listed()) == 6 - gone
    assert sorted(hub.owner.listed()) == ["decision", "pinned"]
    assert len(hub.owner.listed(include_inactive=True)) == 6
    assert hub.owner.get(ids["outcome"])["expired"]
    hub.owner("restore", ids=[ids["outcome"]])
    assert "outcome" in hub.owner.listed()


def test_a_rating_settles_a_tie(hub):
    ids = [hub.owner.write(f"The {name} cluster hosts billing") for name in ("north", "south")]
    for best, worst in (ids, ids[::-1]):
        for name in "ab" if best == ids[0] else "cdef":
            hub.agent(name)("useful", ids=[best])
            hub.agent(name)("noise", ids=[worst])
        assert hub.owner("search", query="billing cluster")["memories"][0]["id"] == best


@pytest.mark.parametrize("hybrid_search", [False, True])
def test_a_contradiction_is_stored_shown_and_marked(hubs, hybrid_search):
    agent = hubs(hybrid_search).agent("cursor")
    old = agent.write(OLD)
    agent.write("Invoices are sent monthly")
    reply = agent("remember", content=NEW)
    assert [(one["id"], one["relation"]) for one in reply["related"]] == [(old, "contradiction")]
    newer, older = agent("search", query="Redis")["memories"][:2]
    assert (newer["content"], newer["contradicts"], older["contradicted_by"]) == (NEW, [old], [reply["id"]])
    assert "Unresolved" in agent.tool("memory_context", query="job queue")
    assert "It nearly repeats" in agent.tool("memory_write", content="Invoices are sent monthly, always")
    assert len(agent.listed()) == 4


@pytest.mark.parametrize("cure", ["keep_both", "supersede", "correct", "forget", "merge"])
def test_each_way_to_resolve_a_contradiction(hub, cure):
    old, new = hub.owner.write(OLD), hub.owner.write(NEW)
    assert hub.owner("todo")["counts"]["contradictory"] == 1
    arguments = {
        "supersede": {"ids": [old], "by": new},
        "correct": {"id": old, "content": "Redis holds the session cache"},
        "forget": {"ids": [old]},
    }
    hub.owner(cure, **arguments.get(cure, {"ids": [new, old]}))
    assert "Unresolved" not in hub.owner.tool("memory_search", query="job queue Redis")
    assert hub.owner("todo")["counts"]["contradictory"] == 0


def test_a_failed_check_for_related_memories_loses_nothing(hub, monkeypatch):
    monkeypatch.setattr("hub.operations.common.likeness.hints", None)
    assert "check for related memories failed" in hub.owner("remember", content=OLD)["notes"][0]
    assert hub.owner.listed() == [OLD]


def test_what_was_true_at_a_date(hub):
    old = hub.owner.write(OLD, valid_from="2025-01-01")
    new = hub.owner.write(NEW, valid_from="2026-03-01", supersedes=old)
    assert hub.owner.found("job queue") == hub.owner.found("job queue", as_of="2026-03-01") == [NEW]
    assert hub.owner.found("job queue", as_of="1 June 2025") == [OLD]
    assert hub.owner.found("job queue", as_of="2024-01-01") == []
    assert len(hub.owner.found("job queue", include_inactive=True)) == 2
    memory = hub.owner.get(old, history=True)
    assert (memory["superseded_by"], memory["valid_to"][:10]) == (new, "2026-03-01")
    assert [event["action"] for event in memory["history"]] == ["wrote", "superseded"]
    assert "itself superseded" in hub.owner.error("supersede", ids=[new], by=old)


def test_a_hidden_successor_is_not_named(hub):
    old = hub.owner.write(OLD)
    hub.owner.write(NEW, private=True, supersedes=[old])
    assert "superseded_by" not in hub.agent("cursor").get(old)


def test_everything_travels_in_an_export(hubs):
    first, second = hubs(), hubs()
    owner = first.owner
    goal, old = owner.write("Ship the shop", type="goal", entity="Shop"), owner.write(OLD)
    new = owner.write(NEW, supersedes=[old], entity="Shop")
    owner("link", links=[{"from": new, "to": goal, "relation": "supports"}])
    owner("pin", ids=[goal])
    owner("flag", ids=[new], reason="unsure")
    owner("briefing.save", entity="Shop", summary="A shop")
    owner("domains.archive", domain="old-job")
    owner("progress.add", kind="shipped", content="The queue", goal=goal)
    second.merge(first.export())
    for operation, arguments in (
        ("get", {"ids": [goal, old, new], "history": True}),
        ("graph", {"id": goal}),
        ("briefing", {"entity": "shop"}),
        ("domains", {}),
        ("progress.summary", {}),
    ):
        assert second.owner(operation, **arguments) == owner(operation, **arguments)
