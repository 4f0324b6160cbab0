"""The LAN carrier: both sides of a round between two hubs. One round brings each what the other has."""

import base64
import hmac
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Base64Bytes, Field

from hub import render, replies
from hub.backoff import Backoff
from hub.errors import HubError, Refused
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.hub import Hub
from hub.gate.running import operation
from hub.model import Caller, Entry, Id, Json, new_id, to_json
from hub.operations.sync import digests, replication
from hub.operations.sync.carrier import Carrier, Pairing, Round
from hub.store import inventory
from hub.store.entries import batches
from hub.sync import bundle, peer
from hub.vocabulary import OWNER

# Any key holder can read, write and erase, so it is the owner. Only `sync.answer` is ever run for it.
KEY_HOLDER = Caller(OWNER, "peer", "owner")
PIECE_SUBJECTS, PIECE_BYTES = 1000, 2 * 1024 * 1024
_PIECE_PREFIXES = 256
_ENVELOPE_BYTES = 250
_REMEMBERED_NONCES = 20_000
# Seconds for which automatic rounds leave a peer alone after a failure.
_PAUSE, _PAUSE_IF_REFUSED = 20, 300

Prefix = Annotated[str, Field(pattern=rf"^[0-9a-f]{{0,{digests.DEPTH}}}$")]
# A node or a subject, with our digest of it and theirs.
Difference = tuple[str, str | None, str | None]


class Sealed(fields.Request):
    nonce: Annotated[str, Field(max_length=32)]
    message: Base64Bytes


class Question(fields.Request):
    step: Literal["compare", "swap", "finish"]
    prefixes: Annotated[tuple[Prefix, ...], Field(max_length=_PIECE_PREFIXES)] = ()
    want: Annotated[tuple[Id, ...], Field(max_length=PIECE_SUBJECTS)] = ()


class Answer(fields.Request):
    # Differs after each start, and so after a restore.
    run: str
    digests: dict[str, str] = {}
    # Those of the subjects in `digests` that are records of projects.
    projects: tuple[Id, ...] = ()
    # How many of the wanted subjects fitted in the reply, and how many of the entries sent were new.
    served: Annotated[int, Field(ge=0)] = 0
    added: int = 0


@dataclass
class _State:
    run: str = field(default_factory=new_id)
    lock: threading.Lock = field(default_factory=threading.Lock)
    nonces: dict[str, None] = field(default_factory=dict)
    # For each peer: its run, and the differences that an exchange did not remove. Those come of a project
    # that one side keeps out of sync, and would otherwise be sent again in every round.
    lasting: dict[str, tuple[str, set[Difference]]] = field(default_factory=dict)
    pauses: dict[str, tuple[Backoff, HubError]] = field(default_factory=dict)


# Answering


def admits(hub: Hub, header: str, length: str) -> bool:
    """A proof works once. A hub with no key refuses just as one with another key does."""
    nonce = peer.nonce_of(header)
    try:
        key = nonce and replication.sync_key(Call(hub, KEY_HOLDER, "sync.answer"))
    except HubError:
        return False  # `hub sync status` tells the owner.
    if not (nonce and key and hmac.compare_digest(header, peer.proof(key, nonce, length))):
        return False
    state = hub.state(_State)
    with state.lock:
        if nonce in state.nonces:
            return False
        state.nonces[nonce] = None
        if len(state.nonces) > _REMEMBERED_NONCES:
            del state.nonces[next(iter(state.nonces))]
    return True


@operation("sync.answer", OWNER, verbatim=("nonce", "message"), internal=True)
def answer(call: Call, request: Sealed) -> replies.Sealed:
    key = replication.required_key(call)
    asked, arriving = peer.unpack(key, "request", request.nonce, request.message)
    question = fields.parse(Question, asked)
    reply: Json = {"run": call.hub.state(_State).run}
    leaving = b""
    if question.step == "compare":
        found = digests.below(call, question.prefixes)
        reply |= {
            "digests": found,
            "projects": sorted(inventory.project_records(call.store.database) & {*found}),
        }
    elif question.step == "swap":
        # Absorbed first, so that text which the caller has erased is not sent back to it.
        if added := replication.absorb(call, bundle.decode(arriving), purge=False)["entries"]:
            call.events.append(("synced", f"{render.count(added, 'entry')} merged from a peer"))
        entries, served = _piece(call, question.want)
        reply |= {"added": added, "served": served}
        leaving = bundle.encode(entries)
    else:
        call.store.purge()
    return {"message": base64.b64encode(peer.pack(key, "reply", request.nonce, reply, leaving)).decode()}


# Asking


def verify(call: Call, pairing: Pairing, key: bytes) -> None:
    for address in pairing.peers:
        with closing(peer.Line(peer.url(address), key)) as line:
            line.ask({"step": "compare"})


def exchange(round: Round) -> None:
    """A peer that is away does not stop the others."""
    state, failures = round.call.hub.state(_State), []
    for address in round.pairing.peers:
        backoff, failure = state.pauses.pop(address, (Backoff(_PAUSE), None))
        if round.asked or not backoff.is_pausing:
            try:
                _meet(round, peer.url(address))
                continue
            except HubError as error:
                # Each refusal is a line in the other hub's log.
                backoff.failed(_PAUSE_IF_REFUSED if isinstance(error, Refused) else 0)
                failure = type(error)(error.message, error.hint)
        if failure:
            state.pauses[address] = backoff, failure
            failures.append(failure)
    if len(failures) == len(round.pairing.peers):
        first = failures.pop(0)
        round.problems += map(str, failures)
        raise type(first)(first.message, first.hint)
    round.problems += map(str, failures)


CARRIER = Carrier(lambda pairing: pairing.peers, verify, exchange)


def _meet(round: Round, url: str) -> None:
    """Each piece is merged as it comes, so a round that is cut off loses nothing."""
    merged, published = round.merged, round.published
    with closing(peer.Line(url, round.key)) as line:
        subjects, run, differences = _compare(round.call, line)
        _swap(round, line, subjects)
        if round.published > published:
            line.ask({"step": "finish"})
        elif round.merged == merged:
            round.call.hub.state(_State).lasting[url] = run, differences


def _compare(call: Call, line: peer.Line) -> tuple[list[Difference], str, set[Difference]]:
    """The subjects to swap, the peer's run, and every difference between the two trees."""
    run, lasting = call.hub.state(_State).lasting.get(line.url, ("", set()))
    projects = inventory.project_records(call.store.database)
    seen: set[Difference] = set()
    level: list[Difference] = [("", None, None)]
    for _ in range(digests.DEPTH + 1):
        parents, level = level, []
        for start in range(0, len(parents), _PIECE_PREFIXES):
            some = parents[start : start + _PIECE_PREFIXES]
            prefixes = [name for name, _, _ in some]
            reply = fields.parse(Answer, line.ask({"step": "compare", "prefixes": prefixes})[0])
            if reply.run != run:
                run, lasting = reply.run, set()
            projects.update(reply.projects)
            ours, theirs = digests.below(call, prefixes), reply.digests
            pairs = {(name, ours.get(name), theirs.get(name)) for name in ours.keys() | theirs.keys()}
            differing = {pair for pair in pairs if pair[1] != pair[2]}
            seen |= differing
            level += sorted(differing - lasting, key=lambda pair: pair[0])
    # Records of projects go first, since the rules on who reads a memory follow its project's keys.
    level.sort(key=lambda pair: pair[0] not in projects)
    return level, run, set({pair[0]: pair for pair in (*lasting, *seen)}.values())


def _swap(round: Round, line: peer.Line, subjects: list[Difference]) -> None:
    to_send = [name for name, ours, _ in subjects if ours]
    wanted = deque(name for name, _, theirs in subjects if theirs)
    sent = 0
    while sent < len(to_send) or wanted:
        entries, taken = _piece(round.call, to_send[sent : sent + PIECE_SUBJECTS])
        want = [wanted.popleft() for _ in range(min(len(wanted), PIECE_SUBJECTS))]
        said, arriving = line.ask({"step": "swap", "want": want}, bundle.encode(entries))
        reply = fields.parse(Answer, said)
        round.published += reply.added
        round.absorb(bundle.decode(arriving))
        wanted.extendleft(reversed(want[max(reply.served, 1) :]))
        sent += taken


def _piece(call: Call, subjects: Sequence[str]) -> tuple[list[Entry], int]:
    """The entries of as many of the first subjects as fit in one message, and how many those are."""
    entries: list[Entry] = []
    size = taken = 0
    lineage = call.store.entries.lineage()
    packed: set[str] = set()
    for some in batches(subjects):
        kin = {member for subject in some for member in lineage.family(subject)} - packed
        found = replication.by_subject(replication.shareable(call, kin))
        packed |= kin
        for subject in some:
            if size >= PIECE_BYTES:
                return entries, taken
            # A scrub's erasure and its copy go in one message.
            own = [entry for member in lineage.family(subject) for entry in found.pop(member, ())]
            size += sum(len(to_json(entry.body)) + _ENVELOPE_BYTES for entry in own)
            entries += own
            taken += 1
    return entries, taken
