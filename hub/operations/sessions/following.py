"""Makes what is stored already follow its source, when that is saved, closed or synced in afterwards.

It writes ordinary entries, so every query, export and replica obeys it without knowing of it.
"""

from collections.abc import Collection, Mapping, Sequence

from hub import history
from hub.gate import running
from hub.gate.call import Call
from hub.gate.hub import Hub
from hub.model import Caller, Content, Entry, Evidence, Memory, Screened, Validity, new_id
from hub.operations.common import evidence, guarded
from hub.operations.common.provenance import Provenance, Said
from hub.operations.past import keeping, reading
from hub.sessions.events import Event
from hub.store.entries import batches
from hub.vocabulary import OWNER

_HUB = Caller(OWNER, guarded.FOLLOWING, "owner")


class _Followed:
    last: tuple[guarded.Mark | None, guarded.Notes] = None, guarded.Notes({})


@running.keep_settled
def catch_up(hub: Hub) -> None:
    """Runs before each call, so that no way in, crash or other hub can slip past it."""
    followed = hub.state(_Followed)
    if followed.last[0] == guarded.mark(hub):
        return
    with hub.store.database.lock("follow"):
        now = guarded.mark(hub)
        then, known = followed.last
        notes = guarded.current(hub)
        if notes is not known and (gone := known.by_id.keys() - notes.by_id.keys()):
            _drop_events(hub, {id: known.by_id[id] for id in gone})
        if notes.by_id:
            fresh = {} if notes is known else dict(notes.by_id.items() - known.by_id.items())
            suspects = _suspects(hub, guarded.Notes(fresh)) if fresh else set()
            if then:
                suspects |= hub.store.memories.with_evidence_since(now.since(then))
            _narrow(Call(hub, _HUB, "follow"), suspects)
        followed.last = now, notes


def _drop_events(hub: Hub, gone: Mapping[str, guarded.Note]) -> None:
    """Erasing a note must not open up what it guarded. After a scrub, its copy goes on guarding that."""
    erased = {id: gone[id] for id, own in hub.store.entries.of(gone).items() if history.is_erased(own)}
    if not erased:
        return
    notes = guarded.Notes(erased)

    def opens(event: Event, before: Provenance, after: Provenance) -> bool:
        return not ((was := before.of_event(event)).is_open or after.of_event(event).is_within(was))

    of_past = reading.provenance(hub, notes), reading.provenance(hub)
    if passages := keeping.find(hub, lambda one: opens(one.event, *of_past)):
        keeping.remove(hub, passages, for_good=True)
        hub.store.flags.set("purge", new_id())
    of_events = Provenance(hub, notes), Provenance(hub)
    hub.store.events.remove([one.id for one in hub.store.events.all() if opens(one, *of_events)])


def _suspects(hub: Hub, fresh: guarded.Notes) -> set[str]:
    """Spares reading the whole history of each memory that has evidence."""
    provenance = Provenance(hub, fresh)
    return {
        id
        for id, (body, pieces) in hub.store.memories.with_evidence().items()
        if not provenance.audience(
            body.project, [Said.quoted(*one) for one in pieces], evidence.texts_of(body)
        ).is_open
    }


def _narrow(call: Call, ids: Collection[str]) -> None:
    provenance = Provenance(call.hub)
    for some in batches(sorted(ids)):
        stored = call.store.entries.of(some).values()
        if entries := [entry for own in stored for entry in _follow(call, provenance, own)]:
            call.replicate([*entries, *_reinstated(call, entries)])


def _follow(call: Call, provenance: Provenance, own: Sequence[Entry]) -> list[Screened]:
    memory = history.derive(own)
    # An edit of what is forgotten would be a conflict. Its turn comes if it is restored.
    if memory is None or memory.forgotten:
        return []
    pieces = [(one, Evidence.model_validate(one.body)) for one in history.heads(own, "evidence")]
    said = [(one, Said.quoted(piece, one.by.agent)) for one, piece in pieces if piece.event]
    # Whoever chose its readers after the source last changed has the last word.
    chosen_at = max((one.order[0] for one in guarded.placings(own)), default=0)
    body, entries = memory.body, []
    # One that somebody also saved is theirs as much, and keeps the readers that they gave it.
    if evidence.is_distilled(memory) and not evidence.repeats(own):
        founding = [one for _, one in said if _founded(one, memory)]
        worker = Said("", body.origin_agent or memory.creator, body.session, memory.created_at, "")
        audience = provenance.audience(body.project, [worker, *founding], evidence.texts_of(body), memory.id)
        for head in history.heads(own, "content") if audience.since > chosen_at else ():
            old = Content.model_validate(head.body)
            if (new := audience.narrowed(old)) != old:
                entries.append(call.entry(memory.id, "content", new, [head]))
                body = audience.narrowed(body)
    for entry, one in said:
        audience = provenance.audience(body.project, [one], besides=memory.id)
        if audience.since > chosen_at and audience.narrowed(body) != body:
            entries.append(call.entry(memory.id, "evidence", {}, [entry]))
    return entries


def _founded(said: Said, memory: Memory) -> bool:
    """It was distilled from this, which did not only bear it out later."""
    return said.session == memory.body.session and said.at <= memory.created_at + 1e-5


def _reinstated(call: Call, entries: Sequence[Entry]) -> list[Screened]:
    """Readers who lose a memory get back what it had superseded."""
    narrowed = {one.subject for one in entries if one.slot == "content"}
    endings = call.store.entries.in_slot("validity") if narrowed else []
    ids = {one.subject for one in endings if (one.body or {}).get("superseded_by") in narrowed} - narrowed
    return [
        call.revise(memory, "validity", Validity())
        for memory in call.store.memories.by_id(call.visible("any"), ids).values()
        if memory.superseded_by in narrowed and not memory.body.private
    ]
