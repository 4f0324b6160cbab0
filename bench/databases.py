"""Times search and write on SQLite and PostgreSQL, side by side. docs/measurements.md has the method.

source .ci/setup/postgres.sh; python -m bench.databases DATA_FOLDER --work FOLDER [--size N] [--write-docs]
"""

import argparse
import os
import re
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import psycopg

from bench import report, stores
from bench.speed import _HUB, Hub, _ms, _timed
from bench.stdio import megabytes
from hub.store import Store, tables
from hub.store.columns import vector_text
from hub.store.postgres import dialect
from tests.support.postgres import Postgres

_WARM_UP, _ROUND, _CLIENTS = 10, 25, 8
_KEYWORD_INDEX = "SELECT pg_get_indexdef('ix_keywords_terms'::regclass)"


def _copy_rows(source: Path, folder: Path, url: str) -> None:
    """The same rows and vectors on both sides, far sooner than an import would give them."""
    folder.mkdir()
    Store(str(folder), url).close()
    with (
        closing(Store(str(source))) as store,
        store.database.shared.read() as rows,
        psycopg.connect(url, autocommit=True) as target,
    ):
        dialect.adapt(target)
        (index,) = target.execute(_KEYWORD_INDEX).fetchone()
        target.execute("DROP INDEX ix_keywords_terms")
        for table in tables.Shared.metadata.sorted_tables:
            names = ", ".join(f'"{column.name}"' for column in table.columns)
            with target.cursor().copy(f"COPY {table.name} ({names}) FROM STDIN") as copy:
                for row in rows.execute(table.select()).mappings():
                    copy.write_row(
                        [vector_text(one) if name == "vector" else one for name, one in row.items()]
                    )
            if (key := table.autoincrement_column) is not None:
                sequence = f"pg_get_serial_sequence('{table.name}', '{key.name}')"
                target.execute(f"SELECT setval({sequence}, max({key.name})) FROM {table.name}")
        target.execute(index)
        target.execute("VACUUM ANALYZE")


def _in_turns(actions: list[Callable], inputs: list[str]) -> list[np.ndarray]:
    """Each one's p50 and p95. They take turns, so that the machine's drift falls on both alike."""
    times: list[list[float]] = [[] for _ in actions]
    for start in range(0, len(inputs), _ROUND):
        for action, own in zip(actions, times, strict=True):
            own += [_timed(action, one)[0] for one in inputs[start : start + _ROUND]]
    return [np.percentile(own[_WARM_UP:], [50, 95]) for own in times]


def _both(times: np.ndarray) -> str:
    return " / ".join(map(_ms, times))


def _rate(hub: Hub, action: Callable, inputs: list[str]) -> str:
    with ExitStack() as stack, ThreadPoolExecutor(_CLIENTS) as pool:
        clients = [stack.enter_context(hub.connect(f"bench{at}")) for at in range(_CLIENTS)]
        began = time.perf_counter()
        list(pool.map(lambda at: [action(clients[at], one) for one in inputs[at::_CLIENTS]], range(_CLIENTS)))
        return f"{len(inputs) / (time.perf_counter() - began):.0f}"


def _first_search(hub: Hub, query: str) -> None:
    hub.start()
    with hub.connect() as client:
        hub.search(client, query)


def _erase(hub: Hub) -> str:
    id = hub.run(_HUB, "remember", "--json", "A note that is to be erased")
    seconds, reply = _timed(hub.run, _HUB, "erase", re.search(r'"id": ?"(\w+)"', id)[1], "--yes", "--json")
    return "pending" if '"pending"' in reply else _ms(seconds)


def _rows(hubs: list[Hub], server: Postgres, texts: list[str], queries: list[str]) -> Iterator[tuple]:
    yield "Start to first search", *(_ms(_timed(_first_search, hub, queries[0])[0]) for hub in hubs)
    about = [hub.status() for hub in hubs]
    yield "Engine", *(one["database"]["engine"] for one in about)
    yield "Memories", *(f"{one['memories']:,}" for one in about)
    yield "Database size", *(f"{one['database']['bytes'] / 1e6:,.0f} MB" for one in about)
    with ExitStack() as stack:
        pairs = [(hub, stack.enter_context(hub.connect())) for hub in hubs]
        sqlite, postgres = _in_turns([partial(hub.search, one) for hub, one in pairs], queries)
        yield "Search, p50 / p95", "[See above](#beside-a-peer)", _both(postgres)
        yield "Search p50, beside SQLite in this run", "", f"{postgres[0] / sqlite[0]:.1f} times as long"
        writes = _in_turns([partial(hub.write, one) for hub, one in pairs], texts[::2])
        yield "Write, p50 / p95", *map(_both, writes)
    yield f"Searches a second, {_CLIENTS} clients", *(_rate(hub, hub.search, queries) for hub in hubs)
    yield f"Writes a second, {_CLIENTS} clients", *(_rate(hub, hub.write, texts[1::2]) for hub in hubs)
    yield "Hub RSS after that load", *(f"{megabytes([one['pid']]):,.0f} MB" for one in about)
    parent = psutil.Process(server.process.pid)
    shares = sum(one.memory_full_info().pss for one in (parent, *parent.children()))
    yield "Server PSS", "", f"{shares / 1e6:,.0f} MB"
    yield "Erase one memory", *map(_erase, hubs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that bench/datasets.py describes")
    parser.add_argument("--work", type=Path, required=True, help="keeps the store, which bench.speed shares")
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--calls", type=int, default=200, help="searches, and writes, for each figure")
    parser.add_argument("--write-docs", action="store_true", help="put the figures in docs/measurements.md")
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the hubs and the server are stopped
    originals, count = stores.texts(args.data), _WARM_UP + args.calls
    texts = [f"{text} (added {at})" for at, text in enumerate(originals[-2 * count :])]
    lines = [
        f"{report.machine()}\n",
        "| Measure | SQLite | PostgreSQL |\n|---|--:|--:|",
    ]
    with ExitStack() as stack:
        server = stack.enter_context(Postgres())
        prepared = stores.hub_store(args.work.resolve(), originals, args.size)
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        hubs = [Hub(scratch / name, scratch) for name in ("sqlite", "postgres")]
        url = hubs[1].env["HUB_DATABASE_URL"] = server.database()
        shutil.copytree(prepared, scratch / "sqlite", ignore=shutil.ignore_patterns("run", "backups"))
        # A first backup would otherwise run beside the measurements.
        (scratch / "sqlite" / "config.toml").write_text("[backup]\nautomatic = false\n")
        seconds, _ = _timed(_copy_rows, scratch / "sqlite", scratch / "postgres", url)
        server.sql("CHECKPOINT")
        os.sync()
        print(f"Loaded PostgreSQL in {seconds:.0f} s", file=sys.stderr)
        for hub in hubs:
            stack.callback(hub.run, _HUB, "stop")
        print(*lines, sep="\n", flush=True)
        for row in _rows(hubs, server, texts, stores.queries(args.data)[:count]):
            lines.append(f"| {' | '.join(row)} |")
            print(lines[-1], flush=True)
    if args.write_docs:
        report.write("measurements.md", "databases", lines)


if __name__ == "__main__":
    main()
