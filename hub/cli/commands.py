"""How a command is declared, found and run."""

import argparse
import importlib
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

from hub import __version__, render
from hub.cli import admission
from hub.errors import HubError, InvalidInput

Args = argparse.Namespace
Handler = Callable[[Args], int | None]
Modules = Mapping[str, tuple[str, str]]


class Option(NamedTuple):
    names: tuple[str, ...]
    settings: dict[str, Any]


class Command(NamedTuple):
    name: str
    handler: Handler
    options: tuple[Option, ...]
    examples: tuple[str, ...]

    @property
    def description(self) -> str:
        return "\n".join(line.strip() for line in (self.handler.__doc__ or "").strip().splitlines())

    @property
    def summary(self) -> str:
        return self.description.partition("\n")[0]


COMMANDS: dict[str, Command] = {}
_TITLE = "hub: one lasting memory for all your AI tools."
# What `hub` alone shows, in the order in which a new user needs them.
EVERYDAY = {
    "install": "Connect your AI tools",
    "import": "Bring in CLAUDE.md, AGENTS.md and other notes",
    'remember "TEXT"': "Save a memory in this project",
    'recall "QUESTION"': "Search by meaning and by keyword",
    "list": "List the newest memories",
    "show ID": "Show one in full, with its history",
    "edit ID": "Correct one in your editor",
    "forget ID": "Hide one",
    "ui": "Open the dashboard",
    "doctor": "Find what is wrong, and how to cure it",
}
# The command for a word that other tools use.
_USUAL = {
    **dict.fromkeys(("search", "find", "query", "grep"), "recall"),
    **dict.fromkeys(("add", "save", "write", "new"), "remember"),
    **dict.fromkeys(("delete", "remove", "rm"), "forget"),
    **dict.fromkeys(("init", "setup"), "install"),
    **dict.fromkeys(("dashboard", "open", "web"), "ui"),
    **dict.fromkeys(("set", "settings"), "config"),
    "ls": "list",
    "update": "edit",
    "undo": "revert",
}


def option(names: str, help: str, **settings: Any) -> Option:
    return Option(tuple(names.split()), {"help": help, **settings})


def flag(names: str, help: str, **settings: Any) -> Option:
    return option(names, help, action="store_true", **settings)


def command(name: str, *options: Option, examples: Sequence[str] = ()) -> Callable[[Handler], Handler]:
    """The handler's docstring is the command's help. A name with a space is one of a group."""

    def register(handler: Handler) -> Handler:
        COMMANDS[name] = Command(name, handler, options, tuple(examples))
        return handler

    return register


class _Parser(argparse.ArgumentParser):
    def _parse_optional(self, arg_string: str) -> Any:
        # A text such as "-n limits grep" is not the option -n with a value.
        is_text = " " in arg_string and not arg_string.startswith("--")
        return None if is_text else super()._parse_optional(arg_string)

    def error(self, message: str) -> NoReturn:
        print(f"hub: {render.line(message)}. See `{self.prog} --help`.", file=sys.stderr)
        raise SystemExit(2)


def parser(wanted: Command) -> argparse.ArgumentParser:
    examples = "".join(f"\n  {example}" for example in wanted.examples)
    built = _Parser(
        prog=f"hub {wanted.name}",
        description=wanted.description,
        epilog=f"examples:{examples}" if examples else None,
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(
            prog, width=100, max_help_position=30
        ),
        # An abbreviation that works today would break when a later release adds a similar flag.
        allow_abbrev=False,
    )
    for names, settings in wanted.options:
        built.add_argument(*names, **settings)
    built.add_argument("--json", action="store_true", help="print one JSON object")
    built.add_argument("-y", "--yes", action="store_true", help="answer yes to any confirmation")
    return built


def load(modules: Modules, name: str | None = None) -> None:
    for module, (_, names) in modules.items():
        if name is None or name in names.split():
            importlib.import_module(f"hub.cli.{module}")


def dispatch(words: list[str], modules: Modules) -> int:
    while words and words[0] in ("--json", "--yes") and any(not word.startswith("-") for word in words):
        words = [*words[1:], words[0]]
    if words[:1] == ["help"]:
        words = [*words[1:], "--help"]
    if words[:1] in (["--version"], ["-V"], ["-v"], ["version"]):
        print(f"hub {__version__}")
        return 0
    if not words or words[0] in ("-h", "--help"):
        print(overview(modules) if words else _everyday())
        return 0
    try:
        load(modules, words[0])
        length = 2 if " ".join(words[:2]) in COMMANDS else 1
        wanted = COMMANDS.get(" ".join(words[:length]))
        if wanted is None:
            return _unknown(words, modules)
        args = _parse(wanted, _with_values(wanted, words[length:]))
        admission.admit(wanted.name)
        return wanted.handler(args) or 0
    except HubError as error:
        print(f"hub: {render.safe(str(error))}", file=sys.stderr)
        return 1


def _parse(wanted: Command, words: list[str]) -> Args:
    built = parser(wanted)
    args, stray = built.parse_known_args(words)
    if stray:
        built.error(_mistake(wanted, stray))
    return args


def _mistake(wanted: Command, stray: list[str]) -> str:
    """Stray words may be a pasted secret, so only what looks like an option is repeated."""
    import difflib

    names = [name for one in wanted.options for name in one.names]
    for word in stray:
        if unknown := re.match(r"(--[a-z][a-z-]{0,24}|-[A-Za-z]|-\d{1,4})(?:=|$)", word):
            meant = "--limit" if unknown[1][1:].isdecimal() else f"--{unknown[1].lstrip('-')}"
            flags = [name for name in (*names, "--json", "--yes") if name.startswith("--")]
            close = [name for name in flags if name.startswith(meant)]
            close = close or difflib.get_close_matches(meant, flags, 1, 0.8)
            return f"unknown option {unknown[1]}" + (
                f" (did you mean {' or '.join(close)}?)" if close else ""
            )
    if all(name.startswith("-") for name in names):
        return "this command takes only options"
    return "too many arguments: put quotes around the text, and give it before the options"


def _with_values(wanted: Command, words: list[str]) -> list[str]:
    """Joins `--type -document`, whose value argparse would take for an option."""
    valued = {
        name
        for names, settings in wanted.options
        for name in names
        if name.startswith("--") and settings.get("action") != "store_true" and "nargs" not in settings
    }
    joined: list[str] = []
    for word in words:
        if joined and joined[-1] in valued and "--" not in joined and re.match(r"-[^-].", word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _everyday() -> str:
    lines = "\n".join(f"  hub {usage:<19} {what}" for usage, what in EVERYDAY.items())
    return f"{_TITLE}\n\n{lines}\n\n`hub --help` lists every command, and `hub COMMAND --help` explains one."


def by_heading(modules: Modules) -> dict[str, list[Command]]:
    load(modules)
    headings: dict[str, list[Command]] = {}
    for title, names in modules.values():
        headings.setdefault(title, []).extend(one for name in names.split() for one in _group(name))
    return headings


def overview(modules: Modules) -> str:
    sections = [f"{title}:\n{_listing(members)}" for title, members in by_heading(modules).items()]
    start = (
        f"{_TITLE}\n\n"
        '  hub remember "We use pnpm, not npm" --type decision\n'
        '  hub recall "why did we drop npm?"'
    )
    return "\n\n".join([start, *sections, "`hub COMMAND --help` gives a command's options, with examples."])


def _group(name: str) -> list[Command]:
    members = [one for one in COMMANDS.values() if one.name.split()[0] == name]
    return sorted(members, key=lambda one: one.name != name)


def _listing(members: Sequence[Command]) -> str:
    return "\n".join(f"  {one.name:<21} {one.summary}" for one in members)


def _unknown(words: list[str], modules: Modules) -> int:
    import difflib

    if listing := _listing(_group(words[0])):
        asked = words[1:2] in ([], ["-h"], ["--help"])
        start = "" if asked else f"hub: `hub {words[0]}` has no such command. It has:\n"
        print(start + listing, file=sys.stdout if asked else sys.stderr)
        return 0 if asked else 2
    names = [name for _, names in modules.values() for name in names.split()]
    close = [_USUAL[words[0]]] if words[0] in _USUAL else difflib.get_close_matches(words[0], names, 1)
    raise InvalidInput(
        "There is no such command.", f"Did you mean `hub {close[0]}`?" if close else "See `hub --help`."
    )
