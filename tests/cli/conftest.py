import io
import json
import shlex
import sys

import pytest

from hub.cli import MODULES, admission, commands, terminal
from tests.support.inside import answering
from tests.support.machine import repository


@pytest.fixture
def typed(hub, scratch, monkeypatch, capfd):
    """Runs a command in this process, with markers, and gives its status and all that it printed."""
    monkeypatch.setenv("HUB_HOME", str(hub.folder))
    monkeypatch.chdir(repository(scratch / "shop"))
    hub.hub.describe_server = lambda: {"pid": 1, "url": None, "lan": None}
    connections = []

    def connect(caller, client=terminal.Client):
        connections.append(client(caller))
        return connections[-1]

    def run(line, stdin=b"", **env):
        with monkeypatch.context() as patch:
            patch.setattr(terminal, "Client", connect)
            patch.setattr("hub.cli.process._if_running", terminal.owner)
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
            for name, value in env.items():
                patch.setenv(name, value)
            try:
                return commands.dispatch(shlex.split(line), MODULES), "".join(capfd.readouterr())
            finally:
                terminal.owner.cache_clear()
                admission.caller.clear()
                while connections:
                    connections.pop().close()

    with answering(hub):
        yield run


@pytest.fixture
def said(typed):
    def run(line, **env):
        status, text = typed(line, **env)
        assert status == 0, text
        return json.loads(text) if "--json" in line else text

    return run
