"""Captured events, and which memories each session was given. Neither leaves this machine."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, fields
from typing import Any, NamedTuple

from sqlalchemy import Select, and_, bindparam, delete, func, insert, literal, or_, select, update

from hub.model import digest, new_id, to_json
from hub.sessions.events import Event
from hub.store.database import Database
from hub.store.entries import batches
from hub.store.tables import events, injections

# Without an id from the client, only equal events this many seconds apart are one delivered twice.
_ECHO = 1
_PAGE = 500
# Starts the item of a claim that was undone. It stays for the log, and no longer holds its memory back.
_PAST = "past "
# A claim's item ends in the id of the memory that it is about.
_MEMORY = re.compile(r"[0-9a-f]{32}$")

_EVENTS = select(*(events.c[field.name] for field in fields(Event)))
_TWINS = select(events.c.at).where(events.c.mark == bindparam("mark"))
_GIVEN = select(injections.c.item).where(
    injections.c.agent == bindparam("agent"), injections.c.session == bindparam("session")
)
_ADD = insert(events)
_EDITED = and_(events.c.kind == "tool", events.c.files != "[]")
_WORKED = or_(events.c.kind == "shell", _EDITED)
_PROGRESS = select(func.min(events.c.at), func.count().filter(_WORKED)).where(
    events.c.agent == bindparam("agent"), events.c.session == bindparam("session")
)


class Worker(NamedTuple):
    agent: str
    auth: str
    session: str


class Delivery(NamedTuple):
    at: float
    agent: str
    session: str
    trigger: str
    id: str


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

    def workers(
        self, projects: Collection[str], limit: int, branches: Collection[str] | None, *, edited: bool
    ) -> list[Worker]:
        """The sessions that changed a file there or, unless `edited`, ran a command. The latest first."""
        who = events.c.agent, events.c.auth, events.c.session
        worked = _EDITED if edited else _WORKED
        query = select(*who).where(events.c.project.in_(sorted(projects)), worked).group_by(*who)
        query = query if branches is None else query.where(events.c.branch.in_(branches))
        with self._local.read() as connection:
            rows = connection.execute(query.order_by(func.max(events.c.at).desc()).limit(limit))
            return [Worker(*row) for row in rows]

    def progress(self, agent: str, session: str) -> tuple[float, int]:
        """When the session began, and the number of its commands and edits."""
        with self._local.read() as connection:
            began, steps = connection.execute(_PROGRESS, {"agent": agent, "session": session}).one()
            return began or 0, steps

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

    def uncopied(self, most: int) -> list[tuple[Event, str]]:
        """The oldest that the past has yet to take, each with how its agent was known."""
        which = select(events.c.id, events.c.auth).where(events.c.copied.is_(False)).order_by(events.c.seq)
        with self._local.read() as connection:
            auths: dict[str, str] = dict(connection.execute(which.limit(most)).all())
        query = _EVENTS.where(events.c.id.in_(auths)).order_by(events.c.at, events.c.seq)
        return [(one, auths[one.id]) for one in self._load(query)] if auths else []

    def note_copied(self, ids: Collection[str]) -> None:
        with self._local.write(durable=False) as connection:
            connection.execute(update(events).where(events.c.id.in_(ids)).values(copied=True))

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

    def claim(
        self,
        agent: str,
        session: str,
        items: Collection[str],
        now: float,
        trigger: str = "",
        marks: Mapping[str, str] | None = None,
    ) -> set[str]:
        """Notes that the session gets these, and returns those that it has not had before.

        With a `trigger`, which is one of the hub's own words, they are deliveries for the log.
        `marks` say, by item, which of its memory's triggers it was.
        """
        who = {"agent": agent, "session": session}
        with self._local.write(durable=False) as connection:
            if fresh := set(items).difference(connection.scalars(_GIVEN, who)):
                why = {
                    item: f"{trigger} {marks[item]}" if marks and item in marks else trigger for item in fresh
                }
                rows = [{**who, "item": item, "at": now, "trigger": why[item]} for item in fresh]
                connection.execute(insert(injections), rows)
        return fresh

    def claimed(self, agent: str, session: str) -> dict[str, float]:
        """The session's present claims, each with its time."""
        query = _GIVEN.add_columns(injections.c.at).where(~injections.c.item.startswith(_PAST))
        with self._local.read() as connection:
            return {item: at for item, at in connection.execute(query, {"agent": agent, "session": session})}

    def release(self, agent: str, session: str, **equal: str) -> bool:
        """Undoes all the session's claims, or that of one `item`. False if there were none."""
        row, own = injections.c, {"agent": agent, "session": session, **equal}
        dropped = delete(injections).filter_by(**own, trigger="")
        kept = update(injections).filter_by(**own).where(~row.item.startswith(_PAST))
        kept = kept.values(item=literal(f"{_PAST}{new_id()} ") + row.item)
        with self._local.write(durable=False) as connection:
            return bool(connection.execute(dropped).rowcount + connection.execute(kept).rowcount)

    def deliveries(
        self, since: float, until: float | None, agent: str | None, session: str | None, memory: str | None
    ) -> Iterator[Delivery]:
        """Newest first. A session and a memory may be given by their first characters."""
        row = injections.c
        query = select(row.at, row.agent, row.session, row.trigger, row.item)
        query = query.where(row.trigger != "", row.at >= since)
        query = query if until is None else query.where(row.at <= until)
        query = query.where(row.agent == agent) if agent else query
        query = query.where(row.session.startswith(session, autoescape=True)) if session else query
        query = query.where(row.item.contains(memory)) if memory else query
        with self._local.read() as connection:
            rows = connection.execute(
                query.order_by(row.at.desc(), row.agent, row.session, row.trigger)
            ).all()
        for at, who, where, trigger, item in rows:
            if (id := _MEMORY.search(item)) and id[0].startswith(memory or ""):
                yield Delivery(at, who, where, trigger, id[0])

    def served(self) -> list[str]:
        """The sessions that have a claim."""
        with self._local.read() as connection:
            return list(connection.scalars(select(injections.c.session).distinct()))

    def remove_claims(self, sessions: Collection[str]) -> None:
        with self._local.write() as connection:
            for some in batches(list(sessions)):
                connection.execute(delete(injections).where(injections.c.session.in_(some)))

    def _load(self, query: Select[Any]) -> list[Event]:
        with self._local.read() as connection:
            rows = connection.execute(query).mappings()
            return [Event(**{**row, "files": tuple(json.loads(row["files"]))}) for row in rows]
