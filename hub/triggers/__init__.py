"""When a memory matters: the files and commands that call for it. Nothing here touches a disk or a store."""

from hub.triggers.commands import CommandTrigger, check_command, command_trigger
from hub.triggers.derived import Triggers, derive, of
from hub.triggers.files import FileTrigger, check_file, file_trigger, is_glob, split_glob
from hub.triggers.index import Index, Match, Trigger
from hub.triggers.shell import Activity, Touch, read
from hub.vocabulary import RULE_TYPES

__all__ = [
    "RULE_TYPES",
    "Activity",
    "CommandTrigger",
    "FileTrigger",
    "Index",
    "Match",
    "Touch",
    "Trigger",
    "Triggers",
    "check_command",
    "check_file",
    "command_trigger",
    "derive",
    "file_trigger",
    "is_glob",
    "of",
    "read",
    "split_glob",
]
