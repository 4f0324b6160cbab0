"""Checks too slow for `status`, which `hub doctor` asks for."""

from hub import replies
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.running import operation
from hub.vocabulary import OWNER


@operation("integrity", OWNER)
def integrity(call: Call, request: fields.Request) -> replies.Integrity:
    """Reads every page, unless a server looks after them."""
    damage = call.store.database.damage()
    return {
        "damage": damage or [],
        "checked": damage is not None,
        "backed_up": call.store.backups is not None,
    }
