"""What the scenarios share: scratch machines, seeded notes, and the checks."""

import argparse
import os
import random
import re
import string
import subprocess
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from hub.client import Client
from hub.errors import HubError
from tests.support.machine import Machine, Wire

Rows = Iterator[tuple[str, str]]

_SUBJECTS = ("billing", "search", "checkout", "login", "upload", "export", "queue", "cache", "gateway")
_VERBS = ("retries", "batches", "caches", "logs", "validates", "throttles", "encrypts", "streams")
_OBJECTS = ("requests", "invoices", "sessions", "images", "reports", "events", "orders", "payments")
_REASONS = (
    "because the upstream service drops connections under load",
    "since the last outage filled the disk overnight",
    "so that a deploy never blocks the customers",
    "as the auditors asked for it in spring",
    "to keep the slowest page under a second",
)


class Trial:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder = folder
        self.options = options
        self.random = random.Random(f"{options.seed} {folder.name}")
        self.failures: list[str] = []
        self.stack = ExitStack()
        self._machines = 0
        folder.mkdir()

    def machine(self, *, model: bool = False, url: str = "") -> Machine:
        self._machines += 1
        return self.stack.enter_context(closing(Machine(self.folder / str(self._machines), model, url)))

    def owner(self, machine: Machine) -> Client:
        return self.client(machine, channel="cli")

    def client(self, machine: Machine, **caller: str) -> Client:
        """It starts no hub, so that one which died cannot be replaced unseen."""
        client = Client(caller, start=False, timeout=120)
        client.folder = str(machine.data)
        return self.stack.enter_context(closing(client))

    def word(self, chance: random.Random | None = None) -> str:
        return "zq" + "".join((chance or self.random).choices(string.ascii_lowercase, k=10))

    def note(self, chance: random.Random | None = None) -> str:
        """Its last word is in no other."""
        parts = map((chance or self.random).choice, (_SUBJECTS, _VERBS, _OBJECTS, _REASONS))
        return "The {} service {} its {} {}, says {}".format(*parts, self.word(chance))

    def notes(self, count: int) -> list[str]:
        return [self.note() for _ in range(count)]

    def check(self, holds: object, otherwise: str) -> None:
        if not holds:
            self.failures.append(otherwise)
            print(f"{self.folder.name}: {otherwise}", file=sys.stderr, flush=True)

    def clear(self, what: str, message: str, cause: str) -> None:
        """The message must name the cause, and be one that was written for it."""
        vague = re.search("Traceback|unexpectedly", message) or not re.search(cause, message, re.I)
        self.check(not vague, f"{what} should say /{cause}/, but says: {message.strip()[-600:]!r}")

    def refused(self, machine: Machine, cause: str, *command: object) -> None:
        done = machine.attempt(*command)
        self.check(done.returncode, f"`hub {command[0]}` claims to have worked")
        self.clear(f"`hub {command[0]}`", done.stdout + done.stderr, cause)

    def whole(self, call: Callable[..., dict], expected: Collection[str], when: str) -> set[str]:
        """Checks the store's integrity, and that it has each text once. Returns all its texts."""
        self.check(not (damage := call("integrity")["damage"]), f"damage {when}: {damage}")
        held = contents(call)
        self.check(len(held) == len(set(held)), f"{len(held) - len(set(held))} copies {when}")
        self.check(not (lost := set(expected).difference(held)), f"{len(lost)} memories lost {when}")
        return set(held)

    def close(self) -> None:
        self.stack.close()


def contents(call: Callable[..., dict]) -> list[str]:
    found: list[str] = []
    while page := call("list", limit=5000, offset=len(found))["memories"]:
        found += [memory["content"] for memory in page]
    return found


def complaint(call: Callable[..., dict], operation: str, **arguments: object) -> str:
    """The error's text, or nothing if the call worked."""
    try:
        call(operation, **arguments)
    except HubError as error:
        return str(error)
    return ""


def session(machine: Machine, agent: str, **env: str) -> Wire:
    wire = machine.wire(agent, **env)
    wire.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": agent})
    return wire


def tool(wire: Wire, name: str, **arguments: object) -> str:
    result = wire.call(name, **arguments)
    if result["isError"]:
        raise HubError(result["content"][0]["text"])
    return result["content"][0]["text"]


def injected(machine: Machine, code: str) -> dict[str, str]:
    """An environment in which each Python process runs the code first."""
    folder = machine.home / f"injected{len(list(machine.home.glob('injected*')))}"
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": os.pathsep.join(filter(None, (str(folder), machine.env.get("PYTHONPATH"))))}


@contextmanager
def mounted(folder: Path, *how: object) -> Iterator[None]:
    subprocess.run(["mount", *map(str, how), folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)
