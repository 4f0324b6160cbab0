"""Takes back the acceptance or rejection of a proposal, which then waits again."""

import threading
from collections.abc import Iterable
from typing import Annotated, NamedTuple

from pydantic import Field

from hub import replies, times
from hub.errors import NotFound
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import operation
from hub.model import Entry, State, new_id
from hub.operations.oversight import revert
from hub.store.proposals import Proposal
from hub.vocabulary import OWNER, SHORT_ID

_KEPT_SECONDS = 3600


class Reopening(fields.Request):
    ids: Annotated[tuple[fields.Id, ...], Field(min_length=1, max_length=5000), fields.LIST] = arg(
        ..., "ids of proposals that were settled in the past hour", cli="ID"
    )


class _Verdict(NamedTuple):
    proposal: Proposal
    is_accepted: bool
    at: float
    # Erasures arrive by sync and from other hubs too.
    last_erasure: int


class Verdicts:
    """In RAM alone, so that rejected text is in no file. Any erasure or scrub ends them all."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._all: dict[str, _Verdict] = {}

    def add(self, call: Call, proposals: Iterable[Proposal], *, accepted: bool) -> None:
        erasure = call.store.entries.latest("erase")
        with self.lock:
            self.current(call).update(
                {one.id: _Verdict(one, accepted, call.now, erasure) for one in proposals}
            )

    def current(self, call: Call) -> dict[str, _Verdict]:
        erasure = call.store.entries.latest("erase")
        self._all = {
            id: one
            for id, one in self._all.items()
            if one.last_erasure == erasure and one.at > call.now - _KEPT_SECONDS
        }
        return self._all

    def clear(self) -> None:
        with self.lock:
            self._all = {}


@operation("review.undo", OWNER)
def undo(call: Call, request: Reopening) -> replies.Settled:
    """`ids` in the reply are those that wait again. An accepted one is reverted, and waits under a new id."""
    verdicts = call.hub.state(Verdicts)
    ids = []
    with verdicts.lock:
        settled = verdicts.current(call)
        if missing := [id for id in request.ids if sum(one.startswith(id) for one in settled) != 1]:
            raise NotFound(
                f"No one settled proposal has the id {missing[0]}.",
                "One can be taken back for an hour, and not after a restart, an erasure or a scrub.",
            )
        # The last first, since it may build on an earlier one.
        for id in [id for id in reversed(settled) if id.startswith(request.ids)]:
            verdict = settled[id]
            if proposal := _withdrawn(call, verdict.proposal) if verdict.is_accepted else verdict.proposal:
                call.store.proposals.put(proposal)
                call.events.append(("proposed", f"proposal {proposal.id} by {proposal.agent}, again"))
                ids.append(proposal.id)
            del settled[id]
    return {"id": next(iter(ids), None), "ids": ids, "status": "reopened" if ids else "unchanged"}


def _withdrawn(call: Call, proposal: Proposal) -> Proposal | None:
    undoing, _, kept = revert.plan(call, proposal.entries)
    if kept or not undoing:
        call.notes.append(f"Proposal {proposal.id[:SHORT_ID]} stays accepted: its memory has changed since.")
        return None
    call.commit(undoing, "")
    entries = tuple(_redone(one, proposal) for one in undoing)
    return proposal._replace(id=entries[0].id, at=times.epoch(entries[0].at), entries=entries)


def _redone(undoing: Entry, proposal: Proposal) -> Entry:
    """What makes the change again. A new memory is restored, since an erasure would miss a second copy."""
    fresh = {"id": new_id(), "at": times.iso(), "parents": (undoing.id,)}
    for entry in proposal.entries:
        if entry.id in undoing.parents:
            # With several parents, it settled a conflict, which accepting would make again.
            return entry.model_copy(
                update=fresh | ({"parents": entry.parents} if undoing.parents[1:] else {})
            )
    restoring = {"by": proposal.entries[-1].by, "body": State(forgotten=False).dump()}
    return undoing.model_copy(update=fresh | restoring)
