"""What a memory's history says about its file: what the file last said, and what the owner has changed."""

from collections.abc import Sequence

from hub import history
from hub.importers import shared
from hub.model import Content, Entry, Json, Memory, Share, digest
from hub.operations.common import evidence
from hub.operations.sources.reading import saying
from hub.vocabulary import GIT, OWNER, REVERTED

IMPORT = "import"
# The channels of the entries that a file brings about.
FROM_FILES = (IMPORT, GIT)


class Past:
    def __init__(self, memory: Memory, entries: Sequence[Entry]) -> None:
        self.memory, self.entries = memory, entries
        written = history.wordings(entries)
        self.first = written[0]
        self.bodies = {one.id: Content.model_validate(one.body) for one in written}
        shares = history.heads(entries, "share")
        self.share = Share.model_validate(shares[-1].body) if shares else None
        self.shared_at = shares[-1].order[0] if shares else 0
        # Each field as the file last had it.
        self.base: Json = dict(self.bodies[self.first.id])
        touched: set[str] = set()
        for entry in written[1:]:
            before = [self.bodies[id] for id in entry.parents if id in self.bodies]
            changed = {
                name: value
                for name, value in self.bodies[entry.id]
                if before and all(getattr(old, name, None) != value for old in before)
            }
            if entry.by.channel in FROM_FILES or entry.order[0] <= self.shared_at:
                self.base |= changed
                touched -= changed.keys()
            elif is_owners(entry):
                touched |= changed.keys()
        # The fields in which the owner's word stands over the file's.
        self.owners = {name for name in touched if getattr(memory.body, name, None) != self.base.get(name)}

    @property
    def is_corrected(self) -> bool:
        return not self.owners.isdisjoint(("content", "detail"))

    @property
    def is_shared(self) -> bool:
        """It has, or had, a file of its own."""
        return self.share is not None or any(one.by.channel == GIT for one in self.entries)

    @property
    def is_unshared(self) -> bool:
        return self.share is not None and not self.share.file

    @property
    def is_repeated(self) -> bool:
        """The owner has said it too, so it does not rest on the file."""
        return any(map(is_owners, evidence.repeats(self.entries)))

    @property
    def origin(self) -> str:
        """The file that it began in, if it did."""
        return self.bodies[self.first.id].origin if self.first.by.channel in FROM_FILES else ""

    @property
    def ending(self) -> Entry | None:
        """The entry by which a file ended it, if nothing else has."""
        endings = [one for one in history.heads(self.entries, "validity") if (one.body or {}).get("valid_to")]
        return endings[-1] if endings and all(one.by.channel in FROM_FILES for one in endings) else None

    @property
    def is_ended(self) -> bool:
        return any((one.body or {}).get("valid_to") for one in history.heads(self.entries, "validity"))

    @property
    def is_reverted(self) -> bool:
        """Nothing but `hub revert` has forgotten it."""
        states = [one for one in history.heads(self.entries, "state") if (one.body or {}).get("forgotten")]
        return bool(states) and all((one.body or {}).get("reason") == REVERTED for one in states)

    @property
    def was_restored(self) -> bool:
        return any(one.by.channel not in FROM_FILES for one in history.heads(self.entries, "validity"))

    def is_as_shared(self, body: Content) -> bool:
        """The file is what `hub share` wrote, which a scrub may have made differ from the memory."""
        if not self.share or any(
            one.by.channel == GIT and one.parents and one.order[0] > self.shared_at for one in self.entries
        ):
            return False
        return self.share.digest == digest(shared.write(self.memory.id, body))

    def said_at(self, body: Content) -> float | None:
        """When it last had this wording and these labels."""
        wanted = saying(body)
        same = (
            one for one in self.entries if one.id in self.bodies and saying(self.bodies[one.id]) == wanted
        )
        return max((one.order[0] for one in same), default=None)


def is_owners(entry: Entry) -> bool:
    return (entry.by.agent, entry.by.auth) == (OWNER, "owner")


def of(entries: Sequence[Entry]) -> Past | None:
    memory = history.derive(entries)
    return Past(memory, entries) if memory else None
