"""Handoffs, quoted like any memory."""

from __future__ import annotations

from hub import replies
from hub.render.text import byline, count, label, line, moment, quote


def checkpoint(view: replies.Checkpoint) -> str:
    what = (
        f"Checkpoint drafted from a session of {label(view['agent'])}, which saved none"
        if view["drafted"]
        else f"checkpoint by {label(view['agent'])}"
    )
    branch = view["branch"] and f"branch {label(view['branch'])}"
    heading = " · ".join(filter(None, [what, moment(view["at"]), branch]))
    parts = {"Note": view["notes"], "Done": view["done"], "Next": view["next"], "Blocker": view["blockers"]}
    body = [
        f"Goal: {view['goal']}",
        *(f"{title}: {item}" for title, items in parts.items() for item in items),
        *([f"Files: {', '.join(view['files'])}"] if view["files"] else []),
    ]
    lines = [line(heading) if view["drafted"] else byline(view["id"], heading), *map(quote, body)]
    if "left_out" in view:
        lines.append(f"({count(view['left_out'], 'more item')} left out.)")
    return "\n".join(lines)


def _latest(result: replies.Checkpoints) -> str:
    return "\n\n".join(map(checkpoint, result["checkpoints"])) or line(f"No checkpoint in {result['scope']}.")


RENDERERS = {"checkpoint": _latest}
