"""The captured events, stored or spooled, and the passages of the past that an erasure must take with it."""

from collections.abc import Callable, Collection
from dataclasses import asdict
from typing import NamedTuple

from hub.gate.call import Call
from hub.model import Json
from hub.operations.past import keeping
from hub.operations.sessions import capture
from hub.sessions import spool
from hub.store.past import Whole


class Traces(NamedTuple):
    events: list[str]
    files: list[str]
    # Those whose names the log of deliveries holds.
    sessions: list[str]
    past: list[Whole]

    @property
    def total(self) -> int:
        return len(self.events) + len(self.files) + len(self.sessions)

    @property
    def passages(self) -> int:
        return sum(len(one.parts) for one in self.past)

    def remove(self, call: Call, *, for_good: bool) -> None:
        keeping.remove(call.hub, self.past, for_good=for_good)
        call.store.events.remove(self.events)
        call.store.events.remove_claims(self.sessions)
        for path in self.files:
            spool.discard(path)


def find(call: Call, wanted: Callable[[Json], object], ids: Collection[str] = ()) -> Traces:
    """`wanted` judges an event's fields. `ids` are those of passages, whose events go whole."""
    capture.ingest(call.hub)
    # The spool is read first: an event that leaves it meanwhile is then found in the store.
    spooled = [*spool.unfinished(call.hub.folder), *spool.waiting(call.hub.folder)]
    records = {path: spool.load(path) for path in spooled}
    files = [
        path for path, one in records.items() if not one or wanted({**one["caller"], **one["arguments"]})
    ]
    events = {one.id for one in call.store.events.all() if wanted(asdict(one))}

    def is_wanted(whole: Whole) -> object:
        one = whole.event
        fields = {"id": one.id, "text": one.text, "files": list(one.files)}
        # A commit's hash is no more its text than an event's id is.
        fields |= {"session": one.session} if one.agent else {}
        return one.id in events or any(part.id in ids for part in whole.parts) or wanted(fields)

    past = keeping.find(call.hub, is_wanted)
    events |= {one.first.event for one in past if one.first.captured and any(p.id in ids for p in one.parts)}
    sessions = [name for name in call.store.events.served() if wanted({"session": name})]
    return Traces(sorted(events), files, sessions, past)
