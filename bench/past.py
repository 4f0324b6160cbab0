"""Measures searches of the past: of real sessions, of curl's commits, and of a very large one.

python -m bench.past DATA_FOLDER [--only sessions commits scale] [--keywords] [--tuning] [--size N]

Tune on the first and third repository in name order, and on the earlier half of curl's pairs. `--tuning`
shows only those. The sessions' labels are model-labelled.
"""

import argparse
import itertools
import json
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil

from bench import stores
from bench.embedding_cache import CachedEmbedder
from hub import embedding, operations, times
from hub.cli import past as command
from hub.client import Client
from hub.embedding import Passage
from hub.embedding.vectors import unit
from hub.gate.call import Call
from hub.importers import conversations
from hub.model import Caller
from hub.operations.past.reading import Reader
from hub.sessions import passages
from hub.sessions.events import Event
from hub.store import Store
from hub.store.past import Shelf

HITS, TURNS = 5, 9
OWNER = Caller("owner", "cli", "owner", "")
Run = Callable[..., dict]


@contextmanager
def running(
    folder: Path, model: CachedEmbedder | None, url: str = ""
) -> Iterator[tuple[operations.Hub, Run]]:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.toml").write_text("" if model else '[search]\nmodel = "none"\n')
    with (
        patch.object(embedding, "load", return_value=model),
        closing(operations.Hub(str(folder), url)) as hub,
    ):
        hub.indexer.ready()
        yield (
            hub,
            lambda name, /, **given: operations.run(hub, OWNER, name, given),
        )


def settle(run: Run) -> None:
    while (status := run("status"))["past"]["pending"] or status["model"]["pending"]:
        time.sleep(0.5)


def lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def transcript(session: dict, folder: str) -> Iterator[dict]:
    """As Claude Code would have written it. An event's id is its position."""
    for number, event in enumerate(session["events"]):
        row = {"parentUuid": None, "cwd": folder, "sessionId": session["session"], "uuid": str(number)}
        row["timestamp"] = times.iso(times.epoch(session["started"]) + number)
        if "text" in event:
            kind = "user" if event["kind"] == "prompt" else "assistant"
            yield {**row, "type": kind, "message": {"content": event["text"]}}
            continue
        name = "Bash" if event["kind"] == "shell" else event["kind"].title()
        given = {"command": event.get("command"), "file_path": event.get("file")}
        use = {"type": "tool_use", "id": str(number), "name": name, "input": given}
        result = {"type": "tool_result", "tool_use_id": str(number), "content": event.get("output", "")}
        yield {**row, "type": "assistant", "message": {"content": [use]}}
        yield {**row, "type": "user", "message": {"content": [result]}}


def shown(hub: operations.Hub, id: str) -> Iterator[str]:
    """The events whose text a hit gives."""
    reader = Reader(Call(hub, OWNER, "search"))
    return (one.event.partition("-")[0] for one in reader.stretch(hub.store.past.starting_with(id)[0]))


def sessions(args: argparse.Namespace, model: CachedEmbedder | None, work: Path) -> None:
    scores: dict[str, list[tuple[bool, bool, bool]]] = {}
    for number, path in enumerate(sorted(args.data.glob("sessions/*.jsonl"))[:: 2 if args.tuning else 1]):
        with running(work / path.stem, model) as (hub, run):
            for session in lines(path):
                file, folder = work / "session.jsonl", f"/home/dev/{path.stem}"
                file.write_text("\n".join(map(json.dumps, transcript(session, folder))))
                found = conversations.read(file)
                for batch in command.batches(found.events if found else []):
                    run(
                        "past.session",
                        agent="claude-code",
                        session=session["session"],
                        folder=folder,
                        events=batch,
                    )
            settle(run)
            for item in json.loads(path.with_suffix(".gold.json").read_text(encoding="utf-8"))["items"]:
                asked = {"query": item["question"], "project": path.stem, "limit": HITS}
                hits = run("search", **asked, **{"in": ["sessions"]})["past"]
                own = [hit for hit in hits if hit["session"] == item["session_id"]]
                events = {id for hit in own for id in shown(hub, hit["id"])}
                score = (
                    bool(own),
                    not events.isdisjoint(map(str, item["events"])),
                    "past" in run("search", **asked),
                )
                for name in (path.stem, "held out" if number % 2 and not args.tuning else "tuning", "all"):
                    scores.setdefault(name, []).append(score)
    print("| Sessions | Questions | Right session | Right event | An ordinary search offers the past |")
    for name, found in sorted(scores.items(), key=lambda pair: pair[0] in ("tuning", "held out", "all")):
        print(f"| {name} | {len(found)} | {' | '.join(map(str, np.sum(found, axis=0)))} |")


def repository(folder: Path, commits: list[dict]) -> dict[str, str]:
    """A history with their messages, dates and file names. Returns each new hash's original."""
    script = b""
    for number, commit in enumerate(commits):
        message, at = (
            commit["content"].encode(),
            int(datetime.fromisoformat(commit["created_at"]).timestamp()),
        )
        script += b"commit refs/heads/main\ncommitter A <a@localhost> %d +0000\n" % at
        script += b"data %d\n%s\n" % (len(message), message)
        script += "".join(f"M 644 inline {file}\ndata 8\n{number:07}\n" for file in commit["files"]).encode()
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input=script, check=True)
    hashes = subprocess.check_output(
        ["git", "-C", folder, "rev-list", "--reverse", "main"], text=True
    ).split()
    return {hash: commit["ref"] for hash, commit in zip(hashes, commits, strict=True)}


def commits(args: argparse.Namespace, model: CachedEmbedder | None, work: Path) -> None:
    history = json.loads((args.data / "history" / "curl.json").read_text(encoding="utf-8"))
    refs = repository(folder := work / "curl", history["memories"])
    pairs = sorted(history["questions"], key=lambda pair: times.epoch(pair["created_at"]))
    half = len(pairs) // 2
    with running(work / "commits", model) as (_, run):
        run("past.commits", project=str(folder))
        settle(run)

        def rank(pair: dict) -> int:
            asked = {"query": pair["q"], "project": str(folder), "limit": HITS, "in": ["commits"]}
            hits = run("search", **asked, until=times.iso(times.epoch(pair["created_at"]) - 1))["past"]
            return next((at for at, hit in enumerate(hits) if refs[hit["commit"]] in pair["refs"]), HITS)

        ranks = np.array([rank(pair) for pair in pairs[: half if args.tuning else None]])
    print("| Commits | Pairs | Hit@1 | Hit@5 |")
    for name, own in {"tuning": ranks[:half], "held out": ranks[half:], "all": ranks}.items():
        if len(own):
            print(f"| {name} | {len(own)} | {(own == 0).mean():.3f} | {(own < HITS).mean():.3f} |")


def fill(store: Store, model: CachedEmbedder, data: Path, project: str, size: int) -> None:
    """The real sessions again and again. A copy has its original's vectors, with a little noise."""
    real = [session for path in sorted(data.glob("sessions/*.jsonl")) for session in lines(path)]
    shelf, held, noise = Shelf("session", project, "claude-code", "launch"), 0, np.random.default_rng(0)
    for number, session in enumerate(itertools.cycle(real)):
        if held >= size:
            return
        told = [one for one in session["events"] if "file" not in one]
        who = "claude-code", f"session-{number}", project
        events = [
            Event(str(at), 1.7e9 + 1000 * number + at, *who, one["kind"], one.get("text") or one["command"])
            for at, one in enumerate(told)
        ]
        kept = [
            (one, passages.said(one)[: passages.LONGEST_COMMAND if one.kind == "shell" else None])
            for one in events
        ]
        held += store.past.add(shelf, [Event(**{**vars(one), "text": text}) for one, text in kept if text])
        pending = store.past.pending(model.label, size)
        blurred = [
            [Passage(unit(one.vector + noise.normal(0, 0.01, len(one.vector))), one.tokens) for one in parts]
            for parts in model.embed([one.text for one in pending])
        ]
        store.past.put_vectors(model.label, list(zip(pending, blurred, strict=True)))


@contextmanager
def served(folder: Path, url: str) -> Iterator[tuple[Client, psutil.Process]]:
    with patch.dict(os.environ, HUB_HOME=str(folder), HUB_PORT="0", HUB_DATABASE_URL=url):
        client = Client({"channel": "cli", "directory": ""})
        process = psutil.Process(client.call("status")["pid"])
    try:
        while client.call("model")["state"] != "ready":
            time.sleep(0.2)
        yield client, process
    finally:
        process.terminate()
        process.wait(30)


def timed(cases: dict[str, tuple[Client, psutil.Process, list[dict]]]) -> dict[str, tuple[float, float]]:
    """Each one's median and its hub's mean CPU time, in ms. They take turns, so that load hits all alike."""
    took: dict[str, list[float]] = {name: [] for name in cases}
    used = dict.fromkeys(cases, 0.0)
    for turn in range(-1, TURNS):
        for name, (client, process, asked) in cases.items():
            before, spans = sum(process.cpu_times()[:2]), []
            for arguments in asked[turn % 3 :: 3]:
                began = time.perf_counter()
                client.call("search", **arguments)
                spans.append(1000 * (time.perf_counter() - began))
            # The first turn warms up.
            if turn >= 0:
                took[name] += spans
                used[name] += 1000 * (sum(process.cpu_times()[:2]) - before)
    return {name: (statistics.median(own), used[name] / len(own)) for name, own in took.items()}


def scale(args: argparse.Namespace, model: CachedEmbedder | None, work: Path) -> None:
    assert model, "`scale` needs the model"
    texts = stores.texts(args.data)[:1000]
    # A memory's own words find it. A question that no memory answers also searches the past.
    answered = [
        {"query": " ".join(re.findall(r"\w+", text)[:12])} for text in random.Random(0).sample(texts, 120)
    ]
    gold = (
        json.loads(path.read_text(encoding="utf-8"))
        for path in sorted(args.data.glob("sessions/*.gold.json"))
    )
    asked = [{"query": item["question"]} for one in gold for item in one["items"]]

    def prepared(size: int, url: str) -> Path:
        def build(folder: Path) -> None:
            with running(folder, model, url) as (_, run):
                run("upload", items=texts)
                settle(run)
            with closing(Store(str(folder), url)) as store:
                fill(store, model, args.data, "name:large", size)

        return stores.prepared((work if url else args.work or work) / f"past-{size}", model.label, build)

    places = [(prepared(size, url), url) for size, url in zip((0, args.size), args.databases, strict=True)]
    with served(*places[0]) as small, served(*places[1]) as large:
        figures = timed(
            {
                "Memories, with no past": (*small, answered),
                "Memories": (*large, answered),
                "No good memory, with no past": (*small, asked),
                "No good memory": (*large, asked),
                "The past": (*large, [{**one, "in": ["sessions"]} for one in asked]),
            }
        )
        before, after = (process.memory_info().rss / 1e6 for _, process in (small, large))
    print(f"| Search, beside {args.size:,} passages | Median | Against the first | CPU | Against the first |")
    first = next(iter(figures.values()))
    for name, own in figures.items():
        cells = (f"{one:.1f} ms | {one / base:.2f}" for one, base in zip(own, first, strict=True))
        print(f"| {name} | {' | '.join(cells)} |")
    print(f"The hub's RSS is {after:.0f} MB, and {before:.0f} MB with no past.")
    if not any(args.databases):
        print(f"local.db takes {(places[1][0] / 'local.db').stat().st_size / 1e6:.0f} MB.")


def main() -> None:
    measures = {one.__name__: one for one in (sessions, commits, scale)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=measures, default=["sessions", "commits"])
    parser.add_argument("--keywords", action="store_true", help="as before any vector is made")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--size", type=int, default=200_000)
    parser.add_argument(
        "--databases", nargs=2, default=["", ""], metavar="URL", help="two empty ones, for `scale`"
    )
    parser.add_argument("--work", type=Path, help="a folder that keeps the large store between runs")
    parser.add_argument("--cache", type=Path, help="a file that keeps embeddings between runs")
    args = parser.parse_args()
    model = None if args.keywords else CachedEmbedder(embedding.load(embedding.DEFAULT_MODEL), args.cache)
    with tempfile.TemporaryDirectory(prefix="hub") as work:
        for name in args.only:
            measures[name](args, model, Path(work))


if __name__ == "__main__":
    main()
