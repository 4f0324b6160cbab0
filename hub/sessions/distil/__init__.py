"""Finds what is worth keeping in a session's events. Nothing here touches the store."""

from collections.abc import Sequence

from hub.sessions.distil import failures, prompts, quality, replies
from hub.sessions.distil.candidate import Candidate
from hub.sessions.events import Event

__all__ = ["Candidate", "by_rules"]


def by_rules(events: Sequence[Event]) -> list[Candidate]:
    """Oldest first. The same events always give the same candidates."""
    found = [*prompts.read(events), *failures.read(events), *replies.read(events)]
    return sorted(filter(quality.passes, found), key=lambda candidate: candidate.event.at)
