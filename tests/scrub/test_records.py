"""Scrub rules touch users' text only, whichever of the hub's own words, ids and folders they match."""

import json
import re
from unittest.mock import patch

import pytest

from hub import operations, render, vocabulary
from hub.gate import views
from hub.model import BODIES, Entry, new_id
from hub.operations.sessions import capture, distilling
from hub.sessions import spool
from tests.support import probes
from tests.support.machine import files_holding, repository
from tests.support.secrets import aws_key

TEXT = "Zeppelins hover"


def add_rule(hub, pattern, example):
    (hub.folder / "scrub").mkdir(exist_ok=True)
    rule = f"[[rule]]\nkind = 'x'\npattern = '{pattern}'\nmatch = ['{example}']\n"
    (hub.folder / "scrub" / "x.toml").write_text(rule)


def names_in(value):
    if isinstance(value, list):
        return {name for one in value for name in names_in(one)}
    return {*value, *names_in(list(value.values()))} if isinstance(value, dict) else set()


def outcome(reply):
    """A reply without its prose, and without what differs between two runs."""
    if not reply.startswith("{"):
        return "error"
    value = json.loads(reply)
    if "isError" in value or "contents" in value:
        return value.get("isError")
    return names_in(value) - {"notes"}


@pytest.mark.parametrize("who", ["owner", "proposer"])
def test_rules_that_match_all_the_hubs_words_change_nothing(hubs, scratch, who):
    folder = repository(scratch / "falcon", "https://example.org/acme/shop")

    def walk(hub):
        caller = hub.as_owner(folder) if who == "owner" else hub.agent(who, folder)
        id = hub.as_owner(folder).write(TEXT, entity=TEXT, files=[str(folder / "a.py")])
        calls = probes.calls(caller, TEXT, id, ids_as_text=False)
        # These would take away what the rest is tried on, or tell of the rules themselves.
        return [(name, call()) for name, call in calls if not re.match(r"erase|sync|backup|status", name)]

    plain, ruled = hubs(), hubs()
    for hub in (plain, ruled):
        hub.grant("proposer", "propose")
    expected = walk(plain)
    words = {name for one in operations.OPERATIONS.values() for name in one.request.model_fields}
    words |= {name for one in (Entry, *BODIES.values()) for name in one.model_fields}
    words |= names_in([json.loads(reply) for _, reply in expected if reply.startswith("{")])
    words |= {word for one in vars(vocabulary).values() if isinstance(one, tuple) for word in one}
    words |= {*views.ACTIONS, "owner", "writer", "proposer", "general", "cli", "stdio", "falcon", "acme"}
    words = {word for word in words if re.fullmatch("[a-z_]+", word)} - {
        "inner",
        "x",
        "name",
        "explicit",
        "remote",
    }
    add_rule(
        ruled, rf"\b(?:{'|'.join(sorted(words))}|[0-9a-f]{{32}}|[0-9a-f]{{40}}|20\d\d-\d\d-\d\d)\b", "fact"
    )
    ruled.as_owner(folder)("list")
    got = walk(ruled)
    for (name, before), (_, after) in zip(expected, got, strict=True):
        assert outcome(after) == outcome(before), (name, after)
    assert [
        line for line in ruled.export().splitlines() if b"REDACTED" in line and b'"keys"' not in line
    ] == []
    assert "REDACTED" not in json.dumps(ruled.owner("list", limit=1000)["memories"])
    assert ruled.owner("scrub", dry_run=True)["findings"] == []


def test_a_rule_that_names_a_field_leaves_the_list_readable(hub):
    hub.owner.write("I have confidence", data={"confidence": "high"})
    add_rule(hub, "confidence", "confidence")
    assert "> I have [REDACTED:x]\n> [REDACTED:x]: high" in hub.agent("cursor").tool("memory_list")


def test_what_is_not_in_the_hubs_own_form_is_text(hub):
    secret = aws_key()
    bodies = [
        {name: value} for name in ("type", "at", "to", "new") for value in (secret, [secret], {secret: 1})
    ]
    bodies += [
        {secret: 1},
        {"anchors": {secret: secret}},
        {"type": "checkpoint", "data": {secret: 1, "next": secret}},
    ]
    for body in bodies:
        clean, findings = hub.hub.scrub_body(body)
        assert findings, body
        assert secret not in json.dumps(clean)


def test_a_newer_hubs_field_is_text_whatever_it_holds(hub):
    add_rule(hub, "fact|[0-9a-f]{32}", "fact")
    hub.hub.reload()
    body = {"content": "", "type": "fact", "how": new_id(), "data": {"type": "fact"}}
    hidden = {"how": "[REDACTED:x]", "data": {"type": "[REDACTED:x]"}}
    assert hub.hub.scrub_body(body)[0] == body | hidden


def test_a_rule_does_not_move_a_memory_out_of_a_closed_domain(hub):
    hub.grant("cursor", "none", domain="health")
    add_rule(hub, "health", "health")
    hub.owner.write("My health is fine", domain="health")
    assert hub.owner.listed(domain="health") == ["My [REDACTED:x] is fine"]
    assert hub.agent("cursor").listed() == []


@pytest.mark.parametrize("named", ["folder"])
def test_a_rule_does_not_move_a_memory_out_of_a_closed_project(hub, scratch, named):
    folder = repository(scratch / "falcon", "https://example.org/acme/falcon")
    hub.as_owner(folder).write("First")
    hub.grant("cursor", "none", project=str(folder))
    add_rule(hub, "falcon", "falcon")
    hub.owner.write("Second", project=str(folder) if named == "folder" else named)
    assert hub.as_owner(folder).listed() == ["Second", "First"]
    assert hub.agent("cursor").listed(project="all") == []


def test_a_spooled_event_keeps_its_folder(hub, scratch):
    folder = repository(scratch / "falcon", "https://example.org/acme/shop")
    hub.agent("claude-code", folder).write("First")
    add_rule(hub, "falcon|shell|command|claude", "falcon")
    caller = {"agent": "claude-code", "channel": "hook", "directory": str(folder), "session": "s"}
    report = {"kind": "shell", "at": 2e9, "command": "make falcon", "files": [str(folder / "a.py")]}
    spool.put(str(hub.folder), caller, [report])
    assert files_holding(hub.folder / "spool", "make falcon") == []
    capture.ingest(hub.hub)
    [event] = hub.as_owner(folder)("events")["events"]
    assert (event["agent"], event["kind"], event["project"]) == ("claude-code", "shell", "shop")
    assert (event["command"], list(event["files"])) == ("make [REDACTED:x]", ["a.py"])
    assert spool.losses(str(hub.folder), 0) == []


def test_scrubbing_takes_only_the_events_whose_own_text_matches(hub, scratch):
    agent = hub.agent(
        "claude-code", repository(scratch / "falcon", "https://example.org/acme/shop"), session="s"
    )
    for command in ("make", "make falcon"):
        agent("hook", kind="shell", command=command)
    add_rule(hub, "falcon|shell|command|session|claude|acme|[0-9a-f]{32}", "falcon")
    hub.owner("scrub")
    assert [one["command"] for one in hub.owner("events", project="all")["events"]] == ["make"]


def test_a_session_is_distilled_whatever_its_folder_is_called(hub, scratch):
    folder = repository(scratch / "falcon", "https://example.org/acme/shop")
    agent = hub.agent("claude-code", folder, session="s")
    agent("hook", kind="prompt", text="From now on always write migrations by hand.")
    add_rule(hub, "falcon|directory|launch|claude|prompt", "falcon")
    agent("hook", kind="stop")
    distilling.wait(hub.hub, 30)
    assert [(one["type"], one["project"]) for one in hub.owner("list")["memories"]] == [("guideline", "shop")]


def test_a_failure_to_render_is_logged_as_the_hubs_own(hub, caplog):
    with patch.object(render, "reply", side_effect=KeyError("confidence")):
        reply = hub.agent("cursor").tool("memory_list")
    assert "The hub failed unexpectedly (KeyError)" in reply
    assert [record.exc_info[0] for record in caplog.records if record.exc_info] == [KeyError]
