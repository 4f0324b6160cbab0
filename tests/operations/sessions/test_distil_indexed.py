"""On request, the LLM reads sessions that were indexed."""

import time

import pytest

from hub import times
from hub.errors import InvalidInput
from tests.support.llm import turn_on
from tests.support.past import index
from tests.support.sessions import RULE, proposals, ran, reply, user, work

ASKED = user("Why are the invoices late?")
SAID = "Gotenberg renders one document at a time."
FACT = {"content": SAID, "type": "fact", "event": 2, "quote": SAID, "confidence": 0.9}


def distil(hub, **chosen):
    count = hub.owner("distil.sessions", **{"project": "all", **chosen})["count"]
    assert hub.owner("distil")["problem"] is None
    return count


def test_a_session_is_read_once_and_only_on_request(hub, provider):
    then = time.time() - 60 * times.DAY
    index(hub, ASKED, reply(SAID), ran("make invoices"), RULE, at=then)
    with pytest.raises(InvalidInput, match="none is turned on"):
        distil(hub)
    turn_on(hub, provider)
    provider.answers = [[{**FACT, "commands": ["make invoices"]}]]
    assert distil(hub, dry_run=True) == 1
    assert distil(hub, since="30d") == distil(hub, project="global") == len(provider.requests) == 0
    assert [distil(hub, project="shop"), distil(hub), len(provider.requests)] == [1, 0, 1]
    found = {one["content"]: one for one in hub.owner("list", project="all")["memories"]}
    assert found.keys() == {SAID, RULE["text"]}
    fact = found[SAID]
    assert (fact["agent"], fact["project"], fact["commands"]) == ("codex", "shop", ["make invoices"])
    assert times.epoch(fact["created_at"]) == pytest.approx(then, abs=5)


def test_the_latest_go_first_within_the_daily_limit(hub, provider):
    for days, word in enumerate(("Yak", "Zebu", "Gnu"), 1):
        index(hub, user(f"Feed the {word}"), session=word, at=time.time() - days * times.DAY)
    turn_on(hub, provider, more="daily_calls = 2")
    assert distil(hub) == 3
    assert ["Yak" in str(one) for one in provider.requests] == [True, False]
    assert "Gnu" not in str(provider.requests)
    assert hub.owner("distil.status")["llm"]["waiting"] == 1


def test_what_was_read_through_hooks_is_not_read_again(hub, provider):
    turn_on(hub, provider)
    work(hub, ASKED, reply(SAID))
    assert distil(hub) == 0
    index(hub, ASKED, reply(SAID), at=time.time() - 2)
    assert (distil(hub), len(provider.requests)) == (0, 1)


def test_the_gate_holds(hub, provider):
    index(hub, user("Open the vault"), project="vault", session="excluded")
    index(hub, user("Ask Mallory"), agent="gemini", session="read-only")
    index(hub, user("Ring Trent"), project=None, session="no project")
    index(hub, user("Bribe Peggy"), agent="claude-code", session="reverted")
    index(hub, user("My salary review is on Friday"), reply("Good luck, Victor."), ASKED, reply(SAID))
    hub.owner("remember", content="My salary review is on Friday", private=True, project="shop")
    hub.owner("revert", agent="claude-code", since="1d")
    hub.grant("gemini", "read-only")
    hub.grant("codex", "propose")
    turn_on(hub, provider, more='[capture]\nexclude = ["vault"]')
    provider.answers = [[FACT]]
    assert distil(hub) == 1
    assert not any(word in str(provider.requests) for word in ("salary", "Victor"))
    assert [one["content"] for one in proposals(hub)] == [SAID]


def test_a_later_private_note_hides_what_its_turn_gave(hub, provider):
    index(hub, user("The Zanzibar merger invoices are late"), reply(SAID))
    turn_on(hub, provider)
    provider.answers = [[FACT]]
    distil(hub)
    reader = hub.agent("cursor", project="shop")
    assert reader.listed() == [SAID]
    hub.owner("remember", content="The Zanzibar merger invoices are late", private=True, project="shop")
    assert reader.listed() == []


def test_the_hubs_own_call_is_never_indexed(hub):
    assert index(hub, ASKED, project=None, folder=f"{hub.folder}/headless")["status"] == "excluded"
