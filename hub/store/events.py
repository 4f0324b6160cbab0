"""Captured events, and which memories each session was given. Neither leaves this machine."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, fields
from math import inf
from typing import Any, NamedTuple

from sqlalchemy import Select, Text, and_, bindparam, cast, delete, func, insert, literal, or_, select, update

from hub.model import digest, new_id, to_json
from hub.sessions.events import Event
from hub.store.database import Database
from hub.store.entries import batches
from hub.store.tables import events, injections

# Without an id from the client, only equal events this many seconds apart are one delivered twice.
_ECHO = 1
_PAGE = 500
_OPENING = 30
# Starts the item of a claim that was undone. It stays for the log, and no longer holds its memory back.
_PAST = "past "
# A claim's item ends in the id of the memory that it is about.
_MEMORY = re.compile(r"[0-9a-f]{32}$")

_UNCOPIED = (
    select(events.c.id, events.c.auth)
    .where(events.c.copied.is_(False))
    .order_by(events.c.seq)
    .limit(bindparam("most"))
)
_EVENTS = select(*(events.c[field.name] for field in fields(Event)))
_FILES = [field.name for field in fields(Event)].index("files")
_OLDEST, _NEWEST = (events.c.at, events.c.seq), (events.c.at.desc(), events.c.seq.desc())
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
        return self._load(query.order_by(*_OLDEST))

    def recent(self, projects: Collection[str] | None, limit: int, **equal: str) -> list[Event]:
        """Newest first."""
        query = _EVENTS if projects is None else _EVENTS.where(events.c.project.in_(sorted(projects)))
        return self._load(query.filter_by(**equal).order_by(*_NEWEST).limit(limit))

    def ends(self, agent: str, session: str, most: int) -> tuple[list[Event], bool]:
        """The first few events, and the latest with their turn's prompt. And whether that is all of them."""
        own = _EVENTS.where(events.c.agent == agent, events.c.session == session)
        latest = self._load(own.order_by(*_NEWEST).limit(most))[::-1]
        if len(latest) < most:
            return latest, True
        asked = own.where(events.c.kind == "prompt", events.c.at <= latest[0].at).order_by(*_NEWEST).limit(1)
        found = [*self._load(own.order_by(*_OLDEST).limit(_OPENING)), *self._load(asked), *latest]
        return sorted({one.id: one for one in found}.values(), key=lambda one: one.at), False

    def last_added(self) -> str:
        """The id of the event that was stored last, in any session."""
        with self._local.read() as connection:
            return connection.scalar(select(events.c.id).order_by(events.c.seq.desc()).limit(1)) or ""

    def added_since(self, agent: str, session: str, id: str) -> float:
        """The earliest time of the session's events that were stored after that one. 0 if it is gone."""
        # The cast keeps the planner on the range of `seq`.
        own = events.c.agent == agent, cast(events.c.session, Text) == session
        with self._local.read() as connection:
            if (seq := connection.scalar(select(events.c.seq).where(events.c.id == id))) is None:
                return 0
            return min(connection.scalars(select(events.c.at).where(events.c.seq > seq, *own)), default=inf)

    def leading_to(self, agent: str, session: str, at: float, before: int) -> list[Event]:
        """The events from that time on, after so many earlier ones and the rest of their turn."""
        own = events.c.agent == agent, events.c.session == session
        times = select(events.c.at).where(*own).order_by(*_NEWEST).limit(1)
        with self._local.read() as connection:
            back = connection.scalar(times.where(events.c.at < at).offset(before)) or 0
            start = connection.scalar(times.where(events.c.at <= back, events.c.kind == "prompt")) or 0
        return self._load(_EVENTS.where(*own, events.c.at >= start).order_by(*_OLDEST))

    def workers(
        self, projects: Collection[str], limit: int, branches: Collection[str] | None, *, edited: bool
    ) -> Iterator[Worker]:
        """The sessions that changed a file there or, unless `edited`, ran a command. The latest first."""
        who = events.c.agent, events.c.auth, events.c.session
        query = select(*who, events.c.at).where(events.c.project.in_(sorted(projects)))
        query = query.where(_EDITED if edited else _WORKED).order_by(events.c.at.desc()).limit(1)
        query = query if branches is None else query.where(events.c.branch.in_(branches))
        # One at a time, since the first is usually enough.
        rest = query
        for _ in range(limit):
            with self._local.read() as connection:
                if (row := connection.execute(rest).first()) is None:
                    return
            yield Worker(*row[:3])
            query = query.where(or_(*(column != value for column, value in zip(who, row, strict=False))))
            rest = query.where(events.c.at <= row.at)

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
        if not (auths := dict(self._local.rows(_UNCOPIED, most=most))):
            return []
        query = _EVENTS.where(events.c.id.in_(auths)).order_by(*_OLDEST)
        return [(one, auths[one.id]) for one in self._load(query)]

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
            rows = connection.execute(query).all()
        return [Event(*row[:_FILES], _files(row[_FILES]), *row[_FILES + 1 :]) for row in rows]  # type: ignore[call-arg]


def _files(stored: str) -> tuple[str, ...]:
    return () if stored == "[]" else tuple(json.loads(stored))
