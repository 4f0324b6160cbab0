"""Keeps the rows that are derived from entries in step with them, inside the writer's transaction."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from hub import history, times
from hub.model import Entry, Json, Memory, digest
from hub.store import quick, revisions, triggers
from hub.store.lists import among
from hub.store.selection import CONFLICTED, PINNED
from hub.store.tables import documents, facets, links, memories, passages, rivals
from hub.text import forms
from hub.text.terms import index_terms
from hub.vocabulary import SHORT_HASH

# Raise this when the same entries would give other rows. The store then derives them again.
VERSION = "4"


class _Known(NamedTuple):
    key: int
    digest: str
    model: str
    length: int
    permanence: str
    conflicted: bool


_KNOWN = select(memories.c.id, memories.c[_Known._fields]).where(among(memories.c.id, "ids"))
_SET_ROW = update(memories).where(memories.c.key == bindparam("which"))
_SET_DOCUMENT = update(documents).where(documents.c.key == bindparam("which"))
# The slots that have no say in a memory's terms, triggers and rivals.
_BESIDE_TEXT = frozenset({"feedback", "link", "state", "pin", "validity", "evidence", "share"})
_KEYS = select(memories.c.id, memories.c.key).where(among(memories.c.id, "ids"))
_LINKS = select(links).where(among(links.c.key, "keys"))
_ADD_LINK = insert(links)
_DROP_LINK = delete(links).where(*(column == bindparam(column.name) for column in links.c))
_OPENING = 1000
# Kinds of facet, for a memory that has stems of other languages, and for one that is mostly not English.
HAS_FORMS, FOREIGN = "has forms", "not English"
# In a memory's index terms, those stems come last.
BEFORE_FORMS = f" {forms.MARK}"


def refresh(
    connection: Connection,
    subjects: Mapping[str, Sequence[Entry]],
    held: Collection[str],
    added: Sequence[Entry] = (),
) -> None:
    """`held` names the subjects whose text is kept from agents. Without `added`, every row is made anew."""
    revision = revisions.advance(connection)
    known = {id: _Known(*row) for id, *row in quick.rows(connection, _KNOWN, ids=list(subjects))}
    derived = {
        subject: memory for subject, entries in subjects.items() if (memory := history.derive(entries))
    }
    reindexed = {one.subject for one in added if one.slot not in _BESIDE_TEXT} if added else set(subjects)
    linked = {one.subject for one in added if one.slot == "link"}
    for subject in (known.keys() & derived.keys()) - reindexed:
        memory, old = derived[subject], known[subject]
        if _marks(memory) == _marked(old.permanence, old.conflicted):
            # A long text is not indexed again for each rating or link.
            del known[subject], derived[subject]
            row = {**_row(memory, old.length, subject in held), "revision": revision, "model": old.model}
            connection.execute(_SET_ROW, {**row, "which": old.key})
            connection.execute(_SET_DOCUMENT, {"memory": _dumped(memory), "which": old.key})
            if subject in linked:
                _relink(connection, [old.key], {old.key: memory})
    _replace(connection, derived, known, held, revision)


def _replace(
    connection: Connection,
    derived: Mapping[str, Memory],
    known: Mapping[str, _Known],
    held: Collection[str],
    revision: int,
) -> None:
    """The rows of the `known` give way to those of the `derived`."""
    terms = {subject: index_terms(_searchable(memory)) for subject, memory in derived.items()}
    rows = {
        subject: {**_row(memory, len(terms[subject]), subject in held), "revision": revision}
        for subject, memory in derived.items()
    }

    if known.keys() - rows.keys():
        revisions.note_removal(connection)
    reworded = []
    for subject, old in known.items():
        row = rows.pop(subject, None)
        if row is None:
            connection.execute(delete(memories).where(memories.c.key == old.key))
        else:
            row["model"] = old.model if row["digest"] == old.digest else ""
            connection.execute(_SET_ROW, {**row, "which": old.key})
        if row is None or not row["model"]:
            reworded.append(old.key)
    if known:
        connection.execute(delete(passages).where(passages.c.key.in_(reworded)))
        for table in (documents, facets, rivals):
            connection.execute(delete(table).where(table.c.key.in_([old.key for old in known.values()])))

    keys = {subject: old.key for subject, old in known.items()}
    if rows:
        quick.add(connection, memories, list(rows.values()))
        keys.update(quick.rows(connection, _KEYS, ids=list(rows)))
    added: dict[Any, list[Json]] = {documents: [], facets: [], rivals: []}
    for subject, memory in derived.items():
        for table, values in _details(memory, terms[subject]).items():
            added[table] += [{"key": keys[subject], **value} for value in values]
    for table, values in added.items():
        quick.add(connection, table, values)
    stored = [old.key for old in known.values()]
    _relink(connection, stored, {keys[subject]: memory for subject, memory in derived.items()})


def _relink(connection: Connection, stored: Sequence[int], derived: Mapping[int, Memory]) -> None:
    """Writes only the difference, since one memory may have thousands of links."""
    before = set(map(tuple, connection.execute(_LINKS, {"keys": stored}).all())) if stored else set()
    now = {(key, link.to, link.relation) for key, memory in derived.items() for link in memory.links}
    for statement, changed in ((_DROP_LINK, before - now), (_ADD_LINK, now - before)):
        if changed:
            connection.execute(statement, [dict(zip(links.c.keys(), one, strict=True)) for one in changed])


def wording(memory: Memory) -> str:
    """What the model embeds. Each side of a conflict must be findable."""
    return "\n".join(revision.body.searched for revision in memory.revisions)


def _searchable(memory: Memory) -> str:
    body = memory.body
    return "\n".join([wording(memory), body.entity, *body.tags, *body.files, *body.commands])


def _is_conflicted(memory: Memory) -> bool:
    return len(memory.revisions) > 1 or memory.edited_unseen


def _marks(memory: Memory) -> set[tuple[str, str]]:
    return _marked(memory.permanence, _is_conflicted(memory))


def _marked(permanence: str, conflicted: bool) -> set[tuple[str, str]]:
    """Facets for what few memories are and many calls ask for, so that no call reads every row."""
    return {
        (kind, "") for kind, is_so in ((PINNED, permanence == "canonical"), (CONFLICTED, conflicted)) if is_so
    }


def _dumped(memory: Memory) -> str:
    return memory.model_dump_json(exclude_unset=True)


def _row(memory: Memory, length: int, held: bool) -> Json:
    body = memory.body
    return {
        "id": memory.id,
        "type": body.type,
        "project": body.project,
        "domain": body.domain,
        "entity": body.entity.casefold(),
        "agent": memory.agent,
        "creator": memory.creator,
        "private": any(revision.body.private for revision in memory.revisions),
        "held": held or memory.unsupported,
        "forgotten": memory.forgotten,
        "conflicted": _is_conflicted(memory),
        "permanence": memory.permanence,
        "confidence": memory.confidence,
        "decay": memory.decay,
        "touched_at": int(memory.touched_at),
        "usefulness": memory.usefulness,
        "created_at": memory.created_at,
        "updated_at": memory.updated_at,
        "valid_from": times.epoch(body.valid_from) if body.valid_from else memory.created_at,
        "valid_to": memory.valid_to,
        "expires_at": times.epoch(body.expires_at)
        if body.expires_at and memory.permanence != "canonical"
        else None,
        "session": body.session,
        "length": length,
        "digest": digest(wording(memory)),
        "identity": memory.identity,
        "model": "",
    }


def _details(memory: Memory, terms: list[str]) -> dict[Any, list[Json]]:
    body = memory.body
    labels = {("tag", tag.casefold()) for tag in body.tags} | {("file", file) for file in body.files}
    labels |= triggers.rows(memory) | _marks(memory)
    labels |= {("commit", hash[:SHORT_HASH]) for hash in (body.commit, *body.cited) if hash}
    if body.when:
        # The row's own digest is of all that is embedded. This one finds a repeat of the text.
        labels.add(("digest", digest(body.text)))
    if stems := forms.of_text(_searchable(memory)):
        labels.add((HAS_FORMS, ""))
    if (stems or not body.content.isascii()) and not forms.is_english(body.content):
        labels.add((FOREIGN, ""))
    scopes = {(rival.body.project, rival.body.domain) for rival in memory.revisions[1:]}
    return {
        documents: [
            {
                "terms": " ".join([*terms, *stems]),
                "opening": body.content[:_OPENING],
                "memory": _dumped(memory),
            }
        ],
        facets: [{"kind": kind, "value": value} for kind, value in labels],
        rivals: [{"project": project, "domain": domain} for project, domain in scopes],
    }
