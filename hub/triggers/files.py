"""A file trigger: a path from the project's top, a folder, or a gitignore-style glob."""

import functools
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from hub.vocabulary import MAX_TRIGGER

MAX_ALTERNATIVES = 64
# The narrowness of a trigger that names the very file, and of a file's name in a glob. A folder counts 1.
EXACT, _NAMED = 100.0, 3.0
_GRAM = 3
_OUTSIDE = re.compile(r"[/~]|[A-Za-z]:/|\.\.(?:/|$)")
_SEPARATOR = re.compile(r"\\(?![\[\]])")
# Web frameworks name folders and pages `[id]` and `[...slug]`. Those are no character classes.
_ROUTE = re.compile(
    r"(?<![^/])\[\[?(?:\.\.\.)?[A-Za-z_](?:\w[\w=-]*)?\]\]?(?=/|$|\.(?:[jt]sx?|vue|svelte|astro|mdx?)$)"
)
_CLASS = re.compile(r"(?<!\\)\[[!^]?+\]?+[^\]/]*\]")
_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")
_WILD = re.compile(rf"{_CLASS.pattern}|[*?]|\\[\[\]]")
_EXTENSION = re.compile(r"[^.]\.\w+$")


def _normal(path: str) -> str:
    return posixpath.normpath(path) if path and "://" not in path else path


class File:
    """One path, prepared once for all the triggers that are tried on it."""

    def __init__(self, path: str) -> None:
        self.path = _normal(path.replace("\\", "/"))
        self.is_inside = bool(path) and not _OUTSIDE.match(self.path)
        self.encoded = self.path.lstrip("/").encode(errors="replace")

    def marks(self) -> set[str]:
        path = self.path.lstrip("/")
        found = {"", f"/{path}", *path.split("/")}
        found.update(f"/{path[:at]}" for at, char in enumerate(path) if char == "/")
        return found.union(_grams(path))


def _grams(text: str) -> Iterator[str]:
    return (text[at : at + _GRAM] for at in range(len(text) - _GRAM + 1))


@dataclass(frozen=True)
class FileTrigger:
    kind: ClassVar[str] = "file"

    text: str
    # What it names when taken letter for letter, as a file's name may hold any sign.
    path: str = field(compare=False)
    # With braces expanded. Empty for a plain path or folder.
    globs: tuple[str, ...] = field(compare=False)

    @functools.cached_property
    def narrowness(self) -> float:
        """Greater is narrower: a file, then a file's name or a deep folder, and last a whole language."""
        if self.globs:
            return min(map(_narrowness, self.globs))
        return 0 if self.path == "." else _depth(self.path)

    def marks(self) -> list[list[str]]:
        """For each way to match, marks that are all among those of a path that matches in that way."""
        literal = [f"/{self.path.lstrip('/')}" if self.path != "." else ""]
        return [literal, *map(_marks, self.globs)]

    def matches(self, file: File) -> bool:
        for path in (self.path, self.path.lstrip("/")):
            if path and (file.path == path or file.path.startswith(f"{path}/")):
                return True
        if self.path == ".":
            return file.is_inside
        # A glob speaks of the project's files, unless it starts outside too.
        globs = (one for one in self.globs if file.is_inside or _OUTSIDE.match(one))
        return any((fits := _compiled(one)) and fits(file.encoded) for one in globs)


def _depth(path: str) -> float:
    return EXACT if _EXTENSION.search(path) else len(path.strip("/").split("/"))


def _narrowness(glob: str) -> float:
    *folders, last = parts = glob.strip("/").split("/")
    if not any(map(_WILD.search, parts)):
        return _depth(glob)
    score = sum(1.0 if not _WILD.search(one) else 0.5 * bool(_WILD.sub("", one)) for one in folders)
    stem, dot, extension = last.rpartition(".") if "." in last[1:] else (last, "", "")
    if glob.endswith("/"):
        return score + bool(_WILD.sub("", last))
    # `*_test.go` and `*.test.ts` are a kind of file, and `*Transport*` is a few of them.
    if len(named := _WILD.sub("", stem)) >= _GRAM:
        score += 1 if re.search("(?i)test|spec", named) and len(named) < 7 else _NAMED
    return score + 0.5 * bool(dot and extension != "*")


def _marks(glob: str) -> list[str]:
    parts = glob.strip("/").split("/")
    fixed = next((at for at, part in enumerate(parts) if _WILD.search(part)), len(parts))
    found = [f"/{'/'.join(parts[:fixed])}"] if fixed else []
    for part in parts[fixed:]:
        runs = _WILD.split(part)
        found += runs if len(runs) == 1 else [gram for run in runs for gram in _grams(run)]
    return found or [""]


@functools.lru_cache(maxsize=20_000)
def _compiled(glob: str) -> Callable[[bytes], object] | None:
    """None for a bad glob. RE2 takes linear time, where `re` may take years over `*a*a*a*a*b`."""
    import re2  # type: ignore[import-untyped]
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    options = re2.Options()
    options.log_errors = False
    # `docs/**` is the folder too, which `rm -r docs` names. `docs/*` is all that lies below, as in git.
    whole = f"/{glob.removesuffix('/**').lstrip('/')}" if re.search(r"[^*]/\*\*$", glob) else glob
    whole = f"{whole}*" if whole.endswith("/*") else whole
    try:
        pattern, _ = GitIgnoreSpecPattern.pattern_to_regex(f"\\{whole}" if whole[:1] in "#!" else whole)
        return re2.compile(pattern.encode(errors="replace"), options).search if pattern else None
    except (ValueError, re2.error):
        return None


def expand_braces(glob: str) -> list[str]:
    """Nothing if there are too many."""
    done, pending = list[str](), [glob]
    while pending:
        one = pending.pop()
        if braces := _BRACES.search(one):
            head, tail = one[: braces.start()], one[braces.end() :]
            pending += [head + part + tail for part in reversed(braces[1].split(","))]
        else:
            done.append(one)
        if len(done) + len(pending) > MAX_ALTERNATIVES:
            return []
    return done


def file_trigger(text: str) -> FileTrigger:
    """Never raises, since what is stored or synced was not always checked. A bad glob is a plain path."""
    path = _normal(text.replace("\\", "/"))
    if "://" in text or not re.search(r"[*?\[{]", text):
        return FileTrigger(text, path, ())
    glob = re.sub("/+", "/", _SEPARATOR.sub("/", text))
    glob = glob[1:] if glob.startswith("./") else glob
    glob = _ROUTE.sub(lambda name: re.sub(r"[\[\]]", r"\\\g<0>", name[0]), glob)
    is_wild = re.search(r"[*?]|\\\[", text) or _CLASS.search(glob) or _BRACES.search(glob)
    # Only a glob with a wildcard and no slash may match at any depth.
    globs = [one.strip() for one in expand_braces(glob) if one.strip("/ ")]
    globs = [one if _WILD.search(one) else f"/{one.lstrip('/')}" for one in globs]
    return FileTrigger(text, path, tuple(dict.fromkeys(globs)) if is_wild else ())


def is_glob(text: str) -> bool:
    return bool(file_trigger(text).globs)


def split_glob(text: str) -> tuple[str, str]:
    """The folder in which a glob starts, and the rest of it. A plain path has no rest."""
    if not is_glob(text):
        return text, ""
    parts = _SEPARATOR.sub("/", text).split("/")
    at = next((at for at, part in enumerate(parts) if is_glob(part) or "{" in part), 0)
    return "/".join(parts[:at]) or "/" * bool(at), "/".join(parts[at:])


def check_file(text: str) -> None:
    """Raises ValueError, worded to follow the field's name. It never quotes the text."""
    if "://" in text or not re.search(r"^!|[*?\[{]", text):
        return
    # The scrubber's mark is no range of characters.
    text = re.sub(r"\[REDACTED:[\w-]+\]", "_", text)
    if cause := _fault(text, file_trigger(text).globs):
        raise ValueError(f"has a bad glob: {cause}")


def _fault(text: str, globs: tuple[str, ...]) -> str:
    if text.startswith("!"):
        return "`!` cannot leave files out. Name the files that the memory is about"
    if not expand_braces(text):
        return f"its braces give more than {MAX_ALTERNATIVES} alternatives. Use a wider glob"
    if globs and len(text) > MAX_TRIGGER:
        return f"it has {len(text):,} characters, and the limit is {MAX_TRIGGER}"
    for glob in globs or (text,):
        bare = _WILD.sub("*", glob)
        if "[" in bare:
            return "a `[` is never closed. Close it, or write `\\[` for the sign itself"
        if bare.count("{") != bare.count("}"):
            return "its braces do not pair. Write alternatives as in *.{ts,tsx}"
        if not globs:
            break
        if "***" in glob:
            return "it has three stars in a row. Write `*` within a name, and `**` for any folders"
        if ".." in glob.split("/"):
            return "`..` leads out of the project. Write it from the project's top"
        if _compiled(glob) is None:
            return "a range in brackets is not valid. Write it from low to high, as in [a-z]"
    return ""
