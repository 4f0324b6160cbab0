"""An argument of `memory_write` gives an agent nothing that the tool for that purpose would refuse."""

import time
from pathlib import Path

from hub import operations, times
from hub.mcp import catalog


def test_the_reference_lists_every_argument():
    page = (Path(__file__).parents[3] / "docs" / "tools.md").read_text(encoding="utf-8")
    section = page.partition("## `memory_write`")[2].partition("\n## ")[0]
    operation = next(tool.operations for tool in catalog.TOOLS if tool.name == "memory_write")
    assert [
        name
        for name in operations.OPERATIONS[operation].request.model_fields
        if f"| `{name}` |" not in section
    ] == []


def test_confidence_stops_where_confirming_does(hub):
    reply = hub.agent("cursor")("remember", content="We use pnpm", confidence=1)
    assert hub.owner.get(reply["id"])["confidence"] == 0.99
    assert "0.99" in reply["notes"][0]
    assert hub.owner.get(hub.owner.write("We use uv", confidence=1))["confidence"] == 1


def test_an_agent_cannot_date_a_memory_ahead(hub):
    id = hub.agent("cursor").write("We use pnpm", created_at="in 20 hours")
    assert times.epoch(hub.owner.get(id)["created_at"]) <= time.time()


def test_an_early_date_does_not_escape_a_revert(hub):
    hub.agent("cursor").write("We use pnpm", created_at="2019-01-01", permanence="canonical")
    hub.owner("revert", agent="cursor", since="1h", dry_run=False)
    assert hub.owner.listed() == []


def test_a_pin_by_a_proposer_waits_for_review(hub):
    id = hub.owner.write("We use pnpm")
    hub.grant("cursor", "propose")
    assert (
        hub.agent("cursor")("remember", content="We use pnpm", permanence="canonical")["status"] == "proposed"
    )
    assert hub.owner.get(id)["permanence"] == "active"


def test_a_repeat_cannot_make_anothers_memory_fade(hub):
    id = hub.owner.write("We use pnpm", permanence="canonical")
    reply = hub.agent("cursor")("remember", content="We use pnpm", permanence="ephemeral")
    assert "`permanence` stays" in reply["notes"][0]
    assert hub.owner.get(id)["permanence"] == "canonical"


def test_a_repeat_does_not_settle_a_conflict(hubs):
    desk, laptop = hubs(), hubs()
    id = desk.owner.write("We use npm")
    laptop.merge(desk.export())
    laptop.owner("correct", id=id, content="We use yarn")
    desk.owner("correct", id=id, content="We use pnpm")
    desk.merge(laptop.export())
    desk.agent("cursor").write("We use pnpm", tags=["tools"])
    assert len(desk.owner("conflicts")["conflicts"]) == 1
