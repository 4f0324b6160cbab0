"""Whose shell this process is in, by the variables that `clients/*.toml` list under `markers`."""

import json
import os

from hub.errors import HubError, Refused, Unavailable
from hub.home import paths

_NO_SANDBOX_SETTING = "Or the user can allow the socket in the sandbox's settings."


def markers() -> dict[str, str]:
    """Each variable, with the client that sets it."""
    return {variable: client for client, listed in _of_each_client("markers").items() for variable in listed}


def agents() -> list[str]:
    """More than one where an agent was started from another's shell."""
    return sorted({client for variable, client in markers().items() if os.environ.get(variable)})


def marked() -> dict[str, list[str]]:
    """What a caller adds to its description of itself."""
    return {"shell": found} if (found := agents()) else {}


def unmark() -> None:
    """For a process that is no agent's, whoever started it. Its children are then nobody's either."""
    for variable in markers():
        os.environ.pop(variable, None)


def settings(folder: str) -> dict[str, object]:
    """`[permissions]`, for when no hub can be asked."""
    from hub.text import textfile

    try:
        return dict(textfile.read_toml(os.path.join(folder, "config.toml")).get("permissions", {}))
    except (HubError, TypeError, ValueError):
        return {}  # There is none, or `hub doctor` is about to say what is wrong with it.


def refusal(agent: str, what: str, limit: str) -> Refused:
    return Refused(
        f"Only the owner may {what}. This is the shell of {agent}, which is {limit}.",
        "Ask the user to run it in their own terminal.",
    )


def blocked(where: str) -> Unavailable:
    cures = _of_each_client("sandbox")
    found = [line for agent in agents() for line in cures.get(agent, ())] or [_NO_SANDBOX_SETTING]
    return Unavailable(
        f"The hub's socket is blocked here, as by a sandbox: {where}.",
        " ".join(["An agent can use the hub's MCP tools instead.", *found]),
    )


def _of_each_client(key: str) -> dict[str, list[str]]:
    """Every hook asks this, and a TOML parser takes too long to load. A list on one line is also JSON."""
    folder, found = paths.shipped("clients"), {}
    for name in os.listdir(folder):
        if not name.endswith(".toml"):
            continue
        with open(os.path.join(folder, name), "rb") as file:
            data = file.read()
        if key.encode() in data.replace(b"\0", b""):
            try:
                listed = json.loads(data.partition(f"\n{key} = ".encode())[2].partition(b"\n")[0])
            except ValueError:
                from hub.text import textfile

                listed = textfile.read_toml(os.path.join(folder, name)).get(key, [])
            found[name.removesuffix(".toml")] = [listed] if isinstance(listed, str) else listed
    return found
