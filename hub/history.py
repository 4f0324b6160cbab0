"""Adds a subject's entries up to a memory. The result depends on the set alone, never on arrival order."""

import unicodedata
from collections.abc import Sequence

from hub import times
from hub.model import (
    LEAST_CONFIDENCE,
    Content,
    Entry,
    Feedback,
    Guard,
    Json,
    Link,
    Memory,
    Pin,
    Revision,
    State,
    Validity,
    to_json,
)
from hub.vocabulary import GIT, MOST_CONFIDENCE

# Names that an entry's `requires` may hold and that this version understands.
FEATURES: frozenset[str] = frozenset()

STARTING_CONFIDENCE = {"stated": 0.90, "observed": 0.75, "inferred": 0.65}
# Lost in each 30 days without a confirmation, correction or use.
_DECAY_IF_USED, _DECAY_IF_UNUSED = 0.01, 0.02
_DECAY_FACTOR = {"canonical": 0, "archived": 0, "ephemeral": 2}


def heads(entries: Sequence[Entry], slot: str) -> list[Entry]:
    """The slot's entries that no other names as a parent, oldest first."""
    own = [entry for entry in entries if entry.slot == slot and entry.body is not None]
    replaced = {parent for entry in own for parent in entry.parents}
    return sorted([entry for entry in own if entry.id not in replaced] or own, key=lambda entry: entry.order)


def is_erased(entries: Sequence[Entry]) -> bool:
    return any(entry.slot == "erase" for entry in entries)


def in_order(entries: Sequence[Entry]) -> list[Entry]:
    """By time, but never before a parent, whatever the clocks said."""
    order: dict[str, tuple[float, int]] = {}
    waiting = sorted(entries, key=lambda entry: entry.order)
    known = {entry.id for entry in entries}
    while waiting:
        blocked = []
        for entry in waiting:
            if any(parent in known and parent not in order for parent in entry.parents):
                blocked.append(entry)
                continue
            after = [(order[parent][0], order[parent][1] + 1) for parent in entry.parents if parent in order]
            order[entry.id] = max([(entry.order[0], 0), *after])
        if len(blocked) == len(waiting):
            break
        waiting = blocked
    return sorted(entries, key=lambda entry: (order.get(entry.id, (entry.order[0], 0)), entry.id))


def wordings(entries: Sequence[Entry]) -> list[Entry]:
    """The content entries in order."""
    return in_order(_written(entries))


def derive(entries: Sequence[Entry]) -> Memory | None:
    """None when the subject is erased, or is not a memory."""
    current = _without_echoes(heads(entries, "content"), entries)
    if not current or is_erased(entries):
        return None
    written = _written(entries)
    distinct = {_meaning(revision.body): revision for revision in map(_revision, current)}
    revisions = sorted(distinct.values(), key=lambda revision: (times.epoch(revision.at), revision.id))[::-1]
    body = revisions[0].body
    first = _revision(_earliest(written, written))
    # A change of tags, or a return to earlier words, leaves the text with whoever wrote it.
    alike = [one for one in written if _says(one.body or {}, body)]
    wording = _revision(_earliest(alike, written))

    forgets = [
        state for entry in heads(entries, "state") if (state := State.model_validate(entry.body)).forgotten
    ]
    seen = {head for state in forgets for head in state.saw}
    permanence = _permanence(entries) or body.permanence
    created_at = times.epoch(first.body.created_at or first.at)
    corrected_at = None if wording.body.text == first.body.text else times.epoch(wording.at)
    trust = _Trust(body, created_at)
    trust.fold(heads(entries, "feedback"), corrected_at)
    ended = _ending(entries)
    valid_to = ended.valid_to or body.valid_to
    links = (Link.model_validate(entry.body) for entry in heads(entries, "link"))
    return Memory(
        id=entries[0].subject,
        revisions=tuple(revisions),
        writer=wording.by,
        creator=first.by.agent,
        identity=first.body.identity,
        created_at=created_at,
        updated_at=corrected_at or created_at,
        forgotten=bool(forgets),
        edited_unseen=bool(forgets) and any(entry.id not in seen for entry in current),
        unsupported=any(not FEATURES.issuperset(entry.requires) for entry in entries),
        permanence=permanence,
        confidence=max(trust.value, 0.95) if permanence == "canonical" and not trust.flagged else trust.value,
        decay=(_DECAY_IF_USED if trust.used else _DECAY_IF_UNUSED) * _DECAY_FACTOR.get(permanence, 1),
        touched_at=trust.touched_at,
        usefulness=trust.usefulness,
        flagged=trust.flagged,
        superseded_by=ended.superseded_by,
        valid_to=times.epoch(valid_to) if valid_to else None,
        links=tuple({(link.to, link.relation): link for link in links if link.to}.values()),
        guard=_guard(entries),
    )


def _written(entries: Sequence[Entry]) -> list[Entry]:
    """One that arrived blank, though nothing erased it, says nothing."""
    return [entry for entry in entries if entry.slot == "content" and entry.body]


def _revision(entry: Entry) -> Revision:
    return Revision(id=entry.id, by=entry.by, at=entry.at, body=Content.model_validate(entry.body))


def _says(stored: Json, body: Content) -> bool:
    """Whether it has the same text and data. Most differ at the start, and need not be parsed."""
    if not body.text.startswith(stored.get("content", "")):
        return False
    other = Content.model_validate(stored)
    return (other.text, other.data) == (body.text, body.data)


def _earliest(some: Sequence[Entry], written: Sequence[Entry]) -> Entry:
    """The first of them that `in_order` gives. Where all descend from the first, nothing need be sorted."""
    ids = {some[0].id}
    for entry in some[1:]:
        if not (entry.parents and ids.issuperset(entry.parents)):
            break
        ids.add(entry.id)
    else:
        if len(some) == 1 or not some[0].parents:
            return some[0]
    ids = {entry.id for entry in some}
    return next(entry for entry in in_order(written) if entry.id in ids)


def _without_echoes(current: list[Entry], entries: Sequence[Entry]) -> list[Entry]:
    """A memory may come by git on one machine and by sync from another. Its file's copy is no rival."""
    if len(current) < 2:
        return current
    written = {entry.id: entry for entry in wordings(entries)}

    def line(entry: Entry) -> set[str]:
        found, waiting = set(), [entry.id]
        while waiting:
            if (id := waiting.pop()) in written and id not in found:
                found.add(id)
                waiting += written[id].parents
        return found

    def words(entry: Entry) -> tuple[object, ...]:
        body = Content.model_validate(entry.body)
        return (
            unicodedata.normalize("NFC", body.text).split(),
            body.type,
            body.when,
            body.files,
            body.commands,
        )

    kept = list(current)
    for head in reversed(current):
        own = line(head)
        others = {id for one in kept if one is not head for id in line(one)}
        is_copy = all(written[id].by.channel == GIT for id in own - others)
        if is_copy and any(words(written[id]) == words(head) for id in others - own):
            kept.remove(head)
    return kept


def _meaning(body: Content) -> str:
    """Two heads that differ only in where they were written are no conflict."""
    return to_json(body.model_dump(mode="json", exclude={"session", "branch", "commit", "folder", "anchors"}))


def _permanence(entries: Sequence[Entry]) -> str | None:
    """Of concurrent choices, the one that keeps the memory most in view."""
    chosen = {Pin.model_validate(entry.body).permanence for entry in heads(entries, "pin")}
    return next((name for name in ("canonical", "active", "ephemeral", "archived") if name in chosen), None)


def _guard(entries: Sequence[Entry]) -> Guard | None:
    """Only the owner's count. Of concurrent ones, the latest that is on."""
    own = heads([entry for entry in entries if entry.by.auth == "owner"], "guard")
    guards = (Guard.model_validate(entry.body) for entry in reversed(own))
    return next((guard for guard in guards if guard.files or guard.commands), None)


def _ending(entries: Sequence[Entry]) -> Validity:
    endings = (Validity.model_validate(entry.body) for entry in heads(entries, "validity"))
    return next((ending for ending in endings if ending.valid_to), Validity())


class _Trust:
    """Confidence, as the source gave it and feedback moved it."""

    def __init__(self, body: Content, created_at: float) -> None:
        given = body.confidence
        self.value = STARTING_CONFIDENCE.get(body.source, 0.75) if given is None else given
        self.touched_at = created_at
        self.used = self.flagged = False
        self.usefulness = 0

    def fold(self, feedback: Sequence[Entry], corrected_at: float | None) -> None:
        events = [(entry.order[0], Feedback.model_validate(entry.body).kind) for entry in feedback]
        if corrected_at is not None:
            events.append((corrected_at, "correct"))
        for at, kind in sorted(events):
            self.usefulness += {"useful": 1, "noise": -1}.get(kind, 0)
            if kind == "flag":
                self.value, self.flagged = max(round(self.value - 0.15, 2), LEAST_CONFIDENCE), True
            elif kind in ("confirm", "correct", "repeat", "useful"):
                raised = {"confirm": MOST_CONFIDENCE, "correct": 0.90}.get(kind, self.value + 0.02)
                self.value = max(self.value, min(round(raised, 2), MOST_CONFIDENCE))
                self.touched_at, self.used = max(self.touched_at, at), True
                self.flagged = self.flagged and kind in ("repeat", "useful")
