"""What two writers did without seeing each other, and the owner's choice between them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, cast

from hub import history, replies
from hub.errors import InvalidInput
from hub.gate import fields, views
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import operation
from hub.model import LABELS, Entry, Json, Memory, Revision, Screened, State
from hub.operations.common import likeness
from hub.operations.memories import editing
from hub.operations.sync.succession import SECOND_COPY
from hub.vocabulary import OWNER

# Two versions may differ in one of these alone.
_COMPARED = {*LABELS, "content", "detail", "type", "domain", "private", "expires_at"}


class Resolution(fields.Request):
    id: fields.Id = arg(..., "the memory's id, or its first characters", cli="ID")
    keep: fields.Count | None = arg(
        None, "keep this version, as `hub conflicts` numbers them", cli="--keep N"
    )
    content: fields.Text | None = arg(None, "new text in place of every version, or - for stdin", cli="TEXT")


class Conflict(NamedTuple):
    # `correction`, `forgotten` or `copies`.
    kind: str
    memories: list[Memory]
    # The forget that an edit lost to. It is the last of the versions.
    forget: Entry | None = None

    @property
    def texts(self) -> list[tuple[Memory, Revision]]:
        return [(memory, revision) for memory in self.memories for revision in memory.revisions]


@operation("conflicts", OWNER)
def listing(call: Call, request: fields.Request) -> replies.Conflicts:
    """In the same order on every replica."""
    found = sorted(_conflicts(call), key=lambda conflict: conflict.memories[0].id)
    return {"conflicts": [_view(call, conflict) for conflict in found]}


@operation("conflicts.resolve", OWNER)
def resolve(call: Call, request: Resolution) -> replies.Written:
    """The versions that lose stay in the history."""
    if (request.keep is None) == (request.content is None):
        raise InvalidInput("Give either `keep` or `content`.", "`hub conflicts` numbers the versions.")
    named = call.find(request.id)
    conflict = next((one for one in _conflicts(call) if named.id in (m.id for m in one.memories)), None)
    if conflict is None:
        call.notes.append("That memory has no conflict. `hub correct` changes its text.")
        return {"id": named.id, "status": "unchanged"}
    texts = conflict.texts
    versions = len(texts) + bool(conflict.forget)
    if request.keep and request.keep > versions:
        raise InvalidInput(f"`keep` must be from 1 to {versions}.", "`hub conflicts` numbers the versions.")
    if request.keep and request.keep > len(texts):
        confirmed = editing.state_entry(call, named, forgotten=True)
        return {"id": named.id, "status": call.commit([confirmed], "resolved")}
    kept, revision = texts[request.keep - 1] if request.keep else (named, named.revisions[0])
    entries: list[Screened] = [
        editing.state_entry(call, other, forgotten=True, reason=f"{SECOND_COPY} {kept.id}")
        for other in conflict.memories
        if other.id != kept.id
    ]
    if kept.forgotten:
        entries.append(editing.state_entry(call, kept, forgotten=False))
    if request.keep and len(kept.revisions) > 1:
        entries.append(call.revise(kept, "content", revision.body))
    call.commit(entries, "")
    likeness.check(call, entries)
    if request.content is not None:
        # New words may draw on any version, so they are private if one was.
        private = any(one.body.private for _, one in texts)
        editing.correct(call, editing.Correction(id=kept.id, content=request.content, private=private))
    return {"id": kept.id, "status": "resolved"}


def _conflicts(call: Call) -> Iterator[Conflict]:
    lineage = call.store.entries.lineage()
    families = defaultdict(list)
    for id, memory in sorted(
        call.store.memories.by_id(call.visible("kept"), list(lineage.originals)).items()
    ):
        families[lineage.root(id)].append(memory)
    twins = [family for family in families.values() if len(family) > 1]
    yield from (Conflict("copies", family) for family in twins)
    listed = {memory.id for family in twins for memory in family}
    for memory in call.store.memories.page(call.visible("any", conflicted=True)):
        if memory.edited_unseen:
            states = history.heads(call.entries_of(memory), "state")
            forgets = [entry for entry in states if State.model_validate(entry.body).forgotten]
            yield Conflict("forgotten", [memory], forgets[-1])
        elif not memory.forgotten and memory.id not in listed:
            yield Conflict("correction", [memory])


def _view(call: Call, conflict: Conflict) -> replies.Conflict:
    known = call.projects.known
    versions: list[Json] = [
        {
            "id": memory.id,
            **revision.body.model_dump(mode="json", include=_COMPARED),
            "project": views.project_name(known, revision.body.project),
            **_author(revision),
        }
        for memory, revision in conflict.texts
    ]
    if forget := conflict.forget:
        reason = State.model_validate(forget.body).reason
        versions.append({"id": forget.subject, "forgotten": True, "reason": reason, **_author(forget)})
    numbered = [cast(replies.Version, {"number": number, **one}) for number, one in enumerate(versions, 1)]
    return {"id": conflict.memories[0].id, "kind": conflict.kind, "versions": [*map(call.mask, numbered)]}


def _author(written: Revision | Entry) -> replies.Stamp:
    return {"agent": written.by.agent, "device": written.by.device, "at": written.at}
