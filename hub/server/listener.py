"""The HTTP ports. They are bound at once, but the slow HTTP stack loads only when it is going to be used."""

import logging
import select
import socket
import threading
import time
from typing import TYPE_CHECKING

from pydantic import ValidationError

from hub import operations, replies
from hub.errors import HubError, InvalidInput, Unavailable
from hub.home import config
from hub.server.connection_cap import CappedSocket
from hub.server.options import Options

if TYPE_CHECKING:
    import uvicorn

    from hub.server.lan import Lan
    from hub.server.monitoring import Monitor

log = logging.getLogger(__name__)


class HttpListener:
    def __init__(self, hub: operations.Hub, options: Options) -> None:
        self._hub = hub
        self._servers: list[tuple[uvicorn.Server, threading.Thread]] = []
        self._notes: list[str] = []
        self._lan: Lan | None = None
        self._loopback: socket.socket | None = None
        self._monitor: Monitor | None = None
        self._metrics_token = ""
        self._at_start = hub.settings.http
        try:
            self._settings = config.HttpSettings.model_validate(self._at_start.model_dump() | options.http)
        except ValidationError:
            raise InvalidInput("--name is not a host name.", "Give it without a scheme or a port.") from None
        port = config.http_port(hub.settings) if options.port is None else options.port
        try:
            self._metrics_token = config.metrics_token()
        except HubError as error:
            self._do_without(error, fatal=options.foreground)
        if not self._settings.lan and (self._settings.public_url or self._settings.proxies):
            idle = InvalidInput("The proxy has no port to call.", "Add --lan, or `lan = true` under [http].")
            self._do_without(idle, fatal=options.foreground)
        # A port that cannot be had must never take stdio down, unless it is what `hub serve` was asked for.
        if self._settings.lan:
            try:
                self._open_lan()
            except HubError as error:
                self._do_without(error, fatal=options.foreground)
        try:
            self._open_loopback(0 if self._lan and self._lan.port == port else port)
        except HubError as error:
            self._do_without(error, fatal=options.foreground and not self._lan)
        if self._lan or self._loopback:
            eager = bool(options.foreground or self._lan or self._may_have_tokens())
            threading.Thread(target=self._start, args=(eager,), name="http", daemon=True).start()

    def describe(self) -> replies.Server:
        notes = [*self._notes, *(self._lan.notes if self._lan else ())]
        live = {"requests_per_minute"}
        if self._hub.settings.http.model_dump(exclude=live) != self._at_start.model_dump(exclude=live):
            notes.append("The settings under [http] have changed. They apply after `hub stop`.")
        return {
            "url": f"http://127.0.0.1:{self._loopback.getsockname()[1]}" if self._loopback else None,
            "lan": self._lan.describe() if self._lan else None,
            "notes": notes,
        }

    def drain(self) -> None:
        """Goes on serving until the proxy has seen `/ready` fail, so that no call meets a closed port."""
        if self._monitor:
            self._monitor.draining = True
            if self._lan and self._lan.proxy:
                time.sleep(self._settings.drain_seconds)

    def close(self) -> None:
        for server, _ in self._servers:
            server.should_exit = True
        for server, thread in self._servers:
            thread.join((server.config.timeout_graceful_shutdown or 0) + 5)

    def _may_have_tokens(self) -> bool:
        try:
            return bool(self._hub.store.access.tokens())
        except Unavailable:
            return True  # The hub outlasts a database that is away.

    def _open_lan(self) -> None:
        from hub.server.lan import Lan

        self._lan = Lan(self._hub.folder, self._settings)

    def _open_loopback(self, port: int) -> None:
        try:
            listening = socket.create_server(("127.0.0.1", port), backlog=512)
        except OSError as error:
            raise Unavailable(
                f"HTTP on loopback is off: port {port} cannot be used ({error.strerror}).",
                "Choose another with `hub serve --port N` or HUB_PORT.",
            ) from error
        self._loopback = CappedSocket(listening, self._settings.max_connections, lambda _: True)

    def _do_without(self, error: HubError, *, fatal: bool) -> None:
        if fatal:
            raise error
        self._notes.append(str(error))

    def _start(self, eager: bool) -> None:
        if self._loopback and not eager:
            select.select([self._loopback], [], [])
        try:
            from hub.server import http
            from hub.server.guard import Limits, Site
            from hub.server.monitoring import Monitor

            limits = Limits()
            monitor = self._monitor = Monitor(self._hub, self._metrics_token)
            if self._loopback:
                site = Site(False, frozenset(name.lower() for name in self._settings.names))
                self._launch(http.server(self._hub, site, limits, monitor, None), self._loopback)
            if lan := self._lan:
                context = lan.certificate.context if lan.certificate else None
                site = Site(True, frozenset(lan.names), lan.proxy)
                self._launch(http.server(self._hub, site, limits, monitor, context), lan.socket)
        except Exception:  # noqa: BLE001  It is logged and reported.
            self._fail()

    def _launch(self, server: "uvicorn.Server", listening: socket.socket) -> None:
        def run() -> None:
            try:
                server.run([listening])
            except Exception:  # noqa: BLE001  It is logged and reported.
                self._fail()

        thread = threading.Thread(target=run, name="http", daemon=True)
        thread.start()
        self._servers.append((server, thread))

    def _fail(self) -> None:
        log.exception("HTTP failed")
        sockets = [self._loopback, self._lan.socket if self._lan else None]
        self._loopback = self._lan = None
        for server, _ in self._servers:
            server.should_exit = True
        for one in filter(None, sockets):
            one.close()
        self._notes.append("HTTP is off after a failure. See hub.log, then run `hub stop`.")
