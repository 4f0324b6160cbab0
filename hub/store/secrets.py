"""Where a hub keeps the keys that belong to its database."""

from typing import Protocol

from hub.home import keys


class Secrets(Protocol):
    def get(self, name: str) -> str | None:
        """None only if there is none. A locked keyring is an error."""

    def put(self, name: str, value: str | None) -> str:
        """None removes it. Returns a notice for the user, or nothing."""

    def where(self, name: str) -> str | None:
        """`keyring`, `file`, `database` or None."""


class MachineSecrets:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        # A keyring may be slow, or ask the user each time.
        self._known: dict[str, str] = {}

    def get(self, name: str) -> str | None:
        if name not in self._known and (kept := keys.get(self._folder, name)):
            self._known.setdefault(name, kept)
        return self._known.get(name)

    def put(self, name: str, value: str | None) -> str:
        if value is None:
            notice = keys.remove(self._folder, name)
            self._known.pop(name, None)
        else:
            notice = keys.put(self._folder, name, value).notice
            self._known[name] = value
        return notice

    def where(self, name: str) -> str | None:
        return keys.where(self._folder, name)
