"""Sync through a shared folder: merge the files that are new, publish what it lacks, and compact it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate

from hub import history, render
from hub.errors import HubError, InvalidInput, Unavailable
from hub.gate.call import Call
from hub.model import Entry, digest, to_json
from hub.operations.sync import replication
from hub.operations.sync.carrier import Carrier, Pairing, Round
from hub.store.entries import batches
from hub.store.ledger import File
from hub.sync import bundle
from hub.sync.folder import MOUNT_IT, Folder, Listing, Stamp, marker

# A file is closed at about this size, so that an erasure rewrites one of them and not the whole store.
FILE_ENTRIES, FILE_BYTES = 5000, 16 * 1024 * 1024
MOST_SMALL_FILES = 32
_PROBLEMS_SHOWN = 5


@dataclass
class _Notebook:
    """Spares an automatic round the work of the one before."""

    # Why a file was skipped, or nothing if it is someone else's. It is read again when it changes.
    skipped: dict[tuple[str, Stamp | None, str], str] = field(default_factory=dict)
    settled: object = None


def start(path: str, key: bytes | None) -> None:
    """Makes the folder if need be, and refuses one that other machines use with another key."""
    folder = Folder(path)
    folder.create()
    listing = folder.list()
    found = listing.markers or {id for id, _ in _sealed_files(folder, listing)}
    if found and not (key and bundle.key_id(key) in found):
        raise InvalidInput(
            f"{path} is already a sync folder, with a key that this machine does not have.",
            "Run `hub sync invite` on a machine that uses it and `hub sync join` here, or pick another.",
        )


def mark(path: str, key: bytes) -> None:
    if not Folder(path).list().markers:
        Folder(path).mark(key)


def verify(call: Call, pairing: Pairing, key: bytes) -> None:
    folder, ours = Folder(pairing.folder), bundle.key_id(key)
    listing = folder.list()
    # Files can outlive a rekey, so they do not vouch for a key whose marker was replaced.
    if ours in listing.markers or not listing.markers:
        for _, data in _sealed_files(folder, listing):
            with suppress(InvalidInput):
                bundle.unseal_with_key(data, key)
                return
    if ours not in listing.markers and (listing.markers or next(_sealed_files(folder, listing), None)):
        raise InvalidInput(
            f"That code does not open the sync folder {folder.path}.",
            "Nothing was changed. Run `hub sync invite` on a machine that syncs there, and use its code.",
        )
    raise Unavailable(
        f"{folder.path} holds no whole sync file yet.",
        "Nothing was changed. Wait for the other machine's files to arrive, or check the path.",
    )


def inspect(call: Call, pairing: Pairing, key: bytes) -> Listing:
    """The folder's files, if it is fit to publish to."""
    folder, ours = Folder(pairing.folder), bundle.key_id(key)
    listing = folder.list()
    if strangers := sorted(listing.markers - {ours, *pairing.former_keys}):
        raise Unavailable(
            f"The sync folder {folder.path} has a new key, so this machine publishes nothing.",
            "Run `hub sync invite` on the machine that changed it, and `hub sync join` here. "
            f"If no machine has that key, delete {marker(strangers[0])}.",
        )
    if not listing.markers and all(id != ours for id, _ in _sealed_files(folder, listing)):
        raise Unavailable(f"The sync folder {folder.path} is not mounted, or has lost its files.", MOUNT_IT)
    return listing


def exchange(round: Round) -> None:
    call, ledger = round.call, round.call.store.ledger
    folder, ours = Folder(round.pairing.folder), bundle.key_id(round.key)
    listing = inspect(call, round.pairing, round.key)
    if ours not in listing.markers:
        folder.mark(round.key)
    for name in (*map(marker, listing.markers - {ours}), *listing.abandoned):
        folder.remove(name)
    notebook = call.hub.state(_Notebook)
    _merge(round, folder, listing, notebook)
    state = ledger.files(), ledger.last(), _scope(call), ours
    if round.asked or state != notebook.settled:
        _publish(round, folder)
        notebook.settled = ledger.files(), *state[1:]
    for file in ledger.files():
        if file.retired:
            folder.remove(file.name)
            ledger.forget([file])


def unpublished(call: Call) -> int:
    """How many memories and records have a change that the folder lacks."""
    subjects, _ = call.store.ledger.lacking(_scope(call))
    if not replication.kept_out(call):
        return len(subjects)
    kept = (replication.withheld(call, call.store.entries.of(some)) for some in batches(subjects))
    return len(subjects) - sum(map(len, kept))


CARRIER = Carrier(lambda pairing: pairing.folder, verify, exchange)


def _merge(round: Round, folder: Folder, listing: Listing, notebook: _Notebook) -> None:
    ledger, ours = round.call.store.ledger, bundle.key_id(round.key)
    files = ledger.files()
    present = {
        file.name
        for file in files
        if file.name in listing.files and listing.files[file.name] in (None, (file.size, file.modified))
    }
    earlier, skipped, problems = ({} if round.asked else notebook.skipped), {}, []
    # A file that changed is no longer the one that was merged.
    ledger.forget([file for file in files if file.name not in present and file.name in listing.files])
    for name in sorted(listing.files.keys() - present, key=lambda name: (listing.files[name] or (0, 0))[1]):
        stamp = listing.files[name]
        seen = name, stamp, ours
        try:
            found = earlier[seen] if seen in earlier else _open(round, folder, name, stamp)
        except Unavailable as error:
            # It may be readable in the next round without having changed.
            problems.append(str(error))
            continue
        if isinstance(found, str):
            skipped[seen] = found
            problems += [f"Skipped {name} until it changes. {found}"] * bool(found)
        elif stamp:
            round.absorb(found)
            ledger.record(name, *stamp, ours, found)
    # Last, since what took their place may be among the new files.
    ledger.forget([file for file in files if file.name not in listing.files])
    notebook.skipped = skipped
    round.problems += problems[:_PROBLEMS_SHOWN]
    if problems[_PROBLEMS_SHOWN:]:
        round.problems.append(f"Skipped {render.count(len(problems) - _PROBLEMS_SHOWN, 'more file')}.")


def _open(round: Round, folder: Folder, name: str, stamp: Stamp | None) -> list[Entry] | str:
    """Its entries, or why it is skipped."""
    if stamp is None:
        return "iCloud has not downloaded it: have the folder kept on this machine."
    try:
        data = folder.read(name)
        if data is None:
            return ""
        if bundle.sealed_by(data) in set(round.pairing.former_keys) - {bundle.key_id(round.key)}:
            return "It is sealed with a replaced key. Its machine rewrites it on joining again."
        return bundle.decode(bundle.unseal_with_key(data, round.key))
    except InvalidInput as error:
        return error.message


def _publish(round: Round, folder: Folder) -> None:
    """What a retired file held is written again first, even if another file has it: that one may go too."""
    call, ledger, ours = round.call, round.call.store.ledger, bundle.key_id(round.key)
    scope = _scope(call)
    lacking, place = ledger.lacking(scope)
    spent = _spent(round, adding=bool(lacking))
    subjects = list(dict.fromkeys([*(ledger.subjects_in(spent) if spent else ()), *lacking]))
    for entries, new in _packed(call, subjects):
        name, stamp = folder.add(bundle.seal_with_key(bundle.encode(entries), round.key))
        ledger.record(name, *stamp, ours, entries)
        round.published += new
    ledger.advance(scope, place)
    if spent:
        ledger.retire(spent)


def _spent(round: Round, *, adding: bool) -> list[File]:
    """The files to replace."""
    ledger, ours = round.call.store.ledger, bundle.key_id(round.key)
    files = [file for file in ledger.files() if not file.retired]
    # Conflict copies, and machines that compact at the same time, leave the same entries in several files.
    if sum(file.entries for file in files) > 2 * (ledger.last() + FILE_ENTRIES):
        return files
    tainted = _tainted(round.call)
    spent = {file for file in files if file.id in tainted or file.key_id != ours}
    small = sorted(
        (file for file in files if file.entries < FILE_ENTRIES // 2 and file.size < FILE_BYTES // 16),
        key=lambda file: file.size,
    )
    if len(small) + adding > MOST_SMALL_FILES:
        # A file joins in only if it is no larger than those before it together, so each entry moves rarely.
        before = [0, *accumulate(file.size for file in small)]
        rest = range(len(small) - MOST_SMALL_FILES // 2, len(small))
        spent.update(small[: next((at for at in rest if small[at].size > before[at]), len(small))])
    return list(spent)


def _tainted(call: Call) -> set[int]:
    """The files with erased text. A scrub that stays on this machine takes nothing from the folder."""
    found = call.store.ledger.with_erased_text()
    if found and replication.kept_out(call):
        erased = _publishable(call, list({subject for _, subject in found}))
        return {file for file, subject in found if erased[subject]}
    return {file for file, _ in found}


def _publishable(call: Call, subjects: Sequence[str]) -> dict[str, list[Entry]]:
    stored = call.store.entries.of(subjects)
    private = replication.withheld(call, stored)
    held = call.store.ledger.held_of(private) if private else set()
    for subject in private:
        # Of a project that is kept out, only what the folder has already: others may not have merged it.
        known = [entry for entry in stored[subject] if entry.id in held]
        # Blank entries without their erasure would pass for the text, which others can publish again.
        stored[subject] = known if history.is_erased(known) == history.is_erased(stored[subject]) else []
    return stored


def _packed(call: Call, subjects: Sequence[str]) -> Iterator[tuple[list[Entry], int]]:
    """The entries of each file to write, and how many of them the folder did not have."""
    packed: list[Entry] = []
    size = new = 0
    lineage = call.store.entries.lineage()
    for roots in batches(list(dict.fromkeys(map(lineage.root, subjects)))):
        some = [subject for root in roots for subject in lineage.below(root)]
        stored, held = _publishable(call, some), call.store.ledger.held_of(some)
        for root in roots:
            # A scrub's erasure and its copy go in one file.
            own = [entry for subject in lineage.below(root) for entry in stored.get(subject, ())]
            packed += own
            new += sum(entry.id not in held for entry in own)
            size += sum(len(to_json(entry.body)) for entry in own)
            if len(packed) >= FILE_ENTRIES or size >= FILE_BYTES:
                yield packed, new
                packed, size, new = [], 0, 0
    if packed:
        yield packed, new


def _scope(call: Call) -> str:
    # The prefix keeps global memory, whose key is empty, apart from no project at all.
    return digest(*sorted(f"-{key}" for key in replication.kept_out(call)))


def _sealed_files(folder: Folder, listing: Listing) -> Iterator[tuple[str, bytes]]:
    """Each readable marker and file, smallest first, with the id of its key."""
    by_size = sorted(listing.files, key=lambda name: listing.files[name] or (0, 0))
    for name in (*map(marker, listing.markers), *by_size):
        try:
            data = folder.read(name) or b""
            id = bundle.sealed_by(data)
        except HubError:
            continue
        if id:
            yield id, data
