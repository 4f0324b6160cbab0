"""What reading, editing or running something brings, and what a guard stops."""

import itertools
import re
import time

import pytest

from hub.git import locate
from hub.model import Caller
from hub.store.sqlite.watch import Watch
from tests.support.inside import Session
from tests.support.machine import repository


@pytest.fixture
def shop(scratch):
    shop = repository(scratch / "shop")
    (shop / "api").mkdir()
    return shop


@pytest.fixture
def owner(hub, shop):
    return hub.as_owner(shop)


@pytest.fixture
def codex(hub, shop):
    return hub.agent("codex", shop, session="s1")


def ids(text):
    return re.findall(r"(?m)^\[([0-9a-f]{8})\]", text)


def short(*whole):
    return [id[:8] for id in whole]


def reads(agent, *files):
    return ids(agent("hook", kind="tool", text="Read", read=list(map(str, files)))["context"])


def runs(agent, command, **more):
    return ids(agent("hook", kind="shell", command=command, failed=False, **more)["context"])


def tries(agent, command="", **more):
    return agent("hook", kind="before", command=command, **more)["deny"]


def test_a_file_brings_its_memories_narrowest_first_and_once(hub, owner, codex, shop):
    exact, wide, folder = (owner.write(f"On {one}", files=one) for one in ("api/db.py", "*.py", "api/*.py"))
    owner.write("Elsewhere", files="web")
    assert reads(codex, shop / "api/db.py") == short(exact, folder, wide)
    assert reads(codex, shop / "api/db.py") == runs(codex, "cat api/db.py") == []
    assert len(reads(hub.agent("codex", shop, session="s2"), shop / "api/db.py")) == 3
    codex("hook", kind="compact")
    edited = codex("hook", kind="tool", text="Edit", files=[str(shop / "api/db.py")])
    assert len(ids(edited["context"])) == 3


def test_of_many_only_the_best_come_and_the_rest_are_counted(owner, codex):
    *_, wide = (owner.write(f"Wide {number}", files="*.py") for number in range(4))
    narrow = owner.write("Narrow", files="api/v1")
    text = codex("hook", kind="tool", read=["api/v1/a.py"])["context"]
    assert ids(text) == short(narrow) and "4 more apply" in text
    assert reads(codex, "api/v1/b.py") == []
    assert reads(codex, "main.py") == short(wide)
    assert reads(codex, "other.py") == []


def test_of_many_rules_on_a_command_those_that_share_its_words_come(owner, codex):
    amend = owner.write("Do not amend what is pushed", commands="git commit")
    for number in range(5):
        owner.write(f"Rule {number}", commands="git commit")
    found = runs(codex, "git commit --amend")
    assert (found[0], len(found)) == (amend[:8], 3)


def test_a_shell_line_is_read_from_its_folder(hub, owner, shop):
    push, file = owner.write("Ask", commands="git push --force"), owner.write("Generated", files="api/a.ts")
    for number, (start, line, more, expected) in enumerate(
        [
            (shop, "cd api && git push origin main --force", {}, [push]),
            (shop, 'git push; echo "git push --force"', {}, []),
            (shop, "cd api && sed -i s/a/b/ a.ts", {}, [file]),
            (shop / "api", "cat a.ts", {}, [file]),
            (shop, "cat a.ts", {"folder": str(shop / "api")}, [file]),
            (shop / "api", "cat api/a.ts ../a.ts", {}, []),
        ]
    ):
        assert runs(hub.agent("codex", start, session=f"s{number}"), line, **more) == short(*expected), line


def test_a_remote_agent_is_served_by_its_own_paths(hub, owner, shop):
    id = owner.write("Generated", files="api/a.ts", project="global")
    for session, line, folder in (("a", "cat a.ts", "api"), ("b", f"cat {shop}/api/a.ts", ".")):
        remote = Session(hub.hub, Caller("far", "hook", "token", checkout=locate(str(shop)), session=session))
        assert runs(remote, line, folder=folder) == short(id)


def test_global_memories_come_everywhere_and_another_projects_nowhere(hub, owner, codex, scratch):
    everywhere = owner.write("Lock first", files="*.sql", project="global")
    outside = owner.write("Managed", files=str(scratch / "etc/hosts"), project="global")
    owner.write("Theirs", files="*.sql", project="falcon")
    assert reads(codex, "a.sql") == short(everywhere)
    assert runs(codex, f"cat {scratch}/etc/hosts") == short(outside)
    assert reads(hub.agent("cursor"), "a.sql") == short(everywhere)


def test_what_an_agent_may_not_see_takes_no_place(hub, owner, codex):
    hub.grant("codex", "none", domain="health")
    seen = [owner.write(f"Open {number}", files="*.py") for number in range(3)]
    owner.write("Closed", files="a.py", domain="health")
    owner.write("Private", files="a.py", private=True)
    owner("forget", ids=[owner.write("Forgotten", files="a.py")])
    text = codex("hook", kind="tool", read=["a.py"])["context"]
    assert ids(text) == short(*reversed(seen)) and "more apply" not in text


def test_nothing_is_spent_on_a_hook_that_cannot_hear(owner, codex):
    id = owner.write("Ask", commands="make")
    owner("guard", ids=[id])
    for unheard in ({"wait": 0}, {"wait": 1, "at": time.time() - 60}):
        assert not runs(codex, "make", **unheard) and not tries(codex, "make", **unheard)
    assert runs(codex, "make") == ids(tries(codex, "make")) == short(id)


def test_the_log_names_the_trigger_while_the_memory_has_it(owner, codex):
    id = owner.write("Ask", commands=["make", "git push"], files="*.mk")
    runs(codex, "git push origin zanzibar")
    [event] = owner("log", action="delivered")["events"]
    assert (event["ids"], event["trigger"], event["matched"]) == ([id], "command", "git push")
    owner("erase", ids=[id])
    assert "matched" not in owner("log", action="delivered")["events"][0]


def test_a_guard_stops_the_first_attempt_of_each_session(hub, owner, codex, shop):
    id = owner.write("Ask Dana first", commands="git push --force")
    assert not tries(codex, "git push --force")
    assert owner("guard", ids=[id])["guards"] == [{"id": id, "files": [], "commands": ["git push --force"]}]
    assert not tries(codex, "git push")
    reason = tries(codex, "git push --force")
    assert "Ask Dana first" in reason and "a second attempt goes through" in reason
    assert not tries(codex, "git push --force") and not runs(codex, "git push --force")
    assert [one["trigger"] for one in owner("log", action="delivered")["events"]] == ["guard"]
    assert tries(hub.agent("codex", shop, session="s2"), "git push --force")
    owner("unguard", ids=[id])
    assert not tries(hub.agent("codex", shop, session="s3"), "git push --force")
    assert [one["action"] for one in owner.get(id, history=True)["history"]][1:] == ["guarded", "unguarded"]


def test_a_guard_stops_edits_and_never_reads(hub, owner, codex, shop):
    owner("guard", ids=[owner.write("Never edit api/gen.ts")])
    assert not tries(codex, "cat api/gen.ts > copy.ts") and reads(codex, "api/gen.ts")
    assert tries(codex, files=[str(shop / "api/gen.ts")])
    assert tries(hub.agent("cursor", shop), "echo x >> api/gen.ts")


def test_many_guards_on_one_call_stop_it_once(owner, codex):
    guarded = [owner.write(f"Rule {number}", commands="make") for number in range(5)]
    owner("guard", ids=guarded)
    reason = tries(codex, "make")
    assert all(id in reason for id in short(*guarded)) and not tries(codex, "make")


def test_an_agent_that_may_not_read_the_memory_is_not_stopped(hub, owner, codex):
    hub.grant("codex", "none", domain="ops")
    hidden = [owner.write("Ask", commands="make", **more) for more in ({"domain": "ops"}, {"private": True})]
    owner("guard", ids=hidden)
    assert not tries(codex, "make")


def test_no_agent_sets_or_widens_a_guard(hub, owner, codex, scratch):
    id = owner.write("Ask", commands="make deploy")
    assert "Only the owner" in codex.error("guard", ids=[id])
    codex.write("Mine", commands="ls", guard=True, guarded=True)
    owner("import.records", origin="a.jsonl", items=[{"content": "In", "commands": "ls", "guarded": True}])
    owner("guard", ids=[id])
    assert "Only the owner" in codex.error("unguard", ids=[id])
    codex("correct", id=id, commands="ls", files="**", project="global")
    owner("correct", id=id, content="Ask first")
    assert not tries(codex, "ls") and not tries(codex, files=["a.py"])
    assert not tries(hub.agent("cursor", repository(scratch / "falcon")), "make deploy")
    assert tries(codex, "make deploy")
    assert codex.get(id)["guarded"] and "guard" not in codex.get(id)


def test_a_guard_follows_what_the_owner_corrects(owner, codex):
    id = owner.write("Ask", commands="make deploy")
    owner("guard", ids=[id])
    codex("correct", id=id, files="**")
    owner("correct", id=id, commands="make release")
    assert owner.get(id)["guard"] == {"files": [], "commands": ["make release"]}
    assert 'at running "make release"' in owner.tool("memory_get", ids=[id])
    assert owner("correct", id=id, clear="commands")["notes"] == ["Its guard is off."]
    assert "guarded" not in owner.get(id)


def test_a_guard_needs_a_current_memory_with_a_trigger(owner):
    id = owner.write("Be kind")
    assert "--command" in owner.error("guard", ids=[id])
    owner("forget", ids=[id])
    assert "hub restore" in owner.error("guard", ids=[id])


def test_no_tidying_takes_a_guard_off_in_silence(hub, owner, codex):
    id = codex.write("Ask Dana first", commands="make")
    owner("guard", ids=[id])
    owner.write("Ask Dana first.", permanence="canonical")
    assert owner("consolidate")["merged"] == owner("revert", agent="codex")["changes"] == []
    notes = codex("remember", content="Ask Lee first", commands="make", supersedes=[id])["notes"]
    assert "hub guard" in " ".join(notes) and not tries(codex, "make")


def test_triggers_follow_another_hub_on_the_same_database(hubs, monkeypatch):
    # Only PostgreSQL has several hubs. On SQLite, one would stop at the other's erasure, as at an overwrite.
    monkeypatch.setattr(Watch, "_is_overwritten", lambda *_: False)
    first = hubs()
    writer, reader, sessions = first.owner, hubs(folder=first.folder), map(str, itertools.count())

    def brought(line):
        return runs(reader.agent("codex", session=next(sessions)), line)

    assert brought("make") == []
    id = writer.write("Ask", commands="make")
    assert brought("make") == short(id)
    writer("correct", id=id, commands="just")
    assert (brought("make"), brought("just")) == ([], short(id))
    writer("guard", ids=[id])
    assert tries(reader.agent("codex"), "just")
    writer("erase", ids=[id])
    writer.write("In its place")
    assert brought("just") == []


def test_a_guard_survives_a_scrub(hub, owner, codex):
    owner("guard", ids=[owner.write("Ask Zanzibar7 first", commands=["make", "ssh Zanzibar7"])])
    rule = "[[rule]]\nkind = 'vault'\npattern = 'Zanzibar\\d+'\nmatch = ['Zanzibar1']"
    (hub.folder / "scrub").mkdir()
    (hub.folder / "scrub" / "own.toml").write_text(rule)
    [found] = owner("scrub")["findings"]
    assert ids(tries(codex, "make")) == short(found["new_id"])
    assert b"Zanzibar7" not in hub.export()
