"""Puts the hub's answer in the form that each tool takes."""

from hub.hooks.payloads import Report


class Stopped(Exception):
    """Cascade's only denial: exit code 2, with the reason on stderr."""


def shape(report: Report, context: str, denial: str) -> dict[str, object]:
    """Never an "allow", which would answer in the user's place. To every tool, `{}` is no opinion."""
    if report.arguments["kind"] == "before":
        return _deny(report, denial) if denial else {}
    if not context:
        return {}
    if report.agent == "cursor":
        return {"additional_context": context}
    return _specific(report, additionalContext=context)


def _deny(report: Report, reason: str) -> dict[str, object]:
    if report.is_cascade:
        raise Stopped(reason)
    if report.agent == "cursor":
        return {"permission": "deny", "agent_message": reason, "user_message": reason}
    if report.name == "BeforeTool":
        return {"decision": "deny", "reason": reason}
    if report.agent == "windsurf":
        return {"decision": "block", "reason": reason}
    return _specific(report, permissionDecision="deny", permissionDecisionReason=reason)


def _specific(report: Report, **fields: str) -> dict[str, object]:
    # VS Code reads the inner copy and Copilot CLI the outer, which Codex would reject.
    outer = fields if report.agent == "vscode" else {}
    return {**outer, "hookSpecificOutput": {"hookEventName": report.name, **fields}}
