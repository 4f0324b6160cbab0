import sys
import time

import pytest

from hub.git import inspect
from hub.render.documents import RENDERERS
from tests.support.machine import git, repository

CODE = "".join(f"line {number}\n" for number in range(30))


def commit(folder, subject, **files):
    for name, text in files.items():
        (folder / f"{name}.py").write_bytes(text.encode())
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", subject)
    return git(folder, "rev-parse", "HEAD")


def changes(session, **more):
    found = [one for one in session("list", **more)["memories"] if "retries" in one["content"]]
    assert found
    return [change for one in found for change in one.get("changed_files", [])]


def why(session, file, **more):
    return {one["content"]: one["relation"]["how"] for one in session("why", file=file, **more)["memories"]}


@pytest.fixture
def shop(scratch):
    folder = repository(scratch / "shop", "https://example.org/a/shop")
    commit(folder, "Add payments", pay=CODE)
    commit(folder, "Add the cart", cart="cart")
    return folder


@pytest.fixture
def agent(hub, shop):
    return hub.agent("cursor", shop)


def test_recall_says_what_became_of_a_file(hub, shop, agent):
    agent.write("Payment retries are capped", files=["pay.py", "cart.py", "planned.py"])
    (shop / "pay.py").write_bytes(CODE.replace("\n", "\r\n").encode())
    assert changes(agent) == []
    (shop / "pay.py").write_text(CODE + "more")
    assert changes(agent) == changes(hub.owner) == [{"file": "pay.py", "state": "changed"}]
    commit(shop, "Extend payments")
    assert changes(agent) == [{"file": "pay.py", "state": "changed"}]
    (shop / "pay.py").rename(shop / "billing.py")
    assert changes(agent) == [{"file": "pay.py", "state": "renamed", "to": "billing.py"}]
    commit(shop, "Rename")
    git(shop, "mv", "billing.py", "charges.py")
    assert changes(agent) == [{"file": "pay.py", "state": "renamed", "to": "charges.py"}]
    commit(shop, "Rename again")
    (shop / "charges.py").unlink()
    assert changes(agent) == [{"file": "pay.py", "state": "gone"}]


def test_committing_the_work_that_a_memory_describes_is_no_change(shop, agent):
    (shop / "pay.py").write_text("retries")
    (shop / "new.py").write_text("new")
    (shop / "cart.py").unlink()
    agent.write("Payment retries are capped", files=["pay.py", "new.py", "cart.py"])
    commit(shop, "Cap retries")
    assert changes(agent) == []


@pytest.mark.parametrize("name", ["password.py", "auth/api_key", "auth/token"])
def test_a_fingerprint_is_not_taken_for_a_secret(shop, agent, name):
    (shop / "auth").mkdir()
    (shop / name).write_text("one")
    assert "redacted" not in agent("remember", content="Login retries are capped", files=[name])
    (shop / name).write_text("two")
    assert changes(agent) == [{"file": name, "state": "changed"}]


def test_a_memory_from_another_machine_is_compared_with_its_commit(hub, shop, agent):
    hub.grant("far", "read-write")
    far = hub.agent("far", auth="token", checkout=inspect(str(shop)))
    far.write("Payment retries are capped", files=["pay.py", "cart.py"])
    assert changes(agent) == []
    commit(shop, "Extend", pay="more")
    assert changes(agent) == [{"file": "pay.py", "state": "changed"}]
    assert changes(far) == []
    assert why(far, "pay.py") == {"Payment retries are capped": "file"}
    assert "out of reach" in far("why", file="pay.py")["notes"][0]


def test_a_folder_without_git_has_anchors_too(hub, scratch):
    (scratch / "notes").mkdir()
    (scratch / "notes/a.py").write_text("one")
    agent = hub.agent("cursor", scratch / "notes")
    agent.write("Payment retries are capped", files=["a.py"])
    (scratch / "notes/a.py").write_text("two")
    assert changes(agent) == [{"file": "a.py", "state": "changed"}]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and any file name")
def test_anchors_tell_nothing_of_files_outside_the_project(hub, scratch, shop, agent):
    other = repository(scratch / "other")
    commit(other, "Plan the zeppelin", plan="one")
    (shop / "link.py").symlink_to(other / "plan.py")
    (shop / ".env").write_text("one")
    agent.write("Few retries", files=[str(other / "plan.py"), "../other/plan.py", "link.py", ".env"])
    agent.write("Many retries", files=["plan.py"], project=str(other))
    commit(other, "Change the zeppelin", plan="two")
    (shop / ".env").write_text("two")
    assert changes(agent) == changes(agent, project=str(other)) == []
    assert b"anchors" not in hub.export()
    assert why(agent, "plan.py", project=str(other)) == {"Many retries": "file"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs any file name")
@pytest.mark.parametrize("name", ["--output=made", ":(glob)*", "*", "a\tb é"])
def test_a_file_name_is_only_a_name_to_git(shop, agent, name):
    agent.write("The cart is small")
    assert why(agent, name) == {}
    (shop / name).write_text(CODE[::-1])
    commit(shop, ":100644 odd\tsubject")
    agent.write("Payment retries are capped", files=[name])
    (shop / name).rename(shop / "plain.py")
    commit(shop, "Rename")
    assert changes(agent) == [{"file": name, "state": "renamed", "to": "plain.py"}]
    assert why(agent, "plain.py") == {"Payment retries are capped": "earlier_name"}
    assert not (shop / "made").exists()


def test_why_follows_renames_and_commits(hub, shop, agent, monkeypatch):
    agent.write("Written while another file was being worked on")
    agent.write("Amounts are in cents", files=["pay.py"])
    agent.write("Only about the cart", files=["cart.py"])
    hub.agent("other", shop).write("Private", files=["pay.py"], private=True)
    (shop / "cart.py").write_text("totals")
    agent.write("The cart now rounds totals", files=["cart.py"])
    rounding = commit(shop, "Round totals", pay=CODE + "round")
    agent.write("Rounding fixed the audit", type="outcome")
    agent.write("I like tabs", type="preference")
    with monkeypatch.context() as later:
        tomorrow = time.time() + 86400
        later.setattr(time, "time", lambda: tomorrow)
        agent.write("Written a day after the commit")
    git(shop, "mv", "pay.py", "billing.py")
    commit(shop, "Rename")
    commit(shop, "Nothing")
    agent.write(f"Never revert {rounding[:9]}")
    agent.write("Billing is idempotent", files=["billing.py"])
    assert list(why(agent, "billing.py").items()) == [
        ("Billing is idempotent", "file"),
        ("Amounts are in cents", "earlier_name"),
        (f"Never revert {rounding[:9]}", "commit"),
        ("The cart now rounds totals", "same_commit"),
        ("Rounding fixed the audit", "after_commit"),
    ]
    assert why(agent, "pay.py").keys() == why(agent, "billing.py").keys()
    text = RENDERERS["why"](agent("why", file=str(shop / "billing.py"), limit=4))
    assert text.startswith("5 memories about billing.py (also called pay.py):")
    assert f"{rounding[:8]} (Round totals)" in text
    assert text.endswith("1 more: raise the limit.")


def test_a_copy_does_not_inherit_memories(shop, agent):
    agent.write("Amounts are in cents", files=["pay.py"])
    commit(shop, "Copy", refund=CODE)
    assert why(agent, "refund.py") == {}
