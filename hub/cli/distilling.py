"""Running distillation by hand, and seeing how it stands."""

from __future__ import annotations

from hub import render, replies
from hub.cli import terminal
from hub.cli.commands import Args, command
from hub.cli.terminal import owner


@command("distil", examples=["hub distil"])
def distil(args: Args) -> int:
    """Distil the captured sessions that still wait, and say how distillation stands.

    It happens by itself after each reply and commit. This also ends the pause after an LLM's failure.
    """
    result = owner().call("distil")
    llm = result["llm"]
    done = ", ".join(f"{number:,} {outcome}" for outcome, number in result["promoted"].items())
    lines = [f"Distilled: {done}." if done else "Nothing new was distilled.", result["problem"]]
    lines += _about(llm) if llm else ["By rules alone: no LLM is turned on."]
    terminal.show(args, result, "\n".join(map(render.line, filter(None, lines))))
    return 1 if result["problem"] or (llm and llm["problem"]) else 0


def _about(llm: replies.Llm) -> list[str]:
    lines = [
        f"LLM: {llm['model']} at {llm['url']}, {llm['calls_today']:,} of {llm['daily_calls']:,} calls today.",
        f"Sessions that wait for it: {llm['waiting']:,}.",
    ]
    if llm["problem"] and llm["retry_at"]:
        lines.append(f"{llm['problem']} {llm['hint']} The next try is at {render.moment(llm['retry_at'])}.")
    return lines
