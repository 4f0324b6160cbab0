"""Reads what a folder's repository says about it. Nothing is written there."""

import functools
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from urllib.parse import urlsplit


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


def run(folder: str, *arguments: str) -> str:
    """Git's output, or nothing if git is missing, refuses or fails."""
    # A hub started from inside a git hook must not keep looking at that hook's repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", folder, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment,
            timeout=20,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace").strip() if done.returncode == 0 else ""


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


def inspect(directory: str) -> Checkout | None:
    """None for a folder that is no project: the home folder, those above it, and the system's."""
    folder = os.path.realpath(directory)
    if not os.path.isdir(folder) or _is_shared(folder):
        return None
    top = folder
    while not os.path.exists(os.path.join(top, ".git")):
        top = os.path.dirname(top)
        if _is_shared(top):
            return Checkout(folder=folder, name=os.path.basename(folder))
    own, common = _git_folders(top, _stamp(os.path.join(top, ".git"))[:1])
    watched = (
        (own, "HEAD"),
        (own, "logs/HEAD"),
        (own, "reftable"),
        (common, "config"),
        (common, "refs/heads"),
    )
    return _read(top, common, tuple(_stamp(os.path.join(*path)) for path in watched))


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
    found = run(top, "rev-parse", "--git-dir", "--git-common-dir").splitlines() or [".git", ".git"]
    return os.path.realpath(os.path.join(top, found[0])), os.path.realpath(os.path.join(top, found[-1]))


@functools.lru_cache(maxsize=256)
def _read(top: str, common: str, _stamps: object) -> Checkout:
    """Cached until git touches one of the stamped files, so that every call can afford to ask."""
    lines = run(top, "config", "--get-regexp", r"^(remote\..*\.url|hub\.project)$").splitlines()
    settings = {name: value for name, _, value in (line.partition(" ") for line in lines)}
    explicit = settings.pop("hub.project", "")
    urls = [settings.get("remote.origin.url", ""), *settings.values()]
    remote = next(filter(None, map(normalise_remote, urls)), "")
    main = os.path.dirname(common) if os.path.basename(common) == ".git" else top
    commit = run(top, "rev-parse", "--verify", "--quiet", "HEAD")
    shallow = os.path.exists(os.path.join(common, "shallow"))
    return Checkout(
        folder=main,
        name=explicit or remote.rpartition("/")[2] or os.path.basename(main),
        explicit=explicit,
        remote=remote,
        root=_root_commit(common, _stamp(os.path.join(common, "config"))) if commit and not shallow else "",
        branch=run(top, "symbolic-ref", "--short", "--quiet", "HEAD"),
        commit=commit,
        worktree="" if top == main else top,
    )


@functools.lru_cache(maxsize=256)
def _root_commit(common: str, _stamp: object) -> str:
    """Cached apart from the rest: it walks the whole history, and a new commit does not change it."""
    return run(common, "--git-dir=.", "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
