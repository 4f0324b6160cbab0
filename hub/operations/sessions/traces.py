"""The captured events, stored or spooled, that an erasure must take with it."""

from collections.abc import Callable
from dataclasses import asdict
from typing import NamedTuple

from hub.gate.call import Call
from hub.model import Json
from hub.operations.sessions import capture
from hub.sessions import spool


class Traces(NamedTuple):
    events: list[str]
    files: list[str]
    # Those whose names the log of deliveries holds.
    sessions: list[str]

    @property
    def total(self) -> int:
        return len(self.events) + len(self.files) + len(self.sessions)

    def remove(self, call: Call) -> None:
        call.store.events.remove(self.events)
        call.store.events.remove_claims(self.sessions)
        for path in self.files:
            spool.discard(path)


def find(call: Call, wanted: Callable[[Json], object]) -> Traces:
    """`wanted` judges an event's fields."""
    capture.ingest(call.hub)
    # The spool is read first: an event that leaves it meanwhile is then found in the store.
    records = {path: spool.load(path) for path in spool.waiting(call.hub.folder)}
    files = [
        path for path, one in records.items() if not one or wanted({**one["caller"], **one["arguments"]})
    ]
    events = [one.id for one in call.store.events.all() if wanted(asdict(one))]
    return Traces(events, files, [name for name in call.store.events.served() if wanted({"session": name})])
