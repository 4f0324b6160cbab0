"""A model's files: in a folder, in the Hugging Face cache, or downloaded into that cache."""

import hashlib
import io
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hub.errors import Unavailable

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

Progress = Callable[[int, int], None]  # bytes done, bytes in all

_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


@dataclass(frozen=True)
class ModelFiles:
    weights: Path
    tokenizer: Path


def is_downloaded(model: str) -> bool:
    return _on_disk(model) is not None


def locate(model: str, progress: Progress | None = None) -> ModelFiles:
    found = _on_disk(model)
    if found and _is_intact(found.weights) and _is_intact(found.tokenizer):
        return found
    if _is_folder(model):
        raise Unavailable(
            f"The folder {model} holds no usable model.",
            f"It needs {_TOKENIZER} and one of {', '.join(_WEIGHTS)}.",
        )
    return _download(model, progress or (lambda done, total: None))


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_folder(model: str) -> bool:
    return not _NAME.fullmatch(model) or Path(model).is_dir()


def _on_disk(model: str) -> ModelFiles | None:
    def find(name: str) -> Path | None:
        if _is_folder(model):
            path = Path(model).expanduser() / name
            return path if path.is_file() else None
        cached = _client().try_to_load_from_cache(model, name)
        return Path(cached) if isinstance(cached, str) else None

    tokenizer = find(_TOKENIZER)
    weights = next(filter(None, map(find, _WEIGHTS)), None)
    return ModelFiles(weights, tokenizer) if weights and tokenizer else None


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


def _download(model: str, progress: Progress) -> ModelFiles:
    client = _client()
    try:
        plans = [_plan(client, model, _WEIGHTS), _plan(client, model, (_TOKENIZER,))]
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
    return ModelFiles(*paths)


def _plan(client: Any, model: str, names: tuple[str, ...]) -> Any:
    from huggingface_hub.errors import RemoteEntryNotFoundError

    for name in names:
        try:
            return client.hf_hub_download(model, name, dry_run=True)
        except RemoteEntryNotFoundError:
            continue
    raise Unavailable(
        f"The model {model} has no {names[0]}.", f"Choose one with ONNX weights, such as {DEFAULT_MODEL}."
    )


def _bar(progress: Progress, before: int, total: int) -> type:
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": False, "file": io.StringIO()})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(min(before + int(self.n), total), total)

    return Bar
