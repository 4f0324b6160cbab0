"""Measures sync, export and import on real hub processes. docs/measurements.md has the method.

python -m bench.sync [--sizes 1000 10000 100000]
"""

import argparse
import base64
import json
import os
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

import psutil

from hub import times
from hub.client import Client
from hub.model import Author, Entry, new_id
from hub.sync import bundle

_CHANGES = 40  # enough to include a compaction
_IDLE_SECONDS = 20
_PASSPHRASE = "benchmark"


class Cost(NamedTuple):
    wall: float
    cpu: float


class Hub:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self.configure(automatic=False)
        self.call = self.client().call
        self.process = psutil.Process(self.call("status")["pid"])

    def configure(self, *, automatic: bool) -> None:
        text = f'[search]\nmodel = "none"\n[sync]\nautomatic = {json.dumps(automatic)}\n'
        text += "[backup]\nautomatic = false\n"
        (self.folder / "config.toml").write_text(text)

    def client(self, **caller: str) -> Client:
        client = Client({"channel": "cli", **caller})
        client.folder = str(self.folder)
        return client

    def cpu(self) -> float:
        return sum(self.process.cpu_times()[:2])

    def timed(self, operation: str, **arguments: object) -> tuple[dict, Cost]:
        wall, cpu = time.perf_counter(), self.cpu()
        reply = self.call(operation, **arguments)
        return reply, Cost(time.perf_counter() - wall, self.cpu() - cpu)


@contextmanager
def running(folder: Path) -> Iterator[Hub]:
    hub = Hub(folder)
    try:
        yield hub
    finally:
        hub.call("stop")
        hub.process.wait(60)


def vocabulary() -> list[str]:
    chance = random.Random(0)
    return ["".join(chance.choices("aeioubdfgklmnprst", k=chance.randint(3, 9))) for _ in range(20_000)]


def synthetic(size: int) -> str:
    """An export of 50-word memories, whose words follow Zipf's law."""
    chance, words = random.Random(size), vocabulary()
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    author = Author(agent="bench", device="laptop", channel="stdio", auth="launch")
    texts = (" ".join(chance.choices(words, cum_weights=weights, k=50)) for _ in range(size))
    entries = (
        Entry(
            id=new_id(), subject=new_id(), slot="content", by=author, at=times.iso(), body={"content": text}
        )
        for text in texts
    )
    return base64.b64encode(bundle.seal(bundle.encode(entries), _PASSPHRASE)).decode()


def searching(hub: Hub, until: Callable[[int], bool]) -> list[tuple[float, bool]]:
    """An agent's searches, four a second: the time that each took, and whether it found anything."""
    agent, words, results = hub.client(agent="reader"), vocabulary()[50:500], []
    while not until(len(results)):
        began = time.perf_counter()
        found = agent.call("search", query=" ".join(random.sample(words, 3)))["memories"]
        results.append((time.perf_counter() - began, bool(found)))
        time.sleep(0.25)
    agent.close()
    return results


def one_change(first: Hub, second: Hub, folder: Path, number: int) -> tuple[float, float, int]:
    """The time and CPU time to publish it and to merge it, and the bytes of the files that it added."""
    before = set(folder.iterdir())
    first.call("remember", content=" ".join(random.Random(number).sample(vocabulary(), 50)))
    (_, out), (reply, back) = first.timed("sync.now"), second.timed("sync.now")
    if not reply["merged"]:
        raise SystemExit("A change did not arrive.")
    added = set(folder.iterdir()) - before
    return out.wall + back.wall, out.cpu + back.cpu, sum(path.stat().st_size for path in added)


def measure(size: int, work: Path, *, idle: bool) -> dict[str, str]:
    data, folder, rows = synthetic(size), work / "shared", {}
    with running(work / "first") as first:
        with ThreadPoolExecutor(1) as pool:
            importing = pool.submit(first.timed, "import", bundle=data, passphrase=_PASSPHRASE)
            during = searching(first, lambda _: importing.done())
        after = searching(first, lambda count: count == 8)
        export, exported = first.timed("export", passphrase=_PASSPHRASE)
        if export["count"] != size:
            raise SystemExit(f"Only {export['count']} of {size} memories were imported.")
        _, published = first.timed("sync.init", folder=str(folder))
    for name, cost in (("Import", importing.result()[1]), ("Export", exported), ("First publish", published)):
        rows[f"{name}: wall, CPU"] = f"{cost.wall:.1f} s, {cost.cpu:.1f} s"
    rows["Export's size"] = f"{len(export['bundle']) * 0.75 / 1e6:.1f} MB"
    waits = [wait * 1000 for wait, _ in during]
    rows["A search during the import: median, slowest"] = f"{median(waits):,.0f} ms, {max(waits):,.0f} ms"
    rows["Those that had results"] = f"{sum(found for _, found in during)} of {len(during)}"
    rows["A search afterwards: median"] = f"{median(wait for wait, _ in after) * 1000:.0f} ms"

    # A copy is in the state of a machine that has joined, and saves a second import.
    shutil.copytree(work / "first", work / "second", ignore=shutil.ignore_patterns("run", "backups"))
    with running(work / "first") as first, running(work / "second") as second:
        seconds, cpu, moved = zip(
            *(one_change(first, second, folder, n) for n in range(_CHANGES)), strict=True
        )
        rows["One change, time: median, mean"] = (
            f"{median(seconds) * 1000:.1f} ms, {fmean(seconds) * 1000:.1f} ms"
        )
        rows["One change, CPU: mean"] = f"{fmean(cpu) * 1000:.0f} ms"
        rows["One change, bytes: median, most"] = f"{median(moved):,.0f}, {max(moved):,}"
        if idle:
            first.configure(automatic=True)
            before = first.cpu()
            time.sleep(_IDLE_SECONDS)
            rows["Idle CPU, with automatic sync"] = f"{(first.cpu() - before) / _IDLE_SECONDS:.2%}"
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    sizes, columns = parser.parse_args().sizes, []
    # The hubs inherit these, and must touch neither the real keyring nor the usual port.
    os.environ.update(HUB_PORT="0", PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring")
    for size in sizes:
        print(f"{size:,} memories", file=sys.stderr)
        with tempfile.TemporaryDirectory() as work:
            columns.append(measure(size, Path(work), idle=size == sizes[-1]))
    print(f"| Memories | {' | '.join(f'{size:,}' for size in sizes)} |\n|---|{'---|' * len(sizes)}")
    for name in columns[-1]:
        print(f"| {name} | {' | '.join(column.get(name, '') for column in columns)} |")


if __name__ == "__main__":
    main()
