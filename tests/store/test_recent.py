"""What one search keeps for the next is never stale, and never newer than a search's own snapshot."""

import numpy as np

from hub.policy import OWNER_RIGHTS
from hub.store.search import recent
from hub.store.selection import Selection


def scores(session, query):
    found = session("search", query=query, explain=True)["memories"]
    return [(one["content"], one["explain"]["signals"]) for one in found]


def test_a_search_after_any_change_equals_that_of_a_hub_that_has_kept_nothing(hybrid):
    owner, index = hybrid.owner, hybrid.hub.store.index
    id = owner.write("The cat sleeps on the sofa")
    other = owner.write("The cat eats at noon")
    for change in (
        lambda: owner("flag", ids=[id]),
        lambda: owner("correct", id=id, content="The cat hunts in the garden"),
        lambda: owner("erase", ids=[other]) and owner.write("The cat is called Miso"),
    ):
        before = scores(owner, "cat")
        change()
        warm = scores(owner, "cat")
        index._mirror = None
        assert before != warm == scores(owner, "cat")


def test_a_search_under_way_does_not_get_what_a_later_one_has_read(hybrid):
    id = hybrid.owner.write("The cat sleeps on the sofa")
    with hybrid.hub.store.index.scan(Selection(OWNER_RIGHTS), hybrid.hub.indexer.embedder.label) as early:
        hybrid.owner("correct", id=id, content="The cat hunts in the garden")
        assert hybrid.owner.found("cat") == ["The cat hunts in the garden"]
        assert [one.text for one in early.candidates(["cat"], None, [], 5)] == ["The cat sleeps on the sofa"]
    assert "keywords" in scores(hybrid.owner, "garden")[0][1]


def test_the_least_recently_used_makes_room(monkeypatch):
    facts, kept = recent.Facts("cat", "A cat", "", "", 0, 1, 0, 0, 0, []), recent.Recent()
    monkeypatch.setattr(recent, "_MOST_BYTES", 2 * facts.size)
    revised = np.zeros(4, np.int64)
    kept.put({1: facts, 2: facts}, 1)
    kept.put({2: facts}, 1)
    kept.get([1], revised, 1)
    kept.put({3: facts}, 1)
    assert list(kept.get([1, 2, 3], revised, 1)) == [1, 3]
