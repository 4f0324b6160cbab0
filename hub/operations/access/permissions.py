"""The owner's rules on who may do what, and each agent's view of its own."""

import difflib
import glob
import os
import shlex
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field

from hub import replies, times
from hub.errors import NotFound
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import ANYONE, operation
from hub.home import config, paths
from hub.policy import Rights, Rule
from hub.projects import Project
from hub.store.access import ANY, Grant
from hub.vocabulary import DEFAULT_DOMAIN, EVERYONE, LEVELS, OWNER, WAYS, agent_name, includes

Agent = Annotated[fields.Label, AfterValidator(lambda name: name if name == EVERYONE else agent_name(name))]


class Target(fields.Request):
    # A misspelt `domain` would make a rule wider than was meant.
    model_config = ConfigDict(extra="forbid")

    agent: Agent = arg(..., "an agent's name, or '*' for every agent", cli="AGENT")
    project: fields.Location | None = arg(
        None, "only in this project: a name, a folder or `global`", cli="--project P"
    )
    domain: fields.Domain | None = arg(None, "only in this domain", cli="--domain D")
    via: Annotated[str, fields.choice(tuple(WAYS.values()))] | None = arg(
        None, "only for callers on this machine (local), or with a token (token)", cli="--via WAY"
    )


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
    with _watching_tokens(call):
        [rule] = _change(call, [], [request])
    _warn_if_self_limited(call)
    return {"status": "set", **_rule(rule)}


@operation("permissions.unset", OWNER)
def unset(call: Call, request: Target) -> replies.Verdict:
    doomed = _matching(call, request)
    if not doomed:
        raise NotFound(
            "There is no such rule.",
            "Give its agent, project, domain and --via as `hub permissions list` has them.",
        )
    _change(call, doomed, [])
    return {"status": "unset", **explain(call, request)}


@operation("permissions.apply", OWNER)
def apply(call: Call, request: Preset) -> replies.Applied:
    defaults = request.defaults.model_dump(exclude_none=True)
    before = call.hub.rules()
    if not request.dry_run:
        config.check_change(call.hub.folder, "permissions", defaults)
        with _watching_tokens(call):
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
    ways = [way for way in WAYS if WAYS[way] == request.via] or ways_in(call).get(request.agent) or ["launch"]
    verdicts = {way: call.hub.rights(request.agent, way).decide(project.keys, domain) for way in WAYS}
    covering = [
        rule for rule in call.hub.rights(request.agent, ways[0]).rules if rule.covers(project.keys, domain)
    ]
    is_split = any(rule.via and rule.agent in (request.agent, EVERYONE) for rule in call.hub.rules())
    for way in WAYS if is_split and not request.via else ways:
        if (other := verdicts[way]) != verdicts[ways[0]]:
            how = "With its token" if way == "token" else "As a local agent"
            call.notes.append(f"{how} it is {other.level}, by {other.reason}.")
    return {
        "agent": request.agent,
        "project": project.name,
        "domain": domain,
        "level": verdicts[ways[0]].level,
        "reason": verdicts[ways[0]].reason,
        "overruled": [*map(str, covering[1:])],
        "via": WAYS[ways[0]],
        "ways": [
            {"via": WAYS[way], "level": one.level, "reason": one.reason} for way, one in verdicts.items()
        ],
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
        project = recorded(call, setting.project) if setting.project else None
        remove = [*remove, *_matching(call, setting)]
        for way in () if setting.via else WAYS.values():
            for twin in set(_matching(call, setting.model_copy(update={"via": way}))) - set(remove):
                if twin.level != setting.level:
                    call.notes.append(
                        f"For {way} callers, {twin.agent} stays {twin.level} there, by its rule with "
                        f"`--via {way}`. `hub permissions unset` with that option removes it."
                    )
        key, name = (project.key, project.name) if project else (ANY, None)
        grants.append(Grant(setting.agent, key, setting.domain or ANY, setting.level, setting.via or ""))
        rules.append(Rule(setting.agent, setting.level, None, name, setting.domain, setting.via))
    call.commit([], "")
    call.store.access.change_grants(remove, grants)
    call.hub.publish_levels()
    call.events += [("granted", str(rule)) for rule in rules]
    replaced = [grant.target for grant in grants]
    call.events += [
        ("revoked", f"{one.agent} {one.level}") for one in set(remove) if one.target not in replaced
    ]
    return rules


def recorded(call: Call, name: str) -> Project:
    """The next commit records it, so that a rule or a token follows it through new remotes and moves."""
    project = call.projects.to_write(name)
    call.permit(project, DEFAULT_DOMAIN)
    if project.is_bare_name and not call.projects.known.is_recorded(project):
        close = difflib.get_close_matches(project.name, [one.name for one in call.projects.known.all()], 1)
        hint = f"Did you mean {close[0]}?" if close else "This waits for one of that name."
        call.notes.append(f"No project is called {project.name} yet. {hint}")
    return project


def _warn_if_self_limited(call: Call) -> None:
    agent = call.caller.agent
    if agent != OWNER and call.hub.rights(agent, "launch").limit:
        call.notes.append(
            f"This limits {agent}, whose shell this is. Only the user's own terminal can undo it."
        )


def _matching(call: Call, target: Target) -> list[Grant]:
    """The rule may be stored under any of its project's keys."""
    keys = call.projects.to_write(target.project).keys if target.project else {ANY}
    wanted = (target.agent, target.domain or ANY, target.via or "")
    return [
        one
        for one in call.store.access.grants()
        if (one.agent, one.domain, one.via) == wanted and one.project in keys
    ]


def ways_in(call: Call) -> dict[str, list[str]]:
    """How each known agent connects: `launch`, `token` or both."""
    pairs = {(sighting.name, sighting.auth) for sighting in call.store.access.sightings()}
    pairs |= {(token.agent, "token") for token in call.store.access.tokens()}
    ways: dict[str, list[str]] = {}
    for name, way in sorted(pairs):
        ways.setdefault(name, []).append(way)
    return ways


def ways_ruled(call: Call) -> dict[str, list[str]]:
    """As `ways_in`, with the agents and the ways that only rules name."""
    ways = {agent: set(known) for agent, known in ways_in(call).items()} | {EVERYONE: {"launch"}}
    for grant in call.store.access.grants():
        ways.setdefault(grant.agent, {"launch"}).update(way for way in WAYS if WAYS[way] == grant.via)
    return {agent: sorted(known) for agent, known in ways.items()}


def warn_of_wide_token(call: Call, agent: str) -> None:
    """Rules that do not say `--via` may have been meant for a local agent of that name."""
    own = call.hub.rights(agent, "token")
    for rule in own.rules:
        if not (rule.via or includes(own.default.level, rule.level)) and _decided_by(own, rule):
            _offer_narrowing(call, rule, [agent], own.default.level)


@contextmanager
def _watching_tokens(call: Call) -> Iterator[None]:
    """Says where a change to the rules for every agent gives a token holder more."""
    holders = sorted({token.agent for token in call.store.access.tokens()})
    before = {agent: call.hub.rights(agent, "token") for agent in holders}
    yield
    widened: dict[Rule, dict[str, str]] = {}
    for agent, old in before.items():
        new = call.hub.rights(agent, "token")
        for rule in new.rules:
            if rule.agent == EVERYONE and not rule.via:
                levels = [old.decide(*place).level for place in _decided_by(new, rule)]
                if not includes(least := min(levels, key=LEVELS.index, default=rule.level), rule.level):
                    widened.setdefault(rule, {})[agent] = least
    for rule, had in widened.items():
        _offer_narrowing(call, rule, list(had), min(had.values(), key=LEVELS.index))


def _decided_by(own: Rights, rule: Rule) -> list[tuple[Collection[str], str]]:
    return [place for place in own.places() if own.deciding(*place) is rule]


def _offer_narrowing(call: Call, rule: Rule, holders: list[str], level: str) -> None:
    """The command replaces just that rule for tokens, with a weaker one, so it can widen nothing."""
    # Double quotes suit every shell, but only single ones keep a name's `$` from a POSIX one.
    quote = (lambda word: f'"{word}"') if os.name == "nt" else shlex.quote
    words = [quote(rule.agent), level]
    words += ["--project", quote(rule.project_name)] if rule.project_name else []
    words += ["--domain", quote(rule.domain)] if rule.domain else []
    call.notes.append(
        f"The rule `{rule}` also holds for tokens, and makes these {rule.level}: {', '.join(holders)}. "
        f"To narrow that: hub permissions set {' '.join(words)} --via token"
    )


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
        "via": rule.via,
        "rule": str(rule),
    }
