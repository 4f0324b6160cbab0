"""The code in docs/lan.md, as it stands there."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import namespaces
from tests.support.machine import HUB, git, repository

PAGE = (Path(__file__).parents[2] / "docs" / "lan.md").read_text(encoding="utf-8")


def block(mark):
    [found] = [code for code in re.findall(r"^```\w+\n(.*?)^```", PAGE, re.S | re.M) if mark in code]
    return found


def with_hub(machine):
    return {**machine.env, "PATH": os.path.dirname(HUB) + os.pathsep + machine.env["PATH"]}


def shell(host, script, folder, check=True, **env):
    return host.namespace.run(
        "sh", "-ec", script, cwd=folder, env=with_hub(host) | env, input="", check=check
    )


@pytest.fixture
def hosts(scratch):
    """The hub's machine with a project, and another."""
    with (
        namespaces.pair() as (here, there),
        closing(namespaces.Host(here, scratch / "desk")) as desk,
        closing(namespaces.Host(there, scratch / "guest")) as guest,
    ):
        shop = repository(desk.home / "shop")
        desk.run("remember", "The shop uses pnpm", cwd=shop)
        desk.configure('[search]\nmodel = "none"\n' + block("[http]"))
        yield desk, shop, guest


@pytest.mark.slow
@pytest.mark.parametrize("way", ["host.docker.internal", "ip route"])
def test_a_container_or_wsl_uses_the_hosts_hub(hosts, way):
    desk, shop, guest = hosts
    shell(desk, block("create devbox"), desk.home)
    shutil.copy(desk.home / "invite.txt", guest.home)
    git(guest.home, "clone", "-q", str(shop), "workspace")
    (guest.home / ".cursor").mkdir()
    (guest.home / "hosts").write_text(f"{desk.namespace.address} host.docker.internal\n")
    guest.namespace.run("ip", "route", "add", "default", "via", desk.namespace.address)
    guest.namespace.prefix += ["unshare", "--mount", "sh", "-ec", 'mount --bind "$0" /etc/hosts; exec "$@"']
    guest.namespace.prefix.append(str(guest.home / "hosts"))

    shell(guest, block(way), guest.home)

    assert "mcp" in (guest.home / ".cursor" / "mcp.json").read_text()
    agent = guest.stdio("cursor", guest.home / "workspace")
    assert agent.found("pnpm") == ["The shop uses pnpm"]
    agent.write("Builds run on Fridays")
    [memory] = desk.json("recall", "Fridays", cwd=shop)["memories"]
    assert (memory["agent"], memory["project"]) == ("devbox", "shop")
    assert not guest.hubs()


@pytest.mark.slow
def test_a_ci_bot_proposes(hosts):
    desk, shop, runner = hosts
    desk.run("stop")
    shell(desk, block("create ci-bot"), shop)
    shutil.copy(desk.data / "tls" / "cert.pem", runner.home)
    url, token = desk.json("status")["lan"]["urls"][0], (shop / "token.txt").read_text().strip()

    shell(runner, block("curl"), runner.home, MEMORY_URL=url, MEMORY_TOKEN=token)

    assert desk.contents("recall", "midnight", cwd=shop) == []
    desk.run("review", "accept", "--all", "--agent", "ci-bot", "--yes")
    [memory] = desk.json("recall", "midnight", cwd=shop)["memories"]
    assert (memory["agent"], memory["project"], memory["type"]) == ("ci-bot", "shop", "warning")
    desk.run("permissions", "set", "ci-bot", "read-only", "--project", "shop")
    refused = shell(runner, block("curl"), runner.home, False, MEMORY_URL=url, MEMORY_TOKEN=token)
    assert refused.returncode == 1
    assert "read-only" in refused.stdout


@pytest.mark.hosted
def test_ten_lines_of_python(machine):
    script, shop = block("asyncio"), repository(machine.home / "shop")
    assert len(script.splitlines()) <= 10
    words = [sys.executable, "-c", script]
    done = subprocess.run(words, cwd=shop, env=with_hub(machine), input="", capture_output=True, text=True)
    assert done.stdout == "['Deploys happen on Tuesdays']\n", done.stderr
    [memory] = machine.json("list", cwd=shop)["memories"]
    assert (memory["agent"], memory["project"]) == ("my-script", "shop")
