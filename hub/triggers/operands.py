"""Which files a simple command reads or edits, as far as its words tell. The disk is never asked."""

import posixpath
import re
from typing import NamedTuple

from hub.triggers import programs
from hub.triggers.programs import Words
from hub.vocabulary import PATCHED_FILE


class Files(NamedTuple):
    read: Words = ()
    edited: Words = ()


# Each program, with its options that take a value.
_READERS = {
    **dict.fromkeys(("cat", "less", "more", "tac", "strings", "diff", "cmp"), ""),
    **dict.fromkeys(("head", "tail"), "-n -c --lines --bytes"),
    "bat": "-r -l --line-range --language --style",
    "nl": "-b -w -s -v -n -i",
    "cut": "-d -f -c -b",
    "sort": "-k -t -o",
    "xxd": "-l -s -c -g",
    "od": "-A -t -N -j",
}
_EDITORS = {"tee": "", "rm": "", "unlink": "", "touch": "-d -t -r", "truncate": "-s"}
_SEARCH = "-A -B -C -m --include --exclude --exclude-dir --context --max-count"
# Their first operand is a pattern or a script, unless an option gives that.
_SCRIPTED = {
    **dict.fromkeys(("grep", "egrep", "fgrep"), _SEARCH),
    "rg": f"{_SEARCH} -g -t -T -r -M -j --glob --iglob --type --type-not --replace --max-depth --sort",
    **dict.fromkeys(("sed", "gsed", "perl", "yq"), ""),
    **dict.fromkeys(("awk", "gawk"), "-F -v"),
    "jq": "--indent",
}
_SCRIPT_OPTION = re.compile(r"-[a-zA-Z]*e|-f|--(?:regexp|expression|file)(?:=.*)?", re.DOTALL)
_IN_PLACE = re.compile(r"-[Enprsuzlaw0-9]*i.*|--in-?place.*")
_POWERSHELL = {
    **dict.fromkeys(("get-content", "gc", "type"), "read"),
    **dict.fromkeys(("set-content", "add-content", "out-file", "new-item", "remove-item", "del"), "edit"),
    **dict.fromkeys(("copy-item", "copy"), "cp"),
    **dict.fromkeys(("move-item", "move"), "mv"),
    **dict.fromkeys(("select-string", "sls"), "search"),
}
_SWITCHES = ("-raw", "-force", "-recurse", "-append", "-nonewline", "-wait", "-simplematch", "-casesensitive")
_DIFFED = re.compile(r"(?m)^\+\+\+ (?:b/)?([^\t\r\n]+)")
_FILE_NAME = re.compile(r"(?:[^./\\]\.\w{1,12}|[a-z]file)$")


def files(words: Words, fed: str) -> Files:
    program, rest = words[0], words[1:]
    if program in _READERS:
        return Files(read=_operands(rest, _READERS[program]))
    if program in _EDITORS:
        return Files(edited=_operands(rest, _EDITORS[program]))
    if program in _SCRIPTED:
        return _scripted(program, rest)
    if program in ("cp", "mv"):
        target = programs.option(rest, ("-t", "--target-directory"))
        return _transfer(program, _operands(rest, "-t --target-directory") + (f"{target}/",) * bool(target))
    if program in ("apply_patch", "applypatch"):
        return Files(edited=tuple(re.findall(PATCHED_FILE, "\n".join((*rest, fed)))))
    if program == "patch":
        return Files(edited=tuple(_DIFFED.findall(fed)) or _operands(rest, "-p -i -d -o")[:1])
    if program == "git":
        return _git(words, fed)
    return _powershell(_POWERSHELL[program], rest) if program in _POWERSHELL else Files()


def _operands(words: Words, valued: str) -> Words:
    found, rest, options = list[str](), iter(words), valued.split()
    for word in rest:
        if word == "--":
            found += rest
        elif word in options:
            next(rest, None)
        elif not programs.is_flag(word):
            found.append(word)
    return tuple(found)


def _scripted(program: str, words: Words) -> Files:
    kept, rest, has_script = list[str](), iter(words), False
    for word in rest:
        if program == "jq" and word in ("--arg", "--argjson"):
            next(rest, None)
            next(rest, None)
        elif program not in ("jq", "yq") and _SCRIPT_OPTION.fullmatch(word):
            has_script = True
            if "=" not in word:
                next(rest, None)
        # The empty word is what macOS's `sed -i ''` takes.
        elif word or not program.endswith("sed"):
            kept.append(word)
    named = _operands(tuple(kept), _SCRIPTED[program])[0 if has_script else 1 :]
    if program in ("sed", "gsed", "perl", "yq") and any(map(_IN_PLACE.fullmatch, words)):
        return Files(edited=named)
    if program == "rg" or program.endswith("grep"):
        # To search a folder is not to read what is in it.
        return Files(read=tuple(one for one in named if _FILE_NAME.search(one) and "*" not in one))
    return Files() if program == "perl" else Files(read=tuple(one for one in named if "=" not in one))


def _transfer(program: str, named: Words) -> Files:
    if len(named) < 2:
        return Files()
    sources, target = named[:-1], named[-1]
    made: Words = (target,)
    if len(sources) > 1 or target.endswith("/") or target in (".", ".."):
        made = tuple(f"{target[:4096]}/{posixpath.basename(one.rstrip('/'))}" for one in sources)
    return Files(edited=sources + made) if program == "mv" else Files(sources, made)


def _git(words: Words, fed: str) -> Files:
    at = programs.first_operand(words, 1, programs.GLOBAL_OPTIONS["git"])
    verb, rest = "".join(words[at : at + 1]), words[at + 1 :]
    if verb in ("rm", "mv") and "--cached" not in rest:
        return files((verb, *rest), "")
    if verb == "restore" and "--staged" not in rest:
        return Files(edited=_operands(rest, "-s --source"))
    if verb == "checkout" and "--" in rest:
        return Files(edited=rest[rest.index("--") + 1 :])
    return Files(edited=tuple(_DIFFED.findall(fed))) if verb == "apply" else Files()


def _powershell(action: str, words: Words) -> Files:
    named, placed, rest = dict[str, str](), list[str](), iter(words)
    for word in rest:
        if not programs.is_flag(word):
            placed.append(word)
        elif word.lower() not in _SWITCHES:
            named[word.lower()] = next(rest, "")
    if action == "search" and "-pattern" not in named:
        del placed[:1]
    paths = [named[one] for one in ("-path", "-literalpath", "-filepath") if one in named] + placed
    if action in ("cp", "mv"):
        return _transfer(action, (*paths, *filter(None, [named.get("-destination")])))
    first = tuple(paths[0].split(",")) if paths else ()
    return Files(edited=first) if action == "edit" else Files(read=first)
