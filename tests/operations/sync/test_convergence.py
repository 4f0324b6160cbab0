"""Three stores converge, go quiet, lose nothing and keep no erased text, whatever happens on the way."""

from collections import Counter

import pytest

from hub.store.ledger import Ledger
from hub.store.sqlite.backups import Backups
from tests.support import histories


def test_random_histories():
    with histories.world() as world:
        facts = sum((world.run(seed, 40) for seed in range(10)), Counter())
    assert facts.keys() >= {"conflicts", "erased", "clones", "restored backups", "files skipped", "imports"}


@pytest.mark.parametrize(
    ("owner", "name", "fault", "finding"),
    [
        (Ledger, "with_erased_text", lambda self: set(), "the folder has erased text"),
        (Backups, "follow_erasures", lambda self: None, "left its text|a file has erased text"),
    ],
)
def test_the_histories_notice_a_fault(monkeypatch, owner, name, fault, finding):
    with histories.world() as world, pytest.raises(AssertionError, match=finding):
        monkeypatch.setattr(owner, name, fault)
        for seed in range(30):
            world.run(seed, 40)
