"""A command trigger: a command's leading words, and flags that may stand anywhere after them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import ClassVar

from hub.triggers import programs, syntax
from hub.triggers.programs import Words
from hub.vocabulary import MAX_TRIGGER

_PLACEHOLDER = re.compile(r"<[\w-]+>|(?<!\S)(?:\.\.\.|…)(?!\S)|^\s*\$ ")
_CLUSTER = re.compile(r"-[A-Za-z]+")
# Their options are words after one dash, so `-race` is not `-r -a -c -e`.
_NO_CLUSTERS = ("go", "find", "java", "xcodebuild", "terraform", "tofu", "ffmpeg", "openssl", "gcc", "clang")
# `make test` stands for `make test-ios` too, and `python scripts/` for each script there.
_JOINT = re.compile(r"[-:/]")
_TASK_RUNNERS = ("make", "just", "task", "rake", "npm", "pnpm", "yarn", "bun", "turbo")
_MOST_JOINTS = 20


class Command:
    """One simple command, prepared once for all the triggers that are tried on it."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.program = words[0]
        self.spellings = [_spellings(self.program, word) for word in words]
        # After `--` a word is an operand, or another program's flag. A package manager's script is its own.
        end = words.index("--") if "--" in words and self.program not in _TASK_RUNNERS else len(words)
        self.held = {one for spellings in self.spellings[1:] for one in spellings if not one.startswith("-")}
        for word in filter(programs.is_flag, words[1:end]):
            flag, _, value = word.partition("=")
            self.held.update((flag, value, *_letters(self.program, flag)))

    def marks(self) -> Iterator[str]:
        return (f"{self.program} {one}" for one in {"", *self.held})


def _letters(program: str, flag: str) -> list[str]:
    cluster = None if program in _NO_CLUSTERS else _CLUSTER.match(flag)
    return [f"-{letter}" for letter in cluster[0][1:]] if cluster and " " not in flag else []


def _plain(word: str) -> str:
    return word.removeprefix("./") if word not in ("./", "./...") else word


def _spellings(program: str, word: str) -> set[str]:
    """The words of a trigger that this word answers to."""
    word = _plain(word)
    found = {word}
    if " " not in word and not word.startswith("-"):
        for _, joint in zip(range(_MOST_JOINTS), _JOINT.finditer(word, 1, MAX_TRIGGER), strict=False):
            if joint[0] == "/" or program in _TASK_RUNNERS:
                found.update((word[: joint.start()], word[: joint.end()]))
    return found


@dataclass(frozen=True)
class CommandTrigger:
    kind: ClassVar[str] = "command"

    text: str
    # The program first.
    leading: Words = field(compare=False)
    # The flags, and whatever follows the first of them.
    anywhere: Words = field(compare=False)
    # In `curl | sh`, what the same line must run too.
    others: tuple["CommandTrigger", ...] = field(default=(), compare=False)

    @property
    def narrowness(self) -> float:
        """Greater is narrower. A flag says more than a word: it is what the rule is about."""
        own = len(self.leading) + sum(1.5 if programs.is_flag(word) else 1 for word in self.anywhere)
        return own + sum(other.narrowness for other in self.others)

    def marks(self) -> list[str]:
        """Each is among the marks of every command that this matches."""
        if not self.leading:
            return []
        return [f"{self.leading[0]} {word}" for word in (*self.leading[1:], *self.anywhere) or ("",)]

    def matches(self, command: Command) -> bool:
        if self.leading[:1] != (command.program,) or not command.held.issuperset(self.anywhere):
            return False
        valued = programs.GLOBAL_OPTIONS.get(command.program)
        words, found = command.words, 1
        for at in range(1, len(words)):
            if found == len(self.leading):
                break
            before = words[at - 1]
            is_known = valued is not None and found == 1
            if words[at].startswith(("-", "+")) or (valued and is_known and before in valued):
                continue
            if self.leading[found] in command.spellings[at]:
                found += 1
            # Otherwise it may be the value of the flag before it, as in `kubectl -n prod delete`.
            elif is_known or not programs.is_flag(before) or "=" in before:
                return False
        return found == len(self.leading)


def _simple_commands(text: str) -> list[Words]:
    script = syntax.parse(_PLACEHOLDER.sub(" ", text[:MAX_TRIGGER]))
    found = (programs.command(one.words) for one in script if isinstance(one, syntax.Simple))
    return [words for words in found if words and words[0] and syntax.UNKNOWN not in words[0]]


def command_trigger(text: str) -> CommandTrigger:
    """Never raises, since what is stored or synced was not always checked. A bad one matches nothing."""
    found = _simple_commands(text)
    # There are other ways to get to a folder.
    parts = [_simple(text, words) for words in [one for one in found if one[0] != "cd"] or found]
    return replace(parts[0], others=tuple(parts[1:])) if parts else CommandTrigger(text, (), ())


def _simple(text: str, words: Words) -> CommandTrigger:
    program, *rest = programs.without_run(words)
    # `git push *` is how tools' permission rules are written.
    rest = [_plain(word.rstrip("*")) for word in rest if syntax.UNKNOWN not in word and word != "--"]
    rest = [word.removesuffix(":") for word in rest if word.strip("+:")]
    first = next((at for at, word in enumerate(rest) if word.startswith(("-", "+"))), len(rest))
    anywhere: list[str] = []
    for word in rest[first:]:
        flag, _, value = word.partition("=") if programs.is_flag(word) else (word, "", "")
        anywhere += (_CLUSTER.fullmatch(flag) and _letters(program, flag)) or [flag]
        anywhere += [value] if value else []
    return CommandTrigger(text, (program, *rest[:first]), tuple(word for word in anywhere if word != "-"))


def check_command(text: str) -> None:
    """Raises ValueError, worded to follow the field's name. It never quotes the text."""
    example = "Give a command's first words and any flags, such as: git push --force"
    if not text.strip():
        raise ValueError(f"has an empty command. {example}")
    if len(text) > MAX_TRIGGER:
        raise ValueError(f"has a command of {len(text):,} characters, and the limit is {MAX_TRIGGER:,}")
    found = _simple_commands(text)
    if not found or found[0][0].startswith("-") or not re.fullmatch(r"[^\s*?]*\w[^\s*?]*", found[0][0]):
        raise ValueError(f"has a command that does not start with a program's name. {example}")
