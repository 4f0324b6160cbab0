"""Keeping several machines' memory the same."""

from __future__ import annotations

import os

from hub import render, replies, sync
from hub.cli import options, terminal
from hub.cli.commands import Args, command
from hub.cli.options import takes
from hub.cli.terminal import call, owner
from hub.errors import InvalidInput
from hub.render import text


@command("sync init", *takes("sync.init"), examples=["hub sync init ~/Dropbox/hub"])
def init(args: Args) -> int:
    """Start syncing from this machine: make the key, and publish to a folder.

    Run again, it keeps the key and moves to another folder.
    """
    result = owner().call("sync.init", folder=args.folder and _full(args.folder))
    where = (
        f"Syncing through {render.line(result['folder'])}." if result["folder"] else "The sync key is ready."
    )
    then = "Next, run `hub sync invite` here and `hub sync join` on each other machine."
    return _report(args, result, where, *[_moved(result)] * bool(result["folder"]), then)


@command("sync invite", examples=["hub sync invite"])
def invite(args: Args) -> None:
    """Print the pairing code that `hub sync join` asks for."""
    result = owner().call("sync.invite")
    if not args.json:
        terminal.say("Whoever has this code can read and erase all synced memory. Keep it like a password.")
    terminal.show(args, result, result["code"])


@command("sync join", *takes("sync.join"), options.DRY_RUN, examples=["hub sync join ~/Dropbox/hub"])
def join(args: Args) -> int:
    """Join the machines that already sync. Memories on both sides are kept.

    The pairing code comes from a prompt or standard input.
    """
    request = {"folder": _full(args.folder), "code": terminal.read_secret("Pairing code: ")}
    if args.dry_run or (terminal.interactive() and not args.yes):
        preview = owner().call("sync.join", **request, dry_run=True)
        if args.dry_run:
            terminal.show(args, preview, "The code is right. Nothing was changed.")
            return 0
        terminal.say("\n".join(render.notes(preview)))
        terminal.confirm(args, "Join, and publish this machine's memories?")
    result = owner().call("sync.join", **request)
    return _report(args, result, "Joined.", _moved(result))


@command("sync now", examples=["hub sync now"])
def now(args: Args) -> int:
    """Merge and publish at once, without waiting for the hub to do it."""
    result = owner().call("sync.now")
    return _report(args, result, _moved(result))


@command("sync status", examples=["hub sync status"])
def status(args: Args) -> int:
    """Show where this machine syncs, what is unpublished and what went wrong."""
    result = owner().call("sync.status")
    if not (result["key"] or result["folder"]):
        lines = ["Sync is not set up. Run `hub sync init FOLDER`, or `hub sync join FOLDER`."]
        lines += [render.line(f"Kept out: {name}") for name in result["keep_out"]]
        return _report(args, result, *lines)
    waiting = result["unpublished"]
    rows = {
        "Folder": result["folder"] and f"{result['folder']} ({render.count(result['files'], 'file')})",
        "Changes": result["folder"] and (f"{waiting:,} not published yet" if waiting else "all published"),
        "Peers": ", ".join(result["peers"]),
        "Last round": result["checked_at"] and text.moment(result["checked_at"]),
        "Automatic": "on" if result["automatic"] else "off",
        "Key": {"keyring": "in the OS keyring", "file": "in a file in the data folder"}.get(
            result["key"] or ""
        ),
        "Kept out": ", ".join(result["keep_out"]),
        "Held": result["held"] and f"{render.count(result['held'])} hidden from agents until `hub scrub`",
    }
    return _report(args, result, *(f"{name:<11} {render.line(row)}" for name, row in rows.items() if row))


@command("sync drop", *takes("sync.drop"), examples=["hub sync drop desk.local:7392"])
def drop(args: Args) -> None:
    """Stop calling another hub."""
    terminal.show(args, call(args, "sync.drop"), "This machine no longer calls it.")


@command("sync exclude", *takes("sync.exclude"), examples=["hub sync exclude client-work"])
def exclude(args: Args) -> None:
    """Keep a project's memories on this machine."""
    result = call(args, "sync.exclude")
    terminal.show(args, result, f"This machine does not publish {render.line(result['project'])}.")


@command("sync include", *takes("sync.include"), examples=["hub sync include client-work"])
def include(args: Args) -> None:
    """Sync a project that was kept out."""
    result = call(args, "sync.include")
    terminal.show(args, result, f"{render.line(result['project'])} syncs again.")


@command("sync rekey", examples=["hub sync rekey"])
def rekey(args: Args) -> int:
    """Replace the sync key, as after losing a laptop."""
    terminal.confirm(args, "Replace the sync key? Every other machine must then join again.")
    result = owner().call("sync.rekey")
    then = "Run `hub sync invite` here and `hub sync join` on each machine that you keep."
    return _report(args, result, f"The sync key is replaced. {then}")


@command("sync leave", examples=["hub sync leave"])
def leave(args: Args) -> None:
    """Stop syncing and forget the key. The memories here and the folder stay."""
    terminal.confirm(
        args, "Forget the sync key? Without its code, this machine cannot open the folder again."
    )
    result = owner().call("sync.leave")
    lines = ["This machine no longer syncs." if result["status"] == "left" else "Sync was not set up."]
    if result["unpublished"]:
        lines.append(f"Not published, and only here: {render.count(result['unpublished'], 'change')}.")
    terminal.show(args, result, "\n".join(lines))


def _full(given: str) -> str:
    if given == "-":
        raise InvalidInput("Syncing needs a folder, not a stream.", "For a folder named -, write ./-.")
    return given if sync.is_address(given) else os.path.abspath(os.path.expanduser(given))


def _moved(result: replies.Synced) -> str:
    return f"Merged {render.count(result['merged'], 'change')} and published {result['published']:,}."


def _report(args: Args, result: replies.Synced | replies.SyncStatus, *lines: str) -> int:
    troubles = [f"Error: {render.line(error)}" for error in result["errors"]]
    terminal.show(args, result, "\n".join([*lines, *troubles, *map(render.line, result["problems"])]))
    return 1 if result["errors"] else 0
