"""What differs between databases, behind one small interface."""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol

from sqlalchemy import ColumnElement, Connection, TableClause

from hub import replies
from hub.errors import Unavailable
from hub.model import Json
from hub.store.secrets import Secrets


class Outage(Unavailable):
    """The database is away, and is expected back."""


class Transactions(Protocol):
    def read(self) -> AbstractContextManager[Connection]:
        """One consistent snapshot."""

    def rows(self, statement: Any, **values: Any) -> list[Any]:
        """A read of one statement, as `quick.rows` gives it."""

    def write(self, *, durable: bool = True, exclusive: bool = True) -> AbstractContextManager[Connection]:
        """No other hub writes meanwhile. Only a bare insert that no cursor follows is not `exclusive`."""

    def jot(self, work: Callable[[Connection], object], *, exclusive: bool = True) -> None:
        """A read's own small write. It is not durable, and may follow a long one instead of awaiting it."""


# A passage's `seq`, shelf and time, and the signs of its vector.
Sketch = tuple[int, int, float, bytes]


class Cold(Protocol):
    """The indexes of the past. They follow its rows by themselves, but for the sketches."""

    @property
    def sketches(self) -> TableClause: ...

    @property
    def holder(self) -> ColumnElement[Any]:
        """The `seq` that the condition of `holders` is about."""

    def holders(
        self, connection: Connection, term: str, marks: Sequence[str], where: ColumnElement[bool], most: int
    ) -> str | None:
        """The passages that hold the term, and one of the marks if there are any, joined by commas."""

    def nearest(
        self, connection: Connection, sketch: bytes, where: ColumnElement[bool], count: int, among: int
    ) -> list[int]:
        """`where` is a condition on `sketches`, which about `among` of them meet."""

    def add(self, connection: Connection, rows: Sequence[Sketch]) -> None: ...

    def remove(self, connection: Connection, seqs: Collection[int]) -> None: ...


class Database(Protocol):
    @property
    def shared(self) -> Transactions: ...

    @property
    def local(self) -> Transactions: ...

    @property
    def cold(self) -> Cold: ...

    @property
    def secrets(self) -> Secrets: ...

    @property
    def epoch(self) -> int:
        """Changes when a crash or a failover may have taken back what a copy in RAM was made from."""

    def postings(self, connection: Connection, terms: Collection[str]) -> dict[str, str | None]:
        """For each term, the keys of the documents that hold it, joined by commas."""

    def cosines(
        self, connection: Connection, vector: bytes, keys: Collection[int], model: str
    ) -> dict[int, float]:
        """For each of the memories that has this model's vectors, the cosine of its closest passage."""

    def lock(self, name: str, patience: float | None = None) -> AbstractContextManager[bool]:
        """Held by one thread of one hub, which may take it again. False if `patience` ran out."""

    def leads(self) -> bool:
        """True on one of the database's hubs at a time."""

    def agreed(self, own: Json) -> Json:
        """The settings that all the database's hubs follow, by name. `own` are this data folder's."""

    def propose(self, own: Json, insist: Collection[str] = ()) -> None:
        """Makes agreed settings of those that are new, were edited in this folder, or are in `insist`."""

    def purge(self) -> bool:
        """Removes every remnant of deleted data that it can reach. False if it must be tried again."""

    def out_of_reach(self) -> list[str]:
        """Tells the owner where deleted data outlives a purge."""

    def damage(self) -> list[str] | None:
        """Reads every page. None if a server looks after them."""

    def ping(self) -> None:
        """Raises `Unavailable`, within a few seconds, unless the database answers."""

    def displaced(self) -> Unavailable | None:
        """Why the hub must stop, if the files that it has open are no longer the data folder's."""

    def describe(self) -> replies.Database: ...

    def close(self) -> None: ...


class ThreadLocks:
    """`Database.lock` within one hub."""

    def __init__(self) -> None:
        self._locks: dict[str, threading.RLock] = {}

    @contextmanager
    def hold(self, name: str, patience: float | None) -> Iterator[bool]:
        lock = self._locks.setdefault(name, threading.RLock())
        is_ours = lock.acquire(timeout=-1 if patience is None else patience)
        try:
            yield is_ours
        finally:
            if is_ours:
                lock.release()
