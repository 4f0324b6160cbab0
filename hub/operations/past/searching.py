"""Searches past sessions and commits."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice, zip_longest
from typing import Protocol

from hub import ranking, replies
from hub.embedding import QueryVectors
from hub.errors import Unavailable
from hub.gate.call import Call
from hub.gate.scopes import Scope
from hub.operations.past import commits, keeping, vectors
from hub.operations.past.reading import Reader
from hub.ranking import Ranked
from hub.ranking import past as past_ranking
from hub.store.past import Passage
from hub.store.search.cold import Within
from hub.store.selection import Selection
from hub.text.terms import query_terms

KINDS = {"sessions": "session", "commits": "commit"}
MAX_HITS = 100
# A search looks deeper only if what it found was hidden from the caller, or it is asked for more.
# Each depth is a number of candidates by keyword, and one by vector.
_DEPTHS, _USUAL = ((60, 30), (600, 300)), 10
# Most ordinary searches that look here find nothing, so they only glance. A good answer shares words.
_GLANCE = ((30, 0),)
_MOST_COMMITS = 600
# Seconds for each place, since a long indexing may hold the past.
_CATCH_UP = 0.3
_SUGGESTED = 3

Hit = tuple[Passage, Ranked]
Depths = Sequence[tuple[int, int]]


class Query(Protocol):
    text: str
    model: str

    @property
    def vectors(self) -> QueryVectors | None: ...


def search(
    call: Call, query: Query, scope: Scope, filters: Selection, places: Sequence[str], limit: int
) -> list[replies.Passage]:
    if not _applies(filters):
        call.notes.append(
            "The past is filtered only by project, agent, file and time, so none of it was searched."
        )
        return []
    if limit > MAX_HITS:
        call.notes.append(f"A search of the past returns at most {MAX_HITS}.")
    reader = fresh_reader(call, scope, places)
    for place in places:
        if not reader.shelves(KINDS[place], scope.keys):
            is_elsewhere = reader.shelves(KINDS[place], None)
            step = "Other projects have some." if is_elsewhere else f"The owner runs `hub index --{place}`."
            call.notes.append(f"No {place} to search in {scope.label}. {step}")
        elif vectors.backlog(call.hub, 1):
            call.notes.append("Some of the past is found by keyword only, until its vectors catch up.")
    found = _find(call, reader, query, filters, places, min(limit, MAX_HITS), _DEPTHS)
    return [{**reader.hit(one), "weak": True} if rank.weak else reader.hit(one) for one, rank in found]


def suggest(call: Call, query: Query, scope: Scope, filters: Selection, limit: int) -> list[replies.Passage]:
    """For an ordinary search that found no good memory: the past's good answers, if it has any."""
    if not _applies(filters):
        return []
    reader = fresh_reader(call, scope, KINDS)
    found = _find(call, reader, query, filters, KINDS, _SUGGESTED, _GLANCE)
    answers = [reader.hit(one) for one, rank in found if not rank.weak][:limit]
    if places := [place for place, kind in KINDS.items() if any(one["kind"] == kind for one in answers)]:
        call.notes.append(f"The past may have the answer. For more, search with `in`: {', '.join(places)}.")
    return answers


def of_files(call: Call, scope: Scope, files: Iterable[str], limit: int) -> list[replies.Passage]:
    """The commits that touched any of them, newest first."""
    reader = fresh_reader(call, scope, ["commits"])
    shelves = reader.shelves("commit", scope.keys)
    found = call.store.past.touching(shelves, files, _MOST_COMMITS) if shelves else []
    return [reader.hit(one) for one in islice(filter(reader.sees, found), min(limit, MAX_HITS))]


def _applies(filters: Selection) -> bool:
    """The others ask for what only a memory has."""
    labels = filters.types, filters.domain, filters.tags, filters.entity, filters.permanence
    return not (any(labels) or filters.min_confidence or filters.as_of)


def fresh_reader(call: Call, scope: Scope, places: Collection[str]) -> Reader:
    # A full disk must not stop reads.
    try:
        is_whole = "sessions" not in places or keeping.catch_up(call.hub, _CATCH_UP)
        if "commits" in places:
            is_whole &= commits.catch_up(call, scope.project or call.projects.here, _CATCH_UP)
        if not is_whole:
            call.notes.append("The latest of the past is still being indexed, and was not searched.")
    except Unavailable as error:
        call.notes.append(f"The latest of the past could not be indexed. {error.message}")
    return Reader(call)


def _find(
    call: Call,
    reader: Reader,
    query: Query,
    filters: Selection,
    places: Iterable[str],
    limit: int,
    depths: Depths,
) -> list[Hit]:
    """Each place is ranked by itself, and they take turns."""
    lists = [
        _best(call, reader, query, Within(shelves, filters.since, filters.until, filters.file), limit, depths)
        for place in places
        if (shelves := reader.shelves(KINDS[place], filters.projects, filters.agent))
    ]
    rounds = (sorted(filter(None, hits), key=lambda hit: hit[1].weak) for hits in zip_longest(*lists))
    return list(islice(chain(*rounds), limit))


def _best(call: Call, reader: Reader, query: Query, within: Within, limit: int, depths: Depths) -> list[Hit]:
    text = past_ranking.wording(query.text)
    hits: list[Hit] = []
    for depth, nearest in depths:
        with call.store.past.scan(within, query.model) as scan:
            # The model works on the query meanwhile.
            found = scan.by_keyword(query_terms(text), depth)
            found += scan.by_vector(query.vectors.vector, nearest) if nearest and query.vectors else []
            candidates = list({one.key: one for one in found}.values())
            ranked = ranking.rank(text, query.vectors, candidates, scan, call.now)
        best = past_ranking.ordered(ranked, candidates, scan.places)
        hits, is_hidden = [], False
        # By event and by text, so that a session shows neither twice.
        shown: set[tuple[str, str]] = set()
        for rank in best:
            passage = reader.at(scan.places[rank.key].turn, rank.key)
            is_hidden |= passage is None
            if passage and shown.isdisjoint((passage.session, one) for one in (passage.event, passage.text)):
                hits.append((passage, rank))
                shown |= {
                    (one.session, its) for one in reader.stretch(passage) for its in (one.event, one.text)
                }
                if len(hits) == limit:
                    return hits
        if len(candidates) < nearest or not (is_hidden or limit > _USUAL):
            break
    return hits
