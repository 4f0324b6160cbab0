"""Each operation declares its reply. The sessions in `tests/support/inside.py` hold real replies to that."""

import subprocess
import sys
from typing import get_args, is_typeddict

import pytest

from docs import calls
from hub import operations, render, replies
from hub.mcp import catalog
from tests.support.machine import repository
from tests.support.shapes import fields, misfits


def is_a(shape, base):
    return fields(base).items() <= fields(shape).items() and base.__required_keys__ <= shape.__required_keys__


def test_every_operation_declares_its_reply():
    for name, operation in operations.OPERATIONS.items():
        for shape in get_args(operation.reply) or [operation.reply]:
            assert is_typeddict(shape) and is_a(shape, replies.Reply), name
            assert getattr(replies, shape.__name__) is shape, name


def test_the_replies_that_commands_and_the_dashboard_read(hub, scratch):
    owner, agent = hub.as_owner(repository(scratch / "shop")), hub.agent("cursor")
    hub.grant("cursor", "propose")
    agent.write("Deploys are on Fridays")
    ids = [
        owner.write(text, entity="Shop") for text in ("The shop runs on Django", "the shop runs on Django.")
    ]
    owner("link", links=[{"from": ids[0], "to": ids[1], "relation": "contradicts"}])
    owner("token.create", agent="cursor", expires="1d")
    assert {"proposal", "contradiction", "cleanup"} <= {one["kind"] for one in owner("inbox")["items"]}
    assert owner("graph.recent")["links"] and owner("log")["events"]
    assert owner("import.screen", text="Write to ada@lovelace.dev")["text"]
    assert owner("import.transcript", items=[{}], origin="a file")["results"][0]["status"] == "failed"
    assert owner("import.records", items=["Tests run in CI"], origin="a file", dry_run=True)["results"]
    assert owner("permissions.apply", replace=True, dry_run=True)["removed"]
    assert owner("projects.here")["project"] == "shop"
    for name in ("agents", "clock", "integrity", "status", "backup.list", "token.list", "ui.sign_out"):
        assert owner(name)
    assert owner("token.revoke", target="cursor")["tokens"]
    hub.hub.describe_server = lambda: {"url": "http://127.0.0.1:7391"}
    assert owner("ui.link")["url"]


def test_each_renderer_takes_the_reply_of_its_operation():
    names = {*render.RENDERERS, *(resource.operation for resource in catalog.RESOURCES)}
    for tool in catalog.TOOLS:
        names.update([tool.operations] if isinstance(tool.operations, str) else tool.operations.values())
    for name in names:
        taken = fields(render.RENDERERS.get(name, render.writes.written))["result"]
        assert is_a(operations.OPERATIONS[name].reply, taken), name


def test_the_stub_of_calls_is_current():
    assert calls.FILE.read_text(encoding="utf-8") == calls.stub(), "Run `python -m docs.generate`."


def test_thin_clients_load_no_shape():
    code = "import sys, hub.mcp.relay, hub.cli.commands as c; c.load(hub.cli.MODULES); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout
    assert "hub.render" in loaded and "hub.replies." not in loaded


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ({"id": "a", "status": "created", "project": None, "ids": ("a",)}, []),
        ({"status": "created"}, [".id is missing"]),
        ({"id": "a", "status": "created", "colour": "red"}, [".colour is not declared"]),
        ({"id": None, "status": "created", "project": 1}, [".id is NoneType", ".project is int"]),
        ({"id": "a", "status": "created", "redacted": {"email": True}}, [".redacted[] is bool"]),
        ({"id": "a", "status": "created", "related": ["b"]}, [".related[] is str"]),
    ],
)
def test_what_counts_as_a_misfit(reply, expected):
    assert list(misfits(reply, replies.Written, "")) == expected
