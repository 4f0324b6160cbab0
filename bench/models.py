"""Compares embedding models and rerankers through the hub's own search. It needs the extra.

python -m bench.models DATA_FOLDER [--cache FILE] [--models NAME ...] [--reranker NAME]
"""

import argparse
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import fmean, median
from unittest.mock import patch

from bench import datasets, recall
from bench.datasets import Question
from bench.embedding_cache import CachedEmbedder
from hub import embedding, operations
from hub.home import config
from hub.model import Caller

OTHERS = ["sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "intfloat/e5-small-v2"]


class Searcher:
    def __init__(self, folder: str, store: datasets.Store) -> None:
        self._folder, self._hub = folder, operations.Hub(folder, "")
        self._memories = {one.ref: one for one in store.memories}
        items = [
            {
                "content": one.content,
                "ref": one.ref,
                "session": one.session,
                "created_at": str(one.created_at),
            }
            for one in store.memories
        ]
        self._run("upload", items=items)
        while (model := self._run("model"))["state"] != "ready" or model["pending"]:
            if model["problem"]:
                raise SystemExit(model["problem"])
            time.sleep(0.2)

    def rerank(self, name: str) -> None:
        config.change(self._folder, "search", {"reranker": name})
        while notes := [note for note in self._run("search", query="x").get("notes", []) if "rerank" in note]:
            if "still loading" not in notes[0]:
                raise SystemExit(notes[0])
            time.sleep(0.5)

    def search(self, question: Question) -> list[datasets.Memory]:
        return [self._memories[hit["ref"]] for hit in self._run("search", query=question.text)["memories"]]

    def close(self) -> None:
        self._hub.close()

    def _run(self, operation: str, **arguments: object) -> dict:
        return operations.run(self._hub, Caller("owner", "cli", "owner", ""), operation, arguments)


def measure(data: Path, rerankers: list[str], every: int) -> dict[str, dict[str, list[float]]]:
    talk, [code] = datasets.locomo(data)[0], datasets.devmembench(data)
    scores: dict[str, dict[str, list[float]]] = {name: defaultdict(list) for name in rerankers}
    for store, name, score in ((talk, "turns", recall.turn_recall), (code, "first", recall.first_hit)):
        with tempfile.TemporaryDirectory() as folder, closing(Searcher(folder, store)) as hub:
            for reranker, own in scores.items():
                hub.rerank(reranker)
                for question in store.questions[::every]:
                    began = time.perf_counter()
                    hits = hub.search(question)
                    own[f"{name} time"].append(time.perf_counter() - began)
                    own[name].append(score(question, hits))
                    own["empty"].append(not hits)
                if store is code:
                    own["quiet"] = [not hub.search(question) for question in talk.questions[::every]]
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that bench/datasets.py describes")
    parser.add_argument("--cache", type=Path, help="a file that keeps embeddings for the next run")
    parser.add_argument("--models", nargs="+", default=[embedding.DEFAULT_MODEL, *OTHERS])
    parser.add_argument(
        "--reranker", default="cross-encoder/ms-marco-MiniLM-L6-v2", help="for the first model"
    )
    parser.add_argument("--every", type=int, default=1, metavar="N", help="ask only every Nth question")
    args = parser.parse_args()
    print(
        "| Model | Reranker | LoCoMo turn recall@10 | DevMemBench hit@1 | Answerable, left empty "
        "| Off-topic, left empty | Search p50, ms |\n|---|---|--:|--:|--:|--:|--:|"
    )
    for name in args.models:
        model = CachedEmbedder(embedding.load(name), args.cache)
        rerankers = ["none", args.reranker] if name == args.models[0] else ["none"]
        with patch.object(embedding, "load", return_value=model):
            scores = measure(args.data, rerankers, args.every)
        for reranker, own in scores.items():
            shares = " | ".join(f"{fmean(own[key]):.3f}" for key in ("turns", "first", "empty", "quiet"))
            names = f"{Path(name).name} | {Path(reranker).name}"
            print(f"| {names} | {shares} | {1000 * median(own['turns time']):.0f} |", flush=True)
    print(f"\nQuestions: {len(own['turns'])} of LoCoMo, {len(own['first'])} of DevMemBench.")


if __name__ == "__main__":
    main()
