"""Domains: areas of life or work. Any name works unregistered; registering describes one."""

from hub import replies
from hub.errors import InvalidInput
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import READ, WRITE, operation
from hub.model import DomainRecord, Entry, Json, new_id
from hub.operations.common import records
from hub.operations.common.domains import registered
from hub.projects import GLOBAL_SCOPE
from hub.vocabulary import DEFAULT_DOMAIN


class Named(fields.Request):
    domain: fields.Domain = arg(..., "its name", cli="DOMAIN", tool=True)


class Registration(Named):
    description: fields.Note | None = arg(None, "what belongs in it", cli="--description TEXT", tool=True)
    parent: fields.Domain | None = arg(
        None, "the domain that it is listed under; rules do not pass down", cli="--parent D", tool=True
    )


@operation("domains", READ)
def listing(call: Call, request: fields.Request) -> replies.Domains:
    counts = call.store.memories.count_by(call.visible(), "domain")
    known = {
        name: record for name, record in registered(call).items() if name in counts or _is_open(call, name)
    }
    found = []
    for name in sorted({*counts, *known}):
        record = known.get(name, DomainRecord())
        parent = record.parent if _is_open(call, record.parent) else ""
        view: replies.Domain = {
            "name": name,
            "description": record.description,
            "parent": parent,
            "archived": record.archived,
            "memories": counts.get(name, 0),
            "registered": name in known,
        }
        found.append(call.mask(view))
    return {"domains": found}


@operation("domains.register", WRITE)
def register(call: Call, request: Registration) -> replies.Written:
    """It also brings an archived domain back."""
    changes = request.model_dump(include={"description", "parent"}, exclude_none=True)
    return _change(call, request.domain, {**changes, "archived": False}, "registered")


@operation("domains.archive", WRITE)
def archive(call: Call, request: Named) -> replies.Written:
    if request.domain == DEFAULT_DOMAIN:
        raise InvalidInput("The default `domain` cannot be archived.", "Archive memories one by one instead.")
    return _change(call, request.domain, {"archived": True}, "archived")


def _change(call: Call, name: str, changes: Json, status: str) -> replies.Written:
    # A domain spans projects, so the caller must be able to write to it in all of them.
    call.permit(GLOBAL_SCOPE, name)
    for rule in call.rights.rules:
        if rule.projects:
            call.require(
                call.rights.decide(rule.projects, name), "read-write", f" in domain {name} everywhere"
            )
    old = registered(call).get(name)
    new = (old or DomainRecord(name=name)).model_copy(update=changes)
    subjects: dict[str, list[Entry]] = {}
    # Two machines may each have registered it.
    for head in records.current(call, "domain"):
        if DomainRecord.model_validate(head.body).name == name:
            subjects.setdefault(head.subject, []).append(head)
    entries = [
        call.entry(subject, "domain", new, heads) for subject, heads in (subjects or {new_id(): []}).items()
    ]
    unchanged = old is not None and old.model_dump() == new.model_dump()
    return {"id": name, "status": status if unchanged else call.commit(entries, status)}


def _is_open(call: Call, name: str) -> bool:
    return call.rights.decide(GLOBAL_SCOPE.keys, name).allows("read-only")
