"""Times `hub hook`, and counts which prompts get an injection. docs/hooks.md has the method.

python -m bench.hooks DATA_FOLDER [--only relevance speed] [--filler 1000] [--runs 60]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from bench import datasets
from bench.prompts import NOTES, OFF_TOPIC
from bench.speed import _HUB, Hub
from hub import operations
from hub.model import Caller
from hub.sessions import signatures

ERROR = "Error: connect ECONNREFUSED 127.0.0.1:5432"


def fill(folder: Path, filler: list[str], model: bool) -> operations.Hub:
    """The notes, a known error, and conversation turns that have nothing to do with either."""
    folder.mkdir()
    (folder / "config.toml").write_text("" if model else '[search]\nmodel = "none"')
    hub = operations.Hub(str(folder), "")

    def run(operation: str, **arguments: object) -> dict:
        return operations.run(hub, Caller("owner", "cli", "owner"), operation, arguments)

    run("upload", items=[*NOTES, *filler])
    data = {"signature": signatures.error_signature(ERROR)}
    run("remember", content="Run `make services` first", type="error_pattern", data=data)
    while model and ((state := run("model"))["state"] != "ready" or state["pending"]):
        if state["problem"]:
            raise SystemExit(state["problem"])
        time.sleep(0.2)
    return hub


def relevance(hub: operations.Hub, label: str) -> None:
    def injected(prompt: str) -> str:
        caller = Caller("codex", "hook", "launch", session=prompt)
        return operations.run(hub, caller, "hook", {"kind": "prompt", "text": prompt})["context"]

    right = [note in injected(prompt) for note, prompt in NOTES.items()]
    wrong = [bool(injected(prompt)) for prompt in OFF_TOPIC]
    # The thresholds were set on the even half.
    cells = [f"{sum(one[half::2])} of {len(one[half::2])}" for half in (1, 0) for one in (right, wrong)]
    print(f"| {label} | {' | '.join(cells)} |")


def speed(folder: Path, home: Path, runs: int) -> None:
    hub, project = Hub(folder, home), home / "shop"
    project.mkdir()
    hub.run("git", "init", "-q", str(project))
    hub.run(_HUB, "start")
    command = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
    output = "".join(f"tests/test_{number}.py ..... passed\n" for number in range(60))
    cases = {
        "Capture a command": ("PostToolUse", {**command, "tool_response": {"stdout": output}}, 3),
        "Capture a reply": ("Stop", {"last_assistant_message": "The tests pass now."}, 3),
        "Inject on a prompt": ("UserPromptSubmit", {"prompt": "The checkout test failed again in CI"}, 5),
        "Inject a fix": ("PostToolUseFailure", {**command, "error": f"Exit code 1\n{ERROR}"}, 5),
        "Inject the briefing": ("SessionStart", {"source": "startup"}, 5),
    }

    def timed(*words: str, payload: object = None) -> tuple[float, bytes]:
        began = time.perf_counter()
        done = subprocess.run(words, input=json.dumps(payload).encode(), env=hub.env, capture_output=True)
        return 1000 * (time.perf_counter() - began), done.stdout

    try:
        print("| Hook | Median, ms | `python -c pass`, ms | Ratio | Target |\n|---|---|---|---|---|")
        for name, (event, more, target) in cases.items():
            ours, bare = [], []
            for number in range(runs):
                where = {"session_id": f"{name} {number}", "cwd": str(project), "transcript_path": ""}
                took, said = timed(_HUB, "hook", "codex", payload={**where, "hook_event_name": event, **more})
                if (b"additionalContext" in said) != name.startswith("Inject"):
                    raise SystemExit(f"{name}: the hook answered {said!r}")
                ours.append(took)
                bare.append(timed(sys.executable, "-c", "pass")[0])
            ratio = median(ours) / median(bare)
            print(f"| {name} | {median(ours):.0f} | {median(bare):.0f} | {ratio:.1f} | {target} |")
        if (folder / "spool").exists():
            raise SystemExit("Some events were spooled, so the hub was not answering.")
    finally:
        hub.run(_HUB, "stop")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=["relevance", "speed"], default=["relevance", "speed"])
    parser.add_argument("--filler", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=60)
    args = parser.parse_args()
    turns = [memory.content for store in datasets.locomo(args.data) for memory in store.memories]
    filler = turns[: args.filler]
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        if "relevance" in args.only:
            print("| Store | Right note | Off-topic | Right note, tuned half | Off-topic, tuned half |")
            print("|---|---|---|---|---|")
            for label, model in (("Notes", True), ("Notes, by keyword only", False)):
                with closing(fill(work / label, [], model)) as hub:
                    relevance(hub, label)
        with closing(fill(work / "data", filler, True)) as hub:
            if "relevance" in args.only:
                relevance(hub, f"Notes and {len(filler):,} LoCoMo turns")
        if "speed" in args.only:
            speed(work / "data", work, args.runs)


if __name__ == "__main__":
    main()
