"""What a tool's result looks like to a client."""

import json
import re
from datetime import datetime

import pytest
from mcp.types import CallToolResult

from hub.mcp import catalog, dispatch


def tool(hub, name, **arguments):
    caller = hub.agent("cursor").caller
    return dispatch.handle(hub.hub, caller, "full", "tools/call", {"name": name, "arguments": arguments})


@pytest.mark.parametrize("empty", [True, False])
def test_every_tools_result_is_valid_and_its_times_carry_an_offset(hub, empty):
    id = "0" * 32 if empty else hub.owner.write("We use pnpm", entity="pnpm", ttl="30d")
    listed = catalog.tools("full", "read-write")
    # With none declared, there is no schema that an empty result could break.
    assert not any("outputSchema" in one for one in listed)
    given = {
        "query": "pnpm",
        "ids": [id],
        "id": id,
        "content": "We use npm",
        "goal": "Move",
        "format": "json",
    }
    moments = []
    for one in sorted(listed, key=lambda one: "readOnlyHint" not in one["annotations"]):
        fields = one["inputSchema"]["properties"]
        for action in fields.get("action", {}).get("enum", [None]):
            arguments = {name: value for name, value in {**given, "action": action}.items() if name in fields}
            result = CallToolResult.model_validate(tool(hub, one["name"], **arguments))
            text = result.content[0].text
            assert "unexpectedly" not in text
            assert result.is_error or isinstance(json.loads(text), dict)
            moments += re.findall(r'"(\d{4}-\d\d-\d\dT[^"]*)"', text)
    assert moments or empty
    assert all(datetime.fromisoformat(moment).tzinfo for moment in moments)


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        ({}, "content"),
        ({"content": " \n"}, "content"),
        ({"content": "x" * 100_001}, "content"),
        ({"content": "We use pnpm", "type": "zeppelin"}, "type"),
    ],
)
def test_a_bad_save_is_flagged_as_an_error_to_the_client(hub, arguments, field):
    result = tool(hub, "memory_write", **arguments)
    assert result["isError"]
    assert f"`{field}`" in result["content"][0]["text"]
    assert hub.owner.listed() == []


def test_an_upload_with_no_project_says_so(hub):
    agent = hub.agent("claude-desktop")
    assert "names no project" in agent.tool("memory_upload", items=["Seed with make"])
    assert "names no project" not in agent.tool("memory_upload", items=["Build with make"], project="shop")
