"""Triggers, sessions, the overview and the first steps."""

import time

import pytest
from playwright.sync_api import expect

from hub.model import Caller
from tests.browser.driving import button, dialog, link, rows, show, toast
from tests.browser.looks import LOOKS, inspect
from tests.support.inside import Session
from tests.support.machine import repository
from tests.support.past import index
from tests.support.sessions import reply, user

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]

MARKUP = '<img src=x onerror="alert(1)"> <b>bold</b>'
ANSWER = f"The lease ends before the job does, so a second worker takes it. {MARKUP}"


def work(hub, shop):
    """Returns the id of a guarded rule, which one session met."""
    owner = hub.as_owner(shop)
    push = owner.write("Others build on main. Use a branch.", type="guideline", commands=["git push --force"])
    sql = owner.write("Migrations are append-only: add a new one.", type="warning", files=["db/*.sql"])
    owner.write("Icons are drawn on a grid of 20.", type="guideline", files=["*.svg"])
    owner("guard", ids=[push])
    agent = hub.agent("codex", shop, session="7c1e90ab-41")
    agent("hook", kind="prompt", text=f"Why do jobs run twice? {MARKUP}")
    agent("hook", kind="tool", text="Edit", files=[str(shop / "db/007_leases.sql")])
    agent("hook", kind="shell", command="pytest tests/queue -x", failed=False)
    agent("hook", kind="before", command="git push --force")
    agent("hook", kind="reply", text=ANSWER)
    for age in range(1, 12):
        for number, trigger in enumerate(("briefing", "briefing", "prompt", "file", "error")[: age % 6]):
            at = time.time() - age * 86400
            hub.hub.store.events.claim("claude-code", f"{age} {number}", [sql], at, trigger)
    return push


def test_triggers_are_edited_tried_guarded_and_shared(hub, sign_in, scratch):
    shop = repository(scratch / "shop")
    id = hub.as_owner(shop).write("Migrations are append-only")
    page = sign_in()
    show(page, f"memory?id={id}")
    button(page, "Edit triggers").click()
    dialog(page).get_by_label("Files").fill("db/[")
    button(dialog(page), "Save").click()
    expect(dialog(page).get_by_role("alert")).to_contain_text("files")
    dialog(page).get_by_label("Files").fill("db/**/*.{sql,ddl}\n")
    dialog(page).get_by_label("Commands").fill("make migrate")
    button(dialog(page), "Save").click()
    answer = page.locator(".trial + div")
    for text, expected in (
        ("src/a.sql", "no match"),
        ("db/old/1.ddl", "comes It matches db/**/*.{sql,ddl}"),
        ("cd api && make migrate", "comes It matches make migrate"),
    ):
        page.get_by_label("A path or a command to try").fill(text)
        button(page, "Try").click()
        expect(answer).to_contain_text(expected)
    button(page, "Guard").click()
    expect(answer).to_contain_text("stopped once")
    button(page, "Lift the guard").click()
    expect(answer).to_contain_text("comes")
    for action, files, state in (("Share", 1, "Unshare"), ("Unshare", 0, "Share")):
        button(page, action).click()
        button(dialog(page), action).click()
        expect(button(page, state)).to_be_visible()
        assert len(list(shop.glob(".hub/memory/*.md"))) == files


def test_from_the_first_steps_to_a_kept_passage_and_a_rated_delivery(hub, sign_in, scratch):
    page = sign_in()
    ticked = page.locator(".steps li", has_text="Done").locator("h2")
    expect(ticked).to_have_count(0)
    Session(hub.hub, Caller("owner", "import", "owner"))(
        "import.records", items=["Use pnpm"], origin="a file"
    )
    expect(ticked).to_have_text(["Bring in what you have", "Save a first memory"])
    index(hub, user("Tidy up"), reply("It is tidy"))
    expect(ticked).to_have_count(3)
    work(hub, repository(scratch / "shop"))
    link(page, "Sessions").click()
    expect(rows(page)).to_have_text([f"Why do jobs run twice? {MARKUP}", "Tidy up"])
    page.get_by_label("Search the past").fill("lease worker")
    link(page, "Open the session").click()
    steps = page.locator(".story > li")
    expect(steps).to_contain_text(
        [
            MARKUP,
            "007_leases",
            "For a file that matches db/*.sql",
            "pytest",
            "Its guard stopped a call",
            ANSWER,
        ]
    )
    assert page.locator("main :is(img, b)").count() == 0
    button(page.locator(".found"), "Keep as memory").click()
    expect(toast(page)).to_contain_text("Kept as a memory in shop")
    assert hub.owner("list", project="shop")["memories"][0]["content"] == ANSWER
    button(steps.nth(2), "Unhelpful").click()
    expect(steps.nth(2)).to_contain_text("marked unhelpful")
    link(page, "Overview").click()
    expect(page.locator(".figures strong")).to_have_text(["32", "31", "1", "0"])
    expect(page.locator("section", has_text="Often delivered")).to_contain_text("rated unhelpful")


def test_these_pages_are_accessible_and_fit(hub, sign_in, scratch):
    push = work(hub, repository(scratch / "shop"))
    addresses = {
        "overview": "overview",
        "start": "start",
        "sessions": "sessions",
        "past": "sessions?q=lease",
        "session": "session?agent=codex&session=7c1e90ab-41",
        "triggers": f"memory?id={push}",
    }
    found = []
    for look, options in LOOKS.items():
        page = sign_in(**{**options, "height": 1300})
        for name, address in addresses.items():
            show(page, address)
            found += inspect(page, f"{look}-{name}")
    assert not found, "\n".join(map(str, found))
