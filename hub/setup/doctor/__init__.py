"""Finds what is wrong with a set-up, and says how to cure it."""

from collections.abc import Callable, Iterable, Iterator

from hub.errors import HubError
from hub.setup.doctor import clock, distilling, health, hooks, project, sync, tools
from hub.setup.doctor.findings import Finding, Patient, failure

# To add a check, write a function that yields findings, and list it here. A HubError counts as a failure.
CHECKS: list[Callable[[Patient], Iterable[Finding]]] = [
    health.process,
    health.database,
    clock.clock,
    project.project,
    health.search,
    health.port,
    health.keyring,
    sync.sync,
    health.command,
    hooks.capture,
    tools.clients,
    distilling.distillation,
]


def examine(patient: Patient) -> Iterator[Finding]:
    for check in CHECKS:
        try:
            yield from check(patient)
        except HubError as error:
            yield failure(check.__name__, error)
