"""Searching."""

from typing import NamedTuple

from hub import ranking, replies
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import READ, operation
from hub.model import Memory
from hub.operations.common.filters import Filters
from hub.operations.common.presenting import present
from hub.operations.search import reranking
from hub.store.selection import Selection
from hub.text.terms import query_terms

MAX_HITS = 1000
# A search looks deeper only when it has filled one depth with relevant hits and is asked for more.
_DEPTHS = (40, 120, 360, MAX_HITS)
# A hit this short needs no excerpt.
_SHOWN_WHOLE = 1000


class Search(Filters):
    query: fields.Query = arg(..., cli="QUERY...", tool="A question, keywords or an identifier")
    limit: fields.Count = fields.limit(10)
    explain: bool = arg(False, "show why each hit ranks where it does", cli="--explain")


class Hit(NamedTuple):
    memory: Memory
    ranked: ranking.Ranked


@operation("search", READ, verbatim=("query",))
def search(call: Call, request: Search) -> replies.Found:
    selection, scope = request.resolve(call)
    if request.limit > MAX_HITS:
        call.notes.append(f"`limit` was lowered to {MAX_HITS:,}, the most that a search returns.")
    hits, mode = find_with_mode(call, request.query, selection, min(request.limit, MAX_HITS))
    shown = present(call, [hit.memory for hit in hits], selection)[: request.limit]
    terms, ranks = query_terms(request.query), {hit.memory.id: hit.ranked for hit in hits}
    for view in shown:
        if len(view["content"]) > _SHOWN_WHOLE and (offset := ranking.excerpt_at(terms, view["content"])):
            view["excerpt_at"] = offset
        if request.explain and (ranked := ranks.get(view["id"])):
            signals = {name: round(value, 4) for name, value in ranked.signals.items()}
            view["explain"] = {
                "score": round(sum(signals.values()), 4),
                "relevance": round(ranked.relevance, 4),
                "signals": signals,
            }
    return {"memories": shown, "scope": scope.label, "mode": mode}


def find(call: Call, query: str, selection: Selection, limit: int) -> list[Hit]:
    """Best first, and only what is relevant. A lower `limit` gives the start of the same list."""
    return find_with_mode(call, query, selection, limit)[0]


def find_with_mode(call: Call, query: str, selection: Selection, limit: int) -> tuple[list[Hit], str]:
    embedder = call.hub.indexer.ready()
    call.notes += call.hub.indexer.notes()
    embedding = call.hub.indexer.begin_query(embedder, query) if embedder else None
    terms, periods = query_terms(query), ranking.periods(query, call.now)
    found: dict[int, ranking.Ranked] = {}
    with call.store.index.scan(selection, embedder.label if embedder else "") as scan:
        scan.prepare(terms, _DEPTHS[0])
        vectors = embedding.result() if embedding else None
        if vectors and not vectors.legible:
            vectors = None
            call.notes.append("Searched by keyword only: the embedding model cannot read this script.")
        for depth in _DEPTHS:
            candidates = scan.candidates(terms, vectors.vector if vectors else None, periods, depth)
            for one in ranking.relevant(ranking.rank(query, vectors, candidates, scan, call.now)):
                found.setdefault(one.key, one)
            if len(found) >= limit or len(found) < depth:
                break
    best = reranking.rerank(call, query, selection, list(found.values()))[:limit]
    memories = call.store.memories.by_key(selection, [one.key for one in best])
    hits = [Hit(memories[one.key], one) for one in best if one.key in memories]
    return hits, "hybrid" if vectors else "keyword"
