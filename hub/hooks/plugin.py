"""The Claude Code plugin's hooks stand down for those of `hub install`, so that nothing happens twice."""

import json
import os
import re

_INSTALLED = r"""(?:^|[/\\\s"'])(?:memory-)?hub(?:\.exe)?["']? hook claude-code(?! --plugin)"""


def is_needless(event: str) -> bool:
    """By event, since an earlier install may have fewer."""
    user = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    files = [os.path.join(user, "settings.json")]
    if project := os.environ.get("CLAUDE_PROJECT_DIR"):
        files += [os.path.join(project, ".claude", name) for name in ("settings.json", "settings.local.json")]
    return any(re.search(_INSTALLED, command) for file in files for command in _commands(file, event))


def _commands(path: str, event: str) -> list[str]:
    try:
        with open(path, "rb") as file:
            groups = json.load(file)["hooks"][event]
        return [str(handler.get("command")) for group in groups for handler in group["hooks"]]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []  # Claude Code runs no hook from such a file either.
