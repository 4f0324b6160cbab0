"""The past obeys permissions, private notes, opt-outs, reverts, scrubbing and erasure."""

import hashlib
import shutil
import time

import pytest

from hub import times
from hub.model import Caller
from hub.operations.oversight import backups
from hub.operations.past import keeping
from hub.operations.sessions import capture as capturing
from hub.store.search import cold
from hub.store.sqlite import connections
from tests.support import probes
from tests.support.inside import Session
from tests.support.machine import files_holding, repository, until
from tests.support.past import found, hits, index
from tests.support.secrets import aws_key
from tests.support.sessions import capture, ran, reply, user

SAID = "Hold each deploy during my therapy hour."
TURN = user(SAID), ran("crontab zanzibar"), reply("Understood, the zanzibar job will wait.")
OTHER = user("Why is the linter slow?"), reply("The linter reads the vendor folder.")


@pytest.fixture(params=["transcript", "hooks"])
def keep(request, hub):
    def keep(*steps, **where):
        if request.param == "transcript":
            return index(hub, *steps, **where)
        hub.owner.write("A note that makes the project known", project=where.get("project", "shop"))
        capture(hub, *steps, **where)
        return keeping.catch_up(hub.hub)

    return keep


def seen(hub, name="cursor", **more):
    """All that an agent can get of the past: by search, and by the id of each passage."""
    agent = hub.agent(name, project="shop", **more)
    query = "deploy therapy zanzibar linter"
    replies = [agent.tool("memory_search", query=query, project="all", **{"in": "sessions"})]
    replies += [agent.tool("memory_get", ids=[one.first.id]) for one in hub.hub.store.past.all()]
    return "\n".join(replies)


def is_hidden(text):
    return "therapy" not in text and "zanzibar" not in text


def test_a_rule_on_the_project_or_on_either_agent_applies_from_the_next_call(hub, keep):
    keep(*TURN)
    assert SAID in seen(hub) and SAID in seen(hub, auth="token")
    hub.grant("cursor", "none", project="shop")
    assert is_hidden(seen(hub))
    hub.grant("gemini", "none", domain="health")
    assert is_hidden(seen(hub, "gemini"))
    hub.grant("codex", "propose")
    assert is_hidden(seen(hub, "zed")) and is_hidden(seen(hub, "codex", auth="token"))
    assert SAID in seen(hub, "codex")


def test_a_closed_past_leaves_no_trace_in_any_reply(hubs):
    replies = []
    for is_kept in (True, False):
        hub = hubs()
        hub.owner.write("A note", project="vault")
        hub.grant("probe", "read-only")
        hub.grant("probe", "none", project="vault")
        if is_kept:
            index(hub, *TURN, project="vault")
            [id] = [hit["id"] for hit in hits(hub.owner, "therapy")]
        probe = hub.agent("probe")
        replies.append([probe.tool("memory_search", query=SAID, **{"in": "sessions,commits"})])
        replies[-1] += [
            call() for name, call in probes.calls(probe, "therapy", id) if name in ("search", "get", "why")
        ]
    assert replies[0] == replies[1]


def test_a_shell_counts_only_what_it_may_read_and_a_shared_one_owns_nothing(hub):
    def shell(*agents):
        return Session(hub.hub, Caller("owner", "cli", "owner", "", shell=agents))

    index(hub, *OTHER, project="vault")
    index(hub, *TURN, session="two")
    hub.agent("codex", project="shop").write(SAID, private=True)
    hub.grant("codex", "none", project="vault")
    assert [one("status")["past"]["passages"] for one in (hub.owner, shell("codex"))] == [5, 3]
    assert SAID in found(shell("codex"), "therapy", project="all")
    assert not hits(shell("codex", "cursor"), "therapy", project="all")


def test_work_in_no_project_is_only_its_agents_and_the_owners(hub):
    index(hub, *TURN, project=None)
    capture(hub, *TURN, project="never-recorded", session="two")
    assert is_hidden(seen(hub))
    assert len(hits(hub.agent("codex"), "therapy")) == len(hits(hub.owner, "therapy")) == 2


@pytest.mark.parametrize("is_first", [True, False])
def test_a_private_note_hides_its_whole_turn(hub, keep, is_first):
    steps = [
        lambda: hub.agent("codex", project="shop").write(SAID, private=True),
        lambda: keep(*TURN, *OTHER),
    ]
    for step in steps if is_first else reversed(steps):
        step()
    assert is_hidden(seen(hub)) and "vendor folder" in seen(hub)
    assert "zanzibar" in seen(hub, "codex")


def test_a_hit_and_its_turn_leave_out_the_one_event_that_repeats_a_note(hub, keep):
    edit = {"kind": "tool", "text": "Edit", "files": ("notes/therapy/hour/deploy.md",)}
    keep(OTHER[0], reply(SAID), edit, OTHER[1])
    hub.owner.write(SAID, private=True, project="shop")
    assert is_hidden(seen(hub)) and "vendor folder" in seen(hub)


def test_hidden_passages_do_not_crowd_out_an_open_one(hub):
    index(hub, user("The deploy is slow"), session="open")
    index(hub, user(SAID), *[reply(f"The deploy is slow, step {number}") for number in range(100)])
    hub.owner.write(SAID, private=True, project="shop")
    assert found(hub.agent("cursor"), "deploy slow", limit=1) == "The deploy is slow"


def test_erasing_a_private_note_takes_its_turn_for_good(hub, keep):
    keep(*TURN, *OTHER)
    hub.owner(
        "erase",
        ids=[hub.agent("codex", project="shop").write("My therapy hour: hold each deploy", private=True)],
    )
    assert files_holding(hub.folder, "zanzibar") == []
    index(hub, *TURN, *OTHER)
    assert is_hidden(seen(hub, "codex")) and "vendor folder" in seen(hub)


def test_a_revert_hides_it_until_it_is_undone(hub, keep):
    keep(*TURN)
    done = hub.owner("revert", agent="codex")
    assert is_hidden(seen(hub)) and not hits(hub.owner, "therapy")
    hub.owner("revert", undo=done["id"])
    assert SAID in seen(hub)


def test_a_secret_and_private_text_never_reach_a_file(hub, scratch):
    secret = aws_key()
    edit = {"kind": "tool", "text": "Edit", "files": [f"keys/{secret}"]}
    across = reply("word " * 100 + "<private>" + "zanzibar " * 200 + "</private> and the rest")
    index(hub, user(f"Use {secret}"), ran(f"{'x' * 285} {secret}"), edit, across, session=secret)
    hub.owner("past.session", agent="codex", session="two", events=[{"id": secret, "at": 1, **user("Hello")}])
    assert "[REDACTED" in found(hub.owner, "use") and "the rest" in found(hub.owner, "rest")
    assert files_holding(hub.folder, secret[:12]) == files_holding(hub.folder, "zanzibar") == []


def test_a_refused_secret_costs_only_its_event(hub):
    hub.configure('[scrub.actions]\nemail = "refuse"')
    index(hub, user("Write to ann.zanzibar@gmail.com"), *OTHER)
    assert not hits(hub.owner, "write") and hits(hub.owner, "linter")


@pytest.mark.parametrize("way", ["text", "memory", "id"])
def test_an_erasure_reaches_every_byte_and_indexing_again_revives_nothing(hub, keep, way):
    # The text lies across two passages.
    steps = *OTHER, reply("word " * 117 + "quokka zanzibar sleeps " + "more " * 100)
    keep(*steps)
    assert not any(
        "quokka zanzibar sleeps" in part.text for one in hub.hub.store.past.all() for part in one.parts
    )
    asked = {
        "text": lambda: {"matching": "Quokka Zanzibar sleeps"},
        "memory": lambda: {"ids": [hub.owner.write("quokka zanzibar sleeps")]},
        "id": lambda: {"ids": [hits(hub.owner, "quokka")[0]["id"][:8]]},
    }[way]()
    assert hub.owner("erase", **asked, dry_run=True)["passages"] == 2 and hits(hub.owner, "quokka")
    assert hub.owner("erase", **asked)["status"] == "erased"
    index(hub, *steps)
    assert files_holding(hub.folder, "quokka") == files_holding(hub.folder, "zanzibar") == []
    assert "vendor folder" in found(hub.owner, "linter")


def test_an_erasure_takes_the_vectors_too(hybrid):
    index(hybrid, *OTHER, *TURN)
    until(lambda: not hybrid.owner("status")["past"]["pending"])
    stored = cold.packed(hybrid.hub.indexer.embedder.embed([SAID])[0])

    def held():
        with hybrid.hub.store.database.local.read() as connection:
            return connection.exec_driver_sql("SELECT count(*) FROM past_sketches").scalar()

    def on_disk():
        data = b"".join(path.read_bytes() for path in hybrid.folder.glob("local.db*"))
        return [one[:48] in data for one in stored]

    assert held() == 5 and (hybrid.url or all(on_disk()))
    hybrid.owner("erase", matching="therapy")
    assert held() == 2 and not any(on_disk())
    assert hybrid.owner("integrity")["damage"] == []


@pytest.mark.sqlite
def test_a_large_file_is_compacted_on_disk(hybrid, monkeypatch):
    monkeypatch.setattr(connections, "_MOST_IN_RAM", 0)
    index(hybrid, *TURN, *OTHER)
    until(lambda: not hybrid.owner("status")["past"]["pending"])
    (hybrid.folder / "local.db.compacting").write_text("zanzibar, left by a crash")
    assert hybrid.owner("erase", matching="zanzibar")["status"] == "erased"
    assert files_holding(hybrid.folder, "zanzibar") == [] and not list(hybrid.folder.glob("*.compacting*"))
    index(hybrid, user("The linter is fast now."), session="two")
    assert {one["session"] for one in hits(hybrid.owner, "linter")} == {"one", "two"}
    assert hybrid.hub.store.database.damage() == []


@pytest.mark.sqlite
def test_an_erasure_reaches_a_copy_of_the_file(hybrid):
    index(hybrid, *TURN)
    until(lambda: not hybrid.owner("status")["past"]["pending"])
    (hybrid.folder / "backups").mkdir(exist_ok=True)
    hybrid.hub.store.database.local.copy_to(str(copy := hybrid.folder / "backups" / "displaced-local.db"))
    hybrid.owner("erase", matching="therapy")
    assert copy.exists() and files_holding(hybrid.folder, "therap") == []


def test_a_new_scrub_rule_masks_at_once_and_a_rescan_removes(hub):
    steps = (*OTHER, reply("The linter runs on 203.0.114.77 now."))
    index(hub, *steps, version="v1")
    hub.configure('[scrub]\npreset = "strict"')
    assert "114.77" not in found(hub.owner, "linter runs")
    assert hub.owner("scrub")["status"] == "scrubbed"
    assert hub.owner("past.unread", versions=["v1"])["unread"] == [0]
    index(hub, *steps)
    assert files_holding(hub.folder, "114.77") == files_holding(hub.folder, "114x77") == []
    assert "runs on [REDACTED" in found(hub.owner, "linter runs")


def test_an_excluded_project_is_not_indexed_however_it_is_named(hub, scratch):
    folder = repository(scratch / "vault")
    hub.configure(f"[capture]\nexclude = ['{folder}']")
    hashed = hashlib.sha256(bytes(folder)).hexdigest()
    for where in ({"folder": str(folder / "gone")}, {"folder": str(folder)}, {"folder_hash": hashed}):
        for project in (None, "shop"):
            assert index(hub, *TURN, project=project, **where)["status"] == "excluded"
    assert index(hub, *TURN, project=None, folder_hash="unknown")["status"] == "unplaced"
    assert "Capture is off" in hub.as_owner(folder).error("past.commits")
    assert files_holding(hub.folder, "therapy") == []


def test_clearing_a_project_takes_its_past_and_no_other(hub, keep):
    keep(*TURN)
    keep(*OTHER, project="blog", session="two")
    assert hub.owner("events.clear", project="shop")["passages"] == 3
    assert files_holding(hub.folder, "zanzibar") == [] and hits(hub.owner, "linter")


def test_what_hooks_captured_goes_with_its_events_and_a_transcript_stays(hub):
    old = time.time() - 15 * times.DAY
    capture(hub, TURN[0], at=old)
    capture(hub, *TURN[1:], at=old + 2 * times.DAY)
    index(hub, *OTHER, session="two", at=old)
    assert hits(hub.owner, "zanzibar")
    capturing.expire(hub.hub)
    assert not hits(hub.owner, "therapy zanzibar") and hits(hub.owner, "linter")


def test_it_is_never_injected_exported_or_backed_up(hub, keep):
    keep(*TURN)
    agent = hub.agent("codex", project="shop", session="new")
    assert SAID in agent.tool("memory_search", query=SAID)
    given = [
        agent("hook", kind="prompt", text=SAID)["context"],
        str(agent("context", query=SAID)["memories"]),
    ]
    assert is_hidden(" ".join(given) + hub.export().decode(errors="ignore"))
    if copies := hub.hub.store.backups:
        copies.make(time.time())
        assert files_holding(hub.folder / "backups", "therapy") == []


@pytest.mark.sqlite
def test_a_mended_file_starts_its_past_afresh_and_remembers_erasures(hub, hubs, scratch):
    index(hub, *TURN, *OTHER, version="v1")
    hub.owner("erase", matching="therapy")
    hub.close()
    folder = shutil.copytree(hub.folder, scratch / "damaged")
    with open(folder / "local.db", "rb+") as file:
        file.write(b"x" * 99)
    assert backups.mend_local(str(folder))["lost"] == []
    mended = hubs(folder=folder)
    assert mended.owner("past.unread", versions=["v1"])["unread"] == [0]
    assert index(mended, *TURN, *OTHER)["passages"] == 2
