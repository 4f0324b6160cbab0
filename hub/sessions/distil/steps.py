"""What one step of a session did, as far as its event shows."""

import re
from typing import Literal

from hub.sessions.distil import prose
from hub.sessions.events import Event

# A `change` is one that a reader could make again from the command alone.
Effect = Literal["look", "check", "change", "unknown"]

_LONGEST = 2000
_EDITS = re.compile(r"(?i)edit|write|patch|replace|create")
_PLUMBING = re.compile(r"\s+2>&1|(?:\s*\|\s*(?:head|tail|tee|cat|e?grep|rg|wc)\b[^|;&]*)+$|^cd \S+ && (?=.)")
_LOOKS = re.compile(
    r"(?:sudo )?(?:ls|ll|dir|cat|head|tail|less|grep|rg|ag|find|fd|which|where|whereis|type|pwd|echo"
    r"|printf|env|printenv|wc|stat|file|tree|diff|ps|pgrep|lsof|ss|netstat|df|du|whoami|id|uname|date"
    r"|sleep|true|cd|test|\[|man|jq|awk|nl|sort|sed -n|command -v|git (?:-C \S+ )?(?:status|log|diff|show"
    r"|branch|blame|grep|remote|ls-files)|(?:docker|kubectl)(?: compose)? (?:ps|logs|images|inspect"
    r"|get|describe)|(?:pip3?|npm|pnpm|yarn|brew|apt|go|cargo) (?:list|ls|show|view|info|why|freeze"
    r"|search|tree|env))(?:\s|$)|.* (?:--version|--help|-V|version)$"
)
_CHANGES = re.compile(
    r"(?:sudo )?(?:cp|ln|mv|rm|mkdir|touch|chmod|chown|export|unset|source|\.|kill|pkill|createdb) "
    r"|(?!git (?!config|submodule|lfs|fetch))(?:\S+ ){0,4}?(?:\S*[-:_/])?"
    r"(?:(?:re|un)?install|add|ci|sync|tidy"
    r"|download|fetch|update|upgrade|use|up|(?:re)?start|login|config|init|setup|bootstrap|migrate|seed"
    r"|generate|codegen|(?:re)?build|clean|prune|fix|write|format|fmt)(?:[\s:._-]|$)(?!.*\bcheck\b)"
)
_CHECKS = re.compile(r"git (?:add|commit)\b|.*(?:test|lint|check|\bvet\b|\btsc\b|\bmypy\b)")
_WRITES = re.compile(r"(?<![2&])>>?\s*(?!/dev/null|&)\S")
_SCRATCH = re.compile(
    r"(?i)<<|\$\{?TMP|%TE?MP%|\$env:TE?MP|(?:^|[\s/\\=\"'])(?:te?mp|scratch\w*)[/\\]|/var/folders/"
)
_FILTERS = re.compile(r"(?<!\|)\|\s*(?:e?grep|rg|wc|awk|sed|head|findstr|select-string)\b", re.IGNORECASE)
_COMPLAINS = re.compile(
    r"(?i)\b[1-9]\d* (?:fail|error|problem)|\bFAIL\b|exit(?:ed with)? (?:code|status) [1-9]"
)


def edited(event: Event) -> tuple[str, ...]:
    return event.files if event.kind == "tool" and not event.failed and _EDITS.search(event.text) else ()


def plain(command: str) -> str:
    """Without what only trims its output."""
    command = " ".join(command[:_LONGEST].split())
    bare = prose.blanked(command)
    for match in reversed(list(_PLUMBING.finditer(bare))):
        command = command[: match.start()] + command[match.end() :]
    return command.strip()


def is_scratch(command: str) -> bool:
    """It needs a script or a file that will be gone."""
    return bool(_SCRATCH.search(command[:_LONGEST]))


def effect(event: Event) -> Effect:
    if event.kind == "shell":
        return effect_of(event.command)
    return "unknown" if edited(event) else "look"


def effect_of(command: str) -> Effect:
    """The strongest of its parts'."""
    bare = prose.blanked(plain(command))
    parts = [one for part in re.split(r"&&|[;|]", bare) if (one := part.strip()) and not _LOOKS.match(one)]
    if _WRITES.search(bare) or not all(_CHANGES.match(part) or _CHECKS.match(part) for part in parts):
        return "unknown"
    if any(map(_CHANGES.match, parts)):
        return "change"
    return "check" if parts else "look"


def shows_success(event: Event) -> bool:
    """A pipe hides the exit code, and a filter may hide the error too."""
    bare = prose.blanked(event.command[:_LONGEST])
    is_hidden = event.failed is None or "|" in bare or ";" in bare
    return not (event.failed or _FILTERS.search(bare) or (is_hidden and _COMPLAINS.search(event.output)))
