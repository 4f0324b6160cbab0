"""Many clients at once, the first of which find no hub running."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

from bench.stress.trial import Rows, Trial, session, tool
from tests.support.machine import until

_ROUNDS = 10


def run(trial: Trial) -> Rows:
    machine, count = trial.machine(model=True), trial.options.clients
    wires = [session(machine, f"agent{number}") for number in range(count)]

    def work(number: int) -> list[str]:
        wire, chance, kept = wires[number], random.Random(f"{trial.options.seed} {number}"), []
        for _ in range(_ROUNDS):
            saved = json.loads(
                tool(wire, "memory_write", content=(text := trial.note(chance)), format="json")
            )
            trial.check(text in tool(wire, "memory_search", query=text.split()[-1]), "a write is not found")
            tool(wire, "memory_correct", id=saved["id"], content=(text := trial.note(chance)))
            trial.check(text in tool(wire, "memory_get", ids=[saved["id"]]), "a correction is not seen")
            kept.append(text)
        return kept

    with ThreadPoolExecutor(count) as pool:
        kept = [text for texts in pool.map(work, range(count)) for text in texts]
    trial.whole(trial.owner(machine).call, kept, "in the crowd")
    until(lambda: len(machine.hubs()) == 1)
    log = (machine.data / "hub.log").read_text()
    trial.check(not log, f"the hub logged: {log[-1000:]}")
    yield f"{count} stdio clients at once", f"{4 * len(kept):,} calls, no error, one hub"
