"""A program written against a release works with every later one.

`interface.txt` only grows. `HUB_TEST_RECORD=1 pytest tests/promises/test_interface.py` adds what is new.
"""

import os
from pathlib import Path

from hub.cli import commands
from tests.promises import declared, printed

FROZEN = Path(__file__).parents[1] / "promises" / "interface.txt"


def breaks(frozen, now):
    """What was promised and is gone, and what something old newly needs."""
    needs = {fact for fact in frozen | now if ": needs " in fact}
    newly_needed = {fact for fact in needs - frozen if fact.partition(":")[0] in frozen}
    return sorted((frozen - needs - now) | newly_needed)


def check(now, *, is_printed):
    everything = set(FROZEN.read_text(encoding="utf-8").splitlines())
    frozen = {fact for fact in everything if fact.startswith("json ") == is_printed}
    assert breaks(frozen, now) == []
    if os.environ.get("HUB_TEST_RECORD"):
        FROZEN.write_text("\n".join(sorted(everything | now)) + "\n", encoding="utf-8", newline="\n")
    elif not is_printed:
        # What is printed depends on the machine too, so only declarations must all be recorded.
        assert sorted(now - frozen) == [], "These become promises. Record them with HUB_TEST_RECORD=1."
    return frozen


def test_commands_tools_routes_and_settings_are_kept():
    check(set(declared.facts()), is_printed=False)


def test_json_fields_are_kept(machines):
    now = printed.facts(machines(), machines())
    check(now, is_printed=True)
    assert {name for name in commands.COMMANDS if f"json {name}" not in now} == printed.NOT_RUN


def test_what_counts_as_a_break():
    frozen = {"tool a", "tool a: x string", "tool a: needs x"}
    assert (
        breaks(frozen, {"tool a", "tool a: x string", "tool a: y string", "tool b", "tool b: needs z"}) == []
    )
    assert breaks(frozen, {"tool a", "tool a: x integer", "tool a: needs x"}) == ["tool a: x string"]
    assert breaks(frozen, {*frozen, "tool a: y string", "tool a: needs y"}) == ["tool a: needs y"]
