"""The life of the one hub that a data folder has: lock, open, serve, drain."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress

import filelock

from hub.client import remote
from hub.errors import HubError, Unavailable
from hub.home import endpoint, paths, shells
from hub.server import heap
from hub.server.options import Options

_UPKEEP_INTERVAL = 5
# A search lets go of the interpreter for each row that it reads. By default, it would then wait 5 ms for any
# thread that computes, such as an import.
_SWITCH_INTERVAL = 0.0002


class AlreadyRunning(Unavailable):
    pass


def run(folder: str, options: Options, started: Callable[[], None] = lambda: None) -> None:
    """Returns once the hub has stopped. The lock is taken before anything heavy is imported."""
    os.umask(0o077)
    os.environ["HUB_NO_HOOKS"] = "1"  # no tool that the hub starts may feed back into it
    shells.unmark()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read on import; for small matrices, more threads only spin
    heap.share_between_threads()
    sys.setswitchinterval(_SWITCH_INTERVAL)
    paths.make_private_folder(folder)
    paths.make_private_folder(endpoint.file(folder, ""))
    lock = filelock.FileLock(endpoint.file(folder, endpoint.LOCK), mode=0o600)
    try:
        lock.acquire(timeout=1 if options.foreground else 0)
    except filelock.Timeout:
        raise AlreadyRunning(f"A hub is already running on {folder}.", "Stop it with `hub stop`.") from None
    except OSError as error:
        raise Unavailable(f"Cannot lock {folder}: {error.strerror}.", "Make the folder writable.") from error
    try:
        endpoint.remove(folder, "failure.json")
        with suppress(OSError, Unavailable):
            endpoint.write(folder, endpoint.PROCESS, {"pid": str(os.getpid())})
        # Memories saved to a second store here would seem lost to every agent.
        if link := remote.link(folder):
            raise Unavailable(
                f"This machine is connected to the hub at {link['urls'][0]}, and runs none of its own.",
                "Run the owner's commands on that machine, or run `hub disconnect` here.",
            )
        _serve(folder, options, started)
    except HubError as error:
        if not options.foreground:
            with suppress(OSError):
                endpoint.write(folder, "failure.json", error.dump())
        raise
    finally:
        with suppress(OSError, Unavailable):
            if endpoint.read(folder, endpoint.PROCESS).get("pid") == str(os.getpid()):
                endpoint.remove(folder, endpoint.PROCESS)
        lock.release()


def _serve(folder: str, options: Options, started: Callable[[], None]) -> None:
    with heap.importing():
        from hub.gate.hub import Ended
        from hub.home import config
        from hub.operations import Hub, upkeep
        from hub.server import logs
        from hub.server.listener import HttpListener
        from hub.server.local import LocalServer

    stopping = threading.Event()
    for name in ("SIGTERM", "SIGINT", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: threading.Thread(target=stopping.set).start())
    logs.start(folder, config.load(folder).log)
    with ExitStack() as stack:
        hub = Hub(folder)
        stack.callback(hub.close)
        logs.follow_calls(hub)
        http = HttpListener(hub, options)
        stack.callback(http.close)
        local = LocalServer(hub, stopping)
        stack.callback(local.close)
        hub.describe_server = lambda: {
            "pid": os.getpid(),
            "foreground": options.foreground,
            **http.describe(),
        }
        displaced = hub.store.database.displaced

        def stop_if_displaced(ended: Ended) -> None:
            if ended.outcome != "ok" and displaced():
                stopping.set()

        hub.watchers.append(stop_if_displaced)
        local.start()
        started()
        stack.callback(http.drain)
        while local.is_reachable() and not displaced():
            upkeep.run_due(hub)
            if stopping.wait(_UPKEEP_INTERVAL):
                break
        if error := displaced():
            logging.getLogger(__name__).warning("%s", error.message)
            # A service manager starts it again. In the background, the next call does.
            if options.foreground:
                raise error
