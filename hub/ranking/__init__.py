"""Orders the candidates of a search. Pure functions: no database and no model."""

from hub.ranking.candidates import Candidate, Corpus, Ranked, prior
from hub.ranking.changes import faintest, updates
from hub.ranking.dates import Period, periods
from hub.ranking.excerpts import excerpt, excerpt_at
from hub.ranking.fusion import rank
from hub.ranking.precedence import documents_behind
from hub.ranking.relevance import MOST_WEAK, long_shots, relevant

__all__ = [
    "MOST_WEAK",
    "Candidate",
    "Corpus",
    "Period",
    "Ranked",
    "documents_behind",
    "excerpt",
    "excerpt_at",
    "faintest",
    "long_shots",
    "periods",
    "prior",
    "rank",
    "relevant",
    "updates",
]
