"""Puts a benchmark's table in the manual."""

import os
import platform
import re
from pathlib import Path

_DOCS = Path(__file__).parent.parent / "docs"


def machine() -> str:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = cpu[1] if cpu else platform.machine()
    return f"{os.cpu_count()} cores of {name}, Linux, Python {platform.python_version()}."


def write(page: str, mark: str, lines: list[str]) -> None:
    """Replaces what is between `<!-- MARK -->` and `<!-- /MARK -->`."""
    opening, closing = f"<!-- {mark} -->\n", f"<!-- /{mark} -->"
    before, rest = (_DOCS / page).read_text().split(opening)
    (_DOCS / page).write_text(before + opening + "\n".join(lines) + "\n" + rest[rest.index(closing) :])
