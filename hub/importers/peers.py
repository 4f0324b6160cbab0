"""The stores and exports of other memory servers."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from hub.errors import InvalidInput
from hub.importers import database, kinds
from hub.importers.source import MISSHAPEN, Format, Json, Reading, Source, embedded, numbered
from hub.vocabulary import GLOBAL, PROGRESS_KINDS, SOURCES

_DELETED = "deleted there"
# Of its script's export, and of its dashboard's.
_SERVICE_MARKS = frozenset({"export_metadata", "exported_memories"})
_SUGAR_SECTIONS = ("recent_decisions", "preferences", "error_patterns", "file_context", "guidelines")


def _add(reading: Reading, place: str, peer: str, id: object, /, author: object = None, **item: Any) -> None:
    """The peer's id is the `ref`, so that its store and its export give the same memories."""
    reading.add(
        place, key=id, ref=id and f"{peer}:{id}", origin_agent=author or peer, own_expiry=True, **item
    )


def _end_orphans(reading: Reading) -> Reading:
    """What was superseded is over, even if its successor is not in the file."""
    keys = {item.get("key") for _, item in reading.records}
    for _, item in reading.records:
        if "superseded_by" in item and item["superseded_by"] not in keys:
            del item["superseded_by"]
            item.setdefault("valid_to", item.get("created_at", "now"))
    return reading


def _store(source: Source) -> Reading:
    with database.opened(source) as table:
        if entries := table("memory_entries"):
            return _sugar(entries)
        rows = table("memories")
        if rows and "learned_at" in rows[0]:
            closed = {row["domain"] for row in table("sensitive_domains")}
            reading = _lodis(rows, table("memory_connections"), closed)
            if any(not row["can_read"] for row in table("agent_permissions")):
                reading.notes.append(
                    "Lodis kept some agents from reading some domains. Those rules are not imported: "
                    "set them again with `hub permissions set`."
                )
            return reading
        if rows and "content_hash" in rows[0]:
            return _memory_service(rows, table("memory_graph"))
        if (rows := table("observations")) and rows[0].keys() >= {"session_id", "title", "content"}:
            return _engram(rows, table("sessions"), table("user_prompts"))
    raise InvalidInput(
        f"{source.name} holds no memories of Sugar, Lodis, engram or mcp-memory-service.",
        "For another tool, import its export as JSON or CSV.",
    )


def _sugar(rows: list[Json]) -> Reading:
    reading = Reading()
    for place, row in numbered(rows):
        with reading.record(place):
            about, kind = embedded(row.get("metadata")), row.get("memory_type") or row.get("type")
            _add(
                reading,
                place,
                "sugar",
                row.get("id"),
                content=row["content"],
                type=kinds.type_of(kind),
                tags=[*_tags(about.get("tags")), *kinds.leftover(kind)],
                files=about.get("file_paths"),
                data={"importance": row["importance"]} if row.get("importance") not in (None, 1) else None,
                created_at=row.get("created_at"),
                expires_at=row.get("expires_at"),
            )
    return reading


def _sugar_digest(source: Source) -> Reading:
    reading = _sugar([row for rows in source.document.values() if isinstance(rows, list) for row in rows])
    reading.notes.append("Sugar's export is only a digest. Import .sugar/memory.db to get everything.")
    return reading


def _lodis(rows: list[Json], connections: list[Json], closed: set[str]) -> Reading:
    reading = Reading()
    links: dict[str, list[Json]] = defaultdict(list)
    for number, one in enumerate(connections, 1):
        with reading.record(f"connection {number}"):
            relation = kinds.relation_of(one.get("relationship"))
            links[one["source_memory_id"]].append({"to": one["target_memory_id"], "relation": relation})
    for place, row in numbered(rows):
        with reading.record(place):
            if row.get("deleted_at"):
                reading.skipped[_DELETED] += 1
                continue
            data, kind = embedded(row.get("structured_data")), row.get("entity_type")
            is_event = data.get("snippet_type") in PROGRESS_KINDS
            if is_event and data.get("linked_goal_id"):
                links[row["id"]].append({"to": data["linked_goal_id"], "relation": "part_of"})
            _add(
                reading,
                place,
                "lodis",
                row["id"],
                author=row.get("source_agent_name") or row.get("source_agent_id"),
                content=row["content"],
                type="progress" if is_event else kinds.type_of(kind),
                tags=kinds.leftover(kind),
                entity=None if is_event else row.get("entity_name"),
                data={**data, "kind": data["snippet_type"]} if is_event else data,
                source=row["source_type"] if row.get("source_type") in SOURCES else "observed",
                permanence="archived" if row.get("archived_at") else row.get("permanence"),
                private=row.get("domain") in closed or None,
                created_at=(is_event and data.get("event_timestamp")) or row.get("learned_at"),
                links=links[row["id"]],
                **{name: row.get(name) for name in ("detail", "domain", "confidence", "expires_at")},
                **{name: row.get(name) for name in ("valid_from", "valid_to", "superseded_by")},
            )
    if any("private" in item for _, item in reading.records):
        reading.notes.append("Memories in Lodis's sensitive domains are private here.")
    return _end_orphans(reading)


def _is_lodis_export(source: Source) -> bool:
    rows = source.document.get("memories", [{}]) if "exportedAt" in source.document else [{}]
    return not rows or any(isinstance(row, dict) and "learned_at" in row for row in rows)


def _lodis_export(source: Source) -> Reading:
    document = source.document
    reading = _lodis(document["memories"], document.get("connections") or [], set())
    if embedded(document.get("pagination")).get("hasMore"):
        reading.notes.append("This is one page of a Lodis export. Import the others too, or lodis.db.")
    return reading


def _memory_service(rows: list[Json], edges: list[Json]) -> Reading:
    reading = Reading()
    links: dict[str, list[Json]] = defaultdict(list)
    seen = set()
    for edge in edges:
        start, end = edge["source_hash"], edge["target_hash"]
        relation = kinds.relation_of(edge.get("relationship_type"))
        # It stores a link that holds both ways twice.
        if (end, start, relation) not in seen:
            seen.add((start, end, relation))
            links[start].append({"to": end, "relation": relation})
    for place, row in numbered(rows):
        with reading.record(place):
            # The rest of the metadata, which holds the user's past queries, stays behind.
            about, kind = embedded(row.get("metadata")), row.get("memory_type")
            if row.get("deleted_at") or about.get("deleted_at"):
                reading.skipped[_DELETED] += 1
                continue
            _add(
                reading,
                place,
                "mcp-memory-service",
                row.get("content_hash"),
                author=about.get("agent_id"),
                content=row["content"],
                type=kinds.type_of(kind),
                tags=[*_tags(row.get("tags")), *kinds.leftover(kind)],
                session=about.get("conversation_id"),
                created_at=row.get("created_at") or row.get("created_at_iso"),
                superseded_by=row.get("superseded_by") or about.get("superseded_by"),
                links=links.get(row.get("content_hash", "")),
            )
    return _end_orphans(reading)


def _engram(rows: list[Json], sessions: list[Json], prompts: list[Json]) -> Reading:
    reading = Reading()
    projects = {str(one.get("id")): one.get("project") for one in sessions if isinstance(one, dict)}
    if prompts:
        reading.skipped["raw prompts, not memories"] = len(prompts)
    for place, row in numbered(rows):
        with reading.record(place):
            if row.get("deleted_at"):
                reading.skipped[_DELETED] += 1
                continue
            title, text, kind = (row.get("title") or "").strip(), row["content"], row.get("type")
            project = row.get("project") or projects.get(str(row.get("session_id")))
            _add(
                reading,
                place,
                "engram",
                row.get("id") and str(row["id"]),
                content=text if text.startswith(title) else f"{title}\n{text}".strip(),
                type=kinds.type_of(kind),
                tags=[*filter(None, [row.get("topic_key")]), *kinds.leftover(kind != "manual" and kind)],
                project=GLOBAL if row.get("scope") == "personal" else project,
                session=row.get("session_id"),
                created_at=row.get("created_at"),
            )
    return reading


def _cherry(source: Source) -> Reading:
    reading = Reading()
    successors = {}
    for _, row in source.rows:
        # The next loop reports it.
        with suppress(*MISSHAPEN):
            successors.update(dict.fromkeys(row.get("supersedes") or (), row["memory_id"]))
    for place, row in source.rows:
        with reading.record(place):
            status, id = row.get("status"), row["memory_id"]
            if status == "deleted":
                reading.skipped[_DELETED] += 1
                continue
            successor = row.get("superseded_by") or successors.get(id)
            doubts = [status] if status in ("tentative", "stale", "contradicted") else []
            _add(
                reading,
                place,
                "cherrydocs",
                id,
                content=row["summary"],
                detail=row.get("rationale"),
                type=kinds.type_of(row.get("kind")),
                tags=[*doubts, *kinds.leftover(row.get("kind"))],
                source="inferred",
                permanence="archived" if status == "archived" else None,
                session=row.get("session_id"),
                superseded_by=successor,
                valid_to=row.get("updated_at", "now") if status == "superseded" and not successor else None,
                **{name: row.get(name) for name in ("confidence", "files", "branch", "commit", "created_at")},
            )
    return _end_orphans(reading)


def _cherry_capture(source: Source) -> Reading:
    reading = Reading(notes=["CherryDocs keeps its memories in its `promoted` folder. Import that."])
    reading.skipped["raw session events, not memories"] = len(source.rows)
    return reading


def _graph_rows(source: Source) -> list[tuple[str, Json]]:
    if "entities" in source.document:
        return numbered([*source.document["entities"], *source.document.get("relations", ())])
    return source.rows


def _is_graph(source: Source) -> bool:
    is_reply = source.document.keys() >= {"entities", "relations"}
    return is_reply or source.starts_with("entityType") or source.starts_with("relationType")


def _graph(source: Source) -> Reading:
    """An entity's first memory stands for it. A relation is a sentence too, so that it can be found."""
    reading = Reading()
    for place, row in _graph_rows(source):
        with reading.record(place):
            if "relationType" in row or row.get("type") == "relation":
                verb = row["relationType"].replace("_", " ")
                reading.add(
                    place,
                    content=f"{row['from']} {verb} {row['to']}",
                    entity=row["from"],
                    origin_agent="mcp-memory",
                    links=[{"to": row["to"], "relation": kinds.relation_of(verb)}],
                )
                continue
            name, kind = row["name"], row.get("entityType")
            if not name:
                raise KeyError("name")
            observations = row.get("observations") or []
            observations = [observations] if isinstance(observations, str) else observations
            if not isinstance(observations, list) or any(
                isinstance(one, dict | list) for one in observations
            ):
                raise TypeError
            texts = (f"{name}: {one}" for one in observations) if observations else [f"{name} ({kind})"]
            for number, text in enumerate(texts):
                reading.add(
                    place,
                    key=None if number else name,
                    content=text,
                    entity=name,
                    type=kinds.type_of(kind),
                    tags=kinds.leftover(kind),
                    origin_agent="mcp-memory",
                )
    return reading


def _tags(value: Any) -> list[str]:
    return value.split(",") if isinstance(value, str) else list(value or ())


STORE = Format("memory store", database.is_database, _store)
EXPORTS = (
    Format("Lodis export", _is_lodis_export, _lodis_export),
    Format(
        "mcp-memory-service export",
        lambda one: "memories" in one.document and not _SERVICE_MARKS.isdisjoint(one.document),
        lambda one: _memory_service(one.document["memories"], []),
    ),
    Format(
        "engram export",
        lambda one: one.document.keys() >= {"exported_at", "observations"},
        lambda one: _engram(
            *(one.document.get(name) or [] for name in ("observations", "sessions", "prompts"))
        ),
    ),
    Format("Sugar export", lambda one: len(one.document.keys() & _SUGAR_SECTIONS) > 1, _sugar_digest),
    Format("CherryDocs memories", lambda one: one.starts_with("memory_id", "summary"), _cherry),
    Format("CherryDocs capture", lambda one: one.starts_with("session_id", "event_type"), _cherry_capture),
    Format("MCP memory server graph", _is_graph, _graph),
)
