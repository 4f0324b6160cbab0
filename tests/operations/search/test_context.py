"""Packing memories into a token budget."""

import random

import pytest

from hub.operations.search.context import tokens

WORDS = [
    "queue",
    "cache",
    "deploy",
    "invoice",
    "Ünïcode",
    "数据库",
    "src/db/pool.py",
    "retry_after",
    "0x7f3a",
    "timeout",
    "schema",
    "webhook",
]


@pytest.fixture
def crowded(hub):
    chance = random.Random(5)
    notes = [
        " ".join(chance.choices(WORDS, k=chance.choice([4, 12, 600]))) + f" n{number}"
        for number in range(300)
    ]
    hub.owner("upload", project="shop", items=[{"content": note, "type": "decision"} for note in notes])
    hub.owner.write("Answer in British English", type="guideline", project="global")
    hub.owner.write("The queue at the bakery is long", project="global")
    return hub


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("query", ["", "queue timeout"])
def test_the_budget_is_never_exceeded(crowded, query, form):
    for budget in (50, 120, 500, 2000):
        reply = crowded.agent("cursor").tool("memory_context", query=query, token_budget=budget, format=form)
        assert len(reply) / 4 <= tokens(reply) <= budget
    assert tokens(reply) > 1500


def test_the_project_comes_first_and_guidelines_keep_their_slots(crowded):
    result = crowded.agent("cursor")("context", query="queue", project="shop", token_budget=400)
    contents = [memory["content"] for memory in result["memories"]]
    assert result["memories"][0]["project"] == "shop"
    assert contents[-1] == "Answer in British English"
    assert set(contents) <= set(crowded.owner.listed())
    assert result["omitted"] == 302 - len(contents)
    assert "more exist" in crowded.agent("cursor").tool("memory_context", project="shop")


def test_near_duplicates_appear_once_and_differing_facts_both_do(hub):
    for text in ("We deploy the shop from the main branch", "Always deploy the shop from the main branch!"):
        hub.owner.write(text)
    for text in ("Staging deploys wait 5 minutes", "Staging deploys wait 10 minutes"):
        hub.owner.write(text)
    assert len(hub.owner("context", query="deploy")["memories"]) == 3


def test_a_briefing_starts_with_what_is_pinned(hub):
    pinned = hub.owner.write("The shop sells tea", permanence="canonical")
    hub.owner.write("We chose Stripe", type="decision")
    assert hub.owner("context")["memories"][0]["id"] == pinned
