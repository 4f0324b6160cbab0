"""A team hub as deployed: two hub processes on one PostgreSQL, behind the TLS proxy."""

import itertools
import json
import os
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import anyio
import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from tests.support import hooks
from tests.support.machine import ERAS, Machine, files_holding, repository, until
from tests.support.postgres import needs_postgres
from tests.support.team import URL, Team, compose, cut_off, needs_proxy

pytestmark = [pytest.mark.slow, needs_postgres, needs_proxy, pytest.mark.timeout(900)]

CLIENTS = 50
# In every memory and query, and so in no log and no metric.
MARKER = "zeppelin"
# Far below a client's own timeout, yet beyond what a loaded machine needs. It is no measure of speed.
QUICKLY = 20


@pytest.fixture(scope="module")
def running(tmp_path_factory, model):
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("HUB_", "PG")) and "_TEST_" not in name]:
            patch.delenv(name)
        patch.setenv("HUB_PORT", "0")
        patch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
        yield Team(tmp_path_factory.mktemp("team"), stack)


@pytest.fixture
def team(running):
    """Each test leaves it whole, and leaves no secret and no memory's text in what an operator sees."""
    running.await_both()
    yield running
    logs = [path.read_text() for path in (running.proxy_log, *(hub.log for hub in running.hubs))]
    statuses = [hub.run("status", *form) for hub in running.hubs for form in ([], ["--json"])]
    for text in (*logs, *statuses, running.scrape(1), running.scrape(2)):
        assert [
            one for one in (running.database.password, running.scraper, "mhub_", MARKER) if one in text
        ] == []
    for log in logs:
        assert all(map(json.loads, log.splitlines()))
    for hub in running.hubs:
        assert files_holding(hub.data, running.database.password) == []


class Crowd:
    """MCP clients that write and search without end, and send a call again until it is answered."""

    def __init__(self, team, name, size):
        self.team, self.name, self.size = team, name, size
        self.token = team.token(name)
        self.acknowledged, self.rounds = {}, Counter()
        self.failures, self.missed = [], []
        self.stopping = False

    def through(self, trouble):
        async def main():
            async with anyio.create_task_group() as group:
                for number in range(self.size):
                    group.start_soon(self._client, number)
                await anyio.to_thread.run_sync(trouble, abandon_on_cancel=True)
                self.stopping = True

        anyio.run(main)

    def advance(self):
        """Waits until every client has written and searched again, and the next writes are landing."""
        goal = self._slowest() + 1
        until(lambda: self._slowest() >= goal and len(self.acknowledged) > goal * self.size, 240)

    def check(self):
        for hub in self.team.hubs:
            stored = hub.json("list", "--all-projects", "--agent", self.name, "--limit", 10_000)["memories"]
            assert sorted((one["content"], one["id"]) for one in stored) == sorted(self.acknowledged.items())
        assert self.missed == []

    async def _client(self, number):
        options = {"headers": {"Authorization": f"Bearer {self.token}"}, "verify": self.team.trust}
        async with (
            httpx2.AsyncClient(**options, trust_env=False, timeout=90) as web,
            mcp.Client(
                streamable_http_client(f"{URL}/mcp", http_client=web), mode=ERAS[number % 2]
            ) as client,
        ):
            for turn in itertools.takewhile(lambda _: not self.stopping, itertools.count()):
                word = f"{self.name}{number}x{turn}"
                text = f"The {MARKER} called {word} is moored."
                self.acknowledged[text] = (await self._insist(client, "memory_write", content=text))["id"]
                found = await self._insist(client, "memory_search", query=f"{MARKER} {word}")
                if text not in [one["content"] for one in found["memories"]]:
                    self.missed.append(text)
                self.rounds[number] += 1
                # In step, so that a slow machine has the same work to do as a fast one.
                while self.rounds[number] > self._slowest() and not self.stopping:
                    await anyio.sleep(0.05)

    def _slowest(self):
        return min(self.rounds[one] for one in range(self.size))

    async def _insist(self, client, tool, **arguments):
        while True:
            try:
                result = await client.call_tool(tool, {**arguments, "format": "json"})
                if not result.is_error:
                    return json.loads(result.content[0].text)
                self.failures.append(result.content[0].text)
            except mcp.MCPError as error:
                self.failures.append(str(error))
            await anyio.sleep(0.2)


def test_compose_has_no_default_secret_and_publishes_only_the_proxy(scratch):
    given = {"HUB_HOST": "memory.example", "HUB_DATABASE_PASSWORD": "x", "HUB_CERT": "/c", "HUB_KEY": "/k"}
    with cut_off():
        for name in given:
            read = compose(scratch, **given | {name: ""})
            assert (read.returncode != 0, name in read.stderr) == (True, True)
        services = json.loads(compose(scratch, **given).stdout)["services"]
    assert [name for name, one in services.items() if "ports" in one] == ["proxy"]
    assert all("healthcheck" in one for one in services.values())
    assert json.dumps(services["hub1"]).replace("hub1", "hub2") == json.dumps(services["hub2"])
    assert f"--proxy={services['proxy']['networks']['front']['ipv4_address']}" in services["hub1"]["command"]


def test_a_change_on_one_hub_applies_to_the_next_call_on_the_other(team):
    for one, other in (team.hubs, team.hubs[::-1]):
        agent = f"bot-{one.home.name}"
        token, text = team.token(agent), f"The {MARKER} of {agent} is silver"
        id = team.call(one.url, token, "remember", content=text).json()["result"]["id"]
        assert team.call(other.url, token, "search", query=text).json()["result"]["memories"][0]["id"] == id
        one.run("forget", id)
        assert id not in team.call(other.url, token, "search", query=text).text
        one.run("permissions", "set", agent, "read-only")
        assert team.call(other.url, token, "remember", content=text).json()["error"]["code"] == "refused"
        one.run("token", "revoke", agent)
        assert team.call(other.url, token, "search", query=text).status_code == 401


def test_a_retry_that_races_its_first_try_on_the_other_hub_is_stored_once(team):
    token = team.token("racer")
    with ThreadPoolExecutor(2) as pool:
        for number in range(5):
            text = f"The {MARKER} of race {number} is moored"
            sent = [pool.submit(team.call, hub.url, token, "remember", content=text) for hub in team.hubs]
            replies = [one.result().json()["result"] for one in sent]
            assert sorted(one["status"] for one in replies) == ["created", "reinforced"]
            assert replies[0]["id"] == replies[1]["id"]


def test_no_write_is_lost_or_doubled_when_a_hub_is_killed_and_the_database_crashes_and_restarts(team):
    crowd = Crowd(team, "crowd", CLIENTS)

    def trouble():
        crowd.advance()
        assert crowd.failures == []
        assert all(team.metrics(number)["hub_calls_total", "remember", "ok"] > 5 for number in (1, 2))
        team.hubs[0].kill()
        crowd.advance()
        team.hubs[0].launch()
        team.await_both()
        crowd.advance()
        team.database.crash()
        until(lambda: not team.ready(URL))
        team.database.start()
        crowd.advance()
        team.database.restart()
        crowd.advance()

    crowd.through(trouble)
    crowd.check()
    assert any("database" in one for one in crowd.failures)
    assert [one for one in crowd.failures if "database" not in one and "again" not in one] == []
    until(lambda: team.metrics(1)["hub_vector_backlog",] == 0)


def test_a_hub_that_is_told_to_stop_fails_no_call(team):
    crowd, leaving = Crowd(team, "calm", 4), team.hubs[1]

    def trouble():
        crowd.advance()
        leaving.process.send_signal(signal.SIGTERM)
        assert leaving.process.wait(60) == 0
        crowd.advance()

    crowd.through(trouble)
    leaving.launch()
    team.await_both()
    crowd.check()
    assert crowd.failures == []


@pytest.mark.parametrize("outage", ["stopped", "frozen"])
def test_without_the_database_calls_fail_quickly_and_then_all_recovers(team, outage):
    token, text = team.token(outage), f"The {MARKER} waits while it is {outage}"
    with ExitStack() as stack:
        if outage == "frozen":
            stack.enter_context(team.database.frozen())
        else:
            team.database.stop()
            stack.callback(team.database.start)
        for url in (*(hub.url for hub in team.hubs), URL):
            began = time.monotonic()
            reply = team.call(url, token, "remember", content=text)
            assert (reply.status_code, "database" in reply.json()["error"]) == (503, True)
            assert time.monotonic() - began < QUICKLY
            # An answer is given again for half a second.
            until(lambda url=url: not team.ready(url), QUICKLY)
        assert team.web.get(f"{team.hubs[0].url}/health").status_code == 200
        assert team.metrics(2)["hub_database_up",] == 0
        status = team.hubs[0].attempt("status")
        assert team.database.password not in status.stdout + status.stderr
    team.await_both()
    assert team.call(URL, token, "remember", content=text).json()["result"]["status"] == "created"
    assert team.metrics(2)["hub_database_up",] == 1


def test_the_proxy_passes_on_the_clients_address_and_nothing_of_the_owners(team):
    transport = httpx2.HTTPTransport(verify=team.trust, local_address="127.0.2.9")
    with httpx2.Client(transport=transport, trust_env=False, timeout=60) as broken:
        claims = ({"X-Forwarded-For": f"192.0.2.{number % 250}"} for number in itertools.count())
        until(lambda: broken.post(f"{URL}/call", headers=next(claims)).status_code == 429)
        assert broken.post(f"{team.hubs[0].url}/call").status_code == 403
    assert {team.web.post(f"{URL}/call").status_code for _ in team.hubs} == {401}
    log = team.hubs[1].run("log", "--json")
    assert ("127.0.2.9" in log, "192.0.2." in log) == (True, False)
    statuses = [team.web.get(URL + path).status_code for path in ("/", "/metrics", "/metrics/hub1")]
    assert statuses == [404, 404, 401]


def test_a_laptop_connects_with_a_private_authority_and_its_hooks_work(team, scratch):
    team.hubs[0].run("permissions", "set", "laptop", "read-write")
    offer = team.hubs[1].run("token", "create", "laptop", "--invite")
    with closing(Machine(scratch / "laptop")) as laptop:
        shop = repository(laptop.home / "shop", "https://example.org/acme/shop")
        assert "--ca FILE" in laptop.error("connect", input=offer)
        assert "no PEM certificate" in laptop.error("connect", "--ca", team.issued.key, input=offer)
        laptop.run("connect", "--ca", team.issued.authority, input=offer)
        agent = laptop.stdio("claude-code", shop)
        agent.write(f"Never paint the {MARKER} red", type="guideline")
        assert f"Never paint the {MARKER} red" in agent.found("paint")
        start = json.dumps(hooks.start(shop))
        until(lambda: "Never paint" in laptop.run("hook", "claude-code", input=start, cwd=shop))
        team.database.stop()
        try:
            assert "database" in agent.error("memory_search", query="paint")
        finally:
            team.database.start()
        team.await_both()
        assert f"Never paint the {MARKER} red" in agent.found("paint")


def test_a_laptop_syncs_through_the_proxy_and_a_new_key_shuts_it_out_of_both_hubs(team, scratch):
    one, other = team.hubs
    one.run("remember", f"The team's {MARKER} is blue", "--global")
    one.run("sync", "init")
    with closing(Machine(scratch / "laptop")) as laptop:
        laptop.configure('[search]\nmodel = "none"\n[sync]\nautomatic = false')
        laptop.run("remember", f"The laptop's {MARKER} is green", "--global")
        laptop.run("sync", "join", "localhost:443", "--yes", input=other.json("sync", "invite")["code"])
        assert f"The team's {MARKER} is blue" in laptop.contents("recall", "blue")
        assert f"The laptop's {MARKER} is green" in other.contents("recall", "green")
        one.run("sync", "rekey", "--yes")
        for _ in team.hubs:
            assert "does not have this sync key" in laptop.error("sync", "now")
