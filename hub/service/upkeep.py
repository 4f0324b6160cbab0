"""Work that the hub does by itself, from time to time."""

import logging
import time
from collections.abc import Callable

from hub.service import backups, capture, distilling, rounds
from hub.service.core import Hub

log = logging.getLogger(__name__)

# Each job, with the seconds between its runs. All run once at start-up.
JOBS: list[tuple[Callable[[Hub], object], float]] = [
    (lambda hub: hub.store.activity.trim(), 3600),
    (lambda hub: hub.store.purge(), 30),
    (capture.ingest, 5),
    (capture.expire, 600),
    (backups.keep_up, 600),
    (rounds.begin, 2),
    (distilling.resume, 60),
]


def run_due(hub: Hub) -> None:
    for job, interval in JOBS:
        if time.monotonic() >= hub.next_runs.get(job, 0):
            hub.next_runs[job] = time.monotonic() + interval
            try:
                job(hub)
            except Exception:
                log.exception("Upkeep failed")
