"""A scratch machine on which tests run the real `hub` command and real MCP clients."""

import json
import os
import shutil
import socket
import subprocess
import sysconfig
import textwrap
import time
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path

import httpx2
import mcp
import psutil
from anyio.from_thread import start_blocking_portal
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from hub.home import shells

# CI points this at the built wheel.
HUB = os.environ.get("HUB_TEST_COMMAND") or shutil.which("hub", path=sysconfig.get_path("scripts"))
ERAS = ("auto", "legacy")
# Lists the files of a data folder's PostgreSQL database, which `files_holding` counts as the folder's own.
SERVER_FILES = {}


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return result


def home_variables(home):
    windows = {"APPDATA": home / "AppData" / "Roaming", "LOCALAPPDATA": home / "AppData" / "Local"}
    folders = {"HOME": home, "USERPROFILE": home, **(windows if os.name == "nt" else {})}
    return {name: str(folder) for name, folder in folders.items()}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    done = subprocess.run(
        ["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True
    )
    return done.stdout.strip()


def repository(folder, remote=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "commit", "-q", "--allow-empty", "-m", f"Start {os.urandom(4).hex()}")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def files_holding(folder, text):
    """Names of the files below the folder that hold the text, in any case."""
    needle = text.lower().encode()
    found = [path for path in Path(folder).rglob("*") if path.is_file()]
    found += [path for data, files in SERVER_FILES.items() if data.is_relative_to(folder) for path in files()]
    return [path.name for path in found if needle in path.read_bytes().lower()]


class Agent:
    """The SDK's MCP client, driven from plain test code."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return self.portal.call(self.client.list_tools).tools

    def attempt(self, tool, /, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def text(self, tool, /, **arguments):
        result = self.attempt(tool, **arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def json(self, tool, /, **arguments):
        return json.loads(self.text(tool, format="json", **arguments))

    def error(self, tool, /, **arguments):
        result = self.attempt(tool, **arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text

    def write(self, content, **more):
        return self.json("memory_write", content=content, **more)["id"]

    def found(self, query, **more):
        return [memory["content"] for memory in self.json("memory_search", query=query, **more)["memories"]]


class Wire:
    """`hub mcp`, spoken to line by line."""

    def __init__(self, process):
        self.process = process
        self.sent = 0

    def send(self, line):
        self.process.stdin.write((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n")
        self.process.stdin.flush()

    def receive(self):
        message = json.loads(self.process.stdout.readline())
        assert message["jsonrpc"] == "2.0"
        return message

    def ask(self, method, **params):
        self.sent += 1
        self.send({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params})
        while (message := self.receive()).get("id") != self.sent:
            pass
        return message

    def call(self, tool, **arguments):
        return self.ask("tools/call", name=tool, arguments=arguments)["result"]


class Machine:
    def __init__(self, home, model=False, url=""):
        self.home = home
        self.data = home / "data"
        home.mkdir(parents=True, exist_ok=True)
        shells.unmark()  # For benchmarks, which an agent may run.
        self.env = {**os.environ, **home_variables(home), "HUB_HOME": str(self.data)}
        if url:
            self.env["HUB_DATABASE_URL"] = url
        self._stack = ExitStack()
        self._portal = None
        if not model:
            self.configure('[search]\nmodel = "none"')

    def configure(self, text):
        self.data.mkdir(exist_ok=True)
        (self.data / "config.toml").write_text(text, encoding="utf-8")

    def attempt(self, *arguments, cwd=None, input="", **env):
        return subprocess.run(
            [HUB, *map(str, arguments)],
            cwd=cwd or self.home,
            env={**self.env, **env},
            input=input,
            capture_output=True,
            encoding="utf-8",
        )

    def run(self, *arguments, **options):
        done = self.attempt(*arguments, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options))

    def error(self, *arguments, **options):
        done = self.attempt(*arguments, **options)
        assert done.returncode != 0, done.stdout
        assert "Traceback" not in done.stderr, done.stderr
        return done.stderr

    def contents(self, *arguments, **options):
        return [memory["content"] for memory in self.json(*arguments, **options)["memories"]]

    def start(self, *arguments, cwd=None, **env):
        """A process that is ended with the test."""
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        process = subprocess.Popen(
            [HUB, *map(str, arguments)], cwd=cwd or self.home, env={**self.env, **env}, **pipes
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def serve(self, *arguments, **env):
        """Runs `hub serve`, and returns its address once it is up."""
        return json.loads(self.start("serve", "--json", *arguments, **env).stdout.readline())["url"]

    def wire(self, agent, *arguments, cwd=None, **env):
        return Wire(self.start("mcp", "--agent", agent, *arguments, cwd=cwd, **env))

    def stdio(self, agent, cwd=None, *arguments, era="auto", **options):
        launch = mcp.StdioServerParameters(
            command=HUB, args=["mcp", "--agent", agent, *arguments], env=self.env, cwd=cwd or self.home
        )
        errors = self._stack.enter_context(open(self.home / "relay.log", "a"))  # noqa: SIM115
        return self._connect(mcp.Client(stdio_client(launch, errlog=errors), mode=era, **options))

    def http(self, url, token, era="auto", **options):
        @asynccontextmanager
        async def connected():
            async with (
                httpx2.AsyncClient(
                    headers={"Authorization": f"Bearer {token}"}, timeout=60, **options
                ) as http,
                mcp.Client(streamable_http_client(url, http_client=http), mode=era) as client,
            ):
                yield client

        return self._connect(connected())

    def hubs(self):
        """The background hubs of this machine's data folder."""
        found = []
        for process in psutil.process_iter():
            # Under Wine, a process that is starting or ending gives an OSError.
            with suppress(psutil.Error, OSError):
                is_hub = process.cmdline()[-2:] == ["-m", "hub.server"]
                if is_hub and process.environ().get("HUB_HOME") == str(self.data):
                    found.append((process, process.ppid()))
        # On Windows, a virtual environment's python.exe runs the real one as its child.
        parents = {parent for _, parent in found}
        return [process for process, _ in found if process.pid not in parents]

    def kill_hub(self):
        hub = psutil.Process(self.json("status")["pid"])
        hub.kill()
        until(lambda: hub not in self.hubs())

    def close(self):
        self._stack.close()
        for hub in self.hubs():
            with suppress(psutil.Error, OSError):
                hub.kill()

    def _connect(self, client):
        self._portal = self._portal or self._stack.enter_context(start_blocking_portal())
        return Agent(self._portal, self._stack.enter_context(self._portal.wrap_async_context_manager(client)))


def with_fault(machine, code):
    """An environment in which each hub process runs the code first."""
    folder = machine.home / f"fault{os.urandom(2).hex()}"
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(textwrap.dedent(code))
    return {"PYTHONPATH": str(folder)}
