"""Handing memories to a team through the repository."""

from hub.cli.commands import Args, command
from hub.cli.options import takes
from hub.cli.terminal import run


@command("share", *takes("share"), examples=["hub share 3f9a12c4"])
def share(args: Args) -> None:
    """Put memories in the repository, each as a Markdown file under .hub/memory/.

    You commit the files. Run it again after a correction.
    """
    run(args, "share")


@command("unshare", *takes("unshare"), examples=["hub unshare 3f9a12c4"])
def unshare(args: Args) -> None:
    """Delete memories' files from the repository. You keep the memories."""
    run(args, "unshare")
