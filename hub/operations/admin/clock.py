"""Whether this machine's clock agrees with what is stored. It cannot tell which of the two is wrong."""

from hub import replies, times
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.running import operation
from hub.vocabulary import OWNER

_AHEAD, _BEHIND = times.DAY, 365 * times.DAY


@operation("clock", OWNER, internal=True)
def clock(call: Call, request: fields.Request) -> replies.Clock:
    latest = max((times.epoch(entry.at) for entry in call.store.entries.written(limit=1)), default=call.now)
    return {
        "now": times.iso(call.now),
        "latest_change": times.iso(latest),
        "agrees": call.now - _BEHIND < latest < call.now + _AHEAD,
    }
