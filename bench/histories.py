"""Runs many random histories of syncing stores. The models are histories.py and mixed.py in tests/support.

python -m bench.histories [--mixed [--shrink]] [--count 5000] [--first SEED] [--steps 20]
"""

import argparse
import gc
import os
import sys
import time
import traceback
from collections import Counter, defaultdict

from tests.support import histories, mixed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--steps", type=int, default=20, help="in each history")
    parser.add_argument("--mixed", action="store_true", help="with agents, rules, hooks, scrub and exclusion")
    parser.add_argument(
        "--shrink", action="store_true", help="cut a mixed failure to the steps that it needs"
    )
    args = parser.parse_args()
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    facts: Counter[str] = Counter()
    failed = defaultdict(list)
    with histories.world() as world:
        gc.freeze()  # The collector would walk every loaded library again and again.
        for done, seed in enumerate(range(args.first, args.first + args.count), 1):
            steps = mixed.plan(seed, args.steps) if args.mixed else args.steps
            try:
                facts += mixed.run(world, seed, steps) if args.mixed else world.run(seed, steps)
            except Exception as error:  # noqa: BLE001  It is printed and counted.
                failed[mixed.promise_of(error)].append(seed)
                shown = mixed.shrunk(world, seed, steps, error) if args.mixed and args.shrink else error
                traceback.print_exception(shown, chain=shown is error)
            if done % 250 == 0 or done == args.count:
                failures = sum(map(len, failed.values()))
                print(f"{done:,} histories, {failures} failed, {time.process_time():.0f} CPU s", flush=True)
    print(", ".join(f"{number:,} {name}" for name, number in sorted(facts.items())))
    for promise, seeds in failed.items():
        print(f"Failed seeds ({promise}):", *seeds)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
