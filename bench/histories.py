"""Runs many random histories of three syncing stores. tests/histories.py is the model.

python -m bench.histories [--count 5000] [--first SEED] [--steps 20]
"""

import argparse
import gc
import os
import sys
import time
import traceback
from collections import Counter

from tests import histories


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--steps", type=int, default=20, help="in each history")
    args = parser.parse_args()
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    facts: Counter[str] = Counter()
    failed = []
    with histories.world() as world:
        gc.freeze()  # The collector would walk every loaded library again and again.
        for done, seed in enumerate(range(args.first, args.first + args.count), 1):
            try:
                facts += world.run(seed, args.steps)
            except Exception:  # noqa: BLE001  It is printed and counted.
                traceback.print_exc()
                failed.append(seed)
            if done % 250 == 0 or done == args.count:
                print(
                    f"{done:,} histories, {len(failed)} failed, {time.process_time():.0f} CPU s", flush=True
                )
    print(", ".join(f"{number:,} {name}" for name, number in sorted(facts.items())))
    if failed:
        print("Failed seeds:", *failed)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
