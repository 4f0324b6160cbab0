"""Correcting a memory in the user's own editor."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time

from hub import render
from hub.cli import terminal
from hub.cli.commands import Args, command, flag, option
from hub.cli.terminal import owner
from hub.errors import HubError, InvalidInput, Refused
from hub.home import paths
from hub.render import Json
from hub.text import textfile
from hub.vocabulary import MAX_REQUEST_BYTES

# An editor that is back sooner has probably handed the file to a window and left.
_SECONDS_TO_LOOK = 2


@command(
    "edit",
    option("id", "an id, or its first characters", metavar="ID"),
    flag("--detail", "edit its reasons or evidence instead"),
    examples=["hub edit 3f9a12c4", 'EDITOR="code --wait" hub edit 3f9a12c4 --detail'],
)
def edit(args: Args) -> None:
    """Correct a memory's text in your editor: $VISUAL, or else $EDITOR.

    The text is in a private temporary file, which stays only if it holds changes that could not be saved.
    Delete it then yourself: `hub erase` does not reach it.
    """
    found = owner().call("get", ids=[args.id])["memories"]
    if not found:
        raise InvalidInput("That is a passage of a session or a commit.", "Only a memory can be edited.")
    memory, short = found[0], render.short(found[0]["id"])
    if memory.get("forgotten"):
        raise InvalidInput("That memory is forgotten.", f"Run `hub restore {short}` first.")
    field = "detail" if args.detail else "content"
    before = memory.get("detail", "") if args.detail else memory["content"]
    editor, original = _editor(), f"{before}\n".encode()
    # A folder, so that the editor's swap and backup files are as private, and go with it.
    folder = tempfile.mkdtemp(prefix="hub-edit-")
    draft, result = os.path.join(folder, f"{short}.md"), None
    try:
        paths.write_atomically(draft, original)
        while result is None:
            seconds = _open(editor, draft)
            try:
                result = _save(memory["id"], memory["version"], field, before, draft)
            except (InvalidInput, Refused) as error:
                if args.yes or not terminal.interactive():
                    raise
                terminal.say(f"hub: {render.safe(str(error))}")
                if terminal.ask("Edit it again? [y/N]").lower() not in ("y", "yes"):
                    raise InvalidInput("Nothing was changed.") from None
    finally:
        if result is None and _holds_work(draft, original):
            terminal.say(f"Your text is kept in {draft}. Delete it once you no longer need it.")
            if not args.detail:
                terminal.say(
                    f'To save it over what `hub show {short}` gives: hub correct {short} - < "{draft}"'
                )
        else:
            shutil.rmtree(folder, ignore_errors=True)
    if result["status"] == "unchanged" and seconds < _SECONDS_TO_LOOK:
        result["notes"] = ['The editor returned at once. One with a window must wait, as "code --wait" does.']
    terminal.show(args, result, render.body("correct", result))


def _editor() -> str:
    """A command line for the system's shell."""
    if chosen := os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip():
        # A path with spaces often comes without quotes.
        return f'"{chosen}"' if " " in chosen and os.path.isfile(chosen) else chosen
    usual = ("notepad",) if sys.platform == "win32" else ("editor", "nano", "vi")
    if terminal.interactive() and (found := next(filter(shutil.which, usual), None)):
        return found
    raise InvalidInput("No editor is set.", 'Set EDITOR, or give the new text: hub correct ID "TEXT".')


def _open(editor: str, draft: str) -> float:
    """Returns the seconds that it was open."""
    # In a variable, the path is never read as shell syntax. cmd.exe must not run a repository's notepad.bat.
    variables = {**os.environ, "FILE_TO_EDIT": draft, "NoDefaultCurrentDirectoryInExePath": "1"}
    line = (
        f'{editor} "%FILE_TO_EDIT%"' if sys.platform == "win32" else f'trap : INT; {editor} "$FILE_TO_EDIT"'
    )
    began = time.monotonic()
    # Ctrl-C is the editor's to handle.
    handler = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        status = subprocess.call(line, shell=True, env=variables, stdout=None if os.isatty(1) else 2)
    finally:
        signal.signal(signal.SIGINT, handler)
    if status:
        raise HubError(
            f"The editor ended with status {status}, so nothing was changed.",
            "If you did not mean that, check VISUAL and EDITOR.",
        )
    return time.monotonic() - began


def _save(id: str, version: str, field: str, before: str, draft: str) -> Json:
    text = textfile.read_text(draft, MAX_REQUEST_BYTES // 8).strip()
    if text.splitlines() == before.strip().splitlines():
        return {"id": id, "status": "unchanged"}
    if not text and field == "content":
        raise InvalidInput("The text is empty, so nothing was changed.", "`hub forget` hides a memory.")
    change: Json = {field: text} if text else {"clear": [field]}
    return dict(owner().call("correct", id=id, if_version=version, **change))


def _holds_work(draft: str, original: bytes) -> bool:
    try:
        return textfile.read_start(draft, MAX_REQUEST_BYTES).strip() not in (original.strip(), b"")
    except InvalidInput:
        return os.path.lexists(draft)
