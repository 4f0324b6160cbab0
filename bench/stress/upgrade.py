"""Newer versions take over while clients of the old one keep writing."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from bench.stress.trial import Rows, Trial, injected, session, tool
from tests.support.machine import until

_CLIENTS, _UPGRADES = 8, 3
# Each process notes its start. The old install stays in place, so its clients can still start an old hub.
_VERSION = """
import sys, hub
hub.__version__ = {version!r}
if "hub.server" in sys.orig_argv:
    from hub.server import daemon
    serve = daemon._serve
    def noted(*arguments):
        with open({starts!r}, "a") as file:
            print(hub.__version__, file=file)
        serve(*arguments)
    daemon._serve = noted
"""


def run(trial: Trial) -> Rows:
    machine = trial.machine(model=True)
    starts, done, kept, waits = machine.home / "starts", threading.Event(), [], []
    versions = [f"{90 + number}.0.0" for number in range(_UPGRADES + 1)]
    installs = [injected(machine, _VERSION.format(version=one, starts=str(starts))) for one in versions]
    machine.run("start", **installs[0])
    wires = [session(machine, f"agent{number}", **installs[0]) for number in range(_CLIENTS)]

    def work(number: int) -> None:
        chance = random.Random(f"{trial.options.seed} {number}")
        while not done.wait(chance.uniform(0, 0.3)):
            began = time.monotonic()
            reply = tool(wires[number], "memory_write", content=(text := trial.note(chance)), format="json")
            waits.append(time.monotonic() - began)
            trial.check('"created"' in reply, f"a write was made twice: {reply}")
            kept.append(text)

    with ThreadPoolExecutor(_CLIENTS) as pool:
        working = [pool.submit(work, number) for number in range(_CLIENTS)]
        try:
            for install in (*installs[1:], None):
                enough = len(kept) + 3 * _CLIENTS
                until(lambda enough=enough: len(kept) > enough or any(one.done() for one in working))
                if install:
                    machine.run("remember", text := trial.note(), **install)
                    kept.append(text)
        finally:
            done.set()
        for one in working:
            one.result()
    trial.check(starts.read_text().split() == versions, f"hubs started: {starts.read_text().split()}")
    trial.whole(trial.owner(machine).call, kept, "in an upgrade")
    yield (
        f"{_UPGRADES} upgrades under {_CLIENTS} busy clients",
        f"{len(kept)} writes, no error, one restart each; the longest call took {max(waits):.1f} s",
    )
