"""Starting, stopping and connecting to the hub."""

import os
import sys
import threading

from hub import client, paths, render
from hub.catalog import PROFILES
from hub.cli import terminal
from hub.cli.commands import Args, command, option
from hub.errors import InvalidInput
from hub.render import Json
from hub.vocabulary import ALL_PROJECTS, agent_name


def _if_running() -> client.Client:
    return client.Client({"channel": "cli", "directory": terminal.working_folder()}, start=False, timeout=60)


@command("status", examples=["hub status --json"])
def status(args: Args) -> None:
    """Say whether the hub is running, and how it is doing."""
    try:
        result = _if_running().call("status")
    except client.NotRunning as error:
        folder = paths.data_folder()
        if failure := client.start_failure(folder):
            raise type(failure)(
                f"The hub failed when it last started. {failure.message}", failure.hint
            ) from None
        terminal.show(args, {"running": False, "folder": folder}, str(error))
    else:
        terminal.show(args, result, _described(result))


@command("start", examples=["hub start"])
def start(args: Args) -> None:
    """Start the hub in the background and fetch its model. Any other command also starts it."""
    terminal.wait_for_model(vectors=False)
    result = terminal.owner().call("status")
    terminal.show(args, result, _described(result))


@command("stop", examples=["hub stop"])
def stop(args: Args) -> None:
    """Stop the hub, once its calls in flight are done."""
    stopped = stop_hub()
    terminal.show(
        args,
        {"status": "stopped" if stopped else "not running"},
        "Stopped." if stopped else "The hub is not running.",
    )


def stop_hub() -> bool:
    running = _if_running()
    try:
        running.call("stop")
    except client.NotRunning:
        return False
    running.wait_until_closed()
    return True


@command(
    "serve",
    option("--port", "the HTTP port (default: HUB_PORT, else the setting, else 7391)", type=int, metavar="N"),
    examples=["hub serve --port 7400"],
)
def serve(args: Args) -> None:
    """Run the hub in the foreground, taking over from one that was started on demand."""
    from hub.server import daemon

    if args.port is not None and not 0 <= args.port <= 65535:
        raise InvalidInput("--port is not a port.", "Give a number from 1 to 65535.")
    options = daemon.Options(foreground=True, port=args.port)
    # A waiting client may start another between our stopping one and taking the lock.
    for attempts_left in range(20, -1, -1):
        by_hand = _runs_in_foreground()
        if not by_hand:
            stop_hub()
        try:
            daemon.run(
                paths.data_folder(),
                options,
                threading.Thread(target=_announce, args=(args,), daemon=True).start,
            )
            break
        except daemon.AlreadyRunning:
            if by_hand or not attempts_left:
                raise
    sys.stdout.flush()
    # A stalled download must not keep the process alive.
    os._exit(0)


def _runs_in_foreground() -> bool:
    try:
        return bool(_if_running().call("status")["foreground"])
    except client.NotRunning:
        return False


def _announce(args: Args) -> None:
    result = terminal.owner().call("status")
    terminal.show(
        args, result, f"Serving MCP at {result['url']}/mcp from {result['folder']}. Ctrl-C stops it."
    )
    sys.stdout.flush()
    terminal.watch_download()


@command(
    "mcp",
    option("--agent", "the name under which this client reads and writes", required=True, metavar="NAME"),
    option(
        "--project", "the project's folder, or `all` for none (default: the working folder)", metavar="DIR"
    ),
    option("--tools", "which tools to list (default: core)", choices=PROFILES, default="core"),
    examples=["claude mcp add -s user hub -- hub mcp --agent claude-code"],
)
def mcp(args: Args) -> None:
    """Speak MCP on stdin and stdout. This is what an AI tool launches."""
    from hub import relay

    # A client with no workspace open passes its placeholder on unexpanded.
    project = "" if not args.project or "${" in args.project else args.project
    folder = os.path.abspath(os.path.expanduser(project or terminal.working_folder()))
    is_folder = project != ALL_PROJECTS and os.path.isdir(folder)
    upstream = relay.LocalHub(agent_name(args.agent), args.tools, "" if is_folder else project)
    relay.Relay(upstream, args.tools, folder if is_folder else "", ask_for_roots=not project).run(
        sys.stdin.buffer
    )


def _described(status: Json) -> str:
    model = status["model"]
    pending = f", {model['pending']:,} to embed" if model["pending"] else ""
    lines = {
        "Hub": f"{status['version']}, running as process {status['pid']}",
        "Data": f"{status['folder']} ({status['database']['engine']})",
        "Memories": f"{status['memories']:,}",
        "To review": status["proposals"] and f"{status['proposals']:,} (`hub review`)",
        "Project": status["project"] or "none here",
        "Search": f"{status['search']} ({model['name']}: {model['state']}{pending})",
        "HTTP": f"{status['url']}/mcp" if status["url"] else "off",
    }
    return "\n".join(f"{name:<10}{render.line(value)}" for name, value in lines.items() if value)
