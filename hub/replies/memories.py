"""Memories as they are read, and what a write did."""

from typing import Any, NotRequired, Required, TypedDict

from hub.replies.past import Passage


class Reply(TypedDict, total=False):
    """What the gate may add to any reply."""

    notes: list[str]
    redacted: dict[str, int]


class Scoped(Reply):
    scope: str


class Done(Reply):
    status: str


class Counted(Done):
    count: int
    scope: NotRequired[str]


class Excerpt(TypedDict):
    id: str
    agent: str
    content: str


class Stamp(TypedDict):
    agent: str
    device: str
    at: str


class Rival(Stamp):
    content: str


class Relabelled(TypedDict):
    label: str
    was: str
    now: str


class Action(Stamp, total=False):
    action: Required[str]
    channel: Required[str]
    # In a memory's history.
    content: str
    detail: str
    type: str
    tags: list[str]
    domain: str
    changes: list[Relabelled]
    note: str


class Evidence(TypedDict):
    kind: str
    agent: str
    at: str
    # A save has none of these.
    event: NotRequired[str]
    excerpt: NotRequired[str]
    session: NotRequired[str]


class ChangedFile(TypedDict):
    file: str
    state: str
    to: NotRequired[str]


class Guard(TypedDict):
    files: list[str]
    commands: list[str]


class Score(TypedDict):
    score: float
    relevance: float
    signals: dict[str, float]


class Relation(TypedDict, total=False):
    how: Required[str]
    file: str
    commit: str
    subject: str


class Delivery(TypedDict):
    # `file`, `command` or `guard`, and the path, glob or command of the memory's that matches.
    trigger: str
    matched: str
    # It was read from the memory's text.
    derived: bool
    # False if narrower ones would take its place.
    given: bool


Link = TypedDict("Link", {"from": str, "to": str, "relation": str})


class _Always(Excerpt):
    type: str
    project: str | None
    domain: str
    device: str
    channel: str
    source: str
    tags: list[str]
    confidence: float
    permanence: str
    created_at: str
    ref: str | None


class Labels(TypedDict, total=False):
    """What both a memory and a version in a conflict show."""

    detail: str
    entity: str
    data: dict[str, Any]
    when: str
    files: list[str]
    commands: list[str]
    private: bool


class Memory(_Always, Labels, total=False):
    """What is empty is left out."""

    session: str
    branch: str
    commit: str
    folder: str
    origin: str
    valid_from: str
    created_by: str
    edited_by: str
    updated_at: str
    expires_at: str
    expired: bool
    valid_to: str
    superseded_by: str
    forgotten: bool
    guarded: bool
    # What it stops. Only the owner is told.
    guard: Guard
    flagged: bool
    conflicts: list[Rival]
    # In a briefing: `owner` for the owner's own words, `imported` for a rule that the owner imported.
    voice: str
    # What its writer said, before age and feedback moved it.
    given_confidence: float
    # Reasons to doubt it, or to trust it.
    contradicts: list[str]
    contradicted_by: list[str]
    # Later memories that are close to it, and may have changed it.
    newer: list[str]
    changed_files: list[ChangedFile]
    doubts: list[str]
    evidence: list[Evidence]
    evidence_total: int
    # From `get`, `search`, `why`, `graph` and `progress`, in this order.
    version: str
    links: list[Link]
    links_total: int
    history: list[Action]
    explain: Score
    weak: bool
    excerpt: bool
    excerpt_at: int
    relation: Relation
    delivery: Delivery
    depth: int
    goal: str | None
    # Where `content` starts in a long text, and where to read on.
    offset: int
    truncated: int


class Checkpoint(TypedDict):
    id: str
    drafted: bool
    at: str
    agent: str
    session: str
    branch: str
    goal: str
    notes: list[str]
    done: list[str]
    next: list[str]
    blockers: list[str]
    files: list[str]
    left_out: NotRequired[int]


class Memories(Reply):
    memories: list[Memory]


class Got(Memories):
    past: NotRequired[list[Passage]]
    missing: list[str]


class Page(Memories, Scoped):
    total: int
    offset: int


class Found(Memories, Scoped):
    past: NotRequired[list[Passage]]
    mode: str


class Context(Memories, Scoped):
    omitted: int
    # How many are left out because a hook has just given them to this session.
    given: NotRequired[int]
    level: NotRequired[str]
    checkpoints: NotRequired[list[Checkpoint]]
    # Files in `.hub/memory/` that the owner has yet to accept, and faults in followed files.
    waiting: NotRequired[int]
    unreadable: NotRequired[int]


class Checkpoints(Scoped):
    checkpoints: list[Checkpoint]


class Hint(Excerpt):
    relation: str
    type: str
    project: str | None
    tags: list[str]
    confidence: float
    created_at: str
    ref: str | None


class Undoable(Done, total=False):
    # The batch that `revert` takes.
    undo: str | None


class Written(Undoable, total=False):
    id: Required[str]
    ids: list[str]
    project: str | None
    scope: str
    expires_at: str
    valid_from: str
    valid_to: str
    superseded: list[str]
    merged: list[str]
    # Of a bulk action: how many were not in that state already.
    count: int
    related: list[Hint]


class SetGuard(Guard):
    id: str


class Guarded(Written):
    guards: list[SetGuard]


class Sweep(Undoable, Scoped):
    count: int
    id: NotRequired[str]
    # What `previewed` takes.
    preview: NotRequired[str]
    # Some of those that a dry run would forget.
    memories: NotRequired[list[Memory]]


class Item(TypedDict, total=False):
    """How one of many fared. It has an `id` or an `error`."""

    status: Required[str]
    id: str
    error: str
    # Where it is: a document's address, or a place in pasted text.
    location: str
    place: str
    content: str
    type: str


class Items(Done):
    results: list[Item]


class Uploaded(Items, Scoped):
    pass


class Pasted(Uploaded):
    kind: str
    skipped: dict[str, int]


class Followed(Items):
    # For the name of each file that is now followed, where its memories go.
    files: dict[str, str]
    # How many of those in `.hub/memory/` were not accepted before.
    untrusted: int


class Shared(Written):
    files: list[str]


class Scrubbed(Reply):
    text: str
    found: dict[str, int]
