"""The hub's own log. It says where a failure happened, and never what text was involved."""

import logging
import os
import traceback
from logging.handlers import RotatingFileHandler
from typing import Any

from hub.errors import Unavailable


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        if not record.name.startswith("hub."):
            # Libraries quote the requests that they fail on.
            record.msg, record.args = f"at {record.filename}:{record.lineno}", None
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        kind, error, trace = ei
        cause = f": {error}" if isinstance(error, Unavailable) else ""
        return "".join(traceback.format_tb(trace)) + f"{kind.__name__}{cause}"


def send_to(folder: str) -> None:
    path = os.path.join(folder, "hub.log")
    handler = RotatingFileHandler(path, maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True)
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(name)s %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    # A full disk must not make logging print the failed record instead.
    logging.raiseExceptions = False
