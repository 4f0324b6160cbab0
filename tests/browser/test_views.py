"""The graph, entities, progress, activity and status."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import sample
from tests.browser.driving import button, link, rows, show, toast

pytestmark = pytest.mark.slow


def test_the_graph_pans_zooms_and_leads_on(hub, sign_in):
    ids = [
        hub.owner.write(text) for text in ("Oak is hard", "Tables are oak", "Desks cost more", "Rent is due")
    ]
    hub.owner("link", links=[{"from": ids[n], "to": ids[n + 1], "relation": "supports"} for n in range(3)])
    page = sign_in()
    show(page, f"graph?id={ids[0]}&depth=1")
    expect(page.locator(".node")).to_have_count(2)
    page.get_by_label("Depth").select_option("2")
    expect(page.locator(".node")).to_have_count(3)

    def view():
        return [float(part) for part in re.findall(r"-?[\d.]+", scene.get_attribute("transform"))]

    scene, box = page.locator(".canvas > g"), page.locator(".canvas").bounding_box()
    x, y, scale = view()
    page.mouse.move(box["x"] + 20, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 70, box["y"] + 50)
    page.mouse.up()
    assert view() == pytest.approx([x + 50, y + 30, scale], abs=0.1)
    before = scene.get_attribute("transform")
    page.mouse.wheel(0, 200)
    expect(scene).not_to_have_attribute("transform", before)
    assert view()[2] < scale
    button(page, "Fit all").click()
    page.locator(".canvas").press("+")
    assert view()[2] > scale

    button(page, "Fit all").click()
    page.locator(".node", has_text="Desks cost more").locator(".dot").click()
    expect(rows(page)).to_have_text(["Desks cost more"])
    link(page, "Centre here").click()
    expect(page.locator(".node")).to_have_count(4)
    link(page, "Open").click()
    expect(page.locator(".lead")).to_have_text("Desks cost more")


def test_a_crowded_graph_shows_a_neighbourhood(hub, sign_in):
    centre = hub.owner.write("The centre")
    hub.owner("upload", items=[f"Spoke {n}" for n in range(100)])
    spokes = [one["id"] for one in hub.owner("list", limit=100)["memories"]]
    hub.owner("link", links=[{"from": id, "to": centre} for id in spokes])
    page = sign_in()
    show(page, f"graph?id={centre}")
    expect(page.locator(".node")).to_have_count(60)
    expect(page.locator(".note")).to_contain_text("nearest")
    expect(page.locator(".node", has_text="The centre")).to_be_in_viewport()
    show(page, f"memory?id={centre}")
    expect(page.get_by_text("These are 50 of its 100 links")).to_be_visible()


def test_an_entity_has_a_profile(hub, sign_in):
    hub.owner.write("It stores cents", entity="Ledger")
    hub.owner.write("It has three steps", entity="Checkout")
    hub.agent("cursor")("briefing.save", entity="Ledger", summary="The record of payments")
    page = sign_in()
    show(page, "entities")
    expect(page.locator(".tile")).to_have_count(2)
    page.get_by_label("Find an entity").fill("led")
    page.locator(".tile").click()
    expect(page.locator(".lead")).to_have_text("The record of payments")
    expect(rows(page)).to_have_text(["It stores cents"])


def test_progress_is_charted_by_week(hub, sign_in):
    for number, (kind, days) in enumerate(
        (("shipped", 14), ("shipped", 14), ("blocked", 14), ("started", 49))
    ):
        hub.owner("progress.add", kind=kind, content=f"Step {number}", at=sample.ago(days))
    page = sign_in()
    show(page, "progress")
    expect(page.locator(".week")).to_have_count(12)
    expect(page.locator(".sum")).to_have_text(["1", "3"])
    low, high = (bar.bounding_box()["height"] for bar in page.locator(".bar:has(.sum)").all())
    assert high == pytest.approx(3 * low, abs=1)
    page.get_by_label("Period").select_option("4")
    expect(page.locator(".figures strong")).to_have_text(["2", "0", "0", "0", "1"])


def test_activity_arrives_live(hub, sign_in):
    hub.grant("codex", "read-only")
    page = sign_in()
    show(page, "activity")
    hub.agent("cursor").write("We use pnpm")
    hub.agent("codex").found("pnpm")
    hub.agent("codex").error("remember", content="We use npm")
    events = page.locator(".events li")
    expect(events).to_contain_text(["codexrefused", "codexread", "cursorwroteWe use pnpm", "granted"])
    page.get_by_label("Action").select_option("refused")
    expect(events).to_contain_text(["read-only"])
    expect(events).to_have_count(1)


def test_status_backs_up_and_syncs_and_signing_out_ends_it(hub, scratch, sign_in):
    hub.agent("cursor").write("We use pnpm")
    hub.owner("sync.init", folder=str(scratch / "shared"))
    page = sign_in()
    show(page, "status")
    for title, text in (("Store", "Memories1"), ("Model", "By keyword only"), ("Clients", "cursor")):
        expect(page.locator(f".card:has(h2:text-is('{title}'))")).to_contain_text(text)
    button(page, "Back up now").click()
    expect(toast(page)).to_contain_text("Backed up")
    expect(page.get_by_role("group", name="Backups")).to_contain_text("just now")
    Path(hub.owner("backup.list")["backups"][0]["file"]).write_bytes(b"other bytes" * 100)
    button(page, "Sync now").click()
    expect(page.locator("main > .note", has_text="cannot be read")).to_be_visible()
    expect(toast(page)).to_contain_text("Synced")
    expect(page.get_by_text("All published")).to_be_visible()
    button(page, "Sign out").click()
    expect(page.locator("h1")).to_have_text("You are signed out")
    page.reload()
    expect(page.locator("h1")).to_have_text("You are not signed in")
    assert page.troubles and all("401" in one for one in page.troubles)
    page.troubles.clear()
