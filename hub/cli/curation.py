"""Commands that keep memories true and tidy."""

from hub import render
from hub.cli import options, terminal
from hub.cli.commands import Args, command, option
from hub.cli.options import takes
from hub.cli.terminal import call, run, table


@command("confirm", *takes("confirm"), examples=["hub confirm 3f9a12c4"])
def confirm(args: Args) -> None:
    """Say that memories are still true, which raises their confidence."""
    run(args, "confirm")


@command("flag", *takes("flag"), examples=['hub flag 3f9a12c4 --reason "the port is wrong"'])
def flag(args: Args) -> None:
    """Mark memories as mistakes, which lowers their confidence."""
    run(args, "flag")


@command(
    "rate",
    option("rating", "useful or noise", choices=("useful", "noise"), metavar="RATING"),
    *takes("useful", without="reason"),
    examples=["hub rate useful 3f9a12c4"],
)
def rate(args: Args) -> None:
    """Rate search hits. Ratings settle near ties in later searches."""
    run(args, args.rating)


@command("pin", *takes("pin", without="reason"), examples=["hub pin 3f9a12c4"])
def pin(args: Args) -> None:
    """Keep memories from decaying or expiring, and put them first in briefings."""
    run(args, "pin")


@command("unpin", *takes("unpin", without="reason"), examples=["hub unpin 3f9a12c4"])
def unpin(args: Args) -> None:
    """Make pinned memories ordinary again."""
    run(args, "unpin")


@command("guard", *takes("guard"), examples=["hub guard 3f9a12c4"])
def guard(args: Args) -> None:
    """Have memories stop an agent's first attempt at their commands or edits.

    The agent gets the memory as the reason, and a second attempt in that session goes through.
    It is a reminder, not a wall.
    """
    run(args, "guard")


@command("unguard", *takes("unguard"), examples=["hub unguard 3f9a12c4"])
def unguard(args: Args) -> None:
    """Take guards off. The memories are still delivered."""
    run(args, "unguard")


@command(
    "archive",
    *takes("archive", without="reason"),
    examples=["hub archive 3f9a12c4", "hub list --permanence archived"],
)
def archive(args: Args) -> None:
    """Keep memories, but out of recall."""
    run(args, "archive")


@command("supersede", *takes("supersede"), examples=["hub supersede 3f9a12c4 --by 7c01be22"])
def supersede(args: Args) -> None:
    """Say that memories were true until another replaced them."""
    run(args, "supersede")


@command("keep-both", *takes("keep_both"), examples=["hub keep-both 3f9a12c4 7c01be22"])
def keep_both(args: Args) -> None:
    """Say that memories marked as contradictory are both true."""
    run(args, "keep_both")


@command("merge", *takes("merge"), examples=["hub merge 3f9a12c4 7c01be22"])
def merge(args: Args) -> None:
    """Merge memories into the first. The others stay in the store, superseded."""
    run(args, "merge")


@command("split", *takes("split"), examples=['hub split 3f9a12c4 "We use pnpm" "Node 22 is the minimum"'])
def split(args: Args) -> None:
    """Replace a memory with its parts."""
    run(args, "split")


@command("todo", *takes("todo"), examples=["hub todo"])
def todo(args: Args) -> None:
    """List the contradictory, stale, compound, untyped and unlinked memories."""
    run(args, "todo")


@command("consolidate", options.DRY_RUN, *takes("consolidate"), examples=["hub consolidate --all-projects"])
def consolidate(args: Args) -> None:
    """Merge true duplicates and archive junk, after a preview. It can be undone."""
    result = call(args, "consolidate")
    rows = [
        (render.short(one["id"]), f"absorb {render.short(*one['duplicates'])}", one["content"][:70])
        for one in result["merged"]
    ]
    rows += [(render.short(one["id"]), "be archived", one["content"][:70]) for one in result["archived"]]
    preview = table(["id", "will", "memory"], rows, "Nothing to consolidate.")
    if terminal.previewed(args, result, preview, "Go ahead?" if rows else None):
        result = call(args, "consolidate", dry_run=False, **terminal.as_previewed(args, result))
        merged = sum(len(one["duplicates"]) for one in result["merged"])
        undo = f" To undo this: hub revert --undo {render.short(result['id'])}" if result["id"] else ""
        terminal.show(args, result, f"Merged {merged:,} and archived {len(result['archived']):,}.{undo}")


@command("eval", *takes("eval"), examples=["hub eval --all-projects"])
def evaluate(args: Args) -> None:
    """Report the health of what is stored."""
    result = call(args, "eval")

    def tally(numbers: dict[str, int]) -> str:
        counts = sorted(numbers.items(), key=lambda item: -item[1])
        return ", ".join(f"{number:,} {what}" for what, number in counts if number) or "none"

    rows = [
        ("Scope", result["scope"]),
        ("Memories", "{current:,} current, {inactive:,} inactive, {forgotten:,} forgotten".format(**result)),
        ("Types", tally(result["types"])),
        ("Authors", tally(result["agents"])),
        ("Confidence", f"{result['confidence']} on average"),
        ("Findable", "{found} of {sampled} sampled, from half their words".format(**result["findable"])),
        ("To tidy", f"{tally(result['problems'])} (see `hub todo` and `hub consolidate`)"),
    ]
    terminal.show(args, result, "\n".join(f"{name:<12}{render.line(value)}" for name, value in rows))
