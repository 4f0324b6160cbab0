"""The folder of its project that a caller works in, and the rules that are for other folders."""

import os
import posixpath
from collections.abc import Callable
from typing import NamedTuple

from hub import triggers
from hub.gate.call import Call
from hub.model import Content, Memory
from hub.operations.common import workspace
from hub.vocabulary import RULE_TYPES


class Place(NamedTuple):
    top: str
    # From the top, with forward slashes. Empty at the top, and when it is unknown.
    folder: str


def place(call: Call) -> Place | None:
    space = workspace.of(call, call.projects.here)
    return Place(space.top, _inside(call, space.top)) if space else None


def _inside(call: Call, top: str) -> str:
    folder = os.path.realpath(call.caller.directory) if call.caller.directory else top
    return folder[len(top) + 1 :].replace(os.sep, "/") if workspace.is_within(folder, top) else ""


def reaches(call: Call) -> Callable[[Memory], bool]:
    """Whether a memory may be offered unasked. Work at the top of a project may be about any folder."""
    here, at = call.projects.here, place(call)
    working = dict.fromkeys(here.keys, at.folder) if here and at else {}
    for one in call.projects.relatives(here):
        working |= dict.fromkeys(one.project.keys, _inside(call, one.top))

    def is_near(memory: Memory) -> bool:
        folder = working.get(memory.body.project)
        return not folder or any(overlap(folder, own) for own in _folders(memory.body))

    return is_near


def _folders(body: Content) -> list[str]:
    """Those that it is for. An empty name stands for the whole project."""
    is_rule = body.type in (*RULE_TYPES, "preference") or any(map(triggers.is_glob, body.files))
    if body.commands or not (body.files and is_rule):
        return [""]
    found = []
    for text in body.files:
        start, rest = triggers.split_glob(text)
        is_file = not rest and posixpath.splitext(start)[1]
        is_outside = ":" in text or text.startswith(("~", "..")) or (text.startswith("/") and not rest)
        found.append("" if is_outside else (posixpath.dirname(start) if is_file else start).strip("/"))
    return found


def overlap(folder: str, other: str) -> bool:
    short, long = sorted((folder.casefold(), other.casefold()), key=len)
    return short in ("", ".") or f"{long}/".startswith(f"{short}/")
