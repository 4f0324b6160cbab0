"""Serves this user's own processes: relays, hooks and the command line. See `hub.home.endpoint`."""

import json
import os
import secrets
import socket
import threading
from contextlib import suppress
from typing import Any

from hub import __version__, operations
from hub.errors import HubError, InvalidInput, Unavailable
from hub.gate import running
from hub.home import endpoint
from hub.mcp import dispatch
from hub.model import Caller, Json
from hub.vocabulary import MAX_FILE_BYTES, OWNER, agent_name

_LONGEST_LINE = 2 * MAX_FILE_BYTES
_DRAIN_TIMEOUT = 30
_DESCRIBED = ("directory", "project", "session", "command")


class LocalServer:
    def __init__(self, hub: operations.Hub, stopping: threading.Event) -> None:
        self._hub = hub
        self._stopping = stopping
        self._key = ""
        self._idle = threading.Condition()
        self._in_flight = 0
        self._closed = False
        path = endpoint.socket_path(hub.folder)
        self._address_file = "hub.sock" if path else "tcp.json"
        # The lock is ours, so what is there is a dead hub's.
        endpoint.remove(hub.folder, self._address_file)
        try:
            self._socket = socket.create_server(
                path or ("127.0.0.1", 0), family=socket.AF_UNIX if path else socket.AF_INET, backlog=512
            )
        except OSError as error:
            raise Unavailable(
                f"Cannot make a socket in {hub.folder}: {error.strerror}.",
                "Set HUB_HOME to a folder on a local disk.",
            ) from error
        if not path:
            self._key = secrets.token_hex(32)
            endpoint.write(
                hub.folder, "tcp.json", {"port": str(self._socket.getsockname()[1]), "key": self._key}
            )
        self._identity = self._address_identity()
        endpoint.remove(hub.folder, "successor.json")

    def start(self) -> None:
        threading.Thread(target=self._accept, name="local", daemon=True).start()

    def is_reachable(self) -> bool:
        """A hub whose address was deleted must stop, or it would keep the lock from one that can be found."""
        return self._address_identity() == self._identity

    def close(self) -> None:
        """Finishes the calls in flight. Later ones are cut off unanswered, and go to the next hub."""
        if self.is_reachable():
            endpoint.remove(self._hub.folder, self._address_file)
        with self._idle:
            self._closed = True
            self._idle.wait_for(lambda: not self._in_flight, _DRAIN_TIMEOUT)

    def _address_identity(self) -> tuple[int, int] | None:
        try:
            status = os.stat(endpoint.file(self._hub.folder, self._address_file))
        except OSError:
            return None
        return status.st_dev, status.st_ino

    def _accept(self) -> None:
        while not self._closed:
            try:
                connection, _ = self._socket.accept()
            except OSError:
                self._stopping.wait(0.1)  # Out of file handles, for now.
                continue
            threading.Thread(target=self._converse, args=(connection,), daemon=True).start()

    def _converse(self, connection: socket.socket) -> None:
        with suppress(OSError), connection, connection.makefile("rb") as requests:
            if self._key:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                connection.settimeout(5)
                endpoint.authenticate(connection, self._key, "hub", "client")
                connection.settimeout(None)
            while (line := requests.readline(_LONGEST_LINE)).endswith(b"\n"):
                with self._idle:
                    answering = not self._closed
                    self._in_flight += answering
                if not (answering and self._answer(connection, line)):
                    # The client learns that this hub is gone when the process ends, after the lock is free.
                    threading.Event().wait()

    def _answer(self, connection: socket.socket, line: bytes) -> bool:
        """False if the hub is to stop."""
        try:
            request = _request(line)
            stop = request["operation"] == "stop" and "agent" not in request["caller"]
            if stop:
                _send(connection, {"result": {"status": "stopped"}})
            elif self._must_hand_over(request["version"]):
                # Or the older clients would start another hub like this one.
                with suppress(OSError, Unavailable):
                    endpoint.write(self._hub.folder, "successor.json", {"version": request["version"]})
            else:
                _send(connection, {"result": self._run(request)})
                return True
            self._stopping.set()
            return False
        except HubError as error:
            _send(connection, {"error": error.dump()})
        except OSError:
            raise  # The client has left.
        except Exception as error:  # noqa: BLE001  It is logged and reported.
            _send(connection, {"error": running.unexpected("A request", error).dump()})
        finally:
            with self._idle:
                self._in_flight -= 1
                self._idle.notify_all()
        return True

    def _must_hand_over(self, version: str) -> bool:
        """To a newer client's hub, unless this one was started by hand, with options that would be lost."""
        return endpoint.is_newer(version, __version__) and not self._hub.describe_server()["foreground"]

    def _run(self, request: Json) -> Json:
        given, arguments = request["caller"], request["arguments"]
        agent = given.get("agent")
        caller = Caller(
            agent=OWNER if agent is None else agent_name(agent),
            auth="owner" if agent is None else "launch",
            channel=given["channel"],
            shell=tuple(map(agent_name, given.get("shell", ()))),
            **{name: given[name] for name in _DESCRIBED if given.get(name)},
        )
        if request["operation"] == "mcp":
            return dispatch.handle(
                self._hub, caller, arguments["profile"], arguments["method"], arguments["params"]
            )
        return operations.run(self._hub, caller, request["operation"], arguments)


def _request(line: bytes) -> Json:
    """Checks the envelope, so that any later failure is known to be the hub's own."""
    request: Any = None
    with suppress(ValueError, RecursionError):
        request = json.loads(line)
    match request:
        case {"operation": "stop", "caller": dict(caller)} if "agent" not in caller:
            return dict(request)
        case {"operation": str(name), "version": str(), "caller": {"channel": str()}, "arguments": arguments}:
            given = (request["caller"].get(one) for one in ("agent", *_DESCRIBED))
            shell = request["caller"].get("shell", [])
            if (
                all(isinstance(one, str | None) for one in given)
                and (isinstance(shell, list) and all(isinstance(one, str) for one in shell))
                and (name != "mcp" or _is_relayed(arguments))
            ):
                return dict(request)
    raise InvalidInput("The request is malformed or nested too deeply.")


def _is_relayed(arguments: object) -> bool:
    match arguments:
        case {"profile": str(), "method": str(), "params": dict()}:
            return True
    return False


def _send(connection: socket.socket, reply: Json) -> None:
    connection.sendall(json.dumps(reply).encode() + b"\n")
