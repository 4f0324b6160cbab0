"""What memory did for the owner: sessions with their deliveries, a memory's triggers, and counts."""

from typing import NotRequired, TypedDict

from hub.replies.memories import Memory, Reply
from hub.replies.past import Passage


class PastSession(TypedDict):
    agent: str
    session: str
    project: str | None
    # The start of its first turn.
    title: str
    began: str
    # When its last turn began.
    latest: str
    turns: int
    deliveries: int


class PastSessions(Reply):
    sessions: list[PastSession]
    more: bool


class Handed(TypedDict):
    at: str
    id: str
    # `briefing`, `prompt`, `error`, `file`, `command` or `guard`.
    trigger: str
    # The memory's own path, glob or command, while it still has that.
    matched: str
    # The owner has rated the memory as noise since.
    unhelpful: bool
    # As it is now. An erased one is left out, and so is a handoff that was only drafted.
    memory: NotRequired[Memory]


class Timeline(Reply):
    steps: list[Passage]
    deliveries: list[Handed]
    # In passages. A step is one or more.
    offset: int
    limit: int
    total: int
    # The id of the step that holds the passage asked for.
    found: str | None
    # For how many days a delivery is on record.
    days: int


class Cues(Reply):
    # The key of its project, or `global`.
    project: str
    files: list[str]
    commands: list[str]
    # They were read from its text.
    derived: bool
    # The file to which the owner shared it, and whether it has changed since.
    shared: str | None
    outdated: bool
    # Its project's working copies on this machine.
    folders: list[str]


class DayCount(TypedDict):
    at: str
    triggers: dict[str, int]


class ToolCount(TypedDict):
    agent: str
    deliveries: int
    sessions: int
    stops: int
    # Its own searches and reads that returned something.
    asked: int


class MemoryCount(TypedDict):
    memory: Memory
    times: int
    last: str
    # Ratings as useful, less those as noise.
    rating: int


class Usage(Reply):
    days: list[DayCount]
    tools: list[ToolCount]
    often: list[MemoryCount]
    guards: list[MemoryCount]
    # Current memories that no hook delivered in the period, the rules among them, and the oldest of those.
    undelivered: int
    undelivered_rules: int
    oldest_rules: list[Memory]
    inject: bool


class FirstSteps(Reply):
    agents: list[str]
    imported: bool
    memories: int
    # A transcript has been read.
    indexed: bool
