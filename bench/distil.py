"""Measures the default distiller: precision and recall on labelled sessions, and its yield on DevMemBench.

    python bench/distil.py tuning|held-out [--verbose]
    python bench/distil.py devmembench DATA [--verbose]

In bench/sessions, `== NAME` starts a session, and other lines are `KIND: TEXT`, continued by indented ones.
`user`, `reply` and `commit` hold what was said, `edit` a file, `tool` a tool's name, and `ok` and `fail` a
command. After the last three, the indented lines are output. Each `keep` is a label: the words that a memory
must hold, separated by commas, with `|` between alternatives.

A memory is right if it holds the words of a label that no other memory has met. Each session runs through
a real hub, in a project of its own. What goes to the review queue is not counted as stored.
"""

import argparse
import json
import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from hub import operations
from hub.model import Caller, new_id
from hub.operations.sessions import distilling
from hub.sessions.events import Event

OWNER = Caller("owner", "cli", "owner")
_STEP = re.compile(r"(?m)^(\w+): ?(.*(?:\n  .*)*)")
_SAID = {"user": "prompt", "reply": "reply", "commit": "commit"}


class Session(NamedTuple):
    name: str
    labels: list[str]
    steps: list[dict]


def parse(name: str, script: str) -> Session:
    session = Session(name, [], [])
    for kind, text in _STEP.findall(script):
        text = text.replace("\n  ", "\n")
        first, _, output = text.partition("\n")
        if kind == "keep":
            session.labels.append(text)
        elif kind in _SAID:
            session.steps.append({"kind": _SAID[kind], "text": text})
        elif kind == "edit":
            session.steps.append({"kind": "tool", "text": "Edit", "files": (first,)})
        elif kind == "tool":
            session.steps.append({"kind": "tool", "text": first, "output": output})
        else:
            failed = {"ok": False, "fail": True}[kind]
            session.steps.append(
                {"kind": "shell", "text": "", "command": first, "output": output, "failed": failed}
            )
    return session


def events_of(session: Session, agent: str, project: str, start: float) -> list[Event]:
    return [
        Event(new_id(), start + at / 1000, agent, session.name, project, **step)
        for at, step in enumerate(session.steps)
    ]


def labelled(part: str) -> list[Session]:
    text = (Path(__file__).parent / "sessions" / f"{part}.txt").read_text(encoding="utf-8")
    return [parse(*block.split("\n", 1)) for block in text.split("\n== ")[1:]]


@contextmanager
def scratch_hub() -> Iterator[operations.Hub]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.toml").write_text('[search]\nmodel = "none"\n')
        hub = operations.Hub(folder, "")
        try:
            yield hub
        finally:
            hub.close()


def distilled(hub: operations.Hub, session: Session, project: str) -> tuple[list[dict], list[dict]]:
    """The memories that the session added, and those that it proposed."""
    for event in events_of(session, "agent", f"name:{project}", time.time()):
        hub.store.events.add(event, event.id)
    distilling.schedule(hub, Caller("agent", "hook", "launch", session=session.name))
    distilling.wait(hub, 60)
    stored = operations.run(hub, OWNER, "list", {"project": "all", "limit": 1000})["memories"]
    queue = operations.run(hub, OWNER, "review.list", {})["proposals"]
    both = stored, [proposal["changes"][0]["memory"] for proposal in queue]
    return tuple([one for one in some if one.get("session") == session.name] for some in both)


def meets(memory: dict, label: str) -> bool:
    text = f"{memory['content']} {memory.get('detail', '')}".casefold()
    return all(any(word in text for word in part.split("|")) for part in label.casefold().split(", "))


def measure(part: str, verbose: bool) -> None:
    sessions, counts = labelled(part), Counter()
    with scratch_hub() as hub:
        for session in sessions:
            stored, queued = distilled(hub, session, session.name)
            missed, lines = list(session.labels), []
            for memory in stored:
                label = next((one for one in missed if meets(memory, one)), None)
                missed = [one for one in missed if one != label]
                counts["right" if label else "wrong"] += 1
                lines.append(f"{'right' if label else 'WRONG'}: {memory['content']}")
            counts.update(missed=len(missed), queued=len(queued), empty=not session.labels)
            counts["quiet"] += not session.labels and not stored
            lines += [f"queued: {one['content']}" for one in queued] + [f"MISSED: {one}" for one in missed]
            if verbose:
                print(session.name, *lines, sep="\n  ")
    right, kept, wanted = (
        counts["right"],
        counts["right"] + counts["wrong"],
        counts["right"] + counts["missed"],
    )
    print(
        f"{part}: {len(sessions)} sessions. Precision {right / max(kept, 1):.2f} ({right}/{kept}), "
        f"recall {right / wanted:.2f} ({right}/{wanted}), {counts['queued']} queued for review. "
        f"Nothing stored from {counts['quiet']} of the {counts['empty']} that hold nothing."
    )


def devmembench(data: Path, verbose: bool) -> None:
    """It has no labels for this, so the memories are counted and printed."""
    sessions = json.loads((data / "devmembench" / "sessions.json").read_text(encoding="utf-8"))
    types, fruitful, waiting = Counter(), 0, 0
    with scratch_hub() as hub:
        for one in sessions:
            steps = [
                {"kind": "prompt" if message["role"] == "user" else "reply", "text": message["content"]}
                for message in one["messages"]
            ]
            stored, queued = distilled(hub, Session(one["sessionId"], [], steps), one["metadata"]["project"])
            types.update(memory["type"] for memory in stored)
            fruitful, waiting = fruitful + bool(stored), waiting + len(queued)
            for memory in stored + queued if verbose else ():
                print(one["sessionId"], memory["type"] if memory in stored else "queued", memory["content"])
    print(
        f"{types.total()} memories from {fruitful} of {len(sessions)} sessions, {waiting} queued:",
        dict(types),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["tuning", "held-out", "devmembench"])
    parser.add_argument("data", type=Path, nargs="?", help="the folder that holds devmembench/")
    parser.add_argument("--verbose", action="store_true")
    args = parser.parse_args()
    if args.part != "devmembench":
        measure(args.part, args.verbose)
    elif args.data:
        devmembench(args.data, args.verbose)
    else:
        parser.error("devmembench needs the data folder")
