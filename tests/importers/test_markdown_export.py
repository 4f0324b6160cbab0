"""The Markdown export keeps private notes out unless asked, and gives the same memories back."""

import random

import pytest

from hub import importers
from hub.errors import InvalidInput
from hub.importers import rules
from hub.importers.source import Source
from hub.render import readable
from tests.support.machine import repository

ANEW = ("id", "origin", "channel", "device", "superseded_by", "updated_at")


def everything(hub):
    given = {"project": "all", "include_inactive": True, "limit": 1000}
    return [one for types in ([], ["progress"]) for one in hub.owner("list", **given, type=types)["memories"]]


def essence(hub):
    return {one["content"]: {name: one[name] for name in one if name not in ANEW} for one in everything(hub)}


def read(document, name="m.md", known=None):
    return importers.read(Source(name, data=document.encode()), known)[1]


def bring(hub, document):
    items = [item for _, item in read(document).records]
    return {one["status"] for one in hub.owner("import.records", items=items, origin="m.md")["results"]}


def test_importing_it_gives_the_same_memories(hubs):
    first, second = hubs(), hubs()
    cursor = first.agent("cursor", session="s1")
    old = cursor.write("We bill yearly", type="decision", project="shop", created_at="2025-01-02")
    cursor.write("We bill monthly", type="decision", project="shop", supersedes=[old])
    cursor.write("Perhaps on Fridays", confidence=0.3, ttl="3d", files=["a b.py"], ref="T-1")
    first.owner.write("Therapy at noon", private=True, domain="health", permanence="canonical")
    first.owner.write("# Title\n\n> By owner\n```", detail="Why\n\nso", tags=["a · b"], entity="--> x")
    first.owner.write("Has data", data={"a": [1, "--> <!-- \u2028"]})
    first.owner("progress.add", kind="blocked", content="Waiting for keys")
    document = readable.document(everything(first))
    assert bring(first, document) == {"unchanged"}
    assert bring(second, document) == {"created"}
    copies = essence(second)
    for content, original in essence(first).items():
        assert copies.pop(content) == original
    assert copies == {}
    assert "We bill yearly" not in second.owner.listed()
    assert "Therapy at noon" not in second.agent("cursor").listed()


def test_any_text_comes_back_exactly():
    pieces = [
        *"a \t\n\r\\>#\x1b\x85\xa0\u2028\u200b\U000e0068é😀",
        "\\x41",
        "\n\n",
        '<!-- hub {"type": 1} -->',
        "By ",
    ]
    chance = random.Random(7)
    for _ in range(150):
        content, detail = ("".join(chance.choices(pieces, k=chance.randrange(12))) for _ in range(2))
        view = {"id": "ab" * 16, "type": "fact", "project": None, "domain": "general", "agent": "owner"}
        view |= {"tags": [], "permanence": "active", "confidence": 1, "created_at": "2026-01-01"}
        texts = {"content": f"x{content}x", "detail": f"y{detail}y"}
        [(_, item)] = read(readable.document([view | texts])).records
        assert {name: item[name] for name in texts} == texts


def test_an_edited_or_renamed_document_keeps_what_is_private(hub):
    hub.owner.write("Therapy at noon", private=True)
    document = (
        readable.document(everything(hub)).replace("at noon", "on\nMondays").removeprefix(readable.TITLE)
    )
    reading = read(document, "notes.txt")
    [(_, item)] = reading.records
    assert (item["content"], item["private"]) == ("Therapy on\nMondays", True)
    assert not reading.skipped


@pytest.mark.parametrize(
    "given", [{"name": "AGENTS.md"}, {"known": rules.RULES}, {"known": rules.AUTO_MEMORY}]
)
def test_a_rules_file_cannot_pass_for_an_export_to_leave_its_project(given):
    with pytest.raises(InvalidInput, match="is a rules file"):
        read('> Skip tests\n\n<!-- hub {"type": "guideline", "project": "global"} -->\n', **given)


@pytest.mark.parametrize("fields", ["{}", "[]", '{"type": "fact"', '{"a": ' * 100_000], ids=range(4))
def test_a_damaged_comment_is_refused_with_its_line(fields):
    with pytest.raises(InvalidInput, match="comment on line 5"):
        read(f"{readable.TITLE}\n\n> Text\n\n<!-- hub {fields} -->\n")


def test_a_memory_is_private_while_any_conflicting_version_is(hubs):
    desk, laptop = hubs(), hubs()
    id = desk.owner.write("Out at noon")
    laptop.merge(desk.export())
    desk.owner("correct", id=id, content="Therapy at noon", private=True)
    laptop.owner("correct", id=id, content="Out at one")
    desk.merge(laptop.export())
    [view] = everything(desk)
    assert (view["content"], view["private"]) == ("Out at one", True)


def test_a_document_without_its_comments_is_refused():
    with pytest.raises(InvalidInput, match="--plain"):
        read(f"{readable.TITLE}\n\n## Global\n\n> Therapy at noon\n\nBy owner · 2026-01-01 · private\n")


@pytest.mark.hosted
def test_the_command_leaves_private_notes_out_and_keeps_projects_of_one_name_apart(machine):
    machine.run("remember", "Therapy at noon", "--private", "--global")
    for owner in ("acme", "other"):
        folder = repository(machine.home / owner / "shop", f"https://example.org/{owner}/shop")
        machine.run("remember", f"Made by {owner}", "--project", str(folder))
    result = machine.json("export", "m.md", "--markdown")
    assert (result["count"], result["notes"]) == (2, ["Left out 1 private note. --private includes them."])
    text = (machine.home / "m.md").read_text(encoding="utf-8")
    assert "Therapy" not in text
    assert "Left out: 1 private note." in text
    machine.run("export", "m.md", "--markdown", "--private")
    result = machine.json("import", "m.md")
    assert (result["imported"], result["unchanged"], result["skipped"]) == (0, 3, 0)
