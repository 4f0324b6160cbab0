"""Preferences from a gitconfig. Only listed settings are read, so a credential cannot be among them."""

import re

from hub.errors import Refused
from hub.importers.source import Format, Reading, Source

_SENTENCES = {
    "user.name": "The user's name in git commits is {}",
    "user.email": "The user's e-mail address in git commits is {}",
    "github.user": "The user's GitHub name is {}",
    "core.editor": "The user's editor for git is {}",
    "core.pager": "The user's pager for git is {}",
    "core.autocrlf": "Git's conversion of line ends (core.autocrlf) is set to {}",
    "init.defaultbranch": "The default branch of new git repositories is {}",
    "pull.rebase": "Rebasing instead of merging on git pull (pull.rebase) is set to {}",
    "pull.ff": "Fast-forwarding on git pull (pull.ff) is set to {}",
    "merge.ff": "Fast-forwarding on git merge (merge.ff) is set to {}",
    "push.default": "What git push sends by default (push.default) is set to {}",
    "merge.tool": "The user's git merge tool is {}",
    "diff.tool": "The user's git diff tool is {}",
    "merge.conflictstyle": "The user's style of git conflict markers is {}",
    "commit.gpgsign": "Signing git commits (commit.gpgsign) is set to {}",
    "rebase.autosquash": "Squashing fixup commits on git rebase (rebase.autosquash) is set to {}",
}
_SECTION = re.compile(r'\s*\[\s*([\w.-]+)\s*("(?:[^"\\]|\\.)*")?\s*\](.*)')
_SETTING = re.compile(
    r'\s*([A-Za-z][\w-]*)\s*(?:=((?:"(?:[^"\\]|\\.|(?!))*+"|\\.|[^#;"\\]|(?!))*+))?\s*(?:[#;].*)?'
)
_OPENING = re.compile(
    r'(?i)\s*\[(user|core|alias|init|credential|include|pull|push|url|http|remote)( ".*")?\]\s*[\w-]+\s*='
)
# A command that could carry a credential.
_RISKY = re.compile(r"(?i)^!|://|@\w|(^|\s)-c\s|token|passw|secret|auth[^o]|credential")


def _matches(source: Source) -> bool:
    if source.base.endswith("gitconfig") or source.parts[-2:] in (["git", "config"], [".git", "config"]):
        return True
    start = re.sub(r"(?m)^[ \t]*[#;].*", "", source.text[:5000])
    return bool(_OPENING.match(start))


def _is_removed(source: Source, value: str) -> bool:
    """Its sentence would say nothing, and do so in every briefing."""
    try:
        return source.scrub(value).startswith("[REDACTED:")
    except Refused:
        return True


def _read(source: Source) -> Reading:
    reading, section = Reading(), ""
    # The last value of a setting is the one that counts.
    found: dict[str, tuple[int, str]] = {}
    for number, line in enumerate(source.short_text.replace("\\\n", "").split("\n"), 1):
        if header := _SECTION.fullmatch(line):
            section, line = header[1].lower() + (header[2] or ""), header[3]
        if setting := _SETTING.fullmatch(line):
            value = "true" if setting[2] is None else re.sub(r'\\(["\\])|"', r"\1", setting[2].strip())
            found[f"{section}.{setting[1].lower()}"] = number, value
    for name, (number, value) in found.items():
        alias = name.removeprefix("alias.")
        sentence = "The user's alias `git {1}` runs `git {0}`" if alias != name else _SENTENCES.get(name)
        if name == "user.email" and _is_removed(source, value):
            reading.skipped["e-mail addresses, which scrubbing removes"] += 1
        elif sentence and value and (name.startswith("user.") or not _RISKY.search(value)):
            reading.add(
                f"line {number}", content=sentence.format(value, alias), type="preference", tags=["git"]
            )
        else:
            reading.skipped["settings that are no preference, or could hold a credential"] += 1
    return reading


FORMAT = Format("gitconfig", _matches, _read)
