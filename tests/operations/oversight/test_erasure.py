"""Secrets stay off the disk, and what is erased leaves it."""

import os

import pytest

from hub.operations import upkeep
from hub.operations.oversight import erasure
from tests.support.machine import files_holding, repository
from tests.support.secrets import aws_key, github_token, own_rule, word


def test_secrets_in_common_places_reach_no_file_and_no_export(hub):
    key, token, password, block = aws_key(), github_token(), word(), os.urandom(32).hex()
    fence = "-----{} RSA " + "PRIVATE KEY-----"
    for text in (
        f"For the deploy run export AWS_ACCESS_KEY_ID={key}",
        f"The deploy uses postgres://app:{password}@db.internal/shop",
        f"The deploy key:\n{fence.format('BEGIN')}\n{block}\n{fence.format('END')}",
        f"My deploy token is {token} for now",
    ):
        assert "Redacted before saving" in hub.agent("cursor").tool("memory_write", content=text)
    assert len(hub.owner.found("deploy")) == 4
    for secret in (key, token, password, block):
        assert files_holding(hub.folder, secret) == []
        assert secret.encode() not in hub.export()


def test_a_kind_can_be_refused_or_allowed(hub):
    hub.configure('[scrub.actions]\nsecret = "refuse"\nemail = "allow"')
    key = aws_key()
    assert key not in hub.agent("cursor").error("remember", content=f"The key is {key}")
    hub.agent("cursor").write("Write to ada@example.org")
    assert hub.owner.listed() == ["Write to ada@example.org"]
    assert files_holding(hub.folder, key) == []


def test_erase_leaves_nothing_in_the_data_folder_of_a_running_hub(machines):
    machine = machines(model=True)
    words = [word() for _ in range(5)]
    machine.run("start")
    id = machine.json("remember", f"First {words[0]}", "--tag", words[1])["id"]
    machine.run("remember", "A bystander")
    machine.run("correct", id, f"Second {words[2]}")
    machine.run("permissions", "set", "intern", "propose")
    machine.stdio("intern").text("memory_correct", id=id, content=f"Third {words[3]}")
    assert machine.contents("recall", words[2])[0] == f"Second {words[2]}"
    machine.run("forget", id, "--reason", words[4])
    assert "--yes" in machine.error("erase", id)
    assert all(files_holding(machine.data, one) for one in words)

    reply = machine.run("erase", id, "--yes")

    assert "earlier exports" in reply
    assert "rotate the credential" in reply
    assert [files_holding(machine.data, one) for one in words] == [[]] * 5
    assert machine.contents("recall", "bystander") == ["A bystander"]
    assert machine.json("log", "--action", "erased")["events"][0]["ids"] == [id]
    assert "No memory" in machine.error("restore", id)


@pytest.mark.sqlite
def test_erase_removes_vectors_and_backups_too(hybrid):
    secret = word()
    id = hybrid.owner.write(f"The {secret} plan")
    database = hybrid.hub.store.database
    with database.shared.read() as connection:
        vector = connection.exec_driver_sql("SELECT vector FROM passages").scalar()
    (hybrid.folder / "backups").mkdir(exist_ok=True)
    database.shared.copy_to(str(hybrid.folder / "backups" / "before-migration-0001-memory.db"))
    hybrid.owner("erase", ids=[id])
    assert files_holding(hybrid.folder, secret) == []
    assert not any(vector[:64] in path.read_bytes() for path in hybrid.folder.rglob("*.db*"))


def test_an_open_reader_makes_an_erasure_pending_until_it_is_retried(hub):
    secret = word()
    id = hub.owner.write(f"The {secret} plan")
    with hub.hub.store.database.shared.read() as connection:
        connection.exec_driver_sql("SELECT count(*) FROM entries").scalar()
        assert hub.owner("erase", ids=[id])["status"] == "pending"
        assert "erasure is pending" in " ".join(hub.owner("status")["notes"])
    upkeep.run_due(hub.hub)
    assert files_holding(hub.folder, secret) == []


def test_an_erasure_blanks_what_arrives_later_and_is_confirmed_before_import(hubs):
    first, second = hubs(), hubs()
    secret = word()
    id = first.owner.write(f"The {secret} plan")
    second.merge(first.export())
    second.owner("correct", id=id, content=f"The {secret} plan, edited offline")
    first.owner("erase", ids=[id])
    first.merge(second.export())
    assert files_holding(first.folder, secret) == []
    assert second.merge(first.export())["status"] == "preview"
    assert second.merge(first.export(), erase=True)["erased"] == 1
    assert files_holding(second.folder, secret) == []


def test_erase_matching_searches_all_history(machine):
    secret = word()
    machine.run("correct", machine.json("remember", f"It was {secret}")["id"], "It is gone from the text")
    machine.run("remember", "A bystander")
    assert len(machine.json("erase", "--matching", "--yes", input=secret.upper())["ids"]) == 1
    assert files_holding(machine.data, secret) == []
    assert machine.contents("list") == ["A bystander"]


@pytest.mark.parametrize("level", ["read-write", "propose"])
def test_a_new_rule_masks_at_once_and_the_rescan_removes(hub, level):
    marker = word()
    id = hub.agent("claude-code").write(f"Open the door with {marker}", tags=["office"])
    hub.grant("cursor", level)
    hub.agent("cursor")("correct", id=id, content=f"Open the side door with {marker}")
    own_rule(hub, "zq[a-z]{15}", word())
    assert hub.agent("codex").found("door")[0].endswith("door with [REDACTED:badge]")
    assert marker not in hub.agent("codex").tool("memory_get", ids=[id], history=True)
    assert hub.owner("scrub", dry_run=True)["findings"][0]["kinds"] == {"badge": 2}
    assert files_holding(hub.folder, marker)

    [finding] = hub.owner("scrub")["findings"]

    assert files_holding(hub.folder, marker) == []
    hub.owner("review.accept", all=True)
    memory = hub.owner.get(finding["new_id"], history=True)
    assert (memory["content"], memory["tags"]) == ("Open the side door with [REDACTED:badge]", ["office"])
    assert [event["agent"] for event in memory["history"]] == ["claude-code", "cursor"]
    assert hub.owner("scrub")["status"] == "unchanged"


@pytest.mark.parametrize("common", ["source", "stated", "general", "shop", "main"])
def test_erase_matching_ignores_the_hubs_own_fields(hub, scratch, common):
    hub.as_owner(repository(scratch / "shop")).write("An unrelated note")
    assert hub.owner("erase", matching=common)["status"] == "unchanged"
    assert hub.owner.listed() == ["An unrelated note"]


def test_erase_matching_clears_a_rejected_proposal_from_the_journal(hub):
    hub.grant("intern", "propose")
    hub.agent("intern").write(secret := word())
    hub.owner("review.reject", all=True)
    hub.owner("erase", matching=secret)
    assert files_holding(hub.folder, secret) == []


def test_a_scrub_rule_that_matches_a_projects_name_leaves_its_rules_in_force(hub, scratch):
    shop = repository(scratch / "shop", "https://example.org/acme/shop")
    owner = hub.as_owner(shop)
    owner.write("Before")
    hub.grant("cursor", "none", project="shop")
    own_rule(hub, "shop", "shop")
    owner.write("After")
    owner("scrub")
    assert owner.listed() == ["After", "Before"]
    assert hub.agent("cursor", shop).listed(project="all") == []


def test_json_inside_a_string_is_checked_like_any_other(hub):
    agent = hub.agent("cursor")
    assert "`data` is nested" in agent.error(
        "remember", content="x", data='{"a":' + "[" * 198 + "]" * 198 + "}"
    )
    id = agent.write("y", tags='["\\ud83d"]', data='{"password": "hunter2xyz9"}')
    assert "hunter2" not in str(agent.get(id))


def test_erase_follows_a_memory_through_a_rescan(hub):
    marker, summary = word(), word()[::-1]
    id = hub.owner.write(f"Ada's badge is {marker}", entity="Ada")
    hub.owner("briefing.save", entity="Ada", summary=summary)
    own_rule(hub, "zq[a-z]{15}", word())
    hub.owner("scrub")
    assert files_holding(hub.folder, summary) == []
    hub.owner("erase", ids=[id])
    assert hub.owner.listed() == []


@pytest.mark.sqlite
def test_an_erasure_that_dies_after_removing_a_proposal_is_finished(hub, monkeypatch):
    hub.grant("intern", "propose")
    id = hub.agent("intern").write("The door code is zqxjvkwpfh")
    monkeypatch.setattr(erasure, "purge", None)
    hub.owner.error("erase", ids=[id])
    assert files_holding(hub.folder, "zqxjvkwpfh")
    assert hub.hub.store.purge()
    assert files_holding(hub.folder, "zqxjvkwpfh") == []


def test_sealed_text_that_trips_this_hubs_rules_is_held_from_agents(hubs):
    first, second = hubs(), hubs()
    first.configure('[scrub.actions]\nemail = "allow"')
    first.owner.write("Write to ada@example.org")
    reply = second.owner(
        "import", bundle=first.owner("export", passphrase="word")["bundle"], passphrase="word"
    )
    assert "hub scrub" in " ".join(reply["notes"])
    assert second.agent("cursor").listed() == []
    second.configure('[scrub.actions]\nemail = "allow"')
    second.owner("scrub")
    assert second.agent("cursor").listed() == ["Write to ada@example.org"]
