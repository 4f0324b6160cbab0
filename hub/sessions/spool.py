"""Events that wait on disk for a hub, already scrubbed, and the record of those that were lost."""

import json
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from hub.errors import HubError, InvalidInput, Refused, Unavailable
from hub.home import endpoint, paths

Json = dict[str, Any]

MAX_FILES = 2000
DEFAULT_DAYS = 14
_DAY = 86_400
_LOSSES = "hook-losses.log"
_LONGEST_LOG = 200_000


def waiting(folder: str) -> list[str]:
    """Paths, oldest first."""
    spool = os.path.join(folder, "spool")
    try:
        return [os.path.join(spool, name) for name in sorted(os.listdir(spool)) if name.endswith(".json")]
    except OSError:
        return []


def unfinished(folder: str) -> list[str]:
    """A tool kills a hook that takes too long, which may be as it writes."""
    return paths.unfinished(os.path.join(folder, "spool"))


def put(folder: str, caller: Json, reports: Sequence[Json]) -> None:
    """Applies the owner's settings as the hub would. What cannot be kept is noted as lost."""
    try:
        _put(folder, caller, reports)
    except OSError as error:
        note_loss(folder, f"the spool could not be written ({error.strerror})")
    except Unavailable:
        note_loss(folder, "the data folder could not be used")
    except (HubError, ValueError, TypeError, AttributeError):
        note_loss(folder, "config.toml or a scrub rule is broken, so nothing could be scrubbed")


def _put(folder: str, caller: Json, reports: Sequence[Json]) -> None:
    from hub import git
    from hub.scrub import Scrubber, records
    from hub.sessions import events

    settings = _settings(folder)
    capture = settings.get("capture", {})
    levels = endpoint.read(folder, endpoint.LEVELS)
    # Until a hub has published the levels, it alone can judge that.
    level = levels.get(caller["agent"], levels.get("*", "read-write"))
    checkout = git.inspect(caller["directory"]) if caller["directory"] else None
    enabled, exclude = capture.get("enabled", True), capture.get("exclude", ())
    keeps = events.is_captured(enabled, exclude, level, caller["directory"], checkout)
    # A start that went unanswered is owed its briefing, just as a compaction is. Neither holds any text.
    reports = [{"kind": "compact", "at": one["at"]} if one["kind"] == "start" else one for one in reports]
    reports = [one for one in reports if keeps or one["kind"] == "compact"]
    if not reports:
        return
    scrubber = Scrubber.load(os.path.join(folder, "scrub"), **settings.get("scrub", {}))
    present = waiting(folder)
    oldest = f"{time.time() - capture.get('days', DEFAULT_DAYS) * _DAY:017.6f}"
    for number, path in enumerate(present):
        if os.path.basename(path) < oldest or len(present) - number >= MAX_FILES:
            discard(path)
            note_loss(folder, "the spool was full, or an event waited too long")
    paths.make_private_folder(folder)
    paths.make_private_folder(os.path.join(folder, "spool"))
    # By the time that the hub reads this, the checkout may have moved on.
    revision = {"branch": checkout.branch, "commit": checkout.commit} if checkout else {}
    top = (checkout.worktree or checkout.folder) if checkout else ""
    # The agent's name and the folder decide which rules hold, so the owner's rules leave them alone.
    sender = {**caller, "session": scrubber.scrub(caller["session"]).text}
    if scrubber.scrub(caller["directory"]).text != caller["directory"]:
        sender.pop("project", None)  # It is the start of that path.
        # A credential reaches no file, even at the cost of the event, whose loss is then noted.
        allow = settings.get("scrub", {}).get("allow", ())
        sender["directory"] = Scrubber.load(allow=allow).scrub(caller["directory"]).text
    for report in reports:
        files = {"files": [_within(top, file) for file in report["files"]]} if report.get("files") else {}
        arguments, findings = records.scrub(scrubber, {**revision, **report, **files})
        if not any(finding.action == "refuse" for finding in findings):
            record = {"caller": sender, "arguments": events.capped(arguments)}
            name = f"{report['at']:017.6f}-{os.urandom(4).hex()}.json"
            paths.write_atomically(os.path.join(folder, "spool", name), json.dumps(record).encode())


def _within(top: str, file: str) -> str:
    """Without the project's folder, in which a rule could change a name."""
    if not (top and os.path.isabs(file)):
        return file
    whole = os.path.join(os.path.realpath(os.path.dirname(file)), os.path.basename(file))
    return whole.removeprefix(os.path.join(top, ""))


def _settings(folder: str) -> Json:
    """Read without `hub.home.config`, which takes longer to import than a hook may."""
    from hub.text import textfile

    path = os.path.join(folder, "config.toml")
    settings = textfile.read_toml(path) if os.path.exists(path) else {}
    # As in the hub, a misspelt setting must not leave a weaker default in force.
    if settings.get("capture", {}).keys() - {"enabled", "exclude", "days", "max_events", "inject"}:
        raise ValueError
    return settings


def load(path: str) -> Json | None:
    try:
        with open(path, "rb") as file:
            record = json.load(file)
        caller, arguments = record["caller"], dict(record["arguments"])
        named = {name: str(caller[name]) for name in ("agent", "directory", "session")}
        named |= {"project": str(caller["project"])} if "project" in caller else {}
        shell = {"shell": [*map(str, caller["shell"])]} if "shell" in caller else {}
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return {"caller": {**named, **shell, "channel": "hook"}, "arguments": arguments}


def drain(folder: str, send: Callable[[Json, Json], object], seconds: float) -> None:
    """Hands each event to `send`, and removes it only afterwards. `Unavailable` leaves the rest waiting."""
    deadline = time.monotonic() + seconds
    refused = set()
    for path in waiting(folder):
        if time.monotonic() > deadline:
            return
        record = load(path)
        try:
            if record is None:
                raise InvalidInput("The file is damaged.")
            # Without its folder, it would be taken for a global event, under the wrong rules.
            if (directory := record["caller"]["directory"]) and not os.path.isdir(directory):
                note_loss(folder, "a spooled event's folder is gone")
            elif record["caller"]["agent"] in refused:
                continue
            else:
                send(record["caller"], {**record["arguments"], "wait": 0})
        except Refused:
            # Its token may be renewed. The other agents' events need not wait for that.
            refused.add(record and record["caller"]["agent"])
            continue
        except Unavailable:
            raise
        except HubError:
            if os.path.exists(path):
                note_loss(folder, "a spooled event could not be read")
        discard(path)


def discard(path: str) -> None:
    with suppress(FileNotFoundError):
        paths.remove(path)


def _loss_logs(folder: str) -> list[str]:
    """The second is for when the data folder cannot be written."""
    import hashlib
    import tempfile

    mark = hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]
    return [
        os.path.join(folder, _LOSSES),
        os.path.join(tempfile.gettempdir(), f"memory-hub-{mark}-{_LOSSES}"),
    ]


def _open_own(path: str, flags: int) -> int:
    """Others can write to the temporary folder, so a link or a stranger's file there is refused."""
    descriptor = os.open(path, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0), 0o600)
    if hasattr(os, "getuid") and os.fstat(descriptor).st_uid != os.getuid():
        os.close(descriptor)
        raise PermissionError
    return descriptor


def note_loss(folder: str, reason: str) -> None:
    """`reason` is the hub's own wording, never a part of the event."""
    with suppress(Unavailable):
        paths.make_private_folder(folder)
    for path in _loss_logs(folder):
        with suppress(OSError), open(path, "a", encoding="utf-8", opener=_open_own) as log:
            if log.tell() > _LONGEST_LOG:
                log.truncate(0)
            log.write(f"{time.time():.0f} {reason}\n")
            log.flush()
            return


def losses(folder: str, since: float) -> list[str]:
    """The reason for each loss."""
    lines: list[str] = []
    for path in _loss_logs(folder):
        with suppress(OSError), open(path, encoding="utf-8", errors="replace", opener=_open_own) as log:
            lines += log.read().splitlines()
    dated = (line.partition(" ") for line in lines)
    return [reason for at, _, reason in dated if at.isdecimal() and int(at) >= since]


def clear_losses(folder: str) -> None:
    for path in _loss_logs(folder):
        with suppress(OSError):
            os.unlink(path)
