"""What the reader of a briefing has already, or will get in time. In doubt it has nothing."""

import functools
import os
from dataclasses import replace
from pathlib import Path

from hub.gate.call import Call
from hub.home import paths
from hub.model import Json
from hub.operations.common import folders
from hub.store.selection import Selection
from hub.text import textfile

# Kept beside the ids of the memories that a session was given.
_STARTED, _ENDED = "hooks run", "session ended"
# Later, a model that asks may have lost sight of it.
_JUST_NOW = 15 * 60


def follow(call: Call, session: str, moment: str) -> None:
    """A client's MCP server outlives a session, and goes on naming it in the next one."""
    events, who = call.store.events, (call.caller.agent, session)
    if moment == "start":
        events.release(*who, item=_ENDED)
    if moment in ("start", "stop"):
        events.claim(*who, [_STARTED if moment == "start" else _ENDED], call.now)


class Reader:
    def __init__(self, call: Call) -> None:
        self._call = call
        caller = call.caller
        self._client = {} if caller.is_owner else _client(caller.agent)
        is_hook = call.operation == "hook"
        # Only a session's own id tells two windows of one client apart.
        is_known = caller.session and not (is_hook or caller.is_owner)
        claims = call.store.events.claimed(caller.agent, caller.session) if is_known else {}
        claims = {} if _ENDED in claims else claims
        self.given = frozenset(item for item, at in claims.items() if abs(call.now - at) < _JUST_NOW)
        hooks_run = is_hook or (_STARTED in claims and call.hub.settings.capture.inject)
        self._is_delivered = bool(hooks_run and self._client.get("delivers"))

    def lacking(self, selection: Selection, *, may_wait: bool) -> Selection:
        """With `may_wait`, a rule with a written trigger is left for its moment, if it will come then."""
        return replace(
            selection,
            without_ids=self.given,
            without_texts=self._loaded(),
            without_triggered=may_wait and self._is_delivered,
        )

    def _loaded(self) -> frozenset[str]:
        # The files of a client on another machine are out of sight.
        if not self._client.get("loads") or self._call.caller.auth == "token":
            return frozenset()
        # Imported late, since the readers are rarely needed in this process.
        from hub.importers import loaded

        place = folders.place(self._call)
        top, folder = (Path(place.top), Path(place.top, place.folder)) if place else (None, Path())
        return loaded.digests(self._client["loads"], top, folder)


@functools.lru_cache(maxsize=64)
def _client(agent: str) -> Json:
    path = os.path.join(paths.shipped("clients"), f"{agent}.toml")
    return textfile.read_toml(path) if os.path.isfile(path) else {}
