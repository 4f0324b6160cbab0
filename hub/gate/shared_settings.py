"""The settings that all hubs on one database must have alike, or they would undo or weaken each other."""

import glob
import os
import tempfile
from typing import NamedTuple

from hub.home import config
from hub.model import Json
from hub.scrub import Scrubber
from hub.text import textfile

_SHARED = {
    "permissions": ("local", "token", "shell"),
    "scrub": ("preset", "actions", "allow"),
    "search": ("model",),
    "sync": ("keep_out",),
    "capture": ("enabled", "exclude", "days", "max_events"),
}
_RULES = "scrub/"


class Configured(NamedTuple):
    settings: config.Settings
    scrubber: Scrubber
    # Hashes of the views that this scrubber has found nothing in.
    clean: set[int]
    # The shared settings by name, as in `scrub.preset`.
    shared: Json


def rule_files(folder: str) -> list[str]:
    rules = os.path.join(folder, "scrub")
    return sorted(glob.glob(os.path.join(glob.escape(rules), "*.toml"))) if os.path.isdir(rules) else []


def read(folder: str) -> Configured:
    """What the data folder's own files say."""
    settings = config.load(folder)
    scrubber = _scrubber(settings, os.path.join(folder, "scrub"))
    rules = {os.path.basename(path): textfile.read_text(path) for path in rule_files(folder)}
    return Configured(settings, scrubber, set(), _shared(settings, rules))


def adopt(own: Configured, agreed: Json) -> Configured:
    """The folder's settings, with the agreed ones in place of its own."""
    if agreed == own.shared:
        return own
    values = own.settings.model_dump()
    for section, names in _SHARED.items():
        values[section] |= {name: agreed[f"{section}.{name}"] for name in names}
    settings = config.Settings.model_validate(values)
    with tempfile.TemporaryDirectory() as rules:
        for number, name in enumerate(sorted(agreed[_RULES])):
            with open(os.path.join(rules, f"{number:06}.toml"), "wb") as file:
                file.write(agreed[_RULES][name].encode())
        return Configured(settings, _scrubber(settings, rules), set(), agreed)


def notes(own: Configured, agreed: Configured) -> list[str]:
    """Names what the folder's files ask for in vain. A file that leaves a setting alone asks for nothing."""
    asked = [
        f"{section}.{name}"
        for section, shared in _SHARED.items()
        for name in shared
        if name in getattr(own.settings, section).model_fields_set
    ]
    names = [name for name in (*asked, _RULES) if not _holds(own.shared[name], agreed.shared[name])]
    note = (
        f"This data folder's {', '.join(f'`{name}`' for name in names)} is not in force: the hubs on this "
        "database share another value. An edit on any of them applies to all."
    )
    return [note] if names else []


def _holds(wanted: object, agreed: object) -> bool:
    if isinstance(wanted, dict) and isinstance(agreed, dict):
        return wanted.items() <= agreed.items()
    return wanted == agreed


def _shared(settings: config.Settings, rules: dict[str, str]) -> Json:
    values = settings.model_dump(mode="json")
    named = {f"{section}.{name}": values[section][name] for section in _SHARED for name in _SHARED[section]}
    return {**named, _RULES: rules}


def _scrubber(settings: config.Settings, rules: str) -> Scrubber:
    scrub = settings.scrub
    return Scrubber.load(rules, preset=scrub.preset, actions=scrub.actions, allow=scrub.allow)
