"""What of a session may be distilled: the events that hooks captured, or those that were indexed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from hub.gate.hub import Hub
from hub.model import Caller, digest
from hub.operations.common.provenance import Provenance
from hub.operations.past import reading
from hub.operations.sessions import consent
from hub.sessions.distil import asking
from hub.sessions.events import Event
from hub.store.past import Whole
from hub.vocabulary import DEFAULT_DOMAIN, includes

_SHORT_ID = 12
_LOOKED_BACK = 120


class Material(NamedTuple):
    events: list[Event]
    # Those that the LLM may read and has not. Empty if it could cite none of them.
    unread: list[Event]
    # For each event's id, what is settled once the LLM has read it.
    marks: dict[str, tuple[str, ...]]


def captured(hub: Hub, caller: Caller, since: float = 0) -> list[Event]:
    """Only those that would still be captured, and that no revert covers.

    Of those before `since`, only as many as the rules look back on.
    """
    events = hub.store.events.leading_to(caller.agent, caller.session, since, _LOOKED_BACK)
    known, provenance = hub.projects(), Provenance(hub)
    keys = {key for key in {one.project for one in events} if consent.captures(hub, caller, known.get(key))}
    return [one for one in events if one.project in keys and not provenance.is_reverted(one)]


def from_hooks(hub: Hub, caller: Caller) -> Material:
    events, session = captured(hub, caller), digest(caller.agent, caller.session)
    return _material(hub, Provenance(hub), events, {one.id: _marks(session, one.id) for one in events})


def from_past(hub: Hub, caller: Caller) -> Material:
    """Of the project whose key the caller has, or else of all."""
    session, known = digest(caller.agent, caller.session), hub.projects()
    own = hub.store.past.session(caller.agent, caller.session)
    own = [one for one in own if one.first.shelf.auth == caller.auth]
    # A transcript gives other ids to what hooks captured, so there is no telling which of them were read.
    if hub.store.sessions.settled("consulted", session):
        own = [one for one in own if one.first.captured]
    keys = {one.first.shelf.project for one in own}
    keys &= known.get(caller.project).keys if caller.project else keys
    keys = {key for key in keys if _may_distil(hub, caller, key)}
    provenance = reading.provenance(hub)
    events = [_event(one) for one in own if one.first.shelf.project in keys]
    marks: dict[str, tuple[str, ...]] = {
        one.event: _marks(session, one.event) if one.captured else (one.id,)
        for one in (whole.first for whole in own)
    }
    return _material(hub, provenance, [one for one in events if not provenance.is_reverted(one)], marks)


def _marks(session: str, event: str) -> tuple[str, str]:
    return f"{session}:{event[:_SHORT_ID]}", session


def _material(
    hub: Hub, provenance: Provenance, events: Sequence[Event], marks: dict[str, tuple[str, ...]]
) -> Material:
    read = hub.store.sessions.settled("consulted", *(marks[one.id][0] for one in events))
    # The provider is one more reader.
    unread = provenance.open_events(one for one in events if marks[one.id][0] not in read)
    return Material(list(events), unread if any(map(asking.can_be_cited, unread)) else [], marks)


def _may_distil(hub: Hub, caller: Caller, key: str) -> bool:
    """Work in no known project may be about any, and would become global memory."""
    known = hub.projects()
    project = known.get(key)
    level = hub.rights(caller.agent, caller.auth).decide(project.keys, DEFAULT_DOMAIN).level
    is_excluded = any(consent.is_excluded(hub, project, one) for one in ("", *known.folders(project)))
    return bool(key) and includes(level, "propose") and not is_excluded


def _event(whole: Whole) -> Event:
    """As a hook gives it. The past has a command, or a tool with its files, as the text."""
    event = whole.event
    if event.kind == "shell":
        return replace(event, text="", command=event.text)
    return replace(event, text=event.text.partition(" ")[0]) if event.kind == "tool" else event
