"""Orders the candidates of a search. Pure functions: no database and no model."""

from hub.ranking.candidates import Candidate, Corpus, Ranked, prior
from hub.ranking.dates import Period, periods
from hub.ranking.excerpts import excerpt_at
from hub.ranking.fusion import rank
from hub.ranking.relevance import relevant

__all__ = ["Candidate", "Corpus", "Period", "Ranked", "excerpt_at", "periods", "prior", "rank", "relevant"]
