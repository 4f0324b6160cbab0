"""The hub's own log. It says where a failure happened, and never what text was involved."""

import json
import logging
import os
import shutil
import sys
import threading
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from logging.handlers import RotatingFileHandler
from typing import Any

from hub import operations
from hub.errors import Unavailable
from hub.gate.hub import Ended
from hub.home.config import LogSettings

_calls = logging.getLogger("hub.calls")


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = (f"{name}={value}" for name, value in getattr(record, "fields", {}).items())
        line = " ".join([self.formatTime(record), record.levelname, record.name, _message(record), *fields])
        return f"{line}\n{_failure(record.exc_info)}" if record.exc_info and record.exc_info[0] else line


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _message(record),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[0]:
            line["exception"] = _failure(record.exc_info)
        return json.dumps(line)


def _message(record: logging.LogRecord) -> str:
    # Libraries quote the requests that they fail on.
    return record.getMessage() if record.name.startswith("hub.") else f"at {record.filename}:{record.lineno}"


def _failure(info: Any) -> str:
    kind, error, trace = info
    cause = f": {error}" if isinstance(error, Unavailable) else ""
    return "".join(traceback.format_tb(trace)) + f"{kind.__name__}{cause}"


class _Rotating(RotatingFileHandler):
    """Copies and empties the file. It is also the hub's stdout, and Windows renames no file that is open."""

    def doRollover(self) -> None:
        with suppress(OSError):
            shutil.copyfile(self.baseFilename, f"{self.baseFilename}.1")
            os.truncate(self.baseFilename, 0)
        # Opened anew, in case someone has deleted it.
        if old := self.setStream(self._open()):
            old.close()


def start(folder: str, settings: LogSettings) -> None:
    path = os.path.join(folder, "hub.log")
    handler: logging.Handler = (
        logging.StreamHandler(sys.stderr)
        if settings.to == "stderr"
        else _Rotating(path, maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True)
    )
    handler.setFormatter(_Json() if settings.format == "json" else _Text())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    _calls.setLevel(logging.INFO)
    # Python would print these by itself, with their text.
    logging.captureWarnings(True)
    threading.excepthook = _thread_failed
    # A full disk must not make logging print the failed record instead.
    logging.raiseExceptions = False


def _thread_failed(failed: threading.ExceptHookArgs) -> None:
    logging.getLogger(__name__).error("A thread failed", exc_info=failed.exc_value)


def follow_calls(hub: operations.Hub) -> None:
    def write(ended: Ended) -> None:
        if hub.settings.log.calls:
            fields = {
                "operation": ended.operation,
                "outcome": ended.outcome,
                "agent": hub.scrubber.scrub(ended.caller.agent).text,
                "channel": ended.caller.channel,
                "ms": round(ended.seconds * 1000, 1),
            }
            _calls.info("call", extra={"fields": fields})

    hub.watchers.append(write)
