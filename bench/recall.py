"""Measures recall through the hub's own import and search, with default settings, beside plain baselines.

python -m bench.recall DATA_FOLDER [--cache FILE] [--plot FILE] [--only locomo hadoop ...] [--postgres]
"""

import argparse
import os
import re
import sqlite3
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the hub

import numpy as np

from bench import datasets
from bench.datasets import Memory, Question, Store
from bench.embedding_cache import CachedEmbedder
from hub import embedding, operations, ranking
from hub.embedding import Embedder
from hub.model import Caller
from hub.text import terms

# Enough hits to name five sessions.
LIMIT = 100
HUB, UNABSTAINING = "hub", "hub, never quiet"
SYSTEMS = ("BM25", "Vectors", "Rank fusion", UNABSTAINING, HUB)
OFF_TOPIC = "Off-topic questions that return nothing"

Measure = Callable[[Question, list[Memory]], float]
# Gives the URL of an empty database, or nothing for SQLite.
Databases = Callable[[], AbstractContextManager[str]]
_SQLITE: Databases = partial(nullcontext, "")


def turn_recall(question: Question, hits: list[Memory]) -> float:
    return len(question.refs & {hit.ref for hit in hits[:10]}) / len(question.refs)


def session_recall(question: Question, hits: list[Memory]) -> float:
    first = list(dict.fromkeys(hit.session for hit in hits))[:5]
    return len(question.sessions.intersection(first)) / len(question.sessions)


def first_hit(question: Question, hits: list[Memory]) -> float:
    return bool(hits) and hits[0].session in question.sessions


def text_alone(data: Path) -> list[Store]:
    return [
        replace(store, memories=[Memory(one.ref, one.content) for one in store.memories])
        for store in datasets.locomo(data)
    ]


def off_topic(data: Path) -> list[Store]:
    questions = [question for store in datasets.locomo(data) for question in store.questions]
    return [replace(store, questions=questions) for store in datasets.hadoop(data)]


SUITES: dict[str, tuple[Callable[[Path], list[Store]], dict[str, Measure]]] = {
    "locomo": (
        datasets.locomo,
        {"LoCoMo turn recall@10": turn_recall, "LoCoMo session recall@5": session_recall},
    ),
    "text": (text_alone, {"LoCoMo turn recall@10, text alone": turn_recall}),
    "longmemeval": (
        datasets.longmemeval,
        {
            "LongMemEval-S any-hit@5": lambda *asked: session_recall(*asked) > 0,
            "LongMemEval-S all-hit@5": lambda *asked: session_recall(*asked) == 1,
        },
    ),
    "hadoop": (datasets.hadoop, {"Hadoop duplicates hit@10": lambda *asked: turn_recall(*asked) > 0}),
    "devmembench": (datasets.devmembench, {"DevMemBench hit@1": first_hit}),
    "off-topic": (off_topic, {OFF_TOPIC: lambda _, hits: not hits}),
}


class Product:
    """A fresh hub in this process, filled by the operation behind `hub import`."""

    def __init__(self, folder: str, memories: list[Memory], url: str = "") -> None:
        self._hub = operations.Hub(folder, url)
        self._memories = {one.ref: one for one in memories}
        self._limit = LIMIT if any(one.session for one in memories) else 10
        self._ids = {}
        for start in range(0, len(memories), 250):
            some = memories[start : start + 250]
            results = self._run("upload", items=[_item(one) for one in some])["results"]
            for one, result in zip(some, results, strict=True):
                if result["status"] == "failed":
                    print(f"{one.ref} was not imported: {result['error']}")
                self._ids[one.ref] = result.get("id")
        while (model := self._run("model"))["state"] != "ready" or model["pending"]:
            if model["problem"]:
                raise SystemExit(model["problem"])
            time.sleep(0.05)

    def search(self, question: Question) -> dict[str, list[Memory]]:
        with self._without(question.own_ref), _clock_at(question):
            found = {HUB: self._hits(question)}
            with patch.multiple(ranking, relevant=list, MOST_WEAK=LIMIT):
                found[UNABSTAINING] = self._hits(question)
        return found

    def close(self) -> None:
        self._hub.close()

    def _hits(self, question: Question) -> list[Memory]:
        reply = self._run("search", query=question.text, limit=self._limit)
        return [self._memories[hit["ref"]] for hit in reply["memories"]]

    @contextmanager
    def _without(self, ref: str | None) -> Iterator[None]:
        if ref:
            self._run("forget", ids=[self._ids[ref]])
        yield
        if ref:
            self._run("restore", ids=[self._ids[ref]])

    def _run(self, operation: str, **arguments: object) -> dict:
        return operations.run(self._hub, Caller("owner", "cli", "owner", ""), operation, arguments)


class Baselines:
    """FTS5's BM25 with Porter stems and no stop words, the same model's cosine, and their rank fusion."""

    def __init__(self, model: Embedder, memories: list[Memory]) -> None:
        self._model, self._memories = model, memories
        texts = [one.content for one in memories]
        self._words = sqlite3.connect(":memory:")
        self._words.execute("CREATE VIRTUAL TABLE words USING fts5(text, tokenize=porter)")
        self._words.executemany("INSERT INTO words(rowid, text) VALUES (?, ?)", enumerate(texts))
        embedded = model.embed(texts)
        self._vectors = np.array([passage.vector for own in embedded for passage in own])
        self._starts = np.cumsum([0, *map(len, embedded[:-1])])

    def search(self, question: Question) -> dict[str, list[Memory]]:
        words = [f'"{word}"' for word in re.findall(r"\w+", question.text) if not terms.is_stop_word(word)]
        query = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rank"
        by_words = [row for (row,) in self._words.execute(query, [" OR ".join(words) or '""'])]
        cosines = self._vectors @ self._model.embed_query(question.text).vector
        by_meaning = np.argsort(-np.maximum.reduceat(cosines, self._starts)).tolist()
        found = {
            name: [self._memories[row] for row in rows if self._memories[row].ref != question.own_ref][:LIMIT]
            for name, rows in (("BM25", by_words), ("Vectors", by_meaning))
        }
        fused: dict[Memory, float] = defaultdict(float)
        for hits in found.values():
            for place, hit in enumerate(hits, 1):
                fused[hit] += 1 / (60 + place)
        return {**found, "Rank fusion": sorted(fused, key=lambda hit: -fused[hit])}

    def close(self) -> None:
        self._words.close()


def _item(memory: Memory) -> dict[str, str]:
    item = {"content": memory.content, "ref": memory.ref, "session": memory.session}
    item["created_at"] = memory.created_at and memory.created_at.isoformat()
    return {name: value for name, value in item.items() if value}


def _clock_at(question: Question):
    """A span such as "last week" counts from the day on which the data set asks it."""
    return patch("time.time", question.asked_at.timestamp) if question.asked_at else nullcontext()


@contextmanager
def _postgres() -> Iterator[Databases]:
    from tests.support.postgres import Postgres  # SQLite's run needs no driver

    with Postgres(fsync="off") as server:
        yield server.scratch


def measure(
    model: Embedder, stores: list[Store], measures: dict[str, Measure], database: Databases = _SQLITE
) -> dict[str, dict[str, list]]:
    scores: dict[str, dict[str, list]] = {row: defaultdict(list) for row in measures}
    for store in stores:
        with (
            tempfile.TemporaryDirectory() as folder,
            database() as url,
            closing(Product(folder, store.memories, url)) as product,
            closing(Baselines(model, store.memories)) as baselines,
        ):
            for question in store.questions:
                for system, hits in (baselines.search(question) | product.search(question)).items():
                    for row, score in measures.items():
                        scores[row][system].append(score(question, hits))
    return scores


def plot(table: dict[str, dict[str, float]], file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 5.5), layout="constrained")
    axes = figure.subplots()
    colours = {"BM25": "#c9c9c9", "Vectors": "#9db8d2", "Rank fusion": "#5b86b0", HUB: "#d9622b"}
    for place, (system, colour) in enumerate(colours.items()):
        values = [row[system] for row in table.values()]
        bars = axes.barh(
            np.arange(len(table)) + 0.21 * (place - 1.5), values, 0.2, color=colour, label=system
        )
        axes.bar_label(bars, fmt="%.2f", padding=2, fontsize=7)
    axes.set_yticks(range(len(table)), list(table))
    axes.set(xlim=(0, 1.05), xlabel="Higher is better")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(colours), frameon=False)
    figure.savefig(file, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that bench/datasets.py describes")
    parser.add_argument("--cache", type=Path, help="a file that keeps embeddings for the next run")
    parser.add_argument("--only", nargs="+", choices=SUITES, help="run these suites, and draw no plot")
    parser.add_argument("--plot", type=Path, default=Path(__file__).parent.parent / "docs" / "recall.png")
    parser.add_argument("--postgres", action="store_true", help="use a scratch PostgreSQL, and draw no plot")
    args = parser.parse_args()
    model = CachedEmbedder(embedding.load(embedding.DEFAULT_MODEL), args.cache)
    table = {}
    print(f"| Measure | Questions | {' | '.join(SYSTEMS)} |\n|---|{'--:|' * (len(SYSTEMS) + 1)}")
    with (
        patch.object(embedding, "load", lambda *_, **__: model),
        _postgres() if args.postgres else nullcontext(_SQLITE) as database,
    ):
        for name in args.only or SUITES:
            load, measures = SUITES[name]
            for row, scores in measure(model, load(args.data), measures, database).items():
                table[row] = {system: fmean(scores[system]) for system in SYSTEMS}
                figures = " | ".join(f"{value:.3f}" for value in table[row].values())
                print(f"| {row} | {len(scores[HUB])} | {figures} |", flush=True)
    if not (args.only or args.postgres):
        plot(table, args.plot)


if __name__ == "__main__":
    main()
