"""`hub edit`, with real editor processes."""

import os
import re
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

from hub.cli import editing, terminal
from tests.support import secrets


@pytest.fixture
def drafts(scratch, monkeypatch):
    """Its name needs quoting in any shell."""
    folder = scratch / "it's $a %b & c"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def editor(scratch, drafts):
    def make(code):
        script = scratch / f"my editor {os.urandom(2).hex()}.py"
        script.write_text(f"import pathlib, sys\nfile = pathlib.Path(sys.argv[-1])\n{textwrap.dedent(code)}")
        return f'"{sys.executable}" -S "{script}" --wait'

    return make


def kept(text):
    return Path(re.search(r"kept in (.*\.md)\.", text)[1])


def test_an_edit_is_a_correction_and_leaves_no_file(hub, said, editor, drafts):
    id = hub.owner.write("We use pnpm\n\tin café", detail="npm broke", tags=["tooling"])
    as_notepad = editor("""
        assert sys.platform == "win32" or not (file.stat().st_mode | file.parent.stat().st_mode) & 0o077
        print("Not part of the reply", file=sys.stderr)
        file.with_suffix(".swp").write_text("pnpm")
        text = file.read_text("utf-8").replace("pnpm", "yarn")
        file.write_text(text, encoding="utf-16", newline="\\r\\n")
    """)
    assert f"Corrected {id}" in said(f"edit {id[:6]}", VISUAL=as_notepad, EDITOR="false")
    memory = hub.owner.get(id, history=True)
    assert (memory["content"], memory["detail"]) == ("We use yarn\n\tin café", "npm broke")
    assert (memory["tags"], [one["action"] for one in memory["history"]]) == (
        ["tooling"],
        ["wrote", "corrected"],
    )
    assert "Unchanged" in said(f"edit {id}", EDITOR=editor(""))
    token = secrets.github_token()
    assert "Redacted" in said(f"edit {id} --detail", EDITOR=editor(f"file.write_text('It is {token}')"))
    assert token not in hub.owner.get(id)["detail"]
    said(f"edit {id} --detail", EDITOR=editor("file.write_text('')"))
    assert not hub.owner.get(id).get("detail")
    assert list(drafts.iterdir()) == []


@pytest.mark.parametrize(
    ("code", "cause", "left"),
    [
        ("file.write_text('We use yarn'); sys.exit(3)", "status 3", b"We use yarn"),
        ("file.write_text('y' * 100_001)", "too long", b"y" * 100_001),
        ("file.write_bytes(b'caf\\xe9 time')", "not UTF-8", b"caf\xe9 time"),
        ("sys.exit(1)", "status 1", None),
        ("file.write_text(' ')", "is empty", None),
        ("file.unlink()", "Cannot read", None),
    ],
    ids=["crashed", "refused", "code page", "gave up", "emptied", "deleted"],
)
def test_a_failed_edit_changes_nothing_and_keeps_only_new_text(hub, typed, editor, drafts, code, cause, left):
    id = hub.owner.write("We use pnpm")
    status, text = typed(f"edit {id}", EDITOR=editor(code))
    assert (status, cause in text, hub.owner.get(id)["content"]) == (1, True, "We use pnpm"), text
    assert kept(text).read_bytes() == left if left else list(drafts.iterdir()) == []


def test_a_change_made_meanwhile_is_not_overwritten(hub, typed, said, editor, monkeypatch):
    id, opened = hub.owner.write("We use pnpm"), editing._open

    def slowly(*arguments):
        hub.agent("cursor")("correct", id=id, content="We use bun")
        return opened(*arguments)

    monkeypatch.setattr(editing, "_open", slowly)
    status, text = typed(f"edit {id}", EDITOR=editor("file.write_text('We use yarn')"))
    assert (status, "has changed" in text, hub.owner.get(id)["content"]) == (1, True, "We use bun")
    said(f"correct {id} -", stdin=kept(text).read_bytes())
    assert hub.owner.get(id)["content"] == "We use yarn"


def test_in_a_terminal_a_refused_text_can_be_edited_again(hub, said, editor, drafts, monkeypatch):
    id = hub.owner.write("We use pnpm")
    monkeypatch.setattr(terminal, "interactive", lambda: True)
    twice = editor("file.write_text('We use yarn' if 'yyy' in file.read_text() else 'y' * 100_001)")
    assert "too long" in said(f"edit {id}", stdin=b"y\n", EDITOR=twice)
    assert (hub.owner.get(id)["content"], list(drafts.iterdir())) == ("We use yarn", [])


def test_an_agent_edits_within_its_rights(hub, typed, said, editor, drafts):
    id, hidden = hub.owner.write("We use pnpm"), hub.owner.write("Salaries", private=True)
    agent = {"CURSOR_AGENT": "1", "EDITOR": editor("file.write_text('We use yarn')")}
    hub.grant("cursor", "propose")
    assert "No memory has" in typed(f"edit {hidden}", **agent)[1]
    assert said(f"edit {id} --json", **agent)["status"] == "proposed"
    assert (hub.owner.get(id)["content"], list(drafts.iterdir())) == ("We use pnpm", [])
    assert "No editor is set" in typed(f"edit {id}")[1]
    hub.owner("forget", ids=[id])
    assert "hub restore" in typed(f"edit {id}", EDITOR=agent["EDITOR"])[1]
