"""How well each candidate matches a query on its own: by keyword, by token and by overall meaning."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hub.embedding import QueryVectors
from hub.embedding.vectors import Floats
from hub.ranking.candidates import Candidate, Corpus
from hub.text import terms

_SATURATION, _LENGTH_PENALTY = 0.9, 0.4  # BM25's k1 and b
_PASSAGES = 2  # of a long memory, only the closest are matched token by token
_USUAL_TOKENS, _DILUTION = 10, 0.2
_BLOCK = 256  # tokens multiplied at once: small enough for the CPU's cache
# What the model typically gives for the same word, and for unrelated ones.
_SAME_WORD, _OTHER_WORD = 0.75, 0.15


@dataclass(frozen=True)
class Matches:
    """Each array has a row for each candidate, on a scale that does not depend on the other rows."""

    keywords: Floats  # BM25, where 1 is every query term once in a memory of average length
    held: Floats  # the share of the query that the memory holds, weighted by rarity
    complete: Floats  # 1 where the memory holds every query term
    coincidence: Floats  # the share of the query that it holds, times the share that no memory holds
    words: Floats  # a column for each query token: the likeness of its best match
    weights: Floats  # each column's share of the query
    meaning: Floats  # cosine of the closest passage
    gist: Floats  # that cosine, corrected for length: a longer passage dilutes each thing that it says
    topics: Floats | None  # that passage's vector, or zeros while it is pending


def match(
    query: str, vectors: QueryVectors | None, candidates: Sequence[Candidate], corpus: Corpus
) -> Matches:
    wanted = terms.query_terms(query)
    hits = _saturated_counts(wanted, candidates, corpus)
    shares = _shares(rarity(wanted, corpus))
    keywords = hits @ shares
    # Until a memory has vectors, its keywords stand in for them.
    held = np.minimum(hits, 1)
    complete = np.array(hits.all(axis=1) & bool(wanted), np.float32)
    share = held @ shares
    meaning = 0.6 * share
    counts = corpus.frequencies(wanted)
    coincidence = share * shares[[not counts.get(term) for term in wanted]].sum()
    if vectors is None:
        return Matches(
            keywords, share, complete, coincidence, _likeness(held), shares, meaning, meaning, None
        )

    weights = _token_weights(vectors.words, corpus)
    words = np.repeat(_likeness(share)[:, None], len(weights), axis=1)
    topics = np.zeros((len(candidates), len(vectors.vector)), np.float32)
    lengths = np.full(len(candidates), _USUAL_TOKENS, np.float32)
    closest, packed = [], {}
    for row, candidate in enumerate(candidates):
        passages = candidate.passages
        if len(passages) > 1:
            passages = sorted(passages, key=lambda passage: -float(passage.vector.dot(vectors.vector)))
            packed[row] = b"".join([passage.tokens for passage in passages[:_PASSAGES]])
        elif passages:
            packed[row] = passages[0].tokens
        closest += passages[:1]
    if rows := list(packed):
        topics[rows] = np.concatenate([passage.vector for passage in closest]).reshape(len(rows), -1)
        lengths[rows] = np.array([len(passage.tokens) for passage in closest]) / _width(len(vectors.vector))
        meaning[rows] = (topics @ vectors.vector)[rows]
    if packed := {row: data for row, data in packed.items() if data}:
        words[list(packed)] = _best_matches(vectors.tokens, list(packed.values()))
    gist = meaning * (lengths.clip(3, 3 * _USUAL_TOKENS) / _USUAL_TOKENS) ** np.float32(_DILUTION)
    return Matches(keywords, share, complete, coincidence, words, weights, meaning, gist, topics)


def rarity(wanted: Sequence[str], corpus: Corpus) -> Floats:
    """Inverse document frequency, positive even in a store of one. An unseen term counts as seen once."""
    counts = corpus.frequencies([term for term in dict.fromkeys(wanted) if term])
    held = np.array([counts.get(term, 0) for term in wanted], np.float32)
    size = max(corpus.size, 1)
    return np.log((size + 1) / (np.clip(held, 1, size) + 0.5))


def _shares(weights: Floats) -> Floats:
    return weights / np.float32(weights.sum() or 1)


def _likeness(held: Floats) -> Floats:
    return _OTHER_WORD + np.float32(_SAME_WORD - _OTHER_WORD) * held


def _saturated_counts(wanted: Sequence[str], candidates: Sequence[Candidate], corpus: Corpus) -> Floats:
    needles = [f" {term} " for term in wanted]
    texts = [f" {candidate.terms} " for candidate in candidates]
    counts = np.array([[text.count(needle) for needle in needles] for text in texts], np.float32)
    lengths = np.array([text.count(" ") - 1 for text in texts], np.float32) / max(corpus.mean_length, 1)
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths)
    return (counts * (_SATURATION + 1) / (counts + damping[:, None])).astype(np.float32)


def _token_weights(words: Sequence[str], corpus: Corpus) -> Floats:
    """A word weighs as much as it is rare in the store, and its pieces share that weight."""
    pieces = Counter(words)
    firsts = [(terms.index_terms(word) or [""])[0] for word in words]
    return _shares(np.divide(rarity(firsts, corpus), [pieces[word] for word in words], dtype=np.float32))


def _width(dimensions: int) -> int:
    """Bytes in one token's signs."""
    return -(-dimensions // 64) * 8


def _best_matches(tokens: Floats, packed: list[bytes]) -> Floats:
    """Late interaction of exact query tokens with the signs of each memory's tokens; 1 is identity."""
    dimensions = tokens.shape[1]
    width = _width(dimensions)
    signs = np.frombuffer(b"".join(packed), np.uint8).reshape(-1, width)
    columns = np.ascontiguousarray(tokens.T / np.abs(tokens).sum(axis=1))
    products = np.empty((len(signs), len(tokens)), np.float32)
    for start in range(0, len(signs), _BLOCK):
        bits = np.unpackbits(signs[start : start + _BLOCK], axis=1, count=dimensions)
        np.matmul(bits.astype(np.float32), columns, out=products[start : start + _BLOCK])
    starts = np.cumsum([0, *(len(data) // width for data in packed[:-1])])
    # A bit b stands for the sign 2b - 1.
    best: Floats = 2 * np.maximum.reduceat(products, starts) - columns.sum(axis=0)
    return np.maximum(best, 0)
