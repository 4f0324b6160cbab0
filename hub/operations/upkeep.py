"""Work that the hub does by itself, from time to time."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from hub.errors import HubError, Unavailable
from hub.gate.hub import Hub
from hub.operations.oversight import backups
from hub.operations.past import keeping, vectors
from hub.operations.sessions import capture, distilling
from hub.operations.sync import rounds

log = logging.getLogger(__name__)

# Seconds between two lines in the log while the database is away.
_COMPLAINT_INTERVAL = 60


class Job(NamedTuple):
    run: Callable[[Hub], object]
    # Seconds between its runs. All run once at start-up.
    interval: float
    # Otherwise only the leader among a database's hubs runs it.
    on_every_hub: bool = False


def _follow_other_hubs(hub: Hub) -> None:
    # Each call reports broken settings.
    with suppress(HubError):
        hub.reload()
    hub.publish_levels()
    hub.indexer.look()


JOBS = [
    Job(_follow_other_hubs, 4, on_every_hub=True),
    Job(lambda hub: hub.store.activity.trim(), 3600),
    Job(lambda hub: hub.store.purge(), 30),
    Job(lambda hub: hub.store.triggers.warm(), 10, on_every_hub=True),
    Job(capture.ingest, 5, on_every_hub=True),
    Job(lambda hub: keeping.catch_up(hub, 1), 5),
    Job(vectors.wake, 5),
    Job(capture.expire, 600),
    Job(backups.keep_up, 600),
    Job(rounds.begin, 2),
    Job(distilling.resume, 60),
]


def run_due(hub: Hub) -> None:
    try:
        hub.store.database.ping()
        leads = hub.store.database.leads()
    except Unavailable as error:
        if _is_due(hub, "complaint", _COMPLAINT_INTERVAL):
            log.warning("Upkeep waits for the database: %s", error)
        return
    for job in JOBS:
        if (leads or job.on_every_hub) and _is_due(hub, job, job.interval):
            try:
                job.run(hub)
            except Exception:
                log.exception("Upkeep failed")


def _is_due(hub: Hub, what: object, interval: float) -> bool:
    if is_due := time.monotonic() >= hub.next_runs.get(what, 0):
        hub.next_runs[what] = time.monotonic() + interval
    return is_due
