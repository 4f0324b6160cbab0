"""Everything on disk. Only the service calls this package."""

from hub.store import tables
from hub.store.access import Access
from hub.store.activity import Activity
from hub.store.database import Database, SqliteDatabase
from hub.store.entries import Entries
from hub.store.events import Events
from hub.store.flags import Flags
from hub.store.graph import Graph
from hub.store.index import Index
from hub.store.ledger import Ledger
from hub.store.memories import Memories
from hub.store.proposals import Proposals


class Store:
    def __init__(self, folder: str) -> None:
        self.database: Database = SqliteDatabase(folder)
        self.entries = Entries(self.database)
        self.memories = Memories(self.database)
        self.index = Index(self.database)
        self.graph = Graph(self.database)
        self.ledger = Ledger(self.database)
        self.access = Access(self.database)
        self.activity = Activity(self.database)
        self.events = Events(self.database)
        self.proposals = Proposals(self.database)
        self.flags = Flags(self.database.shared, tables.flags)
        self.local_flags = Flags(self.database.local, tables.local_flags)
        self.entries.rederive()

    def purge(self) -> bool:
        """Finishes an erasure, if one is pending. False if it must be tried again."""
        if pending := self.flags.get("purge"):
            if not self.database.purge():
                return False
            self.flags.clear("purge", pending)
        return True

    def close(self) -> None:
        self.database.close()
