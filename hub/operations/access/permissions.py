"""The owner's rules on who may do what, and each agent's view of its own."""

import difflib
import glob
import os
from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field

from hub import replies, times
from hub.errors import NotFound
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import ANYONE, operation
from hub.home import config, paths
from hub.policy import Rule
from hub.projects import Project
from hub.store.access import ANY, Grant
from hub.vocabulary import DEFAULT_DOMAIN, EVERYONE, OWNER, agent_name

Agent = Annotated[fields.Label, AfterValidator(lambda name: name if name == EVERYONE else agent_name(name))]


class Target(fields.Request):
    # A misspelt `domain` would make a rule wider than was meant.
    model_config = ConfigDict(extra="forbid")

    agent: Agent = arg(..., "an agent's name, or '*' for every agent", cli="AGENT")
    project: fields.Location | None = arg(
        None, "only in this project: a name, a folder or `global`", cli="--project P"
    )
    domain: fields.Domain | None = arg(None, "only in this domain", cli="--domain D")


class Setting(Target):
    level: fields.Level = arg(..., "{choices}", cli="LEVEL")


class Defaults(fields.Request):
    model_config = ConfigDict(extra="forbid")

    local: fields.Level | None = None
    token: fields.Level | None = None


class Preset(fields.Request):
    defaults: Defaults = Defaults()
    rule: Annotated[tuple[Setting, ...], Field(max_length=1000)] = ()
    replace: bool = arg(False, "also remove the rules that are there", cli="--replace")
    dry_run: bool = False


@operation("rights", ANYONE)
def rights(call: Call, request: fields.Request) -> replies.Rights:
    """What the caller may do. A rule that closes a project does not give its name away."""
    own = call.rights
    rules = [_rule(rule) for rule in own.rules if rule.level != "none" or rule.projects is None]
    waiting = call.store.proposals.waiting(own.agent) if own.best().allows("read-only") else []
    return {
        "agent": own.agent,
        "level": own.best().level,
        "default": own.default.level,
        "rules": rules,
        "proposals": len(waiting),
    }


@operation("permissions.list", OWNER)
def listing(call: Call, request: fields.Request) -> replies.Rules:
    defaults = call.hub.settings.permissions.model_dump(include=set(Defaults.model_fields))
    return {"defaults": defaults, "rules": [*map(_rule, call.hub.rules())]}


@operation("permissions.set", OWNER)
def set_level(call: Call, request: Setting) -> replies.RuleSet:
    [rule] = _change(call, [], [request])
    _warn_if_self_limited(call)
    return {"status": "set", **_rule(rule)}


@operation("permissions.unset", OWNER)
def unset(call: Call, request: Target) -> replies.Verdict:
    doomed = _matching(call, request)
    if not doomed:
        raise NotFound(
            "There is no such rule.", "Give its agent, project and domain as `hub permissions list` has them."
        )
    _change(call, doomed, [])
    return {"status": "unset", **explain(call, request)}


@operation("permissions.apply", OWNER)
def apply(call: Call, request: Preset) -> replies.Applied:
    defaults = request.defaults.model_dump(exclude_none=True)
    before = call.hub.rules()
    if not request.dry_run:
        config.check_change(call.hub.folder, "permissions", defaults)
        _change(call, call.store.access.grants() if request.replace else [], list(request.rule))
        call.hub.change_settings("permissions", defaults)
        call.events += [("granted", f"default for {who} agents: {level}") for who, level in defaults.items()]
        _warn_if_self_limited(call)
    if before and not request.replace:
        call.notes.append("The rules that were there still hold. --replace removes them.")
    removed = [*map(_rule, before)] if request.replace else []
    return {
        "status": "preview" if request.dry_run else "applied",
        "removed": removed,
        **listing(call, request),
    }


@operation("permissions.explain", OWNER)
def explain(call: Call, request: Target) -> replies.Verdict:
    warn_if_unknown(call, request.agent)
    project = call.projects.to_write(request.project)
    domain = request.domain or DEFAULT_DOMAIN
    ways = ways_in(call).get(request.agent) or ["launch"]
    verdicts = {way: call.hub.rights(request.agent, way).decide(project.keys, domain) for way in ways}
    covering = [
        rule for rule in call.hub.rights(request.agent, ways[0]).rules if rule.covers(project.keys, domain)
    ]
    if len({verdict.level for verdict in verdicts.values()}) > 1:
        call.notes.append(f"With its token it is {verdicts['token'].level}, by {verdicts['token'].reason}.")
    return {
        "agent": request.agent,
        "project": project.name,
        "domain": domain,
        "level": verdicts[ways[0]].level,
        "reason": verdicts[ways[0]].reason,
        "overruled": [*map(str, covering[1:])],
    }


@operation("agents", OWNER)
def agents(call: Call, request: fields.Request) -> replies.Agents:
    seen = {sighting.name: sighting for sighting in call.store.access.sightings()}
    written = call.store.memories.count_by(call.visible("kept"), "agent")
    ways = ways_in(call)
    names = {*ways, *(grant.agent for grant in call.store.access.grants())} - {EVERYONE}
    found: list[replies.Agent] = []
    for name in sorted(names):
        own = call.hub.rights(name, ways.get(name, ["launch"])[0])
        found.append(
            {
                "name": name,
                "level": own.decide((), "").level,
                "rules": [_rule(rule) for rule in own.rules if rule.projects or rule.domain],
                "auth": ways.get(name, []),
                "last_seen": times.iso(seen[name].seen_at) if name in seen else None,
                "memories": written.get(name, 0),
            }
        )
    return {"agents": found}


def _change(call: Call, remove: list[Grant], settings: list[Setting]) -> list[Rule]:
    grants, rules = [], []
    for setting in settings:
        warn_if_unknown(call, setting.agent)
        project = _project(call, setting)
        if project:
            # Recorded now, so that the rule follows the project through new remotes and moves.
            call.permit(project, DEFAULT_DOMAIN)
        if project and project.is_bare_name and not call.projects.known.is_recorded(project):
            close = difflib.get_close_matches(
                project.name, [one.name for one in call.projects.known.all()], 1
            )
            hint = f"Did you mean {close[0]}?" if close else "The rule waits for one of that name."
            call.notes.append(f"No project is called {project.name} yet. {hint}")
        remove = [*remove, *_matching(call, setting)]
        grants.append(
            Grant(setting.agent, project.key if project else ANY, setting.domain or ANY, setting.level)
        )
        rules.append(
            Rule(setting.agent, setting.level, None, project.name if project else None, setting.domain)
        )
    call.commit([], "")
    call.store.access.change_grants(remove, grants)
    call.hub.publish_levels()
    call.events += [("granted", str(rule)) for rule in rules]
    replaced = {(grant.agent, grant.project, grant.domain) for grant in grants}
    call.events += [("revoked", f"{one.agent} {one.level}") for one in set(remove) if one[:3] not in replaced]
    return rules


def _warn_if_self_limited(call: Call) -> None:
    agent = call.caller.agent
    if agent != OWNER and call.hub.rights(agent, "launch").limit:
        call.notes.append(
            f"This limits {agent}, whose shell this is. Only the user's own terminal can undo it."
        )


def _project(call: Call, target: Target) -> Project | None:
    return call.projects.to_write(target.project) if target.project else None


def _matching(call: Call, target: Target) -> list[Grant]:
    """The rule may be stored under any of its project's keys."""
    project = _project(call, target)
    keys = project.keys if project else {ANY}
    wanted = (target.agent, target.domain or ANY)
    return [
        one for one in call.store.access.grants() if (one.agent, one.domain) == wanted and one.project in keys
    ]


def ways_in(call: Call) -> dict[str, list[str]]:
    """How each known agent connects: `launch`, `token` or both."""
    pairs = {(sighting.name, sighting.auth) for sighting in call.store.access.sightings()}
    pairs |= {(token.agent, "token") for token in call.store.access.tokens()}
    ways: dict[str, list[str]] = {}
    for name, way in sorted(pairs):
        ways.setdefault(name, []).append(way)
    return ways


def warn_if_unknown(call: Call, agent: str) -> None:
    known = ways_in(call)
    if agent != EVERYONE and agent not in known:
        files = glob.glob(os.path.join(glob.escape(paths.shipped("clients")), "*.toml"))
        clients = {os.path.basename(file).removesuffix(".toml") for file in files}
        close = [] if agent in clients else difflib.get_close_matches(agent, [*known, *clients], 1)
        hint = f"Did you mean {close[0]}?" if close else "`hub agents` lists those that have."
        call.notes.append(f"No agent called {agent} has connected yet. {hint}")


def _rule(rule: Rule) -> replies.Rule:
    return {
        "agent": rule.agent,
        "level": rule.level,
        "project": rule.project_name,
        "domain": rule.domain,
        "rule": str(rule),
    }
