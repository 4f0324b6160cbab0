"""The files as a working copy or a commit has them, and where a checkout stands to the default branch."""

import os
import posixpath
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from hub import git
from hub.errors import InvalidInput
from hub.git import Checkout
from hub.importers import places, shared
from hub.operations.common import workspace
from hub.text import textfile

_USUAL_TRUNKS = ("main", "master", "trunk", "develop")
_LINK, _LINKS_FOLLOWED = "120000", 8
_PATHS_AT_ONCE = 100


class Tree(Protocol):
    def target(self, path: str) -> str:
        """Where a path leads, through any links. Raises `InvalidInput` if that is out of bounds."""

    def read(self, path: str) -> bytes | None:
        """None if there is no such file. Raises `InvalidInput` if there is one that cannot be read."""

    def below(self, folder: str) -> list[str]: ...


def _leads_out(path: str) -> InvalidInput:
    return InvalidInput(
        f"{path} is a link that leads out of the project, or to a file of secrets.",
        "It was not read. Put the text itself there.",
    )


def _too_large(path: str) -> InvalidInput:
    return InvalidInput(f"{path} is larger than 1 MiB.", "It was not read. Shorten it, or split it.")


class Disk:
    """With no `top`, paths are absolute."""

    def __init__(self, top: str, data_folder: str) -> None:
        self.top = top
        self._space = workspace.Workspace(top, "", os.path.realpath(data_folder))
        self._read: dict[str, bytes | None] = {}

    def target(self, path: str) -> str:
        if self.top:
            found = self._space.locate(path)
        else:
            is_inside = places.is_inside(Path(path), places.boundary(Path(path), Path.home()))
            found = Path(os.path.realpath(path)).as_posix() if is_inside else None
        if found is None or (found != path and workspace.holds_secrets(found)):
            raise _leads_out(path)
        return found

    def read(self, path: str) -> bytes | None:
        """Each file is read once, so that one look sees one version."""
        if path not in self._read:
            whole = os.path.join(self.top, self.target(path))
            try:
                size = os.stat(whole).st_size
                if size > shared.MAX_BYTES:
                    raise _too_large(path)
                self._read[path] = (
                    textfile.read_bytes(whole, shared.MAX_BYTES) if os.path.isfile(whole) else None
                )
            except (FileNotFoundError, NotADirectoryError):
                self._read[path] = None
            except OSError as error:
                raise InvalidInput(
                    f"Cannot read {path}: {error.strerror}.", "Check its permissions."
                ) from None
        return self._read[path]

    def text(self, path: str) -> str:
        """Empty if it cannot be read."""
        try:
            return textfile.decode(self.read(path) or b"", path)
        except InvalidInput:
            return ""

    def below(self, folder: str) -> list[str]:
        whole = os.path.join(self.top, self.target(folder))

        def fail(error: OSError) -> None:
            if not isinstance(error, FileNotFoundError | NotADirectoryError):
                raise InvalidInput(f"Cannot read {folder}: {error.strerror}.", "Check its permissions.")

        found: list[str] = []
        for parent, _, names in os.walk(whole, onerror=fail):
            inner = parent[len(whole) :].replace(os.sep, "/")
            found += (f"{folder}{inner}/{name}" for name in names)
            if len(found) > 2 * places.MAX_FILES:
                break
        return sorted(found)


class Commit:
    def __init__(self, top: str, commit: str, paths: Collection[str]) -> None:
        """`paths` are likely to be asked for, and are fetched together."""
        self._top, self._commit = top, commit
        # For each path: its mode, its object and its size.
        self._entries: dict[str, tuple[str, str, int]] = {}
        self._listed: set[str] = set()
        self._blobs: dict[str, bytes] = {}
        self._list(paths)

    def target(self, path: str) -> str:
        found = path
        for _ in range(_LINKS_FOLLOWED):
            if (led := self._through_link(found)) is None:
                return found
            if led.startswith(("/", "../")) or led == ".." or workspace.holds_secrets(led):
                break
            found = led
        raise _leads_out(path)

    def read(self, path: str) -> bytes | None:
        entry = self._entries.get(self.target(path))
        if entry and entry[2] > shared.MAX_BYTES:
            raise _too_large(path)
        return self._blob(entry[1]) if entry else None

    def below(self, folder: str) -> list[str]:
        real = self.target(folder)
        return sorted(folder + one[len(real) :] for one in self._entries if one.startswith(f"{real}/"))

    def _through_link(self, path: str) -> str | None:
        self._list([path])
        parts = path.split("/")
        for depth in range(1, len(parts) + 1):
            start = "/".join(parts[:depth])
            entry = self._entries.get(start)
            if (
                not entry
                and depth < len(parts)
                and not any(one.startswith(f"{start}/") for one in self._entries)
            ):
                # A folder with nothing listed in it may be a link.
                self._take(_ls_tree(self._top, self._commit, [start]))
                entry = self._entries.get(start)
            if entry and entry[0] == _LINK:
                to = self._blob(entry[1]).decode(errors="replace")
                return posixpath.normpath(posixpath.join(posixpath.dirname(start), to, *parts[depth:]))
        return None

    def _list(self, paths: Iterable[str]) -> None:
        new = [one for one in paths if one not in self._listed and one not in self._entries]
        self._listed.update(new)
        for start in range(0, len(new), _PATHS_AT_ONCE):
            self._take(_ls_tree(self._top, self._commit, new[start : start + _PATHS_AT_ONCE], "-r"))

    def _take(self, rows: list[str]) -> None:
        for row in rows:
            about, _, path = row.partition("\t")
            mode, kind, id, size = about.split()
            if kind == "blob":
                self._entries[path] = mode, id, int(size)

    def _blob(self, id: str) -> bytes:
        if id not in self._blobs:
            small = {one for _, one, size in self._entries.values() if size <= shared.MAX_BYTES}
            wanted = sorted({id, *list(small - self._blobs.keys())[: places.MAX_FILES]})
            data = git.output(self._top, "cat-file", "--batch", given="".join(f"{one}\n" for one in wanted))
            at = 0
            for one in wanted:
                end = data.index(b"\n", at)
                size = int(data[at:end].split()[2])
                self._blobs[one], at = data[end + 1 : end + 1 + size], end + size + 2
        return self._blobs[id]


def _rows(top: str, *arguments: str) -> list[str]:
    return [
        os.fsdecode(one) for one in git.output(top, "--literal-pathspecs", *arguments).split(b"\0") if one
    ]


def _ls_tree(top: str, commit: str, paths: list[str], *options: str) -> list[str]:
    return _rows(top, "ls-tree", "-lz", *options, commit, "--", *paths) if commit else []


class Change(NamedTuple):
    author: str = ""
    at: int = 0
    is_deletion: bool = False


class Repository:
    """Raises `Unavailable` when git fails, so that no silence is taken for a deleted file."""

    def __init__(self, checkout: Checkout, last_trunk: str) -> None:
        self.top, self.head = checkout.worktree or checkout.folder, checkout.commit
        self.branches: dict[str, str] = {}
        remotes: dict[str, str] = {}
        defaults = {}
        form = "--format=%(objectname) %(refname) %(symref)"
        for row in self._text("for-each-ref", form, "refs/heads", "refs/remotes").splitlines():
            commit, name, *to = row.split()
            if name.startswith("refs/heads/"):
                self.branches[name.removeprefix("refs/heads/")] = commit
            elif to:
                defaults[name] = to[0].split("/", 3)[-1]
            else:
                remotes[name.removeprefix("refs/remotes/")] = commit
        known = {*self.branches, *(name.partition("/")[2] for name in remotes)}
        names = (defaults.get("refs/remotes/origin/HEAD", ""), *_USUAL_TRUNKS, last_trunk)
        self.trunk = next((name for name in names if name in known), checkout.branch)
        self.is_on_trunk = checkout.branch == self.trunk
        self._local = self.branches.get(self.trunk, "")
        self._remote = [
            one for name in ("origin", "upstream") if (one := remotes.get(f"{name}/{self.trunk}"))
        ]
        self._ancestry: dict[tuple[str, str], bool] = {}
        self._changes: dict[tuple[str, str], dict[str, Change]] = {}

    @cached_property
    def base(self) -> str:
        """The latest of the trunk's commits that the checkout has."""
        tips = list(filter(None, [self._local, *self._remote]))
        return self._text("merge-base", self.head, *tips) if self.head and tips else ""

    @cached_property
    def trunk_commit(self) -> str:
        """The latest that was pulled, into any branch. What was only fetched does not count."""
        if self.is_on_trunk:
            return self.head
        return (
            self.base if self.base and (not self._local or self.has(self.base, self._local)) else self._local
        )

    def trunk_top(self) -> str:
        """The working copy that has `trunk_commit` checked out, if there is one."""
        if self.is_on_trunk:
            return self.top
        for block in self._text("worktree", "list", "--porcelain").split("\n\n"):
            about = {row.partition(" ")[0]: row.partition(" ")[2] for row in block.splitlines()}
            is_it = (about.get("branch"), about.get("HEAD")) == (
                f"refs/heads/{self.trunk}",
                self.trunk_commit,
            )
            if is_it and os.path.isdir(about["worktree"]):
                return os.path.realpath(about["worktree"])
        return ""

    def has(self, commit: str, earlier: str) -> bool:
        if (commit, earlier) not in self._ancestry:
            is_known = commit and self.knows(earlier)
            found = commit == earlier or (is_known and self._text("merge-base", commit, earlier) == earlier)
            self._ancestry[commit, earlier] = bool(found)
        return self._ancestry[commit, earlier]

    def knows(self, commit: str) -> bool:
        is_name = commit.isascii() and commit.isalnum()
        return is_name and bool(self._text("rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}"))

    def is_ahead(self, commit: str, of: str) -> bool:
        """Whether the trunk has gone on to it. One that a reset or a rebase left behind is not."""
        tips = filter(None, [self._local, *self._remote])
        return bool(commit) and not self.has(of, commit) and any(self.has(tip, commit) for tip in tips)

    def is_yet_to_come(self, commit: str, of: str) -> bool:
        """As `is_ahead`, for a commit that another machine may have named."""
        return (
            bool(commit)
            and not self.has(of, commit)
            and (self.is_ahead(commit, of) or not self.knows(commit))
        )

    def tracked(self, top: str, paths: Collection[str]) -> dict[str, bool]:
        """Those at or below the paths, each with whether a sparse checkout leaves it out."""
        some = sorted(paths)
        chunks = (some[start : start + _PATHS_AT_ONCE] for start in range(0, len(some), _PATHS_AT_ONCE))
        return {row[2:]: row[0] == "S" for one in chunks for row in _rows(top, "ls-files", "-tz", "--", *one)}

    def last_change(self, commit: str, path: str) -> Change:
        """One walk of the history serves the whole folder."""
        folder = posixpath.dirname(path)
        if commit and (commit, folder) not in self._changes:
            found = self._changes[commit, folder] = {}
            options = ("-z", "--no-show-signature", "--no-renames", "--no-follow", "--name-status", "--root")
            rows = iter(_rows(self.top, "log", *options, "--format=@%ct %aN", commit, "--", folder))
            at, author = "0", ""
            for row in rows:
                if row.startswith("@"):
                    at, _, author = row[1:].partition(" ")
                else:
                    found.setdefault(next(rows, ""), Change(author[:100], int(at), row.strip() == "D"))
        changes = self._changes.get((commit, folder), {})
        # A scrub leaves only the end of a shared file's name.
        if "/*" in path:
            path = next((one for one in changes if one.endswith(path.rpartition("/*")[2])), path)
        return changes.get(path, Change())

    def _text(self, *arguments: str) -> str:
        return git.output(self.top, *arguments, may_lack=True).decode(errors="replace").strip()
