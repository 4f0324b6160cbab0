"""What every carrier shares: the sync key, what may leave this machine, and the one merge."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from hub import history, projects, render, replies
from hub.errors import InvalidInput, Unavailable
from hub.gate.call import Call
from hub.model import NO_PROJECT, Entry, Json
from hub.operations.knowledge import entities
from hub.operations.sync import succession
from hub.store.entries import Merged, batches
from hub.store.lineage import Lineage
from hub.sync import code
from hub.vocabulary import GLOBAL

KEY_NAME = "sync"
Subjects = Mapping[str, Sequence[Entry]]


# The key


def sync_key(call: Call) -> bytes | None:
    """None only if this machine has none. A locked keyring is an error."""
    kept = call.store.database.secrets.get(KEY_NAME)
    try:
        return code.read(kept) if kept else None
    except InvalidInput:
        raise Unavailable("The stored sync key is damaged.", "Run `hub sync join` again.") from None


def key_place(call: Call) -> str | None:
    """Where the key is kept, if there is one. It asks no keyring."""
    return call.store.database.secrets.where(KEY_NAME)


def required_key(call: Call) -> bytes:
    if key := sync_key(call):
        return key
    raise InvalidInput(
        "This machine has no sync key.", "Run `hub sync init FOLDER` here, or `hub sync join FOLDER`."
    )


def set_key(call: Call, key: bytes | None) -> None:
    notice = call.store.database.secrets.put(KEY_NAME, code.write(key) if key else None)
    call.notes += filter(None, [notice])


# What leaves


def shareable(call: Call, subjects: Collection[str] | None = None) -> list[Entry]:
    """Whole subjects, without those of projects that are kept out of sync."""
    stored = call.store.entries
    found = by_subject(stored.all()) if subjects is None else stored.of(subjects)
    private = withheld(call, found)
    return [entry for subject, own in found.items() if subject not in private for entry in own]


def kept_out(call: Call) -> frozenset[str]:
    """Every key of the projects that stay on this machine."""
    return frozenset().union(*(keys_called(call, name) for name in call.hub.settings.sync.keep_out))


def keys_called(call: Call, name: str) -> frozenset[str]:
    """A name also covers a project that has no record yet."""
    if name.casefold() == GLOBAL:
        return frozenset({NO_PROJECT})
    known = call.hub.projects().called(name)
    return projects.named(name).keys.union([name.casefold()], *(project.keys for project in known))


def withheld(call: Call, subjects: Subjects) -> set[str]:
    """Any revision in such a project keeps a memory here, and with it the erasure of what it was copied from.

    What is erased for good has no revisions, so that erasure travels.
    """
    closed = kept_out(call)
    if not closed:
        return set()
    lineage = call.store.entries.lineage()
    bound = {
        subject: {id for one in (subject, *sources_of(own)) for id in lineage.latest(one)}
        for subject, own in subjects.items()
    }
    others = call.store.entries.of({id for ids in bound.values() for id in ids} - subjects.keys())
    known = {**others, **subjects}
    return {
        subject
        for subject, ids in bound.items()
        if any(not closed.isdisjoint(project_keys(known.get(id, ()))) for id in ids)
    }


def project_keys(own: Iterable[Entry]) -> set[str]:
    """The projects that a memory has ever been in, or that a project's record names."""
    found = set()
    for entry in own:
        if entry.body and entry.slot == "content":
            found.add(entry.body.get("project", NO_PROJECT))
        elif entry.body and entry.slot == "project":
            found.update(entry.body["keys"])
    return found


def sources_of(own: Iterable[Entry]) -> set[str]:
    """The memories that a briefing is drawn from."""
    return {id for entry in own if entry.slot == "briefing" for id in (entry.body or {}).get("sources", ())}


# What arrives


def absorb(call: Call, entries: Sequence[Entry], *, purge: bool = True) -> Json:
    """Merges whole subjects a batch at a time, so an interrupted run leaves no half memory.

    Replicas must agree, so text that trips this hub's scrubber is held from agents and never rewritten.
    A caller with several bundles passes `purge=False`, and calls `store.purge` once after the last.
    """
    incoming = by_subject(entries)
    lineage = call.store.entries.lineage().including(entries)
    counts = Counter(dict.fromkeys(("imported", "updated", "erased", "entries", "held", "clashes"), 0))
    slots: set[str] = set()
    pointing: set[str] = set()
    # Projects first: the rules on who reads a memory follow its project's keys.
    order = sorted(incoming, key=lambda subject: incoming[subject][0].slot != "project")
    for roots in batches(list(dict.fromkeys(map(lineage.root, order)))):
        some = [one for root in roots for subject in lineage.below(root) for one in incoming.get(subject, ())]
        for entry in _merge(call, lineage, some, counts):
            slots.add(entry.slot)
            pointing.update([entry.subject] if entry.slot in succession.POINTERS else ())
    if moved := succession.repointed(call, None if "erase" in slots else pointing):
        call.replicate(moved)
    if slots & {"erase", "briefing"}:
        _follow_erasures(call)
    if "project" in slots:
        call.hub.publish_levels()
    if purge and slots:
        call.store.purge()
    call.notes += _remarks(counts)
    return dict(counts)


def preview(call: Call, entries: Sequence[Entry]) -> Merged:
    """What `absorb` would add."""
    lineage = call.store.entries.lineage().including(entries)
    return call.store.entries.preview(_settle(call, lineage, entries).entries)


def effect(call: Call, news: Subjects) -> replies.Effect:
    """How many memories these new entries add, change and erase."""
    counts: replies.Effect = {
        "imported": 0,
        "updated": 0,
        "erased": 0,
        "entries": sum(map(len, news.values())),
    }
    for some in batches(list(news)):
        stored = call.store.entries.of(some)
        for subject in some:
            ours, erasing = stored.get(subject, []), history.is_erased(news[subject])
            if history.heads(ours, "content"):
                counts["erased" if erasing else "updated"] += 1
            elif not erasing and not history.is_erased(ours) and history.heads(news[subject], "content"):
                counts["imported"] += 1
    return counts


def by_subject(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    subjects = defaultdict(list)
    for entry in entries:
        subjects[entry.subject].append(entry)
    return dict(subjects)


def clash_note(count: int) -> str:
    return (
        f"{render.count(count, 'entry differs', 'entries differ')} from ours of the same id. Ours were kept."
    )


class _Settled(NamedTuple):
    entries: list[Entry]
    # By subject, for each subject that was scrubbed or is a copy.
    families: dict[str, succession.Family]
    stored: Subjects


def _settle(call: Call, lineage: Lineage, entries: Sequence[Entry]) -> _Settled:
    incoming = by_subject(entry for entry in entries if entry.subject in lineage)
    roots = list(dict.fromkeys(map(lineage.root, incoming)))
    stored = call.store.entries.of([subject for root in roots for subject in lineage.below(root)])
    settled = _Settled([entry for entry in entries if entry.subject not in incoming], {}, stored)
    for root in roots:
        family = succession.Family(call, lineage, root, stored, incoming)
        settled.entries.extend(family.settled())
        settled.families.update(dict.fromkeys(lineage.below(root), family))
    return settled


def _merge(call: Call, lineage: Lineage, entries: Sequence[Entry], counts: Counter[str]) -> list[Entry]:
    """One transaction, which carries an entry over as it blanks it. Gives the entries that were new."""
    while True:
        settled, families, stored = _settle(call, lineage, entries)
        news = call.store.entries.preview(settled)
        if news.added:
            changes = effect(call, by_subject(news.added))
            held = {entry.id for entry in news.added if _trips_scrubber(call, entry)}
            check = partial(succession.require_unchanged, call, families, stored)
            try:
                call.replicate([call.screen(entry, as_it_is=True) for entry in news.added], held, check)
            except succession.Overtaken:
                lineage = call.store.entries.lineage().including(entries)
                continue
            counts.update(changes, held=len(held))
            call.wrote = True
            call.hub.indexer.wake()
            succession.move_proposals(call, families)
        counts["clashes"] += len(news.clashes)
        return news.added


def _trips_scrubber(call: Call, entry: Entry) -> bool:
    try:
        return bool(call.hub.scrub_body(entry.body)[1])
    except InvalidInput:
        return True  # Too deep to check. It must not stop the rest from arriving.


def _follow_erasures(call: Call) -> None:
    """The machine that erased knew nothing of the briefings and proposals that quote the memory here."""
    erased = call.store.entries.erased()
    if briefings := entities.drawn_from(call, erased):
        call.commit([succession.erasure(call, subject) for subject in briefings], "")
    quoting = [
        proposal.id
        for proposal in call.store.proposals.waiting()
        if not erased.isdisjoint({entry.subject for entry in proposal.entries} | sources_of(proposal.entries))
    ]
    if quoting:
        call.store.proposals.remove(quoting)
        call.store.flags.set("purge", quoting[0])


def _remarks(counts: Mapping[str, int]) -> list[str]:
    notes = [clash_note(counts["clashes"])] if counts["clashes"] else []
    if counts["held"]:
        notes.append(
            f"This hub would scrub some text in {render.count(counts['held'], 'entry')}. "
            "Agents cannot see it: run `hub scrub`."
        )
    return notes
