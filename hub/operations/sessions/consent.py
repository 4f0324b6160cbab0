"""Puts to `events.is_captured` what the hub knows of a caller and a project."""

import os

from hub import git
from hub.gate.hub import Hub
from hub.model import Caller
from hub.projects import Project
from hub.sessions import events
from hub.sessions.distil import headless
from hub.vocabulary import DEFAULT_DOMAIN


def captures(hub: Hub, caller: Caller, project: Project, checkout: git.Checkout | None = None) -> bool:
    """Whether its events are kept, and whether those kept earlier are still distilled."""
    settings = hub.settings.capture
    level = hub.rights(caller.agent, caller.auth).decide(project.keys, DEFAULT_DOMAIN).level
    checkout = checkout or (caller.checkout if caller.auth == "token" else _checkout(caller.directory))
    names = [project.name, *project.keys]
    return events.is_captured(settings.enabled, settings.exclude, level, caller.directory, checkout, names)


def is_excluded(hub: Hub, project: Project, folder: str) -> bool:
    """For a transcript, which the owner imports also while hooks keep nothing."""
    names = [project.name, *project.keys]
    # Where the hub itself runs a client, which may have been cut off before its transcript was removed.
    own = os.path.abspath(os.path.join(hub.folder, headless.FOLDER))
    return events.is_excluded([*hub.settings.capture.exclude, own], folder, _checkout(folder), names)


def _checkout(folder: str) -> git.Checkout | None:
    return git.inspect(folder) if os.path.isabs(folder) and os.path.isdir(folder) else None
