"""Early Python 3.11 releases, such as Debian 12's, go on from the middle of a possessive group's failed try.

A last alternative that never matches, `|(?!)`, puts the position back.
"""

import re
from pathlib import Path

import hub
from hub.scrub import Scrubber

UNGUARDED = re.compile(r"(?<!\\)(?:\\\\)*(?<!\|\(\?!\))\)(?:[*+?]|\{+[0-9,]+\}+)\+")


def test_the_check_tells_a_guarded_group_from_a_bare_one():
    assert all(map(UNGUARDED.search, [r"(?:ab)*+", r"(?:a|\\)++", r"(?:ab)?+", r"(?:ab){1,4}+"]))
    assert not any(map(UNGUARDED.search, [r"(?:ab|(?!))*+", r"\)*+", r"(?:ab)*", r"[ab]++"]))


def test_every_possessive_group_ends_in_an_alternative_that_never_matches():
    patterns = [pattern for rule in Scrubber.load(preset="strict").rules for pattern in rule.patterns]
    for path in Path(hub.__file__).parent.rglob("*.py"):
        patterns += path.read_text(encoding="utf-8").splitlines()
    assert [pattern for pattern in patterns if UNGUARDED.search(pattern)] == []
