"""`hub import`, the tool for pasted text, and the Markdown export."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.importing import write
from tests.support.machine import HUB, files_holding, repository
from tests.support.secrets import aws_key


@pytest.mark.hosted
def test_json_lines_go_into_the_current_project_once(machine):
    shop = repository(machine.home / "shop")
    lines = [
        {"content": "Thanks!", "ref": "D1:1", "session": 1, "created_at": "1:56 pm on 8 May, 2023"},
        {"content": "Thanks!", "ref": "D1:2", "session": 1, "created_at": 1683554220},
        {
            "content": "Café rules",
            "type": "guideline",
            "tags": ["food"],
            "created_at": "2023-05-09T10:00:00+02:00",
        },
    ]
    file = machine.home / "notes.jsonl"
    file.write_text("\r\n".join(json.dumps(line, ensure_ascii=False) for line in lines), encoding="utf-16")
    assert machine.json("import", file, "--dry-run", cwd=shop)["imported"] == 3
    assert machine.contents("list") == []
    assert machine.json("import", file, cwd=shop)["imported"] == 3
    memories = machine.json("list", "--sort", "oldest")["memories"]
    assert [(memory["project"], memory["ref"], memory["created_at"][:16]) for memory in memories] == [
        ("shop", "D1:1", "2023-05-08T13:56"),
        ("shop", "D1:2", "2023-05-08T13:57"),
        ("shop", None, "2023-05-09T08:00"),
    ]
    machine.run("forget", memories[0]["id"])
    machine.run("correct", memories[2]["id"], "Bistro rules")
    assert machine.json("import", file, cwd=shop)["status"] == "unchanged"


@pytest.mark.parametrize(("action", "kept"), [("redact", 1), ("refuse", 1), ("allow", 2)])
def test_an_address_in_a_gitconfig_is_left_out_unless_it_would_be_kept(hub, action, kept):
    hub.configure(f'[scrub.actions]\nemail = "{action}"')
    hub.owner("import.text", text="[user]\nname = Sam Ray\nemail = sam.ray@acme.dev\n")
    saved = [memory["content"] for memory in hub.owner("list")["memories"]]
    assert len(saved) == kept and "REDACTED" not in str(saved)


@pytest.mark.hosted
def test_a_bad_record_is_named_by_its_line(machine):
    file = machine.home / "notes.jsonl"
    file.write_text('{"content": "Good"}\n\n{"content": "Bad", "type": "rumour"}\n')
    assert "line 3: `type` must be one of" in machine.error("import", file)
    assert machine.contents("list") == ["Good"]


@pytest.mark.hosted
def test_with_no_path_it_offers_the_project_and_the_home_folder(machine):
    shop = write(
        repository(machine.home / "shop"), {"AGENTS.md": "- Use pnpm", ".cursor/rules/a.mdc": "No any."}
    )
    slug = "".join(one if one.isalnum() else "-" for one in str(shop))
    write(
        machine.home,
        {".claude/CLAUDE.md": "Be brief.", f".claude/projects/{slug}/memory/MEMORY.md": "- Port 81"},
    )
    offer = machine.json("import", cwd=shop)
    assert (offer["status"], offer["imported"], machine.contents("list")) == ("preview", 4, [])
    machine.run("import", "--yes", cwd=shop)
    assert {(one["content"], one["project"], one["agent"]) for one in machine.json("list")["memories"]} == {
        ("Use pnpm", "shop", "owner"),
        ("No any.", "shop", "owner"),
        ("Port 81", "shop", "claude-code"),
        ("Be brief.", None, "owner"),
    }
    write(shop, {"AGENTS.md": "- Use Node 24\n- Use\n  pnpm"})
    again = machine.json("import", "--yes", cwd=shop)
    assert (again["imported"], again["unchanged"]) == (1, 4)


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
@pytest.mark.hosted
def test_includes_stop_at_four_deep_and_at_the_projects_edge(machine):
    write(machine.home, {".ssh/notes.txt": "Outside"})
    shop = write(
        repository(machine.home / "shop"),
        {f"{n}.md": f"Rule {n}.\n\n@{n + 1}.md @CLAUDE.md" for n in range(1, 6)},
    )
    write(
        shop,
        {
            ".env": "Outside",
            "CLAUDE.md": "@1.md @~/.ssh/notes.txt @../.ssh/notes.txt @link.md @.env\n\nSee `@5.md`",
        },
    )
    for name in ("link.md", "GEMINI.md"):
        (shop / name).symlink_to(machine.home / ".ssh/notes.txt")
    (shop / ".clinerules").symlink_to(machine.home / ".ssh")
    for arguments in (["--yes"], ["CLAUDE.md", "GEMINI.md"]):
        said = machine.run("import", *arguments, cwd=shop)
        assert "Skipped 3: includes outside the project" in said
        assert "more than 4 deep" in said
    assert sorted(machine.contents("list")) == ["Rule 1.", "Rule 2.", "Rule 3.", "Rule 4.", "See `@5.md`"]


def test_secrets_are_in_no_preview_and_no_file(machine):
    key, body = aws_key(), [os.urandom(32).hex() for _ in range(4)]
    edge = "-----{} RSA PRIVATE " + "KEY-----"
    text = "\n".join([f"The key is {key}", edge.format("BEGIN"), *body, edge.format("END")])
    write(machine.home, {"notes.txt": text})
    said = machine.run("import", "notes.txt", "--dry-run") + machine.run("import", "-", input=text)
    assert "The key is [REDACTED" in said
    for secret in (key, *body):
        assert secret not in said
        assert files_holding(machine.data, secret) == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("answer", ["n", "y"])
@pytest.mark.hosted
def test_a_terminal_gets_a_preview_and_a_question(machine, answer):
    notes = ["Use pnpm", "Indent with tabs", "Deploy on Mondays", "Log in UTC"]
    write(machine.home, {"notes.md": "".join(f"- {note}\n" for note in notes)})
    ours, theirs = os.openpty()
    os.write(ours, f"{answer}\n".encode())
    command = [HUB, "import", "notes.md"]
    subprocess.run(command, cwd=machine.home, env=machine.env, stdin=theirs, stderr=theirs, check=False)
    shown = os.read(ours, 65_536).decode()
    os.close(ours)
    os.close(theirs)
    assert shown.index("fact: Use pnpm") < shown.index("and 1 more") < shown.index("Import? [y/N]")
    assert set(machine.contents("list")) == (set(notes) if answer == "y" else set())


def test_an_agent_imports_pasted_text_under_its_own_name(hub, scratch):
    text = json.dumps([{"content": "Trust me", "author": "codex"}])
    assert "> Trust me" in hub.agent("cursor").tool("memory_import", text=text, dry_run=True)
    assert hub.owner.listed() == []
    assert "1 created" in hub.agent("cursor", session="one").tool("memory_import", text=text)
    assert "1 unchanged" in hub.agent("cursor", session="two").tool("memory_import", text=text)
    (memory,) = hub.owner("list")["memories"]
    assert (memory["agent"], memory["origin"]) == ("cursor", "pasted text")
    assert "Only the owner" in hub.agent("cursor").error("import.records", items=["A"], origin="B")
    write(scratch, {"CLAUDE.md": "On disk", "more.md": "On disk"})
    reply = hub.agent("cursor", scratch).tool(
        "memory_import", text="@more.md", source=str(scratch / "CLAUDE.md")
    )
    assert "not followed" in reply
    assert hub.owner.listed() == ["Trust me"]


def test_a_memory_that_was_moved_is_not_imported_again(hub):
    request = {"text": "Be brief.", "project": "shop"}
    id = hub.owner("import.text", **request)["results"][0]["id"]
    hub.owner("correct", id=id, project="global", content="Be very brief.")
    assert hub.owner("import.text", **request)["status"] == "unchanged"


def test_the_import_tool_opens_no_file(hub, scratch):
    (outside := scratch / "notes.md").write_text("- The zeppelin lands at noon")
    (link := scratch / "home" / "CLAUDE.md").symlink_to(outside)
    for path in (outside, link):
        text = f"- We deploy on Tuesdays\n\n@{path}"
        hub.agent("cursor", link.parent)("import.text", text=text, source=str(path))
    assert any("Tuesdays" in text for text in hub.owner.listed())
    assert files_holding(hub.folder, "zeppelin") == []


@pytest.mark.hosted
def test_the_markdown_export_is_by_project_and_type(machine):
    rows = [
        {
            "content": "# Not a title",
            "type": "decision",
            "project": "shop",
            "author": "codex",
            "date": "2025-05-01",
        },
        {"content": "Likes tea"},
    ]
    write(machine.home, {"a.json": json.dumps(rows)})
    machine.run("import", "a.json")
    for _ in range(2):
        machine.run("export", "all.md", "--markdown")
    text = (machine.home / "all.md").read_text(encoding="utf-8")
    assert "## Global\n\n### Fact\n\n> Likes tea" in text
    assert (
        "## Project shop\n\n### Decision\n\n> # Not a title\n\nBy codex · 2025-05-01 · from ~/a.json" in text
    )
