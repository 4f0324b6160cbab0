"""Moving memory in and out as files."""

import base64
import getpass
import os
import secrets

from hub import paths, render
from hub.cli import terminal
from hub.cli.commands import Args, command, flag, option
from hub.cli.terminal import owner
from hub.errors import InvalidInput
from hub.render import Json, readable
from hub.vocabulary import ALL_PROJECTS, BUNDLE_FORMAT, BUNDLE_MAGIC

_PAGE = 2000


@command(
    "export",
    option("file", "where to write it", metavar="FILE"),
    flag("--plain", "readable JSON Lines, not encrypted"),
    flag("--markdown", "a document to read, by project and type: no history, not encrypted"),
    examples=["hub export memory.hub", "hub export memory.jsonl --plain", "hub export memory.md --markdown"],
)
def export(args: Args) -> None:
    """Write all memories and their history to an encrypted file.

    The passphrase comes from HUB_PASSPHRASE or a prompt.
    """
    if args.plain and args.markdown:
        raise InvalidInput("--plain and --markdown exclude each other.", "Give one of them.")
    # A document holds no history, so it must not silently take the place of a bundle.
    same_kind = _is_document if args.markdown else is_export
    if os.path.lexists(args.file) and not same_kind(_start_of(args.file)):
        terminal.confirm(args, f"Replace {args.file}, which is not an export of this kind?")
    if args.markdown:
        memories = _all_memories()
        result: Json = {"count": len(memories)}
        data = readable.document(memories).encode()
    else:
        passphrase = None if args.plain else _new_passphrase()
        result = owner().call("export", passphrase=passphrase, plain=args.plain)
        data = base64.b64decode(result.pop("bundle"))
    try:
        paths.write_atomically(os.path.realpath(args.file), data)
    except OSError as error:
        raise InvalidInput(f"Cannot write {args.file}: {error.strerror}.", "Choose another place.") from error
    how = "not encrypted" if args.plain or args.markdown else "encrypted"
    result |= {"status": "exported", "file": os.path.abspath(args.file)}
    terminal.show(args, result, f"Exported {render.count(result['count'])} to {args.file} ({how}).")


def _all_memories() -> list[Json]:
    found: dict[str, Json] = {}
    everything = {"project": ALL_PROJECTS, "include_inactive": True, "sort": "oldest", "limit": _PAGE}
    # A list leaves out progress events unless it is asked for them.
    for types in ([], ["progress"]):
        offset = 0
        while page := owner().call("list", **everything, type=types, offset=offset)["memories"]:
            found |= {memory["id"]: memory for memory in page}
            offset += len(page)
    return list(found.values())


def _is_document(start: bytes) -> bool:
    return start.startswith(readable.TITLE.encode())


def merge(args: Args, data: bytes) -> Json:
    passphrase = _passphrase("Passphrase: ") if data.startswith(BUNDLE_MAGIC) else None
    request = {"bundle": base64.b64encode(data).decode(), "passphrase": passphrase, "dry_run": args.dry_run}
    result = owner().call("import", **request, erase=args.yes)
    if result["status"] == "preview" and not args.dry_run:
        terminal.confirm(args, f"This export erases {render.count(result['erased'])} here, for good. Go on?")
        result = owner().call("import", **request, erase=True)
    return result


def is_export(data: bytes) -> bool:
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
