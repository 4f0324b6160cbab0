"""Reads current memories. Every method that serves a caller takes a `Selection`."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from sqlalchemy import Select, bindparam, exists, func, or_, select

from hub.model import Content, Evidence, Memory
from hub.store import derived, revisions
from hub.store.database import Database
from hub.store.lists import among
from hub.store.selection import Selection, confidence
from hub.store.tables import documents, entries, facets, memories
from hub.vocabulary import DEFAULT_DOMAIN

Order = Literal["recency", "oldest", "confidence"]

# As a LIMIT, it keeps a subquery's order.
_ALL = 2**31 - 1
_DOCUMENTS = select(memories.c.key, documents.c.memory).join(documents, memories.c.key == documents.c.key)
_ORDERED_BY = [memories.c[name] for name in ("key", "created_at", "confidence", "decay", "touched_at")]
_ALIKE = (
    select(memories.c.key)
    .where(
        or_(
            among(memories.c.digest, "digests"),
            among(memories.c.identity, "identities"),
        )
    )
    .union(select(facets.c.key).where(facets.c.kind == "digest", among(facets.c.value, "digests")))
)
_CHANGED = memories.c.revision > bindparam("since")
_PLACES = select(memories.c.id, memories.c.private, memories.c.domain, memories.c.conflicted).where(_CHANGED)
_UNUSUAL_PLACES = _PLACES.where(
    or_(memories.c.private, memories.c.conflicted, memories.c.domain != DEFAULT_DOMAIN)
)
_IS_EVIDENCE = entries.c.slot == "evidence"
# The `lower` keeps the planner on the index of subjects.
_BORNE_OUT = select(memories.c.id).where(
    _CHANGED, exists().where(entries.c.subject == memories.c.id, func.lower(entries.c.slot) == "evidence")
)


class Closed(NamedTuple):
    """The domains that a rule shuts to someone who may read the default one."""

    named: frozenset[str]
    every: bool

    def has(self, domain: str) -> bool:
        return domain in self.named or (self.every and domain != DEFAULT_DOMAIN)


class Memories:
    def __init__(self, database: Database) -> None:
        self._shared = database.shared

    def starting_with(self, selection: Selection, prefix: str) -> list[Memory]:
        """Two at most: enough to tell that a prefix is ambiguous."""
        return list(self._load(selection, memories.c.id.between(prefix, prefix + "g"), limit=2).values())

    def by_id(self, selection: Selection, ids: Collection[str]) -> dict[str, Memory]:
        return {memory.id: memory for memory in self._load(selection, memories.c.id.in_(ids)).values()}

    def by_key(self, selection: Selection, keys: Collection[int]) -> dict[int, Memory]:
        if not keys:
            return {}
        found = self._shared.rows(_by_key(selection), keys=list(keys))
        return {key: Memory.model_validate_json(memory) for key, memory in found}

    def alike(
        self, selection: Selection, digests: Collection[str], identities: Collection[str] = ()
    ) -> list[Memory]:
        """Those whose text is one of `digests`, or that began as one of `identities`."""
        keys = [key for (key,) in self._shared.rows(_ALIKE, digests=digests, identities=identities)]
        return [memory for _, memory in sorted(self.by_key(selection, keys).items())]

    def with_origin(self, selection: Selection) -> list[Memory]:
        """Those that were imported or distilled."""
        return list(self._load(selection, documents.c.memory.contains('"origin":"')).values())

    def page(
        self, selection: Selection, order: Order = "recency", limit: int | None = None, offset: int = 0
    ) -> list[Memory]:
        rows: Any = select(*_ORDERED_BY).where(selection.where())
        if order == "confidence" and not selection.types:
            # No index serves it. Read newest first, few rows displace those in the sorter.
            rows = rows.order_by(memories.c.key.desc()).limit(_ALL)
        rows = rows.subquery()
        chosen = select(rows.c.key).order_by(*_ordering(rows.c, order)).limit(limit).offset(offset)
        query = select(documents.c.memory).join(memories, memories.c.key == documents.c.key)
        with self._shared.read() as connection:
            found = connection.scalars(
                query.where(memories.c.key.in_(chosen)).order_by(*_ordering(memories.c, order))
            )
            return [Memory.model_validate_json(memory) for memory in found]

    def count(self, selection: Selection) -> int:
        with self._shared.read() as connection:
            return connection.scalar(select(func.count()).select_from(memories).where(selection.where())) or 0

    def count_foreign(self, selection: Selection) -> int:
        """Those that are mostly in a language other than English."""
        foreign = select(facets.c.key).where(facets.c.kind == derived.FOREIGN)
        query = (
            select(func.count()).select_from(memories).where(memories.c.key.in_(foreign), selection.where())
        )
        with self._shared.read() as connection:
            return connection.scalar(query) or 0

    def count_by(
        self, selection: Selection, name: Literal["type", "project", "domain", "agent"]
    ) -> dict[str, int]:
        query = select(memories.c[name], func.count()).where(selection.where()).group_by(memories.c[name])
        with self._shared.read() as connection:
            return {value: count for value, count in connection.execute(query.order_by(memories.c[name]))}

    def revision(self) -> revisions.Revision:
        with self._shared.read() as connection:
            return revisions.current(connection)

    def guarded_since(self, since: int, closed: Closed) -> dict[str, bool]:
        """For each id that changed after that revision, whether it may be private or in a closed domain."""
        # From the start, the others need no mention.
        rows = self._shared.rows(_PLACES if since else _UNUSUAL_PLACES, since=since or -1)
        return {
            id: bool(private or conflicted or closed.has(domain)) for id, private, domain, conflicted in rows
        }

    def with_evidence_since(self, since: int) -> set[str]:
        with self._shared.read() as connection:
            return set(connection.scalars(_BORNE_OUT, {"since": since or -1}))

    def with_evidence(self) -> dict[str, tuple[Content, list[tuple[Evidence, str]]]]:
        """The body of each memory that ever had evidence, and every piece with its entry's author."""
        query = select(entries.c.subject, entries.c.body, entries.c.agent, documents.c.memory)
        query = query.join(memories, memories.c.id == entries.c.subject)
        query = query.join(documents, documents.c.key == memories.c.key)
        found: dict[str, tuple[Content, list[tuple[Evidence, str]]]] = {}
        with self._shared.read() as connection:
            for row in connection.execute(query.where(_IS_EVIDENCE, entries.c.body.is_not(None))):
                if row.subject not in found:
                    found[row.subject] = Memory.model_validate_json(row.memory).body, []
                found[row.subject][1].append((Evidence.model_validate_json(row.body), row.agent))
        return found

    def _load(self, selection: Selection, condition: Any, limit: int | None = None) -> dict[int, Memory]:
        with self._shared.read() as connection:
            found = connection.execute(_DOCUMENTS.where(condition, selection.where()).limit(limit))
            return {key: Memory.model_validate_json(memory) for key, memory in found}


def _ordering(row: Any, order: Order) -> tuple[Any, ...]:
    if order == "oldest":
        return row.created_at, row.key
    newest = row.created_at.desc(), row.key.desc()
    return (confidence(row).desc(), *newest) if order == "confidence" else newest


@lru_cache(64)
def _by_key(selection: Selection) -> Select[Any, Any]:
    return _DOCUMENTS.where(selection.among_keys())
