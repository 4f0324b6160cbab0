"""What a load balancer and a metrics scraper may learn: states and totals, never a name or a text."""

from typing import NamedTuple

from hub.errors import HubError, Unavailable
from hub.gate.hub import Hub
from hub.policy import OWNER_RIGHTS
from hub.store.selection import Selection


class Totals(NamedTuple):
    memories: int
    vector_backlog: int


def obstacle(hub: Hub) -> str:
    """Why calls would fail now, if they would. It is for the log."""
    try:
        hub.store.database.ping()
        hub.reload()
    except Unavailable as error:
        return error.message
    except HubError:
        return "The settings do not load. `hub status` says why."
    return ""


def totals(hub: Hub) -> Totals | None:
    """None while the database is down."""
    try:
        hub.store.database.ping()
        kept = hub.store.memories.count(Selection(OWNER_RIGHTS, "kept"))
        return Totals(kept, hub.indexer.describe()["pending"])
    except Unavailable:
        return None
