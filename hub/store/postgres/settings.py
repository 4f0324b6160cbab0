"""How an edit to one hub's files changes the settings that all hubs share."""

import json
from collections.abc import Collection
from typing import Any

from hub.model import Json, digest


def marks(own: Json) -> Json:
    """A hash of each setting, or of each key in one that is a table."""
    return {
        name: {key: _mark(one) for key, one in value.items()} if isinstance(value, dict) else _mark(value)
        for name, value in own.items()
    }


def edited(agreed: Json, own: Json, before: Json, insist: Collection[str]) -> Json:
    """`before` are the marks of `own` when it was last proposed. A folder that has none only joins."""
    result, now = {**own, **agreed}, marks(own)
    for name, value in own.items():
        was = before.get(name, now[name])
        if name in insist:
            result[name] = value
        elif isinstance(was, dict):
            # Key by key, so that a scrub rule added here does not drop one that was added elsewhere.
            kept = {key: one for key, one in result[name].items() if key in value or key not in was}
            result[name] = kept | {key: one for key, one in value.items() if was.get(key) != now[name][key]}
        elif was != now[name]:
            result[name] = value
    return result


def _mark(value: Any) -> str:
    return digest(json.dumps(value, sort_keys=True))
