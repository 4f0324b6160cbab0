"""Reads what a folder's repository says about it. Nothing is written there."""

import functools
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from urllib.parse import urlsplit

from hub.errors import Unavailable

_PATIENCE = 20


@dataclass(frozen=True)
class Checkout:
    """What a folder says about the project that it is in."""

    folder: str
    name: str
    explicit: str = ""
    remote: str = ""
    root: str = ""
    branch: str = ""
    commit: str = ""
    # A linked worktree's own top folder. `folder` is then the main checkout.
    worktree: str = ""
    # Tells this `.git` from its clones and copies, and lasts through a move or a rewritten history.
    mark: str = ""
    # A plain folder's. It lasts through a move, but a new folder may be given that of a deleted one.
    inode: str = ""
    # The folder that this one was cloned from, if that is its only remote.
    source: str = ""
    # Another of its remotes: what it is a fork of, or the template that it was copied from.
    upstream: str = ""
    # The top folder of the repository that has this one as a submodule.
    parent: str = ""
    # Why the repository could not be read. What is empty here is then unknown, not absent.
    problem: str = ""

    @property
    def is_plain(self) -> bool:
        """Whether it is known to be no repository."""
        return not (self.explicit or self.remote or self.commit or self.branch or self.problem)


GONE = "the folder no longer exists"


class _Failed(Exception):
    """Raised, since a cache keeps no exception."""


class _TooSlow(_Failed):
    pass


def run(folder: str, *arguments: str) -> str:
    """Git's output, or nothing if git is missing, refuses or fails. Never for a project's identity."""
    try:
        return _ask(folder, *arguments)
    except _Failed:
        return ""


def output(folder: str, *arguments: str, given: str = "", may_lack: bool = False) -> bytes:
    """Its exact output, for a caller that must not take a failure for an empty answer."""
    try:
        return _bytes(folder, arguments, given, may_lack)
    except _Failed as error:
        raise Unavailable(f"In {folder}, {error}.", "Make `git status` work there, and try again.") from None


def _ask(folder: str, *arguments: str, may_lack: bool = False) -> str:
    return _bytes(folder, arguments, "", may_lack).decode(errors="replace").strip()


def _bytes(folder: str, arguments: tuple[str, ...], given: str, may_lack: bool) -> bytes:
    """With `may_lack`, status 1 is an answer: there is no such setting or reference."""
    # A hub started from inside a git hook must not keep looking at that hook's repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", folder, *arguments],
            input=given.encode(),
            capture_output=True,
            env=environment | {"GIT_NO_LAZY_FETCH": "1"},
            timeout=_PATIENCE,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        raise _Failed(f"git could not be run ({error.strerror})") from None
    except subprocess.TimeoutExpired:
        raise _TooSlow(f"git did not answer in {_PATIENCE} seconds") from None
    if done.returncode not in (0, int(may_lack)):
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0].strip()[:200]
        raise _Failed(f"git failed with status {done.returncode}" + f" ({said})" * bool(said))
    return done.stdout


def normalise_remote(url: str) -> str:
    """`host/path`, the same over SSH and HTTPS. A remote on the local disk gives nothing."""
    if "://" in url:
        try:
            parts = urlsplit(url)
        except ValueError:
            return ""
        host, path = parts.hostname or "", parts.path
    elif match := re.fullmatch(r"(?:[^/]*@)?([^/:\\]{2,}):(.+)", url):
        host, path = match[1], match[2]
    else:
        return ""
    return f"{host}/{path.strip('/').removesuffix('.git')}" if host else ""


def locate(directory: str) -> Checkout | None:
    """`inspect` for the folder that a call comes from, which must not pass for no project once it is gone."""
    if os.path.isdir(directory):
        return inspect(directory)
    folder = os.path.realpath(directory)
    return Checkout(folder=folder, name=os.path.basename(folder) or folder, problem=GONE)


def inspect(directory: str) -> Checkout | None:
    """None for a folder that is no project: the home folder, those above it, and the system's."""
    folder = os.path.realpath(directory)
    if not os.path.isdir(folder) or _is_shared(folder):
        return None
    top = folder
    while not _has_repository(top):
        top = os.path.dirname(top)
        if _is_shared(top):
            inode = "".join(map(str, _stamp(folder)[:1]))
            return Checkout(folder=folder, name=os.path.basename(folder), inode=inode)
    entry = os.path.join(top, ".git")
    try:
        # A worktree's `.git` is a file, which git rewrites when the main checkout moves.
        own, common = _git_folders(top, _stamp(entry)[: 1 if os.path.isdir(entry) else None])
        watched = (
            (own, "HEAD"),
            (own, "logs/HEAD"),
            (own, "reftable"),
            (common, "config"),
            (common, "refs/heads"),
        )
        return _read(top, common, tuple(_stamp(os.path.join(*path)) for path in watched))
    except _Failed as error:
        return Checkout(folder=top, name=os.path.basename(top), mark=_mark(entry), problem=str(error))


def _has_repository(folder: str) -> bool:
    """Some sandboxes leave an empty `.git`. One that cannot be read is still a repository."""
    entry = os.path.join(folder, ".git")
    try:
        return os.path.exists(os.path.join(entry, "HEAD")) or bool(os.listdir(entry))
    except OSError:
        return os.path.exists(entry)


def _mark(common: str) -> str:
    """A new `.git` may get an old one's inode. Git writes `description` once, and no copy keeps a ctime."""
    try:
        return f"{os.stat(common).st_ino}-{os.stat(os.path.join(common, 'description')).st_ctime_ns}"
    except OSError:
        return ""


def _is_shared(folder: str) -> bool:
    home, temporary = _real(os.path.expanduser("~")), _real(tempfile.gettempdir())
    windows = os.environ.get("SYSTEMROOT")
    return (
        os.path.dirname(folder) == folder
        or (home + os.sep).startswith(folder + os.sep)
        or folder == temporary
        or bool(windows and folder.lower().startswith(windows.lower()))
    )


@functools.lru_cache(maxsize=8)
def _real(path: str) -> str:
    return os.path.realpath(path)


def _stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_ino, status.st_mtime_ns, status.st_size


@functools.lru_cache(maxsize=256)
def _git_folders(top: str, _stamp: object) -> tuple[str, str]:
    found = _ask(top, "rev-parse", "--git-dir", "--git-common-dir").splitlines() or [".git"]
    return os.path.realpath(os.path.join(top, found[0])), os.path.realpath(os.path.join(top, found[-1]))


@functools.lru_cache(maxsize=256)
def _read(top: str, common: str, _stamps: object) -> Checkout:
    """Cached until git touches one of the stamped files, so that every call can afford to ask."""
    lines = _ask(
        top, "config", "--get-regexp", r"^(remote\..*\.url|hub\.project)$", may_lack=True
    ).splitlines()
    settings = {name: value for name, _, value in (line.partition(" ") for line in lines)}
    explicit = settings.pop("hub.project", "")
    urls = [settings.get("remote.origin.url", ""), *settings.values()]
    remote = next(filter(None, map(normalise_remote, urls)), "")
    others = map(normalise_remote, [settings.get("remote.upstream.url", ""), *urls])
    main = os.path.dirname(common) if os.path.basename(common) == ".git" else top
    commit = _ask(top, "rev-parse", "--verify", "--quiet", "HEAD", may_lack=True)
    branch = _ask(top, "symbolic-ref", "--short", "--quiet", "HEAD", may_lack=True)
    if not (commit or branch):
        raise _Failed("git named neither a branch nor a commit")
    source = urls[0].removeprefix("file://")
    shallow = os.path.exists(os.path.join(common, "shallow"))
    return Checkout(
        folder=main,
        name=explicit or remote.rpartition("/")[2] or os.path.basename(main),
        explicit=explicit,
        remote=remote,
        root=_root_commit(common, _stamp(os.path.join(common, "config"))) if commit and not shallow else "",
        branch=branch,
        commit=commit,
        worktree="" if top == main else top,
        mark=_mark(common),
        source=os.path.realpath(source) if os.path.isabs(source) and not remote else "",
        upstream=next((one for one in others if one and one != remote), ""),
        parent=_superproject(top),
    )


def _superproject(top: str) -> str:
    above = os.path.dirname(top)
    while not _is_shared(above) and not _has_repository(above):
        above = os.path.dirname(above)
    # A repository that merely lies inside another has nothing to do with it.
    is_listed = not _is_shared(above) and run(top, "rev-parse", "--show-superproject-working-tree")
    return above if is_listed else ""


@functools.lru_cache(maxsize=256)
def _root_commit(common: str, _stamp: object) -> str:
    """Cached apart from the rest: it walks the whole history, and a new commit does not change it."""
    walk = ("rev-list", "--ignore-missing", "--first-parent", "--max-parents=0", "HEAD", "--")
    try:
        return _ask(common, "--git-dir=.", *walk)
    except _TooSlow:
        # Git has just answered, so the history is too long. Its root is unknown, as a shallow clone's is.
        return ""
