"""A model's files: in a folder, in the Hugging Face cache, or downloaded into that cache."""

import hashlib
import importlib.util
import io
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hub.embedding import recipe
from hub.errors import Unavailable

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

Progress = Callable[[int, int], None]  # bytes done, bytes in all

_TOKENIZER = "tokenizer.json"
_ONNX = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TORCH = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
# What a model needs beside its main weights: vocabularies, and its numbered modules. Never code.
_PARTS = re.compile(
    r"[^/]+\.(json|txt|model)|model-\d+-of-\d+\.safetensors|\d+_\w+/[^/]+\.(json|safetensors|bin)"
)
_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


@dataclass(frozen=True)
class ModelFiles:
    folder: Path
    weights: Path

    @property
    def tokenizer(self) -> Path:
        return self.folder / _TOKENIZER

    @property
    def is_onnx(self) -> bool:
        return self.weights.suffix == ".onnx"


def is_downloaded(model: str) -> bool:
    try:
        return _on_disk(model, onnx=True) is not None
    except Unavailable:
        return False


def locate(model: str, progress: Progress | None = None, *, onnx: bool = True) -> ModelFiles:
    """The ONNX weights if they give the whole model, or else PyTorch's."""
    found = _on_disk(model, onnx)
    if found and _is_intact(found.weights) and _is_intact(found.tokenizer):
        if not found.is_onnx:
            _require_extra(model)
        return found
    if _is_folder(model):
        raise _unusable(f"The folder {model}", onnx)
    return _download(model, progress or (lambda done, total: None), onnx)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def loading(model: str, folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the runtimes' and tokenizers' errors have no narrower base
        raise Unavailable(
            f"The model {model} could not be loaded: {str(error).strip()[:200]}",
            f"If it is damaged, delete or replace the files in {folder}.",
        ) from error


def _is_folder(model: str) -> bool:
    return not _NAME.fullmatch(model) or Path(model).is_dir()


def _on_disk(model: str, onnx: bool) -> ModelFiles | None:
    folder = Path(model).expanduser()
    if not _is_folder(model):
        cached = (_client().try_to_load_from_cache(model, name) for name in (_TOKENIZER, "config.json"))
        if not (path := next((one for one in cached if isinstance(one, str)), None)):
            return None
        folder = Path(path).parent
    present = [name for name in (_TOKENIZER, *_ONNX, *_TORCH) if (folder / name).is_file()]
    weights = _choose(present, onnx and recipe.read(model, folder).is_plain)
    return ModelFiles(folder, folder / weights) if weights else None


def _choose(names: Collection[str], onnx: bool) -> str | None:
    usable = (*_ONNX, *_TORCH) if onnx and _TOKENIZER in names else _TORCH
    return next((name for name in usable if name in names), None)


def _unusable(what: str, onnx: bool) -> Unavailable:
    either = f"{_TOKENIZER} and one of {', '.join(_ONNX)}, or else " if onnx else ""
    return Unavailable(
        f"{what} holds no usable model.", f"It needs {either}a sentence-transformers model with {_TORCH[0]}."
    )


def _require_extra(model: str) -> None:
    importlib.invalidate_caches()  # it may have been installed since the last try
    if not importlib.util.find_spec("sentence_transformers"):
        raise Unavailable(
            f"The model {model} needs sentence-transformers, which is not installed.",
            'Install the extra beside hub: pip install "memory-hub[sentence-transformers]".',
        )


def _is_intact(path: Path) -> bool:
    """The cache names a blob by its hash: SHA-256 for a large file, Git's SHA-1 for a small one."""
    name = path.resolve().name
    if re.fullmatch("[0-9a-f]{64}", name):
        return sha256(path) == name
    if re.fullmatch("[0-9a-f]{40}", name):
        data = path.read_bytes()
        return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest() == name
    return True


def _client() -> Any:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read on import
    import huggingface_hub

    return huggingface_hub


def _download(model: str, progress: Progress, onnx: bool) -> ModelFiles:
    client = _client()
    try:
        names = _wanted(client, model, onnx)
        plans = [client.hf_hub_download(model, name, dry_run=True) for name in names]
        total, done, paths = sum(plan.file_size or 0 for plan in plans), 0, []
        progress(0, total)
        for plan in plans:
            damaged = plan.is_cached and not _is_intact(Path(plan.local_path))
            bar = _bar(progress, done, total)
            paths.append(
                Path(client.hf_hub_download(model, plan.filename, force_download=damaged, tqdm_class=bar))
            )
            done += plan.file_size or 0
            progress(done, total)
    except Unavailable:
        raise
    except Exception as error:  # the client, its HTTP library and its Rust downloader share no error type
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise Unavailable(
            f"The model {model} could not be downloaded: {cause}",
            "Check its name and the network, or set the model to a folder that holds a copy.",
        ) from error
    if not all(map(_is_intact, paths)):
        raise Unavailable(
            f"The download of {model} does not match its checksum.",
            "Try again, or set the model to a folder that holds a copy.",
        )
    for blob in map(Path.resolve, paths):
        # The client never resumes or removes what a killed download left.
        for partial in blob.parent.glob(f"{blob.name}.*.incomplete"):
            with suppress(OSError):
                partial.unlink()
    return ModelFiles(paths[-1].parents[names[-1].count("/")], paths[-1])


def _wanted(client: Any, model: str, onnx: bool) -> list[str]:
    """The weights come last, so a cache that has them has the rest."""
    if onnx and model == DEFAULT_MODEL:
        return [_TOKENIZER, _ONNX[0]]
    names = client.list_repo_files(model)
    for name in filter(recipe.FILES.fullmatch, names):
        folder = Path(client.hf_hub_download(model, name)).parents[name.count("/")]
        onnx = onnx and recipe.read(model, folder).is_plain
    weights = _choose(names, onnx)
    if weights is None:
        raise _unusable(model, onnx)
    if weights in _ONNX:
        return [_TOKENIZER, *(name for name in names if name == f"{weights}_data"), weights]
    _require_extra(model)
    return [*(name for name in names if _PARTS.fullmatch(name) and name != weights), weights]


def _bar(progress: Progress, before: int, total: int) -> type:
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": False, "file": io.StringIO()})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(min(before + int(self.n), total), total)

    return Bar
