"""kill -9 during the upgrade of what an earlier release wrote: a data folder, a database, clients' files.

`--released` is that release's `hub` command. It makes each starting state, and says what is in it.
"""

import base64
import itertools
import json
import os
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.stress.trial import Rows, Trial, injected
from bench.stress.victim import Victim
from hub.setup.install.document import Document
from tests.support import hooks, postgres
from tests.support.installing import load, save, snapshot
from tests.support.machine import HUB, Machine, repository, until

_NOTES, _PROMPTS = 600, 10
# The steps of a first start. The first holds all but the last, which follows once the hub answers.
_STEPS = (
    "hub.gate.hub:Hub.__init__",
    "hub.store.sqlite.backups:Backups.before_migration",
    "hub.store.migrations:Branch.upgrade",
    "hub.store.entries:Entries.rederive",
    "hub.operations.past:keeping.catch_up",
)
# The commands with which the release is asked, and the calls that must later say at least the same.
_ASKED = {
    "list --all-projects --limit 5000": ("list", {"project": "all", "limit": 5000}, "memories"),
    "permissions list": ("permissions.list", {}, "rules"),
    "token list": ("token.list", {}, "tokens"),
    "review": ("review.list", {}, "proposals"),
    "project list": ("projects", {}, "projects"),
    "capture list --all-projects --limit 99": ("events", {"project": "all", "limit": 99}, "events"),
    "sync invite": ("sync.invite", {}, "code"),
}
_CLIENTS = ("claude-code", "claude-desktop", "cline", "codex", "cursor", "gemini", "vscode", "windsurf")
_OWN = {
    ".claude/settings.json": b'{\n\t"permissions": {"allow": ["Bash(ls)"]}\n}\n',
    ".codex/config.toml": b'# Mine\nmodel = "a"\n',
    ".cursor/mcp.json": b'{"mcpServers": {"db": {"command": "db"}}}',
}
_DIES_AT_RENAME = """
import itertools, os, signal, sys
renames = itertools.count()
def audit(event, arguments):
    if event == "os.rename" and ".pyc" not in str(arguments[1]) and next(renames) == {number}:
        os.kill(os.getpid(), signal.SIGKILL)
if "install" in sys.argv:
    sys.addaudithook(audit)
"""


def run(trial: Trial) -> Rows:
    if not trial.options.released:
        yield "Upgrade from a release", "not run: it needs --released"
        return
    yield "kill -9 in the upgrade of a data folder", _store(trial, lambda: None, "")
    if postgres.PREFIX:
        with postgres.Postgres() as server:
            yield "kill -9 in the upgrade of PostgreSQL", _on_server(trial, server)
    else:
        yield "kill -9 in the upgrade of PostgreSQL", "not run: it needs .ci/setup/postgres.sh"
    yield "kill -9 in the upgrade of clients' files", _clients(trial)


def _released(trial: Trial, machine: Machine, *words: object, cwd: Path | None = None, sent: str = "") -> str:
    command = [trial.options.released, *map(str, words)]
    env = {**machine.env, "PYTHONPATH": ""}  # It might lead to today's code.
    done = subprocess.run(
        command, cwd=cwd or machine.home, env=env, input=sent, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _fill(trial: Trial, machine: Machine) -> tuple[dict, set[bytes]]:
    """Returns the release's answers and its entries. Its hub ends by a kill, and leaves its journals."""
    shop = repository(machine.home / "shop")

    def old(*words: object, sent: str = "") -> dict:
        return json.loads(_released(trial, machine, *words, "--json", cwd=shop, sent=sent) or "{}")

    notes = "\n".join(json.dumps({"content": text}) for text in trial.notes(_NOTES))
    old("import", save(machine.home / "notes.jsonl", notes.encode()), "--yes")
    ids = [old("remember", text)["id"] for text in trial.notes(4)]
    old("remember", "Ask Lee before a change of schema", "--type", "warning", "--file", "db/schema.sql")
    old("correct", ids[0], trial.note())
    old("pin", ids[1])
    old("forget", ids[2])
    if "HUB_DATABASE_URL" not in machine.env:
        old("backup")
    old("erase", ids[3], "--yes")
    old("permissions", "set", "intern", "none", "--project", "shop")
    old("permissions", "set", "junior", "propose")
    old("token", "create", "ci")
    old("sync", "init", machine.home / "sync")
    proposal = {"name": "memory_write", "arguments": {"content": trial.note()}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": proposal}
    _released(trial, machine, "mcp", "--agent", "junior", cwd=shop, sent=json.dumps(request) + "\n")
    for number in range(_PROMPTS):
        payload = hooks.prompt(shop, f"Where is Gotenberg {number}?")
        _released(trial, machine, "hook", "claude-code", sent=json.dumps(payload))
    until(lambda: len(old("capture", "list")["events"]) == _PROMPTS)
    old("sync", "now")
    said = {words: old(*words.split())[field] for words, (_, _, field) in _ASKED.items()}
    trial.check(all(said.values()), f"the release holds too little: {[*filter(said.get, said)]}")
    old("export", machine.home / "old.jsonl", "--plain")
    for hub in machine.hubs():
        hub.kill()
    until(lambda: not machine.hubs())
    return said, set((machine.home / "old.jsonl").read_bytes().splitlines()[1:])


def _lacks(now: object, before: object) -> bool:
    if isinstance(before, dict) and isinstance(now, dict):
        return any(_lacks(now.get(name), value) for name, value in before.items())
    if isinstance(before, list) and isinstance(now, list):
        return len(now) != len(before) or any(map(_lacks, now, before))
    return now != before


def _store(trial: Trial, rewind: Callable[[], None], url: str) -> str:
    """`rewind` keeps the server's database as it is at the first call, and puts that back at the others."""
    machine, kept = trial.machine(url=url), trial.folder / f"kept{len(url)}"
    said, entries = _fill(trial, machine)
    shutil.copytree(machine.data, kept, ignore=shutil.ignore_patterns("hub.sock"))
    shop = machine.home / "shop"
    call = trial.client(machine, channel="cli", directory=str(shop)).call
    agent = trial.client(machine, agent="codex", channel="hook", session="new", directory=str(shop)).call

    def check(when: str) -> None:
        trial.check(not call("integrity")["damage"], f"damage {when}")
        held = set(base64.b64decode(call("export", plain=True)["bundle"]).splitlines()[1:])
        trial.check(held == entries, f"{len(held ^ entries)} entries differ {when}")
        for words, (operation, arguments, field) in _ASKED.items():
            now = call(operation, **arguments)[field]
            trial.check(not _lacks(now, said[words]), f"`hub {words}` differs {when}: {str(now)[:600]}")
        told = agent("hook", kind="tool", text="Read", read=[str(shop / "db/schema.sql")])["context"]
        trial.check("Ask Lee" in told, f"an old rule does not come with its file {when}")
        past = call("search", query="Gotenberg", project="all", **{"in": ["sessions"]})["past"]
        passages = call("status")["past"]["passages"]
        trial.check(past and passages == _PROMPTS, f"the past has {passages} passages {when}")
        trial.check(url or list(machine.data.glob("backups/before-*-local.db")), f"no copy was made {when}")

    steps = [step for step in _STEPS if not (url and "sqlite" in step)]
    seconds, landed, wanted = {}, [], -(-trial.options.kills // 4)
    for step in itertools.cycle(steps):
        if sum(landed) >= wanted or len(landed) > 3 * wanted + 10:
            break
        rewind()
        shutil.rmtree(machine.data)
        shutil.copytree(kept, machine.data)
        with Victim(machine.data, step, url=url) as victim:
            if step in seconds:
                landed.append(victim.kill_after(trial.random.uniform(0, seconds[step])))
            else:
                seconds[step] = victim.duration()
        if trial.random.random() < 0.3:
            # The start that should mend it is killed too.
            with Victim(machine.data, steps[0], url=url) as victim:
                victim.kill_after(trial.random.uniform(0, seconds[steps[0]]))
        with Victim(machine.data, url=url) as victim:
            victim.wait_for("up")
            check(f"after a kill in {step}")
    trial.check(sum(landed) == wanted, f"only {sum(landed)} kills landed inside the upgrade")
    return f"{sum(landed)} of {len(landed)} kills inside; the next start had all that the release had shown"


def _on_server(trial: Trial, server: postgres.Postgres) -> str:
    url = server.database()
    name = url.rpartition("/")[2]

    def rewind() -> None:
        if not server.sql("SELECT 1 FROM pg_database WHERE datname = 'kept'"):
            server.sql(f"CREATE DATABASE kept OWNER hub TEMPLATE {name}")
        server.drop(url)
        server.sql(f"CREATE DATABASE {name} OWNER hub TEMPLATE kept")

    return _store(trial, rewind, url)


def _files(machine: Machine) -> dict[Path, bytes]:
    return {path: data for path, data in snapshot(machine.home).items() if data}


@contextmanager
def _undone(machine: Machine, kept: Path) -> Iterator[None]:
    shutil.copytree(machine.home, kept)
    yield
    shutil.rmtree(machine.home)
    kept.rename(machine.home)


def _clients(trial: Trial) -> str:
    """`hub install` is killed before each of its renames in turn, which are all that change a file."""
    machine, kept, aside = trial.machine(), trial.folder / "home", trial.machine()
    # No client that is installed on this machine is found, or run.
    machine.env["PATH"] = ""
    own = {save(machine.home / name, data): data for name, data in _OWN.items()}
    _released(trial, machine, "install", *_CLIENTS, "--yes")
    _released(trial, machine, "stop")
    install = ("install", *_CLIENTS, "--yes")
    before = _files(machine)
    with _undone(machine, kept):
        machine.run(*install)
        after = _files(machine)
        machine.run("stop")
    for number in itertools.count():
        when = f"after a kill at rename {number}"
        with _undone(machine, kept):
            done = machine.attempt(*install, **injected(aside, _DIES_AT_RENAME.format(number=number)))
            for path, data in _files(machine).items():
                if path in before or path in after:
                    trial.check(Document(str(path), data).data, f"{path} is empty {when}")
            machine.run(*install)
            now = _files(machine)
            trial.check(now == after, f"a second install differs {when}: {_differing(now, after)}")
            machine.run("uninstall", *_CLIENTS, "--yes")
            now = _files(machine)
            trial.check(now == own, f"an uninstall differs {when}: {_differing(now, own)}")
            machine.run("stop")
        if done.returncode != -signal.SIGKILL:
            break
    trial.check(number > len(_CLIENTS), f"only {number} kills landed inside the install")
    _old_hooks(trial, machine)
    return f"{number} kills; a second install finished it, and an uninstall left the user's own files"


def _differing(one: dict[Path, bytes], other: dict[Path, bytes]) -> list[str]:
    return sorted({str(path) for path, _ in one.items() ^ other.items()})


def _old_hooks(trial: Trial, machine: Machine) -> None:
    """Nobody ran `hub install` again. The hook's path leads to the old program, or to the new one."""
    machine.env["PATH"] = os.defpath
    shop = repository(machine.home / "shop")
    machine.run("remember", "We sell only loose tea", cwd=shop)
    command = load(machine.home / ".claude/settings.json")["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    for program in (command.split()[0], HUB):
        line = command.replace(command.split()[0], program)
        sent = json.dumps(hooks.start(shop, session=program))
        done = subprocess.run(line, shell=True, env=machine.env, input=sent, capture_output=True, text=True)
        trial.check("loose tea" in done.stdout, f"`{line}` gives no briefing: {done.stdout}{done.stderr}")
