"""Making, listing and restoring backups."""

from __future__ import annotations

from collections.abc import Callable

from hub import render, replies
from hub.cli import process, terminal
from hub.cli.commands import Args, command, flag, option
from hub.errors import InvalidInput
from hub.home import paths


@command("backup", examples=["hub backup"])
def back_up(args: Args) -> None:
    """Make a verified backup now. The hub also makes one each day."""
    result = terminal.owner().call("backup")
    terminal.show(args, result, f"Saved {render.count(result['entries'] or 0, 'entry')} to {result['file']}.")


@command("backup list", examples=["hub backup list"])
def listing(args: Args) -> None:
    """List the backups, newest first. It works while the hub cannot start."""
    from hub.operations.oversight import backups

    result = backups.listing(paths.data_folder())
    rows = [
        (
            one["name"],
            render.moment(one["made_at"]),
            "unreadable" if one["entries"] is None else f"{one['entries']:,}",
            f"{one['bytes'] / 1e6:,.1f} MB",
        )
        for one in result["backups"]
    ]
    table = terminal.table(["name", "made", "entries", "size"], rows, "No backups yet.")
    damaged = [render.line(f"Damaged, or not a backup: {path}") for path in result["damaged"]]
    terminal.show(args, result, "\n".join([table, *damaged]))


@command(
    "backup restore",
    option("name", "a backup's name or number (default: the fullest sound one)", nargs="?", metavar="NAME"),
    flag("--exact", "go back to the backup: leave out what is newer, except erasures"),
    flag("--local", "mend a damaged local.db (rules, tokens, proposals) instead"),
    examples=["hub backup restore", "hub backup restore 12 --exact", "hub backup restore --local"],
)
def restore(args: Args) -> None:
    """Rebuild the database from a backup and from all that can still be read of it.

    It stops the hub, and works while the hub cannot start. A damaged file is kept.
    """
    from hub.operations.oversight import backups

    folder = paths.data_folder()
    if args.local and (args.name or args.exact):
        raise InvalidInput("--local uses no backup.", "Give it alone.")
    # Before the hub is stopped for nothing.
    backups.require_own_files(folder)
    if args.local:
        result = _with_the_hub_stopped(lambda: backups.mend_local(folder))
        lines = ["Mended local.db."]
    else:
        if args.exact:
            terminal.confirm(args, "Leave out all that was written since the backup?")
        result = _with_the_hub_stopped(lambda: backups.restore(folder, args.name, salvage=not args.exact))
        start = f"Restored {result['backup']}" if result["backup"] else "There was no backup. Started afresh"
        lines = [f"{start}, and added {render.count(result['salvaged'], 'newer entry')}."]
    if result["kept"]:
        lines.append(f"What was replaced is kept in {result['kept']}.")
    terminal.show(args, result, "\n".join(map(render.line, lines)))


def _with_the_hub_stopped(repair: Callable[[], replies.Repaired]) -> replies.Repaired:
    from hub.operations.oversight.backups import Busy

    # A waiting client may start another between our stopping one and taking the lock.
    attempts_left = 20
    while True:
        process.stop_hub()
        try:
            return repair()
        except Busy:
            if not (attempts_left := attempts_left - 1):
                raise
