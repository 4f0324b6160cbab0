"""The MCP tools. Their arguments are those that the operations' requests mark with `tool`."""

from typing import Any, NamedTuple

from hub import arguments

Json = dict[str, Any]


class Tool(NamedTuple):
    name: str
    description: str
    # The operation behind the tool, or one for each value of its `action` argument.
    operations: str | dict[str, str]
    writes: bool = False
    profile: str = "core"
    # These keep the list short: the only arguments to list, those not to, and the only ones to explain.
    only: str = ""
    without: str = ""
    explains: str = ""

    @property
    def properties(self) -> Json:
        """Of an argument that several actions take, the first says how it is listed."""
        found: Json = {} if isinstance(self.operations, str) else {"action": _choice(*self.operations)}
        for taken in self._arguments():
            found |= {
                name: dict(one.schema) for name, one in taken.items() if one.schema and name not in found
            }
        for name in found.keys() - (self.explains.split() or found):
            found[name].pop("description", None)
        return found

    @property
    def required(self) -> list[str]:
        first, *others = (
            [name for name, one in taken.items() if one.required] for taken in self._arguments()
        )
        always = [name for name in first if all(name in names for names in others)]
        return always if isinstance(self.operations, str) else ["action", *always]

    def _arguments(self) -> list[dict[str, arguments.Argument]]:
        names = [self.operations] if isinstance(self.operations, str) else self.operations.values()
        return [arguments.of(name, only=self.only, without=self.without) for name in names]

    def listing(self) -> Json:
        schema = {"type": "object", "properties": {**self.properties, "format": _choice("text", "json")}}
        # Nothing here destroys: forgetting and correcting keep the history.
        hints = {"destructiveHint": False} if self.writes else {"readOnlyHint": True}
        return {
            "name": self.name,
            "description": self.description,
            "inputSchema": {**schema, "required": required} if (required := self.required) else schema,
            "annotations": {**hints, "openWorldHint": False},
        }


def _choice(*values: str) -> Json:
    return {"type": "string", "enum": list(values)}


def _actions(same: str, **renamed: str) -> dict[str, str]:
    """`same` names the actions that are called as their operations are."""
    return {**{name: name for name in same.split()}, **renamed}


TOOLS = (
    Tool(
        "memory_write",
        "Save something that later sessions and the user's other AI tools should know: a decision with its "
        "reason, a preference, a fix that worked. One self-contained fact per call. Set when, and any files "
        "and commands that it applies to, so that it comes back at the right moment. Secrets are removed.",
        "remember",
        writes=True,
    ),
    Tool(
        "memory_search",
        "Search the user's lasting memory, by meaning and by keyword. Use it before asking the user, "
        "choosing an approach, or debugging an error that may have been seen before.",
        "search",
    ),
    Tool("memory_get", "Read up to 50 memories in full, or a past passage's turn, by id.", "get"),
    Tool(
        "memory_context",
        "Call this when a task starts. Returns the memories that matter most within a token budget, and "
        "your access level. With no query it is the project's briefing.",
        "context",
        only="query token_budget project",
    ),
    Tool("memory_list", "Browse memories, newest first. It filters as search does.", "list", explains="sort"),
    Tool(
        "memory_correct",
        "Replace the text or the labels of a memory that is wrong. The old version stays in its history.",
        "correct",
        writes=True,
        without="project private data ttl",
        explains="content clear",
    ),
    Tool(
        "memory_forget",
        "Hide memories that should no longer be recalled. They can be restored.",
        "forget",
        writes=True,
    ),
    Tool(
        "memory_feedback",
        "Say how memories held up. confirm: still true. flag: a mistake. useful or noise: rate a search hit. "
        "pin: always matters. archive: keep it out of recall. restore: bring it back. "
        "supersede: replaced by the memory `by`. keep_both: they do not contradict.",
        _actions("confirm flag useful noise pin unpin archive restore supersede keep_both"),
        writes=True,
    ),
    Tool(
        "memory_checkpoint",
        "Leave a handoff when you stop mid-task. This project's next session starts with it, in any tool.",
        "checkpoint.save",
        writes=True,
        profile="full",
    ),
    Tool(
        "memory_upload",
        "Save many memories at once, with a status for each. Sending them again changes nothing.",
        "upload",
        writes=True,
        profile="full",
    ),
    Tool(
        "memory_import",
        "Import pasted text: a rules file, ChatGPT memories, notes, JSON, CSV or another tool's export. "
        "It detects the format. Sending it again changes nothing.",
        "import.text",
        writes=True,
        profile="full",
    ),
    Tool(
        "memory_curate",
        "Reshape memories. No text is lost. split(id, parts). merge(ids, content?): the first id stays. "
        "link(links) and unlink(links). forget_matching(filters): a dry run unless dry_run is false.",
        _actions("split merge link unlink forget_matching"),
        writes=True,
        profile="full",
        without="reason file as_of include_inactive min_confidence permanence",
    ),
    Tool(
        "memory_graph",
        "Explore how memories connect. neighbours(id, depth?). suggest_links: pairs for you to link. "
        "entities(type?): people and things. briefing(entity): its summary, or the evidence to write one.",
        {"neighbours": "graph", **_actions("suggest_links entities briefing")},
        profile="full",
        only="id depth limit entity type domain project",
    ),
    Tool(
        "memory_report",
        "Overviews. todo: what needs tidying. domains. progress(since?, until?, kind?, goal?). "
        "progress_summary: by week and goal. documents: what is indexed, and what is stale. "
        "why(file): the memories behind a file. rights: what you may do.",
        _actions(
            "todo domains progress why rights",
            progress_summary="progress.summary",
            documents="documents.status",
        ),
        profile="full",
        only="kind goal limit file since until domain project",
    ),
    Tool(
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
        writes=True,
        profile="full",
    ),
    Tool(
        "memory_index",
        "Make documents searchable. files(path): this project's text and Markdown; repeat it to refresh. "
        "register(documents): outside ones (Drive, Notion), by location and summary.",
        {"files": "documents.index", "register": "documents.register"},
        writes=True,
        profile="full",
        without="project",
    ),
)
