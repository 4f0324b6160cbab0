"""Many mixed calls with the real model, while the hub's memory, threads and file handles are sampled."""

import json
import random
import statistics
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil

from bench.stress.trial import Rows, Trial, session, tool
from hub.client import Client
from tests.support.machine import Machine, repository

_CLIENTS, _SAMPLES = 3, 40
# Each client forgets its oldest memory past this many, so that growth is a leak and not a larger store.
_LIVE = 300
_MIX = {"search": 27, "write": 15, "get": 12, "hook": 12, "list": 6, "context": 5, "correct": 5, "rate": 4}
_MIX |= {"action": 8, "past": 4, "guard": 2}
_CEILING_MB = 400
# What the last quarter may add to the third.
_SLACK = {"MB": 8, "threads": 2, "file handles": 4}


class _Agent:
    def __init__(self, trial: Trial, machine: Machine, number: int) -> None:
        self._trial, self._machine, self._name = trial, machine, f"agent{number}"
        self._chance = random.Random(f"{trial.options.seed} {number}")
        self._wire = session(machine, self._name)
        self._ids: deque[str] = deque()
        self.kept: dict[str, str] = {}

    def work(self, calls: int) -> None:
        """In a new session, since sessions that come and go are what would leak threads and handles."""
        self._wire.process.stdin.close()
        self._wire.process.wait()
        self._wire = session(self._machine, self._name)
        for kind in self._chance.choices(list(_MIX), list(_MIX.values()), k=calls):
            self._call(kind if self._ids else "write")

    def _call(self, kind: str) -> None:
        wire, text = self._wire, self._trial.note(self._chance)
        id = self._chance.choice(self._ids) if self._ids else ""
        file = f"src/{self._chance.randrange(_LIVE)}.py"
        match kind:
            case "write" if len(self._ids) >= _LIVE:
                tool(wire, "memory_forget", ids=[id := self._ids.popleft()])
                del self.kept[id]
            case "write":
                saved = tool(wire, "memory_write", content=text, format="json", files=[file])
                self._ids.append(json.loads(saved)["id"])
                self.kept[self._ids[-1]] = text
            case "correct":
                tool(wire, "memory_correct", id=id, content=text)
                self.kept[id] = text
            case "search" | "context":
                tool(wire, f"memory_{kind}", query=text)
            case "get":
                self._trial.check(self.kept[id] in tool(wire, "memory_get", ids=[id]), "a memory is wrong")
            case "list":
                tool(wire, "memory_list", offset=self._chance.randrange(100))
            case "rate":
                tool(wire, "memory_feedback", action="useful", ids=[id])
            case "past":
                tool(wire, "memory_search", query=text, **{"in": ["sessions"]})
            case "hook":
                self._hook(kind=self._chance.choice(("prompt", "shell")), text=text, command="make")
            case "action":
                self._hook(kind=self._chance.choice(("before", "tool")), text="Edit", files=[file])
            case "guard":
                self._send({"channel": "cli"}, self._chance.choice(("guard", "unguard")), ids=[id])

    def _hook(self, **arguments: object) -> None:
        caller = {"agent": self._name, "channel": "hook", "session": str(self._wire.process.pid)}
        self._send(caller, "hook", **arguments)

    def _send(self, caller: dict, operation: str, **arguments: object) -> None:
        with closing(Client({**caller, "directory": str(self._machine.home)}, start=False)) as client:
            client.folder = str(self._machine.data)
            client.call(operation, **arguments)


def run(trial: Trial) -> Rows:
    machine = trial.machine(model=True)
    machine.home = repository(machine.home / "shop")
    hub = psutil.Process(machine.json("start")["pid"])
    agents = [_Agent(trial, machine, number) for number in range(_CLIENTS)]
    each = -(-trial.options.calls // (_SAMPLES * _CLIENTS))
    samples = []
    with ThreadPoolExecutor(_CLIENTS) as pool:
        for _ in range(_SAMPLES):
            list(pool.map(lambda agent: agent.work(each), agents))
            memory = hub.memory_full_info()
            used = (memory.rss + getattr(memory, "swap", 0)) / 1e6
            samples.append({"MB": used, "threads": hub.num_threads(), "file handles": hub.num_fds()})
    kept = [text for agent in agents for text in agent.kept.values()]
    trial.whole(trial.owner(machine).call, kept, "in the soak")
    log = (machine.data / "hub.log").read_text()
    trial.check(not log, f"the hub logged: {log[-1000:]}")
    trial.check(max(one["MB"] for one in samples) < _CEILING_MB, f"the hub passed {_CEILING_MB} MB")
    figures = []
    for name, slack in _SLACK.items():
        values, step = [one[name] for one in samples], _SAMPLES // 4
        quarters = [statistics.median(values[at : at + step]) for at in range(0, _SAMPLES, step)]
        figures.append(f"{', '.join(f'{one:.0f}' for one in quarters)} {name}")
        trial.check(quarters[3] - quarters[2] <= slack, f"still growing: {figures[-1]}")
    yield f"Soak of {each * _SAMPLES * _CLIENTS:,} calls", f"no error; by quarter: {'; '.join(figures)}"
