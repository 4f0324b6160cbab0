"""The owner's rules on who may do what, and each agent's view of its own."""

from hub.model import Json
from hub.policy import Rule
from hub.service import fields
from hub.service.call import Call
from hub.service.gate import ANYONE, operation
from hub.store.access import ANY, Grant
from hub.vocabulary import EVERYONE, OWNER, agent_name


class Target(fields.Request):
    agent: fields.Label
    project: fields.Location | None = None
    domain: fields.Domain | None = None


class Setting(Target):
    level: fields.Level


@operation("rights", ANYONE)
def rights(call: Call, request: fields.Request) -> Json:
    return {"agent": call.caller.agent, "level": call.rights.best().level}


@operation("permissions.set", OWNER)
def set_level(call: Call, request: Setting) -> Json:
    agent = EVERYONE if request.agent == EVERYONE else agent_name(request.agent)
    call.store.access.change_grants(add=[Grant(agent, ANY, request.domain or ANY, request.level)])
    call.hub.publish_levels()
    return {"status": "set", "rule": str(Rule(agent, request.level))}
