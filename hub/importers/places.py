"""Finds files to import, and decides which others a file may pull in."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hub import git
from hub.errors import InvalidInput
from hub.importers.source import JSON_LINES, MARKDOWN, Source, TooMuch

_PROSE = (*MARKDOWN, ".txt")
_IN_FOLDER = (*_PROSE, *JSON_LINES, ".json", ".csv", ".tsv", ".db")
# Patterns, in lower case: the names of a folder's instructions, and the folders of rules.
INSTRUCTIONS = r"(?:claude|agents|gemini|qwen)(?:\.local|\.override)?(?:\.md)?"
_RULES_FOLDERS = (
    *(f".{tool}/rules" for tool in ("claude", "cursor", "windsurf", "devin", "roo", "continue")),
    ".clinerules",
    ".kiro/steering",
    ".github/instructions",
)
RULES_FOLDERS = "|".join(map(re.escape, _RULES_FOLDERS))
_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", "QWEN.md")
_IN_ANY_FOLDER = (*_INSTRUCTIONS, ".cursorrules", ".windsurfrules")
_IN_PROJECT = (
    *_INSTRUCTIONS,
    ".claude/CLAUDE.md",
    ".cursorrules",
    ".windsurfrules",
    ".rules",
    ".github/copilot-instructions.md",
    *_RULES_FOLDERS,
    ".serena/memories",
    ".hub/memory",
    ".sugar/memory.db",
)
_CLINE_BANK = ("projectbrief", "productcontext", "systempatterns", "techcontext", "activecontext", "progress")
_OTHERS_CODE = {"node_modules", "site-packages"}
# A tool's folder in the home folder, the variable that moves it, and what it holds.
_IN_HOME = (
    ("", "", (*_INSTRUCTIONS, ".gitconfig")),
    (".claude", "CLAUDE_CONFIG_DIR", ("CLAUDE.md", "rules")),
    (".codex", "CODEX_HOME", ("AGENTS.md", "AGENTS.override.md")),
    ("", "GEMINI_CLI_HOME", (".gemini/GEMINI.md",)),
    (".copilot", "COPILOT_HOME", ("copilot-instructions.md", "instructions")),
    (".config", "XDG_CONFIG_HOME", ("git/config", "opencode/AGENTS.md")),
    (".engram", "ENGRAM_DATA_DIR", ("engram.db",)),
    ("", "", (".qwen/QWEN.md", ".kiro/steering", ".roo/rules", "Documents/Cline/Rules")),
    ("", "", (".codeium/windsurf/memories/global_rules.md", ".serena/memories/global")),
    ("", "", (".sugar/memory.db", ".lodis/lodis.db")),
)
MAX_FILES = 2000


def project_folder(folder: Path) -> Path | None:
    checkout = git.inspect(str(folder))
    return Path(checkout.worktree or checkout.folder) if checkout else None


def repository_of(path: Path) -> Path | None:
    """Along the path as written, since a folder on the way may be a link."""
    tops = (one for one in path.parents if (one / ".git").exists() and not Path.home().is_relative_to(one))
    return next(tops, None)


def discover(folder: Path) -> list[Path]:
    found = []
    if top := project_folder(folder):
        found += [top / name for name in _IN_PROJECT]
        found += _nested(top)
        bank = sorted((top / "memory-bank").glob("**/*.md"))
        found += bank if any(path.stem.lower() in _CLINE_BANK for path in bank) else []
        found += _auto_memory(top)
        found.append(Path.home() / ".cherrydocs" / "promoted" / f"{top.name}.json")
    found += _in_home()
    return [path for path in dict.fromkeys(found) if os.path.exists(path)]


def _nested(top: Path) -> list[Path]:
    """The rules of subfolders, except what git ignores."""
    patterns = [f"*/{name}" for name in _IN_ANY_FOLDER] + [f"*/{name}/*.md*" for name in _RULES_FOLDERS]
    listed = git.run(str(top), "ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns)
    # A repository inside this one is listed as a folder.
    names = (name for name in listed.split("\0") if name and not name.endswith("/"))
    return [top / name for name in sorted(names) if _OTHERS_CODE.isdisjoint(name.split("/"))]


def _auto_memory(top: Path) -> Iterator[Path]:
    """Claude Code's notes on this project. A repository's own settings may not say where they are."""
    configs, local = _folders(".claude", "CLAUDE_CONFIG_DIR"), ".claude/settings.local.json"
    settings = [one / "settings.json" for one in configs]
    settings += [top / local] if _is_own(top, local) else []
    for file in filter(os.path.isfile, settings):
        # Claude Code reports a broken settings file itself, and uses the default folder.
        with suppress(InvalidInput, TooMuch):
            moved = Source(file.name, path=str(file)).document.get("autoMemoryDirectory")
            if isinstance(moved, str) and os.path.isabs(moved := os.path.expanduser(moved)):
                yield Path(os.path.normpath(moved))
    # Worktrees share the notes of the main checkout.
    checkout = git.inspect(str(top))
    for one in (str(top), *([checkout.folder] if checkout else [])):
        yield from (config / "projects" / re.sub(r"[^A-Za-z0-9]", "-", one) / "memory" for config in configs)


def _is_own(top: Path, name: str) -> bool:
    """Whether the user made it. What a clone brought is tracked, or lies behind a link."""
    is_in_place = (top / name).is_file() and os.path.realpath(top / name) == str(top / name)
    return is_in_place and not git.run(str(top), "ls-files", name)


def _folders(default: str, variable: str) -> list[Path]:
    moved = os.environ.get(variable, "") if variable else ""
    return [*([Path(os.path.abspath(os.path.expanduser(moved)))] if moved else []), Path.home() / default]


def _in_home() -> list[Path]:
    return [one / name for tool, by, names in _IN_HOME for one in _folders(tool, by) for name in names]


def _holder(path: Path) -> Path | None:
    """The place in the home folder that is this path, or holds it."""
    home, real = Path.home(), Path.home().resolve()
    spellings = (path, home / path.relative_to(real)) if path.is_relative_to(real) else (path,)
    return next((place for place in _in_home() for one in spellings if one.is_relative_to(place)), None)


def is_home_level(path: Path) -> bool:
    return _holder(path) is not None


def is_users_rule(path: Path) -> bool:
    """Whether it lies in one of the user's folders of rules, wherever that was moved."""
    return (place := _holder(path)) is not None and place.name.lower() in ("rules", "instructions")


def within(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        for name in sorted(names):
            if name.lower().endswith((*_IN_FOLDER, "rules")) and os.path.isfile(Path(parent, name)):
                yield Path(parent, name)


def boundary(path: Path, working: Path) -> Path | None:
    """The folder that a file, or a link in its place, may not lead out of. The user's own files have none."""
    if is_home_level(path):
        return None
    here = project_folder(working)
    if here and path.is_relative_to(here):
        return here
    return Path(os.path.realpath(repository_of(path) or path.parent))


def is_inside(path: Path, top: Path | None) -> bool:
    return top is None or Path(os.path.realpath(path)).is_relative_to(top)


def included(name: str, by: Path, top: Path | None) -> Path | str | None:
    """The file that `@name` stands for, or why it is not read, or None if it is only a word."""
    if name.startswith(("//", "\\\\")):
        return "includes on another machine"
    path = Path(os.path.normpath(by.resolve().parent / os.path.expanduser(name)))
    if not is_inside(path, top):
        return "includes outside the project (import such a file by its name)"
    if not os.path.isfile(path):
        return "includes that do not exist" if path.suffix.lower() in _PROSE else None
    if path.resolve().suffix.lower() not in _PROSE:
        return "includes that are not Markdown or text"
    return path
