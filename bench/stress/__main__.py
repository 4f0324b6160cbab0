"""Kills, starves and crowds real hubs, and prints the table of docs/measurements.md.

python -m bench.stress [--only kills disk ...] [--kills 320] [--clients 50] [--calls 20000] [--seed 0]
    [--released PATH/TO/AN/EARLIER/hub]
"""

import argparse
import importlib
import os
import signal
import sys
import tempfile
import time
import traceback
from contextlib import closing
from pathlib import Path

SCENARIOS = (
    "kills",
    "disk",
    "readonly",
    "damage",
    "download",
    "clock",
    "crowd",
    "upgrade",
    "release",
    "soak",
)
KILLED = ("writes", "imports", "erasures", "sync", "migration", "following", "sharing", "indexing")
_MOUNTING = {"disk", "readonly"}
_NOT_INHERITED = ("HUB_", "XDG_", "CLAUDE", "CODEX", "GEMINI", "CURSOR", "VSCODE_", "COPILOT")
_IN_NAMESPACE = "STRESS_HAS_OWN_MOUNTS"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.stress", description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=SCENARIOS, default=SCENARIOS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kills", type=int, default=320, help="that land inside an operation, in all")
    parser.add_argument("--inside", nargs="+", choices=KILLED, default=KILLED, help="only these kills")
    parser.add_argument("--clients", type=int, default=50, help="in the crowd")
    parser.add_argument("--calls", type=int, default=20_000, help="in the soak")
    parser.add_argument("--released", type=os.path.abspath, help="an earlier release's `hub` command")
    options = parser.parse_args()
    if _MOUNTING.intersection(options.only) and not os.environ.get(_IN_NAMESPACE):
        _enter_namespace()
    # Hubs outlive their starter, so a run that is ended must still clean up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    failed = False
    print("| Trial | Result | Seconds |\n|---|---|--:|", flush=True)
    with tempfile.TemporaryDirectory(prefix="stress") as scratch:
        _isolate(Path(scratch))
        for name in options.only:
            failed |= not _run(name, Path(scratch, name), options)
    return int(failed)


def _enter_namespace() -> None:
    """Mounts made there are seen by no other process, and end with this one."""
    user = ["--map-root-user"] if os.getuid() else []
    command = ["unshare", "--mount", *user, sys.executable, "-m", "bench.stress", *sys.argv[1:]]
    try:
        os.execvpe(command[0], command, {**os.environ, _IN_NAMESPACE: "1"})
    except FileNotFoundError:
        sys.exit("`disk` and `readonly` need Linux and `unshare`. Name the other scenarios with --only.")


def _isolate(scratch: Path) -> None:
    for name in [name for name in os.environ if name.startswith(_NOT_INHERITED)]:
        if name != "HUB_TEST_POSTGRES":
            del os.environ[name]
    os.environ.setdefault("HF_HOME", str(Path(__file__).parents[2] / ".cache" / "huggingface"))
    os.environ |= {
        "HOME": str(scratch),
        "TMPDIR": str(scratch),
        "HUB_PORT": "0",
        "OPENBLAS_NUM_THREADS": "1",
        "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
    }


def _run(name: str, folder: Path, options: argparse.Namespace) -> bool:
    from bench.stress.trial import Trial

    began, reported = time.monotonic(), 0
    with closing(Trial(folder, options)) as trial:
        try:
            for title, result in importlib.import_module(f"bench.stress.{name}").run(trial):
                shown = "**FAILED**" if trial.failures[reported:] else result
                print(f"| {title} | {shown} | {time.monotonic() - began:.0f} |", flush=True)
                began, reported = time.monotonic(), len(trial.failures)
        except Exception:  # noqa: BLE001  The other scenarios still run.
            trial.check(False, traceback.format_exc())
            print(f"| {name} | **FAILED** | {time.monotonic() - began:.0f} |", flush=True)
    return not trial.failures


if __name__ == "__main__":
    sys.exit(main())
