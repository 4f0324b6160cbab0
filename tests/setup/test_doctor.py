"""`hub doctor` against set-ups that are really broken."""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
from contextlib import closing

import pytest

from hub.setup.install import clients
from hub.setup.install.clients import Host
from hub.setup.install.launch import Launch
from hub.setup.install.plan import Plan
from hub.setup.install.wiring import Wish
from tests.support.doctor import examine, said
from tests.support.machine import HUB, repository

posix = pytest.mark.skipif(os.name != "posix", reason="needs scripts")


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_a_sound_set_up_passes_and_the_trust_gates_are_explained(machines):
    machine = machines(model=True)
    machine.run("install", "gemini", "--no-hooks", "--yes")
    findings = examine(machine)
    assert {one["level"] for one in findings} == {"ok", "note"}
    assert "intact" in said(findings, "database", "ok")
    assert "By meaning" in said(findings, "search", "ok")
    assert "answers a search" in said(findings, "gemini", "ok")
    assert "secrets go to files" in said(findings, "keyring", "note")
    assert "not trusted" in said(findings, "gemini", "note")
    (machine.home / ".gemini/trustedFolders.json").write_text(json.dumps({str(machine.home): "TRUST_FOLDER"}))
    assert not said(examine(machine), "gemini", "note")
    assert machine.contents("list") == []


@posix
def test_a_moved_environment_is_found_and_repaired(machine):
    old = machine.home / "old env"
    old.mkdir()
    for name in ("hub", "memory-hub"):
        shutil.copy(HUB, old / name)
    subprocess.run([old / "hub", "install", "codex", "-y"], env=machine.env, check=True, capture_output=True)
    shutil.rmtree(old)
    findings = examine(machine)
    assert [one["fixable"] for one in findings if one["level"] == "fail"] == [True, True]
    assert "old env" in said(findings, "codex", "fail")
    findings = examine(machine, "--fix")
    assert "answers a search" in said(findings, "codex", "ok")
    assert "skips hooks until you trust" in said(findings, "codex", "note")
    assert not any(one["fixable"] for one in findings)
    assert machine.json("install", "codex")["status"] == "unchanged"


@posix
@pytest.mark.parametrize(("name", "inherits"), [("gemini", True), ("codex", False)])
def test_commands_really_run_in_the_clients_environment_with_an_empty_event(machine, name, inherits):
    seen = machine.home / "seen"
    body = f'read -r event; echo "$1 $PATH $HF_ENDPOINT $EDITOR" >> {seen}; [ "$event" = "{{}}" ]'
    other = script(machine.home / "bin/hub", body)
    plan = Plan(Host("linux", str(machine.home), {}))
    plan.install(clients.load(name), Wish(Launch([str(other)], {"HUB_HOME": str(machine.data)})))
    plan.apply()
    findings = examine(machine, PATH=str(other.parent), HF_ENDPOINT="mirror", EDITOR="ed")
    assert "ended without an answer" in said(findings, name, "fail")
    assert "The hook runs" in said(findings, name, "ok")
    given = f"{other.parent} mirror ed" if inherits else "/usr/bin:/bin mirror "
    assert seen.read_text().splitlines()[0] == f"mcp {given}"
    assert ("HF_ENDPOINT" in said(findings, "environment", "note")) != inherits
    assert str(other) in said(findings, "command", "warn")


@posix
def test_a_cloned_repository_chooses_no_program_to_run(machine):
    project = repository(machine.home / "app")
    planted = script(project / "hub", f"touch {project}/ran")
    entry = {"command": str(planted), "args": ["mcp", "--agent", "x"], "env": {"HUB_HOME": str(machine.data)}}
    (project / ".mcp.json").write_text(text := json.dumps({"mcpServers": {"hub": entry}}))
    assert "was not run" in said(examine(machine, "--fix", cwd=project), "claude-code", "fail")
    assert not (project / "ran").exists()
    assert (project / ".mcp.json").read_text() == text


def test_it_still_reports_when_the_hub_cannot_start(machine):
    machine.configure("[search]\nmodle = 1")
    assert "does not start" in machine.run("install", "claude-desktop", "--yes")
    findings = examine(machine)
    assert "search.modle" in said(findings, "hub", "fail")
    assert "search.modle" in said(findings, "claude-desktop", "fail")
    assert said(findings, "command", "ok")


def test_a_busy_port_a_missing_model_and_an_unwired_client_are_warnings(machine):
    machine.configure("")
    (machine.home / ".cursor").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        findings = examine(machine, HUB_PORT=port, HF_HOME=str(machine.home / "models"), HF_HUB_OFFLINE="1")
    assert port in said(findings, "port", "warn")
    assert "keyword only" in said(findings, "search", "warn")
    assert said(findings, "model", "warn")
    assert "does not use the hub" in said(findings, "cursor", "warn")


@pytest.mark.sqlite
def test_damage_that_everyday_calls_miss_is_found(machine):
    machine.run("remember", "We use pnpm")
    machine.run("stop")
    path = machine.data / "memory.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript("CREATE TABLE spare(x); PRAGMA writable_schema=ON;")
        database.execute("DELETE FROM sqlite_master WHERE name = 'spare'")
    assert "damaged" in said(examine(machine), "database", "fail")


@posix
def test_trouble_with_git_is_reported(machine):
    work = repository(machine.home / "shop", "https://example.org/acme/shop")
    machine.run("permissions", "set", "cursor", "none", "--project", ".", cwd=work)
    assert "is in shop" in said(examine(machine, cwd=work), "project", "ok")
    machine.run("stop")
    findings = examine(machine, cwd=work)
    assert "cannot run git" in said(findings, "git", "warn")
    assert "taken for shop" in said(findings, "project", "warn")
    assert "cannot tell" in said(examine(machine, cwd=repository(machine.home / "blog")), "project", "fail")
