"""Export and import of whole histories, as bundles."""

import base64
from collections import defaultdict
from collections.abc import Iterable

from pydantic import Base64Bytes

from hub import bundle, history
from hub.errors import InvalidInput
from hub.model import Entry, Json, Screened
from hub.service import erasure, fields
from hub.service.call import Call
from hub.service.gate import operation
from hub.store.entries import batches
from hub.vocabulary import OWNER


class Export(fields.Request):
    passphrase: str | None = None
    plain: bool = False


class Merge(fields.Request):
    bundle: Base64Bytes
    passphrase: str | None = None
    dry_run: bool = False
    # Erasures destroy text here too, so the owner is asked first.
    erase: bool = False


@operation("export", OWNER, verbatim=("passphrase",))
def export(call: Call, request: Export) -> Json:
    if not request.plain and not request.passphrase:
        raise InvalidInput("`passphrase` is required.", "Give one, or ask for a plain export.")
    entries = call.store.entries.all()
    data = bundle.encode(entries)
    if request.passphrase and not request.plain:
        data = bundle.seal(data, request.passphrase)
    call.events.append(("exported", f"{len(entries)} entries, {'plain' if request.plain else 'encrypted'}"))
    count = len(_subjects(entry for entry in entries if entry.slot == "content" and entry.body))
    return {"bundle": base64.b64encode(data).decode(), "count": count, "entries": len(entries)}


@operation("import", OWNER, verbatim=("bundle", "passphrase"))
def merge(call: Call, request: Merge) -> Json:
    sealed = bundle.is_sealed(request.bundle)
    if sealed and not request.passphrase:
        raise InvalidInput(
            "The export is encrypted.", "Give its passphrase at the prompt or in HUB_PASSPHRASE."
        )
    entries = bundle.decode(
        bundle.unseal(request.bundle, request.passphrase or "") if sealed else request.bundle
    )
    news = call.store.entries.preview(entries)
    if news.clashes:
        call.notes.append(f"{len(news.clashes)} entries differ from ours of the same id. Ours were kept.")
    incoming = _subjects(news.added)
    ours = call.store.entries.of(incoming)
    erasing = [
        id for id, own in incoming.items() if history.is_erased(own) and history.derive(ours.get(id, []))
    ]
    arriving = [id for id, own in incoming.items() if id not in ours and history.heads(own, "content")]
    changing = [id for id in incoming.keys() - erasing if history.heads(ours.get(id, []), "content")]
    counts = {
        "imported": len(arriving),
        "updated": len(changing),
        "erased": len(erasing),
        "entries": len(news.added),
    }
    if request.dry_run or (erasing and not request.erase):
        return {"status": "preview", **counts}
    _absorb(call, incoming, trusted=sealed)
    if erasing:
        erasure.purge(call)
    return {"status": "imported" if news.added else "unchanged", **counts}


def _absorb(call: Call, incoming: dict[str, list[Entry]], *, trusted: bool) -> None:
    """Whole subjects at a time, so that an interrupted import leaves no half memory and can be run again."""
    held: set[str] = set()
    for some in batches(list(incoming)):
        entries = [_screen(call, entry, held, trusted=trusted) for id in some for entry in incoming[id]]
        call.store.entries.merge(entries, held)
    call.hub.indexer.wake()
    if incoming:
        call.wrote = True
        call.events.append(("imported", f"{sum(map(len, incoming.values()))} entries"))
    if held:
        call.notes.append(
            f"{len(held)} entries hold text that this hub would scrub. Agents cannot see it: run `hub scrub`."
        )


def _screen(call: Call, entry: Entry, held: set[str], *, trusted: bool) -> Screened:
    """A sealed bundle is another hub's, and replicas must agree, so its text is held but never rewritten."""
    if not trusted:
        return Screened(Entry.model_validate(call.scrub(entry.dump())))
    if call.hub.scrubber.scrub_json(entry.body)[1]:
        held.add(entry.id)
    return Screened(entry)


def _subjects(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    subjects = defaultdict(list)
    for entry in entries:
        subjects[entry.subject].append(entry)
    return subjects
