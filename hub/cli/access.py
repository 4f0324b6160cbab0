"""Commands that say what agents may do."""

from hub.cli import terminal
from hub.cli.commands import Args, command, option
from hub.cli.terminal import given, owner


@command(
    "permissions set",
    option("agent", "an agent's name, or * for all", metavar="AGENT"),
    option("level", "none, read-only or read-write", metavar="LEVEL"),
    examples=["hub permissions set cursor read-only"],
)
def set_level(args: Args) -> None:
    """Set what an agent may do, from its next call."""
    result = owner().call("permissions.set", **given(args, "agent", "level"))
    terminal.show(args, result, f"Set: {result['rule']}")


@command(
    "token create", option("agent", "the agent's name", metavar="AGENT"), examples=["hub token create ci-bot"]
)
def create_token(args: Args) -> None:
    """Make a token for an agent that connects over HTTP."""
    result = owner().call("token.create", agent=args.agent)
    terminal.show(args, result, result["token"])
