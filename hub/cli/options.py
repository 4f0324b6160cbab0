"""Options that several commands take."""

from hub.cli.commands import Args, flag, option
from hub.cli.terminal import given
from hub.errors import InvalidInput
from hub.render import Json
from hub.vocabulary import ALL_PROJECTS, GLOBAL

PROJECT = option("--project", "a project's name or folder (default: the one you are in)", metavar="P")
IDS = option("ids", "ids, or their first characters", nargs="+", metavar="ID")
DRY_RUN = flag("--dry-run", "show what would change, and change nothing")

WRITE_SCOPE = (PROJECT, flag("--global", "for every project", dest="globally"))
READ_SCOPE = (
    PROJECT,
    flag("--global", "only global memories", dest="globally"),
    flag("--all-projects", "every project"),
)
FILTERS = (
    *READ_SCOPE,
    option("--type", "only this type (repeatable)", action="append", metavar="T"),
    option("--tag", "only with this tag (repeatable)", action="append", dest="tags", metavar="X"),
    option("--domain", "only in this domain", metavar="D"),
    option("--entity", "only about this person or thing", metavar="NAME"),
    option("--agent", "only written by this agent", metavar="NAME"),
    option("--file", "only about this file or folder", metavar="PATH"),
    option("--since", "only from this date, or a span back such as 7d", metavar="WHEN"),
    option("--until", "only up to this date", metavar="WHEN"),
    option("--min-confidence", "only this sure or more, from 0 to 1", metavar="C"),
    option("--permanence", "canonical, active, ephemeral or archived", metavar="P"),
    option("--as-of", "what was true at this date", metavar="WHEN"),
    flag("--include-inactive", "also the superseded, expired and archived"),
)


def scope(args: Args) -> Json:
    named = [args.project, args.globally and GLOBAL, getattr(args, "all_projects", False) and ALL_PROJECTS]
    chosen = [name for name in named if name]
    if len(chosen) > 1:
        raise InvalidInput("--project, --global and --all-projects exclude each other.", "Give one of them.")
    return {"project": chosen[0]} if chosen else {}


def filters(args: Args) -> Json:
    names = [
        one.settings.get("dest") or one.names[0][2:].replace("-", "_") for one in FILTERS[len(READ_SCOPE) :]
    ]
    return {**given(args, *names), **scope(args)}
