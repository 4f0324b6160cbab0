"""Hubs with the LAN port open, on loopback."""

from contextlib import ExitStack, closing

import pytest

from hub.server.listener import HttpListener
from hub.server.options import Options
from tests.support.machine import free_port


@pytest.fixture
def listen():
    """Opens a hub's LAN port on loopback, and gives its address."""
    with ExitStack() as stack:

        def start(hub, **more):
            settings = {"lan": True, "lan_port": 0, "address": "127.0.0.1", **more}
            hub.listener = stack.enter_context(closing(HttpListener(hub.hub, Options(True, 0, settings))))
            return hub.listener.describe()["lan"]["urls"][0].removeprefix("https://")

        yield start


def sync(hub):
    done = hub.owner("sync.now")
    assert done["errors"] == done["problems"] == []
    return done["merged"], done["published"]


def served(machine, more=""):
    """By settings, as for a hub that starts on demand."""
    port = free_port()
    machine.configure(
        f'[search]\nmodel = "none"\n[http]\nlan = true\naddress = "127.0.0.1"\nlan_port = {port}\n{more}'
    )
    return machine
