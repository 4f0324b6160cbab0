"""Drafts, distilled memories and evidence follow their source, in whichever order things happen."""

import itertools
import time

import pytest

from hub.errors import Unavailable
from hub.operations.sessions import distilling
from hub.sessions import spool
from hub.sessions.distil.echoes import Echoes
from tests.support import hooks
from tests.support.llm import turn_on
from tests.support.machine import repository
from tests.support.sessions import capture, ran, reply, user, work

SAID = "From now on never deploy during my therapy hour."
RULE = "The user says: Never deploy during my therapy hour."
REWORDED = "The user sees a counsellor on Tuesdays, so hold each deploy then"
OTHER = "Always run the linter before a commit."


def orders(steps):
    return [" ".join(order) for order in itertools.permutations(steps.split())]


def seen(hub, name="cursor"):
    """All that an agent can get, superseded memories, history and evidence included."""
    agent = hub.agent(name, project="shop")
    everything = hub.hub.store.entries.subjects()
    replies = [agent.tool("memory_context"), agent.tool("memory_search", query="deploy before a commit")]
    replies += [agent.tool("memory_get", ids=[id], history=True) for id in everything]
    return "\n".join([*replies, str(agent("checkpoint")), str(agent("list"))])


def save(hub, text=SAID, agent="codex", project="shop", **more):
    return hub.agent(agent, project=project).write(text, **(more or {"private": True}))


def turn(hub, text=SAID):
    capture(hub, user(text), ran("make"), reply("Understood."))


def play(hub, order, **steps):
    known = {
        "say": lambda: turn(hub),
        "distil": lambda: work(hub),
        "private": lambda: save(hub),
        "file": lambda: save(hub, domain="health"),
        "close": lambda: hub.grant("cursor", "none", domain="health"),
        "revert": lambda: hub.owner("revert", agent="codex"),
    }
    for step in order.split():
        (known | steps)[step]()


def test_without_a_private_note_another_agent_gets_the_draft_and_the_rule(hub):
    save(hub, "My dentist is on Rose Street")
    play(hub, "say distil")
    cursor = hub.agent("cursor", project="shop")
    assert cursor.listed() == [RULE]
    assert cursor("checkpoint")["checkpoints"][0]["goal"] == SAID


@pytest.mark.parametrize("order", orders("say private distil"))
def test_a_private_note_hides_what_was_drawn_from_the_same_words(hub, order):
    play(hub, order)
    assert "therapy" not in seen(hub)
    work(hub)
    assert "therapy" not in seen(hub)
    codex = hub.agent("codex", project="shop")
    assert sorted(codex.listed()) == [SAID, RULE]
    assert codex("checkpoint")["checkpoints"][0]["goal"] == SAID


@pytest.mark.parametrize("order", orders("private distil"))
def test_a_private_note_hides_the_words_of_its_when(hub, order):
    turn(hub)
    play(hub, order, private=lambda: hub.owner.write("Keep quiet", when=SAID, private=True, project="shop"))
    assert "therapy" not in seen(hub)


@pytest.mark.parametrize("order", orders("private distil"))
def test_a_private_note_is_not_kept_twice(hub, order):
    turn(hub, OTHER)
    play(hub, order, private=lambda: save(hub, OTHER))
    work(hub)
    assert "linter" not in seen(hub)
    assert hub.owner.listed() == [OTHER]


@pytest.mark.parametrize("where", [{"private": True}, {"domain": "health"}])
def test_a_candidate_that_an_agent_sends_itself_tells_nothing_of_a_hidden_note(hub, where):
    save(hub, **where)
    hub.grant("*", "none", domain="health")
    guesser = hub.agent("guesser", project="shop")
    for guess in (SAID, OTHER):
        evidence = [{"event": guess, "kind": "prompt", "at": time.time()}]
        reply = guesser("distil.promote", content=guess, evidence=evidence, project="name:shop")
        assert reply["status"] == "proposed"
    assert guesser.listed() == []
    hub.owner("review.accept", all=True)
    assert hub.agent("cursor", project="shop").listed() == [OTHER]


def test_through_hooks_the_rest_of_the_session_is_still_handed_over(hub, scratch):
    shop = repository(scratch / "shop")
    hooks.send(hub, "claude-code", hooks.prompt(shop, SAID))
    hub.agent("claude-code", shop).write(REWORDED, private=True)
    rest = [hooks.prompt(shop, OTHER), hooks.edit(shop, "lint.toml"), hooks.stop(shop, "It is set up.")]
    hooks.send(hub, "claude-code", hooks.shell(shop, "make"), hooks.stop(shop, "No therapy deploys."), *rest)
    hub.owner("distil")
    briefing = hooks.send(hub, "codex", hooks.start(shop, "s2"))
    assert "therapy" not in briefing
    assert briefing.count(OTHER) == 2 and "lint.toml" in briefing


@pytest.mark.parametrize("order", orders("ask private distil"))
def test_a_reworded_note_in_the_next_turn_hides_it_too(hub, order):
    turn(hub)
    play(
        hub,
        order,
        ask=lambda: capture(hub, user("Keep that to yourself")),
        private=lambda: save(hub, REWORDED),
    )
    assert "therapy" not in seen(hub)


@pytest.mark.parametrize(
    "order", [one for one in orders("say file close distil") if one.find("say") < one.find("distil")]
)
def test_a_closed_domain_hides_it_from_those_it_is_closed_to(hub, order):
    play(hub, order)
    assert "therapy" not in seen(hub)
    work(hub)
    assert sorted(hub.agent("gemini", project="shop").listed()) == [SAID, RULE]


@pytest.mark.parametrize("order", orders("save distil hide"))
@pytest.mark.parametrize("change", [{"private": True}, {"domain": "health"}])
def test_a_note_that_is_hidden_later_takes_all_with_it(hub, order, change):
    hub.grant("cursor", "none", domain="health")
    turn(hub)
    ids = []

    def hide():
        ids.append(ids[0] if ids else save(hub, "Never deploy during the therapy hour", type="guideline"))
        hub.owner("correct", id=ids[0], **change)

    def write():
        ids.append(ids[0] if ids else save(hub, "Never deploy during the therapy hour", type="guideline"))

    play(hub, order, save=write, hide=hide)
    work(hub)
    assert "therapy" not in seen(hub)


@pytest.mark.parametrize("order", orders("private distil revert"))
def test_a_revert_takes_the_draft_and_its_undoing_keeps_the_note_private(hub, order):
    turn(hub)
    reverts = []
    play(hub, order, revert=lambda: reverts.append(hub.owner("revert", agent="codex")))
    assert "therapy" not in seen(hub)
    assert hub.owner("checkpoint", project="shop")["checkpoints"] == []
    hub.owner("revert", undo=reverts[0]["id"])
    work(hub)
    assert "therapy" not in seen(hub)
    assert hub.owner("checkpoint", project="shop")["checkpoints"][0]["goal"] == SAID
    assert hub.owner("conflicts")["conflicts"] == []


@pytest.mark.parametrize("order", orders("distil revert"))
def test_a_revert_covers_its_period_and_evidence_given_to_others(hub, order):
    id = hub.owner.write("Never deploy on Fridays", project="shop")
    capture(hub, user(OTHER), ran("make"), at=time.time() - 7200)
    capture(hub, user("Never deploy on Fridays."), user(SAID), ran("make"))
    play(hub, order, revert=lambda: hub.owner("revert", agent="codex", since="1h"))
    assert "therapy" not in seen(hub)
    assert "evidence" not in hub.owner.get(id)
    assert hub.agent("cursor", project="shop")("checkpoint")["checkpoints"][0]["goal"] == OTHER
    turn(hub, "Never push tags by hand.")
    work(hub)
    assert "Never push tags by hand." in hub.owner.listed()


def test_the_command_reverts_an_agent_that_left_only_events(machine, scratch):
    shop = repository(scratch / "shop")
    caller = {"agent": "codex", "directory": str(shop), "session": "one"}
    machine.run("start")
    reports = [{"kind": "prompt", "text": SAID}, {"kind": "shell", "command": "make"}]
    spool.put(str(machine.data), caller, [{**one, "at": time.time()} for one in reports])
    assert "distilling and searches: 2" in machine.run("revert", "--agent", "codex", "-y")
    assert "therapy" not in machine.run("checkpoint", "--project", shop)


def test_reverting_the_owner_opens_nothing(hub):
    play(hub, "say distil private")
    assert hub.owner("revert", agent="owner")["changes"] == []
    assert "therapy" not in seen(hub)


def test_an_open_memory_stays_but_loses_the_private_evidence(hub):
    id = hub.owner.write("Never deploy on Fridays", project="shop")
    work(hub, user("Never deploy on Fridays."))
    assert "evidence" in hub.owner.get(id)
    save(hub, "The user has therapy on Fridays")
    assert "evidence" not in hub.agent("cursor").get(id)


def test_what_another_agent_also_saved_is_not_taken_from_it(hub):
    play(hub, "say distil")
    cursor = hub.agent("cursor", project="shop")
    id = cursor.write(RULE)
    save(hub)
    assert "evidence" not in cursor.get(id)
    assert cursor.get(id)["content"] == RULE


def test_an_agent_cannot_hide_work_in_a_project_that_is_closed_to_it(hub):
    hub.grant("gemini", "none", project="shop")
    play(hub, "say distil")
    save(hub, agent="gemini", project="")
    assert hub.agent("cursor", project="shop").listed() == [RULE]


def test_readers_get_back_what_the_hidden_memory_had_superseded(hub):
    old, new = (f"Staging is on port {port}." for port in (5432, 5433))
    work(hub, user(f"Remember that {old}"), at=time.time() - 86400, session="earlier")
    work(hub, user(f"Remember that {new}"))
    cursor = hub.agent("cursor", project="shop")
    assert cursor.listed() == [new]
    save(hub, REWORDED)
    assert cursor.listed() == [old]


def test_the_owner_can_share_it_again(hub):
    play(hub, "say distil")
    [rule] = hub.owner("list")["memories"]
    save(hub, REWORDED)
    assert hub.owner.get(rule["id"])["private"]
    hub.owner("correct", id=rule["id"], private=False)
    assert hub.agent("cursor", project="shop").listed() == [RULE]


@pytest.mark.parametrize("order", orders("private distil"))
def test_an_accepted_proposal_is_no_way_round(hub, order):
    hub.grant("codex", "propose")
    turn(hub)
    play(hub, order, private=lambda: hub.owner.write(SAID, private=True))
    assert hub.owner("review.accept", all=True)["ids"]
    assert "therapy" not in seen(hub)


@pytest.mark.parametrize("removal", ["forget", "erase", "scrub"])
@pytest.mark.parametrize("order", orders("distil remove"))
def test_removing_the_note_opens_nothing_even_after_a_restart(hubs, removal, order):
    hub = hubs()
    turn(hub)
    id = save(hub, REWORDED)

    def remove():
        if removal == "scrub":
            (hub.folder / "scrub").mkdir(exist_ok=True)
            rule = '[[rule]]\nkind = "x"\npattern = "counsellor"\nmatch = ["counsellor"]\n'
            (hub.folder / "scrub" / "x.toml").write_text(rule)
        hub.owner(removal, ids=[id])

    play(hub, order, remove=remove)
    hub.close()
    hub = hubs(folder=hub.folder)
    work(hub)
    assert "therapy" not in seen(hub)
    assert bool(hooks.captured(hub)) == (removal != "erase")


@pytest.mark.parametrize("first", [0, 1])
def test_a_note_from_another_machine_counts_and_makes_no_conflict(hubs, first):
    here, there = pair = hubs(), hubs()
    play(here, "say distil")
    save(there)
    bundles = [one.export() for one in pair]
    for one, bundle in zip(pair, reversed(bundles), strict=True):
        one.merge(bundle)
        assert "therapy" not in seen(one)
    pair[first].merge(pair[1 - first].export())
    assert "therapy" not in seen(pair[first])
    assert pair[first].owner("conflicts")["conflicts"] == []


def test_agents_wait_while_it_cannot_be_hidden_but_the_owner_reads_on(hub, monkeypatch):
    play(hub, "say distil private")

    def full(*_):
        raise Unavailable("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(hub.hub.store.entries, "merge", full)
        assert "disk is full" in hub.agent("cursor", project="shop").error("list")
        assert hub.owner.listed() == [SAID, RULE]
    assert "therapy" not in seen(hub)


def test_the_llm_is_not_shown_a_private_turn(hub, provider):
    turn_on(hub, provider)
    capture(hub, user(SAID))
    save(hub, REWORDED)
    work(hub, reply("Understood."), user(OTHER))
    [(_, _, body)] = provider.requests
    assert "linter" in str(body) and "therapy" not in str(body)


@pytest.mark.parametrize(
    ("text", "is_echo"),
    [
        ("Fix the cart first. And no deploys in my therapy hour, please!", True),
        ("My therapy hour has moved", True),
        ("Deploy the cart service to staging", False),
        ("The build takes an hour to deploy to all three regions", False),
    ],
)
def test_an_echo_takes_most_of_a_sentences_words(text, is_echo):
    assert bool(Echoes({"note": [SAID]}).of(text)) == is_echo


@pytest.mark.parametrize("refusal", ["enabled = false", 'exclude = ["shop"]', "read-only"])
def test_the_spool_the_hub_and_the_distiller_refuse_alike(hub, scratch, refusal):
    shop = repository(scratch / "shop")
    hooks.send(hub, "claude-code", hooks.prompt(shop, SAID))
    if refusal == "read-only":
        hub.grant("claude-code", refusal)
    else:
        hub.configure(f"[capture]\n{refusal}")
    caller = hub.agent("claude-code", shop, session="s1").caller
    sent = {name: getattr(caller, name) for name in ("agent", "directory", "session")}
    spool.put(str(hub.folder), sent, [{"kind": "prompt", "text": OTHER, "at": time.time()}])
    assert spool.waiting(str(hub.folder)) == []
    hooks.send(hub, "claude-code", hooks.prompt(shop, OTHER))
    assert [one["text"] for one in hooks.captured(hub)] == [SAID]
    distilling.schedule(hub.hub, caller)
    assert distilling.wait(hub.hub, 60)
    assert hub.owner.listed() == []
