"""Times the dashboard's pages on a large store, against a bare search. docs/measurements.md has the method.

python -m bench.dashboard DATA_FOLDER --work FOLDER [--size N]
"""

import argparse
import json
import random
import re
import shutil
import signal
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from bench import stores
from bench.speed import _HUB, Hub, _ms, _timed
from hub import embedding, operations, times
from hub.model import Caller
from hub.vocabulary import PROGRESS_KINDS

LINKS, ABOUT, ENTITIES, EVENTS = 5000, 1000, 200, 500
TARGET = 3
_WARM_UP = 2


class Browser:
    """Signs in, and calls as the pages do."""

    def __init__(self, link: str) -> None:
        url = urlsplit(link)
        self._connection = HTTPConnection(url.netloc)
        self._connection.request("GET", f"{url.path}?{url.query}")
        page = self._connection.getresponse()
        key = re.search(r'name="key" content="([^"]+)"', page.read().decode())[1]
        self._headers = {"Cookie": page.headers["Set-Cookie"].partition(";")[0], "X-Hub-Key": key}

    def __call__(self, operation: str, /, **arguments: object) -> dict:
        body = json.dumps({"operation": operation, "arguments": arguments}).encode()
        self._connection.request("POST", "/ui/call", body, self._headers)
        reply = json.load(self._connection.getresponse())
        if "error" in reply:
            raise SystemExit(f"{operation}: {reply['error']}")
        return reply["result"]


def furnish(folder: Path, plain: Path) -> None:
    """The speed benchmark's store has no links, entities or progress, which would leave pages empty."""
    shutil.copytree(
        plain, folder, ignore=shutil.ignore_patterns("run", "stamp", "backups"), dirs_exist_ok=True
    )
    chance = random.Random(0)
    with closing(operations.Hub(str(folder))) as hub:

        def run(operation: str, agent: str = "owner", **arguments: object) -> dict:
            caller = Caller(agent, "cli", "owner" if agent == "owner" else "launch", "")
            return operations.run(hub, caller, operation, arguments)

        notes = [{"content": f"Check {n} passed", "entity": f"Service {n % ENTITIES}"} for n in range(ABOUT)]
        for n in range(10):
            run("upload", f"agent{n}", items=notes[n::10], project=f"project{n}")
        ids = [one["id"] for one in run("list", limit=2 * ABOUT)["memories"]]
        for _ in range(LINKS // 500):
            run(
                "link",
                links=[dict(zip(("from", "to"), chance.sample(ids, 2), strict=True)) for _ in range(500)],
            )
        for n in range(EVENTS):
            at = times.iso(time.time() - chance.uniform(0, 80) * times.DAY)
            run("progress.add", kind=chance.choice(PROGRESS_KINDS), content=f"Step {n}", at=at)


def pages(call: Browser, size: int) -> dict[str, tuple[bool, Callable[[str], object]]]:
    """For each page, whether the target holds for it, and its requests given a query."""
    centre = call("list", entity="Service 1", limit=1)["memories"][0]["id"]

    def each(*names: str) -> list[dict]:
        return [call(operation) for operation in names]

    def progress(_: str) -> object:
        return call("progress.summary", since="84d"), call("progress", since="84d", limit=8)

    return {
        "Search": (True, lambda query: call("search", query=query, limit=26)),
        "List": (True, lambda _: call("list", limit=25)),
        "List of one project": (True, lambda _: call("list", limit=25, project="project3")),
        "List, halfway through": (True, lambda _: call("list", limit=25, offset=size // 2)),
        "List, most trusted first": (True, lambda _: call("list", limit=25, sort="confidence")),
        "The filters' choices": (False, lambda _: call("overview")),
        "Graph, 60 nearest": (False, lambda _: call("graph", id=centre, depth=2, limit=60)),
        "Graph, newest links": (False, lambda _: call("graph.recent", limit=60)),
        "Inbox": (False, lambda _: call("inbox")),
        "Inbox's count": (False, lambda _: call("inbox", brief=True)),
        "Agents": (False, lambda _: each("permissions.grid", "agents", "token.list")),
        "Entities": (False, lambda _: call("entities", limit=5000)),
        "Progress": (False, progress),
        "Archive": (False, lambda _: call("list", limit=25, only_inactive=True)),
        "Activity": (False, lambda _: call("log", limit=50, browsing=False)),
        "Status": (False, lambda _: each("status", "agents", "sync.status", "backup.list")),
    }


def measure(hub: Hub, queries: list[str], size: int, rounds: int) -> None:
    with hub.connect() as client:
        call = Browser(json.loads(hub.run(_HUB, "ui", "--no-open", "--json"))["url"])
        print("| Page | Time | Times the bare search | Target |\n|---|--:|--:|---|")
        for name, (has_target, load) in pages(call, size).items():
            count = _WARM_UP + (rounds if has_target else max(3, rounds // 8))
            turns = [(_timed(hub.search, client, one)[0], _timed(load, one)[0]) for one in queries[:count]]
            bare, page = map(median, zip(*turns[_WARM_UP:], strict=True))
            if name == "Search":
                print(f"| Bare search at {size:,} | {_ms(bare)} | | |")
            verdict = f"at most {TARGET}: {'met' if page <= TARGET * bare else '**missed**'}"
            ratio = f"{page / bare:.1f} | {verdict}" if has_target else "|"
            print(f"| {name} | {_ms(page)} | {ratio} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that bench/datasets.py describes")
    parser.add_argument("--work", type=Path, required=True, help="keeps the stores, as for bench.speed")
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--calls", type=int, default=60, help="for each median that has a target")
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the hub is stopped
    embedding.files.locate(embedding.DEFAULT_MODEL)
    work = args.work.resolve()
    plain = stores.hub_store(work, stores.texts(args.data), args.size)
    stamp = stores.digest([(plain / "stamp").read_text(), str((LINKS, ABOUT, ENTITIES, EVENTS))])
    data = stores.prepared(work / f"dashboard-{args.size}", stamp, lambda folder: furnish(folder, plain))
    with tempfile.TemporaryDirectory() as home:
        hub = Hub(data, Path(home))
        try:
            hub.start()
            measure(hub, stores.queries(args.data), args.size, args.calls)
        finally:
            hub.run(_HUB, "stop")


if __name__ == "__main__":
    main()
