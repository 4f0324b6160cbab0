"""Secrets in the keyring or a file, with keyrings that work and keyrings that do not."""

import os

import pytest

from hub.errors import InvalidInput, Unavailable
from hub.home import keys
from tests.support.keyrings import FAULTS, break_
from tests.support.machine import files_holding, until


@pytest.fixture
def folder(scratch):
    return str(scratch / "data")


def fresh():
    return os.urandom(16).hex()


def test_a_working_keyring_holds_each_folders_secret_and_no_file_does(ring, folder, scratch):
    made, other = keys.put(folder, "sync", fresh()), keys.put(str(scratch / "other"), "sync", fresh())
    assert (made.notice, keys.where(folder, "sync")) == ("", "keyring")
    assert keys.get(folder, "sync") == made.value != other.value
    assert files_holding(scratch, made.value) == []
    keys.put(folder, "sync", "replaced")
    assert set(ring.held.values()) == {"replaced", other.value}
    assert keys.remove(folder, "sync") == ""
    assert (keys.get(folder, "sync"), list(ring.held.values())) == (None, [other.value])


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_keyring_gives_a_private_file_and_says_so(ring, folder, fault, monkeypatch):
    break_(ring, fault, monkeypatch)
    made = keys.put(folder, "sync", fresh())
    path = os.path.join(folder, "keys", "sync.json")
    assert path in made.notice
    assert made.value not in made.notice
    assert os.name != "posix" or os.stat(path).st_mode & 0o777 == 0o600
    ring.fault = None
    assert keys.get(folder, "sync") == made.value


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_keyring_is_never_taken_for_an_empty_one(ring, folder, fault, monkeypatch):
    made = keys.put(folder, "sync", fresh())
    break_(ring, fault, monkeypatch)
    with pytest.raises(Unavailable, match="Unlock the keyring"):
        keys.get(folder, "sync")
    break_(ring, None, monkeypatch)
    assert keys.get(folder, "sync") == made.value


def test_a_write_that_lands_late_replaces_nothing(ring, folder, monkeypatch):
    break_(ring, "hangs", monkeypatch)
    keys.put(folder, "sync", "first")
    break_(ring, None, monkeypatch)
    keys.put(folder, "sync", "second")
    ring.released.set()
    until(lambda: "first" in ring.held.values())
    assert keys.get(folder, "sync") == "second"


def test_a_damaged_record_is_not_a_missing_one(ring, folder, scratch):
    keys.put(folder, "sync", fresh())
    (scratch / "data" / "keys" / "sync.json").write_text("")
    with pytest.raises(Unavailable, match="damaged"):
        keys.get(folder, "sync")


def test_a_wrong_timeout_is_named(ring, folder, monkeypatch):
    monkeypatch.setenv("HUB_KEYRING_TIMEOUT", "soon")
    with pytest.raises(InvalidInput, match="HUB_KEYRING_TIMEOUT"):
        keys.put(folder, "sync", fresh())


@pytest.mark.parametrize(("system", "seconds"), [("darwin", 60), ("linux", 5)])
def test_the_keychains_password_dialog_is_waited_for(ring, folder, monkeypatch, system, seconds):
    ring.fault = "hangs"
    with monkeypatch.context() as patch:
        patch.setattr(keys.sys, "platform", system)
        patch.setattr(keys.threading.Thread, "join", lambda *_: None)
        notice = keys.put(folder, "sync", fresh()).notice
    assert f"did not answer in {seconds} s" in notice
