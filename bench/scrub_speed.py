"""Measures the scrubber's CPU time: loading, ordinary values, and text built to be slow.

python bench/scrub_speed.py [--size BYTES]
"""

import argparse
import subprocess
import sys
import time
import timeit

from hub.scrub import Scrubber
from hub.scrub.examples import expand

ORDINARY = {
    "a word": "decision",
    "a remote": "github.com/acme/billing",
    "an id": "9f86d081884c7d659a2feaa0c55ad015",
    "a time": "2025-03-01T10:22:31Z",
    "a note": (
        "We chose Postgres 16 over MySQL for the billing service because of row-level security. Migrations "
        "live in db/migrations and run with `make migrate`; never edit one that has reached the main branch."
    ),
    "a note on auth": (
        "The auth service signs each token with a key from Vault. Password resets expire after 30 minutes, "
        "and the API key for staging is read from $BILLING_API_KEY when the worker starts; see docs/auth.md."
    ),
}
REPEATS = [
    *("a", "A", "1", " ", "\\", "%25", "\u200b", "1 ", "1-", "1.", "+1 ", "a@", "a.", "a:", '"', "<private>"),
    *("password=", "token:", 'key="', "password is ", "://a:", "[REDACTED:email]", "+44 20 7946 0958, "),
]
LOAD = (
    "import time; start = time.process_time(); from hub.scrub import Scrubber; "
    "Scrubber.load().scrub('We use pnpm.'); print(time.process_time() - start)"
)


def seconds(scrubber: Scrubber, unit: str, size: int) -> float:
    text = unit * (size // len(unit))
    start = time.process_time()
    scrubber.scrub(text)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", type=int, default=1_000_000)
    size = parser.parse_args().size
    load = min(float(subprocess.check_output([sys.executable, "-c", LOAD])) for _ in range(5))
    print(f"{'import, load, scrub':24}{load * 1e3:8.1f} ms")
    scrubber = Scrubber.load()
    for name, text in ORDINARY.items():
        timer = timeit.Timer(lambda text=text: scrubber.scrub(text), timer=time.process_time)
        print(f"{name:24}{min(timer.repeat(7, 500)) / 500 * 1e6:8.1f} µs")
    print(
        f"{'notes, repeated':24}{seconds(scrubber, ORDINARY['a note'], size):8.2f} s for {size:,} characters"
    )

    # Every keyword, and every example cut short, repeated. The slowest go on to the full size.
    scrubber = Scrubber.load(preset="strict")
    units = set(REPEATS)
    for rule in scrubber.rules:
        units.update(rule.keywords)
        for example in map(expand, rule.match):
            units.update(example[:end] for end in (6, 12, len(example) // 2, len(example) - 1))
            scrubber.scrub(example)
    slowest = sorted(units, key=lambda unit: -seconds(scrubber, unit, size // 100))[:6]
    print(f"\nThe slowest of {len(units)} repeated strings. Linear time gives a ratio of 10.")
    for unit in slowest:
        small, large = seconds(scrubber, unit, size // 10), seconds(scrubber, unit, size)
        print(f"{unit[:20]!r:24}{large:8.2f} s, {large / small:.1f} times that of a tenth")


if __name__ == "__main__":
    main()
