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
    """Answers give each key once, by its narrowest trigger, the narrowest first."""

    def __init__(self, pairs: Iterable[tuple[K, Trigger]] = ()) -> None:
        # A trigger that has lost its keys stays on its shelf, since most come back at once.
        self._keys: dict[Trigger, dict[K, None]] = {}
        self._triggers: dict[K, list[Trigger]] = {}
        self._files = _Shelves[FileTrigger]()
        self._commands = _Shelves[CommandTrigger]()
        # A search tries each of its words as the start of a command, and few are a program's name.
        self._programs: set[str] = set()
        for key, trigger in pairs:
            self.add(key, trigger)

    def add(self, key: K, trigger: Trigger) -> None:
        if trigger not in self._keys:
            if isinstance(trigger, CommandTrigger):
                self._commands.put(trigger, trigger.marks())
                self._programs.update(one.leading[0] for one in (trigger, *trigger.others) if one.leading)
            else:
                for marks in trigger.marks():
                    self._files.put(trigger, marks)
        self._keys.setdefault(trigger, {})[key] = None
        self._triggers.setdefault(key, []).append(trigger)

    def remove(self, key: K) -> None:
        for trigger in self._triggers.pop(key, ()):
            self._keys[trigger].pop(key, None)

    def for_paths(self, paths: Iterable[str]) -> list[Match[K]]:
        """Paths are from the project's top. One outside it matches only a trigger that is outside."""
        return self._ranked(
            (trigger, file.path, EXACT if trigger.path == file.path else trigger.narrowness)
            for file in map(File, paths)
            for trigger in self._files.under(file.marks())
            if trigger.matches(file)
        )

    def for_commands(self, commands: Iterable[Words]) -> list[Match[K]]:
        """Takes the `commands` of what `shell.read` gives."""
        forms = dict.fromkeys(form for words in commands for form in (words, programs.without_run(words)))
        line = [Command(words) for words in forms if words[0] in self._programs]
        return self._ranked(
            (trigger, " ".join(command.words), trigger.narrowness)
            for command in line
            for trigger in self._commands.under(command.marks())
            if trigger.matches(command) and all(any(map(other.matches, line)) for other in trigger.others)
        )

    def _ranked(self, found: Iterable[tuple[Trigger, str, float]]) -> list[Match[K]]:
        best: dict[K, Match[K]] = {}
        for trigger, subject, narrowness in sorted(found, key=lambda one: (-one[2], one[0].text)):
            for key in self._keys[trigger]:
                if key not in best:
                    best[key] = Match(key, trigger, subject, narrowness)
        return list(best.values())
