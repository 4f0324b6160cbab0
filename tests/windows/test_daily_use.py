"""The README's commands, and the lines that `hub install` writes, run as a tool runs them."""

import json
import subprocess

from tests.support import hooks
from tests.support.doctor import examine, said
from tests.support.machine import git, repository, until, with_fault

DECISION = "We use pnpm, because npm broke the lockfile"
# Wine, and the git that it is given, are too slow for a hook's deadlines.
PATIENT = """
    import sys
    if "hook" in sys.orig_argv:
        from hub.hooks import sending
        sending._ACTION = sending._ANSWER = sending._SPOOLING = 60
"""


def test_the_readmes_commands(machines):
    machine = machines(model=True)
    shop = repository(machine.home / "Zoë's shop")
    rules = "# Rules\r\n\r\n- Prices are kept in whole cents, never in €.\r\n"
    (shop / "CLAUDE.md").write_bytes(rules.encode("utf-8-sig"))
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Round the basket's total only once")
    (machine.home / ".cursor").mkdir()
    (machine.home / "AppData/Roaming/Claude").mkdir(parents=True)

    machine.run("start")
    machine.run("install", "--yes")
    assert "hub" in json.loads((machine.home / ".cursor/mcp.json").read_bytes())["mcpServers"]
    assert (machine.home / "AppData/Roaming/Claude/claude_desktop_config.json").exists()
    machine.run("import", "--yes", cwd=shop)
    assert "never in €" in machine.run("list", cwd=shop)
    machine.run("index", "--sessions", "--commits", "--yes", cwd=shop)
    assert "total only once" in machine.run("recall", "basket total", "--in", "commits", cwd=shop)
    machine.run("remember", DECISION, "--type", "decision", cwd=shop)
    [found, *_] = machine.json("recall", "why did we drop npm?", cwd=shop)["memories"]
    assert (found["content"], found["project"]) == (DECISION, "Zoë's shop")
    machine.run("permissions", "set", "cursor", "read-only")
    assert "read-only" in machine.stdio("cursor", shop).error("memory_write", content="A note")

    findings = examine(machine, PATH=machine.env["PATH"])
    assert [one for one in findings if one["level"] == "fail"] == []
    assert "answers a search" in said(findings, "claude-desktop", "ok")
    assert "The hook runs" in said(findings, "cursor", "ok")
    machine.run("uninstall", "--yes")
    assert not (machine.home / ".cursor/mcp.json").exists()


def test_an_installed_hook_briefs_captures_and_guards(machine):
    shop = repository(machine.home / "my shop")
    machine.env |= with_fault(machine, PATIENT)
    machine.run("install", "claude-code", "--yes")
    installed = json.loads((machine.home / ".claude/settings.json").read_bytes())["hooks"]

    def fire(event):
        line = installed[event["hook_event_name"]][0]["hooks"][0]["command"]
        data = json.dumps(event, ensure_ascii=False).encode()
        done = subprocess.run(line, shell=True, input=data, env=machine.env, cwd=shop, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout).get("hookSpecificOutput", {})

    def captured():
        return machine.json("capture", "list", cwd=shop)["events"]

    machine.run("remember", "We sell thé vert", cwd=shop)
    rule = machine.json("remember", "Never edit the API client", "--file", "src/**/*.gen.ts", cwd=shop)
    machine.run("guard", rule["id"])
    assert "thé vert" in fire(hooks.start(shop))["additionalContext"]
    denial = fire(hooks.before(shop, "Edit", {"file_path": str(shop / "src" / "api" / "client.gen.ts")}))
    assert "Never edit the API client" in denial["permissionDecisionReason"]

    machine.kill_hub()
    fire(hooks.edit(shop, "src/carré.py"))
    assert [event["files"] for event in until(captured)] == [["src/carré.py"]]
