"""What the owner watches, reviews and undoes."""

from typing import Any, NotRequired, Required, TypedDict

from hub.replies.access import Rules
from hub.replies.memories import Done, Labels, Memory, Reply, Stamp


class Logged(TypedDict):
    at: str
    action: str
    agent: str
    channel: str
    ids: list[str]
    excerpt: NotRequired[str]
    # A write has the first, and any other event the last two.
    device: NotRequired[str]
    operation: NotRequired[str]
    reason: NotRequired[str]
    # Of a delivery. The trigger is briefing, prompt, error, file, command or guard.
    session: NotRequired[str]
    trigger: NotRequired[str]
    # The memory's own path, glob or command, while it still has that.
    matched: NotRequired[str]


class Log(Reply):
    events: list[Logged]


class Backup(Reply):
    name: str
    file: str
    made_at: str
    entries: int | None
    bytes: int


class BackedUp(Backup, Done):
    pass


class Backups(Reply, total=False):
    """A database on a server has only `own`."""

    own: bool
    automatic: bool
    backups: list[Backup]
    damaged: list[str]


class Repaired(Done, total=False):
    kept: Required[str | None]
    # A restore has the first three, and a mended local.db the last.
    backup: str | None
    entries: int
    salvaged: int
    lost: list[str]


class Version(Stamp, Labels, total=False):
    number: Required[int]
    id: Required[str]
    content: str
    type: str
    project: str | None
    domain: str
    tags: list[str]
    expires_at: str | None
    # In place of all those, for a forget.
    forgotten: bool
    reason: str


class Conflict(TypedDict):
    id: str
    kind: str
    versions: list[Version]


class Conflicts(Reply):
    conflicts: list[Conflict]


class Change(TypedDict):
    id: str
    action: str
    # `data` stands in for `memory` if the subject is none.
    memory: NotRequired[Memory]
    data: NotRequired[dict[str, Any]]
    was: NotRequired[str]
    details: NotRequired[list[str]]
    # The memory was edited after this was proposed. The last of `details` says so.
    overtaken: NotRequired[bool]


class Proposal(TypedDict):
    id: str
    agent: str
    at: str
    changes: list[Change]


class Proposals(Reply):
    proposals: list[Proposal]


class Settled(Done):
    id: str | None
    ids: list[str]


class Erased(Settled):
    proposals: int
    events: int
    passages: int
    # The entities whose briefings go too.
    briefings: list[str]
    # What `previewed` takes.
    preview: str
    memories: NotRequired[list[Memory]]


class Finding(TypedDict):
    id: str
    kinds: dict[str, int]
    content: str
    new_id: NotRequired[str]


class Findings(Done):
    findings: list[Finding]


class Touched(TypedDict):
    id: str
    content: str
    actions: NotRequired[list[str]]


class Reverted(Done):
    id: str | None
    changes: list[Touched]
    kept: list[Touched]
    events: int
    # What `previewed` takes.
    preview: str


class Waiting(TypedDict, total=False):
    """By its `kind`, a `Finding`, a `Proposal`, a `Conflict` or some memories."""

    kind: Required[str]
    id: str
    kinds: dict[str, int]
    content: str
    new_id: str
    agent: str
    at: str
    changes: list[Change]
    versions: list[Version]
    memories: list[Memory]
    cause: str
    why: str
    # Of a contradiction: the ids of those whose readers would not all see the other.
    wider: list[str]


class Inbox(Reply):
    counts: dict[str, int]
    items: NotRequired[list[Waiting]]
    scanned: NotRequired[bool]


class NamedProject(TypedDict):
    name: str
    key: str


class Overview(Reply):
    memories: int
    projects: list[NamedProject]
    domains: list[str]
    authors: list[str]
    agents: list[str]
    types: list[str]
    relations: list[str]


class Pulse(Reply):
    stamp: str


class Column(TypedDict):
    name: str | None
    project: str | None
    domain: str | None


class Elsewhere(TypedDict):
    # A project or a domain.
    name: str
    level: str


class Cell(TypedDict):
    level: str
    reason: str
    # The level of the rule for exactly this cell. A stricter one may still overrule it.
    set: str | None
    # Whether that rule is for one way in.
    via: str | None
    source: str
    # Where, within this cell, another level holds.
    exceptions: list[Elsewhere]


class Row(TypedDict):
    agent: str
    auth: str
    cells: list[Cell]


class Grid(Rules):
    levels: list[str]
    columns: list[Column]
    rows: list[Row]
