"""Starting, stopping and connecting to the hub."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Mapping
from typing import Any

from hub import client, render, replies
from hub.cli import admission, terminal
from hub.cli.commands import Args, command, flag, option
from hub.cli.options import given
from hub.client import remote
from hub.errors import HubError, InvalidInput
from hub.home import paths, shells
from hub.mcp.catalog import PROFILES
from hub.render import Json
from hub.vocabulary import ALL_PROJECTS, MULTILINGUAL_MODEL, agent_name


def _if_running() -> client.Client:
    return client.Client(terminal.caller(), start=False, timeout=60)


@command("status", examples=["hub status --json"])
def status(args: Args) -> None:
    """Say whether the hub is running, and how it is doing."""
    if remote.link(paths.data_folder()):
        return _remote_status(args)
    try:
        result = _if_running().call("status")
    except client.NotRunning as error:
        folder = paths.data_folder()
        if failure := client.start_failure(folder):
            raise type(failure)(
                f"The hub failed when it last started. {failure.message}", failure.hint
            ) from None
        whose = f" This is the shell of {' and '.join(agents)}." if (agents := shells.agents()) else ""
        terminal.show(args, {"running": False, "folder": folder}, f"{error}{whose}")
    else:
        terminal.show(args, result, _described(result))
    return None


def _remote_status(args: Args) -> None:
    link = remote.link(paths.data_folder()) or {}
    agents: list[Mapping[str, Any]] = []
    for agent in link["agents"]:
        try:
            agents.append(remote.Remote(agent, patience=0, timeout=10).call("rights"))
        except HubError as error:
            agents.append({"agent": agent, "problem": str(error)})
    rows = [(one["agent"], one.get("level") or one["problem"]) for one in agents]
    terminal.show(
        args,
        {"running": False, "connected": link["urls"][0], "agents": agents},
        f"Connected to the hub at {link['urls'][0]}.\n{terminal.table(['token of', 'level'], rows)}",
    )


@command(
    "start",
    option("--model", "search with this model from now on: a name, a folder or none", metavar="NAME"),
    examples=["hub start", f"hub start --model {MULTILINGUAL_MODEL}"],
)
def start(args: Args) -> None:
    """Start the hub in the background and fetch its model. Any other command also starts it."""
    if args.model:
        admission.admit("start --model")  # It changes a setting.
        choose_model(args.model)
    terminal.wait_for_model(vectors=False)
    result = terminal.owner().call("status")
    terminal.show(args, result, _described(result))


def choose_model(name: str) -> str:
    """One that does not load is given up, or a slip would leave search without any."""
    from hub.home import config

    folder = paths.data_folder()
    if remote.link(folder):
        raise InvalidInput("This machine uses another machine's hub.", "Choose the model there.")
    before = terminal.owner().call("model")["name"]
    if os.path.isdir(os.path.expanduser(name)):
        name = os.path.abspath(os.path.expanduser(name))
    config.change(folder, "search", {"model": name})
    if problem := terminal.wait_for_model()["problem"]:
        config.change(folder, "search", {"model": before})
        raise InvalidInput(problem, f"The model was not changed: search goes on with {before}.")
    return name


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
    hub = _if_running()
    try:
        hub.call("stop")
    except client.NotRunning:
        return False
    hub.wait_until_closed()
    return True


@command(
    "serve",
    option("--port", "the port (default: 7391, or 7392 with --lan)", type=int, metavar="N"),
    flag("--lan", "also serve other machines, over TLS"),
    option("--address", "with --lan, listen on this address only", metavar="IP"),
    option("--name", "a host name by which others reach this machine (repeatable)", action="append"),
    option("--cert", "with --lan, your own certificate chain (PEM)", metavar="FILE"),
    option("--key", "its private key (PEM)", metavar="FILE"),
    flag("--plain-http", "with --lan, no TLS: the network can read tokens and memories"),
    option("--public-url", "with --lan, serve only through the TLS proxy at this address", metavar="URL"),
    option("--proxy", "an address or network that the proxy calls from (repeatable)", action="append"),
    examples=[
        "hub serve --port 7400",
        "hub serve --lan",
        "hub serve --lan --cert chain.pem --key key.pem",
        "hub serve --lan --plain-http --public-url https://memory.example.com --proxy 10.0.0.2",
    ],
)
def serve(args: Args) -> None:
    """Run the hub in the foreground, taking over from one that was started on demand."""
    from hub.server import daemon
    from hub.server.options import Options

    if args.port is not None and not 0 <= args.port <= 65535:
        raise InvalidInput("--port is not a port.", "Give a number from 1 to 65535.")
    options = Options(foreground=True, port=None if args.lan else args.port, http=_http_flags(args))
    # A waiting client may start another between our stopping one and taking the lock.
    for attempts_left in range(20, -1, -1):
        by_hand = running().get("foreground")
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


def _http_flags(args: Args) -> Json:
    flags = given(args, "address", "cert", "key", "plain_http", "public_url", "proxy")
    if flags and not args.lan:
        raise InvalidInput(f"--{next(iter(flags)).replace('_', '-')} applies only with --lan.", "Add --lan.")
    if args.cert or args.key:
        flags |= {name: os.path.abspath(flags[name]) if name in flags else "" for name in ("cert", "key")}
    if args.proxy:
        flags["proxies"] = flags.pop("proxy")
    if args.name:
        flags["names"] = args.name
    if args.lan:
        flags |= {"lan": True} if args.port is None else {"lan": True, "lan_port": args.port}
    return flags


def running() -> replies.Server:
    """The status of this machine's hub, or nothing. It starts none."""
    try:
        return _if_running().call("status")
    except client.NotRunning:
        return {}


def _announce(args: Args) -> None:
    try:
        result = terminal.owner().call("status")
    except HubError as error:
        terminal.say(f"The hub is up, but cannot serve yet. {render.line(str(error))}")
        return
    lan = result["lan"]
    urls = " and ".join(f"{url}/mcp" for url in (result["url"], lan and lan["urls"][0]) if url)
    text = f"Serving MCP at {urls} from {result['folder']}. Ctrl-C stops it."
    if lan:
        text += "\nTo let another machine in: hub token create AGENT --invite"
    # The loopback port stays in `local_url`, since `url` is what was asked for.
    asked = {"url": lan["urls"][0], "local_url": result["url"]} if lan and args.lan else {}
    terminal.show(args, {**result, **asked}, text)
    sys.stdout.flush()
    terminal.watch_download()


@command(
    "mcp",
    option("--agent", "the name under which this client reads and writes", required=True, metavar="NAME"),
    option(
        "--project", "the project's folder, or `all` for none (default: the working folder)", metavar="DIR"
    ),
    option("--tools", "which tools to list (default: core)", choices=PROFILES, default="core"),
    flag("--plugin", "offer nothing if `hub install` has set up the same agent's server"),
    examples=["claude mcp add -s user hub -- hub mcp --agent claude-code"],
)
def mcp(args: Args) -> None:
    """Speak MCP on stdin and stdout. This is what an AI tool launches."""
    from hub.mcp import placing, relay

    # A client with no workspace open passes its placeholder on unexpanded.
    project = "" if not args.project or "${" in args.project else args.project
    folder = os.path.abspath(os.path.expanduser(project or terminal.working_folder()))
    is_folder = project != ALL_PROJECTS and os.path.isdir(folder)
    agent = agent_name(args.agent)
    is_unsure = project in ("", ALL_PROJECTS) and placing.is_unsure(agent)
    if is_unsure and not paths.is_in_repository(folder):
        is_folder = False  # It may be the tool's own install folder.
    kind = remote.RemoteHub if remote.is_connected(paths.data_folder()) else relay.LocalHub
    upstream: relay.Upstream = kind(agent, args.tools, "" if is_folder else project)
    relay.Relay(
        upstream,
        args.tools,
        folder if is_folder else "",
        ask_for_roots=not project,
        ask_the_agent=is_unsure,
        is_spare=args.plugin and _is_installed(agent, folder),
    ).run(sys.stdin.buffer)


def _is_installed(agent: str, folder: str) -> bool:
    from hub.setup.install import clients
    from hub.setup.install.plan import Plan

    client, host = clients.load(agent), clients.Host.here()
    try:
        return any(Plan(host, project).is_set_up(client) for project in (None, folder))
    except HubError:
        return False  # Its client cannot read that file either.


def _you(status: replies.Status) -> str:
    if "you" not in status:
        return "the owner, since this hub is older than this command. `hub stop` makes way for a new one"
    you = status["you"]
    if not you["shell"]:
        return "the owner"
    others = ", ".join(agent for agent in you["shell"] if agent != you["agent"])
    where = f"by its shell, nested with {others}" if others else "by its shell"
    rest = "the owner's commands are refused" if you["limited"] else "no rule limits it"
    return f"{you['agent']} ({where}): {you['level']} here, and {rest}"


def _described(status: replies.Status) -> str:
    model, lan = status["model"], status.get("lan")
    pending = f", {model['pending']:,} to embed" if model["pending"] else ""
    # A hub of an earlier version may still be running.
    past = status.get("past") or {"passages": 0, "pending": 0}
    unembedded = f", {past['pending']:,} to embed" if past["pending"] else ""
    lines = {
        "Hub": f"{status['version']}, running as process {status['pid']}",
        "You": _you(status),
        "Data": f"{status['folder']} ({status['database']['engine']})",
        "Memories": f"{status['memories']:,}",
        "Past": past["passages"] and f"{render.count(past['passages'], 'passage')}{unembedded}",
        "To review": status["proposals"] and f"{status['proposals']:,} (`hub review`)",
        "Project": status["project"] or "none here",
        "Search": f"{status['search']} ({model['name']}: {model['state']}{pending})",
        "HTTP": f"{status['url']}/mcp" if status["url"] else "off",
        "LAN": lan and ", ".join(f"{url}/mcp" for url in lan["urls"]),
    }
    return "\n".join(f"{name:<10}{render.line(value)}" for name, value in lines.items() if value)
