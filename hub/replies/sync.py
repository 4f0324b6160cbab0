"""Sync, export and import."""

from typing import NotRequired, TypedDict

from hub.replies.memories import Done, Reply


class Troubles(Reply):
    errors: list[str]
    problems: list[str]


class Round(Troubles):
    merged: int
    published: int


class Reader(TypedDict):
    agent: str
    # Of an import, how many it can read. Of sync, its limits.
    memories: NotRequired[int]
    level: NotRequired[str]
    rules: NotRequired[list[str]]


class Synced(Done, total=False):
    """It has the fields of a `Round`, if one ran."""

    merged: int
    published: int
    errors: list[str]
    problems: list[str]


class Paired(Synced):
    folder: str | None


class Joined(Paired):
    readers: list[Reader]


class LastRound(Troubles):
    checked_at: str | None


class SyncStatus(LastRound):
    key: str | None
    folder: str | None
    peers: list[str]
    automatic: bool
    keep_out: list[str]
    unpublished: int | None
    files: int
    bytes: int
    held: int


class PairingCode(Reply):
    code: str


class Left(Done):
    unpublished: int


class Dropped(Done):
    peers: list[str]


class Sealed(Reply):
    message: str


class Exported(Reply):
    bundle: str
    count: int
    entries: int


class Effect(Reply):
    imported: int
    updated: int
    erased: int
    entries: int


class Imported(Effect, Done):
    readers: list[Reader]
