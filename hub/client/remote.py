"""Calls the hub on another machine, as `hub connect` set it up. What is slow to import loads on first use."""

from __future__ import annotations

import json
import os
import sys
import threading
import time

from hub import errors
from hub.client import typed
from hub.home import endpoint, paths, shells
from hub.vocabulary import LEVELS, MAX_FILE_BYTES, MAX_REQUEST_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from http.client import HTTPConnection
    from ssl import SSLContext
    from typing import Any

    from hub.client.invite import Invite

    Json = dict[str, Any]

FILE = "remote.json"
LEVELS_FILE = "remote-levels.json"
_CONNECT_TIMEOUT = 3
_LEVEL_LIFE = 5
# After this many seconds of silence the hub is asked whether it is alive. It may miss that once.
_LOOK, _MISSES = 1.0, 2


class Unreachable(errors.NoAnswer):
    pass


class _NoHub(Exception):
    """A proxy answered in the hub's place."""


def is_connected(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, FILE))


def link(folder: str) -> Json | None:
    """`urls`, `pin`, `ca` and `agents`: the name of each token in `home.keys`. The first is the default."""
    path = os.path.join(folder, FILE)
    if not is_connected(folder):
        return None
    try:
        with open(path, "rb") as file:
            found: Json = json.load(file)
        if found["urls"][0] and found["agents"].keys() and isinstance(found["pin"], str):
            return found
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        pass
    raise errors.Unavailable(f"{path} is damaged.", "Run `hub disconnect`, then `hub connect` again.")


def holder(linked: Json, agent: str) -> str:
    """Whose token a local agent uses."""
    return agent if agent in linked["agents"] else str(next(iter(linked["agents"])))


def note_level(folder: str, agent: str, level: str) -> None:
    endpoint.write(folder, LEVELS_FILE, {**endpoint.read(folder, LEVELS_FILE), agent: level})


def limit(folder: str, agent: str) -> str:
    """As `Rights.limit`, from what the hub last said of the agent's token: only the most that it may do."""
    try:
        linked = link(folder)
    except errors.HubError:
        return ""  # `hub disconnect` is the cure.
    level = linked and endpoint.read(folder, LEVELS_FILE).get(holder(linked, agent))
    return "" if level in (None, "read-write") else f"limited to {level}"


def _require_own_token(folder: str, linked: Json, agent: str) -> None:
    """A limited agent's shell must not borrow another agent's token."""
    for own in shells.agents():
        words = holder(linked, own) != holder(linked, agent) and limit(folder, own)
        if words and shells.settings(folder).get("shell") != "owner":
            raise shells.refusal(own, f"use the token of {holder(linked, agent)}", words)


class Line:
    """One kept connection. The token is sent only after the other end has proved who it is."""

    def __init__(self, invite: Invite, timeout: float = 10, patience: float = 0) -> None:
        self.urls = list(invite.urls)
        self._invite = invite
        self._timeout = timeout
        self._patience = patience
        self._connection: HTTPConnection | None = None

    def send(self, envelope: Json) -> Json:
        """A call that was cut off is sent again, for `patience` seconds: long enough for a restart."""
        from http.client import HTTPException

        body = json.dumps(envelope, ensure_ascii=False).encode(errors="backslashreplace")
        if len(body) > MAX_REQUEST_BYTES:
            raise errors.InvalidInput(
                "The request is larger than 4 MiB.", "Send less `content` in each call."
            )
        deadline = time.monotonic() + self._patience
        sent, silences = False, 0
        while True:
            was_open = self._connection is not None
            try:
                connection = self._connection = self._connection or self._open()
                sent = sent or not was_open
                return self._watched(connection, body)
            except _NoHub as error:
                if time.monotonic() >= deadline:
                    raise Unreachable(
                        f"The proxy at {self.urls[0]} reaches no hub (HTTP {error}). A write may still land.",
                        "Try again, or tell whoever runs it.",
                    ) from None
                sent = True
                time.sleep(0.25)
            except (OSError, HTTPException) as error:
                timed_out = self._connection is not None and isinstance(error, TimeoutError)
                self.close()
                # Where a hub is restarting, a connection is refused, and does not time out.
                silences += isinstance(error, TimeoutError)
                if timed_out or silences == _MISSES or (not was_open and time.monotonic() >= deadline):
                    cause = getattr(error, "strerror", "") or type(error).__name__
                    outcome = "A write may still land." if sent or timed_out else "No other store was used."
                    raise Unreachable(
                        f"The hub at {self.urls[0]} does not answer ({cause}). {outcome}",
                        "Check that `hub serve --lan` runs there, and that no firewall blocks the port.",
                    ) from None
                time.sleep(0 if was_open else 0.25)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _watched(self, connection: HTTPConnection, body: bytes) -> Json:
        """A call may take long, but only while the hub answers on another connection."""
        import socket

        done, silent, line = threading.Event(), threading.Event(), connection.sock

        def watch() -> None:
            missed = 0
            while missed < _MISSES and not done.wait(0 if missed else _LOOK):
                missed = missed + 1 if self._is_silent() else 0
            if not done.is_set():
                silent.set()
                try:  # noqa: SIM105
                    socket.socket.shutdown(line, socket.SHUT_RDWR)
                except OSError:
                    pass  # It was closed meanwhile.

        threading.Thread(target=watch, daemon=True).start()
        try:
            return self._exchange(connection, body)
        except Exception:
            if silent.is_set():
                raise TimeoutError from None
            raise
        finally:
            done.set()

    def _is_silent(self) -> bool:
        """Any answer is a sign of life, and so is a refusal: a hub that is stopping finishes its calls."""
        try:
            connection = self._reach(self.urls[0])
            try:
                connection.sock.settimeout(self._wait)
                connection.request("GET", "/health")
                connection.getresponse().close()
            finally:
                connection.close()
        except Exception as error:  # noqa: BLE001
            return isinstance(error, TimeoutError)
        return False

    def _exchange(self, connection: HTTPConnection, body: bytes) -> Json:
        headers = {"Authorization": f"Bearer {self._invite.token}", "Content-Type": "application/json"}
        connection.request("POST", "/call", body, headers)
        with connection.getresponse() as response:
            data = response.read(MAX_FILE_BYTES)
            if response.length:
                raise ConnectionResetError
        if response.status != 200 or response.will_close:
            self.close()
        if response.status == 401:
            raise errors.Refused(
                f"The hub at {self.urls[0]} does not accept this token: it has expired or was revoked.",
                "Make a new invite there, and run `hub connect` here.",
            )
        # A 503 with a reason is final: the database is down, and waiting would only hold the agent up.
        if response.status in (502, 504) or (response.status == 503 and b'"error"' not in data):
            raise _NoHub(response.status)
        try:
            reply: Json = json.loads(data)
            if response.status != 200:
                raise errors.Unavailable(f"The hub at {self.urls[0]} refused the call.", str(reply["error"]))
            if "error" in reply:
                raise errors.from_code(**reply["error"])
            return {"result": reply["result"], "level": reply["level"]}
        except (ValueError, KeyError, TypeError):
            raise errors.Unavailable(
                f"{self.urls[0]} does not answer like a hub (HTTP {response.status}).",
                "Check the address, and that both machines run the same version.",
            ) from None

    def _open(self) -> HTTPConnection:
        failures: list[Exception] = []
        for url in self.urls:
            try:
                connection = self._reach(url)
            except (OSError, errors.Refused) as error:
                failures.append(error)
            else:
                self.urls = [url, *(other for other in self.urls if other != url)]
                return connection
        raise failures[0]

    def _reach(self, url: str) -> HTTPConnection:
        import ssl
        from http.client import HTTPConnection, HTTPSConnection

        from hub.client import invite

        host = url.partition("://")[2]
        if self._invite.pin:
            connection: HTTPConnection = HTTPSConnection(host, timeout=self._wait, context=self._context())
        else:
            connection = HTTPConnection(host, timeout=self._wait)
        # Left alone, http.client would connect again by itself, and skip the pin.
        connection.auto_open = 0
        try:
            connection.connect()
            peer = connection.sock.getpeercert(True) if isinstance(connection.sock, ssl.SSLSocket) else None
            if (
                self._invite.pin != invite.AUTHORITY
                and (invite.pin(peer) if peer else "") != self._invite.pin
            ):
                raise ValueError
        except ssl.SSLCertVerificationError as error:
            connection.close()
            cause = str(getattr(error, "verify_message", error)).rstrip(".")
            raise errors.Refused(
                f"The certificate at {url} is not trusted ({cause}), so the token was not sent.",
                "If a private authority issued it, run `hub connect --ca FILE` with that authority's.",
            ) from None
        except OSError:
            connection.close()
            raise
        except ValueError:
            connection.close()
            raise errors.Refused(
                f"The certificate at {url} is not the one in the invite, so the token was not sent.",
                "If the hub has a new key, make a new invite there and run `hub connect` here.",
            ) from None
        connection.sock.settimeout(self._timeout)
        return connection

    def _context(self) -> SSLContext:
        import ssl

        from hub.client import invite

        if self._invite.pin != invite.AUTHORITY:
            # The pin takes the place of authorities and host names, so the hub may change its address.
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            return context
        if self._invite.ca:
            return ssl.create_default_context(cadata=self._invite.ca)
        # On macOS and Windows, OpenSSL does not see what the system trusts.
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

    @property
    def _wait(self) -> float:
        return min(self._timeout, _CONNECT_TIMEOUT)


class Remote:
    """Like `hub.client.Client`, for an agent. `caller` may hold directory, project, session and channel."""

    def __init__(
        self, agent: str, caller: Json | None = None, *, timeout: float = 120, patience: float = 10
    ) -> None:
        self.agent = agent
        self.caller = caller or {}
        self.folder = paths.data_folder()
        self._waits = timeout, patience
        self._lock = threading.Lock()
        self._linked: Json = {}
        self._line: Line | None = None

    @typed
    def call(self, operation: str, /, **arguments: Any) -> Json:
        envelope = {
            "operation": operation,
            "arguments": arguments,
            "channel": "hook" if self.caller.get("channel") == "hook" else "http",
            "project": self.caller.get("project", ""),
            "session": self.caller.get("session", "")[:200],
            "checkout": _checkout(self.caller.get("directory", "")),
        }
        with self._lock:
            reply = self._current().send(envelope)
            try:  # noqa: SIM105
                note_level(self.folder, holder(self._linked, self.agent), reply["level"])
            except (OSError, errors.HubError):
                pass  # A stale tool list must not turn a committed write into an error.
        result: Json = reply["result"]
        return result

    def close(self) -> None:
        if self._line:
            self._line.close()

    def _current(self) -> Line:
        """Follows `hub connect` and `hub disconnect` without a restart."""
        from hub.client import invite
        from hub.home import keys

        linked = link(self.folder)
        if linked is None:
            raise errors.Unavailable(
                "This machine is no longer connected to a hub.", "Restart this tool to use the local one."
            )
        if self._line is None or linked != self._linked:
            self.close()
            _require_own_token(self.folder, linked, self.agent)
            try:
                token = keys.get(self.folder, linked["agents"][holder(linked, self.agent)])
            except errors.Unavailable as error:
                hint = f"{error.hint} If this tool cannot reach it, use `hub connect --no-keyring`."
                raise errors.Unavailable(error.message, hint) from None
            if token is None:
                raise errors.Unavailable("The token for the remote hub is gone.", "Run `hub connect` again.")
            held = invite.Invite(token, linked["urls"], linked["pin"], linked.get("ca", ""))
            self._line = Line(held, *self._waits)
            self._linked = linked
        return self._line


class RemoteHub:
    """The relay's upstream on a connected machine."""

    def __init__(self, agent: str, profile: str, project: str) -> None:
        self._profile = profile
        self._project = project
        self._remote = Remote(agent, {"session": os.environ.get("CLAUDE_CODE_SESSION_ID", "")})
        # Apart, so that no call waits behind a look at the level.
        self._watcher = Remote(agent, timeout=10, patience=0)
        self._next_look = float("inf")

    def level(self) -> str:
        if time.monotonic() > self._next_look:
            self._next_look = float("inf")
            threading.Thread(target=self._look, daemon=True).start()
        try:
            linked = link(self._remote.folder)
        except errors.HubError:
            linked = None
        levels = endpoint.read(self._remote.folder, LEVELS_FILE)
        level = linked and levels.get(holder(linked, self._remote.agent))
        return str(level) if level in LEVELS else "read-write"

    def greet(self) -> None:
        self._next_look = time.monotonic() + _LEVEL_LIFE
        name = self._watcher.call("rights")["agent"]
        if name != self._remote.agent:
            print(f"hub: {self._remote.agent} has no token of its own, and acts as {name}.", file=sys.stderr)

    def request(self, method: str, params: Json, directory: str) -> Json:
        project = self._project
        if isinstance(params.get("arguments"), dict):
            arguments = dict(params["arguments"])
            # Only this machine can tell which project one of its folders is.
            if folder := _as_folder(arguments.get("project"), directory):
                directory, project = folder, ""
                del arguments["project"]
            params = {**params, "arguments": with_relative_files(arguments, directory)}
        self._remote.caller |= {"directory": directory, "project": project}
        result: Json = self._remote.call("mcp", method=method, params=params, profile=self._profile)
        self._next_look = time.monotonic() + _LEVEL_LIFE
        return result

    def _look(self) -> None:
        try:
            self._watcher.call("rights")
        except Unreachable:
            pass  # The next tool call reports it.
        except errors.HubError:
            return  # Asking again would fill the owner's log with refusals.
        self._next_look = time.monotonic() + _LEVEL_LIFE


def _checkout(directory: str) -> Json | None:
    from hub import git

    found = git.locate(directory) if directory else None
    return vars(found) if found else None


def _as_folder(project: object, directory: str) -> str:
    if not isinstance(project, str) or not (project.startswith(("~", ".")) or os.path.isabs(project)):
        return ""
    folder = os.path.join(directory, os.path.expanduser(project))
    return folder if os.path.isabs(folder) and os.path.isdir(folder) and _checkout(folder) else ""


def with_relative_files(arguments: Json, directory: str) -> Json:
    """Paths from the top of the checkout mean the same on the hub's machine."""
    named = arguments.keys() & {"file", "files", "read", "folder"}
    checkout = _checkout(directory) if named else None
    if not checkout:
        return arguments
    top = os.path.join(checkout["worktree"] or checkout["folder"], "")

    def relative(file: object) -> object:
        if not isinstance(file, str) or not os.path.isabs(file) or "\0" in file:
            return file
        return os.path.join(os.path.realpath(os.path.dirname(file)), os.path.basename(file)).removeprefix(top)

    given = {name: arguments[name] for name in named}
    if isinstance(folder := given.get("folder"), str):
        # The dot has the folder's own link followed, and names the top.
        given["folder"] = os.path.normpath(str(relative(os.path.join(folder, "."))))
    return arguments | {
        name: list(map(relative, value)) if isinstance(value, list) else relative(value)
        for name, value in given.items()
    }
