"""One request to the user's own coding client, on its own login, with no tools, hooks or saved transcript."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from hub.home.config import DistilSettings
from hub.sessions.distil.providers import Failure

_ROLE = "Follow the instructions at the start of the message."
# Codex refuses a name that it does not know, so the list is no longer than it must be.
_CODEX_FEATURES = (
    "hooks shell_tool shell_snapshot view_image image_generation apps plugins multi_agent goals sleep_tool"
)
_ARGUMENTS = {
    "claude": [
        *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"),
        *("--output-format", "json", "--system-prompt", _ROLE),
    ],
    # No setting takes its tool for patches away. The sandbox refuses every patch.
    "codex": [
        *("exec", "--ephemeral", "--ignore-user-config", "--skip-git-repo-check", "--sandbox", "read-only"),
        *(f"--disable={name}" for name in _CODEX_FEATURES.split()),
        *("-c", "web_search=disabled", "-c", "tools.experimental_request_user_input.enabled=false"),
        *("-c", "approval_policy=never", "-c", "project_doc_max_bytes=0", "--output-last-message", "answer"),
    ],
    "gemini": [
        *("--prompt", _ROLE, "--output-format", "json", "--extensions", "none"),
        *("--allowed-mcp-server-names", "hub-allows-none", "--policy", "policy.toml"),
    ],
}
CLIENTS = tuple(_ARGUMENTS)
# In the data folder.
FOLDER = "headless"
# Seconds, unless the owner says. A client has to start, and its model usually thinks first.
_PATIENCE = 300
_TO_END = 5
_NO_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
# They tell of the session that started the hub.
_INHERITED = (
    "CLAUDECODE",
    "CLAUDE_PROJECT_DIR",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SSE_PORT",
    "GEMINI_CLI",
)


def program(settings: DistilSettings) -> str:
    if found := shutil.which(os.path.expanduser(settings.program or settings.llm)):
        return os.path.abspath(found)
    raise Failure(
        f"The hub cannot find the program {settings.program or settings.llm}.",
        "Install it, or give its full path as `program` under [distil].",
    )


class Runner:
    """Runs one call at a time. `folder` is the same for each, since clients list where they ran."""

    def __init__(self) -> None:
        self._busy, self._closed = threading.Lock(), threading.Event()

    def complete(self, settings: DistilSettings, folder: Path, instructions: str, text: str) -> str:
        """`text` is JSON."""
        # A client would attach the file that `@path` names.
        message = instructions + "\n\n" + text.replace("@", "\\u0040")
        with self._busy:
            return _complete(settings, message, folder, self._closed)

    def close(self) -> None:
        """A client that outlived the hub would leave its answer or its transcript behind."""
        self._closed.set()
        if self._busy.acquire(timeout=_TO_END):
            self._busy.release()


def _complete(settings: DistilSettings, message: str, folder: Path, closed: threading.Event) -> str:
    name = settings.llm
    command = [program(settings), *_ARGUMENTS[name], *[f"--model={settings.model}"] * bool(settings.model)]
    env = {key: value for key, value in os.environ.items() if key not in _INHERITED}
    # An administrator's hooks run whatever the flags say. The hub's own then do nothing.
    env["HUB_NO_HOOKS"] = "1"
    # Gemini CLI reads a folder's settings only if it trusts the folder.
    env |= {
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP", "PWD"), str(folder)),
    }
    try:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if name == "gemini":
            _prepare_gemini(folder)
        output = _run(command, message, folder, env, settings, closed)
        if name == "codex":
            return (folder / "answer").read_text(encoding="utf-8")
        reply = json.JSONDecoder().raw_decode(output, output.index("{"))[0]
        return "".join(reply["result" if name == "claude" else "response"])
    except OSError as error:
        raise Failure(
            f"`{name}` could not be run, or left no answer ({error.strerror}).", _hint(name)
        ) from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Failure(f"What `{name}` printed is not its usual reply.", _hint(name)) from None
    finally:
        if name == "gemini":
            _remove_gemini_transcripts(folder)
        shutil.rmtree(folder, ignore_errors=True)


def _hint(name: str) -> str:
    return f"Run `{name}` to check that it is up to date, signed in and within its limits."


def _run(
    command: list[str],
    message: str,
    folder: Path,
    env: dict[str, str],
    settings: DistilSettings,
    closed: threading.Event,
) -> str:
    timeout = settings.timeout if "timeout" in settings.model_fields_set else _PATIENCE
    # Files, since a child that outlives the client would hold a pipe open.
    with tempfile.TemporaryFile(dir=folder) as given, tempfile.TemporaryFile(dir=folder) as output:
        given.write(message.encode(errors="replace"))
        given.seek(0)
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=env,
            stdin=given,
            stdout=output,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        deadline = time.monotonic() + timeout
        while (status := process.poll()) is None:
            if closed.wait(0.05) or time.monotonic() > deadline:
                _end(process)
                raise Failure(
                    f"`{settings.llm}` did not answer within {timeout:g} seconds.",
                    f"{_hint(settings.llm)} Or raise `timeout` under [distil].",
                )
        if status:
            raise Failure(f"`{settings.llm}` failed with status {status}.", _hint(settings.llm))
        output.seek(0)
        return output.read(1 << 20).decode(errors="replace")


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Each client is a launcher with the real program below it."""
    with suppress(psutil.Error):
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
    process.kill()
    process.wait()


def _prepare_gemini(folder: Path) -> None:
    """It has no flags for these. A folder's settings overrule the user's, and leave an administrator's."""
    (folder / "policy.toml").write_text(_NO_TOOLS, encoding="utf-8")
    (folder / ".gemini").mkdir(exist_ok=True)
    settings = {"hooksConfig": {"enabled": False}, "context": {"includeDirectoryTree": False}}
    (folder / ".gemini" / "settings.json").write_text(json.dumps(settings), encoding="utf-8")


def _remove_gemini_transcripts(folder: Path) -> None:
    """It always writes one, in a folder of its own for each folder that it ran in."""
    home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")
    for marker in home.glob("tmp/*/.project_root"):
        with suppress(OSError, ValueError):
            if os.path.samefile(marker.read_text(encoding="utf-8").strip(), folder):
                shutil.rmtree(marker.parent)
