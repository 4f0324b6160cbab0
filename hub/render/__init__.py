"""Replies as compact text, for agents and for the terminal."""

from collections.abc import Callable

from hub.render import checkpoints, documents, recall, reports, writes
from hub.render.checkpoints import checkpoint
from hub.render.recall import memory
from hub.render.text import Json, block, count, label, line, moment, quote, safe, safe_json, short

__all__ = [
    "Json",
    "block",
    "body",
    "checkpoint",
    "count",
    "label",
    "line",
    "memory",
    "moment",
    "notes",
    "quote",
    "reply",
    "safe",
    "safe_json",
    "short",
]

_RENDERERS: dict[str, Callable[[Json], str]] = {
    **recall.RENDERERS,
    **checkpoints.RENDERERS,
    **writes.RENDERERS,
    **reports.RENDERERS,
    **documents.RENDERERS,
}


def body(operation: str, result: Json) -> str:
    return _RENDERERS.get(operation, writes.written)(result)


def notes(result: Json) -> list[str]:
    return [f"Note: {line(note)}" for note in result.get("notes", ())]


def reply(operation: str, result: Json) -> str:
    return "\n".join([body(operation, result), *notes(result)])
