"""Serving through a TLS proxy: the public address, and whose word on a client's address counts."""

import ipaddress
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from hub.client import invite
from hub.errors import InvalidInput
from hub.home.config import HttpSettings

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
Network = ipaddress.IPv4Network | ipaddress.IPv6Network


@dataclass(frozen=True)
class Proxy:
    # As a browser writes an origin.
    url: str
    networks: tuple[Network, ...]

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    def is_at(self, peer: str) -> bool:
        address = _address(peer)
        return address is not None and any(address in network for network in self.networks)

    def client(self, peer: str, forwarded: list[str]) -> str:
        """Each proxy appends to `X-Forwarded-For`. What stands before the last stranger is only his claim."""
        hops = ",".join(forwarded).split(",")
        while hops and self.is_at(peer) and (earlier := _address(hops.pop().strip())):
            peer = str(earlier)
        return peer


def of(settings: HttpSettings) -> Proxy | None:
    if not (settings.public_url or settings.proxies):
        return None
    if not (settings.public_url and settings.proxies):
        raise InvalidInput(
            "`public_url` and `proxies` go together.",
            "Give the address that clients use (--public-url), and the one the proxy calls from (--proxy).",
        )
    try:
        url = invite.url(settings.public_url.lower(), invite.AUTHORITY).removesuffix(":443")
        urlsplit(url)
    except (InvalidInput, ValueError):
        raise InvalidInput(
            "`public_url` is not valid.", "Write it as https://HOST or https://HOST:PORT, with no path."
        ) from None
    try:
        networks = tuple(map(ipaddress.ip_network, settings.proxies))
    except ValueError:
        raise InvalidInput(
            "One of `proxies` is not an IP address or a network.", "Write each as 10.0.0.2 or 10.0.0.0/24."
        ) from None
    if not all(network.prefixlen for network in networks):
        raise InvalidInput(
            "`proxies` covers every address, so any client could pass for the proxy.",
            "Name only your proxy's.",
        )
    return Proxy(url, networks)


def _address(text: str) -> Address | None:
    """Some proxies add the port, and a dual-stack socket writes IPv4 as IPv6."""
    for form in (text, text.rpartition(":")[0].strip("[]")):
        with suppress(ValueError):
            address = ipaddress.ip_address(form.partition("%")[0])
            return getattr(address, "ipv4_mapped", None) or address
    return None
