"""Which subjects are scrubbed copies of which."""

import json
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable

from sqlalchemy import bindparam, func, or_, select

from hub.model import Entry
from hub.store.database import Database
from hub.store.tables import entries

_LAST = select(func.coalesce(func.max(entries.c.seq), 0))
_SINCE = select(entries.c.subject, entries.c.envelope).where(
    entries.c.seq.between(bindparam("first"), bindparam("last")),
    or_(entries.c.envelope.contains('"replaces":"'), entries.c.envelope.contains('"successor":"')),
)


class Lineage:
    """Immutable. A family is a subject and all that came of it, through any number of scrubs."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        """Each pair is a copy and the subject that it replaces."""
        self.originals: dict[str, str] = {}
        self._copies: dict[str, list[str]] = defaultdict(list)
        # Sorted, so that replicas agree even on entries that contradict each other.
        for copy, original in sorted(set(pairs)):
            if copy not in self.originals and copy not in self.line(original):
                self.originals[copy] = original
                self._copies[original].append(copy)

    def including(self, more: Iterable[Entry]) -> "Lineage":
        return self.extended(pair for one in more for pair in _pairs(one.subject, vars(one).get))

    def extended(self, pairs: Iterable[tuple[str, str]]) -> "Lineage":
        new = [(copy, original) for copy, original in pairs if self.originals.get(copy) != original]
        return Lineage([*self.originals.items(), *new]) if new else self

    def __contains__(self, subject: str) -> bool:
        return subject in self.originals or subject in self._copies

    def line(self, subject: str) -> list[str]:
        """The subject, then each one that it came of."""
        line = [subject]
        while line[-1] in self.originals:
            line.append(self.originals[line[-1]])
        return line

    def root(self, subject: str) -> str:
        return self.line(subject)[-1]

    def below(self, subject: str) -> list[str]:
        """The subject and all that came of it, each after its original."""
        found = [subject]
        for one in found:
            found.extend(self._copies.get(one, ()))
        return found

    def family(self, subject: str) -> list[str]:
        return self.below(self.root(subject))

    def latest(self, subject: str) -> list[str]:
        """What stands for the subject now: itself, or a copy for each machine that scrubbed it."""
        return [one for one in self.below(subject) if one not in self._copies]


class Lineages:
    """Reads only the entries that have come since it was last asked."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._known, self._seq, self._epoch = Lineage(), 0, 0

    def current(self) -> Lineage:
        with self._database.shared.read() as connection, self._lock:
            if (epoch := self._database.epoch) != self._epoch:
                self._known, self._seq, self._epoch = Lineage(), 0, epoch
            if (last := int(connection.scalar(_LAST) or 0)) > self._seq:
                rows = connection.execute(_SINCE, {"first": self._seq + 1, "last": last})
                pairs = [pair for subject, text in rows for pair in _pairs(subject, json.loads(text).get)]
                self._known, self._seq = self._known.extended(pairs), last
            return self._known


def _pairs(subject: str, field: Callable[[str], str | None]) -> list[tuple[str, str]]:
    original, successor = field("replaces"), field("successor")
    return [*([(subject, original)] if original else ()), *([(successor, subject)] if successor else ())]
