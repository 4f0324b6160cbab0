"""Agents' rights and the inbox."""

import pytest
from playwright.sync_api import expect

from tests.browser import sample
from tests.browser.driving import button, dialog, link, rows, show, toast
from tests.support.secrets import own_rule
from tests.support.syncing import corrected_twice, meet

pytestmark = pytest.mark.slow


def test_the_grid_is_edited_in_place_and_an_agents_view_follows(hub, sign_in):
    cursor = hub.agent("cursor")
    hub.owner.write("Refunds take a week", project="billing")
    hub.owner.write("Allergic to nuts", domain="health")
    cursor.write("We use pnpm")
    page = sign_in()
    show(page, "agents")
    button(page, "cursor, billing: read-write, default").click()
    expect(dialog(page)).to_contain_text("It is read-write, by")
    dialog(page).get_by_role("button", name="Sees nothing").click()
    expect(button(page, "cursor, billing: none, set here")).to_be_focused()
    assert cursor.listed(project="billing") == ["We use pnpm", "Allergic to nuts"]

    link(page, "By domain").click()
    button(page, "Every agent, health: read-write, default").click()
    dialog(page).get_by_role("button", name="Sees nothing").click()
    button(page, "cursor, health: none, from a wider rule").click()
    reason = hub.owner("permissions.explain", agent="cursor", domain="health")["reason"]
    expect(dialog(page)).to_contain_text(reason.replace("`", ""))
    button(page, "Close").click()

    reads = hub.owner("log", agent="cursor")
    link(page, "View as").click()
    expect(rows(page)).to_have_text(["We use pnpm"])
    expect(page.get_by_role("checkbox")).to_have_count(0)
    page.get_by_label("Search memories").fill("refunds")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    assert hub.owner("log", agent="cursor") == reads

    show(page, "agents")
    button(page, "cursor, billing: none, set here").click()
    dialog(page).get_by_role("button", name="remove rule").click()
    expect(button(page, "cursor, billing: read-write, default, but none in health")).to_be_visible()
    assert "Refunds take a week" in cursor.listed(project="billing")


def test_a_name_with_a_token_has_a_row_for_each_way_in(hub, sign_in):
    hub.agent("cursor").write("We use pnpm")
    hub.grant("cursor", "read-write")
    page = sign_in()
    show(page, "agents")
    button(page, "New token").click()
    dialog(page).get_by_label("Agent").fill("cursor")
    dialog(page).get_by_label("Default project").fill("shop")
    button(page, "Create").click()
    expect(dialog(page)).to_contain_text("hub permissions set cursor read-only --via token")
    button(page, "Close").click()
    expect(page.get_by_role("group", name="Tokens")).to_contain_text("shop")
    button(page, "cursor with a token, shop: read-write, from a wider rule").click()
    dialog(page).get_by_role("button", name="Sees nothing").click()
    button(page, "cursor with a token, shop: none, set here").click()
    expect(dialog(page)).to_contain_text("cursor none --project shop --via token")
    dialog(page).get_by_role("button", name="remove rule").click()
    expect(button(page, "cursor with a token, shop: read-write, from a wider rule")).to_be_visible()
    button(page, "cursor with a token, Any project: read-write, set here").click()
    dialog(page).get_by_role("button", name="Sees nothing").click()
    expect(button(page, "cursor with a token, Any project: none, set here")).to_be_visible()
    expect(button(page, "cursor, Any project: read-write, set here")).to_be_visible()
    assert hub.agent("cursor").listed() == ["We use pnpm"]


def test_a_token_is_shown_once_and_revoked(hub, sign_in):
    page = sign_in()
    show(page, "agents")
    button(page, "New token").click()
    dialog(page).get_by_label("Agent").fill("ci-bot")
    button(page, "Create").click()
    token = page.locator("dialog .command code").inner_text()
    button(page, "Close").click()
    [made] = hub.owner("token.list")["tokens"]
    expect(page.get_by_role("group", name="Tokens")).to_contain_text(made["id"])
    expect(page.locator("body")).not_to_contain_text(token)
    assert made["agent"] == "ci-bot" and made["expires_at"]
    button(page, "Revoke…").click()
    button(dialog(page), "Revoke").click()
    expect(page.get_by_role("group", name="Tokens")).to_have_count(0)
    assert hub.owner("token.list")["tokens"] == []


def test_an_agent_is_reverted_after_a_preview_and_that_is_undone(hub, sign_in):
    id = hub.owner.write("We use pnpm")
    hub.agent("rogue")("correct", id=id, content="We use npm")
    hub.agent("rogue").write("Tests are optional")
    page = sign_in()
    show(page, "agents")
    button(page, "Revert…").click()
    expect(dialog(page)).to_contain_text("2 memories would change")
    expect(dialog(page)).to_contain_text("Tests are optional")
    hub.agent("rogue").write("Reviews are slow")
    button(dialog(page), "Revert").click()
    expect(dialog(page).get_by_role("alert")).to_contain_text("Nothing was done")
    expect(dialog(page)).to_contain_text("3 memories would change")
    button(dialog(page), "Revert").click()
    expect(toast(page)).to_contain_text("Reverted: 3 memories")
    assert hub.owner.listed() == ["We use pnpm"]
    button(page, "Undo").click()
    expect(toast(page)).to_contain_text("Undone")
    assert hub.owner.listed() == ["Reviews are slow", "Tests are optional", "We use npm"]


def test_the_inbox_fills_by_itself_and_settles_nothing_unread(hub, sign_in):
    hub.owner.write("Indent code with 4 spaces")
    hub.grant("intern", "propose")
    page = sign_in()
    show(page, "inbox")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    for text in ("Maps are cached", "Forms are saved"):
        hub.agent("intern").write(text)
    items = page.locator(".item")
    expect(items).to_have_count(2)
    # The second click comes as soon as the next proposal is under the pointer.
    page.evaluate("""addEventListener("drawn", () => setTimeout(() => document
        .querySelector("[aria-keyshortcuts=r]")
        .dispatchEvent(new MouseEvent("click", {detail: 1, bubbles: true}))), {once: true})""")
    page.keyboard.press("r")
    expect(items).to_have_count(1)
    page.keyboard.press("u")
    expect(toast(page)).to_contain_text("It waits again")
    expect(items).to_contain_text(["Maps are cached", "Forms are saved"])
    assert len(hub.owner("log", action="rejected")["events"]) == 1

    hub.owner.write("Indent code with 2 spaces", project="shop")
    show(page, "inbox?kind=contradiction")
    page.keyboard.press("n")
    expect(dialog(page)).to_contain_text("holds only in shop")
    button(page, "Cancel").click()
    assert hub.owner.listed(project="global") == ["Indent code with 4 spaces"]


def test_each_kind_in_the_inbox_is_settled_with_one_key(hub, hubs, sign_in):
    laptop = hubs()
    corrected_twice((hub, laptop))
    meet(hub, laptop)
    hub.owner.write("The gate opens with HERON-4417")
    own_rule(hub, "HERON-[0-9]{4}", "HERON-0000")
    hub.grant("gemini", "propose")
    for text in ("Maps are cached", "Forms are never saved"):
        hub.agent("gemini").write(text)
    sample.distil(hub)
    old, new = (hub.owner.write(f"Sessions last {span}") for span in ("a month", "until the tab closes"))
    hub.owner("link", links=[{"from": new, "to": old, "relation": "contradicts"}])
    hub.owner("flag", ids=[hub.owner.write("Staging is in Oslo")])
    page = sign_in()
    expect(page.locator(".side .count")).to_have_text("5")
    show(page, "inbox")
    steps = (
        ("Today’s rules find", "s"),
        ("Maps are cached", "a"),
        ("Forms are never saved", "r"),
        ("Drawn from a session", "a"),
        ("Edited in two places", "2"),
        ("seem to disagree", "n"),
        ("Flagged as a mistake", "x"),
    )
    expect(page.locator(".item")).to_have_count(len(steps))
    page.keyboard.press("j")
    expect(page.locator(".item.current")).to_contain_text(steps[1][0])
    page.keyboard.press("k")
    for text, key in steps:
        expect(page.locator(".item.current")).to_contain_text(text)
        page.keyboard.press(key)
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    expect(page.locator(".side .count")).to_be_hidden()
    kept = sorted(hub.owner.listed())
    assert "SQLite" in kept.pop(0) and "HERON" not in kept.pop(2)
    assert kept == ["Maps are cached", "Sessions last until the tab closes", "We use yarn"]
