"""How a model wants to be run, as its sentence-transformers settings say."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hub.errors import Unavailable
from hub.text import textfile

FILES = re.compile(r"modules\.json|config_sentence_transformers\.json|1_Pooling/config\.json")
# The E5 family was trained with these prompts, but only its model cards say so.
_E5 = re.compile(r"(multilingual-)?e5-(small|base|large)(-v\d+)?", re.IGNORECASE)
_PLAIN_MODULES = {"Transformer", "Pooling", "Normalize"}


@dataclass(frozen=True)
class Recipe:
    query_prompt: str
    passage_prompt: str
    pooling: str  # `mean`, `cls`, or `other` for whatever only sentence-transformers can do

    @property
    def is_plain(self) -> bool:
        return self.pooling != "other"


def read(model: str, folder: Path) -> Recipe:
    try:
        prompts = _json(folder / "config_sentence_transformers.json").get("prompts") or {}
        if _E5.fullmatch(Path(model).name) and not any(prompts.values()):
            prompts = {"query": "query: ", "passage": "passage: "}
        passage = prompts.get("document") or prompts.get("passage") or prompts.get("corpus")
        return Recipe(str(prompts.get("query") or ""), str(passage or ""), _pooling(folder))
    except (ValueError, AttributeError, KeyError, TypeError) as error:
        raise Unavailable(
            f"The settings of the model {model} are damaged: {error}.",
            f"Delete or replace the JSON files in {folder}.",
        ) from error


def _pooling(folder: Path) -> str:
    kinds = {module["type"].rpartition(".")[2] for module in _json(folder / "modules.json")}
    settings = _json(folder / "1_Pooling" / "config.json")
    if kinds - _PLAIN_MODULES or not settings.get("include_prompt", True):
        return "other"
    flags = [name for name, on in settings.items() if name.startswith("pooling_mode_") and on]
    match settings.get("pooling_mode") or flags:
        case "mean" | [] | ["mean" | "pooling_mode_mean_tokens"]:
            return "mean"
        case "cls" | ["cls" | "pooling_mode_cls_token"]:
            return "cls"
    return "other"


def _json(path: Path) -> Any:
    return json.loads(textfile.read_text(str(path))) if path.is_file() else {}
