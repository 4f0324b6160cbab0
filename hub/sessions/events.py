"""What hooks capture of a session."""

import os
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
