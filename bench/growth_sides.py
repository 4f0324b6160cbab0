"""The two sides of the growth benchmark: a hub of the usual size, and one with ten times as much of all."""

import ctypes
import itertools
import random
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import psutil

from bench.speed import Hub
from hub import times
from hub.client import Client

# At the usual size.
MEMORIES, LINKS, CORRECTIONS, FEEDBACK, EVENTS, COMMITS, CHARACTERS = 1000, 20, 20, 10, 300, 3000, 9000
AGENT = "codex"


class Cost(NamedTuple):
    wall: float
    cpu: float
    # Of git. The system counts it in ticks, so only its mean tells anything.
    children: float


class Side:
    """A hub, and calls to it. Each project is a repository in the hub's home."""

    def __init__(self, hub: Hub, scale: int, texts: list[str], queries: list[str]) -> None:
        self.hub, self.scale = hub, scale
        self.project = "shop"
        self.costs: list[Cost] = []
        self.measured: set[str] = set()
        self.texts, self._queries, self._numbers = texts, itertools.cycle(queries), itertools.count()
        self._client = Client({}, start=False)
        self._client.folder = hub.env["HUB_HOME"]
        self._process = psutil.Process(hub.status()["pid"])
        self._clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self._process.pid, ctypes.byref(self._clock))

    @property
    def folder(self) -> Path:
        return self.hub.home / self.project

    def owner(self, operation: str, /, **arguments: object) -> dict:
        return self._call({}, operation, arguments)

    def agent(self, operation: str, by: str = AGENT, of: str = "", /, **arguments: object) -> dict:
        return self._call({"agent": by, "channel": "stdio", "session": of}, operation, arguments)

    def timed(self, caller: Callable, operation: str, /, *who: str, **arguments: object) -> dict:
        self.measured.add(operation)
        before = self._spent()
        reply = caller(operation, *who, **arguments)
        self.costs.append(Cost(*(now - then for now, then in zip(self._spent(), before, strict=True))))
        return reply

    def unique(self) -> str:
        return f"n{next(self._numbers)}x{int(time.time()) % 10**6}"

    def query(self) -> str:
        return next(self._queries)

    def text(self) -> str:
        return f"{self.query()} ({self.unique()})"

    def fresh(self, by: str = AGENT, **more: object) -> str:
        return self.agent("remember", by, content=self.text(), **more)["id"]

    def tagged(self, tag: str, limit: int = 1) -> list[str]:
        return [one["id"] for one in self.owner("list", tags=[tag], limit=limit)["memories"]]

    def git(self, *words: str, given: str = "") -> None:
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "gc.auto=0", *words]
        subprocess.run(command, cwd=self.folder, env=self.hub.env, input=given.encode(), check=True)

    def commit(self) -> None:
        self.git("commit", "-q", "--allow-empty", "-m", f"Work on {self.unique()}")

    def settle(self) -> None:
        """Until nothing runs in the background."""
        self.owner("distil")
        while (status := self.owner("status"))["model"]["pending"] or status["past"]["pending"]:
            time.sleep(0.3)

    def rest(self) -> None:
        """What an earlier call left to the background must not be charged to the next."""
        for _ in range(100):
            before = self._spent()
            time.sleep(0.03)
            if self._spent().cpu - before.cpu < 0.001:
                return

    def _call(self, caller: dict, operation: str, arguments: dict) -> dict:
        self._client.caller = {"channel": "cli", **caller, "directory": str(self.folder)}
        return self._client.call(operation, **arguments)

    def _spent(self) -> Cost:
        children = sum(self._process.cpu_times()[2:4])
        return Cost(time.perf_counter(), time.clock_gettime(self._clock.value), children)


def furnish(side: Side) -> None:
    """The plain store has only texts. Each project but `shop` grows in one respect."""
    for project, fill in {"shop": _shop, "long": _long, "old": _old, "wordy": _wordy}.items():
        side.project = project
        side.folder.mkdir()
        side.git("init", "-q", "-b", "main")
        side.git("remote", "add", "origin", f"https://example.org/acme/{project}")
        _add_commits(side, 20, start=True)
        fill(side)
    side.settle()


def told(side: Side, turns: int) -> list[dict]:
    """A transcript's events."""
    texts = (side.text() for _ in range(2 * turns))
    return [
        {"id": f"e{at}", "at": time.time() - 3600 + at, "kind": ("prompt", "reply")[at % 2], "text": text}
        for at, text in enumerate(texts)
    ]


def _shop(side: Side) -> None:
    scale, chance = side.scale, random.Random(0)

    def upload(count: int, item: Callable[[int], dict]) -> list[str]:
        reply = side.agent("upload", items=[item(at) for at in range(count * scale)])
        return [one["id"] for one in reply["results"]]

    rule = {"type": "guideline"}
    upload(25, lambda at: {**rule, "content": f"Keep area {at} free of prints", "files": [f"area{at}/**"]})
    upload(25, lambda at: {**rule, "content": f"Run job {at} from the top", "commands": [f"make job{at}"]})
    guarded = upload(3, lambda at: {**rule, "content": f"Ask before stage {at}", "commands": [f"ship s{at}"]})
    side.owner("guard", ids=guarded)
    side.owner("share", ids=upload(3, lambda at: {**rule, "content": f"Team {at} reviews its own changes"}))
    upload(3, lambda at: {"content": f"My appointment {at} is at the dentist", "private": True})
    about = upload(50, lambda at: {"content": f"Check {at} passed", "entity": f"Service {at // 5}"})
    pairs = [dict(zip(("from", "to"), chance.sample(about, 2), strict=True)) for _ in range(50 * scale)]
    side.owner("link", links=pairs)
    for at in range(5 * scale):
        ago = times.iso(time.time() - chance.uniform(0, 80) * times.DAY)
        side.agent("progress.add", kind="advanced", content=f"Step {at} is done", at=ago)
    for number in range(3 * scale):
        side.agent("hook", AGENT, f"s{number}", kind="start")
        _work(side, f"s{number}", 20)
        side.owner("past.session", agent="gemini", session=f"t{number}", events=told(side, 8), project=".")
    side.owner("permissions.set", agent="intern", level="propose")
    for _ in range(5):
        side.fresh("intern")
    (side.folder / "AGENTS.md").write_text("".join(f"- Name module {at} in lower case\n" for at in range(10)))
    (side.folder / "guide.md").write_text("".join(f"# Part {at}\n\n{side.text()}\n\n" for at in range(5)))
    side.owner("import.files", files=[rules_file(side)])
    side.agent("documents.index", path="guide.md")


def rules_file(side: Side) -> dict:
    return {"path": str(side.folder / "AGENTS.md"), "name": "AGENTS.md", "is_rules": True}


def _long(side: Side) -> None:
    """One memory with many links, one with many corrections, one much rated, and one long session."""
    linked, corrected, rated = (side.fresh(tags=[tag]) for tag in ("linked", "corrected", "rated"))
    items = [{"content": f"Part {at} of the plan", "tags": ["part"]} for at in range(LINKS * side.scale)]
    targets = side.agent("upload", items=items)["results"]
    side.agent("link", links=[{"from": linked, "to": one["id"]} for one in targets])
    for at in range(CORRECTIONS * side.scale):
        side.agent("correct", id=corrected, content=f"The walrus limit is {at}")
    for at in range(FEEDBACK * side.scale):
        side.agent("useful", ids=[rated], reason=f"It helped with task {at}")
    _work(side, "long", EVENTS * side.scale)


def _old(side: Side) -> None:
    """Ten memories name files that went long ago."""
    for at in range(10):
        side.fresh(files=[f"src/part{at}.py"], tags=["gone"])
    side.git("rm", "-q", *(f"src/part{at}.py" for at in range(10)))
    side.commit()
    _add_commits(side, COMMITS * side.scale)


def _wordy(side: Side) -> None:
    length = CHARACTERS * side.scale
    whole = " ".join(side.texts[: 4 * length // 50])
    for at in range(4):
        side.agent("remember", content=whole[at * length : (at + 1) * length], tags=["wordy"])


def _work(side: Side, session: str, events: int) -> None:
    """Turns of twenty events. The prompts and replies are no rules, so nothing is distilled."""
    for at in range(events):
        step = {"kind": "shell", "command": f"make job{at}", "output": "compiled\n" * 40, "failed": False}
        if at % 20 in (0, 19):
            step = {"kind": "reply" if at % 20 else "prompt", "text": f"This is about step {at} of the work."}
        elif at % 5 == 0:
            step = {"kind": "tool", "text": "Edit", "files": [f"area{at % 25}/main.py"]}
        side.agent("hook", AGENT, session, delivery=str(at), wait=60 * (events <= 20), **step)


def _add_commits(side: Side, count: int, *, start: bool = False) -> None:
    """The first twenty make twenty files, and later ones change the last ten in turn."""
    stream = []
    for at in range(count):
        text, file = f"{side.project} {at}\n", at if start else 10 + at % 10
        parent = "" if at or start else "from refs/heads/main^0\n"
        stream.append(
            f"commit refs/heads/main\ncommitter a <a@example.org> {int(time.time()) - count + at} +0000\n"
            f"data {len(text)}\n{text}{parent}M 644 inline src/part{file}.py\ndata {len(text)}\n{text}\n"
        )
    side.git("fast-import", "--quiet", given="".join(stream))
    side.git("reset", "-q", "--hard")
