"""The sessions that wait to be distilled. They are on disk, so that a restart loses none."""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import NamedTuple

from hub.gate.hub import Hub
from hub.git import Checkout
from hub.model import Caller, Json, digest, new_id, to_json


class Job(NamedTuple):
    key: str
    # Changes each time that the session is added.
    stamp: str
    caller: Caller


class Backlog:
    def __init__(self, hub: Hub, name: str) -> None:
        self._hub = hub
        self._flag = f"distil.{name}"

    def add(self, caller: Caller) -> None:
        """A session waits once, however often it is added. It goes to the end of the line."""
        who = asdict(caller)
        # The rest says whose session it is, and in which project, so it stays as it is.
        who["session"] = self._hub.scrubber.scrub(caller.session).text
        if caller.checkout:
            who["checkout"]["branch"] = self._hub.scrubber.scrub(caller.checkout.branch).text
        key = digest(who["agent"], who["auth"], who["session"], who["directory"])
        job = {"key": key, "stamp": new_id(), "caller": who}
        self._change(lambda jobs: [*(one for one in jobs if one["key"] != key), job])

    def jobs(self) -> list[Job]:
        return [Job(one["key"], one["stamp"], _caller(one["caller"])) for one in self._load()]

    def finish(self, job: Job) -> None:
        """It stays if it was added again meanwhile, since it then has new events."""
        self._change(lambda jobs: [one for one in jobs if one["stamp"] != job.stamp])

    def _load(self) -> list[Json]:
        return list(json.loads(self._hub.store.local_flags.get(self._flag) or "[]"))

    def _change(self, how: Callable[[list[Json]], list[Json]]) -> None:
        self._hub.store.local_flags.change(self._flag, lambda old: to_json(how(json.loads(old or "[]"))))


def _caller(stored: Json) -> Caller:
    return Caller(**{**stored, "checkout": stored["checkout"] and Checkout(**stored["checkout"])})
