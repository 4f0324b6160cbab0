"""Calls the hub from another process, starting it if need be. It starts on the standard library alone."""

from __future__ import annotations

import json
import os
import sys
import time

from hub import __version__, errors
from hub.home import endpoint, paths, shells

TYPE_CHECKING = False
if TYPE_CHECKING:
    import subprocess
    from _socket import socket
    from collections.abc import Callable
    from typing import Any

    from hub.client.calls import typed as typed
    from hub.client.pulse import Pulse

    Json = dict[str, Any]
else:

    def typed(call):
        """Marks a function whose second argument names an operation. calls.pyi has each one's reply."""
        return call


# Long enough for a migration of a large store on a slow disk.
START_TIMEOUT = 120
_ATTEMPTS = 5
# After this many seconds of silence a client looks whether the hub is alive, and gives it as long to say so.
_LOOK = 0.75
# For how many seconds an older client leaves the start to the newer one that the hub stopped for.
_HANDOVER_PATIENCE = 15


class NotRunning(errors.Unavailable):
    pass


class Client:
    """`caller` holds the fields of a `Caller`. Without an `agent`, it is the owner."""

    def __init__(self, caller: Json, *, start: bool = True, timeout: float | None = None) -> None:
        self.caller = caller
        self.folder = paths.data_folder()
        self._start = start
        self._timeout = timeout
        self._link: socket | None = None

    @typed
    def call(self, operation: str, /, **arguments: Any) -> Json:
        """A call that a restart cut off is sent again, so every operation must be safe to repeat."""
        request = {
            "version": __version__,
            "caller": self.caller,
            "operation": operation,
            "arguments": arguments,
        }
        line = json.dumps(request).encode() + b"\n"
        for _ in range(_ATTEMPTS):
            connection = self._link = self._link or self._connect()
            try:
                unsent = memoryview(line)
                while unsent:
                    unsent = unsent[self._patiently(connection.send, unsent) :]
                answer = self._receive_line(connection)
            except errors.NoAnswer:
                self.close()
                raise
            except OSError:
                answer = b""
            if answer.endswith(b"\n"):
                reply = json.loads(answer)
                if "error" in reply:
                    raise errors.from_code(**reply["error"])
                result: Json = reply["result"]
                return result
            self.close()
        raise errors.Unavailable("The hub keeps stopping during this call.", f"See {self._log}.")

    def wait_until_closed(self) -> None:
        """After `stop`, the hub keeps this connection open until it has let go of everything."""
        if self._link:
            try:
                while self._receive_line(self._link):
                    pass
            except ConnectionError:
                pass
            finally:
                self.close()

    def close(self) -> None:
        if self._link:
            self._link.close()
            self._link = None

    @property
    def _log(self) -> str:
        return os.path.join(self.folder, "hub.log")

    def _receive_line(self, connection: socket) -> bytes:
        """A request gets one line, so nothing follows it. The line has no end if the hub hung up."""
        line = bytearray()
        while not line.endswith(b"\n") and (more := self._patiently(connection.recv, 1 << 16)):
            line += more
        return bytes(line)

    def _patiently(self, step: Callable[[Any], Any], argument: object) -> Any:
        """Waits for as long as the hub shows that it is alive, up to the client's timeout."""
        began, pulse = time.monotonic(), None
        while self._timeout is None or time.monotonic() - began < self._timeout:
            if pulse:
                pulse.check()
            try:
                return step(argument)
            except TimeoutError:
                pulse = pulse or self._pulse()
        raise errors.NoAnswer(
            "The hub did not answer in time.", "A write may still land. Check `hub status`."
        )

    def _pulse(self) -> Pulse:
        from hub.client.pulse import Pulse

        return Pulse(self.folder, _LOOK)

    def _connect(self) -> socket:
        began = time.monotonic()
        child: subprocess.Popen[bytes] | None = None
        spawned_at = 0.0
        while True:
            try:
                connection = endpoint.connect(self.folder)
            except OSError as error:
                # A folder that is closed to this user is another matter, which a start reports.
                if isinstance(error, PermissionError) and not _is_closed(self.folder):
                    raise shells.blocked(endpoint.socket_path(self.folder) or "loopback TCP") from None
                # A suspended hub's queue of connections fills up. Over TCP, it proves nothing.
                if not isinstance(error, FileNotFoundError) or time.monotonic() - began > 4 * _LOOK:
                    self._require_awake()
                if not self._start:
                    raise NotRunning(
                        "The hub is not running.", "It starts when it is first needed."
                    ) from None
            else:
                connection.settimeout(_LOOK)
                return connection
            if child and child.returncode and child.returncode > 0:
                raise start_failure(self.folder) or self._unexplained_failure()
            waited = time.monotonic() - began
            if waited > START_TIMEOUT:
                raise errors.Unavailable("The hub holds its lock but does not answer.", f"See {self._log}.")
            # A child that found the lock taken has left. That hub may be starting, or on its way out.
            due = child is None or (child.returncode is not None and time.monotonic() - spawned_at > 2)
            if due and (waited > _HANDOVER_PATIENCE or not self._is_outdated()):
                child, spawned_at = spawn(self.folder), time.monotonic()
            time.sleep(0.02)

    def _require_awake(self) -> None:
        if endpoint.read(self.folder, endpoint.PROCESS):
            self._pulse().require_awake()

    def _is_outdated(self) -> bool:
        """A hub that this client started now would only have to hand over again."""
        successor = endpoint.read(self.folder, "successor.json").get("version", "")
        return endpoint.is_newer(str(successor), __version__)

    def _unexplained_failure(self) -> errors.HubError:
        """On a full disk the hub can write neither its reason nor its log."""
        import tempfile

        try:
            with tempfile.TemporaryFile(dir=self.folder) as probe:
                probe.write(bytes(65_536))
                probe.flush()
        except OSError as error:
            return errors.Unavailable(
                f"The hub could not start, since {self.folder} cannot be written: {error.strerror}.",
                "Free some space and try again. Nothing was lost.",
            )
        return errors.Unavailable("The hub could not start.", f"See {self._log}.")


def _is_closed(folder: str) -> bool:
    return any(
        os.path.exists(one) and not os.access(one, os.X_OK) for one in (folder, endpoint.file(folder, ""))
    )


def start_failure(folder: str) -> errors.HubError | None:
    """Why the last start failed, if it did."""
    failure = endpoint.read(folder, "failure.json")
    return errors.from_code(**failure) if failure else None


def spawn(folder: str) -> subprocess.Popen[bytes]:
    """Starts a hub that outlives this process. It leaves at once if another has the folder."""
    import subprocess
    import threading

    from hub.home.environment import missing

    try:
        paths.make_private_folder(folder)
    except errors.Unavailable as error:
        if not shells.agents():
            raise
        message = f"The hub is not running, and cannot start from here, as in a sandbox. {error.message}"
        advice = "An agent can use the hub's MCP tools instead, or ask the user to run `hub start`."
        raise errors.Unavailable(message, advice) from error
    flags = breakaway = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        # A tool's job object ends all that is in it when the tool ends. Some let no process leave.
        breakaway = subprocess.CREATE_BREAKAWAY_FROM_JOB
    # The hub would keep these for days. It has no use for the passphrase, and is in no agent's shell.
    dropped = {"HUB_PASSPHRASE", *shells.markers()}
    environment = {name: value for name, value in os.environ.items() if name not in dropped}

    def start(flags: int) -> subprocess.Popen[bytes]:
        with open(
            os.path.join(folder, "hub.log"), "ab", opener=lambda name, how: os.open(name, how, 0o600)
        ) as log:
            return subprocess.Popen(
                # Without -P, a `hub.py` in the working folder would be run instead.
                [sys.executable, "-P", "-m", "hub.server"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=os.path.abspath(os.sep),
                env={**environment, **missing(folder, environment), "HUB_HOME": folder},
                start_new_session=True,
                creationflags=flags,
            )

    try:
        try:
            child = start(flags | breakaway)
        except PermissionError:
            child = start(flags)
    except OSError as error:
        raise errors.Unavailable(
            f"Cannot start the hub: {error}.", f"Check that {folder} is writable and that its disk has space."
        ) from error
    threading.Thread(target=child.wait, daemon=True).start()
    return child
