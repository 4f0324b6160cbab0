"""The words and limits that every layer shares. Plain values, so that thin clients can import them."""

import re

from hub.errors import InvalidInput

OWNER = "owner"
EVERYONE = "*"
# The author and the channel of what comes from `.hub/memory/`. No agent's name can hold a space.
REPOSITORY, GIT = "the repository", "git"
# The reason with which a revert forgets a memory.
REVERTED = "reverted"

# Weakest first: a level includes those before it.
LEVELS = ("none", "read-only", "propose", "read-write")

# What a rule calls each `auth` of an agent.
WAYS = {"launch": "local", "token": "token"}

TYPES = (
    "fact",
    "decision",
    "preference",
    "guideline",
    "warning",
    "procedure",
    "attempt",
    "lesson",
    "error_pattern",
    "file_context",
    "research",
    "outcome",
    "person",
    "organization",
    "place",
    "project",
    "event",
    "goal",
    "routine",
    "skill",
    "resource",
    "snippet",
)
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DOCUMENT = "document"
RULE_TYPES = ("guideline", "warning", "procedure")
# These have operations of their own that write them.
MANAGED_TYPES = ("progress", DOCUMENT, "checkpoint")
PROGRESS_KINDS = ("shipped", "advanced", "started", "stalled", "blocked")
RELATIONS = (
    "related",
    "supports",
    "contradicts",
    "influences",
    "informed_by",
    "references",
    "uses",
    "about",
    "part_of",
    "involves",
    "works_at",
    "located_at",
    "learned_together",
)
MOST_CONFIDENCE = 0.99
DEFAULT_TYPE = "fact"
DEFAULT_DOMAIN = "general"
SOURCES = ("stated", "observed", "inferred")
PERMANENCE = ("canonical", "active", "ephemeral", "archived")
# Where a search can look.
PLACES = ("memories", "documents", "sessions", "commits")

# What a `project` argument may say in place of a project's name.
GLOBAL = "global"
ALL_PROJECTS = "all"

# Wraps what hooks inject, so that it is not captured again.
INJECTION_TAG = "hub-memory"
# Finds each file that a patch in the form of `apply_patch` touches.
PATCHED_FILE = r"(?m)^\*\*\* (?:\w+ File|Move to): (.{1,1000}?)\r?$"

BUNDLE_MAGIC = b"HUBSEAL\0"
BUNDLE_FORMAT = "memory-hub"

DEFAULT_COMMITS = 2000

MAX_TEXT = 100_000
MAX_QUERY = 20_000
MAX_WHEN = 1000
# Of a command or a glob. PostgreSQL indexes no longer text whole.
MAX_TRIGGER = 300
# Of one text in a hook's event, as it is sent. Less is kept.
MAX_CAPTURED = 40_000
MAX_REQUEST_BYTES = 4 * 1024 * 1024
MAX_FILE_BYTES = 256 * 1024 * 1024
MAX_NESTING = 32
SHORT_ID = 8
# The fewest characters that name a commit.
SHORT_HASH = 7


def is_deeper(value: object, levels: int = MAX_NESTING) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return not levels or any(is_deeper(one, levels - 1) for one in inner)


def includes(level: str, needed: str) -> bool:
    return LEVELS.index(level) >= LEVELS.index(needed)


def agent_name(text: str) -> str:
    name = "-".join(text.lower().split())
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,63}", name):
        raise InvalidInput(
            "The agent name is not valid.", "Use up to 64 letters, digits, dots, dashes and underscores."
        )
    if name == OWNER:
        raise InvalidInput("The agent name `owner` stands for you.", "Give the agent another name.")
    return name
