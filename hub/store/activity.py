"""The log of reads, refusals and changes to access. Writes need none: each is an entry."""

from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, insert, select

from hub.store import quick
from hub.store.database import Database
from hub.store.tables import activity

MAX_EVENTS = 200_000


class Event(NamedTuple):
    at: float
    agent: str
    channel: str
    action: str
    operation: str
    # Separated by spaces.
    ids: str = ""
    reason: str = ""


_ADD = insert(activity).values({name: bindparam(name) for name in Event._fields})


class Activity:
    def __init__(self, database: Database) -> None:
        self._local = database.local

    def add(self, event: Event) -> None:
        self._local.jot(lambda connection: quick.rows(connection, _ADD, **event._asdict()), exclusive=False)

    def recent(
        self, limit: int, since: float, until: float | None, memory: str | None, **equal: str | None
    ) -> list[Event]:
        query = select(*(activity.c[name] for name in Event._fields)).where(activity.c.at >= since)
        query = query.filter_by(**{name: value for name, value in equal.items() if value is not None})
        if until is not None:
            query = query.where(activity.c.at <= until)
        if memory is not None:
            query = query.where(activity.c.ids.contains(memory))
        with self._local.read() as connection:
            rows = connection.execute(
                query.order_by(activity.c.at.desc(), activity.c.seq.desc()).limit(limit)
            )
            return [Event(*row) for row in rows]

    def trim(self) -> None:
        """By count, not by age, so that a wrong clock deletes nothing."""
        with self._local.write(durable=False) as connection:
            newest = connection.scalar(select(func.max(activity.c.seq))) or 0
            connection.execute(delete(activity).where(activity.c.seq <= newest - MAX_EVENTS))
