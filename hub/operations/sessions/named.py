"""The narrow rules for the files and commands that a prompt names. Wide ones wait until the agent acts."""

import posixpath
import re

from hub.gate.call import Call
from hub.operations.common import mentions, triggers
from hub.store.selection import Selection
from hub.store.triggers import Found

_MOST_FILES, _DEPTH = 10, 20
# A command in prose has no end, so its flags are looked for among so many words.
_COMMAND_WORDS = 8

_PATH = re.compile(r"(?<![\w./\\:~-])(?:[A-Za-z]:|~)?[\w./\\-]{1,200}")
_EXTENSION = re.compile(r"\.[A-Za-z]\w{0,9}$")
_CODE = re.compile(r"(?s)```[^\n]*\n(.*?)```|`([^`\n]+)`")
_CLAUSE = re.compile(r"[\w./=:@+-]+(?: [\w./=:@+-]+)*")
# In prose, one word is a command only after these.
_RUN = re.compile(r"(?i)\b(?:re-?)?run(?:ning)? ([\w./-]*\w)")


def find(call: Call, selection: Selection, prompt: str) -> list[triggers.Brought]:
    here = call.projects.here
    code = ["".join(found) for found in _CODE.findall(prompt)] + _RUN.findall(prompt)
    typed = tuple(words for one in code for words in triggers.action(call, here, command=one).commands)
    done = triggers.action(call, here, read=_files(call, selection, prompt))
    certain = {" ".join(words) for words in typed}

    def is_narrow(one: Found) -> bool:
        is_typed = one.match.trigger.kind == "command" and one.match.subject in certain
        return is_typed or one.match.narrowness >= triggers.NARROW

    found = triggers.matching(call, selection, done._replace(commands=(*typed, *_in_prose(prompt))))
    return triggers.loaded(call, selection, triggers.chosen(call, selection, list(filter(is_narrow, found))))


def _in_prose(prompt: str) -> list[tuple[str, ...]]:
    """Any word may start a command. Only a trigger can tell."""
    clauses = [[word.rstrip(".:") for word in clause.split()] for clause in _CLAUSE.findall(prompt)]
    starts = (tuple(words[at : at + _COMMAND_WORDS]) for words in clauses for at in range(len(words) - 1))
    return [words for words in starts if words[0]]


def _files(call: Call, selection: Selection, prompt: str) -> list[str]:
    words = dict.fromkeys(word.rstrip(".").replace("\\", "/") for word in _PATH.findall(prompt))
    paths = [word for word in words if _EXTENSION.search(word) or "/" in word.strip(".")][:_MOST_FILES]
    tails = [path for path in paths if _EXTENSION.search(path)]
    # People name a file without its folders. That will do if the memories know only one such file.
    near = mentions.holding(call, selection, " ".join(map(posixpath.basename, tails)), _DEPTH)
    known = {file for memory in near for file in memory.body.files}
    wholes = [[file for file in known if f"/{file}".endswith(f"/{tail}")] for tail in tails]
    # A rule for the files in a folder is one for the folder.
    inside = [posixpath.join(path, "-") for path in paths if path not in tails]
    return [*paths, *inside, *(files[0] for files in wholes if len(files) == 1)]
