"""Two hubs that sync over the LAN port, with nothing but the pairing code."""

import os
import socket
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx2
import pytest

from hub.operations.oversight import backups
from hub.operations.sync import peering
from hub.sync import code, peer
from tests.support import namespaces
from tests.support.lan import sync
from tests.support.machine import files_holding, free_port, until, with_fault
from tests.support.secrets import word


@pytest.fixture
def pair(hubs, listen):
    desk, laptop = hubs(), hubs()
    desk.owner("sync.init")
    desk.address, desk.code = listen(desk), desk.owner("sync.invite")["code"]
    laptop.owner("sync.join", folder=desk.address, code=desk.code)
    return desk, laptop


@pytest.fixture
def wire(monkeypatch):
    """Each request and reply, as it was sent."""
    messages, post = [], peer.Line._post

    def overhear(line, nonce, body):
        status, reply = post(line, nonce, body)
        messages.extend([body, reply])
        return status, reply

    monkeypatch.setattr(peer.Line, "_post", overhear)
    return messages


def same(one, other):
    return sorted(one.export().splitlines()) == sorted(other.export().splitlines())


def test_one_round_carries_both_ways_and_erasures_too(pair, wire):
    desk, laptop = pair
    here, there = word(), word()
    ids = desk.owner.write(f"The {here} plan"), laptop.owner.write(f"The {there} plan")
    assert sync(laptop) == (1, 1)
    assert same(desk, laptop)
    assert not any(secret.encode() in message for secret in (here, there, *ids) for message in wire)
    desk.owner("correct", id=ids[0], content=f"The {here} plan, edited")
    laptop.owner("erase", ids=[ids[0]])
    desk.owner("erase", ids=[ids[1]])
    sync(laptop)
    assert same(desk, laptop)
    assert [files_holding(hub.folder, secret) for hub in pair for secret in (here, there)] == [[]] * 4
    wire.clear()
    assert (sync(laptop), len(wire)) == ((0, 0), 2)


def test_a_large_store_moves_in_pieces_and_one_change_moves_little(pair, wire, monkeypatch):
    monkeypatch.setattr(peering, "PIECE_BYTES", 20_000)
    desk, laptop = pair
    for hub in pair:
        hub.owner("upload", items=[f"Note {number} {word()} {word()} {word()}" for number in range(600)])
    assert sync(laptop) == (600, 600)
    assert same(desk, laptop)
    whole = sum(map(len, wire))
    assert max(map(len, wire)) < whole / 8
    wire.clear()
    desk.owner.write("One more")
    assert sync(laptop) == (1, 0)
    assert sum(map(len, wire)) < 8000


@pytest.mark.parametrize("side", [0, 1])
def test_a_project_that_is_kept_out_stays_and_is_not_sent_for_ever(pair, wire, side):
    closed, other = pair[side], pair[1 - side]
    closed.owner.write("Shared before", project="vault")
    sync(pair[1])
    closed.owner("sync.exclude", project="vault")
    closed.owner.write("Kept here", project="vault")
    sync(pair[1])
    wire.clear()
    assert (sync(pair[1]), len(wire)) == ((0, 0), 2)
    assert other.owner.listed() == ["Shared before"]
    closed.owner("sync.include", project="vault")
    sync(pair[1])
    assert same(*pair)


@pytest.mark.sqlite
def test_a_restored_peer_gets_everything_back(pair, hubs, listen):
    desk, laptop = pair
    name = desk.owner("backup")["name"]
    desk.owner.write("After the backup")
    sync(laptop)
    desk.listener.close()
    desk.close()
    backups.restore(str(desk.folder), name, salvage=False)
    again = hubs(folder=desk.folder)
    listen(again, lan_port=int(desk.address.partition(":")[2]))
    assert sync(laptop) == (0, 1)
    assert again.owner.listed() == ["After the backup"]


def test_only_the_key_opens_the_route_and_each_proof_works_once(pair, hubs, listen):
    desk, _ = pair
    key, nonce = code.read(desk.code), os.urandom(16).hex()
    body = peer.pack(key, "request", nonce, {"step": "compare", "prefixes": [""]})
    proof = peer.proof(key, nonce, len(body))
    desk.grant("bot", "read-write")
    token = desk.owner("token.create", agent="bot")["token"]
    keyless = listen(hubs())

    def post(header, content=body, address=desk.address, path=peer.PATH):
        with httpx2.Client(verify=False, trust_env=False) as client:
            return client.post(f"https://{address}{path}", content=content, headers={"Authorization": header})

    refusals = [
        post(f"Bearer {token}"),
        post(peer.proof(code.new_key(), nonce, len(body))),
        post(proof, body + b"longer"),
        post(proof, iter([body])),
        post(proof, address=keyless),
        post(proof, path="/call"),
    ]
    assert "digests" in peer.unpack(key, "reply", nonce, post(proof).content)[0]
    refusals.append(post(proof))
    assert {(reply.status_code, reply.text) for reply in refusals} == {(401, refusals[0].text)}
    assert "Only the owner" in desk.agent("bot", auth="token").error("sync.answer", nonce=nonce, message="")

    def sent(make):
        fresh = os.urandom(16).hex()
        content = make(fresh)
        return post(peer.proof(key, fresh, len(content)), content)

    for make, cause in [
        (lambda _: body, "not sealed with the sync key"),
        (lambda fresh: peer.pack(key, "request", fresh, {"step": "swap"})[:-1], "damaged"),
        (lambda fresh: peer.pack(key, "request", fresh, {"step": "swap"}, b"junk"), "damaged"),
        (lambda fresh: peer.pack(key, "request", fresh, {"step": "swap", "version": 2}), "same version"),
    ]:
        reply = sent(make)
        assert (reply.status_code, cause in reply.text) == (400, True), reply.text


def test_an_oversized_message_is_refused_before_it_is_read(hubs, listen):
    desk = hubs()
    desk.owner("sync.init")
    port = int(listen(desk, plain_http=True).rpartition(":")[2])
    length = peer.MAX_MESSAGE_BYTES + 1
    proof = peer.proof(code.read(desk.owner("sync.invite")["code"]), "0" * 32, length)
    with socket.create_connection(("127.0.0.1", port)) as connection:
        head = ["POST /sync HTTP/1.1", "Host: localhost", f"Authorization: {proof}"]
        connection.sendall("\r\n".join([*head, f"Content-Length: {length}", "", ""]).encode())
        assert b" 413 " in connection.recv(100)


def test_a_wrong_code_or_address_is_refused_before_anything_is_sent(pair, hubs, listen):
    desk, stranger = pair[0], hubs()
    stranger.owner.write("Mine")

    def join(address, with_code=desk.code):
        return stranger.owner.error("sync.join", folder=address, code=with_code)

    assert "does not have this sync key" in join(desk.address, code.write(code.new_key()))
    assert "does not answer" in join(f"127.0.0.1:{free_port()}")
    assert "not valid" in join("127.0.0.1:99999")
    plain = listen(desk, plain_http=True)
    assert "http://" in join(plain.removeprefix("http://"))

    class Echo(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Echo) as echo:
        threading.Thread(target=echo.handle_request, daemon=True).start()
        assert "not sealed with the sync key" in join(f"http://127.0.0.1:{echo.server_port}")
    assert (stranger.owner("sync.status")["key"], desk.owner.listed()) == (None, [])
    stranger.owner("sync.join", folder=plain, code=desk.code)
    assert desk.owner.listed() == ["Mine"]


def test_a_peer_that_is_away_or_rekeyed_is_reported_and_stops_no_other(pair, hubs, listen):
    desk, laptop = pair
    tablet = hubs()
    tablet.owner("sync.join", folder=desk.address, code=desk.code)
    laptop.owner("sync.join", folder=listen(tablet), code=desk.code)
    desk.owner("sync.rekey")
    laptop.owner.write("After the rekey")
    [problem] = laptop.owner("sync.now")["problems"]
    assert "does not have this sync key" in problem
    assert (tablet.owner.listed(), desk.owner.listed()) == (["After the rekey"], [])
    assert laptop.owner("sync.now", automatic=True)["problems"] == [problem]
    assert len(desk.owner("log", action="refused")["events"]) == 1
    assert "hub sync status" in laptop.owner.error("sync.drop", address="127.0.0.1:1")
    laptop.owner("sync.drop", address=f"https://{desk.address}")
    assert sync(laptop) == (0, 0)


@pytest.fixture
def hosts(scratch):
    with (
        namespaces.pair() as (here, there),
        closing(namespaces.Host(here, scratch / "desk")) as desk,
        closing(namespaces.Host(there, scratch / "laptop")) as laptop,
    ):
        yield desk, laptop


@pytest.mark.slow
def test_two_hosts_sync_by_themselves_and_after_a_partition(hosts):
    desk, laptop = hosts
    id = desk.json("remember", "We use npm")["id"]
    desk.run("sync", "init")
    desk.serve("--lan")
    laptop.run("sync", "join", "192.0.2.1:7392", input=desk.run("sync", "invite"))
    assert laptop.contents("list") == ["We use npm"]
    secret = word()
    doomed = laptop.json("remember", f"The {secret} plan")["id"]
    until(lambda: len(desk.contents("list")) == 2)

    desk.namespace.run("ip", "link", "set", namespaces.CABLE, "down")
    desk.run("correct", id, "We use yarn")
    desk.run("erase", doomed, "--yes")
    laptop.run("correct", id, "We use pnpm")
    assert "does not answer" in laptop.error("sync", "now")
    assert "does not answer" in laptop.run("status")
    desk.namespace.run("ip", "link", "set", namespaces.CABLE, "up")

    until(lambda: desk.json("conflicts")["conflicts"])
    laptop.run("sync", "now")
    assert laptop.json("conflicts") == desk.json("conflicts")
    assert files_holding(laptop.data, secret) == []
    assert "does not answer" not in laptop.run("status")


@pytest.mark.slow
@pytest.mark.parametrize("victim", [0, 1])
def test_kill_9_in_mid_merge(hosts, hubs, victim):
    desk, laptop = hosts
    for host in hosts:
        source = hubs()
        source.owner("upload", items=[f"Note {number} {word()}" for number in range(700)])
        (host.home / "own.jsonl").write_bytes(source.export())
        host.configure('[search]\nmodel = "none"\n[http]\nlan = true\n[sync]\nautomatic = false')
        host.run("import", "own.jsonl")
    desk.run("sync", "init")
    # The second batch dies inside its transaction, with its entries written and its rows not yet derived.
    dies = """
        import itertools, os, signal
        from hub.store import derived
        refresh, batches = derived.refresh, itertools.count()
        def fatal(*given):
            if next(batches) == 1:
                open(os.path.expanduser("~/killed"), "w").close()
                os.kill(os.getpid(), signal.SIGKILL)
            refresh(*given)
        derived.refresh = fatal
    """
    hosts[victim].run("stop")
    hosts[victim].run("start", **with_fault(hosts[victim], dies))

    joined = laptop.attempt("sync", "join", "192.0.2.1:7392", input=desk.run("sync", "invite"))

    assert (hosts[victim].home / "killed").exists(), joined.stderr
    # A command that a restart cuts off is sent again, so only the desk is left half way.
    assert desk.json("list")["total"] == (950, 1400)[victim]
    laptop.run("sync", "now")
    exports = []
    for host in hosts:
        assert host.json("list")["total"] == 1400
        host.run("export", "all.jsonl", "--plain")
        exports.append(sorted((host.home / "all.jsonl").read_bytes().splitlines()))
    assert exports[0] == exports[1]
    assert laptop.json("sync", "now")["merged"] == 0
