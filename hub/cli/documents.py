"""Commands for documents, and for the memories behind a file."""

import os

from hub import render
from hub.cli import options, terminal
from hub.cli.commands import Args, command, flag, option
from hub.cli.options import given, takes
from hub.cli.terminal import call
from hub.errors import InvalidInput
from hub.vocabulary import DEFAULT_COMMITS


@command(
    "index",
    option("paths", "files or folders", nargs="*", metavar="PATH"),
    flag("--sessions", "transcripts of Claude Code, Codex and Gemini CLI; with no path, all that are found"),
    option(
        "--commits",
        f"this project's last N commits (default: {DEFAULT_COMMITS})",
        nargs="?",
        type=int,
        const=DEFAULT_COMMITS,
        metavar="N",
    ),
    option("--project", "keep them in this project (default: the one they are in)", metavar="P"),
    options.WRITE_SCOPE[1],
    *takes("documents.index"),
    options.DRY_RUN,
    examples=["hub index README.md docs", "hub index ~/notes --global", "hub index --sessions --commits"],
)
def index(args: Args) -> None:
    """Make text files, past sessions or commits searchable. Run it again to catch up with them."""
    if "-" in args.paths and not os.path.exists("-"):
        raise InvalidInput("Only files can be indexed.", "`hub import -` reads standard input.")
    if args.sessions or args.commits is not None:
        from hub.cli import past

        return past.index(args)
    if not args.paths:
        raise InvalidInput("Say what to index.", "Give a PATH, --sessions or --commits.")
    settings = {**given(args, "dry_run"), **options.scope(args)}
    results = []
    for path in args.paths:
        results.append(result := call(args, "documents.index", path=path, **settings))
        if not args.json:
            print(render.reply("documents.index", result))
    if args.json:
        terminal.show(args, {"results": results}, "")
    return terminal.watch_download()


@command(
    "documents register",
    option("location", "its address, or whatever else finds it again", metavar="LOCATION"),
    option("--title", "its title", required=True, metavar="TEXT"),
    option("--summary", "what it says, or - to read that from stdin", required=True, metavar="TEXT"),
    option("--system", "where it is kept, such as drive or notion", dest="source_system", metavar="NAME"),
    option("--modified", "when it was last edited", dest="modified_at", metavar="WHEN"),
    option("--tag", "a tag (repeatable)", action="append", dest="tags", metavar="X"),
    *takes("documents.register"),
    examples=['hub documents register notion://roadmap --title Roadmap --summary "Billing ships in May"'],
)
def register(args: Args) -> int:
    """Remember a document that is kept elsewhere, by its location and a summary."""
    document = given(args, "location", "title", "summary", "source_system", "modified_at", "tags")
    if args.summary == "-":
        document["summary"] = terminal.read_stdin()
    result = call(args, "documents.register", documents=[document])
    terminal.show(args, result, render.body("documents.register", result))
    return int(result["results"][0]["status"] == "failed")


@command(
    "documents",
    *takes("documents.status"),
    examples=["hub documents", "hub documents --all-projects --stale-after 30d"],
)
def documents(args: Args) -> None:
    """List indexed and registered documents, the stale ones first."""
    terminal.run(args, "documents.status")


@command("why", *takes("why"), examples=["hub why src/billing.py", 'hub why "git push --force"'])
def why(args: Args) -> None:
    """Show what a file or a command would bring an agent, and the memories behind the file's commits."""
    terminal.run(args, "why")
