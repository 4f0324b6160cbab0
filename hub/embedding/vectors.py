"""What a model makes of a text: a vector for each passage, and the signs of a vector for each token."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from hub.embedding import pieces

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Passage:
    vector: Floats  # unit length
    tokens: bytes  # a row of `signs` for each telling token

    @classmethod
    def of(cls, vector: Floats, tokens: Floats, names: Sequence[str]) -> Self:
        """From a model's output: the pooled vector, and a row for each of the named pieces."""
        return cls(unit(vector), signs(tokens[list(pieces.telling(names))]).tobytes())


@dataclass(frozen=True)
class QueryVectors:
    vector: Floats  # unit length
    tokens: Floats  # a row for each telling token
    words: tuple[str, ...]  # for each token, the word that it is a piece of
    legible: bool = True  # false for a script that the model cannot read: the vectors are then noise

    @classmethod
    def of(cls, vector: Floats, tokens: Floats, names: Sequence[str], multilingual: bool) -> Self:
        words = pieces.telling(names)
        return cls(
            unit(vector), tokens[list(words)], tuple(words.values()), pieces.are_legible(names, multilingual)
        )


class Embedder(Protocol):
    """Safe to call from several threads. Vectors under different labels must never be compared."""

    label: str
    dimensions: int
    is_multilingual: bool

    def embed(self, texts: Sequence[str]) -> list[list[Passage]]:
        """One or more passages for each text, which together cover all of it."""

    def embed_query(self, text: str) -> QueryVectors: ...


def signs(tokens: Floats) -> NDArray[np.uint64]:
    """One bit for each dimension, in rows padded to whole machine words."""
    packed = np.packbits(tokens > 0, axis=1)
    rows = np.zeros((len(packed), -(-packed.shape[1] // 8) * 8), np.uint8)
    rows[:, : packed.shape[1]] = packed
    return rows.view(np.uint64)


def unit(vector: Floats) -> Floats:
    return (vector / max(float(np.linalg.norm(vector)), 1e-12)).astype(np.float32)
