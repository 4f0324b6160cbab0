"""Handoffs, quoted like any memory."""

from hub.render.text import Json, byline, count, label, line, moment, quote

_PARTS = {"notes": "Note", "done": "Done", "next": "Next", "blockers": "Blocker"}


def checkpoint(view: Json) -> str:
    what = (
        f"Checkpoint drafted from a session of {label(view['agent'])}, which saved none"
        if view["drafted"]
        else f"checkpoint by {label(view['agent'])}"
    )
    branch = view["branch"] and f"branch {label(view['branch'])}"
    heading = " · ".join(filter(None, [what, moment(view["at"]), branch]))
    body = [
        f"Goal: {view['goal']}",
        *(f"{title}: {item}" for name, title in _PARTS.items() for item in view[name]),
        *([f"Files: {', '.join(view['files'])}"] if view["files"] else []),
    ]
    lines = [line(heading) if view["drafted"] else byline(view["id"], heading), *map(quote, body)]
    if "left_out" in view:
        lines.append(f"({count(view['left_out'], 'more item')} left out.)")
    return "\n".join(lines)


def _latest(result: Json) -> str:
    return "\n\n".join(map(checkpoint, result["checkpoints"])) or line(f"No checkpoint in {result['scope']}.")


RENDERERS = {"checkpoint": _latest}
