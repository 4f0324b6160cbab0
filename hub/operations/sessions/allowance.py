"""Whether the LLM may be called now: the daily cap, and the pause after a failure. Both survive a restart."""

import json
import time

from hub import replies, times
from hub.backoff import Backoff
from hub.gate.hub import Hub
from hub.model import Json, digest, to_json
from hub.sessions.distil.providers import Failure

_FLAG = "distil.allowance"
_FIRST_PAUSE, _LONGEST_PAUSE = 60, 6 * 3600


class Allowance:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._cap = hub.settings.distil.daily_calls
        stored = json.loads(hub.store.local_flags.get(_FLAG) or "{}")
        today, settings = times.iso()[:10], digest(hub.settings.distil.model_dump_json())
        self._state: Json = {"day": today, "settings": settings, "calls": 0, "trouble": {}}
        # A clock that is put back does not start a new day.
        if stored.get("day", "") >= today:
            self._state |= {"day": stored["day"], "calls": stored["calls"]}
        # New settings may be the cure, so they are tried at once.
        if stored.get("settings") == settings:
            self._state["trouble"] = stored["trouble"]

    @property
    def is_open(self) -> bool:
        return bool(
            self._state["calls"] < self._cap and time.time() >= self._state["trouble"].get("until", 0)
        )

    def spend(self) -> None:
        """Before the call: one that times out, or that a crash cuts off, is paid for too."""
        self._save(calls=self._state["calls"] + 1)

    def succeeded(self) -> None:
        self._save(trouble={})

    def failed(self, failure: Failure) -> None:
        count = self._state["trouble"].get("count", 0)
        pause = Backoff(_FIRST_PAUSE, _LONGEST_PAUSE, count).failed(min(failure.wait, _LONGEST_PAUSE))
        words = self._hub.mask({"problem": failure.message, "hint": failure.hint})
        self._save(trouble={**words, "count": count + 1, "until": time.time() + pause})

    def end_pause(self) -> None:
        if trouble := self._state["trouble"]:
            self._save(trouble={**trouble, "until": 0})

    def describe(self) -> replies.Allowance:
        trouble = self._state["trouble"]
        return {
            "calls_today": self._state["calls"],
            "daily_calls": self._cap,
            "problem": trouble.get("problem"),
            "hint": trouble.get("hint"),
            "retry_at": times.iso(max(trouble["until"], time.time())) if trouble else None,
        }

    def _save(self, **changes: object) -> None:
        self._state |= changes
        self._hub.store.local_flags.set(_FLAG, to_json(self._state))
