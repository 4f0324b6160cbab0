"""The figures for Prometheus. No label holds anything that a caller chose."""

from collections.abc import Iterator

import psutil
from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from hub import __version__, operations
from hub.gate.hub import Ended
from hub.operations.admin import vitals

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


class Metrics:
    def __init__(self, hub: operations.Hub) -> None:
        self._hub = hub
        self._process = psutil.Process()
        own = self._registry = CollectorRegistry()
        self._calls = Counter("hub_calls", "Calls.", ["operation", "outcome"], registry=own)
        self._seconds = Histogram(
            "hub_call_duration_seconds", "How long calls took.", ["operation"], registry=own, buckets=_SECONDS
        )
        self._responses = Counter("hub_http_responses", "HTTP responses.", ["route", "status"], registry=own)
        hub.watchers.append(self._count_call)

    def count_response(self, route: str, status: int) -> None:
        self._responses.labels(route, status).inc()

    def text(self) -> bytes:
        return generate_latest(self)

    def collect(self) -> Iterator[Metric]:
        for family in self._registry.collect():
            # The library can leave these out only for the whole process.
            family.samples = [one for one in family.samples if not one.name.endswith("_created")]
            yield family
        yield from self._of_the_hub()
        yield from self._of_the_process()

    def _count_call(self, ended: Ended) -> None:
        self._calls.labels(ended.operation, ended.outcome).inc()
        self._seconds.labels(ended.operation).observe(ended.seconds)

    def _of_the_hub(self) -> Iterator[Metric]:
        hub, totals = self._hub, vitals.totals(self._hub)
        yield GaugeMetricFamily("hub_database_up", "1 if the database answers.", totals is not None)
        if totals:
            yield GaugeMetricFamily("hub_memories", "Memories that are not forgotten.", totals.memories)
            yield GaugeMetricFamily(
                "hub_vector_backlog", "Memories yet to be embedded.", totals.vector_backlog
            )
        yield GaugeMetricFamily(
            "hub_model_ready", "1 if the model is loaded.", hub.indexer.embedder is not None
        )
        build = GaugeMetricFamily("hub_build_info", "The version.", labels=["version"])
        build.add_metric([__version__], 1)
        yield build

    def _of_the_process(self) -> Iterator[Metric]:
        """The library's own collector works on Linux only."""
        me = self._process
        files = me.num_fds() if psutil.POSIX else me.num_handles()  # type: ignore[attr-defined,unused-ignore]
        yield CounterMetricFamily("process_cpu_seconds", "User and system time.", sum(me.cpu_times()[:2]))
        yield GaugeMetricFamily("process_resident_memory_bytes", "Resident memory.", me.memory_info().rss)
        yield GaugeMetricFamily("process_start_time_seconds", "When it started.", me.create_time())
        yield GaugeMetricFamily("process_open_fds", "Open files and sockets.", files)
        yield GaugeMetricFamily("process_threads", "Threads.", me.num_threads())
