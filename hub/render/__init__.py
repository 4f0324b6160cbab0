"""Replies as compact text, for agents and for the terminal."""

from collections.abc import Mapping
from typing import Any

from hub.render import checkpoints, context, documents, recall, reports, writes
from hub.render.checkpoints import checkpoint
from hub.render.context import about_files, by_voice
from hub.render.recall import memory
from hub.render.text import Json, Renderers, block, count, label, line, moment, quote, safe, safe_json, short

__all__ = [
    "Json",
    "about_files",
    "block",
    "body",
    "by_voice",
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

RENDERERS: Renderers = {
    **recall.RENDERERS,
    **context.RENDERERS,
    **checkpoints.RENDERERS,
    **writes.RENDERERS,
    **reports.RENDERERS,
    **documents.RENDERERS,
}


def body(operation: str, result: Mapping[str, Any]) -> str:
    return RENDERERS.get(operation, writes.written)(result)


def notes(result: Mapping[str, Any]) -> list[str]:
    return [f"Note: {line(note)}" for note in result.get("notes", ())]


def reply(operation: str, result: Mapping[str, Any]) -> str:
    return "\n".join([body(operation, result), *notes(result)])
