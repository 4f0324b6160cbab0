"""Saving many memories at once, with a status for each. Running it twice changes nothing."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Generic, TypeVar

from pydantic import Field

from hub import history, replies
from hub.errors import InvalidInput, Refused
from hub.gate import fields, views
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import WRITE, operation
from hub.model import CUES, Content, Screened, digest, joined_labels, new_id
from hub.operations.common import likeness
from hub.operations.memories.writing import NewMemory, compose, note_if_unplaced
from hub.projects import Project

MAX_ITEMS = 5000
N = TypeVar("N", bound=NewMemory)


class Upload(fields.Request):
    items: Annotated[list[Any], Field(min_length=1, max_length=MAX_ITEMS), fields.JSON_LIST] = arg(
        ...,
        tool=f"Up to {MAX_ITEMS:,}, each with memory_write's arguments",
        each=(NewMemory, "content type tags when files commands"),
    )
    project: fields.Location | None = fields.WRITE_PROJECT
    dry_run: bool = arg(False, tool=True)


@dataclass
class Batch(Generic[N]):
    project: Project
    # One for each item, in order.
    results: list[replies.Item] = field(default_factory=list)
    accepted: dict[int, tuple[N, Content]] = field(default_factory=dict)
    entries: list[Screened] = field(default_factory=list)


@operation("upload", WRITE, verbatim=("items",))
def upload(call: Call, request: Upload) -> replies.Uploaded:
    batch = prepare(call, request, NewMemory, lambda _, body: body)
    reply = finish(call, request, batch)
    if (
        request.project is None
        and batch.entries
        and not all(one.project for one, _ in batch.accepted.values())
    ):
        note_if_unplaced(call)
    return reply


def prepare(call: Call, request: Upload, kind: type[N], amend: Callable[[N, Content], Content]) -> Batch[N]:
    """Each item is scrubbed as it is parsed, so that one refusal does not stop the rest."""
    batch: Batch[N] = Batch(call.projects.to_write(request.project))
    for position, given in enumerate(request.items):
        try:
            item = call.parse(kind, {"content": given} if isinstance(given, str) else given)
            project = call.projects.to_write(item.project) if item.project else batch.project
            call.permit(project, item.domain)
            # Not the connection's session, or the same items would be new in the next one.
            body = compose(call, item, project)
            body = body if body.session == item.session else body.model_copy(update={"session": item.session})
            batch.accepted[position] = item, amend(item, body)
            batch.results.append({"status": "created"})
        except (InvalidInput, Refused) as error:
            batch.results.append({"status": "failed", "error": call.hub.scrubber.scrub(error.message).text})
    known = _known(call, [body for _, body in batch.accepted.values()])
    bodies: dict[str, list[Content]] = defaultdict(list)
    created = set()
    for position, (_, body) in batch.accepted.items():
        key = _key(call, body, body.identity)
        is_new = key not in known
        id = known.setdefault(key, new_id())
        created.update([id] * is_new)
        bodies[id].append(body)
        batch.results[position] = {"id": id, "status": "created" if is_new else "unchanged"}
    updated = set()
    for id, own in bodies.items():
        if id in created:
            batch.entries.append(call.entry(id, "content", _cued(own[0], own[1:])))
        elif entry := _with_new_cues(call, id, own):
            batch.entries.append(entry)
            updated.add(id)
    for result in batch.results:
        if result.get("id") in updated:
            result["status"] = "updated"
    return batch


def _cued(body: Content, repeats: Sequence[Content]) -> Content:
    if not repeats:
        return body
    joined = joined_labels([body, *repeats])
    joined["anchors"] = {file: mark for one in (*repeats, body) for file, mark in one.anchors.items()}
    names = [name for name in (*CUES, "anchors") if joined[name] != getattr(body, name)]
    return body.model_copy(update={name: joined[name] for name in names})


def _with_new_cues(call: Call, id: str, repeats: Sequence[Content]) -> Screened | None:
    """A cue that the memory has ever had is not new, so one that was taken off stays off."""
    if not any(getattr(one, name) for one in repeats for name in CUES):
        return None
    entries = call.store.entries.of([id]).get(id, [])
    memory = history.derive(entries)
    if memory is None or memory.forgotten or len(memory.revisions) > 1:
        return None
    past = [Content.model_validate(entry.body) for entry in history.wordings(entries)]
    past = [old for old in past if call.can_read(old, memory.creator)]
    news = []
    for one in repeats:
        files = tuple(file for file in one.files if not any(file in old.files for old in past))
        cues = {
            "when": "" if any(one.when in old.when for old in past) else one.when,
            "files": files,
            "commands": tuple(new for new in one.commands if not any(new in old.commands for old in past)),
            "anchors": {file: mark for file, mark in one.anchors.items() if file in files},
        }
        news.append(one.model_copy(update=cues))
    body = _cued(memory.body, news)
    has_moved = _key(call, body, "") != _key(call, repeats[0], "")
    return None if has_moved or body == memory.body else call.revise(memory, "content", body)


def finish(call: Call, request: Upload, batch: Batch[N]) -> replies.Uploaded:
    entries = batch.entries
    status = "preview" if request.dry_run else call.commit(entries, "imported") if entries else "unchanged"
    if status == "imported":
        likeness.check(call, entries)
    for result in batch.results:
        if result["status"] in ("created", "updated") and status == "proposed":
            result["status"] = status
    return {"status": status, "results": batch.results, "scope": views.scope_name(batch.project)}


def known_ids(call: Call, bodies: list[Content]) -> list[str | None]:
    known = _known(call, bodies)
    return [known.get(_key(call, body, body.identity)) for body in bodies]


def _known(call: Call, bodies: list[Content]) -> dict[tuple[object, ...], str]:
    """What is here already. What has since been corrected, moved or forgotten must not come back."""
    digests, identities = {digest(body.text) for body in bodies}, {body.identity for body in bodies}
    found = call.store.memories.alike(call.visible("any"), digests, identities)
    known = {}
    for memory in found:
        # What it began as is looked up below, where the reader's right to know it is checked.
        for identity in (memory.body.identity, digest(memory.body.text, "", "")):
            known[_key(call, memory.body, identity)] = memory.id
    missing = {body.identity for body in bodies if _key(call, body, body.identity) not in known}
    for memory in found:
        if memory.identity in missing:
            for entry in call.entries_of(memory):
                if entry.slot == "content" and entry.body and not entry.parents:
                    first = Content.model_validate(entry.body)
                    if call.can_read(first, memory.creator):
                        known.setdefault(_key(call, first, memory.identity), memory.id)
    return known


def _key(call: Call, body: Content, identity: str) -> tuple[object, ...]:
    return (
        call.projects.known.get(body.project).key,
        body.domain,
        body.entity.casefold(),
        body.private,
        identity,
    )
