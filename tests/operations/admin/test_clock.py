"""A clock that is wrong for a while does no lasting harm, and is noticed."""

import time
from types import SimpleNamespace

import pytest

from hub import times
from hub.operations.access import tokens
from hub.setup.doctor import clock

DECADE = 3650 * times.DAY


@pytest.fixture
def jump(monkeypatch):
    """Sets the clock that many seconds from the true time."""
    true = time.time
    return lambda seconds: monkeypatch.setattr(time, "time", lambda: true() + seconds)


@pytest.mark.parametrize(("early", "late"), [("confirm", "flag"), ("flag", "confirm")])
def test_a_verdict_from_a_fast_clock_can_be_overruled(hub, jump, early, late):
    id = hub.owner.write("Deploys happen on Tuesdays")
    jump(DECADE)
    hub.agent("cursor")(early, ids=[id])
    jump(0)
    hub.owner(late, ids=[id])
    assert bool(hub.owner.get(id).get("flagged")) == (late == "flag")


def test_a_checkpoint_from_a_fast_clock_hides_no_later_one(hub, jump):
    def goals():
        return [one["goal"] for one in hub.owner("checkpoint", project="shop")["checkpoints"]]

    jump(DECADE)
    hub.owner("checkpoint.save", goal="Earlier", project="shop")
    jump(0)
    assert goals() == ["Earlier"]
    hub.owner("checkpoint.save", goal="Later", project="shop")
    assert goals() == ["Later"]


def test_a_wrong_clock_does_not_lengthen_a_tokens_life(hub, jump):
    jump(DECADE)
    hourly, lasting = (hub.owner("token.create", agent="ci", expires=span) for span in ("1h", None))
    jump(DECADE - 7200)
    assert tokens.find(hub.hub, hourly["token"])
    jump(0)
    assert (tokens.find(hub.hub, hourly["token"]), tokens.find(hub.hub, lasting["token"]).agent) == (
        None,
        "ci",
    )
    assert {one["id"] for one in hub.owner("token.list")["tokens"] if one["expired"]} == {hourly["id"]}


@pytest.mark.parametrize("seconds", [DECADE, -DECADE])
def test_the_doctor_names_a_clock_that_has_jumped(hub, jump, seconds):
    patient = SimpleNamespace(status={"running": True}, hub=SimpleNamespace(call=hub.owner))
    hub.owner.write("Written today")
    assert list(clock.clock(patient)) == []
    jump(seconds)
    [finding] = clock.clock(patient)
    assert f"The clock says {times.iso()[:10]}" in finding.message
