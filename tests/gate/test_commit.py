"""What the gate holds to even when an operation forgets."""

import re
from pathlib import Path

import pytest

from hub.errors import HubError, Refused
from hub.gate import fields, running
from hub.model import Content, DomainRecord, EntityBriefing, Pin, new_id


@pytest.fixture
def register(monkeypatch):
    """Makes a function of a `Call` the operation `careless`."""
    monkeypatch.setattr(running, "OPERATIONS", dict(running.OPERATIONS))

    def run(function, **options):
        @running.operation("careless", running.WRITE, **options)
        def careless(call, request: fields.Request) -> dict[str, str]:
            return {"status": function(call)}

        return lambda session, **more: running.run(session.hub, session.caller, "careless", {}, **more)[
            "status"
        ]

    return run


def test_a_new_internal_operation_is_refused_to_agents(hub, register):
    ask = register(lambda call: "done", internal=True)
    hub.grant("bot", "read-write")
    for auth in ("launch", "token"):
        with pytest.raises(Refused, match="Only the owner"):
            ask(hub.agent("bot", auth=auth))
    assert ask(hub.agent("bot"), by_hub=True) == ask(hub.owner) == "done"


def test_one_place_makes_what_the_store_takes_and_only_the_gate_stores_it():
    top = Path(running.__file__).parents[1]

    def users(pattern):
        texts = {path.relative_to(top).as_posix(): path.read_text("utf-8") for path in top.rglob("*.py")}
        return [name for name, text in texts.items() for _ in re.findall(pattern, text)]

    assert users(r"\bScreened\(|\(\"?Screened\b(?!\", Entry)") == ["gate/call.py"]
    assert set(users(r"\bentries\.merge\b")) == {"gate/call.py"}


def test_the_commit_checks_each_entry_whatever_was_permitted(hub, register):
    where = {
        "open": {},
        "ruled": {"project": "vault"},
        "health": {"domain": "health"},
        "own": {"private": True},
    }
    ids = {name: hub.owner.write(f"A note that is {name}", **more) for name, more in where.items()}
    hub.grant("bot", "read-only", project="vault")
    hub.grant("bot", "none", domain="health")
    hub.grant("bot", "propose", domain="legal")
    bot, before = hub.agent("bot"), hub.export()

    def commit(make):
        def careless(call):
            fine = call.entry(call.editable(ids["open"]).id, "pin", Pin(permanence="canonical"))
            return call.commit([fine, make(call)], "done")

        return register(careless)(bot)

    def new(slot, body):
        return lambda call: call.entry(new_id(), slot, body)

    def pin(id):
        return lambda call: call.entry(id, "pin", Pin(permanence="canonical"))

    for make, refusal in [
        (new("content", Content(content="In", project="name:vault")), "Permission denied"),
        (new("content", Content(content="In", domain="health")), "Permission denied"),
        (
            lambda call: call.revise(call.find(ids["ruled"]), "content", Content(content="Out")),
            "Permission denied",
        ),
        (pin(ids["ruled"]), "Permission denied"),
        *((pin(id), "is gone") for id in (ids["health"], ids["own"], new_id())),
        (new("domain", DomainRecord(name="health")), "Permission denied"),
        (
            new("briefing", EntityBriefing(entity="a", summary="b", sources={ids["ruled"]: new_id()})),
            "denied",
        ),
        (new("project", {"name": "vault", "keys": ["name:vault", "name:mine"]}), "Only the owner"),
        (lambda call: call.entry(ids["open"], "erase", {}), "Only the owner"),
        (lambda call: call.screen(pin(ids["open"])(call), as_it_is=True), "Only the owner"),
        (lambda call: call.replicate([pin(ids["open"])(call)]), "Only the owner"),
    ]:
        with pytest.raises(HubError, match=refusal):
            commit(make)
    assert commit(new("content", Content(content="In", domain="legal"))) == "proposed"
    assert hub.export() == before
    assert commit(new("content", Content(content="In"))) == "done"
