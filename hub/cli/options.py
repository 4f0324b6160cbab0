"""A command's options, taken from its operation's request, and the request that they make."""

import os
import re

from hub import arguments
from hub.cli.commands import Args, Option, flag, option
from hub.errors import InvalidInput
from hub.render import Json
from hub.vocabulary import ALL_PROJECTS, GLOBAL

DRY_RUN = flag("--dry-run", "show what would change, and change nothing")
PROJECT = option("--project", "a project's name or folder (default: the one you are in)", metavar="P")
WRITE_SCOPE = (PROJECT, flag("--global", "for every project", dest="globally"))
READ_SCOPE = (
    PROJECT,
    flag("--global", "only global memories", dest="globally"),
    flag("--all-projects", "every project"),
)
_SCOPES = {"write scope": WRITE_SCOPE, "read scope": READ_SCOPE}
_SHORT = {"--limit": ("-n",)}


def takes(operation: str, *, without: str = "") -> list[Option]:
    """The options for the arguments that the operation's request marks with `cli`."""
    offered = [one for one in arguments.of(operation, without=without).values() if one.cli]
    return [
        made
        for one in offered
        for made in _SCOPES.get(one.cli) or [Option((one.cli, *_SHORT.get(one.cli, ())), one.settings)]
    ]


def request(args: Args, operation: str) -> Json:
    """What the user gave of those arguments."""
    made: Json = {}
    for name, one in arguments.of(operation).items():
        if one.cli and name in args:
            made |= scope(args) if one.cli in _SCOPES else given(args, name)
    return made


def given(args: Args, *names: str) -> Json:
    """The named options that the user set."""
    values = {name: getattr(args, name) for name in names}
    for name, value in values.items():
        if any(map(_is_misread, value if isinstance(value, list) else [value])):
            raise InvalidInput(
                f"`{name}` is not UTF-8 text.", "Nothing was changed. Convert it, or set a UTF-8 locale."
            )
    return {name: value for name, value in values.items() if value not in (None, []) and value is not False}


def _is_misread(value: object) -> bool:
    """Python keeps an argument's undecodable bytes as surrogates. Only a file's name may have them."""
    return isinstance(value, str) and bool(re.search("[\udc80-\udcff]", value)) and not os.path.lexists(value)


def scope(args: Args) -> Json:
    named = [args.project, args.globally and GLOBAL, getattr(args, "all_projects", False) and ALL_PROJECTS]
    chosen = [name for name in named if name]
    if len(chosen) > 1:
        raise InvalidInput("--project, --global and --all-projects exclude each other.", "Give one of them.")
    return {"project": chosen[0]} if chosen else {}
