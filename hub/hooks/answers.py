"""Puts the hub's answer in the form that each tool takes."""

import json

from hub.hooks.payloads import Report

# Kiro would hand `{}` to its model, and Goose would log it as a failure.
_SILENT = ("kiro", "goose")


class Stopped(Exception):
    """The only denial that Cascade and Kiro take: exit code 2, with the reason on stderr."""


def written(client: str, answer: dict[str, object] | str) -> str:
    """What the hook prints."""
    if not answer and client in _SILENT:
        return ""
    return f"{answer if isinstance(answer, str) else json.dumps(answer)}\n"


def shape(report: Report, context: str, denial: str) -> dict[str, object] | str:
    """Never an "allow", which would answer in the user's place. `{}` is no opinion."""
    if report.arguments["kind"] == "before":
        return _deny(report, denial) if denial else {}
    if not context:
        return {}
    if report.agent == "cursor":
        return {"additional_context": context}
    if report.agent == "antigravity":
        return {"injectSteps": [{"ephemeralMessage": context}]}
    return context if report.agent == "kiro" else _specific(report, additionalContext=context)


def _deny(report: Report, reason: str) -> dict[str, object]:
    if report.is_cascade or report.agent == "kiro":
        raise Stopped(reason)
    if report.agent == "cursor":
        return {"permission": "deny", "agent_message": reason, "user_message": reason}
    if report.name == "BeforeTool":
        return {"decision": "deny", "reason": reason}
    if report.agent in ("windsurf", "goose"):
        return {"decision": "block", "reason": reason}
    return _specific(report, permissionDecision="deny", permissionDecisionReason=reason)


def _specific(report: Report, **fields: str) -> dict[str, object]:
    # VS Code reads the inner copy and Copilot CLI the outer, which Codex would reject.
    outer = fields if report.agent in ("vscode", "copilot") else {}
    return {**outer, "hookSpecificOutput": {"hookEventName": report.name, **fields}}
