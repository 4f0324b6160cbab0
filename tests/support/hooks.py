"""Hook payloads in the shapes that the tools send, and a session that sends them to a hub in this process."""

import itertools
import json
import time

from hub.hooks import payloads

_calls = itertools.count()


def claude(event, folder, session="s1", **more):
    common = {"session_id": session, "transcript_path": "/t.jsonl", "cwd": str(folder)}
    return {**common, "hook_event_name": event, **more}


def prompt(folder, text, session="s1"):
    return claude("UserPromptSubmit", folder, session, prompt=text, prompt_id=f"p{next(_calls)}")


def tool(folder, name, given, response, session="s1", **more):
    more |= {"tool_name": name, "tool_input": given, "tool_use_id": f"t{next(_calls)}"}
    return claude("PostToolUse", folder, session, tool_response=response, **more)


def before(folder, name, given, event="PreToolUse", session="s1"):
    return claude(event, folder, session, tool_name=name, tool_input=given, tool_use_id=f"t{next(_calls)}")


def shell(folder, command, output="", session="s1"):
    return tool(folder, "Bash", {"command": command}, {"stdout": output, "stderr": ""}, session)


def failure(folder, command, error, session="s1"):
    more = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"t{next(_calls)}"}
    return claude("PostToolUseFailure", folder, session, error=f"Exit code 1\n{error}", **more)


def edit(folder, file, session="s1"):
    return tool(folder, "Edit", {"file_path": str(folder / file)}, {"originalFile": "old text"}, session)


def stop(folder, reply, session="s1"):
    return claude("Stop", folder, session, last_assistant_message=reply, prompt_id=f"p{next(_calls)}")


def start(folder, session="s1", source="startup"):
    return claude("SessionStart", folder, session, source=source)


def cursor(event, folder, **more):
    common = {
        "conversation_id": "c1",
        "generation_id": "g1",
        "cursor_version": "2.4",
        "transcript_path": None,
    }
    return {**common, "workspace_roots": [str(folder)] if folder else [], "hook_event_name": event, **more}


def read(client, payload):
    return payloads.read(client, json.dumps(payload).encode(), time.time())


def send(hub, client, *events):
    """The text that is injected for the last of them."""
    context = ""
    for report in filter(None, (read(client, event) for event in events)):
        session = hub.agent(report.agent, report.directory, session=report.session)
        context = session("hook", **report.arguments, wait=60 * report.wants_answer)["context"]
    return context


def captured(hub):
    return hub.owner("events", project="all", limit=10_000)["events"][::-1]


def fire(machine, payload, client="claude-code", *more, **env):
    done = machine.attempt("hook", client, *more, input=json.dumps(payload), **env)
    assert done.returncode == 0
    assert not done.stderr or done.stderr.startswith("hub: The memory hub did not answer in time")
    return json.loads(done.stdout)
