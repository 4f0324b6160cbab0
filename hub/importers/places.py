"""Finds files to import, and decides which others a file may pull in."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from hub import git
from hub.importers.source import JSON_LINES, MARKDOWN

_PROSE = (*MARKDOWN, ".txt")
_IN_FOLDER = (*_PROSE, *JSON_LINES, ".json", ".csv", ".tsv", ".db")
_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md")
_IN_PROJECT = (
    *_INSTRUCTIONS,
    ".claude/CLAUDE.md",
    ".claude/rules",
    ".cursorrules",
    ".cursor/rules",
    ".windsurfrules",
    ".windsurf/rules",
    ".devin/rules",
    ".clinerules",
    ".github/copilot-instructions.md",
    ".sugar/memory.db",
)
_IN_HOME = (
    *_INSTRUCTIONS,
    ".claude/CLAUDE.md",
    ".claude/rules",
    ".codex/AGENTS.md",
    ".gemini/GEMINI.md",
    ".codeium/windsurf/memories/global_rules.md",
    "Documents/Cline/Rules",
    ".gitconfig",
    ".config/git/config",
    ".sugar/memory.db",
    ".lodis/lodis.db",
)
MAX_FILES = 2000


def project_folder(folder: Path) -> Path | None:
    checkout = git.inspect(str(folder))
    return Path(checkout.worktree or checkout.folder) if checkout else None


def discover(folder: Path) -> list[Path]:
    home, found = Path.home(), []
    if top := project_folder(folder):
        found += [top / name for name in _IN_PROJECT]
        nested = git.run(str(top), "ls-files", "-z", *(f"*/{name}" for name in _INSTRUCTIONS))
        found += [top / name for name in nested.split("\0") if name]
        found.append(home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(top)) / "memory")
        found.append(home / ".cherrydocs" / "promoted" / f"{top.name}.json")
    found += [home / name for name in _IN_HOME]
    return [path for path in dict.fromkeys(found) if os.path.exists(path)]


def is_home_level(path: Path) -> bool:
    homes = {Path.home(), Path.home().resolve()}
    return any(path.is_relative_to(home / name) for home in homes for name in _IN_HOME)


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
    # A folder on the way may be a link too, so the repository is looked for along the path as written.
    tops = (one for one in path.parents if (one / ".git").exists() and not Path.home().is_relative_to(one))
    return Path(os.path.realpath(next(tops, path.parent)))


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
