"""A check that git works, and that the hub knows which project this folder is."""

from collections.abc import Iterator

from hub import git
from hub.setup.doctor.findings import Finding, Patient


def project(patient: Patient) -> Iterator[Finding]:
    if not patient.status:
        # A connected machine reads its own repositories.
        checkout = git.inspect(patient.folder)
        if checkout and checkout.problem:
            message = f"This repository cannot be read, since {checkout.problem}."
            yield Finding("git", "warn", message, "Make `git status` work here.")
        return
    found = patient.hub.call("projects.here")
    if not found["git"]:
        message = "The hub cannot run git, so it knows a repository only by where it last saw it."
        yield Finding("git", "warn", message, "Install git or put it on the PATH, then run `hub stop`.")
    if doubt := found["doubt"]:
        yield Finding("project", "fail" if doubt["blocks"] else "warn", doubt["message"], doubt["hint"])
    elif found["project"]:
        yield Finding("project", "ok", f"This folder is in {found['project']}.")
