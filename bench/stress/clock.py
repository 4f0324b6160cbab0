"""A running hub whose clock jumps ten years forwards, returns, jumps ten years back, and returns."""

import httpx2

from bench.stress.trial import Rows, Trial, injected
from hub import times

_JUMP = 3650 * times.DAY
_CLOCK = """
import time
true = time.time
def shifted():
    with open({file!r}) as file:
        return true() + float(file.read())
time.time = shifted
"""


def run(trial: Trial) -> Rows:
    machine, other = trial.machine(), trial.machine()
    file, shared = machine.home / "clock", machine.home / "shared"

    def jump(seconds: int) -> None:
        file.with_suffix(".new").write_text(str(seconds))
        file.with_suffix(".new").replace(file)

    jump(0)
    machine.configure('[search]\nmodel = "none"\n[backup]\nkeep = 2')
    url = machine.json("start", **injected(machine, _CLOCK.format(file=str(file))))["url"]
    call, peer = trial.owner(machine).call, trial.owner(other).call

    def admits(token: str) -> bool:
        headers = {"Authorization": f"Bearer {token}"}
        return httpx2.post(
            f"{url}/call", json={"operation": "rights"}, headers=headers, timeout=120
        ).is_success

    call("sync.init", folder=str(shared))
    other.run("sync", "join", shared, "--yes", input=call("sync.invite")["code"])
    kept = [trial.note()]
    call("remember", content=kept[0], ttl="30d")
    lasting, hourly = (call("token.create", agent="bot", expires=span)["token"] for span in (None, "1h"))
    edited = call("remember", content=trial.note())["id"]
    doubted = call("remember", content=(text := trial.note()))["id"]
    kept.append(text)
    issued = []
    for step, offset in enumerate((_JUMP, 0, -_JUMP, 0)):
        jump(offset)
        when = f"at step {step} ({offset // times.DAY:+} days)"
        if step < 3:
            trial.check(not call("clock")["agrees"], f"the doctor sees nothing wrong {when}")
        trial.check(admits(lasting), f"a token without an end is refused {when}")
        trial.check(admits(hourly) == (not offset), f"an hour's token is misjudged {when}")
        issued.append(call("token.create", agent="bot", expires="1h")["token"])
        call("remember", content=(text := trial.note()))
        kept.append(text)
        call("correct", id=edited, content=(latest := trial.note()))
        call("flag" if step % 2 else "confirm", ids=[doubted])
        call("checkpoint.save", goal=f"Step {step}", project="shop")
        goal = call("checkpoint", project="shop")["checkpoints"][0]["goal"]
        trial.check(goal == f"Step {step}", f"the last checkpoint is {goal} {when}")
        made = call("backup")["name"]
        backups = [one["name"] for one in machine.json("backup", "list")["backups"]]
        trial.check(backups[0] == made and len(backups) <= 2, f"the backups are {backups} {when}")
        for side in (call, peer):
            side("sync.now")
            one, two = side("get", ids=[edited, doubted])["memories"]
            trial.check(one["content"] == latest, f"an older correction won {when}")
            trial.check(bool(two.get("flagged")) == bool(step % 2), f"older feedback won {when}")
            trial.check(not side("conflicts")["conflicts"], f"a conflict appeared {when}")
    trial.check(not admits(issued[0]), "an hour's token that was made in the future lasts for years")
    for side in (call, peer):
        trial.whole(side, [*kept, latest], "once the clock was right")
    yield (
        "Clock jumps ten years forwards and back",
        "`hub doctor` says so; the last correction, checkpoint and backup stay so; sync agrees; none lost",
    )
