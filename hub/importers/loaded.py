"""What a client's own rules files tell its model at the start of every session."""

import functools
import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hub import importers
from hub.errors import InvalidInput
from hub.importers import outline, places, rules, scope
from hub.importers.source import Source
from hub.model import digest
from hub.text import textfile

# A hook waits for this. A larger file counts as not loaded, which only costs a repeat.
_MOST_BYTES, _MOST_FILES = 256 * 1024, 100
_INCLUDE_DEPTH = 4


class _Said(NamedTuple):
    digests: frozenset[str] = frozenset()
    includes: tuple[str, ...] = ()


def digests(loads: Sequence[Mapping[str, Any]], top: Path | None, folder: Path) -> frozenset[str]:
    """Of each statement, as an import would store it. clients/README.md explains `loads`."""
    found: set[str] = set()
    seen: set[Path] = set()
    for spec in loads:
        room = spec.get("limit", _MOST_BYTES * _MOST_FILES)
        for first, bound in _files(spec, top, folder):
            level = [first]
            for _ in range(1 + _INCLUDE_DEPTH * spec.get("includes", False)):
                following = []
                for path in level:
                    if path in seen or len(seen) >= _MOST_FILES or not places.is_inside(path, bound):
                        continue
                    seen.add(path)
                    said, size = _read(path, room)
                    room -= size
                    found |= said.digests
                    following += [places.included(name, path, bound) for name in said.includes]
                level = [one for one in following if isinstance(one, Path)]
    return frozenset(found)


def _files(spec: Mapping[str, Any], top: Path | None, folder: Path) -> Iterator[tuple[Path, Path | None]]:
    """Each with the folder that it may not lead out of. Of several names, the first that exists counts."""
    names = [spec["path"]] if isinstance(spec["path"], str) else spec["path"]
    if spec.get("in") == "home":
        whole = (os.path.expanduser(os.path.expandvars(name)) for name in names)
        # Here the first that resolves counts, since a variable moves the client's folder.
        name = next((one for one in whole if "${" not in one), "")
        if not ("unless" in spec and os.path.exists(os.path.join(os.path.dirname(name), spec["unless"]))):
            yield from ((path, None) for path in _matches(name))
    elif top:
        folders = {"top": [top], "above": [folder, *folder.parents]}.get(spec.get("in", ""))
        for one in reversed(folders or [up for up in (folder, *folder.parents) if up.is_relative_to(top)]):
            matches = (_matches(os.path.join(glob.escape(str(one)), name)) for name in names)
            yield from ((path, min(one, top)) for path in next(filter(None, matches), []))


def _matches(pattern: str) -> list[Path]:
    return [Path(one) for one in sorted(glob.glob(pattern)) if os.path.isfile(one)]


def _read(path: Path, room: int) -> tuple[_Said, int]:
    try:
        data = textfile.read_bytes(str(path), _MOST_BYTES)
    except (InvalidInput, OSError):
        return _Said(), _MOST_BYTES
    # The client cuts the rest off. So does this, at a paragraph's end.
    kept = data if len(data) <= room else data[: max(0, room)].rpartition(b"\n\n")[0]
    return _parsed(path.name, kept), len(data)


@functools.lru_cache(maxsize=2 * _MOST_FILES)
def _parsed(name: str, data: bytes) -> _Said:
    source = Source(name, data=data)
    try:
        if scope.is_conditional(source, outline.front_matter(source.prose)[0]):
            return _Said()
        reading = importers.read(source, rules.RULES)[1]
    except InvalidInput:
        return _Said()
    return _Said(frozenset(digest(one.item["content"]) for one in reading.records), tuple(reading.includes))
