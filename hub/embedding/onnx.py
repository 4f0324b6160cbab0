"""A sentence model on ONNX Runtime."""

import os
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from hub.embedding.files import ModelFiles
from hub.embedding.model import Output
from hub.embedding.tokenizer import Tokenizer

_WORKERS = min(4, os.cpu_count() or 1)


class Onnx:
    """Runs one passage at a time, side by side on several cores.

    A quantised model scales its activations by the whole batch, so a batch would make a text's vector
    depend on its neighbours. Single passages also bound the memory in use.
    """

    def __init__(self, files: ModelFiles, pooling: str) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # A lone query or write gets every core. Waiting threads sleep, so an idle hub costs nothing.
        options.intra_op_num_threads = _WORKERS
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            str(files.weights), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._pooling = pooling
        self._tokenizer = Tokenizer(files.tokenizer)
        self._opening, self._closing = self._tokenizer.frame[:-1], self._tokenizer.frame[-1:]

    def vocabulary(self) -> Collection[str]:
        return self._tokenizer.vocabulary()

    def encode(self, text: str) -> tuple[list[int], list[str]]:
        return self._tokenizer.encode(text)

    def run(self, prompt: list[int], rows: Sequence[list[int]]) -> list[Output]:
        one = partial(self._run, self._opening + prompt)
        if len(rows) < 2:
            return list(map(one, rows))
        with ThreadPoolExecutor(_WORKERS, "embed") as pool:
            return list(pool.map(one, rows))

    def _run(self, opening: list[int], ids: list[int]) -> Output:
        row = np.array([opening + ids + self._closing], np.int64)
        known = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        states = self._session.run(None, {name: known[name] for name in self._inputs})[0][0]
        pooled = states[0] if self._pooling == "cls" else states.mean(axis=0)
        return Output(pooled, states[len(opening) : len(opening) + len(ids)])
