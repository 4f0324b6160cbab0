"""Other memory servers' stores and exports, from the file to the saved memory."""

import json
import sqlite3
from contextlib import closing

import pytest

from hub import importers
from hub.importers.source import Source
from tests.support.machine import files_holding

MAY, JUNE = "2025-05-01T10:00:00+00:00", "2025-06-01T10:00:00+00:00"


def bring(hub, file, content=None):
    if content is not None:
        file.write_text(content if isinstance(content, str) else json.dumps(content))
    _, reading = importers.read(Source(file.name, path=str(file)))
    reply = hub.owner("import.records", items=[item for _, item in reading.records], origin=file.name)
    return [hub.owner.get(result["id"]) for result in reply["results"]]


def table(connection, name, *rows):
    names = list(dict.fromkeys(key for row in rows for key in row))
    connection.execute(f"CREATE TABLE {name} ({', '.join(names)})")
    marks = ", ".join("?" * len(names))
    connection.executemany(
        f"INSERT INTO {name} VALUES ({marks})", [list(map(row.get, names)) for row in rows]
    )
    connection.commit()


def lodis(id, content, **more):
    return {"id": id, "content": content, "learned_at": MAY, "domain": "work", **more}


def test_a_live_lodis_store_is_read_whole_and_left_untouched(hub, scratch):
    folder = scratch / "lodis"
    folder.mkdir()
    with closing(sqlite3.connect(folder / "lodis.db")) as live:
        live.execute("PRAGMA journal_mode = WAL")
        table(
            live,
            "memories",
            lodis(
                "a",
                "Mira leads",
                source_agent_name="Claude Code",
                entity_type="person",
                confidence=0.6,
                expires_at="2999-01-01",
            ),
            lodis("b", "Has asthma", source_agent_name="Owner", domain="health"),
            lodis("c", "A withdrawn remark", deleted_at=JUNE),
            lodis(
                "d", "Shipped refunds", entity_type="snippet", structured_data='{"snippet_type": "shipped"}'
            ),
        )
        links = [
            {"source_memory_id": "a", "target_memory_id": to, "relationship": "learned-together"}
            for to in "bc"
        ]
        table(live, "memory_connections", *links)
        table(live, "sensitive_domains", {"domain": "health"})
        before = {file.name: (file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir()}
        mira, asthma, event = bring(hub, folder / "lodis.db")
        assert before == {
            file.name: (file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir()
        }
    assert (mira["agent"], mira["type"], mira["created_at"], mira["origin"]) == (
        "claude-code",
        "person",
        MAY,
        "lodis.db",
    )
    assert mira["expires_at"].startswith("2999")
    assert mira["confidence"] <= 0.6
    assert mira["links"] == [{"from": mira["id"], "to": asthma["id"], "relation": "learned_together"}]
    assert (asthma["agent"], asthma["private"]) == ("imported", True)
    assert (event["type"], event["data"]["kind"]) == ("progress", "shipped")
    assert files_holding(hub.folder, "withdrawn") == []
    hub.owner("unlink", links=[{"from": mira["id"], "to": asthma["id"]}])
    assert "links" not in bring(hub, folder / "lodis.db")[0]
    assert [file.name for file in folder.iterdir()] == ["lodis.db"]


def test_sugars_store_and_its_export_are_the_same_memories(hub, scratch):
    row = {"id": "1", "content": "OOM above 200 pages", "created_at": MAY}
    about = {"tags": ["pdf"], "file_paths": ["src/pdf.py"]}
    with closing(sqlite3.connect(scratch / "memory.db")) as store:
        table(store, "memory_entries", {**row, "memory_type": "error_pattern", "metadata": json.dumps(about)})
    (one,) = bring(hub, scratch / "memory.db")
    assert (one["type"], one["tags"], one["files"], one["agent"]) == (
        "error_pattern",
        ["pdf"],
        ["src/pdf.py"],
        "sugar",
    )
    assert "expires_at" not in one
    assert bring(hub, scratch / "a.json", {"error_patterns": [row], "preferences": []})[0]["id"] == one["id"]


def test_supersession_survives_and_past_queries_do_not(hub, scratch):
    about = {"superseded_by": "new", "access_queries": [{"query": "a private question"}]}
    rows = [
        {"content": "The cap is 600", "content_hash": "old", "created_at": MAY, "metadata": about},
        {"content": "The cap is 900", "content_hash": "new", "created_at": JUNE},
        {
            "content": "The cap is 1",
            "content_hash": "x",
            "created_at": MAY,
            "metadata": {"superseded_by": "gone"},
        },
    ]
    old, new, _ = bring(hub, scratch / "a.json", {"export_metadata": {}, "memories": rows})
    assert (old["superseded_by"], old["valid_to"]) == (new["id"], JUNE)
    assert hub.owner.listed() == ["The cap is 900"]
    assert files_holding(hub.folder, "private question") == []
    hub.owner("restore", ids=[old["id"]])
    assert "superseded_by" not in bring(hub, scratch / "a.json")[0]


def test_mcp_memory_services_store(hub, scratch):
    about = json.dumps({"agent_id": "cursor", "access_queries": [{"query": "a private question"}]})
    rows = [
        {"content_hash": "a", "content": "Use Celery", "tags": "jobs,py", "memory_type": "decision"},
        {"content_hash": "b", "content": "Jobs retry twice", "metadata": about},
        {"content_hash": "c", "content": "A withdrawn remark", "deleted_at": 1748772000.0},
    ]
    # It stores a link that holds both ways twice.
    links = [{"source_hash": a, "target_hash": b, "relationship_type": "related"} for a, b in ("ab", "ba")]
    with closing(sqlite3.connect(scratch / "sqlite_vec.db")) as store:
        table(store, "memories", *({**row, "created_at": 1746093600.0} for row in rows))
        table(store, "memory_graph", *links)
    celery, retry = bring(hub, scratch / "sqlite_vec.db")
    assert (celery["type"], celery["tags"], celery["created_at"]) == ("decision", ["jobs", "py"], MAY)
    assert (celery["agent"], retry["agent"]) == ("mcp-memory-service", "cursor")
    assert celery["links"] == [{"from": celery["id"], "to": retry["id"], "relation": "related"}]
    assert files_holding(hub.folder, "withdrawn") == files_holding(hub.folder, "private question") == []


def test_cherrydocs(hub, scratch):
    rows = [
        {"memory_id": "a", "summary": "Use Celery", "status": "superseded"},
        {
            "memory_id": "b",
            "summary": "Use Dramatiq",
            "rationale": "Simpler",
            "kind": "decision",
            "supersedes": ["a"],
            "branch": "jobs",
        },
    ]
    old, new = bring(hub, scratch / "a.json", rows)
    assert (old["superseded_by"], new["detail"], new["type"], new["branch"]) == (
        new["id"],
        "Simpler",
        "decision",
        "jobs",
    )


def test_the_official_servers_graph(hub, scratch):
    rows = [
        {"type": "entity", "name": "Mira", "entityType": "person", "observations": ["Likes tea"]},
        {"type": "entity", "name": "Acme", "entityType": "company", "observations": []},
        {"type": "relation", "from": "Mira", "to": "Acme", "relationType": "works_at"},
    ]
    mira, acme, works = bring(hub, scratch / "memory.json", "\n".join(map(json.dumps, rows)))
    assert (mira["content"], mira["entity"], acme["type"]) == ("Mira: Likes tea", "Mira", "organization")
    assert (works["content"], works["links"][0]["to"]) == ("Mira works at Acme", acme["id"])


@pytest.mark.hosted
def test_links_reach_across_batches(machine):
    rows = [lodis(f"m{number}", f"Note {number}") for number in range(260)]
    rows[0]["superseded_by"] = "m259"
    file = machine.home / "lodis.json"
    file.write_text(json.dumps({"exportedAt": MAY, "memories": rows}))
    assert machine.json("import", file)["imported"] == 260
    assert machine.json("list")["total"] == 259


ENTITY = json.dumps({"type": "entity", "name": "Mira", "entityType": "bug", "observations": ["Reviews"]})


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("memory.jsonl", f'{ENTITY}\n{{"type": "relation", "from": "A", "to": "B"}}', "line 2"),
        ("memory.json", f'{{"type": "entity", "name": "Cut sh\n{ENTITY}', "line 1"),
        ("memory.jsonl", f'{{"type": "entity"}}\n\n{ENTITY}', "line 1"),
        ("memory.jsonl", f"{ENTITY}\n7", "line 2"),
        ("a.jsonl", '// Mine\n{"content": "A",}\n{"content": "b', "line 3"),
        ("a.csv", "content,type\nOne, two,fact\nThree,fact", "line 2"),
        ("a.json", '{"export_metadata": {}, "memories": [null, {"content": "A"}]}', "record 1"),
        (
            "a.json",
            '{"exportedAt": 1, "memories": [{"id": "a", "content": "A", "learned_at": 1}, {}]}',
            "record 2",
        ),
        ("a.json", '[{"summary": "B"}, {"memory_id": "a", "summary": "A"}]', "record 1"),
        ("a.json", '{"exported_at": 1, "observations": [{"id": 1}, {"id": 2, "content": "A"}]}', "record 1"),
    ],
)
def test_a_bad_record_costs_only_itself(name, text, place):
    reading = importers.read(Source(name, data=text.encode()))[1]
    assert (len(reading.records), [at for at, _ in reading.failed]) == (1, [place])


@pytest.mark.hosted
def test_a_record_that_cannot_be_read_is_named_and_the_rest_go_in(machine):
    (machine.home / "memory.jsonl").write_text(f"{ENTITY}\n{ENTITY[:30]}")
    assert "memory.jsonl, line 2: It is not a whole JSON object." in machine.error("import", "memory.jsonl")
    assert machine.contents("list") == ["Mira: Reviews"]


def test_only_the_source_gives_an_expiry(hub, scratch):
    [bug] = bring(hub, scratch / "memory.jsonl", ENTITY)
    rows = [{"content": "A", "type": "research"}, {"content": "B", "type": "research", "ttl": "3d"}]
    assert ["expires_at" in one for one in (bug, *bring(hub, scratch / "a.json", rows))] == [
        False,
        False,
        True,
    ]


def test_engrams_store_and_its_export_are_the_same_memories(hub, scratch):
    first = {"id": 1, "session_id": "s", "type": "decision", "title": "Queue", "content": "It is Postgres."}
    first |= {"scope": "project", "created_at": "2026-04-02 10:00:00"}
    rows = [
        first,
        {**first, "id": 2, "scope": "personal", "type": "bugfix"},
        {**first, "id": 3, "deleted_at": MAY},
    ]
    session = {"id": "s", "project": "orchard"}
    export = {"exported_at": MAY, "sessions": [session], "observations": rows, "prompts": None}
    ours, personal = bring(hub, scratch / "engram-export.json", export)
    assert (ours["content"], ours["type"], ours["project"]) == (
        "Queue\nIt is Postgres.",
        "decision",
        "orchard",
    )
    assert (ours["created_at"][:16], ours["ref"]) == ("2026-04-02T10:00", "engram:1")
    assert (personal["project"], personal["type"], "expires_at" in personal) == (None, "error_pattern", False)
    with closing(sqlite3.connect(scratch / "engram.db")) as store:
        table(store, "observations", *rows)
        table(store, "sessions", session)
    assert [one["id"] for one in bring(hub, scratch / "engram.db")] == [ours["id"], personal["id"]]


def test_the_dashboards_export_leaves_past_queries_behind(hub, scratch):
    row = {
        "content": "It jams",
        "content_hash": "b2",
        "metadata": {"access_queries": [{"query": "my bonus"}]},
    }
    export = {"export_date": MAY, "total_memories": 1, "exported_memories": 1, "memories": [row]}
    assert bring(hub, scratch / "export.json", export)[0]["ref"] == "mcp-memory-service:b2"
    assert files_holding(hub.folder, "my bonus") == []


def test_an_unclosed_private_tag_is_named(hub):
    text = "Sign it.\n\n<private> My pay\n\nShip on Mondays."
    reply = hub.owner("import.text", text=text, source="CLAUDE.md")
    assert "Line 3 of CLAUDE.md opens <private> and never closes it" in " ".join(reply["notes"])
    assert files_holding(hub.folder, "My pay") == []
