"""What only PostgreSQL has: several hubs on one database, a server that goes away, and a password."""

import json
import re
import struct
import subprocess
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx2
import psycopg
import pytest

from hub.errors import HubError, Unavailable
from hub.home import database_url
from hub.operations import upkeep
from hub.operations.access import sign_in
from hub.store import derived, migrations
from hub.store.postgres import server
from tests.support.lan import sync
from tests.support.machine import files_holding, free_port, until, with_fault
from tests.support.postgres import PREFIX, Postgres, needs_postgres
from tests.support.samples import SAMPLES, check
from tests.support.secrets import own_rule, word
from tests.support.syncing import everything, fill, invitation

pytestmark = [pytest.mark.slow, needs_postgres]


@pytest.fixture
def url(postgres):
    with postgres.scratch() as made:
        yield made


@pytest.fixture
def pair(url, hubs):
    return hubs(url=url), hubs(url=url)


@pytest.fixture(scope="module")
def fragile():
    """A server that tests may stop, if they start it again."""
    with Postgres() as server:
        yield server


def holding(server, url, needle):
    return [path.name for path in server.files(url) if needle in path.read_bytes()]


def at_once(action, inputs):
    with ThreadPoolExecutor(len(inputs)) as pool:
        return list(pool.map(action, inputs))


def test_each_change_on_one_hub_shows_in_the_next_search_on_the_other(url, hubs):
    one, other = hubs(model=True, url=url), hubs(model=True, url=url)
    writer, reader = one.agent("cursor"), other.agent("codex")
    writer.write("Invoices are due monthly")
    assert reader.found("invoices") == ["Invoices are due monthly"]
    id = writer.write("The cat sleeps on the sofa")
    assert reader.found("feline napping")[0] == "The cat sleeps on the sofa"
    writer("correct", id=id, content="The dog barks in the garden")
    assert reader.found("noisy puppy")[0] == "The dog barks in the garden"
    assert "The cat sleeps on the sofa" not in reader.found("cat sofa")
    writer("forget", ids=[id])
    assert "The dog barks in the garden" not in reader.found("dog garden")
    one.owner("restore", ids=[id])
    assert reader.found("dog garden")[0] == "The dog barks in the garden"
    one.owner("erase", ids=[id])
    assert "The dog barks in the garden" not in reader.found("dog garden")
    assert reader.listed() == ["Invoices are due monthly"]


def test_a_permission_or_a_scrub_rule_applies_to_the_next_call_on_the_other_hub(pair):
    one, other = pair
    intern, badge = other.agent("intern"), word()
    one.owner.write("Salaries rise in March", domain="payroll")
    assert intern.found("salaries") == ["Salaries rise in March"]
    one.grant("intern", "none", domain="payroll")
    assert intern.found("salaries") == []

    one.configure('[permissions]\nlocal = "read-only"')
    own_rule(one, "zq[a-z]{15}", word())
    one.owner("status")
    assert "read-only" in intern.error("remember", content="A note")
    assert other.owner.get(other.owner.write(f"Use {badge}"))["content"] == "Use [REDACTED:badge]"


def test_a_scrub_rule_on_one_hub_leaves_those_of_the_other_in_force(pair):
    def rule(hub, kind):
        (hub.folder / "scrub").mkdir(exist_ok=True)
        examples = f"match = ['{kind}-1234']\nno_match = ['plain']"
        path = hub.folder / "scrub" / f"{kind}.toml"
        path.write_text(f"[[rule]]\nkind = '{kind}'\npattern = '{kind}-[0-9]+'\n{examples}\n")
        hub.owner("status")
        return path

    def stored():
        return {hub.owner.get(hub.owner.write("See acme-42 and beta-42"))["content"] for hub in pair}

    first, _ = rule(pair[0], "acme"), rule(pair[1], "beta")
    assert stored() == {"See [REDACTED:acme] and [REDACTED:beta]"}
    assert [hub.hub.settings_notes() for hub in pair] == [[], []]
    first.unlink()
    assert stored() == {"See acme-42 and [REDACTED:beta]"}


def test_a_setting_that_is_overruled_is_named_even_if_it_spells_out_the_default(url, hubs):
    one, other = hubs(url=url), hubs(url=url)
    other.configure('[permissions]\ntoken = "read-only"')
    other.owner("status")
    one.configure('[permissions]\ntoken = "read-write"')
    one.owner("status")
    assert "`permissions.token` is not in force" in " ".join(other.owner("status")["notes"])


def test_a_link_to_the_dashboard_works_on_one_hub_only(pair):
    pair[0].hub.describe_server = lambda: {"url": "http://127.0.0.1:7391"}
    for _ in range(10):
        code = pair[0].owner("ui.link")["url"].rpartition("=")[2]
        assert at_once(lambda one, code=code: sign_in.redeem(one.hub, code), pair).count(None) == 1


def test_a_token_works_on_the_other_hub_until_it_is_revoked(url, hubs, machines):
    one, other = hubs(url=url), machines(url=url)
    address = f"{other.serve()}/mcp"
    token = one.owner("token.create", agent="ana")["token"]
    one.owner.write("Shared by both")
    assert other.http(address, token).found("shared") == ["Shared by both"]
    one.owner("token.revoke", target="ana")
    assert httpx2.post(address, headers={"Authorization": f"Bearer {token}"}, json={}).status_code == 401


def test_a_write_that_is_slow_to_commit_is_not_overtaken(pair, postgres, url, monkeypatch):
    """A later number that committed first would move each cursor past the earlier one for good."""
    one, other = pair
    numbered, resume, refresh = threading.Event(), threading.Event(), derived.refresh

    def slowly(*arguments):
        refresh(*arguments)
        if not numbered.is_set():
            numbered.set()
            resume.wait(60)

    monkeypatch.setattr(derived, "refresh", slowly)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(one.owner.write, "The tortoise note")
        assert numbered.wait(60)
        quick = pool.submit(other.owner.write, "The hare note")
        until(lambda: quick.done() or postgres.sql("SELECT 1 FROM pg_locks WHERE NOT granted", url))
        meanwhile = other.owner.found("note")
        resume.set()
    assert slow.result() != quick.result()
    assert meanwhile == []
    assert [sorted(hub.owner.found("note")) for hub in pair] == [["The hare note", "The tortoise note"]] * 2


def test_writers_on_both_hubs_lose_nothing_and_each_sees_its_write_on_the_other(pair):
    def work(number):
        here, there = pair[number % 2].agent(f"agent{number}"), pair[1 - number % 2].agent("reader")
        for text in [word() for _ in range(8)]:
            here.write(text)
            assert there.found(text) == [text]

    at_once(work, range(6))
    assert [len(hub.owner.listed()) for hub in pair] == [48, 48]


def test_hubs_that_start_together_migrate_once(url, hubs, monkeypatch):
    upgrades, upgrade = [], migrations.Branch.upgrade

    def counted(branch, connection):
        upgrades.append(branch.name)
        upgrade(branch, connection)

    monkeypatch.setattr(migrations.Branch, "upgrade", counted)
    started = at_once(lambda _: hubs(url=url), range(4))
    assert upgrades == ["shared", "local"]
    started[0].owner.write("One store")
    assert [hub.owner.listed() for hub in started] == [["One store"]] * 4


def test_one_hub_does_the_background_work_and_another_takes_over(pair, monkeypatch):
    ran = []
    monkeypatch.setattr(upkeep, "JOBS", [upkeep.Job(ran.append, 0)])
    at_once(upkeep.run_due, [one.hub for one in pair])
    [leader] = ran
    [follower] = [one.hub for one in pair if one.hub is not leader]
    leader.close()
    until(lambda: upkeep.run_due(follower) or ran == [leader, follower])


def test_a_backlog_is_embedded_once_between_the_hubs(url, hubs, model, monkeypatch):
    pair = hubs(model=True, url=url), hubs(model=True, url=url)
    embedder, embedded = pair[0].hub.indexer.embedder, []
    embed = type(embedder).embed
    monkeypatch.setattr(
        type(embedder), "embed", lambda own, texts: embedded.extend(texts) or embed(own, texts)
    )
    texts = [f"Invoice {number} is due" for number in range(300)]
    pair[0].owner("upload", items=texts)
    pair[1].hub.indexer.wake()
    pair[1].settle()
    assert sorted(embedded) == sorted(texts)


def test_hidden_memories_take_no_place_in_the_top_k(url, hubs):
    hub = hubs(model=True, url=url)
    hidden = [{"content": f"The cat {number} naps on the sofa", "domain": "pets"} for number in range(400)]
    hub.owner("upload", items=hidden)
    visible = "A kitten was seen asleep on an old sofa in the hall, beside the boxes"
    hub.owner.write(visible)
    hub.settle()
    hub.grant("intern", "none", domain="pets")
    for query in ("cat naps on the sofa", "feline napping"):
        assert visible not in hub.owner.found(query, limit=10)
        assert hub.agent("intern").found(query, limit=1) == [visible]


def test_everyday_calls_do_not_read_every_entry(postgres, url, hubs):
    def rows_read():
        """A connection reports its counts when it ends."""
        others = "SELECT 1 FROM pg_stat_activity WHERE usename = 'hub' AND datname = current_database()"
        until(lambda: not postgres.sql(others, url))
        counts = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE relname = 'entries'"
        return postgres.sql(counts, url)[0][0]

    hub = hubs(url=url)
    hub.owner("upload", items=[f"Invoice {number} is due" for number in range(1000)])
    hub.close()
    postgres.sql("ANALYZE", url)
    before, hub = rows_read(), hubs(url=url)
    # Enough of them for the server to consider one plan for all parameters.
    for text in [word() for _ in range(15)]:
        hub.owner.write(text)
        assert hub.owner.found(text) == [text]
    hub.close()
    assert rows_read() - before < 1000


def test_an_export_moves_a_hub_to_postgresql_and_back(url, hubs):
    laptop, team, back = hubs(url=""), hubs(url=url), hubs(url="")
    fill(laptop)
    for source, target in ((laptop, team), (team, back)):
        sealed = source.owner("export", passphrase="a long passphrase")["bundle"]
        assert target.owner("import", bundle=sealed, passphrase="a long passphrase", erase=True)["imported"]
        assert everything(target) == everything(laptop)
        assert target.owner.listed(project="all") == laptop.owner.listed(project="all")
        assert target.owner.found("invoices", project="shop")[0] == "Invoices go out each January"


def test_a_laptop_syncs_through_either_hub(pair, hubs, listen, postgres, url):
    one, other = pair
    laptop, secret = hubs(url=""), word()
    one.owner("sync.init")
    one.agent("ana", auth="launch").write("Private on the team hub", private=True)
    id = laptop.owner.write(f"The {secret} plan")
    laptop.owner("sync.join", folder=listen(other), code=invitation(one))
    assert one.owner.found(secret) == [f"The {secret} plan"]
    assert "Private on the team hub" in laptop.owner.listed()
    assert holding(postgres, url, secret.encode())
    laptop.owner("erase", ids=[id])
    sync(laptop)
    assert everything(one) == everything(laptop)
    assert holding(postgres, url, secret.encode()) == []


def test_an_erasure_leaves_nothing_in_the_tables_files_and_says_what_it_cannot_reach(url, hubs, postgres):
    hub, secret = hubs(model=True, url=url), word()
    id = hub.owner.write(f"The {secret} plan", tags=[secret], entity=secret)
    with hub.hub.store.database.shared.read() as connection:
        [text] = connection.exec_driver_sql("SELECT vector::text FROM passages").scalars()
    vector = b"".join(struct.pack("f", one) for one in json.loads(text)[:16])
    hub.owner("upload", items=[f"Bystander {number}" for number in range(20)])
    hub.grant("intern", "propose")
    hub.agent("intern")("correct", id=id, content=f"The {secret} plan, amended")
    hub.settle()
    postgres.sql("ANALYZE", url)
    assert all(holding(postgres, url, needle) for needle in (secret.encode(), vector))

    reply = hub.owner("erase", ids=[id])

    assert reply["status"] == "erased"
    assert [holding(postgres, url, needle) for needle in (secret.encode(), vector)] == [[], []]
    assert all(place in " ".join(reply["notes"]) for place in ("WAL archives", "replicas", "backups"))
    assert len(hub.owner.listed()) == 20


def test_an_old_snapshot_keeps_an_erasure_pending_and_another_hub_finishes_it(pair, postgres, url):
    one, other = pair
    secret = word()
    id = one.owner.write(f"The {secret} plan")
    with psycopg.connect(url) as dump:
        dump.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        assert one.owner("erase", ids=[id])["status"] == "pending"
        assert other.owner.found(secret) == []
        assert "erasure is pending" in " ".join(other.owner("status")["notes"])
    upkeep.run_due(other.hub)
    assert holding(postgres, url, secret.encode()) == []


def test_text_that_postgresql_cannot_hold_or_index_as_it_is_comes_back_whole(url, hubs):
    hub, long = hubs(url=url), "".join(word() for _ in range(400))
    texts = [f"Unbroken {long}", "Percent %s and 100%, a back\\slash, {braces} and NULL"]
    for text in texts:
        hub.owner.write(text)
    assert hub.owner.found(long[:1000] + " unbroken") == texts[:1]
    assert hub.owner.found("null \0 %s {braces}") == texts[1:]
    hub.hub.store.flags.set("odd", "a\0b\x01\x01c")
    assert hub.hub.store.flags.get("odd") == "a\0b\x01\x01c"


def test_calls_fail_clearly_while_the_server_is_down_and_the_hubs_recover(fragile, hubs):
    url = fragile.database()
    running, stopped = hubs(url=url), hubs(url=url)
    running.owner.write("Acknowledged before the crash")
    assert running.owner.found("crash")
    stopped.close()
    fragile.crash()
    try:
        pair = running, hubs(folder=stopped.folder, url=url)
        for hub in pair:
            upkeep.run_due(hub.hub)
            for error in (
                hub.owner.error("search", query="crash"),
                hub.owner.error("remember", content="No"),
            ):
                assert f"Cannot reach PostgreSQL at 127.0.0.1:{fragile.port}" in error
                assert "reconnects by itself" in error
    finally:
        fragile.start()
    pair[1].owner.write("Written after the crash")
    expected = ["Acknowledged before the crash", "Written after the crash"]
    assert [sorted(hub.owner.found("crash")) for hub in pair] == [expected] * 2


def test_a_call_does_not_wait_for_a_server_that_hangs(fragile, hubs):
    hub = hubs(url=fragile.database())
    hub.owner.write("Before it hung")
    with ThreadPoolExecutor() as pool, fragile.frozen():
        # Under the server's own limit on a statement, which is what a plain client would wait for.
        assert "Cannot reach PostgreSQL" in pool.submit(hub.owner.error, "search", query="hung").result(30)

    def found():
        with suppress(Unavailable):
            return hub.owner.found("hung")

    assert until(found) == ["Before it hung"]


def test_an_answer_from_the_server_ends_the_pause_after_a_failure(fragile, monkeypatch):
    monkeypatch.setattr(server, "_PAUSE_SECONDS", 3600)
    with closing(server.Server(fragile.database())) as pool:
        with pool.transaction("BEGIN READ ONLY"):
            with fragile.frozen(), pytest.raises(Unavailable, match="Cannot reach"):
                pool.session()
            with pytest.raises(Unavailable, match="does not answer"):
                pool.session()
        assert pool.answers()
        pool.discard(pool.session())


def test_a_database_that_went_back_in_time_is_searched_as_it_now_is(postgres, url, hubs):
    """As after a failover to a replica that lagged: keys and revisions are used again, for other memories."""
    name = url.rpartition("/")[2]
    first = hubs(url=url)
    first.grant("intern", "none", domain="payroll")
    first.close()
    postgres.sql(f"CREATE DATABASE {name}_replica OWNER hub TEMPLATE {name}")
    hub = hubs(url=url)
    hub.owner.write("Lunch is at noon")
    assert hub.agent("intern").found("lunch") == ["Lunch is at noon"]
    postgres.drop(url)
    postgres.sql(f"ALTER DATABASE {name}_replica RENAME TO {name}")
    other = hubs(url=url)
    other.owner.write("Salaries rise in March", domain="payroll")
    other.owner.write("Salaries are paid monthly")
    assert hub.agent("intern").found("salaries", limit=1) == ["Salaries are paid monthly"]
    assert len(hub.owner.found("salaries")) == 2


def test_the_password_is_in_no_output_and_no_file(fragile, machines):
    machine = machines(url=fragile.database())
    commands = [("status",), ("status", "--json"), ("doctor",), ("doctor", "--json"), ("recall", "note")]
    machine.run("remember", "A note")
    done = [machine.attempt(*command) for command in commands]
    assert all(f"127.0.0.1:{fragile.port}/hub" in one.stdout for one in done[1:4])
    fragile.stop()
    try:
        down = [machine.attempt(*command) for command in commands]
        until(lambda: files_holding(machine.data, "waits for the database"))
    finally:
        fragile.start()
    assert all("Cannot reach PostgreSQL" in one.stdout + one.stderr for one in down)
    assert not any(fragile.password in one.stdout + one.stderr for one in done + down)
    assert files_holding(machine.home, fragile.password) == []
    assert machine.contents("list") == ["A note"]


def test_a_database_that_cannot_be_used_is_named_and_sqlite_does_not_stand_in(postgres, url, hubs, scratch):
    wrong = word()
    causes = {
        url.replace(postgres.password, wrong): "password authentication failed",
        postgres.url("absent"): "does not exist",
        url.replace(f":{postgres.port}/", f":{free_port()}/"): "Cannot reach PostgreSQL",
        postgres.database(vector=False): "CREATE EXTENSION vector",
        f"{url}?sslmode=perhaps": "sslmode",
        f"{url}?{wrong}": "is not a PostgreSQL URL",
        f"postgresql://hub:{wrong}/x@127.0.0.1:{postgres.port}/hub": "percent-encode",
        f"mysql://hub:{wrong}@127.0.0.1:{postgres.port}/hub": "is not a PostgreSQL URL",
    }
    for bad, cause in causes.items():
        with pytest.raises(HubError, match=cause) as caught:
            hubs(url=bad)
        assert not re.search(
            f"{wrong}|{postgres.password}", "".join(traceback.format_exception(caught.value))
        )
    assert not list(scratch.rglob("*.db"))


def test_without_the_extra_the_error_names_it(url, machines):
    machine = machines(url=url)
    without = with_fault(machine, "import sys; sys.modules['psycopg'] = None")
    assert " install 'psycopg[binary]" in machine.error("remember", "A note", **without)
    assert not list(machine.data.glob("*.db"))
    machine.run("remember", "SQLite needs no driver", **without, **{database_url.VARIABLE: ""})


def test_a_data_folder_opens_no_other_database_unseen(postgres, url, hubs):
    hub = hubs(url=url)
    hub.owner.write("In the first database")
    hub.close()
    with pytest.raises(Unavailable, match="HUB_DATABASE_URL is not set"):
        hubs(folder=hub.folder, url="")
    with pytest.raises(Unavailable, match="is empty, or is not the one"):
        hubs(folder=hub.folder, url=postgres.database())
    assert hubs(folder=hub.folder, url=url).owner.listed() == ["In the first database"]


def test_the_hubs_own_backups_point_to_the_servers_tools(url, hubs, machines):
    assert hubs(url=url).owner("backup.list") == {"own": False}
    machine = machines(url=url)
    pid = machine.json("start")["pid"]
    for command in (("backup",), ("backup", "restore", "--yes")):
        assert "pg_dump" in machine.attempt(*command).stderr
    assert machine.json("status")["pid"] == pid


def test_no_login_service_is_made_that_would_lack_the_url(url, machines):
    done = machines(url=url).attempt("service", "install", "--dry-run")
    assert (done.returncode > 0, "HUB_DATABASE_URL" in done.stderr) == (True, True)


def test_a_hub_that_starts_in_an_outage_serves_once_it_is_over(fragile, machines):
    machine = machines(url=fragile.database())
    machine.run("remember", "A note")
    machine.run("stop")
    fragile.stop()
    try:
        assert "reconnects by itself" in machine.attempt("start").stderr
    finally:
        fragile.start()
    assert until(lambda: machine.attempt("status").returncode == 0)
    assert machine.json("status")["running"]


def test_the_documented_dump_restores_memories_rules_and_tokens(postgres, url, hubs, scratch):
    page = (SAMPLES.parent.parent / "docs" / "team.md").read_text(encoding="utf-8")
    hub, empty = hubs(url=url), postgres.database()
    fill(hub)
    hub.grant("intern", "none")
    hub.owner("token.create", agent="ana")
    env = {"PATH": f"{PREFIX}/bin", "HOME": str(scratch), database_url.VARIABLE: url, "EMPTY_URL": empty}
    script = re.search(r"```sh\n(pg_dump.*?)```", page, re.S)[1]
    subprocess.run(["/bin/sh", "-ec", script], cwd=scratch, env=env, check=True)
    hub.close()
    restored = hubs(folder=hub.folder, url=empty)
    assert everything(restored) == everything(hubs(url=url))
    assert restored.owner.found("invoices", project="shop")[0] == "Invoices go out each January"
    assert "none" in restored.agent("intern").error("list")
    assert [token["agent"] for token in restored.owner("token.list")["tokens"]] == ["ana"]


@pytest.mark.parametrize("name", [path.name for path in SAMPLES.glob("postgresql-*.sql")])
def test_a_database_that_a_release_made_opens_whole(url, hubs, name, scratch):
    with psycopg.connect(url) as connection:
        connection.execute((SAMPLES / name).read_text(encoding="utf-8"))
    (scratch / "bound").mkdir()
    (scratch / "bound" / "database.json").write_bytes((SAMPLES / name).with_suffix(".json").read_bytes())
    hub = hubs(model=True, url=url, folder=scratch / "bound")
    check(hub)
    assert [rule["rule"] for rule in hub.owner("permissions.list")["rules"]] == ["intern none --project shop"]
    assert hub.agent("intern").listed() == []
    assert [token["agent"] for token in hub.owner("token.list")["tokens"]] == ["ana"]
    assert hub.owner.found("when do we send bills", project="shop")[0] == "Invoices go out each January"
    hub.owner.write("Written by today's hub")
    assert hub.owner.found("written today")[0] == "Written by today's hub"
