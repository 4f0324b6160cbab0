"""An agent that works long and saves nothing is reminded, once."""

import pytest

from tests.support.hooks import claude, edit, prompt, send, shell, stop
from tests.support.machine import repository


@pytest.fixture
def shop(scratch):
    return repository(scratch / "shop")


def reminded(hub, shop, steps, session="s1"):
    """The numbers of the steps that brought a reminder."""
    events = (
        edit(shop, f"{n}.py", session) if n % 2 else shell(shop, f"make {n}", "", session) for n in steps
    )
    return [
        n for n, one in zip(steps, events, strict=True) if "memory_write" in send(hub, "claude-code", one)
    ]


def test_it_comes_once_even_across_a_compaction(hub, shop):
    send(hub, "claude-code", prompt(shop, "Never deploy on Fridays."), stop(shop, "Noted."))
    assert hub.owner("distil") and hub.owner.listed(project="all")
    assert reminded(hub, shop, range(1, 33)) == [30]
    send(hub, "claude-code", claude("SessionStart", shop, source="compact"))
    assert reminded(hub, shop, range(33, 35)) == reminded(hub, shop, range(1, 3), "s2") == []


@pytest.mark.parametrize("level", ["read-write", "propose"])
def test_an_agent_that_has_saved_is_left_alone(hub, shop, level):
    hub.grant("claude-code", level)
    assert reminded(hub, shop, range(1, 4)) == []
    hub.agent("claude-code", shop)("remember", content="The seed script needs Redis")
    assert reminded(hub, shop, range(4, 40)) == []


def test_an_agent_that_cannot_save_is_left_alone(hub, shop):
    assert reminded(hub, shop, range(1, 30)) == []
    hub.grant("claude-code", "read-only")
    assert reminded(hub, shop, range(30, 32)) == []
