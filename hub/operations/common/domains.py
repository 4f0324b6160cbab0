"""The domains that are registered."""

from hub.gate.call import Call
from hub.model import DomainRecord
from hub.operations.common import records


def registered(call: Call) -> dict[str, DomainRecord]:
    return {
        record.name: record
        for record in (DomainRecord.model_validate(one.body) for one in records.current(call, "domain"))
    }


def archived(call: Call) -> tuple[str, ...]:
    return tuple(sorted(name for name, record in registered(call).items() if record.archived))
