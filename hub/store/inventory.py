"""Questions about the set of entries that need no bodies."""

from sqlalchemy import bindparam, select

from hub.store.database import Database
from hub.store.tables import entries

_row = entries.c
_SINCE = select(_row.seq, _row.subject).where(_row.seq > bindparam("after"))
_IDS = select(_row.subject, _row.id).where(_row.subject.between(bindparam("first"), bindparam("last")))
_PROJECTS = select(_row.subject).where(_row.slot == "project")


def changed_prefixes(database: Database, after: int, length: int) -> tuple[set[str], int]:
    """How the subjects start that have gained an entry, and what to pass as `after` next time."""
    prefixes = set()
    with database.shared.read() as connection:
        for seq, subject in connection.execute(_SINCE, {"after": after}):
            prefixes.add(subject[:length])
            after = max(after, seq)
    return prefixes, after


def ids(database: Database, prefix: str) -> list[tuple[str, str]]:
    """The subject and id of each entry whose subject starts so."""
    with database.shared.read() as connection:
        found = connection.execute(_IDS, {"first": prefix, "last": prefix + "g"})
        return [(subject, id) for subject, id in found]


def project_records(database: Database) -> set[str]:
    with database.shared.read() as connection:
        return set(connection.scalars(_PROJECTS))
