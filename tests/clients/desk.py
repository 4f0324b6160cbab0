"""A developer's machine with the clients on it: a clean environment, a scratch home, and only loopback."""

import os
import socket
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import psutil

from tests.clients.drivers import ClaudeCode, Codex, Gemini
from tests.clients.model import Model
from tests.support.machine import repository
from tests.support.namespaces import Host

_HAND_OVER_A_LISTENER = """
import socket
listener = socket.create_server(("127.0.0.1", 0))
socket.send_fds(socket.socket(fileno=0), [b"."], [listener.fileno()])
"""


class Desk(Host):
    """The hub has its default folder and settings, and so the real embedding model."""

    def __init__(self, namespace, home, packages):
        super().__init__(namespace, home, model=True)
        self.packages = packages / "node_modules"
        self.data = home / ".memory-hub"
        self.env = {
            "HOME": str(home),
            "PATH": f"{packages}/node/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "TMPDIR": str(home / "tmp"),
            "DO_NOT_TRACK": "1",
        }
        # Codex passes few variables on to a server, so the model has to be in its usual place.
        for folder in ("tmp", ".cache"):
            (home / folder).mkdir()
        (home / ".cache" / "huggingface").symlink_to(Path(os.environ["HF_HOME"]).resolve())
        self.project = repository(home / "shop")
        self.model = self._stack.enter_context(closing(Model(self._listen())))
        self.clients = {kind.name: kind(self) for kind in (ClaudeCode, Codex, Gemini)}

    def add(self, driver):
        """One of the clients that only some tests need."""
        self.clients[driver.name] = client = driver(self)
        self.run("install", driver.name, "--yes")
        return client

    def install(self, *options):
        """All that the clients are ever told about the hub."""
        return self.run("install", *self.clients, "--yes", *options)

    def execute(self, *command, **env):
        """Runs a program in the project. The caller judges its exit code."""
        options = {"cwd": self.project, "env": {**self.env, **env}, "stdin": subprocess.DEVNULL}
        return self.namespace.run(*command, check=False, timeout=150, **options)

    def launch(self, *command, **env):
        """A program to talk to by lines. It is ended with the test."""
        process = subprocess.Popen(
            [*self.namespace.prefix, *map(str, command)],
            cwd=self.project,
            env={**self.env, **env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def close(self):
        super().close()
        # Clients leave children behind. Whatever is in this namespace was started from here.
        inside = os.readlink(f"/proc/{self.namespace.pid}/ns/net")
        assert inside != os.readlink("/proc/self/ns/net")
        for pid in set(psutil.pids()) - {self.namespace.pid}:
            with suppress(OSError, psutil.Error):
                if os.readlink(f"/proc/{pid}/ns/net") == inside:
                    psutil.Process(pid).kill()

    def _listen(self):
        """A socket stays in the namespace that made it, so the model can run in the test's process."""
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self.namespace.run(sys.executable, "-c", _HAND_OVER_A_LISTENER, stdin=theirs)
            _, [descriptor], _, _ = socket.recv_fds(ours, 1, 1)
        return socket.socket(fileno=descriptor)
