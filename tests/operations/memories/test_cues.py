"""`when`, `files` and `commands`: how they are taken, kept, searched and matched."""

import pytest

from hub.gate.call import Call
from hub.operations.common import triggers
from tests.support.machine import files_holding, repository
from tests.support.secrets import aws_key

CUES = {"when": "Publishing a branch", "files": ["db/**/*.sql"], "commands": ["git push --force"]}


@pytest.fixture
def shop(scratch):
    shop = repository(scratch / "shop")
    (shop / "api" / "gen").mkdir(parents=True)
    return shop


def cues(view):
    return {name: view[name] for name in CUES if name in view}


def brought(session, **action):
    call = Call(session.hub, session.caller, "why")
    found = triggers.brought(call, call.visible(), call.projects.here, **action)
    return [(one.memory.id, one.trigger, one.is_derived) for one in found]


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("gen/**/*.ts", "api/gen/**/*.ts"),
        ("gen\\*.ts", "api/gen/*.ts"),
        ("gen/", "api/gen"),
        ("./*.sql", "api/*.sql"),
        ("../*.sql", "/*.sql"),
        ("../web/*.{ts,tsx}", "web/*.{ts,tsx}"),
        ("*.sql", "*.sql"),
        ("docs/**", "docs/**"),
        ("SHOP/web/**", "web/**"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx"),
    ],
)
def test_a_glob_is_kept_from_the_top_of_its_project(hub, shop, given, kept):
    owner = hub.as_owner(shop / "api")
    id = owner.write("Generated", files=given.replace("SHOP", str(shop)))
    assert owner.get(id)["files"] == [kept]
    assert hub.as_owner(shop)("correct", id=id, files=[kept])["status"] == "unchanged"


def test_a_glob_is_no_anchor_and_a_file_of_any_name_is(hub, shop):
    (shop / "a[1.txt").write_text("one")
    (shop / "b[1].txt").write_text("one")
    owner = hub.as_owner(shop)
    id = owner.write("Fixtures", files=["*.txt", "a[1.txt", "b[1].txt"])
    (shop / "a[1.txt").write_text("other")
    (shop / "b[1].txt").write_text("other")
    assert [one["file"] for one in owner.get(id)["changed_files"]] == ["a[1.txt", "b[1].txt"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"files": ["src/[a"]}, "`files` has a bad glob: a `[` is never closed"),
        ({"commands": [" "]}, "`commands` has an empty command"),
        ({"commands": "--force"}, "does not start with a program's name"),
        ({"when": "x" * 1001}, "`when` is too long"),
    ],
)
def test_a_bad_cue_is_refused(hub, given, cause):
    id = hub.owner.write("One")
    assert cause in hub.owner.error("remember", content="Two", **given)
    assert cause in hub.owner.error("correct", id=id, **given)
    assert cause in hub.owner("upload", items=[{"content": "Two", **given}])["results"][0]["error"]
    assert hub.owner.listed() == ["One"]


def test_cues_are_scrubbed(hub):
    key = aws_key()
    id = hub.owner.write("Deploy", when=f"Using {key}", files=[f"{key}/*"], commands=[f"deploy {key}"])
    assert str(cues(hub.owner.get(id))).count("[REDACTED") == 3
    assert not files_holding(hub.folder, key)


def test_when_is_searched_and_shown(hub):
    id = hub.owner.write("Ask Dana first", **CUES)
    assert hub.owner.found("publishing") == ["Ask Dana first"]
    text = hub.owner.tool("memory_get", ids=[id])
    assert "on running git push --force" in text and "> When: Publishing a branch" in text
    hub.owner("correct", id=id, clear="when")
    assert not hub.owner.found("publishing")


def test_a_change_of_when_is_embedded_anew(hub):
    id = hub.owner.write("Ask Dana first")
    index = hub.hub.store.index
    before = index.pending("some model", 1)
    hub.owner("correct", id=id, when="Publishing")
    [after] = index.pending("some model", 1)
    assert after.text == "Publishing\nAsk Dana first" and after.digest != before[0].digest


def test_a_repeat_adds_its_cues(hub):
    id = hub.owner.write("Ask Dana first")
    assert hub.owner.write("Ask Dana first", **CUES) == hub.owner.write("Ask Dana first") == id
    assert cues(hub.owner.get(id)) == CUES
    other = hub.owner.write("Ask Dana first", when="x" * 1000)
    assert (hub.owner.get(id)["when"], hub.owner.get(other)["when"]) == (CUES["when"], "x" * 1000)


def test_an_import_adds_new_cues_but_none_that_was_taken_off(hub):
    def upload(*items):
        return [one["status"] for one in hub.owner("upload", items=list(items))["results"]]

    id, item = hub.owner.write("Ask Dana first"), {"content": "Ask Dana first", **CUES}
    assert upload(item) + upload(item) == ["updated", "unchanged"]
    assert cues(hub.owner.get(id)) == CUES
    hub.owner("correct", id=id, clear=list(CUES))
    assert upload(item) == ["unchanged"]
    assert upload("Ask Lee", {**item, "content": "Ask Lee"}) == ["created", "unchanged"]
    assert cues(hub.owner("list")["memories"][0]) == CUES


def test_todo_lists_rules_that_nothing_brings(hub):
    bare = hub.owner.write("Keep functions short", type="guideline")
    hub.owner.write("Never edit src/api.gen.ts", type="guideline")
    hub.owner.write("Ask Dana first", type="guideline", commands="git push")
    hub.owner.write("Dana leads the team")
    assert [one["memories"][0]["id"] for one in hub.owner("todo")["todo"]["untriggered"]] == [bare]
    assert "Untriggered (1)" in hub.owner.tool("memory_report", action="todo")
    hub.owner("correct", id=bare, when="Writing code")
    assert not hub.owner("todo")["counts"]["untriggered"]


def test_a_derived_trigger_follows_the_text_and_is_in_no_entry(hub, shop):
    owner = hub.as_owner(shop)
    id = owner.write("Never edit `loq.toml`", type="guideline")
    assert brought(owner, files=["api/loq.toml"]) == [(id, "**/loq.toml", True)]
    assert not cues(owner.get(id)) and b"**/loq" not in hub.export()
    owner("correct", id=id, commands="loq")
    assert brought(owner, command="cat loq.toml") == []
    assert brought(owner, command="uv run loq check") == [(id, "loq", False)]
    owner("erase", ids=[id])
    owner.write("Something else")
    assert brought(owner, command="loq") == []
