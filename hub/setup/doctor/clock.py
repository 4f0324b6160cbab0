"""A check of this machine's clock."""

from collections.abc import Iterator

from hub.setup.doctor.findings import Finding, Patient


def clock(patient: Patient) -> Iterator[Finding]:
    if patient.status and not (found := patient.hub.call("clock"))["agrees"]:
        yield Finding(
            "clock",
            "note",
            f"The clock says {found['now'][:10]}, but the latest change is dated "
            f"{found['latest_change'][:10]}. A wrong clock upsets expiry and sorting, and deletes no memory.",
            "Check the date here and on the machines that you sync with.",
        )
