"""Who gets into the dashboard. What it shows is tested in tests/browser."""

import re
import time
from contextlib import ExitStack

import httpx2
import pytest
from starlette.testclient import TestClient

from hub.operations.access import sign_in
from hub.server import http
from hub.server.guard import Limits, Site
from tests.support.machine import files_holding, free_port

LIST = {"operation": "list"}


@pytest.fixture
def visit():
    with ExitStack() as stack:

        def make(hub, port=7391, lan=False):
            url = f"http://127.0.0.1:{port}"
            hub.hub.describe_server = lambda: {"url": url}
            application = http.application(hub.hub, Site(lan, frozenset({"hub.example"})), Limits())
            return stack.enter_context(TestClient(application, url))

        yield make


def key_in(page):
    return {"X-Hub-Key": re.search(r'name="key" content="([^"]+)"', page.text)[1]}


def enter(hub, client):
    return key_in(client.get(hub.owner("ui.link")["url"]))


def test_a_link_works_once_and_leaves_no_secret_on_disk(hub, visit):
    client = visit(hub)
    assert client.get("/").status_code == 401
    url = hub.owner("ui.link")["url"]
    page = client.get(url)
    assert {"HttpOnly", "SameSite=strict", "Path=/ui"} <= set(page.headers["set-cookie"].split("; "))
    assert 'name="key" content=""' in client.get("/").text
    wrote = {"operation": "remember", "arguments": {"content": "Deploys go out on Tuesdays"}}
    id = client.post("/ui/call", json=wrote, headers=key_in(page)).json()["result"]["id"]
    assert (hub.owner.get(id)["agent"], hub.owner.get(id)["channel"]) == ("owner", "dashboard")
    again = visit(hub).get(url)
    assert (again.status_code, "hub ui" in again.text, "set-cookie" in again.headers) == (403, True, False)
    for secret in (url.partition("=")[2], client.cookies["hub_7391"], key_in(page)["X-Hub-Key"]):
        assert files_holding(hub.folder, secret) == []


def test_links_and_sign_ins_expire(hub, visit, monkeypatch):
    client = visit(hub)
    key, url, now = enter(hub, client), hub.owner("ui.link")["url"], time.time()
    monkeypatch.setattr(time, "time", lambda: now + sign_in.LINK_SECONDS + 1)
    assert client.get(url).status_code == 403
    assert client.post("/ui/call", json=LIST, headers=key).status_code == 200
    cookie = {"Cookie": f"hub_7391={client.cookies['hub_7391']}"}
    for moment in (now + sign_in.SIGN_IN_SECONDS + 1, now - 86400):
        monkeypatch.setattr(time, "time", lambda moment=moment: moment)
        assert client.post("/ui/call", json=LIST, headers=key | cookie).status_code == 401


def test_only_the_cookie_with_its_own_key_gets_in_and_only_here(hub, visit):
    client, stranger = visit(hub), visit(hub)
    others, key = enter(hub, visit(hub)), enter(hub, client)
    token, cookie = hub.owner("token.create", agent="bot")["token"], client.cookies["hub_7391"]
    for headers in (
        {},
        others,
        {"X-Hub-Key": cookie},
        {"Authorization": f"Bearer {token}"},
        key | {"Host": "hub.example:7391", "Cookie": f"hub_7391={cookie}"},
    ):
        refused = client.post("/ui/call", json=LIST, headers=headers)
        assert (refused.status_code, "hub ui" in refused.text) == (401, True), headers
    assert stranger.post("/ui/call", json=LIST, headers=key).status_code == 401
    assert [stranger.get(f"/ui/enter?code={one}").status_code for one in (token, cookie)] == [403, 403]
    foreign = key | {"Origin": "http://127.0.0.1:3000"}
    for headers in (foreign, key | {"X-Forwarded-For": "192.0.2.9"}):
        assert client.post("/ui/call", json=LIST, headers=headers).status_code == 403
    everything = key | {"Cookie": f"hub_7391={cookie}", "Authorization": f"Bearer {cookie}"}
    assert [client.post(path, json=LIST, headers=everything).status_code for path in ("/mcp", "/call")] == [
        401
    ] * 2
    lan = visit(hub, lan=True)
    assert lan.post("/ui/call", json=LIST, headers=everything).status_code == 404
    assert lan.get(hub.owner("ui.link")["url"]).status_code == 404
    assert "Only the owner" in hub.agent("bot").error("ui.link")


def test_signing_out_ends_one_browser_or_all(hub, visit):
    one, other = visit(hub), visit(hub)
    key, others = enter(hub, one), enter(hub, other)
    kept = key | {"Cookie": f"hub_7391={one.cookies['hub_7391']}"}
    assert one.post("/ui/leave", headers=key).status_code == 200
    assert one.post("/ui/call", json=LIST, headers=kept).status_code == 401
    assert other.post("/ui/call", json=LIST, headers=others).status_code == 200
    unused = hub.owner("ui.link")["url"]
    assert hub.owner("ui.sign_out")["count"] == 1
    assert other.post("/ui/call", json=LIST, headers=others).status_code == 401
    assert other.get(unused).status_code == 403


def test_two_hubs_keep_their_own_cookies(hubs, visit):
    first, second = hubs(), hubs()
    one, other = visit(first), visit(second, 7400)
    key = enter(first, one)
    other.cookies = one.cookies
    enter(second, other)
    one.cookies = other.cookies
    assert one.post("/ui/call", json=LIST, headers=key).status_code == 200
    assert other.post("/ui/call", json=LIST, headers=key).status_code == 401


def test_polling_trips_no_limit_and_fills_no_log(hub, visit):
    hub.configure("[http]\nrequests_per_minute = 2")
    hub.owner.write("A note")
    client = visit(hub)
    key, before = enter(hub, client), hub.owner("log")
    for _ in range(5):
        assert client.post("/ui/call", json={"operation": "log"}, headers=key).json() == {"result": before}


def test_the_pages_are_locked_down_and_bad_requests_get_an_error(hub, visit):
    client = visit(hub)
    key = enter(hub, client)
    policy = client.get("/ui").headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert client.get("/ui/static/icon.svg").headers["content-type"] == "image/svg+xml"
    assert client.get("/ui/static/%2e%2e/config.py").status_code == 404
    for body in (
        b"",
        b"[]",
        b"\xff",
        b"[" * 100_000,
        b'{"operation": []}',
        b'{"operation": "list", "arguments": 1}',
    ):
        assert client.post("/ui/call", content=body, headers=key).json()["error"]["hint"]
    for name in ("export", "sync.invite", "ui.link"):
        assert (
            client.post("/ui/call", json={"operation": name}, headers=key).json()["error"]["code"]
            == "refused"
        )


def test_hub_ui_opens_a_link_whose_sign_in_survives_a_restart(machine):
    machine.env["HUB_PORT"] = str(free_port())
    done = machine.attempt("ui", DISPLAY="", WAYLAND_DISPLAY="", BROWSER="")
    assert done.returncode == 0, done.stderr
    with httpx2.Client(trust_env=False, timeout=60) as client:
        page = client.get(done.stdout.strip())
        machine.run("stop")
        machine.run("start")
        reply = client.post(page.url.join("/ui/call"), json=LIST, headers=key_in(page))
    assert reply.json()["result"]["total"] == 0
