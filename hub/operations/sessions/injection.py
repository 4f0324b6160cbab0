"""What a prompt or a failure adds to an agent's context. It was not asked for, so in doubt it is nothing."""

import re
from dataclasses import replace
from itertools import takewhile

from hub.gate.call import Call
from hub.model import Memory
from hub.operations.common import folders
from hub.operations.search import recall
from hub.operations.sessions import briefing, fixes, giving, named
from hub.operations.sessions.giving import Given
from hub.ranking.fusion import WEIGHTS
from hub.sessions import signatures
from hub.store.selection import Selection
from hub.text import forms, terms

_MOST = 3
_LONGEST_QUERY = 1000
# bench/prompts.py measures what these let through. A search shows a hit from a relevance of 0.5.
_CLEAR_RELEVANCE = 0.7
# The fit that a memory needs. One that is like a question tends to answer it, but one that is like an
# order tends only to share its subject.
_ANSWERS, _BEARS_ON = 0.45, 0.54
# A hit may fit less if the next has under this share of its score. The more so among few memories, where
# chance brings none close.
_FAR_BEHIND, _FEW = 0.75, 100
_ALLOWANCE, _ALLOWANCE_AMONG_FEW, _LEAST_FIT = 0.05, 0.15, 0.38
_NEAR_BEST = 0.8

_QUESTION = re.compile(r"(?i)\?(?:[\s\"')]|$)|[？؟]|^\W{0,9}(?:how|what|why|where|which|who)\b")
_POLITE_ORDER = re.compile(r"(?i)\b(?:(?:can|could|would|will) you|please) (?!tell|remind|explain)")
_ASKS_HISTORY = re.compile(
    r"(?i)\bwhat (?:(?:did|have|had) (?:we|you|i) (?:already )?tr(?:y|ied)|(?:was|has been) tried"
    r"|(?:has )?failed|went wrong|did(?:n.?t| not) work)\b(?: (?:so far|before|already|last time|earlier))?"
)
_ASKS_WHY = re.compile(r"(?i)\bwhy\b")
_HISTORY_TYPES = ("attempt", "error_pattern", "lesson")


def on_prompt(call: Call, given: Given, prompt: str) -> str:
    owed = briefing.owed(call, given)
    selection, query = giving.selection(call), prompt[:_LONGEST_QUERY]
    # An error that the user has pasted.
    found = fixes.find(call, selection, "", prompt, None) if signatures.looks_failed(prompt) else []
    subject, asks_history = _ASKS_HISTORY.subn("", query)
    if asks_history:
        past = replace(selection, types=_HISTORY_TYPES)
        found += (
            [hit.memory for hit in recall.find(call, subject, past, _MOST)]
            if terms.content_terms(subject)
            else call.store.memories.page(past, limit=_MOST)
        )
    brought = named.find(call, selection, query)
    sure = list(filter(folders.reaches(call), _sure(call, selection, query)))
    # Neither kind may take all the room.
    found += [*sure[:1], *(one.memory for one in brought), *sure[1:]]
    explained = bool(asks_history or _ASKS_WHY.search(query))
    heading, marks = "These may bear on the request:", {one.memory.id: one.mark for one in brought}
    items = giving.items(call, given, heading, found, selection, "prompt", explained=explained, marks=marks)
    return giving.wrapped(owed, items)


def on_failure(call: Call, given: Given, command: str, output: str, failed: bool | None) -> str:
    selection = giving.selection(call)
    found = fixes.find(call, selection, command, output, failed)
    heading = "This error has been seen before:"
    return giving.wrapped(giving.items(call, given, heading, found, selection, "error")) if found else ""


def _sure(call: Call, selection: Selection, query: str) -> list[Memory]:
    wanted = set(terms.content_terms(query))
    names = {name for name in terms.identifiers(query) if any(map(str.isalpha, name))}
    # "Yes", "go on" and "thanks" match some memory word for word.
    if len(wanted) < 2 and not names:
        return []
    hits, mode = recall.find_with_mode(call, query, selection, _MOST)
    is_question = bool(_QUESTION.search(query)) and not _POLITE_ORDER.search(query)
    needed = _ANSWERS if is_question else _BEARS_ON
    if hits and all(hit.ranked.score < _FAR_BEHIND * hits[0].ranked.score for hit in hits[1:]):
        with call.store.index.scan(selection, "") as scan:
            smallness = max(1 - scan.size / _FEW, 0)
        needed = max(needed - _ALLOWANCE - _ALLOWANCE_AMONG_FEW * smallness, _LEAST_FIT)

    def is_sure(hit: recall.Hit) -> bool:
        ranked = hit.ranked
        if ranked.relevance < _CLEAR_RELEVANCE or ranked.score < _NEAR_BEST * hits[0].ranked.score:
            return False
        if mode == "hybrid":
            # It has to match both as a whole and word by word.
            return (
                sum(ranked.signals.get(name, 0) / WEIGHTS[name] for name in ("meaning", "words")) / 2
                >= needed
            )
        held = set(terms.index_terms(text := hit.memory.body.searched))
        if stems := forms.of_text(text):
            held.update(forms.held(forms.of_query(query), " ".join([*stems, ""])))
        return len(wanted & held) >= max(1 if names & held else 2, needed * len(wanted))

    found = [hit.memory for hit in takewhile(is_sure, hits)]
    # "Run the linter" is like every fix of a lint error. A fix comes when its error does.
    return [memory for memory in found if is_question or not memory.body.data.get("signature")]
