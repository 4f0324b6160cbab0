"""The HTTP port. It is bound at once, but the slow HTTP stack loads only when it is going to be used."""

import logging
import select
import socket
import threading
from typing import TYPE_CHECKING

from hub import config, service
from hub.errors import Unavailable
from hub.model import Json
from hub.server.daemon import Options

if TYPE_CHECKING:
    import uvicorn

log = logging.getLogger(__name__)


class HttpListener:
    def __init__(self, hub: service.Hub, options: Options) -> None:
        self._hub = hub
        self._server: uvicorn.Server | None = None
        self._problem = self._url = ""
        self._thread: threading.Thread | None = None
        port = config.http_port(hub.settings) if options.port is None else options.port
        try:
            self._socket = socket.create_server(("127.0.0.1", port), backlog=512)
        except OSError as error:
            problem = Unavailable(
                f"HTTP is off: port {port} cannot be used ({error.strerror}).",
                "Choose another with `hub serve --port N` or HUB_PORT.",
            )
            # A busy port must never take stdio down.
            if options.foreground:
                raise problem from error
            self._problem = str(problem)
            return
        self._url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        eager = options.foreground or bool(hub.store.access.tokens())
        self._thread = threading.Thread(target=self._serve, args=(eager,), name="http", daemon=True)
        self._thread.start()

    def describe(self) -> Json:
        return {"url": self._url or None, "notes": [self._problem] if self._problem else []}

    def close(self) -> None:
        if self._server and self._thread:
            self._server.should_exit = True
            self._thread.join(10)

    def _serve(self, eager: bool) -> None:
        if not eager:
            select.select([self._socket], [], [])
        try:
            from hub.server import http

            self._server = http.server(self._hub)
            self._server.run([self._socket])
        except Exception:
            log.exception("HTTP failed")
            self._socket.close()
            self._url, self._problem = "", "HTTP is off after a failure. See hub.log, then run `hub stop`."
