"""Reads subjects' entries. Long histories stay parsed in RAM, and only what they have gained is read."""

import json
import threading
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from hub import history
from hub.model import Entry
from hub.store.database import Database
from hub.store.lists import among
from hub.store.tables import entries

_LONG = 12
# In bytes: all that is kept, and about what a parsed entry takes besides its text.
_ROOM, _OVERHEAD = 16 << 20, 2500

COLUMNS = (entries.c.id, entries.c.subject, entries.c.envelope, entries.c.body, entries.c.held)
_ROWS = select(*COLUMNS, entries.c.seq).order_by(entries.c.seq)
_OF_SUBJECTS = _ROWS.where(among(entries.c.subject, "subjects"))
_GAINED = _ROWS.where(entries.c.subject == bindparam("subject"), entries.c.seq > bindparam("last"))


class _Known(NamedTuple):
    entries: tuple[Entry, ...] = ()
    last: int = 0
    size: int = 0


class Histories:
    """A stored entry changes only when it is erased or released. So neither kind is kept.

    Writers take turns, which makes `seq` the order of commits. A transaction must read before it adds.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        # The least recently used first.
        self._known: dict[str, _Known] = {}
        self._epoch = database.epoch

    def load(
        self, connection: Connection, subjects: Collection[str]
    ) -> tuple[dict[str, list[Entry]], set[str]]:
        """Each subject's entries in order of arrival, and the ids of those that are held."""
        with self._lock:
            if (epoch := self._database.epoch) != self._epoch:
                self._known, self._epoch = {}, epoch
            known = {subject: self._known[subject] for subject in subjects if subject in self._known}
        rows: dict[str, list[Any]] = defaultdict(list)
        for subject, old in list(known.items()):
            gained = connection.execute(_GAINED, {"subject": subject, "last": old.last}).all()
            # An erasure blanks the entries before it.
            if any(parsed(row).slot == "erase" for row in gained):
                del known[subject]
            else:
                rows[subject] += gained
        if unread := [subject for subject in subjects if subject not in known]:
            for row in connection.execute(_OF_SUBJECTS, {"subjects": unread}):
                rows[row.subject].append(row)
        found = {
            subject: self._extended(subject, known.get(subject, _Known()), new, epoch)
            for subject, new in rows.items()
        }
        return found, {row.id for new in rows.values() for row in new if row.held}

    def forget(self, subjects: Collection[str]) -> None:
        with self._lock:
            for subject in subjects:
                self._known.pop(subject, None)

    def _extended(self, subject: str, old: _Known, rows: Sequence[Any], epoch: int) -> list[Entry]:
        new = [parsed(row) for row in rows]
        own = [*old.entries, *new]
        if len(own) >= _LONG:
            size = old.size + sum(_OVERHEAD + len(row.body or "") for row in rows)
            may_change = history.is_erased(new) or any(row.held for row in rows)
            with self._lock:
                self._known.pop(subject, None)
                if not may_change and size <= _ROOM and epoch == self._epoch:
                    self._known[subject] = _Known(tuple(own), rows[-1].seq if rows else old.last, size)
                while sum(one.size for one in self._known.values()) > _ROOM:
                    del self._known[next(iter(self._known))]
        return own


def parsed(row: Any) -> Entry:
    return Entry.model_validate({**json.loads(row.envelope), "body": row.body and json.loads(row.body)})
