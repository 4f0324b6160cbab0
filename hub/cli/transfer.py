"""Moving memory in and out as files."""

import base64
import getpass
import os
import secrets
from collections import Counter

from hub import paths, render, textfile
from hub.cli import options, terminal
from hub.cli.commands import Args, command, flag, option
from hub.cli.terminal import owner
from hub.errors import InvalidInput
from hub.importers import jsonl
from hub.render import Json
from hub.vocabulary import BUNDLE_FORMAT, BUNDLE_MAGIC

_BATCH = 250


@command(
    "export",
    option("file", "where to write it", metavar="FILE"),
    flag("--plain", "readable JSON Lines, not encrypted"),
    examples=["hub export memory.hub", "hub export memory.jsonl --plain"],
)
def export(args: Args) -> None:
    """Write all memories and their history to an encrypted file.

    The passphrase comes from HUB_PASSPHRASE or a prompt.
    """
    if os.path.lexists(args.file) and not _is_export(_start_of(args.file)):
        terminal.confirm(args, f"Replace {args.file}, which is not an export?")
    passphrase = None if args.plain else _new_passphrase()
    result = owner().call("export", passphrase=passphrase, plain=args.plain)
    try:
        paths.write_atomically(os.path.realpath(args.file), base64.b64decode(result.pop("bundle")))
    except OSError as error:
        raise InvalidInput(f"Cannot write {args.file}: {error.strerror}.", "Choose another place.") from error
    how = "not encrypted" if args.plain else "encrypted"
    result |= {"status": "exported", "file": os.path.abspath(args.file)}
    terminal.show(args, result, f"Exported {render.count(result['count'])} to {args.file} ({how}).")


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
        result = _merge(args, data) if _is_export(data) else _upload(args, path, data)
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


def _merge(args: Args, data: bytes) -> Json:
    passphrase = _passphrase("Passphrase: ") if data.startswith(BUNDLE_MAGIC) else None
    request = {"bundle": base64.b64encode(data).decode(), "passphrase": passphrase, "dry_run": args.dry_run}
    result = owner().call("merge", **request, erase=args.yes)
    if result["status"] == "preview" and not args.dry_run:
        terminal.confirm(args, f"This export erases {render.count(result['erased'])} here, for good. Go on?")
        result = owner().call("merge", **request, erase=True)
    return result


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


def _is_export(data: bytes) -> bool:
    first_line = data[:300].replace(b"\0", b"").partition(b"\n")[0]
    return data.startswith(BUNDLE_MAGIC) or (
        f'"{BUNDLE_FORMAT}"'.encode() in first_line and b'"entries"' in first_line
    )


def _start_of(path: str) -> bytes:
    if not os.path.isfile(path):
        raise InvalidInput(f"{path} is not a file.", "Give the name of a file to write.")
    with open(path, "rb") as file:
        return file.read(300) or BUNDLE_MAGIC


def _passphrase(prompt: str) -> str:
    if given := os.environ.get("HUB_PASSPHRASE"):
        return given
    if not terminal.interactive():
        raise InvalidInput("A passphrase is needed.", "Set HUB_PASSPHRASE, or run this in a terminal.")
    return getpass.getpass(prompt)


def _new_passphrase() -> str:
    chosen = _passphrase("Passphrase (Enter makes one for you): ")
    if not chosen:
        chosen = "-".join(
            "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(5)) for _ in range(5)
        )
        terminal.say(f"Keep this passphrase. The file cannot be opened without it:\n\n  {chosen}\n")
    elif chosen != _passphrase("The same again: "):
        raise InvalidInput("The two passphrases differ.", "Nothing was written. Try again.")
    return chosen
