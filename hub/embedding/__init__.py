"""Text to vectors. Importing this package costs only NumPy; a runtime is imported when a model is loaded."""

import hashlib
from pathlib import Path

from hub.embedding import files, recipe, samples
from hub.embedding.files import DEFAULT_MODEL, Progress, is_downloaded
from hub.embedding.model import Model
from hub.embedding.onnx import Onnx
from hub.embedding.transformers import CrossEncoder, Transformer
from hub.embedding.vectors import Embedder, Passage, QueryVectors

__all__ = [
    "DEFAULT_MODEL",
    "CrossEncoder",
    "Embedder",
    "Passage",
    "Progress",
    "QueryVectors",
    "is_downloaded",
    "load",
    "load_reranker",
]

# The ranker's scales were set on these weights, under whatever name they come.
_DEFAULT = files.DEFAULT_SHA256["onnx/model_quantized.onnx"][:12], recipe.Recipe("", "", "mean")


def load(model: str, progress: Progress | None = None) -> Embedder:
    """Open a model by name or folder. Only one that is missing or damaged is downloaded."""
    found = files.locate(model, progress)
    is_pinned = model == DEFAULT_MODEL
    how = _DEFAULT[1] if is_pinned else recipe.read(model, found.folder)
    with files.loading(model, found.folder):
        runtime = Onnx(found, how.pooling) if found.is_onnx else Transformer(found)
        digest = _DEFAULT[0] if is_pinned else files.sha256(found.weights)[:12]
        if (digest, how) == _DEFAULT:
            return Model(runtime, how, f"{Path(model).name}@{digest}")
        # The label covers all that shapes a vector.
        digest = hashlib.sha256(repr((digest, how, samples.NOTES)).encode()).hexdigest()[:12]
        other = Model(runtime, how, f"{Path(model).name}@{digest}")
        other.centre(samples.QUESTIONS, samples.NOTES)
        return other


def load_reranker(model: str) -> CrossEncoder:
    found = files.locate(model, onnx=False)
    with files.loading(model, found.folder):
        return CrossEncoder(found)
