"""The real clients distil a session headless, and leave nothing behind."""

import json
import shlex

import pytest

from tests.clients.model import Session, Write
from tests.support.hooks import prompt, stop
from tests.support.machine import files_holding

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]

SAID = "btw the invoices are rendered by Gotenberg"
FACT = {"content": "Invoices are rendered by Gotenberg.", "type": "fact", "event": 1, "quote": SAID}


class Answering(Session):
    """It answers also when it is offered no tool."""

    def reply(self, request):
        if self.provider.tools(request):
            return super().reply(request)
        self.requests.append(request)
        return self.provider.say("1", self.answer)


@pytest.mark.parametrize(
    ("client", "llm"), [("claude-code", "claude"), ("codex", "codex"), ("gemini", "gemini")]
)
def test_a_client_answers_with_no_tools_hooks_or_transcript(desk, client, llm):
    driver, home = desk.clients[client], desk.home
    desk.install()
    # A hook of the user's own, and a file that a prompt mentions.
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {home}/hooked"}]}]}
    for name in (".claude/settings.json", ".gemini/settings.json", ".codex/hooks.json"):
        driver.write(name, json.dumps({**json.loads((home / name).read_text()), "hooks": hooks}))
    if llm == "codex":
        driver.trust_hooks()
    (home / "notes.txt").write_text("The cellar code")
    # Codex is told to ignore the settings that name the mock.
    mock = f'{{name="mock",base_url="{desk.model.url}/v1",env_key="MOCK_API_KEY",wire_api="responses"}}'
    more = [
        "-c",
        "model_provider=mock",
        "-c",
        f"model_providers.mock={mock}",
        "-c",
        "analytics.enabled=false",
    ]
    start = shlex.join(["env", *map("=".join, driver.env.items()), *map(str, driver.program)])
    program = home / "client"
    program.write_text(f'#!/bin/sh\nexec {start} "$@" {shlex.join(more * (llm == "codex"))}\n')
    program.chmod(0o700)
    model = {"claude": "", "codex": "gpt-5.5", "gemini": "gemini-2.5-flash"}[llm]
    desk.data.mkdir(exist_ok=True)
    with (desk.data / "config.toml").open("a") as settings:
        settings.write(f'\n[distil]\nllm = "{llm}"\nprogram = "{program}"\nmodel = "{model}"\n')
    answer = json.dumps({"memories": [{**FACT, "confidence": 0.9}]})
    steps = [Write(home / "written")] * (llm == "codex")
    session = desk.model.session = Answering(driver.provider, steps, answer)
    desk.run("list")
    for event in (prompt(desk.project, f"{SAID}, see @{home}/notes.txt now"), stop(desk.project, "I see.")):
        desk.run("hook", "claude-code", input=json.dumps(event))

    while (status := json.loads(desk.attempt("distil", "--json").stdout)["llm"])["waiting"]:
        assert not status["problem"]

    assert FACT["content"] in desk.run("list", cwd=desk.project)
    assert (len(session.requests), status["calls_today"]) == (1 + len(steps), 1)
    assert session.saw("Gotenberg") and not session.saw("The cellar code")
    assert session.tools() == ["apply_patch"] * len(steps)
    assert not (home / "hooked").exists() and not (home / "written").exists()
    assert [one for one in files_holding(home, "You pick out what is worth") if ".cache" not in one] == []
