"""Project identity. A project is a set of keys, and records that share a key describe one project.

A key is `name:NAME`, a normalised git remote, `commit:ROOT` or `folder:HASH`. Every machine derives the
first three alike, so that clones meet in one project without asking.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from hub.git import Checkout
from hub.model import NO_PROJECT, ProjectRecord, digest
from hub.vocabulary import GLOBAL


@dataclass(frozen=True)
class Project:
    name: str
    keys: frozenset[str]
    roots: frozenset[str] = frozenset()

    @property
    def key(self) -> str:
        """The key that new memories carry: the one that other machines are likeliest to derive."""
        return min(self.keys, key=lambda key: (":" in key, key))

    @property
    def has_remote(self) -> bool:
        return bool(self.key) and ":" not in self.key

    @property
    def is_bare_name(self) -> bool:
        return all(key.startswith("name:") for key in self.keys)

    @property
    def is_folder(self) -> bool:
        return all(key.startswith("folder:") for key in self.keys)

    def record(self) -> ProjectRecord:
        return ProjectRecord(name=self.name, keys=tuple(sorted(self.keys)), root=min(self.roots, default=""))


GLOBAL_SCOPE = Project(GLOBAL, frozenset({NO_PROJECT}))


def named(name: str) -> Project:
    return Project(name, frozenset({f"name:{name.casefold()}"}))


class Projects:
    """The known projects, and the local folders in which they were seen."""

    def __init__(self, records: Iterable[ProjectRecord], folders: Mapping[str, str], salt: str) -> None:
        self._folders = folders
        self._salt = salt
        self._by_key: dict[str, Project] = {}
        for record in records:
            joined = [self._by_key[key] for key in record.keys if key in self._by_key]
            project = Project(
                record.name,
                frozenset(record.keys).union(*(other.keys for other in joined)),
                frozenset(filter(None, [record.root])).union(*(other.roots for other in joined)),
            )
            self._by_key.update(dict.fromkeys(project.keys, project))

    def all(self) -> list[Project]:
        return sorted(set(self._by_key.values()), key=lambda project: (project.name, project.key))

    def get(self, key: str) -> Project:
        if key == NO_PROJECT:
            return GLOBAL_SCOPE
        return self._by_key.get(key) or Project(key.rpartition("/")[2].rpartition(":")[2], frozenset({key}))

    def is_recorded(self, project: Project) -> bool:
        known = self._by_key.get(project.key)
        return known is not None and project.keys <= known.keys and bool(known.roots or not project.roots)

    def folders(self, project: Project) -> list[str]:
        return sorted(folder for folder, key in self._folders.items() if key in project.keys)

    def called(self, name: str) -> list[Project]:
        """The projects with this key or, failing that, with this name."""
        folded = name.casefold()
        if folded in self._by_key:
            return [self._by_key[folded]]
        return [one for one in self.all() if one.name.casefold() == folded or f"name:{folded}" in one.keys]

    def at(self, folder: str) -> Project | None:
        """The project last seen in this folder or one above it."""
        while folder not in self._folders:
            if os.path.dirname(folder) == folder:
                return None
            folder = os.path.dirname(folder)
        return self.get(self._folders[folder])

    def of(self, checkout: Checkout) -> Project:
        """The checkout's project, with whatever the checkout adds to what is known of it."""
        if checkout.explicit:
            project = named(checkout.explicit)
            return self._by_key.get(project.key, project)
        known = self._by_key.get(checkout.remote) or self._seen_here(checkout) or self._same_history(checkout)
        keys = frozenset(filter(None, [checkout.remote]))
        roots = frozenset(filter(None, [checkout.root]))
        if known and (keys or not known.is_bare_name):
            return replace(known, keys=known.keys | keys, roots=known.roots | roots)
        own = checkout.remote or (checkout.root and f"commit:{checkout.root}")
        keys = frozenset({own or f"folder:{digest(self._salt, checkout.folder)}"})
        if existing := self._by_key.get(min(keys)):
            return existing
        # Notes filed under a bare name, from a chat with no folder, meet the first folder of that name.
        waiting = known or self._by_key.get(named(checkout.name).key)
        if waiting and waiting.is_bare_name:
            keys |= waiting.keys
        return Project(checkout.name, keys, roots)

    def claimed(self, checkout: Checkout) -> Project:
        """For a checkout that a remote caller describes. It joins no keys, since rules follow keys."""
        # The same path on this machine is another folder.
        project = self.of(replace(checkout, folder=f"remote:{checkout.folder}"))
        return next((self._by_key[key] for key in sorted(project.keys) if key in self._by_key), project)

    def _seen_here(self, checkout: Checkout) -> Project | None:
        if not (checkout.remote or checkout.commit or checkout.branch):
            above = self.at(checkout.folder)
            # A plain folder belongs to the plain folder above it, if that is a project.
            return above if above and not above.roots and not above.has_remote else None
        known = self._by_key.get(self._folders.get(checkout.folder, ""))
        if known is None:
            return None
        if known.roots:
            # The same history in the same folder: its remote was added, renamed or moved.
            return known if checkout.root in known.roots else None
        return None if known.has_remote and checkout.remote else known

    def _same_history(self, checkout: Checkout) -> Project | None:
        """Repositories made from one template share a root commit, so two remotes are two projects."""
        for project in self.all():
            if checkout.root in project.roots and not (checkout.remote and project.has_remote):
                return project
        return None
