"""One driver for each client. A driver sets the model's address, folder trust and telemetry, and no more.

session = desk.clients["codex"].ask("Seed it", Shell("make seed"), Call("memory_search", query="seed"))
assert "pnpm" in session.results[1]
"""

import json

import tomlkit

from tests.clients.model import Session, Shell
from tests.clients.providers import Anthropic, Chat, Google, OpenAI


class Driver:
    def __init__(self, desk):
        self.desk = desk
        self.prepare()

    def ask(self, prompt, *steps, answer="All done."):
        """One non-interactive session, in which the model takes the steps and then gives the answer."""
        session = self.desk.model.session = Session(self.provider, steps, answer)
        shell = any(isinstance(step, Shell) for step in steps)
        done = self.desk.execute(*self.program, *self.arguments(prompt, shell), **self.env)
        session.output = done.stdout + done.stderr
        assert done.returncode == 0 and answer in done.stdout, session.output
        assert len(session.results) == len(steps), session.output
        return session

    def write(self, name, text):
        path = self.desk.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


class ClaudeCode(Driver):
    name, provider = "claude-code", Anthropic()

    def prepare(self):
        # The package's install script, which is not run, would only link this binary.
        self.program = [next(self.desk.packages.glob("@anthropic-ai/claude-code-linux-*/claude"))]
        self.env = {
            "ANTHROPIC_BASE_URL": self.desk.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        trust = {str(self.desk.project): {"hasTrustDialogAccepted": True}}
        self.write(".claude.json", json.dumps({"projects": trust}))

    def arguments(self, prompt, shell):
        return ["-p", prompt, *(["--allowedTools", "Bash,Write"] if shell else [])]


class Codex(Driver):
    name, provider = "codex", OpenAI()

    def prepare(self):
        self.program = [self.desk.packages / ".bin" / "codex"]
        self.env = {"MOCK_API_KEY": "dummy"}
        mock = {"base_url": f"{self.desk.model.url}/v1", "env_key": "MOCK_API_KEY", "wire_api": "responses"}
        settings = {
            "model": "gpt-5.5",
            "model_provider": "mock",
            "check_for_update_on_startup": False,
            "analytics": {"enabled": False},
            "model_providers": {"mock": {"name": "mock", **mock}},
            "projects": {str(self.desk.project): {"trust_level": "trusted"}},
        }
        self.write(".codex/config.toml", tomlkit.dumps(settings))

    def arguments(self, prompt, shell):
        return ["exec", prompt]

    def trust_hooks(self):
        """What a user does once in Codex, which silently skips hooks until then. Returns the hooks."""
        server = self.desk.launch(*self.program, "app-server", **self.env)

        def ask(id, method, **params):
            print(json.dumps({"id": id, "method": method, "params": params}), file=server.stdin, flush=True)
            return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == id)["result"]

        ask(1, "initialize", clientInfo={"name": "tests", "version": "1"})
        [listed] = ask(2, "hooks/list", cwds=[str(self.desk.project)])["data"]
        server.stdin.close()
        server.wait(30)
        assert listed["hooks"], listed
        path = self.desk.home / ".codex" / "config.toml"
        settings = tomlkit.parse(path.read_text())
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed["hooks"]}
        settings.setdefault("hooks", {})["state"] = state
        path.write_text(tomlkit.dumps(settings))
        return listed["hooks"]


class Gemini(Driver):
    name, provider = "gemini", Google()

    def prepare(self):
        self.program = [self.desk.packages / ".bin" / "gemini"]
        self.env = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": self.desk.model.url}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        self.write(".gemini/settings.json", json.dumps(settings, indent=2))
        self.write(".gemini/trustedFolders.json", json.dumps({str(self.desk.project): "TRUST_FOLDER"}))

    def arguments(self, prompt, shell):
        # This does not cover a command with a redirection.
        allowed = ["--allowed-tools", "run_shell_command,write_file"] if shell else []
        return ["-m", "gemini-2.5-flash", "-p", prompt, *allowed]


class OpenCode(Driver):
    name = "opencode"
    provider = Chat(
        "hub_",
        lambda command: ("bash", {"command": command, "description": "Run it"}),
        lambda path: ("read", {"filePath": path}),
        lambda path, line: ("write", {"filePath": path, "content": line}),
    )

    def prepare(self):
        self.program = [min(self.desk.packages.glob("opencode-linux-*/bin/opencode"))]
        off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE")
        self.env = {f"OPENCODE_DISABLE_{name}": "1" for name in off} | {"npm_config_offline": "true"}
        mock = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{self.desk.model.url}/v1"}}
        settings = {"model": "mock/mock", "provider": {"mock": {**mock, "models": {"mock": {}}}}}
        self.write(".config/opencode/opencode.jsonc", json.dumps(settings))

    def arguments(self, prompt, shell):
        return ["run", *prompt.split()]


class Qwen(Driver):
    name = "qwen"
    provider = Chat("mcp__hub__", Google().shell, Google().read, Google().write)

    def prepare(self):
        self.program = [self.desk.packages / ".bin" / "qwen"]
        self.env = {
            "OPENAI_API_KEY": "dummy",
            "OPENAI_BASE_URL": f"{self.desk.model.url}/v1",
            "OPENAI_MODEL": "mock",
        }
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            # Its own memory would call the model too.
            "memory": {"enableManagedAutoMemory": False},
        }
        self.write(".qwen/settings.json", json.dumps(settings, indent=2))

    def arguments(self, prompt, shell):
        return ["-p", prompt, "--approval-mode", "yolo" if shell else "default"]


class Copilot(Driver):
    name = "copilot"
    provider = Chat(
        "hub-",
        lambda command: ("bash", {"command": command, "description": "Run it"}),
        lambda path: ("view", {"path": path}),
        lambda path, line: ("create", {"path": path, "file_text": line}),
    )

    def prepare(self):
        self.program = [next(self.desk.packages.glob("@github/copilot-linux-*/copilot"))]
        self.env = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.desk.model.url}/v1",
            "COPILOT_MODEL": "mock",
        }

    def arguments(self, prompt, shell):
        return ["-p", prompt, "--allow-all-tools"]
