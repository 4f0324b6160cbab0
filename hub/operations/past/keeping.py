"""The one way into the past, and the ways out. Whoever changes it holds the lock `past`."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from hub.errors import InvalidInput
from hub.gate.hub import Hub
from hub.model import digest
from hub.operations.past import vectors
from hub.scrub import records
from hub.sessions import passages
from hub.sessions.events import Event
from hub.store.past import Shelf, Whole, id_of
from hub.vocabulary import MAX_CAPTURED

# A hook reports an event at most this many seconds after the transcript has it.
_LAG = 5
# A cut may leave half a secret that no rule knows, so this much more goes once the text is scrubbed.
_MARGIN = 2000


def add(hub: Hub, shelf: Shelf, events: Sequence[Event], *, captured: bool = False) -> int:
    """Keeps those that are new and were never erased. Returns the number of passages."""
    with hub.store.database.lock("past"):
        new = {id_of(event): event for event in events}
        had = hub.store.past.known(new) | hub.store.sessions.settled("erased", *new)
        kept = [clean for id, event in new.items() if id not in had and (clean := _kept(hub, event))]
        added = hub.store.past.add(shelf, kept, captured=captured)
    vectors.wake(hub)
    return added


def add_transcript(hub: Hub, shelf: Shelf, events: Sequence[Event]) -> int | None:
    """One session's, in place of what hooks had captured of them. None if some of that was erased."""
    agent, session, end = shelf.agent, events[0].session, max(event.at for event in events) + _LAG
    with hub.store.database.lock("past"):
        # The two sources give an event different ids, so there is no telling which one it was.
        if hub.store.sessions.settled("erased", digest(agent, session)):
            return None
        added = add(hub, shelf, events)
        copies = [one for one in hub.store.past.captured(session) if one.shelf.agent == agent]
        if copies := [one for one in copies if one.shelf.auth == shelf.auth and one.at <= end]:
            hub.store.past.remove([one.id for one in copies])
        return added


def catch_up(hub: Hub, seconds: float = float("inf")) -> bool:
    """Copies what hooks have captured. False if the time ran out."""
    deadline = time.monotonic() + seconds
    while hub.store.events.uncopied(1):
        if (left := deadline - time.monotonic()) <= 0:
            return False
        with hub.store.database.lock("past", None if left > 60 else left) as is_ours:
            found = hub.store.events.uncopied(100) if is_ours else []
            sessions: dict[tuple[Shelf, str], list[Event]] = {}
            for event, auth in found:
                shelf = Shelf("session", event.project, event.agent, auth)
                sessions.setdefault((shelf, event.session), []).append(replace(event, commit=""))
            for (shelf, session), events in sessions.items():
                read = hub.store.past.transcribed_until(shelf, session)
                add(hub, shelf, [one for one in events if one.at > read + _LAG], captured=True)
            hub.store.events.note_copied([event.id for event, _ in found])
    return True


def find(hub: Hub, wanted: Callable[[Whole], object]) -> list[Whole]:
    """A prompt brings its turn along, since it is what ties the rest to a private note."""
    catch_up(hub)
    found = {one.first.id: one for one in hub.store.past.all() if wanted(one)}
    turns = [one.first.turn for one in found.values() if one.first.kind == "prompt"]
    found |= {one.first.id: one for turn in turns for one in hub.store.past.turn(turn)}
    return list(found.values())


def remove(hub: Hub, found: Sequence[Whole], *, for_good: bool) -> None:
    """What does not go for good comes back, under the rules of the day, when its source is indexed again."""
    if not found:
        return
    with hub.store.database.lock("past"):
        if for_good:
            firsts = (one.first for one in found)
            marks = {digest(one.shelf.agent, one.session) if one.captured else one.id for one in firsts}
            hub.store.sessions.settle("erased", *marks)
        else:
            hub.store.past.forget_marks()
        hub.store.past.remove([part.id for one in found for part in one.parts])


def _kept(hub: Hub, event: Event) -> Event | None:
    """Scrubbed whole, and with only what may be kept: no output, and no file's contents."""
    text = passages.said(event)
    if not text or (event.kind == "tool" and not event.files):
        return None
    try:
        given = {"text": text[:MAX_CAPTURED], "files": list(event.files)}
        clean, findings = records.scrub(hub.scrubber.within(), given)
    except InvalidInput:
        return None
    if any(one.action == "refuse" for one in findings):
        return None
    most = passages.LONGEST_COMMAND if event.kind == "shell" else MAX_CAPTURED
    is_cut = max(len(text), len(event.text)) > MAX_CAPTURED - _MARGIN // 2
    text = clean["text"][: -_MARGIN if is_cut else None][:most]
    if not text:
        return None
    return replace(event, text=text, files=tuple(clean["files"]), command="", output="")
