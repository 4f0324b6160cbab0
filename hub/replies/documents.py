"""Documents, and the memories behind a file."""

from typing import Any, NotRequired, TypedDict

from hub.replies.memories import Done, Memories, Scoped
from hub.replies.past import Passage


class Skipped(TypedDict):
    file: str
    reason: str


class Indexed(Done, Scoped):
    path: str
    files: dict[str, int]
    sections: dict[str, int]
    other_files: int
    skipped: list[Skipped]
    skipped_count: int


class Document(TypedDict):
    id: str
    kind: str
    location: str
    project: str | None
    indexed_at: str
    state: str
    stale: bool
    # A file has the first. The last two come from `data`, where a correction may have left anything.
    sections: NotRequired[int]
    title: NotRequired[str]
    source_system: NotRequired[Any]
    modified_at: NotRequired[Any]


class Documents(Scoped):
    total: int
    stale: int
    documents: list[Document]


class FileCommit(TypedDict):
    commit: str
    at: str
    subject: str


class Why(Memories, Scoped):
    # `file` or `command`: what the argument, which `file` repeats, was taken for.
    kind: str
    file: str
    commit_count: int
    # The latest few.
    commits: list[FileCommit]
    names: list[str]
    # The indexed commits that touched it.
    past: NotRequired[list[Passage]]
    total: int
