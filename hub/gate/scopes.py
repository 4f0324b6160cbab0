"""Works out which project a call means: the one it names, or else the one it comes from."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from hub import git, projects
from hub.errors import InvalidInput, Refused, Unavailable
from hub.gate.hub import Hub
from hub.git import Checkout
from hub.model import NO_PROJECT, Caller
from hub.policy import Rights
from hub.projects import GLOBAL_SCOPE, Project
from hub.sessions import events
from hub.vocabulary import ALL_PROJECTS, GLOBAL

_MEND_GIT = "Make `git status` work there. If git was not on the PATH, then run `hub stop`."


class Doubt(NamedTuple):
    """What the hub cannot tell about a folder, and how the owner settles it."""

    message: str
    hint: str
    # Whether nothing may be saved from the folder until then.
    blocks: bool


class Scope(NamedTuple):
    """What a read covers. `keys` is None for every project."""

    project: Project | None
    keys: frozenset[str] | None
    label: str


class Relative(NamedTuple):
    """A project that has the caller's as a submodule, or is one of its submodules."""

    project: Project
    top: str
    is_parent: bool


class CallerProjects:
    def __init__(self, hub: Hub, caller: Caller, rights: Rights) -> None:
        self._hub = hub
        self._caller = caller
        self._rights = rights
        self._checkouts: dict[str, Checkout] = {}
        self._relatives: dict[str, list[Relative]] = {}
        self.known = hub.projects()
        # By the key of the project that a folder was taken for.
        self.doubts: dict[str, Doubt] = {}

    @cached_property
    def here(self) -> Project | None:
        caller = self._caller
        if caller.checkout:
            return self._of(caller.checkout)
        if caller.project:
            return self._named(caller.project)
        return self._in_folder(caller.directory) if caller.directory else None

    def to_write(self, name: str | None) -> Project:
        if name is not None and name.lower() == ALL_PROJECTS:
            raise InvalidInput(
                "`project` cannot be `all` here.", "Use `global` for what holds in every project."
            )
        return (self.here if name is None else self._named(name)) or GLOBAL_SCOPE

    def to_read(self, name: str | None) -> Scope:
        project = self.here if name is None else self._named(name)
        if project is None:
            return Scope(None, None, "all projects")
        if project == GLOBAL_SCOPE:
            return Scope(project, project.keys, "global memory")
        return Scope(project, project.keys | {NO_PROJECT}, f"project {project.name} and global memory")

    def relatives(self, project: Project | None) -> list[Relative]:
        """Those that the caller may read. Each stays a project of its own, under its own rules."""
        checkout = self.checkout_of(project) if project and self._is_local else None
        if not (project and checkout):
            return []
        if project.key not in self._relatives:
            found = []
            top = checkout.worktree or checkout.folder
            inner = filter(None, map(git.inspect, sorted(self.known.folders_below(top))))
            below = [one for one in inner if any(top == (up.worktree or up.folder) for up in _parents(one))]
            for one in dict.fromkeys([*_parents(checkout), *below]):
                other = self._identify(one)
                is_known = self.known.has_keys(other) and other.keys.isdisjoint(project.keys)
                if is_known and self._rights.best(other.keys).allows("read-only"):
                    found.append(Relative(other, one.worktree or one.folder, one not in below))
            self._relatives[project.key] = found
        return self._relatives[project.key]

    def widened(self, scope: Scope, *, submodules: bool) -> Scope:
        """For recall only: a list or a bulk action must stay within the project."""
        others = [one.project for one in self.relatives(scope.project) if submodules or one.is_parent]
        if not (others and scope.project and scope.keys):
            return scope
        names = ", ".join(dict.fromkeys(one.name for one in (scope.project, *others)))
        label = self._hub.scrubber.scrub(f"projects {names} and global memory").text
        return Scope(scope.project, scope.keys.union(*(one.keys for one in others)), label)

    def fork_note(self, project: Project | None) -> str:
        """For a fork that already has memories of its own, which ends the doubt but not the question."""
        checkout = self.checkout_of(project) if project and project.key not in self.doubts else None
        if not (project and checkout and (upstream := self.known.upstream_of(checkout, project))):
            return ""
        note = f"This folder's upstream, {upstream.key}, has a memory of its own."
        return self._hub.scrubber.scrub(f"{note} To settle it, {self._settling(upstream.key)}").text

    def require_sure(self, project: Project) -> None:
        if (doubt := self.doubts.get(project.key)) and doubt.blocks:
            raise Refused(f"Nothing was saved. {doubt.message}", doubt.hint)

    def may_capture(self, project: Project) -> bool:
        """Without git, a worktree cannot name the main checkout that `[capture] exclude` may list."""
        if (checkout := self.checkout_of(project)) and checkout.problem == git.GONE:
            return False
        doubt = self.doubts.get(project.key)
        return doubt is None or not (doubt.blocks or self._is_uncaptured(project))

    def notes(self) -> list[str]:
        return [self._hub.scrubber.scrub(f"{one.message} {one.hint}").text for one in self.doubts.values()]

    def checkout_of(self, project: Project) -> Checkout | None:
        """The working copy through which this call reached the project."""
        return self._checkouts.get(project.key)

    def within(self, project: Project) -> Project:
        """The project as the caller's own folder knows it, if the caller is in it."""
        return self.here if self.here and self.here.keys & project.keys else project

    def revision_of(self, project: Project) -> dict[str, str]:
        checkout = self.checkout_of(project)
        return {"branch": checkout.branch, "commit": checkout.commit} if checkout else {}

    def relative(self, project: Project | None, file: str) -> str:
        """A file's path from the top of its project, so that it means the same in every clone."""
        checkout = self.checkout_of(project) if project else None
        if checkout and self._is_local:
            top = checkout.worktree or checkout.folder
            nearby = os.path.join(self._caller.directory, file)
            if os.path.isabs(file) or (
                os.path.exists(nearby) and not os.path.exists(os.path.join(top, file))
            ):
                whole = os.path.join(os.path.realpath(os.path.dirname(nearby)), os.path.basename(nearby))
                file = whole.removeprefix(os.path.join(top, ""))
        return file if "://" in file else posixpath.normpath(file.replace("\\", "/"))

    def remember_folders(self, written: Iterable[Project]) -> None:
        for project in written:
            checkout = self.checkout_of(project)
            # A guess must not become the proof that later joins two projects.
            if checkout and (not checkout.problem or project.is_folder):
                self._remember(checkout, project, wrote=True)

    def _remember(self, checkout: Checkout, project: Project, *, wrote: bool) -> None:
        seen = self._as_seen(checkout)
        if not self.known.new_signs(seen, project, wrote=wrote):
            return
        scrub = self._hub.scrubber.scrub
        clean = replace(seen, folder=scrub(seen.folder).text, worktree=scrub(seen.worktree).text)
        if new := self.known.new_signs(clean, project, wrote=wrote):
            self._hub.store.access.change_folders(self.known.stale_signs(), dict.fromkeys(new, project.key))

    def _as_seen(self, checkout: Checkout) -> Checkout:
        folded = replace(checkout, remote=checkout.remote.casefold())
        return folded if self._is_local else projects.from_afar(folded, self._caller.agent)

    @property
    def _is_local(self) -> bool:
        """A remote caller must not make the hub look at this machine's disk."""
        return self._caller.auth != "token"

    def _of(self, checkout: Checkout) -> Project:
        project = self._identify(checkout)
        # A known project keeps its keys whatever rules came later. New keys are made of scrubbed text.
        if not self.known.has_keys(project):
            named_by = {name: getattr(checkout, name) for name in ("name", "explicit", "remote")}
            project = self._identify(replace(checkout, **self._hub.scrubber.scrub_json(named_by)[0]))
        project = replace(project, name=self._hub.scrubber.scrub(project.name).text)
        self._checkouts[project.key] = checkout
        others = self.known.doubts(self._as_seen(checkout), project)
        if checkout.problem or others:
            self.doubts[project.key] = self._doubt(checkout, project, others)
        elif checkout.commit and self.known.has_keys(project):
            # Reads count too: an agent that may not write here must not escape when the folder changes.
            with suppress(Unavailable):
                self._remember(checkout, project, wrote=False)
        return project

    def _doubt(self, checkout: Checkout, project: Project, others: list[Project]) -> Doubt:
        is_gone = checkout.problem == git.GONE
        cure = "Start the tool again in a folder that exists." if is_gone else _MEND_GIT
        if checkout.problem and self.known.has_keys(project) and not others:
            message = f"This folder is taken for {project.name}, as last seen, since {checkout.problem}."
            return Doubt(message, cure, blocks=False)
        guarded = [one for one in others if self._is_guarded(one)]
        if checkout.problem:
            message = f"The hub cannot tell which project this folder is, since {checkout.problem}."
            link = "" if is_gone or not self._is_local else f" Or {self._settling('PROJECT')}"
            return Doubt(message, cure + link, blocks=is_gone or bool(guarded))
        # A project that is closed to the caller is not named.
        keys = [one.key for one in guarded or others if self._rights.best(one.keys).allows("read-only")]
        message = f"This folder may be {' or '.join(keys[:3]) or 'another project'}"
        if guarded:
            message += ", which has permission rules or exclusions of its own."
        else:
            message += f", but is taken for {project.key}."
        settling = self._settling(keys[0] if keys else "PROJECT")
        return Doubt(message, f"To settle it, {settling}", blocks=bool(guarded))

    def _settling(self, key: str) -> str:
        if not self._is_local:
            return "the owner names it with `hub mcp --project NAME` or `git config hub.project NAME`."
        return (
            f"the owner runs `hub project link {key}` in it if it is that project, "
            "or `hub project link .` if it is not."
        )

    def _is_guarded(self, project: Project) -> bool:
        kept_out = map(str.casefold, self._hub.settings.sync.keep_out)
        names = {name.casefold() for name in (project.name, *project.keys)}
        return (
            any(grant.project in project.keys for grant in self._hub.store.access.grants())
            or any({name, f"name:{name}"} & names for name in kept_out)
            or self._is_uncaptured(project)
        )

    def _is_uncaptured(self, project: Project) -> bool:
        return any(
            events.is_excluded(
                self._hub.settings.capture.exclude, folder, None, [project.name, *project.keys]
            )
            for folder in self.known.folders(project) or [""]
        )

    def _identify(self, checkout: Checkout) -> Project:
        folded = replace(checkout, remote=checkout.remote.casefold())
        return self.known.of(folded) if self._is_local else self.known.claimed(folded, self._caller.agent)

    def _in_folder(self, folder: str) -> Project | None:
        if not self._is_local:
            return self.known.at(folder)
        checkout = git.locate(folder)
        return self._of(checkout) if checkout else None

    def _named(self, name: str) -> Project | None:
        if name.lower() in (GLOBAL, ALL_PROJECTS):
            return GLOBAL_SCOPE if name.lower() == GLOBAL else None
        if re.match(r"[/\\~]|\.\.?([/\\]|$)|[A-Za-z]:[/\\]", name):
            return self._at_path(name)
        name = self._hub.scrubber.scrub(name).text
        if (
            (self._caller.checkout or not self._caller.project)
            and self.here
            and self.here.name.casefold() == name.casefold()
        ):
            return self.here
        if name.startswith(("name:", "commit:", "folder:")):
            # These keys look like remotes. That of a closed project is treated as unknown.
            for project in self.known.called(name):
                if name in project.keys and self._rights.best(project.keys).allows("read-only"):
                    return project
        found = self.known.called(git.normalise_remote(name) or name)
        # A project that is closed to the caller must not show itself by making a name ambiguous.
        open_ones = [project for project in found if self._rights.best(project.keys).allows("read-only")]
        if len(open_ones) > 1:
            keys = ", ".join(project.key for project in open_ones)
            raise InvalidInput(
                f"More than one `project` is called {name}.", f"Give its folder, or one of: {keys}."
            )
        if found:
            return (open_ones or found)[0]
        folder = os.path.join(self._caller.directory, name)
        if self._caller.channel == "cli" and os.path.exists(os.path.join(folder, ".git")):
            return self._in_folder(folder)
        return projects.named(name)

    def _at_path(self, path: str) -> Project | None:
        if not self._is_local:
            name = re.split(r"[/\\]", path.rstrip("/\\"))[-1].strip(".~")
            return self.known.at(path) or (self._named(name) if name else None)
        folder = os.path.join(self._caller.directory, os.path.expanduser(path))
        if os.path.isdir(folder):
            return self._in_folder(folder)
        if gone := self.known.at(os.path.realpath(folder)):
            return gone
        raise InvalidInput(
            "`project` is a path, but no such folder exists.", "Give a project's folder or its name."
        )


def _parents(checkout: Checkout) -> Iterator[Checkout]:
    while checkout.parent and (parent := git.inspect(checkout.parent)):
        yield (checkout := parent)
