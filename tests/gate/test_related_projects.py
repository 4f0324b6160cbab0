"""Submodules and forks: other projects, whose memories may still matter here."""

import pytest

from hub.gate.call import Call
from hub.operations.common import triggers
from hub.operations.sessions import giving
from tests.support.hooks import send, start
from tests.support.machine import git, repository

VERIFY, WIDGETS = "Always run the checks before a commit", "Widgets are drawn in points"


@pytest.fixture
def app(scratch):
    return repository(scratch / "app")


@pytest.fixture
def widgets(hub, app, scratch):
    git(
        app,
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        str(repository(scratch / "part")),
        "vendor/widgets",
    )
    hub.as_owner(app).write(VERIFY, type="guideline")
    hub.as_owner(app / "vendor/widgets").write(WIDGETS, type="guideline")
    return app / "vendor/widgets"


def test_a_submodule_gets_its_parents_rules_and_keeps_its_own(hub, app, widgets):
    for text in (hub.as_owner(widgets).tool("memory_context"), send(hub, "codex", start(widgets))):
        assert VERIFY in text
        assert WIDGETS in text
    assert WIDGETS not in hub.as_owner(app).tool("memory_context")
    assert hub.as_owner(app).found("widgets points") == [WIDGETS]
    assert hub.as_owner(widgets).found("checks before a commit") == [VERIFY]
    assert hub.as_owner(widgets).listed() == [WIDGETS]
    assert hub.as_owner(widgets)("forget_matching", type="guideline")["count"] == 1
    assert VERIFY not in hub.as_owner(repository(app / "stray")).tool("memory_context")


def test_the_permissions_of_both_hold(hub, app, widgets):
    hub.grant("cursor", "none", project=str(app))
    hub.grant("codex", "none", project=str(widgets))
    text = hub.agent("cursor", widgets).tool("memory_context")
    assert (WIDGETS in text, VERIFY in text, "app" in text) == (True, False, False)
    text = hub.agent("codex", widgets).tool("memory_context")
    assert (WIDGETS in text, VERIFY in text) == (False, True)
    assert hub.agent("codex", app).found("widgets points") == []


def test_each_projects_triggers_are_from_its_own_top(hub, app, widgets):
    hub.as_owner(app).write("The app's sources", files=["src/**"], commands=["make all"])
    hub.as_owner(app).write("Vendored", files=["vendor/**"])
    hub.as_owner(widgets).write("The widgets' sources", files=["src/**"], commands=["make all"])

    def brought(folder, **done):
        call = Call(hub.hub, hub.agent("codex", folder).caller, "hook")
        found = triggers.brought(call, giving.selection(call), call.projects.here, **done)
        return {one.memory.body.content for one in found}

    for folder in (app, widgets):
        assert brought(folder, files=[str(widgets / "src/a.c")]) == {"Vendored", "The widgets' sources"}
        assert brought(folder, files=[str(app / "src/a.c")]) == {"The app's sources"}
    assert brought(app, command="make all") == {"The app's sources"}
    assert len(brought(widgets, command="make all")) == 2


@pytest.fixture
def fork(hub, app, scratch):
    git(app, "remote", "add", "origin", "https://example.com/Acme/app.git")
    hub.as_owner(app).write(VERIFY)
    git(scratch, "clone", "-q", str(app), "fork")
    git(scratch / "fork", "remote", "set-url", "origin", "https://example.com/me/app.git")
    git(scratch / "fork", "remote", "add", "upstream", "git@example.com:Acme/app.git")
    return scratch / "fork"


@pytest.mark.parametrize("has_saved", [False, True])
@pytest.mark.parametrize("answer", ["example.com/acme/app", "."])
def test_a_fork_is_offered_its_upstream_until_the_owner_answers(hub, fork, has_saved, answer):
    owner = hub.as_owner(fork)
    if has_saved:
        owner.write(WIDGETS)
    text = owner.tool("memory_context")
    assert "`hub project link example.com/acme/app`" in text
    assert VERIFY not in text
    owner("projects.link", project=answer)
    text = owner.tool("memory_context")
    assert "hub project link" not in text
    assert (VERIFY in text, WIDGETS in text) == (answer != ".", has_saved)


def test_a_fork_is_no_way_round_the_upstreams_permissions(hub, app, fork):
    hub.grant("cursor", "none", project=str(app))
    assert "acme" not in hub.agent("cursor", fork).tool("memory_context").lower()
    assert "Nothing was saved" in hub.agent("cursor", fork).error("remember", content=WIDGETS)
