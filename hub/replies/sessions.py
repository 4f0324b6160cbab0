"""Hooks, captured events and distilling."""

from typing import Required, TypedDict

from hub.replies.memories import Counted, Done, Reply, Scoped


class Hooked(Reply):
    stored: bool
    context: str
    # Why the call must not run, if a guard stops it.
    deny: str


class Event(TypedDict):
    id: str
    at: str
    agent: str
    session: str
    project: str | None
    kind: str
    text: str
    command: str
    output: str
    failed: bool | None
    files: list[str]
    branch: str
    commit: str


class Events(Reply):
    events: list[Event]


class Allowance(TypedDict):
    calls_today: int
    daily_calls: int
    problem: str | None
    hint: str | None
    retry_at: str | None


class Llm(Allowance):
    provider: str
    model: str
    url: str
    waiting: int


class Distilling(Reply):
    waiting: int
    problem: str | None
    llm: Llm | None


class Distilled(Distilling):
    promoted: dict[str, int]


class Promoted(Done):
    id: str | None


class Folded(Reply):
    folded: int


class Candidate(TypedDict, total=False):
    status: Required[str]
    id: str | None
    content: str
    type: str
    error: str


class Transcribed(Scoped):
    results: list[Candidate]


class Cleared(Counted):
    passages: int


class Unread(Reply):
    unread: list[int]


class SessionIndexed(Done):
    passages: int
    project: str


class CommitsIndexed(Done, Scoped):
    commits: int
