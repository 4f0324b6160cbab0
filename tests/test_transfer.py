"""Bundles and merging."""

import random

import pytest

from hub import bundle
from hub.errors import InvalidInput
from tests.machine import files_holding
from tests.secrets import aws_key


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
    assert "Ours were kept" in reply["notes"][0]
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


def test_export_does_not_replace_another_file_unasked(machine):
    file = machine.home / "notes.txt"
    file.write_text("Mine")
    assert "--yes" in machine.error("export", file, "--plain")
    assert file.read_text() == "Mine"
