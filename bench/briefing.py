"""Counts what a session's briefing spends its tokens on, through the real hook.

python -m bench.briefing DATA_FOLDER [--hub COMMAND]

Each repository's top rules file is rebuilt from its memories. Either that file is imported, or all of them.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from bench import delivery, speed
from hub.operations.search.context import tokens

OWN_FILE = {"claude-code": "CLAUDE.md", "codex": "AGENTS.md"}
COLUMNS = (
    "Tokens",
    "Memories",
    "Tokens on its own file",
    "Tokens on other rules with triggers",
    "Other memories",
)


def measure(at: delivery.Project, memories: list[dict], client: str) -> list[int]:
    event = {"session_id": client, "cwd": str(at.folder), "hook_event_name": "SessionStart"}
    data = json.dumps({**event, "transcript_path": "t.jsonl", "source": "startup"}).encode()
    command = [delivery._HUB, "hook", client]
    reply = subprocess.run(command, input=data, env=at.hub.env, capture_output=True, check=True).stdout
    text = json.loads(reply).get("hookSpecificOutput", {}).get("additionalContext", "")
    loaded = [one["ref"] for one in memories if one["path"] == OWN_FILE[client]]
    cued = [one["ref"] for one in memories if one["cues"].get("files") or one["cues"].get("commands")]
    counts = [tokens(text), 0, 0, 0, 0]
    for part in re.finditer(r"(?m)^\[([0-9a-f]{8})\].*(?:\n.+)*", text):
        counts[1] += 1
        if at.holds([part[1]], loaded) or f"from {OWN_FILE[client]}" in part[0].partition("\n")[0]:
            counts[2] += tokens(part[0])
        elif at.holds([part[1]], cued):
            counts[3] += tokens(part[0])
        else:
            counts[4] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--hub", help="another `hub` command to measure")
    args = parser.parse_args()
    if args.hub:
        delivery._HUB = speed._HUB = args.hub
    rows = defaultdict(list)
    for file in sorted((args.data / "rules-at-work").glob("*.json")):
        every = json.loads(file.read_text(encoding="utf-8"))["memories"]
        top = [one for one in every if one["path"] in OWN_FILE.values()]
        name = top[0]["path"]
        for label in ("The top file", "All files, with cues"):
            with tempfile.TemporaryDirectory() as home:
                at = delivery.Project(Path(home).resolve(), argparse.Namespace(no_cues=False))
                at.hub.run("git", "init", "-q")
                (at.folder / name).write_text("\n\n".join(one["content"] for one in top), encoding="utf-8")
                try:
                    if label == "The top file":
                        at.hub.run(delivery._HUB, "import", name, "--yes")
                    else:
                        at.load(every)
                    for client, own in OWN_FILE.items():
                        rows[label, "yes" if own == name else "no"].append(measure(at, every, client))
                finally:
                    at.hub.run(delivery._HUB, "stop")
    print(
        f"| Imported | The tool loads the top file | {' | '.join(COLUMNS)} |\n{'|---' * (2 + len(COLUMNS))}|"
    )
    for key, found in sorted(rows.items(), reverse=True):
        means = (f"{fmean(column):,.0f}" for column in zip(*found, strict=True))
        print(f"| {' | '.join([*key, *means])} |")


if __name__ == "__main__":
    main()
