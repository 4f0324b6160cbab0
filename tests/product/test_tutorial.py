"""The tutorial and the README's exchange are what the product prints."""

import json
import os
import re
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import hooks
from tests.support.inside import answering
from tests.support.machine import HUB, repository

ROOT = Path(__file__).parents[2]
_VARYING = re.compile(r"(^\.\.\.\n|\b[0-9a-f]{32}\b|\b[0-9a-f]{8}\b|\d{4}-\d\d-\d\d)", re.M)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.S | re.M)


def check(shown, printed, ids):
    """A line of `...` stands for any lines, and a date for any date. An id stands for one id."""
    pattern, named = "", []
    for number, part in enumerate(_VARYING.split(shown)):
        if number % 2 == 0:
            pattern += re.escape(part)
        elif part == "...\n":
            pattern += r"(?:.*\n)*"
        elif "-" in part:
            pattern += r"\d{4}-\d\d-\d\d"
        else:
            pattern += f"([0-9a-f]{{{len(part)}}})"
            named.append(part[:8])
    match = re.fullmatch(pattern, printed)
    assert match, f"The page shows:\n{shown}\nhub printed:\n{printed}"
    for on_page, real in zip(named, match.groups(), strict=True):
        assert ids.setdefault(on_page, real[:8]) == real[:8]


@pytest.mark.sqlite
def test_the_tutorial(machines):
    machine, ids = machines(model=True), {}
    machine.data = machine.home / "hub-tutorial" / "data"
    env = {**machine.env, "PATH": os.path.dirname(HUB) + os.pathsep + machine.env["PATH"]}
    steps = re.split(r"^\$ ", "".join(blocks("docs/tutorial.md", "console")), flags=re.M)[1:]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(["sh"], cwd=machine.home, env=env, encoding="utf-8", **pipes) as shell:
        for step in steps:
            command, _, shown = step.partition("\n")
            command = re.sub(r"\b[0-9a-f]{8}\b", lambda id: ids[id[0]], command)
            print(f'{{ {command}\n}} < /dev/null; echo "exit $?"', file=shell.stdin, flush=True)
            printed = ""
            while (line := shell.stdout.readline()) and not line.startswith("exit "):
                printed += line
            assert line == "exit 0\n", step + printed
            check(shown, printed, ids)
    assert ids
    assert not machine.data.exists()


def test_the_readmes_exchange(machines, hubs):
    saving, touching = blocks("README.md", "text")
    tool, arguments, reply = re.fullmatch(r"→ (\w+) (.*?)\n← (.*)", saving, re.S).groups()
    command, given = re.fullmatch(r"\$ (.*?)\n\.\.\.\n(.*)", touching, re.S).groups()
    machine, ids = machines(model=True), {}
    shop = repository(machine.home / "shop")

    with answering(hubs(model=True, folder=machine.data, is_new=True)), closing(machine):
        result = machine.wire("claude-code", cwd=shop).call(tool, **json.loads(arguments))
        answer = hooks.fire(machine, hooks.tool(shop, "Bash", {"command": command}, "export {}"), "codex")

    check(reply, result["content"][0]["text"] + "\n", ids)
    check(given, answer["hookSpecificOutput"]["additionalContext"] + "\n", ids)
