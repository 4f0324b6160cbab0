"""Sync through a folder."""

import os
import re
import shlex
import shutil
import threading
import time
from pathlib import Path

import pytest

from hub import times
from hub.errors import InvalidInput
from hub.home import keys
from hub.operations.sync import folder_carrier, rounds
from hub.sync import bundle, code
from hub.sync import folder as folder_files
from hub.vocabulary import TYPES
from tests.support.keyrings import FAULTS, break_
from tests.support.machine import files_holding, git, repository, until
from tests.support.secrets import aws_key
from tests.support.syncing import everything, files, fill, invitation, sync

DOCS = Path(__file__).parents[3] / "docs"


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def published(hub, folder):
    """All that a key holder can read in the folder."""
    key = code.read(invitation(hub))
    return b"".join(bundle.unseal_with_key(path.read_bytes(), key) for path in files(folder)).decode()


def one_file_each(hub, folder, texts):
    made = []
    for text in texts:
        before = files(folder)
        hub.owner.write(text)
        sync(hub)
        made += files(folder) - before
    return made


def test_the_how_to_takes_two_laptops_to_syncing_by_themselves(machines, scratch):
    commands = re.search(r"## Two laptops\s+```sh\n(.*?)```", (DOCS / "sync.md").read_text(), re.S)[1]
    laptops = {"first": machines(), "second": machines()}
    (scratch / "cloud").mkdir()
    for name, laptop in laptops.items():
        (laptop.home / "Dropbox").symlink_to(scratch / "cloud")
        laptop.run("remember", f"Known on the {name} laptop")
    printed = ""
    assert len(commands.splitlines()) == 3
    for line in commands.splitlines():
        laptop = laptops[re.search(r"# on the (\w+)", line)[1]]
        printed = laptop.run(*shlex.split(line, comments=True)[1:], input=printed)
    assert "Can read what arrives here: any new local agent" in printed
    one, two = laptops.values()
    assert len(two.contents("list")) == 2
    two.run("remember", "Written after joining")
    until(lambda: len(one.contents("list")) == 3)
    assert "all published" in two.run("sync", "status")

    (scratch / "cloud" / "hub").rename(scratch / "away")
    assert "Cannot read the sync folder" in one.error("sync", "now")
    assert "Cannot read the sync folder" in one.run("status")
    assert "Cannot read the sync folder" in one.attempt("sync", "status").stdout
    checks = one.attempt("doctor", "--json")
    assert checks.returncode and '"sync"' in checks.stdout
    assert "--yes" in one.error("sync", "leave")


def test_all_that_a_user_sees_travels_by_folder_and_by_export(hubs, first, second, folder):
    ids = fill(first)
    first.agent("codex").write(
        "Move to Stripe", type="checkpoint", project="shop", data={"next": ["Refunds"]}
    )
    first.grant("cursor", "none", project="shop")
    first.owner("token.create", agent="ci")
    sync(first, second)
    imported = hubs()
    imported.merge(first.export())
    for copy in (second, imported):
        assert everything(copy) == everything(first)
        assert [copy.owner.get(id) for id in ids[:2]] == [first.owner.get(id) for id in ids[:2]]
        for view in ("domains", "progress", "entities"):
            assert copy.owner(view) == first.owner(view)
        assert "Refunds" in str(copy.owner("checkpoint", project="shop")["checkpoints"])
        assert (copy.hub.store.access.grants(), copy.hub.store.access.tokens()) == ([], [])
    for word in ("invoices", "shop", "cursor", "stripe", "SQLite format"):
        assert files_holding(folder, word) == []


def test_one_repository_at_two_paths_is_one_project(first, second, scratch):
    here, there = (repository(scratch / name, "git@example.org:acme/shop.git") for name in ("a", "b"))
    first.agent("cursor", here).write("From one clone")
    second.agent("codex", there).write("From the other")
    sync(first, second, first)
    assert len(first.hub.projects().all()) == 1
    assert len(first.agent("cursor", here).listed()) == len(second.agent("codex", there).listed()) == 2


def test_a_delete_stays_goes_quiet_and_can_be_restored(first, second, joiner, folder):
    id = first.owner.write("A passing idea")
    older = first.export()
    sync(first, second)
    second.owner("correct", id=id, content="An edit made offline")
    first.owner("forget", ids=[id])
    sync(first, second, first)
    before = snapshot(folder)
    for _ in range(10):
        assert [(done["merged"], done["published"]) for done in map(sync, (first, second))] == [(0, 0)] * 2
    assert snapshot(folder) == before
    for hub in (first, second, joiner()):
        assert hub.merge(older)["status"] == "unchanged"
        assert hub.owner.listed() == []
    second.owner("restore", ids=[id])
    sync(second, first, second)
    assert first.owner.listed() == second.owner.listed() == ["An edit made offline"]


def test_files_may_arrive_backwards_and_half_written(first, joiner, folder, scratch):
    other = shutil.copytree(folder, scratch / "other")
    second = joiner(where=other)
    one, two, three = one_file_each(first, folder, ["One", "Two", "Three"])
    shutil.copy(three, other)
    (other / two.name).write_bytes(two.read_bytes()[:100])
    (other / one.name).touch()
    assert len(sync(second)["problems"]) == 2
    assert second.owner.listed() == ["Three"]
    assert two.name in " ".join(second.owner("status")["notes"])
    for path in (two, one):
        shutil.copy(path, other)
    assert second.owner("sync.now", automatic=True)["problems"] == []
    assert sorted(second.owner.listed()) == ["One", "Three", "Two"]
    assert "Sync" not in str(second.owner("status").get("notes"))


def test_copied_renamed_and_foreign_files_do_no_harm(first, second, folder, monkeypatch):
    one, two = one_file_each(first, folder, ["One", "Two"])
    shutil.copy(one, folder / f"{one.stem} (Ann's conflicted copy).hubsync")
    two.rename(folder / f"{two.stem}.bak")
    newer = bytearray(one.read_bytes())
    newer[8] = 2
    foreign = {
        "notes.txt": b"Mine",
        f"{'a' * 32}.jpg": b"A picture",
        "newer.hubsync": bytes(newer),
        "stranger.hubsync": bundle.seal_with_key(first.export(), code.new_key()),
    }
    for name, data in foreign.items():
        (folder / name).write_bytes(data)
    (folder / "sub.hubsync").mkdir()
    before = everything(first)
    done = sync(second, first)
    assert (done["published"], everything(first), everything(second)) == (0, before, before)
    assert sorted("newer hub" in problem for problem in done["problems"]) == [False, True]
    monkeypatch.setattr(folder_carrier, "MOST_SMALL_FILES", 1)
    sync(first)
    assert not one.exists()
    assert foreign.items() <= snapshot(folder).items()


def test_a_missing_or_damaged_file_is_published_again(first, joiner, folder):
    one, two, _ = one_file_each(first, folder, ["One", "Two", "Three"])
    one.unlink()
    two.write_bytes(two.read_bytes()[:-1])
    next(folder.glob("*.hubmark")).unlink()
    assert sync(first)["published"] == 2
    assert len(joiner().owner.listed()) == 3


def test_a_file_that_icloud_took_off_the_disk_is_not_missing(first, second, folder):
    (one,) = one_file_each(first, folder, ["One"])
    one.rename(folder / f".{one.name}.icloud")
    assert sync(first)["published"] == 0
    assert "iCloud" in sync(second)["problems"][0]


@pytest.mark.parametrize("mount_point", [False, True])
def test_an_unmounted_folder_is_reported_and_left_alone(first, folder, scratch, mount_point):
    one_file_each(first, folder, ["One"])
    folder.rename(scratch / "away")
    if mount_point:
        folder.mkdir()
    first.owner.write("Two")
    assert "Mount it" in first.owner("sync.status")["errors"][0]
    assert "Mount it" in first.owner.error("sync.now")
    assert "Mount it" in first.owner.error("sync.rekey")
    assert first.owner("sync.status")["unpublished"] == 1
    assert os.listdir(folder) == [] if mount_point else not folder.exists()
    shutil.copytree(scratch / "away", folder, dirs_exist_ok=True)
    assert sync(first)["published"] == 1
    assert first.owner("sync.status")["errors"] == []


def test_a_git_checkout_can_be_the_folder(hubs, scratch):
    origin, here, there = repository(scratch / "origin"), scratch / "here", scratch / "there"
    git(origin, "config", "receive.denyCurrentBranch", "ignore")
    for clone in (here, there):
        git(scratch, "clone", "-q", "-c", "core.autocrlf=true", str(origin), str(clone))

    def push_and_pull(*clones):
        for clone in clones:
            git(clone, "add", "-A")
            git(clone, "commit", "-q", "--allow-empty", "-m", "Sync")
            git(clone, "pull", "-q", "--no-rebase", "--no-edit")
            git(clone, "push", "-q")

    first, second = hubs(), hubs()
    id = first.owner.write("Regretted")
    first.owner("sync.init", folder=str(here))
    push_and_pull(here, there)
    second.owner("sync.join", folder=str(there), code=invitation(first))
    first.owner("erase", ids=[id])
    second.owner.write("Kept")
    sync(first, second)
    push_and_pull(here, there, here)
    assert [sync(hub)["problems"] for hub in (first, second)] == [[], []]
    assert first.owner.listed() == second.owner.listed() == ["Kept"]
    assert "Regretted" not in published(first, there)


def test_small_files_are_joined_and_full_ones_are_left(first, joiner, folder, monkeypatch):
    monkeypatch.setattr(folder_carrier, "FILE_ENTRIES", 100)
    first.owner("upload", items=[f"Old note {number}" for number in range(300)])
    sync(first)
    full = files(folder)
    for number in range(40):
        one_file_each(first, folder, [f"New note {number}"])
        assert len(files(folder) - full) <= 32
    assert len(full) == 3
    assert full < files(folder)
    first.owner("erase", matching="Old note 299")
    sync(first)
    assert len(full - files(folder)) == 1
    assert everything(joiner()) == everything(first)


def test_many_copies_of_full_files_are_collected(first, folder, monkeypatch):
    monkeypatch.setattr(folder_carrier, "FILE_ENTRIES", 10)
    first.owner("upload", items=[f"Note {number}" for number in range(10)])
    sync(first)
    (full,) = files(folder)
    for number in range(4):
        shutil.copy(full, folder / f"copy {number}.hubsync")
    sync(first)
    assert len(files(folder)) == 1
    assert published(first, folder).count("Note ") == 10


def test_an_erasure_reaches_the_folder_and_all_that_quotes_it(first, second, folder):
    id = first.owner.write("The zeppelin is red", entity="Airships")
    sync(first, second)
    (old,) = files(folder)
    kept = old.read_bytes()
    second.owner("correct", id=id, content="The zeppelin is blue")
    second.owner("briefing.save", entity="Airships", summary="A zeppelin, in short")
    second.grant("intern", "propose")
    second.agent("intern")("correct", id=id, content="The zeppelin is green")
    sync(second)
    first.owner("erase", ids=[id])
    sync(first, second, first)
    old.write_bytes(kept)
    sync(second)
    assert "zeppelin" not in published(first, folder)
    assert files_holding(first.folder, "zeppelin") == files_holding(second.folder, "zeppelin") == []


def test_a_file_that_cannot_be_deleted_is_replaced_only_once(first, folder, monkeypatch):
    one_file_each(first, folder, ["Regretted"])
    first.owner("erase", matching="Regretted")

    def refuse(path, unlink=os.unlink):
        if str(path).endswith(".hubsync"):
            raise PermissionError(13, "Permission denied")
        unlink(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", refuse)
        for _ in range(3):
            assert "Cannot delete" in first.owner.error("sync.now")
        assert len(files(folder)) == 2
    sync(first)
    assert "Regretted" not in published(first, folder)


def test_a_project_can_be_kept_out(first, second, folder):
    first.owner("sync.exclude", project="Vault")
    first.owner.write("The combination", project="vault", entity="Safe")
    first.owner("briefing.save", entity="Safe", summary="It has a combination", project="vault")
    first.owner.write("Lunch is at noon")
    status = first.owner("sync.status")
    assert (status["unpublished"], status["keep_out"]) == (1, ["vault"])
    sync(first, second)
    assert not re.search("vault|combination", published(first, folder), re.I)
    assert second.owner.listed() == ["Lunch is at noon"]
    first.owner("sync.include", project="vault")
    sync(first, second)
    assert everything(second) == everything(first)


def test_a_project_stays_out_when_its_folder_gains_a_remote(first, folder, scratch):
    work = repository(scratch / "client")
    first.owner("sync.exclude", project=str(work))
    git(work, "remote", "add", "origin", "git@example.org:acme/other-name.git")
    first.agent("cursor", work).write("The combination")
    assert (sync(first)["published"], files(folder)) == (0, set())
    assert first.owner("sync.status")["keep_out"] == ["client"]


def test_compaction_keeps_what_others_published_of_a_project_kept_out(first, second, joiner, folder):
    second.owner("sync.exclude", project="vault")
    theirs, regretted = (first.owner.write(text, project="vault") for text in ("Theirs", "Regretted"))
    sync(first, second)
    second.owner("correct", id=theirs, content="Corrected in private")
    second.owner("erase", ids=[regretted])
    sync(second)
    assert not re.search("Regretted|in private", published(first, folder))
    assert joiner().owner.listed() == ["Theirs"]


def test_broken_settings_stop_sync_rather_than_publish_what_was_kept_out(first, folder):
    first.owner("sync.exclude", project="vault")
    first.owner.write("The combination", project="vault")
    first.configure('[sync]\nkeepout = ["vault"]')
    assert "not a setting" in first.owner.error("sync.now")
    assert files(folder) == set()


def test_a_wrong_code_is_refused_before_anything_is_published(hub, first, folder, scratch):
    hub.owner.write("Mine")
    right, before = invitation(first), snapshot(folder)
    typo = right[:-1] + ("0" if right[-1] != "0" else "1")
    assert "typing mistake" in hub.owner.error("sync.join", folder=str(folder), code=typo)
    assert "does not open" in hub.owner.error(
        "sync.join", folder=str(folder), code=code.write(code.new_key())
    )
    assert "no whole sync file" in hub.owner.error("sync.join", folder=str(scratch / "home"), code=right)
    assert "hub sync join" in hub.owner.error("sync.init", folder=str(folder))
    assert hub.owner("sync.join", folder=str(folder), code=right, dry_run=True)["status"] == "preview"
    assert (snapshot(folder), hub.owner("sync.status")["key"]) == (before, None)


def test_the_code_survives_copying_and_shows_any_wrong_letter():
    key = bytes(range(100, 116))
    text = code.write(key)
    for given in (f'\ufeff "{text.upper()}"\r\n', text.replace("-", "–"), text.replace("0", "O"), text[7:]):
        assert code.read(given) == key
    for place in (place for place, letter in enumerate(text) if letter != "-"):
        with pytest.raises(InvalidInput):
            code.read(text[:place] + ("x" if text[place] != "x" else "y") + text[place + 1 :])


def test_the_code_cannot_be_saved_as_a_memory(first):
    first.agent("cursor").write(f"It printed {invitation(first)} and ended")
    assert first.owner.listed() == ["It printed [REDACTED:hub-token] and ended"]


def test_init_takes_only_a_folder_of_its_own(hub, scratch):
    for path in (hub.folder / "sync", scratch):
        assert "inside one another" in hub.owner.error("sync.init", folder=str(path))
    assert "folder above it" in hub.owner.error("sync.init", folder=str(scratch / "unmounted" / "hub"))
    assert hub.owner("sync.status")["key"] is None
    drive = scratch / "GoogleDrive-ann@gmail.com"
    assert hub.owner("sync.init", folder=str(drive))["folder"] == str(drive)


def test_init_needs_no_folder_and_keeps_its_key_when_it_gets_one(hub, folder):
    hub.owner.write("One")
    assert ("in the database" if hub.url else "for you alone") in hub.owner("sync.init")["notes"][0]
    assert "no folder" in sync(hub)["notes"][0]
    before = invitation(hub)
    assert hub.owner("sync.init", folder=str(folder))["published"] == 1
    assert invitation(hub) == before


def test_joining_lists_who_can_read_what_arrives(hub, first, folder):
    for name in ("cursor", "intern"):
        hub.agent(name).listed()
    hub.grant("intern", "none")
    hub.grant("cursor", "none", domain="health")
    readers = hub.owner("sync.join", folder=str(folder), code=invitation(first))["readers"]
    assert [(one["agent"], one["rules"]) for one in readers] == [
        ("cursor", ["cursor none --domain health"]),
        ("any new local agent", []),
    ]


def test_a_secret_that_arrives_is_held_from_agents(first, second):
    first.configure(f'[scrub]\nallow = ["{(key := aws_key())}"]')
    first.owner.write(f"The key is {key}")
    sync(first, second)
    assert (second.agent("cursor").listed(), second.owner("sync.status")["held"]) == ([], 1)
    assert everything(second) == everything(first)


def test_rekey_locks_the_old_key_out_and_loses_nothing(hubs, first, second, joiner, folder):
    old = invitation(first)
    one_file_each(second, folder, ["Before"])
    first.owner("sync.rekey")
    assert "Before" in published(first, folder)
    second.owner.write("Meanwhile")
    before = snapshot(folder)
    assert "has a new key" in second.owner.error("sync.now")
    assert "does not open" in hubs().owner.error("sync.join", folder=str(folder), code=old)
    assert snapshot(folder) == before
    sync(joiner(second), first)
    assert sorted(first.owner.listed()) == ["Before", "Meanwhile"]


def test_a_rekey_that_is_cut_short_is_finished_by_the_next_round(first, joiner, folder, monkeypatch):
    one_file_each(first, folder, ["Before"])
    with monkeypatch.context() as patch:
        patch.setattr(folder_files.Folder, "mark", lambda *_: 1 / 0)
        first.owner.error("sync.rekey")
    sync(first)
    assert "Before" in published(first, folder)
    assert joiner().owner.listed() == ["Before"]


def test_leaving_keeps_the_memories_and_the_folder(first, second, joiner, folder):
    one_file_each(second, folder, ["One"])
    second.owner.write("Two")
    before = snapshot(folder)
    assert second.owner("sync.leave") == {"status": "left", "unpublished": 1}
    assert "no sync key" in second.owner.error("sync.now")
    assert (snapshot(folder), keys.names(str(second.folder))) == (before, [])
    sync(joiner(second), first)
    assert sorted(first.owner.listed()) == ["One", "Two"]


@pytest.mark.sqlite
def test_a_restored_database_merges_what_it_missed(hubs, first, folder, scratch):
    one_file_each(first, folder, ["Before"])
    first.hub.store.database.shared.copy_to(str(scratch / "backup.db"))
    one_file_each(first, folder, ["After"])
    first.close()
    shutil.copy(scratch / "backup.db", first.folder / "memory.db")
    restored = hubs(folder=first.folder)
    restored.owner.write("Since")
    done = sync(restored)
    assert (done["merged"], done["published"]) == (1, 1)
    assert sorted(restored.owner.listed()) == ["After", "Before", "Since"]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.sqlite
def test_a_broken_keyring_never_leads_to_a_new_key(ring, hubs, folder, fault, monkeypatch):
    hub = hubs()
    hub.owner("sync.init", folder=str(folder))
    pairing_code = invitation(hub)
    assert files_holding(hub.folder, pairing_code) == []
    hub.close()
    hub = hubs(folder=hub.folder)
    break_(ring, fault, monkeypatch)
    for operation in ("sync.init", "sync.now", "sync.rekey"):
        assert "Unlock the keyring" in hub.owner.error(operation)
    assert "keyring" in hub.owner("sync.status")["errors"][0]
    assert list(ring.held.values()) == [pairing_code]
    hub.owner("sync.join", folder=str(folder), code=pairing_code)
    assert hub.owner("sync.status")["key"] == "file"


def test_a_folder_that_hangs_holds_up_no_call(first, folder, monkeypatch):
    entered, released, listing = threading.Event(), threading.Event(), folder_files.Folder.list
    monkeypatch.setattr(
        folder_files.Folder, "list", lambda self: (entered.set(), released.wait(60), listing(self))[-1]
    )
    rounds.begin(first.hub)
    assert entered.wait(60)
    first.agent("cursor").write("Written meanwhile")
    assert first.owner("status")["memories"] == 1
    released.set()
    until(lambda: not any(thread.name == "sync" for thread in threading.enumerate()))
    assert "Written meanwhile" in published(first, folder)


@pytest.mark.parametrize("delete", ["forget", "erase"])
def test_a_deleted_record_of_each_type_stays_deleted_everywhere(first, second, joiner, delete):
    ids = [first.owner.write(f"A zeppelin, as {kind}", type=kind) for kind in (*TYPES, "checkpoint")]
    ids.append(first.owner("progress.add", kind="blocked", content="No zeppelin yet")["id"])
    older = first.export()
    sync(first, second)
    assert len(second.owner("get", ids=ids)["memories"]) == len(ids)
    first.owner(delete, ids=ids)
    sync(first, second)
    for hub in (first, second, joiner()):
        hub.merge(older)
        sync(hub)
        assert "No memory" in hub.agent("cursor").error("get", ids=ids)


def test_an_edit_that_returns_after_a_year_revives_nothing_and_is_reported(first, second, monkeypatch):
    id = first.owner.write("We use npm")
    sync(first, second)
    first.owner("forget", ids=[id])
    sync(first)
    true = time.time
    monkeypatch.setattr(time, "time", lambda: true() + 366 * times.DAY)
    second.owner("correct", id=id, content="We use pnpm")
    sync(first, second, first)
    for hub in (first, second):
        assert hub.owner.listed() == []
        [conflict] = hub.owner("conflicts")["conflicts"]
        assert conflict["versions"][0]["content"] == "We use pnpm"


def test_automatic_rounds_can_be_turned_off(first):
    first.configure("[sync]\nautomatic = false")
    first.owner.write("One")
    first.owner("sync.now", automatic=True)
    assert sync(first)["published"] == 1
