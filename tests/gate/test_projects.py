"""A project keeps its identity across worktrees, moves and clones, and none is invented."""

import pytest

from hub.git import normalise_remote
from tests.support.machine import files_holding, git, repository


@pytest.mark.parametrize(
    "url",
    [
        "git@Example.org:acme/shop.git",
        "https://example.org/Acme/shop/",
        "ssh://git@example.org:2222/acme/shop.git",
        "https://user:word@example.org/acme/shop.git",
    ],
)
def test_a_remote_is_the_same_however_it_is_spelt(url):
    assert normalise_remote(url).casefold() == "example.org/acme/shop"


@pytest.mark.parametrize("kind", ["remotes", "histories", "plain"])
def test_two_folders_with_one_name_are_two_projects(hub, scratch, kind):
    folders = [scratch / side / "service" for side in "ab"]
    for folder in folders:
        folder.mkdir(parents=True)
        if kind != "plain":
            repository(folder, kind == "remotes" and f"https://example.org/{folder.parent.name}/service")
        hub.agent("cursor", folder).write(f"Belongs to {folder.parent.name}")
    assert [hub.agent("codex", folder).listed() for folder in folders] == [["Belongs to a"], ["Belongs to b"]]
    assert "More than one `project`" in hub.owner.error("list", project="service")
    assert hub.agent("codex", folders[1]).listed(project="service") == ["Belongs to b"]


def test_repositories_from_one_template_are_two_projects(hub, scratch):
    first = repository(scratch / "first", "https://example.org/acme/first")
    git(scratch, "clone", "-q", str(first), "second")
    git(scratch / "second", "remote", "set-url", "origin", "https://example.org/acme/second")
    hub.agent("cursor", first).write("Only in the first")
    assert hub.agent("cursor", scratch / "second").listed() == []


def test_a_worktree_is_its_main_checkouts_project(hub, scratch):
    main = repository(scratch / "shop")
    (main / "src").mkdir()
    git(main, "worktree", "add", "-q", "-b", "feature", str(scratch / "tree"))
    id = hub.agent("cursor", scratch / "tree").write(
        "Saved in a worktree", files=[str(scratch / "tree" / "a.py")]
    )
    git(main, "worktree", "remove", str(scratch / "tree"))
    assert hub.agent("codex", main / "src").found("worktree") == ["Saved in a worktree"]
    memory = hub.owner.get(id)
    assert (memory["project"], memory["branch"], memory["files"]) == ("shop", "feature", ["a.py"])


def test_a_project_survives_git_init_a_move_and_new_remotes(hub, scratch):
    folder = scratch / "draft"
    folder.mkdir()
    hub.agent("cursor", folder).write("0")
    hub.agent("cursor", repository(folder)).write("1")
    folder = folder.rename(scratch / "moved")
    hub.agent("cursor", folder).write("2")
    git(folder, "remote", "add", "origin", "https://example.org/me/shop")
    hub.agent("cursor", folder).write("3")
    git(folder, "remote", "set-url", "origin", "git@example.org:acme/shop.git")
    hub.agent("cursor", folder).write("4")
    clone = repository(scratch / "clone", "https://example.org/acme/shop")
    assert hub.agent("codex", clone).listed(sort="oldest") == list("01234")


def test_a_name_in_git_config_splits_a_project(hub, scratch):
    one, other = (repository(scratch / name, "https://example.org/acme/shop") for name in ("one", "other"))
    hub.agent("cursor", one).write("In the shop")
    git(other, "config", "hub.project", "experiment")
    assert hub.agent("cursor", other)("remember", content="Apart")["project"] == "experiment"
    assert hub.agent("cursor", one).listed() == ["In the shop"]


def test_no_project_is_invented_and_the_reply_names_the_scope(hub, scratch):
    for folder in ("/", scratch / "home", ""):
        reply = hub.agent("claude-desktop", folder)("remember", content=f"Saved from '{folder}'")
        assert (reply["project"], reply["scope"]) == (None, "global memory")
    agent = hub.agent("claude-desktop", "/")
    assert [agent("remember", content=name, project=name)["scope"] for name in "ab"] == [
        "project a",
        "project b",
    ]
    assert agent("list")["scope"] == "all projects"
    assert len(agent.listed()) == 5
    assert agent.listed(project="a", type="fact", limit=1) == ["a"]


def test_notes_filed_under_a_name_meet_the_folder_of_that_name(hub, scratch):
    hub.agent("claude-desktop").write("From a chat", project="Shop")
    editor = hub.agent("cursor", repository(scratch / "a" / "shop"))
    editor.write("From the editor")
    assert (
        editor.listed()
        == hub.agent("claude-desktop").listed(project="shop")
        == ["From the editor", "From a chat"]
    )
    assert hub.agent("cursor", repository(scratch / "b" / "shop")).listed() == []


def test_credentials_in_a_remote_are_not_stored(hub, scratch):
    hub.agent("cursor", repository(scratch / "shop", "https://me:plainword@example.org/acme/shop")).write(
        "A note"
    )
    assert files_holding(hub.folder, "plainword") == []


def test_a_token_holder_cannot_make_the_hub_look_at_a_folder(hub, scratch):
    hub.grant("remote", "read-write")
    folder = repository(scratch / "checkout", "https://example.org/acme/faraway")
    reply = hub.agent("remote", auth="token")("remember", content="A note", project=str(folder))
    assert reply["project"] == "checkout"
    assert files_holding(hub.folder, "faraway") == []
