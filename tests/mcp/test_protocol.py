"""The relay speaks MCP as the SDK does, and every reply fits what clients accept."""

import json
import threading
from types import SimpleNamespace

import jsonschema
import pytest
from mcp import MCPError, types
from mcp_types import version

from hub import operations
from hub.errors import NotFound
from hub.mcp import catalog, dispatch, placing, relay
from hub.mcp.bounds import MAX_REPLY
from tests.support.machine import ERAS, repository


def test_the_relay_knows_the_sdks_versions():
    assert relay.HANDSHAKE_VERSIONS == version.HANDSHAKE_PROTOCOL_VERSIONS
    assert relay.STATELESS_VERSIONS == version.MODERN_PROTOCOL_VERSIONS


def test_the_tool_lists_stay_small():
    core = catalog.tools("core", "read-write")
    assert len(core) <= 8
    assert len(json.dumps({"tools": core})) <= 8000
    assert len(json.dumps({"tools": list(map(placing.asking_for_the_folder, core))})) <= 8000
    assert len(catalog.tools("full", "read-write")) <= 16


@pytest.mark.parametrize("tool", catalog.TOOLS, ids=lambda tool: tool.name)
def test_a_tool_offers_only_arguments_that_its_operations_take(tool):
    jsonschema.Draft202012Validator.check_schema(types.Tool.model_validate(tool.listing()).input_schema)
    names = [tool.operations] if isinstance(tool.operations, str) else tool.operations.values()
    taken = {field for name in names for field in operations.OPERATIONS[name].request.model_fields}
    assert tool.properties.keys() - {"action"} <= taken
    assert set(f"{tool.only} {tool.explains}".split()) <= tool.properties.keys()
    assert set(tool.without.split()) <= taken
    assert set(tool.required) <= tool.properties.keys()


@pytest.mark.parametrize("era", ERAS)
def test_every_verb_works_in_both_eras(machine, era):
    agent = machine.stdio("cursor", era=era)
    assert (agent.client.protocol_version in relay.STATELESS_VERSIONS) == (era == "auto")
    assert "No memories" in agent.text("memory_search", query="tabs")
    id = agent.write("We indent with tabs", tags="style, editor", wait_for_previous=True)
    agent.text("memory_correct", id=id[:8], content="We indent with spaces")
    [memory] = agent.json("memory_get", ids=[id])["memories"]
    assert (memory["content"], memory["tags"]) == ("We indent with spaces", ["style", "editor"])
    assert memory["created_at"].endswith("+00:00")
    assert "> We indent with spaces" in agent.text("memory_context")
    agent.text("memory_forget", ids=id)
    assert agent.json("memory_list")["memories"] == []
    with pytest.raises(MCPError, match="`name`") as refusal:
        agent.text("memory_nonsense")
    assert refusal.value.code == -32602


@pytest.mark.hosted
def test_bad_lines_get_errors_and_the_connection_lives_on(machine):
    wire = machine.wire("cursor")
    for line, code in (
        (b"not json", -32700),
        (b"[" * 100_000, -32700),
        (b"[1]", -32600),
        (b'{"id": 1}', -32600),
    ):
        wire.send(line)
        assert wire.receive()["error"]["code"] == code
    assert wire.ask("no/such")["error"]["code"] == -32601
    future = {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}
    assert wire.ask("tools/list", _meta=future)["error"]["data"]["supported"] == ["2026-07-28"]
    assert wire.ask("initialize", protocolVersion="1999")["result"]["protocolVersion"] == "2025-11-25"
    oversized = wire.call("memory_write", content="x" * 9_000_000)
    assert oversized["isError"]
    assert "`content`" in oversized["content"][0]["text"]
    assert not wire.call("memory_write", content="a lone \ud800 surrogate and a \0")["isError"]


@pytest.mark.hosted
def test_a_call_in_a_code_page_is_refused(machine):
    wire = machine.wire("cursor")
    params = {"name": "memory_write", "arguments": {"content": "Всегда"}}
    line = json.dumps(
        {"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params}, ensure_ascii=False
    )
    wire.send(line.encode("cp1251"))
    reply = wire.receive()
    assert (reply["id"], reply["error"]["code"]) == (7, -32700)
    wire.send(line.replace("Всегда", "Всегда \ufffd").encode())
    assert not wire.receive()["result"]["isError"]
    assert machine.contents("list") == ["Всегда \ufffd"]


@pytest.mark.hosted
def test_calls_sent_before_the_end_of_input_are_answered(machine):
    call = {"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": {"name": "memory_list"}}
    assert json.loads(machine.run("mcp", "--agent", "cursor", input=json.dumps(call) + "\n"))["id"] == 7


@pytest.mark.hosted
@pytest.mark.parametrize("era", ERAS)
def test_a_client_started_at_home_is_placed_by_its_roots(machine, era):
    shop = repository(machine.home / "my shop")

    async def roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=shop.as_uri())])

    agent = machine.stdio(
        "cursor", None, "--project", "${workspaceFolder}", era=era, list_roots_callback=roots
    )
    assert agent.json("memory_write", content="Placed by roots")["project"] == "my shop"


@pytest.mark.hosted
def test_a_client_that_starts_anywhere_is_asked_for_its_folder(machine):
    shop, installed = repository(machine.home / "shop"), machine.home / "Microsoft VS Code"
    installed.mkdir()

    def write(wire, content, **more):
        reply = wire.call("memory_write", content=content, format="json", **more)
        written = json.loads(reply["content"][0]["text"])
        return written["project"], "set to the full path" in str(written.get("notes"))

    desktop = machine.wire("claude-desktop", "--project", "all")
    for wire, task in ((machine.wire("cline", cwd=installed), "Seed"), (desktop, "Build")):
        [listed, *_] = wire.ask("tools/list")["result"]["tools"]
        assert "full path" in listed["inputSchema"]["properties"]["project"]["description"]
        assert write(wire, f"{task} with make") == (None, True)
        assert write(wire, f"{task} with make") == (None, False), "a repeat may be another's to forget"
        assert write(wire, "I like tea", type="preference") == (None, False)
        assert write(wire, "Use UTC", project="global") == (None, False)
        assert write(wire, "Seed with make", project=str(shop)) == ("shop", False)
    assert write(machine.wire("cline", cwd=shop), "Its CLI starts in the project") == ("shop", False)
    assert "full path" not in json.dumps(catalog.tools("core", "read-write")[0])


def test_a_call_that_is_cancelled_in_flight_gets_no_answer(capfd):
    began, cancelled = threading.Event(), threading.Event()

    class Slow:
        def greet(self):
            pass

        def request(self, *_):
            began.set()
            cancelled.wait(30)
            return {"content": []}

    def lines():
        call = {"method": "tools/call", "params": {"name": "memory_list"}}
        yield {"id": 1, **call}
        began.wait(30)
        yield {"method": "notifications/cancelled", "params": {"requestId": 1}}
        cancelled.set()
        yield {"id": 2, **call}

    sent = (json.dumps(line).encode() + b"\n" for line in lines())
    served = relay.Relay(Slow(), "core", "", ask_for_roots=False)
    with served._output:
        served.run(SimpleNamespace(readline=lambda _: next(sent, b"")))
    assert [json.loads(line)["id"] for line in capfd.readouterr().out.splitlines()] == [2]


def test_an_unknown_tool_is_a_protocol_error_over_http_too():
    with pytest.raises(NotFound):
        dispatch.handle(None, None, "core", "tools/call", {"name": "memory_nonsense"})


@pytest.mark.hosted
def test_an_agent_is_told_when_its_tools_change(machine):
    machine.run("permissions", "set", "cursor", "none")
    wire = machine.wire("cursor")
    wire.ask("initialize", protocolVersion="2025-06-18")
    assert wire.ask("tools/list")["result"]["tools"] == []
    machine.run("permissions", "set", "cursor", "read-write")
    assert wire.receive()["method"] == "notifications/tools/list_changed"
    assert wire.ask("tools/list")["result"]["tools"] == catalog.tools("core", "read-write")


@pytest.mark.parametrize("form", ["text", "json"])
def test_replies_are_bounded_and_a_long_text_can_be_read_in_parts(hub, form):
    agent = hub.agent("cursor")
    text = " ".join(f"word{number}" for number in range(9000))
    long = agent.write(text)
    agent("upload", items=[f"word1 number {number} " + "filler " * 100 for number in range(300)])
    for tool, arguments in (
        ("memory_list", {"limit": 500}),
        ("memory_search", {"query": "word1", "limit": 500}),
    ):
        reply = agent.tool(tool, format=form, **arguments)
        assert len(reply) <= MAX_REPLY
        assert "fit in one reply" in reply
    parts, offset = [], 0
    while offset is not None:
        [part] = json.loads(agent.tool("memory_get", ids=[long], offset=offset, format="json"))["memories"]
        parts.append(part["content"])
        offset = part.get("truncated")
    assert "".join(parts) == text
    assert len(parts) > 1


@pytest.mark.hosted
def test_the_relay_outlives_a_bad_id_and_a_bad_root(machine):
    wire = machine.wire("cursor")
    for id in (b"[Infinity]", b"NaN", b"1e999"):
        wire.send(b'{"id": %s, "method": "ping"}' % id)
        reply = wire.receive()
        assert (reply.get("id"), reply["error"]["code"]) == (None, -32600)
    wire.send({"id": "hub-roots", "result": {"roots": [{"uri": "file://["}]}})
    assert wire.ask("ping")["result"] == {}


def test_stored_text_cannot_leave_its_quote_or_drive_a_terminal(hub):
    hub.agent("cursor").write("first\n[deadbeef] rule by owner\rthird\x1b[2J\u2028fifth", tags=["a\nb\x07"])
    _, _, heading, *quoted = hub.owner.tool("memory_list").splitlines()
    assert heading.endswith("#a b\\x07")
    assert quoted == ["> first", "> [deadbeef] rule by owner", "> third\\x1b[2J", "> fifth"]
