"""Running distillation by hand, and seeing how it stands."""

from __future__ import annotations

from hub import render, replies
from hub.cli import options, terminal
from hub.cli.commands import Args, command, flag
from hub.cli.terminal import call, owner
from hub.errors import InvalidInput


@command(
    "distil",
    flag("--sessions", "have the LLM read the indexed sessions too"),
    *options.takes("distil.sessions"),
    options.DRY_RUN,
    examples=["hub distil", "hub distil --sessions --since 90d"],
)
def distil(args: Args) -> int:
    """Distil the captured sessions that still wait, and say how distillation stands.

    It happens by itself after each reply and commit. This also ends the pause after an LLM's failure.
    """
    if args.sessions and not _queue_sessions(args):
        return 0
    if not args.sessions and (args.dry_run or options.request(args, "distil.sessions")):
        raise InvalidInput("Those options choose among indexed sessions.", "Add --sessions.")
    result = owner().call("distil")
    llm = result["llm"]
    done = ", ".join(f"{number:,} {outcome}" for outcome, number in result["promoted"].items())
    lines = [f"Distilled: {done}." if done else "Nothing new was distilled.", result["problem"]]
    lines += _about(llm) if llm else ["By rules alone: no LLM is turned on."]
    terminal.show(args, result, "\n".join(map(render.line, filter(None, lines))))
    return 1 if result["problem"] or (llm and llm["problem"]) else 0


def _queue_sessions(args: Args) -> bool:
    result = call(args, "distil.sessions", dry_run=args.dry_run)
    text = f"Indexed sessions that the LLM has yet to read in {result['scope']}: {result['count']:,}."
    if not result["count"]:
        text += " `hub index --sessions` indexes new ones."
    if args.dry_run:
        terminal.show(args, result, render.line(text))
    else:
        terminal.say(render.line(text))
    return not args.dry_run


def _about(llm: replies.Llm) -> list[str]:
    lines = [
        f"LLM: {llm['model']} at {llm['url']}, {llm['calls_today']:,} of {llm['daily_calls']:,} calls today.",
        f"Sessions that wait for it: {llm['waiting']:,}.",
    ]
    if llm["problem"] and llm["retry_at"]:
        lines.append(f"{llm['problem']} {llm['hint']} The next try is at {render.moment(llm['retry_at'])}.")
    return lines
