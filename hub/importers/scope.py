"""Where and when a rules file applies, as the tool that loads it would decide."""

import re
from pathlib import Path

from hub import triggers
from hub.importers import places
from hub.importers.source import Reading, Source
from hub.vocabulary import MAX_TRIGGER

Front = dict[str, str]

_MOST_FILES = 100
_GLOB_KEYS = ("globs", "paths", "applyto", "filematchpattern")
_MODE_KEYS = ("trigger", "inclusion")
_ALL_FILES = re.compile(r"[*/. ]*|null|~")
_COMMENT = re.compile(r"(?:^|\s)#\s[^,]*")
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,])+")
# What follows the folder that a file is for.
_OWN_PART = re.compile(
    rf"(?i)(?:^|/)(?:(?:{places.RULES_FOLDERS})/.*|\.(?:cursor|windsurf|cline)rules|\.github/copilot-instructions\.md"
    rf"|(?:\.(?:claude|codex|gemini|qwen)/)?{places.INSTRUCTIONS})$"
)


def _word(front: Front, *keys: str) -> str:
    given = next(filter(None, map(front.get, keys)), "")
    return re.sub(r"\s*#.*", "", given).strip("\"' ").lower()


def _is_always(front: Front) -> bool:
    return _word(front, "alwaysapply") == "true" or _word(front, *_MODE_KEYS) in ("always_on", "always")


def _written(front: Front) -> str:
    return next(filter(None, map(front.get, _GLOB_KEYS)), "")


def _globs(front: Front) -> list[str]:
    """From a YAML list, or from one text with commas. Brackets inside a glob are its own."""
    text = _COMMENT.sub("", _written(front)[: _MOST_FILES * MAX_TRIGGER]).strip()
    text = text[1:-1] if re.fullmatch(r"\[(?![\w.]+\]/).*\]", text) else text
    found = []
    for part in _GLOB.findall(text):
        words = [word.strip("\"'`") for word in part.split()]
        found += words if all("*" in word for word in words) else [part.strip("\"'` ")]
    return [one for one in found if one and one not in ("null", "~")]


def _narrow(front: Front) -> list[str]:
    """Nothing if it is for all files."""
    globs = _globs(front)
    return [] if _is_always(front) or any(map(_ALL_FILES.fullmatch, globs)) else globs


def wording(front: Front) -> str:
    """The globs for the end of each rule. This is part of what tells a rule that is here already."""
    globs, written = _globs(front), re.sub(r"[\[\]\"']", "", _written(front))
    if _is_always(front) or not written.strip("*/. ") or not globs:
        return ""
    is_whole = all(one in written for one in globs) and "#" not in written
    return f"\n(Applies to {written if is_whole else ', '.join(globs)})"


def is_conditional(source: Source, front: Front) -> bool:
    """Whether its client loads it only for some files, or on request."""
    has_mode = source.suffix == ".mdc" or any(key in front for key in _MODE_KEYS)
    return not _is_always(front) and bool(_narrow(front) or has_mode)


def _is_unattached(source: Source, front: Front) -> bool:
    """Neither always on, nor brought by any file."""
    if _is_always(front) or _globs(front) or not front:
        return False
    # These two load every rule that has no `paths`, whatever else it says.
    if {".claude", ".clinerules"} & set(source.parts[-4:]) and source.suffix != ".mdc":
        return False
    has_mode = any(key in front for key in ("alwaysapply", *_MODE_KEYS))
    return has_mode or source.base.endswith((".mdc", ".instructions.md"))


def is_manual(source: Source, front: Front) -> bool:
    """Whether its client loads it only when the user names it."""
    if _word(front, *_MODE_KEYS, "type") == "manual" and not _is_always(front):
        return True
    return _is_unattached(source, front) and not occasion(source, front)


def occasion(source: Source, front: Front) -> str:
    """The description by which the model decides whether to load it, if nothing else brings it."""
    said = _COMMENT.sub("", front.get("description", "")).strip()
    return said if _is_unattached(source, front) and said not in ("null", "~") else ""


def files(source: Source, front: Front, reading: Reading) -> list[str]:
    """From the project's top. A file in a subfolder is for that folder, and so are its globs."""
    folder, globs = _folder(source), _narrow(front)
    usable = [one for glob in globs if not glob.startswith("!") and _is_usable(one := _below(folder, glob))]
    if len(usable) < len(globs) or len(usable) > _MOST_FILES:
        reading.notes.append(
            f"Some globs of {source.name} leave files out, are not valid or are past the first "
            f"{_MOST_FILES}. They are only in the rules' text, and do not decide where those are given."
        )
    if usable or not folder:
        return list(dict.fromkeys(usable))[:_MOST_FILES]
    return [whole if _is_usable(whole := f"{folder}/**") else folder]


def inherit(included: Reading, by: Reading, *, again: bool = False) -> None:
    """A file with no scope of its own applies wherever one that includes it does."""
    if again and not (included.files and by.files):
        included.files = []
    else:
        included.files = list(dict.fromkeys([*included.files, *by.files]))[:_MOST_FILES]
    for _, item in included.records:
        item.pop("files", None)
        item.update({"files": included.files} if included.files else {})


def _folder(source: Source) -> str:
    if not source.path or places.is_home_level(path := Path(source.path)):
        return ""
    name = source.name
    # Only a file of the current project is named from that project's top.
    if name.startswith("~") or "/" not in name:
        top = places.repository_of(path)
        name = path.relative_to(top).as_posix() if top else ""
    own = _OWN_PART.search(name)
    return name[: own.start()] if own else ""


def _below(folder: str, glob: str) -> str:
    is_anchored = "/" in glob.rstrip("/") or not triggers.is_glob(glob)
    glob = glob.removeprefix("./")
    if not folder:
        return f"/{glob}" if is_anchored and "/" not in glob and triggers.is_glob(glob) else glob
    if glob.lstrip("/").startswith(f"{folder}/"):
        return glob.lstrip("/")
    return f"{folder}/{glob.lstrip('/')}" if is_anchored else f"{folder}/**/{glob}"


def _is_usable(glob: str) -> bool:
    try:
        triggers.check_file(glob)
    except ValueError:
        return False
    return len(glob) <= MAX_TRIGGER
