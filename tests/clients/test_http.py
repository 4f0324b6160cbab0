"""The protocol's own TypeScript client and conformance suite, over HTTP."""

import json
import re
from pathlib import Path

import pytest

from hub.mcp import catalog

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
APPLY = (
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "dns-rebinding-protection",
)
DO_NOT_APPLY = {
    # Two of these would pass, but only on the hub's "no such tool" reply. The SDK test covers the methods.
    "needs a tool, resource or prompt of the suite's example server": (
        r"tools-call-.*|json-schema-2020-12|elicitation-.*|resources-(templates-)?read.*|prompts-get-.*"
    ),
    "needs an optional capability that the hub does not declare": (
        r"logging-set-level|completion-complete|resources-(un)?subscribe"
    ),
    "needs sessions and event streams, and the hub is stateless and answers in JSON": r"server-sse-.*",
}


@pytest.fixture
def served(desk):
    url = desk.serve()
    return {"URL": f"{url}/mcp", "TOKEN": desk.run("token", "create", "script").strip()}


def conformance(desk, *arguments):
    done = desk.execute(desk.packages / ".bin" / "conformance", *arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_typescript_client(desk, served):
    def attempt(calls, **env):
        calls = json.dumps([{"name": name, "arguments": arguments} for name, arguments in calls])
        return desk.execute("node", HERE / "sdk.cjs", calls, NODE_PATH=str(desk.packages), **served | env)

    assert "valid token" in attempt([], TOKEN="wrong").stderr

    fact = "Prices are kept in öre, never as floats 💰"
    desk.run("permissions", "set", "script", "read-write")
    done = attempt(
        [
            ("memory_write", {"content": fact, "project": "global"}),
            ("memory_search", {"query": "How are prices kept?"}),
            ("memory_search", {}),
        ]
    )
    assert done.returncode == 0, done.stderr
    got = json.loads(done.stdout)
    assert (got["server"]["name"], got["instructions"], got["errors"]) == ("hub", catalog.INSTRUCTIONS, [])
    assert got["tools"] == [tool["name"] for tool in catalog.tools("core", "read-write")]
    assert [call.get("isError", False) for call in got["calls"]] == [False, False, True]
    _, found, refused = (call["content"][0]["text"] for call in got["calls"])
    assert fact in found
    assert "query" in refused
    assert list(got["resources"]) == [resource.uri for resource in catalog.RESOURCES]
    assert fact in got["resources"]["memory://recent"]
    assert got["prompts"] == {prompt.name: prompt.text for prompt in catalog.PROMPTS}
    assert [memory["agent"] for memory in desk.json("list")["memories"]] == ["script"]


def test_the_conformance_scenarios_that_apply(desk, served):
    # With every tool listed, every schema is checked.
    desk.run("permissions", "set", "script", "read-write")
    url = desk.launch("node", HERE / "proxy.mjs", **served).stdout.readline().strip() + "/mcp?tools=full"
    for scenario in APPLY:
        results = desk.home / "results" / scenario
        conformance(desk, "server", "--url", url, "--scenario", scenario, "--output-dir", results)
        [checks] = (json.loads(path.read_text()) for path in results.rglob("checks.json"))
        assert {check["status"] for check in checks} - {"INFO"} == {"SUCCESS"}, checks


def test_every_other_scenario_has_a_reason_not_to_apply(desk):
    scenarios = re.findall(r"^  - (\S+)", conformance(desk, "list", "--server"), re.MULTILINE)
    excused = "|".join(DO_NOT_APPLY.values())
    assert {one for one in scenarios if not re.fullmatch(excused, one)} == set(APPLY)
