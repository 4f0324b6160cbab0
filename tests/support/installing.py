"""Installing into clients' files, and looking at what that left."""

import json

from hub.setup.install import clients, jsonc
from hub.setup.install.launch import Launch
from hub.setup.install.plan import Plan
from hub.setup.install.wiring import Wish

EVERY = clients.names()


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content, indent=2).encode())
    return path


def load(path):
    return jsonc.loads(path.read_text("utf-8-sig"))


def snapshot(home):
    found = (path for path in home.rglob("*") if "data" not in path.relative_to(home).parts[:1])
    return {path: path.is_file() and path.read_bytes() for path in found}


def carry_out(home, name, verb="install", system="linux", program="/opt/bin/hub", env=None, **wish):
    """As the command does, but in this process and for any system."""
    plan = Plan(clients.Host(system, str(home), env or {}))
    if verb == "install":
        plan.install(clients.load(name), Wish(Launch([program], {}, system == "windows"), **wish))
    else:
        plan.uninstall(clients.load(name))
    plan.apply()
    return plan
