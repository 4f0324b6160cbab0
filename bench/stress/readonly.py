"""Folders that cannot be written. Root ignores modes, so they are mounted read-only."""

import json
from contextlib import AbstractContextManager
from pathlib import Path

from bench.stress.trial import Rows, Trial, complaint, mounted, session
from tests.support import hooks

_READ_ONLY = "read-?only|writable"


def run(trial: Trial) -> Rows:
    machine, kept = trial.machine(), trial.notes(50)
    call = trial.owner(machine).call
    machine.run("start")
    call("upload", items=kept)
    for end in (lambda: machine.run("stop"), machine.kill_hub):
        end()
        with _read_only(machine.data):
            trial.refused(machine, _READ_ONLY, "remember", trial.note())
            trial.refused(machine, _READ_ONLY, "backup", "restore", "--yes")
            agent = session(machine, "cursor")
            trial.clear("a tool", str(agent.call("memory_write", content=trial.note())), _READ_ONLY)
            event = json.dumps(hooks.prompt(machine.home, "Seed the database"))
            trial.check(not machine.attempt("hook", "codex", input=event).returncode, "a hook blocked")
            trial.refused(machine, "lost by hooks", "doctor")
        reply = agent.call("memory_write", content=(text := trial.note()))
        trial.check(not reply["isError"], f"the same session does not recover: {reply}")
        kept.append(text)
        trial.whole(call, kept, "after the folder was read-only")
    yield "Read-only data folder", "commands and tools say so, hooks pass, and open sessions recover"

    shared = machine.home / "shared"
    call("sync.init", folder=str(shared))
    call("backup")
    with _read_only(shared), _read_only(machine.data / "backups"):
        call("remember", content=(text := trial.note()))
        trial.clear("sync", complaint(call, "sync.now"), _READ_ONLY)
        trial.clear("status", str(call("status").get("notes")), _READ_ONLY)
        trial.clear("backup", complaint(call, "backup"), _READ_ONLY)
    call("sync.now")
    other = trial.machine()
    other.run("sync", "join", shared, "--yes", input=call("sync.invite")["code"])
    trial.whole(trial.owner(other).call, [*kept, text], "on the second machine")
    yield "Read-only sync and backup folders", "both are reported, writes go on, and sync catches up"


def _read_only(folder: Path) -> AbstractContextManager[None]:
    return mounted(folder, "--bind", "-o", "ro", folder)
