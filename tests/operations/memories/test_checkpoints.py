"""Handoffs: saved by an agent, or drafted from its events."""

import json

import pytest

from hub.mcp import catalog
from hub.operations.search.context import tokens
from tests.support.hooks import edit, failure, prompt, send, shell, start, stop
from tests.support.machine import git, repository

HANDOFF = {
    "goal": "Move to Stripe",
    "done": ["Webhooks, signed"],
    "next": ["Refunds"],
    "blockers": ["No key"],
}


@pytest.fixture
def shop(scratch):
    return repository(scratch / "shop")


def work(hub, shop, session="s1"):
    send(
        hub,
        "claude-code",
        prompt(shop, "Hi", session),
        prompt(shop, "Add coupons to the cart", session),
        failure(shop, "make lint", "error: unused name", session),
        edit(shop, "src/cart.py", session),
        shell(shop, "make lint", "ok", session),
        failure(shop, "make test", "Running\nKeyError: 'coupon'", session),
        stop(shop, "The form is in. Next: validate the codes.", session),
    )


def latest(session):
    return session("checkpoint")["checkpoints"]


def test_both_tools_save_a_handoff_that_another_tool_starts_with(hub, shop):
    [write] = [tool for tool in catalog.tools("core", "read-write") if tool["name"] == "memory_write"]
    assert "checkpoint" in write["inputSchema"]["properties"]["type"]["enum"]
    agent, data = hub.agent("claude-code", shop), {**HANDOFF, "files": [str(shop / "pay.py")]}
    assert "Saved" in agent.tool(
        "memory_write", content="Move to Stripe", type="checkpoint", data=json.dumps(data)
    )
    assert "reinforced" in agent.tool("memory_checkpoint", **data)
    expected = "Move to Stripe\n> Done: Webhooks, signed\n> Next: Refunds\n> Blocker: No key\n> Files: pay.py"
    for text in (send(hub, "codex", start(shop)), hub.agent("gemini", shop).tool("memory_context")):
        assert "checkpoint by claude-code" in text
        assert expected in text


def test_only_the_last_is_offered_and_none_is_recalled(hub, shop, scratch):
    agent = hub.agent("codex", shop)
    for goal in ("Stripe refunds", "Stripe webhooks", "Stripe refunds"):
        agent("checkpoint.save", goal=goal)
    assert [one["goal"] for one in agent("context")["checkpoints"]] == ["Stripe refunds"]
    assert agent.found("Stripe") == agent.listed() == agent("context", query="Stripe")["memories"] == []
    assert len(agent.listed(type="checkpoint")) == 3
    assert latest(hub.agent("codex", repository(scratch / "blog"))) == []
    assert agent("remember", content="Stripe refunds")["status"] == "created"


def test_a_malformed_handoff_is_refused(hub):
    def error(**data):
        return hub.owner.error("remember", content="Stripe", type="checkpoint", data=data)

    assert "only goal, done" in error(todo=["Refunds"])
    assert "`next`" in error(next=[{"step": 1}])
    assert "`goal` is required" in hub.owner.error("checkpoint.save", next="Refunds")


def test_a_long_handoff_keeps_to_the_budget_and_keeps_what_is_next(hub, shop):
    agent = hub.agent("codex", shop)
    agent(
        "checkpoint.save", goal="Stripe", done=[f"Step {n} " * 40 for n in range(50)], next="Refunds, in full"
    )
    for form in ("text", "json"):
        for budget in (50, 120, 400, 2000):
            reply = agent.tool("memory_context", token_budget=budget, format=form)
            assert tokens(reply) <= budget
            assert budget < 400 or ("Refunds, in full" in reply and "left" in reply)


def test_one_is_drafted_when_the_agent_left_none(hub, shop):
    work(hub, shop)
    [draft] = latest(hub.agent("codex", shop))
    assert {name: draft[name] for name in ("drafted", "goal", "done", "next", "blockers", "files")} == {
        "drafted": True,
        "goal": "Add coupons to the cart",
        "done": ["Last reply: The form is in."],
        "next": ["validate the codes."],
        "blockers": ["`make test` failed: KeyError: 'coupon'"],
        "files": ["src/cart.py"],
    }
    send(hub, "gemini", prompt(shop, "What time is it?", "chat"), stop(shop, "Noon.", "chat"))
    assert "drafted from a session of claude-code" in send(hub, "codex", start(shop, "s2"))
    assert "coupons" not in send(hub, "claude-code", start(shop, source="resume"))
    assert "coupons" in send(hub, "claude-code", start(shop, source="compact"))


def test_a_slight_session_does_not_replace_a_real_one(hub, shop):
    work(hub, shop)
    for name in "abcdef":
        send(hub, "gemini", prompt(shop, "Which branch is this?", name), shell(shop, "git status", "", name))
    send(hub, "gemini", prompt(shop, "Correct that one typo", "g"), edit(shop, "README.md", "g"))
    assert [one["goal"] for one in latest(hub.agent("codex", shop))] == ["Add coupons to the cart"]
    hub.agent("codex", shop)("checkpoint.save", goal="Stripe")
    send(hub, "gemini", prompt(shop, "Which branch is this?", "h"), shell(shop, "git status", "", "h"))
    assert [one["goal"] for one in latest(hub.agent("codex", shop))] == ["Stripe"]


def test_a_session_with_nothing_to_tell_leaves_no_draft(hub, shop):
    send(hub, "claude-code", shell(shop, "cat README.md", "# Shop", "s1"))
    assert latest(hub.agent("cursor", shop)) == []


def test_a_branch_gets_only_its_own_handoffs(hub, shop):
    def goals_on(*branch):
        git(shop, "checkout", "-q", *branch)
        return [one["goal"] for one in latest(hub.agent("codex", shop))]

    assert goals_on("-b", "trunk") == []
    hub.agent("codex", shop)("checkpoint.save", goal="Stripe")
    send(hub, "claude-code", prompt(shop, "Add gift cards to the cart"), shell(shop, "git status"))
    assert goals_on("-b", "cards") == []
    send(hub, "claude-code", *(edit(shop, f"{name}.py") for name in "abc"), stop(shop, "Done."))
    for number in range(12):
        hub.agent("codex", shop)("checkpoint.save", goal=f"Step {number}")
    assert goals_on("trunk") == ["Stripe"]
    assert "Step" not in send(hub, "codex", start(shop, "s2"))
    assert goals_on("--detach") == []
    assert [one["goal"] for one in hub.owner("checkpoint", project="shop")["checkpoints"]] == ["Step 11"]
    assert goals_on("cards") == ["Step 11"]


def test_a_turn_that_makes_a_branch_is_drafted_there_with_its_request(hub, shop):
    send(hub, "claude-code", prompt(shop, "Add gift cards to the cart"), shell(shop, "git status"))
    git(shop, "checkout", "-q", "-b", "cards")
    send(hub, "claude-code", edit(shop, "cards.py"), stop(shop, "Done."))
    [draft] = latest(hub.agent("codex", shop))
    assert (draft["goal"], draft["branch"]) == ("Add gift cards to the cart", "cards")
    git(shop, "checkout", "-q", "-")
    assert latest(hub.agent("codex", shop)) == []


def test_a_draft_never_hides_a_saved_one(hub, shop):
    work(hub, shop)
    agent = hub.agent("claude-code", shop)
    agent("checkpoint.save", **HANDOFF)
    send(hub, "claude-code", shell(shop, "git status"), stop(shop, "Saved."))
    assert [one["drafted"] for one in latest(agent)] == [False]
    work(hub, shop, "s2")
    assert [one["drafted"] for one in latest(agent)] == [False, True]


@pytest.mark.parametrize(
    ("agent", "level", "where"),
    [
        ("claude-code", "propose", {}),
        ("codex", "none", {"project": "shop"}),
        ("codex", "none", {"domain": "hr"}),
    ],
)
def test_a_draft_shows_only_what_could_have_been_saved_for_the_reader(hub, shop, agent, level, where):
    hub.as_owner(shop).write("We sell tea")
    work(hub, shop)
    assert latest(hub.agent("codex", shop))
    hub.grant(agent, level, **where)
    assert latest(hub.agent("codex", shop)) == []
    assert "coupons" not in send(hub, "codex", start(shop, "s2"))
    assert latest(hub.agent("claude-code", shop))


@pytest.mark.hosted
def test_the_command_line(machine):
    shop = repository(machine.home / "shop")
    assert "No checkpoint in project shop" in machine.run("checkpoint", cwd=shop)
    assert "needs a goal" in machine.error("checkpoint", "--next", "Refunds", cwd=shop)
    machine.run("checkpoint", "Move to Stripe", "--next", "Refunds", "--next", "Tax", cwd=shop)
    for command in ("checkpoint", "context"):
        assert "> Next: Refunds\n> Next: Tax" in machine.run(command, cwd=shop)
