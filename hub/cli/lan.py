"""Tokens, connecting to another machine's hub, and running this one as a service."""

import json
import os
from contextlib import closing, suppress

from hub import render
from hub.cli import process, terminal
from hub.cli.commands import Args, command, flag, option
from hub.cli.options import takes
from hub.cli.terminal import call, owner
from hub.client import invite, remote
from hub.errors import HubError, InvalidInput, Unavailable
from hub.home import database_url, endpoint, keys, paths
from hub.render import Json
from hub.text import textfile
from hub.vocabulary import agent_name


@command(
    "token create",
    *takes("token.create"),
    flag("--invite", "print one string for `hub connect` on another machine"),
    examples=["hub token create ci-bot --expires 30d --project shop", "hub token create laptop --invite"],
)
def create_token(args: Args) -> None:
    """Make a token for an agent that connects over HTTP. It is shown only now."""
    status = owner().call("status")
    lan = status["lan"]
    if args.invite and not lan:
        raise InvalidInput(
            " ".join(["The hub does not serve other machines.", *status.get("notes", ())]),
            "Run `hub serve --lan`, or `hub config set http.lan true` and then `hub stop`.",
        )
    token = call(args, "token.create")
    url = lan["urls"][0] if lan else status["url"]
    result: Json = {**token, "url": url and f"{url}/mcp", "certificate": lan and lan["certificate"]}
    if args.invite and lan:
        # Without a pin, trying several addresses could hand the token to a stranger.
        urls = lan["urls"] if lan["pin"] else lan["urls"][:1]
        result["invite"] = invite.write(invite.Invite(result["token"], urls, lan["pin"] or ""))
    print(json.dumps(result) if args.json else result.get("invite", result["token"]))
    if not args.json:
        terminal.say(_advice(result))


def _advice(token: Json) -> str:
    lasts = f"expires {render.moment(token['expires_at'])}" if token["expires_at"] else "lasts until revoked"
    lines = [f"Token {token['id']} for {token['agent']} is shown only now, and {lasts}."]
    if "invite" in token:
        lines.append(f"On the other machine, run `hub connect` and paste it. It leads to {token['url']}.")
    elif token["url"]:
        lines.append(f"Send it to {token['url']} as `Authorization: Bearer TOKEN`.")
        if token["certificate"]:
            lines.append(f"The client must trust {token['certificate']}.")
    else:
        lines.append("HTTP is off. See `hub status`.")
    if token.get("project"):
        lines.append(render.line(f"Its calls that name no project are in {token['project']}."))
    return "\n".join([*lines, _level(token), *render.notes(token)])


def _level(rights: Json) -> str:
    agent, level = rights["agent"], rights["level"]
    how = f" To let it write, on the hub's machine: hub permissions set {agent} read-write --via token"
    return render.line(f"The level of {agent} is {level}.{'' if level == 'read-write' else how}")


@command("token list", examples=["hub token list"])
def list_tokens(args: Args) -> None:
    """List the tokens, without their secrets."""
    result = owner().call("token.list")
    rows = [
        (
            one["id"],
            one["agent"],
            one["level"],
            one.get("project"),
            render.moment(one["created_at"]),
            "expired"
            if one["expired"]
            else render.moment(one["expires_at"])
            if one["expires_at"]
            else "never",
        )
        for one in result["tokens"]
    ]
    empty = "No tokens. Make one with `hub token create AGENT`."
    terminal.show(
        args, result, terminal.table(["id", "agent", "level", "project", "created", "expires"], rows, empty)
    )


@command("token revoke", *takes("token.revoke"), examples=["hub token revoke ci-bot"])
def revoke_token(args: Args) -> None:
    """End a token at once."""
    result = call(args, "token.revoke")
    lines = [f"Revoked token {one['id']} of {one['agent']}." for one in result["tokens"]]
    terminal.show(args, result, "\n".join(lines))


@command(
    "connect",
    option("invite", "the invite (default: ask, or read stdin)", nargs="?", metavar="INVITE"),
    option("--url", "reach the hub here, in place of the invite's addresses"),
    option("--ca", "for a hub behind a proxy, trust this private authority (PEM)", metavar="FILE"),
    flag("--no-keyring", "keep the token in a file, for tools that cannot reach the keyring"),
    flag("--plain-http", "accept a hub that has no TLS"),
    examples=["hub connect", "hub connect --url https://desk.local:7392 < invite.txt"],
)
def connect(args: Args) -> None:
    """Make this machine's agents use another machine's hub.

    An agent uses the token of its own name, or else the first one that was connected.
    """
    offer = _read_invite(args)
    folder = paths.data_folder()
    before = remote.link(folder)
    if before and before["urls"] == offer.urls and not offer.ca:
        offer = offer._replace(ca=before.get("ca", ""))
    local = process.running()
    if local.get("foreground") or ((lan := local.get("lan")) and lan["urls"][0] in offer.urls):
        raise InvalidInput(
            "This machine is serving a hub of its own.",
            "Run `hub connect` on the other machine, or `hub stop` here first.",
        )
    with closing(remote.Line(offer)) as line:
        rights = line.send({"operation": "rights"})["result"]
    agent = agent_name(rights["agent"])
    # A pinned key tells one hub from another. Without one, only the address does.
    is_pinned = offer.pin not in ("", invite.AUTHORITY)
    if before and (before["pin"] != offer.pin or not (is_pinned or before["urls"] == offer.urls)):
        terminal.confirm(args, f"This machine is connected to another hub, at {before['urls'][0]}. Leave it?")
        _forget(folder)
        before = None
    agents = before["agents"] if before else {}
    replaced, agents[agent] = agents.get(agent), f"token-{agent}-{os.urandom(4).hex()}"
    notes = [keys.put(folder, agents[agent], offer.token, keyring=not args.no_keyring).notice]
    linked = {"urls": line.urls, "pin": offer.pin, "ca": offer.ca, "agents": agents}
    paths.write_atomically(os.path.join(folder, remote.FILE), json.dumps(linked).encode())
    remote.note_level(folder, agent, rights["level"])
    if replaced:
        notes.append(keys.remove(folder, replaced))
    process.stop_hub()
    if not before and os.path.exists(os.path.join(folder, "memory.db")):
        notes.append("This machine's own memories stay on disk, out of use until `hub disconnect`.")
    default = next(iter(agents))
    result = {"status": "connected", "url": line.urls[0], "agent": agent, "level": rights["level"]}
    text = (
        f"Connected to {line.urls[0]} as {agent}. Restart the tools that run `hub mcp`.\n"
        f"Agents here that have no invite of their own act as {default}.\n{_level(result)}"
    )
    terminal.show(args, {**result, "default": default, "notes": list(filter(None, notes))}, text)


def _read_invite(args: Args) -> invite.Invite:
    if args.invite not in (None, "-"):
        text = args.invite
    elif terminal.interactive():
        from getpass import getpass

        text = ""
        with suppress(EOFError):
            text = getpass("Paste the invite (it is not shown): ")
    else:
        text = terminal.read_stdin()
    offer = invite.read(text)
    if not offer.pin and not args.plain_http:
        raise InvalidInput(
            "That hub has no TLS, so the network could read the token and your memories.",
            "Add --plain-http if the network is itself encrypted.",
        )
    if args.ca and offer.pin != invite.AUTHORITY:
        raise InvalidInput("--ca applies only to a hub behind a proxy, and this one is not.", "Leave it out.")
    if args.ca:
        offer = offer._replace(ca=_certificates(args.ca))
    return offer._replace(urls=[invite.url(args.url, offer.pin)]) if args.url else offer


def _certificates(path: str) -> str:
    """They are kept with the link, since tools launch `hub mcp` without the user's environment."""
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding

    try:
        found = x509.load_pem_x509_certificates(textfile.read_text(path, 1 << 20).encode())
    except ValueError:
        raise InvalidInput(f"{path} holds no PEM certificate.", "Give the authority's certificate.") from None
    return "".join(one.public_bytes(Encoding.PEM).decode() for one in found)


@command("disconnect", examples=["hub disconnect"])
def disconnect(args: Args) -> None:
    """Forget the remote hub and its tokens, and use this machine's own hub again."""
    folder = paths.data_folder()
    if not remote.is_connected(folder):
        return terminal.show(args, {"status": "not connected"}, "This machine is not connected to a hub.")
    text = (
        "Disconnected. Restart the tools that run `hub mcp`.\n"
        "The tokens stay valid until `hub token revoke` is run on the hub's machine."
    )
    return terminal.show(args, {"status": "disconnected", "notes": _forget(folder)}, text)


def _forget(folder: str) -> list[str]:
    notes = [keys.remove(folder, name) for name in keys.names(folder) if name.startswith("token-")]
    os.unlink(os.path.join(folder, remote.FILE))
    for name in (remote.LEVELS_FILE, "failure.json"):
        endpoint.remove(folder, name)
    return list(filter(None, notes))


@command(
    "service install",
    flag("--dry-run", "print the file, and change nothing"),
    examples=["hub service install", "hub service install --dry-run"],
)
def install_service(args: Args) -> None:
    """Start the hub at login, with the settings in config.toml."""
    from hub.setup import autostart

    if database_url.given():
        raise InvalidInput(
            f"A login service would not get {database_url.VARIABLE}, which may hold a password.",
            "Run `hub serve` under your own service manager with it set, or use deploy/compose.yaml.",
        )
    folder = paths.data_folder()
    service = autostart.plan(folder)
    if args.dry_run:
        return terminal.show(args, {"path": service.path, "text": service.text}, service.text.rstrip())
    if remote.is_connected(folder):
        raise Unavailable("This machine uses another machine's hub.", "Run `hub disconnect` first.")
    if process.running().get("foreground") and not os.path.exists(service.path):
        raise HubError("`hub serve` is running, and would keep the service out.", "Run `hub stop` first.")
    paths.make_private_folder(folder)
    autostart.install(service)
    if not service.start:
        owner().call("status")
    text = f"Installed {service.path}. The hub starts now, and at each login."
    return terminal.show(args, {"status": "installed", "path": service.path}, text)


@command("service uninstall", examples=["hub service uninstall"])
def uninstall_service(args: Args) -> None:
    """Stop starting the hub at login. Memories stay."""
    from hub.setup import autostart

    service = autostart.plan(paths.data_folder())
    if not os.path.exists(service.path):
        return terminal.show(args, {"status": "not installed"}, "The service is not installed.")
    notes = list(filter(None, [autostart.uninstall(service)]))
    return terminal.show(args, {"status": "uninstalled", "notes": notes}, f"Removed {service.path}.")
