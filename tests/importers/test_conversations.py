"""Each client's transcripts, in their present and older forms, give the same events."""

import gzip
import json
import sys

import pytest

from hub import importers
from hub.errors import InvalidInput
from hub.importers import conversations
from hub.importers.source import Source
from hub.sessions import passages
from tests.support.past import AT, claude, says, uses, write

PATCH = "*** Begin Patch\n*** Update File: src/a.py\n+CONTENTS\n*** End Patch"
EXPECTED = [
    ("prompt", "Fix it"),
    ("reply", "Looking"),
    ("shell", "make test"),
    ("tool", "src/a.py"),
    ("reply", "Done"),
]


def codex(*payloads):
    rows = [("session_meta", {"id": "s1", "cwd": "/home/dev/shop"})]
    rows += [("event_msg" if "item" in one else "response_item", one) for one in payloads]
    return [{"timestamp": AT, "type": kind, "payload": payload} for kind, payload in rows]


def message(role, text):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}


def item(kind, **fields):
    return {"type": "item_completed", "item": {"type": kind, **fields}}


def gemini(id, kind, content, *calls):
    return {"id": id, "timestamp": AT, "type": kind, "content": content, "toolCalls": list(calls)}


HEADER = {"sessionId": "s1", "projectHash": "ab", "startTime": AT}
CALLS = (
    {"name": "run_shell_command", "args": {"command": "make test"}, "result": "CONTENTS"},
    {"name": "write_file", "args": {"file_path": "src/a.py", "content": "CONTENTS"}},
)
GEMINI = [
    gemini("1", "user", [{"text": "Fix it"}, {"text": "--- Content from referenced files ---\nCONTENTS"}]),
    gemini("2", "gemini", "Looking", *CALLS),
    gemini("3", "info", "Update available"),
    gemini("4", "gemini", "Done"),
]
FORMS = {
    "claude-code": claude(
        "/home/dev/shop",
        "s1",
        "Fix it<ide_selection>CONTENTS</ide_selection>",
        [says("Looking"), uses("Bash", command="make test")],
        [uses("Write", file_path="/home/dev/shop/src/a.py", content="CONTENTS")],
        [says("Done")],
    ),
    "codex older": codex(
        message("user", "<environment_context>\n<cwd>/x</cwd>\n</environment_context>"),
        message("user", "# AGENTS.md instructions for /x\nCONTENTS"),
        message("developer", "Be brief"),
        message("user", "# Context from my IDE setup:\nCONTENTS\n## My request for Codex:\nFix it"),
        message("assistant", "Looking"),
        {"type": "function_call", "name": "shell", "arguments": '{"command": ["bash", "-lc", "make test"]}'},
        {"type": "function_call_output", "output": "CONTENTS"},
        {"type": "custom_tool_call", "name": "apply_patch", "input": PATCH},
        message("assistant", "Done"),
    ),
    "codex": codex(
        message("user", "Fix it"),
        item("UserMessage", content=[says("Fix it")]),
        item("AgentMessage", content=[{"type": "Text", "text": "Looking"}]),
        message("assistant", "Looking"),
        item("CommandExecution", command=["make", "test"], aggregated_output="CONTENTS", exit_code=0),
        item("FileChange", changes={"src/a.py": {"content": "CONTENTS"}}),
        item("AgentMessage", content=[says("Done")]),
    ),
    "gemini older": [{**HEADER, "messages": GEMINI}],
    "gemini": [
        HEADER,
        GEMINI[0],
        gemini("2", "gemini", "Looking"),
        {"$set": {"lastUpdated": AT}},
        GEMINI[1],
        gemini("9", "user", "Taken back"),
        {"$rewindTo": "9"},
        *GEMINI[2:],
    ],
}


def gist(path):
    return [
        (one.kind, one.files[0] if one.files else passages.said(one))
        for one in conversations.read(path).events
    ]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_known_by_its_content(scratch, form):
    path = write(scratch / "notes.txt", FORMS[form])
    assert gist(path) == EXPECTED
    assert {(one.agent, one.session) for one in conversations.read(path).events} == {(form.split()[0], "s1")}
    text = json.dumps(FORMS[form][0], indent=2) if form == "gemini older" else path.read_text()
    for saved in (
        text.replace("\n", "\r\n").encode("utf-16"),
        text.encode("utf-8-sig"),
        gzip.compress(text.encode()),
    ):
        path.write_bytes(saved)
        assert gist(path) == EXPECTED


def test_a_compressed_rollout(scratch):
    zstd = pytest.importorskip("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    path = write(scratch / "rollout.jsonl.zst", FORMS["codex"])
    path.write_bytes(zstd.compress(path.read_bytes()))
    assert gist(path) == EXPECTED


RESAVED = {
    "as it is": lambda rows: "\n".join(map(json.dumps, rows)),
    "one list": lambda rows: json.dumps(rows, indent=2),
    "bare CR": lambda rows: "\r".join(map(json.dumps, rows)),
    "sorted": lambda rows: "\n".join(json.dumps(row, sort_keys=True) for row in rows),
    "a comment": lambda rows: "\n".join(["// saved", *map(json.dumps, rows)]),
}


@pytest.mark.parametrize("way", RESAVED)
def test_a_transcript_that_was_saved_again_is_still_one(scratch, way):
    path = scratch / "a.jsonl"
    for form, rows in FORMS.items():
        path.write_text(RESAVED[way](rows), newline="")
        assert gist(path) == EXPECTED
        if form != "claude-code":
            assert importers.read(Source(path.name, path=str(path)))[0] is conversations.FORMAT


def test_what_is_broken_costs_only_itself(scratch):
    path = write(scratch / "a.jsonl", [*FORMS["codex"], *codex(item("CommandExecution"))[1:]])
    path.write_bytes(path.read_bytes() + '{"half": "é'.encode()[:-1])
    assert gist(path) == EXPECTED
    assert conversations.read(path).skipped.total() == 2
    assert conversations.read(write(path, [{"content": "A memory"}])) is None
    path.write_bytes(gzip.compress(b"{}")[:-6])
    with pytest.raises(InvalidInput, match="cannot be unpacked"):
        conversations.read(path)


@pytest.mark.parametrize("form", FORMS)
def test_an_import_keeps_no_conversation_and_names_the_way(scratch, form):
    path = write(scratch / "a.jsonl", FORMS[form])
    _, reading = importers.read(Source(path.name, path=str(path)))
    assert reading.records == []
    assert "hub index --sessions" in reading.notes[0]


@pytest.mark.parametrize(
    ("mode", "origin", "is_kept"),
    [("prompt", "human", True), ("task-notification", "human", False), ("prompt", "peer", False)],
)
def test_what_the_user_types_during_a_turn_is_a_prompt(scratch, mode, origin, is_kept):
    rule = "From now on, always write database migrations by hand."
    rows = claude("/home/dev/shop", "s1", "Add paging.", "", [says("Done")])
    queued = {"type": "queued_command", "commandMode": mode, "origin": {"kind": origin}, "prompt": rule}
    rows[1] |= {"type": "attachment", "attachment": queued}
    del rows[1]["message"]
    path = write(scratch / "a.jsonl", rows)
    assert (("prompt", rule) in gist(path)) == is_kept
    _, reading = importers.read(Source(path.name, path=str(path)))
    assert ["migrations by hand" in one.item["content"] for one in reading.records] == [True] * is_kept
