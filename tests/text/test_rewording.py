"""Telling a reworded rule from one that was deleted while another was added."""

import pytest

from hub.text import rewording


@pytest.mark.parametrize(
    ("old", "new", "is_paired", "is_same"),
    [
        ("Install packages with npm.", "Use pnpm for every install.", True, False),
        ("Install packages with npm.", "Install packages with pnpm.", True, False),
        ("Lines are at most 80 wide.", "Lines are at most 100 wide.", True, False),
        ("Style: Indent with tabs.", "Formatting: Indent with tabs", True, True),
        ("No any in types.", "No any in types.\n(Applies to *.ts)", True, True),
        ("Git: Push straight to main.", "Git: Forbidden: Push straight to main.", True, False),
        ("Always: Squash commits.", "Never: Squash commits.", True, False),
        ("Never deploy on a Friday.", "Never open a network connection.", False, False),
        ("Code style > Python: Use ruff.", "Code style > Python: Use type hints.", False, False),
    ],
)
def test_what_counts_as_a_rewording(old, new, is_paired, is_same):
    assert bool(rewording.pairs([old], [new], lambda *_: True)) == is_paired
    assert rewording.says_the_same(old, new) == is_same


def test_each_takes_the_closest_once():
    old = ["Test the API with pytest.", "Test the UI with jest."]
    new = ["Test the UI with vitest.", "Lint before you push.", "Test the API with pytest and coverage."]
    assert rewording.pairs(old, new, lambda *_: True) == {0: 2, 1: 0}
