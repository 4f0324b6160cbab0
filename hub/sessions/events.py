"""What hooks capture of a session, and how one failure is told from another."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from hub.git import Checkout
from hub.vocabulary import includes

Kind = Literal["prompt", "shell", "tool", "reply", "commit"]


@dataclass(frozen=True)
class Event:
    id: str
    at: float
    agent: str
    session: str
    # The project's key.
    project: str
    kind: Kind
    # The prompt, the reply, the commit's message, or the tool's name.
    text: str
    command: str = ""
    output: str = ""
    # None when neither the client nor the output says.
    failed: bool | None = None
    files: tuple[str, ...] = ()
    branch: str = ""
    commit: str = ""


# The characters that are kept from the start and from the end of each text.
_KEPT = {"text": (6000, 2000), "command": (1500, 500), "output": (1500, 2500)}


def capped(values: dict[str, Any]) -> dict[str, Any]:
    """Only for text that is scrubbed already: a cut could leave half a secret that no rule knows."""
    cut = {
        name: f"{text[: head - 3]}\n…\n{text[-tail:]}"
        for name, (head, tail) in _KEPT.items()
        if len(text := values.get(name, "")) > head + tail
    }
    return {**values, **cut}


def is_path(entry: str) -> bool:
    return entry.startswith("~") or os.path.isabs(entry)


def is_captured(
    enabled: bool,
    exclude: Iterable[str],
    level: str,
    directory: str,
    checkout: Checkout | None,
    names: Iterable[str] = (),
) -> bool:
    """The capture policy, for the hook's spool, the hub and the distiller. `level` is the agent's there."""
    return enabled and includes(level, "propose") and not is_excluded(exclude, directory, checkout, names)


def is_excluded(
    exclude: Iterable[str], directory: str, checkout: Checkout | None, names: Iterable[str] = ()
) -> bool:
    """Whether `[capture] exclude` names the project, or a folder that holds it."""

    def whole(path: str) -> str:
        return os.path.normcase(os.path.join(os.path.realpath(os.path.expanduser(path)), ""))

    folders = [directory, checkout.folder] if checkout else [directory]
    names = [*names, checkout.name, checkout.remote] if checkout else names
    known = {name.casefold() for name in names if name}
    return any(
        any(folder and whole(folder).startswith(whole(entry)) for folder in folders)
        if is_path(entry)
        else entry.casefold() in known
        for entry in exclude
    )


_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]")
# What shells and clients add around any failure, and so says nothing about this one.
_FRAME = re.compile(
    r"(?i)^(?:exit code:? -?\d+|process exited with code|exit status \d+|traceback \(most recent|"
    r"(?:npm|pnpm|yarn) (?:err!|error) (?:a complete log|code |errno |path |command |workspace|location)|"
    r"(?:error )?command failed|elifecycle|g?make(?:\[\d+\])?: \*\*\* \[.*\] error \d+|"
    r"error: (?:could not compile|aborting due|test failed|process didn't exit)|"
    r"found \d+ errors?|[=_\-]{3,} |\d+ (?:errors?|failed|problems?)\b|tests?(?: suites)?: |fail\s|"
    r"(?:build|failure:) (?:failed|build failed)|at \S|file \"|raise |throw |during handling|warn(?:ing)?\b)"
)
# Lines that only a failure prints.
_VERDICT = re.compile(
    r"^(?:E\s+|Uncaught |Caused by: )?(?:[\w.$]*(?:Error|Exception))(?: \[\w+\])?: \S"
    r"|^(?:\S+:? ){0,2}(?i:error|fatal(?: error)?|panic)(?:\[\w+\]| [A-Z]+\d+)?: \S"
    r"|^(?:npm (?:ERR!|error)|ERR_PNPM_\w+|E:|FAILED|\[ERROR\]|--- FAIL:) +\S"
    r"|^\S+: .{0,200}(?:command not found|: not found|No such file or directory|Permission denied)$"
    r"|^g?make(?:\[\d+\])?: \*\*\* |^thread '.{0,200}' panicked|is not recognized as (?:an internal|the name)"
)
_COMPLAINT = re.compile(
    r"(?i)error|exception|fatal|fail|denied|refused|not found|no such|cannot|can't|could not|unable to|"
    r"missing|invalid|undefined|unknown|timed out|not set|already in use|required"
)
_VIEWER = re.compile(r"(cat|head|tail|sed|nl|grep|rg|git (?:log|show|diff|grep|blame)) [^;&\n]*$")
_VOLATILE = [
    (re.compile(r"\b(\w+://)(?:[^/\s@]*@)?([^/\s:'\"]*)[^\s'\"]*"), r"\2"),
    # The last part of a path is what was missing or wrong. The folders differ between machines.
    (re.compile(r"(?:\b[A-Za-z]:)?[^\s'\"`(=:]*[/\\]"), ""),
    (re.compile(r"(?i)\b(?:0x[0-9a-f]+|(?=[a-f-]*\d)[0-9a-f][0-9a-f-]{6,}|tmp\w{6,})\b"), "#"),
    # A number inside a name, as in TS2304 or psycopg2, is part of the name.
    (re.compile(r"(?<![A-Za-z\d])\d+(?:[.:,T-]\d+)*(?:Z|ms|s)?"), "#"),
    (re.compile(r"\s+"), " "),
]
_LONGEST_LINE = 300


def _lines(output: str) -> list[str]:
    lines = (line.strip()[:_LONGEST_LINE] for line in _ESCAPES.sub("", output).splitlines())
    return [line for line in lines if line and not _FRAME.match(line)]


def error_line(output: str) -> str:
    """The line of a failed command's output that best says what went wrong."""
    lines = _lines(output)
    verdicts = [line for line in lines if _VERDICT.search(line)]
    if verdicts:
        # Python prints the cause of the exit last, and compilers print it first.
        return verdicts[-1] if "Traceback (most recent" in output else verdicts[0]
    return next((line for line in lines if _COMPLAINT.search(line)), lines[-1] if lines else "")


def error_signature(output: str) -> str:
    """The same for one error on any day and machine. Empty if the output says too little to tell."""
    line = error_line(output)
    for pattern, stand_in in _VOLATILE:
        line = pattern.sub(stand_in, line)
    return line.strip() if len(re.findall(r"[^\W\d_]{2,}", line)) >= 2 else ""


def looks_failed(output: str, command: str = "") -> bool:
    """For clients that give no exit code."""
    if viewer := _VIEWER.match(command):
        # What these print is a file's text, however much it reads like an error.
        return output.startswith((f"{viewer[1].split()[0]}: ", "fatal: "))
    return any(_VERDICT.search(line) for line in _lines(output))
