"""Finding and changing memories."""

import pytest
from playwright.sync_api import expect

from tests.browser import sample
from tests.browser.driving import button, dialog, link, rows, show, toast
from tests.support.secrets import aws_key

pytestmark = pytest.mark.slow


def test_an_empty_hub_says_what_to_do_until_a_memory_arrives(hub, sign_in):
    page = sign_in()
    expect(page.locator("h1")).to_have_text("Welcome to your hub")
    expect(page.get_by_text("hub install")).to_be_visible()
    assert "code=" not in page.url
    for name in ("inbox", "graph", "entities", "progress", "archive"):
        show(page, name)
        expect(page.locator(".empty")).to_be_visible()
    show(page, "memories")
    hub.agent("cursor").write("We use pnpm")
    expect(rows(page)).to_have_text(["We use pnpm"])


def test_search_filters_and_paging(hub, sign_in):
    hub.owner(
        "upload", items=[{"content": f"Shelf {n}", "created_at": sample.ago(40 + n)} for n in range(30)]
    )
    hub.agent("cursor").write("Webhooks arrive twice", project="billing", type="warning", tags=["hooks"])
    hub.agent("codex").write("Webhooks are signed", project="shop", domain="security")
    page = sign_in()
    expect(page.get_by_text("1–25 of 32 memories")).to_be_visible()
    button(page, "Next").click()
    expect(rows(page)).to_have_text([f"Shelf {n}" for n in range(23, 30)])
    expect(button(page, "Next")).to_be_disabled()
    search = page.get_by_label("Search memories")
    search.press_sequentially("shelf")
    expect(rows(page)).to_have_count(25)
    button(page, "Next").click()
    expect(rows(page)).to_have_count(5)
    search.fill("zeppelin")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    search.fill("webhooks")
    expect(rows(page)).to_have_count(2)
    for label, choice, text in (
        ("Project", "billing", "Webhooks arrive twice"),
        ("Author", "codex", "Webhooks are signed"),
        ("Type", "warning", "Webhooks arrive twice"),
        ("Domain", "security", "Webhooks are signed"),
    ):
        page.get_by_label(label, exact=True).select_option(label=choice)
        expect(rows(page)).to_have_text([text])
        page.get_by_label(label, exact=True).select_option("")
    page.get_by_label("Tag", exact=True).fill("hooks")
    expect(rows(page)).to_have_text(["Webhooks arrive twice"])
    page.reload()
    expect(search).to_have_value("webhooks")
    expect(rows(page)).to_have_text(["Webhooks arrive twice"])
    show(page, "memories?since=7d&sort=oldest")
    expect(rows(page)).to_have_text(["Webhooks arrive twice", "Webhooks are signed"])


def test_the_life_of_a_memory(hub, sign_in):
    page = sign_in()
    button(page, "Add memory").click()
    dialog(page).get_by_label("Memory", exact=True).fill(f"Deploys go out on Tuesdays with {aws_key()}")
    dialog(page).get_by_label("Domain").fill("long" * 20)
    button(page, "Save").click()
    expect(dialog(page).get_by_role("alert")).to_contain_text("domain")
    dialog(page).get_by_label("Domain").fill("ops")
    dialog(page).get_by_label("Tags").fill("deploy, weekly")
    button(page, "Save").click()
    expect(page.locator(".lead")).to_contain_text("Tuesdays with [REDACTED")
    [made] = hub.owner("list")["memories"]
    assert (made["agent"], made["domain"], made["tags"]) == ("owner", "ops", ["deploy", "weekly"])

    button(page, "Correct").click()
    dialog(page).get_by_label("Memory", exact=True).fill(made["content"].replace("Tuesdays", "Fridays"))
    dialog(page).get_by_label("Tags").fill("")
    button(page, "Save").click()
    expect(page.locator(".timeline del")).to_have_text(["Tuesdays", "deploy, weekly"])
    expect(page.locator(".timeline ins")).to_have_text(["Fridays", "none"])

    badges = page.locator(".card:has(.lead) .badge")
    button(page, "Flag").click()
    page.get_by_label("What is wrong?").fill("Not in December")
    button(dialog(page), "Flag").click()
    expect(badges).to_have_text(["fact", "flagged"])
    expect(page.locator(".timeline")).to_contain_text("Not in December")
    for action, state in (
        ("Confirm", []),
        ("Pin", ["pinned"]),
        ("Unpin", []),
        ("Archive", ["archived"]),
        ("Restore", []),
        ("Forget", ["forgotten"]),
        ("Restore", []),
    ):
        button(page, action).click()
        expect(badges).to_have_text(["fact", *state])
        assert bool(hub.owner.listed()) == (action not in ("Archive", "Forget"))

    button(page, "Erase").click()
    button(dialog(page), "Cancel").click()
    assert hub.owner.listed()
    button(page, "Erase").click()
    button(dialog(page), "Erase").click()
    expect(page.locator("h1")).to_have_text("Welcome to your hub")
    assert b"Deploys" not in hub.export()


def test_the_editor_loses_neither_a_draft_nor_a_newer_text(hub, sign_in):
    hub.owner.write("Oak is hard")
    page = sign_in()
    text = dialog(page).get_by_label("Memory", exact=True)
    button(page, "Add memory").click()
    text.fill("Deploy on Monday")
    dialog(page).get_by_placeholder("global").fill("brand-new")
    expect(dialog(page)).to_contain_text("No project has this name yet")
    page.keyboard.press("Escape")
    expect(dialog(page)).to_have_count(0)
    button(page, "Add memory").click()
    expect(text).to_have_value("Deploy on Monday")
    button(page, "Save").click()
    expect(page.locator(".facts")).to_contain_text("Projectbrand-new")

    id = hub.owner("list", project="brand-new")["memories"][0]["id"]
    button(page, "Correct").click()
    text.fill("Deploy on Monday at noon")
    dialog(page).get_by_label("About").fill("Releases")
    hub.agent("cursor")("correct", id=id, content="Deploy on Friday")
    button(page, "Save").click()
    expect(dialog(page).get_by_role("alert")).to_contain_text("changed after you opened it")
    expect(dialog(page).locator("ins")).to_have_text("Friday")
    assert hub.owner.get(id)["content"] == "Deploy on Friday"
    text.fill("Deploy on Friday at noon")
    button(page, "Save").click()
    expect(page.locator(".lead")).to_have_text("Deploy on Friday at noon")
    expect(page.locator(".timeline")).to_contain_text("about: none Releases")


def test_text_is_set_in_its_direction_with_its_code_and_fits_a_phone(hub, sign_in):
    project = "customer_billing_portal_backend_services_monorepo_v2"
    hebrew = hub.agent("cursor").write("אנחנו משתמשים ב-pnpm ולא ב-npm בפרויקט הזה!", project=project)
    code = hub.owner.write("Run `pnpm i`, then:\n```sh\npnpm <b>test</b>\n```\nA lone ` stays")
    hub.owner("token.create", agent="cursor")
    page = sign_in(width=375)
    show(page, f"memory?id={hebrew}")
    left = """(lead, word) => {
        const range = new Range(), at = lead.firstChild.data.indexOf(word);
        range.setStart(lead.firstChild, at), range.setEnd(lead.firstChild, at + word.length);
        return range.getBoundingClientRect().left;
    }"""
    assert page.locator(".lead").evaluate(left, "אנחנו") > page.locator(".lead").evaluate(left, "pnpm")
    show(page, f"memory?id={code}")
    expect(page.locator(".lead code")).to_have_text(["pnpm i", "sh\npnpm <b>test</b>"])
    expect(page.locator(".lead")).to_contain_text("A lone ` stays")
    beyond = "(all) => all.filter((one) => one.getBoundingClientRect().right > innerWidth - 14).length"
    for address, parts in ((f"memories?project={project}", ".bulk > *"), ("agents", "td .actions > *")):
        show(page, address)
        assert page.locator(parts).count() and not page.locator(parts).evaluate_all(beyond)


def test_a_memorys_page_has_its_author_evidence_links_and_code(hub, scratch, sign_in):
    id = sample.moved_on(hub, scratch / "gateway")
    other = hub.owner.write("Clients back off when refused")
    hub.owner("link", links=[{"from": other, "to": id, "relation": "supports"}])
    sample.distil(hub)
    page = sign_in()
    link(page, "The gateway allows").click()
    expect(page.locator(".facts").last).to_contain_text("Authorclaude-code")
    expect(page.locator("li", has_text="limits.py")).to_contain_text("changed since")
    expect(rows(page)).to_have_text(["Clients back off when refused"])
    button(page, "Remove this link").click()
    expect(rows(page)).to_have_count(0)
    assert not hub.owner.get(id).get("links")
    button(page, "Undo").click()
    expect(rows(page)).to_have_count(1)
    hub.owner.write("Quotas reset hourly")
    button(page, "Add link").click()
    dialog(page).get_by_label("Find the other").fill("quotas")
    expect(dialog(page).get_by_role("radio")).to_have_count(1)
    dialog(page).get_by_role("radio").check()
    button(page, "Link").click()
    expect(rows(page)).to_have_count(2)
    hub.owner("review.accept", all=True)
    show(page, "memories")
    link(page, "SQLite").click()
    expect(page.locator(".evidence")).to_contain_text("it needs no server")


def test_bulk_actions_are_undone_and_the_archive_restores(hub, sign_in):
    texts = ["Oak is hard", "Pine is soft", "Ash bends"]
    for text in texts:
        hub.agent("cursor").write(text, tags=["wood"])
    page = sign_in()
    page.get_by_label("Select all").check()
    button(page, "Forget").click()
    expect(toast(page)).to_contain_text("Forgotten: 3 memories")
    assert hub.owner.listed() == []
    button(page, "Undo").click()
    expect(toast(page)).to_contain_text("Undone")
    expect(rows(page)).to_have_text(texts[::-1])

    for name in ("Oak", "Ash"):
        page.get_by_label(f"Select: {name}").check()
    button(page, "Archive").click()
    expect(rows(page)).to_have_text(["Pine is soft"])
    show(page, "memories?tags=wood")
    button(page, "Forget all that match…").click()
    button(dialog(page), "Forget").click()
    expect(rows(page)).to_have_count(0)

    show(page, "archive")
    expect(rows(page)).to_have_text(["Ash bends", "Oak is hard"])
    page.get_by_label("Select: Oak").check()
    button(page, "Restore").click()
    expect(rows(page)).to_have_text(["Ash bends"])
    assert hub.owner.listed() == ["Oak is hard"]
    link(page, "Forgotten").click()
    expect(rows(page)).to_have_text(["Pine is soft"])
    page.get_by_label("Select all").check()
    button(page, "Erase").click()
    button(dialog(page), "Erase").click()
    expect(page.get_by_text("Nothing is forgotten")).to_be_visible()
    assert b"Pine" not in hub.export()
