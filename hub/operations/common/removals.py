"""The commit that last removed a file. A search for it may walk all history, so each answer is kept."""

import functools
from collections.abc import Collection

from hub.operations.common.workspace import Workspace

# Past so many commits between two heads, it is as quick to search again.
_MOST_COMMITS = 2000
# On one command line.
_MOST_FILES = 50
_MOST_KNOWN = 4096
_LOG = ("log", "--no-renames", "--name-only", "-z", "--format=%H")


def last(space: Workspace, files: Collection[str]) -> dict[str, str]:
    """For each file, the commit, or nothing. One walk serves all those that were removed together."""
    known = _known(space.top)
    found = {
        file: old[1] for file in files if (old := known.get(file)) and _is_untouched(space, old[0], file)
    }
    while unknown := [file for file in files if file not in found][:_MOST_FILES]:
        commit, removed = _parsed(space.git(*_LOG, "-1", "--diff-filter=D", space.head, "--", *unknown))
        # With none of them, git has either found nothing or failed.
        found |= dict.fromkeys(removed.intersection(unknown) or unknown, commit)
    if len(known) > _MOST_KNOWN:
        known.clear()
    known.update({file: (space.head, commit) for file, commit in found.items()})
    return found


@functools.lru_cache(maxsize=64)
def _known(_top: str) -> dict[str, tuple[str, str]]:
    """By file: the head for which it was looked up, and the answer."""
    return {}


def _is_untouched(space: Workspace, since: str, file: str) -> bool:
    touched = frozenset() if since == space.head else _touched(space, since)
    return touched is not None and file not in touched


@functools.lru_cache(maxsize=16)
def _touched(space: Workspace, other: str) -> frozenset[str] | None:
    """The paths of the commits that only one of two heads has. None if there is no telling."""
    span = f"{other}...{space.head}"
    if not 0 < len(space.git("rev-list", f"--max-count={_MOST_COMMITS}", span, "--").split()) < _MOST_COMMITS:
        return None
    commit, paths = _parsed(space.git(*_LOG, span, "--"))
    return paths if commit else None


def _parsed(log: str) -> tuple[str, frozenset[str]]:
    """The first commit, and every path with the folders above it. Later commits' ids count as paths."""
    commit, *names = log.split("\0")
    parts = (name.removeprefix("\n").split("/") for name in names)
    return commit, frozenset("/".join(one[: end + 1]) for one in parts for end in range(len(one)))
