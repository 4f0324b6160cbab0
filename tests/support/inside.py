"""A real hub inside the test's process, for the many tests that need no transport."""

import base64
import socket
import threading
from contextlib import contextmanager, suppress

import pytest

from hub import operations
from hub.errors import HubError
from hub.home import endpoint, paths
from hub.mcp import dispatch
from hub.model import Caller
from hub.server.local import LocalServer
from tests.support.machine import until
from tests.support.shapes import misfits


class Session:
    def __init__(self, hub, caller):
        self.hub, self.caller = hub, caller

    def __call__(self, operation, /, **arguments):
        reply = operations.run(self.hub, self.caller, operation, arguments)
        wrong = set(misfits(reply, operations.OPERATIONS[operation].reply, operation))
        assert not wrong, f"hub/replies says otherwise: {sorted(wrong)}"
        return reply

    def error(self, operation, /, **arguments):
        with pytest.raises(HubError) as caught:
            self(operation, **arguments)
        return str(caught.value)

    def write(self, content, **more):
        return self("remember", content=content, **more)["id"]

    def get(self, id, **more):
        return self("get", ids=[id], **more)["memories"][0]

    def found(self, query, **more):
        return [memory["content"] for memory in self("search", query=query, **more)["memories"]]

    def listed(self, **more):
        return [memory["content"] for memory in self("list", **{"limit": 10_000, **more})["memories"]]

    def tool(self, name, /, **arguments):
        """The text of an MCP tool's reply, error or not."""
        reply = dispatch.handle(
            self.hub, self.caller, "full", "tools/call", {"name": name, "arguments": arguments}
        )
        return reply["content"][0]["text"]


class Inside:
    def __init__(self, folder, model=False, url=""):
        self.folder, self.url = folder, url
        self._model = "" if model else '[search]\nmodel = "none"\n'
        folder.mkdir(parents=True, exist_ok=True)
        self.configure("")
        self.hub = operations.Hub(str(folder), url)
        self.owner = self.as_owner()
        if model:
            self.settle()

    def configure(self, text):
        (self.folder / "config.toml").write_text(f"{text}\n{self._model}")

    def as_owner(self, directory=""):
        return Session(self.hub, Caller("owner", "cli", "owner", str(directory)))

    def agent(self, name, directory="", auth="launch", **more):
        return Session(
            self.hub, Caller(name, "http" if auth == "token" else "stdio", auth, str(directory), **more)
        )

    def grant(self, agent, level, **where):
        return self.owner("permissions.set", agent=agent, level=level, **where)

    def settle(self):
        def settled():
            model = self.owner("model")
            assert model["state"] != "failed", model["problem"]
            return model["state"] == "ready" and not model["pending"]

        until(settled, 150)

    def export(self):
        return base64.b64decode(self.owner("export", plain=True)["bundle"])

    def merge(self, data, **more):
        return self.owner("import", bundle=base64.b64encode(data).decode(), **more)

    def close(self):
        self.hub.close()


@contextmanager
def answering(inside):
    """Serves the commands and relays of its data folder over the real socket, so that they start no hub."""
    paths.make_private_folder(endpoint.file(str(inside.folder), ""))
    server = LocalServer(inside.hub, threading.Event())
    server.start()
    try:
        yield
    finally:
        server.close()
        # A real hub leaves its socket to the end of its process.
        with server._socket, suppress(OSError):
            server._socket.shutdown(socket.SHUT_RDWR)
