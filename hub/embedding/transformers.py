"""Models that run on PyTorch, through the sentence-transformers extra."""

import json
import os
import threading
from collections.abc import Collection, Sequence
from typing import Any

from hub.embedding.files import ModelFiles
from hub.embedding.model import Output

_BATCH = 16
_PAIR_TOKENS = 320
# The library's lazy imports break when two threads run them at once.
_OPENING = threading.Lock()


class Transformer:
    def __init__(self, files: ModelFiles) -> None:
        self._model = _open("SentenceTransformer", files)
        self._tokenizer = self._model.tokenizer
        self._tokenizing = threading.Lock()  # each call sets options on the shared tokenizer
        frame = self._tokenizer("")["input_ids"]
        self._opening, self._closing = frame[:-1], frame[-1:]

    def vocabulary(self) -> Collection[str]:
        return list(self._tokenizer.get_vocab())

    def encode(self, text: str) -> tuple[list[int], list[str]]:
        with self._tokenizing:
            ids = self._tokenizer(text, add_special_tokens=False, truncation=False, verbose=False)[
                "input_ids"
            ]
            return ids, self._tokenizer.convert_ids_to_tokens(ids)

    def run(self, prompt: list[int], rows: Sequence[list[int]]) -> list[Output]:
        # Rows of like length share a batch, so that little of it is padding.
        order = sorted(range(len(rows)), key=lambda at: len(rows[at]))
        outputs: dict[int, Output] = {}
        for start in range(0, len(order), _BATCH):
            some = order[start : start + _BATCH]
            outputs.update(zip(some, self._batch(prompt, [rows[at] for at in some]), strict=True))
        return [outputs[at] for at in range(len(rows))]

    def _batch(self, prompt: list[int], rows: list[list[int]]) -> list[Output]:
        import torch

        opening = self._opening + prompt
        framed = [opening + ids + self._closing for ids in rows]
        width, blank = max(map(len, framed)), self._tokenizer.pad_token_id or 0
        features = {
            "input_ids": torch.tensor([row + [blank] * (width - len(row)) for row in framed]),
            "attention_mask": torch.tensor([[1] * len(row) + [0] * (width - len(row)) for row in framed]),
            **({"prompt_length": len(opening)} if prompt else {}),
        }
        with torch.inference_mode():
            result = self._model(features)
        pooled, states = (result[name].float().numpy() for name in ("sentence_embedding", "token_embeddings"))
        return [
            Output(pooled[at], states[at, len(opening) : len(opening) + len(ids)])
            for at, ids in enumerate(rows)
        ]


class CrossEncoder:
    def __init__(self, files: ModelFiles) -> None:
        self._model = _open("CrossEncoder", files, max_length=_PAIR_TOKENS)
        self._scoring = threading.Lock()
        # Any other model would be given a scoring layer of random numbers.
        kinds = json.loads((files.folder / "config.json").read_bytes()).get("architectures") or []
        scores = any(kind.endswith(("ForSequenceClassification", "ForCausalLM")) for kind in kinds)
        if not scores or self._model.num_labels != 1:
            raise ValueError("it is not a cross-encoder that gives one score")

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """Log-odds that each text answers the query."""
        query, *rest = (text.encode(errors="replace").decode() for text in (query, *texts))
        pairs = [(query, text) for text in rest]
        with self._scoring:
            scores = self._model.predict(
                pairs, batch_size=8, activation_fn=lambda logits: logits, show_progress_bar=False
            )
        return list(map(float, scores))


def _open(kind: str, files: ModelFiles, **options: Any) -> Any:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read on import
    with _OPENING:
        import sentence_transformers
        from transformers.utils import logging

        logging.disable_progress_bar()
        return getattr(sentence_transformers, kind)(
            str(files.folder), device="cpu", trust_remote_code=False, local_files_only=True, **options
        ).eval()
