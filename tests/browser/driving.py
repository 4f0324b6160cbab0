"""What the browser tests share."""

from playwright.sync_api import expect

_GO = """(address) => new Promise((done) => {
    addEventListener("drawn", done, {once: true});
    if (location.hash === address) dispatchEvent(new Event("refresh"));
    else location.hash = address;
}).then(() => null)"""


def show(page, address):
    """Goes to a page of the dashboard, and waits until it is drawn."""
    expect(page.locator("h1")).to_be_visible()
    page.evaluate(_GO, f"#/{address}")
    expect(page.locator("h1")).not_to_have_text("This page cannot be shown")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def rows(page):
    return page.locator("main .summary > a")


def toast(page):
    return page.locator(".toast")


def link(page, name):
    return page.get_by_role("link", name=name).first


def dialog(page):
    return page.get_by_role("dialog")
