"""Whether hooks have lost events, or have some waiting."""

import time
from collections import Counter
from collections.abc import Iterator

from hub.sessions import spool
from hub.setup.doctor.findings import Finding, Patient

_WEEK = 7 * 86_400


def capture(patient: Patient) -> Iterator[Finding]:
    folder = patient.hub.folder
    for reason, count in Counter(spool.losses(folder, time.time() - _WEEK)).most_common(5):
        yield Finding(
            "capture",
            "warn",
            f"Events lost by hooks in the last week: {count:,}, because {reason}.",
            "No saved memory is affected. Once the cause is gone, `hub capture dismiss` clears this.",
        )
    if count := len(spool.waiting(folder)):
        cure = "They are stored as soon as the hub answers."
        yield Finding("capture", "note", f"Events waiting in the spool: {count:,}.", cure)
