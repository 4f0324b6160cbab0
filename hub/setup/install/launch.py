"""The commands that clients run, and how to tell ours from anyone else's."""

import os
import re
import shlex
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass, field

from hub.errors import InvalidInput
from hub.home import paths
from hub.setup.install.clients import Host

_SCRIPT = re.compile(r"(?:.*[/\\])?(?:memory-)?hub(?:\.exe)?", re.IGNORECASE)
_MODULE = [sys.executable, "-P", "-m", "hub"]
# Without these, a hub that a client starts would differ from one that the shell starts.
_CARRIED = ("HUB_PORT", "HF_HOME")
# Keeps a hub that has moved or broken from blocking a tool that takes a hook's failure for a denial.
# A shell that does not know it passes it on as arguments, which the hook ignores.
HARMLESS = " ; exit 0"


@dataclass(frozen=True)
class Launch:
    program: Sequence[str]
    # Holds HUB_HOME only when it is not the default.
    environment: dict[str, str] = field(default_factory=dict)
    windows: bool = False

    @classmethod
    def here(cls, host: Host) -> "Launch":
        environment = {name: host.environment[name] for name in _CARRIED if host.environment.get(name)}
        if paths.data_folder() != os.path.join(os.path.abspath(host.home), ".memory-hub"):
            environment = {"HUB_HOME": paths.data_folder(), **environment}
        found = cls(program(), environment, host.system == "windows")
        if not all(text.isprintable() for text in (*found.program, *environment.values())):
            raise InvalidInput("A path holds a control character.", "Set HUB_HOME to a plainer one.")
        return found

    def hook(self, client: str, powershell: bool = False) -> str:
        """One string for a shell, since hosts that borrow another's hooks may ignore a list of arguments."""
        home = ["--home", self.environment["HUB_HOME"]] if "HUB_HOME" in self.environment else []
        words = [*self.program, "hook", client, *home]
        if not self.windows:
            return shlex.join(words)
        # Forward slashes and double quotes mean the same to cmd, PowerShell and Git Bash.
        words = [word.replace("\\", "/") for word in words]
        if any(sign in word for word in words for sign in "$`%"):
            raise InvalidInput(
                "A path holds $, ` or %, which Windows' shells would expand in a hook.",
                "Use a plainer folder, or add --no-hooks.",
            )
        line = " ".join(word if re.fullmatch(r"[\w:/.-]+", word) else f'"{word}"' for word in words)
        return f"& {line}" if powershell and line.startswith('"') else line


def program() -> list[str]:
    """What tools run. On Windows, each open tool would keep an upgrade from replacing hub.exe."""
    return _MODULE if sys.platform == "win32" else command()


def command() -> list[str]:
    """By absolute path, because desktop apps have a bare PATH."""
    suffix = ".exe" if sys.platform == "win32" else ""
    for folder in (os.path.dirname(os.path.realpath(sys.argv[0])), sysconfig.get_path("scripts")):
        # A `hub` with no `memory-hub` beside it is another program.
        if os.path.isfile(os.path.join(folder, f"memory-hub{suffix}")):
            short = os.path.join(folder, f"hub{suffix}")
            return [short if os.path.isfile(short) else os.path.join(folder, f"memory-hub{suffix}")]
    return _MODULE


def words_of(command: object) -> list[str]:
    try:
        line = command if isinstance(command, str) else ""
        return shlex.split(line.removeprefix("& ").removesuffix(HARMLESS))
    except ValueError:
        return []


def arguments(words: Sequence[object], verb: str) -> list[str] | None:
    """What follows `hub VERB`, or None if the words run something else."""
    texts = [word for word in words if isinstance(word, str)]
    if len(texts) < len(words) or verb not in texts[1:] or {"&&", "||", "|", ";"} & set(texts):
        return None
    at = texts.index(verb, 1)
    # `ssh desk hub mcp` and `docker exec box hub mcp` lead to another machine's hub.
    is_local = at == 1 or texts[at - 2] == "-m"
    return texts[at + 1 :] if is_local and _SCRIPT.fullmatch(texts[at - 1]) else None


def value_of(words: Sequence[str], option: str) -> str | None:
    for word, following in zip(words, [*words[1:], None], strict=False):
        if word == option:
            return following
        if word.startswith(f"{option}="):
            return word.partition("=")[2]
    return None
