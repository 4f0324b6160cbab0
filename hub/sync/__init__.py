"""The parts of sync that need no database: the pairing code, and the files of a shared folder."""

import re

_HOST = r"(?:[A-Za-z0-9._-]{1,253}|\[[0-9A-Fa-f:.]+\])"
_ADDRESS = re.compile(rf"https?://{_HOST}(?::\d{{1,5}})?/?|{_HOST}:\d{{1,5}}")


def is_address(text: str) -> bool:
    """Whether it names another hub, not a folder."""
    return bool(_ADDRESS.fullmatch(text))
