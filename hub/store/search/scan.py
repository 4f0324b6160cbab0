"""One search's look at the store: it gathers candidates among the memories that a selection allows."""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from sqlalchemy import Connection, Select, select

from hub.embedding import Passage
from hub.embedding.vectors import Floats
from hub.model import DECAY_PERIOD
from hub.ranking import Candidate, Period, prior
from hub.store import derived, quick
from hub.store.database import Database
from hub.store.lists import among
from hub.store.search.mirror import Keys, View, parse_keys
from hub.store.search.recent import Facts
from hub.store.tables import documents, memories, passages
from hub.text import forms
from hub.times import DAY

# Sketches are rough, so this many more than are wanted get an exact cosine.
_SPARE = 3
_IN_PERIOD = _KIN = 15
# The best few bring their neighbours in the session along, this many on each side.
_SEEDS, _REACH = 10, 2
_LENGTH_PENALTY = 0.1
# Of a memory with more terms than this, only the first passage and the closest few are read.
_LONG, _CLOSEST = 500, 5

_row = memories.c
_FACTS = (
    select(_row.key, documents.c.terms, documents.c.opening, _row.model, _row.session, _row.created_at)
    .add_columns(_row.confidence, _row.decay, _row.touched_at, _row.usefulness)
    .join(documents, _row.key == documents.c.key)
    .where(among(_row.key, "keys"))
)
_VECTORS = select(passages.c.key, passages.c.vector, passages.c.tokens).order_by(
    passages.c.key, passages.c.id
)
_PASSAGES = _VECTORS.where(among(passages.c.key, "keys"))
_CHOSEN_PASSAGES = _VECTORS.where(among(passages.c.id, "ids"))


class Scan:
    """It is also the ranker's `Corpus`, so a memory outside the selection cannot sway a score."""

    def __init__(self, database: Database, connection: Connection, view: View, model: str) -> None:
        self._database = database
        self._connection = connection
        self._view = view
        self._model = model
        # The holders of each term: in the whole store, and among the allowed.
        self._everywhere: dict[str, Keys] = {}
        self._postings: dict[str, Keys] = {}
        self._forms: Mapping[str, tuple[str, ...]] = {}
        self._scored: dict[tuple[str, ...], Floats] = {}
        self._loaded: dict[int, Candidate] = {}
        # Those that are loaded, but for their passages.
        self._long: set[int] = set()

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self._view.allowed))

    @cached_property
    def mean_length(self) -> float:
        return float(self._view.lengths @ self._view.allowed) / max(self.size, 1)

    def accept_forms(self, query: str) -> None:
        """A memory that holds another form of one of these words then holds its term. Call it first."""
        self._forms = forms.of_query(query) if self._view.has_forms else {}

    def apart(self) -> "tuple[Scan, Scan | None]":
        """The memories, and the documents if there are any. Neither sways the other's scores."""
        view = self._view
        among_documents = view.allowed & view.documents
        if not among_documents.any():
            return self, None
        first, second = (
            Scan(self._database, self._connection, replace(view, allowed=allowed), self._model)
            for allowed in (view.allowed & ~view.documents, among_documents)
        )
        first._everywhere = second._everywhere = self._everywhere
        first._forms = second._forms = self._forms
        return first, second

    def frequencies(self, terms: Sequence[str]) -> Mapping[str, int]:
        return {term: len(keys) for term, keys in zip(terms, self._holders(terms), strict=True)}

    def candidates(
        self, terms: Sequence[str], vector: Floats | None, periods: Sequence[Period], depth: int
    ) -> list[Candidate]:
        """The best `depth` by keyword and by vector, the best of each period, and the leaders' neighbours."""
        view = self._view
        keywords = self._keyword_scores(terms)
        scopes = [(view.allowed, depth)]
        for period in periods:
            # Events are told afterwards.
            during = (period.start - DAY <= view.created_at) & (view.created_at <= period.end + 7 * DAY)
            scopes.append((view.allowed & during, _IN_PERIOD))
        cosines: dict[int, float] = {}
        chosen: set[int] = set()
        for allowed, count in scopes:
            chosen.update(_best(keywords * allowed, count))
            if vector is not None:
                near = view.sketches.nearest(vector, allowed, count)
                chosen.update(islice(near, count))
                cosines |= near
        if not chosen:
            return []
        share, far = 0.5 / max(float(keywords.max()), 1e-9), min(cosines.values(), default=0)
        seeds = sorted(chosen, key=lambda key: (-share * keywords.item(key) - cosines.get(key, far), -key))
        sides = self._with_neighbours(chosen, seeds[:_SEEDS])
        self._load(sides)
        self._load_long(sides, vector)
        candidates = [self._loaded[key] for key in sorted(sides)]
        for candidate in candidates:
            candidate.previous, candidate.next = sides[candidate.key]
        return candidates

    def prepare(self, terms: Sequence[str], depth: int) -> None:
        """Does the part of `candidates` that needs no vector, while the query is being embedded."""
        self._load(_best(self._keyword_scores(terms), depth))

    def nearest(self, vector: Floats, count: int) -> list[tuple[int, float]]:
        """Keys with exact cosines, best first."""
        keys = list(self._view.sketches.nearest(vector, self._view.allowed, count))[: count + _SPARE]
        cosines = self._database.cosines(self._connection, vector.tobytes(), keys, self._model)
        return sorted(cosines.items(), key=lambda pair: (-pair[1], -pair[0]))[:count]

    def kin(self, keys: Collection[int]) -> list[Candidate]:
        """These memories and the nearest to each, with all that this scan has gathered before."""
        self._load(keys)
        self._load_long(keys, None)
        nearest, allowed = self._view.sketches.nearest, self._view.allowed
        own = [one.passages[0].vector for key in keys if (one := self._loaded[key]).passages]
        self._load({key for vector in own for key in islice(nearest(vector, allowed, _KIN), _KIN)})
        self._load_long(self._loaded, None)
        return list(self._loaded.values())

    def _holders(self, terms: Sequence[str]) -> list[Keys]:
        if unread := [term for term in terms if term not in self._everywhere]:
            stems = {stem for term in unread for stem in self._forms.get(term, ())}
            found = self._database.postings(self._connection, [*unread, *stems])
            for term in unread:
                keys = parse_keys(found.get(term))
                if others := [
                    parse_keys(found[stem]) for stem in self._forms.get(term, ()) if found.get(stem)
                ]:
                    marks = np.zeros(len(self._view.allowed), np.bool_)
                    marks[np.concatenate([keys, *others])] = True
                    keys = np.flatnonzero(marks)
                self._everywhere[term] = keys
        for term in terms:
            if term not in self._postings:
                keys = self._everywhere[term]
                self._postings[term] = keys[self._view.allowed[keys]]
        return [self._postings[term] for term in terms]

    def _keyword_scores(self, terms: Sequence[str]) -> Floats:
        """BM25 without term counts, which is enough for a shortlist. The ranker counts them."""
        if (known := self._scored.get(tuple(terms))) is not None:
            return known
        scores = self._scored[tuple(terms)] = np.zeros(len(self._view.allowed), np.float32)
        for keys in self._holders(terms):
            scores[keys] += np.log((self.size + 1) / (len(keys) + 0.5))
        scores /= 1 + self._view.lengths * np.float32(_LENGTH_PENALTY / max(self.mean_length, 1))
        return scores

    def _with_neighbours(
        self, chosen: Collection[int], seeds: Sequence[int]
    ) -> dict[int, tuple[int | None, int | None]]:
        """Each candidate's key, with those of the allowed memories before and after it in its session."""
        view = self._view
        sides: dict[int, tuple[int | None, int | None]] = dict.fromkeys(chosen, (None, None))
        wanted = np.zeros(view.sessions.max() + 1, np.bool_)
        wanted[view.sessions[list(chosen)]] = True
        wanted[0] = False
        if not wanted.any():
            return sides
        keys = np.flatnonzero(wanted[view.sessions] & view.allowed)
        keys = keys[np.lexsort((view.created_at[keys], view.sessions[keys]))]
        # The padding is key 0, which is in no session.
        line = np.pad(keys, _REACH + 1)
        sessions = view.sessions[line]
        marks = np.zeros(len(view.allowed), np.int8)
        marks[list(chosen)] = 1
        marks[list(seeds)] = 2
        marked = marks[line]
        around = np.flatnonzero(marked == 2)[:, None] + np.arange(-_REACH, _REACH + 1)
        marked[around[sessions[around] == sessions[around[:, [_REACH]]]]] = 1
        at = np.flatnonzero(marked)
        before, after = (
            np.where(sessions[at + step] == sessions[at], line[at + step], 0) for step in (-1, 1)
        )
        for key, previous, following in zip(line[at].tolist(), before.tolist(), after.tolist(), strict=True):
            sides[key] = previous or None, following or None
        return sides

    def _load(self, keys: Collection[int]) -> None:
        if not (unread := [key for key in keys if key not in self._loaded]):
            return
        now = int(time.time())
        for key, facts in self._facts(unread).items():
            terms, opening, model, session, at, trust, decay, touched_at, usefulness, vectors = facts
            trust -= decay * max((now - touched_at) // DECAY_PERIOD, 0)
            terms, mark, stems = terms.partition(derived.BEFORE_FORMS)
            if stems:
                held = forms.held(self._forms, f"{mark}{stems} ")
                terms += "".join(f" {term}" for term in held if f" {term} " not in f" {terms} ")
            own = vectors if model == self._model else []
            if self._model and model == self._model and not own:
                self._long.add(key)
            self._loaded[key] = Candidate(
                key, terms, own, session or None, created_at=at, prior=prior(trust, usefulness), text=opening
            )

    def _facts(self, keys: Sequence[int]) -> dict[int, Facts]:
        view = self._view
        found = view.recent.get(keys, view.revised, view.revision)
        if unread := [key for key in keys if key not in found]:
            short = [key for key in unread if view.lengths.item(key) <= _LONG]
            vectors = self._passages(_PASSAGES, {"keys": short})
            for key, *row in quick.rows(self._connection, _FACTS, keys=unread):
                found[key] = Facts._make((*row, vectors[key]))
            view.recent.put({key: found[key] for key in short if vectors[key]}, view.revision)
        return {key: found[key] for key in sorted(found)}

    def _load_long(self, keys: Collection[int], vector: Floats | None) -> None:
        if long := self._long.intersection(keys):
            self._long -= long
            ids = [id for key in long for id in self._view.sketches.passages(key, vector, _CLOSEST)]
            for key, own in self._passages(_CHOSEN_PASSAGES, {"ids": ids}).items():
                self._loaded[key].passages = own

    def _passages(
        self, query: Select[Any, Any, Any], which: dict[str, list[int]]
    ) -> dict[int, list[Passage]]:
        found = defaultdict(list)
        for key, vector, tokens in quick.rows(self._connection, query, **which) if self._model else ():
            found[key].append(Passage(np.frombuffer(vector, np.float32), tokens))
        return found


def _best(scores: Floats, count: int) -> list[int]:
    """The keys with the highest positive scores. The newest wins a tie, whatever the `count`."""
    keys = np.flatnonzero(scores)
    if len(keys) > count:
        keys = keys[scores[keys] >= np.partition(scores[keys], -count)[-count]]
    best: list[int] = keys[np.argsort(scores[keys], kind="stable")[-count:]].tolist()
    return best
