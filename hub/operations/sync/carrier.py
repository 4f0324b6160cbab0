"""What a carrier is: a way for entries to reach other machines, which takes a turn in each round of sync."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from hub.gate.call import Call
from hub.model import Entry
from hub.operations.sync import replication
from hub.store import Store
from hub.store.values import Value


class Pairing(BaseModel):
    """Where this machine syncs. It is in local.db, so a restore of the memories leaves it alone."""

    model_config = ConfigDict(frozen=True)

    folder: str = ""
    peers: tuple[str, ...] = ()
    # The ids of the sync keys that this machine has replaced.
    former_keys: tuple[str, ...] = ()

    @classmethod
    def load(cls, store: Store) -> "Pairing":
        return store.values.get(_PAIRING)

    def save(self, store: Store) -> None:
        store.values.set(_PAIRING, self)


_PAIRING = Value("sync.pairing", Pairing)


@dataclass
class Round:
    call: Call
    pairing: Pairing
    key: bytes
    # The owner is waiting for it. Otherwise it is one of the automatic rounds, a few seconds apart.
    asked: bool
    # Entries.
    merged: int = 0
    published: int = 0
    # What went wrong without stopping the carrier.
    problems: list[str] = field(default_factory=list)

    def absorb(self, entries: Sequence[Entry]) -> None:
        """The round purges erased text once, at its end."""
        counts = replication.absorb(self.call, entries, purge=False)
        self.merged += counts["entries"]
        if counts["clashes"]:
            self.call.events.append(("synced", replication.clash_note(counts["clashes"])))


class Carrier(NamedTuple):
    """Its functions raise a `HubError` when the other end cannot be used."""

    is_used: Callable[[Pairing], object]
    # Proves that the other end has this key. It changes nothing on either side.
    verify: Callable[[Call, Pairing, bytes], None]
    exchange: Callable[[Round], None]
