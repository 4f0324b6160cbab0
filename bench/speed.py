"""Times the hub beside mcp-memory-service, over MCP stdio. Linux only. docs/measurements.md has the method.

python -m bench.speed DATA_FOLDER --work FOLDER [--only calls spawn ...] [--prepare] [--write-docs]
"""

import argparse
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

import psutil
from huggingface_hub.constants import HF_HUB_CACHE

from bench import datasets, peer, recall, report, stores
from bench.peer import Peer
from bench.stdio import Connection, megabytes
from hub import embedding

_HUB = str(Path(sysconfig.get_path("scripts")) / "hub")
_WARM_UP, _ROUND = 10, 25


class Row(NamedTuple):
    measure: str
    ours: str
    beside: str = ""
    figure: str = ""
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        return f"| {' | '.join(self[:-1])} | { {True: 'met', False: '**missed**', None: ''}[self.met] } |"


class Hub:
    def __init__(self, data: Path, home: Path) -> None:
        self.home = home
        self.env = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": str(home), "HUB_HOME": str(data)}
        self.env |= {"HF_HUB_CACHE": HF_HUB_CACHE, "HUB_PORT": "0"}

    def run(self, *command: str) -> str:
        done = subprocess.run(command, cwd=self.home, env=self.env, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stderr or done.stdout)
        return done.stdout

    def status(self) -> dict:
        return json.loads(self.run(_HUB, "status", "--json"))

    def start(self) -> None:
        self.run(_HUB, "start")
        while (model := self.status()["model"])["state"] != "ready" or model["pending"]:
            if model["problem"]:
                raise SystemExit(model["problem"])
            time.sleep(0.2)

    def connect(self, agent: str = "bench") -> Connection:
        return Connection([_HUB, "mcp", "--agent", agent], self.home, self.env)

    def search(self, client: Connection, query: str) -> str:
        return client.call("memory_search", query=query, limit=10)

    def write(self, client: Connection, text: str) -> str:
        return client.call("memory_write", content=text)


class Bench:
    """Each public method is a part. It starts from fresh copies of the small stores."""

    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._texts, self._queries = stores.texts(args.data), stores.queries(args.data)
        self._small = args.sizes[0]
        self._unseen = self._texts[self._small :]

    def calls(self) -> Iterator[Row]:
        with self._hub() as hub, self._peer() as other, hub.connect() as ours, other.connect() as theirs:
            searches = [partial(hub.search, ours), partial(other.search, theirs)]
            times = _in_turns(searches, self._queries[: _WARM_UP + self._args.calls])
            yield _faster(f"Search p50 at {self._small:,}", *times, 4)
            writes = [partial(hub.write, ours), partial(other.write, theirs)]
            times = _in_turns(writes, self._unseen[: _WARM_UP + self._args.calls // 2], kept=bool)
            yield _faster(f"Write p50 at {self._small:,}", *times, 4)
            found = 0
            for text in self._unseen[-20:]:
                id = json.loads(ours.call("memory_write", content=text, format="json"))["id"]
                found += id in ours.call("memory_search", query=text[:200], format="json")
            yield Row("Writes found by the next search", f"{found} of 20", target="all", met=found == 20)

    def spawn(self) -> Iterator[Row]:
        up, down, first, theirs, their_first = [], [], [], [], []
        with self._hub() as hub, self._peer() as other:
            for query in self._queries[:5]:
                for _ in range(3):
                    with hub.connect() as client:
                        up.append(client.seconds_to_tools)
                hub.run(_HUB, "stop")
                for server, listed, answered in ((hub, down, first), (other, theirs, their_first)):
                    with server.connect() as client:
                        listed.append(client.seconds_to_tools)
                        answered.append(client.seconds_to_tools + _timed(server.search, client, query)[0])
        yield _faster("Spawn to tool list, hub up", median(up), median(theirs), 15)
        yield _faster("Spawn to tool list, hub down", median(down), median(theirs), 15)
        yield Row("Spawn to first search, hub down", _ms(median(first)), f"peer {_ms(median(their_first))}")

    def memory(self) -> Iterator[Row]:
        totals = []
        with self._hub() as hub, self._peer() as other:
            for server, shared in ((hub, [hub.status()["pid"]]), (other, [])):
                with ExitStack() as stack:
                    clients = [stack.enter_context(server.connect()) for _ in range(5)]
                    for at, client in enumerate(clients * 10):
                        server.search(client, self._queries[at])
                        if at < len(clients):
                            server.write(client, self._unseen[at])
                    totals.append(megabytes([*shared, *(client.process.pid for client in clients)]))
        ours, theirs = totals
        share = ours / theirs
        figures = f"{ours:,.0f} MB", f"peer {theirs:,.0f} MB", f"{share:.2f} of it"
        yield Row("Total RSS with five clients", *figures, "at most 0.25", share <= 0.25)

    def scale(self) -> Iterator[Row]:
        sizes = self._args.sizes
        with ExitStack() as stack:
            hubs = [stack.enter_context(self._hub(size)) for size in sizes]
            searches = [partial(hub.search, stack.enter_context(hub.connect())) for hub in hubs]
            base, *times = _in_turns(searches, self._queries[: _WARM_UP + self._args.calls])
            middle, large = (megabytes([hub.status()["pid"]]) for hub in hubs[1:])
        for size, seconds, most in zip(sizes[1:], times, (2, 6), strict=True):
            row = _within(f"Search p50 at {size:,}", seconds, "", base, most)
            # The manual has one time for the smallest store, which is that beside the peer.
            yield row._replace(beside=f"{sizes[0]:,}, under the same load")
        yield Row(f"Hub RSS at {sizes[1]:,}", f"{middle:.0f} MB")
        yield Row(f"Hub RSS at {sizes[2]:,}", f"{large:.0f} MB", target="under 600 MB", met=large < 600)

    def bulk(self) -> Iterator[Row]:
        texts = self._unseen[: 2 * self._small]
        model = embedding.load(embedding.DEFAULT_MODEL)
        model.embed(self._texts[:_WARM_UP])
        bare = _timed(model.embed, texts)[0]
        waits, queries = [], itertools.cycle(self._queries)
        with self._hub() as hub, hub.connect() as client:
            hub.search(client, next(queries))
            (hub.home / "notes.jsonl").write_text("\n".join(json.dumps({"content": one}) for one in texts))
            command, began = [_HUB, "import", "notes.jsonl"], time.perf_counter()
            with subprocess.Popen(command, cwd=hub.home, env=hub.env, stdout=subprocess.DEVNULL) as importing:
                while importing.poll() is None:
                    waits.append(_timed(hub.search, client, next(queries))[0])
                    time.sleep(0.2)
            seconds = time.perf_counter() - began
            if importing.returncode or hub.status()["model"]["pending"]:
                raise SystemExit("The import did not finish.")
        yield _within(
            f"Import of {len(texts):,}, until all have vectors", seconds, "bare embedding", bare, 1.5
        )
        yield Row(
            "Another agent's searches meanwhile, p50 / slowest", f"{_ms(median(waits))} / {_ms(max(waits))}"
        )

    def cli(self) -> Iterator[Row]:
        with self._hub() as hub:
            commands = [
                partial(hub.run, _HUB, "recall", "--"),
                partial(hub.run, sys.executable, "-c", "pass"),
            ]
            ours, bare = _in_turns(commands, self._queries[: _WARM_UP + 50])
        yield _within("`hub recall`, whole process", ours, "`python -c pass`", bare, 8)

    def idle(self) -> Iterator[Row]:
        seconds = self._args.idle
        with self._hub() as hub, hub.connect() as client:
            hub.search(client, self._queries[0])
            processes = [psutil.Process(hub.status()["pid"]), psutil.Process(client.process.pid)]
            time.sleep(2)
            before = sum(sum(process.cpu_times()[:2]) for process in processes)
            time.sleep(seconds)
            used = sum(sum(process.cpu_times()[:2]) for process in processes) - before
        figures = _ms(used), "", f"{used / seconds:.2%} of a core"
        yield Row(f"CPU time in {seconds} idle seconds", *figures, "under 0.1%", used / seconds < 0.001)

    def quality(self) -> Iterator[Row]:
        """The peer's side of bench/recall.py. It is slow, so it runs only when named."""
        for name, load, score in (
            ("LoCoMo turn recall@10", datasets.locomo, recall.turn_recall),
            ("DevMemBench hit@1", datasets.devmembench, recall.first_hit),
        ):
            scores = []
            for store in load(self._args.data):
                with tempfile.TemporaryDirectory() as home:
                    other = Peer(self._args.peer, Path(home))
                    memories = {memory.content: memory for memory in store.memories}
                    stored = other.fill(list(memories))
                    with other.connect() as client:
                        for question in store.questions:
                            hits = [memories[stored[hit]] for hit in other.search(client, question.text)]
                            scores.append(score(question, hits))
            yield Row(f"{name}, {len(scores)} questions", "", f"peer {fmean(scores):.3f}")

    def prepare(self, parts: list[str]) -> None:
        for size in self._args.sizes if "scale" in parts else [self._small]:
            stores.hub_store(self._args.work, self._texts, size)
        if {"calls", "spawn", "memory"}.intersection(parts):
            self._peer_store()

    def _peer_store(self) -> Path:
        texts = self._texts[: self._small]
        stamp = stores.digest([peer.version(self._args.peer), *texts])
        folder = self._args.work / f"peer-{self._small}"
        return stores.prepared(folder, stamp, lambda home: Peer(self._args.peer, home).fill(texts))

    @contextmanager
    def _peer(self) -> Iterator[Peer]:
        with tempfile.TemporaryDirectory() as scratch:
            yield Peer(
                self._args.peer, shutil.copytree(self._peer_store(), Path(scratch, "home"), symlinks=True)
            )

    @contextmanager
    def _hub(self, size: int | None = None) -> Iterator[Hub]:
        """With a size, the prepared store itself, which is for searching only."""
        data = stores.hub_store(self._args.work, self._texts, size or self._small)
        with tempfile.TemporaryDirectory() as scratch:
            if size is None:
                data = shutil.copytree(data, Path(scratch, "data"), ignore=shutil.ignore_patterns("run"))
            hub = Hub(data, Path(scratch))
            try:
                hub.start()
                yield hub
            finally:
                hub.run(_HUB, "stop")


PARTS = ["calls", "spawn", "memory", "scale", "bulk", "cli", "idle"]


def _timed(action: Callable, *arguments: object) -> tuple[float, object]:
    began = time.perf_counter()
    result = action(*arguments)
    return time.perf_counter() - began, result


def _in_turns(actions: list[Callable], inputs: list[str], kept: Callable = lambda _: True) -> list[float]:
    """Each action's median time. They take turns, so that the machine's drift falls on all alike."""
    times: list[list[float]] = [[] for _ in actions]
    for action, one in itertools.product(actions, inputs[:_WARM_UP]):
        action(one)
    for start in range(_WARM_UP, len(inputs), _ROUND):
        for action, own in zip(actions, times, strict=True):
            done = [_timed(action, one) for one in inputs[start : start + _ROUND]]
            own += [seconds for seconds, result in done if kept(result)]
    return [median(own) for own in times]


def _ms(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 5 else f"{seconds * 1000:,.{int(seconds < 0.1)}f} ms"


def _faster(measure: str, ours: float, theirs: float, least: float) -> Row:
    figures = _ms(ours), f"peer {_ms(theirs)}", f"{theirs / ours:.1f} times faster"
    return Row(measure, *figures, f"at least {least}", theirs / ours >= least)


def _within(measure: str, ours: float, name: str, base: float, most: float) -> Row:
    figures = _ms(ours), f"{name} {_ms(base)}", f"{ours / base:.2f} times as long"
    return Row(measure, *figures, f"at most {most}", ours / base <= most)


def _arguments() -> argparse.Namespace:
    def folder(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=folder, help="the folder that bench/datasets.py describes")
    parser.add_argument("--work", type=folder, required=True, help="keeps the prepared stores")
    parser.add_argument(
        "--peer", type=folder, help="the peer's environment (default: made in the work folder)"
    )
    parser.add_argument("--peer-python", default="/usr/bin/python3", help="one that loads SQLite extensions")
    parser.add_argument("--only", nargs="+", choices=[*PARTS, "quality"], default=PARTS)
    parser.add_argument("--sizes", nargs=3, type=int, default=[1_000, 10_000, 100_000], metavar="N")
    parser.add_argument("--calls", type=int, default=200, help="searches for each median")
    parser.add_argument("--idle", type=int, default=30, metavar="SECONDS")
    parser.add_argument("--prepare", action="store_true", help="build the stores, and measure nothing")
    parser.add_argument("--write-docs", action="store_true", help="put the figures in docs/measurements.md")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    args.peer = args.peer or args.work / "peer"
    if args.write_docs and not set(PARTS) <= set(args.only):
        parser.error("--write-docs replaces the whole table, so it needs every part")
    if not (shutil.which("unshare") and shutil.which("ip")):
        parser.error("it needs Linux's `unshare` and `ip`, to cut the peer off from the network")
    return args


def main() -> None:
    args = _arguments()
    if not args.isolated:
        args.work.mkdir(parents=True, exist_ok=True)
        embedding.files.locate(embedding.DEFAULT_MODEL)
        peer.install(args.peer, args.peer_python)
        unshare = ["unshare", "--net", *(["--map-root-user"] if os.getuid() else [])]
        again = [sys.executable, "-m", "bench.speed", *sys.argv[1:], "--isolated"]
        os.execvp("unshare", [*unshare, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *again])
    if any(status.isup and name != "lo" for name, status in psutil.net_if_stats().items()):
        raise SystemExit("This network namespace has more than loopback.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the hubs are stopped
    bench = Bench(args)
    bench.prepare(args.only)
    if args.prepare:
        return
    setting = f"{report.machine()} The peer is {peer.NAME} {peer.version(args.peer)}.\n"
    print(setting, "| Measure | hub | Beside | Figure | Target | |\n|---|--:|--:|--:|--:|---|", sep="\n")
    # The manual gives figures. Targets are for whoever runs this.
    lines = [setting, "| Measure | hub | Beside | Figure |\n|---|--:|--:|--:|"]
    for part in args.only:
        for row in getattr(bench, part)():
            lines.append(f"| {' | '.join(row[:4])} |")
            print(row, flush=True)
    if args.write_docs:
        report.write("measurements.md", "speed", lines)


if __name__ == "__main__":
    main()
