"""The everyday commands."""

from hub.cli import options, terminal
from hub.cli.commands import Args, command, flag, option
from hub.cli.terminal import given, run
from hub.errors import InvalidInput
from hub.vocabulary import TYPES

_LABELS = (
    option("--type", f"one of: {', '.join(TYPES)}", metavar="T"),
    option("--tag", "a tag (repeatable)", action="append", dest="tags", metavar="X"),
    option("--file", "a file that it is about (repeatable)", action="append", dest="files", metavar="PATH"),
    option("--detail", "reasons or evidence", metavar="TEXT"),
    option("--domain", "an area such as work or health (default: general)", metavar="D"),
    option("--entity", "the person or thing that it is about", metavar="NAME"),
    option("--data", "structured data, as a JSON object", metavar="JSON"),
    option("--ttl", "hide it after this long, such as 30d", metavar="SPAN"),
    flag("--private", "hide it from every agent but its author"),
    *options.WRITE_SCOPE,
)
_LABEL_NAMES = ("type", "tags", "files", "detail", "domain", "entity", "data", "ttl", "private")


def _text(text: str) -> str:
    return terminal.read_stdin() if text == "-" else text


@command(
    "remember",
    option("text", "what to remember, or - to read it from stdin", metavar="TEXT"),
    *_LABELS,
    option("--source", "stated, observed or inferred (default: stated)", metavar="S"),
    option("--permanence", "canonical, active or ephemeral (default: active)", metavar="P"),
    option(
        "--supersedes", "a memory that was true until this one (repeatable)", action="append", metavar="ID"
    ),
    option("--valid-from", "when it became true", metavar="WHEN"),
    option("--valid-to", "when it stops being true", metavar="WHEN"),
    examples=[
        'hub remember "We use pnpm because npm broke the lockfile" --type decision --tag tooling',
        'hub remember "Write commit subjects in the imperative" --type guideline --global',
    ],
)
def remember(args: Args) -> None:
    """Save a memory in this project."""
    more = given(args, *_LABEL_NAMES, "source", "permanence", "valid_from", "valid_to", "supersedes")
    run(args, "remember", content=_text(args.text), **more, **options.scope(args))
    terminal.watch_download()


@command(
    "recall",
    option("query", "a question, keywords or an identifier", nargs="+", metavar="QUERY"),
    option("--limit", "at most this many (default: 10)", metavar="N"),
    flag("--explain", "show why each hit ranks where it does"),
    *options.FILTERS,
    examples=['hub recall "why did we drop npm?"', "hub recall ECONNRESET --all-projects --since 30d"],
)
def recall(args: Args) -> None:
    """Search this project's and global memories, by meaning and by keyword."""
    terminal.watch_download()
    run(
        args, "search", query=" ".join(args.query), **given(args, "limit", "explain"), **options.filters(args)
    )


@command(
    "context",
    option(
        "query", "the task at hand; without one, the briefing for a new session", nargs="*", metavar="QUERY"
    ),
    option("--budget", "at most this many tokens (default: 2000)", dest="token_budget", metavar="N"),
    *options.FILTERS,
    examples=["hub context", 'hub context "add a payments webhook" --budget 800'],
)
def context(args: Args) -> None:
    """Print the memories that matter most, within a token budget."""
    run(args, "context", query=" ".join(args.query), **given(args, "token_budget"), **options.filters(args))


@command(
    "list",
    option("--limit", "at most this many (default: 20)", metavar="N"),
    option("--offset", "skip this many", metavar="N"),
    option("--sort", "recency, oldest or confidence (default: recency)", metavar="ORDER"),
    flag("--forgotten", "the forgotten ones instead"),
    *options.FILTERS,
    examples=["hub list --type decision", "hub list --agent cursor --since 2h --all-projects"],
)
def list_(args: Args) -> None:
    """List memories, newest first."""
    run(args, "list", **given(args, "limit", "offset", "sort", "forgotten"), **options.filters(args))


@command("show", options.IDS, examples=["hub show 3f9a12c4"])
def show(args: Args) -> None:
    """Show memories in full, with their whole history."""
    run(args, "get", ids=args.ids, history=True)


@command(
    "correct",
    option("id", "an id, or its first characters", metavar="ID"),
    option("text", "the whole corrected text, or - for stdin", nargs="?", metavar="TEXT"),
    *_LABELS,
    option(
        "--clear", "empty detail, entity, tags, files, data or ttl (repeatable)", action="append", metavar="F"
    ),
    flag("--shared", "make a private memory readable again"),
    examples=['hub correct 3f9a12c4 "We use pnpm 10"', "hub correct 3f9a12c4 --type guideline --global"],
)
def correct(args: Args) -> None:
    """Replace a memory's text or labels. The old version stays in its history."""
    changes = {
        **given(args, *_LABEL_NAMES, "clear"),
        **options.scope(args),
        **({"private": False} if args.shared else {}),
    }
    run(args, "correct", id=args.id, content=args.text and _text(args.text), **changes)


@command(
    "forget",
    option("ids", "ids, or their first characters; or give filters", nargs="*", metavar="ID"),
    option("--reason", "why, for the history"),
    *options.FILTERS,
    examples=["hub forget 3f9a12c4", "hub forget --domain old-job", "hub forget --domain old-job --yes"],
)
def forget(args: Args) -> None:
    """Hide memories. `hub restore` brings them back.

    With filters instead of ids, it is a dry run unless you add --yes.
    """
    filters = options.filters(args)
    if args.ids and filters:
        raise InvalidInput("Ids and filters exclude each other.", "Give one or the other.")
    if not (args.ids or filters):
        raise InvalidInput("Say what to forget.", "Give ids, or a filter such as --domain.")
    if not filters:
        return run(args, "forget", **given(args, "ids", "reason"))
    run(args, "forget_matching", **filters, reason=args.reason, dry_run=not args.yes)
    return None if args.yes or args.json else terminal.say("\nAdd --yes to forget them.")


@command("restore", options.IDS, examples=["hub list --forgotten", "hub restore 3f9a12c4"])
def restore(args: Args) -> None:
    """Bring back memories that are forgotten, superseded, archived or expired."""
    run(args, "restore", ids=args.ids)
