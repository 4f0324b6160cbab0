"""Ordinary calls that could lose, hide, leak or misattribute a memory, and do not."""

import pytest

from tests.operations.oversight.test_erasure import own_rule, word
from tests.support.machine import files_holding, repository


@pytest.mark.parametrize("common", ["source", "stated", "general", "shop", "main"])
def test_erase_matching_ignores_the_hubs_own_fields(hub, scratch, common):
    hub.as_owner(repository(scratch / "shop")).write("An unrelated note")
    assert hub.owner("erase", matching=common)["status"] == "unchanged"
    assert hub.owner.listed() == ["An unrelated note"]


def test_erase_matching_clears_a_rejected_proposal_from_the_journal(hub):
    hub.grant("intern", "propose")
    hub.agent("intern").write(secret := word())
    hub.owner("review.reject", all=True)
    hub.owner("erase", matching=secret)
    assert files_holding(hub.folder, secret) == []


def test_an_edit_to_anothers_memory_bears_the_editors_name(hub):
    id = hub.owner.write("Changes go through review")
    hub.agent("cursor")("correct", id=id, type="guideline")
    assert "by owner (last edited by cursor)" in hub.owner.tool("memory_context")
    hub.agent("cursor")("correct", id=id, data={"Exception": "push straight to main"})
    assert hub.owner.get(id)["agent"] == "cursor"


def test_a_scrub_rule_that_matches_a_projects_name_leaves_its_rules_in_force(hub, scratch):
    shop = repository(scratch / "shop", "https://example.org/acme/shop")
    owner = hub.as_owner(shop)
    owner.write("Before")
    hub.grant("cursor", "none", project="shop")
    own_rule(hub, "shop", "shop")
    owner.write("After")
    owner("scrub")
    assert owner.listed() == ["After", "Before"]
    assert hub.agent("cursor", shop).listed(project="all") == []


def test_json_inside_a_string_is_checked_like_any_other(hub):
    agent = hub.agent("cursor")
    assert "`data` is nested" in agent.error(
        "remember", content="x", data='{"a":' + "[" * 198 + "]" * 198 + "}"
    )
    id = agent.write("y", tags='["\\ud83d"]', data='{"password": "hunter2xyz9"}')
    assert "hunter2" not in str(agent.get(id))


def test_erase_follows_a_memory_through_a_rescan(hub):
    marker, summary = word(), word()[::-1]
    id = hub.owner.write(f"Ada's badge is {marker}", entity="Ada")
    hub.owner("briefing.save", entity="Ada", summary=summary)
    own_rule(hub, "zq[a-z]{15}", word())
    hub.owner("scrub")
    assert files_holding(hub.folder, summary) == []
    hub.owner("erase", ids=[id])
    assert hub.owner.listed() == []


def test_the_same_words_about_another_thing_are_kept(hub):
    agent = hub.agent("cursor")
    agent("upload", items=[{"content": "Allergic to peanuts", "entity": name} for name in ("Ann", "Bob")])
    agent.write("if ok:\n    save()\n    close()")
    agent.write("if ok:\n    save()\nclose()")
    agent("progress.add", kind="shipped", content="Apple Pay is live")
    agent.write("Apple Pay is live")
    assert len(agent.listed()) == 5


def test_a_repeat_never_shortens_an_expiry(hub):
    saved = hub.owner("remember", content="The lease runs out", ttl="1y")
    hub.agent("cursor").write("The lease runs out", ttl="1d")
    assert hub.owner.get(saved["id"])["expires_at"] == saved["expires_at"]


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


def test_a_merge_keeps_the_pin_the_data_and_the_longer_life(hub):
    ids = [
        hub.owner.write("Brief", ttl="1d"),
        hub.owner.write("Lasting", permanence="canonical", data={"a": 1}),
    ]
    hub.owner("merge", ids=ids)
    memory = hub.owner.get(ids[0])
    assert (memory["permanence"], memory["data"], "expires_at" in memory) == ("canonical", {"a": 1}, False)


def test_nothing_is_hidden_by_surprise(hub):
    hub.owner.write("The freeze holds", valid_to="30d")
    assert hub.owner.listed(since="last week", sort="Newest") == ["The freeze holds"]
    assert "ambiguous" in hub.owner.error("remember", content="x", ttl="6M")
    assert "cannot be archived" in hub.owner.error("domains.archive", domain="general")
    id = hub.owner.write("We went with Stripe", type="outcome", detail="A wrong reason")
    hub.owner("correct", id=id, type="decision", clear="detail")
    assert hub.owner.get(id).keys().isdisjoint({"expires_at", "detail"})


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
