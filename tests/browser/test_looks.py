"""Every page, in both themes and at phone width."""

import pytest
from playwright.sync_api import expect

from tests.browser import sample
from tests.browser.driving import button, show
from tests.browser.looks import LOOKS, inspect

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

PAGES = ("memories", "inbox", "agents", "graph", "entities", "progress", "archive", "activity", "status")


@pytest.fixture
def hub(hybrid):
    return hybrid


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
