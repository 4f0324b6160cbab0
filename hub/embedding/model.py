"""An embedder on any runtime: it cuts text into passages, adds prompts and evens out the model's scale."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from hub.embedding import pieces
from hub.embedding.recipe import Recipe
from hub.embedding.vectors import Floats, Passage, QueryVectors, unit

_QUERY_TOKENS = 254
# Put back after centring: it gives unrelated texts a cosine near 0.07, about what the default model gives.
_SHARED = 0.3
_AT_ONCE = 64  # passages whose full token vectors are in memory together


class Output(NamedTuple):
    pooled: Floats
    tokens: Floats  # a row for each given token: none for the prompt or the special tokens


class Runtime(Protocol):
    def vocabulary(self) -> Collection[str]: ...

    def encode(self, text: str) -> tuple[list[int], list[str]]:
        """The ids and names of all the text's pieces, without special tokens."""

    def run(self, prompt: list[int], rows: Sequence[list[int]]) -> list[Output]: ...


class Model:
    def __init__(self, runtime: Runtime, recipe: Recipe, label: str) -> None:
        self.label = label
        self._runtime = runtime
        self.is_multilingual = pieces.is_multilingual(runtime.vocabulary())
        self._query_prompt = self._encode(recipe.query_prompt.rstrip(" "))[0]
        self._passage_prompt = self._encode(recipe.passage_prompt.rstrip(" "))[0]
        self.dimensions = len(runtime.run([], [[]])[0].pooled)
        self._query_centre: Output | None = None
        self._passage_centre: Output | None = None

    def centre(self, questions: Sequence[str], notes: Sequence[str]) -> None:
        """Takes out what the vectors of these unrelated texts share. Call it before any other use.

        Some models give any two texts a cosine of 0.7. Centred, they are on the default model's scale, as
        the ranker expects, and the signs of token vectors tell words apart.
        """
        self._query_centre = self._mean(self._query_prompt, questions)
        self._passage_centre = self._mean(self._passage_prompt, notes)

    def embed(self, texts: Sequence[str]) -> list[list[Passage]]:
        cut = [
            [(ids[part], names[part]) for part in pieces.passages(names)]
            for ids, names in map(self._encode, texts)
        ]
        done = self._passages([part for parts in cut for part in parts])
        return [[next(done) for _ in parts] for parts in cut]

    def embed_query(self, text: str) -> QueryVectors:
        ids, names = self._encode(text)
        [output] = self._runtime.run(self._query_prompt, [ids[:_QUERY_TOKENS]])
        return QueryVectors.of(
            *self._evened(output, self._query_centre), names[:_QUERY_TOKENS], self.is_multilingual
        )

    def _passages(self, parts: list[tuple[list[int], list[str]]]) -> Iterator[Passage]:
        for start in range(0, len(parts), _AT_ONCE):
            rows, names = zip(*parts[start : start + _AT_ONCE], strict=True)
            for output, own in zip(self._runtime.run(self._passage_prompt, rows), names, strict=True):
                yield Passage.of(*self._evened(output, self._passage_centre), own)

    def _encode(self, text: str) -> tuple[list[int], list[str]]:
        return self._runtime.encode(text.encode(errors="replace").decode())  # no lone surrogates

    def _mean(self, prompt: list[int], texts: Sequence[str]) -> Output:
        outputs = self._runtime.run(prompt, [self._encode(text)[0] for text in texts])
        return Output(
            np.mean([one.pooled for one in outputs], axis=0),
            np.concatenate([one.tokens for one in outputs]).mean(axis=0),
        )

    def _evened(self, output: Output, centre: Output | None) -> Output:
        if centre is None or self._passage_centre is None:
            return output
        shared = np.float32(_SHARED) * unit(self._passage_centre.pooled)
        return Output(unit(output.pooled - centre.pooled) + shared, output.tokens - centre.tokens)
