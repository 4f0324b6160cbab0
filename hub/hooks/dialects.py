"""Puts the payloads of tools that do not follow Claude Code's into its words."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

_QWEN_FILES = "--- Content from referenced files ---"
_ANTIGRAVITY_ARGUMENTS = {
    "CommandLine": "command",
    "Cwd": "workdir",
    "TargetFile": "file_path",
    "AbsolutePath": "file_path",
}


def translated(client: str, payload: Json) -> Json:
    if "hook_event_name" in payload:
        return _qwen(payload) if client == "qwen" else payload
    if client == "goose":
        names = {"hook_event_name": "event", "cwd": "working_dir", "prompt": "message"}
        own = {name: payload.get(theirs) for name, theirs in names.items()}
        return {**payload, **own, "tool_use_id": payload.get("tool_call_id")}
    return _antigravity(payload) if client == "antigravity" else payload


def _qwen(payload: Json) -> Json:
    if payload["hook_event_name"] == "UserPromptSubmit":
        # It also fires with no text after each tool, and `prompt` holds the files that the user named.
        sent = payload.get("submitted_prompt") or str(payload.get("prompt") or "").partition(_QWEN_FILES)[0]
        return {**payload, "prompt": sent} if sent else {}
    response = payload.get("tool_response")
    text = payload.get("error") or (isinstance(response, dict) and response.get("llmContent"))
    if not (isinstance(text, str) and text.startswith("Command: ") and "\nOutput: " in text):
        return payload
    output, found, ending = text.partition("\nOutput: ")[2].rpartition("\nError: ")
    code = ending.partition("\nExit Code: ")[2].partition("\n")[0]
    output = "" if output == "(empty)" else output
    plain = {"output": output, "exit_code": int(code)} if code.isdecimal() and len(code) < 12 else None
    return {**payload, "error": output, "tool_response": plain} if found and plain else payload


def _antigravity(payload: Json) -> Json:
    """It does not name the event. A call is one that was made, since the hub has no hook before one."""
    common = {
        "session_id": payload.get("conversationId"),
        "workspace_roots": payload.get("workspacePaths") or [],
    }
    if isinstance(call := payload.get("toolCall"), dict):
        given = call["args"] if isinstance(call.get("args"), dict) else {}
        return common | {
            "hook_event_name": "PostToolUseFailure" if payload.get("error") else "PostToolUse",
            "tool_name": call.get("name"),
            "tool_input": {
                ours: given[name] for name, ours in _ANTIGRAVITY_ARGUMENTS.items() if name in given
            },
            "error": payload.get("error"),
        }
    if "terminationReason" in payload:
        return common | {"hook_event_name": "stop"}
    # The first call of the model in a turn. A zero may be left out.
    is_first = payload.keys() & {"invocationNum", "initialNumSteps"} and not payload.get("invocationNum")
    return common | {"hook_event_name": "SessionStart"} if is_first else {}


def ungarbled(text: str, code_page: str = "") -> str:
    """On Windows, Cursor's PowerShell may read UTF-8 in the system's code page, and encode that again."""
    if text.isascii() or '"cursor_version"' not in text or not (os.name == "nt" or ":/" in _root(text)):
        return text
    code_page = code_page or ("mbcs" if os.name == "nt" else "cp1252")
    try:
        # Windows passes on the bytes that a code page leaves undefined as control characters.
        data = b"".join(
            bytes([ord(one)]) if "\x80" <= one < "\xa0" else one.encode(code_page) for one in text
        )
        mended = data.decode()
    except UnicodeError:
        return text
    # A word or two of sound Chinese can pass for UTF-8, but hardly for its longer sequences.
    return mended if len(data) == len(text) or max(mended) >= "\u0800" else text


def _root(text: str) -> str:
    """The start of the first workspace's path, where a drive would be."""
    return text.partition('"workspace_roots"')[2][:100].partition('"')[2][:4]
