"""Measures what is distilled from real sessions, by the rules or by an LLM.

    python -m bench.distil DATA [--repos NAME ...] [--verbose]
    python -m bench.distil DATA --llm [FOLDER]

Each session runs through a real hub, with the events that hooks report: of a turn's replies, only the last.
The rules read every session. With --llm, the sessions that have gold items are read, each in a project of
its own. Each request is written to FOLDER, and its answer is read from the file beside it. With no FOLDER,
the answers in bench/sessions/answers.json are replayed.

The gold items are not all that is worth keeping, so a stored memory needs a verdict: whether it is worth
keeping, and which gold items it says. They are in bench/sessions/verdicts.json, and those on new answers in
FOLDER/verdicts.json. A memory with none counts as junk. What waits for review is not stored.
"""

import argparse
import json
import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch

from hub import operations
from hub.model import Caller, digest, new_id
from hub.operations.sessions import distilling
from hub.sessions import events
from hub.sessions.distil import providers

OWNER = Caller("owner", "cli", "owner")
PARTS = {"Tuning": ("context-evaluator", "meow"), "The others": ("gatomia-vscode", "specstory-cli")}
_VERDICTS = Path(__file__).parent / "sessions" / "verdicts.json"
_ANSWERS = _VERDICTS.with_name("answers.json")
_MESSAGE = re.compile(r"""(?s)\bgit\b[^\n;&]*\scommit\b.*?(?:<<'?EOF'?\n(.*?)\nEOF|-m "(?!\$\()([^"]*)")""")
_LLM = """[distil]
llm = "anthropic"
model = "any"
url = "https://llm.invalid"
daily_calls = 1000
idle_minutes = 0
"""
_HOW = """# Requests to answer

Each NAME.request.txt is one request to an LLM: the instructions, then the input. Answer each by itself, as
that LLM would, and write the answer, which is one JSON object, to NAME.answer.json beside it. Read the whole
request. Read nothing else: no other folder, no source code, and no labels. Do not check or revise an answer
with a program.
"""
_JUDGING = """Give each memory a verdict in verdicts.json, beside this file:
{"KEY": {"worth": true, "gold": ["ID"]}}.
`worth`: it is true to its session's request file, makes sense alone, and would help someone in that
repository a month later. `gold`: the gold items whose main point it states, if any."""


def steps_of(session: dict) -> Iterator[dict]:
    given = session["events"]
    for one, following in zip(given, [*given[1:], {"kind": "prompt"}], strict=True):
        kind = one["kind"]
        if kind == "prompt" or (kind == "reply" and following["kind"] == "prompt"):
            yield {"kind": kind, "text": one["text"]}
        elif kind == "edit":
            yield {"kind": "tool", "text": "Edit", "files": (one["file"],)}
        elif kind == "shell":
            yield {"text": "", **one}
            if not one["failed"] and (message := _MESSAGE.search(one["command"])):
                yield {"kind": "commit", "text": message[1] or message[2] or ""}


@contextmanager
def scratch_hub(settings: str) -> Iterator[operations.Hub]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.toml").write_text(f'[search]\nmodel = "none"\n{settings}')
        with closing(operations.Hub(folder, "")) as hub:
            yield hub


def replay(hub: operations.Hub, session: dict, name: str, project: str) -> None:
    steps, start = list(steps_of(session)), time.time() - 1
    for at, step in enumerate(steps):
        event = events.Event(
            new_id(), start + at / 2000, "agent", name, f"name:{project}", **events.capped(step)
        )
        hub.store.events.add(event, event.id)
    distilling.schedule(hub, Caller("agent", "hook", "launch", session=name))
    distilling.wait(hub, 600)
    status = operations.run(hub, OWNER, "distil.status", {})
    if problem := status["problem"] or (status["llm"] or {}).get("problem"):
        raise SystemExit(f"{name}: {problem}")


class Recorder:
    """Stands in for the hosted model."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.session, self.calls, self.unanswered = folder, "", Counter(), []
        if folder != _ANSWERS:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "HOW.md").write_text(_HOW)

    def __call__(self, _settings: object, _key: str, instructions: str, text: str) -> str:
        self.calls[self.session] += 1
        name = f"{self.session}-{self.calls[self.session]}"
        if self.folder == _ANSWERS:
            return json.dumps(json.loads(_ANSWERS.read_text(encoding="utf-8"))[name])
        request, answer = (self.folder / f"{name}.{end}" for end in ("request.txt", "answer.json"))
        whole = f"{instructions}\n\n{text}\n"
        if not answer.exists():
            request.write_text(whole, encoding="utf-8")
            self.unanswered.append(name)
            return '{"memories": []}'
        if request.read_text(encoding="utf-8") != whole:
            print(f"{name} was answered for a request that has changed since.")
        return answer.read_text(encoding="utf-8")


def distilled(data: Path, repo: str, read: int, recorder: Recorder | None) -> tuple[list[dict], list[dict]]:
    """The memories that were stored, and those that wait for review."""
    lines = (data / f"{repo}.jsonl").read_text(encoding="utf-8").rstrip("\n").split("\n")
    with scratch_hub(_LLM if recorder else "") as hub, patch.object(providers, "complete", recorder):
        for number, line in enumerate(lines[:read] if recorder else lines):
            name = f"{repo}-{number:02}"
            if recorder:
                recorder.session = name
            replay(hub, json.loads(line), name, name if recorder else repo)
        stored = operations.run(hub, OWNER, "list", {"project": "all", "limit": 1000})["memories"]
        queue = operations.run(hub, OWNER, "review.list", {})["proposals"]
    return stored, [proposal["changes"][0]["memory"] for proposal in queue]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds sessions/")
    parser.add_argument(
        "--repos", nargs="+", choices=sum(PARTS.values(), ()), default=sum(PARTS.values(), ())
    )
    parser.add_argument(
        "--llm", type=Path, nargs="?", const=_ANSWERS, metavar="FOLDER", help="where requests and answers are"
    )
    parser.add_argument("--verbose", action="store_true", help="list the memories, with their keys")
    args = parser.parse_args()
    recorder = args.llm and Recorder(args.llm)
    verdicts = {}
    for file in filter(Path.exists, [_VERDICTS, *([args.llm / "verdicts.json"] if args.llm else [])]):
        verdicts |= json.loads(file.read_text(encoding="utf-8"))
    rows, unjudged, all_gold = [], {}, {}
    for part, repos in PARTS.items():
        counts: Counter[str] = Counter()
        for repo in (one for one in repos if one in args.repos):
            gold = json.loads((args.data / "sessions" / f"{repo}.gold.json").read_text(encoding="utf-8"))
            items = {f"{repo}:{number}": item for number, item in enumerate(gold["items"])}
            all_gold |= {id: item["memory"] for id, item in items.items()}
            musts = {id for id, item in items.items() if item["must"]}
            found = set()
            both = distilled(args.data / "sessions", repo, gold["sessions_read"], recorder)
            for place, memories in zip(("stored", "queued"), both, strict=True):
                for memory in memories:
                    key = digest(repo, memory["content"])[:12]
                    verdict = verdicts.get(key, {})
                    if not verdict:
                        unjudged[key] = {name: memory.get(name) for name in ("session", "content")}
                    counts.update({place: 1, f"worth {place}": int(verdict.get("worth", 0))})
                    found.update(musts.intersection(verdict.get("gold", ())))
                    if args.verbose:
                        print(key, memory.get("session"), place, verdict or "?", memory["content"])
                counts[f"found {place}"] += len(found)
            counts["must"] += len(musts)
        rows.append(
            "| {} | {worth stored} of {stored} | {found stored} of {must} | {worth queued} of {queued} "
            "| {found queued} of {must} |".replace("{}", part).format_map(counts)
        )
    if recorder and recorder.unanswered:
        raise SystemExit(f"{len(recorder.unanswered)} requests in {args.llm} have no answer. See its HOW.md.")
    print("| Part | Stored: worth keeping | `must` found | In review: worth keeping | `must` in either |")
    print("|---|---|---|---|---|", *rows, sep="\n")
    if recorder:
        print(f"{recorder.calls.total()} calls for {len(recorder.calls)} sessions.")
    if unjudged:
        print(f"{len(unjudged)} memories have no verdict.")
    if unjudged and recorder and args.llm != _ANSWERS:
        task = {"task": _JUDGING, "memories": unjudged, "gold": all_gold}
        (args.llm / "judging.json").write_text(
            json.dumps(task, ensure_ascii=False, indent=1), encoding="utf-8"
        )
        print(f"They are in {args.llm / 'judging.json'}.")


if __name__ == "__main__":
    main()
