"""Search through the gate: what is found, under which filters, and how the index keeps up."""

import random
import threading
import time
import zlib

import numpy as np
import pytest

from hub import embedding, ranking
from hub.embedding import Passage, QueryVectors
from hub.embedding.vectors import unit
from hub.policy import OWNER_RIGHTS
from hub.store.search.mirror import Mirror
from hub.store.selection import Selection
from hub.store.sqlite.watch import Watch
from hub.text.terms import query_terms
from tests.support.developer_notes import NOTES, OFF_TOPIC
from tests.support.machine import until


class Stub:
    """A quick model: a random vector for each word. It knows that a feline is a cat."""

    def __init__(self, name):
        self.label, self.dimensions = name, int(name.partition("-")[2])
        self.embedded = []
        self.broken = False
        self.most = float("inf")
        self._words = {}
        self._lock = threading.Lock()

    def embed(self, texts):
        with self._lock:
            if self.broken or len(self.embedded) >= self.most:
                raise RuntimeError("the model broke")
            self.embedded += texts
        return [[Passage.of(*self._read(text))] for text in texts]

    def embed_query(self, text):
        return QueryVectors.of(*self._read(text), multilingual=True)

    def _read(self, text):
        words = text.lower().replace("feline", "cat").split()
        for word in set(words) - self._words.keys():
            seed = zlib.crc32(f"{self.label} {word}".encode())
            self._words[word] = unit(np.random.default_rng(seed).normal(size=self.dimensions))
        tokens = np.array([self._words[word] for word in words])
        return tokens.mean(axis=0), tokens, words


@pytest.fixture
def use(monkeypatch):
    """Sets a hub's model to the stub of that name, and returns the stub."""
    stubs = {}
    monkeypatch.setattr(embedding, "load", lambda name, *more, **options: stubs[name])
    monkeypatch.setattr(embedding, "is_downloaded", lambda *more, **options: True)
    monkeypatch.setattr("hub.gate.indexer._FIRST_RETRY", 0.02)
    monkeypatch.setattr("hub.gate.indexer._BACKLOG_PATIENCE", 0.1)

    def switch(hub, name="stub-384", most=float("inf")):
        stubs[name] = Stub(name)
        stubs[name].most = most
        (hub.folder / "config.toml").write_text(f'[search]\nmodel = "{name}"\n')
        until(lambda: hub.owner("model")["state"] == "ready")
        return stubs[name]

    return switch


def upload(session, items, **more):
    items = list(items)
    replies = [session("upload", items=items[at : at + 4000], **more) for at in range(0, len(items), 4000)]
    return [result["id"] for reply in replies for result in reply["results"]]


@pytest.mark.parametrize("vectors", [False, True])
def test_any_text_is_a_query_and_every_script_is_found(hubs, vectors):
    notes = {
        "won't": "The linter won't run offline",
        "src/db/pool.py": "Connections are opened in src/db/pool.py",
        "pre-push": "The pre-push hook is slow",
        "std::vector": "Prefer std::vector to raw arrays",
        "C++": "The engine is written in C++",
        "NOT": "Columns are NOT NULL",
        "缓存": "我们用redis做缓存",
        "redis": "我们用redis做缓存",
        "認証": "認証トークンは十五分で失効します",
        "배포": "배포는 화요일에 합니다",
        "cafe zurich": "Le café est à Zürich",
        "retry count": "Raise maxRetryCount for uploads",
        "session ttl": "user_session_ttl is in seconds",
        "what is OPS-1234 about?": "While tidying up with Marco we closed OPS-1234",
        "Could you remind me why we ended up picking Postgres for all of our job queues?": (
            "Postgres holds the job queue, for SKIP LOCKED"
        ),
    }
    hub = hubs(vectors)
    upload(hub.owner, [*notes.values(), "OPS-1243 is about ops", 'A lone " mark', *list(NOTES)[1:25]])
    assert {query: hub.owner.found(query)[:1] for query in notes} == {q: [note] for q, note in notes.items()}
    for query in ['"', "'", "*", "NEAR(", "a AND", "^", "terms:", "\\", "%", "🎉"]:
        assert isinstance(hub.owner.found(query), list)
    assert hub.owner("search", query="缓存")["mode"] == "keyword"
    assert hub.owner("search", query="redis")["mode"] == ("hybrid" if vectors else "keyword")


def test_paraphrases_are_found_and_other_topics_find_nothing(hybrid):
    upload(hybrid.owner, NOTES)
    found = {note: hybrid.owner.found(query) for note, query in NOTES.items()}
    assert sum(hits[:1] == [note] for note, hits in found.items()) >= 25
    assert sum(note in hits[:5] for note, hits in found.items()) >= 33
    assert sum(bool(hybrid.owner.found(query)) for query in OFF_TOPIC) <= 1


def test_a_long_memory_is_found_by_its_end_and_says_where(hybrid):
    long = "The meeting covered the roadmap and the budget. " * 80 + "The wombat enclosure needs a new fence."
    upload(hybrid.owner, [long, *NOTES])
    hybrid.settle()
    assert hybrid.owner.found("marsupial pen fencing")[0] == long
    hit = hybrid.owner("search", query="wombat meeting fences")["memories"][0]
    assert "The wombat enclosure needs a new fence." in hit["content"][hit["excerpt_at"] :][:240]
    assert "excerpt_at" not in hybrid.owner("search", query="roadmap")["memories"][0]


def test_every_filter_applies_before_the_top_k(hub, use):
    use(hub)
    crowd = {"confidence": 0.3, "created_at": "2020-01-01"}
    upload(hub.owner, ({"content": f"cat {number}", **crowd} for number in range(400)), project="zoo")
    weak = "a cat walked across the keyboard"
    marks = {"type": "lesson", "domain": "pets", "tags": ["odd"], "entity": "Tom", "permanence": "canonical"}
    hub.agent("cursor").write(weak, project="home", files=["a/b.py"], confidence=0.9, **marks)
    hub.settle()
    filters = marks | {
        "project": "home",
        "agent": "cursor",
        "file": "a",
        "since": "1d",
        "min_confidence": 0.8,
    }
    for query in ("cat", "feline"):
        assert weak not in hub.owner.found(query)
        for name, value in filters.items():
            assert hub.owner.found(query, limit=1, **{name: value}) == [weak], name


@pytest.mark.parametrize(("close", "other"), [(1100, 0), pytest.param(5000, 7000, marks=pytest.mark.slow)])
def test_a_large_store_pages_deeply_and_hidden_matches_take_no_place(hub, use, close, other):
    use(hub)
    own = [f"a cat sat on {place} all day" for place in ("mats", "rugs", "beds")]
    upload(hub.owner, own, project="mine")
    hub.grant("cursor", "none", project="secret")
    cursor = hub.agent("cursor")

    def scores():
        hits = cursor("search", query="cat mats", project="all", explain=True)["memories"]
        return {hit["content"]: hit["explain"]["score"] for hit in hits}

    before = scores()
    hidden = upload(hub.owner, (f"cat {number}" for number in range(close)), project="secret")
    upload(hub.owner, (f"invoice {number}" for number in range(other)), project="secret")
    hub.settle()
    for query in ("cat", "feline"):
        assert sorted(cursor.found(query, project="all")) == sorted(own)
    assert scores() == pytest.approx(before, abs=1e-4)

    reply = hub.owner("search", query="cat", limit=10_000)
    most = [hit["content"] for hit in reply["memories"]]
    assert len(set(most)) == 1000
    assert all("cat" in content for content in most)
    assert "lowered" in reply["notes"][0]
    for limit in (1, 10, 41, 200):
        assert hub.owner.found("cat", limit=limit) == most[:limit]
    assert hub.owner.found("feline 432")[0] == "cat 432"
    assert hub.owner.listed(offset=close + other) == own[::-1]

    similar = hub.hub.store.index.similar(Selection(OWNER_RIGHTS), hidden[0], "stub-384", 5)
    kin = hub.hub.store.memories.by_key(Selection(OWNER_RIGHTS), [key for key, _ in similar])
    assert len(kin) == 5
    assert hidden[0] not in {memory.id for memory in kin.values()}
    assert all(0.4 < cosine < 0.8 for _, cosine in similar)


def test_an_answer_comes_with_its_question_unless_it_is_hidden(hybrid):
    question, answer = "Which port does the staging proxy listen on?", "It is 6543, since the move."
    upload(hybrid.owner, NOTES)
    hybrid.owner.write(question, session="talk")
    hybrid.owner.write(answer, session="talk", private=True)
    assert answer in hybrid.owner.found("staging proxy port")[:2]
    assert answer not in hybrid.agent("cursor").found("staging proxy port")


def test_a_named_day_is_searched_though_other_days_match_better(hub):
    upload(hub.owner, ({"content": f"login bug {n}", "created_at": "2023-01-01"} for n in range(100, 200)))
    hub.owner.write("Fixed the login bug at last", created_at="2024-05-03T10:00Z")
    assert hub.owner.found("login bug on 3 May 2024")[0] == "Fixed the login bug at last"


def test_confidence_and_ratings_settle_a_tie(hub):
    hub.owner.write("Deploy on Monday", confidence=0.9)
    hub.owner.write("Deploy in Paris", confidence=0.4)
    assert hub.owner.found("deploy")[0] == "Deploy on Monday"
    assert (
        0
        <= ranking.prior(-1, -99)
        < ranking.prior(0.5, -1)
        < ranking.prior(0.5, 1)
        < ranking.prior(1, 99)
        <= 1
    )


def test_changing_the_model_resumes_and_never_mixes_vectors(hubs, use):
    hub = hubs()
    use(hub, "first-384")
    upload(hub.owner, [*(f"invoice {number}" for number in range(400)), "cat"])
    hub.settle()
    for name in ("second-768", "third-768"):
        assert hub.owner.found("feline") == ["cat"]
        interrupted = use(hub, name, most=128)
        until(lambda hub=hub: hub.owner("model")["problem"])
        reply = hub.owner("search", query="cat", explain=True)
        assert [hit["content"] for hit in reply["memories"]] == ["cat"]
        assert "keyword only" in reply["notes"][0]
        with hub.hub.store.index.scan(Selection(OWNER_RIGHTS), name) as scan:
            assert len(scan.nearest(interrupted.embed_query("cat").vector, 1000)) == 128
        hub.close()
        hub = hubs(folder=hub.folder)
        resumed = use(hub, name)
        hub.settle()
        assert len({*interrupted.embedded, *resumed.embedded}) == 401
        assert len(resumed.embedded) == 401 - 128
    assert hub.owner.found("feline") == ["cat"]


def test_a_failed_embedding_is_retried(hub, use):
    model = use(hub)
    model.broken = True
    hub.owner.write("cat naps")
    assert (hub.owner.found("cat"), hub.owner.found("feline")) == (["cat naps"], [])
    model.broken = False
    assert until(lambda: hub.owner.found("feline")) == ["cat naps"]


@pytest.mark.sqlite
def test_the_file_shrinks_back_after_purges(hub, use):
    use(hub)
    hub.owner.write("cat naps")
    sizes = []
    for round in range(5):
        ids = upload(hub.owner, (f"note {round} {number} {'words ' * 60}" for number in range(100)))
        hub.settle()
        assert hub.owner.found(f"note {round} 7")
        hub.owner("erase", ids=ids)
        assert hub.owner.found("note") == []
        sizes.append((hub.folder / "memory.db").stat().st_size)
    # What stays of an erased memory is its entries' envelopes, which keep it erased on other machines.
    assert sizes[-1] - sizes[0] < 400 * 1500
    assert hub.owner.found("feline") == ["cat naps"]


def test_the_mirror_follows_another_hub_on_the_same_database(hubs, use, monkeypatch):
    # Only PostgreSQL has several hubs. On SQLite, one would stop at the other's erasure, as at an overwrite.
    monkeypatch.setattr(Watch, "_is_overwritten", lambda *_: False)
    writer = hubs()
    reader = hubs(folder=writer.folder)
    use(writer)
    reader.settle()
    chance, alive, forgotten = random.Random(0), {}, {}
    for number in range(80):
        action = (
            chance.choice(["write"] * 3 + ["correct", "forget", "restore", "erase"]) if alive else "write"
        )
        id, text = chance.choice([*alive] or [""]), f"cat w{number}"
        if action == "write":
            alive[writer.owner.write(text)] = text
        elif action == "correct":
            writer.owner("correct", id=id, content=text)
            alive[id] = text
        elif action != "restore":
            writer.owner(action, ids=[id])
            text = alive.pop(id)
            forgotten |= {id: text} if action == "forget" else {}
        elif forgotten:
            id, alive[id] = forgotten.popitem()
            writer.owner("restore", ids=[id])
        assert sorted(reader.owner.found("feline", limit=100)) == sorted(alive.values())


def test_expired_memories_give_up_their_places_without_a_write(hub, monkeypatch):
    upload(hub.owner, ({"content": f"cat {number}", "ttl": "1h"} for number in range(100)))
    hub.owner.write("a cat walked across the keyboard")
    assert len(hub.owner.found("cat")) == 10
    clock = time.time
    monkeypatch.setattr(time, "time", lambda: clock() + 7200)
    assert hub.owner.found("cat") == ["a cat walked across the keyboard"]
    monkeypatch.setattr(time, "time", clock)
    assert len(hub.owner.found("cat")) == 10


def test_a_new_scrub_rule_masks_a_hit_that_was_shown_before(hub):
    address = "maria@" + "corp-mail.net"
    hub.configure('[scrub.actions]\nemail = "allow"')
    hub.owner.write(f"Invoices go to {address}")
    assert address in hub.owner.found("invoices")[0]
    hub.configure('[scrub.actions]\nemail = "redact"')
    assert address not in hub.owner.found("invoices")[0]


@pytest.mark.parametrize(
    ("query", "text", "start"),
    [
        ("queries", "Filler words. " * 40 + "One query is slow.", "One query"),
        ("缓存", "天气很好。" * 60 + "我们用redis做缓存", "我们"),
        ("absent", "Filler words. " * 40, "Filler"),
    ],
    ids=["stem", "unspaced", "no match"],
)
def test_an_excerpt_starts_at_the_matching_sentence(query, text, start):
    assert ranking.excerpt_at(query_terms(query), text) == text.index(start)


@pytest.mark.hosted
def test_explain_shows_the_signals_of_each_hit(machine):
    machine.run("remember", "The build fails with ERR_42 on arm64")
    explain = machine.json("recall", "ERR_42", "--explain")["memories"][0]["explain"]
    assert explain["score"] == pytest.approx(sum(explain["signals"].values()))
    assert "exact +0.50" in machine.run("recall", "ERR_42", "--explain")
    assert "Score" not in machine.run("recall", "ERR_42")


def test_a_look_by_keyword_leaves_the_vectors_in_ram(hub, use, monkeypatch):
    use(hub)
    hub.owner.write("The cat sleeps on the router")
    assert hub.owner.found("feline") == ["The cat sleeps on the router"]
    monkeypatch.setattr(Mirror, "__init__", None)
    assert hub.owner("list")["total"] == 1
    hub.owner.write("Deploys are weekly")
    assert hub.owner("list")["total"] == 2
    assert hub.owner.found("feline")[0] == "The cat sleeps on the router"


def test_vectors_left_undone_are_made_but_a_write_under_way_is_left_alone(hub, use, monkeypatch):
    stub, indexer = use(hub), hub.hub.indexer
    until(lambda: not indexer._behind())
    monkeypatch.setattr(indexer, "embed_now", lambda *_: None)
    hub.owner.write("The cat sleeps on the router")
    stub.broken = True
    indexer.look()
    assert indexer.notes() == []
    indexer.look()
    assert "keyword only" in indexer.notes()[0]
    stub.broken = False
    until(lambda: hub.owner.found("feline") == ["The cat sleeps on the router"])
