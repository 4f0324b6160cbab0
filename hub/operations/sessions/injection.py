"""What a hook adds to an agent's context. It was not asked for, so in doubt it is nothing."""

import re
from dataclasses import replace

from hub.gate.call import Call
from hub.model import Memory
from hub.operations.common import folders
from hub.operations.search import recall
from hub.operations.sessions import briefing, fixes, giving
from hub.operations.sessions.giving import Given
from hub.ranking.fusion import WEIGHTS
from hub.store.selection import Selection
from hub.text import terms

_MOST = 3
_LONGEST_QUERY = 1000
# A search shows a hit from a relevance of 0.5. bench/hooks.py measures what these let through.
_CLEAR_RELEVANCE, _CLEAR_COSINE = 0.7, 0.4
# Of the prompt's words, when there is no model.
_CLEAR_SHARE = 0.4
_NEAR_BEST = 0.8

_FILE = re.compile(r"(?<![\w./\\-])[\w./\\-]{1,200}\.[A-Za-z]\w{0,7}\b")
_ASKS_HISTORY = re.compile(
    r"(?i)\bwhat (?:(?:did|have|had) (?:we|you|i) (?:already )?tr(?:y|ied)|(?:was|has been) tried"
    r"|(?:has )?failed|went wrong|did(?:n.?t| not) work)\b(?: (?:so far|before|already|last time|earlier))?"
)
_ASKS_WHY = re.compile(r"(?i)\bwhy\b")
_HISTORY_TYPES = ("attempt", "error_pattern", "lesson")


def on_prompt(call: Call, given: Given, prompt: str) -> str:
    owed = briefing.owed(call, given)
    selection, query = giving.selection(call), prompt[:_LONGEST_QUERY]
    subject, asks_history = _ASKS_HISTORY.subn("", query)
    found = _about_files(call, selection, query)
    if asks_history:
        past = replace(selection, types=_HISTORY_TYPES)
        found += (
            [hit.memory for hit in recall.find(call, subject, past, _MOST)]
            if terms.content_terms(subject)
            else call.store.memories.page(past, limit=_MOST)
        )
    found += filter(folders.reaches(call), _clearly_relevant(call, selection, query))
    explained = bool(asks_history or _ASKS_WHY.search(query))
    items = giving.items(
        call, given, "These may bear on the request:", found, selection, "prompt", explained=explained
    )
    return giving.wrapped(owed, items)


def on_failure(call: Call, given: Given, command: str, output: str, failed: bool | None) -> str:
    selection = giving.selection(call)
    found = fixes.find(call, selection, command, output, failed)
    heading = "This error has been seen before:"
    return giving.wrapped(giving.items(call, given, heading, found, selection, "error")) if found else ""


def _about_files(call: Call, selection: Selection, prompt: str) -> list[Memory]:
    named = list(dict.fromkeys(_FILE.findall(prompt)))[:_MOST]
    files = [call.projects.relative(call.projects.here, name) for name in named]
    page = call.store.memories.page
    return [memory for file in files for memory in page(replace(selection, file=file), limit=_MOST - 1)]


def _clearly_relevant(call: Call, selection: Selection, query: str) -> list[Memory]:
    wanted = set(terms.content_terms(query))
    names = {name for name in terms.identifiers(query) if any(map(str.isalpha, name))}
    # "Yes", "go on" and "thanks" match some memory word for word.
    if len(wanted) < 2 and not names:
        return []
    hits, mode = recall.find_with_mode(call, query, selection, _MOST)

    def is_clear(hit: recall.Hit) -> bool:
        if hit.ranked.relevance < _CLEAR_RELEVANCE or hit.ranked.score < _NEAR_BEST * hits[0].ranked.score:
            return False
        held = set(terms.index_terms(hit.memory.body.text))
        if mode == "hybrid":
            cosine = hit.ranked.signals.get("meaning", 0) / WEIGHTS["meaning"]
            return cosine >= _CLEAR_COSINE or bool(names & held)
        return len(wanted & held) >= max(2, _CLEAR_SHARE * len(wanted)) or bool(names & held)

    return [hit.memory for hit in hits if is_clear(hit)]
