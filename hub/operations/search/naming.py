"""The memories whose triggers a query names. This is how a client without hooks gets them."""

import re
from typing import NamedTuple

from hub.gate.call import Call
from hub.model import Memory
from hub.operations.common import triggers
from hub.projects import Project
from hub.store.selection import Selection
from hub.text import terms

_MOST_WORDS, _COMMAND_WORDS = 200, 12
_CODE = re.compile(r"`([^`\n]{1,300})`")
_PATH = re.compile(r"[/\\]|\.[A-Za-z]\w*$|^[A-Z]\w+file$")
# Programs whose names are also everyday verbs. Alone, one names a command only in backticks.
_VERBS = {"make", "go", "just", "find", "test", "install", "kill", "open", "sort", "touch", "patch", "bundle"}
# A query with more words than this beside what it names is a question, which its words answer better.
_FEW_WORDS = 2


class Named(NamedTuple):
    memories: list[Memory]
    # Whether the query is little more than the file or the command.
    is_bare: bool


def named(call: Call, selection: Selection, project: Project | None, query: str, limit: int) -> Named:
    """The narrowest first."""
    words = [
        word.strip("`'\"(),;:?!").rstrip(".") for word in query.split(maxsplit=_MOST_WORDS)[:_MOST_WORDS]
    ]
    words = [word for word in words if word]
    code = _CODE.findall(query)[:_COMMAND_WORDS]
    files = [word for word in words if _PATH.search(word) or len(words) == 1 or word in code]
    done = triggers.action(call, project, read=files[:_COMMAND_WORDS], command="\n".join(code))
    # In a sentence, a command may start at any word.
    starts = tuple(tuple(words[at : at + _COMMAND_WORDS]) for at in range(len(words)))
    found = [
        one
        for one in triggers.matching(call, selection, done._replace(commands=done.commands + starts))
        if one.match.trigger.kind != "command"
        or one.match.trigger.text not in _VERBS
        or len(words) == 1
        or any(command[0] == one.match.trigger.text for command in done.commands)
    ][:limit]
    if not found:
        return Named([], False)
    commands = {word for one in found for word in one.match.trigger.text.split()}
    rest = " ".join(word for word in words if word not in files and word not in commands and word[0] != "-")
    memories = [one.memory for one in triggers.loaded(call, selection, found)]
    return Named(memories, len(terms.content_terms(rest)) <= _FEW_WORDS)
