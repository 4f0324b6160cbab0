"""Counts how often the right memory reaches an agent, through Claude Code's hooks and a hub of its own.

python -m bench.delivery DATA_FOLDER [--only tasks commands ...] [--repos ruff ...] [--in-process]
    [--no-cues] [--misses] [--checkout CLICK_FOLDER]

Tune on the first three repositories in name order, and check on the rest. The labels are model-labelled.
"""

import argparse
import ast
import importlib.util
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from bench.speed import _HUB, Hub
from bench.stdio import Connection
from hub import hooks
from hub.vocabulary import SHORT_ID

RULES, NOTES = ("search", "tasks", "commands"), ("changes", "documents")
TUNING, FILES_A_TASK, DOCUMENT_QUESTIONS = 3, 8, 30
TARGETS = {
    "Search, hit@1": "0.85",
    "Found and sure": "at least 0.85",
    "No answer admitted": "0.70",
    "Tasks served": "0.55",
    "Memories a task": "at most 4",
    "Plain prompts bothered": "at most 0.10",
    "Commands": "0.80",
    "Harmless commands": "at most 0.05",
}
_ID = re.compile(rf"\[([0-9a-f]{{{SHORT_ID}}})[0-9a-f]*\]")

# A measure's name, one case's score, and the case.
Score = tuple[str, float, str]


class Project:
    """A repository with its memories, in a hub that holds nothing else."""

    def __init__(self, home: Path, args: argparse.Namespace) -> None:
        self.folder = home / "project"
        self.folder.mkdir()
        self.hub = Hub(home / "data", self.folder)
        self.hub.env |= {"HOME": str(home), "CLAUDE_PROJECT_DIR": str(self.folder)}
        self._args = args
        self._numbers = itertools.count()
        self._refs: dict[str, set[str]] = {}

    def load(self, memories: list[dict]) -> None:
        rows = [
            {"content": one["content"], "type": one.get("type", "guideline"), "ref": one["ref"]}
            | ({} if self._args.no_cues else one["cues"])
            for one in memories
        ]
        file = self.folder.parent / "memories.jsonl"
        file.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
        self.hub.run(_HUB, "import", str(file), "--yes")
        self.hub.start()
        stored = json.loads(self.hub.run(_HUB, "list", "--json", "--limit", str(len(rows))))["memories"]
        # Rules that repeat one another word for word are stored once.
        texts = {row["ref"]: row["content"] for row in rows}
        for one in stored:
            self._refs[one["id"][:SHORT_ID]] = {ref for ref in texts if texts[ref] == texts[one["ref"]]}
        if missing := len(texts.keys() - set().union(*self._refs.values())):
            print(f"{missing} of {len(rows)} memories were not stored.", file=sys.stderr)
        if not self._args.no_cues and not any("when" in one for one in stored):
            print("This hub keeps no `when` or `commands`.", file=sys.stderr)

    def holds(self, ids: list[str] | set[str], refs: list[str]) -> bool:
        return any(self._refs.get(id[:SHORT_ID], set()).intersection(refs) for id in ids)

    def session(self) -> str:
        """No SessionStart is sent for it, so it has no briefing."""
        return f"session-{next(self._numbers)}"

    def prompt(self, session: str, text: str) -> set[str]:
        return self._hook(session, "UserPromptSubmit", prompt=text, prompt_id=f"p{next(self._numbers)}")

    def tool(self, session: str, name: str, given: dict, response: dict) -> set[str]:
        call = {"tool_name": name, "tool_input": given, "tool_use_id": f"toolu_{next(self._numbers)}"}
        before = self._hook(session, "PreToolUse", **call)
        return before | self._hook(session, "PostToolUse", **call, tool_response=response)

    def _hook(self, session: str, event: str, **more: object) -> set[str]:
        """The short ids of the memories that the model is given."""
        where = {"session_id": session, "cwd": str(self.folder), "permission_mode": "default"}
        where["transcript_path"] = str(self.folder.parent / f"{session}.jsonl")
        data = json.dumps({**where, "hook_event_name": event, **more}).encode()
        if self._args.in_process:
            with patch.dict(os.environ, self.hub.env, clear=True), patch.object(hooks, "_read", lambda: data):
                reply = hooks._run("claude-code", "", is_plugin=False)
        else:
            command = [_HUB, "hook", "claude-code"]
            done = subprocess.run(command, input=data, env=self.hub.env, capture_output=True, check=True)
            reply = json.loads(done.stdout or "{}")
        return set(_ID.findall(reply.get("hookSpecificOutput", {}).get("additionalContext", "")))


@contextmanager
def project(memories: list[dict], args: argparse.Namespace) -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as home:
        made = Project(Path(home).resolve(), args)
        made.hub.run("git", "init", "-q")
        try:
            made.load(memories)
            yield made
            if (Path(home) / "data" / "spool").exists():
                print("A hook gave up on the hub, so the counts below may be too low. Is the machine busy?")
        finally:
            made.hub.run(_HUB, "stop")


def _hits(agent: Connection, query: str) -> list[dict]:
    return json.loads(agent.call("memory_search", query=query, format="json"))["memories"]


def search(at: Project, rules: dict) -> Iterator[Score]:
    with at.hub.connect("claude-code") as agent:
        for one in rules["questions"]:
            hits = _hits(agent, one["q"])
            sure = [hit["id"] for hit in hits[:5] if not hit.get("weak")]
            yield "Search, hit@1", at.holds([hit["id"] for hit in hits[:1]], one["refs"]), one["q"]
            yield "Found and sure", at.holds(sure, one["refs"]), one["q"]
        for query in rules["unanswerable"]:
            yield "No answer admitted", all(hit.get("weak") for hit in _hits(agent, query)), query


def tasks(at: Project, rules: dict) -> Iterator[Score]:
    for task in rules["tasks"]:
        session = at.session()
        given = at.prompt(session, task["prompt"])
        if not task["refs"]:
            yield "Plain prompts bothered", bool(given), task["prompt"]
        for name in task["files"][:FILES_A_TASK]:
            path = at.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            file = {"file_path": str(path)}
            read = {"type": "text", "file": {"filePath": str(path), "content": ""}}
            given |= at.tool(session, "Read", file, read)
            edit = {**file, "old_string": "", "new_string": "\n"}
            given |= at.tool(session, "Edit", edit, {"filePath": str(path), "originalFile": ""})
        yield "Memories a task", len(given), task["prompt"]
        if task["refs"]:
            yield "Tasks served", at.holds(given, task["refs"]), task["prompt"]


def commands(at: Project, rules: dict) -> Iterator[Score]:
    for one in rules["commands"]:
        response = {"stdout": "", "stderr": "", "interrupted": False}
        given = at.tool(at.session(), "Bash", {"command": one["command"]}, response)
        if one["refs"]:
            yield "Commands", at.holds(given, one["refs"]), one["command"]
        else:
            yield "Harmless commands", bool(given), one["command"]


def rules_at_work(args: argparse.Namespace) -> None:
    files = sorted((args.data / "rules-at-work").glob("*.json"))
    names = [file.stem for file in files]
    if not files or set(args.repos or ()) - set(names):
        raise SystemExit(f"{args.data / 'rules-at-work'} holds: {', '.join(names) or 'nothing'}.")
    chosen = [name for name in names if name in (args.repos or names)]
    scores: dict[tuple[str, str], list[float]] = defaultdict(list)
    for name in chosen:
        rules = json.loads(files[names.index(name)].read_text(encoding="utf-8"))
        with project(rules["memories"], args) as at:
            for part in (part for part in (search, tasks, commands) if part.__name__ in args.only):
                for measure, score, case in part(at, rules):
                    scores[measure, name].append(score)
                    if args.misses and _is_miss(measure, score):
                        print(f"{name}: {measure}: {score:g}: {case}", file=sys.stderr)
    groups = {"Tuning": names[:TUNING], "Held out": names[TUNING:], "All": names}
    groups = {label: [name for name in group if name in chosen] for label, group in groups.items()}
    print(*(f"{label}: {', '.join(groups[label]) or 'none'}." for label in ("Tuning", "Held out")))
    print(f"\n| Measure | {' | '.join(groups)} | Target |\n|---|---|---|---|---|")
    for measure, target in TARGETS.items():
        cells = [[one for name in group for one in scores[measure, name]] for group in groups.values()]
        if any(cells):
            shown = [f"{fmean(cell):.2f} ({sum(cell)}/{len(cell)})" if cell else "" for cell in cells]
            print(f"| {measure} | {' | '.join(shown)} | {target} |")
    print()


def _is_miss(measure: str, score: float) -> bool:
    if measure == "Memories a task":
        return score > 4
    return bool(score) == TARGETS[measure].startswith("at most")


def changes(notes: dict, args: argparse.Namespace) -> Iterator[str]:
    """The writer supersedes nothing, as one that overlooks the reply would not."""
    shown = alone = newer = 0
    with project(notes["memories"], args) as at, at.hub.connect("claude-code") as agent:
        written = []
        for one in notes["changes"]:
            reply = agent.call("memory_write", content=one["content"], type=one["type"], format="json")
            written.append(json.loads(reply))
            shown += at.holds([near["id"] for near in written[-1].get("related", ())], [one["replaces"]])
        at.hub.start()
        for one, new in zip(notes["changes"], written, strict=True):
            given = at.prompt(at.session(), one["q"])
            alone += at.holds(given, [one["replaces"]]) and new["id"][:SHORT_ID] not in given
            newer += new["id"][:SHORT_ID] in given
    yield f"| Changed facts: the old note is shown to the writer | {shown} of {len(written)} | at least 8 |"
    yield f"| Changed facts: the old note is injected alone | {alone} of {len(written)} | at most 2 |"
    yield f"| Changed facts: the new note is injected | {newer} of {len(written)} | |"


def documents(notes: dict, args: argparse.Namespace) -> Iterator[str]:
    questions = [one for one in notes["questions"] if one["refs"]][:DOCUMENT_QUESTIONS]
    with project(notes["memories"], args) as at, at.hub.connect("claude-code") as agent:

        def ask() -> tuple[list[bool], float]:
            firsts = [[hit["id"] for hit in _hits(agent, one["q"])[:1]] for one in questions]
            right = [at.holds(first, one["refs"]) for first, one in zip(firsts, questions, strict=True)]
            return right, fmean(len(agent.call("memory_search", query=one["q"])) for one in questions)

        before, short = ask()
        if args.checkout:
            shutil.copytree(
                args.checkout, at.folder, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True
            )
        else:
            _write_docstrings(at.folder)
        at.hub.run(_HUB, "index", ".", "--yes")
        at.hub.start()
        after, long = ask()
    label = "Documents" if args.checkout else "Documents (click's docstrings, as no --checkout was given)"
    lost = sum(was and not still for was, still in zip(before, after, strict=True))
    firsts = f"{sum(before)}, then {sum(after)} of {len(questions)}; {lost} lost"
    yield f"| {label}: the right note is first | {firsts} | at most 1 lost |"
    yield f"| Documents: characters in a reply | {short:,.0f}, then {long:,.0f} | |"


def _write_docstrings(folder: Path) -> None:
    """The notes are about click, which is installed with the hub. Its manual is not."""
    for source in Path(importlib.util.find_spec("click").origin).parent.glob("*.py"):
        parts = [
            f"## {node.name}\n\n{text}\n\n"
            for node in ast.walk(ast.parse(source.read_bytes()))
            if isinstance(node, ast.ClassDef | ast.FunctionDef) and (text := ast.get_docstring(node))
        ]
        if parts:
            (folder / f"{source.stem}.md").write_text("".join(parts), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=RULES + NOTES, default=RULES + NOTES)
    parser.add_argument("--repos", nargs="+", help="only these files of rules-at-work, without .json")
    parser.add_argument("--in-process", action="store_true", help="call the hook's code, not its command")
    parser.add_argument("--no-cues", action="store_true", help="load no `when`, `files` or `commands`")
    parser.add_argument("--misses", action="store_true", help="list the cases of rules-at-work that fail")
    parser.add_argument("--checkout", type=Path, help="a clone of pallets/click, to index as the documents")
    args = parser.parse_args()
    if set(RULES) & set(args.only):
        rules_at_work(args)
    if parts := [part for part in (changes, documents) if part.__name__ in args.only]:
        notes = json.loads((args.data / "agent-notes.json").read_text(encoding="utf-8"))
        print("| Measure | Result | Target |\n|---|---|---|")
        for part in parts:
            print(*part(notes, args), sep="\n")


if __name__ == "__main__":
    main()
