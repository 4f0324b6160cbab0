"""Checks too slow for `status`, which `hub doctor` asks for."""

from hub.model import Json
from hub.service import fields
from hub.service.call import Call
from hub.service.gate import operation
from hub.vocabulary import OWNER


@operation("integrity", OWNER)
def integrity(call: Call, request: fields.Request) -> Json:
    """Reads every page, unless a server looks after them."""
    database = call.store.database
    damage = database.damage()
    return {"damage": damage or [], "checked": damage is not None, "backed_up": database.backups is not None}
