"""Commands for watching, reviewing and undoing what agents do, and for removing text for good."""

from __future__ import annotations

import sys

from hub import render, replies
from hub.cli import options, terminal
from hub.cli.commands import Args, command, flag
from hub.cli.options import takes
from hub.cli.terminal import call, owner, table
from hub.vocabulary import SHORT_ID

_SHOWN = 50


@command("review", *takes("review.list"), examples=["hub review", "hub review --agent ci-bot --json"])
def review(args: Args) -> None:
    """Go through what agents have proposed. In a terminal, it asks about each."""
    result = call(args, "review.list")
    if args.json or not result["proposals"] or not (terminal.interactive() and sys.stdout.isatty()):
        hint = "Settle them with `hub review accept ID` or `hub review reject ID`."
        text = (
            [*map(_proposal, result["proposals"]), hint]
            if result["proposals"]
            else ["Nothing waits for review."]
        )
        return terminal.show(args, result, "\n\n".join(text))
    for proposal in result["proposals"]:
        print(f"\n{_proposal(proposal)}")
        answer = terminal.ask("[a]ccept, [r]eject, [s]kip or [q]uit?").lower()[:1]
        if answer == "q":
            break
        if answer in ("a", "r"):
            owner().call("review.accept" if answer == "a" else "review.reject", ids=[proposal["id"]])
    return None


@command("review accept", *takes("review.accept"), examples=["hub review accept 3f9a12c4"])
def accept(args: Args) -> None:
    """Accept proposals. They keep their authors."""
    _settle(args, "review.accept")


@command("review reject", *takes("review.reject"), examples=["hub review reject --all --agent ci-bot"])
def reject(args: Args) -> None:
    """Drop proposals."""
    _settle(args, "review.reject")


@command("review undo", *takes("review.undo"), examples=["hub review undo 3f9a12c4"])
def undo(args: Args) -> None:
    """Take back an acceptance or a rejection, so that the proposal waits again."""
    _settle(args, "review.undo")


@command("log", *takes("log"), examples=["hub log --agent cursor --since 2h", "hub log --action delivered"])
def log(args: Args) -> None:
    """Show who wrote, changed, read, was given or was refused what, newest first."""
    result = call(args, "log")
    # A hook's read and its delivery are one happening.
    given = {(one["agent"], id) for one in result["events"] if "trigger" in one for id in one["ids"]}
    rows = [
        (render.moment(one["at"]), one["agent"], one["action"], _what(one))
        for one in result["events"]
        if (one["action"], one.get("operation")) != ("read", "hook")
        or not given.issuperset((one["agent"], id) for id in one["ids"])
    ]
    terminal.show(args, result, table(["when", "agent", "action", "what"], rows, "Nothing matches."))


@command(
    "revert",
    *takes("revert"),
    options.DRY_RUN,
    examples=["hub revert --agent cursor --since 2h", "hub revert --undo 7c01be22"],
)
def revert(args: Args) -> None:
    """Undo all that one agent did, after a preview. Others' later work stays."""
    result = call(args, "revert", dry_run=True)
    rows = [
        (one["id"][:SHORT_ID], ", ".join(map(_verb, one["actions"])), one["content"][:70])
        for one in result["changes"]
    ]
    rows += [(one["id"][:SHORT_ID], "keep (later work)", one["content"][:70]) for one in result["kept"]]
    only_events = "No memory changes, but the agent's captured events do."
    preview = table(["id", "will", "memory"], rows, only_events if result["events"] else "Nothing to undo.")
    question = f"Change {render.count(len(result['changes']))}?" if result["changes"] else "Go on?"
    if terminal.previewed(args, result, preview, question if result["status"] == "preview" else None):
        result = call(args, "revert", **terminal.as_previewed(args, result))
        undo = f" To undo this: hub revert --undo {result['id'][:SHORT_ID]}" if result["id"] else ""
        terminal.show(args, result, f"Reverted {render.count(len(result['changes']))}.{undo}")


@command("scrub", *takes("scrub"), options.DRY_RUN, examples=["hub scrub --dry-run", "hub scrub"])
def scrub(args: Args) -> None:
    """Rescan all that is stored under today's rules, and remove what they find, after a preview."""
    result = call(args, "scrub", dry_run=True)
    found = result["findings"]
    rows = [(one["id"][:SHORT_ID], ", ".join(one["kinds"]), one["content"][:70]) for one in found]
    preview = table(["id", "holds", "would read"], rows, "Nothing to remove.")
    if not found and not args.dry_run:
        terminal.show(args, call(args, "scrub"), preview)
    elif terminal.previewed(args, result, preview, f"Remove this from {render.count(len(found))}, for good?"):
        result = call(args, "scrub")
        terminal.show(args, result, f"Scrubbed {render.count(len(result['findings']))}.")


@command(
    "erase",
    *takes("erase"),
    flag("--matching", "ask for a text (or read it from stdin), and erase whatever ever held it"),
    options.DRY_RUN,
    examples=["hub erase 3f9a12c4", "hub erase --matching"],
)
def erase(args: Args) -> None:
    """Remove memories and their history from disk, for good. `hub forget` can be undone; this cannot."""
    matching = terminal.read_secret("Text to erase: ") if args.matching else None
    result = call(args, "erase", matching=matching, dry_run=True)
    counts = [render.count(len(result["ids"]))]
    counts += [render.count(result["proposals"], "proposal")] if result["proposals"] else []
    counts += [render.count(result["events"], "captured event")] if result["events"] else []
    counts += [f"{render.count(result['passages'], 'passage')} of the past"] if result["passages"] else []
    counts += [render.count(len(result["briefings"]), "briefing")] if result.get("briefings") else []
    what, is_any = " and ".join(counts), bool(result["ids"] or counts[1:])
    preview = "\n\n".join(map(render.memory, result["memories"][:_SHOWN])) or f"It matches {what}."
    if not (args.dry_run or is_any):
        terminal.show(args, call(args, "erase", matching=matching), "Nothing holds that text.")
    elif terminal.previewed(args, result, preview, f"Erase {what}, for good?" if is_any else None):
        done = call(args, "erase", matching=matching, **terminal.as_previewed(args, result))
        is_pending = done["status"] == "pending"
        terminal.show(args, done, f"Hid {what}. The erasure is pending." if is_pending else f"Erased {what}.")


def _settle(args: Args, operation: str) -> None:
    result = call(args, operation)
    said = f"{result['status'].capitalize()} {render.count(len(result['ids']), 'proposal')}."
    if operation != "review.undo" and 0 < len(result["ids"]) <= _SHOWN:
        said += f" To undo this: hub review undo {' '.join(id[:SHORT_ID] for id in result['ids'])}"
    terminal.show(args, result, said)


def _proposal(proposal: replies.Proposal) -> str:
    actions = ", ".join(dict.fromkeys(_verb(change["action"]) for change in proposal["changes"]))
    lines = [render.line(f"Proposal {proposal['id'][:SHORT_ID]}: {proposal['agent']} wants to {actions}")]
    for change in proposal["changes"]:
        lines.append(
            render.memory(change["memory"]) if "memory" in change else render.quote(str(change["data"]))
        )
        lines += ["It now reads:", render.quote(change["was"])] if "was" in change else []
        lines += ["It would set:", *map(render.quote, change["details"])] if "details" in change else []
    return "\n".join(lines)


def _verb(done: str) -> str:
    return ", ".join(_VERBS.get(word, word.removesuffix("ed")) for word in done.split(", "))


_VERBS = {
    "wrote": "write",
    "forgot": "forget",
    "flagged": "flag",
    "pinned": "pin",
    "unpinned": "unpin",
    **{f"{verb}d": verb for verb in ("restore", "rate", "archive", "supersede", "reinstate", "change")},
}


def _what(event: replies.Logged) -> str:
    ids = " ".join(id[:SHORT_ID] for id in event["ids"][:5]) + (" ..." if len(event["ids"]) > 5 else "")
    tool = event.get("operation") if event["action"] in ("read", "refused") else ""
    if "trigger" in event:
        matched = f" {render.label(event['matched'])}" if "matched" in event else ""
        tool = f"by {event['trigger']}{matched}, to session {event['session']}"
    return " ".join(filter(None, [tool and f"{tool}:", ids, event.get("excerpt"), event.get("reason")]))
