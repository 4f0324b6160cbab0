"""Memories found by their very words, for callers that then check those words themselves."""

import posixpath
import re

from hub.gate.call import Call
from hub.model import Memory
from hub.store.selection import Selection
from hub.text import terms

_TERMS = 64


def holding(call: Call, selection: Selection, text: str, depth: int) -> list[Memory]:
    """About `depth` of those that share most of its rare words, the newest first. No model is asked."""
    wanted = terms.content_terms(text)[:_TERMS]
    if not wanted:
        return []
    with call.store.index.scan(selection, "") as scan:
        keys = [one.key for one in scan.candidates(wanted, None, (), depth)]
    found = call.store.memories.by_key(selection, keys).values()
    return sorted(found, key=lambda memory: -memory.updated_at)


def names_file(text: str, file: str) -> bool:
    """By its path, or by a tail of it. A name with no extension may be a plain word, so it is not enough."""
    name = posixpath.basename(file)
    paths = re.findall(rf"(?<![\w./-])(?:[\w.-]{{1,100}}/){{0,30}}{re.escape(name)}(?![\w/-]|\.\w)", text)
    tails = (path.removeprefix("./") for path in paths)
    return any(f"/{file}".endswith(f"/{tail}") and ("." in tail or "/" in tail) for tail in tails)
