"""The guard, on every route of both ports, over real sockets."""

import http.client
import socket
import ssl
from contextlib import ExitStack

import httpx2
import pytest
from cryptography import x509

from hub.errors import InvalidInput
from hub.server import guard, routes, tls
from hub.server.http import ROUTES
from hub.server.listener import HttpListener
from hub.server.options import Options
from tests.support.machine import files_holding, free_port, until

RIGHTS = {"operation": "rights"}
LAN = {"lan": True, "lan_port": 0, "address": "127.0.0.1"}


@pytest.fixture
def listen(hub):
    """Gives clients of the loopback port and of the LAN port."""
    with ExitStack() as stack:

        def start(port=0, **settings):
            listener = HttpListener(hub.hub, Options(True, port, LAN | settings))
            stack.callback(listener.close)
            about = listener.describe()
            cert = about["lan"]["certificate"]
            trust = ssl.create_default_context(cafile=cert) if cert else False
            urls = about["url"], about["lan"]["urls"][-1]
            clients = [
                stack.enter_context(httpx2.Client(base_url=url, verify=trust, timeout=60, trust_env=False))
                for url in urls
            ]
            assert [client.get("/health").json() for client in clients] == [{"status": "ok"}] * 2
            return clients

        yield start


def bearer(hub, agent="bot", **more):
    return {"Authorization": "Bearer " + hub.owner("token.create", agent=agent, **more)["token"]}


def test_every_route_checks_host_origin_token_and_size(hub, listen):
    token = bearer(hub)
    assert [route.path for route in ROUTES if route.identify is None and route.lan] == ["/ready", "/health"]
    without_data = {"/health", "/ready", "/", "/ui", "/ui/enter", "/ui/static/{name:path}"}
    assert {route.path for route in ROUTES if route.identify is None} == without_data
    for client, lan in zip(listen(), (False, True), strict=True):
        for route in [one for one in ROUTES if one.lan or not lan]:
            for headers, status in [
                ({**token, "Host": "evil.example"}, 421),
                ({**token, "Host": "127.0.0.1.evil.example"}, 421),
                ({**token, "Origin": "https://evil.example"}, 403),
                ({**token, "Origin": "http://127.0.0.1:1"}, 403),
                ({**token, "Origin": "null"}, 403),
                *([({}, 401), ({"Authorization": "Bearer wrong"}, 401)] if route.identify else []),
            ]:
                reply = client.request(route.methods[0], route.path, headers=headers)
                assert reply.status_code == status, (route.path, headers)
                assert not [name for name in reply.headers if name.startswith(("access-control", "server"))]
            if route.identify is routes.bearer:
                large = b" " * (route.max_body + 1)
                for body in (large, iter([large])):
                    reply = client.request(route.methods[0], route.path, headers=token, content=body)
                    assert reply.status_code == 413


def test_a_body_is_not_awaited_from_a_stranger(listen):
    local, _ = listen()
    connection = http.client.HTTPConnection("127.0.0.1", local.base_url.port, timeout=30)
    connection.request("POST", "/call", headers={"Content-Length": "1000"})
    with connection.getresponse() as reply:
        assert reply.status == 401
    connection.close()


def test_a_connection_that_asks_for_nothing_is_dropped(listen, monkeypatch):
    local, _ = listen()
    monkeypatch.setattr("hub.server.http.FIRST_REQUEST_TIMEOUT", 0.1)
    with socket.create_connection(("127.0.0.1", local.base_url.port), timeout=30) as silent:
        assert silent.recv(1) == b""


def test_names_and_the_same_origin_are_served(listen):
    local, lan = listen(names=["desk.example"])
    for host in ("desk.example:1", "DESK.example.", "localhost", "[::1]:7391", "host.docker.internal:1"):
        assert lan.get("/health", headers={"Host": host, "Origin": f"https://{host}"}).status_code == 200
    assert [one.get("/health", headers={"Host": "192.0.2.9"}).status_code for one in (local, lan)] == [
        421,
        200,
    ]


def test_tokens_are_hashed_and_end_at_once(hub, listen):
    _, lan = listen()
    kept, revoked, brief = bearer(hub), bearer(hub, "gone"), bearer(hub, expires="1s")
    assert lan.post("/call", json=RIGHTS, headers=revoked).json()["result"]["agent"] == "gone"
    hub.owner("token.revoke", target="gone")
    assert lan.post("/call", json=RIGHTS, headers=revoked).status_code == 401
    until(lambda: lan.post("/call", json=RIGHTS, headers=brief).status_code == 401)
    assert [token["expired"] for token in hub.owner("token.list")["tokens"]] == [False, True]
    assert files_holding(hub.folder, kept["Authorization"][-40:]) == []


def test_rate_limits_hold_back_only_the_offender(hub, listen):
    hub.configure("[http]\nrequests_per_minute = 2")
    busy, calm = bearer(hub), bearer(hub)
    local, lan = listen()
    replies = [client.post("/call", json=RIGHTS, headers=busy) for client in (local, lan, lan)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert 0 < int(replies[-1].headers["retry-after"]) <= 30
    failures = [lan.post("/call").status_code for _ in range(2 * guard.FAILURES_PER_MINUTE)]
    assert (failures[0], 429 in failures) == (401, True)
    assert lan.post("/call", json=RIGHTS, headers=calm).status_code == 200


def test_the_default_rate_lets_busy_writers_share_a_token(hub):
    buckets, allowance = guard.Buckets(), hub.hub.settings.http.requests_per_minute
    assert not any(buckets.spend("token", allowance) for _ in range(12 * 400))


def test_a_remote_caller_is_its_token_and_its_facts_are_checked(hub, listen):
    token = bearer(hub)
    hub.grant("bot", "read-write")
    _, lan = listen()

    def call(**envelope):
        return lan.post("/call", json=envelope, headers=token).json()

    assert call(operation="rights", agent="owner", auth="owner")["result"]["agent"] == "bot"
    assert call(operation="token.create", arguments={"agent": "x"})["error"]["code"] == "refused"
    assert call(operation="stop")["error"]["code"] == "invalid"
    assert "`channel`" in call(operation="rights", channel="cli")["error"]["message"]
    assert "`method`" in call(operation="mcp")["error"]["message"]
    for body in (b"", b"[]", b"\xff", b"[" * 100_000):
        assert lan.post("/call", content=body, headers=token).json()["error"]["code"] == "invalid"
    good = {"folder": "/src/shop", "name": "shop", "remote": "example.org/acme/shop", "branch": "a\x1b\nb"}
    write = {"operation": "remember", "arguments": {"content": "Placed"}}
    for name, bad in [("remote", "name:a/b"), ("root", "HEAD"), ("name", "x" * 301), ("folder", 1)]:
        assert f"checkout.{name}" in call(**write, checkout=good | {name: bad})["error"]["message"]
    memory = hub.owner.get(call(**write, channel="hook", checkout=good)["result"]["id"])
    assert (memory["project"], memory["channel"], memory["agent"]) == ("shop", "hook", "bot")
    assert "\\x1b" not in repr(memory)


def test_the_certificate_is_no_authority_and_its_pin_outlasts_it(scratch):
    first = tls.own(str(scratch), [], ["127.0.0.1"])
    pem = (scratch / "tls" / "cert.pem").read_bytes()
    leaf = x509.load_pem_x509_certificate(pem)
    assert not leaf.extensions.get_extension_for_class(x509.BasicConstraints).value.ca
    tls.own(str(scratch), [], ["192.0.2.7"])
    assert (scratch / "tls" / "cert.pem").read_bytes() == pem
    renamed = tls.own(str(scratch), ["desk.example"], [])
    assert (renamed.names, renamed.pin) == (["desk.example"], first.pin)


def test_the_users_own_certificate_is_served_or_refused_clearly(scratch, listen):
    own, other = (tls.own(str(scratch / name), ["127.0.0.1"], []) for name in ("own", "other"))
    key = own.path.replace("cert.pem", "key.pem")
    listen(cert=own.path, key=key)
    for settings, words in [
        ({"cert": other.path, "key": key}, "cannot serve TLS"),
        ({"cert": key}, "cannot serve TLS"),
        ({"cert": own.path, "key": "missing.pem"}, "Cannot read"),
        ({"key": key}, "without `cert`"),
        ({"cert": own.path, "plain_http": True}, "exclude each other"),
        ({"address": "desk"}, "not an IP address"),
        ({"names": ["https://desk"]}, "not a host name"),
    ]:
        with pytest.raises(InvalidInput, match=words):
            listen(**settings)


def test_the_lan_port_has_tls_unless_told_and_keeps_its_number(listen):
    port = free_port()
    local, lan = listen(port, lan_port=port)
    assert (lan.base_url.scheme, lan.base_url.port, local.base_url.scheme) == ("https", port, "http")
    with pytest.raises(httpx2.TransportError):
        local.get(f"http://127.0.0.1:{port}/health")
    assert listen(plain_http=True)[1].base_url.scheme == "http"
