"""The everyday commands."""

from hub.cli import terminal
from hub.cli.commands import Args, command, flag, option
from hub.cli.options import request, takes
from hub.cli.terminal import run, text_of
from hub.errors import InvalidInput


@command(
    "remember",
    *takes("remember"),
    examples=[
        'hub remember "We use pnpm because npm broke the lockfile" --type decision --tag tooling',
        'hub remember "Write commit subjects in the imperative" --type guideline --global',
    ],
)
def remember(args: Args) -> None:
    """Save a memory in this project."""
    run(args, "remember", content=text_of(args.content))
    terminal.watch_download()


@command(
    "recall",
    *takes("search"),
    examples=[
        'hub recall "why did we drop npm?"',
        "hub recall ECONNRESET --all-projects --since 30d",
        'hub recall "flaky login test" --in sessions --in commits',
    ],
)
def recall(args: Args) -> None:
    """Search this project's and global memories, by meaning and by keyword."""
    terminal.watch_download()
    run(args, "search", query=" ".join(args.query))


@command(
    "context",
    *takes("context"),
    examples=["hub context", 'hub context "add a payments webhook" --budget 800'],
)
def context(args: Args) -> None:
    """Print the memories that matter most, within a token budget."""
    run(args, "context", query=" ".join(args.query))


@command(
    "list",
    *takes("list"),
    examples=["hub list --type decision", "hub list --agent cursor --since 2h --all-projects"],
)
def list_(args: Args) -> None:
    """List memories, newest first."""
    run(args, "list")


@command("show", *takes("get"), examples=["hub show 3f9a12c4"])
def show(args: Args) -> None:
    """Show memories in full, with their whole history."""
    run(args, "get", history=True)


@command("get", *takes("get"), examples=["hub get 3f9a12c4"])
def get(args: Args) -> None:
    """The same as `hub show`."""
    show(args)


@command(
    "correct",
    *takes("correct"),
    flag("--shared", "make a private memory readable again"),
    examples=['hub correct 3f9a12c4 "We use pnpm 10"', "hub correct 3f9a12c4 --type guideline --global"],
)
def correct(args: Args) -> None:
    """Replace a memory's text or labels. The old version stays in its history."""
    shared = {"private": False} if args.shared else {}
    run(args, "correct", content=args.content and text_of(args.content), **shared)


@command(
    "forget",
    option("ids", "ids, or their first characters; or give filters", nargs="*", metavar="ID"),
    *takes("forget_matching"),
    examples=["hub forget 3f9a12c4", "hub forget --domain old-job", "hub forget --domain old-job --yes"],
)
def forget(args: Args) -> None:
    """Hide memories. `hub restore` brings them back.

    With filters instead of ids, it is a dry run unless you add --yes.
    """
    filters = request(args, "forget_matching").keys() - {"reason"}
    if args.ids and filters:
        raise InvalidInput("Ids and filters exclude each other.", "Give one or the other.")
    if not (args.ids or filters):
        raise InvalidInput("Say what to forget.", "Give ids, or a filter such as --domain.")
    if not filters:
        return run(args, "forget")
    run(args, "forget_matching", dry_run=not args.yes)
    return None if args.yes or args.json else terminal.say("\nAdd --yes to forget them.")


@command(
    "restore", *takes("restore", without="reason"), examples=["hub list --forgotten", "hub restore 3f9a12c4"]
)
def restore(args: Args) -> None:
    """Bring back memories that are forgotten, superseded, archived or expired."""
    run(args, "restore")
