"""What a release has written opens in every later one. A sample is never changed or made again."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from hub import git, importers, projects
from hub.importers.source import Source
from hub.model import ProjectRecord
from hub.sync import code
from tests.support.clones import Clone
from tests.support.machine import repository
from tests.support.samples import SAMPLES, check

PASSPHRASE = "größe sample"
CODE = code.write(bytes(range(16)))


def test_the_code_of_a_key_never_changes():
    assert CODE.split("-") == ["hubkey", *(SAMPLES / "code.txt").read_text().strip().split("-")]


@pytest.mark.parametrize("name", ["plain.jsonl", "passphrase.hub", "sync-key.hub"])
def test_an_export(hub, scratch, name):
    empty = scratch / "shared"
    shutil.copytree(SAMPLES / "folder", empty, ignore=shutil.ignore_patterns("*.hubsync"))
    hub.owner("sync.join", folder=str(empty), code=CODE)
    assert hub.merge((SAMPLES / name).read_bytes(), passphrase=PASSPHRASE)["status"] == "imported"
    check(hub)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_plain_export_that_a_windows_editor_saved(hub, encoding):
    text = (SAMPLES / "plain.jsonl").read_text(encoding="utf-8")
    hub.merge(text.replace("\n", "\r\n").encode(encoding))
    check(hub)


def test_an_export_with_scrubs_and_erasures_with_and_without_their_marks(hub):
    sample = (SAMPLES / "scrubbed.jsonl").read_bytes()
    hub.merge(sample, erase=True)
    assert sorted(text.split()[0] for text in hub.owner.listed()) == ["Alpha", "Bravo", "Charlie", "Foxtrot"]
    assert sorted(hub.export().splitlines()) == sorted(sample.splitlines())


def test_cues_and_a_guard_that_an_earlier_version_corrected_scrubbed_and_exported(hub):
    hub.merge((SAMPLES / "guarded.jsonl").read_bytes())
    memory = hub.owner.get(hub.owner("list", project="all")["memories"][0]["id"])
    triggers = {"files": ["db/**/*.{sql,ddl}", "api"], "commands": ["git push --force"]}
    assert {name: memory[name] for name in triggers} == memory["guard"] == triggers
    assert memory["when"] == "Publishing a rebased branch"
    assert "Ask Lee" in hub.agent("codex", project="shop")("hook", kind="before", files=["db/a.sql"])["deny"]


def test_a_markdown_export(hub):
    reading = importers.read(Source("export.md", data=(SAMPLES / "export.md").read_bytes()), None)[1]
    hub.owner("import.records", items=[item for _, item in reading.records], origin="export.md")
    expected = [
        {"content": "Invoices go out each January", "detail": "The auditors asked for it.", "agent": "cursor"}
        | {"project": "shop", "type": "decision", "tags": ["billing"], "files": ["docs/billing.md"]}
        | {"entity": "Invoices", "data": {"day": 2}, "given_confidence": 0.3},
        {"content": "Größe zählt 日本語\ttwice \\ \nover", "project": None, "domain": "health"}
        | {"private": True, "permanence": "canonical", "created_at": "2025-03-04T00:00:00+00:00"},
    ]
    found = sorted(hub.owner("list", project="all")["memories"], key=lambda one: one["created_at"])
    assert [{name: one[name] for name in own} for one, own in zip(found, expected, strict=True)] == expected
    assert not reading.skipped


def test_the_rows_by_which_a_folder_is_known_again(scratch):
    rows = json.loads((SAMPLES / "folders.json").read_bytes())
    records = [ProjectRecord(name=name, keys=(rows[f"/home/me/{name}"],)) for name in ("shop", "notes")]
    known, blank = projects.Projects(records, rows, ""), projects.Projects(records, {}, "")
    notes, shop = known.all()
    here = git.Checkout(
        "/home/me/shop", "shop", mark="1234-1735776000000000000", worktree="/home/me/shop-fix"
    )
    plain = git.Checkout("/home/me/notes", "notes", inode="5678")
    far = projects.from_afar(git.Checkout("/src/shop", "shop", mark="4321-1735776000000000000"), "laptop")
    read = projects.from_afar(git.Checkout("/src/shop-copy", "shop"), "laptop")
    written = {}
    for checkout, project in ((here, shop), (plain, notes), (far, shop), (read, shop)):
        written |= dict.fromkeys(blank.new_signs(checkout, project, wrote=checkout != read), project.key)
        assert known.last_seen(checkout) == project
    assert written == rows
    assert [known.last_seen(replace(one, folder="/moved")) for one in (here, far)] == [shop, shop]
    assert (known.at("/home/me/shop-fix/src"), known.folders(shop)) == (shop, ["/home/me/shop"])
    # A stored sign is found only while a folder yields the same one.
    dot_git, loose = repository(scratch / "shop") / ".git", scratch / "notes"
    loose.mkdir()
    mark = f"{dot_git.stat().st_ino}-{(dot_git / 'description').stat().st_ctime_ns}"
    assert git.inspect(str(dot_git.parent)).mark == mark
    assert git.inspect(str(loose)).inode == str(loose.stat().st_ino)


def test_a_sync_folder(hub, scratch):
    folder = shutil.copytree(SAMPLES / "folder", scratch / "shared")
    joined = hub.owner("sync.join", folder=str(folder), code=CODE)
    assert (joined["published"], joined["problems"]) == (0, [])
    check(hub)


@pytest.mark.parametrize("name", [path.name for path in SAMPLES.glob("data-*")])
@pytest.mark.sqlite
def test_a_data_folder(hubs, scratch, name):
    hub = hubs(folder=shutil.copytree(SAMPLES / name, scratch / "data"))
    check(hub)
    assert [rule["rule"] for rule in hub.owner("permissions.list")["rules"]] == ["intern none --project shop"]
    assert hub.agent("intern").listed() == []


@pytest.mark.parametrize(
    ("name", "secret"), [("passphrase.hub", PASSPHRASE), ("sync-key.hub", CODE)], ids=["passphrase", "key"]
)
def test_the_documented_script_decrypts_without_the_hub(name, secret):
    page = (SAMPLES.parent.parent / "docs" / "formats.md").read_text(encoding="utf-8")
    script = re.search(r"```python\n(.*?)```", page, re.S)[1]
    assert len(script.splitlines()) <= 10
    assert "hub" not in script
    command = [sys.executable, "-X", "utf8", "-c", script, SAMPLES / name]
    done = subprocess.run(command, input=secret.encode(), capture_output=True, check=True)
    assert done.stdout == (SAMPLES / "plain.jsonl").read_bytes()


def test_shared_memories_and_the_entries_about_them(hub, scratch):
    """The id of a hand-written file is a promise too: two versions must give it the same one."""
    clone = Clone(hub, repository(scratch / "shop", "https://example.com/acme/shop.git"))
    shutil.copytree(SAMPLES / "shared-1", clone.folder / ".hub/memory")
    assert clone.take()["imported"] == 2
    assert clone.id_of("tabs") == "0a29b4ceabfc0593d5e95d6f9b42a7ed"
    expected = {
        "content": "Never edit the generated client by hand.\n## Detail",
        "detail": "The next build overwrites it.",
        "type": "warning",
        "when": "Changing the API: any part",
        "files": ["gen/**", "*.pb.go"],
        "commands": ["make client"],
        "tags": ["größe"],
        "entity": "API client",
        "data": {"team": "platform"},
    }
    got = hub.owner.get("3f9a12c47c01be225d8e4b6a90f3c1d7")
    assert {name: got[name] for name in expected} == expected
    assert got["valid_to"][:4] == got["expires_at"][:4] == "2999"
    hub.merge((SAMPLES / "shared-1.jsonl").read_bytes())
    assert clone.rules() == ["Indent with tabs.", expected["content"], "Squash before merging."]
    shared = hub.owner.get(clone.id_of("Squash"), history=True)
    assert (shared["agent"], "conflicts" in shared) == ("owner", False)
    assert [one["action"] for one in shared["history"]] == ["wrote", "shared", "wrote"]
