"""Export and import of whole histories, as bundles."""

import base64

from pydantic import Base64Bytes

from hub import history, render, replies
from hub.errors import InvalidInput, NotFound
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import operation
from hub.model import BODIES, Author, Entry, Json
from hub.operations.oversight import erasure
from hub.operations.sync import audience, replication
from hub.projects import Project
from hub.sync import bundle
from hub.vocabulary import ALL_PROJECTS, DEFAULT_DOMAIN, MAX_FILE_BYTES, OWNER


class Export(fields.Request):
    passphrase: str | None = None
    sync_key: bool = arg(
        False, "encrypt with the sync key, so that your other machines need no passphrase", cli="--sync-key"
    )
    plain: bool = arg(False, "readable JSON Lines, not encrypted", cli="--plain")
    project: fields.Location | None = arg(
        None, "only this project: its name or folder, or global", cli="--project P"
    )


class Merge(fields.Request):
    bundle: Base64Bytes
    passphrase: str | None = None
    dry_run: bool = False
    # Erasures destroy text here too, so the owner is asked first.
    erase: bool = False


@operation("export", OWNER, verbatim=("passphrase",))
def export(call: Call, request: Export) -> replies.Exported:
    if not (request.plain or request.sync_key or request.passphrase):
        raise InvalidInput("`passphrase` is required.", "Give one, or ask for a plain export.")
    key = replication.required_key(call) if request.sync_key and not request.plain else None
    entries = call.store.entries.all()
    if request.project and request.project.lower() != ALL_PROJECTS:
        entries = _of_project(call, call.projects.to_write(request.project), entries)
    data = bundle.encode(entries)
    unpacked = len(data)
    if not request.plain:
        data = bundle.seal_with_key(data, key) if key else bundle.seal(data, request.passphrase or "")
    if len(data) > MAX_FILE_BYTES or unpacked > bundle.MAX_PLAIN_BYTES:
        call.notes.append("This file is larger than `hub import` takes. Export one --project at a time.")
    form = "plain" if request.plain else "encrypted"
    call.events.append(("exported", f"{render.count(len(entries), 'entry')}, {form}"))
    count = len({entry.subject for entry in entries if entry.slot == "content" and entry.body})
    return {"bundle": base64.b64encode(data).decode(), "count": count, "entries": len(entries)}


@operation("import", OWNER, verbatim=("bundle", "passphrase"))
def merge(call: Call, request: Merge) -> replies.Imported:
    entries = _opened(call, request)
    news = replication.preview(call, entries)
    if news.clashes:
        call.notes.append(replication.clash_note(len(news.clashes)))
    incoming = replication.by_subject(news.added)
    counts = replication.effect(call, incoming)
    reply: replies.Imported = {"status": "preview", **counts, "readers": audience.of_import(call, incoming)}
    if request.dry_run or (counts["erased"] and not request.erase):
        return reply
    if not news.added:
        return {**reply, "status": "unchanged"}
    replication.absorb(call, entries, purge=not counts["erased"])
    call.events.append(("imported", render.count(len(news.added), "entry")))
    if counts["erased"]:
        erasure.purge(call)
    _name_strays(call, incoming)
    return {**reply, "status": "imported"}


def _name_strays(call: Call, incoming: replication.Subjects) -> None:
    """A folder without git has a key of its own in each store, so nothing finds these by itself."""
    known = call.hub.projects()
    arrived = {known.get(key) for own in incoming.values() for key in replication.project_keys(own)}
    if names := sorted(one.name for one in arrived if one.is_folder and not known.folders(one)):
        call.notes.append(
            f"These projects were folders without git: {', '.join(names)}. "
            "To find one from its folder here, run `hub project link NAME` there."
        )


def _opened(call: Call, request: Merge) -> list[Entry]:
    data = request.bundle
    if not bundle.is_sealed(data):
        # Anyone may have edited a plain file, so it is scrubbed like any other text.
        return [_scrubbed(call, entry) for entry in bundle.decode(data)]
    if bundle.sealed_by(data):
        key = replication.sync_key(call)
        if key is None:
            raise InvalidInput(
                "The export is sealed with a sync key, and this machine has none.",
                "Run `hub sync join` first, or export again with a passphrase.",
            )
        return bundle.decode(bundle.unseal_with_key(data, key))
    if not request.passphrase:
        raise InvalidInput(
            "The export is encrypted.", "Give its passphrase at the prompt or in HUB_PASSPHRASE."
        )
    return bundle.decode(bundle.unseal(data, request.passphrase))


def _scrubbed(call: Call, entry: Entry) -> Entry:
    """Ids, times and keys stay: rules and later merges follow them."""
    by = {name: value for name, value in entry.by.dump().items() if name in Author.model_fields}
    by |= call.scrub({name: value for name, value in by.items() if not call.hub.is_ruled(name, value)})
    changes: Json = {"by": by | call.scrub_body(entry.by.model_extra)}
    if entry.body:
        changes["body"] = call.scrub_body(entry.body)
    if entry.slot not in (*BODIES, "erase"):
        changes["slot"] = call.scrub(entry.slot)
    if entry.requires:
        changes["requires"] = call.scrub(list(entry.requires))
    known = {name: value for name, value in entry.dump().items() if name in Entry.model_fields}
    return Entry.model_validate(known | changes | call.scrub_body(entry.model_extra))


def _of_project(call: Call, project: Project, entries: list[Entry]) -> list[Entry]:
    """The project's record and memories, with the domains and briefings that belong to them alone."""
    subjects = replication.by_subject(entries)
    homes = {subject: replication.project_keys(own) for subject, own in subjects.items()}
    touching = {subject for subject, keys in homes.items() if keys & project.keys}
    inside = {subject for subject in touching if homes[subject] <= project.keys}
    if moved := len(touching - inside):
        call.notes.append(f"Left out, since their history is also in another project: {moved:,}.")
    contents = [entry for entry in entries if entry.subject in inside and entry.slot == "content"]
    if not contents:
        raise NotFound(f"{project.name} has no memories.", "Check the project's name with `hub list`.")
    domains = {(entry.body or {}).get("domain", DEFAULT_DOMAIN) for entry in contents}
    for subject, own in subjects.items():
        sources = replication.sources_of(own)
        named = {(head.body or {}).get("name") for head in history.heads(own, "domain")}
        if (sources and sources <= inside) or (named and named <= domains):
            inside.add(subject)

    def belongs(entry: Entry) -> bool:
        target = (entry.body or {}).get("to") if entry.slot == "link" else None
        return entry.subject in inside and (target is None or target in inside)

    lineage = call.store.entries.lineage()

    def goes_along(erased: str) -> bool:
        return all(
            one in inside or history.is_erased(subjects.get(one, ())) for one in lineage.latest(erased)
        )

    # What is erased for good no longer says whose it was, so its erasure goes along: an id and a time, no
    # text. The erasure of a scrub goes only with the copy.
    return [one for one in entries if (goes_along(one.subject) if one.slot == "erase" else belongs(one))]
