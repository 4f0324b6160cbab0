"""Bundles and merging."""

import base64
import gzip
import json
import os
import random
import re
import struct
import subprocess
import sys

import pytest

from hub.errors import InvalidInput, Refused
from hub.sync import bundle, code
from tests.support.machine import HUB, files_holding
from tests.support.secrets import aws_key
from tests.support.syncing import fill


def edited(data, change):
    entries = bundle.decode(data)
    return bundle.encode(entry.model_copy(update=change(entry)) for entry in entries)


def test_concurrent_corrections_both_survive_until_one_resolves_them(hubs):
    first, second = hubs(), hubs()
    id = first.owner.write("Standup is at nine")
    second.merge(first.export())
    first.agent("cursor")("correct", id=id, content="Standup is at ten")
    second.agent("codex")("correct", id=id, content="Standup is at eleven")
    first.merge(second.export())
    second.merge(first.export())
    assert first.owner.get(id) == second.owner.get(id)
    shown = first.owner.tool("memory_search", query="ten")
    assert "> Standup is at eleven" in shown
    assert "by cursor" in shown
    first.owner("correct", id=id, content="Standup is at noon")
    second.merge(first.export())
    assert "conflicts" not in second.owner.get(id)


def test_an_older_export_does_not_revive_what_was_forgotten(hub):
    id = hub.owner.write("A passing idea")
    older = hub.export()
    hub.owner("forget", ids=[id])
    assert hub.merge(older)["status"] == "unchanged"
    assert hub.owner.listed() == []


def test_what_a_newer_hub_wrote_is_kept_whole(hubs):
    first, second = hubs(), hubs()
    id = first.owner.write("A note")
    second.merge(
        edited(first.export(), lambda entry: {"body": {**entry.body, "mood": "calm"}, "colour": "red"})
    )
    second.owner("correct", id=id, content="A better note")
    old, new = bundle.decode(second.export())
    assert (old.colour, old.body["mood"], new.body["mood"]) == ("red", "calm", "calm")


def test_a_memory_that_needs_a_newer_hub_is_hidden_from_agents(hubs):
    first, second = hubs(), hubs()
    first.owner.write("A note")
    second.merge(edited(first.export(), lambda entry: {"requires": ("telepathy",)}))
    assert (second.owner.listed(), second.agent("cursor").listed()) == (["A note"], [])


def test_an_entry_that_differs_from_ours_is_reported_and_ours_is_kept(hub):
    hub.owner.write("The original")
    reply = hub.merge(edited(hub.export(), lambda entry: {"body": {"content": "Tampered"}}))
    assert "1 entry differs from ours of the same id. Ours were kept" in reply["notes"][0]
    assert hub.owner.listed() == ["The original"]


def test_a_secret_typed_into_a_plain_export_is_scrubbed(hubs):
    first, second = hubs(), hubs()
    first.owner.write("A note")
    key = aws_key()
    second.merge(edited(first.export(), lambda entry: {"body": {"content": f"The key is {key}"}}))
    assert second.owner.listed()[0].startswith("The key is [REDACTED:")
    assert files_holding(second.folder, key) == []


def test_any_damage_to_a_sealed_bundle_is_refused(monkeypatch):
    monkeypatch.setattr(bundle, "_COSTS", (8, 1, 1))
    sealed = bundle.seal(random.Random(1).randbytes(40_000), "word")
    chance = random.Random(2)
    for place in [*range(40), *chance.sample(range(len(sealed)), 40)]:
        flipped = sealed[:place] + bytes([sealed[place] ^ 0x80]) + sealed[place + 1 :]
        for damaged in (sealed[:place], flipped, sealed + b"\0"):
            with pytest.raises(InvalidInput):
                bundle.unseal(damaged, "word")


def test_a_plain_export_cut_at_a_lines_end_is_refused(hubs):
    first, second = hubs(), hubs()
    first.owner("upload", items=["One", "Two"])
    with pytest.raises(InvalidInput, match="as many entries"):
        second.merge(b"\n".join(first.export().splitlines()[:-1]))
    assert second.owner.listed() == []


@pytest.mark.hosted
def test_export_does_not_replace_another_file_unasked(machine):
    file = machine.home / "notes.txt"
    file.write_text("Mine")
    assert "--yes" in machine.error("export", file, "--plain")
    assert file.read_text() == "Mine"


def sealed(hub, **how):
    return base64.b64decode(hub.owner("export", **how)["bundle"])


def test_importing_three_times_changes_nothing_after_the_first(hubs):
    first, second = hubs(), hubs()
    fill(first)
    data = first.export()
    assert [second.merge(data)["status"] for _ in range(3)] == ["imported", "unchanged", "unchanged"]


def test_a_projects_export_shows_nothing_of_the_others(hubs):
    first, second = hubs(), hubs()
    _, ours, _ = fill(first, "shop")
    other = first.owner.write("The combination", project="vault", domain="secrets", entity="Stripe")
    first.owner("domains.register", domain="secrets", description="Hush")
    first.owner("link", links=[{"from": ours, "to": other, "relation": "related"}])
    first.owner("briefing.save", entity="Stripe", summary="Drawn from both", project="all")
    data = sealed(first, plain=True, project="shop")
    assert not re.search(f"vault|combination|secrets|from both|日本語|{other}", data.decode())
    second.merge(data)
    assert [project.name for project in second.hub.projects().all()] == ["shop"]
    assert second.owner.listed() == ["Invoices go out each January"]
    assert b"Our payment provider" in data
    assert b"The day job" in data
    first.owner("erase", ids=[ours])
    assert second.merge(sealed(first, plain=True, project="shop"), erase=True)["erased"] == 1
    assert "has no memories" in first.owner.error("export", plain=True, project="shpo")


def test_a_preview_says_what_would_change_and_who_could_read_it(hubs):
    first, second = hubs(), hubs()
    changed, erased = first.owner.write("To be changed"), first.owner.write("Soon erased")
    second.merge(first.export())
    first.owner("correct", id=changed, content="Changed")
    first.owner("erase", ids=[erased])
    first.owner.write("Open to all")
    first.owner.write("The combination", project="vault")
    first.agent("codex").write("For codex alone", private=True)
    second.grant("cursor", "none", project="vault")
    second.grant("codex", "read-only")
    second.grant("intern", "none")
    before = second.export()
    for preview in (second.merge(first.export(), dry_run=True, erase=True), second.merge(first.export())):
        assert [preview[name] for name in ("status", "imported", "updated", "erased")] == ["preview", 3, 1, 1]
        readers = {one["agent"]: one["memories"] for one in preview["readers"]}
        assert readers == {"codex": 4, "cursor": 2, "any new local agent": 3}
    assert second.export() == before


def test_an_export_under_the_sync_key_opens_only_where_that_key_is(hubs, scratch):
    first, second, stranger = hubs(), hubs(), hubs()
    assert "no sync key" in first.owner.error("export", sync_key=True)
    first.owner("sync.init", folder=str(scratch / "shared"))
    second.owner("sync.join", folder=str(scratch / "shared"), **first.owner("sync.invite"))
    first.owner.write("A note")
    data = sealed(first, sync_key=True)
    assert second.merge(data)["imported"] == 1
    with pytest.raises(InvalidInput, match="this machine has none"):
        stranger.merge(data)
    stranger.owner("sync.init")
    with pytest.raises(InvalidInput, match="not sealed with this machine's"):
        stranger.merge(data)


def test_a_bad_bundle_is_refused_with_its_cause_and_changes_nothing(hubs, monkeypatch):
    first, second = hubs(), hubs()
    second.owner("sync.init")
    key = code.read(second.owner("sync.invite")["code"])
    first.owner("upload", items=[f"Note {number}" for number in range(300)])
    plain = first.export()
    good = bundle.seal_with_key(plain, key)
    monkeypatch.setattr(bundle, "MAX_PLAIN_BYTES", len(plain) + 100)
    bad = {
        good[:-1]: "cut short",
        good[:12]: "cut short",
        good[:500] + bytes([good[500] ^ 1]) + good[501:]: "damaged",
        good + b"\0": "damaged",
        good[:8] + b"\2" + good[9:]: "newer hub",
        bundle.seal_with_key(plain.replace(b'"version": 1', b'"version": 2'), key): "newer hub",
        bundle.seal_with_key(plain + b"\n" * 200, key): "unpacks to more",
        bundle.seal_with_key(plain + b'{"id": 1}\n', key): "Line 302",
    }
    for data, cause in bad.items():
        with pytest.raises(InvalidInput, match=cause):
            second.merge(data)
    assert bundle.decode(second.export()) == []


def test_a_plain_export_with_refused_text_changes_nothing(hubs):
    first, second = hubs(), hubs()
    first.owner("upload", items=[f"Note {number}" for number in range(300)])
    second.configure('[scrub.actions]\nemail = "refuse"')
    with pytest.raises(Refused):
        second.merge(first.export().replace(b"Note 299", b"Write to ann@gmail.com"))
    assert second.owner.listed() == []


@pytest.mark.hosted
def test_the_commands_export_one_project_and_use_the_sync_key(machine):
    machine.run("remember", "We bill monthly", "--project", "shop")
    machine.run("remember", "Lunch is at noon", "--global")
    machine.run("export", "shop.md", "--markdown", "--project", "shop")
    assert files_holding(machine.home, "Lunch").count("shop.md") == 0
    assert "We bill monthly" in (machine.home / "shop.md").read_text()
    machine.run("sync", "init")
    assert machine.json("export", "shop.hub", "--sync-key", "--project", "shop")["count"] == 1
    assert machine.json("import", "shop.hub")["status"] == "unchanged"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.hosted
def test_a_terminal_is_shown_an_export_before_it_is_imported(hub, machine):
    hub.owner.write("A note")
    (machine.home / "memory.jsonl").write_bytes(hub.export())
    for answer, saved in ((b"n\n", []), (b"y\n", ["A note"])):
        ours, theirs = os.openpty()
        os.write(ours, answer)
        command = [HUB, "import", "memory.jsonl"]
        subprocess.run(command, cwd=machine.home, env=machine.env, stdin=theirs, stderr=theirs, check=False)
        shown = os.read(ours, 65_536).decode()
        os.close(ours)
        os.close(theirs)
        assert re.search(r"adds 1 memory.*any new local agent.*Import it\?", shown, re.S)
        assert machine.contents("list") == saved


def test_a_bundle_unpacks_no_further_than_it_claims():
    packed = gzip.compress(bytes(100_000))
    assert bundle._inflate(packed) == bytes(100_000)
    with pytest.raises(InvalidInput, match="damaged"):
        bundle._inflate(packed + struct.pack("<I", 9))


def test_a_deep_entry_is_refused_whole(hub):
    hub.owner.write("We use pnpm")
    header, *entries = map(json.loads, hub.export().splitlines())
    entries[-1]["body"]["later"] = json.loads("[" * 200 + "]" * 200)
    with pytest.raises(InvalidInput, match="nested too deeply"):
        hub.merge("\n".join(map(json.dumps, [header, *entries])).encode())


@pytest.mark.parametrize("moment", ["9999-12-31T23:59:59-23:59", "0001-01-01T00:00:00+23:59"])
def test_an_entry_with_a_time_that_cannot_be_shown_is_refused(hubs, moment):
    here, there = hubs(), hubs()
    there.owner.write("We use pnpm")
    rows = list(map(json.loads, there.export().splitlines()))
    next(row for row in rows if row.get("slot") == "content")["body"]["valid_to"] = moment
    with pytest.raises(InvalidInput, match="not a valid entry"):
        here.merge("\n".join(map(json.dumps, rows)).encode())
    assert here.owner.listed(include_inactive=True) == []


def test_a_revision_that_is_blank_without_an_erasure_is_passed_over(hubs):
    here, there = hubs(), hubs()
    id = there.agent("cursor").write("We use npm")
    there.agent("cursor")("correct", id=id, content="We use pnpm")
    rows = list(map(json.loads, there.export().splitlines()))
    next(row for row in rows if row.get("slot") == "content")["body"] = None
    here.merge("\n".join(map(json.dumps, rows)).encode())
    [shown] = here.owner("get", ids=[id], history=True)["memories"]
    assert [event["content"] for event in shown["history"]] == ["We use pnpm"]
    here.owner("revert", agent="cursor")
    assert here.owner.listed() == []


def test_a_folder_without_git_is_named_and_found_again_once_it_is_linked(machines, scratch):
    old, new, folder = machines(), machines(), scratch / "plain"
    folder.mkdir()
    (folder / "package.json").write_text("{}")
    old.run("remember", "Built with Vite", cwd=folder)
    old.run("export", scratch / "all.jsonl", "--plain")
    assert "folders without git: plain." in " ".join(
        new.json("import", scratch / "all.jsonl", "--yes")["notes"]
    )
    new.run("project", "link", "plain", "--yes", cwd=folder)
    assert new.contents("list", cwd=folder) == ["Built with Vite"]
