"""Checks a page in each theme and width. HUB_TEST_SCREENSHOTS names a folder for pictures of them."""

import os
from pathlib import Path

import pytest

LOOKS = {
    "light": {"theme": "light"},
    "dark": {"theme": "dark"},
    "phone": {"theme": "light", "width": 375, "height": 740},
}
AXE = """axe.run({preload: false, resultTypes: ["violations"]})
    .then((found) => found.violations.map((one) => [one.id, one.nodes.map((node) => node.html)]))"""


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
