"""Files that are damaged, odd or larger than they look. Those that need to be large are in test_limits.py."""

import json
import os
import sqlite3
import zipfile
from contextlib import closing

import pytest

from hub import importers
from hub.errors import InvalidInput
from hub.home import config
from hub.importers import outline, source
from hub.importers.source import Source

TURN = {"type": "user", "sessionId": "s", "uuid": "u", "parentUuid": None, "timestamp": "2025-05-01T10:00Z"}


def read(name, text):
    return importers.read(Source(name, data=text.encode()))[1]


def read_file(path):
    return importers.read(Source(path.name, path=str(path)))[1]


def contents(reading):
    return [item["content"] for _, item in reading.records]


def store(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def test_an_edited_export_is_not_taken_for_a_list_of_memories(hub):
    hub.owner.write("We use pnpm")
    with pytest.raises(InvalidInput, match="is a hub export that was edited"):
        read("a.jsonl", f"// From the laptop\n{hub.export().decode()}")


def test_nan_is_a_missing_value_and_infinity_fails_only_its_record(hub):
    text = '[{"content": "Tea", "confidence": NaN}, {"content": "Rum", "confidence": Infinity}]'
    items = [item for _, item in read("a.json", text).records]
    assert "`confidence`" in hub.owner("import.records", items=items, origin="a.json")["results"][1]["error"]
    assert hub.owner.listed() == ["Tea"]


def test_braces_in_a_git_alias_are_text():
    assert contents(read(".gitconfig", '[alias]\nup = log @{u}\n[alias "{x}"]\na = b\n'))[0] == (
        "The user's alias `git up` runs `git log @{u}`"
    )


@pytest.mark.parametrize("moment", ["9" * 400, "1e308", "never"])
def test_a_message_with_an_impossible_time_is_skipped_alone(scratch, moment):
    rows = [{**TURN, "message": {"content": "Hi"}}, {**TURN, "uuid": "v", "message": {"content": "Ho"}}]
    rows[1]["timestamp"] = moment
    (scratch / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert read_file(scratch / "a.jsonl").skipped["messages of an unknown shape"] == 1


def test_a_databases_own_sql_is_not_run(scratch):
    endless = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i AS content_hash FROM n"
    with pytest.raises(InvalidInput, match="holds no memories"):
        read_file(store(scratch / "a.db", f"CREATE VIEW memories AS {endless}"))
    script = """CREATE TABLE memories (content_hash, content); INSERT INTO memories VALUES ('a', 'Tea');
        ALTER TABLE memories ADD tags AS ('computed')"""
    [(_, item)] = read_file(store(scratch / "b.db", script)).records
    assert (item["content"], item.get("tags")) == ("Tea", None)


def test_a_database_with_an_impossible_length_is_refused(scratch):
    path = store(scratch / "a.db", "PRAGMA page_size = 512; CREATE TABLE memories (content_hash)")
    data = bytearray(path.read_bytes())
    # The schema's first row is moved to where its length is spelt.
    data[105:107] = data[108:110] = (200).to_bytes(2)
    data[200:208] = b"\xff" * 5 + b"h\n)"
    path.write_bytes(data)
    with pytest.raises(InvalidInput, match="Cannot read the database"):
        read_file(path)


def test_an_archive_that_could_hide_its_size_is_not_unpacked(scratch):
    with zipfile.ZipFile(scratch / "a.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("memory.json", '["Likes tea"]')
    with pytest.raises(InvalidInput, match="not packed as"):
        read_file(scratch / "a.zip")


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.jsonl", '{"content": "a"}\n' * 11 + "{broken"), ("a.csv", "content\n" + "a\n" * 50 + '"open')],
)
def test_records_are_counted_before_the_end_of_the_file(monkeypatch, name, text):
    monkeypatch.setattr(source, "MAX_RECORDS", 10)
    with pytest.raises(InvalidInput, match="more than 10 records"):
        read(name, text)


def test_markdown_is_counted_while_it_is_parsed(monkeypatch):
    monkeypatch.setattr(outline, "MAX_TOKENS", 100)
    with pytest.raises(InvalidInput, match="100 Markdown tokens"):
        read("a.md", "- Use tabs\n" * 30 + "\n" + ">" * 100 + " a")


def test_a_long_column_title_is_not_repeated_whole():
    rows = contents(read("a.md", f"| {'long ' * 2000} |\n|---|\n| Use tabs |\n| Use pnpm |\n"))
    assert [(len(row) < 300, row[-4:]) for row in rows] == [(True, "tabs"), (True, "pnpm")]


def test_pasted_text_cannot_multiply_itself(hub):
    entity = {"type": "entity", "name": "n" * 5000, "entityType": "person", "observations": ["a"] * 1000}
    assert "repeats a long heading or name" in hub.agent("cursor").tool(
        "memory_import", text=json.dumps(entity)
    )
    assert hub.owner.listed() == []


@pytest.mark.skipif(os.name == "nt", reason="named pipes are not files there")
def test_a_pipe_in_place_of_a_file_is_not_waited_for(scratch):
    os.mkfifo(scratch / config.FILE)
    with pytest.raises(InvalidInput, match="is a pipe"):
        config.load(str(scratch))
    os.mkfifo(scratch / "a.db-wal")
    script = "CREATE TABLE memories AS SELECT 'a' AS content_hash, 'Tea' AS content"
    store(scratch / "b.db", script).rename(scratch / "a.db")
    assert contents(read_file(scratch / "a.db")) == ["Tea"]
