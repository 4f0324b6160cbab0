"""Removing text for good: `erase`, and the rescan that replaces a memory with a scrubbed copy."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from hub import history, replies
from hub.errors import InvalidInput, NotFound
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import operation
from hub.model import Entry, Json, Screened, new_id
from hub.operations.common import previews
from hub.operations.knowledge import entities
from hub.operations.oversight import backups
from hub.operations.oversight.reopening import Verdicts
from hub.operations.sessions import following, traces
from hub.operations.sync import replication, succession
from hub.scrub import records
from hub.store.entries import batches
from hub.store.lineage import Lineage
from hub.store.past import Passage
from hub.vocabulary import DEFAULT_DOMAIN, GIT, OWNER, SHORT_ID

OUT_OF_REACH = (
    "Out of reach: earlier exports, system backups, file history in git or cloud folders, "
    "remnants on an SSD, agents' own transcripts, and machines that do not sync again."
)
ROTATE = "If it held a credential, rotate the credential."
_BOOKKEEPING = {
    *("type", "source", "permanence", "confidence", "private", "forgotten", "archived", "automatic", "kind"),
    *(
        "project",
        "branch",
        "commit",
        "session",
        "anchors",
        "digest",
        "relation",
        "to",
        "superseded_by",
        "saw",
        "sources",
    ),
    *("event", "created_at", "valid_from", "valid_to", "expires_at"),
}


class Erasure(previews.Previewed):
    ids: Annotated[tuple[fields.Id, ...], Field(max_length=5000), fields.LIST] = arg(
        (), "ids, or their first characters", cli="ID"
    )
    # Erases whatever holds this text anywhere in its history.
    matching: Annotated[str, Field(min_length=4, max_length=10_000)] | None = None
    dry_run: bool = False


class Rescan(fields.Request):
    ids: Annotated[tuple[fields.Id, ...], fields.LIST] = arg((), "only these, of what it finds", cli="ID")
    dry_run: bool = False


@operation("erase", OWNER, verbatim=("matching",))
def erase(call: Call, request: Erasure) -> replies.Erased:
    if not request.ids and not request.matching:
        raise InvalidInput("`ids` is required.", "Give a memory's id, or use --matching.")
    waiting = call.store.proposals.waiting()
    proposed = [entry for proposal in waiting for entry in proposal.entries]
    passages = {id: found[0].id for id in request.ids if len(found := _passages(call, id)) == 1}
    subjects = {_subject(call, id, proposed) for id in request.ids if id not in passages}
    # An id from before a rescan stands for the copy that took its place.
    lineage = call.store.entries.lineage()
    subjects = {copy for subject in subjects for copy in lineage.below(subject)}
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
    captured = _captured(call, erased, needle, passages.values())
    summed_up = {(one.body or {}).get("entity", "") for one in erased if one.slot == "briefing"} - {""}
    # What is erased already has no text, so a call that is sent again is not refused.
    live = [subject for subject, own in stored.items() if not history.is_erased(own)]
    reply = replies.Erased(
        status="preview",
        id=min(named, default=None),
        ids=named,
        proposals=len(doomed),
        events=captured.total,
        passages=captured.passages,
        briefings=sorted(call.hub.scrubber.scrub(name).text for name in summed_up),
        preview=previews.mark(request, *live, *doomed) if live or doomed or request.dry_run else "",
    )
    if summed_up:
        names = ", ".join(reply["briefings"])
        call.notes.append(f"What agents summed up about {names} may repeat it, so that briefing goes too.")
    if twins := _twins(call, lineage, subjects):
        call.notes.append(f"A second copy, from another machine's scrub, is not erased: {', '.join(twins)}.")
    if files := _shared_files(stored.values()):
        call.notes.append(f"Also in the repository, where you delete it yourself: {', '.join(files)}.")
    if request.dry_run:
        return {**reply, "memories": call.show(memories)}
    if not (subjects or doomed or captured.total or captured.past):
        # The text may linger in a journal, from a proposal that was rejected.
        return {**reply, "status": "unchanged" if purge(call) else "pending"}
    # If the hub dies before the commit, the next one still clears the files of what has gone by then.
    call.store.flags.set("purge", new_id())
    # First, so that the distiller cannot make the memory again.
    captured.remove(call, for_good=True)
    call.store.proposals.remove(doomed)
    call.commit([succession.erasure(call, id) for id in _ended(call, lineage, subjects)], "")
    # What a private note guarded goes with it, and must be gone by the purge.
    following.catch_up(call.hub)
    return {**reply, "status": "erased" if purge(call) else "pending"}


@operation("scrub", OWNER)
def rescan(call: Call, request: Rescan) -> replies.Findings:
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
    captured = traces.find(call, lambda event: records.scrub(call.hub.scrubber, event, _is_place)[1])
    outcome = "would go" if request.dry_run else "are removed"
    if captured.past:
        call.notes.append(
            f"Passages of the past that {outcome}: {captured.passages:,}. `hub index` scrubs them anew."
        )
    if captured.total:
        call.notes.append(f"Captured events that hold such text {outcome}: {captured.total:,}.")
    if files := _shared_files(stored.values()):
        names = call.hub.scrubber.scrub(", ".join(files)).text
        call.notes.append(f"Also in the repository, until you `hub share` the scrubbed memory: {names}.")
    if request.dry_run:
        return {"status": "preview", "findings": report}
    captured.remove(call, for_good=False)
    if not request.ids:
        # What arrived under stricter rules than today's.
        call.store.entries.release(keep=found)
    if not found:
        status = (
            "unchanged" if not (captured.total or captured.past) else "scrubbed" if purge(call) else "pending"
        )
        return {"status": status, "findings": []}
    lineage = call.store.entries.lineage().extended((copy, id) for id, copy in successors.items())
    for some in batches(list(successors)):
        _replace(call, lineage, {subject: successors[subject] for subject in some})
    call.commit([*succession.repointed(call), *(succession.erasure(call, id) for id in briefings)], "")
    concerned = {*found, *successors.values()}
    for proposal in call.store.proposals.waiting():
        if any(entry.subject in concerned for entry in proposal.entries):
            entries = tuple(_rescrubbed(call, lineage, entry) for entry in proposal.entries)
            call.store.proposals.put(proposal._replace(entries=entries))
    call.notes.append("Each scrubbed memory has a new id, and keeps its authors and history.")
    if staying := replication.withheld(call, {id: stored[id] for id in successors}):
        call.notes.append(
            f"Kept out of sync, so scrubbed on this machine alone: {len(staying):,}. What was published "
            "earlier keeps its text. `hub erase` removes a memory everywhere."
        )
    report = [{**item, "new_id": successors.get(item["id"], item["id"])} for item in report]
    return {"status": "scrubbed" if purge(call) else "pending", "findings": report}


def purge(call: Call) -> bool:
    """Clears the files of what was just erased, and tells the owner what that cannot reach."""
    call.store.flags.set("purge", new_id())
    call.hub.state(Verdicts).clear()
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


def _passages(call: Call, id: str) -> list[Passage]:
    return [] if len(id) < SHORT_ID or call.store.entries.subjects(id) else call.store.past.starting_with(id)


def _ended(call: Call, lineage: Lineage, subjects: Collection[str]) -> list[str]:
    """What to erase. That includes an original with no copy left, for one that another machine has made."""
    stored = call.store.entries.of({member for subject in subjects for member in lineage.family(subject)})
    gone = {id for id, own in stored.items() if id in subjects or history.is_erased(own)}
    return [
        id
        for id, own in stored.items()
        if gone.issuperset(stored.keys() & lineage.latest(id))
        if not (any(entry.final for entry in own) if id in lineage else history.is_erased(own))
    ]


def _shared_files(stored: Iterable[Sequence[Entry]]) -> list[str]:
    found = set()
    for own in stored:
        pulled = [one for one in history.wordings(own) if one.by.channel == GIT][-1:]
        found |= {(one.body or {}).get("file") for one in history.heads(own, "share")} or {
            (one.body or {}).get("origin") for one in pulled
        }
    return sorted(filter(None, found))


def _twins(call: Call, lineage: Lineage, subjects: Collection[str]) -> list[str]:
    """The other copies of the same originals that still have their text, even if forgotten."""
    others = {one for id in subjects for one in lineage.latest(lineage.root(id))}.difference(subjects)
    return sorted(id for id, own in call.store.entries.of(others).items() if not history.is_erased(own))


def _is_place(name: str, _: Any) -> bool:
    """These decide which permissions hold for an event, so rules leave them alone when it is kept, too."""
    return name in ("agent", "project", "directory")


def _captured(call: Call, erased: Sequence[Entry], needle: str, ids: Collection[str]) -> traces.Traces:
    """The events that the entries cite as evidence, and those that hold their text or the needle."""
    bodies = [entry.body for entry in erased if entry.body and entry.slot in ("content", "evidence")]
    cited = {body["event"] for body in bodies if "event" in body}
    said = (str(body.get(name, "")) for body in bodies for name in ("content", "detail", "when"))
    needles = {text for one in said if len(text := one.casefold().rstrip(".!")) >= 4} | ({needle} - {""})
    # A transcript has other ids than the hooks gave, so there the evidence is known by its words.
    quoted = [
        (body.get("session"), " ".join(body["excerpt"].casefold().strip("…").split()))
        for body in bodies
        if body.get("event") and len(body.get("excerpt", "")) >= 20
    ]

    def wanted(event: Json) -> bool:
        own = [value for name, value in event.items() if name not in ("id", "at", "kind", "agent", "failed")]
        text = "\0".join(_texts(own)).casefold()
        is_quoted = any(
            one == event.get("session") and said in " ".join(text.split()) for one, said in quoted
        )
        return event.get("id") in cited or is_quoted or any(one in text for one in needles)

    return traces.find(call, wanted, set(ids))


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


def _finding(call: Call, subject: str, kinds: Counter[str], own: Sequence[Entry]) -> replies.Finding:
    memory = history.derive(own)
    content = call.hub.scrubber.scrub(memory.body.content).text[:200] if memory else ""
    return {"id": subject, "kinds": dict(kinds), "content": content}


def _replace(call: Call, lineage: Lineage, successors: dict[str, str]) -> None:
    """Each erasure is committed with its copy, which lacks no entry that came in the meantime."""
    roots = {subject: lineage.root(subject) for subject in successors}
    kin = {member for root in roots.values() for member in lineage.below(root)}
    while True:
        stored = call.store.entries.of(kin)
        entries: list[Screened] = []
        families = {}
        for subject, copy in successors.items():
            if not history.is_erased(stored[subject]):
                source = succession.Family(call, lineage, roots[subject], stored, {})
                copies = source.copied([one for one in stored[subject] if one.body is not None], copy)
                entries += [*copies, succession.erasure(call, subject, copy)]
                families[subject] = succession.Family(call, lineage, roots[subject], stored, {copy: copies})
        with suppress(succession.Overtaken):
            call.commit(entries, "", partial(succession.require_unchanged, call, kin, stored))
            succession.move_proposals(call, families)
            return


def _rescrubbed(call: Call, lineage: Lineage, entry: Entry) -> Entry:
    body = succession.pointing_on(lineage, entry.slot, call.hub.scrub_body(entry.body)[0])
    return entry.model_copy(update={"body": body})
