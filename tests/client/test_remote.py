"""Two machines and one hub: invites, the pinned relay, and what happens when things go wrong."""

import json
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from hub.client import invite, remote
from hub.errors import InvalidInput, Refused
from hub.server import tls
from tests.support import namespaces
from tests.support.lan import served
from tests.support.machine import ERAS, files_holding, free_port, git, repository, until

TOKEN = "mhub_" + "ab12" * 12


def names(wire):
    return [tool["name"] for tool in wire.ask("tools/list")["result"]["tools"]]


def text(result):
    return result["content"][0]["text"]


def test_an_invite_survives_mail_but_not_damage():
    offer = invite.Invite(TOKEN, ["https://192.0.2.1:7392", "https://[::1]:7392"], "pin")
    written = invite.write(offer)
    assert invite.read(f'\ufeff"{written[:60]}\r\n  {written[60:]}"\r\n') == offer
    for damaged in ("", TOKEN, written[:-3], written.replace("ab12", "ab13", 1), "x" * 1_000_000):
        with pytest.raises(InvalidInput, match="not a whole invite"):
            invite.read(damaged)
    with pytest.raises(InvalidInput, match="https://"):
        invite.read(invite.write(offer._replace(urls=["http://192.0.2.1:7392"])))


def test_an_invite_pasted_into_a_memory_loses_its_token(hub):
    token = hub.owner("token.create", agent="laptop")["token"]
    hub.owner.write("Join with " + invite.write(invite.Invite(token, ["https://192.0.2.1:7392"], "pin")))
    assert files_holding(hub.folder, token[5:]) == []


def test_a_server_with_another_key_is_sent_nothing(scratch):
    real, other = (tls.own(str(scratch / name), ["127.0.0.1"], []) for name in ("real", "other"))

    def overhear(listener):
        try:
            with other.context.wrap_socket(listener.accept()[0], server_side=True) as connection:
                return connection.recv(1000)
        except (ssl.SSLError, ConnectionError):
            return b""

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as pool:
        heard = pool.submit(overhear, listener)
        line = remote.Line(invite.Invite(TOKEN, [f"https://127.0.0.1:{listener.getsockname()[1]}"], real.pin))
        with pytest.raises(Refused, match="token was not sent"):
            line.send({"operation": "rights"})
        assert heard.result() == b""


def test_token_commands(machine):
    assert "hub serve --lan" in machine.error("token", "create", "bot", "--invite")
    assert "Add --lan" in machine.error("serve", "--plain-http")
    assert "expires" in machine.error("token", "create", "bot", "--expires", "soon")
    made = machine.attempt("token", "create", "bot", "--expires", "30d")
    [token] = made.stdout.split()
    for words in ("http://127.0.0.1:", "read-only", "hub permissions set bot read-write"):
        assert words in made.stderr
    listed = machine.run("token", "list")
    assert (listed.count("bot"), token in listed + made.stderr) == (1, False)
    assert "Revoked" in machine.run("token", "revoke", listed.splitlines()[1].split()[0])
    assert "No tokens" in machine.run("token", "list")


def test_a_connected_machine_uses_the_remote_hub_and_no_other(machines):
    desk, laptop = served(machines()), machines()
    shop = repository(desk.home / "shop", "git@example.org:acme/shop.git")
    clone = repository(laptop.home / "elsewhere", "https://example.org/acme/shop")
    desk.run("remember", "The shop uses pnpm", cwd=shop)
    offer = desk.run("token", "create", "laptop", "--invite")
    assert "hub of its own" in desk.error("connect", input=offer)
    assert "OS keyring" in laptop.run("connect", input=offer)

    wire = laptop.wire("cursor", cwd=clone)
    wire.ask("initialize", protocolVersion="2025-06-18")
    assert "memory_write" not in names(wire)
    assert "uses pnpm" in text(wire.call("memory_search", query="pnpm"))
    desk.run("permissions", "set", "laptop", "read-write")
    assert wire.receive()["method"] == "notifications/tools/list_changed"
    assert "memory_write" in names(wire)
    wire.call("memory_write", content="Carts expire", files=[str(clone / "src" / "cart.py")])
    [memory] = desk.json("recall", "carts", cwd=shop)["memories"]
    assert (memory["agent"], memory["project"], memory["files"]) == ("laptop", "shop", ["src/cart.py"])

    laptop.run("connect", desk.run("token", "create", "codex", "--invite").strip())
    assert "codex may not write" in laptop.stdio("codex").error("memory_write", content="No")
    assert [one["level"] for one in laptop.json("status")["agents"]] == ["read-write", "read-only"]

    desk.kill_hub()
    late = laptop.wire("cursor", cwd=laptop.home)
    assert "memory_write" in names(late)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(wire.call, "memory_search", query="carts")
        desk.run("start")
        waiting.result()
    assert "Carts expire" in text(wire.call("memory_search", query="carts"))
    late.call("memory_write", content="Named by its folder", project=str(clone))
    assert desk.json("recall", "folder")["memories"][0]["project"] == "shop"

    desk.run("token", "revoke", "laptop")
    assert "revoked" in text(wire.call("memory_search", query="carts"))
    assert "connected to the hub at https://127.0.0.1" in laptop.error("remember", "Would be lost")
    assert not (laptop.data / "memory.db").exists()

    laptop.run("disconnect")
    assert "no longer connected" in text(wire.call("memory_search", query="carts"))
    assert files_holding(laptop.data, offer[5:53]) == []
    assert laptop.contents("list") == []


def test_plain_http_needs_a_flag_on_both_machines(machines):
    desk, laptop = served(machines(), "plain_http = true"), machines()
    offer = desk.run("token", "create", "laptop", "--invite")
    assert "no TLS" in desk.run("status")
    assert "--plain-http" in laptop.error("connect", input=offer)
    assert laptop.json("connect", "--plain-http", input=offer)["level"] == "read-only"


def test_a_failed_connect_changes_nothing_and_a_damaged_one_falls_back_to_nothing(machine):
    offer = invite.write(invite.Invite(TOKEN, [f"https://127.0.0.1:{free_port()}"], "pin"))
    assert "does not answer" in machine.error("connect", input=offer)
    assert [path.name for path in machine.data.iterdir()] == ["config.toml"]
    (machine.data / "remote.json").write_text("{")
    assert "hub disconnect" in text(machine.wire("cursor").call("memory_search", query="x"))
    assert not (machine.data / "memory.db").exists()
    assert machine.json("disconnect")["status"] == "disconnected"


def test_a_broken_lan_setting_does_not_take_stdio_down(machine):
    served(machine, 'cert = "missing.pem"')
    machine.run("remember", "Still works")
    assert "missing.pem" in machine.run("status")


@pytest.mark.slow
def test_the_lan_story_between_two_hosts(scratch):
    with (
        namespaces.pair() as (here, there),
        closing(namespaces.Host(here, scratch / "desk")) as desk,
        closing(namespaces.Host(there, scratch / "laptop")) as laptop,
    ):

        def curl(*arguments):
            env = {"HOME": str(laptop.home), "PATH": laptop.env["PATH"]}
            return there.run("curl", "-qsS", "-m", 30, *arguments, check=False, env=env)

        shop = repository(desk.home / "shop")
        git(laptop.home, "clone", "-q", str(shop), "copy")
        desk.run("remember", "The shop uses pnpm", cwd=shop, HUB_PORT="7391")
        assert curl("http://192.0.2.1:7391/health").returncode == 7

        url = desk.serve("--lan", "--port", 7400, HUB_PORT="7391")
        assert url == "https://192.0.2.1:7400"
        trust = "--cacert", desk.data / "tls" / "cert.pem"
        assert json.loads(curl(*trust, f"{url}/health").stdout) == {"status": "ok"}
        assert "valid token" in curl(*trust, "-d", "{}", f"{url}/mcp").stdout
        assert curl(f"{url}/health").returncode == 60
        assert curl("http://192.0.2.1:7400/health").returncode != 0
        assert curl("http://192.0.2.1:7391/health").returncode == 7

        offer = desk.run("token", "create", "laptop", "--invite")
        laptop.run("connect", input=offer)
        for era in ERAS:
            agent = laptop.stdio("claude-desktop", laptop.home / "copy", era=era)
            assert agent.found("pnpm") == ["The shop uses pnpm"]
        assert "default for token holders" in agent.error("memory_write", content="Builds run on Fridays")
        desk.run("permissions", "set", "laptop", "read-write")
        agent.write("Builds run on Fridays")
        [memory] = desk.json("recall", "Fridays", cwd=shop)["memories"]
        assert (memory["agent"], memory["project"]) == ("laptop", "shop")

        desk.run("stop")
        assert "does not answer" in agent.error("memory_search", query="pnpm")
        here.move_to("192.0.2.50")
        moved = desk.serve("--lan", "--port", 7400)
        laptop.run("connect", "--url", moved, input=offer)
        assert agent.found("Fridays") == ["Builds run on Fridays"]

        desk.run("stop")
        (desk.data / "tls" / "key.pem").unlink()
        desk.serve("--lan", "--port", 7400)
        until(lambda: "token was not sent" in agent.error("memory_search", query="pnpm"))
        assert (laptop.hubs(), (laptop.data / "memory.db").exists()) == ([], False)
