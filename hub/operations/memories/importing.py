"""Saving what an importer read: memories with a past elsewhere, and the links between them."""

from collections import Counter
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from hub import replies, times
from hub.errors import InvalidInput, Refused
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import WRITE, operation
from hub.model import Content, Link, Screened, Validity
from hub.operations.memories import upload
from hub.operations.memories.writing import NewMemory
from hub.vocabulary import DEFAULT_TYPE, OWNER, RELATIONS, TYPES, agent_name

MAX_PASTED = 1_000_000


class Pointer(fields.Request):
    to: fields.Location
    relation: Annotated[str, fields.choice(RELATIONS)] = "related"


class Imported(NewMemory):
    type: Annotated[str, fields.choice((*TYPES, "progress"))] = DEFAULT_TYPE
    # Excluded, or `compose` would copy it into the body whoever the caller is.
    origin_agent: fields.Label = Field("", exclude=True)
    expires_at: fields.FutureTime | None = None
    # It comes from another tool's store, with that tool's expiry, branch and commit.
    own_expiry: bool = False
    branch: fields.Label = ""
    commit: fields.Label = ""
    # What other records of the same file call this one.
    key: fields.Location = ""
    superseded_by: fields.Location = ""
    links: Annotated[tuple[Pointer, ...], Field(max_length=5000)] = ()


class Records(upload.Upload):
    origin: fields.Location
    # The ids that other batches of the same file got, by key.
    ids: dict[str, fields.Id] = {}


class Pasted(fields.Request):
    text: Annotated[str, fields.text(MAX_PASTED)] = arg(..., tool=True)
    # It helps to tell the format, and is never opened.
    source: fields.Label = arg("text", tool="Its file or tool name, such as CLAUDE.md or chatgpt")
    project: fields.Location | None = fields.WRITE_PROJECT
    dry_run: bool = arg(False, tool=True)


class Prose(fields.Request):
    text: Annotated[str, Field(max_length=8 * MAX_PASTED)] = ""


@operation("import.screen", OWNER, verbatim=("text",), internal=True)
def screen(call: Call, request: Prose) -> replies.Scrubbed:
    """Scrubs a file whole, before `hub import` cuts it up. Nothing is stored."""
    text, findings = call.hub.scrubber.within().scrub_json(request.text)
    if refused := sorted({one.kind for one in findings if one.action == "refuse"}):
        raise Refused(f"It holds something that may not be stored: {', '.join(refused)}.", "Take that out.")
    return {"text": text, "found": dict(Counter(one.kind for one in findings))}


@operation("import.records", OWNER, verbatim=("items",))
def records(call: Call, request: Records) -> replies.Uploaded:
    return _save(call, request)


@operation("import.text", WRITE, verbatim=("text",))
def pasted(call: Call, request: Pasted) -> replies.Pasted:
    # Imported late, since the readers are rarely needed in this process.
    from hub import importers
    from hub.importers.source import Source

    data = request.text.encode()
    known, reading = importers.read(Source(request.source, data=data, scrub=call.scrub))
    if len(reading.records) > upload.MAX_ITEMS:
        raise InvalidInput(
            f"`text` holds more than {upload.MAX_ITEMS:,} memories.", "Send it in parts, or use `hub import`."
        )
    if reading.length > 4 * MAX_PASTED:
        raise InvalidInput("`text` repeats a long heading or name in too many memories.", "Shorten that.")
    if reading.includes:
        reading.skipped["includes, which are not followed in pasted text"] = len(reading.includes)
    call.notes += reading.notes
    batch = Records.model_construct(
        items=[item for _, item in reading.records],
        origin=f"pasted {request.source}",
        project=request.project,
        dry_run=request.dry_run,
    )
    reply = _save(call, batch)
    for result, record in zip(reply["results"], reading.records, strict=True):
        result["place"] = record.place
    for place, cause in reading.failed[: upload.MAX_ITEMS]:
        reply["results"].append({"status": "failed", "error": cause, "place": place})
    return {**reply, "kind": known.title, "skipped": dict(reading.skipped)}


def amended(call: Call, origin: str, item: Imported, body: Content) -> Content:
    changes: dict[str, Any] = {"origin": origin}
    if item.origin_agent and call.caller.is_owner:
        changes["origin_agent"] = _author(item.origin_agent)
    elif item.origin_agent:
        call.notes.append("They are saved under your name. Only the owner's `hub import` keeps authors.")
    # A type's usual lifetime is for what is learnt here. An import gets only the one that it brings.
    if item.expires_at is not None or item.own_expiry or not item.ttl:
        changes["expires_at"] = None if item.expires_at is None else times.iso(item.expires_at)
    if item.own_expiry or item.branch or item.commit:
        # It was not written at the commit that is checked out now.
        changes |= {"branch": item.branch, "commit": item.commit}
    return body.model_copy(update=changes)


def _save(call: Call, request: Records) -> replies.Uploaded:
    batch = upload.prepare(call, request, Imported, partial(amended, call, request.origin))
    batch.entries.extend(_relations(call, batch, request.ids))
    if request.dry_run:
        for position, (_, body) in batch.accepted.items():
            batch.results[position] |= {"content": body.text, "type": body.type}
    return upload.finish(call, request, batch)


def _author(name: str) -> str:
    """Another tool's name for a writer, as an agent name. It can never be the owner's."""
    letters = "".join(one if one.isascii() and (one.isalnum() or one in "._-") else " " for one in name)
    try:
        return agent_name(letters.strip(" ._-")[:64])
    except InvalidInput:
        return "imported"


def _relations(call: Call, batch: upload.Batch[Imported], earlier: dict[str, str]) -> list[Screened]:
    """Each is made once, so what the user has since unlinked or reinstated stays so."""
    items = [(batch.results[at]["id"], item) for at, (item, _) in batch.accepted.items()]
    pointing = [(id, item) for id, item in items if item.links or item.superseded_by]
    if not pointing:
        return []
    here = call.store.memories.by_id(call.visible("any"), {*earlier.values(), *(id for id, _ in items)})
    ids = {key: id for key, id in earlier.items() if id in here} | {one.key: id for id, one in items}
    began = {id: item.created_at for id, item in items} | {id: one.created_at for id, one in here.items()}
    made: list[Screened] = []
    for id, item in pointing:
        past = call.entries_of(call.permit_editing(here[id])) if id in here else []
        linked = {
            (one.body.get("to"), one.body.get("relation")) for one in past if one.slot == "link" and one.body
        }
        for pointer in item.links:
            if (target := ids.get(pointer.to, id)) != id and (target, pointer.relation) not in linked:
                linked.add((target, pointer.relation))
                made.append(call.entry(id, "link", Link(to=target, relation=pointer.relation)))
        successor = ids.get(item.superseded_by, id) if item.superseded_by else id
        if successor != id and not any(one.slot == "validity" for one in past):
            ended = times.iso(item.valid_to or began[successor] or call.now)
            made.append(call.entry(id, "validity", Validity(superseded_by=successor, valid_to=ended)))
    return made
