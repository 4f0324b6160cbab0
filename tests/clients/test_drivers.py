"""The clients are the pinned ones, and the drivers can do what other suites ask of them."""

import json
from pathlib import Path

import pytest

from tests.clients.model import Shell

pytestmark = pytest.mark.slow

PINS = json.loads(Path(__file__).with_name("package.json").read_text())["dependencies"]


def test_the_installed_versions_are_the_pinned_ones(desk):
    installed = {name: json.loads((desk.packages / name / "package.json").read_text()) for name in PINS}
    assert {name: package["version"] for name, package in installed.items()} == PINS


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini"])
def test_the_model_sees_a_command_fail_and_then_pass(desk, name):
    (desk.project / "example.txt").write_text("sown")
    steps = Shell("cat seed.txt"), Shell("cp example.txt seed.txt"), Shell("cat seed.txt")
    failed, _, passed = desk.clients[name].ask("Seed the shop", *steps).results
    assert "No such file" in failed
    assert "sown" in passed


def test_codex_runs_a_hook_only_once_it_is_trusted(desk):
    codex = desk.clients["codex"]
    hook = {"type": "command", "command": "echo Added by a hook"}
    codex.write(".codex/hooks.json", json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}}))
    assert not codex.ask("Hello").saw("Added by a hook")
    codex.trust_hooks()
    assert codex.ask("Hello").saw("Added by a hook")
