"""Orders the candidates of a search. Pure functions: no database and no model."""

from hub.ranking.candidates import Candidate, Corpus, Ranked
from hub.ranking.dates import Period, periods
from hub.ranking.fusion import rank
from hub.ranking.relevance import relevant

__all__ = ["Candidate", "Corpus", "Period", "Ranked", "periods", "rank", "relevant"]
