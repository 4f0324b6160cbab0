"""Network namespaces for slow tests. They need Linux and root, and nothing in them can reach the outside.

with Namespace() as alone:            # loopback only
    alone.run("curl", ...)
with pair() as (desk, laptop):        # two hosts on one cable
    with closing(Host(desk, scratch / "desk")) as machine: ...
"""

import shutil
import subprocess
from contextlib import contextmanager

import mcp
import pytest
from mcp.client.stdio import stdio_client

from tests.support.machine import HUB, Machine

CABLE = "lan0"


class Namespace:
    """It has no name, so it leaves nothing behind: it lasts as long as a process is in it."""

    def __init__(self):
        if not all(map(shutil.which, ("ip", "unshare", "nsenter"))):
            pytest.skip("needs iproute2 and util-linux")
        if subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode:
            pytest.skip("needs the right to make network namespaces")
        self._holder = subprocess.Popen(
            ["unshare", "--net", "sh", "-c", "echo; exec cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self._holder.stdout.readline() == b"\n"
        self.pid = self._holder.pid
        self.address = "127.0.0.1"
        # Put this before any command to run it inside.
        self.prefix = [shutil.which("nsenter"), f"--net=/proc/{self.pid}/ns/net"]
        self.run("ip", "link", "set", "lo", "up")

    def run(self, *command, check=True, **options):
        done = subprocess.run([*self.prefix, *map(str, command)], capture_output=True, text=True, **options)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def move_to(self, address):
        self.run("ip", "address", "flush", "dev", CABLE)
        self.run("ip", "address", "add", f"{address}/24", "dev", CABLE)
        self.run("ip", "link", "set", CABLE, "up")
        self.address = address

    def close(self):
        self._holder.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


@contextmanager
def pair():
    with Namespace() as one, Namespace() as other:
        one.run("ip", "link", "add", CABLE, "type", "veth", "peer", "name", CABLE, "netns", other.pid)
        one.move_to("192.0.2.1")
        other.move_to("192.0.2.2")
        yield one, other


class Host(Machine):
    """A machine whose commands run in a namespace. The test's own sockets, as in `http`, stay outside."""

    def __init__(self, namespace, home, model=False):
        super().__init__(home, model)
        self.namespace = namespace
        self.env["HF_HUB_OFFLINE"] = "1"

    def attempt(self, *arguments, cwd=None, input="", **env):
        options = {"cwd": cwd or self.home, "env": {**self.env, **env}, "input": input}
        return self.namespace.run(HUB, *arguments, check=False, encoding="utf-8", **options)

    def start(self, *arguments, cwd=None, **env):
        process = subprocess.Popen(
            [*self.namespace.prefix, HUB, *map(str, arguments)],
            cwd=cwd or self.home,
            env={**self.env, **env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def stdio(self, agent, cwd=None, *arguments, era="auto", **options):
        command, *rest = [*self.namespace.prefix, HUB, "mcp", "--agent", agent, *arguments]
        launch = mcp.StdioServerParameters(command=command, args=rest, env=self.env, cwd=cwd or self.home)
        errors = self._stack.enter_context(open(self.home / "relay.log", "a"))  # noqa: SIM115
        return self._connect(mcp.Client(stdio_client(launch, errlog=errors), mode=era, **options))
