"""The cap on open connections. It acts at `accept`, so one that stalls in its TLS handshake counts too."""

import logging
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

log = logging.getLogger(__name__)

_WARNING_INTERVAL = 60
# For the database, the model and this user's own clients.
_OTHER_FILES = 1024


class CappedSocket(socket.socket):
    """Takes over a listening socket. An address gets half the room, unless it `speaks_for_many`."""

    def __init__(
        self, listening: socket.socket, most: int, speaks_for_many: Callable[[str], bool] | None
    ) -> None:
        super().__init__(listening.family, listening.type, listening.proto, listening.detach())
        self._most = most
        self._speaks_for_many = speaks_for_many or (lambda _: False)
        self._open: list[tuple[socket.socket, str]] = []
        self._next_warning = 0.0
        _allow_files(2 * most + _OTHER_FILES)

    def accept(self) -> tuple[socket.socket, Any]:
        connection, address = super().accept()
        self._open = [(one, peer) for one, peer in self._open if one.fileno() != -1]
        peer = address[0]
        has_its_share = 2 * sum(other == peer for _, other in self._open) >= self._most
        if len(self._open) >= self._most or (has_its_share and not self._speaks_for_many(peer)):
            connection.close()
            if time.monotonic() >= self._next_warning:
                self._next_warning = time.monotonic() + _WARNING_INTERVAL
                log.warning("Refusing connections from %s. See `max_connections` under [http].", peer)
            # The event loop takes this for a client that left.
            raise ConnectionAbortedError
        self._open.append((connection, peer))
        # Or each reply waits some 40 ms for a delayed ACK. Not every system passes it on from the listener.
        with suppress(OSError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection, address


def _allow_files(wanted: int) -> None:
    """The usual limit, 256 or 1,024, would be reached before the cap."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))
