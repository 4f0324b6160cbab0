"""The operations that only the dashboard uses."""

from tests.support.machine import repository


def test_a_bulk_action_changes_all_or_none_and_is_undone(hub):
    ids = [hub.owner.write(text) for text in ("Oak is hard", "Pine is soft")]
    assert hub.owner.error("bulk", action="forget", ids=[*ids, "f" * 32])
    assert len(hub.owner.listed()) == 2
    batch = hub.owner("bulk", action="archive", ids=ids)["undo"]
    assert hub.owner.listed() == []
    assert hub.owner("bulk", action="archive", ids=ids)["undo"] is None
    hub.owner("revert", undo=batch)
    assert len(hub.owner.listed()) == 2


def test_each_bulk_action_has_an_undo(hub):
    def state(id):
        memory = hub.owner.get(id)
        return [memory.get(name) for name in ("confidence", "flagged", "permanence", "forgotten")]

    first = {"unpin": "pin", "restore": "forget"}
    for action in ("confirm", "flag", "pin", "unpin", "archive", "forget", "restore"):
        id = hub.agent("cursor").write(f"A note to {action}")
        if action in first:
            hub.owner(first[action], ids=[id])
        before = state(id)
        batch = hub.owner("bulk", action=action, ids=[id])["undo"]
        assert state(id) != before, action
        hub.owner("revert", undo=batch)
        assert state(id) == before, action


def test_viewing_as_an_agent_gives_its_own_replies_and_cannot_write(hub):
    hidden = hub.owner.write("Refunds take a week", project="billing")
    hub.agent("codex").write("My own note", private=True)
    hub.owner.write("We use pnpm")
    hub.grant("cursor", "none", project="billing")
    seen = hub.owner("view_as", agent="cursor", arguments={"project": "billing"})["memories"]
    assert (
        [one["content"] for one in seen] == hub.agent("cursor").listed(project="billing") == ["We use pnpm"]
    )
    refusal = hub.owner.error("view_as", agent="cursor", operation="get", arguments={"ids": [hidden]})
    assert refusal == hub.agent("cursor").error("get", ids=[hidden])
    assert "operation" in hub.owner.error("view_as", agent="cursor", operation="remember")


def test_each_cell_of_the_grid_agrees_with_explain(hub):
    hub.agent("cursor").write("Refunds take a week", project="billing", domain="money")
    hub.owner("token.create", agent="bot")
    hub.grant("*", "read-only", domain="money")
    hub.grant("cursor", "propose", project="billing")
    for view in ({"by": "project", "domain": "money"}, {"by": "domain", "project": "billing"}):
        grid = hub.owner("permissions.grid", **view)
        assert [row["agent"] for row in grid["rows"]] == ["*", "bot", "cursor"]
        for row in grid["rows"][1:]:
            for column, cell in zip(grid["columns"][1:], row["cells"][1:], strict=True):
                where = {name: column[name] for name in ("project", "domain")}
                verdict = hub.owner("permissions.explain", agent=row["agent"], **where)
                assert (cell["level"], cell["reason"]) == (verdict["level"], verdict["reason"])


def test_a_rule_set_through_a_columns_key_closes_that_project(hub, scratch):
    (scratch / "plain").mkdir()
    cursor, remote = hub.agent("cursor"), "git@example.org:acme/shop.git"
    cursor.write("By name", project="Billing")
    for folder in (repository(scratch / "local"), repository(scratch / "shop", remote), scratch / "plain"):
        hub.agent("cursor", folder).write(f"In {folder.name}")
    for left, project in zip((3, 2, 1, 0), hub.owner("overview")["projects"][1:], strict=True):
        assert len(hub.owner.listed(project=project["key"])) == 1, project
        hub.grant("cursor", "none", project=project["key"])
        assert len(cursor.listed(project="all")) == left, project
    closed, unknown = (cursor("list", project=f"name:{name}")["scope"] for name in ("billing", "nothing"))
    assert closed == unknown.replace("nothing", "billing")
