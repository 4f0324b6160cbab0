"""No caller holds another's search. Each holder here lets go only after the search has answered."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.support import hooks
from tests.support.machine import git, repository, until


@contextmanager
def held_by_another(lock):
    taken, done = threading.Event(), threading.Event()

    def hold():
        with lock:
            taken.set()
            return done.wait(30)

    with ThreadPoolExecutor(1) as pool:
        holder = pool.submit(hold)
        taken.wait()
        try:
            yield
        finally:
            done.set()
    assert holder.result(), "The search waited for the holder."


def test_a_search_and_a_short_write_pass_large_writes(hybrid, monkeypatch):
    embedder, done, stuck = hybrid.hub.indexer.embedder, threading.Event(), []

    def embed(texts, embed=embedder.embed):
        if len(texts[0]) > 2000:
            stuck.append(texts)
            done.wait(30)
        return embed([text[:100] for text in texts])

    monkeypatch.setattr(embedder, "embed", embed)
    with ThreadPoolExecutor(6) as pool:
        writes = [pool.submit(hybrid.owner.write, f"Log {n}: " + "more lines " * 200) for n in range(6)]
        until(lambda: len(stuck) >= 6, 20)
        hybrid.owner.write("The cat sleeps on the sofa")
        assert hybrid.agent("codex").found("a napping kitten") == ["The cat sleeps on the sofa"]
        assert not any(write.done() for write in writes)
        done.set()


def test_a_search_that_the_model_leaves_waiting_goes_by_keyword_and_says_so(hybrid, monkeypatch):
    hybrid.owner.write("The cat sleeps on the sofa")
    done = threading.Event()
    monkeypatch.setattr(hybrid.hub.indexer.embedder, "embed_query", lambda _: done.wait(30))
    monkeypatch.setattr("hub.operations.search.recall._MODEL_PATIENCE", 0.01)
    reply = hybrid.owner("search", query="cat")
    done.set()
    assert (len(reply["memories"]), reply["mode"]) == (1, "keyword")
    assert "did not answer in time" in reply["notes"][0]


@pytest.mark.sqlite
def test_a_search_passes_a_long_write_to_either_file_and_is_logged_after_it(hub):
    hub.owner.write("We sell tea")
    database = hub.hub.store.database
    with held_by_another(database.shared.write()), held_by_another(database.local.write()):
        assert hub.agent("codex").found("tea") == ["We sell tea"]
    until(lambda: hub.hub.store.activity.recent(9, 0, None, None, agent="codex", operation="search"))
    assert [one.name for one in hub.hub.store.access.sightings()] == ["codex"]


def test_a_search_passes_an_indexing_of_the_past_and_says_what_it_left_out(hub, scratch, monkeypatch):
    shop = repository(scratch / "shop")
    owner = hub.as_owner(shop)
    owner("past.commits")
    git(shop, "commit", "--allow-empty", "-m", "Brew the oolong longer")
    hooks.send(hub, "claude-code", hooks.prompt(shop, "Why is the oolong bitter?"))
    monkeypatch.setattr("hub.operations.past.searching._CATCH_UP", 0.1)
    with held_by_another(hub.hub.store.database.lock("past")):
        for place in ("sessions", "commits"):
            reply = owner("search", query="oolong", **{"in": [place]})
            assert not reply["past"]
            assert "still being indexed" in " ".join(reply["notes"])
    assert len(owner("search", query="oolong", **{"in": ["sessions", "commits"]})["past"]) == 2
