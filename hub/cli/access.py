"""Commands that say what agents may do."""

from __future__ import annotations

import os

from hub import render, replies
from hub.cli import options, terminal
from hub.cli.commands import Args, command, option
from hub.cli.options import takes
from hub.cli.terminal import call, owner, table
from hub.errors import InvalidInput
from hub.home import paths
from hub.render import Json
from hub.text import textfile


@command("permissions list", examples=["hub permissions list"])
def list_rules(args: Args) -> None:
    """List the rules and the defaults."""
    result = owner().call("permissions.list")
    terminal.show(args, result, _rules(result))


@command(
    "permissions set",
    *takes("permissions.set"),
    examples=[
        "hub permissions set cursor read-only",
        "hub permissions set ci-bot propose --project shop",
        "hub permissions set '*' none --domain health",
        "hub permissions set cursor read-only --via token",
    ],
)
def set_level(args: Args) -> None:
    """Set what an agent may do, from its next call.

    The rule that names most of agent, project and domain wins. In a tie, the weaker level wins.
    For its callers, a rule with --via replaces the same rule without it.
    """
    result = call(args, "permissions.set")
    terminal.show(args, result, render.line(f"Set: {result['rule']}"))


@command("permissions unset", *takes("permissions.unset"), examples=["hub permissions unset cursor"])
def unset(args: Args) -> None:
    """Remove a rule."""
    result = call(args, "permissions.unset")
    terminal.show(args, result, f"Removed. {_verdict(result)}")


@command(
    "permissions explain",
    *takes("permissions.explain"),
    examples=["hub permissions explain cursor --domain health"],
)
def explain(args: Args) -> None:
    """Say what an agent may do here, and which rule decides it."""
    result = call(args, "permissions.explain")
    terminal.show(args, result, _verdict(result))


@command(
    "permissions preset",
    option("name", "a preset to print; without it, all are listed", nargs="?", metavar="NAME"),
    examples=["hub permissions preset", "hub permissions preset team > mine.toml"],
)
def preset(args: Args) -> None:
    """List the presets, or print one to copy."""
    names = [args.name] if args.name else sorted(_presets())
    found = [{"name": name, **_read_preset(name)} for name in names]
    listing = table(["preset", "what it does"], [(one["name"], one.get("description")) for one in found])
    text = textfile.read_text(_preset_path(args.name)).rstrip() if args.name else listing
    terminal.show(args, {"presets": found}, text)


@command(
    "permissions apply",
    option("preset", "a preset's name, or a file like one", metavar="PRESET"),
    *takes("permissions.apply"),
    options.DRY_RUN,
    examples=["hub permissions apply locked-down", "hub permissions apply mine.toml --replace"],
)
def apply(args: Args) -> None:
    """Apply a preset's defaults and rules."""
    wanted = _read_preset(args.preset)
    wanted.pop("description", None)
    result = call(args, "permissions.apply", **wanted, dry_run=True)
    lines = [f"default for {who} agents: {level}" for who, level in wanted.get("defaults", {}).items()]
    lines += [" ".join(f"{name}={value}" for name, value in rule.items()) for rule in wanted.get("rule", [])]
    plan = [f"Would set {line}" for line in lines] + [
        f"Would remove {one['rule']}" for one in result["removed"]
    ]
    if args.dry_run:
        return terminal.show(args, result, "\n".join(map(render.line, plan)))
    if result["removed"]:
        terminal.confirm(args, f"Remove {render.count(len(result['removed']), 'rule')}?")
    result = call(args, "permissions.apply", **wanted)
    return terminal.show(args, result, _rules(result))


@command("agents", examples=["hub agents"])
def agents(args: Args) -> None:
    """List each agent, its rights and when it was last seen."""
    result = owner().call("agents")
    rows = [
        (
            agent["name"],
            agent["level"],
            "; ".join(rule["rule"].partition(" ")[2] for rule in agent["rules"]),
            ", ".join("local" if way == "launch" else way for way in agent["auth"]),
            agent["memories"],
            render.moment(agent["last_seen"]) if agent["last_seen"] else "never",
        )
        for agent in result["agents"]
    ]
    titles = ["agent", "level", "except", "connects", "memories", "last seen"]
    terminal.show(args, result, table(titles, rows, "No agent has connected yet."))


def _rules(result: replies.Rules) -> str:
    titles = ["agent", "level", "project", "domain", "via"]
    rows = [[rule.get(name) or "any" for name in titles] for rule in result["rules"]]
    defaults = "Otherwise, local agents are {local} and token holders are {token}.".format(
        **result["defaults"]
    )
    return f"{table(titles, rows, 'No rules.')}\n{defaults}"


def _verdict(result: replies.Verdict) -> str:
    lines = ["{agent} is {level} in {project}, domain {domain}, by {reason}.".format(**result)]
    if way := result.get("via"):
        lines.append(f"That is {'with a token' if way == 'token' else 'as a local agent'}.")
    return "\n".join(map(render.line, lines + [f"It overrules `{rule}`." for rule in result["overruled"]]))


def _presets() -> dict[str, str]:
    folder = os.path.join(paths.shipped("policies"), "permissions")
    return {name.removesuffix(".toml"): os.path.join(folder, name) for name in os.listdir(folder)}


def _preset_path(name: str) -> str:
    presets = _presets()
    if name not in presets and not os.path.exists(name):
        raise InvalidInput(
            f"{name} is neither a preset nor a file.", f"The presets: {', '.join(sorted(presets))}."
        )
    return presets.get(name, name)


def _read_preset(name: str) -> Json:
    import json

    values = textfile.read_toml(_preset_path(name))
    if unknown := values.keys() - {"description", "defaults", "rule"}:
        raise InvalidInput(
            f"In {name}, `{min(unknown)}` is unknown.", "A preset has [defaults] and [[rule]] tables."
        )
    # TOML has dates, which the hub is to refuse as text.
    plain: Json = json.loads(json.dumps(values, default=str))
    return plain
