"""Reads each tool's hook payload into the arguments of the `hook` operation, and shapes the answer."""

from __future__ import annotations

import json
import os
import re
import time

from hub.errors import InvalidInput
from hub.vocabulary import INJECTION_TAG, MAX_CAPTURED, agent_name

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
        "tool": "PostToolUse PostToolUseFailure AfterTool postToolUse postToolUseFailure",
        "cascade": "post_run_command post_write_code",
        "reply": "Stop AfterAgent afterAgentResponse post_cascade_response",
        "stop": "SessionEnd sessionEnd stop",
    }.items()
    for name in names.split()
}
_SHELLS = {"bash", "powershell", "shell", "run_shell_command", "exec", "exec_command", "run_terminal_cmd"}
_EDITS = ("write", "edit", "replace", "patch", "delete", "create")
_OUR_SERVERS = ("hub", "memory-hub")
_OUR_TOOL = r"mcp__(?:memory.)?hub__|(?:mcp:|mcp_(?:memory.)?hub_)?memory_[a-z]+$"
_OUR_COMMAND = r"""(?:^|[;&|(\n]|-m )\s*["']?(?:[^\s;&|]*[/\\])?(?:memory-)?hub(?:\.exe)?["']? +[a-z-]"""
# Claude Code sends these as prompts, but no person typed them.
_NOT_TYPED = ("<task-notification>", "<system-reminder>", "<local-command-", "<bash-stdout>")
MAX_FILES = 100


class Unreadable(Exception):
    pass


class Report:
    """What one run of a hook has to tell the hub."""

    def __init__(self, agent: str, payload: Json, name: str, arguments: Json) -> None:
        self.agent = agent
        self.name = name
        self.arguments = arguments
        self.directory = _directory(payload)
        named = _first(payload, "conversation_id", "session_id", "trajectory_id")
        self.session = named[:200] or time.strftime("day-%Y-%m-%d")
        kind = arguments["kind"]
        may_help = kind in ("start", "prompt") or (kind == "shell" and arguments["failed"] is not False)
        # Cascade shows a hook's output to nobody but the user.
        self.wants_answer = may_help and "agent_action_name" not in payload

    def reply(self, context: str) -> Json:
        if not context:
            return {}
        if self.agent == "cursor":
            return {"additional_context": context}
        return {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": context}}


def read(client: str, data: bytes, now: float) -> Report | None:
    """None for an event that is of no use, or is the hub's own doing."""
    payload = _decode(data)
    name = _first(payload, "hook_event_name", "agent_action_name")
    kind = _KINDS.get(name)
    if kind is None:
        return None
    details = {**payload, **_table(payload.get("tool_info"))}
    turn = _first(payload, "prompt_id", "turn_id", "generation_id", "timestamp")
    arguments: Json | None = {"kind": kind}
    if kind == "start":
        lost = name == "PostCompaction" or payload.get("source") in ("compact", "clear")
        arguments = {"kind": kind, "afresh": lost}
    elif kind == "prompt":
        text = _without_ours(_first(details, "prompt", "user_prompt"))
        arguments = None if text.startswith(_NOT_TYPED) else {"kind": kind, "text": text, "delivery": turn}
    elif kind == "reply":
        text = _first(details, "last_assistant_message", "prompt_response", "text", "response")
        arguments = {"kind": kind, "text": _without_ours(text), "delivery": turn}
    elif kind == "cascade":
        tool = "shell" if name == "post_run_command" else "write"
        arguments = _tool({**details, "tool_name": tool, "tool_input": details}, name, turn)
    elif kind == "tool":
        arguments = _tool(payload, name, turn)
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
    try:
        payload = json.loads(text.strip() or "{}", strict=False)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise Unreadable("the tool's input was not a JSON object")
    return payload


def _sender(client: str, payload: Json) -> str:
    """Cursor and Devin also run Claude Code's hooks, and must not get its name or its rights that way."""
    # A Claude Code in their terminals inherits their variables, but names its transcript.
    borrowed = client == "claude-code" and "transcript_path" not in payload
    if "cursor_version" in payload or (borrowed and os.environ.get("CURSOR_VERSION")):
        return "cursor"
    if borrowed and os.environ.get("DEVIN_PROJECT_DIR"):
        return "windsurf"
    try:
        return agent_name(client)
    except InvalidInput:
        raise Unreadable("the hook's command names no valid client") from None


def _directory(payload: Json) -> str:
    """Empty for a window with no folder open."""
    roots = payload.get("workspace_roots")
    root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
    folder = _first(payload, "cwd") or root
    if not folder and roots is None:
        folder = _first(dict(os.environ), "DEVIN_PROJECT_DIR", "CLAUDE_PROJECT_DIR") or os.getcwd()
    # Cursor writes C:\ as /c:/.
    folder = folder[1:] if os.name == "nt" and folder[:1] == "/" and folder[2:3] == ":" else folder
    return os.path.abspath(folder) if folder and "\0" not in folder else ""


def _tool(payload: Json, event: str, turn: str) -> Json | None:
    name = _first(payload, "tool_name")
    given = _table(payload.get("tool_input"))
    server = _table(payload.get("mcp_server")).get("name") or _table(payload.get("mcp_context")).get(
        "server_name"
    )
    folded = name.lower()
    if not name or server in _OUR_SERVERS or (folded.startswith("m") and re.match(_OUR_TOOL, folded)):
        return None
    call = _first(payload, "tool_use_id", "timestamp")
    output, failed = _outcome(payload, event)
    common = {"text": name, "failed": failed, "delivery": call and f"{turn} {call}"}
    if folded in _SHELLS:
        command = given.get("command")
        command = " ".join(map(str, command)) if isinstance(command, list) else ""
        command = command or _first(given, "command", "cmd", "command_line")
        if not command or ("hub" in command and re.search(_OUR_COMMAND, command[:2000])):
            return None
        return {**common, "kind": "shell", "command": command, "output": _without_ours(output)}
    # What other tools return is files and web pages. Only their errors are kept.
    common |= {"kind": "tool", "output": output if failed else ""}
    file = _first(given, "file_path", "notebook_path", "target_file", "path")[:1000]
    if failed or folded.startswith("mcp") or not any(verb in folded for verb in _EDITS):
        return {**common, "text": f"{name} {os.path.basename(file)}".strip()}
    patch = _first(given, "command", "input", "patch") or _first(payload, "tool_input")
    files = [file] if file else re.findall(r"(?m)^\*\*\* (?:\w+ File|Move to): (.{1,1000}?)\r?$", patch)
    return {**common, "files": files[:MAX_FILES]}


def _outcome(payload: Json, event: str) -> tuple[str, bool | None]:
    """What the tool printed, and whether it failed, if the payload says."""
    if event.endswith("Failure"):
        stopped = payload.get("is_interrupt") or payload.get("failure_type") == "permission_denied"
        return _first(payload, "error", "error_message"), None if stopped else True
    response = payload.get("tool_response", payload.get("tool_output"))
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
