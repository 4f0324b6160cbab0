"""A database that is damaged in several ways, and restored as its error says."""

import random
import shutil

from bench.stress.trial import Rows, Trial

_PAGE = 4096


def _header(data: bytes, chance: random.Random) -> bytes:
    return chance.randbytes(100) + data[100:]


def _cut(data: bytes, chance: random.Random) -> bytes:
    return data[: chance.randrange(len(data) // 4, len(data) // 2)]


def _emptied(data: bytes, chance: random.Random) -> bytes:
    return b""


def _pages(data: bytes, chance: random.Random) -> bytes:
    pages = [data[at : at + _PAGE] for at in range(0, len(data), _PAGE)]
    for number in chance.sample(range(1, len(pages)), len(pages) // 20):
        pages[number] = chance.randbytes(_PAGE)
    return b"".join(pages)


def run(trial: Trial) -> Rows:
    sound, backed_up, later = trial.machine(), trial.notes(500), trial.notes(100)
    sound.run("start")
    call = trial.owner(sound).call
    call("upload", items=backed_up)
    call("backup")
    call("upload", items=later)
    sound.run("stop")
    salvaged = []
    for harm in (_header, _pages, _cut, _emptied):
        machine = trial.machine()
        shutil.copytree(sound.data, machine.data, dirs_exist_ok=True)
        database = machine.data / "memory.db"
        database.write_bytes(harm(database.read_bytes(), trial.random))
        # Damage that a call does not touch cannot fail it. The doctor reads every page.
        for command in (("list", "--limit", 5000), ("recall", "billing"), ("remember", trial.note())):
            if (done := machine.attempt(*command)).returncode:
                trial.clear(f"`hub {command[0]}` ({harm.__name__})", done.stderr, "hub backup restore")
        trial.refused(machine, "hub backup restore", "doctor")
        restored = machine.json("backup", "restore", "--yes")
        machine.run("start")
        held = trial.whole(trial.owner(machine).call, backed_up, f"after a restore ({harm.__name__})")
        salvaged.append(len(held.intersection(later)))
        if salvaged[-1] < len(later):
            trial.clear(f"a restore ({harm.__name__})", str(restored["notes"]), "may be missing")
        machine.close()
    yield (
        "Damaged database: header, 5% of pages, cut short, emptied",
        f"each names the cure; all {len(backed_up)} in the backup restored, and "
        f"{', '.join(map(str, salvaged))} of the {len(later)} written since",
    )
