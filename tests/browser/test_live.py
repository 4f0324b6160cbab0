"""Pages keep up with the hub, and with Back."""

import pytest
from playwright.sync_api import expect

from tests.browser.driving import link, rows, show

pytestmark = pytest.mark.slow


def test_pages_follow_changes_and_outlast_a_stopped_hub(hub, sign_in):
    id = hub.owner.write("We use pnpm")
    page = sign_in()
    hub.agent("cursor").write("Oak is hard")
    expect(rows(page)).to_have_text(["Oak is hard", "We use pnpm"])
    show(page, "status")
    expect(page.locator(".verdict")).to_be_visible()

    page.route("**/ui/call", lambda route: route.abort("connectionrefused"))
    expect(page.locator(".outage")).to_contain_text("The hub does not answer")
    expect(page.locator(".verdict")).to_be_hidden()
    page.evaluate("location.hash = '#/memories'")
    expect(page.locator("h1")).to_have_text("This page cannot be shown")
    page.unroute("**/ui/call")
    expect(page.get_by_label("Author")).to_contain_text("cursor")
    expect(page.locator(".outage .note, .toast")).to_have_count(0)
    assert all("ERR_CONNECTION_REFUSED" in one for one in page.troubles)
    page.troubles.clear()

    show(page, f"memory?id={id}")
    hub.agent("cursor")("correct", id=id, content="We use yarn")
    expect(page.locator(".lead")).to_have_text("We use yarn")


def test_back_returns_to_the_place_and_the_selection(hub, sign_in):
    hub.owner("upload", items=[f"Shelf {n:02}" for n in range(25)])
    page = sign_in(height=500)
    for number in (11, 12):
        page.get_by_label(f"Select: Shelf {number}").check()
    place = page.evaluate("scrollY")
    link(page, "Shelf 12").click()
    expect(page.locator(".lead")).to_have_text("Shelf 12")
    assert page.evaluate("scrollY") == 0 < place
    page.go_back()
    expect(page.get_by_text("2 selected")).to_be_visible()
    expect(page.get_by_label("Select: Shelf 11")).to_be_checked()
    assert page.evaluate("scrollY") == place
