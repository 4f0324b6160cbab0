"""Times how soon input past a limit is refused, under a cap on memory. docs/measurements.md has the figures.

python -m bench.limits
"""

import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median

from tests.support import oversized
from tests.support.machine import Machine


def searches_during(machine: Machine, work) -> list[float]:
    wire, waits = machine.wire("cursor"), []
    wire.call("memory_write", content="We use pnpm")
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        while not running.done():
            began = time.perf_counter()
            wire.call("memory_search", query="pnpm")
            waits.append(time.perf_counter() - began)
            time.sleep(0.05)
        running.result()
    return waits


def main() -> None:
    os.environ.update(HUB_PORT="0", PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring")
    with tempfile.TemporaryDirectory(prefix="hub") as folder, closing(Machine(Path(folder))) as machine:
        oversized.capped(machine, "list")
        print("| Input | Refused after |\n|---|--:|")
        for case in [*oversized.QUICK, *oversized.SLOW, oversized.HOOK]:
            path = oversized.prepare(machine, case)
            began = time.perf_counter()
            done = oversized.attempt(machine, case, path)
            took = time.perf_counter() - began
            path.unlink()
            if case is not oversized.HOOK and case.says not in done.stdout + done.stderr:
                raise SystemExit(f"{case.title}: {done.stdout}{done.stderr}")
            print(f"| {case.title} | {took:.1f} s |", flush=True)
        wire = machine.wire("codex", "--tools", "full")
        text = oversized.HOSTILE * (1_000_000 // len(oversized.HOSTILE))
        began = time.perf_counter()
        waits = searches_during(machine, lambda: wire.call("memory_import", text=text))
        print(f"| `memory_import`, 1 MB that is slow to scrub | {time.perf_counter() - began:.1f} s |")
        print(
            f"\nAnother agent's searches meanwhile: median {median(waits):.2f} s, slowest {max(waits):.2f} s"
        )


if __name__ == "__main__":
    main()
