"""The port for other machines: its socket, its certificate and the addresses that lead to it."""

import ipaddress
import os
import re
import socket

import psutil

from hub import replies
from hub.client import invite
from hub.errors import InvalidInput, Unavailable
from hub.home.config import HttpSettings
from hub.server import proxy, tls
from hub.server.connection_cap import CappedSocket

_VIRTUAL = ("docker", "br-", "virbr", "veth", "vmnet", "vboxnet")
_MOST_URLS = 6


class Lan:
    def __init__(self, folder: str, settings: HttpSettings) -> None:
        try:
            address = ipaddress.ip_address(settings.address)
        except ValueError:
            raise InvalidInput("`address` is not an IP address.", "Use 0.0.0.0 for every one.") from None
        given = [name.lower() for name in settings.names]
        addresses = _addresses() if address.is_unspecified else [str(address)]
        self.proxy = proxy.of(settings)
        self.names = [*given, *_host_names()]
        self.notes: list[str] = []
        self.certificate = self._certificate(folder, settings, given, addresses)
        try:
            listening = socket.create_server(
                (str(address), settings.lan_port),
                family=socket.AF_INET6 if address.version == 6 else socket.AF_INET,
                dualstack_ipv6=address.version == 6 and address.is_unspecified,
                backlog=512,
            )
        except (OSError, ValueError) as error:
            raise Unavailable(
                f"The LAN is off: port {settings.lan_port} on {address} cannot be used ({error}).",
                "Choose another with `hub serve --lan --port N`, or `lan_port` under [http].",
            ) from error
        self.socket = CappedSocket(
            listening, settings.max_connections, self.proxy.is_at if self.proxy else None
        )
        if self.proxy:
            self.names.append(self.proxy.host)
        self.port: int = self.socket.getsockname()[1]
        scheme = "https" if self.certificate else "http"
        hosts = [f"[{host}]" if ":" in host else host for host in dict.fromkeys([*given, *addresses])]
        self._urls = [f"{scheme}://{host}:{self.port}" for host in hosts[:_MOST_URLS]]

    def describe(self) -> replies.Lan:
        if self.proxy:
            return {"urls": [self.proxy.url], "certificate": None, "pin": invite.AUTHORITY}
        held = self.certificate
        path, pin = (held.path, held.pin) if held else (None, None)
        return {"urls": self._urls, "certificate": path, "pin": pin}

    def _certificate(
        self, folder: str, settings: HttpSettings, given: list[str], addresses: list[str]
    ) -> tls.Certificate | None:
        if settings.key and not settings.cert:
            raise InvalidInput("`key` is set without `cert`.", "Give both.")
        if settings.plain_http:
            if settings.cert:
                raise InvalidInput("Plain HTTP and a certificate exclude each other.", "Give one of them.")
            if not self.proxy:
                self.notes.append("The LAN port has no TLS: the network can read tokens and memories.")
            return None
        if settings.cert:
            cert, key = (
                path and os.path.join(folder, os.path.expanduser(path))
                for path in (settings.cert, settings.key)
            )
            held = tls.load(cert, key)
        else:
            held = tls.own(folder, given, [*addresses, *self.names, "localhost", "127.0.0.1", "::1"])
            if not given and addresses[0] not in held.names:
                self.notes.append(
                    f"The certificate does not name {addresses[0]}, which only direct HTTP clients mind. "
                    f"For one that does, delete {held.path} and restart the hub."
                )
        if held.expired:
            self.notes.append(f"{held.path} has expired, so direct HTTP clients refuse it.")
        self.names += held.names
        return held


def _addresses() -> list[str]:
    """This machine's IPv4 addresses, the likeliest to be reachable first."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (name.startswith(_VIRTUAL), one.address.startswith("169.254."), one.address)
        for name, own in psutil.net_if_addrs().items()
        for one in own
        if name in up and one.family == socket.AF_INET and not one.address.startswith("127.")
    ]
    return [address for *_, address in sorted(found, key=lambda one: one[:2])] or ["127.0.0.1"]


def _host_names() -> list[str]:
    name = socket.gethostname().lower()
    short = name.partition(".")[0]
    return [name, short, f"{short}.local"] if re.fullmatch(r"[a-z0-9][a-z0-9.-]*", name) else []
