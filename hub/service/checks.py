"""Checks too slow for `status`, which `hub doctor` asks for."""

from hub.model import Json
from hub.service import fields
from hub.service.call import Call
from hub.service.gate import operation
from hub.vocabulary import OWNER


@operation("integrity", OWNER)
def integrity(call: Call, request: fields.Request) -> Json:
    """Reads every page. A database server looks after its own files."""
    damage: list[str] = []
    for part in (call.store.database.shared, call.store.database.local):
        with part.read() as connection:
            if connection.dialect.name == "sqlite":
                damage += connection.exec_driver_sql("PRAGMA integrity_check(5)").scalars().all()
    return {"damage": [line for line in damage if line != "ok"]}
