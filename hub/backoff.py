"""The pause between a failure and the next try."""

import time


class Backoff:
    """In seconds. It doubles with each failure in a row, if there is a `longest` to grow to."""

    def __init__(self, first: float, longest: float = 0, failures: int = 0) -> None:
        self._first, self._longest = first, max(first, longest)
        self._failures = failures
        self._until = 0.0

    @property
    def is_pausing(self) -> bool:
        return time.monotonic() < self._until

    def failed(self, at_least: float = 0) -> float:
        """Begins a pause, and returns its length."""
        pause = max(min(self._first * 2.0 ** min(self._failures, 20), self._longest), at_least)
        self._failures, self._until = self._failures + 1, time.monotonic() + pause
        return pause

    def reset(self) -> None:
        self._failures, self._until = 0, 0.0
