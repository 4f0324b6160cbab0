"""The format of the files in `.hub/memory/`."""

import random

import pytest

from hub import importers
from hub.errors import InvalidInput
from hub.importers import shared
from hub.importers.source import Source
from hub.model import Content

ID = "3f9a12c4" * 4
CLEAN = "---\ntype: warning\nfiles:\n  - '*.sql'\n  - db/**\nwhen: no\n---\n\nNever drop a column.\n"


def read(data):
    data = data if isinstance(data, bytes) else data.encode()
    (record,) = importers.read(Source(".hub/memory/a.md", path="/shop/.hub/memory/a.md", data=data))[
        1
    ].records
    return record.item


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace(" ", "\xa0"),
        f"\n<!-- Ask the data team. -->\n{CLEAN}\n<!-- More\nto come -->\n",
        CLEAN.replace("  - ", "\t- ").replace("'", "").replace("type", "Type").replace("\n", " \n"),
        CLEAN.replace("files:\n  - '*.sql'\n  - db/**", "# Where\npaths: ['*.sql', db/**]"),
        CLEAN.replace("files:\n  - '*.sql'\n  - db/**", "files: [*.sql, db/**]"),
    ],
)
def test_files_as_people_save_them(data):
    expected = {"type": "warning", "files": ["*.sql", "db/**"], "when": "no"}
    assert read(data) == {**expected, "content": "Never drop a column."}


def test_text_alone_is_a_guideline():
    assert read("Tabs.\n\n---\n\nAlways.") == {"type": "guideline", "content": "Tabs.\n\n---\n\nAlways."}


def test_whatever_is_written_reads_back():
    pieces = [
        "---",
        "## Detail",
        "\\## Detail",
        "<<<<<<< HEAD",
        "=======",
        ">>>>>>> a",
        "<!-- a -->",
        "<!--",
        "-->",
    ]
    pieces += [
        "```",
        "word",
        "a: b",
        "* x",
        "- *",
        "#1",
        "null",
        "größe",
        "'",
        '"',
        "\\",
        "{a}",
        "!",
        "  x",
        "a\xa0b",
    ]
    pick = random.Random(1)

    def text(gap):
        return gap.join(pick.choices(pieces, k=pick.randint(1, 6))).strip()

    for _ in range(300):
        said = {
            "content": text("\n"),
            "detail": text("\n"),
            "when": " ".join(text(" ").split()),
            "type": "lesson",
        }
        said |= {"commands": [text(" "), text(" ")], "files": [text("/")]}
        tidy = {name: said[name].replace("\xa0", " ") for name in ("content", "detail")}
        assert read(shared.write(ID, Content(**said))) == {**said, **tidy, "key": ID}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\ntype: fact\nTabs.", "has no end"),
        ("---\ntype: fact\n---\n", "has no text"),
        ("---\ntype: fact\nwhen: a: b\n---\nTabs.", "not valid YAML, on line 3"),
        ("---\na: &a [x]\nb: *a\n---\nTabs.", "not valid YAML, on line 3"),
        ("---\nfiles: a\npaths: b\n---\nTabs.", "Line 3 of .* a second time"),
        ("---\nwhen: [a]\n---\nTabs.", "`when` must be a text"),
        ("---\nid: 7\n---\nTabs.", "leave it out"),
        ("---\nfiles: " + "[" * 5000 + "\n---\nTabs.", "not valid YAML|nested"),
    ],
    ids=range(8),
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "name"),
    [("Don't touch ../Größe!", "dont-touch-groe"), ("不要", "fact"), ("word " * 99, "word-" * 8 + "word")],
    ids=range(3),
)
def test_a_name_is_safe_on_every_system(text, name):
    assert shared.file_name(ID, Content(content=text)) == f"{name}-3f9a12c4.md"
