"""Runs each target under atheris (Linux, the bench extra), and prints a table of inputs and findings.

python -m bench.fuzz [--seconds N] [--only NAME]... [--seed N]
python -m bench.fuzz --only NAME --replay FILE
"""

import argparse
import json
import os
import random
import resource
import signal
import sys
import tempfile
import time
import traceback
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path

import atheris

from bench.fuzz import mutation

KEPT = Path(__file__).parents[2] / ".cache" / "fuzz"
# CPU seconds for one input. Instrumented code is several times slower than the product.
PATIENCE = 3
MEMORY = 4 << 30


class TooSlow(BaseException):
    """Not an `Exception`, which the gate would catch."""


def _give_up(*_):
    raise TooSlow


def _signature(error: BaseException) -> str:
    """One for each cause: the kind of error, and the last of our functions on its way."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = [one for one in frames if f"{os.sep}hub{os.sep}" in one.filename] or frames
    return f"{type(error).__name__}-{Path(ours[-1].filename).stem}-{ours[-1].name.strip('<>')}"


def _fuzz(name, target, seconds: float, seed: int, tally: Path) -> None:
    """Does not return, since libFuzzer does not. It goes on after a finding."""
    seeds = target.seeds()
    Path("corpus").mkdir()
    for number, data in enumerate(seeds):
        Path("corpus", str(number)).write_bytes(data)
    counts = {"inputs": 0, "accepted": 0, "slowest": 0.0, "findings": []}
    target.check(seeds[0])
    end = time.process_time() + seconds

    def one(data: bytes) -> None:
        began = time.process_time()
        try:
            signal.setitimer(signal.ITIMER_PROF, PATIENCE)
            counts["accepted"] += bool(target.check(data))
        except (Exception, TooSlow) as error:  # noqa: BLE001
            if (found := f"{name}-{_signature(error)}") not in counts["findings"]:
                counts["findings"].append(found)
                (KEPT / found).write_bytes(data)
                (KEPT / f"{found}.txt").write_text(
                    ascii(error)[:300] + "\n" + "".join(traceback.format_tb(error.__traceback__)[-6:])
                )
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        counts["inputs"] += 1
        counts["slowest"] = max(counts["slowest"], time.process_time() - began)
        if time.process_time() > end:
            tally.write_text(json.dumps(counts))
            os._exit(0)

    def mutate(data: bytes, most: int, chance: int) -> bytes:
        rng = random.Random(chance)
        if rng.random() < target.bytewise:
            return atheris.Mutate(data, min(most, len(data) + 200))
        if target.admits and rng.random() < 0.9:
            for _ in range(40):
                changed = mutation.mutate(data, seeds, rng)[:most]
                data = changed if target.admits(changed) else data
            return data
        return mutation.mutate(data, seeds, rng)[:most]

    signal.signal(signal.SIGPROF, _give_up)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    options = [f"-seed={seed}", f"-max_len={mutation.LONGEST}", "-len_control=0", "-rss_limit_mb=0"]
    atheris.Setup([name, "corpus", "-timeout=120", *options], one, custom_mutator=mutate)
    atheris.Fuzz()


def _enter(folder: str) -> None:
    os.chdir(folder)
    for name in [name for name in os.environ if name.startswith(("HUB_", "XDG_", "CLAUDE", "CODEX"))]:
        del os.environ[name]
    os.environ.update(HOME=folder, PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring")


def _run(name, target, seconds: float, seed: int) -> dict:
    with tempfile.TemporaryDirectory(prefix="hub-fuzz") as folder:
        tally, log = Path(folder, "tally"), KEPT / f"{name}.log"
        if not (child := os.fork()):
            try:
                _enter(folder)
                os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
                _fuzz(name, target, seconds, seed, tally)
            finally:
                traceback.print_exc()
                os._exit(1)
        os.waitpid(child, 0)
        died = {"inputs": 0, "accepted": 0, "slowest": 0, "findings": [log.name]}
        return json.loads(tally.read_text()) if tally.exists() else died


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--seconds", type=float, default=8, help="CPU time for a target; a slow one gets 5 times that"
    )
    parser.add_argument("--only", action="append", metavar="NAME")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--replay", type=Path, metavar="FILE", help="run one kept input")
    args = parser.parse_args()
    with redirect_stderr(StringIO()), atheris.instrument_imports(["hub"], enable_loader_override=False):
        from bench.fuzz import live, parsers
    targets = parsers.TARGETS | live.TARGETS
    if unknown := set(args.only or ()) - targets.keys():
        parser.error(f"no target {', '.join(unknown)}; choose from {', '.join(targets)}")
    if args.replay:
        if len(args.only or ()) != 1:
            parser.error("--replay needs one --only")
        data = args.replay.read_bytes()
        with tempfile.TemporaryDirectory(prefix="hub-fuzz") as folder:
            _enter(folder)
            print("accepted" if targets[args.only[0]].check(data) else "refused", file=sys.stderr)
        return 0
    KEPT.mkdir(parents=True, exist_ok=True)
    print("| Target | Inputs | Accepted | Slowest | Findings |\n|---|--:|--:|--:|--:|", flush=True)
    findings = []
    for name in args.only or targets:
        got = _run(name, targets[name], args.seconds * (5 if targets[name].admits else 1), args.seed)
        findings += got["findings"]
        row = f"{got['inputs']:,} | {got['accepted']:,} | {got['slowest']:.2f} s | {len(got['findings'])}"
        print(f"| `{name}` | {row} |", flush=True)
    print("".join(f"\n{KEPT / found}" for found in findings))
    return bool(findings)


sys.exit(main())
