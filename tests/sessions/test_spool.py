"""Events that wait on disk for a hub."""

import os
import time

from hub.operations.sessions import capture
from hub.sessions import spool
from tests.support.machine import files_holding
from tests.support.secrets import aws_key


def test_a_secret_in_any_field_of_a_spooled_event_reaches_no_file(hub, scratch):
    texts = ("text", "command", "output", "branch", "commit", "delivery")
    secrets = {name: aws_key() for name in (*texts, "file", "session", "directory")}
    (directory := scratch / secrets["directory"]).mkdir()
    caller = {"agent": "codex", "directory": str(directory), "session": secrets["session"]}
    report = {"kind": "shell", "at": time.time(), "files": [secrets["file"]]}
    spool.put(str(hub.folder), caller, [report | {name: secrets[name] for name in texts}])
    assert len(spool.waiting(str(hub.folder))) == 1
    assert [name for name, secret in secrets.items() if files_holding(hub.folder, secret)] == []


def test_what_a_killed_hook_left_half_written_is_erased_and_expires(hub):
    (folder := hub.folder / "spool").mkdir()
    old, fresh = (folder / f"{name}.json.0123abcd.tmp" for name in "ab")
    for file in (old, fresh):
        file.write_text('{"arguments": {"text": "The codeword is quince')
    os.utime(old, (0, 0))
    capture.expire(hub.hub)
    assert list(folder.iterdir()) == [fresh]
    hub.owner("erase", matching="quince")
    assert files_holding(hub.folder, "quince") == []
