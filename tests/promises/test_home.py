"""A whole home folder, as a release left it. Its secrets and paths are blanks, which are filled in here."""

import json
import shutil
from pathlib import Path

import pytest

from hub.client import invite, remote
from hub.home import config, keys
from hub.operations.access import tokens
from hub.sessions import spool
from hub.sync import code

SAMPLE = Path(__file__).parents[1] / "samples" / "home-1"
TOKEN = tokens.PREFIX + "0123456789abcdef" * 3
CODE = code.write(bytes(range(16)))
ENTRIES = set((SAMPLE / "entries.jsonl").read_bytes().splitlines()[1:])

pytestmark = pytest.mark.sqlite


@pytest.fixture
def old(machine):
    shutil.rmtree(machine.data)
    shutil.copytree(SAMPLE, machine.home, dirs_exist_ok=True)
    cursor = machine.home / ".cursor" / "mcp.json"
    cursor.parent.mkdir()
    (machine.home / "cursor-mcp.json").rename(cursor)
    fill(machine.data / "keys" / "sync.json", "@CODE@", CODE)
    fill(machine.data / "run" / "installs.json", '"@CURSOR@"', json.dumps(str(cursor)))
    return machine


def fill(file, blank, value):
    file.write_text(file.read_text().replace(blank, value))


def exported(machine):
    machine.run("export", "now.jsonl", "--plain")
    return set((machine.home / "now.jsonl").read_bytes().splitlines())


def test_the_memories_and_what_is_known_of_them(old):
    assert exported(old) >= ENTRIES
    (found,) = old.json("list", "--project", "shop", "--tag", "db")["memories"]
    assert (found["content"], found["permanence"]) == ("We use Postgres 16", "canonical")
    assert "We use Postgres 15" in old.run("show", found["id"])
    live = old.contents("list", "--all-projects")
    assert {"Releases are cut daily", "Always use pnpm in this repo, never npm."} <= set(live)
    assert {"Deploys go out on Mondays", "Staging is called blue"}.isdisjoint(live)
    assert "Our only database" in old.run("briefing", "Postgres", "--project", "shop")
    assert "Invoices are live" in old.run("progress", "--project", "shop")
    assert "Finish billing" in old.run("checkpoint", "--project", "shop")


def test_the_rules_tokens_proposals_events_and_keys(old):
    assert old.http(f"{old.serve()}/mcp", TOKEN).found("dentist") == ["The dentist is on Friday"]
    assert old.stdio("intern").found("dentist") == []
    assert "Refunds take a week" in old.run("review")
    assert "always use pnpm" in old.run("capture", "list", "--project", "shop")
    assert old.json("sync", "invite")["code"] == CODE
    assert "4f9a1c" not in old.run("remember", "See support ticket 4f9a1c77e2b0")
    assert "4f9a1c" not in old.run("list")
    old.run("permissions", "apply", "preset.toml", "--yes")


def test_a_backup(old):
    (old.data / "memory.db").unlink()
    old.run("backup", "restore", "--yes")
    assert exported(old) >= ENTRIES


def test_the_receipt_of_an_install(old):
    old.run("uninstall", "cursor", "--yes")
    (original,) = (SAMPLE / "data" / "client-backups").iterdir()
    assert (old.home / ".cursor" / "mcp.json").read_bytes() == original.read_bytes()


def test_the_settings():
    settings = config.load(str(SAMPLE / "data"))
    assert (settings.device, settings.permissions.token, settings.http.port) == ("laptop", "propose", 7400)
    assert (settings.scrub.actions, settings.sync.keep_out) == ({"email": "refuse"}, ("diary",))


def test_a_spooled_event():
    (waiting,) = spool.waiting(str(SAMPLE / "data"))
    event = spool.load(waiting)
    assert (event["caller"]["agent"], event["arguments"]["text"]) == ("claude-code", "Add a refunds page")


def test_an_invite_and_the_connection_made_with_it(old):
    offer = invite.read((SAMPLE / "invite.txt").read_text().replace("@TOKEN@", TOKEN))
    linked = remote.link(str(SAMPLE))
    assert offer == invite.Invite(TOKEN, linked["urls"], linked["pin"])
    assert remote.holder(linked, "cursor") == "ci"
    assert keys.get(str(old.data), "sync") == CODE
