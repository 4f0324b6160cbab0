"""Searching."""

from typing import NamedTuple

from hub import ranking
from hub.model import Json, Memory
from hub.service import fields
from hub.service.call import Call
from hub.service.filters import Filters
from hub.service.gate import READ, operation
from hub.store.selection import Selection
from hub.terms import query_terms

MAX_HITS = 1000
_DEPTH = 50


class Search(Filters):
    query: fields.Query
    limit: fields.Count = 10
    explain: bool = False


class Hit(NamedTuple):
    memory: Memory
    ranked: ranking.Ranked


@operation("search", READ, verbatim=("query",))
def search(call: Call, request: Search) -> Json:
    selection, scope = request.resolve(call)
    if request.limit > MAX_HITS:
        call.notes.append(f"`limit` was lowered to {MAX_HITS:,}, the most that a search returns.")
    hits = find(call, request.query, selection, min(request.limit, MAX_HITS))
    shown = call.show(hit.memory for hit in hits)
    # Scores draw on word counts from the whole store, hidden memories included.
    if request.explain and call.caller.is_owner:
        for view, (_, ranked) in zip(shown, hits, strict=True):
            view["explain"] = {
                "score": ranked.score,
                "relevance": ranked.relevance,
                "signals": ranked.signals,
            }
    mode = "hybrid" if call.hub.indexer.embedder else "keyword"
    return {"memories": shown, "scope": scope.label, "mode": mode}


def find(call: Call, query: str, selection: Selection, limit: int) -> list[Hit]:
    """Best first."""
    embedder = call.hub.indexer.ready()
    call.notes += call.hub.indexer.notes()
    vectors = embedder.embed_query(query) if embedder else None
    index = call.store.index
    model = embedder.label if embedder else ""
    candidates = index.candidates(selection, query_terms(query), vectors, model, max(limit, _DEPTH))
    best = ranking.rank(query, vectors, candidates, index, call.now)[:limit]
    memories = call.store.memories.by_key(selection, [one.key for one in best])
    return [Hit(memories[one.key], one) for one in best if one.key in memories]
