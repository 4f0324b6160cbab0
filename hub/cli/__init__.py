"""The `hub` command. It imports only the module of the command that is run, so that it starts at once."""

import io
import os
import sys

# Each module, with the heading that `hub --help` gives it and the commands that it defines.
MODULES = {
    "setup": ("Setting up", "install uninstall doctor completion"),
    "settings": ("Setting up", "config"),
    "memories": ("Memories", "remember recall context list show get correct forget restore"),
    "editing": ("Memories", "edit"),
    "curation": (
        "Keeping them true",
        "confirm flag rate pin unpin guard unguard archive supersede keep-both merge split todo consolidate "
        "eval",
    ),
    "knowledge": (
        "Links, entities, domains and progress",
        "link unlink graph entities briefing domains progress",
    ),
    "documents": ("Documents and code", "index documents why"),
    "hooks": ("Memory without being asked", "checkpoint capture hook"),
    "distilling": ("Memory without being asked", "distil"),
    "access": ("Agents and their rights", "agents permissions"),
    "ui": ("The dashboard", "ui"),
    "oversight": ("Watching and undoing", "review log revert scrub erase"),
    "importing": ("In and out", "import"),
    "sharing": ("In and out", "share unshare"),
    "transfer": ("In and out", "export"),
    "backups": ("In and out", "backup"),
    "sync": ("Sync", "sync"),
    "conflicts": ("Sync", "conflicts project"),
    "lan": ("Other machines", "token connect disconnect service"),
    "process": ("The hub process", "status start stop serve mcp"),
}


def main() -> int:
    # A hook runs on every step of an agent, and argparse's exit code 2 would block that step.
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from hub import hooks

        hooks.main(sys.argv[2:])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    from hub.cli import commands

    try:
        return commands.dispatch(sys.argv[1:], MODULES)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
