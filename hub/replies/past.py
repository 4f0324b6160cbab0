"""Past sessions and commits."""

from typing import NotRequired, TypedDict


class Passage(TypedDict):
    id: str
    # `session` or `commit`.
    kind: str
    content: str
    created_at: str
    project: str | None
    files: list[str]
    weak: NotRequired[bool]
    # A session's: the client's own id for it, and `prompt`, `reply`, `shell`, `tool` or `commit`.
    session: NotRequired[str]
    agent: NotRequired[str]
    event: NotRequired[str]
    commit: NotRequired[str]


class Past(TypedDict):
    passages: int
    # Those that have no vectors yet.
    pending: int
