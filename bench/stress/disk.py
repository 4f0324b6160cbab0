"""A disk that is really full: a small tmpfs, filled to its last block."""

import errno
from pathlib import Path

from bench.stress.trial import Rows, Trial, complaint, mounted, session
from tests.support.machine import Machine

_FULL = "full|space"


def run(trial: Trial) -> Rows:
    machine = trial.machine()
    with mounted(machine.data, "-t", "tmpfs", "-o", "size=24m,mode=700", "tmpfs"):
        machine.configure('[search]\nmodel = "none"')
        machine.run("start")
        kept = trial.notes(200)
        trial.owner(machine).call("upload", items=kept)
        refused = _while_running(trial, machine, kept)
        yield "Disk fills under a hub", f"{refused} writes refused clearly; reads go on; none lost"
        _at_start(trial, machine, kept)
        yield "Start on a full disk", "after a stop and after a kill, it works or says why not; none lost"
        machine.close()


def _while_running(trial: Trial, machine: Machine, kept: list[str]) -> int:
    call, refused = trial.owner(machine).call, 0
    agent = session(machine, "cursor")
    # The disk runs out at another point of a write each time.
    for spare in (0, *(trial.random.randrange(400_000) for _ in range(5))):
        doomed = call("remember", content=trial.note())["id"]
        ballast = _fill(machine.data, spare)
        for _ in range(2000):
            if message := complaint(call, "remember", content=(text := trial.note())):
                break
            kept.append(text)
        trial.clear("a write", message, _FULL)
        refused += 1
        batch = trial.notes(500)
        for operation, arguments in (
            ("upload", {"items": batch}),
            ("backup", {}),
            ("erase", {"ids": [doomed]}),
            ("permissions.set", {"agent": "codex", "level": "read-only"}),
        ):
            if message := complaint(call, operation, **arguments):
                trial.clear(operation, message, _FULL)
                refused += 1
            elif operation == "upload":
                kept += batch
        for name, arguments in (("memory_search", {"query": kept[0].split()[-1]}), ("memory_context", {})):
            reply = agent.call(name, **arguments)
            trial.check(not reply["isError"], f"{name} fails on a full disk: {reply}")
        trial.check(not (message := complaint(call, "status")), f"status fails on a full disk: {message}")
        ballast.unlink()
        call("remember", content=(text := trial.note()))
        kept.append(text)
        trial.whole(call, kept, "once there was space again")
    return refused


def _at_start(trial: Trial, machine: Machine, kept: list[str]) -> None:
    for end in (lambda: machine.run("stop"), machine.kill_hub):
        end()
        ballast = _fill(machine.data, 0)
        for command in (("recall", "service"), ("remember", text := trial.note())):
            done = machine.attempt(*command)
            if done.returncode:
                trial.clear(f"`hub {command[0]}` on a full disk", done.stderr, _FULL)
            elif command[0] == "remember":
                kept.append(text)
        ballast.unlink()
        machine.run("remember", text := trial.note())
        kept.append(text)
        trial.whole(trial.owner(machine).call, kept, "after a start on a full disk")


def _fill(folder: Path, spare: int) -> Path:
    ballast = folder / "ballast"
    with ballast.open("wb", buffering=0) as file:
        try:
            while True:
                file.write(bytes(65_536))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
        file.truncate(max(0, file.tell() - spare))
    return ballast
