"""Questions about the set of entries that need no bodies."""

import json

from sqlalchemy import bindparam, select

from hub.store.database import Database
from hub.store.tables import entries

_row = entries.c
_SINCE = select(_row.seq, _row.subject).where(_row.seq > bindparam("after"))
_IDS = select(_row.subject, _row.id).where(_row.subject.between(bindparam("first"), bindparam("last")))
_PROJECTS = select(_row.subject).where(_row.slot == "project")
_COPIED = select(_row.id, _row.subject, _row.envelope).where(_row.envelope.contains('"replaces":"'))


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


def originals(database: Database) -> dict[str, str]:
    """For each scrubbed copy, the subject that it began as, through any number of copies."""
    with database.shared.read() as connection:
        # Sorted here, or the database would read the whole table in the order of an index.
        rows = sorted(connection.execute(_COPIED))
    sources = {
        subject: source for _, subject, envelope in rows if (source := json.loads(envelope).get("replaces"))
    }
    found = {}
    for copy in sources:
        line = [copy]
        while line[-1] in sources and sources[line[-1]] not in line:
            line.append(sources[line[-1]])
        found[copy] = line[-1]
    return found
