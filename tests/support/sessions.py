"""The steps of a session, and a hub that captures and distils them."""

import time

from hub.model import new_id
from hub.operations.sessions import distilling
from hub.sessions.events import Event

MISSING = "ModuleNotFoundError: No module named 'yaml'"


def user(text):
    return {"kind": "prompt", "text": text}


def reply(text):
    return {"kind": "reply", "text": text}


def commit(text):
    return {"kind": "commit", "text": text}


def ran(command, error=None):
    return {"kind": "shell", "text": "", "command": command, "output": error or "", "failed": bool(error)}


RULE = user("Never deploy on Fridays.")


def capture(hub, *steps, agent="codex", session="one", project="shop", at=None):
    for step in steps:
        event = Event(new_id(), at or time.time(), agent, session, f"name:{project}", **step)
        hub.hub.store.events.add(event, event.id)
    return hub.agent(agent, project=project, session=session)


def work(hub, *steps, **where):
    """Captures the steps, and stops."""
    agent = capture(hub, *steps, **where)
    distilling.schedule(hub.hub, agent.caller)
    assert distilling.wait(hub.hub, 60)
    assert hub.owner("distil.status")["problem"] is None
    return agent


def proposals(hub):
    return [one["changes"][0]["memory"] for one in hub.owner("review.list")["proposals"]]
