"""Searching."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, NamedTuple

from pydantic import create_model

from hub import ranking, replies, vocabulary
from hub.embedding import QueryVectors
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import READ, operation
from hub.gate.scopes import Scope
from hub.model import Memory
from hub.operations.common import likeness
from hub.operations.common.filters import Filters
from hub.operations.common.presenting import present
from hub.operations.past import searching as past
from hub.operations.search import naming, reranking
from hub.ranking import Candidate, Ranked
from hub.store.search.scan import Scan
from hub.store.selection import Selection
from hub.text.terms import query_terms
from hub.vocabulary import DOCUMENT

MAX_HITS = 1000
PLACES = MEMORIES, DOCUMENTS = "memories", "documents"
# A search looks deeper only when it has filled one depth with relevant hits and is asked for more.
_DEPTHS = (40, 120, 360, MAX_HITS)
# A memory this short needs no excerpt.
_SHOWN_WHOLE = 1000
_DOCUMENT_EXCERPT = 400
# The leading hits bring along what may have changed them. Later ones would bring more noise than news.
_FOLLOWED = 3
_MOST_TAGS = 10
# Seconds. A large model on a busy machine may take a few.
_MODEL_PATIENCE = 10.0

_Places = Annotated[
    tuple[Annotated[str, fields.choice(vocabulary.PLACES)], ...], fields.LIST, fields.DISTINCT
]
# A class statement cannot name a field `in`.
_IN = arg(
    (), "only among these: {choices}", cli="--in PLACE", tool=f"Only in: {', '.join(vocabulary.PLACES)}"
)
_Within = create_model("Within", __base__=Filters, __module__=__name__, **{"in": (_Places, _IN)})  # type: ignore[call-overload]


class Search(_Within):  # type: ignore[misc,valid-type]
    query: fields.Query = arg(..., cli="QUERY...", tool="A question, keywords or an identifier")
    limit: fields.Count = fields.limit(10)
    explain: bool = arg(False, "show why each hit ranks where it does", cli="--explain")

    @property
    def places(self) -> tuple[str, ...]:
        return getattr(self, "in") or (MEMORIES, DOCUMENTS)

    def scope(self, call: Call) -> Scope:
        return call.projects.widened(Filters.scope(self, call), submodules=True)


class Hit(NamedTuple):
    memory: Memory
    ranked: Ranked


class Query:
    """A query, read once for every place that is searched. The model works on it in the background."""

    def __init__(self, call: Call, text: str) -> None:
        embedder = call.hub.indexer.ready()
        self._call = call
        self._embedding = call.hub.indexer.begin_query(embedder, text) if embedder else None
        self.text, self.model = text, embedder.label if embedder else ""
        self.terms, self.periods = query_terms(text), ranking.periods(text, call.now)

    @cached_property
    def vectors(self) -> QueryVectors | None:
        try:
            vectors = self._embedding.result(_MODEL_PATIENCE) if self._embedding else None
        except TimeoutError:
            self._call.notes.append("Searched by keyword only: the embedding model did not answer in time.")
            return None
        if vectors and not vectors.legible:
            self._call.notes.append("Searched by keyword only: the embedding model cannot read this script.")
            return None
        return vectors

    @property
    def mode(self) -> str:
        return "hybrid" if self.vectors else "keyword"


class _Ranking(NamedTuple):
    """Of one place. The candidates are those of the first depth, so that no limit changes them."""

    relevant: Sequence[Ranked] = ()
    candidates: Sequence[Candidate] = ()
    ranked: Sequence[Ranked] = ()
    searched: int = 0


@operation("search", READ, verbatim=("query",))
def search(call: Call, request: Search) -> replies.Found:
    query, limit = Query(call, request.query), min(request.limit, MAX_HITS)
    selection, scope = request.resolve(call)
    if request.limit > MAX_HITS:
        call.notes.append(f"`limit` was lowered to {MAX_HITS:,}, the most that a search returns.")
    call.notes += call.hub.indexer.notes()
    is_warm = not set(PLACES).isdisjoint(request.places)
    shown = _memories(call, request, query, selection, scope) if is_warm else []
    reply = replies.Found(memories=shown, scope=scope.label, mode=query.mode)
    if places := [place for place in request.places if place in past.KINDS]:
        reply["past"] = past.search(call, query, scope, selection, places, limit)
    is_unanswered = not getattr(request, "in") and all(view.get("weak") for view in shown)
    if is_unanswered and (answers := past.suggest(call, query, scope, selection, limit)):
        reply["past"] = answers
    return reply


def _memories(
    call: Call, request: Search, query: Query, selection: Selection, scope: Scope
) -> list[replies.Memory]:
    limit = min(request.limit, MAX_HITS)
    if MEMORIES in request.places and (tagged := _tagged(call, request.query, selection, limit)):
        return present(call, tagged)
    # First, while the model is at work.
    named = (
        naming.matches(call, selection, scope.project, request.query) if MEMORIES in request.places else None
    )
    memories, documents = _rank(call, query, selection, limit, request.places)
    best = ranking.documents_behind(memories.relevant, documents.relevant) or [
        hit for place in (memories, documents) for hit in ranking.long_shots(place.ranked, place.searched)
    ]
    if named:
        best = naming.among(best, *named)
    hits, updates = _with_newer(call, selection, best[:limit], memories)
    ranks = {hit.memory.id: hit.ranked for hit in hits}
    if all(hit.ranked.weak for hit in hits[:limit]):
        limit = min(limit, ranking.MOST_WEAK)
    shown = present(call, [hit.memory for hit in hits[:limit]], selection, updates)[:limit]
    for view in shown:
        # The newer side of a contradiction need not be a hit itself. It stands as the older one does.
        ranked = ranks.get(view["id"])
        standing = [ranked] if ranked else [ranks[id] for id in view.get("contradicts", ()) if id in ranks]
        if all(one.weak for one in standing):
            view["weak"] = True
        _point_at_match(view, query.terms)
        if request.explain and ranked:
            signals = {name: round(value, 4) for name, value in ranked.signals.items()}
            view["explain"] = {
                "score": round(sum(signals.values()), 4),
                "relevance": round(ranked.relevance, 4),
                "signals": signals,
            }
    return shown


def _tagged(call: Call, query: str, selection: Selection, limit: int) -> list[Memory]:
    """For a query of only `#tags`: what has them all, newest first. If nothing does, they are words."""
    words = query.split()
    if len(words) > _MOST_TAGS or not all(word.startswith("#") for word in words):
        return []
    return call.store.memories.page(replace(selection, tags=(*selection.tags, *words)), limit=limit)


def find(call: Call, query: str, selection: Selection, limit: int) -> list[Hit]:
    """As `search` orders them, but with no long shots. A lower `limit` gives the start of the same list."""
    memories, documents = _rank(call, _noted(call, query), selection, limit, PLACES)
    best = ranking.documents_behind(memories.relevant, documents.relevant)[:limit]
    return _with_newer(call, selection, best, memories)[0][:limit]


def find_with_mode(call: Call, text: str, selection: Selection, limit: int) -> tuple[list[Hit], str]:
    """Only what matches the text itself, for a caller that chooses among the hits before it presents them."""
    query = _noted(call, text)
    memories, documents = _rank(call, query, selection, limit, PLACES)
    best = ranking.documents_behind(memories.relevant, documents.relevant)[:limit]
    found = call.store.memories.by_key(selection, [one.key for one in best])
    return [Hit(found[one.key], one) for one in best if one.key in found], query.mode


def _noted(call: Call, text: str) -> Query:
    query = Query(call, text)
    call.notes += call.hub.indexer.notes()
    return query


def _rank(
    call: Call, query: Query, selection: Selection, limit: int, places: Sequence[str]
) -> list[_Ranking]:
    """The memories and the documents, each ranked as if the other were not there."""
    with call.store.index.scan(selection, query.model) as scan:
        scan.accept_forms(query.text)
        parts = [
            _rank_within(part, query, limit, call.now) if part and place in places else _Ranking()
            for place, part in zip((MEMORIES, DOCUMENTS), scan.apart(), strict=True)
        ]
    return [
        part._replace(relevant=reranking.rerank(call, query.text, selection, part.relevant))
        if part.searched
        else part
        for part in parts
    ]


def _rank_within(scan: Scan, query: Query, limit: int, now: float) -> _Ranking:
    scan.prepare(query.terms, _DEPTHS[0])
    vectors, first = query.vectors, _Ranking()
    found: dict[int, Ranked] = {}
    for depth in _DEPTHS:
        candidates = scan.candidates(query.terms, vectors.vector if vectors else None, query.periods, depth)
        ranked = ranking.rank(query.text, vectors, candidates, scan, now)
        if depth == _DEPTHS[0]:
            first = _Ranking((), candidates, ranked, scan.size)
        for one in ranking.relevant(ranked):
            found.setdefault(one.key, one)
        if len(found) >= limit or len(found) < depth:
            break
    return first._replace(relevant=list(found.values()))


def _with_newer(
    call: Call, selection: Selection, best: Sequence[Ranked], memories: _Ranking
) -> tuple[list[Hit], list[likeness.Pair]]:
    """The hits, each followed by what may have changed it. The candidates serve, so it costs no query."""
    guesses = ranking.updates([one.key for one in best[:_FOLLOWED]], memories.candidates)
    ranks = {one.key: one for one in (*memories.ranked, *best)}
    found = call.store.memories.by_key(selection, {one.key for one in best} | {key for key, _ in guesses})
    pairs = likeness.plausible(call, guesses, found)
    hits = {memory.id: Hit(memory, ranks[key]) for key, memory in found.items()}
    for newer, older in pairs:
        if not hits[older.id].ranked.weak:
            hits[newer.id] = Hit(newer, replace(hits[newer.id].ranked, weak=False))
    ordered = likeness.followed([found[one.key] for one in best if one.key in found], pairs)
    return [hits[memory.id] for memory in ordered], pairs


def _point_at_match(view: replies.Memory, terms: Sequence[str]) -> None:
    """A memory stays whole. A document is cut to the line that says where it is from, and an excerpt."""
    text = view["content"]
    if view["type"] != DOCUMENT:
        if len(text) > _SHOWN_WHOLE and (offset := ranking.excerpt_at(terms, text)):
            view["excerpt_at"] = offset
        return
    source, gap, body = text.partition("\n\n")
    if not gap or len(source) > _DOCUMENT_EXCERPT:
        source, gap, body = "", "", text
    part = ranking.excerpt(terms, body, _DOCUMENT_EXCERPT)
    if body[part] != body:
        before, after = "… " if part.start else "", " …" if part.stop < len(body) else ""
        view["content"] = f"{source}{gap}{before}{body[part].strip()}{after}"
        view["excerpt"] = True
