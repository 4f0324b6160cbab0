"""A model's files: in a folder, in the Hugging Face cache, or downloaded into that cache."""

import functools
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
from hub.home import extras

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
# Each file of it that is read, with the weights last.
DEFAULT_SHA256 = {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}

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
        return any(_on_disk(model, onnx=True))
    except Unavailable:
        return False


def locate(model: str, progress: Progress | None = None, *, onnx: bool = True) -> ModelFiles:
    """The ONNX weights if they give the whole model, or else PyTorch's."""
    for found in _on_disk(model, onnx):
        if all(_is_intact(model, found.folder, path) for path in (found.tokenizer, found.weights)):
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
    return model != DEFAULT_MODEL and (not _NAME.fullmatch(model) or Path(model).is_dir())


def _on_disk(model: str, onnx: bool) -> Iterator[ModelFiles]:
    if onnx and model == DEFAULT_MODEL:
        # The same bytes will do if they were fetched as `main`, from a mirror or after a later commit.
        for revision in (DEFAULT_REVISION, "main"):
            if (folder := _snapshot(model, revision)) and all(
                (folder / name).is_file() for name in DEFAULT_SHA256
            ):
                yield ModelFiles(folder, folder / _ONNX[0])
    elif folder := Path(model).expanduser() if _is_folder(model) else _snapshot(model, "main"):
        present = [name for name in (_TOKENIZER, *_ONNX, *_TORCH) if (folder / name).is_file()]
        if weights := _choose(present, onnx and recipe.read(model, folder).is_plain):
            yield ModelFiles(folder, folder / weights)


def _snapshot(model: str, revision: str) -> Path | None:
    for name in (_TOKENIZER, "config.json"):
        if isinstance(path := _client().try_to_load_from_cache(model, name, revision=revision), str):
            return Path(path).parent
    return None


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
            f"Run `{extras.install_command('sentence-transformers')}`, then `hub stop`.",
        )


def _is_intact(model: str, folder: Path, path: Path) -> bool:
    if model == DEFAULT_MODEL:
        return sha256(path) == DEFAULT_SHA256[path.relative_to(folder).as_posix()]
    # A blob is named by its SHA-256 or by its Git id. A copy, made where links cannot be, has no such name.
    name = _blob(path).name
    if len(name) == 64 and sha256(path) == name:
        return True
    if not re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", name):
        return True
    git = hashlib.new(
        "sha1" if len(name) == 40 else "sha256", b"blob %d\0" % path.stat().st_size, usedforsecurity=False
    )
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: git).hexdigest() == name


def _blob(path: Path) -> Path:
    """One link only: the blob may itself link to a shared file, whose name is a Xet hash."""
    target = path.parent / path.readlink() if path.is_symlink() else path
    return target if target.parent.name == "blobs" else path


def _client() -> Any:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read on import
    import huggingface_hub

    return huggingface_hub


def _download(model: str, progress: Progress, onnx: bool) -> ModelFiles:
    client = _client()
    revision = DEFAULT_REVISION if model == DEFAULT_MODEL else "main"
    fetch = functools.partial(client.hf_hub_download, model, revision=revision)
    failure = f"The model {model} could not be downloaded"
    try:
        plans = [fetch(name, dry_run=True) for name in _wanted(client, model, onnx)]
        total, done = sum(plan.file_size or 0 for plan in plans), 0
        progress(0, total)
        for plan in plans:
            bar = _bar(progress, done, total)
            path = Path(fetch(plan.filename, tqdm_class=bar))
            folder = path.parents[plan.filename.count("/")]
            if plan.is_cached and not _is_intact(model, folder, path):
                failure = f"The file {path} does not match its checksum, and could not be downloaded again"
                fetch(plan.filename, force_download=True, tqdm_class=bar)
            if not _is_intact(model, folder, path):
                # The client never points a link at another blob, so this one would outlast a good download.
                path.unlink()
                raise Unavailable(
                    f"The download of {model} does not match its checksum.",
                    "Try again, or set the model to a folder that holds a copy.",
                )
            # The client never resumes or removes what a killed download left.
            blob = _blob(path)
            for partial in blob.parent.glob(f"{blob.name}.*.incomplete"):
                with suppress(OSError):
                    partial.unlink()
            done += plan.file_size or 0
            progress(done, total)
    except Unavailable:
        raise
    except Exception as error:  # the client, its HTTP library and its Rust downloader share no error type
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise Unavailable(
            f"{failure}: {cause}",
            "Check its name and the network, or set the model to a folder that holds a copy.",
        ) from error
    return ModelFiles(folder, path)


def _wanted(client: Any, model: str, onnx: bool) -> list[str]:
    """The weights come last, so a cache that has them has the rest."""
    if onnx and model == DEFAULT_MODEL:
        return list(DEFAULT_SHA256)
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
        # A Xet download has two bars, for bytes received and bytes written.
        furthest = 0

        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": False, "file": io.StringIO()})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            Bar.furthest = max(Bar.furthest, int(self.n))
            progress(min(before + Bar.furthest, total), total)

    return Bar
