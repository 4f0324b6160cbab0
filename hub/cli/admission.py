"""Keeps the owner's commands from a limited agent's shell, also those that never call the hub."""

import os
from contextlib import closing

from hub import client
from hub.client import remote
from hub.errors import HubError, Refused
from hub.home import endpoint, paths, shells
from hub.vocabulary import EVERYONE

# What any agent may run. The gate then decides each call by its rights. Every other command is the owner's.
FOR_AGENTS = {
    *("remember", "recall", "context", "list", "show", "get", "correct", "edit", "forget", "restore", "todo"),
    *("confirm", "flag", "rate", "pin", "unpin", "archive", "supersede", "keep-both", "merge", "split"),
    *("link", "unlink", "graph", "entities", "briefing", "domains", "domains register", "domains archive"),
    *("progress", "progress add", "progress summary", "index", "documents", "documents register", "why"),
    *("checkpoint", "status", "start", "completion", "mcp", "hook"),
}

# What this process adds to each call's description of its caller.
caller: dict[str, object] = {}


def admit(command: str) -> None:
    caller.clear()
    caller.update(shells.marked())
    if not caller or command in FOR_AGENTS:
        return
    caller["command"] = command
    folder = paths.data_folder()
    if _has_hub_agreed(start=False) or (settings := shells.settings(folder)).get("shell") == "owner":
        return
    limits = _limits(folder, settings)
    has_store = any(os.path.exists(os.path.join(folder, name)) for name in ("local.db", "database.json"))
    is_in_doubt = limits or (has_store and not endpoint.read(folder, endpoint.LIMITS))
    # A hub is started only to settle a doubt or log a refusal. Commands that mend one must work without it.
    if is_in_doubt and not remote.is_connected(folder) and _has_hub_agreed(start=True):
        return
    for agent, limit in limits.items():
        raise shells.refusal(agent, f"run `hub {command}`", limit)


def _has_hub_agreed(*, start: bool) -> bool:
    """False if it cannot be asked."""
    with closing(client.Client({"channel": "cli", **caller}, start=start, timeout=10)) as hub:
        try:
            hub.call("rights")
        except Refused:
            raise
        except HubError:
            return False
    return True


def _limits(folder: str, settings: dict[str, object]) -> dict[str, str]:
    """Those of this shell's agents, as a hub last gave them."""
    if remote.is_connected(folder):
        found = {agent: remote.limit(folder, agent) for agent in shells.agents()}
    else:
        # An older hub left only the most that each may do.
        most = endpoint.read(folder, endpoint.LEVELS)
        last = endpoint.read(folder, endpoint.LIMITS) or {
            agent: f"limited to {level}" * (level != "read-write") for agent, level in most.items()
        }
        if (default := settings.get("local", "read-write")) != "read-write" and not last.get(EVERYONE):
            last = {EVERYONE: f"limited to {default} by default"}  # No hub may have seen that setting yet.
        found = {agent: last.get(agent, last.get(EVERYONE, "")) for agent in shells.agents()}
    return {agent: limit for agent, limit in found.items() if limit}
