"""Where documents stand among memories. Scores are not compared: a manual would outscore any note."""

from collections.abc import Sequence

from hub.ranking.candidates import Ranked

_BESIDE_MEMORIES = 3
# A sure memory further down does not hold documents back.
_LEADING = 5


def documents_behind(memories: Sequence[Ranked], documents: Sequence[Ranked]) -> list[Ranked]:
    """The best memory and the sure ones lead. Weak documents count only where nothing else is sure."""
    if not memories or not documents:
        return [*memories, *documents]
    sure = [hit for hit in documents if not hit.weak][:_BESIDE_MEMORIES]
    places = [place for place, hit in enumerate(memories[:_LEADING], 1) if not hit.weak]
    if not sure and not places:
        # The reply will be cut to a few, and one of them should be a document.
        return [*memories[:2], documents[0], *memories[2:]]
    ahead = max(places, default=1)
    return [*memories[:ahead], *sure, *memories[ahead:]]
