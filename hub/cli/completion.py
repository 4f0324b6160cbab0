"""Shell completion, generated from the commands' own declarations."""

import argparse
from typing import Any

import shtab

from hub.cli import MODULES, commands
from hub.setup.install import clients

_PATHS = {"FILE": shtab.FILE, "PATH": shtab.FILE, "DIR": shtab.DIRECTORY, "FOLDER": shtab.DIRECTORY}


def script(shell: str, program: str) -> str:
    commands.load(MODULES)
    root = argparse.ArgumentParser(prog=program)
    groups: dict[str, Any] = {"": root.add_subparsers()}
    for command in commands.COMMANDS.values():
        group, _, name = command.name.rpartition(" ")
        if group and group not in groups:
            groups[group] = _parser(groups[""], group, f"The {group} commands").add_subparsers()
        parser = _parser(groups[group], name, command.summary)
        # shtab would take a group's command for the argument of the group's own bare form.
        is_group = any(other.startswith(f"{command.name} ") for other in commands.COMMANDS)
        for names, settings in command.options:
            if is_group and not names[0].startswith("-"):
                continue
            metavar = str(settings.get("metavar"))
            action: Any = parser.add_argument(*names, **settings)
            action.help = action.help.replace("`", "")
            if metavar == "CLIENT":
                action.choices = clients.names()
            elif metavar in _PATHS:
                action.complete = _PATHS[metavar]
        parser.add_argument("--json", action="store_true", help="print one JSON object")
        parser.add_argument("-y", "--yes", action="store_true", help="answer yes to any confirmation")
    return shtab.complete(root, shell)


def _parser(group: Any, name: str, summary: str) -> Any:
    # Backquotes would be run by a shell.
    summary = summary.replace("`", "")
    return group.choices.get(name) or group.add_parser(name, help=summary, description=summary)
