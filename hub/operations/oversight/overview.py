"""The owner's views of the whole: what there is to filter by, who may do what, and what an agent sees."""

from collections import Counter
from typing import Annotated, cast

from pydantic import AfterValidator

from hub import replies
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.running import OPERATIONS, operation
from hub.model import Caller, Json, digest
from hub.operations.access import permissions
from hub.operations.oversight import backups
from hub.policy import Rights
from hub.projects import GLOBAL_SCOPE, Project
from hub.vocabulary import GLOBAL, LEVELS, OWNER, RELATIONS, TYPES, agent_name

# Only these, since they change nothing.
_VIEWS = ("list", "search", "get")


class Grid(fields.Request):
    by: Annotated[str, fields.choice(("project", "domain"))] = "project"
    # Every cell is within this domain, or this project.
    domain: fields.Domain | None = None
    project: fields.Location | None = None


class Impersonation(fields.Request):
    agent: Annotated[fields.Label, AfterValidator(agent_name)]
    # The default is the way in which it has connected.
    auth: Annotated[str, fields.choice(("launch", "token"))] | None = None
    operation: Annotated[str, fields.choice(_VIEWS)] = "list"
    arguments: Annotated[Json, fields.OBJECT] = {}


@operation("overview", OWNER)
def overview(call: Call, request: fields.Request) -> replies.Overview:
    everything = call.visible("any")
    authors = call.store.memories.count_by(everything, "agent")
    return {
        "memories": sum(authors.values()),
        "projects": [{"name": name, "key": one.key or GLOBAL} for name, one in _projects(call)],
        "domains": _domains(call),
        "authors": sorted(authors),
        "agents": sorted(permissions.ways_in(call)),
        "types": list(TYPES),
        "relations": list(RELATIONS),
    }


@operation("pulse", OWNER)
def pulse(call: Call, request: fields.Request) -> replies.Pulse:
    """Its stamp changes with the memories, briefings, proposals, rules and agents. Cheap enough to poll."""
    store = call.store
    state = (
        store.memories.revision(),
        store.entries.latest("briefing"),
        store.proposals.ids(),
        store.access.grants(),
        [token.id for token in store.access.tokens()],
        permissions.ways_in(call),
        call.hub.settings.permissions,
    )
    return {"stamp": digest(repr(state))}


@operation("permissions.grid", OWNER)
def grid(call: Call, request: Grid) -> replies.Grid:
    """A row for each way in which an agent connects. The first column is what holds where no other does."""
    columns: list[tuple[str | None, Project | None, str | None]]
    if request.by == "project":
        columns = [(name, one, request.domain) for name, one in [(None, None), *_projects(call)]]
    else:
        within = call.projects.to_write(request.project) if request.project else None
        columns = [(name, within, name) for name in [None, *_domains(call)]]
    ways = permissions.ways_ruled(call)
    rows: list[replies.Row] = []
    for agent in sorted(ways):
        for way in ways[agent]:
            rights = call.hub.rights(agent, way)
            cells = [_cell(rights, project, domain, request.by) for _, project, domain in columns]
            rows.append({"agent": agent, "auth": way, "cells": cells})
    return {
        "levels": list(LEVELS),
        "columns": [
            {"name": name, "project": (project.key or GLOBAL) if project else None, "domain": domain}
            for name, project, domain in columns
        ],
        "rows": rows,
        **permissions.listing(call, request),
    }


@operation("view_as", OWNER, verbatim=("arguments",))
def view_as(call: Call, request: Impersonation) -> replies.Page | replies.Found | replies.Got:
    """A read with an agent's rights. It is logged as the owner's, and the agent does not count as seen."""
    auth = request.auth or permissions.ways_in(call).get(request.agent, ["launch"])[0]
    wanted = OPERATIONS[request.operation]
    theirs = Call(call.hub, Caller(request.agent, call.caller.channel, auth), request.operation)
    theirs.require(theirs.rights.best(), wanted.needs)
    reply = wanted.handler(theirs, theirs.parse(wanted.request, request.arguments, wanted.verbatim))
    call.shown.update(theirs.shown)
    call.notes += theirs.notes
    return cast(replies.Page | replies.Found | replies.Got, reply)


@operation("backup.list", OWNER)
def list_backups(call: Call, request: fields.Request) -> replies.Backups:
    if not call.store.backups:
        return {"own": False}
    return {**backups.listing(call.hub.folder), "own": True, "automatic": call.hub.settings.backup.automatic}


def _cell(rights: Rights, project: Project | None, domain: str | None, by: str) -> replies.Cell:
    keys = project.keys if project else frozenset()
    verdict = rights.decide(keys, domain or "")
    covering = [rule for rule in rights.rules if rule.covers(keys, domain or "")]
    exact = (rights.agent, project is not None, domain)
    own = next((one for one in covering if (one.agent, one.projects is not None, one.domain) == exact), None)
    # Columns tell projects apart, or domains. A cell covers all of the other, unless one is chosen.
    if by == "project":
        within = {rule.domain: (keys, rule.domain) for rule in rights.rules if rule.domain and not domain}
    else:
        named = [rule for rule in rights.rules if rule.projects and not project]
        within = {rule.project_name or GLOBAL: (rule.projects or keys, domain or "") for rule in named}
    levels = {name: rights.decide(*place).level for name, place in sorted(within.items())}
    return {
        "exceptions": [{"name": name, "level": one} for name, one in levels.items() if one != verdict.level],
        "level": verdict.level,
        "reason": verdict.reason,
        "set": own.level if own else None,
        "via": own.via if own else None,
        "source": "default" if not covering else "own" if covering[0] is own else "inherited",
    }


def _projects(call: Call) -> list[tuple[str, Project]]:
    """Each with a name that tells it from the others."""
    found = [GLOBAL_SCOPE, *call.projects.known.all()]
    uses = Counter(one.name for one in found)
    names = [one.name if uses[one.name] == 1 else f"{one.name} ({one.key})" for one in found]
    return [(call.hub.scrubber.scrub(name).text, one) for name, one in zip(names, found, strict=True)]


def _domains(call: Call) -> list[str]:
    used = call.store.memories.count_by(call.visible("any"), "domain")
    ruled = {rule.domain for rule in call.hub.rules() if rule.domain}
    return sorted({call.hub.scrubber.scrub(name).text for name in {*used, *ruled}})
