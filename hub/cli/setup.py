"""Wiring the hub into AI tools, and checking that it works."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from hub import render
from hub.cli import terminal
from hub.cli.commands import Args, command, flag, option
from hub.client import remote
from hub.errors import HubError, InvalidInput
from hub.home import environment, paths
from hub.mcp.catalog import PROFILES
from hub.render import Json

if TYPE_CHECKING:
    from hub.setup.install.clients import Client
    from hub.setup.install.plan import Plan

_SCOPE = option(
    "--scope", "your own settings (default), or this project's", choices=("user", "project"), default="user"
)
_DRY_RUN = flag("--dry-run", "show the changes as a diff, and make none")


@command(
    "install",
    option(
        "clients", "such as claude-code or cursor (default: all that are found)", nargs="*", metavar="CLIENT"
    ),
    _SCOPE,
    _DRY_RUN,
    flag("--print", "print what to add by hand, and change nothing"),
    flag("--no-hooks", "leave out the hooks that capture and recall by themselves"),
    option("--tools", "which tools the client lists (default: core)", choices=PROFILES),
    option("--url", "call another machine's hub directly; its token is asked for, or read from stdin"),
    examples=[
        "hub install",
        "hub install claude-code codex --yes",
        "hub install cursor --scope project --dry-run",
        "hub install gemini --url https://desk.local:7392 --yes < token.txt",
    ],
)
def install(args: Args) -> int:
    """Register the hub in your AI tools, each under its own agent name.

    All else in their files is kept, and each file is backed up first.
    """
    from hub.setup.install import clients, wiring
    from hub.setup.install.launch import Launch
    from hub.setup.install.plan import Plan

    host, project = clients.Host.here(), _project(args)
    chosen = [clients.load(name) for name in dict.fromkeys(args.clients or clients.names())]
    if not args.clients:
        found = (one for one in chosen if one.is_on(host) or Plan(host, project).is_installed(one))
        chosen = [client for client in found if client.files(host, project)]
    if not chosen:
        raise InvalidInput(
            "No AI tool was found on this machine.",
            f"Name one, as in `hub install cursor`. Known: {', '.join(clients.names())}.",
        )
    url, token = _remote(args) if args.url is not None else ("", "")
    wish = wiring.Wish(Launch.here(host), not (args.no_hooks or url), args.tools, url, token)

    def make() -> Plan:
        plan = Plan(host, project, blank=args.print)
        for client in chosen:
            plan.install(client, wish)
        return plan

    if args.print:
        return _print(args, make())
    plan = _carry_out(args, make, chosen, "already set up")
    result = _result(args, plan, chosen, "installed")
    lines = [_summary(args, plan, chosen, "already set up")]
    if not args.dry_run and (working := [one for one in chosen if one.name not in dict(plan.problems)]):
        environment.note(paths.data_folder())
        result["notes"] += _advice(plan, working, wish.hooks, url)
        if not url and not remote.is_connected(paths.data_folder()):
            from hub.cli import past

            result["notes"] += [*_fetch_model(), *past.offer(args)]
        lines += render.notes(result)
        restart = "Restart those tools. " if plan.changes else ""
        lines.append(
            f"{restart}`hub doctor` checks the set-up. Next, bring in your rules and notes: hub import"
        )
    else:
        lines += render.notes(result)
    terminal.show(args, result if args.json else {}, "\n".join(lines))
    return _report(plan)


@command(
    "uninstall",
    option("clients", "such as claude-code or cursor (default: all)", nargs="*", metavar="CLIENT"),
    _SCOPE,
    _DRY_RUN,
    examples=["hub uninstall", "hub uninstall cursor --scope project"],
)
def uninstall(args: Args) -> int:
    """Take the hub out of your AI tools. Memories stay."""
    from hub.setup.install import clients, disk
    from hub.setup.install.plan import Plan

    host, project = clients.Host.here(), _project(args)
    chosen = [clients.load(name) for name in dict.fromkeys(args.clients or clients.names())]

    def make() -> Plan:
        plan = Plan(host, project)
        # One that took a file goes last, or it would hand the file back to another that is going too.
        for client in sorted(chosen, key=lambda one: any("takes_from" in spec for spec in one.specs)):
            plan.uninstall(client)
        return plan

    named = chosen if args.clients else []
    plan = _carry_out(args, make, named, "not set up")
    result = _result(args, plan, chosen, "uninstalled")
    if not project:
        result["notes"] += [
            f"{folder} has its own set-up: run `hub uninstall --scope project` there."
            for folder in disk.projects()
            if os.path.isdir(folder)
        ]
    text = _summary(args, plan, named, "not set up") or "The hub is not set up in any tool."
    terminal.show(args, result, f"{text}\nYour memories stay in {paths.data_folder()}.")
    return _report(plan)


@command(
    "doctor",
    flag("--fix", "repair what is safe to repair, such as the paths after the hub has moved"),
    examples=["hub doctor", "hub doctor --fix"],
)
def doctor(args: Args) -> int:
    """Check the hub and each tool's set-up, and say how to cure what is wrong.

    It launches each configured command as its tool would, and makes a real call.
    """
    from contextlib import closing

    from hub import client, git
    from hub.setup.doctor import examine
    from hub.setup.doctor.findings import Finding, Patient, failure
    from hub.setup.install.clients import Host

    folder = terminal.working_folder()
    checkout = git.inspect(folder)
    project = checkout.worktree or checkout.folder if checkout else None
    with closing(client.Client(terminal.caller(), timeout=300)) as hub:
        patient = Patient(Host.here(), hub, folder, project)
        findings = list(examine(patient))
        fixed: list[str] = []
        failed: list[Finding] = []
        for finding in findings if args.fix else ():
            try:
                if finding.fix:
                    finding.fix()
                    fixed.append(finding.message)
            except HubError as error:
                failed.append(failure(finding.check, error))
        findings = [*(examine(patient) if fixed else findings), *failed]
    failures = sum(one.level == "fail" for one in findings)
    warnings = sum(one.level == "warn" for one in findings)
    lines = [f"{'fixed':<22}{render.line(message)}" for message in fixed]
    for one in findings:
        lines.append(f"{one.level:<6}{one.check:<15} {render.line(one.message)}")
        lines += [f"{'':<22}{render.line(one.cure)}"] if one.cure else []
    lines.append(
        f"\nFailures: {failures}. Warnings: {warnings}." if failures or warnings else "\nAll is well."
    )
    listed = [
        {"check": one.check, "level": one.level, "message": one.message, "cure": one.cure}
        | {"fixable": bool(one.fix)}
        for one in findings
    ]
    terminal.show(args, {"ok": not failures, "findings": listed, "fixed": fixed}, "\n".join(lines))
    return 1 if failures else 0


@command(
    "completion",
    option("shell", "the shell", choices=("bash", "zsh", "fish", "powershell")),
    examples=[
        "hub completion bash > ~/.local/share/bash-completion/completions/hub",
        "hub completion zsh > ~/.zfunc/_hub",
        "hub completion fish > ~/.config/fish/completions/hub.fish",
    ],
)
def completion(args: Args) -> None:
    """Print a script that makes the Tab key complete commands and options."""
    from hub.cli.completion import script

    program = "memory-hub" if os.path.basename(sys.argv[0]).startswith("memory-hub") else "hub"
    text = script(args.shell, program)
    terminal.show(args, {"script": text}, text)


def _project(args: Args) -> str | None:
    from hub import git

    if args.scope == "user":
        return None
    if not (checkout := git.inspect(terminal.working_folder())):
        raise InvalidInput("This folder is not a project.", "Change to one, or leave out --scope.")
    return checkout.worktree or checkout.folder


def _remote(args: Args) -> tuple[str, str]:
    from hub.setup.install import wiring

    if len(args.clients) != 1:
        raise InvalidInput("--url takes one client, since each has its own token.", "Name the client.")
    if args.scope == "project" and not args.print:
        raise InvalidInput("A token must not go into a repository.", "Leave out --scope.")
    parts = re.fullmatch(r"(https?://[\w.:\[\]-]+)(?:/mcp)?/?(\?[\w=&%./:-]*)?", args.url)
    if not parts:
        raise InvalidInput("--url is not a hub's address.", "Give one such as https://desk.local:7392.")
    query = [*filter(None, [(parts[2] or "")[1:], args.tools and f"tools={args.tools}"])]
    url = f"{parts[1]}/mcp{'?' if query else ''}{'&'.join(query)}"
    if args.print:
        return url, "TOKEN"
    token = terminal.read_secret("Paste the token (it is not shown): ")
    if not wiring.TOKEN.fullmatch(token):
        raise InvalidInput(
            "That is not a hub's token.",
            f"Run `hub token create {args.clients[0]}` on the hub's machine. An invite is for `hub connect`.",
        )
    return url, token


def _carry_out(args: Args, make: Callable[[], Plan], chosen: Sequence[Client], idle: str) -> Plan:
    plan = make()
    if args.dry_run or not plan.changes:
        return plan
    if not args.yes:
        terminal.say(_summary(args, plan, chosen, idle, done=False))
        _report(plan)
        terminal.confirm(args, "Make these changes?")
        # A running tool may have saved its file while the question waited.
        plan = make()
    plan.apply()
    return plan


def _summary(args: Args, plan: Plan, chosen: Sequence[Client], idle: str, done: bool = True) -> str:
    past = {"create": "created", "edit": "edited", "delete": "deleted"}
    rows = [
        (change.client, past[change.action] if done and not args.dry_run else change.action, change.path)
        for change in plan.changes
    ]
    busy = {change.client for change in plan.changes}
    failed = dict(plan.problems)
    rows += [
        (name, "failed" if name in failed else idle, "")
        for name in dict.fromkeys([*(client.name for client in chosen), *failed])
        if name not in busy
    ]
    parts = [terminal.table(["client", "change", "file"], rows, "")]
    if args.dry_run:
        parts += [_masked(change.diff()) for change in plan.changes]
    elif backup := next((change.backup for change in plan.changes if change.backup), None):
        parts.append(f"The files as they were are in {render.line(os.path.dirname(backup))}.")
    return "\n\n".join(parts)


@cache
def _masked(diff: str) -> str:
    """A line that we change may also hold another server's key."""
    from hub.scrub import Scrubber

    return "\n".join(map(render.safe, Scrubber.load().scrub(diff).text.splitlines()))


def _result(args: Args, plan: Plan, chosen: Sequence[Client], status: str) -> Json:
    changes = [
        {"client": one.client, "path": one.path, "action": one.action, "backup": one.backup}
        | ({"diff": _masked(one.diff())} if args.dry_run else {})
        for one in plan.changes
    ]
    status = "planned" if args.dry_run else status if changes else "unchanged"
    return {
        "status": "failed" if plan.problems else status,
        "clients": [client.name for client in chosen],
        "changes": changes,
        "problems": [{"client": name, **error.dump()} for name, error in plan.problems],
        "notes": list(plan.notes),
    }


def _print(args: Args, plan: Plan) -> int:
    files = [
        {"client": one.client, "path": one.path, "text": one.new.text} for one in plan.changes if one.new
    ]
    if args.json:
        terminal.show(args, {"files": files}, "")
    for file in [] if args.json else files:
        terminal.say(f"# {file['client']}: {render.line(file['path'])}")
        print(file["text"], end="", flush=True)
    return _report(plan)


def _report(plan: Plan) -> int:
    for name, error in plan.problems:
        terminal.say(f"hub: {name}: {render.safe(str(error))}")
    return 1 if plan.problems else 0


def _advice(plan: Plan, chosen: Sequence[Client], hooks: bool, url: str) -> list[str]:
    changed = {change.client for change in plan.changes}
    notes = []
    for client in (one for one in chosen if one.name in changed):
        applies = {"": False, "hooks": hooks, "project": bool(plan.project)}
        notes += [f"{gate.text} {gate.cure}" for gate in client.gates if applies[gate.only]]
        notes += [text for other, text in client.borrows.items() if other in changed]
    if changed and plan.project:
        notes.append("These files hold this machine's paths, so think before you commit them.")
    if url.startswith("https:"):
        notes.append(
            "The client must trust the hub's certificate. `hub connect` needs none, and has hooks too."
        )
    elif url:
        notes.append("That address has no TLS, so a network on the way could read the token and memories.")
    elif os.environ.get("HUB_DATABASE_URL"):
        notes.append("HUB_DATABASE_URL may hold a password, so it is not copied. Keep `hub serve` running.")
    return notes


def _fetch_model() -> list[str]:
    try:
        model = terminal.wait_for_model(vectors=False)
    except HubError as error:
        return [f"The tools are set up, but the hub does not start. {error}"]
    if model["state"] in ("ready", "off"):
        return []
    cause = f" ({model['problem']})" if model["problem"] else ""
    return [f"The search model is not here yet{cause}. Search is by keyword until the hub has fetched it."]
