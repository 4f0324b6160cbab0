"""The texts and the prepared stores of the speed benchmark."""

import hashlib
import random
import re
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import numpy as np

import hub
from bench import datasets
from bench.embedding_cache import CachedEmbedder
from hub import embedding, operations
from hub.embedding import Passage
from hub.embedding.vectors import unit
from hub.model import Caller

_COPY = re.compile(r" \(note \d+\)$")
_NOISE = 0.01  # in each dimension, which leaves a copy at a cosine of 0.98 to its original
_SHAPING = ("store/tables.py", "store/derived.py", "text/terms.py", "model.py")


def texts(data: Path) -> list[str]:
    """Conversation turns and bug reports, shuffled."""
    stores = [*datasets.locomo(data), *datasets.hadoop(data)]
    return _shuffled([memory.content.strip() for store in stores for memory in store.memories])


def queries(data: Path) -> list[str]:
    """As many questions about the conversations as summaries of bugs."""
    talk = _shuffled([question.text for store in datasets.locomo(data) for question in store.questions])
    bugs = _shuffled([memory.content.partition("\n")[0] for memory in datasets.hadoop(data)[0].memories])
    return [query for pair in zip(talk, bugs, strict=False) for query in pair]


def prepared(folder: Path, stamp: str, build: Callable[[Path], object]) -> Path:
    """Builds the folder, unless it was finished with the same stamp."""
    mark = folder / "stamp"
    if not mark.exists() or mark.read_text() != stamp:
        print(f"Preparing {folder}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        build(folder)
        mark.write_text(stamp)
    return folder


def digest(parts: Sequence[str]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def hub_store(work: Path, originals: list[str], size: int) -> Path:
    """A data folder with that many distinct memories. It is built again when the store's layout changes."""
    code = [(Path(hub.__file__).parent / name).read_text(encoding="utf-8") for name in _SHAPING]
    stamp = digest([*code, *originals[:size]])
    return prepared(work / f"hub-{size}", stamp, lambda folder: _fill(folder, originals, size))


class _Reusing(CachedEmbedder):
    """Gives a numbered copy its original's vectors, with a little noise."""

    def embed(self, texts: Sequence[str]) -> list[list[Passage]]:
        originals = super().embed([_COPY.sub("", text) for text in texts])
        return [
            _blurred(passages, int(digest([text]), 16)) if _COPY.search(text) else passages
            for text, passages in zip(texts, originals, strict=True)
        ]


def _blurred(passages: list[Passage], seed: int) -> list[Passage]:
    noise = np.random.default_rng(seed).normal(0, _NOISE, len(passages[0].vector))
    return [Passage(unit(passage.vector + noise), passage.tokens) for passage in passages]


def _fill(folder: Path, originals: list[str], size: int) -> None:
    copies = (f"{originals[at % len(originals)]} (note {at})" for at in range(len(originals), size))
    contents = [*originals[:size], *copies]
    model = _Reusing(embedding.load(embedding.DEFAULT_MODEL), folder.parent / "embeddings.db")
    with (
        patch.object(embedding, "load", return_value=model),
        closing(operations.Hub(str(folder), "")) as filled,
    ):

        def run(operation: str, **arguments: object) -> dict:
            return operations.run(filled, Caller("owner", "cli", "owner", ""), operation, arguments)

        for start in range(0, size, 1000):
            run("upload", items=contents[start : start + 1000])
        while (state := run("model"))["state"] != "ready" or state["pending"]:
            if state["problem"]:
                raise SystemExit(state["problem"])
            time.sleep(0.5)
        if (held := run("status")["memories"]) < 0.99 * size:
            raise SystemExit(f"The hub stored only {held} of {size} texts.")


def _shuffled(items: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(items))
    random.Random(0).shuffle(distinct)
    return distinct
