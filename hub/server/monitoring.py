"""`/ready` for a load balancer, and `/metrics` for Prometheus. Both answer while the database is down."""

import asyncio
import hmac
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Generic, TypeVar

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp

from hub import operations
from hub.model import Caller
from hub.operations.admin import vitals
from hub.server.routes import Identity, route

if TYPE_CHECKING:
    from hub.server.metrics import Metrics

log = logging.getLogger(__name__)

T = TypeVar("T")
# Seconds for which an answer is given again, and after which a silent database counts as down.
READY_LIFE, READY_PATIENCE = 0.5, 2.0
# No operation is ever run for it.
_SCRAPER = Identity(Caller("(scraper)", "http", "token"), "scraper")


class _Look(Generic[T]):
    """One at a time for all who ask, in a thread of its own, since stuck calls may fill the pool."""

    def __init__(self, look: Callable[[], T], life: float) -> None:
        self._look = look
        self._life = life
        self._lock = threading.Lock()
        self._latest: Future[T] | None = None
        self._stale_at = 0.0

    async def result(self) -> T:
        with self._lock:
            if self._latest is None or (self._latest.done() and time.monotonic() >= self._stale_at):
                self._latest = Future()
                # So that no asker who gives up can cancel it for the others.
                self._latest.set_running_or_notify_cancel()
                threading.Thread(target=self._fill, args=(self._latest,), name="look", daemon=True).start()
            latest = self._latest
        return await asyncio.wrap_future(latest)

    def _fill(self, future: Future[T]) -> None:
        try:
            found = self._look()
        except Exception as error:  # noqa: BLE001  It is raised to those who wait.
            future.set_exception(error)
        else:
            self._stale_at = time.monotonic() + self._life
            future.set_result(found)


class Monitor:
    """Shared by the ports."""

    def __init__(self, hub: operations.Hub, token: str = "") -> None:
        self._hub = hub
        self._was_ready = True
        self.draining = False
        self.readiness = _Look(self._is_ready, READY_LIFE)
        self.token = token
        self.metrics: Metrics | None = None
        if self.token:
            from hub.server import metrics

            self.metrics = metrics.Metrics(hub)
            self.scrape = _Look(self.metrics.text, 0)

    def _is_ready(self) -> bool:
        obstacle = vitals.obstacle(self._hub)
        if self._was_ready == bool(obstacle):
            log.warning("%s", f"Not ready. {obstacle}" if obstacle else "Ready again.")
        self._was_ready = not obstacle
        return self._was_ready


def scraper(hub: operations.Hub, request: Request) -> Identity | None:
    """Its secret is not among the tokens, so it opens no other route, and needs no database."""
    wanted = request.app.state.monitor.token
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    known = (
        wanted
        and scheme.lower() == "bearer"
        and hmac.compare_digest(secret.strip().encode(), wanted.encode())
    )
    return _SCRAPER if known else None


@route("/ready", "GET", identify=None, direct=True)
async def ready(request: Request) -> ASGIApp:
    monitor: Monitor = request.app.state.monitor
    if monitor.draining:
        return JSONResponse({"status": "draining"}, 503)
    try:
        can_serve = await asyncio.wait_for(monitor.readiness.result(), READY_PATIENCE)
    except TimeoutError:
        can_serve = False
    return JSONResponse({"status": "ready"}) if can_serve else JSONResponse({"status": "unavailable"}, 503)


@route(
    "/metrics",
    "GET",
    identify=scraper,
    direct=True,
    max_body=0,
    refusal="This route takes HUB_METRICS_TOKEN.",
)
async def scrape(request: Request) -> ASGIApp:
    monitor: Monitor = request.app.state.monitor
    return Response(await monitor.scrape.result(), media_type="text/plain; version=0.0.4")
