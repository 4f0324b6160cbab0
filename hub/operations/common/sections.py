"""Finds a project's documents, and reads each as the texts of its memories."""

import functools
import json
import os
import posixpath
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from hub.errors import InvalidInput
from hub.model import Content, digest
from hub.operations.common import workspace
from hub.operations.common.workspace import Workspace
from hub.scrub import Scrubber
from hub.text import markdown, textfile
from hub.vocabulary import DOCUMENT

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

TYPE = DOCUMENT
MAX_FILE_BYTES = 1024 * 1024
MAX_LINES = 30_000
MAX_SECTIONS = 2000
MAX_VISITED = 200_000
SECRET = "is named like a file of keys or passwords"

_MARKDOWN = re.compile(r"\.(md|markdown|mdx|mdc|mdown)$", re.IGNORECASE)
_TEXT = re.compile(
    r"\.(txt|text|rst|adoc|asciidoc|org)$|(^|/)(readme|notes|todo|changelog|changes|contributing)$",
    re.IGNORECASE,
)
_NEVER = (".git", ".hg", ".svn", "node_modules")

# Each .gitignore in force, innermost first, with the folder that it is in.
_Rules = tuple[tuple[str, "GitIgnoreSpec"], ...]


def is_document(file: str) -> bool:
    return bool(_MARKDOWN.search(file) or _TEXT.search(file))


def is_section(body: Content) -> bool:
    return body.type == TYPE and bool(body.files)


def source_of(body: Content) -> str:
    """The key of the project that holds a section's file. `ref` has it if the memory is filed elsewhere."""
    return body.ref or body.project


@dataclass
class Listing:
    # The size of each file that is not ignored.
    files: dict[str, int] = field(default_factory=dict)
    # Files and folders that could not be looked at, each with the reason.
    skipped: dict[str, str] = field(default_factory=dict)


def listing(space: Workspace, path: str) -> Listing:
    """What is at or below a located path. Links are not followed."""
    found = Listing()
    # Git adds what is ignored by `.git/info/exclude` and by the user's own settings.
    options = ("--others", "--ignored", "--exclude-standard", "--directory", "-z")
    excluded = set(space.git("ls-files", *options).split("\0")) if space.head else set()
    steps = path.split("/") if path else []
    waiting: list[tuple[str, _Rules, int]] = [("", (), 0)]
    visited = 0
    while waiting:
        file, rules, depth = waiting.pop()
        if (visited := visited + 1) > MAX_VISITED:
            raise InvalidInput(f"`path` holds more than {MAX_VISITED:,} files.", "Index a folder within it.")
        try:
            status = os.lstat(os.path.join(space.top, file))
            name = file + "/" if stat.S_ISDIR(status.st_mode) else file
            if file and (name in excluded or _is_ignored(name, rules)):
                continue
            if stat.S_ISREG(status.st_mode):
                found.files[file] = status.st_size
            elif not stat.S_ISDIR(status.st_mode):
                found.skipped[file] = "is a link or a special file"
            elif space.locate(file) != file:
                found.skipped[file] = "is not part of this project"
            elif not file or not space.status(f"{file}/pyvenv.cfg"):
                names = steps[depth : depth + 1] or os.listdir(os.path.join(space.top, file))
                rules = (*_rules_in(space, file), *rules)
                waiting += [(posixpath.join(file, one), rules, depth + 1) for one in names]
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            found.skipped[file] = f"cannot be read: {error.strerror}"
    return found


def _is_ignored(name: str, rules: _Rules) -> bool:
    if posixpath.basename(name.rstrip("/")) in _NEVER:
        return True
    verdicts = (spec.check_file(name[len(folder) :].lstrip("/")).include for folder, spec in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _rules_in(space: Workspace, folder: str) -> _Rules:
    from pathspec import GitIgnoreSpec

    file = posixpath.join(folder, ".gitignore")
    status = space.status(file)
    # Git does not follow a link here either.
    if status is None or not stat.S_ISREG(status.st_mode):
        return ()
    data = space.read(file, MAX_FILE_BYTES)
    patterns: list[Any] = []
    for line in data.decode(json.detect_encoding(data), "replace").splitlines():
        # Git too passes over a pattern that makes no sense.
        with suppress(ValueError, re.error):
            patterns += GitIgnoreSpec.from_lines([line], backend="simple").patterns
    return ((folder, GitIgnoreSpec(patterns)),)


def text_of(space: Workspace, file: str) -> str:
    """An error's message gives the reason for skipping the file, without its name."""
    if workspace.holds_secrets(file):
        raise InvalidInput(SECRET)
    try:
        data = space.read(file, MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"cannot be read: {error.strerror}") from error
    if len(data) > MAX_FILE_BYTES:
        raise InvalidInput(f"is larger than {MAX_FILE_BYTES >> 20} MiB")
    try:
        text = textfile.decode(data, "")
    except InvalidInput as error:
        raise InvalidInput(error.message.strip(" .")) from error
    if data.startswith(b"%PDF-") or len(re.findall("[\x01-\x08\x0e-\x19]", text)) > 8 + len(text) // 100:
        raise InvalidInput("is not a text file")
    return text


def cut(scrubber: Scrubber, file: str, text: str) -> list[str]:
    """Each text starts with a line that says where it is from."""
    if text.count("\n") > MAX_LINES:
        raise InvalidInput(f"has more than {MAX_LINES:,} lines")
    # Scrubbed whole, since a key that is cut in two would pass the rules.
    text = scrubber.within().scrub(text).text
    chunks = markdown.from_markdown(text) if _MARKDOWN.search(file) else markdown.from_text(text)
    if len(chunks) > MAX_SECTIONS:
        raise InvalidInput(f"has more than {MAX_SECTIONS:,} sections")
    texts = (f"{' > '.join([file, *chunk.headings])}\n\n{chunk.text}" for chunk in chunks)
    # And again as the gate will, so that each compares equal to what is stored.
    return list(dict.fromkeys(scrubber.scrub(one).text for one in texts))


def digests(scrubber: Scrubber, space: Workspace, file: str) -> frozenset[str] | None:
    """Of the file's sections as they are now. None if the file is not there."""
    status = space.status(file) if space.locate(file) == file else None
    return _digests(scrubber, space, file, workspace.stamp(status)) if status else None


@functools.lru_cache(maxsize=1024)
def _digests(scrubber: Scrubber, space: Workspace, file: str, _stamp: object) -> frozenset[str]:
    try:
        return frozenset(map(digest, cut(scrubber, file, text_of(space, file))))
    except InvalidInput:
        return frozenset()


def folders_above(file: str) -> Iterator[str]:
    """The file itself, then each folder up to the top."""
    yield file
    while file := file.rpartition("/")[0]:
        yield file
    yield ""
