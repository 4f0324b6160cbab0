"""Removing text for good: `erase`, and the rescan that replaces a memory with a scrubbed copy."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Annotated, Any

from pydantic import Field

from hub import history
from hub.errors import InvalidInput, NotFound
from hub.model import Entry, Json, Screened, new_id
from hub.service import fields
from hub.service.admin import backups
from hub.service.call import Call
from hub.service.gate import operation
from hub.service.knowledge import entities
from hub.service.sessions import traces
from hub.store.entries import batches
from hub.store.proposals import Proposal
from hub.vocabulary import DEFAULT_DOMAIN, OWNER

OUT_OF_REACH = (
    "Out of reach: earlier exports, system backups, file history in git or cloud folders, "
    "remnants on an SSD, agents' own transcripts, and machines that do not sync again."
)
ROTATE = "If it held a credential, rotate the credential."
# The slots whose bodies point at another memory, and the field that does.
_POINTERS = {"link": "to", "validity": "superseded_by"}
_BOOKKEEPING = {
    *("type", "source", "permanence", "confidence", "private", "forgotten", "archived", "automatic", "kind"),
    *(
        "project",
        "branch",
        "commit",
        "session",
        "anchors",
        "relation",
        "to",
        "superseded_by",
        "saw",
        "sources",
    ),
    *("event", "created_at", "valid_from", "valid_to", "expires_at"),
}


class Erasure(fields.Request):
    ids: Annotated[tuple[fields.Id, ...], Field(max_length=5000), fields.LIST] = ()
    # Erases whatever holds this text anywhere in its history.
    matching: Annotated[str, Field(min_length=4, max_length=10_000)] | None = None
    dry_run: bool = False


class Rescan(fields.Request):
    # Only these, of what the rescan finds.
    ids: Annotated[tuple[fields.Id, ...], fields.LIST] = ()
    dry_run: bool = False


@operation("erase", OWNER, verbatim=("matching",))
def erase(call: Call, request: Erasure) -> Json:
    if not request.ids and not request.matching:
        raise InvalidInput("`ids` is required.", "Give a memory's id, or use --matching.")
    waiting = call.store.proposals.waiting()
    proposed = [entry for proposal in waiting for entry in proposal.entries]
    subjects = {_subject(call, id, proposed) for id in request.ids}
    subjects |= _scrubbed_copies(call, subjects)
    needle = (request.matching or "").casefold()

    def holds(entry: Entry) -> bool:
        return bool(needle) and any(needle in text.casefold() for text in _texts(_words(entry)))

    subjects |= {entry.subject for entry in call.store.entries.all() if holds(entry)} if needle else set()
    named = sorted(subjects)
    subjects |= entities.drawn_from(call, subjects)

    def quotes(entry: Entry) -> bool:
        return entry.subject in subjects or not subjects.isdisjoint((entry.body or {}).get("sources", ()))

    doomed = [one.id for one in waiting if any(quotes(entry) or holds(entry) for entry in one.entries)]
    stored = call.store.entries.of(subjects)
    memories = [memory for own in stored.values() if (memory := history.derive(own))]
    erased = [*(entry for own in stored.values() for entry in own), *filter(quotes, proposed)]
    captured = _captured(call, erased, needle)
    reply = {"id": min(named, default=None), "ids": named, "proposals": len(doomed), "events": captured.total}
    if request.dry_run:
        return {**reply, "status": "preview", "memories": call.show(memories)}
    if not (subjects or doomed or captured.total):
        # The text may linger in a journal, from a proposal that was rejected.
        return {**reply, "status": "unchanged" if purge(call) else "pending"}
    # If the hub dies before the commit, the next one still clears the files of what has gone by then.
    call.store.flags.set("purge", new_id())
    # First, so that the distiller cannot make the memory again.
    captured.remove(call)
    call.store.proposals.remove(doomed)
    call.commit([call.entry(id, "erase", {}) for id, own in stored.items() if not history.is_erased(own)], "")
    return {**reply, "status": "erased" if purge(call) else "pending"}


@operation("scrub", OWNER)
def rescan(call: Call, request: Rescan) -> Json:
    """Entries never change, so a memory with a secret in its history is erased and copied under a new id."""
    found: dict[str, Counter[str]] = {}
    waiting = call.store.proposals.waiting()
    for entry in [*call.store.entries.all(), *(entry for proposal in waiting for entry in proposal.entries)]:
        wanted = not request.ids or entry.subject.startswith(request.ids)
        if wanted and (findings := call.hub.scrub_body(entry.body)[1]):
            found.setdefault(entry.subject, Counter()).update(finding.kind for finding in findings)
    stored = call.store.entries.of(found)
    # A briefing is drawn from its sources, so it is written anew rather than copied.
    briefings = entities.drawn_from(call, found) | {
        id for id, own in stored.items() if own[0].slot == "briefing"
    }
    successors = {subject: new_id() for subject in stored if subject not in briefings}
    report = [_finding(call, subject, kinds, stored.get(subject, [])) for subject, kinds in found.items()]
    captured = traces.find(call, lambda event: call.hub.scrubber.scrub_json(event)[1])
    if captured.total:
        outcome = "would go" if request.dry_run else "are removed"
        call.notes.append(f"Captured events that hold such text {outcome}: {captured.total:,}.")
    if request.dry_run:
        return {"status": "preview", "findings": report}
    captured.remove(call)
    if not request.ids:
        # What arrived under stricter rules than today's.
        call.store.entries.release(keep=found)
    if not found:
        status = "unchanged" if not captured.total else "scrubbed" if purge(call) else "pending"
        return {"status": status, "findings": []}
    for some in batches(list(successors)):
        copies = [copy for subject in some for copy in _copies(call, stored[subject], successors)]
        call.commit([*copies, *(call.entry(subject, "erase", {}) for subject in some)], "")
    call.commit([*_repointed(call, successors), *(call.entry(id, "erase", {}) for id in briefings)], "")
    for proposal in waiting:
        if any(entry.subject in found for entry in proposal.entries):
            call.store.proposals.put(_rescrubbed(call, proposal, successors))
    call.notes.append("Each scrubbed memory has a new id, and keeps its authors and history.")
    report = [{**item, "new_id": successors.get(item["id"], item["id"])} for item in report]
    return {"status": "scrubbed" if purge(call) else "pending", "findings": report}


def purge(call: Call) -> bool:
    """Clears the files of what was just erased, and tells the owner what that cannot reach."""
    call.store.flags.set("purge", new_id())
    done = call.store.purge()
    if not done:
        call.notes.append(
            "A reader kept the old text in the database's files. The hub retries until it is gone."
        )
    call.notes += [*backups.out_of_reach(call.hub), OUT_OF_REACH, ROTATE]
    return done


def _subject(call: Call, id: str, proposed: Collection[Entry]) -> str:
    """Also finds what is only proposed, or already erased."""
    found = {
        *call.store.entries.subjects(id),
        *(one.subject for one in proposed if one.subject.startswith(id)),
    }
    if not found:
        raise NotFound(f"No memory has the `id` {id}.", "Take the id from a search or a list.")
    if len(found) > 1:
        raise InvalidInput(f"More than one memory's `id` starts with {id}.", "Give more of it.")
    return found.pop()


def _scrubbed_copies(call: Call, subjects: Collection[str]) -> set[str]:
    """An id from before a rescan stands for the copy that took its place."""
    line = {id for id, own in call.store.entries.of(subjects).items() if history.is_erased(own)}
    copies = (
        {(one.replaces, one.subject) for one in call.store.entries.all() if one.replaces} if line else set()
    )
    while later := {copy for original, copy in copies if original in line} - line:
        line |= later
    return line


def _captured(call: Call, erased: Sequence[Entry], needle: str) -> traces.Traces:
    """The events that the entries cite as evidence, and those that hold their text or the needle."""
    bodies = [entry.body for entry in erased if entry.body and entry.slot in ("content", "evidence")]
    cited = {body["event"] for body in bodies if "event" in body}
    said = (str(body.get(name, "")) for body in bodies for name in ("content", "detail"))
    needles = {text for one in said if len(text := one.casefold().rstrip(".!")) >= 4} | ({needle} - {""})

    def wanted(event: Json) -> bool:
        own = [value for name, value in event.items() if name not in ("id", "at", "kind", "agent", "failed")]
        text = "\0".join(_texts(own)).casefold()
        return event.get("id") in cited or any(one in text for one in needles)

    return traces.find(call, wanted)


def _words(entry: Entry) -> list[Any]:
    """What people and agents wrote. A common word must not match every memory through our own fields."""
    body = {} if entry.slot == "project" else entry.body or {}
    return [value for name, value in body.items() if name not in _BOOKKEEPING and value != DEFAULT_DOMAIN]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif value is not None:
        yield str(value)


def _finding(call: Call, subject: str, kinds: Counter[str], own: Sequence[Entry]) -> Json:
    memory = history.derive(own)
    content = call.hub.scrubber.scrub(memory.body.content).text[:200] if memory else ""
    return {"id": subject, "kinds": dict(kinds), "content": content}


def _clean(call: Call, entry: Entry, successors: dict[str, str]) -> Json:
    body = call.hub.scrub_body(entry.body)[0]
    pointer = _POINTERS.get(entry.slot, "")
    return {**body, pointer: successors[body[pointer]]} if body.get(pointer) in successors else body


def _copies(call: Call, own: Sequence[Entry], successors: dict[str, str]) -> Iterator[Screened]:
    ids = {entry.id: new_id() for entry in own}
    for entry in own:
        body = _clean(call, entry, successors)
        if "saw" in body:
            body["saw"] = [ids.get(head, head) for head in body["saw"]]
        parents = tuple(ids.get(parent, parent) for parent in entry.parents)
        copy = {"id": ids[entry.id], "subject": successors[entry.subject], "parents": parents, "body": body}
        yield Screened(entry.model_copy(update={**copy, "replaces": entry.subject}))


def _repointed(call: Call, successors: dict[str, str]) -> list[Screened]:
    entries = []
    for slot, pointer in _POINTERS.items():
        stale = {
            one.id: one
            for one in call.store.entries.in_slot(slot)
            if (one.body or {}).get(pointer) in successors
        }
        for own in call.store.entries.of({entry.subject for entry in stale.values()}).values():
            heads = [head for head in history.heads(own, slot) if head.id in stale]
            entries += [
                call.entry(head.subject, slot, _clean(call, head, successors), [head]) for head in heads
            ]
    return entries


def _rescrubbed(call: Call, proposal: Proposal, successors: dict[str, str]) -> Proposal:
    entries = []
    for entry in proposal.entries:
        changes: Json = {"body": _clean(call, entry, successors)}
        if entry.subject in successors:
            subject = successors[entry.subject]
            heads = (
                history.heads(call.store.entries.of([subject])[subject], entry.slot) if entry.parents else []
            )
            changes |= {"subject": subject, "parents": tuple(head.id for head in heads)}
        entries.append(Screened(entry.model_copy(update=changes)))
    return proposal._replace(entries=tuple(entries))
