"""How far captured sessions have got: which wait to be distilled, what is settled, and what was reverted."""

import json
from dataclasses import asdict
from typing import Literal, NamedTuple

from sqlalchemy import delete, insert, select

from hub.git import Checkout
from hub.model import Caller, digest, new_id, to_json
from hub.store.database import Database
from hub.store.entries import batches
from hub.store.tables import backlog, captured_sessions, reverts, settled

# The LLM reads captured sessions from `llm`, and indexed ones from `past`.
Queue = Literal["rules", "llm", "past"]
# What is done only once: to a candidate, to a saved memory, to an event that the LLM reads, to a session.
# What was `erased` from the past is not indexed again.
Step = Literal["promoted", "folded", "consulted", "reminded", "erased"]


class Job(NamedTuple):
    # Changes each time that the session is added.
    stamp: str
    caller: Caller


class Span(NamedTuple):
    # The revert's.
    id: str
    agent: str = ""
    since: float = 0
    until: float = 0
    # In place of the others: the id of the revert that this one takes back.
    undoes: str = ""

    def covers(self, agent: str, at: float) -> bool:
        return agent == self.agent and self.since <= at <= self.until


class Sessions:
    def __init__(self, database: Database) -> None:
        self._local = database.local

    def enqueue(self, queue: Queue, caller: Caller) -> None:
        """A session waits once, however often it is added. It goes to the end of the line."""
        which = {"queue": queue, "key": digest(caller.agent, caller.auth, caller.session, caller.directory)}
        with self._local.write() as connection:
            connection.execute(delete(backlog).filter_by(**which))
            connection.execute(
                insert(backlog), {**which, "stamp": new_id(), "caller": to_json(asdict(caller))}
            )

    def waiting(self, queue: Queue, limit: int | None = None) -> list[Job]:
        query = select(backlog.c.stamp, backlog.c.caller).filter_by(queue=queue).order_by(backlog.c.seq)
        with self._local.read() as connection:
            return [Job(stamp, _caller(caller)) for stamp, caller in connection.execute(query.limit(limit))]

    def finish(self, job: Job) -> None:
        """It stays if it was added again meanwhile, since it then has new events."""
        with self._local.write() as connection:
            connection.execute(delete(backlog).filter_by(stamp=job.stamp))

    def settled(self, step: Step, *keys: str) -> set[str]:
        """Those of the keys that have been through the step."""
        query = select(settled.c.key).filter_by(step=step)
        with self._local.read() as connection:
            found = (connection.scalars(query.where(settled.c.key.in_(some))) for some in batches(keys))
            return {key for some in found for key in some}

    def settle(self, step: Step, *keys: str) -> None:
        with self._local.write() as connection:
            for key in keys:
                connection.execute(delete(settled).filter_by(step=step, key=key))
                connection.execute(insert(settled), {"step": step, "key": key})

    def captured_since(self, agent: str, session: str) -> float | None:
        """The time from which hooks saw the session. Its transcript gives those events other ids."""
        query = select(captured_sessions.c.since).filter_by(key=digest(agent, session))
        with self._local.read() as connection:
            since: float | None = connection.scalar(query)
            return since

    def note_captured(self, agent: str, session: str, since: float) -> None:
        """The first time stands. The caller holds the lock on distilling."""
        if self.captured_since(agent, session) is None:
            with self._local.write() as connection:
                connection.execute(insert(captured_sessions), {"key": digest(agent, session), "since": since})

    def reverts(self) -> list[Span]:
        """Oldest first."""
        with self._local.read() as connection:
            return [Span(*row[1:]) for row in connection.execute(select(reverts).order_by(reverts.c.seq))]

    def add_revert(self, span: Span) -> None:
        with self._local.write() as connection:
            connection.execute(insert(reverts), span._asdict())


def _caller(text: str) -> Caller:
    stored = json.loads(text)
    return Caller(**{**stored, "checkout": stored["checkout"] and Checkout(**stored["checkout"])})
