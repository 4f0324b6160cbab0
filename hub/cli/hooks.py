"""Hooks, what they capture, and checkpoints."""

from __future__ import annotations

from hub import render, replies
from hub.cli import options, terminal
from hub.cli.commands import Args, command, flag, option
from hub.cli.options import request, takes
from hub.cli.terminal import call, run
from hub.errors import InvalidInput
from hub.home import paths

_SWITCH = (options.PROJECT, flag("--all-projects", "the switch for every project"))


@command(
    "hook",
    option("client", "the tool that sends it, such as claude-code", metavar="CLIENT"),
    option("--home", "the data folder, in place of HUB_HOME", metavar="DIR"),
    flag("--plugin", "do nothing if `hub install` has set up the same hook in Claude Code"),
    examples=["hub hook claude-code < event.json"],
)
def hook(args: Args) -> None:
    """Handle one event of an AI tool, given on stdin. `hub install` sets this up."""
    from hub import hooks

    hooks.main([args.client, f"--home={args.home or ''}", *["--plugin"] * args.plugin])


@command(
    "checkpoint",
    option("goal", "what the work is for; without it, show the last checkpoint", nargs="?", metavar="GOAL"),
    *takes("checkpoint.save", without="goal"),
    examples=["hub checkpoint", 'hub checkpoint "Move to Stripe" --done "Webhooks" --next "Refunds"'],
)
def checkpoint(args: Args) -> None:
    """Show where the last session stopped, or save a handoff for the next one."""
    if args.goal is None and request(args, "checkpoint.save").keys() - {"project"}:
        raise InvalidInput("A checkpoint needs a goal.", 'Start with it: hub checkpoint "GOAL" --next ...')
    if args.goal is None:
        return run(args, "checkpoint")
    return run(args, "checkpoint.save", goal=terminal.text_of(args.goal))


@command(
    "capture list", *takes("events"), examples=["hub capture list", "hub capture list --agent codex --json"]
)
def listing(args: Args) -> None:
    """List the latest events that hooks have captured."""
    result = call(args, "events")
    rows = [(render.moment(one["at"]), one["agent"], one["kind"], _gist(one)) for one in result["events"]]
    terminal.show(args, result, terminal.table(["when", "agent", "kind", "what"], rows, "No events."))


def _gist(event: replies.Event) -> str:
    what = event["command"] or " ".join([event["text"], *event["files"]])
    return ("failed: " if event["failed"] else "") + what[:80]


@command(
    "capture clear", *takes("events.clear"), options.DRY_RUN, examples=["hub capture clear --all-projects"]
)
def clear(args: Args) -> None:
    """Remove captured events, and indexed sessions and commits. Memories that were made from them stay."""
    result = call(args, "events.clear", dry_run=True)
    past = f" and {render.count(result['passages'], 'passage')} of the past" if result["passages"] else ""
    what = f"{render.count(result['count'], 'event')}{past} in {result['scope']}"
    if terminal.previewed(
        args, result, f"Captured: {what}.", (result["count"] + result["passages"]) and "Remove them?"
    ):
        terminal.show(args, call(args, "events.clear"), f"Removed {what}.")


@command("capture off", *_SWITCH, examples=["hub capture off", "hub capture off --all-projects"])
def off(args: Args) -> None:
    """Stop capturing in this project. Agents still get their memories."""
    _switch(args, on=False)


@command("capture on", *_SWITCH, examples=["hub capture on"])
def on(args: Args) -> None:
    """Capture in this project again."""
    _switch(args, on=True)


@command("capture dismiss", examples=["hub capture dismiss"])
def dismiss(args: Args) -> None:
    """Clear the record of lost events that `hub doctor` reports."""
    from hub.sessions import spool

    spool.clear_losses(paths.data_folder())
    terminal.show(args, {"status": "cleared"}, "Cleared.")


def _switch(args: Args, *, on: bool) -> None:
    import os

    from hub import git
    from hub.home import config
    from hub.sessions import events

    folder = paths.data_folder()
    paths.make_private_folder(folder)
    if args.all_projects:
        config.change(folder, "capture", {"enabled": on})
        where, directory, checkout, names = "every project", "", None, []
    else:
        named = os.path.expanduser(args.project or terminal.working_folder())
        checkout = git.inspect(named)
        if checkout is None and events.is_path(named):
            raise InvalidInput("That folder is not a project.", "Give --project, or --all-projects.")
        where = directory = checkout.folder if checkout else named
        names = [checkout.name if checkout else named]
        own = {one.casefold() for one in (where, *names)}
        others = [one for one in config.load(folder).capture.exclude if one.casefold() not in own]
        config.change(folder, "capture", {"exclude": others if on else [*others, where]})
    settings = config.load(folder).capture
    lines = [f"Capture is {'on' if on else 'off'} for {where}."]
    if not on:
        lines.append("`hub capture clear` removes what was captured before.")
    elif not events.is_captured(settings.enabled, settings.exclude, "read-write", directory, checkout, names):
        lines = [f"A wider setting under [capture] in config.toml keeps capture off for {where}."]
    elif args.all_projects and settings.exclude:
        lines.append(f"It stays off for: {', '.join(settings.exclude)}.")
    result = {"enabled": settings.enabled, "exclude": list(settings.exclude)}
    terminal.show(args, result, render.line(" ".join(lines)))
