"""Whatever happens to a folder or to git, the rules of the project that it was still hold."""

import os
import shutil
from dataclasses import replace

import pytest

from hub import git as reader
from tests.support.hooks import captured, prompt, send
from tests.support.machine import git, repository
from tests.support.syncing import files, sync

SHOP = "git@example.org:acme/shop.git"
posix = pytest.mark.skipif(os.name != "posix", reason="needs scripts")


def restart():
    for cache in (reader._git_folders, reader._read, reader._root_commit):
        cache.cache_clear()


@pytest.fixture
def break_git(scratch):
    """Takes git off the PATH, or puts a script in its place. What it returns mends git."""
    with pytest.MonkeyPatch.context() as patch:

        def run(script=None):
            (scratch / "bin").mkdir(exist_ok=True)
            if script:
                (scratch / "bin/git").write_text(f"#!/bin/sh\n{script}\n")
                (scratch / "bin/git").chmod(0o755)
            patch.setenv("PATH", str(scratch / "bin"))
            restart()
            return patch.undo

        yield run


def doubts(reply):
    return " ".join(note for note in reply.get("notes", ()) if "folder" in note)


def guarded(hub, work):
    owner = hub.as_owner(work)
    owner.write("The first note")
    owner("permissions.set", agent="cursor", level="none", project=".")
    owner("sync.exclude", project=".")
    return work


def clone(source, target, remote):
    git(source, "clone", "-q", str(source), str(target))
    git(target, "remote", "set-url", "origin", remote)
    return target


def rewrite(work):
    git(work, "commit", "-q", "--amend", "--allow-empty", "-m", "Another start")
    return work


def move_and_rename(work):
    moved = work.rename(work.with_name("store"))
    git(moved, "remote", "set-url", "origin", "git@example.org:acme/store.git")
    return moved


def drop_history(work):
    (work / ".git").rename(work.with_name("history"))
    return work


def carry_away(work):
    """A move to another disk keeps no inode."""
    copy = clone(work, work.with_name("store"), "git@example.org:acme/store.git")
    work.rename(work.with_name("deleted"))
    return copy


def start_again(work):
    return repository(drop_history(work))


def assert_holds(hub, shared, work, refusal="Permission denied"):
    assert refusal in hub.agent("cursor", work).error("remember", content="Slipped through")
    assert hub.agent("cursor", work).listed() == []
    if refusal == "Permission denied":
        assert hub.agent("codex", work)("remember", content="The second note")["project"] == "shop"
        assert hub.agent("codex", work).listed() == ["The second note", "The first note"]
    assert len(hub.owner("projects")["projects"]) == 1
    assert (sync(hub)["published"], files(shared)) == (0, set())


@pytest.mark.parametrize(
    ("remote", "change"),
    [
        (None, rewrite),
        (None, lambda work: rewrite(work.rename(work.with_name("moved")))),
        (SHOP, move_and_rename),
        (SHOP, drop_history),
        (SHOP, lambda work: clone(work, work.with_name("other"), "git@work:acme/shop.git")),
        (SHOP, lambda work: clone(work, work.with_name("other"), "git@example.org-work:acme/shop.git")),
        ("git@work:acme/shop.git", lambda work: clone(work, work.with_name("other"), SHOP)),
    ],
)
def test_a_changed_checkout_is_the_same_project(first, folder, scratch, remote, change):
    work = change(guarded(first, repository(scratch / "shop", remote)))
    restart()
    assert_holds(first, folder, work)


@posix
@pytest.mark.parametrize(
    "script", [None, "echo 'fatal: dubious ownership' >&2; exit 128", "exit 1", "exit 0"]
)
def test_a_known_folder_keeps_its_project_while_git_fails(first, folder, scratch, break_git, script):
    work = guarded(first, repository(scratch / "shop", SHOP))
    (work / "src").mkdir()
    mend = break_git(script)
    assert_holds(first, folder, work / "src")
    assert "as last seen, since git" in first.agent("codex", work)("list")["notes"][0]
    assert "which files git ignores" in first.as_owner(work).error("documents.index", path=".")
    mend()
    assert "notes" not in first.agent("codex", work)("list")


def test_an_unknown_clone_saves_nothing_while_git_fails(first, folder, scratch, break_git):
    other = clone(guarded(first, repository(scratch / "shop", SHOP)), scratch / "other", SHOP)
    mend = break_git()
    assert_holds(first, folder, other, "git could not be run")
    mend()
    assert_holds(first, folder, other)


def test_with_no_rules_to_escape_a_write_without_git_is_saved_and_stays(hub, scratch, break_git):
    hub.agent("cursor", repository(scratch / "blog")).write("Elsewhere")
    agent = hub.agent("cursor", repository(scratch / "shop", SHOP))
    mend = break_git()
    assert "git could not be run" in doubts(agent("remember", content="Without git"))
    mend()
    agent.write("With git")
    assert hub.agent("codex", repository(scratch / "other", SHOP)).listed() == ["With git", "Without git"]


def test_a_guess_made_without_git_joins_no_projects(hub, scratch, break_git):
    work = repository(scratch / "work", SHOP)
    hub.agent("cursor", work).write("In the shop")
    work.rename(scratch / "elsewhere")
    agent = hub.agent("cursor", repository(work, "https://example.org/acme/blog"))
    mend = break_git()
    agent.write("Guessed")
    mend()
    assert agent("remember", content="In the blog")["project"] == "blog"


@pytest.mark.parametrize("was_seen", [True, False])
def test_a_removed_worktree_does_not_fall_to_global_memory(first, folder, scratch, was_seen):
    work, tree = guarded(first, repository(scratch / "shop", SHOP)), scratch / "tree"
    git(work, "worktree", "add", "-q", "-b", "feature", str(tree))
    if was_seen:
        first.agent("cursor", tree).listed()
    git(work, "worktree", "remove", str(tree))
    assert_holds(first, folder, tree, "Permission denied" if was_seen else "no longer exists")
    assert first.owner("projects")["projects"][0]["folders"] == [str(work)]


def test_a_lost_folder_reads_no_other_project(hub, scratch):
    hub.agent("cursor", repository(scratch / "shop")).write("In the shop")
    agent = hub.agent("cursor", scratch / "gone")
    assert agent.listed() == []
    assert "no longer exists" in agent.error("remember", content="Lost")
    assert agent("remember", content="Named", project="shop")["project"] == "shop"


@pytest.mark.parametrize("change", [carry_away, start_again])
@pytest.mark.parametrize("answer", ["example.org/acme/shop", "."])
def test_the_owner_settles_what_is_only_likely(first, folder, scratch, change, answer):
    work = change(guarded(first, repository(scratch / "shop", SHOP)))
    assert_holds(first, folder, work, "hub project link")
    assert "acme/shop" not in first.agent("cursor", work).error("remember", content="Slipped through")
    assert "link example.org/acme/shop" in first.agent("codex", work).error("remember", content="Waits")
    assert first.as_owner(work)("projects.link", project=answer)["status"] == "linked"
    if answer == ".":
        assert not doubts(first.agent("cursor", work)("remember", content="Apart"))
        assert first.agent("codex", work).listed() == ["Apart"]
    else:
        assert_holds(first, folder, work)


@pytest.mark.parametrize("guard", ["rule", "sync", "capture"])
def test_each_kind_of_rule_holds_back_a_moved_plain_folder(hub, scratch, guard):
    work = scratch / "diary"
    work.mkdir()
    hub.agent("cursor", work).write("The first note")
    if guard == "rule":
        hub.grant("codex", "none", project="diary")
    else:
        hub.configure({"sync": "[sync]\nkeep_out", "capture": "[capture]\nexclude"}[guard] + ' = ["diary"]')
    moved = work.rename(scratch / "journal")
    assert "hub project link" in hub.agent("cursor", moved).error("remember", content="The second note")


def test_copies_of_a_template_stay_apart_from_a_guarded_one(hub, scratch):
    work = guarded(hub, repository(scratch / "shop", SHOP))
    for name in ("blog", "wiki"):
        copy = shutil.copytree(work, scratch / name)
        git(copy, "remote", "set-url", "origin", f"git@example.org:acme/{name}.git")
        assert not doubts(hub.agent("cursor", copy)("remember", content=name))
        assert hub.agent("codex", copy).listed() == [name]


@pytest.mark.parametrize("path", ["shop", "blog"])
def test_a_copy_of_a_template_is_not_the_deleted_copy_before_it(hub, scratch, path):
    template = repository(scratch / "template", "git@example.org:acme/template.git")
    for name, where in (("shop", "shop"), ("blog", path)):
        copy = shutil.copytree(template, scratch / where)
        git(copy, "remote", "set-url", "origin", f"git@example.org:acme/{name}.git")
        hub.agent("cursor", copy).write(name)
        assert hub.agent("codex", copy).listed() == [name]
        copy.rename(scratch / f"deleted-{name}")


def test_a_git_folder_with_an_old_inode_and_old_times_has_a_new_mark(scratch):
    description = repository(scratch / "shop") / ".git/description"
    before = reader.inspect(str(scratch / "shop")).mark
    os.replace(shutil.copy2(description, scratch / "copy"), description)
    restart()
    assert reader.inspect(str(scratch / "shop")).mark not in ("", before)


def test_nothing_is_captured_where_a_guarded_project_is_in_doubt(hub, scratch):
    work = carry_away(guarded(hub, repository(scratch / "shop", SHOP)))
    send(hub, "claude-code", prompt(work, "In doubt"))
    hub.as_owner(work)("projects.link", project=".")
    send(hub, "claude-code", prompt(work, "Settled"))
    assert [one["text"] for one in captured(hub)] == ["Settled"]


@pytest.mark.parametrize("was_seen", [True, False])
def test_a_worktree_of_an_excluded_folder_is_not_captured_without_git(hub, scratch, break_git, was_seen):
    work, tree = repository(scratch / "shop", SHOP), scratch / "tree"
    hub.as_owner(work).write("The first note")
    hub.configure(f"[capture]\nexclude = ['{work}']")
    git(work, "worktree", "add", "-q", "-b", "feature", str(tree))
    if was_seen:
        hub.agent("cursor", tree).listed()
    break_git()
    send(hub, "claude-code", prompt(tree, "Excluded"))
    assert captured(hub) == []


def test_a_clone_that_was_only_read_from_can_become_its_own_project(hub, scratch):
    template = repository(scratch / "shop", SHOP)
    hub.agent("cursor", template).write("In the template")
    agent = hub.agent("cursor", clone(template, scratch / "blog", SHOP))
    assert agent.listed() == ["In the template"]
    git(scratch / "blog", "remote", "set-url", "origin", "git@example.org:acme/blog.git")
    assert "may be example.org/acme/shop" in doubts(agent("remember", content="In the blog"))
    assert "notes" not in agent("list")
    assert agent.listed() == ["In the blog"]


def test_another_repository_at_a_guarded_path_is_its_own_project(hub, scratch):
    work = guarded(hub, repository(scratch / "work", SHOP))
    work.rename(scratch / "elsewhere")
    agent = hub.agent("cursor", repository(work, "https://example.org/acme/blog"))
    assert agent("remember", content="In the blog")["project"] == "blog"


def test_a_folder_known_by_its_path_alone_is_learnt_on_a_read(first, folder, scratch):
    work = guarded(first, repository(scratch / "shop", SHOP))
    access = first.hub.store.access
    access.change_folders(access.folders().keys() - {str(work)}, {})
    first.agent("cursor", work).listed()
    assert_holds(first, folder, move_and_rename(work))


def test_another_machines_failing_git_escapes_no_rule(hub, scratch):
    checkout = reader.inspect(str(guarded(hub, repository(scratch / "shop", SHOP))))
    hub.grant("cursor", "read-write")
    failed = reader.Checkout("/far/shop", "shop", problem="git could not be run")

    def refusal(seen):
        return hub.agent("cursor", auth="token", checkout=seen).error("remember", content="Slipped through")

    assert "cannot tell which project" in refusal(failed)
    assert "Permission denied" in refusal(replace(checkout, folder="/far/shop"))
    assert "Permission denied" in refusal(failed)
