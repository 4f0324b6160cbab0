"""Which files the owner accepted in a clone, and which memories they held when the hub last looked.

It stays on this machine, and no erasure reaches it, so it names memories only by id.
"""

import os
from dataclasses import dataclass, field
from typing import NamedTuple

from hub import git
from hub.gate.call import Call
from hub.git import Checkout
from hub.importers import shared
from hub.model import digest
from hub.operations.common import workspace
from hub.store.values import Value
from hub.vocabulary import OWNER

# The keys of `Ledger.lines`: the default branch, another branch, and a working copy's untracked files.
TRUNK, BRANCH, UNTRACKED = "trunk", "branch ", "untracked "
DETACHED = "HEAD"


@dataclass
class Root:
    """A file or folder that the owner imported."""

    # From the top of its project, or absolute.
    path: str
    # What its memories give as their origin.
    name: str
    project: str
    is_folder: bool = False
    # The hub's own environment may not know that a tool's folder of rules was moved here.
    is_rules: bool = False
    # Notes that were only brought in: deleting their file does not withdraw them.
    is_loose: bool = False
    # Who imported it. An agent that ran the command does not get to write in the owner's name.
    agent: str = OWNER


@dataclass
class Line:
    """One version of the files, as it last was."""

    digest: str = ""
    commit: str = ""
    # For each memory, `file_key` of its file and a mark of its wording. Both are too short to test a guess.
    held: dict[str, str] = field(default_factory=dict)
    # What a branch has taken out, and the trunk still has.
    lacks: list[str] = field(default_factory=list)
    problems: int = 0


@dataclass
class Ledger:
    roots: list[Root] = field(default_factory=list)
    declined: list[str] = field(default_factory=list)
    # The origin of each file that was ever read, by its path. Shared memories' names quote them.
    names: dict[str, str] = field(default_factory=dict)
    included: list[str] = field(default_factory=list)
    trunk: str = ""
    lines: dict[str, Line] = field(default_factory=dict)
    # The latest memories that left the trunk.
    ended: list[str] = field(default_factory=list)

    def accepts(self, path: str) -> bool:
        """Whether a file in `.hub/memory/` is followed."""
        return any(path == one.path or f"{path}/".startswith(f"{one.path}/") for one in self.roots)


@dataclass
class Seen:
    """What a session's start compares, to know without reading a file that nothing changed."""

    files: dict[str, str] = field(default_factory=dict)
    branch: str = ""
    rest: str = ""


@dataclass
class Aside:
    """By branch: the memories that only branches have, and those that a branch has taken out."""

    own: dict[str, list[str]] = field(default_factory=dict)
    lacks: dict[str, list[str]] = field(default_factory=dict)


class Site(NamedTuple):
    """A clone with its worktrees, a plain project folder, or everywhere else."""

    key: str
    # The working copy at hand. Empty for everywhere else, where paths are absolute.
    top: str = ""
    # Only a repository has one.
    checkout: Checkout | None = None

    @property
    def ledger(self) -> Value[Ledger]:
        return Value(f"sources {self.key}", Ledger)

    @property
    def seen(self) -> Value[Seen]:
        return Value(f"sources seen {digest(self.key, self.top)}", Seen)

    @property
    def aside(self) -> Value[Aside]:
        return Value(f"sources aside {self.key}", Aside)

    @property
    def branch(self) -> str:
        return (self.checkout.branch or DETACHED) if self.checkout else ""


def file_key(path: str) -> str:
    return digest(path)[:4]


def elsewhere(call: Call) -> Site:
    return _at(call, "")


def here(call: Call) -> Site | None:
    """The working copy that a local caller is in."""
    project = call.projects.here
    checkout = call.projects.checkout_of(project) if project and call.caller.auth != "token" else None
    if checkout is None or checkout.problem == git.GONE:
        return None
    if not checkout.is_plain:
        return of(call, checkout)
    space = workspace.of(call, project)
    return _at(call, space.top) if space else None


def of(call: Call, checkout: Checkout) -> Site:
    """A new clone in an old one's place has another mark, and is not accepted."""
    key = digest(checkout.mark) if checkout.mark else _at(call, checkout.folder).key
    return Site(key, checkout.worktree or checkout.folder, checkout)


def read(call: Call, site: Site) -> Ledger:
    ledger = call.store.values.get(site.ledger)
    if site.checkout and not ledger.roots:
        # The folder may have become a repository since.
        ledger = call.store.values.get(_at(call, site.checkout.folder).ledger)
        ledger.roots = [one for one in ledger.roots if not one.path.startswith(shared.PARENT)]
    return ledger if ledger.roots else Ledger()


def _at(call: Call, folder: str) -> Site:
    # Hubs on several machines may share one PostgreSQL database, and have the same paths.
    machine = "" if call.store.backups else call.hub.settings.device
    inode = os.stat(folder).st_ino if folder and os.path.isdir(folder) else 0
    return Site(digest(machine, folder, str(inode)), folder)
