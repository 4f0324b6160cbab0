"""Times every operation at a usual size and at ten times that. Linux only. See docs/measurements.md.

python -m bench.growth DATA_FOLDER --work FOLDER [--only PATTERN] [--write-docs]
"""

import argparse
import re
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from bench import growth_sides, report, stores
from bench.growth_cases import CASES, LEFT_OUT, STORE, Case
from bench.growth_sides import MEMORIES, Side
from bench.speed import _HUB, Hub
from hub import embedding, operations
from hub.errors import HubError

TARGET = 1.5
_SCALES = (1, 10)
# Rounds go on until they have taken so many seconds of CPU, within these bounds unless
# they are very slow. The first is not counted.
_SECONDS, _FEWEST, _MOST = 0.5, 5, 21
_HEAD = ["| Operation | What grows | Time, ms | Ratio | Hub's CPU, ms | Ratio |", "|---|---|--:|--:|--:|--:|"]


class Row(NamedTuple):
    case: Case
    wall: list[float]
    cpu: list[float]

    def ratio(self, pair: list[float]) -> float:
        return round(pair[1] / pair[0] / (_SCALES[1] if self.case.per_item else 1), 1)

    @property
    def is_met(self) -> bool:
        return self.ratio(self.cpu) <= TARGET

    def __str__(self) -> str:
        cells = [self.case.name, self.case.grows]
        for pair in (self.wall, self.cpu):
            ratio = f"{self.ratio(pair)}{' per item' * self.case.per_item}"
            cells.append(" → ".join(f"{1000 * one:,.{int(one < 0.01)}f}" for one in pair))
            cells.append(ratio if self.ratio(pair) <= TARGET else f"**{ratio}**")
        return f"| {' | '.join(cells)} |"


@contextmanager
def running(home: Path, scale: int, texts: list[str], queries: list[str]) -> Iterator[Side]:
    hub = Hub(home / "data", home)
    try:
        hub.start()
        yield Side(hub, scale, texts, queries)
    finally:
        hub.run(_HUB, "stop")


def laid_out(work: Path, scale: int, texts: list[str], queries: list[str]) -> Path:
    """A fresh copy of a furnished home, always in one place, since a hub knows its projects' folders."""
    plain, home = stores.hub_store(work, texts, MEMORIES * scale), work / f"growing-{scale}"

    def copy(source: Path, target: Path) -> None:
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("run", "stamp"))

    def build(folder: Path) -> None:
        shutil.rmtree(home, ignore_errors=True)
        copy(plain, home / "data")
        with running(home, scale, texts, queries) as side:
            growth_sides.furnish(side)
        copy(home, folder)

    # Captured events expire.
    parts = [(plain / "stamp").read_text(), Path(growth_sides.__file__).read_text(), time.time() // 86400]
    copy(stores.prepared(work / f"growth-{scale}", stores.digest(list(map(str, parts))), build), home)
    return home


def measure(case: Case, sides: list[Side]) -> Row:
    """The sides take turns, so that a change of load meets both."""
    for side in sides:
        side.project, side.costs = case.project, []
        side.rest()
    for number in range(1 + _MOST):
        for side in sides:
            case.run(side)
        spent = sum(one.cpu for side in sides for one in side.costs[1:])
        if spent > _SECONDS and number >= (1 if spent > 4 * _SECONDS else _FEWEST):
            break
    counted = [side.costs[1:] for side in sides]
    return Row(
        case,
        [median(one.wall for one in costs) for costs in counted],
        [median(one.cpu for one in costs) + fmean(one.children for one in costs) for costs in counted],
    )


def summary(rows: list[Row]) -> list[str]:
    """Of the many rows in which the store grows, those that keep within the ratio are only counted."""
    flat = [row for row in rows if row.case.grows == STORE and row.is_met and not row.case.per_item]
    met = sum(row.is_met for row in rows)
    return [
        f"{report.machine()} By CPU time, {met} of {len(rows)} cases cost at most {TARGET} times as much.",
        f"The table leaves out the {len(flat)} that do so as the store grows.",
        "",
        *_HEAD,
        *(str(row) for row in rows if row not in flat),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that bench/datasets.py describes")
    parser.add_argument("--work", type=Path, required=True, help="keeps the stores, as for bench.speed")
    parser.add_argument("--only", default="", help="a pattern for a case's name, or for what grows")
    parser.add_argument("--write-docs", action="store_true")
    args = parser.parse_args()
    if args.only and args.write_docs:
        parser.error("--write-docs needs every case")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the hubs are stopped
    embedding.files.locate(embedding.DEFAULT_MODEL)
    texts, queries = stores.texts(args.data), stores.queries(args.data)
    homes = {scale: laid_out(args.work.resolve(), scale, texts, queries) for scale in _SCALES}
    rows, failures = [], []
    with ExitStack() as stack:
        sides = [stack.enter_context(running(home, scale, texts, queries)) for scale, home in homes.items()]
        print(*_HEAD, sep="\n")
        for case in CASES:
            if re.search(args.only, f"{case.name} {case.grows}"):
                try:
                    rows.append(measure(case, sides))
                    print(rows[-1], flush=True)
                except HubError as error:
                    failures.append(f"{case.name}, {case.grows}: {error}")
    if not args.only and (missing := operations.OPERATIONS.keys() - sides[0].measured - LEFT_OUT):
        failures.append(f"These operations have no case: {', '.join(sorted(missing))}")
    if failures:
        sys.exit("\n".join(failures))
    print(summary(rows)[0])
    if args.write_docs:
        report.write("measurements.md", "growth", summary(rows))


if __name__ == "__main__":
    main()
