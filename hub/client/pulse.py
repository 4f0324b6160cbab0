"""Tells a hub that is busy from one that has stopped answering. Only a client kept waiting loads it."""

import os
from contextlib import closing

import psutil

from hub.errors import NoAnswer
from hub.home import endpoint

# Looks in a row that the hub may miss: if its process is at rest, and if it is at work.
_MISSES, _MISSES_AT_WORK = 3, 60
# One that waits for a processor, or for its memory to be read back, is at work too.
_AT_WORK = (psutil.STATUS_DISK_SLEEP, *[psutil.STATUS_RUNNING] * psutil.LINUX)


class Pulse:
    """For one wait. It counts looks and not seconds, so a machine that slept loses no call."""

    def __init__(self, folder: str, patience: float) -> None:
        self._folder = folder
        self._patience = patience
        self._process = _process(folder)
        self._missed = self._at_rest = 0
        self._used = 0.0

    def check(self) -> None:
        """Raises if the hub has stopped answering."""
        answer = self._ask()
        if not answer:
            self.require_awake()
        self._missed = self._missed + 1 if answer is False else 0
        self._at_rest = 0 if self._is_at_work() or not self._missed else self._at_rest + 1
        if self._at_rest >= _MISSES or self._missed >= _MISSES_AT_WORK:
            which = f"process {self._process.pid}" if self._process else "its process, or resume it"
            raise NoAnswer(
                "The hub does not answer. A write may still land.",
                f"End {which}, and the next call starts another. Nothing that was saved is lost.",
            )

    def require_awake(self) -> None:
        if self._process and self._status() in (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP):
            pid = self._process.pid
            how = f" with `kill -CONT {pid}`" if os.name == "posix" else ""
            raise NoAnswer(
                f"The hub does not answer: its process, {pid}, is suspended. A write may still land.",
                f"Resume it{how}, or kill it, and the next call starts another.",
            )

    def _ask(self) -> bool | None:
        """Every release refuses an empty request at once, whatever its calls wait for.

        None if nothing listens, as while a hub finishes its last calls.
        """
        try:
            with closing(endpoint.connect(self._folder, self._patience)) as connection:
                connection.sendall(b"\n")
                return bool(connection.recv(1))
        except (TimeoutError, BlockingIOError):
            return False
        except OSError:
            return None

    def _status(self) -> str:
        try:
            return self._process.status() if self._process else ""
        except psutil.Error:
            return ""

    def _is_at_work(self) -> bool:
        """One long step in C, such as parsing a large import, keeps every other thread from answering."""
        before = self._used
        try:
            self._used = sum(self._process.cpu_times()[:2]) if self._process else 0
        except psutil.Error:
            return False
        return bool(before and self._used > before) or self._status() in _AT_WORK


def _process(folder: str) -> psutil.Process | None:
    """None in a sandbox that hides it, or if a killed hub's number has gone to another program."""
    try:
        recorded = endpoint.read(folder, endpoint.PROCESS)
        process = psutil.Process(int(recorded["pid"]))
        return process if {"hub.server", "serve"}.intersection(process.cmdline()) else None
    except (psutil.Error, KeyError, TypeError, ValueError):
        return None
