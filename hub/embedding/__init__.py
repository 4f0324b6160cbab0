"""Text to vectors. Importing this package costs only NumPy; the runtime is imported by `load`."""

from hub.embedding.files import DEFAULT_MODEL, Progress, is_downloaded
from hub.embedding.vectors import Embedder, Passage, QueryVectors

__all__ = ["DEFAULT_MODEL", "Embedder", "Passage", "Progress", "QueryVectors", "is_downloaded", "load"]


def load(model: str, progress: Progress | None = None) -> Embedder:
    """Open a model by name or folder. Only one that is missing or damaged is downloaded."""
    from hub.embedding import files, onnx

    return onnx.OnnxEmbedder(model, files.locate(model, progress))
