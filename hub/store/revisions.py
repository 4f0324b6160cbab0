"""Numbers every change to the derived rows, so that any hub can tell what its copy in RAM has missed."""

from typing import NamedTuple

from sqlalchemy import Connection, insert, select, update

from hub.store import quick
from hub.store.tables import revisions

_READ = select(revisions.c.latest, revisions.c.removal)
_ADVANCE = update(revisions).values(latest=revisions.c.latest + 1).returning(revisions.c.latest)


class Revision(NamedTuple):
    latest: int = 0
    # The last one that deleted a memory, and so left no row to carry its number.
    removal: int = 0


def current(connection: Connection) -> Revision:
    return Revision(*next(iter(quick.rows(connection, _READ)), ()))


def advance(connection: Connection) -> int:
    """The number for this transaction's rows. Its row lock makes numbers commit in their order."""
    latest: int | None = quick.value(connection, _ADVANCE)
    if latest is None:
        connection.execute(insert(revisions).values(id=1, latest=1, removal=0))
    return latest or 1


def note_removal(connection: Connection) -> None:
    connection.execute(update(revisions).values(removal=revisions.c.latest))
