"""The memories whose triggers a query names. This is how a client without hooks gets them."""

import re
from collections.abc import Sequence
from itertools import takewhile

from hub.gate.call import Call
from hub.model import Memory
from hub.operations.common import triggers
from hub.projects import Project
from hub.ranking import Ranked
from hub.store.selection import Selection
from hub.store.triggers import Found
from hub.text import terms

_MOST_WORDS, _COMMAND_WORDS = 200, 12
_CODE = re.compile(r"`([^`\n]{1,300})`")
_PATH = re.compile(r"[/\\]|\.[A-Za-z]\w*$|^[A-Z]\w+file$")
# Programs whose names are also everyday verbs. Alone, one names a command only in backticks.
_VERBS = {"make", "go", "just", "find", "test", "install", "kill", "open", "sort", "touch", "patch", "bundle"}
# A query with more words than this beside what it names is a question, which its words answer better.
_FEW_WORDS = 2
_ANSWERS_FIRST = 3


def named(call: Call, selection: Selection, project: Project | None, query: str, limit: int) -> list[Memory]:
    """The narrowest first."""
    found = matches(call, selection, project, query)[0][:limit]
    return [one.memory for one in triggers.loaded(call, selection, found)]


def among(best: list[Ranked], found: Sequence[Found], others: Sequence[str]) -> list[Ranked]:
    """A search's hits, with the `matches` of its query."""
    if not found:
        return best
    ranks = {one.key: one for one in best}
    keys = [one.match.key for one in found]
    leading: list[Ranked] = []
    if len(terms.content_terms(" ".join(others))) > _FEW_WORDS:
        leading = list(takewhile(lambda one: not one.weak, best[:_ANSWERS_FIRST]))
        # Of many rules on one file, those that the question resembles.
        keys = [*(key for key in ranks if key in keys), *(key for key in keys if key not in ranks)]
        keys = [key for key in keys[: triggers.FEW] if key not in {one.key for one in leading}]
    rest = [one for one in best[len(leading) :] if one.key not in keys]
    score = best[len(leading)].score if len(best) > len(leading) else 0

    def lifted(key: int) -> Ranked:
        own = ranks.get(key) or Ranked(key, 0, {}, 0)
        return Ranked(key, score, {**own.signals, "trigger": score - own.score}, own.relevance)

    return [*leading, *map(lifted, keys), *rest]


def matches(
    call: Call, selection: Selection, project: Project | None, query: str
) -> tuple[list[Found], list[str]]:
    """With the words of the query that name nothing."""
    bare = (word.strip("`'\"(),;:?!").rstrip(".") for word in query.split()[:_MOST_WORDS])
    words = list(filter(None, bare))
    code = _CODE.findall(query)[:_COMMAND_WORDS]
    files = [word for word in words if _PATH.search(word) or len(words) == 1 or word in code]
    done = triggers.Action((), (), ())
    if files or code:
        done = triggers.action(call, project, read=files[:_COMMAND_WORDS], command="\n".join(code))
    # In a sentence, a command may start at any word.
    starts = tuple(tuple(words[at : at + _COMMAND_WORDS]) for at in range(len(words)))
    verbs = _VERBS.difference(command[0] for command in done.commands) if len(words) > 1 else set()
    found = triggers.matching(call, selection, done._replace(commands=done.commands + starts))
    found = [one for one in found if one.match.trigger.text not in verbs]
    naming = {*files, *(word for one in found for word in one.match.trigger.text.split())}
    return found, [word for word in words if word not in naming and word[0] != "-"]
