import math
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

import pytest

from hub import embedding
from hub.ranking import Candidate, periods, rank, relevant
from hub.text.terms import index_terms
from tests.support.developer_notes import NOTES, OFF_TOPIC

NOW = datetime(2025, 6, 18, 12, tzinfo=UTC).timestamp()  # a Wednesday
DAY = 86_400


@cache
def model():
    return embedding.load(embedding.DEFAULT_MODEL)


@cache
def passages(text):
    return model().embed([text])[0]


class Notes:
    """A small store, in which every note is a candidate."""

    def __init__(self, *texts, session=None):
        self.candidates = [
            Candidate(key, " ".join(index_terms(text)), passages(text), created_at=NOW, text=text)
            for key, text in enumerate(texts)
        ]
        for one in self.candidates if session else []:
            one.session = session
            one.previous = one.key - 1 if one.key else None
            one.next = one.key + 1 if one.key + 1 < len(texts) else None
        self.size = len(texts)
        self.mean_length = sum(len(one.terms.split()) for one in self.candidates) / max(self.size, 1)
        self.counts = Counter(term for one in self.candidates for term in set(one.terms.split()))

    def frequencies(self, terms):
        return {term: self.counts[term] for term in terms if term in self.counts}

    def rank(self, query, vectors=True, **options):
        return rank(
            query, model().embed_query(query) if vectors else None, self.candidates, self, NOW, **options
        )

    def search(self, query, **options):
        return [self.candidates[hit.key].text for hit in relevant(self.rank(query, **options))]


def test_a_lone_note_is_found_by_its_paraphrase():
    assert [note for note, query in NOTES.items() if Notes(note).search(query) != [note]] == []


def test_paraphrases_are_found_among_forty_notes_and_other_topics_are_not():
    notes = Notes(*NOTES)
    assert sum(note in notes.search(query)[:5] for note, query in NOTES.items()) >= 33
    assert sum([note] == notes.search(query)[:1] for note, query in NOTES.items()) >= 25
    assert sum(bool(notes.search(query)) for query in OFF_TOPIC) <= 1


def test_a_small_project_in_a_large_store_keeps_its_paraphrases():
    note = "Errors are reported to Sentry."
    notes = Notes(note)
    notes.size = 100_000
    assert notes.search(NOTES[note], searched=1) == [note]
    assert notes.rank(NOTES[note], searched=1)[0].relevance > notes.rank(NOTES[note])[0].relevance


@pytest.mark.parametrize("vectors", [True, False])
@pytest.mark.parametrize(
    ("name", "near"),
    [
        ("OPS-1234", "OPS-1243"),
        ("E0502", "E0520"),
        ("2024-05-03", "2024-03-05"),
        ("src/db/pool.py", "src/pool/db.py"),
        ("get_user_id", "get_user_ids"),
        ("maxRetryCount", "maxCountRetry"),
    ],
)
def test_an_exact_identifier_ranks_first(name, near, vectors):
    wanted = f"On Friday, while tidying up the release notes with Marco, we came across {name} once more."
    notes = Notes(wanted, f"The bug in {near}", *NOTES)
    assert notes.search(name, vectors=vectors)[0] == wanted
    assert notes.search(f"what is the bug in {name}?", vectors=vectors)[0] == wanted


def test_keywords_alone_answer_a_whole_sentence_and_return_only_matches():
    found = Notes(*NOTES, session="s").search(
        "Remind me why we picked that for our job queues", vectors=False
    )
    assert found == ["We chose PostgreSQL for the job queue because of SKIP LOCKED."]


@pytest.mark.parametrize(
    ("query", "key"),
    [("缓存", 0), ("什么时候备份数据库", 1), ("トークンの有効期限", 2), ("배포", 3), ("redis", 0)],
)
def test_scripts_that_the_model_cannot_read_are_ranked_by_keyword(query, key):
    texts = [
        "我们用redis做缓存",
        "数据库每晚备份",
        "認証トークンは十五分で失効します",
        "배포는 화요일에 합니다",
    ]
    assert Notes(*texts).search(query)[0] == texts[key]
    assert Notes(*texts).search("天气怎么样") == []


def test_a_long_note_is_found_by_its_last_sentence():
    long = "The meeting covered the roadmap and the budget. " * 80 + "The wombat enclosure needs a new fence."
    notes = Notes(long, *NOTES)
    assert notes.search("wombat")[0] == notes.search("marsupial pen fencing")[0] == long


def test_a_note_without_vectors_competes_by_its_keywords():
    notes = Notes("The staging database listens on port 6543.", *NOTES)
    notes.candidates[0].passages = []
    assert notes.search("staging database port")[0] == notes.candidates[0].text


def test_an_answer_is_found_through_its_question():
    talk = ["Which port does the staging proxy listen on?", "It is 6543, since the move."]
    notes = Notes(*talk, *NOTES)
    assert talk[1] not in notes.search("staging proxy port")
    notes.candidates[:2] = Notes(*talk, session="s").candidates
    assert set(notes.search("staging proxy port")[:2]) == set(talk)


def test_unrelated_notes_in_one_session_do_not_lift_each_other():
    apart, together = Notes(*NOTES), Notes(*NOTES, session="s")
    found = [
        sum(notes.search(query)[:1] == [note] for note, query in NOTES.items()) for notes in (apart, together)
    ]
    assert found[1] >= found[0] - 1
    assert together.search("peanuts") == apart.search("peanuts") == ["The user is allergic to peanuts."]


def test_a_named_time_picks_among_matches_but_lifts_nothing_else():
    notes = Notes("Fixed a login bug.", "Fixed a login bug.", "Ordered pizza for the team.")
    notes.candidates[0].created_at = notes.candidates[2].created_at = NOW - 14 * DAY
    assert [hit.key for hit in notes.rank("login bug")] == [1, 0, 2]
    assert [hit.key for hit in notes.rank("the login bug two weeks ago")] == [0, 1, 2]


def test_confidence_and_recency_settle_only_near_ties():
    notes = Notes("Deploys go out on Tuesday.", "Deploys go out on Tuesday.", "Deploys need two approvals.")
    old, trusted, other = notes.candidates
    notes.candidates = [
        replace(old, prior=0, created_at=0),
        replace(trusted, prior=1, created_at=0),
        replace(other, prior=1),
    ]
    assert [hit.key for hit in notes.rank("which day do deploys go out")] == [1, 0, 2]


@pytest.mark.parametrize("vectors", [True, False])
@pytest.mark.parametrize(
    "query", ["", '"', "NOT", "🎉", "_", "31 February 2024", "999 years ago", "redis " * 400]
)
def test_any_query_gives_scores_that_their_signals_explain(query, vectors):
    hits = Notes("", "!!!", "NOT", "Redis is the cache.", session="s").rank(query, vectors)
    assert len(hits) == 4
    for hit in hits:
        assert math.isfinite(hit.score)
        assert hit.score == pytest.approx(sum(hit.signals.values()))
        assert 0 <= hit.relevance <= 1
    assert Notes().rank(query, vectors) == []


@pytest.mark.parametrize(
    ("query", "inside", "outside"),
    [
        ("on 3 May, 2024", "2024-05-03", "2024-05-04"),
        ("May 3rd 2024", "2024-05-03", "2024-05-02"),
        ("2024-05-03", "2024-05-03", "2024-03-05"),
        ("December 2023", "2023-12-31", "2024-01-01"),
        ("in October", "2024-10-10", "2025-10-10"),
        ("in 2022", "2022-12-31", "2023-01-01"),
        ("Yesterday", "2025-06-17", "2025-06-18"),
        ("last Friday", "2025-06-13", "2025-06-14"),
        ("last week", "2025-06-10", "2025-06-01"),
        ("three months ago", "2025-03-18", "2025-05-18"),
        ("the past 10 days", "2025-06-09", "2025-06-07"),
    ],
)
def test_periods(query, inside, outside):
    [period] = periods(query, NOW)
    noons = [datetime.fromisoformat(f"{day}T12:00Z").timestamp() for day in (inside, outside)]
    assert [period.start <= noon < period.end for noon in noons] == [True, False]


@pytest.mark.parametrize("query", ["it may fail", "port 2024", "2024-13-01", "30 February", "march on"])
def test_other_words_and_numbers_are_no_periods(query):
    assert periods(query, NOW) == []
