"""Events that wait on disk for a hub."""

import time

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
