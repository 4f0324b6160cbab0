"""Indexing and searching past sessions and commits."""

import hashlib
import json
import time

import pytest

from hub.store.postgres import cold as on_postgres
from hub.store.search import cold
from tests.support.machine import files_holding, git, repository, until
from tests.support.past import AT, claude, found, hits, index, says, uses, write
from tests.support.sessions import capture, ran, reply, user

EDIT = {"kind": "tool", "text": "Edit", "files": ("src/queue.py",)}
TURN = user("Why do jobs run twice?"), ran("pytest -k jobs"), EDIT, reply("The lease was shorter than a job.")
OTHER = user("Make the header blue"), reply("The header is blue now.")


def test_a_hit_names_its_source_and_get_gives_its_turn(hub):
    index(hub, *TURN, *OTHER, at=1_700_000_000)
    agent = hub.agent("cursor", project="shop")
    [hit] = hits(agent, "lease")
    assert hit == {
        "id": hit["id"],
        "kind": "session",
        "content": "$ pytest -k jobs\n\nThe lease was shorter than a job.",
        "created_at": hit["created_at"],
        "project": "shop",
        "files": ["src/queue.py"],
        "session": "one",
        "agent": "codex",
        "event": "reply",
    }
    assert "a reply by codex · 2023-11-14 · session one" in agent.tool(
        "memory_search", query="lease", **{"in": "sessions"}
    )
    turn = agent("get", ids=[hit["id"][:8]])["past"]
    assert [one["event"] for one in turn] == ["prompt", "shell", "tool", "reply"]
    assert "> Why do jobs run twice?" in agent.tool("memory_get", ids=[hit["id"]])
    assert not hits(hub.agent("cursor", project="blog"), "lease")


def test_a_long_turn_gives_its_ends_and_what_is_near(hub):
    steps = [reply(f"Step {number} " + "and so on " * 40) for number in range(100)]
    index(hub, user("Begin"), *steps, reply("Finished"))
    got = hub.owner("get", ids=[hits(hub.owner, "50")[0]["id"]])
    texts = [one["content"][:7] for one in got["past"]]
    assert (texts[0], texts[-1]) == ("Begin", "Finishe") and {"Step 49", "Step 51"} < set(texts)
    assert len(texts) < 30 and "longer" in got["notes"][0]


def test_an_ordinary_search_offers_the_past_only_when_memories_fail(hub):
    index(hub, *TURN)
    asked = hub.owner("search", query="lease shorter")
    assert "lease" in asked["past"][0]["content"] and "`in`: sessions" in asked["notes"][-1]
    for more in ({"in": ["memories"]}, {"type": "fact"}):
        assert "past" not in hub.owner("search", query="lease shorter", **more)
    assert "past" not in hub.owner("search", query="lease of a flat in Lisbon with a garden")
    hub.owner.write("The lease must not be shorter than a job")
    assert "past" not in hub.owner("search", query="lease shorter")
    assert "hub index --commits" in hub.owner("search", query="lease", **{"in": "commits"})["notes"][-1]


def test_a_transcript_takes_the_place_of_what_hooks_captured_and_may_grow(hub):
    then = time.time() - 600
    capture(hub, *TURN, at=then)
    assert len(hits(hub.owner, "lease")) == 1
    assert index(hub, *TURN[:2], at=then)["passages"] == 2
    assert index(hub, *TURN, at=then)["passages"] == 2
    assert index(hub, *TURN, at=then)["status"] == "unchanged"
    capture(hub, reply("A late report of the lease"), at=then + 3)
    capture(hub, *OTHER)
    [hit] = hits(hub.owner, "lease")
    assert len(hub.owner("get", ids=[hit["id"]])["past"]) == 4
    assert hub.owner("status")["past"]["passages"] == 6


@pytest.mark.parametrize("is_large", [False, True])
def test_vectors_follow_and_every_filter_narrows_both_kinds_of_search(hybrid, monkeypatch, is_large):
    if is_large:
        monkeypatch.setattr(on_postgres, "_FEW", 0)
        monkeypatch.setattr(cold, "_MOST_HOLDERS", 2)
    for session, agent, project, at in (
        ("old", "codex", "shop", 1.6e9),
        ("new", "gemini", "shop", 1.7e9),
        ("far", "codex", "blog", 1.7e9),
    ):
        files = {**EDIT, "files": (f"{session}/a.py",)}
        index(
            hybrid,
            user("My automobile will not start"),
            files,
            session=session,
            agent=agent,
            project=project,
            at=at,
        )
    assert hits(hybrid.owner, "automobile")
    until(lambda: not hybrid.owner("status")["past"]["pending"])
    for query in ("car trouble", "automobile"):
        for filters, expected in (
            ({}, {"old", "new"}),
            ({"since": "2022"}, {"new"}),
            ({"until": "2022"}, {"old"}),
            ({"agent": "gemini"}, {"new"}),
            ({"file": "old"}, {"old"}),
            ({"file": "ol"}, set()),
        ):
            assert {
                one["session"] for one in hits(hybrid.owner, query, project="shop", **filters)
            } == expected
    assert not hits(hybrid.owner, "recipe for lemon cake")


def commit(folder, file, message, *more):
    (folder / file).parent.mkdir(exist_ok=True)
    (folder / file).write_text(f"CONTENTS {message}")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "-m", message, *more)
    return git(folder, "rev-parse", "HEAD")


def test_commits_are_indexed_bare_and_kept_up_with(hub, scratch):
    folder = repository(scratch / "shop")
    owner, agent = hub.as_owner(folder), hub.agent("cursor", folder)
    hub.configure('[scrub.actions]\nemail = "allow"')
    commit(folder, "old.py", "Shorten the lease")
    git(folder, "commit", "-q", "--allow-empty", "--allow-empty-message", "-m", "")
    first = commit(
        folder, "src/a é.py", "Lengthen the lease\n\nFor ann@gmail.com.\n\nSigned-off-by: Zanzibar"
    )
    git(folder, "commit", "-q", "--allow-empty", "-m", "Touch nothing")
    assert not hits(agent, "lease", "commits")
    assert owner("past.commits", count=3)["commits"] == 2
    [hit] = hits(agent, "lease", "commits")
    assert (hit["kind"], hit["commit"], hit["files"]) == ("commit", first, ["src/a é.py"])
    assert [files_holding(hub.folder, text) for text in ("gmail", "zanzibar", "CONTENTS L")] == [[], [], []]
    commit(folder, "b.py", "Renew the lease by mistake")
    assert "mistake" in found(agent, "lease", "commits", file="b.py")
    second = commit(folder, "b.py", "Renew the lease", "--amend")
    assert {one["commit"] for one in hits(agent, "lease", "commits")} == {first, second}
    assert not hits(agent, "lease", "commits", until="2020") and not hits(agent, "lease")
    git(folder, "mv", "b.py", "c.py")
    git(folder, "commit", "-q", "-m", "Rename it")
    assert [one["content"] for one in agent("why", file="c.py")["past"]] == ["Rename it", "Renew the lease"]
    assert f"commit {second[:12]}" in agent.tool("memory_get", ids=[hits(agent, "renew", "commits")[0]["id"]])

    owner("erase", matching="Lengthen")
    assert owner("past.commits")["commits"] == 2
    assert files_holding(hub.folder, "lengthen") == []
    hub.grant("cursor", "none", project=str(folder))
    assert not hits(agent, "lease", "commits", project="all") and "past" not in agent("why", file="c.py")
    owner("events.clear")
    assert not hits(owner, "lease", "commits")


def test_an_older_gemini_session_finds_its_project_by_the_hash_of_its_folder(hub, scratch):
    folder = repository(scratch / "shop")
    hub.as_owner(folder).write("A note")
    hashed = hashlib.sha256(bytes(folder)).hexdigest()
    assert index(hub, *TURN, agent="gemini", project=None, folder_hash=hashed)["project"] == "shop"


@pytest.mark.hosted
def test_the_command_finds_transcripts_skips_the_broken_and_goes_on_where_it_was(machine):
    shop, blog = (repository(machine.home / name) for name in ("shop", "blog"))
    edit = uses("Write", file_path=str(shop / "src" / "a.py"), content="CONTENTS")
    said = (
        "Why do jobs run twice?",
        [edit, uses("Bash", command="cat > b <<E\nCONTENTS\nE")],
        [says("The lease.")],
    )
    kept = machine.home / ".claude" / "projects" / "shop"
    write(kept / "one.jsonl", claude(shop, "one", *said))
    write(kept / "two.jsonl", claude(blog, "two", "Fix the lease of the blog"))
    (kept / "broken.jsonl").write_bytes(b"\xff{ nothing")
    (kept / "notes.md").write_text("No transcript")
    chats = machine.home / ".gemini" / "tmp" / "shop" / "chats"
    message = {"id": "1", "timestamp": AT, "type": "user", "content": "Renew the lease"}
    write(chats / "session-1.json", [{"sessionId": "three", "projectHash": "0", "messages": [message]}])
    (chats.parent / ".project_root").write_text(str(shop))

    assert "hub index --sessions" in machine.run("import", "--yes", cwd=shop)
    assert machine.json("index", "--sessions", "--dry-run")["sessions"] == 3
    assert machine.json("recall", "lease", "--in", "sessions", "--all-projects")["past"] == []
    done = machine.attempt("index", "--sessions", "--commits", "--project", shop, "--json")
    assert "broken.jsonl: skipped" in done.stderr and "notes.md" not in done.stderr
    assert [json.loads(done.stdout)[name] for name in ("sessions", "commits")] == [2, 1]
    past = machine.json("recall", "lease", "--in", "sessions", "--all-projects")["past"]
    assert {(one["agent"], *one["files"]) for one in past} == {("claude-code", "src/a.py"), ("gemini",)}
    write(kept / "one.jsonl", claude(shop, "one", *said, "And now?"))
    assert machine.run("index", "--sessions").splitlines()[:2] == [
        "Indexed 2 sessions in 2 new passages, 1 unchanged.",
        "By project: shop (1), blog (1).",
    ]
    assert "hub index --sessions" not in machine.run("import", "--yes", cwd=shop)
    assert "Other projects have some" in machine.run("recall", "lease", "--in", "commits", cwd=blog)
    assert "Why do jobs" in machine.run("show", next(one["id"] for one in past if one["files"]))
    assert files_holding(machine.data, "CONTENTS\n") == []
    assert "1 passage of the past" in machine.run("erase", "--matching", "--yes", input="the blog")
    assert "does not exist" in machine.error("index", "--sessions", "missing")
    assert "no git history" in machine.error("index", "--commits")
