"""The MCP tools. Schemas are flat, with no unions or defaults, because clients rewrite or drop those."""

from typing import Any, NamedTuple

from hub.vocabulary import PERMANENCE, PROGRESS_KINDS, RELATIONS, SOURCES, TYPES

Json = dict[str, Any]


class Tool(NamedTuple):
    name: str
    description: str
    properties: Json
    required: tuple[str, ...]
    # The operation behind the tool, or one for each value of its `action` argument.
    operations: str | dict[str, str]
    writes: bool = False
    profile: str = "core"

    def listing(self) -> Json:
        schema = {"type": "object", "properties": {**self.properties, "format": _choice(("text", "json"))}}
        # Nothing here destroys: forgetting and correcting keep the history.
        hints = {"destructiveHint": False} if self.writes else {"readOnlyHint": True}
        return {
            "name": self.name,
            "description": self.description,
            "inputSchema": {**schema, "required": list(self.required)} if self.required else schema,
            "annotations": {**hints, "openWorldHint": False},
        }


def _field(kind: str, description: str = "") -> Json:
    return {"type": kind, "description": description} if description else {"type": kind}


def _text(description: str = "") -> Json:
    return _field("string", description)


def _texts(description: str = "") -> Json:
    return {**_field("array", description), "items": _text()}


def _choice(values: tuple[str, ...], description: str = "") -> Json:
    return {**_text(description), "enum": list(values)}


def _objects(description: str, **properties: Json) -> Json:
    return {**_field("array", description), "items": {"type": "object", "properties": properties}}


def _actions(
    name: str,
    description: str,
    operations: dict[str, str],
    properties: Json,
    *,
    required: tuple[str, ...] = (),
    writes: bool = False,
    profile: str = "full",
) -> Tool:
    properties = {"action": _choice(tuple(operations)), **properties}
    return Tool(name, description, properties, ("action", *required), operations, writes, profile)


_FILTERS = {
    "project": _text('A name or folder, "global" or "all". Default: this project and global.'),
    "type": _text(),
    "domain": _text(),
    "tags": _texts(),
    "entity": _text(),
    "agent": _text("Who wrote it"),
    "file": _text(),
    "since": _text("A date, or a span such as 7d"),
    "until": _text(),
    "as_of": _text("What was true at this date"),
    "include_inactive": _field("boolean", "Also superseded, expired, archived"),
    "min_confidence": _field("number"),
    "permanence": _choice(PERMANENCE),
}
_NARROWING = {
    name: _FILTERS[name]
    for name in ("project", "type", "domain", "tags", "entity", "agent", "since", "until")
}

TOOLS = (
    Tool(
        "memory_write",
        "Save something that later sessions and the user's other AI tools should know: a decision with its "
        "reason, a preference, a fix that worked. One self-contained fact per call. Secrets are removed.",
        {
            "content": _text("Clear to someone without this conversation"),
            "type": _choice((*TYPES, "checkpoint"), "checkpoint: a handoff, when you stop mid-task"),
            "tags": _texts(),
            "project": _text(
                'A name or folder, or "global" for what holds everywhere. Default: this project.'
            ),
            "detail": _text("Reasons or evidence"),
            "domain": _text("Area, such as work or health"),
            "entity": _text("The person or thing that it is about"),
            "files": _texts("Files that it is about"),
            "source": _choice(SOURCES, "stated: the user said so"),
            "private": _field("boolean", "Hide it from other agents"),
            "ttl": _text("Expiry, such as 30d"),
            "supersedes": _texts("Ids of memories that were true until now"),
            "valid_from": _text("When it became true"),
            "data": _field("object", "For a checkpoint: goal, and the lists done, next, blockers, files"),
        },
        ("content",),
        "remember",
        writes=True,
    ),
    Tool(
        "memory_search",
        "Search the user's lasting memory, by meaning and by keyword. Use it before asking the user, "
        "choosing an approach, or debugging an error that may have been seen before.",
        {"query": _text("A question, keywords or an identifier"), "limit": _field("integer"), **_FILTERS},
        ("query",),
        "search",
    ),
    Tool(
        "memory_get",
        "Read up to 50 memories in full, by id.",
        {
            "ids": _texts(),
            "history": _field("boolean", "Add who changed what"),
            "offset": _field("integer", "Characters to skip in a long one"),
        },
        ("ids",),
        "get",
    ),
    Tool(
        "memory_context",
        "Call this when a task starts. Returns the memories that matter most within a token budget, and "
        "your access level. With no query it is the project's briefing.",
        {
            "query": _text("The task at hand"),
            "token_budget": _field("integer", "Default 2000"),
            "project": _FILTERS["project"],
        },
        (),
        "context",
    ),
    Tool(
        "memory_list",
        "Browse memories, newest first.",
        {
            **_FILTERS,
            "sort": _choice(("recency", "oldest", "confidence")),
            "limit": _field("integer"),
            "offset": _field("integer"),
        },
        (),
        "list",
    ),
    Tool(
        "memory_correct",
        "Replace the text or the labels of a memory that is wrong. The old version stays in its history.",
        {
            "id": _text(),
            "content": _text("The whole corrected text"),
            "detail": _text(),
            "type": _text(),
            "tags": _texts(),
            "domain": _text(),
            "entity": _text(),
            "files": _texts(),
            "clear": _texts("Fields to empty: detail, entity, tags, files, data, ttl"),
        },
        ("id",),
        "correct",
        writes=True,
    ),
    Tool(
        "memory_forget",
        "Hide memories that should no longer be recalled. They can be restored.",
        {"ids": _texts(), "reason": _text()},
        ("ids",),
        "forget",
        writes=True,
    ),
    _actions(
        "memory_feedback",
        "Say how memories held up. confirm: still true. flag: a mistake. useful or noise: rate a search hit. "
        "pin: always matters. archive: keep it out of recall. restore: bring it back. "
        "supersede: replaced by the memory `by`. keep_both: they do not contradict.",
        {
            name: name
            for name in (
                "confirm",
                "flag",
                "useful",
                "noise",
                "pin",
                "unpin",
                "archive",
                "restore",
                "supersede",
                "keep_both",
            )
        },
        {"ids": _texts(), "reason": _text(), "by": _text("For supersede")},
        required=("ids",),
        writes=True,
        profile="core",
    ),
    Tool(
        "memory_checkpoint",
        "Leave a handoff when you stop mid-task. This project's next session starts with it, in any tool.",
        {
            "goal": _text("What the work is for"),
            "done": _texts(),
            "next": _texts("Steps that someone without this conversation can take"),
            "blockers": _texts(),
            "files": _texts(),
            "project": _text(),
        },
        ("goal",),
        "checkpoint.save",
        writes=True,
        profile="full",
    ),
    Tool(
        "memory_upload",
        "Save many memories at once, with a status for each. Sending them again changes nothing.",
        {
            "items": _objects(
                "Up to 5,000, each with memory_write's arguments",
                content=_text(),
                type=_text(),
                tags=_texts(),
            ),
            "project": _text(),
            "dry_run": _field("boolean"),
        },
        ("items",),
        "upload",
        writes=True,
        profile="full",
    ),
    Tool(
        "memory_import",
        "Import pasted text: a rules file, ChatGPT memories, notes, JSON, CSV or another tool's export. "
        "It detects the format. Sending it again changes nothing.",
        {
            "text": _text(),
            "source": _text("Its file or tool name, such as CLAUDE.md or chatgpt"),
            "project": _text(),
            "dry_run": _field("boolean"),
        },
        ("text",),
        "import.text",
        writes=True,
        profile="full",
    ),
    _actions(
        "memory_curate",
        "Reshape memories. No text is lost. split(id, parts). merge(ids, content?): the first id stays. "
        "link(links) and unlink(links). forget_matching(filters): a dry run unless dry_run is false.",
        {name: name for name in ("split", "merge", "link", "unlink", "forget_matching")},
        {
            "id": _text(),
            "ids": _texts(),
            "parts": _texts("Self-contained statements"),
            "content": _text("The merged text"),
            "links": _objects(
                "Up to 500", **{"from": _text(), "to": _text(), "relation": _choice(RELATIONS)}
            ),
            "dry_run": _field("boolean"),
            **_NARROWING,
        },
        writes=True,
    ),
    _actions(
        "memory_graph",
        "Explore how memories connect. neighbours(id, depth?). suggest_links: pairs for you to link. "
        "entities(type?): people and things. briefing(entity): its summary, or the evidence to write one.",
        {
            "neighbours": "graph",
            "suggest_links": "suggest_links",
            "entities": "entities",
            "briefing": "briefing",
        },
        {
            "id": _text(),
            "depth": _field("integer", "1 to 3"),
            "limit": _field("integer"),
            **{name: _FILTERS[name] for name in ("entity", "type", "domain", "project")},
        },
    ),
    _actions(
        "memory_report",
        "Overviews. todo: what needs tidying. domains. progress(since?, until?, kind?, goal?). "
        "progress_summary: by week and goal. documents: what is indexed, and what is stale. "
        "why(file): the memories behind a file. rights: what you may do.",
        {
            **{name: name for name in ("todo", "domains", "progress", "why", "rights")},
            "progress_summary": "progress.summary",
            "documents": "documents.status",
        },
        {
            "kind": _choice(PROGRESS_KINDS),
            "goal": _text("A goal's id"),
            "limit": _field("integer"),
            **{name: _FILTERS[name] for name in ("file", "since", "until", "domain", "project")},
        },
    ),
    _actions(
        "memory_record",
        "progress(kind, content, goal?, at?): log an event, which stays out of search. "
        "briefing(entity, summary): save your summary. domain(domain, description?): register one. "
        "archive_domain(domain): keep it out of search.",
        {
            "progress": "progress.add",
            "briefing": "briefing.save",
            "domain": "domains.register",
            "archive_domain": "domains.archive",
        },
        {
            "kind": _choice(PROGRESS_KINDS),
            "goal": _text("A goal's id"),
            "ids": _texts("Other memories that it concerns"),
            "at": _text("When it happened"),
            **{
                name: _text()
                for name in (
                    "content",
                    "detail",
                    "url",
                    "entity",
                    "summary",
                    "domain",
                    "description",
                    "parent",
                    "project",
                )
            },
        },
        writes=True,
    ),
    _actions(
        "memory_index",
        "Make documents searchable. files(path): this project's text and Markdown; repeat it to refresh. "
        "register(documents): outside ones (Drive, Notion), by location and summary.",
        {"files": "documents.index", "register": "documents.register"},
        {
            "path": _text("A file or folder in this project"),
            "documents": _objects("", title=_text(), location=_text(), summary=_text(), modified_at=_text()),
            "domain": _text(),
        },
        writes=True,
    ),
)
