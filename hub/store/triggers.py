"""Every memory's triggers, indexed in RAM. It decides no access: SQL says which matches may be used."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, get_args

from sqlalchemy import Connection, Select, bindparam, select

from hub.model import Memory
from hub.store import revisions
from hub.store.database import Database
from hub.store.selection import Selection
from hub.store.tables import facets, memories
from hub.triggers import Index, Match, Trigger, command_trigger, file_trigger, of
from hub.vocabulary import MAX_TRIGGER

Source = Literal["written", "derived", "guard"]

_PARSERS: dict[str, Callable[[str], Trigger]] = {"files": file_trigger, "commands": command_trigger}
_KINDS = [f"{source} {field}" for source in get_args(Source) for field in _PARSERS]
_row = memories.c
# Both ends, or the planner would rather read every row than use the index.
_CHANGED = select(_row.key).where(_row.revision.between(bindparam("first"), bindparam("last")))
_ALL = select(facets.c.key, facets.c.kind, facets.c.value).where(facets.c.kind.in_(_KINDS))
_OF_CHANGED = select(facets.c.key, facets.c.kind, facets.c.value).where(facets.c.key.in_(_CHANGED))


class Found(NamedTuple):
    id: str
    source: Source
    # Its key is the memory's.
    match: Match[int]


def rows(memory: Memory) -> set[tuple[str, str]]:
    """The kinds and values of a memory's facets that `Triggers` reads."""
    own = of(memory.body)
    sources = {"derived" if own.is_derived else "written": own, "guard": memory.guard}
    named = {
        (f"{source} {field}", text)
        for source, held in sources.items()
        for field in _PARSERS
        for text in getattr(held, field, ())
    }
    return {(kind, text) for kind, text in named if len(text) <= MAX_TRIGGER}


class Triggers:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._indexes: dict[str, Index[int]] = {}
        # The epoch and revision that the indexes show.
        self._seen: tuple[int, revisions.Revision] | None = None

    def matching(
        self,
        selection: Selection,
        sources: Collection[Source],
        paths: Sequence[str],
        commands: Sequence[tuple[str, ...]],
    ) -> list[Found]:
        """Each memory once for the commands, and once for the paths, by its narrowest trigger."""
        with self._lock, self._database.shared.read() as connection:
            self._follow(connection)
            found = [
                (source, match)
                for source in sources
                for index in [self._indexes[source]]
                for match in (*index.for_commands(commands), *index.for_paths(paths))
            ]
            if not found:
                return []
            allowed = connection.execute(_allowed(selection), {"keys": {match.key for _, match in found}})
            ids = {key: id for key, id in allowed}
        return [Found(ids[match.key], source, match) for source, match in found if match.key in ids]

    def warm(self) -> None:
        """So that no hook waits for a large index to be built."""
        with self._lock, self._database.shared.read() as connection:
            self._follow(connection)

    def _follow(self, connection: Connection) -> None:
        epoch, now = self._database.epoch, revisions.current(connection)
        # Set aside meanwhile, so that a failure leaves no half-updated index.
        seen, self._seen = self._seen, None
        if not seen or (seen[0], seen[1].removal) != (epoch, now.removal) or seen[1].latest > now.latest:
            self._indexes = defaultdict(Index)
            self._add(connection.execute(_ALL))
        elif seen[1] != now:
            span = {"first": seen[1].latest + 1, "last": now.latest}
            for key in connection.scalars(_CHANGED, span):
                for index in self._indexes.values():
                    index.remove(key)
            self._add(connection.execute(_OF_CHANGED, span))
        self._seen = epoch, now

    def _add(self, found: Any) -> None:
        for key, kind, text in found:
            if kind in _KINDS:
                source, field = kind.split()
                self._indexes[source].add(key, _PARSERS[field](text))


@lru_cache(64)
def _allowed(selection: Selection) -> Select[Any, Any]:
    return select(_row.key, _row.id).where(selection.among_keys())
