"""Moving memory in and out as files."""

from __future__ import annotations

import base64
import getpass
import os
import secrets
import sys
from collections import Counter
from contextlib import redirect_stdout

from hub import render, replies
from hub.cli import terminal
from hub.cli.commands import Args, command, flag, option
from hub.cli.options import takes
from hub.cli.terminal import call, owner
from hub.errors import InvalidInput
from hub.home import paths
from hub.render import Json, readable
from hub.vocabulary import ALL_PROJECTS, BUNDLE_FORMAT, BUNDLE_MAGIC, GLOBAL

_SOUND_PASSPHRASE = 12
_PAGE = 2000
# The magic, the version and the key mode.
_NEEDS_PASSPHRASE = BUNDLE_MAGIC + b"\1\1"


@command(
    "export",
    option("file", "where to write it, or - for standard output", metavar="FILE"),
    *takes("export"),
    flag("--markdown", "a document to read, by project and type: no history, not encrypted"),
    flag("--private", "with --markdown, include private notes; the other forms always do"),
    examples=[
        "hub export memory.hub",
        "hub export shop.hub --project shop",
        "hub export memory.jsonl --plain",
        "hub export memory.md --markdown",
        "hub export - --plain > memory.jsonl",
    ],
)
def export(args: Args) -> None:
    """Write all memories and their history to an encrypted file.

    The passphrase comes from HUB_PASSPHRASE or a prompt. With -, the report goes to stderr.
    """
    if args.plain + args.markdown + args.sync_key > 1:
        raise InvalidInput("--plain, --markdown and --sync-key exclude each other.", "Give one of them.")
    if not (args.plain or args.markdown) and args.file.lower().endswith((".md", ".json", ".jsonl", ".txt")):
        terminal.say("Note: This will be encrypted, whatever its name. --markdown or --plain writes text.")
    # A document holds no history, so it must not silently take the place of a bundle.
    same_kind = _is_document if args.markdown else is_export
    is_piped = args.file in ("-", "/dev/stdout")
    is_encrypted = not (args.plain or args.markdown)
    if is_piped and is_encrypted and sys.stdout.isatty():
        raise InvalidInput("An encrypted export is not text.", "Redirect it, or add --markdown to read it.")
    if not is_piped and os.path.lexists(args.file) and not same_kind(_start_of(args.file)):
        terminal.confirm(args, f"Replace {args.file}, which is not an export of this kind?")
    if args.markdown:
        found = _all_memories(args.project)
        memories = [memory for memory in found if args.private or not memory.get("private")]
        left_out = len(found) - len(memories)
        result: Json = {"count": len(memories), "private_left_out": left_out}
        if left_out:
            result["notes"] = [f"Left out {render.count(left_out, 'private note')}. --private includes them."]
        data = readable.document(memories, left_out).encode()
    else:
        passphrase = None if args.plain or args.sync_key else _new_passphrase()
        result = dict(call(args, "export", passphrase=passphrase))
        data = base64.b64decode(result.pop("bundle"))
    where = "standard output" if is_piped else args.file
    try:
        if is_piped:
            _print(data)
        else:
            paths.write_atomically(os.path.realpath(args.file), data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InvalidInput(f"Cannot write {where}: {error.strerror}.", "Choose another place.") from error
    result |= {"status": "exported", "file": "-" if is_piped else os.path.abspath(args.file)}
    how = "encrypted" if is_encrypted else "not encrypted"
    with redirect_stdout(sys.stderr if is_piped else sys.stdout):
        terminal.show(args, result, f"Exported {render.count(result['count'])} to {where} ({how}).")


def _print(data: bytes) -> None:
    if sys.stdout.isatty():
        print(render.safe(data.decode()), end="")
    else:
        # Not sys.stdout's own buffer, which would try a failed write again as Python exits.
        with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
            stream.write(data)


def _all_memories(project: str | None) -> list[replies.Memory]:
    """A project goes by its key where its name would lead an import to another one."""
    found = _listed(project)
    projects = owner().call("projects")["projects"]
    names = Counter([GLOBAL, ALL_PROJECTS, *(one["name"].casefold() for one in projects)])
    for one in projects:
        if names[one["name"].casefold()] > 1:
            for id in _listed(one["key"]).keys() & found.keys():
                found[id]["project"] = one["key"]
    return list(found.values())


def _listed(project: str | None) -> dict[str, replies.Memory]:
    found: dict[str, replies.Memory] = {}
    everything = {
        "project": project or ALL_PROJECTS,
        "include_inactive": True,
        "sort": "oldest",
        "limit": _PAGE,
    }
    # A list leaves out progress events unless it is asked for them.
    for types in ([], ["progress"]):
        offset = 0
        while page := owner().call("list", **everything, type=types, offset=offset)["memories"]:
            found |= {memory["id"]: memory for memory in page}
            offset += len(page)
    # A project's list also holds global memory.
    with_global = not project or project.lower() in (ALL_PROJECTS, GLOBAL)
    return {id: memory for id, memory in found.items() if with_global or memory["project"]}


def _is_document(start: bytes) -> bool:
    return start.startswith(readable.TITLE.encode())


def merge(args: Args, data: bytes) -> replies.Imported:
    """A terminal gets a preview first. Elsewhere, only an erasure needs --yes."""
    passphrase = _passphrase("Passphrase: ") if data.startswith(_NEEDS_PASSPHRASE) else None
    request = {"bundle": base64.b64encode(data).decode(), "passphrase": passphrase}
    look_first = args.dry_run or (terminal.interactive() and not args.yes)
    result = owner().call("import", **request, dry_run=look_first, erase=args.yes)
    if args.dry_run or result["status"] != "preview":
        return result
    if not result["entries"]:
        return {**result, "status": "unchanged"}
    effect = f"This export adds {render.count(result['imported'])} and changes {result['updated']:,}."
    terminal.say("\n".join([effect, *render.notes(result)]))
    erases = f"It erases {render.count(result['erased'])} here, for good. " * bool(result["erased"])
    terminal.confirm(args, f"{erases}Import it?")
    return owner().call("import", **request, erase=True)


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


def _passphrase(prompt: str, other_way: str = "") -> str:
    if given := os.environ.get("HUB_PASSPHRASE"):
        return given
    if not terminal.interactive():
        raise InvalidInput(
            "A passphrase is needed.", f"Set HUB_PASSPHRASE, or run this in a terminal.{other_way}"
        )
    return getpass.getpass(prompt)


def _new_passphrase() -> str:
    chosen = _passphrase("Passphrase (Enter makes one for you): ", " --plain writes it unencrypted.")
    if not chosen:
        chosen = "-".join(
            "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(5)) for _ in range(5)
        )
        terminal.say(f"Keep this passphrase. The file cannot be opened without it:\n\n  {chosen}\n")
    elif chosen != _passphrase("The same again: "):
        raise InvalidInput("The two passphrases differ.", "Nothing was written. Try again.")
    if len(chosen) < _SOUND_PASSPHRASE:
        terminal.say("Note: Whoever gets the file can guess so short a passphrase. Several words are safer.")
    return chosen
