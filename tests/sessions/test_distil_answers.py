"""What of an LLM's answer is stored, what waits for review, and what is dropped."""

import json

import pytest

from hub.sessions.distil import asking, llm
from hub.sessions.events import Event
from tests.support.sessions import reply, user

PLAN = (
    "Implement the following plan:\n\n# Retries\nJobs retry 18 times on Node 20.1.3. Always log each retry."
)
STEPS = [
    user(PLAN),
    reply("The **queue** is `SQLite` now. The worker does not poll the inbox. Late mail is not lost."),
    user("Thanks. And sign every tag, port 8081 is taken. Skip publishing the docs. CI is in .ci/jobs/all"),
]
EVENTS = [Event(f"e{at}", at, "codex", "s", "p", **step) for at, step in enumerate(STEPS)]


@pytest.mark.parametrize(
    ("content", "type", "event", "quote", "outcome"),
    [
        ("Jobs retry 18 times, on Node 20.1.", "decision", 1, "Jobs retry 18 times", "stored"),
        ("The SQLite queue retries jobs 18 times.", "fact", 1, "The queue is SQLite", "stored"),
        ("The worker never polls the inbox.", "fact", 2, "The worker does not poll", "stored"),
        ("For late mail, the queue is SQLite.", "fact", 2, "The queue is SQLite", "stored"),
        ("Sign every tag.", "guideline", 3, "sign every tag", "stored"),
        ("Do not publish the docs.", "guideline", 3, "Skip publishing the docs", "stored"),
        ("CI is in ../.ci/jobs/all.", "fact", 3, "CI is in .ci/jobs/all", "stored"),
        ("The SQLite queue's worker cannot have port 8081.", "fact", 3, "port 8081 is taken", "stored"),
        ("Jobs retry 8 times.", "fact", 1, "Jobs retry 18 times", "dropped"),
        ("Jobs retry in lib/retry.ts.", "fact", 1, "Jobs retry 18 times", "dropped"),
        ("Sign every tag.", "guideline", 1, "sign every tag", "dropped"),
        ("Jobs retry 20 times on Node 20.1.3.", "fact", 1, "Jobs retry 18 times", "dropped"),
        ("Jobs retry 8081 times.", "fact", 1, "Jobs retry 18 times", "review"),
        ("Jobs are persisted durably across crashes.", "fact", 2, "The queue is SQLite", "review"),
        ("The worker polls the inbox.", "fact", 2, "poll the inbox", "review"),
        ("The queue is not SQLite.", "fact", 2, "The queue is SQLite", "review"),
        ("Always log each retry.", "guideline", 1, "Always log each retry.", "review"),
        ("Never poll the inbox from the worker.", "warning", 2, "does not poll the inbox", "review"),
    ],
)
def test_a_memory_is_held_to_its_turn(content, type, event, quote, outcome):
    memory = {"content": content, "type": type, "event": event, "quote": quote, "confidence": 0.9}
    found = llm.candidates(json.dumps({"memories": [memory]}), EVENTS, [])
    assert (["review" if one.doubt else "stored" for one in found] or ["dropped"]) == [outcome]


def test_a_session_that_is_too_long_is_cut_between_turns():
    assert asking.next_batch(EVENTS, 10_000) == EVENTS
    assert asking.next_batch(EVENTS * 2, 500) == EVENTS
