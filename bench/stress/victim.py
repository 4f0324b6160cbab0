"""A real hub, which tells its parent when it enters and leaves the code in which it is to be killed."""

import dataclasses
import multiprocessing
import os
import pkgutil
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Self

from hub import operations
from hub.server import daemon
from hub.server.options import Options

# Forked from a process that has the imports done, a hub starts in a tenth of the time.
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [__name__, "hub.server.local", "hub.server.listener", "alembic.command", "alembic.config"]
)
_PATIENCE = 120


class Victim:
    """`watched` are operations, or methods as `module:Class.method`."""

    def __init__(self, folder: Path, *watched: str, url: str = "") -> None:
        self._news, theirs = _CONTEXT.Pipe(duplex=False)
        self._process = _CONTEXT.Process(target=_serve, args=(str(folder), url, watched, theirs), daemon=True)
        self._process.start()
        theirs.close()

    def wait_for(self, wanted: str) -> float:
        """When the hub next was `up`, `in` or `out`."""
        try:
            while self._news.poll(_PATIENCE):
                what, when = self._news.recv()
                if what == wanted:
                    return when
        except EOFError:
            raise RuntimeError("The hub ended by itself.") from None
        raise TimeoutError(f"The hub was never `{wanted}`.")

    def duration(self) -> float:
        """Of the next stay in the watched code."""
        began = self.wait_for("in")
        return self.wait_for("out") - began

    def kill_after(self, seconds: float) -> bool:
        """Counts from the next entry to the watched code. True if the hub died inside it."""
        time.sleep(max(0, self.wait_for("in") + seconds - time.monotonic()))
        self._kill()
        last = "in"
        try:
            while True:
                last = self._news.recv()[0]
        except EOFError:
            return last == "in"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._kill()
        self._news.close()

    def _kill(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(folder: str, url: str, watched: tuple[str, ...], news: Connection) -> None:
    def tell(what: str) -> None:
        news.send((what, time.monotonic()))

    def telling(function: Callable) -> Callable:
        def wrapped(*arguments: object, **more: object) -> object:
            tell("in")
            try:
                return function(*arguments, **more)
            finally:
                tell("out")

        return wrapped

    for name in watched:
        if operation := operations.OPERATIONS.get(name):
            operations.OPERATIONS[name] = dataclasses.replace(operation, handler=telling(operation.handler))
        else:
            owner, _, method = name.rpartition(".")
            setattr(pkgutil.resolve_name(owner), method, telling(pkgutil.resolve_name(name)))
    os.environ |= {"HUB_HOME": folder, "HUB_DATABASE_URL": url}
    daemon.run(folder, Options(), lambda: tell("up"))
