"""Commands for links, entities, domains and progress."""

from hub.cli.commands import Args, command, option
from hub.cli.options import given, takes
from hub.cli.terminal import run, say, text_of
from hub.render import Json
from hub.vocabulary import RELATIONS

_ENDS = (
    option("source", "an id", metavar="FROM"),
    option("targets", "one or more ids", nargs="+", metavar="TO"),
)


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
    *takes("graph", without="id"),
    examples=["hub graph 3f9a12c4 --depth 2", "hub graph"],
)
def graph(args: Args) -> None:
    """Show what is linked to a memory, or suggest links."""
    run(args, "graph" if args.id else "suggest_links", **given(args, "depth"))


@command("entities", *takes("entities"), examples=["hub entities --type person"])
def entities(args: Args) -> None:
    """List the people and things that memories are about, by type."""
    run(args, "entities")


@command(
    "briefing",
    option("entity", "a name from `hub entities`", nargs="?", metavar="ENTITY"),
    *takes("briefing", without="entity"),
    option("--save", "save this as its summary", dest="summary", metavar="TEXT"),
    examples=['hub briefing "Ada Lovelace"'],
)
def briefing(args: Args) -> int:
    """Show an entity's summary, or the evidence to write one from.

    For a briefing on the whole project, use `hub context`.
    """
    if not args.entity:
        say(
            "hub: `hub briefing` is about one person or thing, as `hub entities` names them. "
            "For a briefing on this project, run `hub context`."
        )
        return 2
    if given(args, "summary"):
        run(args, "briefing.save", summary=text_of(args.summary))
    else:
        run(args, "briefing")
    return 0


@command("domains", examples=["hub domains"])
def domains(args: Args) -> None:
    """List the domains."""
    run(args, "domains")


@command(
    "domains register",
    *takes("domains.register"),
    examples=['hub domains register health --description "Doctors and training"'],
)
def register(args: Args) -> None:
    """Describe a domain, or bring an archived one back."""
    run(args, "domains.register")


@command("domains archive", *takes("domains.archive"), examples=["hub domains archive old-job"])
def archive(args: Args) -> None:
    """Keep a domain's memories out of recall, unless it is asked for by name."""
    run(args, "domains.archive")


@command("progress", *takes("progress"), examples=["hub progress --since 7d --kind shipped"])
def progress(args: Args) -> None:
    """List progress events, newest first."""
    run(args, "progress")


@command(
    "progress add",
    *takes("progress.add"),
    examples=['hub progress add shipped "Checkout takes Apple Pay" --goal 3f9a12c4'],
)
def add(args: Args) -> None:
    """Log a progress event. Events stay out of recall."""
    run(args, "progress.add", content=text_of(args.content))


@command(
    "progress summary",
    *takes("progress.summary", without="limit"),
    examples=["hub progress summary --since 2026-01-01"],
)
def summary(args: Args) -> None:
    """Sum up progress by week, domain and goal."""
    run(args, "progress.summary")
