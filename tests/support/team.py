"""deploy/compose.yaml without containers: its commands, settings and Caddyfile, as processes on loopback."""

import ctypes
import json
import os
import shutil
import ssl
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support import authority
from tests.support.machine import HUB, Machine, until
from tests.support.namespaces import Namespace
from tests.support.postgres import Postgres

PROGRAMS = os.environ.get("HUB_TEST_PROXY")
needs_proxy = pytest.mark.skipif(not PROGRAMS, reason="source .ci/setup/proxy.sh first")
COMPOSE = Path(__file__).parents[2] / "deploy" / "compose.yaml"
URL = "https://localhost"
_NETWORK = 0x40000000


@contextmanager
def cut_off():
    """Moves this thread, and all that it starts, to a network that has only loopback."""

    def enter(file):
        assert ctypes.CDLL(None).setns(file.fileno(), _NETWORK) == 0

    with (
        Namespace() as alone,
        open("/proc/thread-self/ns/net") as outside,
        open(f"/proc/{alone.pid}/ns/net") as inside,
    ):
        enter(inside)
        try:
            yield
        finally:
            enter(outside)


def compose(home, **variables):
    """The file as Compose reads it. An operator's own .env is left out."""
    command = [f"{PROGRAMS}/bin/docker-compose", "--file", COMPOSE, "--env-file", os.devnull]
    env = {"HOME": str(home), **{name: str(value) for name, value in variables.items()}}
    return subprocess.run([*command, "config", "--format=json"], env=env, capture_output=True, text=True)


class Member(Machine):
    """One of the hubs. An address on loopback stands for its container's."""

    def __init__(self, home, service, address, database):
        super().__init__(home)
        self.url, self.log, self.process = f"http://{address}:7392", home / "stderr", None
        self._command = [HUB, *service["command"], f"--address={address}", "--proxy=127.0.0.1"]
        self.env |= service["environment"] | {"HUB_DATABASE_URL": database, "HF_HUB_OFFLINE": "1"}
        for mount in service["volumes"]:
            if mount["type"] == "bind":
                copy = shutil.copytree if os.path.isdir(mount["source"]) else shutil.copy
                copy(mount["source"], self.data / Path(mount["target"]).relative_to("/data"))
        self.configure((self.data / "config.toml").read_text().replace("calls = false", "calls = true"))

    def launch(self):
        with open(self.log, "ab") as log:
            self.process = subprocess.Popen(
                self._command, env=self.env, stdout=log, stderr=log, cwd=self.home
            )
        self._stack.enter_context(self.process)
        self._stack.callback(self.process.kill)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Team:
    def __init__(self, folder, stack: ExitStack):
        stack.enter_context(cut_off())
        self.database = stack.enter_context(Postgres())
        self.issued = authority.issue(folder / "tls", "localhost")
        self.trust = ssl.create_default_context(cafile=self.issued.authority)
        self.web = stack.enter_context(httpx2.Client(verify=self.trust, trust_env=False, timeout=60))
        self.scraper = os.urandom(24).hex()
        files = {"HUB_CERT": str(self.issued.cert), "HUB_KEY": str(self.issued.key)}
        secrets = {"HUB_DATABASE_PASSWORD": self.database.password, "HUB_METRICS_TOKEN": self.scraper}
        read = compose(folder, HUB_HOST="localhost", **files, **secrets)
        assert read.returncode == 0, read.stderr
        services = json.loads(read.stdout)["services"]

        # One has the password in its URL. The other has it apart, as under Compose.
        self.database_url = self.database.database()
        urls = self.database_url, self.database_url.replace(f":{self.database.password}", "")
        self.hubs = [
            Member(folder / f"hub{number}", services[f"hub{number}"], f"127.0.1.{number}", url)
            for number, url in enumerate(urls, 1)
        ]
        for hub in self.hubs:
            stack.callback(hub.close)
            hub.launch()

        [mount] = services["proxy"]["volumes"]
        upstreams = {f"HUB{n}": hub.url.removeprefix("http://") for n, hub in enumerate(self.hubs, 1)}
        self.proxy_log = folder / "proxy.log"
        with open(self.proxy_log, "wb") as log:
            proxy = subprocess.Popen(
                [f"{PROGRAMS}/bin/caddy", "run", "--config", mount["source"]],
                env={"HOME": str(folder), **services["proxy"]["environment"], **files, **upstreams},
                stdout=log,
                stderr=log,
            )
        stack.enter_context(proxy)
        stack.callback(proxy.kill)
        self.await_both()

    def ready(self, url):
        with suppress(httpx2.TransportError):
            return self.web.get(f"{url}/ready").status_code == 200

    def await_both(self):
        """Until the proxy sends calls to each hub, which have their model."""
        for hub in self.hubs:
            until(lambda hub=hub: hub.process.poll() is not None or self.ready(hub.url))
            assert hub.process.poll() is None, hub.log.read_text()
        until(lambda: self.ready(URL))
        key = "hub_http_responses_total", "/health", "200"
        for number in (1, 2):
            before = self.metrics(number).get(key, 0)

            def is_served(number=number, before=before):
                self.web.get(f"{URL}/health")
                found = self.metrics(number)
                return found.get(key, 0) > before and found["hub_model_ready",]

            until(is_served)

    def scrape(self, number):
        reply = self.web.get(
            f"{URL}/metrics/hub{number}", headers={"Authorization": f"Bearer {self.scraper}"}
        )
        return reply.raise_for_status().text

    def metrics(self, number):
        families = text_string_to_metric_families(self.scrape(number))
        return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}

    def token(self, agent, level="read-write"):
        self.hubs[0].run("permissions", "set", agent, level)
        return self.hubs[0].run("token", "create", agent).strip()

    def call(self, url, token, operation, **arguments):
        body = {"operation": operation, "arguments": arguments}
        return self.web.post(f"{url}/call", json=body, headers={"Authorization": f"Bearer {token}"})
