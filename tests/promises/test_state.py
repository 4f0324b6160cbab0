"""What a hub kept for itself in each local schema: its backlog, sign-ins, pairing and what it had settled."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psycopg
import pytest
from sqlalchemy import select

from hub import operations, times
from hub.errors import Unavailable
from hub.operations.access import sign_in, tokens
from hub.operations.oversight import backups
from hub.operations.sessions import distilling
from hub.store import tables
from hub.sync import code
from tests.support.llm import turn_on
from tests.support.machine import files_holding
from tests.support.past import found, hits
from tests.support.samples import SAMPLES
from tests.support.sessions import work

STATE = SAMPLES / "state"
CODE = code.write(bytes(range(16)))
LIVE = ["Always sign tags.", "The folder has no git", "We use SQLite for the job queue"]

pytestmark = pytest.mark.sqlite  # Each sample names its own database.


def unpacked(name, scratch, request):
    folder, url = shutil.copytree(STATE / name, scratch / "data"), ""
    if name.startswith("postgresql"):
        url = request.getfixturevalue("postgres").database()
        with psycopg.connect(url) as connection:
            connection.execute((folder / "dump.sql").read_text(encoding="utf-8").replace("@CODE@", CODE))
    return folder, url


@pytest.fixture(params=sorted(path.name for path in STATE.iterdir()))
def old(request, scratch, hubs, monkeypatch):
    """With its own settings, a second after its last memory was written."""
    folder, url = unpacked(request.param, scratch, request)
    hub = hubs(folder=folder, url=url)
    shutil.copy(STATE / request.param / "config.toml", folder)
    last = max(times.epoch(one["created_at"]) for one in hub.owner("list")["memories"])
    now, since = time.time, time.time() - last - 1
    monkeypatch.setattr(time, "time", lambda: now() - since)
    return hub


def test_sign_ins_the_pairing_the_allowance_and_the_problems(old):
    assert sign_in.admits(old.hub, sign_in.SignIn("sample-2", "sample-3"))
    assert not sign_in.admits(old.hub, sign_in.SignIn("sample-2", "sample-1"))
    assert [bool(sign_in.redeem(old.hub, link)) for link in ("sample-0", "sample-1")] == [False, True]
    sync = old.owner("sync.status")
    assert sync["folder"] == "/tmp/hub-sample/sync"
    assert "Cannot read the sync folder" in sync["errors"][-1]
    if old.url:
        assert old.owner("sync.invite")["code"] == CODE
    else:
        assert "The disk is full." in backups.notes(old.hub)[0]
    llm = old.owner("distil.status")["llm"]
    assert (llm["calls_today"], llm["waiting"]) == (1, 2)
    assert "HUB_SAMPLE_KEY" in llm["problem"] and "key_file" in llm["hint"]
    assert times.epoch(llm["retry_at"]) > time.time() + 10
    assert old.hub.store.events.claim("codex", "one", ["given", "new"], time.time()) == {"new"}


def test_what_waited_is_distilled_in_its_order_and_nothing_twice(old, provider):
    store = old.hub.store
    assert sorted(old.owner.listed()) == LIVE
    [saved] = old.owner("search", query="SQLite job queue")["memories"]
    assert store.sessions.settled("folded", saved["id"])
    [first] = store.events.of_session("codex", "folded")
    assert store.sessions.captured_since("codex", "folded") == first.at
    turn_on(old, provider)
    old.owner("distil")
    assert distilling.wait(old.hub, 60)
    asked = [str(body) for _, _, body in provider.requests]
    assert "first queue" in asked[0] and "second queue" in asked[1]
    for session in ("consulted", "folded"):
        work(old, session=session)
    assert not any("Gotenberg" in str(body) for _, _, body in provider.requests)
    assert work(old, agent="cursor").listed()
    assert sorted(old.owner.listed()) == sorted([*LIVE, "Never force-push to main."])


def flags(folder):
    with closing(sqlite3.connect(folder / "local.db")) as database:
        return dict(database.execute("SELECT name, value FROM local_flags"))


def test_the_salt_every_mark_and_the_reverts_are_carried_over(hubs, scratch, request):
    folder, _ = unpacked("sqlite-0003-0002", scratch, request)
    spans = [
        {"id": "b", "agent": "cursor", "since": 1, "until": 2.5, "undoes": ""},
        {"id": "a", "agent": "", "since": 0, "until": 0, "undoes": "b"},
    ]
    with closing(sqlite3.connect(folder / "local.db")) as database, database:
        database.execute("INSERT INTO local_flags VALUES ('reverted', ?)", [json.dumps(spans)])
    before = flags(folder)
    hub = hubs(folder=folder).hub
    promoted = {name.partition(":")[2] for name in before if name.startswith("promoted:")}
    assert hub.store.sessions.settled("promoted", *promoted, "other") == promoted != set()
    assert [span._asdict() for span in hub.store.sessions.reverts()] == spans
    assert hub._salt == before["salt"]


def test_an_erasure_reaches_the_copy_made_before_the_migration(hubs, scratch, request):
    hub = hubs(folder=unpacked("sqlite-0003-0002", scratch, request)[0])
    assert b"sign tags" in (hub.folder / "backups" / "before-migration-0002-local.db").read_bytes()
    hub.owner("erase", ids=[hub.owner("search", query="sign tags")["memories"][0]["id"]])
    assert files_holding(hub.folder, "sign tags") == []


def test_a_file_that_was_damaged_before_its_migration_is_mended_whole(hubs, scratch, request):
    folder, _ = unpacked("sqlite-0003-0002", scratch, request)
    with open(folder / "local.db", "rb+") as file:
        file.write(b"x" * 99)
    assert backups.mend_local(str(folder))["lost"] == []
    hub = hubs(folder=folder)
    assert hub.owner("sync.status")["folder"] == "/tmp/hub-sample/sync"
    assert hub.owner("distil.status")["waiting"] == 1


# Each start is killed just after the statement that begins with the next argument.
KILLED_STARTS = """
import os, signal, sys
import alembic.command, sqlalchemy
from hub.operations import Hub
folder, url, *moments = sys.argv[1:]
for moment in moments:
    if not os.fork():
        @sqlalchemy.event.listens_for(sqlalchemy.Engine, "after_cursor_execute")
        def die(connection, cursor, statement, *_):
            if statement.strip().startswith(moment):
                os.kill(os.getpid(), signal.SIGKILL)
        Hub(folder, url)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


def every_row(hub):
    """The tables of the release that a start does not add to, and those that took its flags."""
    local = (
        tables.grants,
        tables.events,
        tables.local_values,
        tables.backlog,
        tables.settled,
        tables.reverts,
    )
    database, found = hub.hub.store.database, {}
    for side, own in ((database.shared, (tables.entries, tables.memories)), (database.local, local)):
        with side.read() as connection:
            found |= {one.name: sorted(map(repr, connection.execute(select(one)))) for one in own}
    return found


@pytest.mark.skipif(os.name != "posix", reason="it forks")
@pytest.mark.parametrize("name", ["sqlite-0003-0002", "postgresql-0003-0002"])
def test_an_upgrade_that_is_killed_again_and_again_ends_like_any_other(hubs, scratch, request, name):
    (calm, calm_url), (folder, url) = (unpacked(name, scratch / side, request) for side in "ab")
    moments = ["DROP TABLE local_flags", "ALTER TABLE tokens", "DELETE FROM facets"]
    command = [sys.executable, "-c", KILLED_STARTS, folder, url, *moments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.split() == [str(-signal.SIGKILL)] * len(moments), done.stderr
    hub = hubs(folder=folder, url=url)
    assert every_row(hub) == every_row(hubs(folder=calm, url=calm_url))
    assert sorted(hub.owner.listed()) == LIVE
    assert not hub.owner("integrity")["damage"]


def test_another_database_of_the_old_schema_is_refused_unmigrated(scratch, request):
    folder, url = unpacked("postgresql-0003-0002", scratch, request)
    shutil.copy(STATE / "postgresql-0003-0003" / "database.json", folder)
    with pytest.raises(Unavailable, match="not the one"):
        operations.Hub(str(folder), url)
    with psycopg.connect(url) as connection:
        assert connection.execute("SELECT version_num FROM local_version").fetchall() == [("0002",)]


def test_the_past_is_searchable_and_so_are_the_events_captured_before_there_was_one(old, request):
    assert "Gotenberg" in found(old.owner, "Gotenberg")
    if request.node.callspec.params["old"] >= f"{'postgresql' if old.url else 'sqlite'}-0003-0004":
        [hit] = hits(old.owner, "lease", file="src")
        assert (hit["content"], hit["files"]) == ("The lease was too short.", ["src/queue.py"])
        assert hits(old.owner, "lease", "commits")[0]["commit"] == "ab" * 20
        assert old.owner("erase", matching="lease")["passages"] == 2


def test_a_rule_for_one_way_in_and_a_tokens_project(old, request):
    if request.node.callspec.params["old"][-4:] >= "0005":
        ways = old.owner("permissions.explain", agent="sample")["ways"]
        assert [(one["via"], one["level"]) for one in ways] == [("local", "read-write"), ("token", "none")]
        assert tokens.find(old.hub, "sample-token").project == "name:lab"
    old.grant("late", "propose")
    old.grant("late", "none", via="token")
    assert old.agent("late")("rights")["level"] == "propose"
