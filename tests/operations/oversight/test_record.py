"""An action does what it says, and history, the log and the owner's views tell it truly."""

import time

import pytest

OLD, NEW = "The API listens on port 8080", "The API listens on port 9090"


def opposed(hub):
    return hub.owner("inbox", brief=True)["counts"]["contradiction"]


def test_unpinning_changes_only_what_is_pinned(hub):
    ids = [hub.owner.write("Oak is hard", permanence="canonical"), *map(hub.owner.write, ("Pine", "Ash"))]
    hub.owner("archive", ids=[ids[1]])
    assert hub.owner("bulk", action="unpin", ids=ids)["count"] == 1
    assert [hub.owner.get(id)["permanence"] for id in ids] == ["active", "archived", "active"]


@pytest.mark.parametrize(
    ("steps", "permanence"),
    [("pin", "canonical"), ("pin archive restore unpin", "active"), ("", "ephemeral")],
)
def test_restoring_gives_back_the_permanence_from_before(hub, steps, permanence):
    id = hub.owner.write("Oak is hard", permanence="ephemeral")
    for step in (*steps.split(), "archive", "restore"):
        hub.owner(step, ids=[id])
    memory = hub.owner.get(id, history=True)
    assert (memory["permanence"], memory["history"][-1]["action"]) == (permanence, "restored")
    assert hub.owner("log", action="write")["events"][0]["action"] == "restored"


@pytest.mark.parametrize("way", ["accept", "correct", "move", "restore", "upload", "split"])
def test_a_contradiction_is_found_on_each_way_in(hub, way):
    agent = hub.agent("cursor", project="shop")
    if way == "restore":
        hub.owner("forget", ids=[id := agent.write(NEW)])
    agent.write(OLD)
    if way == "accept":
        hub.grant("cursor", "propose")
        agent.write(NEW)
        hub.owner("review.accept", all=True)
    elif way == "correct":
        assert "may contradict" in agent.tool("memory_correct", id=agent.write("Oak is hard"), content=NEW)
    elif way == "move":
        hub.owner("correct", id=hub.owner.write(NEW, project="other"), project="shop")
    elif way == "restore":
        hub.owner("restore", ids=[id])
    elif way == "upload":
        agent("upload", items=[NEW, "Oak is hard"])
    else:
        agent("split", id=agent.write("Several things"), parts=[NEW, "Oak is hard"])
    assert opposed(hub) == 1


def test_two_that_were_both_kept_are_not_brought_up_again(hub):
    ids = [hub.owner.write(OLD), hub.owner.write(NEW)]
    for step, chosen in (("keep_both", ids), ("archive", ids[:1]), ("restore", ids[:1])):
        hub.owner(step, ids=chosen)
    assert opposed(hub) == 0


def test_the_log_has_the_text_of_each_moment(hub):
    id = hub.agent("cursor").write("We use npm")
    hub.agent("codex").get(id)
    hub.owner("correct", id=id, content="We use pnpm")
    hub.owner("pin", ids=[id])
    told = [(one["action"], one["excerpt"]) for one in hub.owner("log", id=id)["events"]]
    assert told[::-1] == [
        ("wrote", "We use npm"),
        ("read", "We use npm"),
        ("corrected", "We use pnpm"),
        ("pinned", "We use pnpm"),
    ]


def test_history_has_the_old_and_new_labels_but_no_hidden_ones(hub):
    id = hub.owner.write("Oak is hard", project="vault")
    hub.owner("correct", id=id, project="shop", entity="Oak", private=True)
    text = hub.owner.tool("memory_get", ids=[id], history=True)
    assert "> project: vault -> shop\n> private: no -> yes\n> entity: none -> Oak" in text
    hub.owner("correct", id=id, private=False)
    hub.grant("cursor", "none", project="vault")
    [seen] = hub.agent("cursor").get(id, history=True)["history"]
    assert "changes" not in seen


def test_a_cell_names_its_exceptions(hub):
    hub.agent("cursor").write("Allergic to nuts", project="clinic", domain="health")
    hub.grant("*", "none", domain="health")
    hub.grant("cursor", "read-write", project="clinic")

    def cell(column, **view):
        grid = hub.owner("permissions.grid", **view)
        [row] = [one for one in grid["rows"] if one["agent"] == "cursor"]
        found = row["cells"][[one["name"] for one in grid["columns"]].index(column)]
        return found["level"], found["exceptions"]

    assert cell("health", by="domain") == ("none", [{"name": "clinic", "level": "read-write"}])
    assert cell("health", by="domain", project="global") == ("none", [])
    assert cell("global") == ("read-write", [{"name": "health", "level": "none"}])
    assert cell("clinic") == ("read-write", [])


def test_all_that_is_put_away_can_be_listed(hub, monkeypatch):
    first, second = (
        hub.owner("progress.add", kind="shipped", content=text)["id"] for text in ("Maps", "Forms")
    )
    hub.owner("archive", ids=[first])
    hub.owner("forget", ids=[second])
    hub.owner.write("Staging is down", ttl="1h")
    hub.owner.write("Oak is hard")
    assert hub.owner("list", only_inactive=True)["total"] == 1
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 7200)
    assert hub.owner.listed(only_inactive=True) == ["Staging is down", "Maps"]
    assert hub.owner("list", only_inactive=True)["total"] == 2
    assert hub.owner.listed(forgotten=True) == ["Forms"]


def test_a_graph_has_every_link_among_its_memories_and_a_cut_list_says_so(hub):
    one, two, three, *rest = (
        each["id"] for each in hub.owner("upload", items=[f"Shelf {n}" for n in range(58)])["results"]
    )
    hub.owner("link", links=[{"from": a, "to": b} for a, b in ((one, two), (one, three), (two, three))])
    assert len(hub.owner("graph", id=one)["links"]) == 3
    hub.owner("link", links=[{"from": id, "to": one} for id in rest])
    assert "These are 50 of its 57 links" in hub.owner.tool("memory_get", ids=[one])


def test_an_unlinking_is_named_and_undone(hub):
    link = {
        "from": hub.owner.write("Oak is hard"),
        "to": hub.owner.write("Tables last"),
        "relation": "supports",
    }
    hub.owner("link", links=[link])
    hub.owner("revert", undo=hub.owner("unlink", links=[link])["undo"])
    memory = hub.owner.get(link["from"], history=True)
    assert memory["links"] == [link]
    assert [one["action"] for one in memory["history"]] == ["wrote", "linked", "unlinked", "linked"]


def test_a_tag_is_found_as_it_is_shown(hub):
    hub.owner.write("Restart the queue first", tags=["ops"])
    hub.owner.write("The ops channel is noisy, see #4417")
    assert hub.owner.listed(tags=["#ops"]) == hub.owner.found("#Ops") == ["Restart the queue first"]
    assert hub.owner.found("#4417") == ["The ops channel is noisy, see #4417"]
