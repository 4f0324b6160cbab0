"""Finds the commit that a shell command made. The hook asks git, since a remote hub could not."""

import re
from typing import Any

from hub import git
from hub.hooks.payloads import MAX_FILES
from hub.vocabulary import MAX_CAPTURED

_COMMITS = re.compile(r"\bgit(?:\.exe)?\b[^;&|\n]{0,300}\scommit\b")
_ANNOUNCED = re.compile(r"(?m)^\[[^\]\n]{1,300} ([0-9a-f]{7,64})\] ")
# A quiet commit names no hash, so HEAD is taken if it is at most this many seconds old.
_FRESH = 120
_SHOW = ("log", "-1", "-z", "--name-only", "--no-show-signature", "--format=%H%x00%ct%x00%B")


def made_by(shell: dict[str, Any], directory: str) -> list[dict[str, Any]]:
    if not directory or not _COMMITS.search(shell["command"]):
        return []
    announced = _ANNOUNCED.findall(shell["output"])[-5:]
    if not announced and (shell["failed"] or "to commit" in shell["output"]):
        return []
    found = []
    for name in announced or ["HEAD"]:
        shown = git.run(directory, *_SHOW, name, "--")
        if not shown:
            continue
        id, at, message, *files = shown.split("\0")
        if announced or shell["at"] - int(at) <= _FRESH:
            found.append(
                {
                    "kind": "commit",
                    "at": shell["at"] + 0.001,
                    "text": message.strip()[:MAX_CAPTURED],
                    "files": [file.strip() for file in files if file.strip()][:MAX_FILES],
                    "commit": id,
                    "delivery": id,
                }
            )
    return found
