"""What the gate holds to even when an operation forgets."""

import pytest

from hub.errors import Refused
from hub.gate import fields, running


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
