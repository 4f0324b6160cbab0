"""What a hub needs behind a proxy, on one hub: trust, readiness, the cap on connections, metrics and logs."""

import json
import os
import signal
import socket
import sys
import threading
from contextlib import ExitStack

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

from hub.client import invite, remote
from hub.errors import InvalidInput, Refused, Unavailable
from hub.home.config import HttpSettings
from hub.server import guard, monitoring, proxy
from hub.server.connection_cap import CappedSocket
from hub.server.listener import HttpListener
from hub.server.options import Options
from hub.server.routes import ROUTES
from tests.support import authority
from tests.support.machine import free_port, until
from tests.support.secrets import aws_key

RIGHTS = {"operation": "rights"}
LAN = {"lan": True, "lan_port": 0, "address": "127.0.0.1", "plain_http": True}
PUBLIC = {"public_url": "https://memory.example", "proxies": ["127.0.0.1"], "drain_seconds": 0}
SCRAPER = os.urandom(24).hex()


@pytest.fixture
def listen(hub):
    """Gives clients of the loopback port and of the port for other machines."""
    with ExitStack() as stack:

        def start(**settings):
            port = free_port()
            listener = HttpListener(hub.hub, Options(True, 0, LAN | {"lan_port": port} | settings))
            stack.callback(listener.close)
            urls = listener.describe()["url"], f"http://127.0.0.1:{port}"
            clients = [
                stack.enter_context(httpx2.Client(base_url=url, timeout=60, trust_env=False)) for url in urls
            ]
            assert clients[0].get("/health").status_code == 200
            return clients

        yield start


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def token(hub, agent="bot"):
    return bearer(hub.owner("token.create", agent=agent)["token"])


def samples(text):
    families = text_string_to_metric_families(text)
    return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}


def test_only_a_named_proxy_says_who_the_client_is():
    front = proxy.of(
        HttpSettings(public_url="HTTPS://Memory.example:443/", proxies=["10.0.0.0/24", "fd00::2"])
    )
    assert (front.url, front.host) == ("https://memory.example", "memory.example")
    for peer, forwarded, client in [
        ("10.0.0.2", ["192.0.2.7"], "192.0.2.7"),
        ("10.0.0.2", ["192.0.2.66, 192.0.2.7", "10.0.0.3"], "192.0.2.7"),
        ("::ffff:10.0.0.2", ["192.0.2.7:4711"], "192.0.2.7"),
        ("fd00::2", ["[2001:db8::7]:4711"], "2001:db8::7"),
        ("10.0.0.2", ["192.0.2.7, <script>"], "10.0.0.2"),
        ("10.0.0.2", [], "10.0.0.2"),
        ("192.0.2.66", ["192.0.2.7"], "192.0.2.66"),
    ]:
        assert front.client(peer, forwarded) == client


def test_half_a_proxy_set_up_is_refused(listen, monkeypatch):
    for settings, words in [
        ({"proxies": []}, "go together"),
        ({"public_url": ""}, "go together"),
        ({"public_url": "http://memory.example"}, "https://HOST"),
        ({"public_url": "https://memory.example/hub"}, "no path"),
        ({"proxies": ["proxy"]}, "not an IP address"),
        ({"proxies": ["0.0.0.0/0"]}, "every address"),
        ({"lan": False}, "Add --lan"),
    ]:
        with pytest.raises(InvalidInput, match=words):
            listen(**PUBLIC | settings)
    monkeypatch.setenv("HUB_METRICS_TOKEN", "short")
    with pytest.raises(InvalidInput, match="32 or more"):
        listen()


def test_the_public_name_is_served_and_the_owners_routes_are_not(hub, listen):
    local, public = listen(**PUBLIC)
    sent = token(hub) | {"Host": "memory.example", "X-Forwarded-For": "192.0.2.7"}
    for client, more, status in [
        (public, {}, 200),
        (public, {"Origin": "https://memory.example"}, 200),
        (public, {"Origin": "http://memory.example"}, 403),
        (public, {"Host": "other.example", "X-Forwarded-Host": "memory.example"}, 421),
        (local, {}, 421),
    ]:
        assert client.post("/call", json=RIGHTS, headers=sent | more).status_code == status, more
    owners = [one for one in ROUTES if not one.lan]
    assert owners
    for route in owners:
        assert public.request(route.methods[0], route.path, headers=sent).status_code == 404
        # As from a proxy that was pointed at the wrong port.
        reply = local.request(route.methods[0], route.path, headers={"X-Forwarded-For": "192.0.2.7"})
        assert (reply.status_code, "proxy" in reply.text) == (403, True)


def test_the_proxy_cannot_be_passed_by_except_for_checks(hub, listen, monkeypatch):
    monkeypatch.setenv("HUB_METRICS_TOKEN", SCRAPER)
    _, beside = listen(**PUBLIC | {"proxies": ["192.0.2.2"]})
    sent = token(hub) | {"X-Forwarded-For": "192.0.2.2"}
    assert {
        beside.post(path, json=RIGHTS, headers=sent).status_code for path in ("/call", "/mcp", "/sync")
    } == {403}
    assert {
        beside.get(path, headers=bearer(SCRAPER)).status_code for path in ("/health", "/ready", "/metrics")
    } == {200}


@pytest.mark.parametrize(("settings", "other"), [(PUBLIC, 401), ({}, 429)])
def test_failures_count_by_the_forwarded_address_only_behind_a_proxy(listen, monkeypatch, settings, other):
    monkeypatch.setattr(guard, "FAILURES_PER_MINUTE", 1)
    _, public = listen(**settings)
    addresses = ("192.0.2.7", "192.0.2.7", "192.0.2.8")
    statuses = [public.post("/call", headers={"X-Forwarded-For": one}).status_code for one in addresses]
    assert statuses == [401, 429, other]


@pytest.mark.parametrize(("settings", "room"), [({}, 3), (PUBLIC, 6), ({"plain_http": False}, 3)])
def test_open_connections_are_capped_and_a_stranger_gets_half(listen, settings, room):
    local, lan = listen(max_connections=6, **settings)

    def is_let_in():
        with socket.create_connection(("127.0.0.1", lan.base_url.port), timeout=0.2) as probe:
            try:
                return probe.recv(1) != b""
            except TimeoutError:
                return True

    with ExitStack() as stack:
        address = ("127.0.0.1", lan.base_url.port)
        held = [stack.enter_context(socket.create_connection(address, timeout=30)) for _ in range(room + 1)]
        assert held.pop().recv(1) == b""
        for one in held:
            one.setblocking(False)
            with pytest.raises(BlockingIOError):
                one.recv(1)
        assert local.get("/health").status_code == 200
    until(is_let_in)


def test_a_reply_does_not_wait_for_a_delayed_ack():
    with (
        CappedSocket(socket.create_server(("127.0.0.1", 0)), 4, None) as door,
        socket.create_connection(door.getsockname()),
        door.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_ready_follows_the_database_and_tells_a_stranger_nothing(hub, listen, monkeypatch):
    monkeypatch.setattr(monitoring, "READY_LIFE", 0)
    monkeypatch.setenv("HUB_METRICS_TOKEN", SCRAPER)
    _, lan = listen()
    sent, thawed = token(hub), threading.Event()

    def fail(*_):
        raise Unavailable("db.internal does not answer.")

    def ready():
        reply = lan.get("/ready")
        return reply.status_code, reply.json()

    assert ready() == (200, {"status": "ready"})
    with monkeypatch.context() as outage:
        outage.setattr(hub.hub.store.database, "ping", fail)
        outage.setattr(hub.hub.store.access, "token", fail)
        assert ready() == (503, {"status": "unavailable"})
        assert lan.get("/health").status_code == 200
        assert samples(lan.get("/metrics", headers=bearer(SCRAPER)).text)["hub_database_up",] == 0
        for path in ("/call", "/mcp"):
            reply = lan.post(path, json=RIGHTS, headers=sent)
            assert (reply.status_code, "its database" in reply.text, "internal" in reply.text) == (
                503,
                True,
                False,
            )
        outage.setattr(hub.hub.store.database, "ping", thawed.wait)
        outage.setattr(monitoring, "READY_PATIENCE", 0.05)
        assert [ready()[0], ready()[0]] == [503, 503]
        thawed.set()
    until(lambda: ready()[0] == 200)
    hub.configure("no such setting = ")
    assert ready()[0] == 503


def test_metrics_have_their_own_secret_and_no_label_that_a_caller_chose(hub, listen, monkeypatch):
    assert listen()[1].get("/metrics", headers={"Authorization": "Bearer"}).status_code == 401
    monkeypatch.setenv("HUB_METRICS_TOKEN", SCRAPER)
    _, lan = listen()
    sent = token(hub, "zeppelin")
    hub.owner.write("The zeppelin is moored", project="zeppelin")
    for operation, arguments in [
        ("search", {"query": "zeppelin"}),
        ("remember", {"content": "x"}),
        ("zeppelin", {}),
    ]:
        lan.post("/call", json={"operation": operation, "arguments": arguments}, headers=sent)
    lan.get("/zeppelin")
    assert lan.get("/metrics", headers=sent).status_code == 401
    assert lan.post("/call", json=RIGHTS, headers=bearer(SCRAPER)).status_code == 401
    text = lan.get("/metrics", headers=bearer(SCRAPER)).text
    assert "zeppelin" not in text
    found = samples(text)
    ones = [
        ("hub_calls_total", "search", "ok"),
        ("hub_calls_total", "remember", "ok"),
        ("hub_calls_total", "remember", "refused"),
        ("hub_calls_total", "unknown", "invalid"),
        ("hub_call_duration_seconds_count", "search"),
        ("hub_http_responses_total", "/call", "401"),
        ("hub_http_responses_total", "other", "404"),
        ("hub_memories",),
        ("hub_database_up",),
    ]
    assert {key: found[key] for key in ones} == dict.fromkeys(ones, 1)
    assert (found["hub_vector_backlog",], found["process_resident_memory_bytes",] > 0) == (0, True)


def test_a_read_only_settings_file_stops_a_preset_whole_and_names_the_edit(hub, monkeypatch):
    # Root may write any file, so the mode alone would not do.
    access = os.access
    monkeypatch.setattr(
        os, "access", lambda path, mode: not str(path).endswith(".toml") and access(path, mode)
    )
    preset = {"defaults": {"token": "none"}, "rule": [{"agent": "bot", "level": "read-write"}]}
    with pytest.raises(InvalidInput, match=r'read-only.*`token = "none"` under .permissions.'):
        hub.owner("permissions.apply", **preset)
    assert hub.owner("permissions.list")["rules"] == []
    hub.configure('[permissions]\ntoken = "none"')
    assert len(hub.owner("permissions.apply", **preset)["rules"]) == 1


def test_a_write_that_its_own_retry_overtakes_is_folded_into_it(hub):
    entries, retries = hub.hub.store.entries, []

    def overtaken(*arguments, **options):
        del entries.merge
        retries.append(hub.owner.write("The zeppelin is moored"))
        return entries.merge(*arguments, **options)

    entries.merge = overtaken
    reply = hub.owner("remember", content="The zeppelin is moored")
    assert (reply["status"], [reply["id"]]) == ("reinforced", retries)
    assert len(hub.owner("list")["memories"]) == 1


def test_a_certificate_must_come_from_the_trusted_authority_for_that_name(hub, listen, scratch, monkeypatch):
    real, other = (authority.issue(scratch / name, "localhost") for name in ("real", "other"))
    port = listen(plain_http=False, cert=str(real.cert), key=str(real.key))[1].base_url.port
    secret = hub.owner("token.create", agent="laptop")["token"]

    def call(host, ca):
        line = remote.Line(invite.Invite(secret, [f"https://{host}:{port}"], invite.AUTHORITY, ca))
        try:
            return line.send(RIGHTS)["result"]["agent"]
        finally:
            line.close()

    trusted = real.authority.read_text()
    assert call("localhost", trusted) == "laptop"
    for host, ca in [("localhost", ""), ("localhost", other.authority.read_text()), ("127.0.0.1", trusted)]:
        with pytest.raises(Refused, match=r"not trusted.*token was not sent"):
            call(host, ca)
    if sys.platform == "linux":
        monkeypatch.setenv("SSL_CERT_FILE", str(real.authority))
        assert call("localhost", "") == "laptop"


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGTERM")
def test_a_hub_logs_calls_as_json_without_their_text_and_drains(machine, capfd):
    settings = '[log]\nformat = "json"\nto = "stderr"\ncalls = true\n[http]\ndrain_seconds = 30\n'
    machine.configure(f'[search]\nmodel = "none"\n{settings}')
    port, secret = free_port(), aws_key()
    flags = [
        "--port",
        port,
        "--address=127.0.0.1",
        "--public-url=https://memory.example",
        "--proxy=127.0.0.1",
    ]
    process = machine.start("serve", "--json", "--lan", "--plain-http", *flags)
    assert json.loads(process.stdout.readline())["url"] == "https://memory.example"
    offer = invite.read(machine.run("token", "create", "bot", "--invite"))
    assert (offer.urls, offer.pin) == (["https://memory.example"], invite.AUTHORITY)
    with httpx2.Client(
        base_url=f"http://127.0.0.1:{port}", headers=bearer(offer.token), trust_env=False, timeout=60
    ) as web:
        web.post("/mcp?project=zeppelin", json={"zeppelin": secret}, headers={"Accept": "application/json"})
        process.send_signal(signal.SIGTERM)
        until(lambda: web.get("/ready").json() == {"status": "draining"})
        for operation, arguments in [
            ("search", {"query": "zeppelin"}),
            ("remember", {"content": "zeppelin"}),
        ]:
            assert web.post("/call", json={"operation": operation, "arguments": arguments}).status_code == 200
    log = capfd.readouterr().err
    calls = [
        (one["operation"], one["outcome"])
        for one in map(json.loads, log.splitlines())
        if one.get("agent") == "bot"
    ]
    assert calls == [("search", "ok"), ("remember", "refused")]
    assert [marker for marker in ("zeppelin", secret, offer.token[5:]) if marker in log] == []
    assert not (machine.data / "hub.log").exists()
