"""`hub why` shows what hooks would deliver. Its history is tested with the anchors."""

import re

import pytest

from hub import render
from tests.support.machine import git, repository


@pytest.fixture
def shop(scratch):
    shop = repository(scratch / "shop")
    for name in ("pay.py", "old notes.md"):
        (shop / name).write_text(name)
        git(shop, "add", ".")
        git(shop, "commit", "-qm", f"Add {name}")
    return shop


def deliveries(session, subject):
    found = session("why", file=subject)["memories"]
    return {one["content"]: tuple(one["delivery"].values()) for one in found if "delivery" in one}


def test_a_file_shows_each_trigger_and_what_a_hook_gives(hub, shop):
    owner = hub.as_owner(shop)
    owner.write("Any Python", files=["*.py"])
    owner.write("Folder", files=["api/gen"])
    owner.write("Never edit api/gen/client.py", type="guideline")
    owner.write("Top folder", files=["api/"])
    owner.write("Elsewhere", files=["web/**"])
    assert deliveries(owner, "api/gen/client.py") == {
        "Never edit api/gen/client.py": ("file", "api/gen/client.py", True, True),
        "Folder": ("file", "api/gen", False, True),
        "Top folder": ("file", "api", False, False),
        "Any Python": ("file", "*.py", False, False),
    }
    given = hub.agent("codex", shop, session="s1")(
        "hook", kind="tool", text="Read", read=["api/gen/client.py"]
    )
    assert re.findall("(?m)^> (.*)", given["context"]) == ["Never edit api/gen/client.py", "Folder"]
    text = render.body("why", owner("why", file="api/gen/client.py"))
    assert "Delivered by its file trigger api/gen/client.py, read from its text:" in text
    assert "Left for a search" in text


def test_a_command_shows_its_rules_its_guards_and_those_of_its_files(hub, shop):
    owner = hub.as_owner(shop)
    owner("guard", ids=[owner.write("Ask first", commands=["git push --force"])])
    owner("guard", ids=[owner.write("Frozen", files=["pay.py"])])
    owner.write("Offline", commands=["tox"])
    hub.agent("gemini", shop).write("Hidden", commands=["tox"], private=True)
    codex, guard = hub.agent("codex", shop), {"Frozen": ("guard", "pay.py", False, True)}
    assert deliveries(codex, "cd a/ && git push origin --force") == {
        "Ask first": ("guard", "git push --force", False, True)
    }
    assert deliveries(codex, "tox") == {"Offline": ("command", "tox", False, True)}
    assert deliveries(codex, "pay.py") == deliveries(codex, "rm pay.py") == guard
    assert deliveries(codex, "cat pay.py") == {"Frozen": ("file", "pay.py", False, True)}
    kinds = [codex("why", file=one)["kind"] for one in ("tox", "git push", "old notes.md", "new.py")]
    assert kinds == ["command", "command", "file", "file"]


def test_with_nothing_to_deliver_it_gives_the_history_and_a_next_step(hub, shop):
    owner = hub.as_owner(shop)
    owner.write("Rounding lives in other/pay.py, not in repay.py")
    text = render.body("why", owner("why", file="pay.py"))
    assert text.startswith("No memories about pay.py")
    assert re.search(r'1 commit changed it. The latest:\n\w{8} [\d-]{10} "Add pay.py"', text)
    assert text.endswith('hub remember "TEXT" --file pay.py')
    assert render.body("why", owner("why", file="make $X")).endswith("--command 'make $X'")
    owner.write("Rounding was moved to pay.py.")
    assert [one["relation"]["how"] for one in owner("why", file="pay.py")["memories"]] == ["mention"]
