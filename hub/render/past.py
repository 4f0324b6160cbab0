"""Past sessions and commits. Like memories, they are quoted under a line that gives their source."""

from __future__ import annotations

from collections.abc import Sequence

from hub import replies
from hub.render.text import byline, count, label, line, quote

EVENTS = {
    "prompt": "the user's prompt to",
    "reply": "a reply by",
    "commit": "a commit by",
    "shell": "a command run by",
    "tool": "a tool used by",
}
_FILES = 5


def passage(view: replies.Passage) -> str:
    files = [*map(label, view["files"][:_FILES]), *["…"] * (len(view["files"]) > _FILES)]
    parts = [
        view.get("weak") and "weak match",
        f"commit {view['commit'][:12]}"
        if "commit" in view
        else f"{EVENTS[view['event']]} {label(view['agent'])}",
        view["created_at"][:10],
        view.get("session") and f"session {label(view['session'])}",
        view["project"] and label(view["project"]),
        files and f"on {', '.join(files)}",
    ]
    return f"{byline(view['id'], ' · '.join(part for part in parts if part))}\n{quote(view['content'])}"


def hits(found: Sequence[replies.Passage], scope: str) -> str:
    if not found:
        return line(f"Nothing in the past matches in {scope}.")
    first = f"{count(len(found), 'passage')} from the past, which may be out of date. memory_get gives more."
    return "\n\n".join([first, *map(passage, found)])
