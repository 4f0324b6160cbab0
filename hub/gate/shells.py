"""Who a call from an agent's shell is, and when it may do what is otherwise the owner's."""

from dataclasses import replace

from hub.gate.hub import Hub
from hub.home import shells
from hub.model import Caller
from hub.vocabulary import LEVELS


def identify(hub: Hub, caller: Caller) -> Caller:
    """Afterwards `shell` lists the agents whose limits all hold, and `agent` is the weakest of them."""
    if not caller.shell:
        return caller
    if hub.settings.permissions.shell == "owner":
        return replace(caller, shell=())
    rights = {agent: hub.rights(agent, "launch") for agent in caller.shell}
    named = []
    if not caller.is_owner:
        # A relay or a hook names its agent. Any name will do, unless there is a limit to get round.
        rights, named = {agent: own for agent, own in rights.items() if own.limit}, [caller.agent]
        if rights.keys() <= {caller.agent}:
            return replace(caller, shell=())

    def strength(agent: str) -> list[int]:
        return [LEVELS.index(one.level) for one in (rights[agent].best(), rights[agent].worst())]

    return replace(
        caller, agent=min(rights, key=strength), auth="launch", shell=tuple(dict.fromkeys([*rights, *named]))
    )


def stand_in(hub: Hub, caller: Caller, what: str) -> Caller:
    """An agent that nothing limits has the owner's authority, under its own name."""
    for agent in (caller.agent, *caller.shell):
        if limit := hub.rights(agent, "launch").limit:
            raise shells.refusal(agent, what, limit)
    return replace(caller, auth="owner", shell=())
