"""Each operation's arguments as plain data, for the clients that must start without pydantic.

`python -m docs.generate` writes arguments.json from the request models. Change those, never the file.
"""

import json
import os
from functools import cache
from typing import Any, NamedTuple

FILE = os.path.join(os.path.dirname(__file__), "arguments.json")


class Argument(NamedTuple):
    required: bool = False
    # Its flag, its own name if it is positional, or a scope. Empty if commands do not offer it.
    cli: str = ""
    # For argparse.
    settings: dict[str, Any] = {}
    # For the tool list. Empty if it is unlisted.
    schema: dict[str, Any] = {}


@cache
def _generated() -> Any:
    with open(FILE, "rb") as file:
        return json.load(file)


def labels() -> list[str]:
    """`model.LABELS`."""
    return list(_generated()["labels"])


def of(operation: str, *, only: str = "", without: str = "") -> dict[str, Argument]:
    """Those that are declared with `fields.arg`. `only` and `without` are names with spaces between."""
    keys = {key.rpartition(".")[2]: key for key in _generated()["operations"].get(operation, ())}
    return {
        name: Argument(**_generated()["arguments"][key])
        for name, key in keys.items()
        if name in (only.split() or keys) and name not in without.split()
    }
