"""What each reader makes of a file."""

import json
import zipfile

import pytest

from hub import importers
from hub.errors import InvalidInput
from hub.importers.source import Source
from tests.support.importing import items, read, texts

RULES = """# CLAUDE.md
<!-- Only for
people -->
## 2. Style
- **Never** use tabs, even in
  Makefiles' comments.
- Naming:
  - snake_case for functions
  - PascalCase for classes

## Testing
Run this first:

```sh
# not a heading
make test
```

To release:
1. Tag it.
2. Push it.

| Command | Purpose |
|---|---|
| `make lint` | Lint |
"""


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_each_rule_stands_alone(encoding, ending):
    assert texts("CLAUDE.md", RULES.replace("\n", ending), encoding) == [
        "Style: Never use tabs, even in Makefiles' comments.",
        "Style: Naming: snake_case for functions",
        "Style: Naming: PascalCase for classes",
        "Testing: Run this first:\n```sh\n# not a heading\nmake test\n```",
        "Testing: To release:\n1. Tag it.\n2. Push it.",
        "Testing: Command: `make lint`; Purpose: Lint",
    ]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.mdc", "---\nglobs: *.ts,*.tsx\n---\n- No any", ["No any\n(Applies to *.ts,*.tsx)"]),
        ("a.mdc", "---\ndescription: API\nglobs: *.ts\nalwaysApply: true\n---\n- No any", ["API: No any"]),
        (
            ".claude/rules/a.md",
            '---\npaths:\n  - "a/**"\n  - b\n---\nBe brief.',
            ["Be brief.\n(Applies to a/**, b)"],
        ),
        (".windsurfrules", "<style>\n1. Be brief\n2. Be kind\n</style>", ["Be brief", "Be kind"]),
        (
            ".clinerules",
            "Be brief.\nBe kind.\n\nKey Principles\n- Use hooks",
            ["Be brief.", "Be kind.", "Key Principles: Use hooks"],
        ),
        (".cursorrules", '// Rules\nconst goodHabits = [\n  "Use hooks",\n];', ["Good habits: Use hooks"]),
        (".cursorrules", '{"style": ["Use hooks"]}', ["style: Use hooks"]),
        ("AGENTS.md", "## ❌ Wrong\n- Use `**kwargs` and **/*.py", ["❌ Wrong: Use `**kwargs` and **/*.py"]),
        ("notes.txt", "Has a dog\nlikes tea\n\nLives in Oslo", ["Has a dog", "likes tea", "Lives in Oslo"]),
        ("notes.txt", f"{'Long ' * 12}and\nwrapped.", [f"{'Long ' * 12}and wrapped."]),
        ("text", "Saved memories\nHas a dog.\n\nDelete all", ["Has a dog."]),
        (
            "a.json",
            '// mine\n["A // b", {"memory": "C"}, {"content": "D", "enabled": false},]',
            ["A // b", "C"],
        ),
        ("text", '```json\n{"memories": [{"Text": "A"}]}\n```', ["A"]),
        ("a.csv", "```csv\nnote,confidence\nOne,n/a\nTotal,1\n```", ["One"]),
        ("chatgpt", "\x1b[32m[2026-03-01]\xa0-\xa0Cafe\u0301\x1b[0m", ["Café"]),
        ("a.csv", 'One\n"Two, too"\n', ["One", "Two, too"]),
    ],
)
def test_other_shapes(name, text, expected):
    assert texts(name, text) == expected


def test_a_topic_of_claude_codes_memory_stays_whole():
    front = "---\nname: db\ndescription: Real databases\nmetadata:\n  type: feedback\n---\n"
    (item,) = items("db.md", front + "No mocks.\n\nWhy: it broke.")
    assert item["content"] == "Real databases\nNo mocks.\n\nWhy: it broke."
    assert (item["type"], item["origin_agent"]) == ("guideline", "claude-code")
    index = read("MEMORY.md", "# Memory\n- [Databases](db.md) - real ones\n- Uses fish")
    assert ([item["content"] for _, item in index.records], index.includes) == (["Uses fish"], ["db.md"])


def test_a_chatgpt_dump_keeps_its_dates():
    found = items("text", "```\n[2026-03-01] - Has a dog\n[unknown] - Likes tea\n```")
    assert [(one["content"], one.get("created_at")) for one in found] == [
        ("Has a dog", "2026-03-01"),
        ("Likes tea", None),
    ]


def test_a_chatgpt_export_gives_memories_and_no_chats(scratch):
    def node(parent, text, recipient):
        return {"parent": parent, "message": {"recipient": recipient, "content": {"parts": [text]}}}

    mapping = {
        "a": node(None, "Hi", "all"),
        "b": node("a", "Has a cat", "bio"),
        "c": node("a", "Has a dog", "bio"),
    }
    with zipfile.ZipFile(scratch / "export.zip", "w") as archive:
        archive.writestr("conversations-000.json", json.dumps([{"mapping": mapping, "current_node": "c"}]))
    _, reading = importers.read(Source("export.zip", path=str(scratch / "export.zip")))
    assert [item["content"] for _, item in reading.records] == ["Has a dog"]


def test_gitconfig_gives_preferences_and_no_credentials():
    text = """[user]
  name = "Zoë Ray" ; me
  signingkey = hidden
[url "https://me:hidden@example.org/"]
  insteadOf = x
[github]
  token = hidden
[alias]
  co = checkout
  up = !curl -u me:hidden example.org
  go = -c http.extraHeader=hidden push
"""
    assert texts("pasted", text) == [
        "The user's name in git commits is Zoë Ray",
        "The user's alias `git co` runs `git checkout`",
    ]


def test_csv_as_a_spreadsheet_saves_it():
    text = "sep=;\r\nMy notes;;\r\n\r\nDate;Note;Category;Confidence;Room\r\n"
    text += '25.01.2026;"Café; ""two""\nlines";Idea;0,9;B\r\n;;\r\n03.02.2026;Tea;Decision;80%;\r\n'
    first, second = items("a.csv", text, "utf-8-sig")
    assert (first["content"], first["tags"], first["data"]) == ('Café; "two"\nlines', ["Idea"], {"Room": "B"})
    assert (first["confidence"], second["confidence"]) == (0.9, 0.8)
    assert (second["created_at"], second["type"]) == ("2026-02-03", "decision")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.jsonl", '{"content": "a", "data": ' + "[" * 200 + "]" * 200 + "}", "nested too deeply"),
        ("CLAUDE.md", "> " * 5000 + "deep", "nested too deeply"),
        ("CLAUDE.md", "word " * 1_000_000, "larger than 4 MiB"),
        ("a.json", '[\n{"content": "a"},\n{"content": "b', "Line 3"),
        ("a.jsonl", '{\n"content": "a",\n"data": {"b": 1}\n', "is not JSON"),
        ("package.json", '{"name": "shop"}', "no list of memories"),
        ("a.csv", "type,date\nfact,2026-01-02\ngoal,2026-01-03", "no `content` column"),
        ("a.csv", "a,b\n1,2", "no `content` column"),
        ("a.csv", "content,type\nOne, two,fact", "Line 2 .* more cells"),
        ("a.csv", 'content,type\n"One,fact\nTwo,fact\n', "Line 2 .* quot"),
        ("a.json", '{"export_metadata": {}, "memories": [{}]}', "has no 'content'"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_its_cause(name, text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(name, text)


@pytest.mark.parametrize("name", ["session.json", "session.jsonl"])
def test_a_transcript_made_into_a_list_is_not_read_as_memories(tmp_path, name):
    row = {"type": "queue-operation", "operation": "enqueue", "sessionId": "s", "content": "Fix the build"}
    (tmp_path / name).write_text(json.dumps([row], indent=2), encoding="utf-8")
    with pytest.raises(InvalidInput, match="one JSON list"):
        importers.read(Source(name, path=str(tmp_path / name)))
