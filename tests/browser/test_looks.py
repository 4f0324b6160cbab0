"""Every page, in both themes and at phone width. HUB_TEST_SCREENSHOTS names a folder for pictures of them."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import sample
from tests.browser.driving import button, show

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

PAGES = ("memories", "inbox", "agents", "graph", "entities", "progress", "archive", "activity", "status")
LOOKS = {
    "light": {"theme": "light"},
    "dark": {"theme": "dark"},
    "phone": {"theme": "light", "width": 375, "height": 740},
}
AXE = """axe.run({preload: false, resultTypes: ["violations"]})
    .then((found) => found.violations.map((one) => [one.id, one.nodes.map((node) => node.html)]))"""


@pytest.fixture
def hub(hybrid):
    return hybrid


def inspect(page, name):
    if folder := os.environ.get("HUB_TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png")
    axe = os.environ.get("HUB_TEST_AXE") or pytest.skip("needs axe-core: see .ci/setup/browser.sh")
    if not page.evaluate("'axe' in window"):
        page.evaluate(Path(axe).read_text(encoding="utf-8"))
    found = page.evaluate(AXE)
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        found.append("wider than the screen")
    return [(name, one) for one in found]


@pytest.mark.parametrize("look", LOOKS)
def test_every_page_is_accessible_and_fits(hub, hubs, scratch, sign_in, look):
    page = sign_in(**LOOKS[look])
    expect(page.locator("html")).to_have_attribute("data-theme", LOOKS[look]["theme"])
    found = inspect(page, f"{look}-welcome")
    ids = sample.fill(hub, hubs(), scratch / "gateway")
    hub.owner("sync.init", folder=str(scratch / "shared"))
    hub.owner("backup")
    hub.settle()
    more = {
        "memory": f"memory?id={ids['idem']}",
        "code": f"memory?id={ids['code']}",
        "profile": "entities?name=Ledger service",
        "neighbours": f"graph?id={ids['queue']}",
        "view-as": "memories?as=gemini&q=checkout",
        "contradiction": "inbox?kind=contradiction",
        "conflict": "inbox?kind=conflict",
    }
    page.reload()
    for name, address in {**more, **{name: name for name in PAGES}}.items():
        show(page, address)
        found += inspect(page, f"{look}-{name}")
    show(page, "agents")
    page.locator(".cell").nth(14).click()
    found += inspect(page, f"{look}-cell")
    show(page, "memories")
    page.get_by_label("Select all").check()
    button(page, "Pin").click()
    expect(button(page, "Undo")).to_be_visible()
    expect(page.get_by_label("Select all")).not_to_be_checked()
    page.get_by_role("checkbox").nth(2).check()
    found += inspect(page, f"{look}-bulk")
    button(page, "Add memory").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    found += inspect(page, f"{look}-editor")
    page.goto(f"{page.origin}/ui/enter?code=old")
    assert "403" in page.troubles.pop()
    found += inspect(page, f"{look}-expired")
    assert not found, "\n".join(map(str, found))
