"""What is known of particular programs: their names, their options, and which of them run another."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

Words = tuple[str, ...]


class _Runner(NamedTuple):
    # Its options that take a value, and those among them that name the folder to run in.
    valued: str = ""
    folder: str = ""
    # How many operands stand before the command.
    operands: int = 0
    # With one of these it runs nothing.
    idle: str = ""


_UV = _Runner(
    "--with -w --with-requirements --with-editable --from --python -p --project --package --group"
    " --only-group --no-group --extra --env-file --index --index-url",
    "--directory",
)
_NPX = _Runner("-p --package -w --workspace")
_RUNNERS = {
    "sudo": _Runner("-u -g -h -p -C -U --user --group", "-D --chdir", idle="-l"),
    "doas": _Runner("-u"),
    "env": _Runner("-u --unset", "-C --chdir"),
    "time": _Runner("-f -o"),
    "timeout": _Runner("-s -k --signal --kill-after", operands=1),
    "gtimeout": _Runner("-s -k --signal --kill-after", operands=1),
    "flock": _Runner("-w", operands=1),
    "xargs": _Runner("-I -n -P -L -d -a -s -E"),
    "nice": _Runner("-n"),
    "watch": _Runner("-n"),
    "stdbuf": _Runner("-i -o -e"),
    "command": _Runner(idle="-v -V"),
    "conda run": _Runner("-n --name -p --prefix", "--cwd"),
    "pnpm exec": _Runner("--filter -F", "-C --dir"),
    "yarn workspace": _Runner(operands=1),
    **dict.fromkeys(("uv run", "uvx", "uv tool run"), _UV),
    **dict.fromkeys(("npx", "bunx", "pnpx", "npm exec", "pnpm dlx", "yarn dlx", "bun x"), _NPX),
    **dict.fromkeys(("nohup", "exec", "builtin", "setsid", "caffeinate", "cross-env", "xcrun"), _Runner()),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "pipx run", "pixi run"), _Runner()),
    **dict.fromkeys(("bundle exec", "yarn exec", "go tool", "corepack", "rtk proxy", "rtk"), _Runner()),
}
_RUNNER_NAMES = {name.split()[0] for name in _RUNNERS}
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish")
_WINDOWS_SHELLS = ("powershell", "pwsh", "cmd")
_SUFFIX = re.compile(r"\.(?:exe|cmd|bat)$")
_VERSIONED = re.compile(r"(python|pip)[\d.]*")
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
# All the options before the subcommand that take a value, for the programs where that is known.
GLOBAL_OPTIONS = {"git": ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")}


def name(word: str) -> str:
    """One spelling for `/usr/bin/python3`, `Python.exe` and `python`."""
    bare = _SUFFIX.sub("", word.replace("\\", "/").rpartition("/")[2].lower())
    if versioned := _VERSIONED.fullmatch(bare):
        return versioned[1]
    return "python" if bare == "py" else bare


def command(words: Sequence[str]) -> Words:
    """Without the assignments before it, and with the program by its name."""
    start = next((at for at, word in enumerate(words) if not ASSIGNMENT.match(word)), None)
    return () if start is None else (name(words[start]), *words[start + 1 :])


def is_flag(word: str) -> bool:
    return word.startswith("-") and word not in ("-", "--")


def first_operand(words: Words, start: int, valued: Collection[str]) -> int:
    while start < len(words) and (is_flag(words[start]) or words[start] == "--"):
        start += 2 if words[start] in valued else 1
    return start


def option(words: Words, names: Collection[str]) -> str:
    """The value of the first of these options, given as `-o value` or as `--option=value`."""
    for at, word in enumerate(words):
        flag, equals, value = word.partition("=")
        if flag in names:
            return value if equals else "".join(words[at + 1 : at + 2])
    return ""


def inner(words: Words) -> tuple[Words, str]:
    """The command that this one runs, if any, and the folder that it moves to first."""
    program = words[0]
    if program == "python":
        at = first_operand(words, 1, ("-W", "-X"))
        # What `-c` is given is code, and no script's name.
        return (() if {"-c", "-"} & {*words[: at + 1]} else _unpinned(words[at:])), ""
    if program in _SHELLS or program in ("node", "source", "."):
        at = first_operand(words, 1, ("-o",))
        return (() if script(words, "")[0] or {"-e", "-p", "-n"} & {*words[:at]} else words[at:]), ""
    if program == "find":
        at = next((at for at, word in enumerate(words) if word in ("-exec", "-execdir")), len(words))
        end = next((end for end in range(at, len(words)) if words[end] in (";", "+")), len(words))
        return tuple(word for word in words[at + 1 : end] if word != "{}"), ""
    if program not in _RUNNER_NAMES:
        return (), ""
    verb = first_operand(words, 1, ("--filter", "-F", "-C", "--dir", "--directory", "--project"))
    for length in (2, 1, 0):
        if runner := _RUNNERS.get(" ".join((program, *words[verb : verb + length]))):
            valued = f"{runner.valued} {runner.folder}".split()
            at = first_operand(words, verb + length if length else 1, valued) + runner.operands
            if {*runner.idle.split()} & {*words[:at]}:
                break
            return _unpinned(words[at:]), option(words[:at], runner.folder.split())
    return (), ""


def _unpinned(words: Words) -> Words:
    """`npx prettier@3` runs prettier."""
    if words and "=" not in words[0] and (at := words[0].find("@", 1)) > 0:
        return (words[0][:at], *words[1:])
    return words


def script(words: Words, fed: str) -> tuple[str, bool]:
    """The command line that a shell is given to run, if any, and whether it is in Windows' syntax."""
    if words[0] == "eval":
        return " ".join(words[1:]), False
    if words[0] in _SHELLS:
        at = first_operand(words, 1, ("-o", "-euo", "-eo"))
        if any("c" in word for word in words[1:at] if is_flag(word) and not word.startswith("--")):
            return "".join(words[at : at + 1]), False
        return (fed if at >= len(words) else ""), False
    if words[0] in _WINDOWS_SHELLS:
        for at, word in enumerate(words):
            if word.lower() in ("-c", "-command", "/c"):
                return " ".join(words[at + 1 :]), True
    return "", False


def without_run(words: Words) -> Words:
    """`pnpm run build` is `pnpm build`. Not so with bun, whose `bun test` is a program of its own."""
    if words[0] in ("pnpm", "yarn", "npm"):
        at = first_operand(words, 1, ("--filter", "-F", "-C", "--dir", "--cwd", "--prefix", "--workspace"))
        named = "".join(words[at + 1 : at + 2])
        if words[at : at + 1] == ("run",) and named and (words[0] != "npm" or named in ("test", "start")):
            return (*words[:at], *words[at + 1 :])
    return words
