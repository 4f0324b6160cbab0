"""Where features meet, no text is lost, none reaches the wrong agent, and none leaves when it is excluded."""

from collections import Counter

import pytest

from hub.operations.memories import editing
from hub.operations.sync import replication
from hub.store.selection import Selection
from tests.support import histories, mixed

SEEDS = range(8)


def test_random_histories_that_mix_every_feature():
    with histories.world() as world:
        facts = sum((mixed.run(world, seed, mixed.plan(seed, 20)) for seed in SEEDS), Counter())
    # A scrub adds a rule, and an import makes an export.
    assert {name.rstrip("_") for name in mixed.STEPS} - facts.keys() <= {"add_rule", "export"}
    assert facts.keys() >= {"scrubbed", "words read", "words hidden"}


def erase_instead(call, memory, **_):
    return call.entry(memory.id, "erase", {})


@pytest.mark.parametrize(
    ("owner", "name", "fault", "steps", "promise"),
    [
        (editing, "state_entry", erase_instead, "write forget", "text is lost"),
        (Selection, "_readable", lambda *_: [], "write relabel", "an agent reads what it may not"),
        (replication, "withheld", lambda *_: set(), "write exclude sync", "excluded text left"),
    ],
)
def test_the_mixed_histories_notice_a_fault(monkeypatch, owner, name, fault, steps, promise):
    monkeypatch.setattr(owner, name, fault)
    plan = [mixed.Step(number, 0, step) for number, step in enumerate(steps.split())]
    with histories.world() as world, pytest.raises(mixed.Broken, match=promise):
        for seed in range(20):
            mixed.run(world, seed, plan)
