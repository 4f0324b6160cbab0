"""Commands that keep memories true and tidy."""

from hub import render
from hub.cli import options, terminal
from hub.cli.commands import Args, command, option
from hub.cli.terminal import given, owner, run, table

_REASON = option("--reason", "why, for the history")


@command("confirm", options.IDS, _REASON, examples=["hub confirm 3f9a12c4"])
def confirm(args: Args) -> None:
    """Say that memories are still true, which raises their confidence."""
    run(args, "confirm", **given(args, "ids", "reason"))


@command("flag", options.IDS, _REASON, examples=['hub flag 3f9a12c4 --reason "the port is wrong"'])
def flag(args: Args) -> None:
    """Mark memories as mistakes, which lowers their confidence."""
    run(args, "flag", **given(args, "ids", "reason"))


@command(
    "rate",
    option("rating", "useful or noise", choices=("useful", "noise"), metavar="RATING"),
    options.IDS,
    examples=["hub rate useful 3f9a12c4"],
)
def rate(args: Args) -> None:
    """Rate search hits. Ratings settle near ties in later searches."""
    run(args, args.rating, ids=args.ids)


@command("pin", options.IDS, examples=["hub pin 3f9a12c4"])
def pin(args: Args) -> None:
    """Keep memories from decaying or expiring, and put them first in briefings."""
    run(args, "pin", ids=args.ids)


@command("unpin", options.IDS, examples=["hub unpin 3f9a12c4"])
def unpin(args: Args) -> None:
    """Make pinned memories ordinary again."""
    run(args, "unpin", ids=args.ids)


@command("archive", options.IDS, examples=["hub archive 3f9a12c4", "hub list --permanence archived"])
def archive(args: Args) -> None:
    """Keep memories, but out of recall."""
    run(args, "archive", ids=args.ids)


@command(
    "supersede",
    options.IDS,
    option("--by", "the memory that replaces them", required=True, metavar="ID"),
    option("--at", "when they stopped being true (default: when it became true)", metavar="WHEN"),
    examples=["hub supersede 3f9a12c4 --by 7c01be22"],
)
def supersede(args: Args) -> None:
    """Say that memories were true until another replaced them."""
    run(args, "supersede", **given(args, "ids", "by", "at"))


@command("keep-both", options.IDS, examples=["hub keep-both 3f9a12c4 7c01be22"])
def keep_both(args: Args) -> None:
    """Say that memories marked as contradictory are both true."""
    run(args, "keep_both", ids=args.ids)


@command(
    "merge",
    options.IDS,
    option("--text", "the merged text (default: that of the first)", dest="content", metavar="TEXT"),
    examples=["hub merge 3f9a12c4 7c01be22"],
)
def merge(args: Args) -> None:
    """Merge memories into the first. The others stay in the store, superseded."""
    run(args, "merge", **given(args, "ids", "content"))


@command(
    "split",
    option("id", "the memory to split", metavar="ID"),
    option("parts", "two or more self-contained statements", nargs="+", metavar="TEXT"),
    examples=['hub split 3f9a12c4 "We use pnpm" "Node 22 is the minimum"'],
)
def split(args: Args) -> None:
    """Replace a memory with its parts."""
    run(args, "split", **given(args, "id", "parts"))


@command(
    "todo",
    option("--limit", "of each kind (default: 5)", metavar="N"),
    *options.FILTERS,
    examples=["hub todo"],
)
def todo(args: Args) -> None:
    """List the contradictory, stale, compound, untyped and unlinked memories."""
    run(args, "todo", **given(args, "limit"), **options.filters(args))


@command("consolidate", options.DRY_RUN, *options.FILTERS, examples=["hub consolidate --all-projects"])
def consolidate(args: Args) -> None:
    """Merge true duplicates and archive junk, after a preview. It can be undone."""
    result = owner().call("consolidate", **options.filters(args))
    rows = [
        (render.short(one["id"]), f"absorb {render.short(*one['duplicates'])}", one["content"][:70])
        for one in result["merged"]
    ]
    rows += [(render.short(one["id"]), "be archived", one["content"][:70]) for one in result["archived"]]
    preview = table(["id", "will", "memory"], rows, "Nothing to consolidate.")
    if terminal.previewed(args, result, preview, "Go ahead?" if rows else None):
        result = owner().call("consolidate", **options.filters(args), dry_run=False)
        merged = sum(len(one["duplicates"]) for one in result["merged"])
        undo = f" To undo this: hub revert --undo {render.short(result['id'])}" if result["id"] else ""
        terminal.show(args, result, f"Merged {merged:,} and archived {len(result['archived']):,}.{undo}")


@command("eval", *options.FILTERS, examples=["hub eval --all-projects"])
def evaluate(args: Args) -> None:
    """Report the health of what is stored."""
    result = owner().call("eval", **options.filters(args))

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
