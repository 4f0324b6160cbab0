"""Counts what prompts and failures bring, on real rules and sessions. docs/measurements.md has the method.

python -m bench.prompts DATA_FOLDER [--only prompts sessions] [--list] [--no-cues] [--no-model]

Tune on the first three repositories of each set in name order, and check on the rest.
"""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from bench.delivery import _ID, TUNING
from hub import operations
from hub.model import Caller
from hub.operations.sessions import distilling
from hub.sessions import signatures

PARTS = ("prompts", "sessions")


class Store:
    """A hub in this process, and one repository."""

    def __init__(self, work: Path, model: bool = True) -> None:
        self.folder, self.project, self._model = work / "data", work / "shop", model
        self.folder.mkdir()
        (self.folder / "config.toml").write_text("" if model else '[search]\nmodel = "none"')
        subprocess.run(["git", "init", "-q", str(self.project)], check=True)
        self.hub = operations.Hub(str(self.folder), "")
        self._numbers = itertools.count()

    def close(self) -> None:
        self.hub.close()

    def run(self, operation: str, **arguments: object) -> dict:
        owner = Caller("owner", "cli", "owner", directory=str(self.project))
        return operations.run(self.hub, owner, operation, arguments)

    def load(self, items: list) -> None:
        if items:
            self.run("upload", items=items)
        while self._model and ((state := self.run("model"))["state"] != "ready" or state["pending"]):
            if state["problem"]:
                raise SystemExit(state["problem"])
            time.sleep(0.05)

    def hook(self, session: str = "", **report: object) -> list[dict]:
        """The memories that the session is given, which by default is a new one."""
        number = str(next(self._numbers))
        caller = Caller(
            "claude-code", "hook", "launch", directory=str(self.project), session=session or number
        )
        text = operations.run(self.hub, caller, "hook", {**report, "delivery": number})["context"]
        ids = _ID.findall(text)
        return self.run("get", ids=ids)["memories"] if ids else []


@contextmanager
def store(args: argparse.Namespace) -> Iterator[Store]:
    with tempfile.TemporaryDirectory() as work, closing(Store(Path(work), not args.no_model)) as made:
        yield made


def _groups(files: list[Path]) -> Iterator[tuple[str, Path]]:
    return (("Tuning" if place < TUNING else "Held out", file) for place, file in enumerate(sorted(files)))


def prompts(args: argparse.Namespace) -> None:
    """Each prompt opens a session that has had no briefing."""
    scores: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    # All of one age, or each would be news about those before it.
    made = time.strftime("%Y-%m-%d", time.gmtime())
    sets = [
        *_groups(list((args.data / "rules-at-work").glob("*.json"))),
        ("Notes", args.data / "agent-notes.json"),
    ]
    for group, file in sets:
        labelled = json.loads(file.read_text(encoding="utf-8"))
        texts = {one["ref"]: one["content"].strip() for one in labelled["memories"]}
        cases = [("Question", one["q"], one["refs"]) for one in labelled["questions"]]
        cases += [("Question", query, []) for query in labelled.get("unanswerable", ())]
        cases += [("Task", one["prompt"], one["refs"]) for one in labelled.get("tasks", ())]
        with store(args) as at:
            at.load(
                [
                    {"content": one["content"], "type": one.get("type", "guideline"), "created_at": made}
                    | ({} if args.no_cues else one["cues"])
                    for one in labelled["memories"]
                ]
            )
            for kind, text, refs in cases:
                given = at.hook(kind="prompt", text=text)
                right = [one["content"].strip() in map(texts.get, refs) for one in given]
                if refs:
                    scores[f"{kind}s that got a right memory"][group].append(any(right))
                else:
                    scores[f"{kind}s with none that got anything"][group].append(bool(given))
                scores["Right, of the memories given"][group] += right
                if args.list and not (all(right) and bool(given) == bool(refs)):
                    print(f"{file.stem}: {kind}: {len(refs)} wanted, {right}: {text}", file=sys.stderr)
    groups = list(dict.fromkeys(group for group, _ in sets))
    print(f"| Prompts | {' | '.join(groups)} |\n|---|{'---|' * len(groups)}")
    for measure, cells in sorted(scores.items()):
        shown = [f"{sum(cells[group])} of {len(cells[group])}" if cells[group] else "" for group in groups]
        print(f"| {measure} | {' | '.join(shown)} |")


def sessions(args: argparse.Namespace) -> None:
    """The store holds what the rules distil, and each labelled memory from the end of its session on."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for group, file in _groups(list((args.data / "sessions").glob("*.jsonl"))):
        gold = json.loads(file.with_suffix(".gold.json").read_text(encoding="utf-8"))["items"]
        with store(args) as at:
            at.load([])
            for number, line in enumerate(file.read_text(encoding="utf-8").splitlines()):
                for report in _reports(json.loads(line)["events"]):
                    given = at.hook(f"session {number}", **report)
                    counts[report["kind"]][group] += 1
                    counts[f"{report['kind']} given"][group] += len(given)
                    counts[f"{report['kind']} answered"][group] += bool(given)
                    for one in given if args.list else ():
                        cause = report.get("text") or signatures.error_line(report.get("output", ""))
                        print(f"{file.stem} {number} {report['kind']}: {cause[:200]!r}", file=sys.stderr)
                        print(f"    {one['content'][:300]!r}", file=sys.stderr)
                distilling.wait(at.hub, 60)
                at.load([one["memory"] for one in gold if one["session"] == number])
    print("| Real sessions | Tuning | Held out |\n|---|---|---|")
    for kind, label in (("prompt", "Prompts"), ("shell", "Commands")):
        answered, sent, given = (counts[f"{kind}{what}"] for what in (" answered", "", " given"))
        cells = [f"{answered[one]} of {sent[one]:,} ({given[one]})" for one in ("Tuning", "Held out")]
        print(f"| {label} that brought anything (memories) | {' | '.join(cells)} |")


def _reports(events: list[dict]) -> Iterator[dict]:
    """Only prompts and commands wait for an answer. A hook sees the last reply of a turn alone."""
    for event, following in zip(events, [*events[1:], {"kind": "prompt"}], strict=True):
        if event["kind"] in ("prompt", "shell"):
            yield event
        elif event["kind"] == "edit":
            yield {"kind": "tool", "text": "Edit", "files": [event["file"]], "wait": 0}
        elif event["kind"] == "reply" and following["kind"] == "prompt":
            yield event
    yield {"kind": "stop"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--list", action="store_true", help="list the misses, and what real sessions are given"
    )
    parser.add_argument("--no-cues", action="store_true", help="load no `when`, `files` or `commands`")
    parser.add_argument("--no-model", action="store_true", help="count with search by keyword only")
    args = parser.parse_args()
    for part in (prompts, sessions):
        if part.__name__ in args.only:
            part(args)
            print()


if __name__ == "__main__":
    main()
