"""Saving, changing and reading memories, and what bad input gets."""

import pytest

from tests.support.machine import files_holding
from tests.support.secrets import aws_key, github_token


@pytest.mark.parametrize(
    ("operation", "arguments", "expected"),
    [
        ("remember", {}, "`content` is required"),
        ("remember", {"content": None}, "`content` is required"),
        ("remember", {"content": " \n"}, "`content` is empty"),
        ("remember", {"content": "x" * 100_001}, "`content` is too long"),
        ("remember", {"content": ["a"]}, "`content` should be a valid string"),
        ("remember", {"content": "a", "type": "rumour"}, "`type` must be one of: fact, decision"),
        ("remember", {"content": "a", "tags": [{}]}, "`tags`"),
        ("remember", {"content": "a", "ttl": "soon"}, "`ttl` must be a length of time"),
        ("remember", {"content": "a", "created_at": "01/02/2026"}, "`created_at` is ambiguous"),
        ("remember", {"content": "a", "data": {"x": float("nan")}}, "`data` holds NaN"),
        ("remember", {"content": "a", "project": "/no/such/folder"}, "`project`"),
        ("search", {"query": ""}, "`query` is empty"),
        ("search", {"query": "a", "limit": 0}, "`limit`"),
        ("get", {"ids": ["nonsense"]}, "`ids` must be an id"),
        ("get", {"ids": ["abcd1234"]}, "No memory has the `id`"),
        ("get", {"ids": [f"{number:08x}" for number in range(51)]}, "`ids` should have at most 50"),
        ("forget", {"ids": []}, "`ids`"),
    ],
)
def test_bad_input_names_its_field_and_stores_nothing(hub, operation, arguments, expected):
    before = hub.export()
    assert expected in hub.agent("cursor").error(operation, **arguments)
    assert hub.export() == before


def test_the_forms_that_models_send_are_accepted(hub):
    agent = hub.agent("cursor")
    id = agent.write(
        42, type="Error Pattern", tags='["a", "b"]', files="x.py", private="true", domain=None, entity=""
    )
    memory = agent("get", ids=f"[{id[:8].upper()}]")["memories"][0]
    assert (memory["content"], memory["type"], memory["tags"]) == ("42", "error_pattern", ["a", "b"])
    assert (memory["files"], memory["private"]) == (["x.py"], True)
    assert agent.found("42", limit="5", since="2 days ago", until="today") == ["42"]


def test_an_unknown_argument_is_reported(hub):
    assert "Ignored unknown arguments: tag." in hub.agent("cursor")("remember", content="a", tag="b")["notes"]


def test_a_correction_keeps_the_history_and_credits_the_new_words(hub):
    id = hub.agent("claude-code").write("The API listens on port 8080")
    hub.owner("correct", id=id, tags=["api"])
    assert hub.owner.get(id)["agent"] == "claude-code"
    hub.agent("cursor")("correct", id=id, content="The API listens on port 9090")
    memory = hub.owner.get(id, history=True)
    assert (memory["agent"], memory["created_by"], memory["tags"]) == ("cursor", "claude-code", ["api"])
    assert [event["content"][-4:] for event in memory["history"]] == ["8080", "8080", "9090"]
    assert hub.owner.found("8080") == []
    assert hub.owner("correct", id=id, content="The API listens on port 9090")["status"] == "unchanged"


def test_forgetting_hides_until_a_restore(hub):
    agent = hub.agent("cursor")
    id = agent.write("A passing idea")
    agent("forget", ids=[id], reason="dropped")
    assert agent.found("idea") == agent.listed() == []
    assert "No memory" in agent.error("get", ids=[id])
    assert hub.owner.listed(forgotten=True) == ["A passing idea"]
    hub.owner("restore", ids=[id])
    assert agent.found("idea") == ["A passing idea"]


def test_an_exact_repeat_reinforces_and_keeps_its_new_labels(hub):
    id = hub.agent("claude-code").write("Deploys happen on Tuesdays", tags=["deploy"])
    again = hub.agent("cursor")("remember", content="Deploys  happen on Tuesdays ", tags=["schedule"])
    assert (again["id"], again["status"]) == (id, "reinforced")
    memory = hub.owner.get(id)
    assert (memory["tags"], memory["confidence"], memory["agent"]) == (
        ["deploy", "schedule"],
        0.77,
        "claude-code",
    )
    assert hub.owner.write("Deploys happen on Thursdays") != id


def test_a_secret_is_redacted_before_any_byte_is_stored(hub):
    key, token = aws_key(), github_token()
    reply = hub.agent("cursor")("remember", content=f"Deploy with {key} to staging", tags=[token], domain=key)
    assert sum(reply["redacted"].values()) == 3
    assert hub.owner.found("deploy staging")[0].startswith("Deploy with [REDACTED:")
    assert files_holding(hub.folder, key) == files_holding(hub.folder, token) == []


def test_the_same_words_about_another_thing_are_kept(hub):
    agent = hub.agent("cursor")
    agent("upload", items=[{"content": "Allergic to peanuts", "entity": name} for name in ("Ann", "Bob")])
    agent.write("if ok:\n    save()\n    close()")
    agent.write("if ok:\n    save()\nclose()")
    agent("progress.add", kind="shipped", content="Apple Pay is live")
    agent.write("Apple Pay is live")
    assert len(agent.listed()) == 5


def test_a_repeat_never_shortens_an_expiry(hub):
    saved = hub.owner("remember", content="The lease runs out", ttl="1y")
    hub.agent("cursor").write("The lease runs out", ttl="1d")
    assert hub.owner.get(saved["id"])["expires_at"] == saved["expires_at"]


def test_nothing_is_hidden_by_surprise(hub):
    hub.owner.write("The freeze holds", valid_to="30d")
    assert hub.owner.listed(since="last week", sort="Newest") == ["The freeze holds"]
    assert "ambiguous" in hub.owner.error("remember", content="x", ttl="6M")
    assert "cannot be archived" in hub.owner.error("domains.archive", domain="general")
    id = hub.owner.write("We went with Stripe", type="outcome", detail="A wrong reason")
    hub.owner("correct", id=id, type="decision", clear="detail")
    assert hub.owner.get(id).keys().isdisjoint({"expires_at", "detail"})


def test_a_session_name_that_no_database_can_hold_is_mended(hub):
    id = hub.agent("cursor", session="a\ud800\0").write("We use pnpm")
    assert hub.owner.get(id)["session"] == "a\ufffd\ufffd"


def test_listing_pages_and_filters(hub):
    for number in range(5):
        hub.agent(f"agent{number % 2}").write(
            f"Note {number}", created_at=f"2026-01-0{number + 1}", tags=[f"T{number}"]
        )
    assert hub.owner.listed(limit=2, offset=1) == ["Note 3", "Note 2"]
    assert hub.owner.listed(agent="agent1", sort="oldest") == ["Note 1", "Note 3"]
    assert hub.owner.listed(since="2 Jan 2026", until="2026-01-03") == ["Note 2", "Note 1"]
    assert hub.owner.listed(tags="t4") == ["Note 4"]
