"""Orders the candidates of a search. Pure functions: no database and no model."""

from hub.ranking.candidates import Candidate, Corpus, Ranked
from hub.ranking.fusion import rank

__all__ = ["Candidate", "Corpus", "Ranked", "rank"]
