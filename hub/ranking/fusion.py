"""Adds the signals up."""

import math
from collections.abc import Sequence

from hub.embedding import QueryVectors
from hub.ranking.candidates import Candidate, Corpus, Ranked
from hub.terms import query_terms


def rank(
    query: str, vectors: QueryVectors | None, candidates: Sequence[Candidate], corpus: Corpus, now: float
) -> list[Ranked]:
    """Best first. Without vectors, keywords alone decide."""
    terms = query_terms(query)
    counts = corpus.frequencies(terms)
    rarity = {term: math.log((corpus.size + 1) / (counts.get(term, 0) + 0.5)) for term in terms}
    ranked = []
    for candidate in candidates:
        held = set(candidate.terms.split())
        keywords = sum(rarity[term] for term in terms if term in held) / (sum(rarity.values()) or 1)
        meaning = (
            max((float(p.vector @ vectors.vector) for p in candidate.passages), default=0) if vectors else 0
        )
        signals = {"keywords": keywords, "meaning": meaning, "prior": 0.01 * candidate.prior}
        ranked.append(
            Ranked(candidate.key, sum(signals.values()), signals, min(1, max(keywords, meaning, 0)))
        )
    return sorted(ranked, key=lambda hit: -hit.score)
