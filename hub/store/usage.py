"""Counts and lists for the owner: what hooks delivered, what agents asked for, and the sessions."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Integer, case, cast, func, literal_column, not_, select

from hub.store import revisions
from hub.store.database import Database
from hub.store.events import Delivery
from hub.store.lists import among
from hub.store.selection import Selection
from hub.store.tables import activity, documents, injections, memories, past, past_shelves
from hub.times import DAY
from hub.vocabulary import OWNER

# What brings a memory. A reminder is claimed in the same way, and brings none.
TRIGGERS = ("briefing", "prompt", "error", "file", "command", "guard")

_claim = injections.c
# A mark may follow the trigger's name, and a claim's item ends in its memory's id.
_TRIGGER = case(*((_claim.trigger.startswith(name), name) for name in TRIGGERS), else_="")
_MEMORY = func.substr(_claim.item, func.length(_claim.item) - literal_column("31"))
_IS_DELIVERY = _TRIGGER != ""


class Tally(NamedTuple):
    # Whole days after the start of the period.
    day: int
    agent: str
    trigger: str
    times: int


class Delivered(NamedTuple):
    id: str
    times: int
    # How many of those were a guard's.
    stops: int
    last: float


class Session(NamedTuple):
    agent: str
    name: str
    # When its first and last turns began, and their numbers.
    began: float
    latest: float
    first: int
    last: int
    turns: int


class Place(NamedTuple):
    seq: int
    turn: int
    at: float


class Usage:
    def __init__(self, database: Database) -> None:
        self._local, self._shared = database.local, database.shared
        self._imports: tuple[revisions.Revision, bool] | None = None

    def tallies(self, since: float) -> list[Tally]:
        day = cast(_claim.at - since, Integer) // int(DAY)
        rows = select(day.label("day"), _claim.agent, _TRIGGER.label("why"))
        found = rows.where(_claim.at >= since, _IS_DELIVERY).subquery()
        with self._local.read() as connection:
            return [Tally(*row) for row in connection.execute(select(found, func.count()).group_by(*found.c))]

    def delivered(self, since: float) -> list[Delivered]:
        """Each memory once, the most often delivered first."""
        rows = select(_MEMORY.label("id"), _TRIGGER.label("why"), _claim.at)
        one = rows.where(_claim.at >= since, _IS_DELIVERY).subquery().c
        query = select(one.id, func.count(), func.count().filter(one.why == "guard"), func.max(one.at))
        query = query.group_by(one.id).order_by(func.count().desc(), one.id)
        with self._local.read() as connection:
            return [Delivered(*row) for row in connection.execute(query)]

    def served(self, since: float) -> dict[str, int]:
        """By agent, the number of sessions that got a memory."""
        query = select(_claim.agent, func.count(_claim.session.distinct()))
        with self._local.read() as connection:
            query = query.where(_claim.at >= since, _IS_DELIVERY).group_by(_claim.agent)
            return {agent: count for agent, count in connection.execute(query)}

    def asked(self, since: float) -> dict[str, int]:
        """By agent, the number of its own reads that returned something."""
        row = activity.c
        query = select(row.agent, func.count()).where(row.at >= since, row.action == "read", row.ids != "")
        query = query.where(row.agent != OWNER, row.operation != "hook").group_by(row.agent)
        with self._local.read() as connection:
            return {agent: count for agent, count in connection.execute(query)}

    def others(self, selection: Selection, ids: Collection[str], limit: int) -> tuple[int, list[str]]:
        """How many memories are not among `ids`, and the ids of the oldest."""
        where = selection.where(), not_(among(memories.c.id, "ids"))
        oldest = select(memories.c.id).where(*where).order_by(memories.c.created_at).limit(limit)
        with self._shared.read() as connection:
            count = connection.scalar(select(func.count()).select_from(memories).where(*where), {"ids": ids})
            return count or 0, list(connection.scalars(oldest, {"ids": ids}))

    def has_imports(self) -> bool:
        """It is polled, and may read every memory, so the answer stands until one changes."""
        query = select(documents.c.key).where(documents.c.memory.contains('"channel":"import"')).limit(1)
        with self._shared.read() as connection:
            now, known = revisions.current(connection), self._imports
            if known is None or known[0] != now:
                known = self._imports = now, connection.scalar(query) is not None
            return known[1]

    def has_transcripts(self, shelves: Collection[int]) -> bool:
        """What hooks captured does not count."""
        query = select(past.c.seq).where(past.c.captured.is_(False), (past.c.shelf + 0).in_(sorted(shelves)))
        with self._local.read() as connection:
            return connection.scalar(query.limit(1)) is not None

    def deliveries(self, agent: str, session: str) -> list[Delivery]:
        """One session's, oldest first."""
        query = select(_claim.at, _claim.agent, _claim.session, _claim.trigger, _MEMORY)
        query = query.where(_claim.agent == agent, _claim.session == session, _IS_DELIVERY)
        with self._local.read() as connection:
            return [Delivery(*row) for row in connection.execute(query.order_by(_claim.at, _claim.item))]

    def sessions(self, shelves: Collection[int], limit: int, offset: int) -> list[Session]:
        """The latest first. Only the passages that open a turn are read."""
        row = past.c
        # Looked up for each row: in a join, the planner would go through all turns once for each shelf.
        agent = select(past_shelves.c.agent).filter_by(id=row.shelf).scalar_subquery().label("agent")
        openers = select(agent, row.session, row.at, row.seq)
        openers = openers.where(row.seq.in_(select(row.turn).distinct().correlate(None)))
        # The sum keeps it off the index of shelves, by which it would read every passage.
        one = openers.where((row.shelf + 0).in_(sorted(shelves))).subquery().c
        spans = func.min(one.at), func.max(one.at), func.min(one.seq), func.max(one.seq), func.count()
        query = select(one.agent, one.session, *spans).group_by(one.agent, one.session)
        query = query.order_by(func.max(one.at).desc(), func.max(one.seq)).limit(limit).offset(offset)
        with self._local.read() as connection:
            return [Session(*found) for found in connection.execute(query)]

    def places(self, shelves: Collection[int], session: str) -> list[Place]:
        """Where each of the session's passages is, oldest first."""
        row = past.c
        query = select(row.seq, row.turn, row.at)
        query = query.where(row.session == session, (row.shelf + 0).in_(sorted(shelves)))
        with self._local.read() as connection:
            return [Place(*found) for found in connection.execute(query.order_by(row.at, row.seq))]
