"""Everything that is stored. Only the service calls this package."""

from hub.errors import Unavailable
from hub.home import database_url, extras
from hub.store import binding, tables
from hub.store.access import Access
from hub.store.activity import Activity
from hub.store.database import Database
from hub.store.entries import Entries
from hub.store.events import Events
from hub.store.flags import Flags
from hub.store.graph import Graph
from hub.store.ledger import Ledger
from hub.store.memories import Memories
from hub.store.past import Past
from hub.store.proposals import Proposals
from hub.store.search.index import Index
from hub.store.sessions import Sessions
from hub.store.sqlite.database import SqliteDatabase
from hub.store.triggers import Triggers
from hub.store.usage import Usage
from hub.store.values import Values


class Store:
    def __init__(self, folder: str, url: str = "") -> None:
        """On SQLite in the folder, unless the URL names a PostgreSQL database."""
        self.database = _open(folder, url)
        # A server's backups are the job of its operator.
        self.backups = self.database.backups if isinstance(self.database, SqliteDatabase) else None
        self.entries = Entries(self.database)
        self.memories = Memories(self.database)
        self.index = Index(self.database)
        self.triggers = Triggers(self.database)
        self.graph = Graph(self.database)
        self.ledger = Ledger(self.database)
        self.access = Access(self.database)
        self.activity = Activity(self.database)
        self.events = Events(self.database)
        self.past = Past(self.database)
        self.proposals = Proposals(self.database)
        self.flags = Flags(self.database.shared, tables.flags)
        self.sessions = Sessions(self.database)
        self.usage = Usage(self.database)
        self.values = Values(self.database.local)

    def purge(self) -> bool:
        """Finishes an erasure, if one is pending. False if it must be tried again."""
        if self.flags.get("purge"):
            # With the past's lock taken, a search does not try to add to it, and so to write.
            with self.database.lock("past"), self.database.lock("purge"):
                if pending := self.flags.get("purge"):
                    if not self.database.purge():
                        return False
                    self.flags.clear("purge", pending)
        return True

    def close(self) -> None:
        self.database.close()


def _open(folder: str, url: str) -> Database:
    if not url:
        binding.refuse_sqlite(folder)
        return SqliteDatabase(folder)
    database_url.location(url)
    try:
        import psycopg  # noqa: F401
    except ImportError:
        raise Unavailable(
            f"{database_url.VARIABLE} is set, but this install of hub cannot speak to PostgreSQL.",
            f"Run `{extras.install_command('postgres')}`. For SQLite, unset the variable.",
        ) from None
    from hub.store.postgres.database import PostgresDatabase

    return PostgresDatabase(folder, url)
