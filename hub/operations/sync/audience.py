"""Who on this machine can read what arrives. Grants do not travel, so the owner is told."""

from collections import Counter
from collections.abc import Iterator

from hub import history, replies
from hub.gate import fields
from hub.gate.call import Call
from hub.model import NO_PROJECT, ProjectRecord
from hub.operations.access import permissions
from hub.operations.sync.replication import Subjects
from hub.policy import Rights
from hub.projects import Projects
from hub.vocabulary import DEFAULT_DOMAIN

_NEWCOMER = "any new local agent"


def of_sync(call: Call) -> list[replies.Reader]:
    """Anything may arrive later, so each agent is listed with its limits."""
    readers: list[replies.Reader] = []
    for name, ways in _agents(call):
        if open_ones := [rights for rights in ways if rights.best().allows("read-only")]:
            rules = [str(rule) for rule in open_ones[0].rules if rule.projects or rule.domain]
            readers.append({"agent": name, "level": open_ones[0].decide((), "").level, "rules": rules})
    _tell(call, [f"{one['agent']} ({'; '.join([one['level'], *one['rules']])})" for one in readers])
    return readers


def of_import(call: Call, news: Subjects) -> list[replies.Reader]:
    """Each agent that can read any of these memories, and how many."""
    records = [one.record() for one in call.projects.known.all()]
    scopes: Counter[tuple[str, str, str | None]] = Counter()
    for own in news.values():
        records += [ProjectRecord.model_validate(one.body) for one in history.heads(own, "project")]
        if (heads := history.heads(own, "content")) and not history.is_erased(own):
            body, first = heads[-1].body or {}, next(one for one in own if one.slot == "content")
            only = first.by.agent if body.get("private") else None
            scopes[body.get("project", NO_PROJECT), body.get("domain", DEFAULT_DOMAIN), only] += 1
    known = Projects(records, {}, "")
    readers: list[replies.Reader] = []
    for name, ways in _agents(call):
        readable = sum(
            count
            for (project, domain, only), count in scopes.items()
            if only in (None, name)
            and any(rights.decide(known.get(project).keys, domain).allows("read-only") for rights in ways)
        )
        readers += [{"agent": name, "memories": readable}] if readable else []
    if scopes:
        _tell(call, [f"{one['agent']} ({one['memories']:,} of {scopes.total():,})" for one in readers])
    return readers


def _agents(call: Call) -> Iterator[tuple[str, list[Rights]]]:
    for agent in permissions.agents(call, fields.Request())["agents"]:
        yield agent["name"], [call.hub.rights(agent["name"], way) for way in agent["auth"] or ["launch"]]
    yield _NEWCOMER, [call.hub.rights(_NEWCOMER, "launch")]


def _tell(call: Call, readers: list[str]) -> None:
    call.notes.append(
        f"Can read what arrives here: {', '.join(readers) or 'no agent'}. "
        "Permissions do not travel: set them with `hub permissions set`."
    )
