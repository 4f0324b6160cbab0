"""Transcripts in the shapes that the clients write, and a hub's past."""

import json
import time

from hub import times

AT = "2026-03-01T09:00:00.000Z"


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def claude(folder, session, *contents):
    """A text is a prompt, and a list is the agent's blocks. Each tool answers with a file's contents."""
    rows = []
    for content in contents:
        rows.append(("user" if isinstance(content, str) else "assistant", content))
        for use in (one for one in content if "input" in one) if isinstance(content, list) else ():
            rows.append(("user", [{"type": "tool_result", "tool_use_id": use["id"], "content": "CONTENTS"}]))
    return [
        {"type": kind, "message": {"content": content}, "timestamp": times.iso(times.epoch(AT) + number)}
        | {"parentUuid": None, "uuid": f"u{number}", "cwd": str(folder), "sessionId": session}
        for number, (kind, content) in enumerate(rows)
    ]


def says(text):
    return {"type": "text", "text": text}


def uses(name, **given):
    return {"type": "tool_use", "id": f"{name}{len(str(given))}", "name": name, "input": given}


def index(hub, *steps, agent="codex", session="one", project="shop", at=None, **more):
    """As `hub index --sessions` sends the steps of `tests.support.sessions`."""
    at = at or time.time() - 3600
    events = [
        {"id": f"e{number}", "at": at + number, "kind": step["kind"], "files": step.get("files", [])}
        | {"text": step.get("command") or step["text"]}
        for number, step in enumerate(steps)
    ]
    return hub.owner("past.session", agent=agent, session=session, project=project, events=events, **more)


def hits(caller, query, place="sessions", **more):
    reply = caller("search", query=query, **{"in": [place]}, **more)
    assert reply["memories"] == []
    return reply["past"]


def found(caller, query, place="sessions", **more):
    return "\n".join(hit["content"] for hit in hits(caller, query, place, **more))
