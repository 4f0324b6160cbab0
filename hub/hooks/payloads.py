"""Reads each tool's hook payload into the arguments of the `hook` operation."""

from __future__ import annotations

import json
import os
import re
import time

from hub.errors import InvalidInput
from hub.home import paths
from hub.hooks import dialects
from hub.vocabulary import INJECTION_TAG, MAX_CAPTURED, PATCHED_FILE, agent_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

# The tools' names for their events do not clash, and some tools use another's, so one table serves all.
_KINDS = {
    name: kind
    for kind, names in {
        "start": "SessionStart sessionStart PostCompaction",
        "compact": "preCompact",
        "prompt": "UserPromptSubmit BeforeAgent beforeSubmitPrompt pre_user_prompt",
        "before": "PreToolUse BeforeTool preToolUse pre_run_command pre_write_code",
        "tool": "PostToolUse PostToolUseFailure AfterTool postToolUse postToolUseFailure "
        "post_run_command post_write_code",
        "reply": "Stop AfterAgent afterAgentResponse post_cascade_response",
        "stop": "SessionEnd sessionEnd stop",
    }.items()
    for name in names.split()
}
_SHELLS = {"bash", "powershell", "shell", "exec", "exec_command"}
_SHELLS |= {"run_shell_command", "run_terminal_cmd", "run_in_terminal", "run_command"}
_SHELLS |= {"execute_bash", "execute_pwsh"}
_READS = {"read", "read_file", "view", "notebook_read", "view_file"}
_FILE_KEYS = ("file_path", "filePath", "notebook_path", "target_file", "path")
_EDITS = ("write", "edit", "replace", "patch", "delete", "create", "append")
_OUR_SERVERS = ("hub", "memory-hub")
_OUR_TOOL = (
    r"mcp__(?:plugin_memory.hub_|memory.)?hub__"
    r"|(?:mcp:|(?:mcp_|@)?(?:memory.)?hub(?:__|[_/-]))?memory_[a-z]+$"
)
# Where a tool's hooks can add text, if not at every kind of event.
_HEARS = {"kiro": ("start", "prompt"), "antigravity": ("start",), "goose": ()}
_BEGAN_IN = {"claude-code": "CLAUDE", "gemini": "GEMINI", "qwen": "QWEN", "windsurf": "DEVIN"}
_OUR_COMMAND = r"""(?:^|[;&|(\n]|-m )\s*["']?(?:[^\s;&|]*[/\\])?(?:memory-)?hub(?:\.exe)?["']? +[a-z-]"""
# Claude Code sends these as prompts, but no person typed them.
_NOT_TYPED = ("<task-notification>", "<system-reminder>", "<local-command-", "<bash-stdout>")
MAX_FILES = 100
_LONGEST_PATH = 1000


class Unreadable(Exception):
    pass


class Report:
    """What one run of a hook has to tell the hub."""

    def __init__(self, agent: str, payload: Json, name: str, arguments: Json) -> None:
        self.agent = agent
        self.name = name
        self.arguments = arguments
        self.directory = _directory(payload)
        self.project = _began_in(agent, payload, self.directory)
        named = _first(payload, "conversation_id", "session_id", "trajectory_id")
        self.session = named[:200] or time.strftime("day-%Y-%m-%d")
        self.is_cascade = "agent_action_name" in payload
        if "read" in arguments and (subagent := _first(payload, "agent_id")):
            # What a subagent is told as it explores never reaches the agent that goes on to edit.
            self.session = f"{self.session[:130]} {subagent[:69]}"
        kind = arguments["kind"]
        is_action = kind in ("before", "shell") or bool(arguments.get("files") or arguments.get("read"))
        # Cascade shows a hook's output to nobody but the user, unless it is a denial.
        hears = not self.is_cascade and kind in _HEARS.get(agent, (kind,))
        self.wants_answer = kind == "before" or (hears and (is_action or kind in ("start", "prompt")))
        # Most actions bring nothing, so only a failure is worth a stopped hub's start.
        may_help = kind in ("start", "prompt") or (kind == "shell" and arguments["failed"] is not False)
        self.awaits_start = self.wants_answer and may_help


def read(client: str, data: bytes, now: float) -> Report | None:
    """None for an event that is of no use, or is the hub's own doing."""
    payload = dialects.translated(client, _decode(data))
    name = _first(payload, "hook_event_name", "agent_action_name")
    kind = _KINDS.get(name)
    # Copilot CLI reports a subagent's task as a prompt, though it is a model's words and not the user's.
    if kind is None or (kind in ("prompt", "reply") and payload.get("agent_id")):
        return None
    details = {**payload, **_table(payload.get("tool_info"))}
    if name.endswith(("_command", "_code")):
        # Cascade has an event for each of its tools.
        details |= {"tool_name": "shell" if name.endswith("_command") else "write", "tool_input": {**details}}
    turn = _first(payload, "prompt_id", "turn_id", "generation_id", "timestamp")
    arguments: Json | None = {"kind": kind}
    if kind == "start":
        lost = name == "PostCompaction" or payload.get("source") in ("compact", "clear")
        arguments = {"kind": kind, "afresh": lost}
    elif kind == "prompt":
        text = _without_ours(_first(details, "prompt", "user_prompt"))
        arguments = None if text.startswith(_NOT_TYPED) else {"kind": kind, "text": text, "delivery": turn}
    elif kind == "reply":
        text = _first(
            details, "last_assistant_message", "prompt_response", "assistant_response", "text", "response"
        )
        arguments = {"kind": kind, "text": _without_ours(text), "delivery": turn}
    elif kind == "before":
        arguments = _before(details)
    elif kind == "tool":
        arguments = _after(details, name, turn)
    if arguments is None:
        return None
    arguments = {
        key: _bounded(value) if isinstance(value, str) else value for key, value in arguments.items()
    }
    return Report(_sender(client, payload), details, name, {**arguments, "at": now})


def _decode(data: bytes) -> Json:
    # Windows' shells add one or two byte order marks, and some write UTF-16.
    wide = data[:2] in (b"\xff\xfe", b"\xfe\xff") or data[1:2] == b"\0"
    text = data.decode("utf-16" if wide else "utf-8", "replace").lstrip("\ufeff")
    text = dialects.ungarbled(text).lstrip("\ufeff")
    try:
        payload = json.loads(text.strip() or "{}", strict=False)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise Unreadable("the tool's input was not a JSON object")
    return payload


def _sender(client: str, payload: Json) -> str:
    """Other tools also run Claude Code's hooks, and must not get its name or its rights that way."""
    # A Claude Code in their terminals inherits their variables, but names its transcript.
    borrowed = client == "claude-code" and "transcript_path" not in payload
    if "cursor_version" in payload or (borrowed and os.environ.get("CURSOR_VERSION")):
        return "cursor"
    if borrowed and os.environ.get("DEVIN_PROJECT_DIR"):
        return "windsurf"
    transcript = _first(payload, "transcript_path").lower()
    stamped = client == "claude-code" and "timestamp" in payload
    if client == "copilot" or (stamped and (borrowed or "copilot" in transcript)):
        # VS Code runs Copilot CLI's hooks, from a process that its terminals do not descend from.
        in_editor = os.environ.get("VSCODE_PID") and not os.environ.get("COPILOT_CLI")
        return "vscode" if in_editor or "copilot-chat" in transcript else "copilot"
    try:
        return agent_name(client)
    except InvalidInput:
        raise Unreadable("the hook's command names no valid client") from None


def _directory(payload: Json) -> str:
    """Empty for a window with no folder open."""
    folder = _first(payload, "cwd") or _root(payload)
    if not folder and payload.get("workspace_roots") is None:
        folder = _first(dict(os.environ), "DEVIN_PROJECT_DIR", "CLAUDE_PROJECT_DIR") or os.getcwd()
    return _whole(folder)


def _began_in(agent: str, payload: Json, directory: str) -> str:
    """The session's own folder, once the agent has changed to another that git does not place."""
    named = os.environ.get(f"{_BEGAN_IN[agent]}_PROJECT_DIR", "") if agent in _BEGAN_IN else ""
    began = os.path.join(_whole(named or _root(payload)), "")
    is_inside = bool(began) and directory.startswith(began) and not paths.is_in_repository(directory)
    # The home folder, and those above it, are no project.
    return (
        os.path.dirname(began) if is_inside and not os.path.expanduser(f"~{os.sep}").startswith(began) else ""
    )


def _root(payload: Json) -> str:
    roots = payload.get("workspace_roots")
    return roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""


def _whole(folder: str) -> str:
    return os.path.abspath(_native(folder)) if folder and "\0" not in folder else ""


def _native(path: str) -> str:
    """Cursor writes C:\\ as /c:/."""
    return path[1:] if os.name == "nt" and path[:1] == "/" and path[2:3] == ":" else path


def _call(payload: Json) -> Json | None:
    """What a tool call runs, edits or reads. None for a call of the hub's own."""
    name = _first(payload, "tool_name").lower()
    given = _table(payload.get("tool_input"))
    server = _table(payload.get("mcp_server")).get("name") or _table(payload.get("mcp_context")).get(
        "server_name"
    )
    if (
        not name
        or server in _OUR_SERVERS
        or (("hub" in name or "memory" in name) and re.match(_OUR_TOOL, name))
    ):
        return None
    if name in _SHELLS:
        words = given.get("command")
        command = " ".join(map(str, words)) if isinstance(words, list) else ""
        command = command or _first(given, "command", "cmd", "command_line")
        folders = _located(payload, [_first(given, "working_directory", "workdir", "dir_path")])
        where = {"folder": folders[0]} if folders else {}
        return {"command": command, **where} if command else None
    # Copilot CLI's editor also views.
    if name in _READS or (name == "edit" and given.get("command") == "view"):
        field = "read"
    elif not name.startswith("mcp") and any(verb in name for verb in _EDITS):
        field = "files"
    else:
        return {}
    several = given.get("files") or given.get("replacements")
    members = [given, *(several[:MAX_FILES] if isinstance(several, list) else ())]
    files = [one if isinstance(one, str) else _first(_table(one), *_FILE_KEYS) for one in members]
    if not any(files):
        patch = _first(given, "command", "input", "patch", "patchText") or _first(payload, "tool_input")
        files = re.findall(PATCHED_FILE, patch)
    files = _located(payload, files)[:MAX_FILES]
    return {field: files} if files else {}


def _located(payload: Json, given: list[str]) -> list[str]:
    """A tool's relative path starts at its working folder, and the hub's at the top of the project."""
    directory = _directory(payload)
    whole = (os.path.join(directory, _native(path)) for path in given if path.strip() and "\0" not in path)
    return [path for path in whole if len(path) <= _LONGEST_PATH]


def _before(payload: Json) -> Json | None:
    call = _call(payload)
    return {"kind": "before", **call} if call and "read" not in call else None


def _after(payload: Json, event: str, turn: str) -> Json | None:
    call = _call(payload)
    if call is None:
        return None
    name, id = payload["tool_name"], _first(payload, "tool_use_id", "timestamp")
    output, failed = _outcome(payload, event)
    common = {"text": name, "failed": failed, "delivery": id and f"{turn} {id}"}
    if command := call.get("command"):
        if "hub" in command and re.search(_OUR_COMMAND, command[:2000]):
            return None
        return {**common, **call, "kind": "shell", "output": _without_ours(output)}
    # What other tools return is files and web pages. Only their errors are kept.
    common |= {"kind": "tool", "output": output if failed else ""}
    if "files" in call and not failed:
        return {**common, **call}
    file = _first(_table(payload.get("tool_input")), *_FILE_KEYS)[:_LONGEST_PATH]
    return {**common, **({} if failed else call), "text": f"{name} {os.path.basename(file)}".strip()}


def _outcome(payload: Json, event: str) -> tuple[str, bool | None]:
    """What the tool printed, and whether it failed, if the payload says."""
    if event.endswith("Failure"):
        stopped = payload.get("is_interrupt") or payload.get("failure_type") == "permission_denied"
        return _first(payload, "error", "error_message"), None if stopped else True
    if printed := _first(_table(payload.get("tool_result")), "text_result_for_llm"):
        return _copilot(printed)
    response = payload.get("tool_response", payload.get("tool_output"))
    if isinstance(response, str) and response.startswith("Output:\n") and "\nExit Code: " in response[-30:]:
        return _gemini(response.removeprefix("Output:\n"), False)  # Kiro ends it alike.
    if isinstance(response, str):
        # Cursor's is JSON in a string. Codex's is the bare output, which may be JSON too.
        parsed = _table(response) if "tool_output" in payload else {}
        if not parsed:
            return response, None
        response = parsed
    if not isinstance(response, dict):
        return "", None
    if isinstance(text := response.get("llmContent"), str):
        return _gemini(text, bool(response.get("error")))
    parts = (response.get(name) for name in ("stdout", "output", "stderr", "error"))
    output = "\n".join(part for part in parts if part and isinstance(part, str))
    code = response.get("exitCode", response.get("exit_code"))
    if isinstance(code, int):
        return output, code != 0
    if response.get("success") is False or response.get("isError") or response.get("error"):
        return output, True
    # Devin's `success` may only mean that the command was run.
    return output, None if "success" in response or response.get("interrupted") else False


def _copilot(text: str) -> tuple[str, bool | None]:
    output, _, last = text.rstrip().rpartition("\n")
    _, found, code = last.rpartition(" with exit code ")
    return (output, code != "0>") if found and last[0] + last[-1] == "<>" else (text, None)


def _gemini(text: str, failed: bool) -> tuple[str, bool]:
    lines = text.removeprefix("<untrusted_context>\n").removeprefix("Output: ").splitlines()
    while lines and lines[-1].startswith(
        ("</untrusted_context>", "Process Group PGID:", "Background PIDs:", "Signal:", "Exit Code:")
    ):
        name, _, value = lines.pop().partition(": ")
        failed |= name in ("Exit Code", "Signal") and value not in ("0", "(none)")
    return "\n".join(lines).removeprefix("(empty)"), failed


def _without_ours(text: str) -> str:
    """Gemini CLI hands injected text back as part of the prompt, and a model may repeat it."""
    for opening, closing in (
        ("<hook_context>", "</hook_context>"),
        # Quoted text cannot start a line, so it cannot end the block early.
        (f"<{INJECTION_TAG}>", f"\n</{INJECTION_TAG}>"),
        (f"&lt;{INJECTION_TAG}&gt;", f"\n&lt;/{INJECTION_TAG}&gt;"),  # As Qwen Code passes it on.
    ):
        kept, position = [], 0
        while (start := text.find(opening, position)) >= 0 and (end := text.find(closing, start)) >= 0:
            kept.append(text[position:start])
            position = end + len(closing)
        text = "".join(kept) + text[position:]
    return text.strip()


def _bounded(text: str) -> str:
    """Far more than is kept, so that a secret that this cuts in two lies in the part that goes."""
    half = MAX_CAPTURED // 2 - 2
    return text if len(text) <= MAX_CAPTURED else f"{text[:half]}\n…\n{text[-half:]}"


def _first(values: Json, *names: str) -> str:
    return next((value for name in names if isinstance(value := values.get(name), str) and value), "")


def _table(value: object) -> Json:
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}
