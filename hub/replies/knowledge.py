"""The graph, entities, domains, progress and tidying."""

from typing import TypedDict

from hub.replies.memories import Excerpt, Items, Link, Memories, Memory, Reply, Scoped, Undoable


class Linked(Items, Undoable):
    id: str | None


class Graph(Memories):
    links: list[Link]


class Domain(TypedDict):
    name: str
    description: str
    parent: str
    archived: bool
    memories: int
    registered: bool


class Domains(Reply):
    domains: list[Domain]


class Entity(TypedDict):
    name: str
    type: str
    memories: int


class Entities(Scoped):
    entities: list[Entity]


class Summary(TypedDict):
    summary: str
    agent: str
    at: str
    stale: bool


class Briefing(Memories):
    entity: str
    briefing: Summary | None


class Goal(TypedDict):
    goal: Memory
    events: int
    latest: list[Memory]


class Progress(Scoped):
    since: str
    total: int
    kinds: dict[str, int]
    domains: dict[str, int]
    # Each has its Monday under `week`, and a count under each kind.
    weeks: list[dict[str, str | int]]
    goals: list[Goal]
    stuck: list[Memory]


class Chore(TypedDict):
    why: str
    memories: list[Excerpt]


class Todo(Scoped):
    todo: dict[str, list[Chore]]
    counts: dict[str, int]


class Keeper(Excerpt):
    duplicates: list[str]


class Consolidated(Undoable, Scoped):
    id: str | None
    merged: list[Keeper]
    archived: list[Excerpt]
    # What `previewed` takes.
    preview: str


class Findable(TypedDict):
    found: int
    sampled: int


class Evaluation(Scoped):
    current: int
    inactive: int
    forgotten: int
    types: dict[str, int]
    agents: dict[str, int]
    examined: int
    confidence: float
    problems: dict[str, int]
    findable: Findable
    pending_vectors: int
