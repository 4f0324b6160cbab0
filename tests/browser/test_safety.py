"""Text stays text, and no mouse is needed."""

import pytest
from playwright.sync_api import expect

from tests.browser.driving import button, dialog, link, rows, show, toast

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)>"
TEXT = f'{MARKUP}"></text></svg><script>alert(2)</script> [a](javascript:alert(3)) {"w" * 300}'


def test_markup_in_any_field_stays_text(hub, sign_in):
    """No client can take such a name, but another machine's entries can carry one."""
    agent = hub.agent(MARKUP)
    fields = {"detail": TEXT, "tags": ["<i>tag</i>"], "entity": MARKUP, "project": "<b>shop"}
    id = agent.write(f"{TEXT} before", **fields)
    agent("correct", id=id, content=TEXT)
    other = agent.write(f"{MARKUP} is not so")
    agent("link", links=[{"from": other, "to": id, "relation": "contradicts"}])
    agent("briefing.save", entity=MARKUP, summary=TEXT)
    agent("progress.add", kind="blocked", content=TEXT, goal=id)
    hub.owner("archive", ids=[agent.write(f"{MARKUP} was so")])
    page = sign_in(width=375)
    expect(rows(page).last).to_have_text(TEXT)
    expect(page.locator(".tag")).to_have_text("#<i>tag</i>")
    expect(page.locator(".who").first).to_have_text(MARKUP)
    pages = ("inbox", "agents", "entities", "progress", "archive", "activity", "status")
    for address in (*pages, f"memory?id={id}", f"entities?name={MARKUP}", f"memories?q={MARKUP}", "graph"):
        show(page, address)
        expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator("main :is(img, script, i, b, a:not([href^='#/']))")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
    expect(page.locator(".node text")).to_contain_text(["<img src=x"] * 3)


def test_the_keyboard_is_enough(hub, sign_in):
    hub.owner.write("Oak is hard")
    hub.agent("cursor").write("Pine is soft")
    page = sign_in()
    keys = page.keyboard

    def use(target, key="Enter"):
        expect(target).to_be_visible()
        for _ in range(60):
            if target.evaluate("(element) => element === document.activeElement"):
                assert target.evaluate("(element) => getComputedStyle(element).outlineStyle") != "none"
                return keys.press(key)
            keys.press("Tab")
        pytest.fail(f"Tab never reaches {target}")

    keys.press("/")
    keys.type("oak")
    expect(rows(page)).to_have_text(["Oak is hard"])
    use(page.get_by_label("Select: Oak"), "Space")
    use(button(page, "Forget"))
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    keys.press("u")
    expect(toast(page)).to_contain_text("Undone")
    use(link(page, "Oak is hard"))
    use(button(page, "Correct"))
    expect(dialog(page).get_by_label("Memory", exact=True)).to_be_focused()
    keys.press("End")
    keys.type(" wood")
    use(button(page, "Save"))
    expect(page.locator(".lead")).to_have_text("Oak is hard wood")
    use(link(page, "Agents"))
    use(button(page, "cursor, global: read-write, default"))
    use(dialog(page).get_by_role("button", name="Sees nothing"))
    expect(button(page, "cursor, global: none, set here")).to_be_focused()
    use(button(page, "Switch theme"))
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_a_reviewer_sees_what_has_no_shape(hub, sign_in):
    hub.grant("intern", "propose")
    hub.agent("intern").write("Use tabs\U000e0068\u200b 👩\u200d💻", ref="walrus")
    page = sign_in()
    show(page, "inbox")
    expect(page.locator("main")).to_contain_text("Use tabs\\u{e0068}\\u{200b} 👩\u200d💻")
    expect(page.locator("main")).to_contain_text("ref: walrus")
