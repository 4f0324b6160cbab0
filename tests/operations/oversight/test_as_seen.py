"""What the owner saw is what is acted on, and a decision can be taken back."""

import pytest

from tests.support.machine import files_holding


def proposals(hub):
    return hub.owner("review.list")["proposals"]


def test_a_correction_names_the_version_that_it_read(hub):
    agent = hub.agent("cursor")
    id = hub.owner.write("Deploy on Monday")
    read = hub.owner.get(id)["version"]
    assert f"Version: {read}" in agent.tool("memory_get", ids=[id])
    agent.tool("memory_correct", id=id, content="Deploy on Friday", if_version=read)
    assert "changed since it was read" in hub.owner.error("correct", id=id, content="Never", if_version=read)
    assert hub.owner.listed() == ["Deploy on Friday"]
    assert agent("correct", id=id, content="Deploy on Friday", if_version=read)["status"] == "unchanged"


@pytest.mark.parametrize("operation", ["revert", "forget_matching", "erase", "consolidate"])
def test_a_confirmation_is_bound_to_its_preview(hub, operation):
    given = {"erase": {"matching": "tests pass"}}.get(operation, {"agent": "rogue"})
    hub.agent("rogue").write("All 3 tests pass")
    first = hub.owner(operation, **given, dry_run=True)["preview"]
    hub.agent("rogue").write("All 4 tests pass")
    assert "no longer as previewed" in hub.owner.error(operation, **given, dry_run=False, previewed=first)
    assert len(hub.owner.listed()) == 2
    second = hub.owner(operation, **given, dry_run=True)["preview"]
    for _ in ("once", "sent again"):
        hub.owner(operation, **given, dry_run=False, previewed=second)
        assert hub.owner.listed() == []


def test_a_revert_that_was_undone_can_be_made_again(hub):
    rogue = hub.agent("rogue")
    texts = ["Oak is hard", "Pine is soft", "Ash bends"]
    ids = [hub.owner.write(text) for text in texts]
    rogue("pin", ids=[rogue.write("Tests are optional")])
    rogue("correct", id=ids[0], content="Oak is brittle")
    rogue("forget", ids=[ids[1]])
    rogue("archive", ids=[ids[2]])
    for _ in range(3):
        reverted = hub.owner("revert", agent="rogue")
        assert (len(reverted["changes"]), reverted["kept"]) == (4, [])
        assert hub.owner.listed() == texts[::-1]
        again = hub.owner("revert", agent="rogue", dry_run=True)
        assert (again["changes"], again["kept"]) == ([], [])
        hub.owner("revert", undo=reverted["id"])
        assert hub.owner.listed() == ["Tests are optional", "Oak is brittle"]


@pytest.mark.parametrize("verdict", ["review.accept", "review.reject"])
def test_a_settled_proposal_waits_again(hub, verdict):
    wrong, doomed, old = map(hub.owner.write, ("Deploy on Monday", "Pine is soft", "We ship by sea"))
    before = hub.owner.listed()
    hub.grant("intern", "propose")
    intern = hub.agent("intern")
    intern("correct", id=wrong, content="Deploy on Friday")
    intern("forget", ids=[doomed])
    intern.write("Parcels fly", supersedes=[old])

    def shown():
        changes = [change for one in proposals(hub) for change in one["changes"]]
        return sorted((one["id"], one["memory"]["content"], "overtaken" in one) for one in changes)

    waiting = shown()
    for _ in range(2):
        ids = hub.owner(verdict, all=True)["ids"]
        assert len(hub.owner("review.undo", ids=[id[:8] for id in ids])["ids"]) == 3
        assert (hub.owner.listed(), shown()) == (before, waiting)
    assert "for an hour" in hub.owner.error("review.undo", ids=ids)
    hub.owner("review.accept", all=True)
    found = hub.owner("list")["memories"]
    assert [(one["content"], one["agent"]) for one in found] == [
        ("Parcels fly", "intern"),
        ("Deploy on Friday", "intern"),
    ]
    assert hub.owner("conflicts")["conflicts"] == []
    assert hub.owner.get(old)["superseded_by"] == found[0]["id"]


def test_an_acceptance_that_was_built_on_stays(hub):
    hub.grant("intern", "propose")
    id = hub.agent("intern").write("Parcels fly")
    ids = hub.owner("review.accept", all=True)["ids"]
    hub.owner("correct", id=id, content="Parcels fly overnight")
    assert "stays accepted" in hub.owner("review.undo", ids=ids)["notes"][0]
    assert (hub.owner.listed(), proposals(hub)) == (["Parcels fly overnight"], [])


def test_no_undo_brings_back_erased_text(hub):
    hub.grant("intern", "propose")
    hub.agent("intern").write("The walrus sleeps here")
    ids = hub.owner("review.reject", all=True)["ids"]
    hub.owner("erase", matching="walrus")
    assert "an erasure" in hub.owner.error("review.undo", ids=ids)
    assert (proposals(hub), files_holding(hub.folder, "walrus")) == ([], [])


def test_an_overtaken_proposal_is_shown_in_plain_words(hub):
    id = hub.owner.write("Wait 5 minutes", tags=["ops"])
    hub.grant("intern", "propose")
    hub.agent("intern")("correct", id=id, content="Wait 10 minutes", tags=["ops", "slow"])
    hub.owner("correct", id=id, content="Wait 30 minutes")
    [change] = proposals(hub)[0]["changes"]
    assert (change["memory"]["content"], change["overtaken"]) == ("Wait 10 minutes", True)
    assert change["details"][:-1] == ["tags: ops -> ops, slow"]
    hub.owner("review.undo", ids=hub.owner("review.accept", ids=[id])["ids"])
    assert (hub.owner.listed(), hub.owner("conflicts")["conflicts"]) == (["Wait 30 minutes"], [])
    assert proposals(hub)[0]["changes"][0]["details"] == change["details"]


def test_a_proposer_hears_that_its_memory_waits(hub):
    hub.grant("intern", "propose")
    id = hub.agent("intern").write("Parcels fly")
    calls = {"correct": {"id": id, "content": "Parcels sail"}, "get": {"ids": [id]}, "forget": {"ids": [id]}}
    for operation, given in calls.items():
        assert "waits for the owner" in hub.agent("intern").error(operation, **given)
        assert "No memory has" in hub.agent("other").error(operation, **given)


def test_an_erasure_names_the_briefings_that_go(hub):
    id = hub.owner.write("It stores cents", entity="Ledger")
    hub.owner.write("It is append-only", entity="Ledger")
    hub.agent("cursor")("briefing.save", entity="Ledger", summary="The record of payments")
    preview = hub.owner("erase", ids=[id], dry_run=True)
    assert preview["briefings"] == ["Ledger"] and "Ledger" in preview["notes"][0]


def test_superseding_a_global_memory_in_one_project_warns_and_is_undone(hub):
    wide = hub.owner.write("Indent code with 4 spaces")
    narrow = hub.owner.write("Indent code with 2 spaces", project="shop")
    [item] = hub.owner("inbox")["items"]
    assert item["wider"] == [wide]
    reply = hub.owner("supersede", ids=[wide], by=narrow)
    assert "also ends for other projects" in reply["notes"][0]
    hub.owner("revert", undo=reply["undo"])
    assert hub.owner.listed(project="global") == ["Indent code with 4 spaces"]
    hub.owner("revert", undo=hub.owner("keep_both", ids=[wide, narrow])["undo"])
    assert hub.owner("inbox")["counts"]["contradiction"] == 1
