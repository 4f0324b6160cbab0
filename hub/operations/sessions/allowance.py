"""Whether the LLM may be called now: the daily cap, and the pause after a failure. Both survive a restart."""

import time
from dataclasses import dataclass, replace
from typing import Any

from hub import replies, times
from hub.backoff import Backoff
from hub.gate.hub import Hub
from hub.model import digest
from hub.sessions.distil.providers import Failure
from hub.store.values import Value

_FIRST_PAUSE, _LONGEST_PAUSE = 60, 6 * 3600


@dataclass
class _Spent:
    day: str = ""
    calls: int = 0
    # A digest of the settings under which the rest came about.
    settings: str = ""
    failures: int = 0
    until: float = 0
    problem: str | None = None
    hint: str | None = None


_SPENT = Value("distil.allowance", _Spent)


class Allowance:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._cap = hub.settings.distil.daily_calls
        spent = hub.store.values.get(_SPENT)
        # A clock that is put back does not start a new day.
        if spent.day < (today := times.iso()[:10]):
            spent.day, spent.calls = today, 0
        # New settings may be the cure, so they are tried at once.
        own = hub.settings.distil
        # An empty `program` is left out, so that a pause outlasts the upgrade that added the setting.
        unused = {"idle_minutes"} if own.program else {"idle_minutes", "program"}
        settings = digest(own.model_dump_json(exclude=unused))
        self._spent = spent if spent.settings == settings else _Spent(spent.day, spent.calls, settings)

    @property
    def is_open(self) -> bool:
        return self._spent.calls < self._cap and time.time() >= self._spent.until

    def spend(self) -> None:
        """Before the call: one that times out, or that a crash cuts off, is paid for too."""
        self._save(calls=self._spent.calls + 1)

    def succeeded(self) -> None:
        self._save(failures=0, until=0, problem=None, hint=None)

    def failed(self, failure: Failure) -> None:
        before = self._spent.failures
        pause = Backoff(_FIRST_PAUSE, _LONGEST_PAUSE, before).failed(min(failure.wait, _LONGEST_PAUSE))
        words = self._hub.mask({"problem": failure.message, "hint": failure.hint})
        self._save(**words, failures=before + 1, until=time.time() + pause)

    def end_pause(self) -> None:
        if self._spent.failures:
            self._save(until=0)

    def describe(self) -> replies.Allowance:
        spent = self._spent
        return {
            "calls_today": spent.calls,
            "daily_calls": self._cap,
            "problem": spent.problem,
            "hint": spent.hint,
            "retry_at": times.iso(max(spent.until, time.time())) if spent.failures else None,
        }

    def _save(self, **changes: Any) -> None:
        self._spent = replace(self._spent, **changes)
        self._hub.store.values.set(_SPENT, self._spent)
