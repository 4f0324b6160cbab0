"""Finds the triggers that match a path or a command line, without trying them all."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from hub.triggers import programs
from hub.triggers.commands import Command, CommandTrigger
from hub.triggers.files import EXACT, File, FileTrigger
from hub.triggers.programs import Words

Trigger = FileTrigger | CommandTrigger
K = TypeVar("K", bound=Hashable)
T = TypeVar("T", FileTrigger, CommandTrigger)


@dataclass(frozen=True)
class Match(Generic[K]):
    key: K
    trigger: Trigger
    # The path, or the simple command, that it matched.
    subject: str
    narrowness: float


class _Shelves(Generic[T]):
    """Each trigger lies under one of its marks, the least crowded, so that no shelf grows long."""

    def __init__(self) -> None:
        self._shelves: dict[str, list[T]] = {}

    def put(self, trigger: T, marks: list[str]) -> None:
        if marks:
            mark = min(marks, key=lambda mark: len(self._shelves.get(mark, ())))
            self._shelves.setdefault(mark, []).append(trigger)

    def under(self, marks: Iterable[str]) -> Iterator[T]:
        return (trigger for mark in marks for trigger in self._shelves.get(mark, ()))


class Index(Generic[K]):
    """Answers give each key once, by its narrowest trigger: the narrowest first, then in the order given."""

    def __init__(self, pairs: Iterable[tuple[K, Trigger]]) -> None:
        self._keys: dict[Trigger, list[tuple[int, K]]] = {}
        self._files = _Shelves[FileTrigger]()
        self._commands = _Shelves[CommandTrigger]()
        for place, (key, trigger) in enumerate(pairs):
            keys = self._keys.setdefault(trigger, [])
            keys.append((place, key))
            if len(keys) > 1:
                continue
            if isinstance(trigger, CommandTrigger):
                self._commands.put(trigger, trigger.marks())
            else:
                for marks in trigger.marks():
                    self._files.put(trigger, marks)

    def for_paths(self, paths: Iterable[str]) -> list[Match[K]]:
        """Paths are from the project's top. One outside it matches only a plain path."""
        return self._ranked(
            (trigger, file.path, EXACT if trigger.path == file.path else trigger.narrowness)
            for file in map(File, paths)
            for trigger in self._files.under(file.marks())
            if trigger.matches(file)
        )

    def for_commands(self, commands: Iterable[Words]) -> list[Match[K]]:
        """Takes the `commands` of what `shell.read` gives."""
        forms = dict.fromkeys(form for words in commands for form in (words, programs.without_run(words)))
        return self._ranked(
            (trigger, " ".join(command.words), trigger.narrowness)
            for command in map(Command, forms)
            for trigger in self._commands.under(command.marks())
            if trigger.matches(command)
        )

    def _ranked(self, found: Iterable[tuple[Trigger, str, float]]) -> list[Match[K]]:
        matches = [
            (place, Match(key, trigger, subject, narrowness))
            for trigger, subject, narrowness in found
            for place, key in self._keys[trigger]
        ]
        best: dict[K, Match[K]] = {}
        for _, match in sorted(matches, key=lambda one: (-one[1].narrowness, one[0])):
            best.setdefault(match.key, match)
        return list(best.values())
