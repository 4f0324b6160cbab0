"""JSON Lines, with one memory in each line."""

import json
from typing import Any

from hub.errors import InvalidInput


def read(text: str, name: str) -> list[tuple[int, Any]]:
    """Each record with its line number. One unreadable line refuses the file, before anything is saved."""
    records = []
    for number, line in enumerate(text.split("\n"), 1):
        line = line.lstrip("\ufeff").strip()
        if line and not line.startswith(("#", "//")):
            try:
                records.append((number, json.loads(line.removesuffix(","))))
            except (ValueError, RecursionError):
                raise InvalidInput(
                    f"Line {number} of {name} is not JSON, and the file is not a whole hub export.",
                    'Nothing was imported. Each line should look like {"content": "..."}.',
                ) from None
    return records
