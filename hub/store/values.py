"""Single values that stay on this machine and survive a restart. Each is declared once, with its type."""

import functools
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from hub.model import to_json
from hub.store.database import Transactions
from hub.store.flags import Flags
from hub.store.tables import local_values

T = TypeVar("T")

_adapter: Callable[[Any], TypeAdapter[Any]] = functools.cache(TypeAdapter)


@dataclass(frozen=True)
class Value(Generic[T]):
    """It is `kind()` until it is set. No erasure reaches it, so it must never quote a memory."""

    name: str
    kind: type[T]

    def decode(self, stored: str | None) -> T:
        value: T = self.kind() if stored is None else _adapter(self.kind).validate_python(json.loads(stored))
        return value

    def encode(self, value: T) -> str:
        return to_json(_adapter(self.kind).dump_python(value))


class Values:
    def __init__(self, local: Transactions) -> None:
        self._rows = Flags(local, local_values)

    def get(self, which: Value[T]) -> T:
        return which.decode(self._rows.get(which.name))

    def set(self, which: Value[T], value: T) -> None:
        """What changes nothing costs no write."""
        if value != self.get(which):
            self._rows.set(which.name, which.encode(value))

    def change(self, which: Value[T], how: Callable[[T], T]) -> T:
        """Reads and sets it in one step, so that no other hub's change is lost."""
        return which.decode(self._rows.change(which.name, lambda old: which.encode(how(which.decode(old)))))
