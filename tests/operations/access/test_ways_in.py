"""Rules that tell local callers from token holders, and a token's default project."""

import itertools
import random
import re
import shlex

import pytest
from starlette.testclient import TestClient

from hub.cli import MODULES, commands, options
from hub.policy import Rights, Rule, Verdict
from hub.server import http
from hub.server.guard import Limits, Site
from hub.vocabulary import LEVELS
from tests.support.machine import repository


def levels(hub, agent, **where):
    return [way["level"] for way in hub.owner("permissions.explain", agent=agent, **where)["ways"]]


def narrow(hub, reply):
    """Runs each command that the reply offers, and counts them."""
    commands.load(MODULES, "permissions")
    offered = [
        found for note in reply.get("notes", ()) for found in re.findall("hub permissions set (.*)", note)
    ]
    for line in offered:
        args = commands.parser(commands.COMMANDS["permissions set"]).parse_args(shlex.split(line))
        hub.owner("permissions.set", **options.request(args, "permissions.set"))
    return len(offered)


def test_a_rule_for_one_way_in_replaces_its_twin_and_leaves_the_other_way_alone(hub):
    hub.grant("cursor", "propose")
    assert levels(hub, "cursor") == ["propose", "propose"]
    hub.grant("cursor", "read-write", via="local")
    hub.grant("cursor", "none", via="token")
    id = hub.agent("cursor").write("We use pnpm")
    assert "`cursor none --via token`" in hub.agent("cursor", auth="token").error("get", ids=[id])
    explained = hub.owner("permissions.explain", agent="cursor")
    assert (explained["via"], explained["level"]) == ("local", "read-write")
    assert "With its token it is none" in explained["notes"][0]
    assert hub.owner("permissions.explain", agent="cursor", via="token")["level"] == "none"
    rows = [row for row in hub.owner("permissions.grid")["rows"] if row["agent"] == "cursor"]
    assert [(row["cells"][0]["set"], row["cells"][0]["via"]) for row in rows] == [
        ("read-write", "local"),
        ("none", "token"),
    ]
    assert hub.owner("permissions.unset", agent="cursor", via="token")["level"] == "propose"
    assert levels(hub, "cursor") == ["read-write", "propose"]
    assert "For local callers, cursor stays read-write" in hub.grant("cursor", "none")["notes"][0]
    assert "must be one of: local, token" in hub.owner.error(
        "permissions.set", agent="a", level="none", via="x"
    )


def test_it_does_not_outrank_a_closed_domain(hub):
    hub.grant("*", "none", domain="health")
    hub.grant("cursor", "read-write", via="local")
    assert levels(hub, "cursor", domain="health") == ["none", "none"]


def test_a_new_token_with_wide_rights_comes_with_the_commands_that_narrow_it(hub):
    hub.grant("cursor", "read-write")
    hub.grant("*", "propose", project="Tea $hop", domain="ops")
    hub.grant("bot", "read-write", via="token")
    assert narrow(hub, hub.owner("token.create", agent="cursor")) == 2
    assert [one["level"] for one in hub.owner("token.list")["tokens"]] == ["read-only"]
    explained = hub.owner("permissions.explain", agent="cursor")
    assert (explained["via"], explained["level"]) == ("token", "read-only")
    assert explained["notes"] == ["As a local agent it is read-write, by the rule `cursor read-write`."]
    assert levels(hub, "cursor", project="Tea $hop", domain="ops") == ["propose", "read-only"]
    assert narrow(hub, hub.owner("token.create", agent="bot")) == 0


def test_a_rule_for_everyone_says_which_tokens_it_widens(hub):
    for agent in ("ci", "shut"):
        hub.owner("token.create", agent=agent)
    hub.grant("shut", "none")
    assert narrow(hub, hub.grant("*", "none", domain="health")) == 0
    reply = hub.grant("*", "read-write", project="shop")
    assert "makes these read-write: ci." in reply["notes"][-1]
    assert narrow(hub, reply) == 1
    assert levels(hub, "ci", project="shop") == ["read-write", "read-only"]
    assert narrow(hub, hub.grant("*", "read-write", project="shop")) == 0
    assert narrow(hub, hub.owner("permissions.apply", rule=[{"agent": "*", "level": "propose"}])) == 1


@pytest.mark.parametrize("seed", range(3))
def test_joint_rights_are_the_least_of_each_everywhere(seed):
    chance = random.Random(seed)
    projects, domains = [None, frozenset("p"), frozenset("qr")], [None, "d", "e"]
    scopes = list(itertools.product("ab*", projects, domains, [None, "local", "token"]))
    for _ in range(200):
        rules = [
            Rule(agent, chance.choice(LEVELS), keys, None, domain, via)
            for agent, keys, domain, via in chance.sample(scopes, chance.randrange(8))
        ]
        default = Verdict(chance.choice(LEVELS), "the default")
        each = [Rights.of(agent, "launch", rules, default) for agent in "ab"]
        joint = Rights.weakest("a", each)
        for place in itertools.product("pqz", "dez"):
            assert joint.decide(*place).level == min(
                (one.decide(*place).level for one in each), key=LEVELS.index
            )
        assert bool(joint.limit) == any(one.limit for one in each)


def test_a_tokens_project_holds_where_a_call_names_none(hub, scratch):
    shop = repository(scratch / "shop", "git@example.com:acme/shop.git")
    made = hub.owner("token.create", agent="bot", project=str(shop))
    hub.grant("bot", "read-write")
    assert made["project"] == hub.owner("token.list")["tokens"][0]["project"] == "shop"
    headers = {"Authorization": f"Bearer {made['token']}", "Accept": "application/json, text/event-stream"}
    application = http.application(hub.hub, Site(False, frozenset()), Limits())
    with TestClient(application, "http://127.0.0.1:7391", headers=headers, client=("127.0.0.1", 1)) as client:
        for path, arguments in (
            ("/mcp", {"content": "default"}),
            ("/mcp?project=lab", {"content": "address"}),
            ("/mcp", {"content": "argument", "project": "global"}),
        ):
            params = {"name": "memory_write", "arguments": arguments}
            client.post(path, json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        for text, more in {"relay": {}, "checkout": {"checkout": {"folder": "/app", "name": "app"}}}.items():
            client.post("/call", json={"operation": "remember", "arguments": {"content": text}, **more})
    assert {one["content"]: one["project"] for one in hub.owner("list")["memories"]} == {
        "default": "shop",
        "address": "lab",
        "argument": None,
        "relay": "shop",
        "checkout": "app",
    }
    assert {"default", "relay"} < set(hub.as_owner(shop).listed())
