"""Project identity. A project is a set of keys, and records that share a key describe one project.

A key is `name:NAME`, a normalised git remote, `commit:ROOT` or `folder:HASH`. Every machine derives the
first three alike, so that clones meet in one project without asking.

Joining keys is for good, so it takes proof. What is only likely is a doubt, which the owner settles.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from hub.git import GONE, Checkout
from hub.model import NO_PROJECT, ProjectRecord, digest
from hub.vocabulary import GLOBAL

# Beside plain paths, the table of folders holds these other signs by which a working copy is known again.
_REMOTE, _MARK, _INODE = "remote:", "git:", "inode:"
# A worktree, or a clone that nothing was saved from. It joins no keys: it may yet become a template's copy.
_VISITED = "visited:"
# The owner has said that this upstream is another project.
_APART = "apart:"
# Every call reads the table, so other machines may not grow it without end.
_MOST_REMOTE_SIGNS = 1000


@dataclass(frozen=True)
class Project:
    name: str
    keys: frozenset[str]
    roots: frozenset[str] = frozenset()
    # That of the checkout at hand, which a rewritten history makes new.
    root: str = field(default="", compare=False)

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

    @property
    def is_repository(self) -> bool:
        return self.has_remote or bool(self.roots)

    def record(self) -> ProjectRecord:
        root = self.root or min(self.roots, default="")
        return ProjectRecord(name=self.name, keys=tuple(sorted(self.keys)), root=root)


GLOBAL_SCOPE = Project(GLOBAL, frozenset({NO_PROJECT}))


def named(name: str) -> Project:
    return Project(name, frozenset({f"name:{name.casefold()}"}))


def from_afar(checkout: Checkout, agent: str) -> Checkout:
    """The same path or mark on this machine is another folder, and one caller's path is not another's."""
    own = f"{_REMOTE}{agent}:"
    mark = checkout.mark and own + checkout.mark
    return replace(checkout, folder=own + checkout.folder, mark=mark, worktree="")


def apart_sign(checkout: Checkout) -> str:
    return _APART + digest(checkout.remote.casefold(), checkout.upstream.casefold())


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

    def has_keys(self, project: Project) -> bool:
        known = self._by_key.get(project.key)
        return known is not None and project.keys <= known.keys

    def is_recorded(self, project: Project) -> bool:
        return self.has_keys(project) and project.roots <= self._by_key[project.key].roots

    def folders(self, project: Project) -> list[str]:
        return sorted(
            folder
            for folder, key in self._folders.items()
            if key in project.keys and not folder.startswith((_VISITED, _REMOTE, _MARK, _INODE, _APART))
        )

    def folders_below(self, top: str) -> set[str]:
        """Those inside this folder in which a project was seen."""
        start = os.path.join(top, "")
        return {one for sign in self._folders if (one := sign.removeprefix(_VISITED)).startswith(start)}

    def upstream_of(self, checkout: Checkout, project: Project) -> Project | None:
        """A fork and a template's copy look alike, so only the owner can join it to this one."""
        found = self._by_key.get(checkout.upstream.casefold())
        is_open = found and found.keys.isdisjoint(project.keys) and not checkout.explicit
        return found if is_open and apart_sign(checkout) not in self._folders else None

    def new_signs(self, checkout: Checkout, project: Project, *, wrote: bool) -> list[str]:
        """What the table of folders should keep of a checkout, and does not yet."""
        signs = [(_VISITED, checkout.worktree)]
        if wrote or self._knows(checkout.folder, project):
            signs += [("", checkout.folder), (_MARK, checkout.mark), (_INODE, checkout.inode)]
            if _VISITED + checkout.folder in self._folders:
                signs += [(_VISITED, checkout.folder)]
        else:
            signs += [(_VISITED, checkout.folder)]
        new = [kind + sign for kind, sign in signs if sign and not self._knows(kind + sign, project)]
        if new and checkout.folder.startswith(_REMOTE):
            return new if sum(_REMOTE in sign for sign in self._folders) < _MOST_REMOTE_SIGNS else []
        return new

    def stale_signs(self) -> list[str]:
        """Visits to folders that are gone, as worktrees soon are."""
        visited = (sign.removeprefix(_VISITED) for sign in self._folders if sign.startswith(_VISITED))
        return [_VISITED + one for one in visited if not (one.startswith(_REMOTE) or os.path.isdir(one))]

    def called(self, name: str) -> list[Project]:
        """The projects with this key or, failing that, with this name."""
        folded = name.casefold()
        if folded in self._by_key:
            return [self._by_key[folded]]
        return [one for one in self.all() if one.name.casefold() == folded or f"name:{folded}" in one.keys]

    def at(self, folder: str) -> Project | None:
        """The project last seen in this folder or one above it."""
        while not (found := self._by_path(folder)):
            if os.path.dirname(folder) == folder:
                return None
            folder = os.path.dirname(folder)
        return found

    def last_seen(self, checkout: Checkout) -> Project | None:
        """The project that this very working copy was, whatever git says of it now."""
        own = self._by_sign(_MARK + checkout.mark) or self._by_path(checkout.folder)
        if own or checkout.problem != GONE:
            return own
        # A plain folder above says nothing about a repository or a worktree that was below it.
        above = self.at(checkout.folder)
        return above if above and above.is_repository else None

    def of(self, checkout: Checkout, seen_as: Checkout | None = None) -> Project:
        """The checkout's project, with whatever the checkout adds to what is known of it."""
        if checkout.explicit:
            project = named(checkout.explicit)
            return self._by_key.get(project.key, project)
        known = (
            self._by_key.get(checkout.remote)
            or self._seen_here(seen_as or checkout)
            or self._by_sign(checkout.source)
            or self._same_history(checkout)
        )
        keys = frozenset(filter(None, [checkout.remote]))
        roots = frozenset(filter(None, [checkout.root]))
        if known and (keys or not known.is_bare_name or checkout.problem):
            return replace(known, keys=known.keys | keys, roots=known.roots | roots, root=checkout.root)
        own = checkout.remote or (checkout.root and f"commit:{checkout.root}")
        keys = frozenset({own or self._folder_key(checkout)})
        if existing := self._by_key.get(min(keys)):
            return existing
        # Notes filed under a bare name, from a chat with no folder, meet the first folder of that name.
        waiting = known or self._by_key.get(named(checkout.name).key)
        if waiting and waiting.is_bare_name:
            keys |= waiting.keys
        return Project(checkout.name, keys, roots)

    def claimed(self, checkout: Checkout, agent: str) -> Project:
        """For a checkout that a remote caller describes. It joins no keys, since rules follow keys."""
        placed = replace(checkout, folder=_REMOTE + checkout.folder)
        if checkout.is_plain and (own := self._by_key.get(self._folder_key(placed))):
            return own
        project = self.of(placed, from_afar(checkout, agent))
        return next((self._by_key[key] for key in sorted(project.keys) if key in self._by_key), project)

    def doubts(self, checkout: Checkout, project: Project) -> list[Project]:
        """The other projects that the checkout may be, though it was taken for `project`."""
        was = self.last_seen(checkout)
        if checkout.explicit or (was and was.keys & project.keys):
            return []
        if was and self._is_replaced(checkout, was):
            was = None
        if checkout.remote in self._by_key or (self.has_keys(project) and not checkout.root):
            # Another machine's paths are used again and again, and its owner cannot run `link` there.
            return [was] if was and not checkout.folder.startswith(_REMOTE) else []
        if self._by_sign(checkout.source):
            return [was] if was else []
        others = (one for one in self.all() if one.keys.isdisjoint(project.keys))
        return [one for one in others if one == was or self._may_be(checkout, one)]

    def _may_be(self, checkout: Checkout, project: Project) -> bool:
        if checkout.problem or (checkout.commit and not checkout.root and not checkout.remote):
            return project.is_repository
        if checkout.upstream.casefold() in project.keys:
            return True
        if not project.is_repository:
            is_named = project.name in checkout.folder.split(os.sep)
            is_like = is_named or self._knows(_INODE + checkout.inode, project)
            return is_like and bool(self.folders(project)) and self._has_left(project)
        same_root = checkout.root in project.roots
        if any(_is_alias(checkout.remote, key) for key in project.keys):
            return True
        if any(_same_path(checkout.remote, key) for key in project.keys):
            return same_root or not (checkout.root and project.roots)
        return same_root and (not (checkout.remote and project.has_remote) or self._has_left(project))

    def _is_replaced(self, checkout: Checkout, was: Project) -> bool:
        """Another `.git`, another history and another remote: only the path is the same."""
        both_say = checkout.remote and checkout.root and was.has_remote and was.roots
        return bool(both_say) and not (checkout.root in was.roots or self._knows(_MARK + checkout.mark, was))

    def _has_left(self, project: Project) -> bool:
        """Without a working copy that is still in its place, a copy cannot be told from a move."""
        return not any(map(os.path.isdir, self.folders(project)))

    def _folder_key(self, checkout: Checkout) -> str:
        return f"folder:{digest(self._salt, checkout.folder)}"

    def _knows(self, sign: str, project: Project) -> bool:
        return self._folders.get(sign) in project.keys

    def _is_marked(self, project: Project) -> bool:
        return any(sign.startswith(_MARK) and key in project.keys for sign, key in self._folders.items())

    def _by_path(self, folder: str) -> Project | None:
        # Where a folder has both, the visit is never the older.
        return self._by_sign(_VISITED + folder) or self._by_sign(folder)

    def _by_sign(self, sign: str) -> Project | None:
        return self.get(self._folders[sign]) if sign in self._folders else None

    def _seen_here(self, checkout: Checkout) -> Project | None:
        if checkout.problem:
            return self.last_seen(checkout)
        if checkout.is_plain:
            # A plain folder belongs to the project above it, or to the one that it was before `.git` went.
            return self.at(checkout.folder)
        if same_repository := self._by_sign(_MARK + checkout.mark):
            return same_repository
        known = self._by_key.get(self._folders.get(checkout.folder, ""))
        if known is None:
            return None
        if checkout.remote and known.has_remote and checkout.mark and self._is_marked(known):
            # Another `.git` and another remote: a template's copy may have taken the path.
            return None
        if known.roots:
            # The same history in the same folder: its remote was added, renamed or moved.
            return known if checkout.root in known.roots else None
        return None if known.has_remote and checkout.remote else known

    def _same_history(self, checkout: Checkout) -> Project | None:
        """Repositories made from one template share a root commit, so two remotes are two projects."""
        for project in self.all():
            if checkout.root in project.roots and (
                not (checkout.remote and project.has_remote)
                or any(_is_alias(checkout.remote, key) for key in project.keys)
            ):
                return project
        return None


def _same_path(remote: str, key: str) -> bool:
    """Git's `insteadOf` may stand for the start of the path as well as for the host."""
    (host, _, short), (_, _, long) = sorted(
        (one.partition("/") for one in (remote, key)), key=lambda parts: len(parts[2])
    )
    return bool(short) and (short == long or ("." not in host and long.endswith(f"/{short}")))


def _is_alias(remote: str, key: str) -> bool:
    """One path on hosts like `work` or `github.com-work`, which only an SSH config makes sense of."""
    short, long = sorted((one.partition("/")[0] for one in (remote, key)), key=len)
    is_nickname = "." not in short or "." not in long or long.startswith((f"{short}-", f"{short}_"))
    return short != long and is_nickname and _same_path(remote, key)
