import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hub.text.terms import identifiers, index_terms, query_terms


@pytest.mark.parametrize(
    ("note", "query"),
    [
        ("It won’t build", "won't"),
        ("NOT is an operator", "NOT"),
        ("Deploying the services", "deployed service"),
        ("Maria's laptop", "maria"),
        ("see /srv/app/src/db/pool.py:42", "src/db/pool.py"),
        (r"see src\db\pool.py", "pool.py"),
        ("the pre-push hook", "pre-push"),
        ("use std::vector<int>", "std::vector"),
        ("written in C++17", "C++"),
        ("call get_user_id()", "getUserId"),
        ("call parseHTTPResponse", "http response"),
        ("set MAX_RETRY_COUNT", "retry"),
        ("runs on Node.js", "nodejs"),
        ("we use PostgreSQL", "postgresql"),
        ("needs python3", "python"),
        ("Café in Łódź, Straße", "cafe lodz strasse"),
        ("cafe\u0301", "café"),
        ("ＲＥＤＩＳ", "redis"),
        ("我们用redis做缓存", "缓存 redis"),
        ("我的猫很可爱", "猫"),
        ("本番環境へのデプロイ", "デプロイ"),
        ("배포는 화요일에", "배포"),
        ("Резервные КОПИИ", "копии"),
        ("हिन्दी में लिखें", "हिन्दी"),
        ("สำรองข้อมูลทุกวัน", "ข้อมูล"),
    ],
)
def test_a_note_holds_every_term_of_its_query(note, query):
    assert query_terms(query)
    assert set(query_terms(query)) <= set(index_terms(note))


@pytest.mark.parametrize(
    ("one", "other"),
    [("C++", "C#"), ("C++", "C"), ("3.12", "3.1.2"), ("get_user", "get_users"), ("OPS-12", "OPS-123")],
)
def test_near_names_stay_apart(one, other):
    assert not set(query_terms(one)) <= set(index_terms(other))


def test_queries_drop_stop_words_and_repeats_but_notes_keep_them():
    assert query_terms("What is the cache of the cache?") == ["cach"]
    assert index_terms("the cache, the cache") == ["the", "cach", "the", "cach"]
    assert query_terms('"') == []


def test_identifiers_are_told_from_words():
    text = "Fix OPS-42, e.g. the well-known E0502 in src/a.py and getUser"
    assert identifiers(text) == ["ops42", "e0502", "srcapy", "getuser"]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text() | st.text("aB1_-./\\:@'+# é中"))
def test_fts5_reads_back_the_same_terms(text):
    terms = index_terms(text)
    assert set(query_terms(text)) | set(identifiers(text)) <= set(terms)
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("create virtual table notes using fts5(terms, tokenize=ascii)")
        db.execute("create virtual table words using fts5vocab(notes, instance)")
        db.execute("insert into notes values (?)", (" ".join(terms),))
        assert [term for (term,) in db.execute("select term from words order by offset")] == terms


def test_blobs_make_short_terms():
    assert max(map(len, index_terms("a1/" * 5_000 + " " + "f" * 50_000))) <= 120


def test_threads_share_the_stemmer():
    texts = [f"{'xy' * size}{letter}ating" for size in range(21, 40) for letter in "bcdfg"]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(index_terms, texts)) == [index_terms(text) for text in texts]
