"""What a release has written opens in every later one. A sample is never changed or made again."""

import re
import shutil
import subprocess
import sys

import pytest

from hub.sync import code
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
