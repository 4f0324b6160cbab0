"""Captured events, and which memories each session was given. Neither leaves this machine."""

import json
from collections.abc import Collection, Iterator
from dataclasses import asdict, fields
from typing import Any, NamedTuple

from sqlalchemy import Select, and_, bindparam, delete, func, insert, or_, select

from hub.model import digest, to_json
from hub.sessions.events import Event
from hub.store.database import Database
from hub.store.entries import batches
from hub.store.tables import events, injections

# Without an id from the client, only equal events this many seconds apart are one delivered twice.
_ECHO = 1
_PAGE = 500

_EVENTS = select(*(events.c[field.name] for field in fields(Event)))
_TWINS = select(events.c.at).where(events.c.mark == bindparam("mark"))
_GIVEN = select(injections.c.item).where(
    injections.c.agent == bindparam("agent"), injections.c.session == bindparam("session")
)
_ADD = insert(events)


class Worker(NamedTuple):
    agent: str
    auth: str
    session: str


class Events:
    def __init__(self, database: Database) -> None:
        self._local = database.local

    def add(self, event: Event, delivery: str = "", auth: str = "launch") -> bool:
        """False for an event that is stored already. `delivery` is the client's own id for it."""
        what = event.kind, event.text, event.command, str(event.failed), *event.files
        mark = digest(event.agent, event.session, delivery, *what)
        with self._local.write(durable=False) as connection:
            twins = connection.scalars(_TWINS, {"mark": mark}).all()
            if any(delivery or abs(at - event.at) < _ECHO for at in twins):
                return False
            connection.execute(
                _ADD, {**asdict(event), "files": to_json(event.files), "mark": mark, "auth": auth}
            )
        return True

    def of_session(self, agent: str, session: str, kinds: Collection[str] = ()) -> list[Event]:
        """Oldest first."""
        query = _EVENTS.where(events.c.agent == agent, events.c.session == session)
        if kinds:
            query = query.where(events.c.kind.in_(kinds))
        return self._load(query.order_by(events.c.at, events.c.seq))

    def recent(self, projects: Collection[str] | None, limit: int, **equal: str) -> list[Event]:
        """Newest first."""
        query = _EVENTS if projects is None else _EVENTS.where(events.c.project.in_(sorted(projects)))
        return self._load(
            query.filter_by(**equal).order_by(events.c.at.desc(), events.c.seq.desc()).limit(limit)
        )

    def workers(self, projects: Collection[str], limit: int) -> list[Worker]:
        """The sessions that ran a command or changed a file there, the latest first."""
        who = events.c.agent, events.c.auth, events.c.session
        worked = or_(events.c.kind == "shell", and_(events.c.kind == "tool", events.c.files != "[]"))
        query = select(*who).where(events.c.project.in_(sorted(projects)), worked).group_by(*who)
        with self._local.read() as connection:
            rows = connection.execute(query.order_by(func.max(events.c.at).desc()).limit(limit))
            return [Worker(*row) for row in rows]

    def moments(self, agent: str, since: float, until: float) -> list[float]:
        """The time of each of the agent's events."""
        query = select(events.c.at).where(events.c.agent == agent, events.c.at.between(since, until))
        with self._local.read() as connection:
            return list(connection.scalars(query))

    def all(self) -> Iterator[Event]:
        last = ""
        while page := self._load(_EVENTS.where(events.c.id > last).order_by(events.c.id).limit(_PAGE)):
            yield from page
            last = page[-1].id

    def remove(self, ids: Collection[str]) -> None:
        with self._local.write() as connection:
            for some in batches(list(ids)):
                connection.execute(delete(events).where(events.c.id.in_(some)))

    def trim(self, before: float, most: int) -> None:
        with self._local.write(durable=False) as connection:
            newest = select(events.c.seq).order_by(events.c.seq.desc())
            excess = connection.scalar(newest.offset(most).limit(1)) or 0
            connection.execute(delete(events).where(or_(events.c.at < before, events.c.seq <= excess)))
            connection.execute(delete(injections).where(injections.c.at < before))

    def claim(self, agent: str, session: str, items: Collection[str], now: float) -> set[str]:
        """Notes that the session gets these, and returns those that it has not had before."""
        who = {"agent": agent, "session": session}
        with self._local.write(durable=False) as connection:
            if fresh := set(items).difference(connection.scalars(_GIVEN, who)):
                connection.execute(insert(injections), [{**who, "item": item, "at": now} for item in fresh])
        return fresh

    def release(self, agent: str, session: str, **equal: str) -> bool:
        """Undoes all the session's claims, or that of one `item`. False if there were none."""
        with self._local.write(durable=False) as connection:
            query = delete(injections).filter_by(agent=agent, session=session, **equal)
            return bool(connection.execute(query).rowcount)

    def _load(self, query: Select[Any]) -> list[Event]:
        with self._local.read() as connection:
            rows = connection.execute(query).mappings()
            return [Event(**{**row, "files": tuple(json.loads(row["files"]))}) for row in rows]
