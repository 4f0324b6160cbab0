"""The values that the hub stores: immutable entries, and the memory that a subject's entries add up to."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Annotated, Any, NewType

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from hub import times
from hub.git import Checkout
from hub.vocabulary import DEFAULT_DOMAIN, DEFAULT_TYPE, MAX_WHEN, SHORT_HASH, SHORT_ID

Json = dict[str, Any]

DECAY_PERIOD = 30 * times.DAY
LEAST_CONFIDENCE = 0.1

# The `project` of a memory that belongs to none.
NO_PROJECT = ""

_HASH = re.compile(rf"\b[0-9a-f]{{{SHORT_HASH},64}}\b")


def new_id() -> str:
    """Random, never a hash: an id must not let anyone test a guess at erased text."""
    return os.urandom(16).hex()


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True, allow_nan=False)


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(" ".join(part.split()) for part in parts).encode()).hexdigest()[:32]


def _check_time(text: str) -> str:
    """A zone can put a valid date outside the years that can be shown, which would fail every later read."""
    try:
        times.iso(times.epoch(text))
    except (OverflowError, OSError):
        raise ValueError("is out of range") from None
    return text


Id = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
Time = Annotated[str, AfterValidator(_check_time)]


class Stored(BaseModel):
    """Keeps the fields that it does not know, so that what a newer hub wrote passes through whole."""

    model_config = ConfigDict(frozen=True, extra="allow")

    def dump(self) -> Json:
        return self.model_dump(mode="json", exclude_unset=True)


class Author(Stored):
    agent: str
    device: str = ""
    channel: str = ""
    auth: str = ""


class Entry(Stored):
    """One immutable fact about a subject. All free text is in `body`, which only an erasure blanks."""

    id: Id
    subject: Id
    slot: str
    parents: tuple[Id, ...] = ()
    by: Author
    at: Time
    requires: tuple[str, ...] = ()
    body: Json | None = None
    # Entries written by one bulk action share this, so that the action can be undone as one.
    batch: Id | None = None
    # The erased subject of which this one is the scrubbed copy.
    replaces: Id | None = None
    # In such a copy: the id under which the entry was first written.
    copy_of: Id | None = None
    # An erasure names the scrubbed copy that it waits for, or is final and takes every copy along.
    successor: Id | None = None
    final: bool = False

    @property
    def order(self) -> tuple[float, str]:
        """For display and for folding feedback. It never decides which entries survive."""
        return times.epoch(self.at), self.id


# The store takes nothing else, and only `Call.screen` makes one.
Screened = NewType("Screened", Entry)


# Marks a field of `Content` that views, conflicts, repeats and merges handle by its type alone.
LABEL = "label"


class Content(Stored):
    """The body of a `content` entry: a memory's whole text and its metadata."""

    content: str
    detail: str = ""
    type: str = DEFAULT_TYPE
    project: str = NO_PROJECT
    domain: str = DEFAULT_DOMAIN
    private: bool = False
    tags: Annotated[tuple[str, ...], LABEL] = ()
    entity: Annotated[str, LABEL] = ""
    data: Annotated[Json, LABEL] = {}
    # When it matters: the situation in words, and the paths, globs and commands that bring it.
    when: Annotated[str, LABEL] = ""
    files: Annotated[tuple[str, ...], LABEL] = ()
    commands: Annotated[tuple[str, ...], LABEL] = ()
    # A hash of each file as it was when this was written.
    anchors: dict[str, str] = {}
    source: str = "observed"
    confidence: float | None = None
    permanence: str = "active"
    created_at: Time | None = None
    valid_from: Time | None = None
    valid_to: Time | None = None
    expires_at: Time | None = None
    session: str = ""
    branch: str = ""
    commit: str = ""
    # The folder of its project in which it was saved, if not the top.
    folder: str = ""
    ref: str = ""
    # Where imported text came from, and who wrote it there.
    origin: str = ""
    origin_agent: str = ""

    @property
    def text(self) -> str:
        return f"{self.content}\n{self.detail}" if self.detail else self.content

    @property
    def searched(self) -> str:
        """`when` leads, so that it is in a long text's first passage, which stands for the whole."""
        return f"{self.when}\n{self.text}" if self.when else self.text

    @property
    def cited(self) -> list[str]:
        """The words that may be the hashes of commits."""
        return _HASH.findall(f"{self.ref} {self.text}")

    @property
    def identity(self) -> str:
        """The same for a record that is imported twice."""
        return digest(self.text, self.ref, self.session)


LABELS = tuple(name for name, field in Content.model_fields.items() if LABEL in field.metadata)
CUES = ("when", "files", "commands")
# Lists and cues add up. With another value for one of these, the same text says something else.
SINGLE_LABELS = tuple(
    name for name in LABELS if Content.model_fields[name].default != () and name not in CUES
)


def joined_labels(bodies: Sequence[Content]) -> Json:
    """The labels of all the bodies. Where only one value fits, the earliest body's stays."""
    joined: Json = {}
    for name in LABELS:
        values = [getattr(body, name) for body in bodies]
        if isinstance(values[0], tuple):
            joined[name] = tuple(dict.fromkeys(item for value in values for item in value))
        elif isinstance(values[0], dict):
            joined[name] = {key: item for value in reversed(values) for key, item in value.items()}
        elif name in CUES:
            joined[name] = reduce(_joined_line, values)
        else:
            joined[name] = next(filter(None, values), values[0])
    return joined


def _joined_line(first: str, second: str) -> str:
    both = f"{first}; {second}" if first not in second else second
    return first if second in first or len(both) > MAX_WHEN else both


class State(Stored):
    forgotten: bool
    # The content heads that the writer saw, so that a concurrent correction can be reported.
    saw: tuple[Id, ...] = ()
    reason: str = ""


class Pin(Stored):
    permanence: str | None = None
    # It ends an archiving, and gives back the permanence from before that.
    restored: bool = False


class Guard(Stored):
    """Where the owner had the memory stop a call, and which calls. With no trigger, the guard is off."""

    project: str = NO_PROJECT
    files: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()


class Feedback(Stored):
    kind: str = ""
    note: str = ""


class Validity(Stored):
    superseded_by: Id | None = None
    valid_to: Time | None = None
    # If its file ended it: the default branch's commit at that time.
    commit: str = ""


class Share(Stored):
    """The file in which the owner shared it, and a hash of that. With no file, it is unshared."""

    file: str = ""
    digest: str = ""


class Link(Stored):
    to: Id | None = None
    relation: str = ""
    # The hub guessed it, so it holds only while the texts still bear it out.
    automatic: bool = False


class Evidence(Stored):
    """Part of a captured event that bears a memory out. It outlives the event."""

    event: str = ""
    kind: str = ""
    excerpt: str = ""
    session: str = ""
    at: Time | None = None
    # Whose event it was, if not the entry's author's.
    agent: str = ""


class DomainRecord(Stored):
    name: str = ""
    description: str = ""
    parent: str = ""
    archived: bool = False


class EntityBriefing(Stored):
    entity: str = ""
    summary: str = ""
    # Each memory that its writer could see, with the revision that it had.
    sources: dict[Id, Id] = {}


class ProjectRecord(Stored):
    """Says that these keys name one project."""

    name: str
    keys: tuple[str, ...] = Field(min_length=1)
    root: str = ""


# What each known slot holds. Entries in other slots are kept and passed on untouched.
BODIES: dict[str, type[Stored]] = {
    "content": Content,
    "state": State,
    "pin": Pin,
    "guard": Guard,
    "feedback": Feedback,
    "validity": Validity,
    "share": Share,
    "link": Link,
    "evidence": Evidence,
    "project": ProjectRecord,
    "domain": DomainRecord,
    "briefing": EntityBriefing,
}


class Revision(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    by: Author
    at: str
    body: Content


class Memory(BaseModel):
    """Derived from a subject's entries by `history.derive`, alike on every replica."""

    model_config = ConfigDict(frozen=True)

    id: str
    # Newest first, identical ones shown once. More than one is a conflict.
    revisions: tuple[Revision, ...]
    # Who wrote the present text, and who first saved the memory.
    writer: Author
    creator: str
    identity: str
    created_at: float
    updated_at: float
    forgotten: bool
    # A correction was made without knowing that the memory had been forgotten.
    edited_unseen: bool
    # It needs a newer hub, so only the owner sees it.
    unsupported: bool
    permanence: str
    confidence: float
    decay: float
    touched_at: float
    usefulness: int
    flagged: bool
    superseded_by: str | None
    valid_to: float | None
    links: tuple[Link, ...]
    guard: Guard | None = None

    @property
    def body(self) -> Content:
        return self.revisions[0].body

    @property
    def version(self) -> str:
        """Changes with the text and the labels, and when a rival arrives."""
        return digest(*(revision.id for revision in self.revisions))[:SHORT_ID]

    @property
    def agent(self) -> str:
        return self.body.origin_agent or self.writer.agent

    def confidence_at(self, now: float) -> float:
        periods = max(0, (int(now) - int(self.touched_at)) // DECAY_PERIOD)
        return round(max(min(LEAST_CONFIDENCE, self.confidence), self.confidence - self.decay * periods), 2)


@dataclass(frozen=True)
class Caller:
    """Who is calling and from where. It comes from the connection, never from a tool's arguments."""

    agent: str
    channel: str
    # How the name was established: `owner`, `launch` (a client's settings or shell) or `token`.
    # `owner` with an agent's name is an unlimited agent that runs one of the owner's commands.
    auth: str
    directory: str = ""
    project: str = ""
    # A remote relay describes its own folder, since the hub cannot look there.
    checkout: Checkout | None = None
    session: str = ""
    # The agents in whose shell the calling process runs. See `gate/shells.py`.
    shell: Sequence[str] = ()
    # The owner's command that makes the call from there, if it is one.
    command: str = ""

    @property
    def is_owner(self) -> bool:
        return self.auth == "owner"
