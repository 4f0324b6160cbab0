"""The one door to a project's files. Nothing outside the project is opened, or even shown to exist."""

import contextlib
import functools
import os
import re
import stat
import time
from dataclasses import dataclass

from hub import git
from hub.gate.call import Call
from hub.gate.scopes import CallerProjects
from hub.git import Checkout
from hub.projects import Project

_SECRET_NAME = re.compile(
    r"""(^|/)(
        \.env([.-][^/]*)? | \.envrc | \.dev\.vars | [._]netrc
        | \.(npmrc|pypirc|pgpass|htpasswd|git-credentials)
        | id_(rsa|dsa|ecdsa|ed25519)[^/]* | \.?(credentials?|secrets?|passwords?)(\.(txt|json|ya?ml|toml))?
        | [^/]*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|asc|tfvars|tfstate)
        | \.(ssh|aws|gnupg|kube)/.*
    )$""",
    re.IGNORECASE | re.VERBOSE,
)
# File systems round times, so a file this fresh may change again and keep its stamp.
_SETTLED_SECONDS = 2


@dataclass(frozen=True)
class Workspace:
    """A project's working copy on this machine. Files are named from `top`, with forward slashes."""

    top: str
    # The commit that is checked out, if there is one.
    head: str
    data_folder: str

    def locate(self, path: str) -> str | None:
        """The file that a path leads to, through any links. None if that is not this project's."""
        # On Windows, merely resolving a network path would contact its host.
        whole = os.path.join(self.top, path)
        if os.path.splitdrive(whole)[0].lower() != os.path.splitdrive(self.top)[0].lower():
            return None
        try:
            real = os.path.realpath(whole)
        except (OSError, ValueError):
            return None
        if not is_within(real, self.top) or is_within(real, self.data_folder):
            return None
        parts = real[len(self.top) :].split(os.sep)[1:]
        folder = self.top
        for part in parts:
            folder = os.path.join(folder, part)
            # A repository inside this one is another project, with rules of its own.
            if part.lower().rstrip(". ") == ".git" or os.path.lexists(os.path.join(folder, ".git")):
                return None
        return "/".join(parts)

    def status(self, file: str) -> os.stat_result | None:
        try:
            return os.lstat(os.path.join(self.top, file))
        except (OSError, ValueError):
            return None

    def read(self, file: str, limit: int) -> bytes:
        """Up to `limit` bytes of a located file. Raises OSError if a link or a pipe has taken its place."""
        flags = os.O_RDONLY
        for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"):
            flags |= getattr(os, name, 0)
        with contextlib.ExitStack() as opened:
            descriptor = None
            steps = [self.top, *file.split("/")]
            for step in steps if os.open in os.supports_dir_fd else [os.path.join(*steps)]:
                descriptor = os.open(step, flags, dir_fd=descriptor)
                opened.callback(os.close, descriptor)
            if descriptor is None or not stat.S_ISREG(os.fstat(descriptor).st_mode):
                raise OSError(0, "not a regular file")
            with open(descriptor, "rb", closefd=False) as stream:
                return stream.read(limit)

    def git(self, *arguments: str) -> str:
        """File names go after `--`, where they are neither options nor patterns."""
        settings = ("-c", "log.follow=false", "-c", "log.showSignature=false", "-c", "log.showRoot=true")
        return git.run(self.top, "--literal-pathspecs", *settings, *arguments)


def is_within(path: str, folder: str) -> bool:
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))


def holds_secrets(file: str) -> bool:
    return bool(_SECRET_NAME.search(file))


def stamp(status: os.stat_result) -> tuple[int, ...]:
    """A cache key that differs whenever the file's contents may."""
    fresh = abs(time.time() - status.st_mtime) < _SETTLED_SECONDS
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, fresh and time.time_ns()


def of(call: Call, project: Project | None) -> Workspace | None:
    """An agent gets only the working copy that its connection is in, and a token holder none."""
    if call.caller.auth == "token" or project is None or not project.key:
        return None
    checkout: Checkout | None
    if call.has_owners_reach:
        _ = call.projects.here
        seen = filter(None, map(git.inspect, call.projects.known.folders(project)))
        ours = (one for one in seen if call.projects.known.of(one).keys & project.keys)
        checkout = call.projects.checkout_of(project) or next(ours, None)
    else:
        # Not `call.projects`, in which a `project` argument may have put another folder under the same key.
        place = CallerProjects(call.hub, call.caller, call.rights)
        here = place.here
        checkout = place.checkout_of(here) if here and here.keys & project.keys else None
    if checkout is None or checkout.problem == git.GONE:
        return None
    top = checkout.worktree or checkout.folder
    if checkout.is_plain:
        # A plain folder may be part of a project that starts above it.
        top = min(
            [top, *(one for one in call.projects.known.folders(project) if is_within(top, one))], key=len
        )
    return Workspace(top, checkout.commit, _real(call.hub.folder))


_real = functools.cache(os.path.realpath)
