"""What a command line does: the commands that it runs, and the files that it reads or edits."""

import posixpath
import re
from typing import NamedTuple

from hub.triggers import operands, programs, syntax
from hub.triggers.files import expand_braces
from hub.triggers.programs import Words
from hub.triggers.syntax import UNKNOWN

# What lies past one of these limits is not read.
MAX_LINE = 200_000
MAX_COMMANDS = 1000
MAX_FILES = 1000
# Of wrappers, runners and shells around one command.
MAX_LAYERS = 10
_LONGEST_PATH = 4096
_ROOTED = re.compile(r"[/~]|[A-Za-z]:/")
_NO_FILE = re.compile(r"-?$|/dev/|(?i:nul)$|\{\}$|\w+://")


class Touch(NamedTuple):
    path: str
    is_edit: bool


class Activity(NamedTuple):
    # A wrapper and what it runs are both here: `sudo rm x`, then `rm x`.
    commands: tuple[Words, ...]
    # With forward slashes. A path that depends on a variable is left out, and `*` is not expanded.
    files: tuple[Touch, ...]


def read(line: str, folder: str = "", *, powershell: bool = False) -> Activity:
    """Takes linear time and never raises. Relative paths are joined to `folder`, where the line starts."""
    walk = _Walk()
    walk.script(syntax.parse(line[:MAX_LINE], powershell=powershell), folder.replace("\\", "/"), 0)
    files = tuple(Touch(*one) for one in walk.files.items())
    return Activity(tuple(dict.fromkeys(walk.commands)), files)


def _joined(folder: str, path: str) -> str:
    path = path.replace("\\", "/")
    whole = path if _ROOTED.match(path) else posixpath.join(folder, path)
    is_known = UNKNOWN not in whole and "\n" not in whole and len(whole) <= _LONGEST_PATH
    return posixpath.normpath(whole) if is_known else UNKNOWN


class _Walk:
    def __init__(self) -> None:
        self.commands: list[Words] = []
        self.files: dict[str, bool] = {}

    def script(self, script: syntax.Script, folder: str, layer: int) -> None:
        previous, pushed = UNKNOWN, []
        for one in script:
            if isinstance(one, list):
                self.script(one, folder, layer)
                continue
            self._touch(operands.Files(tuple(one.inputs), tuple(one.outputs)), folder)
            words = programs.command(one.words)
            self._run(words, one.fed, folder, layer)
            if words[:1] in (("cd",), ("pushd",), ("set-location",), ("push-location",), ("chdir",)):
                to = next((word for word in words[1:] if not programs.is_flag(word) and word != "--"), "~")
                pushed += [folder] if words[0].startswith("push") else []
                previous, folder = folder, previous if to == "-" else _joined(folder, to)
            elif words[:1] in (("popd",), ("pop-location",)):
                folder = pushed.pop() if pushed else UNKNOWN

    def _run(self, words: Words, fed: str, folder: str, layer: int) -> None:
        if not words or not words[0] or UNKNOWN in words[0]:
            return
        if layer > MAX_LAYERS or len(self.commands) >= MAX_COMMANDS:
            return
        self.commands.append(words)
        if words[0] == "git":
            options = words[: programs.first_operand(words, 1, programs.GLOBAL_OPTIONS["git"])]
            folder = _joined(folder, programs.option(options, ("-C",)))
        self._touch(operands.files(words, fed), folder)
        line, powershell = programs.script(words, fed)
        if line:
            self.script(syntax.parse(line, powershell=powershell), folder, layer + 1)
        else:
            inner, moved = programs.inner(words)
            self._run(programs.command(inner), fed, _joined(folder, moved) if moved else folder, layer + 1)

    def _touch(self, files: operands.Files, folder: str) -> None:
        for is_edit, named in ((False, files.read), (True, files.edited)):
            short = (word for word in named if len(word) <= _LONGEST_PATH)
            for word in (one for whole in short for one in expand_braces(whole) or [whole]):
                if len(self.files) >= MAX_FILES:
                    return
                if not _NO_FILE.match(word) and (path := _joined(folder, word)) != UNKNOWN:
                    self.files[path] = is_edit or self.files.get(path, False)
