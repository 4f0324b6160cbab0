"""Opening the dashboard."""

import os
import sys

from hub import render
from hub.cli import terminal
from hub.cli.commands import Args, command, flag


@command(
    "ui",
    flag("--no-open", "only print the link"),
    flag("--sign-out", "sign every browser out, and cancel unused links"),
    examples=["hub ui", "hub ui --no-open"],
)
def ui(args: Args) -> None:
    """Open the dashboard in your browser, through a link that works once."""
    if args.sign_out:
        ended = terminal.owner().call("ui.sign_out")
        terminal.show(args, ended, f"Signed out {render.count(ended['count'], 'browser')}.")
        return
    result = terminal.owner().call("ui.link")
    terminal.show(args, result, result["url"])
    sys.stdout.flush()
    if not args.json:
        terminal.say("The link signs one browser in as you. It works once, within 5 minutes.")
    if not args.no_open and not _open(result["url"]):
        terminal.say("No browser could be opened here. Paste the link into one on this machine.")


def _open(url: str) -> bool:
    import webbrowser

    # Without a desktop, Python would pick a text browser, which would use the link up.
    has_desktop = os.name == "nt" or sys.platform == "darwin"
    if not (has_desktop or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))):
        return False
    return webbrowser.open(url)
