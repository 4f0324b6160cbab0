"""What a check is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from hub import replies
from hub.client import Client
from hub.errors import HubError
from hub.setup.install.clients import Host

Level = Literal["ok", "note", "warn", "fail"]


@dataclass(frozen=True)
class Finding:
    check: str
    # Only `fail` makes the command fail.
    level: Level
    message: str
    cure: str = ""
    # What `--fix` runs. It must lose nothing, and grant nothing that the user has not granted before.
    fix: Callable[[], object] | None = None


@dataclass
class Patient:
    host: Host
    hub: Client
    # The working folder, and the top of its project if it has one.
    folder: str
    project: str | None
    # From the first check. None if the hub cannot start, or is another machine's.
    status: replies.Status | None = None


def failure(check: str, error: HubError) -> Finding:
    return Finding(check, "fail", error.message, error.hint or "See hub.log in the data folder.")
