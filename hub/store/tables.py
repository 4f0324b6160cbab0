"""The tables. A change here needs a migration, and a test compares the two."""

from typing import Any

from sqlalchemy import BigInteger, Index, MetaData, false
from sqlmodel import Field, SQLModel

from hub.store.columns import KEY, VECTOR


class Shared(SQLModel):
    """Entries, and what is derived from them."""

    metadata = MetaData()


class Local(SQLModel):
    """What never leaves this machine. It has its own file, so a restore cannot revive a revoked token."""

    metadata = MetaData()


class EntryRow(Shared, table=True):
    __tablename__ = "entries"
    __table_args__ = (Index("ix_entries_agent_at", "agent", "at"),)

    # Arrival order on this machine. It means nothing to a merge.
    seq: int | None = Field(default=None, primary_key=True)
    id: str = Field(unique=True, index=True)
    subject: str = Field(index=True)
    slot: str = Field(index=True, sa_type=KEY)
    agent: str = Field(sa_type=KEY)
    at: float = Field(index=True)
    batch: str | None = Field(default=None, index=True)
    envelope: str
    body: str | None = None
    # It arrived with text that this machine's scrubber would have removed.
    held: bool = False


class FlagRow(Shared, table=True):
    __tablename__ = "flags"

    name: str = Field(primary_key=True)
    value: str


class MemoryRow(Shared, table=True):
    """What filters need. The text is in `documents`, so that a scan stays narrow."""

    __tablename__ = "memories"
    __table_args__ = (Index("ix_memories_project_created", "project", "created_at"),)

    key: int | None = Field(default=None, primary_key=True)
    id: str = Field(unique=True, index=True)
    type: str = Field(index=True, sa_type=KEY)
    project: str = Field(sa_type=KEY)
    domain: str
    entity: str = Field(index=True, sa_type=KEY)
    agent: str
    creator: str
    private: bool
    held: bool
    forgotten: bool
    conflicted: bool
    permanence: str
    confidence: float
    decay: float
    touched_at: int = Field(sa_type=BigInteger)
    usefulness: int
    created_at: float = Field(index=True)
    updated_at: float
    valid_from: float
    valid_to: float | None
    expires_at: float | None
    session: str
    length: int
    digest: str = Field(index=True)
    identity: str = Field(index=True)
    # The model whose vectors it has, or nothing while they are pending.
    model: str = Field(index=True)
    # When the row or its vectors last changed, as `revisions` counts.
    revision: int = Field(sa_type=BigInteger, index=True)


class RevisionRow(Shared, table=True):
    """A single row."""

    __tablename__ = "revisions"

    id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    latest: int = Field(sa_type=BigInteger)
    removal: int = Field(sa_type=BigInteger)


class DocumentRow(Shared, table=True):
    __tablename__ = "documents"

    key: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    terms: str
    opening: str
    memory: str


class FacetRow(Shared, table=True):
    """A memory's tags, files, commits and triggers, and whether it is in another language."""

    __tablename__ = "facets"
    __table_args__ = (Index("ix_facets_kind_value", "kind", "value"),)

    key: int = Field(primary_key=True)
    kind: str = Field(primary_key=True)
    value: str = Field(primary_key=True, sa_type=KEY)


class RivalRow(Shared, table=True):
    """The scopes of a memory's other heads. A reader needs access to them all."""

    __tablename__ = "rivals"

    key: int = Field(primary_key=True)
    project: str = Field(primary_key=True, sa_type=KEY)
    domain: str = Field(primary_key=True, sa_type=KEY)


class LinkRow(Shared, table=True):
    __tablename__ = "links"

    key: int = Field(primary_key=True)
    target: str = Field(primary_key=True, index=True, sa_type=KEY)
    relation: str = Field(primary_key=True, sa_type=KEY)


class PassageRow(Shared, table=True):
    __tablename__ = "passages"

    id: int | None = Field(default=None, primary_key=True)
    key: int = Field(index=True)
    vector: bytes = Field(sa_type=VECTOR)
    tokens: bytes


class SyncFileRow(Shared, table=True):
    """A file of the sync folder that this database has merged or written."""

    __tablename__ = "sync_files"

    id: int | None = Field(default=None, primary_key=True)
    name: str
    size: int = Field(sa_type=BigInteger)
    modified: int = Field(sa_type=BigInteger)
    key_id: str
    entries: int
    retired: bool


class HoldingRow(Shared, table=True):
    __tablename__ = "holdings"

    # The entry's `seq`.
    entry: int = Field(primary_key=True)
    file: int = Field(primary_key=True, index=True)
    has_text: bool


class GrantRow(Local, table=True):
    __tablename__ = "grants"

    agent: str = Field(primary_key=True)
    # `*` stands for any.
    project: str = Field(primary_key=True)
    domain: str = Field(primary_key=True)
    level: str
    # `local`, `token`, or empty for both.
    via: str = Field(default="", primary_key=True)


class AgentRow(Local, table=True):
    __tablename__ = "agents"

    name: str = Field(primary_key=True)
    auth: str = Field(primary_key=True)
    channel: str
    seen_at: float


class TokenRow(Local, table=True):
    __tablename__ = "tokens"

    id: str = Field(primary_key=True)
    hash: str = Field(unique=True, index=True)
    agent: str
    created_at: float
    expires_at: float | None = None
    # The key of its default project, if it has one.
    project: str = ""


class FolderRow(Local, table=True):
    __tablename__ = "folders"

    path: str = Field(primary_key=True)
    project: str


class ActivityRow(Local, table=True):
    """Reads, refusals and the owner's changes to access. It holds ids, never a memory's text or a query."""

    __tablename__ = "activity"

    seq: int | None = Field(default=None, primary_key=True)
    at: float = Field(index=True)
    agent: str
    channel: str
    action: str
    operation: str
    ids: str
    reason: str


class ProposalRow(Local, table=True):
    """Entries that wait for the owner. They join the shared set only when accepted."""

    __tablename__ = "proposals"

    id: str = Field(primary_key=True)
    at: float
    agent: str
    operation: str
    entries: str


class EventRow(Local, table=True):
    """What a hook captured, scrubbed and capped. The long columns come last, so that a scan skips them."""

    __tablename__ = "events"
    __table_args__ = (
        Index("ix_events_session_at", "session", "at"),
        Index("ix_events_project_at", "project", "at"),
    )

    seq: int | None = Field(default=None, primary_key=True)
    id: str = Field(unique=True, index=True)
    # The same for an event that is delivered twice.
    mark: str = Field(index=True)
    at: float
    agent: str
    auth: str
    session: str
    project: str
    kind: str
    failed: bool | None
    files: str
    branch: str
    commit: str
    text: str
    command: str
    output: str
    # Into the past, where it can be searched.
    copied: bool = Field(default=False, index=True, sa_column_kwargs={"server_default": false()})


class InjectionRow(Local, table=True):
    """What a session's model has been given already."""

    __tablename__ = "injections"

    agent: str = Field(primary_key=True)
    session: str = Field(primary_key=True)
    item: str = Field(primary_key=True)
    at: float
    # What made the hub give it.
    trigger: str = Field(default="", sa_column_kwargs={"server_default": ""})


class BacklogRow(Local, table=True):
    """A session that waits to be distilled."""

    __tablename__ = "backlog"

    seq: int | None = Field(default=None, primary_key=True)
    queue: str
    key: str
    stamp: str
    caller: str


class SettledRow(Local, table=True):
    """Made of no text, so that it can outlive an erasure and keep what was erased from coming back."""

    __tablename__ = "settled"

    step: str = Field(primary_key=True)
    key: str = Field(primary_key=True)


class CapturedSessionRow(Local, table=True):
    __tablename__ = "captured_sessions"

    key: str = Field(primary_key=True)
    since: float


class RevertRow(Local, table=True):
    __tablename__ = "reverts"

    seq: int | None = Field(default=None, primary_key=True)
    id: str
    agent: str
    since: float
    until: float
    undoes: str


class LocalValueRow(Local, table=True):
    """JSON, of the type that its `Value` declares."""

    __tablename__ = "local_values"

    name: str = Field(primary_key=True)
    value: str


class ShelfRow(Local, table=True):
    """The passages of one agent in one project, or a project's commits."""

    __tablename__ = "past_shelves"

    id: int = Field(primary_key=True)
    kind: str
    project: str
    agent: str
    auth: str
    passages: int
    # Of all their terms.
    length: int


class PastRow(Local, table=True):
    """A `store.past.Passage`. Its keyword and vector indexes differ between databases."""

    __tablename__ = "past"
    __table_args__ = (Index("ix_past_session_at", "session", "at"),)

    seq: int = Field(primary_key=True)
    id: str = Field(unique=True, index=True)
    shelf: int = Field(index=True)
    turn: int = Field(index=True)
    part: int
    at: float
    captured: bool = Field(index=True)
    session: str = Field(sa_type=KEY)
    event: str
    kind: str
    files: str
    text: str
    terms: str


class PastVectorRow(Local, table=True):
    __tablename__ = "past_vectors"

    seq: int = Field(primary_key=True)
    # Nothing while the vectors are pending.
    model: str = Field(index=True)
    vector: bytes


class PastMarkRow(Local, table=True):
    __tablename__ = "past_marks"

    name: str = Field(primary_key=True)
    value: str


# Queries use the tables through SQLAlchemy Core: building model objects costs more than a search may.
_all: dict[str, Any] = {**Shared.metadata.tables, **Local.metadata.tables}
entries = _all["entries"]
flags = _all["flags"]
memories = _all["memories"]
revisions = _all["revisions"]
documents = _all["documents"]
facets = _all["facets"]
rivals = _all["rivals"]
links = _all["links"]
passages = _all["passages"]
sync_files = _all["sync_files"]
holdings = _all["holdings"]
grants = _all["grants"]
agents = _all["agents"]
tokens = _all["tokens"]
folders = _all["folders"]
activity = _all["activity"]
proposals = _all["proposals"]
events = _all["events"]
injections = _all["injections"]
backlog = _all["backlog"]
settled = _all["settled"]
captured_sessions = _all["captured_sessions"]
reverts = _all["reverts"]
local_values = _all["local_values"]
past = _all["past"]
past_shelves = _all["past_shelves"]
past_vectors = _all["past_vectors"]
past_marks = _all["past_marks"]
