"""Bringing in what the user already has."""

from collections import Counter

from hub import render, textfile
from hub.cli import options, terminal
from hub.cli.commands import Args, command, option
from hub.cli.terminal import owner
from hub.cli.transfer import is_export, merge
from hub.importers import jsonl
from hub.render import Json

_BATCH = 250


@command(
    "import",
    option("paths", "exports, or JSON Lines with a `content` in each line", nargs="+", metavar="PATH"),
    options.DRY_RUN,
    *options.WRITE_SCOPE,
    examples=["hub import memory.hub", "hub import notes.jsonl --dry-run"],
)
def import_(args: Args) -> int:
    """Bring in an export or a file of notes. Importing twice changes nothing."""
    total: Counter[str] = Counter()
    notes: list[str] = []
    for path in args.paths:
        data = textfile.read_bytes(path)
        result = merge(args, data) if is_export(data) else _upload(args, path, data)
        total.update({name: value for name, value in result.items() if isinstance(value, int)})
        notes += result.get("notes", [])
    if not args.dry_run and terminal.wait_for_model()["state"] != "ready":
        notes += owner().call("status").get("notes", [])
    counts = {name: total[name] for name in ("imported", "updated", "erased", "unchanged", "failed")}
    status = (
        "preview" if args.dry_run else "imported" if total["imported"] or total["entries"] else "unchanged"
    )
    rest = "".join(f", {number:,} {name}" for name, number in counts.items() if number and name != "imported")
    text = f"{'Would import' if args.dry_run else 'Imported'} {render.count(total['imported'])}{rest}."
    terminal.show(args, {"status": status, **counts, "notes": notes}, text)
    return 1 if total["failed"] else 0


def _upload(args: Args, path: str, data: bytes) -> Json:
    items = jsonl.read(textfile.decode(data, path), path)
    counts: Counter[str] = Counter()
    notes = []
    with terminal.progress("Importing") as update:
        for start in range(0, len(items), _BATCH):
            some = items[start : start + _BATCH]
            request = {"items": [item for _, item in some], "dry_run": args.dry_run, **options.scope(args)}
            reply = owner("import").call("upload", **request)
            notes += reply.get("notes", [])
            for (number, _), result in zip(some, reply["results"], strict=True):
                counts[{"created": "imported"}.get(result["status"], result["status"])] += 1
                if "error" in result:
                    terminal.say(render.line(f"hub: {path}, line {number}: {result['error']}"))
            update(start + len(some), len(items))
    return {**counts, "notes": list(dict.fromkeys(notes))}
