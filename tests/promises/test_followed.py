"""A data folder of 0.2.0, beside the repository whose files and commits it followed."""

import dataclasses
import json
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from hub import git, model
from hub.cli import admission
from hub.home import config
from hub.model import digest
from hub.operations.sources.ledger import Aside, Ledger, Seen
from hub.sessions import spool
from hub.setup.doctor import health
from hub.store.values import Value
from tests.support import machine, past, sessions
from tests.support.clones import Clone
from tests.support.samples import SAMPLES

SAMPLE = SAMPLES / "home-2"
DATA = SAMPLE / "data"
SITE = "cdc4717afd19dadf4cda9e038ed74dd1"

pytestmark = pytest.mark.sqlite


def rows(file, query):
    with closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as database:
        return database.execute(query).fetchall()


@pytest.fixture
def old(hubs, scratch):
    """A clone is known by its place on the disk, so the ledger is handed to the new one."""
    machine.git(scratch, "clone", "-q", "-b", "main", SAMPLE / "shop.bundle", "shop")
    shop = scratch / "shop"
    machine.git(shop, "branch", "trial", "origin/trial")
    machine.git(shop, "remote", "remove", "origin")
    machine.git(shop, "remote", "add", "origin", "https://example.com/acme/shop.git")
    folder = shutil.copytree(DATA, scratch / "data", ignore=shutil.ignore_patterns("spool"))
    with closing(sqlite3.connect(folder / "local.db")) as database, database:
        site = digest(git.inspect(str(shop)).mark)
        database.execute("UPDATE local_values SET name = replace(name, ?, ?)", [SITE, site])
    return Clone(hubs(folder=folder), shop)


def test_its_entries_and_what_they_mean(old):
    assert old.hub.export() == (SAMPLE / "entries.jsonl").read_bytes()
    restored = old.owner.get(old.id_of("Invoices"), history=True)
    assert restored["permanence"] == "canonical"
    assert "restored" in [one["action"] for one in restored["history"]]
    guarded = old.owner.get(old.id_of("Mira"))
    assert (guarded["folder"], guarded["valid_from"][:10]) == ("api", "2025-01-02")
    assert guarded["guard"]["commands"] == ["make release"]
    assert "seems to contradict" in old.start()


def test_its_files_are_followed_on_from_where_they_were(old):
    before = old.entries()
    briefing = str(old.hub.agent("other", old.folder)("context"))
    assert old.owner("import.files")["status"] == "unchanged"
    assert "Fridays" in briefing and "npm" not in briefing and "kilobyte" not in briefing
    assert old.entries() == before
    old.commit({"docs/style.md": "- Never log a request's body.\n"})
    old.start()
    assert "Never log a request's body." in old.rules() and "Always indent with tabs." not in old.rules()


def test_no_field_of_a_ledger_is_dropped():
    stored = dict(rows(DATA / "local.db", "SELECT name, value FROM local_values"))
    [seen] = (name for name in stored if name.startswith("sources seen"))
    for name, kind in {f"sources {SITE}": Ledger, f"sources aside {SITE}": Aside, seen: Seen}.items():
        fields, read = json.loads(stored[name]), dataclasses.asdict(Value(name, kind).decode(stored[name]))
        assert all(fields.values())
        assert {field: read[field] for field in fields} == fields


def test_its_past_and_what_it_had_settled(old):
    assert old.owner("past.unread", versions=["sample", "other"])["unread"] == [1]
    said = sessions.user("Why is the lease short?"), sessions.user("The codeword is quince")
    assert past.index(old.hub, *said, session="read", project=str(old.folder))["passages"] == 0
    assert past.hits(old.owner, "lease") and not past.hits(old.owner, "quince")
    old.git("commit", "-q", "--allow-empty", "-m", "Lengthen the lease")
    assert past.found(old.owner, "lease", "commits") == "Lengthen the lease"
    assert old.hub.hub.store.sessions.settled("reminded", digest("codex", "one"))


def test_its_settings_its_spool_and_its_notes_for_commands(monkeypatch):
    settings = config.load(str(DATA))
    assert settings.permissions.shell == "owner"
    assert (settings.distil.program, settings.distil.idle_minutes) == ("/opt/bin/codex", 5)
    owed, ran = map(spool.load, spool.waiting(str(DATA)))
    assert (owed["arguments"]["kind"], ran["arguments"]["command"]) == ("compact", "make lint")
    assert (ran["caller"]["shell"], ran["caller"]["project"]) == (["codex"], "/tmp/hub-sample/shop")
    monkeypatch.setattr("hub.home.shells.agents", lambda: ["codex", "intern"])
    assert list(admission._limits(str(DATA), {})) == ["intern"]
    monkeypatch.setattr(time, "time", lambda: ran["arguments"]["at"])
    assert "memory.db was replaced" in str([*health._displacement(str(DATA))])


def test_every_field_of_an_entry_is_in_some_sample():
    """A new field is a new format, and needs a new sample."""
    entries = [line for file in SAMPLES.rglob("*.jsonl") for line in file.read_bytes().splitlines()[1:]]
    entries = [*map(json.loads, entries)]
    for file in SAMPLES.rglob("memory.db"):
        stored = rows(file, "SELECT envelope, body FROM entries")
        entries += [json.loads(envelope) | {"body": json.loads(body or "null")} for envelope, body in stored]
    frozen = {(one["slot"], field) for one in entries for field in one.get("body") or ()}
    assert {(slot, field) for slot, body in model.BODIES.items() for field in body.model_fields} <= frozen
    # Only a later release will write that one.
    assert set(model.Entry.model_fields).difference(*entries) == {"requires"}
