"""Runs each row of docs/peers.md, through a real MCP client or the command line."""

import re
from pathlib import Path

import pytest

from hub.mcp import catalog
from tests.support.machine import ERAS, repository
from tests.support.secrets import aws_key


def rows():
    page = (Path(__file__).parents[2] / "docs" / "peers.md").read_text(encoding="utf-8")
    found = re.findall(r"^\| `([^`]+)` \| (.+?) \|", page.partition("## CherryDocs")[0], re.MULTILINE)
    return {theirs: re.findall(r"`([^`]+)`", ours) for theirs, ours in found}


def test_every_row(machine):
    shop = repository(machine.home / "shop")
    agent = machine.stdio("cursor", shop, "--tools", "full")
    ada = agent.write("Ada leads the payments team", entity="Ada", type="person")
    stripe = agent.write("Stripe takes card payments for the shop", type="decision")
    refunds = agent.write("Refunds of card payments go back through Stripe")
    spare = agent.write("Lunch is at noon. Tea is at four.", domain="office")
    agent.write("Prefer small commits", type="guideline", project="global")
    agent.write("Likes dark themes", type="preference")
    link = {"from": stripe, "to": ada, "relation": "involves"}
    document = {"title": "Roadmap", "location": "https://example.org/roadmap", "summary": "Plans for spring"}
    export = machine.home / "all.jsonl"
    # In the order in which they run: the row, the arguments, and what the reply must hold.
    steps = [
        ("memory_write", {"content": f"The key was {aws_key()}"}, "Redacted"),
        ("store_learning", {"content": "Retry on 429", "type": "error_pattern", "tags": "a,b"}, "Saved"),
        ("memory_bulk_upload", {"items": [{"content": "Uploaded"}, {"content": ""}]}, "1 created, 1 failed"),
        ("memory_search", {"query": "who leads payments", "type": "person"}, "> Ada leads"),
        ("search_memory", {"query": "Stripe", "limit": 1}, "1 memory"),
        ("memory_get", {"ids": [ada, stripe], "history": True}, "cursor wrote"),
        ("memory_context", {"query": "refunds", "token_budget": 300}, "> Refunds"),
        ("recall", {"query": "card payments"}, "> Prefer small commits"),
        ("get_project_context", {}, "> Stripe takes"),
        ("memory_rate_context", {"ids": [stripe]}, "Rated"),
        ("memory_briefing", {"entity": "Ada"}, "> Ada leads"),
        ("memory_propose_connections", {}, refunds[:8]),
        ("memory_classify", {}, "Untyped"),
        ("memory_update", {"id": refunds, "type": "procedure"}, "Corrected"),
        ("memory_correct", {"id": ada, "content": "Ada leads the billing team"}, "Corrected"),
        ("memory_confirm", {"ids": [ada]}, "Confirmed"),
        ("memory_flag_mistake", {"ids": [refunds]}, "Flagged"),
        ("memory_pin", {"ids": [stripe]}, "Pinned"),
        ("memory_connect", {"links": [link]}, "1 linked"),
        ("memory_connect_batch", {"links": [link, {**link, "to": refunds}]}, "1 unchanged, 1 linked"),
        ("memory_get_connections", {"id": ada}, f"{stripe[:8]} involves {ada[:8]}"),
        ("memory_split", {"id": spare, "parts": ["Lunch is at noon", "Tea is at four"]}, "Split"),
        ("memory_list", {"domain": "office", "sort": "confidence"}, "2 of 2"),
        ("list_recent_memories", {"type": "error_pattern"}, "> Retry on 429"),
        ("memory_list_entities", {}, "person: Ada (1)"),
        ("memory_register_domain", {"domain": "office", "description": "The building"}, "Registered"),
        ("memory_list_domains", {}, "> The building"),
        ("memory_remove_bulk", {"domain": "office"}, "would forget 2 memories"),
        ("memory_archive_domain", {"domain": "office"}, "Archived"),
        ("memory_write_snippet", {"kind": "shipped", "content": "Apple Pay", "goal": stripe}, "Saved"),
        ("memory_query_progress", {"since": "7d"}, "> Apple Pay"),
        ("memory_progress_summary", {}, "1 shipped"),
        ("memory_index", {"documents": [document]}, "1. Created"),
        ("memory_index_status", {}, "Roadmap"),
        ("memory_import", {"text": "- The user cycles to work"}, "1 "),
        ("memory://recent", {}, "cycles to work"),
        ("sugar://project/context", {}, "pinned"),
        ("sugar://preferences", {}, "> Likes dark themes"),
        ("sugar://global/guidelines", {}, "> Prefer small commits"),
        ("memory_onboard", {}, "memory_write"),
        ("memory_interview", {}, "todo"),
        ("memory_tutorial", {}, "memory_search"),
        ("memory_archive", {"ids": [refunds]}, "Archived"),
        ("memory_remove", {"ids": [refunds]}, "Forgotten"),
        ("memory_scrub", [], "Nothing to remove"),
        ("memory_export", [export, "--plain"], "Exported"),
        ("memory_migrate", [export], "0 memories"),
        ("sugar remember", ["Use UTC", "--type", "guideline", "--ttl", "4w", "--file", "clock.py"], "Saved"),
        ("sugar recall", ["UTC"], "> Use UTC"),
        ("sugar memories", ["--type", "guideline"], "2 of 2"),
        ("sugar forget", [ada], "Forgotten"),
        ("sugar export-context", [], "> Use UTC"),
        ("sugar memory-stats", [], "2 forgotten"),
        ("memory_set_permissions", ["cursor", "none", "--domain", "office"], "cursor none --domain office"),
    ]
    documented = rows()
    assert sorted(documented) == sorted(step[0] for step in steps)
    assert sum(name.startswith("memory_") for name in documented) == 39
    for theirs, arguments, expected in steps:
        name, *action = documented[theirs]
        if name.startswith("hub "):
            reply = machine.run(*name.split()[1:], *arguments, cwd=shop)
        elif name.startswith("memory://"):
            reply = agent.portal.call(agent.client.read_resource, name).contents[0].text
        elif name.startswith("memory_"):
            reply = agent.text(name, **arguments, **dict(zip(["action"], action, strict=False)))
        else:
            reply = agent.portal.call(agent.client.get_prompt, name).messages[0].content.text
        assert expected in reply, theirs


@pytest.mark.parametrize("era", ERAS)
def test_resources_and_prompts_are_the_same_on_both_transports(machine, era):
    machine.run("remember", "Likes dark themes", "--type", "preference")
    token = machine.run("token", "create", "remote").strip()
    for agent in (
        machine.stdio("cursor", era=era),
        machine.http(machine.json("status")["url"] + "/mcp", token, era),
    ):
        call, client = agent.portal.call, agent.client
        assert [str(one.uri) for one in call(client.list_resources).resources] == [
            one.uri for one in catalog.RESOURCES
        ]
        assert [one.name for one in call(client.list_prompts).prompts] == ["onboard", "interview", "tutorial"]
        assert "> Likes dark themes" in call(client.read_resource, "memory://preferences").contents[0].text
        assert "You are" in call(client.read_resource, "memory://rights").contents[0].text
