"""Handoffs, quoted like any memory."""

from hub.render.text import Json, count, line, moment, quote, short

_PARTS = {"notes": "Note", "done": "Done", "next": "Next", "blockers": "Blocker"}


def checkpoint(view: Json) -> str:
    what = (
        f"Checkpoint drafted from a session of {view['agent']}, which saved none"
        if view["drafted"]
        else f"[{short(view['id'])}] checkpoint by {view['agent']}"
    )
    heading = [what, moment(view["at"]), view["branch"] and f"branch {view['branch']}"]
    body = [
        f"Goal: {view['goal']}",
        *(f"{label}: {item}" for name, label in _PARTS.items() for item in view[name]),
        *([f"Files: {', '.join(view['files'])}"] if view["files"] else []),
    ]
    lines = [line(" · ".join(filter(None, heading))), *map(quote, body)]
    if "left_out" in view:
        lines.append(f"({count(view['left_out'], 'more item')} left out.)")
    return "\n".join(lines)


def _latest(result: Json) -> str:
    return "\n\n".join(map(checkpoint, result["checkpoints"])) or line(f"No checkpoint in {result['scope']}.")


RENDERERS = {"checkpoint": _latest}
