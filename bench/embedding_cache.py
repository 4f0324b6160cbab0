"""Keeps a benchmark's embeddings between runs. They are found by the model's label and the exact text."""

import hashlib
import sqlite3
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from hub.embedding import Embedder, Passage


class CachedEmbedder:
    def __init__(self, model: Embedder, file: Path | None) -> None:
        self.label, self.dimensions = model.label, model.dimensions
        self.is_multilingual = model.is_multilingual
        self.embed_query = lru_cache(4096)(model.embed_query)
        self._model = model
        self._lock = threading.Lock()
        self._database = sqlite3.connect(file or ":memory:", check_same_thread=False)
        self._database.execute(
            "CREATE TABLE IF NOT EXISTS passages "
            "(text, position, vector, tokens, PRIMARY KEY (text, position))"
        )

    def embed(self, texts: Sequence[str]) -> list[list[Passage]]:
        found = {text: self._get(text) for text in texts}
        if missing := [text for text, passages in found.items() if not passages]:
            fresh = dict(zip(missing, self._model.embed(missing), strict=True))
            self.put(fresh)
            found |= fresh
        return [found[text] for text in texts]

    def put(self, embedded: dict[str, list[Passage]]) -> None:
        rows = [
            (self._key(text), position, passage.vector.tobytes(), passage.tokens)
            for text, passages in embedded.items()
            for position, passage in enumerate(passages)
        ]
        with self._lock, self._database:
            self._database.executemany("INSERT OR REPLACE INTO passages VALUES (?, ?, ?, ?)", rows)

    def _get(self, text: str) -> list[Passage]:
        query = "SELECT vector, tokens FROM passages WHERE text = ? ORDER BY position"
        with self._lock:
            rows = self._database.execute(query, [self._key(text)]).fetchall()
        return [Passage(np.frombuffer(vector, np.float32), tokens) for vector, tokens in rows]

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(f"{self.label}\0{text}".encode()).digest()
