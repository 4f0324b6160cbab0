"""An imported file stays the source of its memories."""

import threading
from dataclasses import replace
from pathlib import Path

import pytest

from hub.operations.sources import following, looking
from tests.support import hooks
from tests.support.clones import Clone, sync, team
from tests.support.machine import files_holding, repository

FRIDAY, NPM, CENTS = "Never deploy on a Friday.", "Install packages with npm.", "Money is in whole cents."
PNPM, TABS = "Use pnpm for every install.", "Indent with tabs."


def rules(*lines, heading="Rules", name="GEMINI.md"):
    return {name: f"# {heading}\n\n" + "".join(f"- {line}\n" for line in lines)}


@pytest.fixture
def ann(hub, scratch):
    clone = Clone(hub, repository(scratch / "shop"))
    clone.commit(rules(FRIDAY, NPM, CENTS))
    assert clone.take()["imported"] == 3
    return clone


def actions(clone, id):
    return [one["action"] for one in clone.owner.get(id, history=True)["history"]]


def test_an_import_supersedes_the_reworded_and_ends_the_deleted(ann):
    friday, npm = ann.id_of(FRIDAY), ann.id_of(NPM)
    ann.write(rules(PNPM, CENTS))
    for options in (["--dry-run"], []):
        assert ann.rules() == sorted([FRIDAY, NPM, CENTS])
        told = ann.take(*options)
        assert [told[name] for name in ("imported", "superseded", "ended", "unchanged")] == [1, 1, 1, 1]
    assert ann.rules() == sorted([PNPM, CENTS])
    assert ann.owner.get(npm)["superseded_by"] == ann.id_of(PNPM)
    assert actions(ann, friday) == ["wrote", "ended"]
    assert ann.take()["status"] == "unchanged"


def test_a_session_notices_edits_and_their_undoing(ann):
    npm = ann.id_of(NPM)
    ann.write(rules(PNPM, CENTS))
    said = ann.start()
    assert [rule in said for rule in (PNPM, CENTS, NPM, FRIDAY)] == [True, True, False, False]
    ann.git("checkout", ".")
    ann.start()
    assert (ann.rules(), ann.id_of(NPM)) == (sorted([FRIDAY, NPM, CENTS]), npm)
    ann.commit({"GEMINI.md": None})
    assert ann.start() == ""


@pytest.mark.parametrize("on_a_branch", [False, True])
def test_a_slow_look_holds_no_session_up(ann, monkeypatch, on_a_branch):
    if on_a_branch:
        ann.git("checkout", "-qb", "feature")
    may_go, plan = threading.Event(), looking.Look.plan
    monkeypatch.setattr(looking.Look, "plan", lambda look: may_go.wait(60) and plan(look))
    ann.write(rules(PNPM, CENTS))
    said = hooks.send(ann.hub, "codex", hooks.start(ann.folder))
    assert [rule in said for rule in (PNPM, CENTS, NPM, FRIDAY)] == [False, True, False, False]
    may_go.set()
    following.finish(ann.hub.hub)
    assert PNPM in hooks.send(ann.hub, "codex", hooks.prompt(ann.folder, "Hello"))


def test_a_start_with_nothing_changed_runs_no_program_and_reads_no_file(ann, monkeypatch):
    monkeypatch.setattr("hub.operations.common.workspace._SETTLED_SECONDS", 0)
    ann.start()
    for name in ("subprocess.run", "hub.operations.sources.trees.Disk.read"):
        monkeypatch.setattr(name, None)
    assert CENTS in ann.start()
    assert "cannot be read" not in ann.start()


def test_the_owners_decisions_stay(ann):
    friday, npm, cents = map(ann.id_of, (FRIDAY, NPM, CENTS))
    ann.owner("forget", ids=[friday])
    ann.owner("correct", id=npm, content="Install packages with bun.")
    ann.commit(rules(FRIDAY, NPM, heading="Working here"))
    ann.start()
    assert ann.rules() == ["Install packages with bun."]
    ann.owner("restore", ids=[cents])
    ann.commit(rules(TABS))
    ann.start()
    ann.take()
    assert ann.rules() == [TABS, "Install packages with bun.", CENTS]


def test_a_forgotten_rule_that_is_put_right_arrives(ann):
    ann.owner("forget", ids=[ann.id_of(NPM)])
    ann.commit(rules(FRIDAY, "Install packages with pnpm.", CENTS))
    assert "with pnpm" in ann.start()


def test_a_rewording_keeps_what_the_owner_gave_the_rule(ann):
    npm = ann.id_of(NPM)
    ann.owner("correct", id=npm, private=True, commands=["npm install"])
    ann.owner("pin", ids=[npm])
    ann.owner("guard", ids=[npm])
    ann.commit(rules(FRIDAY, PNPM, CENTS))
    assert "pnpm" not in ann.start()
    new = ann.owner.get(ann.id_of(PNPM))
    assert (new["private"], new["permanence"], new["guard"]["commands"]) == (
        True,
        "canonical",
        ["npm install"],
    )


def test_what_the_owner_also_said_outlasts_the_file(ann):
    ann.owner.write(TABS, type="guideline")
    ann.owner.write(CENTS, type="guideline")
    for text in (rules(TABS, CENTS), rules()):
        ann.commit(text)
        ann.start()
    assert ann.rules() == [TABS, CENTS]


def test_the_hub_does_not_bring_back_what_was_erased(ann):
    ann.owner("erase", ids=[ann.id_of(FRIDAY)])
    for more in ([TABS], [TABS, PNPM]):
        ann.commit(rules(FRIDAY, NPM, CENTS, *more))
        ann.start()
    assert ann.rules() == sorted([NPM, CENTS, TABS, PNPM])
    assert files_holding(ann.hub.folder, "Friday") == []


def test_a_branch_speaks_for_itself_until_it_is_merged(ann):
    npm = ann.id_of(NPM)
    ann.git("switch", "-qc", "feature")
    ann.commit(rules(PNPM, CENTS))
    ann.start()
    before = ann.entries()
    for branch in ("main", "feature", "main~1", "feature", "main"):
        ann.git("checkout", "-q", branch)
        said, is_feature = ann.start(), branch == "feature"
        assert [rule in said for rule in (PNPM, NPM, FRIDAY)] == [is_feature, not is_feature, not is_feature]
    assert (ann.entries(), len(ann.rules())) == (before, 4)
    ann.git("merge", "-q", "feature")
    assert PNPM in ann.start()
    assert ann.owner.get(npm)["superseded_by"] == ann.id_of(PNPM)
    ann.commit(rules(CENTS))
    for branch in ("main", "feature", "main"):
        ann.git("checkout", "-q", branch)
        ann.start()
        assert ann.rules() == [CENTS]


def test_a_deleted_branch_takes_its_rules_along(ann):
    ann.git("switch", "-qc", "feature")
    ann.commit(rules(FRIDAY, NPM, CENTS, TABS))
    assert TABS in ann.start()
    ann.git("switch", "-q", "main")
    ann.git("branch", "-qD", "feature")
    ann.start()
    assert ann.rules() == sorted([FRIDAY, NPM, CENTS])


def test_worktrees_end_nothing_for_each_other(ann, scratch):
    ann.write({".git/info/exclude": "CLAUDE.local.md", "CLAUDE.local.md": TABS})
    ann.take()
    ann.git("worktree", "add", "-q", "-b", "old", str(scratch / "old"), "main~1")
    other, before = Clone(ann.hub, scratch / "old"), ann.entries()
    for one in (other, ann, other):
        one.start()
        assert not one.take()["errors"]
    assert (ann.entries(), len(ann.rules())) == (before, 4)
    ann.write(rules(CENTS))
    other.start()
    ann.start()
    other.start()
    assert (ann.entries(), ann.rules()) == (before + 2, [TABS, CENTS])


def test_a_pull_into_a_branch_counts_and_an_old_main_undoes_nothing(scratch, hubs):
    ann, bob = team(scratch, hubs, "Ann", "Bob")
    ann.push(rules(FRIDAY, NPM))
    bob.pull()
    bob.take()
    bob.git("switch", "-qc", "feature")
    ann.push(rules(PNPM))
    bob.git("fetch", "-q")
    assert NPM in bob.start()
    bob.pull()
    bob.start()
    before = bob.entries()
    for branch in ("main", "feature", "main"):
        bob.git("switch", "-q", branch)
        bob.start()
        assert (bob.rules(), bob.entries()) == ([PNPM], before)


def test_two_machines_that_sync_agree_though_one_lags(scratch, hubs):
    desk, laptop = team(scratch, hubs, "Desk", "Laptop")
    desk.push(rules(FRIDAY, NPM))
    laptop.pull()
    for one in (desk, laptop):
        one.take()
    for _ in range(2):
        sync(desk, laptop)
        desk.start()
    assert desk.rules() == laptop.rules() == [NPM, FRIDAY]
    desk.push(rules(PNPM))
    desk.start()
    sync(desk, laptop)
    before = laptop.entries()
    laptop.take()
    laptop.pull()
    laptop.start()
    assert (laptop.rules(), laptop.entries()) == ([PNPM], before)


def test_an_ended_rule_does_not_return_with_a_machine_that_joins_later(scratch, hubs):
    desk, laptop = team(scratch, hubs, "Desk", "Laptop")
    desk.push(rules(FRIDAY, NPM))
    laptop.pull()
    for one in (desk, laptop):
        one.take()
    desk.push(rules(PNPM))
    desk.start()
    for _ in range(2):
        sync(desk, laptop)
        desk.start()
    laptop.take()
    assert desk.rules() == laptop.rules() == [PNPM]
    desk.push(rules(PNPM, FRIDAY))
    desk.start()
    sync(desk, laptop)
    laptop.pull()
    laptop.start()
    assert desk.rules() == laptop.rules() == [FRIDAY, PNPM]


def test_a_rule_that_moves_to_another_file_stays(ann):
    cents = ann.id_of(CENTS)
    ann.commit({"GEMINI.md": "@docs/money.md\n", "docs/money.md": f"{CENTS}\n\n{TABS}"})
    ann.start()
    assert (ann.rules(), actions(ann, cents)) == ([TABS, CENTS], ["wrote"])
    ann.commit(rules(NPM))
    ann.start()
    assert ann.rules() == [NPM]


def test_a_folder_of_rules_is_followed_whole(ann):
    ann.commit({".claude/rules/a.md": TABS})
    ann.take()
    ann.commit({".claude/rules/a.md": None, ".claude/rules/b.md": TABS, ".claude/rules/c.md": PNPM})
    ann.commit({"AGENTS.md": "Nobody imported this."})
    ann.start()
    assert ann.rules() == sorted([FRIDAY, NPM, CENTS, TABS, PNPM])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"<<<<<<< HEAD\n- Tabs\n=======\n- Spaces\n>>>>>>> other\n", "merge-conflict marker on line 1"),
        (b"- Caf\xe9", "not UTF-8"),
        (b"- Tabs\n\n<!--" + b" " * (1 << 20) + b"-->", "larger than 1 MiB"),
    ],
    ids=["merge", "code page", "huge"],
)
def test_a_file_that_cannot_be_read_ends_nothing(ann, data, cause):
    (ann.folder / "GEMINI.md").write_bytes(data)
    assert "cannot be read" in ann.start()
    assert ann.rules() == sorted([FRIDAY, NPM, CENTS])
    assert cause in ann.take()["errors"]
    ann.write(rules(CENTS))
    assert "cannot be read" not in ann.start()


def test_a_sparse_checkout_deletes_nothing(ann):
    ann.commit({"api/AGENTS.md": TABS, "web/index.html": ""})
    ann.take()
    ann.git("sparse-checkout", "set", "web")
    ann.start()
    assert TABS in ann.rules()


def test_the_users_own_file_is_followed_from_any_project(ann):
    home = Clone(ann.hub, Path.home())
    home.write({".claude/CLAUDE.md": TABS})
    ann.take()
    home.write({".claude/CLAUDE.md": "Indent with spaces."})
    said = ann.start()
    assert ("with spaces" in said, TABS in said) == (True, False)


def test_loose_notes_follow_edits_but_outlive_their_file(hub, scratch):
    (scratch / "plain").mkdir()
    ann = Clone(hub, scratch / "plain")
    for lines in ([FRIDAY, CENTS], [CENTS], [TABS]):
        ann.write({"notes.txt": "\n".join(lines)})
        ann.take("notes.txt")
    ann.write({"notes.txt": None})
    ann.start()
    assert ann.rules() == [TABS, CENTS]


def test_what_an_earlier_import_left_gains_its_scope_or_ends(hub, scratch):
    ann = Clone(hub, repository(scratch / "shop"))
    ann.commit(rules(FRIDAY, NPM, CENTS, name="api/AGENTS.md"))
    importer = hub.as_owner(ann.folder)
    importer.caller = replace(importer.caller, channel="import")
    items = [{"content": text, "type": "guideline"} for text in (FRIDAY, NPM, CENTS)]
    ids = [one["id"] for one in importer("import.records", items=items, origin="api/AGENTS.md")["results"]]
    ann.commit(rules(PNPM, CENTS, name="api/AGENTS.md"))
    ann.take()
    assert (ann.rules(), ann.owner.get(ids[2])["files"]) == ([CENTS, PNPM], ["api/**"])


def test_a_remote_agent_makes_the_hub_read_nothing(ann):
    ann.write(rules(TABS))
    ann.hub.agent("laptop", ann.folder, "token")("context")
    following.finish(ann.hub.hub)
    assert TABS not in ann.rules()


def test_what_an_agent_imported_follows_under_its_name(hub, scratch):
    ann = Clone(hub, repository(scratch / "shop"))
    ann.commit(rules(NPM) | {".hub/memory/a.md": TABS})
    assert "Only the owner accepts" in ann.take(shell=("codex",))["errors"]
    ann.commit(rules(PNPM))
    assert "Waiting" in ann.start()
    assert (ann.rules(), ann.owner.get(ann.id_of(PNPM))["agent"]) == ([PNPM], "codex")
    hub.grant("codex", "read-only")
    ann.commit(rules(CENTS))
    ann.start()
    assert ann.rules() == [PNPM]


@pytest.mark.parametrize("is_reverted", [False, True])
def test_the_owners_import_takes_over_from_an_agents(hub, scratch, is_reverted):
    ann = Clone(hub, repository(scratch / "shop"))
    ann.commit(rules(NPM, FRIDAY))
    ann.take(shell=("codex",))
    ann.owner("forget", ids=[ann.id_of(FRIDAY)])
    if is_reverted:
        ann.owner("revert", agent="codex", since="1h")
    assert ann.take()["imported"] == 1
    assert ann.take()["status"] == "unchanged"
    assert (ann.rules(), ann.owner.get(ann.id_of(NPM))["agent"]) == ([NPM], "owner")
    assert "Work by them" in ann.start()


def test_an_include_in_another_repository_is_copied(ann):
    Clone(ann.hub, repository(ann.folder / "vendor")).commit({"style.md": TABS})
    ann.write(rules(CENTS, "@vendor/style.md"))
    assert "later edits" in str(ann.take()["notes"])
    assert ann.rules() == [TABS, CENTS]


def test_a_rescan_keeps_a_rule_tied_to_its_file(ann):
    (ann.hub.folder / "scrub").mkdir()
    rule = (
        'kind = "day"\npattern = "Friday"\nkeywords = ["friday"]\nmatch = ["Friday"]\nno_match = ["Monday"]'
    )
    (ann.hub.folder / "scrub" / "own.toml").write_text(f"[[rule]]\n{rule}")
    ann.owner("scrub")
    for lines, count in (((FRIDAY, CENTS), 2), ((CENTS,), 1)):
        ann.commit(rules(*lines))
        ann.start()
        assert len(ann.rules()) == count
