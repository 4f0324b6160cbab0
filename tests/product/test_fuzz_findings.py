"""Inputs that once crashed, stalled or misled a reader. Those that need to be large are in test_limits.py."""

import gzip
import json
import os
import sqlite3
import struct
import time
import zipfile
from contextlib import closing
from unicodedata import normalize

import pytest

from hub import importers
from hub.errors import InvalidInput
from hub.gate import call
from hub.home import config
from hub.importers import outline, source
from hub.importers.source import Source
from hub.scrub import Scrubber
from hub.sessions import spool
from hub.setup.install.document import Document
from hub.sync import bundle
from hub.text import textfile

DEEP_TOML = ["a = " + "[" * 5000, "a." * 5000 + "a = 1", "a = " + "[" * 40 + "]" * 40]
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


def test_a_bundle_unpacks_no_further_than_it_claims():
    packed = gzip.compress(bytes(100_000))
    assert bundle._inflate(packed) == bytes(100_000)
    with pytest.raises(InvalidInput, match="damaged"):
        bundle._inflate(packed + struct.pack("<I", 9))


def test_a_deep_entry_is_refused_whole(hub):
    hub.owner.write("We use pnpm")
    header, *entries = map(json.loads, hub.export().splitlines())
    entries[-1]["body"]["later"] = json.loads("[" * 200 + "]" * 200)
    with pytest.raises(InvalidInput, match="nested too deeply"):
        hub.merge("\n".join(map(json.dumps, [header, *entries])).encode())


@pytest.mark.parametrize("moment", ["9999-12-31T23:59:59-23:59", "0001-01-01T00:00:00+23:59"])
def test_an_entry_with_a_time_that_cannot_be_shown_is_refused(hubs, moment):
    here, there = hubs(), hubs()
    there.owner.write("We use pnpm")
    rows = list(map(json.loads, there.export().splitlines()))
    next(row for row in rows if row.get("slot") == "content")["body"]["valid_to"] = moment
    with pytest.raises(InvalidInput, match="not a valid entry"):
        here.merge("\n".join(map(json.dumps, rows)).encode())
    assert here.owner.listed(include_inactive=True) == []


def test_a_revision_that_is_blank_without_an_erasure_is_passed_over(hubs):
    here, there = hubs(), hubs()
    id = there.agent("cursor").write("We use npm")
    there.agent("cursor")("correct", id=id, content="We use pnpm")
    rows = list(map(json.loads, there.export().splitlines()))
    next(row for row in rows if row.get("slot") == "content")["body"] = None
    here.merge("\n".join(map(json.dumps, rows)).encode())
    [shown] = here.owner("get", ids=[id], history=True)["memories"]
    assert [event["content"] for event in shown["history"]] == ["We use pnpm"]
    here.owner("revert", agent="cursor")
    assert here.owner.listed() == []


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


@pytest.mark.parametrize("text", DEEP_TOML, ids=["list", "key", "valid"])
def test_each_reader_of_toml_bounds_its_nesting(scratch, text):
    (scratch / config.FILE).write_text(text)
    readers = (config.load, spool._settings, Scrubber.load, lambda _: Document("a.toml", text.encode()))
    for reader in readers:
        with pytest.raises(InvalidInput, match="nested more than 32 deep"):
            reader(str(scratch))


def test_a_deep_preset_is_refused(machine):
    (machine.home / "mine.toml").write_text(DEEP_TOML[1])
    assert "nested more than 32 deep" in machine.error("permissions", "apply", "mine.toml")


def test_a_clients_json_that_is_too_deep_to_edit_is_refused_when_read():
    with pytest.raises(InvalidInput, match="too deeply"):
        Document("mcp.json", b'{"a":' * 500 + b"1" + b"}" * 500)


def test_lines_keep_their_numbers():
    assert list(textfile.lines("\n a\n\n\nb\u2028c\n")) == [(2, "a"), (5, "b\u2028c")]


def test_a_scrubber_with_no_keywords_works():
    assert Scrubber([], {}, []).scrub("key%41 a").text == "key%41 a"


@pytest.mark.parametrize("saved", ["NFC", "NFD"])
@pytest.mark.parametrize("written", ["NFC", "NFD"])
def test_a_scrub_rule_matches_an_accent_however_it_is_encoded(scratch, saved, written):
    rule = "[[rule]]\nkind = 'client'\npattern = 'Müller [0-9é]+'\nkeywords = 'müller'\nmatch = 'Müller 1'"
    (scratch / "mine.toml").write_text(normalize(saved, rule), encoding="utf-8")
    text = normalize(written, "Ask Müller 12, not Muller 12")
    assert Scrubber.load(str(scratch)).scrub(text).text == "Ask [REDACTED:client], not Muller 12"


def test_scrubbing_stops_when_its_time_is_spent(hub, monkeypatch):
    """On a clock that each look at it moves on, so that the machine's speed plays no part."""
    ticks = iter(range(10**9))
    monkeypatch.setattr(time, "thread_time", lambda: next(ticks) * call.MAX_SECONDS / 1000)
    assert "to check for secrets" in hub.owner.error("remember", content="token:%41" * 2000)
    # The items of a batch share one allowance.
    items = [f"{'token:%41' * 10} {number}" for number in range(100)]
    results = hub.owner("upload", items=items, dry_run=True)["results"]
    assert "error" not in results[0]
    assert "to check for secrets" in results[-1]["error"]
    assert hub.owner.listed() == []


def test_a_session_name_that_no_database_can_hold_is_mended(hub):
    id = hub.agent("cursor", session="a\ud800\0").write("We use pnpm")
    assert hub.owner.get(id)["session"] == "a\ufffd\ufffd"


def test_the_relay_outlives_a_bad_id_and_a_bad_root(machine):
    wire = machine.wire("cursor")
    for id in (b"[Infinity]", b"NaN", b"1e999"):
        wire.send(b'{"id": %s, "method": "ping"}' % id)
        reply = wire.receive()
        assert (reply.get("id"), reply["error"]["code"]) == (None, -32600)
    wire.send({"id": "hub-roots", "result": {"roots": [{"uri": "file://["}]}})
    assert wire.ask("ping")["result"] == {}
