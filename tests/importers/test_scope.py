"""Which rules files are found, and where each of their rules applies."""

import json
import subprocess

import pytest

from hub import importers
from hub.importers import places
from hub.importers.source import Source
from tests.support.importing import write
from tests.support.machine import repository

MANUAL = "manual rules, which their tool loads only when you name them"


def read(name, front=""):
    text = (f"---\n{front}\n---\n" if front else "") + "- Be brief."
    return importers.read(Source(name, path=f"/shop/{name}", data=text.encode()))[1]


@pytest.mark.parametrize(
    ("name", "front", "files"),
    [
        ("CLAUDE.md", "", None),
        (".claude/CLAUDE.md", "", None),
        (".gemini/GEMINI.md", "", None),
        (".github/copilot-instructions.md", "", None),
        (".github/AGENTS.md", "", [".github/**"]),
        ("generated/CLAUDE.md", "", ["generated/**"]),
        ("app/[id]/AGENTS.md", "", ["app/[id]/**"]),
        ("api/.claude/CLAUDE.md", "", ["api/**"]),
        ("api/.cursorrules", "", ["api/**"]),
        ("api/.cursor/rules/a.mdc", "alwaysApply: true", ["api/**"]),
        ("api/.cursor/rules/a.mdc", "globs: *.py, db/*, api/x/**", ["api/**/*.py", "api/db/*", "api/x/**"]),
        (".cursor/rules/web/AGENTS.md", "", None),
        ("a.mdc", 'globs: ["*.{ts,tsx}", "app/[id]/*", "*.[ch]"]', ["*.{ts,tsx}", "app/[id]/*", "*.[ch]"]),
        ("a.mdc", 'globs: [\n  "*.ts",\n  "./src/**"\n]', ["*.ts", "src/**"]),
        ("a.mdc", "globs: *.ts *.tsx # The front end", ["*.ts", "*.tsx"]),
        ("a.mdc", "globs: src/**, !src/old/**, a/***", ["src/**"]),
        ("a.mdc", "globs: **/*\nalwaysApply: false", None),
        ("a.mdc", "globs: *.ts\nalwaysApply: true # Yes", None),
        (".claude/rules/a.md", "paths:\n- 'my docs/**' # Ours\n- b", ["my docs/**", "b"]),
        (".claude/rules/a.md", "alwaysApply: false", None),
        (
            ".github/instructions/a.instructions.md",
            'applyTo: "tests/**/*.py,*.ini"',
            ["tests/**/*.py", "*.ini"],
        ),
        (".github/instructions/a.instructions.md", "applyTo: '**'", None),
        (".kiro/steering/a.md", 'inclusion: fileMatch\nfileMatchPattern: "*.tf"', ["*.tf"]),
        (".windsurf/rules/a.md", "trigger: glob\nglobs: *.go", ["*.go"]),
    ],
)
def test_a_rules_place_and_globs_are_its_files(name, front, files):
    [(_, item)] = read(name, front).records
    assert (item["type"], item.get("files")) == ("guideline", files)


def test_a_folder_is_not_in_the_text_so_that_an_earlier_import_is_recognised():
    assert read("generated/CLAUDE.md").records[0].item["content"] == "Be brief."


def test_a_glob_that_cannot_be_used_is_reported():
    assert "leave files out" in read("a.mdc", "globs: src/**, !src/old/**").notes[0]


@pytest.mark.parametrize(
    ("name", "front"),
    [
        ("a.mdc", "description:\nglobs:\nalwaysApply: false"),
        ("a.mdc", 'description: ""\nglobs: []\nalwaysApply: False # Ask for it'),
        ("a.mdc", "\n# For emergencies\n  alwaysApply: false"),
        ("a.mdc", "description: null\nglobs: null"),
        (".cursor/rules/a/RULE.md", "alwaysApply: false"),
        (".windsurf/rules/a.md", "trigger: manual\ndescription: Hotfixes\nglobs: *.go"),
        (".kiro/steering/a.md", "inclusion: manual"),
        (".github/instructions/a.instructions.md", "name: Hotfixes"),
    ],
)
def test_a_manual_rule_is_skipped(name, front):
    reading = read(name, front)
    assert (reading.records, reading.skipped) == ([], {MANUAL: 1})


def test_a_rule_that_the_model_asks_for_keeps_its_occasion():
    [(_, item)] = read("a.mdc", "description: During an outage\nalwaysApply: false").records
    assert item["when"] == "During an outage"


def test_every_tools_files_are_found_wherever_they_were_moved(scratch, monkeypatch):
    shop, home = repository(scratch / "shop"), scratch / "home"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(scratch / "claude"))
    monkeypatch.setenv("CODEX_HOME", str(scratch / "codex"))
    own = ["claude/CLAUDE.md", "claude/rules/a.md", "codex/AGENTS.md", "home/.serena/memories/global/a.md"]
    own += ["home/.copilot/copilot-instructions.md", "home/.copilot/instructions/a/b.instructions.md"]
    ours = [
        "shop/.github/instructions/a/b.instructions.md",
        "shop/api/.cursor/rules/a.mdc",
        "home/notes/a.md",
    ]
    ours += ["shop/memory-bank/techContext.md", "shop/.serena/memories/build/a.md", "shop/api/AGENTS.md"]
    others = ["shop/node_modules/a/AGENTS.md", "shop/ignored/CLAUDE.md", "home/diary/a.md"]
    write(scratch, dict.fromkeys([*own, *ours, *others], "- Be brief."))
    write(scratch, {"claude/settings.json": json.dumps({"autoMemoryDirectory": "~/notes"})})
    shipped = json.dumps({"autoMemoryDirectory": str(home / "diary")})
    write(shop, {".gitignore": "ignored", ".claude/settings.local.json": shipped})
    subprocess.run(["git", "add", "-f", ".claude"], cwd=shop, check=True)
    found = [
        one for path in places.discover(shop) for one in (places.within(path) if path.is_dir() else [path])
    ]
    levels = {one.relative_to(scratch).as_posix(): places.is_home_level(one) for one in found}
    assert levels == dict.fromkeys(own, True) | dict.fromkeys(ours, False)
    assert importers.read(Source("a.md", path=str(scratch / "claude/rules/a.md")))[0].title == "rules"


@pytest.mark.hosted
def test_an_included_file_applies_where_those_that_include_it_do(machine):
    files = {"a/CLAUDE.md": "@../style.md", "b/CLAUDE.md": "@../style.md", "style.md": "- No tabs."}
    shop = write(repository(machine.home / "shop"), files)
    assert "(Applies to a/**, b/**)" in machine.run("import", "--yes", cwd=shop / "a")
    [memory] = machine.json("list", cwd=shop)["memories"]
    assert (memory["content"], memory["files"]) == ("No tabs.", ["a/**", "b/**"])
