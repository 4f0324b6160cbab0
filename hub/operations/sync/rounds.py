"""A round of sync through every carrier, one at a time, and the thread that runs rounds by itself."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from hub import render, replies, times
from hub.backoff import Backoff
from hub.errors import HubError, Unavailable
from hub.gate import running
from hub.gate.call import Call
from hub.gate.hub import Hub
from hub.model import Caller
from hub.operations.sync import folder_carrier, peering, replication
from hub.operations.sync.carrier import Carrier, Pairing, Round
from hub.store.values import Value
from hub.vocabulary import OWNER

CARRIERS: list[Carrier] = [folder_carrier.CARRIER, peering.CARRIER]

_PATIENCE = 600
# A locked keyring may show a dialog each time that it is asked, and a bug would fill the log.
_LONG_PAUSE = 300


@dataclass
class _Outcome:
    errors: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


_OUTCOME = Value("sync.outcome", _Outcome)


@dataclass
class _Runner:
    thread: threading.Thread | None = None
    backoff: Backoff = field(default_factory=lambda: Backoff(_LONG_PAUSE))
    checked_at: str | None = None


@contextmanager
def alone(call: Call) -> Iterator[None]:
    """No round runs meanwhile, on any hub. Other calls never wait for this."""
    with call.store.database.lock("sync", _PATIENCE) as is_ours:
        if not is_ours:
            raise Unavailable(
                "An earlier round of sync has not ended.", "Check that the sync folder answers."
            )
        yield


def run(call: Call, *, asked: bool = True, carriers: Sequence[Carrier] = CARRIERS) -> replies.Round:
    """One carrier's failure does not stop the others. It is raised only if all of them failed."""
    runner = call.hub.state(_Runner)
    with alone(call):
        pairing = Pairing.load(call.store)
        used = [carrier for carrier in carriers if carrier.is_used(pairing)]
        try:
            round = Round(call, pairing, replication.required_key(call), asked)
        except HubError as error:
            runner.backoff.failed()
            _note(call.hub, [str(error)] if used else [], [])
            raise
        failures = []
        for carrier in used:
            try:
                carrier.exchange(round)
            except HubError as error:
                failures.append(error)
        runner.backoff.reset()
        runner.checked_at = times.iso()
        errors = [str(error) for error in failures]
        _note(call.hub, errors, round.problems)
        if round.merged:
            call.store.purge()
    if round.merged or round.published:
        merged = render.count(round.merged, "entry")
        call.events.append(("synced", f"{merged} merged, {round.published:,} published"))
    if failures and len(failures) == len(used):
        raise failures[0]
    return {
        "merged": round.merged,
        "published": round.published,
        "errors": errors,
        "problems": round.problems,
    }


def outcome(hub: Hub) -> replies.LastRound:
    """How the last round went. It touches no carrier, since a dead mount can hang."""
    kept = hub.store.values.get(_OUTCOME)
    return {"errors": kept.errors, "problems": kept.problems, "checked_at": hub.state(_Runner).checked_at}


def notes(hub: Hub) -> list[str]:
    last = outcome(hub)
    return [f"Sync: {text}" for text in (*last["errors"], *last["problems"])]


def clear(hub: Hub) -> None:
    _note(hub, [], [])


def begin(hub: Hub) -> None:
    """Starts an automatic round, on its own thread so that a slow folder holds up nothing else."""
    runner = hub.state(_Runner)
    if runner.backoff.is_pausing or (runner.thread and runner.thread.is_alive()):
        return
    pairing = Pairing.load(hub.store)
    if any(carrier.is_used(pairing) for carrier in CARRIERS):
        runner.thread = threading.Thread(target=_automatic, args=(hub,), name="sync", daemon=True)
        runner.thread.start()


def _automatic(hub: Hub) -> None:
    try:
        running.run(hub, Caller(OWNER, "sync", "owner"), "sync.now", {"automatic": True})
    except HubError as error:
        if type(error) is HubError:
            hub.state(_Runner).backoff.failed()
        # A round notes its own failures, but broken settings or a bug stop it before it can.
        with suppress(HubError):
            if not outcome(hub)["errors"]:
                _note(hub, [str(error)], [])


def _note(hub: Hub, errors: list[str], problems: list[str]) -> None:
    hub.store.values.set(_OUTCOME, _Outcome(errors, problems))
