"""What a briefing leaves out, and for whom."""

import time
from pathlib import Path

import pytest

from hub import importers
from hub.gate.call import Call
from hub.importers.source import Source
from hub.model import Caller
from hub.operations.search import naming
from tests.support.hooks import claude, prompt, send, start
from tests.support.inside import Session
from tests.support.machine import repository

TABS, TEA, GENERATED = "Indent with tabs.", "Name every module after a tea.", "Never edit these by hand"


@pytest.fixture
def shop(scratch):
    return repository(scratch / "shop")


def put(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def imported(hub, shop, name, text):
    path = put(shop, name, text)
    items = [one.item for one in importers.read(Source(name, path=str(path)))[1].records]
    Session(hub.hub, Caller("owner", "import", "owner", str(shop)))(
        "import.records", items=items, origin=name
    )
    return path


def context(hub, client, folder, session="", **more):
    return hub.agent(client, folder, session=session).tool("memory_context", **more)


@pytest.mark.parametrize(
    ("client", "name", "front"),
    [
        ("claude-code", "CLAUDE.md", ""),
        ("claude-code", ".claude/rules/style.md", ""),
        ("codex", "AGENTS.md", ""),
        ("gemini", "GEMINI.md", ""),
        ("cursor", ".cursor/rules/style.mdc", "---\nalwaysApply: true\n---\n"),
        ("cline", ".clinerules", ""),
        ("vscode", ".github/copilot-instructions.md", ""),
        ("windsurf", ".windsurfrules", ""),
    ],
)
def test_a_clients_own_file_goes_only_to_the_others(hub, shop, client, name, front):
    imported(hub, shop, name, f"{front}# Style\n\n- {TABS}\n")
    assert TABS not in context(hub, client, shop) + context(hub, client, shop, query="indent with tabs")
    assert TABS not in send(hub, client, start(shop))
    assert TABS in send(hub, "codex" if client != "codex" else "claude-code", start(shop))
    assert TABS in hub.agent(client, shop).tool("memory_search", query="indent with tabs")
    assert TABS in hub.as_owner(shop).tool("memory_context")


def test_it_is_left_out_only_while_the_file_says_so(hub, shop):
    path = imported(hub, shop, "CLAUDE.md", f"- {TABS}\n- {TEA}\n")
    path.write_text(f"- {TEA}\n\n<!--\n- {TABS}\n-->\n")
    text = context(hub, "claude-code", shop)
    assert (TABS in text, TEA in text) == (True, False)
    hub.grant("claude-code", "read-only")
    assert TEA in hub.agent("claude-code", auth="token", project="shop").tool("memory_context")
    path.unlink()
    assert TEA in context(hub, "claude-code", shop)


def test_includes_the_home_folder_overrides_and_limits_count(hub, shop):
    imported(hub, shop, "AGENTS.md", f"{TABS}\n\n{'<!-- pad -->' * 3000}\n\n{TEA}\n")
    assert [one in context(hub, "codex", shop) for one in (TABS, TEA)] == [False, True]
    put(shop, "AGENTS.override.md", "Be brief.\n")
    assert TABS in context(hub, "codex", shop)
    put(Path.home(), ".gemini/GEMINI.md", TABS)
    assert [one in context(hub, "gemini", shop) for one in (TABS, TEA)] == [False, True]
    put(shop, "CLAUDE.md", "@AGENTS.md\n")
    assert TEA not in context(hub, "claude-code", shop)


def test_a_file_that_is_loaded_on_request_or_is_unreadable_hides_nothing(hub, shop):
    imported(hub, shop, ".cursor/rules/style.mdc", f"---\ndescription: Style\n---\n{TABS}\n")
    (shop / "CLAUDE.md").write_bytes(b"\0\xff" * 200)
    (shop / "AGENTS.md").mkdir()
    assert all(TABS in context(hub, client, shop) for client in ("cursor", "claude-code", "codex"))


def test_many_rules_that_are_left_out_do_not_crowd_out_an_old_one(hub, shop):
    hub.as_owner(shop).write(TEA, type="guideline")
    imported(hub, shop, "CLAUDE.md", "".join(f"- Keep queue {n} short.\n" for n in range(100)))
    rules = [
        {"content": f"Lock table {n}", "type": "guideline", "files": [f"db/{n}.sql"]} for n in range(100)
    ]
    hub.as_owner(shop)("upload", items=rules)
    text = send(hub, "claude-code", start(shop))
    assert TEA in text
    assert text.count("\n> ") == 1


@pytest.mark.parametrize(
    "cue", [{"files": ["gen/**"]}, {"files": ["gen"]}, {"commands": ["make gen"]}], ids=str
)
def test_a_written_trigger_waits_only_where_hooks_will_bring_it(hub, shop, cue):
    hub.as_owner(shop).write(GENERATED, type="guideline", **cue)
    assert send(hub, "claude-code", start(shop)) == ""
    assert GENERATED not in context(hub, "claude-code", shop, "s1")
    assert GENERATED in context(hub, "claude-code", shop, "s1", type="guideline")
    # Its hooks are not installed or not trusted, it has none, or it is unknown whether they deliver.
    assert GENERATED in context(hub, "claude-code", shop, "unhooked")
    assert GENERATED in context(hub, "cline", shop)
    assert GENERATED in send(hub, "newcomer", start(shop))
    hub.configure("[capture]\ninject = false")
    assert GENERATED in context(hub, "claude-code", shop, "s1")


def test_what_no_written_trigger_brings_stays(hub, shop):
    staying = {
        "Never edit `gen/api.py` or run `git push --force`": {"type": "guideline"},
        "Ask before a release": {"type": "guideline", "when": "releasing"},
        "Follow the style guide": {"type": "guideline", "files": ["https://example.com/style"]},
        "We chose Stripe": {"type": "decision", "files": ["pay.py"]},
        GENERATED: {"type": "guideline", "files": ["gen/**"], "permanence": "canonical"},
    }
    for text, more in staying.items():
        hub.as_owner(shop).write(text, **more)
    briefing = send(hub, "claude-code", start(shop))
    assert [text for text in staying if text not in briefing] == []


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("gen/api/client.ts", GENERATED),
        ("Rename a field in {shop}/gen/api/client.ts.", GENERATED),
        ("git push origin main --force", TEA),
        ("Is it fine to run git push --force here?", TEA),
        ("what does `make` need", TABS),
        ("make the button blue", None),
        ("git push", None),
        ("src/gen.py", None),
    ],
)
def test_naming_a_file_or_a_command_brings_its_rules(hub, shop, query, expected):
    owner, query = hub.as_owner(shop), query.format(shop=shop)
    owner.write(GENERATED, type="guideline", files=["gen/**"])
    owner.write(TEA, type="guideline", commands=["git push --force"])
    owner.write(TABS, type="guideline", commands=["make"])
    call = Call(hub.hub, hub.agent("cline", shop).caller, "context")
    named = naming.named(call, call.visible(), call.projects.here, query, 3)
    assert [one.body.content for one in named] == [expected] * bool(expected)
    if expected:
        assert hub.agent("cline", shop)("context", query=query)["memories"][0]["content"] == expected
        hit = hub.agent("cline", shop)("search", query=query, limit=1)["memories"][0]
        assert (hit["content"], hit.get("weak")) == (expected, None)
    hub.grant("cline", "none", project="shop")
    for operation in ("context", "search"):
        assert not hub.agent("cline", shop)(operation, query=query)["memories"]


def test_context_does_not_repeat_the_hook_to_the_same_session_only(hub, shop, monkeypatch):
    hub.as_owner(shop).write(TEA)
    hub.as_owner(shop)("checkpoint.save", goal="Move to Stripe")
    assert TEA in send(hub, "claude-code", start(shop))
    hub.as_owner(shop).write(TABS)
    text = context(hub, "claude-code", shop, "s1")
    assert (TEA in text, "Stripe" in text, TABS in text, "Not repeated" in text) == (False, False, True, True)
    for client, session in (("claude-code", "other window"), ("claude-code", ""), ("codex", "s1")):
        assert TEA in context(hub, client, shop, session)
    # After /clear, the server still names the session that has ended.
    send(hub, "claude-code", claude("SessionEnd", shop))
    assert TEA in context(hub, "claude-code", shop, "s1")
    send(hub, "claude-code", start(shop, source="resume"))
    assert TEA not in context(hub, "claude-code", shop, "s1", query="module tea")
    later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert TEA in context(hub, "claude-code", shop, "s1")


def test_a_rule_for_a_folder_reaches_work_there_only(hub, shop):
    api, web = shop / "packages/api", shop / "packages/web"
    imported(hub, shop, "packages/api/AGENTS.md", TABS)
    web.mkdir()
    hub.as_owner(shop).write(GENERATED, type="guideline", files=["packages/api"])
    hub.as_owner(shop).write(TEA, type="guideline", files=["*.py"])

    def given(folder, **more):
        return [one in context(hub, "cline", folder, **more) for one in (TABS, GENERATED, TEA)]

    assert given(api) == given(shop) == [True, True, True]
    assert given(web) == given(web, query="indent tabs, edit by hand, module tea") == [False, False, True]
    assert given(web, query="packages/api/app.py") == [True, True, True]
    assert TABS not in send(hub, "gemini", start(web), prompt(web, "Should I indent with tabs?"))


def test_a_rule_shows_the_folder_in_which_it_was_saved(hub, shop):
    api, web = shop / "packages/api", shop / "packages/web"
    for folder in (api, web):
        folder.mkdir(parents=True)
    hub.as_owner(web).write(TEA, type="guideline")
    id = hub.as_owner(api).write("Run the tests with pytest", type="guideline")
    text = context(hub, "cline", web)
    assert text.index(TEA) < text.index("saved in packages/api/") < text.index("pytest")
    hub.as_owner(web).write("Run the tests with pytest")
    assert hub.owner.get(id)["folder"] == "packages"
    hub.owner("correct", id=id, project="global")
    assert "folder" not in hub.owner.get(id)
