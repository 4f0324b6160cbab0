"""Commands for links, entities, domains and progress."""

from hub.cli import options
from hub.cli.commands import Args, command, option
from hub.cli.terminal import given, run
from hub.render import Json
from hub.vocabulary import PROGRESS_KINDS, RELATIONS

_ENDS = (
    option("source", "an id", metavar="FROM"),
    option("targets", "one or more ids", nargs="+", metavar="TO"),
)
_LIMIT = option("--limit", "at most this many", metavar="N")
_DOMAIN = option("domain", "its name", metavar="DOMAIN")
_GOAL = option("--goal", "the id of a goal", metavar="ID")
_EVENTS = (option("--kind", ", ".join(PROGRESS_KINDS), metavar="K"), _GOAL, *options.FILTERS)


def _links(args: Args) -> list[Json]:
    return [{"from": args.source, "to": target, "relation": args.relation} for target in args.targets]


@command(
    "link",
    *_ENDS,
    option("--relation", f"{', '.join(RELATIONS)} (default: related)", metavar="R"),
    examples=["hub link 3f9a12c4 7c01be22 --relation supports"],
)
def link(args: Args) -> None:
    """Link a memory to others."""
    run(args, "link", links=_links(args))


@command(
    "unlink",
    *_ENDS,
    option("--relation", "only this one", metavar="R"),
    examples=["hub unlink 3f9a12c4 7c01be22"],
)
def unlink(args: Args) -> None:
    """Remove links."""
    run(args, "unlink", links=_links(args))


@command(
    "graph",
    option("id", "where to start; without it, links are suggested", nargs="?", metavar="ID"),
    option("--depth", "how many links to follow, from 1 to 3 (default: 1)", metavar="N"),
    _LIMIT,
    examples=["hub graph 3f9a12c4 --depth 2", "hub graph"],
)
def graph(args: Args) -> None:
    """Show what is linked to a memory, or suggest links."""
    run(args, "graph" if args.id else "suggest_links", **given(args, "id", "depth", "limit"))


@command("entities", _LIMIT, *options.FILTERS, examples=["hub entities --type person"])
def entities(args: Args) -> None:
    """List the people and things that memories are about, by type."""
    run(args, "entities", **given(args, "limit"), **options.filters(args))


@command(
    "briefing",
    option("entity", "a name from `hub entities`", metavar="ENTITY"),
    option("--save", "save this as its summary", dest="summary", metavar="TEXT"),
    *options.READ_SCOPE,
    examples=['hub briefing "Ada Lovelace"'],
)
def briefing(args: Args) -> None:
    """Show an entity's summary, or the evidence to write one from."""
    run(
        args,
        "briefing.save" if args.summary else "briefing",
        **given(args, "entity", "summary"),
        **options.scope(args),
    )


@command("domains", examples=["hub domains"])
def domains(args: Args) -> None:
    """List the domains."""
    run(args, "domains")


@command(
    "domains register",
    _DOMAIN,
    option("--description", "what belongs in it", metavar="TEXT"),
    option("--parent", "the domain that it is listed under; rules do not pass down", metavar="D"),
    examples=['hub domains register health --description "Doctors and training"'],
)
def register(args: Args) -> None:
    """Describe a domain, or bring an archived one back."""
    run(args, "domains.register", **given(args, "domain", "description", "parent"))


@command("domains archive", _DOMAIN, examples=["hub domains archive old-job"])
def archive(args: Args) -> None:
    """Keep a domain's memories out of recall, unless it is asked for by name."""
    run(args, "domains.archive", domain=args.domain)


@command("progress", _LIMIT, *_EVENTS, examples=["hub progress --since 7d --kind shipped"])
def progress(args: Args) -> None:
    """List progress events, newest first."""
    run(args, "progress", **given(args, "limit", "kind", "goal"), **options.filters(args))


@command(
    "progress add",
    option("kind", ", ".join(PROGRESS_KINDS), metavar="KIND"),
    option("content", "what happened", metavar="TEXT"),
    _GOAL,
    option(
        "--link", "another memory that it concerns (repeatable)", action="append", dest="ids", metavar="ID"
    ),
    option("--url", "where to read more", metavar="URL"),
    option("--at", "when it happened (default: now)", metavar="WHEN"),
    option("--domain", "its domain", metavar="D"),
    *options.WRITE_SCOPE,
    examples=['hub progress add shipped "Checkout takes Apple Pay" --goal 3f9a12c4'],
)
def add(args: Args) -> None:
    """Log a progress event. Events stay out of recall."""
    run(
        args,
        "progress.add",
        **given(args, "kind", "content", "goal", "ids", "url", "at", "domain"),
        **options.scope(args),
    )


@command("progress summary", *_EVENTS, examples=["hub progress summary --since 2026-01-01"])
def summary(args: Args) -> None:
    """Sum up progress by week, domain and goal."""
    run(args, "progress.summary", **given(args, "kind", "goal"), **options.filters(args))
