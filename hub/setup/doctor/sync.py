"""The check of sync."""

from collections.abc import Iterator

from hub.setup.doctor.findings import Finding, Patient


def sync(patient: Patient) -> Iterator[Finding]:
    if not patient.status:
        return
    about = patient.hub.call("sync.status")
    for error in about["errors"]:
        yield Finding("sync", "fail", error, "Then run `hub sync now`.")
    for problem in about["problems"]:
        cure = (
            "A file that is still arriving is merged once it is whole. One that stays damaged can be deleted."
        )
        yield Finding(
            "sync", "warn", problem, cure if problem.startswith("Skipped") else "Run `hub sync now`."
        )
    if about["held"]:
        message = f"Synced memories that agents cannot see, since they hold a secret: {about['held']:,}."
        yield Finding("sync", "warn", message, "Run `hub scrub`.")
    if conflicts := len(patient.hub.call("conflicts")["conflicts"]):
        message = f"Memories with more than one version, which wait for your choice: {conflicts:,}."
        yield Finding("sync", "warn", message, "Run `hub conflicts`.")
    if about["folder"] and not about["errors"]:
        waiting = (
            f"Changes to publish: {about['unpublished']:,}." if about["unpublished"] else "All is published."
        )
        yield Finding("sync", "ok", f"Through {about['folder']}. {waiting}")
