"""The owner's review of what agents at the level `propose` want to change, and of doubtful distillates."""

from typing import Annotated

from pydantic import Field

from hub import history, replies, times
from hub.errors import InvalidInput, NotFound
from hub.gate import fields, views
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import operation
from hub.model import Entry, Memory
from hub.operations.common import evidence, likeness
from hub.operations.oversight.reopening import Verdicts
from hub.store.proposals import Proposal
from hub.vocabulary import OWNER, SHORT_ID

_SHOWN_ANYWAY = {"content", "agent", "device", "channel", "created_by", "edited_by", "updated_at", "commit"}
_SHOWN_ANYWAY |= {"conflicts"}
# An agent can read these, though the line above a memory may leave them out.
_NOT_ALWAYS_SHOWN = ("expires_at", "entity", "ref", "session", "branch", "origin")
_OVERTAKEN = "a conflict: the memory was edited meanwhile, and both versions would stay"


class Queue(fields.Request):
    agent: fields.Label | None = arg(None, "only this agent's", cli="--agent NAME")


class Decision(Queue):
    ids: Annotated[tuple[fields.Id, ...], Field(max_length=5000), fields.LIST] = arg(
        (), "ids from `hub review`, or of the memories that they are about", cli="ID"
    )
    all: bool = arg(False, "all that wait", cli="--all")


@operation("review.list", OWNER)
def listing(call: Call, request: Queue) -> replies.Proposals:
    return {"proposals": [view(call, proposal) for proposal in call.store.proposals.waiting(request.agent)]}


@operation("review.accept", OWNER)
def accept(call: Call, request: Decision) -> replies.Settled:
    """The entries keep their author. An edit of text that has since changed becomes a conflict."""
    chosen = _chosen(call, request)
    if stale := [one for one in chosen if request.all and _is_stale(call, one)]:
        chosen = [one for one in chosen if one not in stale]
        ids = ", ".join(one.id[:SHORT_ID] for one in stale)
        call.notes.append(f"These still wait, since their memories have changed. Settle them by id: {ids}.")
    for proposal in chosen:
        # The rules may have grown while it waited.
        call.commit([call.screen(one) for one in proposal.entries], "accepted")
    reply = _settle(call, chosen, "accepted")
    for proposal in chosen[: likeness.MOST_CHECKED]:
        likeness.check(call, proposal.entries)
    return reply


@operation("review.reject", OWNER)
def reject(call: Call, request: Decision) -> replies.Settled:
    return _settle(call, _chosen(call, request), "rejected")


def is_distilled(proposal: Proposal) -> bool:
    return any(entry.slot == "evidence" for entry in proposal.entries)


def _chosen(call: Call, request: Decision) -> list[Proposal]:
    waiting = call.store.proposals.waiting(request.agent)
    if not request.ids and not request.all:
        raise InvalidInput("`ids` is required.", "Give ids from `hub review`, or --all.")
    chosen = {proposal.id: proposal for proposal in waiting} if request.all else {}
    for id in request.ids:
        found = [one for one in waiting if one.id.startswith(id) or _changes(one)[0].subject.startswith(id)]
        if not found:
            raise NotFound(f"No proposal has the id {id}.", "See `hub review`.")
        if len(found) > 1:
            raise InvalidInput(f"More than one proposal matches {id}.", "Give its own id from `hub review`.")
        chosen[found[0].id] = found[0]
    return list(chosen.values())


def _settle(call: Call, chosen: list[Proposal], status: str) -> replies.Settled:
    ids = [proposal.id for proposal in chosen]
    call.store.proposals.remove(ids)
    call.hub.state(Verdicts).add(call, chosen, accepted=status == "accepted")
    call.events += [(status, f"proposal {proposal.id} by {proposal.agent}") for proposal in chosen]
    return {"id": next(iter(ids), None), "ids": ids, "status": status}


def _changes(proposal: Proposal) -> list[Entry]:
    return [entry for entry in proposal.entries if entry.slot != "project"]


def view(call: Call, proposal: Proposal) -> replies.Proposal:
    proposed = _changes(proposal)
    stored = call.store.entries.of({entry.subject for entry in proposed})
    changes = []
    for subject in dict.fromkeys(entry.subject for entry in proposed):
        own, present = [entry for entry in proposed if entry.subject == subject], stored.get(subject, [])
        rivals = _rivals(present, own)
        # As if it came last, or a later edit would be shown in its place.
        latest = [
            one.model_copy(update={"parents": (*one.parents, *rivals)}) if one.slot == "content" else one
            for one in own
        ]
        before, after = history.derive(present), history.derive([*present, *latest])
        change: replies.Change = {"id": subject, "action": ", ".join(dict.fromkeys(map(views.action, own)))}
        if after:
            change["memory"] = call.show([after])[0]
            evidence.add_to(call, change["memory"], after, [*present, *own])
            if doubts := _doubts(call, own):
                change["memory"]["doubts"] = call.mask({"doubts": doubts})["doubts"]
        else:
            change["data"] = call.hub.scrub_body(own[-1].body)[0]
        if before and after and before.body.text != after.body.text:
            change["was"] = call.show([before])[0]["content"]
        if details := _details(call, before, after, own) + ([_OVERTAKEN] if rivals else []):
            change["details"] = details
        if rivals:
            change["overtaken"] = True
        changes.append(change)
    return {"id": proposal.id, "agent": proposal.agent, "at": times.iso(proposal.at), "changes": changes}


def _rivals(present: list[Entry], own: list[Entry]) -> list[str]:
    """The ids of the current versions that a proposed edit did not see."""
    seen = {parent for entry in own if entry.slot == "content" for parent in entry.parents}
    return [head.id for head in history.heads(present, "content") if head.id not in seen] if seen else []


def _details(call: Call, before: Memory | None, after: Memory | None, own: list[Entry]) -> list[str]:
    """All that would change besides the text, so that nothing is accepted unseen."""
    lines = []
    if before and after:
        old, new = call.show([before, after])
        names = [
            name for name in {**old, **new} if name not in _SHOWN_ANYWAY and old.get(name) != new.get(name)
        ]
        lines += [
            f"{name}: {views.in_words(old.get(name))} -> {views.in_words(new.get(name))}" for name in names
        ]
    if after and (not before or before.forgotten):
        [new] = call.show([after])
        lines += [f"{name}: {value}" for name in _NOT_ALWAYS_SHOWN if (value := new.get(name))]
        if "signature" in (data := new.get("data", {})):
            lines += [f"{name}: {value}" for name, value in data.items() if str(value) not in new["content"]]
    for body in (entry.body or {} for entry in own if entry.slot in ("link", "state", "feedback")):
        if body.get("to"):
            lines.append(f"link: {body.get('relation')} {body['to'][:SHORT_ID]}")
        if note := body.get("reason") or body.get("note"):
            lines.append(f"reason: {call.hub.scrubber.scrub(note).text}")
    return lines


def _is_stale(call: Call, proposal: Proposal) -> bool:
    """What it touches has been rewritten, moved or forgotten since it was made."""
    stored = call.store.entries.of({entry.subject for entry in _changes(proposal)})
    later = (one for own in stored.values() for one in own if one.order[0] > proposal.at)
    return any(one.slot in ("content", "state") for one in later)


def _doubts(call: Call, proposed: list[Entry]) -> list[str]:
    """Why distillation did not store it unasked."""
    bodies = [entry.body or {} for entry in proposed if entry.slot in ("evidence", "link")]
    opposed = [body["to"] for body in bodies if body.get("relation") == "contradicts"]
    rivals = call.store.memories.by_id(call.visible(), opposed).values()
    return [str(body["doubt"]) for body in bodies if body.get("doubt")] + [
        f"It may contradict {one.id[:SHORT_ID]}: {one.body.content[:300]}" for one in rivals
    ]
