"""The fields that `--json` prints, as facts, found by running every command on a scratch machine."""

import json
import re
import shlex

from hub.cli import MODULES, commands
from tests.support import secrets
from tests.support.machine import free_port, git, repository
from tests.support.past import claude, says, uses, write

# These speak another protocol, or need the system's service manager.
NOT_RUN = {"mcp", "hook", "completion", "service uninstall"}
# Objects whose keys are data or diagnostics, not names.
_OPEN = re.compile(r"\.(data|signals|redacted|settings)$")
_RULE = """
[[rule]]
kind = "code-name"
pattern = 'Heron'
keywords = ["heron"]
match = ["Project Heron"]
no_match = ["Project Swan"]
"""


class Tour:
    def __init__(self, machine, folder, facts):
        self.machine, self.folder, self.facts = machine, folder, facts

    def __call__(self, line, *more, **options):
        words = [*shlex.split(line), *map(str, more)]
        done = self.machine.attempt(*words, "--json", "--yes", cwd=self.folder, **options)
        assert done.returncode == 0 or words == ["doctor"], f"hub {line}: {done.stderr}"
        return self.record(words, json.loads(done.stdout))

    def record(self, words, reply):
        name = " ".join(words[:2]) if " ".join(words[:2]) in commands.COMMANDS else words[0]
        self.facts.update([f"json {name}", *_fields(f"json {name}: ", reply)])
        return reply


def _fields(path, value):
    if isinstance(value, dict) and not _OPEN.search(path):
        # Notes are advice for people, and are there only when there is some.
        for name in value.keys() - {"notes"}:
            yield from _fields(f"{path}.{name}", value[name])
    elif isinstance(value, list):
        yield f"{path} array"
        for inner in value:
            yield from _fields(f"{path}[]", inner)
    else:
        kinds = {str: "string", bool: "boolean", int: "number", float: "number", dict: "object"}
        yield f"{path} {kinds.get(type(value), 'null')}"


def facts(first, second):
    commands.load(MODULES)
    found = set()
    shop = repository(first.home / "shop", "https://example.com/acme/shop.git")
    (shop / "notes.md").write_text("# Billing\n\nInvoices are sent by the worker, each Monday at nine.\n")
    git(shop, "add", ".")
    git(shop, "commit", "-qm", "Describe billing")
    here, there = Tour(first, shop, found), Tour(second, second.home, found)
    here("start")
    for part in (_memories, _knowledge, _capture, _oversight, _past):
        part(here)
    _sync(here, there)
    _machine(here, there)
    return found


def _past(run):
    said = (
        "Why is billing late?",
        [uses("Read", file_path="notes.md")],
        [says("Billing waits for the worker.")],
    )
    run("index --commits --sessions", write(run.machine.home / "one.jsonl", claude(run.folder, "one", *said)))
    run("show", run("recall billing --in sessions --in commits")["past"][0]["id"])
    run("why notes.md")


def _memories(run):
    labels = "--type decision --tag db --file notes.md --entity Postgres --detail Why --ttl 90d"
    labels += " --when Migrating --command psql --valid-from 2020-01-01 --valid-to 1y"
    one = run(f"remember 'We use Postgres 15' {labels}")["id"]
    two, three, four = (run(f"remember 'Deploys go out on {day}'")["id"] for day in ("Mon", "Tue", "Wed"))
    run("correct", one, "We use Postgres 16")
    run("edit", one, VISUAL="echo It has replicas >>")
    run("correct", one, "We use Postgres 16", "--ttl", "90d")
    run("get", one)
    for verb in ("confirm", "flag", "rate useful", "pin", "unpin", "archive", "forget", "restore"):
        run(verb, two)
    run("guard", one)
    run("share", one)
    run("unshare", one)
    run("link", one, two)
    for line in ("recall postgres --explain", "context", "list", f"show {one}", f"graph {one}", "graph"):
        run(line)
    run("unlink", one, two)
    run("unguard", one)
    run("keep-both", two, three)
    run("supersede", two, "--by", three)
    run("merge", three, four)
    run("split", three, "Deploys are weekly", "Deploys need a review")
    run("remember 'We use postgres 16.' --type decision --source inferred")
    for line in ("todo", "consolidate --dry-run", "consolidate", "eval", "forget --tag db --reason Old"):
        run(line)
    run.machine.wire("cursor", cwd=run.folder).call("memory_write", content="Redis may help", confidence=0.9)
    run("list")
    run("show", run("recall redis")["memories"][0]["id"])


def _knowledge(run):
    run("remember 'Postgres runs on one host' --entity Postgres --file notes.md")
    goal = run("remember 'Ship billing' --type goal")["id"]
    for line in (
        "entities",
        "briefing Postgres --save 'Our database'",
        "briefing Postgres",
        "domains register work --description Work",
        "domains archive work",
        "domains",
        f"progress add shipped 'Invoices are live' --goal {goal}",
        "progress",
        "progress summary",
        "index notes.md",
        "documents register notion://plan --title Plan --summary 'Billing ships in May'",
        "documents",
        "why notes.md",
        "import notes.md",
        "checkpoint 'Finish billing' --done Invoices --next Refunds",
        "checkpoint",
    ):
        run(line)


def _capture(run):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(run.folder)}
    run.machine.run("hook", "claude-code", input=json.dumps({**event, "prompt": "Add a refunds page"}))
    for line in ("capture list", "distil", "capture off", "capture on", "capture clear", "capture dismiss"):
        run(line)


def _oversight(run):
    run("permissions set intern propose")
    intern = run.machine.wire("intern", cwd=run.folder)
    intern.call("memory_write", content="Refunds take a week")
    intern.call("memory_write", content="Refunds are manual")
    waiting = run("review")["proposals"]
    run("review accept", waiting[0]["id"])
    run("review reject", waiting[1]["id"])
    run("review reject", run("review undo", waiting[1]["id"])["id"])
    doomed = run("remember", f"The key is {secrets.github_token()}")["id"]
    run("remember 'Project Heron ships in May'")
    (run.machine.data / "scrub").mkdir()
    (run.machine.data / "scrub" / "own.toml").write_text(_RULE)
    for line in (
        "agents",
        "permissions list",
        "permissions explain intern",
        "permissions unset intern",
        "permissions preset",
        "permissions apply open",
        "log",
        "ui --no-open",
        "ui --sign-out",
        "revert --agent intern",
        "scrub --dry-run",
        "scrub",
        f"erase {doomed}",
    ):
        run(line)


def _sync(here, there):
    for tour in (here, there):
        settings = tour.machine.data / "config.toml"
        settings.write_text(f"{settings.read_text()}\n[sync]\nautomatic = false\n")
    folder = here.machine.home / "shared"
    shared = here("remember 'Tabs, not spaces' --global")["id"]
    here("sync init", folder)
    there("sync join", folder, input=here("sync invite")["code"])
    here("correct", shared, "Tabs")
    there("correct", shared, "Spaces")
    there("sync now")
    for line in ("sync now", "conflicts", f"conflicts resolve {shared} --keep 1", "sync status"):
        here(line)
    for line in ("sync exclude shop", "sync include shop", "sync rekey", "project list"):
        here(line)
    Tour(here.machine, repository(here.machine.home / "fork"), here.facts)("project link shop")
    there("sync leave")


def _machine(here, there):
    here("export", "all.md", "--markdown")
    here("export", "all.jsonl", "--plain")
    there("import", here.folder / "all.jsonl")
    for line in ("install cursor --dry-run", "install cursor", "doctor", "uninstall cursor", "backup"):
        here(line)
    for line in ("config set backup.keep 9", "config get backup.keep", "config list"):
        here(line)
    for line in ("status", "backup list", "backup restore", "service install --dry-run", "stop"):
        here(line)
    address = f"127.0.0.1:{free_port()}"
    host, port = address.split(":")
    serving = here.machine.start("serve", "--json", "--lan", "--address", host, "--port", port)
    here.record(["serve"], json.loads(serving.stdout.readline()))
    there("sync join", address, input=here("sync invite")["code"])
    there("sync drop", address)
    there("connect", input=here("token create laptop --invite --expires 1d")["invite"])
    there("disconnect")
    here("token list")
    here("token revoke laptop")
