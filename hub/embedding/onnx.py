"""A mean-pooled sentence model on ONNX Runtime."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from hub.embedding import pieces
from hub.embedding.files import ModelFiles, sha256
from hub.embedding.vectors import Floats, Passage, QueryVectors
from hub.errors import Unavailable

_QUERY_TOKENS = 254
_WORKERS = min(4, os.cpu_count() or 1)


class OnnxEmbedder:
    """Runs one passage at a time, side by side on several cores.

    A quantised model scales its activations by the whole batch, so a batch would make a text's vector
    depend on its neighbours. Single passages also bound the memory in use.
    """

    def __init__(self, model: str, files: ModelFiles) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(
                str(files.weights), options, providers=["CPUExecutionProvider"]
            )
            self._inputs = [given.name for given in self._session.get_inputs()]
            self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
            self._multilingual = pieces.is_multilingual(self._tokenizer.get_vocab())
            frame = self._tokenizer.encode("", padding=None, truncation=None).ids
            self._opening, self._closing = frame[:-1], frame[-1:]
            self.dimensions: int = self._run([]).shape[1]
        except Exception as error:  # neither library's errors have a narrower base
            raise Unavailable(
                f"The model {model} could not be loaded: {str(error).strip()[:200]}",
                f"If it is damaged, delete or replace the files in {files.tokenizer.parent}.",
            ) from error
        self.label = f"{Path(model).name}@{sha256(files.weights)[:12]}"

    def embed(self, texts: Sequence[str]) -> list[list[Passage]]:
        cut = [
            [(ids[part], names[part]) for part in pieces.passages(names)]
            for ids, names in map(self._encode, texts)
        ]
        flat = [part for parts in cut for part in parts]
        if len(flat) < 2:
            return [[self._passage(part)] for part in flat]
        with ThreadPoolExecutor(_WORKERS, "embed") as pool:
            done = pool.map(self._passage, flat)
            return [[next(done) for _ in parts] for parts in cut]

    def embed_query(self, text: str) -> QueryVectors:
        ids, names = self._encode(text)
        states = self._run(ids[:_QUERY_TOKENS])
        return QueryVectors.of(
            states.mean(axis=0), states[len(self._opening) : -1], names[:_QUERY_TOKENS], self._multilingual
        )

    def _passage(self, part: tuple[list[int], list[str]]) -> Passage:
        ids, names = part
        states = self._run(ids)
        return Passage.of(states.mean(axis=0), states[len(self._opening) : -1], names)

    def _encode(self, text: str) -> tuple[list[int], list[str]]:
        text = text.encode(errors="replace").decode()  # the tokenizer refuses lone surrogates
        ids = self._tokenizer.encode(
            text, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        ).ids
        return ids, self._tokenizer.decode_tokens(ids)

    def _run(self, ids: list[int]) -> Floats:
        row = np.array([self._opening + ids + self._closing], np.int64)
        known = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        states: Floats = self._session.run(None, {name: known[name] for name in self._inputs})[0][0]
        return states
