"""A scrub erases a subject and copies it. This keeps for the copy what other machines did meanwhile."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from hub import history
from hub.errors import InvalidInput
from hub.gate.call import Call
from hub.importers import shared
from hub.model import Entry, Json, Screened, digest, to_json
from hub.scrub import Scrubber, imitation
from hub.store.lineage import Lineage

Subjects = Mapping[str, Sequence[Entry]]
# The reason with which the loser of two copies is forgotten. Such a forget is about that copy alone.
SECOND_COPY = "a second copy of"
# The slots whose bodies point at another memory, and the field that does.
POINTERS = {"link": "to", "validity": "superseded_by"}
# Likewise for a shared file, whose name quotes the text.
_PATHS = {"share": "file", "content": "origin"}


class Overtaken(Exception):
    """Another writer came between reading a subject and replacing it."""


def require_unchanged(call: Call, subjects: Collection[str], read: Subjects) -> None:
    """For the `check` of a merge, which would blank an entry that was not copied."""
    if subjects and any(
        len(own) != len(read.get(subject, ())) for subject, own in call.store.entries.of(subjects).items()
    ):
        raise Overtaken


def erasure(call: Call, subject: str, successor: str | None = None) -> Screened:
    """Without a successor it is final, and takes every copy along."""
    marks: Json = {"successor": successor} if successor else {"final": True}
    return call.entry(subject, "erase", {}).model_copy(update=marks)


class Family:
    """A subject and its copies, as stored here and as they arrive."""

    def __init__(self, call: Call, lineage: Lineage, root: str, stored: Subjects, incoming: Subjects) -> None:
        self._call, self._lineage = call, lineage
        self._members = lineage.below(root)
        self._stored = {subject: stored.get(subject, ()) for subject in self._members}
        self._incoming = {subject: incoming.get(subject, ()) for subject in self._members}
        self._own = {
            subject: _union(self._stored[subject], self._incoming[subject]) for subject in self._members
        }
        # For each entry, the id under which it was first written.
        self._first: dict[str, str] = {}
        for subject in self._members:
            self._trace(subject)

    def settled(self) -> Iterator[Entry]:
        """What to merge in one transaction, in place of what arrived."""
        for subject in self._members:
            own, line = self._own[subject], self._lineage.line(subject)
            is_ended = any(entry.final for one in line for entry in self._own[one])
            # The erasure comes again with its copy, or the copy alone brings it about.
            if not (is_ended or self._is_whole(subject)):
                continue
            yield from self._incoming[subject]
            if not own or history.is_erased(own):
                continue
            if is_ended:
                yield erasure(self._call, subject)
            elif copies := [one for one in self._copies(subject) if self._is_whole(one)]:
                yield erasure(self._call, subject, copies[0])
            elif line[1:]:
                yield from self.copied(self._due(subject), subject)

    def copied(self, entries: Iterable[Entry], target: str) -> list[Screened]:
        """Scrubbed copies of those that the target lacks. Replicas that scrub alike give them one id."""
        present = self._ids_in(target)
        lacking = [entry for entry in entries if self._first[entry.id] not in present]
        copies: dict[str, Screened] = {}
        # A forget names the wordings that it saw, so those go first.
        for entry in sorted(history.in_order(lacking), key=lambda entry: entry.slot != "content"):
            first, moved = self._first[entry.id], self._moved(entry, target, present)
            body = moved.body or {}
            named = to_json([moved.parents, body.get("saw"), body.get(POINTERS.get(entry.slot, ""))])
            # Never the text itself, since an id outlives an erasure.
            id = digest(target, first, named, imitation.outline(to_json(body)))
            marks = {"id": id, "replaces": self._lineage.originals[target], "copy_of": first}
            copies[id] = self._call.screen(moved.model_copy(update=marks), as_it_is=True)
            present[first].add(id)
        return list(copies.values())

    def proposed(self, entry: Entry) -> Entry:
        """An entry that waits for review, as it applies to the copy."""
        standing = [one for one in self._lineage.latest(entry.subject) if self._is_whole(one)]
        target = next((one for one in standing if not history.is_erased(self._own[one])), entry.subject)
        return self._moved(entry, target, self._ids_in(target))

    def _trace(self, subject: str) -> None:
        """Earlier versions did not write `copy_of`, but copied in order, with the author and the time."""
        alike = defaultdict(list)
        for entry in self._own.get(self._lineage.originals.get(subject, ""), ()):
            alike[entry.slot, entry.at, entry.by.agent, entry.by.device].append(entry.id)
        for entry in self._own[subject]:
            source = entry.copy_of or entry.id
            if entry.replaces and (ids := alike[entry.slot, entry.at, entry.by.agent, entry.by.device]):
                source = entry.copy_of or ids.pop(0)
            self._first[entry.id] = self._first.get(source, source)

    def _copies(self, subject: str) -> list[str]:
        return [one for one in self._members if self._lineage.originals.get(one) == subject]

    def _is_whole(self, subject: str) -> bool:
        """It has its text, or a copy has, or the text is meant to be gone."""
        own = self._own[subject]
        erasures = [entry for entry in own if entry.slot == "erase"]
        is_whole = not all(one.successor for one in erasures) if erasures else any(one.body for one in own)
        return is_whole or any(map(self._is_whole, self._copies(subject)))

    def _due(self, target: str) -> Iterator[Entry]:
        """What was written to the target's originals, or to another copy before the target came."""
        line = self._lineage.line(target)
        inherited = {self._first[entry.id] for subject in line[1:] for entry in self._own[subject]}
        taken: set[str] = set()
        # A copy is preferred to its original, since another machine's rules have been over it.
        for subject in reversed(self._members):
            branch = set(line).difference(self._lineage.line(subject))
            is_news = not any(self._stored[one] for one in branch)
            here = {entry.id for entry in self._stored[subject]} if is_news else set()
            due = [
                entry
                for entry in self._own[subject]
                if entry.body is not None and entry.slot != "erase" and self._first[entry.id] not in taken
                if self._first[entry.id] in inherited or entry.id in here
                if not str(entry.body.get("reason")).startswith(SECOND_COPY)
            ]
            taken.update(self._first[entry.id] for entry in due)
            yield from due

    def _ids_in(self, subject: str) -> dict[str, set[str]]:
        found = defaultdict(set)
        for entry in self._own[subject]:
            found[self._first[entry.id]].add(entry.id)
        return found

    def _moved(self, entry: Entry, target: str, present: Mapping[str, Collection[str]]) -> Entry:
        def renamed(ids: Iterable[str]) -> list[str]:
            firsts = [self._first.get(id, id) for id in ids]
            return sorted({new for first in firsts for new in present.get(first) or [first]})

        body = entry.body or {}
        # A body that is too deep to check is held from agents instead.
        with suppress(InvalidInput):
            body = self._call.hub.scrub_body(body)[0]
            body = self._call.hub.scrub_body(body, self._elsewhere)[0]
        body = pointing_on(self._lineage, entry.slot, body)
        if isinstance(path := body.get(name := _PATHS.get(entry.slot, "")), str):
            body = {**body, name: shared.without_words(path, self._members)}
        if entry.slot == "state" and "saw" in body:
            body = {**body, "saw": renamed(body["saw"])}
        changes = {"subject": target, "parents": tuple(renamed(entry.parents)), "body": body}
        return entry.model_copy(update=changes)

    @cached_property
    def _elsewhere(self) -> Scrubber:
        """An edit may repeat the secret, and this machine may have no rule for it."""
        versions: dict[str, list[Entry]] = defaultdict(list)
        for own in self._own.values():
            for entry in own:
                versions[self._first[entry.id]] += [entry] * bool(entry.body)
        return imitation.imitate(
            (one.body, other.body)
            for same in versions.values()
            for one in same
            for other in same
            if other.replaces and other is not one
        )


def pointing_on(lineage: Lineage, slot: str, body: Json) -> Json:
    """The body, naming the copy of the memory that it points at."""
    target = body.get(POINTERS.get(slot, ""))
    return {**body, POINTERS[slot]: min(lineage.latest(target))} if target and target in lineage else body


def repointed(call: Call, subjects: Collection[str] | None = None) -> list[Screened]:
    """Makes links and supersessions follow a memory to its copy. Every replica writes the same entries."""
    stored = call.store.entries
    lineage = stored.lineage()

    def is_stale(entry: Entry) -> bool:
        return pointing_on(lineage, entry.slot, entry.body or {}) != (entry.body or {})

    if not lineage.originals:
        return []
    if subjects is None:
        subjects = {entry.subject for slot in POINTERS for entry in stored.in_slot(slot) if is_stale(entry)}
    entries = []
    for own in stored.of(subjects).values():
        for head in (head for slot in POINTERS for head in history.heads(own, slot) if is_stale(head)):
            body = pointing_on(lineage, head.slot, head.body or {})
            kept = {name: value for name, value in head.dump().items() if name not in ("replaces", "copy_of")}
            changes = {"id": digest(head.id, body[POINTERS[head.slot]]), "parents": [head.id], "body": body}
            entries.append(call.screen(Entry.model_validate(kept | changes), as_it_is=True))
    return entries


def move_proposals(call: Call, families: Mapping[str, Family]) -> None:
    """`families` is by subject. A proposal about a scrubbed memory now applies to its copy."""
    for proposal in call.store.proposals.waiting() if families else ():
        entries = tuple(
            families[entry.subject].proposed(entry) if entry.subject in families else entry
            for entry in proposal.entries
        )
        if any(new.subject != old.subject for new, old in zip(entries, proposal.entries, strict=True)):
            call.store.proposals.put(proposal._replace(entries=entries))
            call.store.flags.set("purge", proposal.id)


def _union(stored: Sequence[Entry], incoming: Sequence[Entry]) -> list[Entry]:
    """Each entry once, with its body if either side still has it."""
    found = {entry.id: entry for entry in stored}
    for entry in incoming:
        if found.setdefault(entry.id, entry).body is None:
            found[entry.id] = found[entry.id].model_copy(update={"body": entry.body})
    return list(found.values())
