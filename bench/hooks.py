"""Times `hub hook`. docs/measurements.md has the method.

python -m bench.hooks DATA_FOLDER [--filler 1000] [--runs 60] [--triggers 10000]
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from bench import datasets
from bench.prompts import Store
from bench.speed import _HUB, Hub
from hub.sessions import signatures

ERROR = "Error: connect ECONNREFUSED 127.0.0.1:5432"
NOTE = "The checkout test is flaky in CI, because it shares a port with the cart test"


def add_triggers(hub: Hub, project: Path, count: int) -> None:
    """Every shape of trigger. Each is near what the cases touch, and only two match."""
    shapes = [
        ("files", "src/cart/part_{}.py"),
        ("files", "src/area_{}/"),
        ("files", "src/**/*_{}.py"),
        ("files", "*.kind{}"),
        ("files", "**/made_{}/**"),
        ("commands", "make target-{}"),
        ("commands", "make test --with-{}"),
        ("commands", "tool{} run"),
    ]
    triggers = [(*shapes[number % len(shapes)], number) for number in range(count)]
    triggers += [("files", "prices/*.csv", count)]
    rows = [
        {"content": f"Rule {number}: take care with {shape.format(number)}", field: [shape.format(number)]}
        for field, shape, number in triggers
    ]
    file = hub.home / "triggers.jsonl"
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    hub.run(_HUB, "import", str(file), "--project", str(project), "--yes")
    guarded = ["Deploy only from main", "--command", "make deploy", "--project", str(project)]
    hub.run(_HUB, "guard", json.loads(hub.run(_HUB, "remember", *guarded, "--json"))["id"])
    hub.start()


def speed(folder: Path, home: Path, runs: int, triggers: int) -> None:
    hub, project = Hub(folder, home), home / "shop"

    def shell(command: str) -> dict:
        return {"tool_name": "Bash", "tool_input": {"command": command}}

    def on(tool: str, file: str) -> dict:
        return {"tool_name": tool, "tool_input": {"file_path": str(project / file)}}

    test, source = shell("make test src/cart/total.py"), "src/cart/total.py"
    output = "".join(f"tests/test_{number}.py ..... passed\n" for number in range(60))
    silent = {
        "Before a command": ("PreToolUse", test),
        "Before an edit": ("PreToolUse", on("Edit", source)),
        "After a command": ("PostToolUse", {**test, "tool_response": {"stdout": output}}),
        "After a read": ("PostToolUse", on("Read", source)),
        "After an edit": ("PostToolUse", on("Edit", source)),
    }
    try:
        hub.start()
        print("| Hook | Triggers | Median, ms | Times `python -c pass` | By CPU time | Target |")
        print("|---|---|---|---|---|---|")
        row = partial(measure, hub, project, runs)
        row(0, silent | {"After a reply": ("Stop", {"last_assistant_message": "The tests pass now."})})
        speaking = {
            "Inject on a prompt": ("UserPromptSubmit", {"prompt": "Why is the checkout test flaky in CI?"}),
            "Inject a fix": ("PostToolUseFailure", {**test, "error": f"Exit code 1\n{ERROR}"}),
            "Inject the briefing": ("SessionStart", {"source": "startup"}),
        }
        row(0, speaking, speaks=True)
        add_triggers(hub, project, triggers)
        row(triggers, silent)
        speaking = {
            "Inject on a read": ("PostToolUse", on("Read", "prices/tea.csv")),
            "Deny a command": ("PreToolUse", shell("make deploy")),
        }
        row(triggers, speaking, speaks=True)
        if (folder / "spool").exists():
            raise SystemExit("Some events were spooled, so the hub was not answering.")
    finally:
        hub.run(_HUB, "stop")


def measure(hub: Hub, project: Path, runs: int, triggers: int, cases: dict, speaks: bool = False) -> None:
    """The CPU time is the hook's and the hub's together. A busy machine moves it far less than the clock."""
    server = psutil.Process(hub.status()["pid"])

    def timed(*words: str, payload: object = None) -> tuple[float, float, bytes]:
        began, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(words, input=json.dumps(payload).encode(), env=hub.env, capture_output=True)
        took = time.perf_counter() - began
        return took, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used, done.stdout

    for name, (event, more) in cases.items():
        ours, bare, served = [], [], -sum(server.cpu_times()[:2])
        for number in range(runs):
            where = {"session_id": f"{name} {number}", "cwd": str(project), "transcript_path": ""}
            *times, said = timed(_HUB, "hook", "codex", payload={**where, "hook_event_name": event, **more})
            if (said.strip() != b"{}") != speaks:
                raise SystemExit(f"{name}: the hook answered {said!r}")
            ours.append(times)
            bare.append(timed(sys.executable, "-c", "pass")[:2])
        served += sum(server.cpu_times()[:2])
        (took, used), (bare_took, bare_used) = (map(median, zip(*one, strict=True)) for one in (ours, bare))
        ratios = f"{took / bare_took:.1f} | {(used + served / runs) / bare_used:.1f}"
        print(f"| {name} | {triggers:,} | {1000 * took:.0f} | {ratios} | {5 if speaks else 3} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--filler", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=60)
    parser.add_argument("--triggers", type=int, default=10_000)
    args = parser.parse_args()
    turns = [memory.content for store in datasets.locomo(args.data) for memory in store.memories]
    fix = {"type": "error_pattern", "data": {"signature": signatures.error_signature(ERROR)}}
    with tempfile.TemporaryDirectory() as work:
        with closing(Store(Path(work))) as at:
            at.load([NOTE, {"content": "Run `make services` first", **fix}, *turns[: args.filler]])
        speed(at.folder, Path(work), args.runs, args.triggers)


if __name__ == "__main__":
    main()
