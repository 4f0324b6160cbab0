"""When a memory matters: the files and commands that call for it. Nothing here touches a disk or a store."""

from hub.triggers.commands import CommandTrigger, check_command, command_trigger
from hub.triggers.derived import Derived, derive
from hub.triggers.files import FileTrigger, check_file, file_trigger
from hub.triggers.index import Index, Match, Trigger
from hub.triggers.shell import Activity, Touch, read

__all__ = [
    "Activity",
    "CommandTrigger",
    "Derived",
    "FileTrigger",
    "Index",
    "Match",
    "Touch",
    "Trigger",
    "check_command",
    "check_file",
    "command_trigger",
    "derive",
    "file_trigger",
    "read",
]
